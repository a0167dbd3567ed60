"""Numbers made from matrices: 1 x 1 products such as x'Ay, and traces."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import sympy

from statlib.proof.engine.fractions import Scalar
from statlib.proof.engine.scalars import ANY, NONNEGATIVE, POSITIVE, Meaning, Renaming, Signs
from statlib.proof.engine.words import Letter, Poly, Word, column_and_row, cuts, order, transposed
from statlib.proof.tree import SCALAR, Shape

if TYPE_CHECKING:
    from statlib.proof.engine.workspace import Workspace

LEVEL_SIGNS = (ANY, NONNEGATIVE, POSITIVE)


class Delta(Meaning):
    """1 if two subscripts are equal, and otherwise 0."""

    def __init__(self, a: Scalar, b: Scalar) -> None:
        self.parts = (a, b)

    def key(self, ws: Workspace, names: Renaming) -> str:
        return f"delta{sorted(ws.scalars.key(part, names) for part in self.parts)}"

    def rebuild(self, ws: Workspace, *parts: Scalar) -> Scalar:
        return delta(ws, *parts)

    def signs(self, ws: Workspace) -> Signs:
        return NONNEGATIVE


def delta(ws: Workspace, a: Scalar, b: Scalar) -> Scalar:
    gap = ws.scalars.tidy(a - b)
    both_run = a in ws.scalars.ranges and b in ws.scalars.ranges  # not worth a search
    if gap.is_Number or (not both_run and ws.signs.nonzero(gap)):
        return sympy.Integer(int(gap == 0))
    return ws.scalars.atom(Delta(a, b))


class Form(Meaning):
    """A 1 x 1 word. ``spellings`` are words known to have the same value."""

    name = "form"

    def __init__(self, spellings: Sequence[Word]) -> None:
        self.word, self.spellings = spellings[0], spellings

    def key(self, ws: Workspace, names: Renaming) -> str:
        def spell(letter: Letter) -> str:
            if letter.kind != "unit":
                return str(letter.rank)
            return f"unit({ws.scalars.key(letter.content, names)}, {letter.flipped})"

        return self.name + min(str([spell(letter) for letter in word]) for word in self.spellings)

    def depends(self, ws: Workspace) -> frozenset[Any]:
        return frozenset().union(*(letter.depends for letter in self.word))

    def renamed(self, ws: Workspace, renaming: Renaming) -> Scalar:
        def moved(letter: Letter) -> Poly:
            length = letter.shape[letter.flipped]
            unit = ws.unit(ws.scalars.rename(letter.content, renaming), length)
            return unit.T if letter.flipped else unit

        return replaced(ws, self.word, lambda letter: letter.kind == "unit", moved).scalar

    def signs(self, ws: Workspace) -> Signs:
        return LEVEL_SIGNS[max(ws.order.word_level(word) for word in self.spellings)]


class Trace(Form):
    """The trace of a word that passes through no vector, and so has no subscripts."""

    name = "trace"


def form(ws: Workspace, word: Word) -> Scalar:
    """The value of a reduced 1 x 1 word."""
    match [letter.kind for letter in word]:
        case ["unit", "unit"]:
            return delta(ws, word[0].content, word[1].content)
        case ["ones", "ones"]:
            return word[0].shape[1]
        case ["ones", "unit"] | ["unit", "ones"]:
            return sympy.S.One
    mirror = ws.rules.reduce(transposed(word))  # a number equals its transpose
    if all(order(w) < order(word) for w, _ in mirror):
        return Poly(ws, SCALAR, mirror).scalar
    return ws.scalars.atom(Form([word, *_single(mirror)]))


def trace(poly: Poly) -> Scalar:
    return sum((c * _trace(poly.ws, w, poly.shape[0]) for w, c in poly.terms.items()), sympy.S.Zero)


def _trace(ws: Workspace, word: Word, size: Scalar) -> Scalar:
    if not word:
        return size
    if ones := cuts(word, 1):
        return ws.word(word[ones[0] :] + word[: ones[0]]).scalar
    if len(word) == 1 and word[0].kind == "diag":
        return ws.total(ws.constant(word[0].content), ws.slot(size)).scalar
    turns = [w[at:] + w[:at] for w in (word, transposed(word)) for at in range(len(w))]
    spellings = [word]
    for turn in turns:
        terms = ws.rules.reduce(turn)
        if all(order(w) < order(word) for w, _ in terms):
            return sum((c * _trace(ws, w, turn[0].shape[0]) for w, c in terms), sympy.S.Zero)
        spellings += _single(terms)
    return ws.scalars.atom(Trace(spellings))


def _single(terms: Sequence[tuple[Word, Scalar]]) -> list[Word]:
    return [word for word, c in terms if len(terms) == 1 and c == 1]


def replaced(
    ws: Workspace, word: Word, chosen: Callable[[Letter], bool], by: Callable[[Letter], Poly]
) -> Poly:
    """The product with a polynomial in place of each chosen letter."""
    result = ws.constant(1)
    for letter in word:
        result = result * (by(letter) if chosen(letter) else ws.word((letter,)))
    return result


def join(
    ws: Workspace,
    word: Word,
    shape: Shape,
    numbers: Sequence[Word],
    marker: Any,
    middle: Callable[[Letter, Letter], Poly],
) -> Poly:
    """Bring two marked vectors together as u v', and put ``middle(u, v)`` in its place.

    The product is ``word`` times the 1 x 1 words in ``numbers``. This is how (a'u)(b'v) becomes
    a' E(uv') b under an expectation, and a'b under a sum over the unit vectors.
    """

    def marked(part: Word) -> bool:
        return any(marker in letter.depends for letter in part)

    def facing_right(number: Word) -> Word:
        return number if marked(number[-1:]) else transposed(number)

    column, row = column_and_row(word)
    rest = list(numbers)
    if not marked(word) and len(rest) == 1:  # u'Wv is the trace of W v u'
        first, *inner, last = rest[0]
        loop = middle(last, first.T)
        terms = ((tuple(inner) + w, c) for w, c in loop.terms.items())
        size = first.shape[1]
        return Poly(ws, shape, [(word, trace(Poly(ws, (size, size), terms)))])
    left = column if marked(column) else facing_right(rest.pop())
    right = row if marked(row) else transposed(facing_right(rest.pop()))
    joined = [(left[:-1] + w + right[1:], c) for w, c in middle(left[-1], right[0].T).terms.items()]
    if not marked(word):
        return Poly(ws, shape, [(word, Poly(ws, SCALAR, joined).scalar)])
    before, after = (() if marked(part) else part for part in (column, row))
    return Poly(ws, shape, [(before + w + after, c) for w, c in joined])


def count(words: Sequence[Word], marker: Any) -> int:
    return sum(marker in letter.depends for word in words for letter in word)
