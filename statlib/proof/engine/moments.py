"""Expectations, by linearity, down to the means and covariances of the random symbols."""

from typing import Any

import sympy

from statlib.proof.engine import forms, sums
from statlib.proof.engine.forms import Form, Trace
from statlib.proof.engine.fractions import Scalar
from statlib.proof.engine.scalars import (
    ANY,
    NONNEGATIVE,
    RANDOM,
    BeyondRules,
    Meaning,
    Renaming,
    Signs,
)
from statlib.proof.engine.words import Letter, Poly, Word
from statlib.proof.engine.workspace import Workspace
from statlib.proof.shapes import sympy_symbol
from statlib.proof.tree import Shape


class Item(Meaning):
    """A term of a sequence; a random scalar is one with no subscripts."""

    def __init__(self, ws: Workspace, data: Any, subscripts: tuple[Scalar, ...]) -> None:
        self.data, self.parts, self.name = data, subscripts, ws.label(data)

    def depends(self, ws: Workspace) -> frozenset[Any]:
        return super().depends(ws) | ({RANDOM} & set(self.data[1]))

    def rebuild(self, ws: Workspace, *parts: Scalar) -> Scalar:
        return item(ws, self.data, parts)

    def signs(self, ws: Workspace) -> Signs:
        return ws.signs.evident(sympy_symbol(self.data))


def item(ws: Workspace, data: Any, subscripts: tuple[Scalar, ...]) -> Scalar:
    subscripts = tuple(map(ws.scalars.tidy, subscripts))
    ws.mention(data, subscripts)
    return ws.scalars.atom(Item(ws, data, subscripts))


class Moment(Meaning):
    """The mean of one random scalar, or the covariance of two."""

    def __init__(self, *parts: Scalar) -> None:
        self.parts = parts

    def key(self, ws: Workspace, names: Renaming) -> str:
        return f"moment{sorted(ws.scalars.key(part, names) for part in self.parts)}"

    def depends(self, ws: Workspace) -> frozenset[Any]:
        return super().depends(ws) - {RANDOM}

    def rebuild(self, ws: Workspace, *parts: Scalar) -> Scalar:
        polys = [ws.constant(part) for part in parts]
        return (covariance(*polys) if len(polys) == 2 else expectation(*polys)).scalar

    def signs(self, ws: Workspace) -> Signs:
        if len(self.parts) == 2:
            return NONNEGATIVE if self.parts[0] == self.parts[1] else ANY
        signs = ws.signs.evident(self.parts[0])
        return ANY if {-1, 1} <= signs else signs


def covariance(a: Poly, b: Poly) -> Poly:
    return expectation(a * b.T) - expectation(a) * expectation(b).T


def expectation(poly: Poly) -> Poly:
    ws, terms = poly.ws, []
    for word, coefficient in poly.terms.items():
        for constant, monomial in ws.scalars.split(coefficient, RANDOM):
            mean = _term(ws, word, poly.shape, monomial)
            terms += [(w, constant * c) for w, c in mean.terms.items()]
    return Poly(ws, poly.shape, terms)


def _is_random(letter: Letter) -> bool:
    return RANDOM in letter.depends


def _term(ws: Workspace, word: Word, shape: Shape, monomial: Scalar) -> Poly:
    totals, rest = ws.scalars.pick(monomial, sums.Total)
    if totals:
        indices: list[Scalar] = []
        for meaning in totals:
            body, more = meaning.opened(ws, {})
            rest, indices = rest * body, indices + more
        if RANDOM in ws.scalars.depends(*(end for i in indices for end in ws.scalars.ranges[i])):
            raise BeyondRules("a random number of terms")
        return sums.total(expectation(Poly(ws, shape, [(word, rest)])), *indices)
    numbers, rest = ws.scalars.pick(monomial, Form)
    items, rest = ws.scalars.pick(rest, Item)
    letters = [x for w in (word, *(n.word for n in numbers)) for x in w if _is_random(x)]
    degree = len(letters) + len(items)
    simple = all(x.kind == "symbol" and (degree == 1 or 1 in x.shape) for x in letters)
    simple &= all(RANDOM not in ws.scalars.depends(*found.parts) for found in items)
    if rest != 1 or degree > 2 or not simple or any(x.shape == (1, 1) for x in letters):
        if any(map(_is_random, word)):
            raise BeyondRules("this moment of a random vector or matrix")
        return Poly(ws, shape, [(word, ws.scalars.atom(Moment(monomial)))])

    def with_letters(by: Any) -> Poly:
        def oriented(letter: Letter) -> Poly:
            return by(letter.T).T if letter.flipped else by(letter)

        result = forms.replaced(ws, word, _is_random, oriented) if word else ws.identity(shape[0])
        for number in numbers:
            value = forms.replaced(ws, number.word, _is_random, oriented)
            result = result.scaled(
                forms.trace(value) if isinstance(number, Trace) else value.scalar
            )
        return result

    mean = with_letters(lambda x: ws.word((ws.letter("mean", x, x.shape),)))
    for found in items:
        ws.mention(found.data, found.parts)
        mean = mean.scaled(ws.scalars.atom(Moment(ws.scalars.atom(found))))
    if degree < 2:
        return mean
    if len(items) == 2:
        return mean + Poly(ws, shape, [(word, _between_items(ws, *items))])
    if items:
        return mean + with_letters(lambda x: _with_item(ws, x, items[0]))
    words = [number.word for number in numbers]
    return mean + forms.join(ws, word, shape, words, RANDOM, lambda u, v: _between(ws, u, v))


def _uncorrelated(ws: Workspace, a: Any, b: Any) -> bool:
    return any(a in group and b in group for group in ws.uncorrelated)


def _between(ws: Workspace, u: Letter, v: Letter) -> Poly:
    shape = u.shape[0], v.shape[0]
    if u.flipped or v.flipped:
        raise BeyondRules("a random row vector")
    if u is not v and _uncorrelated(ws, u.content, v.content):
        return Poly(ws, shape, [])
    if u.rank > v.rank:
        return _between(ws, v, u).T
    return ws.word((ws.letter("cov", (u, v), shape, symmetric=u is v),))


def _with_item(ws: Workspace, u: Letter, found: Item) -> Poly:
    if _uncorrelated(ws, u.content, found.data):
        return Poly(ws, u.shape, [])
    if found.parts:
        raise BeyondRules("the covariance of a vector and a sequence")
    return ws.word((ws.letter("cov", (u, found.data), u.shape),))


def _between_items(ws: Workspace, a: Item, b: Item) -> Scalar:
    first, second = ws.scalars.atom(a), ws.scalars.atom(b)
    if a.data != b.data and _uncorrelated(ws, a.data, b.data):
        return sympy.S.Zero
    common = ws.common_covariance.get(a.data)
    if a.data != b.data or len(a.parts) != len(b.parts) or common is None:
        return ws.scalars.atom(Moment(first, second))
    same = sympy.Mul(*(forms.delta(ws, i, j) for i, j in zip(a.parts, b.parts, strict=True)))
    return same * ws.scalars.atom(Moment(first, first)) + (1 - same) * common
