"""Which matrices are positive semidefinite or definite, and which have full column rank."""

from __future__ import annotations

from itertools import combinations, permutations
from typing import TYPE_CHECKING

from statlib.proof.engine import blocks, inverses
from statlib.proof.engine.forms import LEVEL_SIGNS
from statlib.proof.engine.scalars import ANY
from statlib.proof.engine.signs import STRICT, UNKNOWN, WEAK, level
from statlib.proof.engine.words import Poly, Word, shape_of, transposed
from statlib.proof.tree import SCALAR

if TYPE_CHECKING:
    from statlib.proof.engine.workspace import Workspace


class Order:
    def __init__(self, ws: Workspace) -> None:
        self.ws = ws
        self.definite: list[tuple[Poly, int]] = []
        self.independent: list[Poly] = []
        self._independent_words: set[Word] = set()

    def learn_level(self, poly: Poly, strength: int) -> None:
        if poly.shape == SCALAR:
            self.ws.signs.learn(poly.scalar, LEVEL_SIGNS[strength])
        elif strength:
            self.definite.append((poly, strength))
            if list(poly.terms) == [()]:
                self.ws.signs.learn(poly.scalar, LEVEL_SIGNS[strength])
            self.ws.signs.forget()
            for P, Q in permutations(blocks.row_halves(poly), 2):
                self.learn_level(P.T * poly * P, strength)
                if strength == STRICT:
                    self.learn_level(inverses.schur_complement(poly, P, Q), STRICT)

    def learn_full_rank(self, poly: Poly) -> None:
        if poly.shape == SCALAR:
            self.ws.signs.learn(poly.scalar, ANY - {0})
            return
        if any(poly.key == known.key for known in self.independent):
            return
        self.independent.append(poly)
        self.ws.signs.forget()
        halves = blocks.column_halves(poly)
        for half in halves:
            self.learn_full_rank(poly * half)
        if poly.shape[1] == 1 or (halves and poly.shape[0] != poly.shape[1]):
            self.learn_level(poly.T * poly, STRICT)
        if len(poly.terms) == 1:
            ((word, coefficient),) = poly.terms.items()
            self.ws.signs.learn(coefficient, ANY - {0})
            self.learn_word(word)
        if poly.shape[0] == poly.shape[1]:
            self.learn_full_rank(poly.T)
            for piece in inverses.factorise(poly).pieces:
                self.learn_full_rank(piece)

    def learn_word(self, word: Word) -> None:
        """If AB has independent columns, so has B; and so has B' if B is square."""
        for start in range(len(word)):
            tail = word[start:]
            self._independent_words.add(tail)
            rows, columns = shape_of(tail)
            if rows == columns:
                self._independent_words.add(transposed(tail))
                self.learn_word(word[:start])

    def full_rank(self, poly: Poly) -> bool:
        if poly.shape == SCALAR:
            return self.ws.signs.nonzero(poly.scalar)
        for known in self.independent:
            ratio = poly.ratio(known.refreshed())
            if ratio is not None and self.ws.signs.nonzero(ratio):
                return True
        if len(poly.terms) == 1:
            ((word, coefficient),) = poly.terms.items()
            if self.ws.signs.nonzero(coefficient) and self._word_has_full_rank(word):
                return True
        if poly.shape[0] != poly.shape[1]:
            return self.level(poly.T * poly) == STRICT
        if self.level(poly) == STRICT:
            return True
        pieces = inverses.factorise(poly).pieces
        return bool(pieces) and all(map(self.full_rank, pieces))

    def _word_has_full_rank(self, word: Word) -> bool:
        if not word or word in self._independent_words:
            return True
        if len(word) == 1:
            if word[0].kind == "diag":
                return self.ws.signs.nonzero(word[0].content)
            upright = word[0].kind in ("unit", "ones", "window") and not word[0].flipped
            return upright or word[0].kind == "inverse"
        parts = ((word[:at], word[at:]) for at in range(1, len(word)))
        self.ws.spend()
        return any(all(map(self._word_has_full_rank, pair)) for pair in parts)

    def word_level(self, word: Word) -> int:
        """B'MB is semidefinite when M is, and definite if B has full column rank as well."""
        if not word:
            return STRICT
        found = UNKNOWN
        for known, strength in self.definite:
            if list(known.terms) == [word] and level(self.ws.signs.of(known.terms[word])) == STRICT:
                found = max(found, strength)
        first = word[0]
        if len(word) == 1 and first.T is first:
            if first.kind == "diag":
                found = max(found, level(self.ws.signs.of(first.content)))
            elif first.kind in ("cov", "root"):
                found = max(found, WEAK)
            elif first.kind == "inverse" and self.level(first.content):
                found = STRICT
        if len(word) == 1 and not found and self.ws.rules.reduce(word * 2) == [(word, 1)]:
            found = WEAK if self.ws.rules.reduce((first.T,)) == [(word, 1)] else UNKNOWN
        for at in range(1, len(word) // 2 + 1):
            outer = word[-at:]
            if self.ws.rules.reduce(transposed(outer)) == [(word[:at], 1)]:
                most = STRICT if self._word_has_full_rank(outer) else WEAK
                found = max(found, min(self.word_level(word[at:-at]), most))
        return STRICT if found and self._word_has_full_rank(word) else found

    def level(self, poly: Poly) -> int:
        """Whether the matrix is known to be symmetric and >= 0, or > 0."""
        if poly.shape == SCALAR:
            return level(self.ws.signs.of(poly.scalar))
        if not poly.same(poly.T):
            return UNKNOWN
        if (entries := inverses.written_out(poly)) is not None:
            rows = range(entries.rows)
            chosen = (list(c) for size in rows for c in combinations(rows, size + 1))
            return min(level(self.ws.signs.of(entries[c, c].det())) for c in chosen)
        found = self._by_terms(poly, depth=2)
        if found < STRICT:
            found = max(found, self._by_blocks(poly))
        if found < STRICT and (spectrum := inverses.diagonalise(poly)):
            found = max(found, level(self.ws.signs.of(spectrum[1])))
        if not found and (ratio := (poly * poly).ratio(poly)) is not None:
            found = WEAK if level(self.ws.signs.of(ratio)) else UNKNOWN  # P'P = cP
        return found

    def _by_blocks(self, poly: Poly) -> int:
        for P, Q in permutations(blocks.row_halves(poly), 2):
            if not (P.T * poly * Q).terms:
                return min(self.level(P.T * poly * P), self.level(Q.T * poly * Q))
            if self.level(P.T * poly * P) == STRICT:
                return self.level(inverses.schur_complement(poly, P, Q))
        return UNKNOWN

    def _by_terms(self, poly: Poly, depth: int) -> int:
        levels = {
            word: min(level(self.ws.signs.of(c)), self.word_level(word))
            for word, c in poly.terms.items()
        }
        best = max(levels.values(), default=WEAK) if all(levels.values()) else UNKNOWN
        for known, strength in list(self.definite) if depth else ():
            if best == STRICT or known.shape != poly.shape or strength <= best:
                continue
            known = known.refreshed()
            shared = sorted((w for w in known.terms if w in levels), key=levels.__getitem__)
            if shared and self.ws.signs.nonzero(known.terms[shared[0]]):
                factor = poly.terms[shared[0]] / known.terms[shared[0]]
                if weight := level(self.ws.signs.of(factor)):
                    rest = self._by_terms(poly - known.scaled(factor), depth - 1)
                    best = max(best, rest and max(rest, min(weight, strength)))
        return best
