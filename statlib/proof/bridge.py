"""Translation from and to SymPy's expressions."""

import math
import numbers
import operator
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from functools import reduce
from typing import Any

import sympy
from sympy.matrices.expressions.matexpr import MatrixElement

from statlib.proof import facts, notation
from statlib.proof.expr import Expr, Fact, as_expr, node, relation
from statlib.proof.shapes import SIGNS, Declared
from statlib.text import say

# Functions that are carried along and evaluated, but have no rules in the checker.
CALLS = ("sin", "cos", "tan", "atan", "tanh", "erf", "sign", "floor", "ceiling")
COUNTING = ("gamma", "factorial", "binomial")
LARGEST_DENOMINATOR, MOST_DECIMALS = 10**5, 14  # of a float that is taken as exact

_UNARY = {
    "transpose": sympy.Transpose,
    "inverse": sympy.Inverse,
    "trace": sympy.Trace,
    "det": sympy.Determinant,
    "log": sympy.log,
    "exp": sympy.exp,
    "abs": sympy.Abs,
}
_FOLDS = {"max": sympy.Max, "min": sympy.Min, "add": sympy.Add, "mul": sympy.Mul}
_PREDICATES: dict[str, Callable[[Expr], Fact]] = {
    "symmetric": facts.symmetric,
    "invertible": facts.invertible,
    "fullrank": facts.full_rank,
    "orthogonal": facts.orthonormal,
    "positive_definite": facts.positive_definite,
    "nonzero": facts.nonzero,
    "positive": lambda a: a > 0,
    "nonnegative": lambda a: a >= 0,
    "negative": lambda a: a < 0,
}


@as_expr.register(object)
def from_sympy(value: Any) -> Expr:
    """The tree for a number or a SymPy expression. Symbols are taken to be real."""
    if isinstance(value, sympy.MatrixBase):
        return notation.grid(value.tolist())
    if isinstance(value, numbers.Real | sympy.Float) and not isinstance(value, bool):
        return _number(value)
    if not isinstance(value, sympy.Basic):
        raise _unsupported(value)
    for op, kind in _UNARY.items():
        if isinstance(value, kind):
            return node(op, value.args[0])
    for op, kind in _FOLDS.items():
        if isinstance(value, kind):
            return _fold(op, value)
    match value:
        case sympy.S.Pi:
            return notation.pi
        case sympy.S.Exp1:
            return notation.exp(1)
        case sympy.Symbol():
            return node("symbol", data=_declared(value))
        case sympy.Idx():
            return from_sympy(value.label)
        case sympy.Indexed():
            return node("item", *value.indices, data=_declared(value.base.label, value))
        case sympy.MatrixSymbol():
            return notation.matrix(sympy.latex(sympy.Symbol(value.name)), *value.shape)
        case MatrixElement():
            return node("entry", value.parent, value.i + 1, value.j + 1)  # SymPy counts from 0
        case sympy.Identity():
            return notation.eye(value.rows)
        case sympy.ZeroMatrix():
            return notation.zeros(*value.shape)
        case sympy.OneMatrix():
            column = notation.ones(value.rows)
            return column if value.cols == 1 else column * notation.ones(value.cols).T
        case sympy.Pow(exp=sympy.S.Half):
            return notation.sqrt(value.base)
        case sympy.Pow() | sympy.MatPow():
            return node("pow", *value.args)
        case sympy.Sum() | sympy.Product():
            return _repeated(value)
        case sympy.Derivative():
            return reduce(notation.diff, value.variables, from_sympy(value.expr))
        case sympy.UnevaluatedExpr():
            return from_sympy(value.args[0])
    name = type(value).__name__
    if name in CALLS + COUNTING and type(value) is getattr(sympy, name):
        return node("call", *value.args, data=name)
    raise _unsupported(value)


def _number(value: Any) -> Expr:
    exact = sympy.Rational(str(value)) if isinstance(value, numbers.Rational) else _meant(value)
    return -node("number", data=-exact) if exact < 0 else node("number", data=exact)


def _meant(value: Any) -> sympy.Rational:
    """The fraction behind a float: 0.1 is 1/10, and Python's 1 / 9 is one ninth."""
    if not math.isfinite(value):
        raise _unsupported(value)
    simple = Fraction(float(value)).limit_denominator(LARGEST_DENOMINATOR)
    if math.isclose(simple, value, rel_tol=2e-15):
        return sympy.Rational(simple)
    written = str(float(value) if isinstance(value, sympy.Float) else value)
    if len(Decimal(written).normalize().as_tuple().digits) <= MOST_DECIMALS:
        return sympy.Rational(written)
    raise ValueError(
        say(
            f"{written} has been rounded. Write it exactly, with frac, sqrt, log or pi.",
            f"{written} 是舍入后的近似值。请用 frac、sqrt、log 或 pi 写出精确值。",
        )
    )


def _fold(op: str, value: Any) -> Expr:
    if op == "mul" and not value.is_Matrix:
        if value.could_extract_minus_sign() and value.args[0].is_Number:
            return -from_sympy(sympy.Mul(-value.args[0], *value.args[1:], evaluate=False))
        top = [f for f in value.args if not (f.is_Pow and f.exp.is_Number and f.exp < 0)]
        bottom = [from_sympy(f.base) ** -f.exp for f in value.args if f not in top]
        bottom = [f.args[0] if f.args[1].data == 1 else f for f in bottom]
        above = reduce(operator.mul, [from_sympy(f) for f in top if f != 1] or [from_sympy(1)])
        return above / reduce(operator.mul, bottom) if bottom else above
    ordered = value.as_ordered_terms() if value.is_Add and not value.is_Matrix else value.args
    result, *rest = map(from_sympy, ordered)
    for tree in rest:
        subtracts = op == "add" and tree.op == "neg"
        result = result - tree.args[0] if subtracts else node(op, result, tree)
    return result


def _repeated(value: Any) -> Expr:
    repeat = notation.Sum if isinstance(value, sympy.Sum) else notation.Product
    body = value.function
    subscripts = {part for entry in body.atoms(MatrixElement) for part in entry.args[1:]}
    ranges = [(i, a + 1, b + 1) if i in subscripts else (i, a, b) for i, a, b in value.limits]
    body = body.xreplace({i: i - 1 for i, *_ in ranges if i in subscripts})  # count rows from 1
    return repeat(body, *reversed(ranges))


def _declared(symbol: Any, about: Any = None) -> tuple[str, tuple[str, ...]]:
    about = symbol if about is None else about
    # Dropping these assumptions would let the checker swap factors or offer a false instance.
    special = about.is_even or about.is_odd or about.is_prime or about.is_irrational
    if special or about.is_real is False or not about.is_commutative:
        raise _unsupported(symbol)
    name = symbol.name if isinstance(symbol, Declared) else sympy.latex(sympy.Symbol(symbol.name))
    if isinstance(symbol, sympy.Dummy):
        name = f"{{{name}}}_{{{symbol.dummy_index}}}"
    signs = [flag for flag in SIGNS if getattr(about, f"is_{flag}")][:1]
    return name, (*signs, *(["integer"] if about.is_integer else []))


def _unsupported(value: Any) -> ValueError:
    shown = str(value)[:60] if isinstance(value, sympy.Basic | float) else type(value).__name__
    return ValueError(
        say(
            f"The checker works with real scalar and matrix expressions; it cannot use {shown}.",
            f"检验程序只处理实数和实矩阵的表达式，无法处理 {shown}。",
        )
    )


def as_fact(value: Any) -> Fact:
    """A hypothesis, from one of ours, a SymPy relation or a predicate such as ``Q.positive``."""
    if isinstance(value, Fact):
        return value
    if value is sympy.true:  # SymPy has evaluated, say, n > 0 for a positive n
        return facts.Eq(0, 0)
    if isinstance(value, sympy.Rel):
        return relation(value.lhs, value.rel_op.replace("==", "="), value.rhs)
    if isinstance(value, sympy.AppliedPredicate) and str(value.function.name) in _PREDICATES:
        return _PREDICATES[str(value.function.name)](from_sympy(value.arguments[0]))
    raise ValueError(f"{value!r} is not a hypothesis. For an equation write Eq(a, b), not a == b.")


def to_sympy(tree: Expr) -> Any:
    """The SymPy expression for a tree, which SymPy may simplify as it builds it."""
    if tree.op in ("let", "paren"):
        return to_sympy(tree.args[0])
    if tree.op == "index":
        return sympy.Symbol(tree.data, integer=True, positive=True)
    args = [to_sympy(arg) for arg in tree.args]
    result = _assemble(tree, args)
    if not (tree.is_scalar and result.is_Matrix):
        return result
    return result[0, 0] if isinstance(result, sympy.MatrixBase) else sympy.Trace(result)


def _assemble(tree: Expr, args: list[Any]) -> Any:
    match tree.op:
        case "number":
            return tree.data
        case "symbol" | "item":
            name, flags = tree.data
            known = {flag: True for flag in flags if flag != "random"}
            return sympy.IndexedBase(name, **known)[args] if args else sympy.Symbol(name, **known)
        case "matrix":
            return sympy.MatrixSymbol(tree.data[0], *args)
        case "grid" if all(entry.is_scalar for entry in tree.args):
            return sympy.ImmutableMatrix(*tree.shape, args)
        case "grid":
            cells = [arg if arg.is_Matrix else sympy.ImmutableMatrix([arg]) for arg in args]
            rows = [cells[at : at + tree.data] for at in range(0, len(cells), tree.data)]
            return sympy.BlockMatrix(rows)
        case "sum" | "product":
            return (sympy.Sum if tree.op == "sum" else sympy.Product)(args[0], tuple(args[1:]))
        case "call":
            return getattr(sympy, tree.data)(*args)
        case "transpose" | "trace" | "det" if tree.args[0].is_scalar:
            return args[0]
        case "inverse" if tree.is_scalar:
            return 1 / args[0]
        case op if op in _BUILDERS:
            return _BUILDERS[op](*args)
    raise ValueError(f"SymPy has no expression for {tree}.")


_BUILDERS: dict[str, Callable[..., Any]] = {
    **_UNARY,
    **_FOLDS,
    "pi": lambda: sympy.pi,
    "add": operator.add,
    "sub": operator.sub,
    "neg": operator.neg,
    "mul": operator.mul,
    "div": operator.truediv,
    "pow": operator.pow,
    "sqrt": lambda a: a**sympy.S.Half,
    "norm": lambda a: sympy.sqrt(sympy.Trace(a.T * a)) if a.is_Matrix else abs(a),
    "entry": lambda a, i, j=1: a[i - 1, j - 1] if a.is_Matrix else a,
    "eye": sympy.Identity,
    "zeros": sympy.ZeroMatrix,
    "ones": lambda n: sympy.OneMatrix(n, 1),
    "diff": lambda f, x, point: sympy.diff(f, x).subs(x, point),
}
