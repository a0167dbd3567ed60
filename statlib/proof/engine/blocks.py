"""Partitioned matrices, of any sizes.

A *window* is a run of adjacent columns of an identity matrix. The matrix with blocks A_ij is the
sum of the P_i A_ij Q_j', for windows P_i and Q_j, so that its products, transpose, trace and
moments need no rules but those for two windows side by side. A unit vector is a window too.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import accumulate, product
from typing import TYPE_CHECKING

import sympy

from statlib.proof.engine.fractions import Scalar
from statlib.proof.engine.scalars import POSITIVE
from statlib.proof.engine.words import Letter, Poly

if TYPE_CHECKING:
    from statlib.proof.engine.workspace import Workspace


def window(ws: Workspace, skipped: Scalar, width: Scalar, size: Scalar) -> Poly:
    """The ``width`` columns of the identity matrix that follow the first ``skipped``."""
    if width == size:
        return ws.identity(size)
    if width == 1:
        return ws.unit(skipped + 1, size)
    return ws.word((ws.letter("window", skipped, (size, width)),))


def _windows(ws: Workspace, widths: Sequence[Scalar]) -> list[Poly]:
    starts = accumulate(widths, initial=sympy.S.Zero)
    return [window(ws, *span, sum(widths)) for span in zip(starts, widths, strict=False)]


def assembled(ws: Workspace, rows: Sequence[Sequence[Poly]]) -> Poly:
    """The matrix with these blocks."""
    down = _windows(ws, [row[0].shape[0] for row in rows])
    across = _windows(ws, [block.shape[1] for block in rows[0]])
    first, *rest = (
        P * block * Q.T
        for P, row in zip(down, rows, strict=True)
        for Q, block in zip(across, row, strict=True)
    )
    return sum(rest, first)


def _span(letter: Letter) -> tuple[Scalar, Scalar]:
    return letter.content - int(letter.kind == "unit"), letter.shape[not letter.flipped]


def pair(ws: Workspace, a: Letter, b: Letter) -> Poly | None:
    """The product of a window and a window or a column of ones, if it is simpler."""
    kinds = {a.kind, b.kind}
    if "window" not in kinds or not kinds <= {"window", "unit", "ones"}:
        return None
    if b.flipped:
        mirror = pair(ws, b.T, a.T) if a.flipped else None
        return mirror and mirror.T
    if "ones" in kinds:
        return ws.ones(a.shape[0]) * ws.ones(b.shape[1]).T if a.flipped else None
    (s, k), (t, m) = _span(a), _span(b)
    if not a.flipped:  # a part of a part
        return None if b.depends else window(ws, s + t, m, a.shape[0])

    def ordered(*ends: Scalar) -> bool:
        return all(-1 not in ws.signs.of(y - x) for x, y in zip(ends[::2], ends[1::2], strict=True))

    if ordered(s + k, t) or ordered(t + m, s):  # apart
        return Poly(ws, (k, m), [])
    if k != 1 and ordered(s, t, t + m, s + k):  # the second within the first
        return window(ws, t - s, m, k)
    if m != 1 and ordered(t, s, s + k, t + m):
        return window(ws, s - t, k, m).T
    return None


def _halves(ws: Workspace, letters: Iterable[Letter]) -> list[Poly]:
    for letter in sorted(letters, key=lambda letter: letter.rank):
        if letter.kind == "window" and not letter.flipped:
            cut = letter.shape[1] if letter.content == 0 else letter.content
            widths = [cut, letter.shape[0] - cut]
            if all(ws.signs.of(width) == POSITIVE for width in widths):
                return _windows(ws, widths)
    return []


def row_halves(poly: Poly) -> list[Poly]:
    """Two windows that part the rows between two blocks, or none if there are no blocks."""
    return _halves(poly.ws, (word[0] for word in poly.terms if word))


def column_halves(poly: Poly) -> list[Poly]:
    """The same for the columns."""
    return _halves(poly.ws, (word[-1].T for word in poly.terms if word))


def frames(poly: Poly) -> list[tuple[Poly, Poly]]:
    """The pairs P, Q for which P' poly Q are the blocks, or none if it is not partitioned."""
    rows, columns = row_halves(poly), column_halves(poly)
    if not rows and not columns:
        return []
    height, width = poly.shape
    return list(product(rows or [poly.ws.identity(height)], columns or [poly.ws.identity(width)]))
