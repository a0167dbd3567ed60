"""Whether a step uses only one rule.

The step is proved again with every other rule switched off: an operation that is switched off
becomes a symbol of its own. Reordering, regrouping and collecting like terms are always free.
"""

from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from functools import reduce
from operator import mul

from statlib.proof import facts
from statlib.proof.engine import moments
from statlib.proof.engine.normalise import Normaliser
from statlib.proof.engine.prover import prove
from statlib.proof.engine.scalars import RANDOM, BeyondRules, Contradiction
from statlib.proof.engine.words import Poly
from statlib.proof.expr import Expr, Fact, walk

# Each rule, with the operations that it may open up. Linearity has to see inside brackets.
_BRACKETS = {"expand", "transpose", "norm"}
RULES = {
    "definition": {"let"},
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

    def compute(self, tree: Expr) -> Poly:
        match tree.op, tree.args:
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
        return self._symbol(tree, self.value(tree).key) if self._is_sum(tree) else self.value(tree)

    def _frozen(self, tree: Expr) -> Poly:
        op = "Cov" if tree.op == "Var" else tree.op
        return self._symbol(tree, (op, *(self.value(arg).key for arg in tree.args)))

    def _symbol(self, tree: Expr, key: Hashable) -> Poly:
        """A symbol of the tree's shape, as random as the tree is, and with its subscripts."""
        ws = self.ws
        flags = (RANDOM,) if _is_random(tree) else ()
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


def _is_random(tree: Expr) -> bool:
    if tree.op in ("E", "Var", "Cov"):
        return False
    return facts.is_random_symbol(tree) or any(map(_is_random, tree.args))


def _options(claim: Fact, given: Sequence[Fact]) -> Iterator[tuple[set[str], list[Fact]]]:
    """Each rule that the step might use: operations to open, and hypotheses to apply."""
    present = {_OPENED_BY.get(tree.op, tree.op) for tree in walk(claim.args)} | {"expand"}
    structure = [fact for fact in given if fact.kind in facts.CORRELATIONS]
    bounds = [fact for fact in given if facts.plain(fact).kind != "=" and fact not in structure]
    for name, allowed in RULES.items():
        if name in present:
            yield allowed, structure if name == "moment" else []
    for fact in given:
        if facts.plain(fact).kind in ("=", ">", ">="):
            yield set(), [fact]
    if len(bounds) > 1 and claim.kind != "=":
        yield set(), bounds


def _follows(claim: Fact, allowed: set[str], given: Sequence[Fact]) -> bool:
    with suppress(Contradiction):
        return prove(claim, given, _Restricted(allowed)).follows
    return False


def is_rearrangement(left: Expr, right: Expr, allowed: set[str] | None = None) -> bool:
    """Whether two expressions are the same but for order, grouping and like terms."""
    if left == right or left.shape != right.shape:
        return left == right
    return _follows(facts.Eq(left, right), allowed or set(), [])


def uses_one_rule(claim: Fact, given: Sequence[Fact], free: set[str]) -> bool:
    """For a true step: whether one rule or one hypothesis gives it, besides the free ones."""
    if any(_follows(claim, allowed | free, used) for allowed, used in _options(claim, given)):
        return True
    return bool(free) and claim.kind != "=" and _drops_terms(claim, given)


def _drops_terms(claim: Fact, given: Sequence[Fact]) -> bool:
    """An inequality may drop terms that are nonnegative as they stand, such as squares."""
    larger, smaller = facts.plain(claim).args
    kept = _terms(smaller)
    dropped = []
    for term in _terms(larger):
        if term in kept:
            kept.remove(term)
        else:
            dropped.append(term)
    dropped += [(-sign, term) for sign, term in kept]
    outcomes = (prove(term >= 0 if sign > 0 else term <= 0, given) for sign, term in dropped)
    return all(outcome.follows for outcome in outcomes)


def _terms(tree: Expr, sign: int = 1) -> list[tuple[int, Expr]]:
    match tree.op, tree.args:
        case "add" | "sub", (a, b):
            return _terms(a, sign) + _terms(b, sign if tree.op == "add" else -sign)
        case "neg" | "paren", (a,):
            return _terms(a, sign if tree.op == "paren" else -sign)
    return [(sign, tree)]
