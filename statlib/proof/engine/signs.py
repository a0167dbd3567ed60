"""The signs that a scalar can have, given what is known."""

from __future__ import annotations

from collections.abc import Iterator
from functools import reduce
from typing import TYPE_CHECKING

import sympy

from statlib.proof.engine import functions
from statlib.proof.engine.fractions import Scalar, cancel, factors, lowest_terms
from statlib.proof.engine.scalars import (
    ANY,
    NONNEGATIVE,
    POSITIVE,
    RANDOM,
    Atom,
    Contradiction,
    Signs,
)

if TYPE_CHECKING:
    from statlib.proof.engine.workspace import Workspace

# How much is known of a number or a symmetric matrix: nothing, >= 0, > 0.
UNKNOWN, WEAK, STRICT = range(3)
SEARCH = 150  # polynomials tried for one question before it is given up
DEPTH = 3  # the most inequalities that one argument chains together


def level(signs: Signs) -> int:
    return UNKNOWN if -1 in signs else WEAK if 0 in signs else STRICT


def times(a: Signs, b: Signs) -> Signs:
    return frozenset(x * y for x in a for y in b)


def negated(signs: Signs) -> Signs:
    return times(signs, frozenset({-1}))


def _plus(a: Signs, b: Signs) -> Signs:
    return frozenset().union(*(ANY if x * y < 0 else {x or y} for x in a for y in b))


def _raised(signs: Signs, power: int) -> Signs:
    return frozenset(sign ** abs(power) for sign in signs if sign or power > 0)


class SignTable:
    def __init__(self, ws: Workspace) -> None:
        self.ws = ws
        self.known: dict[Scalar, Signs] = {}
        self.bounds: dict[Scalar, int] = {}  # polynomials that are >= 0 or > 0
        self.finds_squares = True  # by factorising, or by completing them
        self._spent = self._asking = 0
        self._found: dict[Scalar, Signs] = {}
        self._atoms: dict[Scalar, Signs] = {}

    def forget(self) -> None:
        """Let earlier questions be asked again, because more is known."""
        self._found.clear()
        self._atoms.clear()

    def learn(self, value: Scalar, signs: Signs) -> None:
        value = self.ws.scalars.tidy(value)
        if signs >= self.evident(value):
            return
        if not signs & self.evident(value):
            raise Contradiction
        constant, found = factors(value)
        before = {base: self.of(base) for base, _ in found}
        if 0 not in signs:
            for base in (base for base, power in found if power > 0):
                self._note(base, ANY - {0})
        if any(0 in before[base] for base, power in found if power < 0):
            signs |= {0}
        # Divide by the factors whose signs are strict; what is left keeps the information.
        signs, left = times(signs, self.evident(constant)), sympy.S.One
        for base, power in found:
            if 0 not in signs and len(found) > 1:
                before[base] -= {0}
            if (factor := _raised(before[base], abs(power))) in (POSITIVE, negated(POSITIVE)):
                signs = times(signs, factor)
            else:
                left *= base ** abs(power)
        if left != 1:
            self._note(cancel(left), signs)
        elif 1 not in signs:
            raise Contradiction
        self.forget()

    def _note(self, polynomial: Scalar, signs: Signs) -> None:
        for value, allowed in ((polynomial, signs), (cancel(-polynomial), negated(signs))):
            allowed = self.known[value] = self.known.get(value, ANY) & allowed
            if not allowed:
                raise Contradiction
            if level(allowed) and not value.as_coeff_Mul()[1].is_Atom:
                self.bounds[value] = level(allowed)
            if level(allowed) == STRICT and value.is_integer and value.is_Add:
                self.bounds.setdefault(value - 1, WEAK)

    def evident(self, value: Scalar) -> Signs:
        """The signs that the form of the expression allows, without any search."""
        if value.is_Number:
            return frozenset({int(sympy.sign(value))})
        if value.is_Add or value.is_Mul:
            signs = reduce(_plus if value.is_Add else times, map(self.evident, value.args))
        elif value.is_Pow:
            signs = _raised(self.evident(value.base), int(value.exp))
        else:
            if value not in self._atoms:
                self._atoms[value] = ANY  # stops a circular argument
                self._atoms[value] = self._of_atom(value)
            signs = self._atoms[value]
        return signs & self.known.get(value, ANY)

    def _of_atom(self, atom: Scalar) -> Signs:
        if atom in self.ws.scalars.ranges:
            return _plus(self.evident(self.ws.scalars.ranges[atom][0]), NONNEGATIVE)
        if isinstance(atom, Atom):
            signs = self.ws.scalars.meanings[atom].signs(self.ws)
        else:
            excluded = {-1: atom.is_negative, 0: atom.is_zero, 1: atom.is_positive}
            signs = frozenset(sign for sign, found in excluded.items() if found is not False)
        if len(signs) > 1 and any(bound.has(atom) for bound in self.bounds):
            signs &= self._searched(atom, depth=2)
        return signs

    def nonzero(self, value: Scalar) -> bool:
        return 0 not in self.of(value)

    def of(self, value: Scalar) -> Signs:
        """The signs that the value can have, wherever it is defined."""
        value = self.ws.scalars.tidy(value)
        if len(signs := self.evident(value)) == 1:
            return signs
        if value not in self._found:
            self._found[value] = signs  # stops a circular argument
            self._found[value] = signs & self._by_factors(value)
        return self._found.get(value, signs)

    def _by_factors(self, value: Scalar) -> Signs:
        constant, found = factors(value)
        if not self.finds_squares:
            constant, found = sympy.S.One, tuple(zip(lowest_terms(value), (1, -1), strict=True))
        signs, unsure = self.evident(constant), []
        for base, power in found:
            own = _raised(self._asked(base), power)
            if {-1, 1} <= own:
                unsure.append((base, own))
            else:
                signs = times(signs, own)
        together = reduce(times, (own for _, own in unsure), POSITIVE)
        if len(unsure) > 1:  # a product can have a known sign although its factors have none
            together &= self._asked(cancel(sympy.Mul(*(base for base, _ in unsure))))
        return times(signs, together)

    def _asked(self, polynomial: Scalar) -> Signs:
        self._spent *= bool(self._asking)
        self._asking += 1
        signs = self._searched(polynomial, DEPTH)
        self._asking -= 1
        return signs

    def _searched(self, polynomial: Scalar, depth: int) -> Signs:
        signs = self.evident(polynomial)
        for direction in (1, -1):
            if len(signs) > 1 and direction in signs:
                found = self._level(cancel(direction * polynomial), depth)
                signs &= times((ANY, NONNEGATIVE, POSITIVE)[found], frozenset({direction}))
        return signs

    def _level(self, polynomial: Scalar, depth: int) -> int:
        """Show that a polynomial is >= 0 by taking known inequalities away from it."""
        self._spent += bool(self._asking)
        self.ws.spend()
        signs = self.evident(polynomial)
        best = level(signs)
        if (
            best == STRICT
            or not depth
            or (self._asking and self._spent > SEARCH)
            or polynomial.is_Number
            or 1 not in signs
        ):
            return best
        terms = sympy.Add.make_args(polynomial)
        target = next((term for term in terms if -1 in self.evident(term)), terms[0])
        for bound, strength in self._bounds(polynomial):
            for term in sympy.Add.make_args(bound) if strength > best else ():
                factor = target / term
                if sympy.denom(factor).is_Number and (weight := level(self.evident(factor))):
                    rest = self._level(cancel(polynomial - factor * bound), depth - 1)
                    best = max(best, rest and max(rest, min(weight, strength)))
                    if best == STRICT:
                        return best
        return best or (self._special(polynomial) if depth == DEPTH else UNKNOWN)

    def _bounds(self, polynomial: Scalar) -> Iterator[tuple[Scalar, int]]:
        scalars = self.ws.scalars
        indices = scalars.depends(polynomial) | {RANDOM}
        for bound, strength in list(self.bounds.items()):
            if not scalars.depends(bound) <= indices:
                continue
            if not bound.free_symbols.isdisjoint(scalars.solved):
                top, bottom = lowest_terms(scalars.tidy(bound))
                bound = cancel(top if self.evident(bottom) == POSITIVE else top * bottom)
            if bound.free_symbols & polynomial.free_symbols:
                yield bound, strength
        for symbol in sorted(polynomial.free_symbols, key=str):
            if (symbol.is_integer or symbol in self.ws.counts) and self.evident(symbol) == POSITIVE:
                yield symbol - 1, WEAK
            first, last = scalars.ranges.get(symbol, (1, sympy.S.Zero))
            if self.evident(last - first + 1) == POSITIVE:  # an empty range would prove anything
                gaps = [last - symbol] if first == 1 else [last - symbol, symbol - first]
                yield from ((cancel(gap), WEAK) for gap in gaps)

    def _special(self, polynomial: Scalar) -> int:
        """Square away a root, exponentiate away logarithms, or complete a square."""
        scalars = self.ws.scalars

        def of(value: Scalar) -> int:
            return level(self.of(value))

        for atom, root in scalars.atoms_in(polynomial, functions.Root):
            (radicand, degree), b = root.parts, polynomial.diff(atom)
            if degree != 2 or b.has(atom):
                continue
            a = polynomial.xreplace({atom: 0})
            gap = a**2 - b**2 * radicand
            found = (of(a) and of(gap)) or (of(b) and of(-gap))
            if not found and radicand.is_Pow and radicand.exp == 2:  # |f| is f or -f
                either = max if of(b) else min
                found = either(of(a + b * radicand.base), of(a - b * radicand.base))
            return found
        terms = [term.as_coeff_Mul() for term in sympy.Add.make_args(polynomial)]
        logs = [(scalars.meanings.get(atom), power) for power, atom in terms]
        if all(isinstance(log, functions.Log) and k.is_Integer and abs(k) < 9 for log, k in logs):
            return of(sympy.Mul(*(log.parts[0] ** k for log, k in logs if log)) - 1)
        small = self.finds_squares and len(terms) <= 12
        for symbol in sorted(polynomial.free_symbols, key=str) if small else ():
            if polynomial.is_polynomial(symbol) and sympy.degree(polynomial, symbol) == 2:
                a, b, c = sympy.Poly(polynomial, symbol).all_coeffs()
                if self.evident(a) == POSITIVE:
                    return of(4 * a * c - b**2)
        return UNKNOWN
