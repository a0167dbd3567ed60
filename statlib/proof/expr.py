"""Expressions as the author wrote them.

SymPy reorders factors and cancels ``M * M.inv()`` before anyone can ask whether ``M`` is
invertible. These trees change nothing, so the object that is checked is the one that is shown.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, singledispatch
from typing import Any

import sympy

from statlib.proof.shapes import shape_of
from statlib.proof.tex import sentence, tex
from statlib.proof.tree import SCALAR, Tree

# Operations of the form (body, variable, ...): the variable is local to the body.
BINDERS = ("sum", "product", "diag", "diff")
VARIABLES = ("symbol", "matrix", "index")


def _operator(op: str, reflected: bool = False) -> Callable[[Expr, Any], Expr]:
    def apply(self: Expr, other: Any) -> Expr:
        return node(op, other, self) if reflected else node(op, self, other)

    return apply


def _comparison(kind: str) -> Callable[[Expr, Any], Fact]:
    return lambda self, other: relation(self, kind, other)


class Expr(Tree):
    """A tree to calculate with. Build one with `node` or with operators."""

    args: tuple[Expr, ...]

    # SymPy and NumPy hand mixed arithmetic over to the operators below.
    _op_priority = 100.0
    __array_ufunc__ = None
    __iter__ = None

    __add__, __radd__ = _operator("add"), _operator("add", reflected=True)
    __sub__, __rsub__ = _operator("sub"), _operator("sub", reflected=True)
    __mul__, __rmul__ = _operator("mul"), _operator("mul", reflected=True)
    __matmul__, __rmatmul__ = __mul__, __rmul__
    __truediv__, __rtruediv__ = _operator("div"), _operator("div", reflected=True)
    __pow__, __rpow__ = _operator("pow"), _operator("pow", reflected=True)
    __lt__, __le__ = _comparison("<"), _comparison("<=")
    __gt__, __ge__ = _comparison(">"), _comparison(">=")

    def __neg__(self) -> Expr:
        return node("neg", self)

    def __abs__(self) -> Expr:
        return node("abs", self)

    @property
    def T(self) -> Expr:
        return node("transpose", self)

    def inv(self) -> Expr:
        return node("inverse", self)

    def __getitem__(self, key: Any) -> Expr:
        subscripts = key if isinstance(key, tuple) else (key,)
        if self.op == "sequence":
            return node("item", *subscripts, data=self.data)
        if self.op == "let" and len(self.args) > 1 and self.data[1] == "subscript":
            return self(*subscripts)
        return node("entry", self, *subscripts)

    def __call__(self, *values: Any) -> Expr:
        parameters = self.args[1:] if self.op == "let" else ()
        if len(values) != len(parameters) or any(p.op not in VARIABLES for p in parameters):
            raise TypeError(f"{self} does not take {len(values)} argument(s).")
        pairs = zip(parameters, values, strict=True)
        return substitute(self, dict(same_shape(p, value) for p, value in pairs))

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash((self.op, self.args, self.data))

    @cached_property
    def extent(self) -> tuple[int, int]:
        """The number of nodes, repeats included, and the depth."""
        below = [arg.extent for arg in self.args]
        return 1 + sum(nodes for nodes, _ in below), 1 + max((d for _, d in below), default=0)

    @cached_property
    def free(self) -> frozenset[Expr]:
        """The symbols and indices that the value depends on."""
        if self.op in BINDERS:
            body, variable, *rest = self.args
            return (body.free - {variable}).union(*(arg.free for arg in rest))
        own = frozenset([self] if self.op in VARIABLES else [])
        return own.union(*(arg.free for arg in self.args))

    @property
    def tex(self) -> str:
        return tex(self)

    def __repr__(self) -> str:
        return self.tex

    def _repr_latex_(self) -> str:
        return f"$\\displaystyle {self.tex}$"


@dataclass(frozen=True, repr=False)
class Fact:
    """A relation such as ``a <= b``, or a property such as ``full_rank(X)``."""

    kind: str
    args: tuple[Expr, ...]

    def __bool__(self) -> bool:
        raise TypeError("A hypothesis is not True or False. For 0 < a < 1 write 0 < a, a < 1.")

    @property
    def indices(self) -> list[Expr]:
        """The indices that the fact holds for all values of, outermost first."""
        found = {leaf for arg in self.args for leaf in arg.free if leaf.op == "index"}
        return sorted(found, key=lambda index: (len(index.free), index.data))

    def __repr__(self) -> str:
        return sentence(self.kind, self.args)


@singledispatch
def as_expr(value: Any) -> Expr:
    """The tree for a value. `bridge` registers the translation of numbers and of SymPy."""
    raise NotImplementedError


as_expr.register(Expr, lambda tree: tree)


def node(op: str, *args: Any, data: Any = None) -> Expr:
    """A new tree. Raises ValueError if the shapes of the arguments do not fit."""
    trees = same_shape(*args) if op in ("add", "sub") else tuple(map(as_expr, args))
    return Expr(op, trees, data, shape_of(op, trees, data))


def same_shape(left: Any, right: Any) -> tuple[Expr, Expr]:
    """Two trees of one shape, with the number 0 standing for any zero matrix."""
    a, b = as_expr(left), as_expr(right)
    if a.shape == b.shape:
        return a, b
    if a == ZERO:
        return node("zeros", *b.shape), b
    if b == ZERO:
        return a, node("zeros", *a.shape)
    shape_of("add", (a, b), None)  # raises, naming both shapes
    return a, b


def relation(left: Any, kind: str, right: Any) -> Fact:
    fact = Fact(kind, same_shape(left, right))
    if kind not in ("=", "!="):
        shape_of("trace", fact.args[:1], None)  # only square matrices are ordered
    return fact


def walk(trees: Iterable[Expr]) -> Iterator[Expr]:
    """Every distinct subexpression, once, in reading order."""
    seen = set()
    stack = list(trees)[::-1]
    while stack:
        tree = stack.pop()
        if tree not in seen:
            seen.add(tree)
            yield tree
            stack.extend(reversed(tree.args))


def substitute(tree: Expr, values: Mapping[Expr, Expr]) -> Expr:
    """Replace free variables, renaming a bound one where it would capture a replacement."""
    if tree in values:
        return values[tree]
    values = {old: new for old, new in values.items() if old in tree.free and old != new}
    if not values:
        return tree
    if tree.op not in BINDERS:
        args = tuple(substitute(arg, values) for arg in tree.args)
        if tree.op == "let" and args[1:] == tree.args[1:]:
            return args[0]  # the name would stand for something else now
        return node(tree.op, *args, data=tree.data)
    body, variable, *rest = tree.args
    inner = {old: new for old, new in values.items() if old != variable}
    renamed = substitute(variable, inner)
    taken = (body.free - {variable}).union(*(new.free for new in inner.values()))
    while renamed in taken:
        renamed = _primed(renamed)
    body = substitute(body, {**inner, variable: renamed})
    return node(tree.op, body, renamed, *(substitute(arg, values) for arg in rest))


def _primed(variable: Expr) -> Expr:
    old = variable.data
    data = old + "'" if variable.op == "index" else (old[0] + "'", old[1])
    return node(variable.op, *variable.args, data=data)


ZERO = Expr("number", (), sympy.S.Zero, SCALAR)
ONE = Expr("number", (), sympy.S.One, SCALAR)
