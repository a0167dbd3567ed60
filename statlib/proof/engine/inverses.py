"""Inverses, determinants, powers and roots of square matrices."""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from itertools import permutations
from operator import mul
from typing import TYPE_CHECKING, NamedTuple

import sympy

from statlib.proof import budget
from statlib.proof.engine import blocks, functions
from statlib.proof.engine.fractions import Scalar
from statlib.proof.engine.scalars import ANY, NONNEGATIVE, POSITIVE, BeyondRules, Meaning, Signs
from statlib.proof.engine.words import Poly, column_and_row, cuts
from statlib.proof.tree import SCALAR

if TYPE_CHECKING:
    from statlib.proof.engine.workspace import Workspace

LARGEST_WRITTEN_OUT = 6


class Factorisation(NamedTuple):
    """The matrix is invertible exactly when all the pieces are; no pieces means no progress."""

    pieces: list[Poly]
    inverse: Callable[[], Poly]
    determinant: Callable[[], Scalar]


def inverse(poly: Poly) -> Poly:
    """The inverse of a matrix that has been shown, or assumed, to have one."""
    if poly.shape == SCALAR or not poly.terms:
        return poly.ws.constant(1 / poly.scalar)
    return factorise(poly).inverse()


def determinant(poly: Poly) -> Scalar:
    return poly.scalar if poly.shape == SCALAR or not poly.terms else factorise(poly).determinant()


def factorise(poly: Poly) -> Factorisation:
    for method in (_as_entries, _as_blocks, _as_multiple, _as_spectrum, _as_product, _as_update):
        if poly.terms and (found := method(poly)):
            return found
    return Factorisation([], lambda: _inverse_letter(poly), lambda: _determinant_atom(poly))


def written_out(poly: Poly) -> sympy.Matrix | None:
    """The entries of a small matrix that was given entry by entry."""
    letters = [letter for word in poly.terms for letter in word]
    if letters and all(letter.kind in ("unit", "ones") for letter in letters):
        return entries(poly)
    return None


def entries(poly: Poly) -> sympy.Matrix | None:
    """The entries of a matrix of small, fixed size."""
    if not all(size.is_Integer and size <= LARGEST_WRITTEN_OUT for size in poly.shape):
        return None
    budget.watch()  # for what SymPy then does with them
    rows, columns = ([poly.ws.unit(k, size) for k in range(1, size + 1)] for size in poly.shape)
    return sympy.Matrix([[(row.T * poly * column).scalar for column in columns] for row in rows])


def _as_entries(poly: Poly) -> Factorisation | None:
    if (grid := written_out(poly)) is None:
        return None
    ws, det = poly.ws, grid.det(method="berkowitz")

    def inverted() -> Poly:
        rows = (grid.adjugate() / det).tolist()
        return blocks.assembled(ws, [[ws.constant(entry) for entry in row] for row in rows])

    return Factorisation([ws.constant(det)], inverted, lambda: det)


def schur_complement(M: Poly, P: Poly, Q: Poly) -> Poly:
    """D - C A^-1 B, where A = P'MP is an invertible block and D = Q'MQ is the opposite one."""
    return Q.T * M * Q - (Q.T * M * P) * inverse(P.T * M * P) * (P.T * M * Q)


def _as_blocks(M: Poly) -> Factorisation | None:
    """Elimination by a diagonal block that is invertible."""
    pivots = permutations(blocks.row_halves(M), 2)
    if not (found := next((h for h in pivots if M.ws.order.full_rank(h[0].T * M * h[0])), None)):
        return None
    P, Q = found
    A, B, C, S = P.T * M * P, P.T * M * Q, Q.T * M * P, schur_complement(M, P, Q)
    G = inverse(A)
    return Factorisation(
        [S],
        lambda: P * G * P.T + (Q - P * G * B) * inverse(S) * (Q.T - C * G * P.T),
        lambda: determinant(A) * determinant(S),
    )


def _as_multiple(poly: Poly) -> Factorisation | None:
    ws, c = poly.ws, poly.terms[poly.leading]
    if c == 1 or not (len(poly.terms) == 1 or ws.signs.nonzero(c)):
        return None
    monic = poly.scaled(1 / c)
    return Factorisation(
        [ws.constant(c), monic],
        lambda: inverse(monic).scaled(1 / c),
        lambda: functions.power(ws, c, poly.shape[0]) * determinant(monic),
    )


def diagonalise(poly: Poly) -> tuple[Poly, Scalar] | None:
    """An orthogonal U and the diagonal entry f for which the matrix is U diag(f) U'."""
    ws = poly.ws
    for U in [ws.identity(poly.shape[0]), *ws.orthogonal(poly.shape[0])]:
        terms = (U.T * poly * U).terms
        if all(not word or [letter.kind for letter in word] == ["diag"] for word in terms):
            parts = (c * (word[0].content if word else 1) for word, c in terms.items())
            return U, ws.scalars.tidy(sympy.Add(*parts))
    return None


def _rotated(U: Poly, entry: Scalar) -> Poly:
    return U * U.ws.diagonal(entry, U.shape[0]) * U.T


def _as_spectrum(poly: Poly) -> Factorisation | None:
    if not (spectrum := diagonalise(poly)):
        return None
    ws, size, (U, entry) = poly.ws, poly.shape[0], spectrum

    def product() -> Scalar:
        if ws.signs.of(entry) != POSITIVE:
            return _determinant_atom(ws.diagonal(entry, size))
        return functions.exp(
            ws, ws.total(ws.constant(functions.log(ws, entry)), ws.slot(size)).scalar
        )

    return Factorisation([ws.constant(entry)], lambda: _rotated(U, 1 / entry), product)


def _as_product(poly: Poly) -> Factorisation | None:
    """Square factors that every term starts with, or ends with."""
    ws, word = poly.ws, poly.leading
    for at in cuts(word, poly.shape[0]):
        head, tail = word[:at], word[at:]
        if head and tail and all(w[:at] == head for w in poly.terms):
            left = ws.word(head)
            right = Poly(ws, poly.shape, ((w[at:], c) for w, c in poly.terms.items()))
        elif head and tail and all(w[-len(tail) :] == tail for w in poly.terms):
            left = Poly(ws, poly.shape, ((w[: -len(tail)], c) for w, c in poly.terms.items()))
            right = ws.word(tail)
        else:
            continue
        return _of_product(left, right)
    return None


def _of_product(left: Poly, right: Poly) -> Factorisation:
    def product() -> Scalar:
        swapped = right * left
        if len(swapped.terms) == 1 and len(swapped.leading) < len((left * right).leading):
            return determinant(swapped)
        return determinant(left) * determinant(right)

    return Factorisation([left, right], lambda: inverse(right) * inverse(left), product)


def _as_update(poly: Poly) -> Factorisation | None:
    """B + uv' with B invertible: Sherman-Morrison, and the matrix determinant lemma."""
    ws, size = poly.ws, poly.shape[0]
    outer = {column_and_row(word): c for word, c in poly.terms.items() if cuts(word, 1)}
    if not outer:
        return None
    (column, row), corner = next(iter(outer.items()))
    if len(outer) > 1 and not ws.signs.nonzero(corner):
        return None
    u = Poly(ws, (size, SCALAR[1]), ((a, c) for (a, b), c in outer.items() if b == row))
    v = Poly(ws, (SCALAR[0], size), ((b, c / corner) for (a, b), c in outer.items() if a == column))
    B = poly - u * v
    if not B.terms or any(cuts(word, 1) for word in B.terms) or not ws.order.full_rank(B):
        return None
    G = inverse(B)
    gain = ws.constant(1) + v * G * u
    return Factorisation(
        [gain], lambda: G - G * u * v * G * inverse(gain), lambda: determinant(B) * gain.scalar
    )


def _inverse_letter(poly: Poly) -> Poly:
    ws, word, identity = poly.ws, poly.leading, poly.ws.identity(poly.shape[0])
    if len(poly.terms) == 1 and len(word) == 1 and word[0].kind == "inverse":
        content = word[0].content
        return content.T if word[0].flipped else content.refreshed()
    if (poly.T * poly).same(identity):
        return poly.T
    result = ws.function_of("inverse", poly)
    if ws.cancels:
        ws.rules.equate(poly * result, identity)
        ws.rules.equate(result * poly, identity)
    return result.refreshed()


class Determinant(Meaning):
    def __init__(self, poly: Poly) -> None:
        self.poly = poly
        self.name = "det" + min(poly.ws.label(side.key) for side in (poly, poly.T))

    def signs(self, ws: Workspace) -> Signs:
        signs = NONNEGATIVE if ws.order.level(self.poly) else ANY
        return signs - {0} if ws.order.full_rank(self.poly) else signs


def _determinant_atom(poly: Poly) -> Scalar:
    ws, word = poly.ws, poly.leading
    if len(poly.terms) == 1 and len(word) == 1 and poly.terms[word] == 1:
        if word[0].kind == "inverse":
            return 1 / determinant(word[0].content)
        if word[0].kind == "root":
            return functions.root(ws, determinant(word[0].content), 2)
    if poly.depends:
        raise BeyondRules("the determinant of a matrix that is random or has a subscript")
    atom = ws.scalars.atom(Determinant(poly))
    if (poly.T * poly).same(ws.identity(poly.shape[0])):
        ws.scalars.equate(atom**2, 1)
    return atom


def square_root(poly: Poly) -> Poly:
    """The symmetric square root of a matrix shown to be positive semidefinite."""
    ws = poly.ws
    if spectrum := diagonalise(poly):
        return _rotated(spectrum[0], functions.root(ws, spectrum[1], 2))
    definite = ws.order.full_rank(poly)
    root = ws.function_of("root", poly)
    ws.rules.equate(root * root, poly)
    if definite:
        ws.order.learn_full_rank(root)
    return root


def power(poly: Poly, exponent: Scalar) -> Poly:
    """A power whose exponent is 0, 1, 2, ..., known or not."""
    ws = poly.ws
    whole, rest = exponent.as_coeff_Add()
    if rest != 0 and (spectrum := diagonalise(poly)):
        return _rotated(spectrum[0], functions.power(ws, spectrum[1], exponent))
    if whole < 0 or not functions.is_count(ws, rest) or not whole.is_Integer:
        whole, rest = sympy.S.Zero, exponent
    if whole > functions.LARGEST_POWER or ws.scalars.depends(rest):
        raise BeyondRules("this power of a matrix")
    result = ws.identity(poly.shape[0])
    if rest != 0:
        result = ws.function_of(f"power {ws.label(rest)}", poly)
        ws.rules.equate(result * poly, poly * result)
    return reduce(mul, [poly] * int(whole), result)
