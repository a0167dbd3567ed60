"""The symbols and functions that statements are written with. Names are TeX; values are real."""

from collections.abc import Sequence
from typing import Any

from statlib.proof.expr import VARIABLES, ZERO, Expr, as_expr, node, same_shape
from statlib.proof.shapes import FLAGS


def _declared(name: str, flags: dict[str, bool]) -> tuple[str, tuple[str, ...]]:
    if unknown := set(flags) - set(FLAGS):
        raise ValueError(f"A symbol can be {', '.join(FLAGS)}; got {', '.join(sorted(unknown))}.")
    return name, tuple(flag for flag in FLAGS if flags.get(flag))


def scalar(name: str, **flags: bool) -> Expr:
    """A real number, which may be ``positive``, ``nonnegative``, ``integer``, ``random``, ..."""
    return node("symbol", data=_declared(name, flags))


def scalars(names: str, **flags: bool) -> tuple[Expr, ...]:
    """One `scalar` for each name; spaces separate the names."""
    return tuple(scalar(name, **flags) for name in names.split())


def size(name: str) -> Expr:
    """A whole number, at least 1."""
    return scalar(name, positive=True, integer=True)


def sizes(names: str) -> tuple[Expr, ...]:
    """One `size` for each name; spaces separate the names."""
    return tuple(map(size, names.split()))


def matrix(name: str, rows: Any, columns: Any, random: bool = False) -> Expr:
    """A real matrix."""
    return node("matrix", rows, columns, data=_declared(name, {"random": random}))


def vector(name: str, length: Any, random: bool = False) -> Expr:
    """A column vector; ``v[i]`` is its i-th entry."""
    return matrix(name, length, 1, random)


def sequence(name: str, **flags: bool) -> Expr:
    """Numbers with subscripts, ``x[i]`` or ``y[i, j]``. The flags hold for each of them."""
    return node("sequence", data=_declared(name, flags))


def index(name: str, last: Any) -> Expr:
    """A subscript that runs from 1 to ``last``. A sum over it is empty if ``last`` is 0."""
    return node("index", last, data=name)


def indices(names: str, last: Any) -> tuple[Expr, ...]:
    """One `index` for each name; spaces separate the names."""
    return tuple(index(name, last) for name in names.split())


def let(name: str, value: Any, *parameters: Expr) -> Expr:
    r"""An abbreviation, which prints as its name and is unfolded when checked.

    Indices among the parameters print as subscripts, in place of each ``#`` in the name if it
    has any; other parameters print as arguments.

    >>> a, b = scalars("a b")
    >>> let("f", a**2, a)(2 * b)
    f(2 b)
    """
    if any(parameter.op not in VARIABLES for parameter in parameters):
        raise ValueError(f"The parameters of {name} must be symbols or indices.")
    style = "subscript" if all(p.op == "index" for p in parameters) else "call"
    return node("let", value, *parameters, data=(name, style))


def eye(n: Any) -> Expr:
    """The n x n identity matrix."""
    return node("eye", n)


def ones(n: Any) -> Expr:
    """The column of n ones."""
    return node("ones", n)


def zeros(rows: Any, columns: Any = 1) -> Expr:
    """A matrix of zeros."""
    return node("zeros", rows, columns)


def unit(i: Any, length: Any = None) -> Expr:
    """The i-th column of the identity matrix, as long as the range of the index by default."""
    return node("unit", i, _last(i) if length is None else length)


def row(X: Expr, i: Any) -> Expr:
    """The i-th row of X, as a column vector. Name it with ``let("x", row(X, i), i)``."""
    return X.T * unit(i, X.shape[0])


def diag(entry: Any, i: Expr) -> Expr:
    """The diagonal matrix whose i-th entry is ``entry``."""
    return node("diag", entry, i, _last(i))


def grid(rows: Sequence[Sequence[Any]]) -> Expr:
    """A matrix written out row by row, from numbers or from blocks. A 0 fills its place."""
    if len({len(entries) for entries in rows}) != 1 or not len(rows[0]):
        raise ValueError("The rows of a matrix must have the same, positive, length.")
    table = [[as_expr(entry) for entry in entries] for entries in rows]
    heights = [_extent(entries, 0) for entries in table]
    widths = [_extent(entries, 1) for entries in zip(*table, strict=True)]
    filled = (
        zeros(height, width) if entry == ZERO and (height, width) != (1, 1) else entry
        for height, entries in zip(heights, table, strict=True)
        for width, entry in zip(widths, entries, strict=True)
    )
    return node("grid", *filled, data=len(widths))


def _extent(entries: Sequence[Expr], axis: int) -> Any:
    return next((entry.shape[axis] for entry in entries if entry != ZERO), 1)


blocks = grid


def stack(*parts: Any) -> Expr:
    """Numbers, vectors or matrices, one above another."""
    return grid([[part] for part in parts])


def _last(i: Any) -> Expr:
    if as_expr(i).op != "index":
        raise ValueError(f"{i} has no range; make it with index(name, last).")
    return i.args[0]


def _repeat(op: str, body: Any, ranges: tuple[Any, ...]) -> Expr:
    if not ranges:
        raise ValueError("Say what to sum over: Sum(x[i], i) or Sum(x[i], (i, 1, n)).")
    for over in reversed(ranges):
        i, first, last = over if isinstance(over, tuple) else (over, 1, _last(over))
        if as_expr(i).op not in ("index", "symbol"):
            raise ValueError(f"{i} cannot be the index of a sum.")
        body = node(op, body, i, first, last)
    return body


def Sum(body: Any, *ranges: Any) -> Expr:
    """The sum over each index, or each ``(index, first, last)``, outermost first."""
    return _repeat("sum", body, ranges)


def Product(body: Any, *ranges: Any) -> Expr:
    """The product of positive numbers, with ranges as in `Sum`."""
    return _repeat("product", body, ranges)


def diff(f: Any, variable: Any, at: Any = None) -> Expr:
    """The derivative, gradient or Jacobian of f, at the point ``at`` if one is given."""
    if as_expr(variable).op not in ("symbol", "matrix"):
        raise ValueError(f"Differentiate with respect to a symbol, not {variable}.")
    return node("diff", f, *same_shape(variable, variable if at is None else at))


grad = diff


def E(a: Any) -> Expr:
    """The expectation. Only symbols declared with ``random=True`` are random."""
    return node("E", a)


def Var(a: Any) -> Expr:
    """The variance of a scalar, or the covariance matrix of a vector."""
    return node("Var", a)


def Cov(a: Any, b: Any = None) -> Expr:
    """The covariance of two scalars or vectors, or the covariance matrix of one."""
    return node("Cov", a) if b is None else node("Cov", a, b)


def tr(a: Any) -> Expr:
    """The trace."""
    return node("trace", a)


def det(a: Any) -> Expr:
    """The determinant."""
    return node("det", a)


def norm(a: Any) -> Expr:
    """The Euclidean length of a vector."""
    return node("norm", a)


def norm2(a: Any) -> Expr:
    """The squared length of a vector."""
    return norm(a) ** 2


def log(a: Any) -> Expr:
    """The natural logarithm."""
    return node("log", a)


def exp(a: Any) -> Expr:
    """The exponential function."""
    return node("exp", a)


def sqrt(a: Any) -> Expr:
    """The nonnegative square root of a number, or the symmetric one of a matrix."""
    return node("sqrt", a)


def maximum(a: Any, b: Any) -> Expr:
    """The larger of two numbers."""
    return node("max", a, b)


def minimum(a: Any, b: Any) -> Expr:
    """The smaller of two numbers."""
    return node("min", a, b)


def frac(a: Any, b: Any) -> Expr:
    """An exact fraction: Python turns ``1 / 3`` into a rounded decimal."""
    return node("div", a, b)


def paren(a: Any) -> Expr:
    """Brackets that are printed although they are not needed."""
    return node("paren", a)


pi = node("pi")
