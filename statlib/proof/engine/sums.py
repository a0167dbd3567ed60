"""Sums over an index, for any number of terms."""

from __future__ import annotations

from itertools import chain, groupby, permutations, product
from typing import TYPE_CHECKING, Any

import sympy

from statlib.proof import budget
from statlib.proof.engine import forms
from statlib.proof.engine.forms import Delta, Form
from statlib.proof.engine.fractions import Scalar
from statlib.proof.engine.functions import Exp, Power
from statlib.proof.engine.scalars import ANY, Atom, BeyondRules, Meaning, Renaming, Signs
from statlib.proof.engine.words import Letter, Poly, Word
from statlib.proof.tree import SCALAR, Shape

if TYPE_CHECKING:
    from statlib.proof.engine.workspace import Workspace

WRITTEN_OUT = 12  # a sum, or the end of one, with at most this many terms is written out


class Total(Meaning):
    """A monomial summed over one or more indices, outermost first."""

    def __init__(self, body: Scalar, indices: list[Atom]) -> None:
        self.body, self.indices = body, indices

    def key(self, ws: Workspace, names: Renaming) -> str:
        # The smallest text over all ways to name the indices: the order of summation is lost.
        def limits(index: Atom, known: Renaming) -> str:
            return str([ws.scalars.key(end, known) for end in ws.scalars.ranges[index]])

        masked = {**names, **dict.fromkeys(self.indices, "*")}
        ranged = sorted(self.indices, key=lambda index: limits(index, masked))
        groups = [list(group) for _, group in groupby(ranged, lambda i: limits(i, masked))]
        texts = []
        for choice in product(*map(permutations, groups)):
            ws.spend()
            indices = list(chain(*choice))
            known = {**names, **{i: f"#{len(names) + at}" for at, i in enumerate(indices)}}
            ranges = [limits(index, known) for index in indices]
            texts.append(f"sum({ws.scalars.key(self.body, known)}, {ranges})")
        return min(texts)

    def depends(self, ws: Workspace) -> frozenset[Any]:
        ends = (end for index in self.indices for end in ws.scalars.ranges[index])
        return ws.scalars.depends(self.body, *ends) - set(self.indices)

    def opened(self, ws: Workspace, renaming: Renaming) -> tuple[Scalar, list[Atom]]:
        """The summand in new indices, and those indices."""
        renaming = {old: new for old, new in renaming.items() if old not in self.indices}
        for index in self.indices:
            ends = (ws.scalars.rename(end, renaming) for end in ws.scalars.ranges[index])
            renaming[index] = ws.scalars.index(*ends)
        return ws.scalars.rename(self.body, renaming), [renaming[i] for i in self.indices]

    def renamed(self, ws: Workspace, renaming: Renaming) -> Scalar:
        body, indices = self.opened(ws, renaming)
        return total(ws.constant(body), *indices).scalar

    def signs(self, ws: Workspace) -> Signs:
        return summed_signs(ws, ws.signs.evident(self.body), self.indices)


def summed_signs(ws: Workspace, signs: Signs, indices: list[Atom]) -> Signs:
    """The signs that a sum can have when its terms have these."""
    ranges = (ws.scalars.ranges[index] for index in indices)
    counts = [ws.signs.of(last - first + 1) for first, last in ranges]
    if {-1, 1} <= signs or any(-1 in count for count in counts):
        return ANY
    return signs | {0} if any(0 in count for count in counts) else signs


def within(ws: Workspace, subscript: Scalar, first: Scalar, last: Scalar) -> bool:
    low, high = ws.scalars.ranges.get(subscript, (subscript, subscript))
    whole = subscript.is_integer or subscript in ws.counts
    return bool(whole) and all(-1 not in ws.signs.of(gap) for gap in (low - first, last - high))


def total(poly: Poly, *indices: Atom) -> Poly:
    """The sum of a polynomial over the indices, outermost first."""
    ws = poly.ws
    for index in reversed(indices):
        terms = []
        for word, coefficient in poly.terms.items():
            for free, bound in ws.scalars.split(coefficient, index):
                summed = _term(ws, word, poly.shape, bound, index)
                terms += [(w, free * c) for w, c in summed.terms.items()]
        poly = Poly(ws, poly.shape, terms)
    return poly


def _term(ws: Workspace, word: Word, shape: Shape, monomial: Scalar, index: Atom) -> Poly:
    found, rest = ws.scalars.pick(monomial, Form)
    numbers = [meaning.word for meaning in found]
    outside, inside = forms.count([word], index), forms.count(numbers, index)
    size = ws.scalars.ranges[index][1]

    def is_unit(letter: Letter) -> bool:
        return index in letter.depends

    units = [letter for part in (word, *numbers) for letter in part if is_unit(letter)]
    covers = ws.scalars.ranges[index][0] == 1 and all(
        letter.content == index and letter.shape[letter.flipped] == size for letter in units
    )

    def weights(weight: Scalar) -> Poly:
        return ws.diagonal(ws.scalars.rename(weight, {index: ws.slot(size)}), size)

    def summed_unit(letter: Letter, weight: Scalar = sympy.S.One) -> Poly:
        column = weights(weight) * ws.ones(size)
        return column.T if letter.flipped else column

    if not outside:
        if covers and rest == 1 and inside == 2:
            return forms.join(ws, word, shape, numbers, index, lambda *_: ws.identity(size))
        if covers and rest == 1 and inside == 1:
            value = forms.replaced(ws, numbers[0], is_unit, summed_unit).scalar
            return Poly(ws, shape, [(word, value)])
        return Poly(ws, shape, [(word, _scalar_total(ws, monomial, index))])
    if not covers:
        raise BeyondRules("a sum over some of the rows of a matrix")
    if outside == 2:
        return forms.join(ws, word, shape, [], index, lambda *_: weights(monomial))
    for number in reversed(numbers):
        if forms.count([number], index) == 1:
            weight = weights(monomial / ws.form(number))
            return forms.join(ws, word, shape, [number], index, lambda *_, w=weight: w)
    return forms.replaced(ws, word, is_unit, lambda letter: summed_unit(letter, monomial))


def _scalar_total(ws: Workspace, monomial: Scalar, index: Atom) -> Scalar:
    if (closed := _worked_out(ws, monomial, index)) is not None:
        return closed
    nested, body = ws.scalars.pick(monomial, Total)
    indices = [index]
    for inner in nested:
        summand, more = inner.opened(ws, {})
        body, indices = body * summand, indices + more
    return ws.scalars.atom(Total(body, indices))


def _worked_out(ws: Workspace, monomial: Scalar, index: Atom) -> Scalar | None:
    """The sum by a formula. None of these holds for limits that may be the wrong way round."""
    first, last = ws.scalars.ranges[index]
    terms = ws.signs.of(last - first + 1)
    if -1 in terms:
        return None

    def at(value: Scalar) -> Scalar:
        return ws.scalars.rename(monomial, {index: value})

    if monomial == 1:
        return last - first + 1
    if monomial.free_symbols == {index} and monomial.is_polynomial(index):
        k, low, high = sympy.symbols("k low high", cls=sympy.Dummy, integer=True)
        summand = monomial.xreplace({index: k})
        closed = budget.watched(lambda: sympy.summation(summand, (k, low, high)))
        return closed.xreplace({low: first, high: last})
    for meaning in ws.scalars.pick(monomial, Delta)[0]:
        for mine, other in permutations(meaning.parts):
            independent = mine == index and index not in ws.scalars.depends(other)
            if independent and within(ws, other, first, last):
                return at(other)
    if all(isinstance(ws.scalars.meanings.get(a), Exp | Power) for a in monomial.free_symbols):
        ratio = ws.scalars.tidy(at(index + 1) / monomial)
        if index not in ws.scalars.depends(ratio) and ws.signs.nonzero(ratio - 1):
            return (at(last + 1) - at(first)) / (ratio - 1)  # a geometric series
    if (last - first).is_Integer and -1 <= last - first < WRITTEN_OUT:
        return sympy.Add(*(at(first + step) for step in range(last - first + 1)))
    # A sum from 0, or up to n + 1, is the one from 1 to n and one more term.
    extra, base = last.as_coeff_Add()
    overhangs = first == 0 or (base != 0 and extra.is_Integer and 0 < extra <= WRITTEN_OUT)
    if overhangs and 0 not in terms:
        end, limits = (first, (first + 1, last)) if first == 0 else (last, (first, last - 1))
        shorter = ws.scalars.index(*limits)
        return at(end) + total(ws.constant(at(shorter)), shorter).scalar
    return None


def spread(ws: Workspace, value: Scalar) -> Scalar:
    """The value with each a' diag(f) b written as a sum."""
    changes = {}
    for atom, meaning in ws.scalars.atoms_in(value, Form):
        places = [at for at, letter in enumerate(meaning.word) if letter.kind == "diag"]
        if len(places) == 1:
            word, at = meaning.word, places[0]
            size = word[at].shape[0]
            index = ws.scalars.index(sympy.S.One, size)
            (unit,) = ws.unit(index, size).terms
            opened = word[: at + 1] + unit + (unit[0].T,) + word[at + 1 :]
            if isinstance(meaning, forms.Trace):
                opened = opened[at + 2 :] + opened[: at + 2]
            changes[atom] = total(Poly(ws, SCALAR, [(opened, sympy.S.One)]), index).scalar
    return value.xreplace(changes)


def merge(ws: Workspace, value: Scalar) -> Scalar:
    """The value with sums of fractions put under one sign, where they may cancel."""
    summands: dict[Atom, Scalar] = {}
    shared: dict[Any, Atom] = {}
    rest = sympy.S.Zero
    for term in sympy.Add.make_args(value):
        found, factor = ws.scalars.pick(term, Total)
        fractions = [t for t in found if len(t.indices) == 1 and sympy.denom(t.body) != 1]
        if len(fractions) != 1:
            rest += term
            continue
        (old,) = fractions[0].indices
        limits = ws.scalars.ranges[old]
        index = shared.setdefault(limits, ws.scalars.index(*limits))
        factor *= sympy.Mul(*(ws.scalars.atom(t) for t in found if t is not fractions[0]))
        summand = factor * ws.scalars.rename(fractions[0].body, {old: index})
        summands[index] = summands.get(index, 0) + summand
    return rest + sum(total(ws.constant(body), index).scalar for index, body in summands.items())
