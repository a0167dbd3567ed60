"""The shape of each operation's result, and the error when the shapes do not fit."""

from typing import Any

import sympy

from statlib.proof.errors import StatementError
from statlib.proof.tree import SCALAR, Shape, Tree
from statlib.text import say

SIGNS = ("positive", "negative", "nonnegative", "nonpositive", "nonzero")
FLAGS = (*SIGNS, "integer", "random")


class Declared(sympy.Symbol):
    """One of our symbols within SymPy. Its name is TeX already."""


def sympy_symbol(data: tuple[str, tuple[str, ...]]) -> sympy.Symbol:
    """The real SymPy symbol with this name and these flags."""
    name, flags = data
    return Declared(name, real=True, **{flag: True for flag in flags if flag != "random"})


def size(tree: Tree) -> sympy.Expr:
    """A number of rows or columns, such as ``p + 1``, in a form that can be compared."""
    match tree.op, tree.args:
        case "number", _ if tree.data.is_Integer:
            return tree.data
        case "symbol", _ if "random" not in tree.data[1]:
            return sympy_symbol(tree.data)
        case "let" | "paren", (inner, *_):
            return size(inner)
        case "add", (a, b):
            return size(a) + size(b)
        case "sub", (a, b):
            return size(a) - size(b)
        case "mul", (a, b):
            return size(a) * size(b)
    raise StatementError(
        say(f"${tree}$ cannot be the size of a matrix.", f"${tree}$ 不能作为矩阵的阶数。")
    )


def shape_of(op: str, args: tuple[Tree, ...], data: Any) -> Shape:
    """The shape of ``op(*args)``."""
    match op, args:
        case "matrix" | "zeros", (rows, columns):
            return size(rows), size(columns)
        case "eye", (n,):
            return size(n), size(n)
        case ("ones", (n,)) | ("unit", (_, n)):
            return size(n), SCALAR[1]
        case "grid", _:
            for at, block in enumerate(args):
                beside, above = args[at - at % data], args[at % data]
                _fit(block.shape[0] == beside.shape[0], beside, block)
                _fit(block.shape[1] == above.shape[1], above, block)
            return sum(a.shape[0] for a in args[::data]), sum(a.shape[1] for a in args[:data])
        case "diag", (body, _, n):
            _scalars([body])
            return size(n), size(n)
        case "add" | "sub", (a, b):
            _fit(a.shape == b.shape, a, b)
            return a.shape
        case "mul", (a, b):
            if a.is_scalar or b.is_scalar:
                return b.shape if a.is_scalar else a.shape
            _fit(a.shape[1] == b.shape[0], a, b)
            return a.shape[0], b.shape[1]
        case "div", (a, b):
            _scalars([b])
            return a.shape
        case "pow", (a, exponent):
            _scalars([exponent])
            return _square(a)
        case "inverse" | "sqrt", (a,):
            return _square(a)
        case "trace" | "det", (a,):
            _square(a)
            return SCALAR
        case "transpose", (a,):
            return a.shape[1], a.shape[0]
        case "norm", (a,):
            _length(a)
            return SCALAR
        case "entry", (a, *subscripts):
            _scalars(subscripts)
            if len(subscripts) != 2:
                _length(a)
            return SCALAR
        case "Var", (a,):
            return _length(a), _length(a)
        case "Cov", (a, *other):
            return _length(a), _length(other[0] if other else a)
        case "diff", (body, variable, point):
            _fit(variable.shape == point.shape, variable, point)
            if variable.is_scalar or body.is_scalar:
                return body.shape if variable.is_scalar else variable.shape
            return _length(body), _length(variable)
        case "sum", (body, *rest):
            _scalars(rest)
            return body.shape
        case "neg" | "paren" | "let" | "E", (a, *_):
            return a.shape
    _scalars(args)
    return SCALAR


def _described(tree: Tree) -> str:
    shape = r"${} \times {}$".format(*tree.shape)
    return say(f"${tree}$ is {shape}", f"${tree}$ 是 {shape} 的")


def _fit(fits: bool, a: Tree, b: Tree) -> None:
    if not fits:
        first, second = _described(a), _described(b)
        raise StatementError(
            say(f"The shapes do not fit: {first} and {second}.", f"形状不匹配：{first}，{second}。")
        )


def _expect(fits: bool, tree: Tree, en: str, zh: str) -> None:
    if not fits:
        found = _described(tree)
        raise StatementError(
            say(f"{en} is needed here, but {found}.", f"这里需要{zh}，但 {found}。")
        )


def _scalars(trees: Any) -> None:
    for tree in trees:
        _expect(tree.is_scalar, tree, "A scalar", "标量")


def _square(tree: Tree) -> Shape:
    _expect(tree.shape[0] == tree.shape[1], tree, "A square matrix", "方阵")
    return tree.shape


def _length(tree: Tree) -> sympy.Expr:
    _expect(tree.shape[1] == 1, tree, "A column vector", "列向量")
    return tree.shape[0]
