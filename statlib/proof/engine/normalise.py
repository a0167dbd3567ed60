"""From trees to normal forms, noting what must hold for each tree to be defined."""

from collections.abc import Hashable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import reduce
from itertools import combinations_with_replacement
from operator import mul
from typing import NamedTuple

import sympy

from statlib.proof import facts
from statlib.proof.engine import blocks, calculus, forms, functions, inverses, moments, sums
from statlib.proof.engine.fractions import Scalar
from statlib.proof.engine.scalars import POSITIVE, RANDOM, Atom, BeyondRules, Opaque
from statlib.proof.engine.signs import STRICT, UNKNOWN, WEAK
from statlib.proof.engine.signs import level as level_of
from statlib.proof.engine.words import Poly
from statlib.proof.engine.workspace import Workspace
from statlib.proof.expr import ONE, Expr, Fact, node, substitute, walk
from statlib.proof.shapes import sympy_symbol


def wrapped(value: Scalar, index: Expr) -> Expr:
    """A value of an index, in normal form already, as a leaf that prints like the index."""
    return node("value", data=(value, index.tex))


class Need(NamedTuple):
    """A condition on scalars under which a tree is defined."""

    fact: Fact
    # Why the tree may be defined without it: 1/a is in a sum that may be empty, say.
    provisos: tuple[Hashable, ...] = ()


class Normaliser:
    checks_domains = True

    def __init__(self) -> None:
        self.ws = Workspace()
        self.needs: dict[Need, None] = {}  # settled at the end
        self.missing: dict[Fact, None] = {}  # conditions on matrices that could not be shown
        self.trusting = False  # within a hypothesis, whatever is written is taken to exist
        self._values: dict[Expr, tuple[Poly, dict[Need, None]]] = {}
        self._levels: dict[Expr, int] = {}
        self._summands: dict[Expr, tuple[Expr, Atom]] = {}
        self.free_indices: dict[Expr, Atom] = {}
        self._stands_for: dict[Atom, Expr] = {}

    def forget(self) -> None:
        """Start again from the trees, because more is known."""
        self._values.clear()
        self._levels.clear()
        self.ws.signs.forget()

    def value(self, tree: Expr) -> Poly:
        if tree not in self._values:
            outer, self.needs = self.needs, {}
            self._values[tree] = self.compute(tree), self.needs
            self.needs = outer
        value, needs = self._values[tree]
        self.needs |= needs
        return value

    def scalar(self, tree: Expr) -> Scalar:
        return self.value(tree).scalar

    def compute(self, tree: Expr) -> Poly:
        ws, value = self.ws, self.value
        match tree.op, tree.args:
            case "matrix", _:
                depends = frozenset({RANDOM} & set(tree.data[1]))
                return ws.word((ws.letter("symbol", tree.data, tree.shape, depends=depends),))
            case "zeros", _:
                return Poly(ws, tree.shape, [])
            case "eye", _:
                return ws.identity(tree.shape[0])
            case "ones", _:
                return ws.ones(tree.shape[0])
            case "unit", (i, _):
                return self._unit(i, tree.shape[0])
            case "entry", (a, i, *j):
                row = self._unit(i, a.shape[0]).T
                return row * value(a) * self._unit(j[0] if j else ONE, a.shape[1])
            case "grid", entries:
                rows = (entries[at : at + tree.data] for at in range(0, len(entries), tree.data))
                return blocks.assembled(ws, [list(map(value, row)) for row in rows])
            case "diag", (entry, i, last):
                body, index = self._bind(entry, i, ONE, last)
                in_slot = ws.scalars.rename(self.scalar(body), {index: ws.slot(tree.shape[0])})
                return ws.diagonal(in_slot, tree.shape[0])
            case "let" | "paren", (a, *_):
                return value(a)
            case "add", (a, b):
                return value(a) + value(b)
            case "sub", (a, b):
                return value(a) - value(b)
            case "neg", (a,):
                return value(a).scaled(-1)
            case "mul", (a, b):
                return value(a) * value(b)
            case "div", (a, b):
                return value(a) * self._inverse(b)
            case "transpose", (a,):
                return value(a).T
            case "inverse", (a,):
                return self._inverse(a)
            case "pow", (a, exponent):
                return self._power(a, exponent)
            case "sqrt", (a,):
                return self._power(a, node("number", data=sympy.S.Half))
            case "sum", _:
                body, index = self.summand(tree)
                with self._over(index):
                    return sums.total(value(body), index)
            case "E", (a,):
                return moments.expectation(value(a))
            case "Var" | "Cov", (a, *b):
                return moments.covariance(value(a), value(b[0] if b else a))
            case "diff", (f, variable, point):
                value(substitute(f, {variable: point}))  # f itself must be defined there
                with self._proviso(tree):  # the formula may fail where the derivative exists
                    return value(calculus.derivative(tree))
        return ws.constant(self._number(tree))

    def _number(self, tree: Expr) -> Scalar:
        ws, scalar = self.ws, self.scalar
        match tree.op, tree.args:
            case "number", _:
                return tree.data
            case "value", _:
                return tree.data[0]
            case "pi", _:
                return ws.scalars.atom(functions.Pi())
            case "symbol", _ if RANDOM not in tree.data[1]:
                return sympy_symbol(tree.data)
            case "symbol" | "item", subscripts:
                return moments.item(ws, tree.data, tuple(map(scalar, subscripts)))
            case "index", (last,):
                if tree not in self.free_indices:
                    ws.signs.learn(scalar(last), POSITIVE)  # or there is nothing to prove
                    self.free_indices[tree] = ws.scalars.index(sympy.S.One, scalar(last))
                return self.free_indices[tree]
            case "trace", (a,):
                return forms.trace(self.value(a))
            case "det", (a,):
                return inverses.determinant(self.value(a))
            case "norm", (a,):
                self.level(a.T * a)
                return functions.root(ws, scalar(a.T * a), 2)
            case "log", (a,):
                self._need(a > 0)
                self.level(a)
                return functions.log(ws, scalar(a))
            case "exp", (a,):
                return functions.exp(ws, scalar(a))
            case "abs", (a,):
                self.level(a)
                return functions.absolute(ws, scalar(a))
            case "max" | "min", (a, b):
                gap = scalar(abs(a - b))
                return (scalar(a + b) + (gap if tree.op == "max" else -gap)) / 2
            case "product", _:
                body, index = self.summand(tree)
                with self._over(index):
                    factor = scalar(body)
                    if self.level(body) < STRICT:  # the rules go through logarithms
                        self.missing[tree.args[0] > 0] = None
                logs = ws.constant(functions.log(ws, factor))
                return functions.exp(ws, sums.total(logs, index).scalar)
            case "call", args:
                parts = tuple(map(scalar, args))
                if all(part.is_Integer and abs(part) <= functions.LARGEST_POWER for part in parts):
                    exact = getattr(sympy, tree.data)(*parts)
                    if exact.is_Rational or not exact.is_finite:
                        return exact
                if tree.data == "erf":
                    return functions.erf(ws, parts[0])
                return ws.scalars.atom(Opaque(tree.data, parts))
        raise BeyondRules(f"${tree}$")

    def unwrapped(self, tree: Expr) -> Expr:
        """A part of a summand, with a free index in place of each index of summation."""
        if tree.op == "value":
            return self._stands_for.get(tree.data[0], tree)
        return node(tree.op, *map(self.unwrapped, tree.args), data=tree.data) if tree.args else tree

    def _bind(self, body: Expr, i: Expr, first: Expr, last: Expr) -> tuple[Expr, Atom]:
        index = self.ws.scalars.index(self.scalar(first), self.scalar(last))
        first, last = self.unwrapped(first), self.unwrapped(last)
        name = i.tex
        while any(leaf.op == "index" and leaf.data == name for leaf in self._around(body, i)):
            name += "'"
        free = node("index", last if first == ONE else last - first + 1, data=name)
        self._stands_for[index] = free if first == ONE else free + first - 1
        return substitute(body, {i: wrapped(index, i)}), index

    def _around(self, body: Expr, i: Expr) -> set[Expr]:
        outer = [self.unwrapped(part) for part in walk([body]) if part.op == "value"]
        return set(body.free - {i}).union(*(part.free for part in outer))

    def _need(self, fact: Fact) -> None:
        self.needs[Need(fact)] = None

    @contextmanager
    def _proviso(self, reason: Hashable) -> Iterator[None]:
        """What is needed in here does not follow from the whole being defined."""
        outer, trusting = self.needs, self.trusting
        self.needs, self.trusting = {}, trusting and not self.checks_domains
        try:
            yield
        finally:
            inner = {Need(fact, (reason, *provisos)): None for fact, provisos in self.needs}
            self.needs, self.trusting = outer | inner, trusting

    def _over(self, index: Atom) -> AbstractContextManager[None]:
        first, last = limits = self.ws.scalars.ranges[index]
        has_terms = self.ws.signs.of(last - first + 1) == POSITIVE
        return nullcontext() if has_terms else self._proviso(limits)

    def _demand(self, fact: Fact, holds: bool) -> None:
        if not holds and not self.trusting:
            self.missing[fact] = None

    def _unit(self, i: Expr, size: Scalar) -> Poly:
        if not sums.within(self.ws, self.scalar(i), sympy.S.One, size):
            raise BeyondRules(f"the subscript ${i}$, which may be out of range")
        return self.ws.unit(self.scalar(i), size)

    def summand(self, tree: Expr) -> tuple[Expr, Atom]:
        """The body of a sum or a product, in an index of its own, and that index."""
        if tree not in self._summands:
            self._summands[tree] = self._bind(*tree.args)
        return self._summands[tree]

    def _inverse(self, tree: Expr) -> Poly:
        if tree.is_scalar:
            self._need(facts.nonzero(tree))
        else:
            self._demand(facts.invertible(tree), self.trusting or self.has_full_rank(tree))
            self.ws.order.learn_full_rank(self.value(tree))
        if not self.value(tree).terms:
            raise BeyondRules(f"division by ${tree}$, which is zero")
        return inverses.inverse(self.value(tree).refreshed())

    def _power(self, base: Expr, power: Expr) -> Poly:
        ws, exponent = self.ws, self.scalar(power)
        if exponent.is_Number and exponent < 0:
            if exponent.is_Integer:
                return self.value(base.inv() ** -exponent)
            return self._inverse(base**-exponent)
        if base.op == "norm" and exponent.is_even and exponent.is_Number:
            return self.value((base.args[0].T * base.args[0]) ** (exponent / 2))
        whole = functions.is_count(ws, exponent)
        if base.is_scalar:
            if not whole:
                real = base >= 0 if ws.signs.of(exponent) == POSITIVE else base > 0
                with nullcontext() if exponent.is_Number else self._proviso("may be a count"):
                    self._need(facts.nonzero(base) if exponent.is_integer else real)
            if not exponent.is_Integer:
                self.level(base)
            return ws.constant(functions.power(ws, self.scalar(base), exponent))
        if exponent == sympy.S.Half:
            self._demand(facts.positive_semidefinite(base), bool(self.level(base)))
            return inverses.square_root(self.value(base))
        if not whole:
            raise BeyondRules("a power of a matrix other than 1/2 or a whole number")
        return inverses.power(self.value(base), exponent)

    def has_full_rank(self, tree: Expr) -> bool:
        if tree.shape[0] == tree.shape[1] and self.level(tree) == STRICT:
            return True
        if self.ws.order.full_rank(self.value(tree)):
            return True
        parts = tree.args[:1] if tree.op in ("let", "paren", "neg") else tree.args
        return tree.op in ("let", "paren", "neg", "mul") and all(map(self.has_full_rank, parts))

    def level(self, tree: Expr) -> int:
        """Whether the tree is >= 0 or > 0. Expanding hides squares, so they are noted here."""
        if tree not in self._levels:
            self._levels[tree] = UNKNOWN
            if tree.shape[0] == tree.shape[1]:
                needs = dict(self.needs)
                written, value = self.written_level(tree), self.value(tree)
                if written:
                    self.ws.order.learn_level(value, written)
                if written < STRICT:
                    written = max(written, self.ws.order.level(value))
                self._levels[tree], self.needs = written, needs
        return self._levels.get(tree, UNKNOWN)

    def written_level(self, tree: Expr) -> int:
        """What the top operation of the tree shows, given the levels of its parts."""
        match tree.op, tree.args:
            case "let" | "paren" | "transpose" | "trace" | "E" | "inverse", (a, *_):
                return self.level(a)
            case "Var" | "Cov", (a, *b) if not b or b == [a]:
                return WEAK
            case "add", (a, b):
                levels = self.level(a), self.level(b)
                return max(levels) if all(levels) else UNKNOWN
            case "sub" | "neg", parts:
                for part in parts:
                    self.level(part)
            case "log" | "exp", (a,):  # each curve lies on one side of its tangent
                gap = a - 1 - tree if tree.op == "log" else tree - 1 - a
                self.ws.order.learn_level(self.value(gap), WEAK)
            case "div", (a, b):
                return min(self.level(a), self.level(b))
            case "mul", _:
                return self._product_level(_factors(tree))
            case "pow", (a, k) if a.op == "norm" and k.data == 2:
                return self.level(a.args[0].T * a.args[0])
            case "pow", (a, k) if a.is_scalar and self.scalar(k).is_even:
                return WEAK
            case "sum", _:
                body, index = self.summand(tree)
                with self._over(index):
                    signs = forms.LEVEL_SIGNS[self.level(body)]
                return level_of(sums.summed_signs(self.ws, signs, [index]))
        return UNKNOWN

    def _product_level(self, factors: list[Expr]) -> int:
        """Nonnegative scalars times a Gram product B'MB."""
        found = min((self.level(f) for f in factors if f.is_scalar), default=STRICT)
        chain = [factor for factor in factors if not factor.is_scalar]
        if len(chain) < 2:
            return min([found, *map(self.level, chain)])
        best = UNKNOWN
        for start, end in combinations_with_replacement(range(1, len(chain)), 2):
            left, right = reduce(mul, chain[:start]), reduce(mul, chain[end:])
            if left.shape == right.T.shape and self.value(left).same(self.value(right).T):
                inner = self.level(reduce(mul, chain[start:end])) if start < end else STRICT
                best = max(
                    best, inner and min(inner, STRICT if self.has_full_rank(right) else WEAK)
                )
        return min(found, best)


def _factors(tree: Expr) -> list[Expr]:
    """The factors of a matrix product. A scalar factor is kept whole."""
    if tree.op != "mul":
        return [tree]
    return [f for arg in tree.args for f in ([arg] if arg.is_scalar else _factors(arg))]
