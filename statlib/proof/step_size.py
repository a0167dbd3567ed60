"""Which kinds of rule a step uses.

The step is proved again with the other rules switched off: an operation that is switched off
becomes a symbol of its own. Reordering, regrouping and collecting like terms are always free.
"""

from collections.abc import Hashable, Sequence
from contextlib import suppress
from functools import reduce
from itertools import combinations
from operator import mul

from statlib.proof import facts, terms
from statlib.proof.engine import moments
from statlib.proof.engine.normalise import Normaliser
from statlib.proof.engine.prover import prove
from statlib.proof.engine.scalars import RANDOM, BeyondRules, Contradiction
from statlib.proof.engine.words import Poly
from statlib.proof.expr import Expr, Fact, walk

# Each rule, with the operations that it may open up. Linearity has to see inside brackets.
_BRACKETS = {"expand", "transpose", "norm"}
RULES: dict[str, set[str]] = {
    "definition": {"let"},
    "hypotheses": set(),
    "expand": {"expand"},
    "transpose": {"transpose"},
    "norm": {"norm"},
    "inverse": {"inverse"},
    "trace": {"trace", "transpose", "expand"},
    "det": {"det"},
    "log": {"log", "exp"},
    "sum": {"sum", "product", "entry", "diag"} | _BRACKETS,
    "moment": {"E", "Var", "Cov", "sum", "trace"} | _BRACKETS,
    "derivative": {"diff", "sum", "trace", "log", "exp", "det"} | _BRACKETS,
}
_OPENED_BY = {"let": "definition", "E": "moment", "Var": "moment", "Cov": "moment", "exp": "log"}
_OPENED_BY |= {"diff": "derivative", "product": "sum", "entry": "sum", "diag": "sum"}
SPELLING = {"transpose", "norm"}  # people use these without noticing
_COMPOUND = ("add", "sub", "neg", "mul", "div", "pow", "transpose", "inverse", "let", "sum")
_SWITCHED = set().union(*RULES.values())


class _Restricted(Normaliser):
    checks_domains = False  # the step is known to be true already

    def __init__(self, allowed: set[str]) -> None:
        super().__init__()
        self.allowed, self.trusting = allowed, True
        self.ws.cancels = "inverse" in allowed
        self.ws.signs.finds_squares = False
        self._brackets: dict[Hashable, Poly] = {}

    def compute(self, tree: Expr) -> Poly:
        value = self._closed(tree)
        if tree.op in ("mul", "div", "pow") and self._brackets and value.terms:
            number, rest = value.primitive()
            if rest.key in self._brackets:  # a bracket that nothing but a number multiplies
                return self._brackets[rest.key].scaled(number)
        return value

    def _closed(self, tree: Expr) -> Poly:
        match tree.op, tree.args:
            case "pow", (a, k) if not a.is_scalar and self.scalar(k) == -1:
                return self.value(a.inv())
            case "mul", (a, b) if "expand" not in self.allowed:
                return self._bracket(a) * self._bracket(b)
            case "pow", (a, k) if a.op == "norm" and "norm" not in self.allowed:
                return self.ws.constant(self.scalar(a) ** 2) if k.data == 2 else self._frozen(tree)
            case "pow", (a, k) if "expand" not in self.allowed and self._is_sum(a):
                if k.data not in range(1, 9):
                    return self._frozen(tree)
                return reduce(mul, [self._bracket(a)] * k.data)
            case "transpose", (a,) if a.is_scalar or _is_letter(a):
                pass
            case "transpose", (a,) if _bare(a).op == "inverse" and _is_letter(_bare(a).args[0]):
                pass  # the inverse of the transpose is only another spelling
            case "inverse", (a,) if a.is_scalar or "inverse" in self.allowed:
                pass
            case "inverse", (a,):
                with suppress(BeyondRules):
                    return self.ws.function_of("inverse", self.value(a))
                return self._frozen(tree)
            case "let", (a, *_) if "let" not in self.allowed:
                return self._symbol(tree, a)
            case op, _ if op in _SWITCHED - self.allowed:
                return self._frozen(tree)
        return super().compute(tree)

    def _is_sum(self, tree: Expr) -> bool:
        return self.value(tree).length > 1

    def _bracket(self, tree: Expr) -> Poly:
        if not self._is_sum(tree):
            return self.value(tree)
        number, inside = self.value(tree).primitive()
        symbol = self._symbol(tree, inside.key)
        self._brackets[symbol.key] = inside
        return symbol.scaled(number)

    def _frozen(self, tree: Expr) -> Poly:
        op, args = tree.op, tree.args
        if op in ("Var", "Cov"):
            op, args = "Cov", (args[0], args[-1])
        return self._symbol(tree, (op, *(self.value(arg).key for arg in args)))

    def _symbol(self, tree: Expr, key: Hashable) -> Poly:
        """A symbol of the tree's shape, as random as the tree is, and with its subscripts."""
        ws = self.ws
        flags = (RANDOM,) if facts.is_random(tree) else ()
        if not tree.is_scalar:
            return ws.word((ws.letter("symbol", key, tree.shape, depends=frozenset(flags)),))
        subscripts = [part for part in walk([tree]) if part.op == "value" or part in tree.free]
        subscripts = [part for part in subscripts if part.op in ("value", "index")]
        if tree.op == "let":  # the same formula at another subscript is the same sequence
            key = _masked(tree.args[0], subscripts)
        values = tuple(map(self.scalar, subscripts))
        return ws.constant(moments.item(ws, (ws.label(key), flags), values))


def _masked(tree: Expr, subscripts: list[Expr]) -> Hashable:
    if tree in subscripts:
        return subscripts.index(tree)
    return tree.op, tree.data, *(_masked(arg, subscripts) for arg in tree.args)


def _bare(tree: Expr) -> Expr:
    return _bare(tree.args[0]) if tree.op == "paren" else tree


def _is_letter(tree: Expr) -> bool:
    return _bare(tree).op not in _COMPOUND


def _present(claim: Fact) -> list[str]:
    """The rules that could bear on the claim."""
    ops = {"inverse" if t.op == "pow" and not t.is_scalar else t.op for t in walk(claim.args)}
    found = {_OPENED_BY.get(op, op) for op in ops} | {"expand", "hypotheses"}
    return [rule for rule in RULES if rule in found]


def _assumed(claim: Fact, rules: Sequence[str], given: Sequence[Fact]) -> list[Fact]:
    """Correlations are part of the rules for moments, and signs part of any equation's rules."""

    def is_free(fact: Fact) -> bool:
        if fact.kind in facts.CORRELATIONS:
            return "moment" in rules
        return claim.kind == "=" and facts.plain(fact).kind != "=" and fact.args[0].is_scalar

    return [fact for fact in given if "hypotheses" in rules or is_free(fact)]


def _follows(claim: Fact, allowed: set[str], given: Sequence[Fact]) -> bool:
    with suppress(Contradiction):
        return prove(claim, given, _Restricted(allowed)).follows
    return False


def is_rearrangement(left: Expr, right: Expr, allowed: set[str] | None = None) -> bool:
    """Whether two expressions are the same but for order, grouping and like terms."""
    if left == right or left.shape != right.shape:
        return left == right
    return _follows(facts.Eq(left, right), allowed or set(), [])


def rules_used(claim: Fact, given: Sequence[Fact]) -> tuple[str, ...] | None:
    """For a true step: the fewest kinds of rule that give it, or None if it takes an idea too."""
    present = [rule for rule in _present(claim) if rule not in SPELLING]
    choices = [c for count in range(len(present) + 1) for c in combinations(present, count)]
    if claim.kind != "=" and _drops_terms(claim, given):
        return ("hypotheses",) if given else ()
    for rules in sorted(choices, key=lambda rules: len(rules) - ("expand" in rules)):
        allowed = SPELLING.union(*(RULES[rule] for rule in rules))
        if _follows(claim, allowed, _assumed(claim, rules, given)):
            return rules
    return None


def is_elementary(claim: Fact, given: Sequence[Fact]) -> bool:
    """Whether one rule or one hypothesis gives the claim, so that there is no line in between."""
    rules = (rule for rule in _present(claim) if rule != "hypotheses")
    if any(_follows(claim, RULES[rule], _assumed(claim, [rule], given)) for rule in rules):
        return True
    return any(_follows(claim, set(), [fact]) for fact in given)


def _drops_terms(claim: Fact, given: Sequence[Fact]) -> bool:
    """An inequality may drop terms that are nonnegative as they stand, such as squares."""
    larger, smaller = facts.plain(claim).args
    kept, dropped = terms.summands(smaller), []
    for term in terms.summands(larger):
        if term in kept:
            kept.remove(term)
        else:
            dropped.append(term)
    return all(prove(term >= 0, given).follows for term in [*dropped, *(-term for term in kept)])
