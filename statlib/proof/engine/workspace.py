"""Everything that is known during one check, and the simplest polynomials."""

from collections.abc import Callable, Hashable
from typing import Any

import sympy

from statlib.proof import budget
from statlib.proof.engine import forms, sums
from statlib.proof.engine.fractions import Scalar, factors
from statlib.proof.engine.order import Order
from statlib.proof.engine.rules import Rules
from statlib.proof.engine.scalars import Atom, BeyondRules, Scalars
from statlib.proof.engine.signs import SignTable
from statlib.proof.engine.words import Letter, Poly, Word, shape_of
from statlib.proof.tree import SCALAR, Shape

# Elementary steps allowed for one statement. Counting steps, not seconds, gives every machine
# the same verdict.
BUDGET = 40_000
LONGEST_EXPANSION = 1000


class Workspace:
    def __init__(self) -> None:
        self.scalars, self.signs = Scalars(self), SignTable(self)
        self.rules, self.order = Rules(self), Order(self)
        self.counts: set[Scalar] = set()  # whole numbers that SymPy does not know to be whole
        self.uncorrelated: list[set[Any]] = []
        self.common_covariance: dict[Any, Scalar] = {}
        self.letters: dict[Hashable, Letter] = {}
        self.cancels = True  # whether an inverse cancels against its matrix
        # Called with each subscript that turns up, to apply the hypotheses "for every i" to it.
        self.mention: Callable[[Any, tuple[Scalar, ...]], None] = lambda name, subscripts: None
        self._labels: dict[Hashable, str] = {}
        self._slots: dict[Scalar, Atom] = {}
        self._spent = 0

    def spend(self, steps: int = 1) -> None:
        self._spent += steps
        if self._spent > BUDGET // 20:
            budget.watch()
        if self._spent > BUDGET:
            raise BeyondRules("so long a calculation in one step")

    def expect(self, terms: int) -> None:
        """Refuse an expansion into very many terms before it starts."""
        self.spend(terms if terms <= LONGEST_EXPANSION else BUDGET + 1)

    def label(self, thing: Hashable) -> str:
        """A short text that stands for this object and no other."""
        return self._labels.setdefault(thing, f"<{len(self._labels)}>")

    def letter(
        self,
        kind: str,
        content: Any,
        shape: Shape,
        symmetric: bool = False,
        depends: frozenset[Any] = frozenset(),
    ) -> Letter:
        key = kind, content.key if isinstance(content, Poly) else content, shape
        if key not in self.letters:
            rank = 2 * len(self.letters)
            letter = self.letters[key] = Letter(kind, shape, rank, content, depends)
            mirror = Letter(kind, (shape[1], shape[0]), rank + 1, content, depends, flipped=True)
            letter.T, mirror.T = letter if symmetric else mirror, letter
        return self.letters[key]

    def function_of(self, kind: str, poly: Poly) -> Poly:
        """A letter for the inverse, root or power of a matrix; these commute with transposing."""
        if poly.depends:
            raise BeyondRules("an inverse or power of a matrix that is random or has a subscript")
        mirror = poly.T
        other = self.letters.get((kind, mirror.key, poly.shape))
        if other and (kind, poly.key, poly.shape) not in self.letters:
            return self.word((other.T,))
        return self.word((self.letter(kind, poly, poly.shape, symmetric=poly.same(mirror)),))

    def word(self, word: Word) -> Poly:
        return Poly(self, shape_of(word), [(word, sympy.S.One)])

    def constant(self, value: Scalar) -> Poly:
        return Poly(self, SCALAR, [((), value)])

    def identity(self, size: Scalar) -> Poly:
        return Poly(self, (size, size), [((), sympy.S.One)])

    def ones(self, size: Scalar) -> Poly:
        if size == 1:
            return self.constant(1)
        return self.word((self.letter("ones", None, (size, SCALAR[1])),))

    def unit(self, subscript: Scalar, size: Scalar) -> Poly:
        if size == 1:
            return self.constant(1)
        subscript = self.scalars.tidy(subscript)
        self.mention(size, (subscript,))
        depends = self.scalars.depends(subscript)
        return self.word((self.letter("unit", subscript, (size, SCALAR[1]), depends=depends),))

    def slot(self, size: Scalar) -> Atom:
        """The index in which the entries of all diagonal matrices of this size are written."""
        if size not in self._slots:
            self._slots[size] = self.scalars.index(sympy.S.One, size)
        return self._slots[size]

    def diagonal(self, entry: Scalar, size: Scalar) -> Poly:
        slot = self.slot(size)
        if size == 1:
            return self.constant(self.scalars.rename(entry, {slot: size}))
        outer, found = factors(self.scalars.tidy(entry))
        inner = sympy.S.One
        for base, power in found:
            if slot in self.scalars.depends(base):
                inner *= base**power
            else:
                outer *= base**power
        if self.scalars.depends(inner) - {slot}:
            raise BeyondRules("a diagonal matrix that is random or has a second subscript")
        word = (self.letter("diag", inner, (size, size), symmetric=True),) if inner != 1 else ()
        return Poly(self, (size, size), [(word, outer)])

    def orthogonal(self, size: Scalar) -> list[Poly]:
        """The square letters U of this size that are known to satisfy U'U = I."""
        pairs = [w for w in self.rules.rules if len(w) == 2 and w[1].shape == (size, size)]
        return [self.word(w[1:]) for w in pairs if w[0].T is w[1] and self.word(w).terms == {(): 1}]

    def form(self, word: Word) -> Scalar:
        return forms.form(self, word)

    def total(self, poly: Poly, index: Atom) -> Poly:
        return sums.total(poly, index)
