"""Turning hypotheses into rules and known signs."""

from collections.abc import Sequence
from typing import Any

import sympy

from statlib.proof import facts
from statlib.proof.engine import blocks, sums
from statlib.proof.engine.fractions import Scalar
from statlib.proof.engine.normalise import Normaliser, wrapped
from statlib.proof.engine.scalars import NONNEGATIVE, POSITIVE, Contradiction
from statlib.proof.engine.signs import STRICT, WEAK
from statlib.proof.engine.words import Poly, cuts
from statlib.proof.expr import Expr, Fact, substitute, walk
from statlib.proof.shapes import sympy_symbol

NESTING = 2  # a hypothesis applied to one subscript may call for others, this many levels deep


class Hypotheses:
    def __init__(self, normaliser: Normaliser, given: Sequence[Fact], claim: Fact) -> None:
        self.normaliser, self.ws = normaliser, normaliser.ws
        given = sorted(map(facts.plain, given), key=_turn)
        self._patterns = [(*pattern, fact) for fact in given for pattern in _patterns(fact)]
        self._applied: set[Fact] = set()
        self._depth = 0
        self._assume_sizes([side for fact in (claim, *given) for side in fact.args])
        self.ws.mention = self._apply_to
        for fact in given:
            if not fact.indices or set(fact.indices) <= set(claim.indices):
                self.assume(fact)
                normaliser.forget()

    def _assume_sizes(self, trees: list[Expr]) -> None:
        bound = {tree.args[1] for tree in walk(trees) if tree.op in ("sum", "product")}
        for symbol, positive in facts.whole_symbols(trees).items():
            if symbol not in bound:
                self.ws.counts.add(sympy_symbol(symbol.data))
                if positive:
                    self.ws.signs.learn(sympy_symbol(symbol.data), POSITIVE)
        for size in sorted({size for tree in walk(trees) for size in tree.shape}, key=str):
            self.ws.signs.learn(size, POSITIVE)

    def assume(self, fact: Fact) -> None:
        normaliser = self.normaliser
        before = normaliser.trusting, normaliser.needs
        normaliser.trusting, normaliser.needs = True, {}
        for side in fact.args:
            if side.op != "sequence":
                normaliser.value(side)
        for need, provisos in sorted(normaliser.needs, key=lambda need: bool(need.provisos)):
            if not provisos:
                self._learn(need)
            elif normaliser.checks_domains and not self._is_evident(need):
                general = Fact(need.kind, tuple(map(normaliser.unwrapped, need.args)))
                normaliser.missing[general] = None
        self._learn(fact)
        normaliser.trusting, normaliser.needs = before

    def _is_evident(self, need: Fact) -> bool:
        value = self.normaliser.scalar(need.args[0])
        if need.kind == "!=":
            return self.ws.signs.nonzero(value)
        return self.ws.signs.of(value) <= (POSITIVE if need.kind == ">" else NONNEGATIVE)

    def _learn(self, fact: Fact) -> None:
        ws, value = self.ws, self.normaliser.value
        match fact.kind, fact.args:
            case "=", (a, b):
                self._equate(value(a), value(b))
            case ">" | ">=", (a, b):
                gap = value(a - b)
                self._equate(gap.T, gap)
                if ws.order.level(gap.scaled(-1)) >= (WEAK if fact.kind == ">" else STRICT):
                    raise Contradiction
                ws.order.learn_level(gap.refreshed(), STRICT if fact.kind == ">" else WEAK)
                if fact.kind == ">":
                    ws.order.learn_full_rank(gap.refreshed())
            case "!=", (a, b) if a.shape[1] == 1:
                self._learn_full_rank(value(a - b))
            case "full_rank", (a,):
                self._learn_full_rank(value(a))
            case "uncorrelated", variables:
                ws.uncorrelated.append({variable.data for variable in variables})
                for variable in variables:
                    if variable.op == "sequence":
                        ws.common_covariance[variable.data] = sympy.S.Zero
            case "equicorrelated", (terms, covariance):
                ws.common_covariance[terms.data] = value(covariance).scalar

    def _learn_full_rank(self, poly: Poly) -> None:
        rows, columns = poly.shape
        if not poly.refreshed().terms or self.ws.signs.of(columns - rows) == POSITIVE:
            raise Contradiction
        self.ws.order.learn_full_rank(poly)

    def _equate(self, left: Poly, right: Poly) -> None:
        ws, (left, right) = self.ws, (left.refreshed(), right.refreshed())
        frames = blocks.frames(left - right)
        if frames and _is_letter(right):
            left, right = right, left
        if frames and not _is_letter(left):
            for P, Q in frames:
                self._equate(P.T * left * Q, P.T * right * Q)
            return
        ws.rules.equate(left, right)
        for product, other in ((left, right), (right, left)):
            if list(product.terms.values()) == [1] and other.terms == {(): 1}:
                word = product.leading  # AB = I: B has full rank, and BA = I if they are square
                ws.order.learn_word(word)
                for at in cuts(word, product.shape[0])[1:-1]:
                    ws.rules.equate(ws.word(word[at:] + word[:at]), other)

    def _apply_to(self, name: Any, subscripts: tuple[Scalar, ...]) -> None:
        """Assume each hypothesis "for every i" about this sequence, at these subscripts."""
        for mentioned, pattern, fact in self._patterns:
            if mentioned != name or len(pattern) != len(subscripts) or self._depth >= NESTING:
                continue
            values = dict(zip(pattern, subscripts, strict=True))
            binding = {index: wrapped(values[index], index) for index in fact.indices}
            instance = Fact(fact.kind, tuple(substitute(arg, binding) for arg in fact.args))
            if instance in self._applied:
                continue
            self._applied.add(instance)
            self._depth += 1
            if all(self._reaches(values[i], substitute(i.args[0], binding)) for i in fact.indices):
                self.assume(instance)
            self._depth -= 1

    def _reaches(self, subscript: Scalar, last: Expr) -> bool:
        """What follows is kept outside the sum too, so the range must not be empty."""
        end = self.normaliser.scalar(last)
        inside = sums.within(self.ws, subscript, sympy.S.One, end)
        return inside and self.ws.signs.of(end) == POSITIVE


def _is_letter(poly: Poly) -> bool:
    return [[letter.kind != "window" for letter in word] for word in poly.terms] == [[True]]


def _turn(fact: Fact) -> int:
    """Formulas for symbols come first, so that the other hypotheses are read in their terms."""
    if fact.kind in facts.CORRELATIONS:
        return 0
    if fact.kind != "=":
        return 2 if fact.args[0].is_scalar and _is_simple(fact) else 4
    return 1 if fact.args[0].op in ("symbol", "matrix") and _is_simple(fact) else 3


def _is_simple(fact: Fact) -> bool:
    if fact.kind == "=":
        powers = (tree.args[1] for tree in walk(fact.args) if tree.op == "pow")
        inverts = any(tree.op == "inverse" for tree in walk(fact.args))
        return not inverts and not any(exponent.free for exponent in powers)
    return all(tree.is_scalar for tree in walk(fact.args))


def _patterns(fact: Fact) -> list[tuple[Any, tuple[Expr, ...]]]:
    """The subscripted things in a hypothesis that fix all of its indices."""
    found = []
    for tree in walk(fact.args) if fact.indices else ():
        if tree.op == "item":
            found.append((tree.data, tree.args))
        elif tree.op == "unit":
            found.append((tree.shape[0], tree.args[:1]))
        elif tree.op == "entry":
            found.append((tree.args[0].shape[0], tree.args[1:2]))
    return [(name, args) for name, args in found if set(fact.indices) <= set(args)]
