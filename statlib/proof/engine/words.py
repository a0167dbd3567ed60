"""Matrices as polynomials in letters that do not commute."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import sympy

from statlib.proof.engine.fractions import Scalar, factors, length
from statlib.proof.tree import SCALAR, Shape

if TYPE_CHECKING:
    from statlib.proof.engine.workspace import Workspace


@dataclass(eq=False)
class Letter:
    """A matrix that is not taken apart: a symbol, an inverse, a covariance matrix, ..."""

    kind: str
    shape: Shape
    rank: int  # its place in the alphabet
    content: Any
    depends: frozenset[Any]
    flipped: bool = False
    T: Letter = field(init=False, repr=False)


Word = tuple[Letter, ...]  # a product; the empty word is an identity matrix


def transposed(word: Word) -> Word:
    return tuple(letter.T for letter in reversed(word))


def order(word: Word) -> tuple[int, list[int]]:
    """Shorter words come first; rewriting goes down this order, and so it stops."""
    return len(word), [letter.rank for letter in word]


def shape_of(word: Word) -> Shape:
    return word[0].shape[0], word[-1].shape[1]


def cuts(word: Word, size: Any) -> list[int]:
    """The places, ends included, where the product passes through this dimension."""
    sizes = [word[0].shape[0], *(letter.shape[1] for letter in word)] if word else []
    return [at for at, found in enumerate(sizes) if found == size]


def column_and_row(word: Word) -> tuple[Word, Word]:
    """A word that passes through dimension 1 as column times row; any other is (word, ())."""
    at = next(iter(cuts(word, 1)), len(word))
    return word[:at], word[at:]


class Poly:
    """A sum of words with scalar coefficients. A 1 x 1 one has the empty word only."""

    def __init__(self, ws: Workspace, shape: Shape, terms: Iterable[tuple[Word, Scalar]]) -> None:
        self.ws, self.shape = ws, shape
        gathered: dict[Word, list[Scalar]] = {}
        for word, coefficient in terms:
            for reduced, factor in ws.rules.reduce(word):
                if reduced and shape == SCALAR:
                    reduced, factor = (), factor * ws.form(reduced)
                gathered.setdefault(reduced, []).append(coefficient * factor)
        tidied = ((word, ws.scalars.tidy(sympy.Add(*parts))) for word, parts in gathered.items())
        self.terms: dict[Word, Scalar] = {word: c for word, c in tidied if c != 0}

    @property
    def scalar(self) -> Scalar:
        return self.terms.get((), sympy.S.Zero)

    @property
    def T(self) -> Poly:
        terms = ((transposed(word), c) for word, c in self.terms.items())
        return Poly(self.ws, (self.shape[1], self.shape[0]), terms)

    @property
    def length(self) -> int:
        return sum(map(length, self.terms.values()))

    @property
    def leading(self) -> Word:
        return max(self.terms, key=order)

    @property
    def depends(self) -> frozenset[Any]:
        letters = (letter.depends for word in self.terms for letter in word)
        return self.ws.scalars.depends(*self.terms.values()).union(*letters)

    @property
    def key(self) -> tuple[Any, ...]:
        return self.shape, frozenset(self.terms.items())

    def refreshed(self) -> Poly:
        """The same matrix after the rules learnt since it was made."""
        return Poly(self.ws, self.shape, self.terms.items())

    def scaled(self, factor: Scalar) -> Poly:
        return Poly(self.ws, self.shape, ((word, c * factor) for word, c in self.terms.items()))

    def primitive(self) -> tuple[Scalar, Poly]:
        """A number and a polynomial, which is the same for every multiple of this one."""
        number = factors(self.terms[self.leading])[0]
        return number, self.scaled(1 / number)

    def __add__(self, other: Poly) -> Poly:
        return Poly(self.ws, self.shape, [*self.terms.items(), *other.terms.items()])

    def __sub__(self, other: Poly) -> Poly:
        negated = ((word, -c) for word, c in other.terms.items())
        return Poly(self.ws, self.shape, [*self.terms.items(), *negated])

    def __mul__(self, other: Poly) -> Poly:
        if SCALAR in (self.shape, other.shape):
            shape = other.shape if self.shape == SCALAR else self.shape
        else:
            shape = self.shape[0], other.shape[1]
        self.ws.expect(self.length * other.length)
        terms = ((u + v, a * b) for u, a in self.terms.items() for v, b in other.terms.items())
        return Poly(self.ws, shape, terms)

    def same(self, other: Poly) -> bool:
        return self.shape == other.shape and not (self - other).terms

    def ratio(self, other: Poly) -> Scalar | None:
        """The scalar c, free of any doubtful denominator, for which self is c times other."""
        if self.shape != other.shape or not self.terms or self.terms.keys() != other.terms.keys():
            return None
        ratio = self.ws.scalars.tidy(self.terms[self.leading] / other.terms[self.leading])
        safe = self.same(other.scaled(ratio)) and self.ws.signs.nonzero(sympy.denom(ratio))
        return ratio if safe else None
