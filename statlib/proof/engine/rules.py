"""Rewriting words with the equations that are known."""

from __future__ import annotations

from itertools import product
from typing import TYPE_CHECKING

import sympy

from statlib.proof.engine import blocks
from statlib.proof.engine.fractions import Scalar
from statlib.proof.engine.words import Poly, Word, cuts, shape_of
from statlib.proof.tree import SCALAR

if TYPE_CHECKING:
    from statlib.proof.engine.workspace import Workspace

Terms = list[tuple[Word, Scalar]]
# Completion need not end, so it gives up on words longer than this, and after so many rules.
LONGEST_OVERLAP, MOST_RULES = 9, 60


class Rules:
    def __init__(self, ws: Workspace) -> None:
        self.ws = ws
        self.rules: dict[Word, Poly] = {}
        self.unoriented: list[Poly] = []  # zero, but the leading coefficient might be zero too
        self._reduced: dict[Word, Terms] = {}
        self._overlapped: set[tuple[Word, Word]] = set()

    def reduce(self, word: Word) -> Terms:
        """The word as a sum of words that no rule applies to."""
        if not word:
            return [((), sympy.S.One)]
        if word not in self._reduced:
            self.ws.spend()
            step = self.rewrite(word)
            if step is None:
                return self._reduced.setdefault(word, [(word, sympy.S.One)])
            self._reduced[word] = [(w, a * b) for v, a in step for w, b in self.reduce(v)]
        return self._reduced[word]

    def rewrite(self, word: Word) -> Terms | None:
        """One step of rewriting, or None."""
        ones = cuts(word, 1)
        if len(ones) > 1 and ones != [0, len(word)]:  # a 1 x 1 factor is a number
            start, end = ones[:2]
            return [(word[:start] + word[end:], self.ws.word(word[start:end]).scalar)]
        for start in range(len(word)):
            if (pair := self._pair(word[start : start + 2])) is not None:
                return _spliced(word, start, start + 2, pair)
            for left, right in self.rules.items():
                if word[start : start + len(left)] == left:
                    return _spliced(word, start, start + len(left), right)
        return None

    def _pair(self, pair: Word) -> Poly | None:
        """The product of two letters, where their kinds alone give it."""
        kinds = [letter.kind for letter in pair]
        if "window" in kinds and len(pair) == 2:
            return blocks.pair(self.ws, *pair)
        if kinds == ["diag", "diag"]:
            return self.ws.diagonal(pair[0].content * pair[1].content, pair[0].shape[0])
        if sorted(kinds) == ["diag", "unit"]:
            diag, unit = pair if kinds[0] == "diag" else pair[::-1]
            if diag.shape[0] == shape_of(pair)[kinds.index("diag")]:
                slot = self.ws.slot(diag.shape[0])
                entry = self.ws.scalars.rename(diag.content, {slot: unit.content})
                return self.ws.word((unit,)).scaled(entry)
        return None

    def equate(self, left: Poly, right: Poly) -> None:
        """Learn an equation and its transpose. A lone letter on the left is eliminated."""
        if left.shape == SCALAR:
            self.ws.scalars.equate(left.scalar, right.scalar)
            return
        flipped = (left - right).T
        word = left.leading if len(left.terms) == 1 else ()
        letters = {letter for other in right.terms for letter in other}
        lone = len(word) == 1 and word[0].kind in ("symbol", "mean", "cov")
        if lone and left.terms[word] == 1 and not letters & {word[0], word[0].T}:
            self._install(word, right)
            if word[0].T is not word[0] and self.rewrite((word[0].T,)) is None:
                self._install((word[0].T,), right.T)
        else:
            self.add(left - right)
        self.add(flipped)

    def add(self, zero: Poly) -> None:
        """Learn that a polynomial is zero, as a rule for its leading word."""
        zero = zero.refreshed()
        if not zero.terms:
            return
        word = zero.leading
        coefficient = zero.terms[word]
        if not word:
            self.ws.scalars.equate(coefficient, 0)
        elif self.ws.signs.nonzero(coefficient):
            rest = ((w, -c / coefficient) for w, c in zero.terms.items() if w != word)
            self._install(word, Poly(self.ws, zero.shape, rest))
        else:
            self.unoriented.append(zero)

    def _install(self, word: Word, value: Poly) -> None:
        outdated = [
            (left, right)
            for left, right in self.rules.items()
            if any(_contains(other, word) for other in (left, *right.terms))
        ]
        for left, _ in outdated:
            del self.rules[left]
        self.rules[word] = value
        self._reduced.clear()
        for left, right in outdated:
            if len(left) == 1:
                self.equate(self.ws.word(left), right.refreshed())
            else:
                self.add(self.ws.word(left) - right)

    def complete(self) -> bool:
        """Learn what follows where two rules overlap (Knuth-Bendix); say if anything did."""
        before = dict(self.rules), len(self.ws.scalars.solved), len(self.ws.scalars.equations)
        for (u, first), (v, second) in product(list(self.rules.items()), repeat=2):
            if (u, v) in self._overlapped or len(self.rules) > MOST_RULES:
                continue
            self._overlapped.add((u, v))
            for shared in range(1, min(len(u), len(v))):
                word = u + v[shared:]
                if u[-shared:] == v[:shared] and len(word) <= LONGEST_OVERLAP:
                    one_way = _spliced(word, 0, len(u), first)
                    other_way = _spliced(word, len(u) - shared, len(word), second)
                    terms = one_way + [(w, -c) for w, c in other_way]
                    self.add(Poly(self.ws, shape_of(word), terms))
        return before != (self.rules, len(self.ws.scalars.solved), len(self.ws.scalars.equations))


def _spliced(word: Word, start: int, end: int, value: Poly) -> Terms:
    return [(word[:start] + middle + word[end:], c) for middle, c in value.terms.items()]


def _contains(word: Word, part: Word) -> bool:
    return any(word[at : at + len(part)] == part for at in range(len(word)))
