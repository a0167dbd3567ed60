"""Hypotheses. Inequalities are written with ``<``, ``<=``, ``>`` and ``>=``."""

from collections.abc import Iterable
from typing import Any

from statlib.proof.expr import Expr, Fact, as_expr, node, relation, walk
from statlib.proof.shapes import SIGNS, shape_of
from statlib.text import say

RELATIONS = ("=", "<=", ">=", "<", ">", "!=")
SYMBOLS = ("symbol", "matrix", "item")
CORRELATIONS = ("uncorrelated", "equicorrelated")  # assumed, but never proved or refuted


def Eq(left: Any, right: Any) -> Fact:
    """The two sides are equal."""
    return relation(left, "=", right)


def nonzero(a: Any) -> Fact:
    """A number or a vector is not zero."""
    return relation(a, "!=", 0)


def _of_square(kind: str, a: Any) -> Fact:
    shape_of("trace", (as_expr(a),), None)  # raises unless the matrix is square
    return Fact(kind, (as_expr(a),))


def full_rank(X: Any) -> Fact:
    """The columns of X are linearly independent. For the rows, use ``full_rank(X.T)``."""
    X = as_expr(X)
    rows, columns = X.shape
    return Fact("full_rank", (X.T if (columns - rows).is_positive else X,))


def invertible(A: Any) -> Fact:
    """A has an inverse."""
    return _of_square("invertible", A)


def symmetric(A: Any) -> Fact:
    """A equals its transpose."""
    return _of_square("symmetric", A)


def idempotent(A: Any) -> Fact:
    """A equals its square."""
    return _of_square("idempotent", A)


def orthonormal(Q: Any) -> Fact:
    """The columns of Q are orthonormal; a square Q is an orthogonal matrix."""
    return Fact("orthonormal", (as_expr(Q),))


def positive_definite(A: Any) -> Fact:
    """A is symmetric and positive definite."""
    return _of_square("positive_definite", A)


def positive_semidefinite(A: Any) -> Fact:
    """A is symmetric and positive semidefinite."""
    return _of_square("positive_semidefinite", A)


def uncorrelated(*variables: Expr) -> Fact:
    """Any two of these random scalars, vectors and terms of sequences are uncorrelated."""
    if not variables or not all(map(is_random_symbol, variables)):
        raise ValueError("uncorrelated takes symbols or sequences declared with random=True.")
    if any(variable.op == "item" for variable in variables):
        raise ValueError(
            say(
                "uncorrelated takes whole sequences. For two terms write Eq(Cov(x[i], y[i]), 0).",
                "uncorrelated 只接受整个序列。对单独的两项，请写 Eq(Cov(x[i], y[i]), 0)。",
            )
        )
    if len(variables) == 1 and variables[0].op != "sequence":
        raise ValueError("For the entries of one vector, write Eq(Cov(v), ...).")
    return Fact("uncorrelated", variables)


def equicorrelated(terms: Expr, covariance: Any) -> Fact:
    """Any two different terms of a random sequence have this covariance."""
    fact = Fact("equicorrelated", (terms, as_expr(covariance)))
    varies = fact.indices or is_random(fact.args[1]) or not fact.args[1].is_scalar
    if terms.op != "sequence" or not is_random_symbol(terms) or varies:
        raise ValueError("equicorrelated takes a random sequence and one common covariance.")
    return fact


def is_random_symbol(tree: Expr) -> bool:
    return tree.op in ("symbol", "matrix", "sequence", "item") and "random" in tree.data[1]


def has_moments(trees: Iterable[Expr]) -> bool:
    return any(tree.op in ("E", "Var", "Cov") for tree in walk(trees))


def is_random(tree: Expr) -> bool:
    """Whether the value depends on chance, as that of a moment does not."""
    if tree.op in ("E", "Var", "Cov"):
        return False
    return is_random_symbol(tree) or any(map(is_random, tree.args))


def plain(fact: Fact) -> Fact:
    """The same fact as an equation, ``>``, ``>=`` or ``!=``, wherever it is one."""
    match fact.kind, fact.args:
        case "symmetric", (A,):
            return Eq(A.T, A)
        case "idempotent", (A,):
            return Eq(A * A, A)
        case "orthonormal", (Q,):
            return Eq(Q.T * Q, node("eye", Q.shape[1]))
        case "positive_definite", (A,):
            return A > 0
        case "positive_semidefinite", (A,):
            return A >= 0
        case "invertible", (A,):
            return Fact("full_rank", (A,))
        case "<" | "<=", (a, b):
            return Fact(fact.kind.replace("<", ">"), (b, a))
    return fact


def counts(trees: Iterable[Expr]) -> list[Expr]:
    """The sizes and the limits of sums."""
    found: list[Expr] = []
    for tree in walk(trees):
        if tree.op in ("matrix", "zeros", "eye", "ones", "index", "unit"):
            found += tree.args[tree.op == "unit" :]
        elif tree.op in ("sum", "product"):
            found += tree.args[2:]
    return found


def size_symbols(trees: Iterable[Expr]) -> list[Expr]:
    """Every symbol within a size or a limit."""
    return [tree for tree in walk(counts(trees)) if tree.op in ("symbol", "item")]


def whole_symbols(trees: Iterable[Expr]) -> dict[Expr, bool]:
    """The n of each named matrix's size n, n + 2 or n - 2, with whether it is at least 1.

    Declaring a matrix declares its size. A limit declares nothing: `let` can put anything there.
    """
    found: dict[Expr, bool] = {}
    for count in counts(tree for tree in walk(trees) if tree.op == "matrix"):
        shifted = count.op in ("add", "sub") and count.args[1].op == "number"
        symbol = count.args[0] if shifted and count.args[1].data.is_Integer else count
        if symbol.op == "symbol":
            positive = count.op != "add" and sign_flag(symbol) is None
            found[symbol] = positive or found.get(symbol, False)
    return found


def sign_flag(symbol: Expr) -> str | None:
    """The sign that a symbol or a sequence was declared with."""
    return next((flag for flag in symbol.data[1] if flag in SIGNS), None)
