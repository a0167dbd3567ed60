"""Reading a student's line term by term, before anything is collected.

Normal forms cannot tell H - J - H + J, which shows why a product is zero, from H - H.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

from statlib.proof import facts
from statlib.proof.engine.hypotheses import Hypotheses
from statlib.proof.engine.normalise import Normaliser
from statlib.proof.engine.prover import prove
from statlib.proof.engine.scalars import BeyondRules
from statlib.proof.expr import ZERO, Expr, Fact, node


def summands(tree: Expr, negated: bool = False) -> list[Expr]:
    """The terms of a sum as it is written."""
    match tree.op, tree.args:
        case "add" | "sub", (a, b):
            return summands(a, negated) + summands(b, negated != (tree.op == "sub"))
        case "neg" | "paren", (a,):
            return summands(a, negated != (tree.op == "neg"))
    return [-tree if negated else tree]


def multiplied_out(tree: Expr) -> list[Expr]:
    """The terms that the tree is the sum of."""
    match tree.op, tree.args:
        case "let" | "paren", (a, *_):
            return multiplied_out(a)
        case "add", (a, b):
            return multiplied_out(a) + multiplied_out(b)
        case "sub", (a, b):
            return multiplied_out(a) + multiplied_out(-b)
        case "neg" | "div" | "transpose" | "trace" | "sum" | "E", (a, *rest):
            return [node(tree.op, term, *rest) for term in multiplied_out(a)]
        case "mul" | "Cov", (a, b):
            return [node(tree.op, s, t) for s in multiplied_out(a) for t in multiplied_out(b)]
        case "Var" | "Cov", (a,):
            return multiplied_out(node("Cov", a, a))
        case "pow", (a, k) if k.data == 2:
            return multiplied_out(a.args[0].T * a.args[0] if a.op == "norm" else a * a)
    return [tree]


class _Tally(NamedTuple):
    amounts: Counter[Hashable]  # how much of each term is added, and how much is taken away
    zeros: list[Expr]


def _tally(lines: Iterable[list[Expr]], claim: Fact, given: Sequence[Fact]) -> list[_Tally]:
    """For each list of terms, what they come to under the hypotheses."""
    normaliser, lines = Normaliser(), list(lines)
    Hypotheses(normaliser, given, claim)
    for term in (term for terms in lines for term in terms):
        normaliser.value(term)  # learn the rules that any of them brings
    normaliser.forget()
    tallies = []
    for terms in lines:
        tallies.append(tally := _Tally(Counter(), []))
        for term in terms:
            if (value := normaliser.value(term)).terms:
                number, rest = value.primitive()
                tally.amounts[rest.key, number > 0] += abs(number)
            else:
                tally.zeros.append(term)
    return tallies


def shows_working(start: Expr, line: Expr, end: Expr | None, given: Sequence[Fact]) -> bool:
    """Whether the line follows the start part by part, in a way that the end does not."""
    over = [tree and tree.op == "div" and tree.args[1] for tree in (start, line, end)]
    if over[0] and over[0].free and over[0] == over[1] != over[2]:
        return True  # the numerator is worked out, and the denominator has yet to cancel
    lines = map(multiplied_out, (start, line, end or line))
    try:
        before, here, after = _tally(lines, facts.Eq(start, line), given)
    except BeyondRules:
        return False
    if end and (here.amounts, len(here.zeros)) == (after.amounts, len(after.zeros)):
        return False
    # One term may have been replaced by several, if another is there to cancel against them.
    cancelling = before.amounts & (here.amounts - after.amounts)
    replaced = len(before.amounts - here.amounts) == 1 and bool(cancelling or not end)
    sizes = set(facts.size_symbols([start, line]))
    return (
        (here.amounts == before.amounts or (replaced and len(before.amounts) > 1))
        and len(here.zeros) == len(before.zeros)
        and all(any(a.free & b.free - sizes for a in before.zeros) for b in here.zeros)
    )


def is_coincidence(claim: Fact, given: Sequence[Fact]) -> bool:
    """Whether a true step changes terms that are given to be zero into others that are.

    Such terms may be dropped or brought in. A blunder made within one would go unnoticed.
    """
    others = [fact for fact in given if not _says_zero(fact)]
    if claim.kind != "=" or len(others) == len(given) or prove(claim, others).follows:
        return False
    try:
        zeros = [tally.zeros for tally in _tally(map(multiplied_out, claim.args), claim, given)]
        left, right = (tally.amounts for tally in _tally(zeros, claim, others))
    except BeyondRules:
        return False
    return not (left <= right or right <= left)


def _says_zero(fact: Fact) -> bool:
    return fact.kind == "=" and any(side == ZERO or side.op == "zeros" for side in fact.args)
