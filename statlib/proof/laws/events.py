"""The rules for events: from a law to a probability, and from one event to another."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from statlib.proof import Eq, Expr, Fact, Sum, sqrt
from statlib.proof.expr import ONE, ZERO, as_expr, relation
from statlib.proof.facts import has_moments
from statlib.proof.laws.dependence import is_constant
from statlib.proof.laws.kernel import Conclusion, Inference
from statlib.proof.laws.statements import (
    Chance,
    Event,
    Follows,
    Law,
    N,
    Phi,
    as_event,
    chance,
    free_indices,
)

_REVERSED = {"=": "=", "<=": ">=", ">=": "<="}


class Bound(NamedTuple):
    low: Expr
    high: Expr
    strict: bool


def probability(event: Event | Fact, value: Any, law: Conclusion) -> Conclusion:
    """The chance that a variable is below, above or between constants, from its continuous law."""
    step, claimed = Inference("probability", law), chance(event, "=", value)
    X = step.premise(law, Follows)
    negated, bounds = _bounds(step, claimed.event)
    lows = [bound.low for bound in bounds if bound.high == X.value]
    highs = [bound.high for bound in bounds if bound.low == X.value]
    step.insist(
        len(lows) + len(highs) == len(bounds)
        and max(len(lows), len(highs)) == 1
        and is_constant(*lows, *highs)
        and not any(index in end.free for index in X.over for end in (*lows, *highs)),
        f"the event must bound ${X.value}$ by constants, at most once on each side.",
        f"事件必须用常量界定 ${X.value}$，且每侧至多一个界。",
    )
    below = _tail(step, X.law, lows[0], above=False) if lows else ZERO
    above = _tail(step, X.law, highs[0], above=True) if highs else ZERO
    if lows and highs:
        in_order = lows[0] <= highs[0]
        step.need(in_order if step.looks_true(in_order) else below + above <= 1, shown=False)
    if X.over:  # the largest is below a point if all are, and above it if some are
        claimed = replace(claimed, over=X.over, for_all=bool(highs))
        step.insist(len(bounds) == 1, "bound a maximum on one side.", "最大值只能取单侧的界。")
    found = below + above if negated else 1 - below - above
    step.need(Eq(claimed.value, found), shown=False)
    return step.conclude(claimed)


def equivalent(event: Event | Fact, known: Conclusion, by: Any = 1) -> Conclusion:
    """The same event, after multiplying by something positive and moving terms across.

    ``by`` is the multiplier, or a list with one for each inequality of the new event.
    """
    step, event = Inference("equivalent", known), as_event(event)
    old = step.premise(known, Chance)
    (was_negated, before), (negated, after) = _bounds(step, old.event), _bounds(step, event)
    if len(before) != len(after):  # as in |x|/s <= c and |x| <= c s: compare them as they stand
        (was_negated, before), (negated, after) = _as_written(old.event), _as_written(event)
    factors = list(map(as_expr, by if isinstance(by, Sequence) else [by] * len(after)))
    step.insist(
        negated == was_negated
        and len(before) == len(after) == len(factors)
        and len({bound.strict for bound in (*before, *after)}) == 1
        and not has_moments(factors),
        "the two events must have the same form, and be both strict or both not.",
        "两个事件的形式必须相同，且同为严格或同为非严格的不等式。",
    )
    if not step.looks_true(_multiple(after[0], factors[0], before[0])):
        before.reverse()
    for new, factor, bound in zip(after, factors, before, strict=True):
        step.need(factor > 0, shown=factor != ONE)
        step.need(_multiple(new, factor, bound), shown=False)
    return step.conclude(replace(old, event=event))


def complement(value: Any, known: Conclusion) -> Conclusion:
    """The event fails with one minus its probability."""
    step = Inference("complement", known)
    old = step.premise(known, Chance)
    claimed = chance(~old.event, _REVERSED[old.relation], value)
    step.need(relation(1 - old.value, claimed.relation, claimed.value), shown=False)
    return step.conclude(replace(claimed, over=old.over, for_all=not (old.over and old.for_all)))


def union_bound(value: Any, known: Conclusion, over: Expr) -> Conclusion:
    """The chance that an event happens for some value of its index is at most the sum."""
    step = Inference("union_bound", known)
    old = step.premise(known, Chance)
    step.insist(
        old.relation != ">=" and not old.over and free_indices(old) == [over],
        f"the premise must bound a probability from above, for every ${over}$ and no other index.",
        f"前提必须对每个 ${over}$ 给出概率的上界，且不含其他下标。",
    )
    claimed = chance(old.event, "<=", value)
    step.insist(
        over not in claimed.value.free,
        f"the bound cannot depend on ${over}$.",
        f"上界不能依赖于 ${over}$。",
    )
    step.need(Sum(old.value, over) <= claimed.value)
    return step.conclude(replace(claimed, over=(over,), for_all=False))


def _multiple(new: Bound, factor: Expr, old: Bound) -> Fact:
    return Eq(new.high - new.low, factor * (old.high - old.low))


def _as_written(event: Event) -> tuple[bool, list[Bound]]:
    """Whether the event is the failure of some bounds, and those bounds."""
    return event.negated, list(map(_bound, event.facts))


def _bound(fact: Fact) -> Bound:
    low, high = fact.args if "<" in fact.kind else fact.args[::-1]
    return Bound(low, high, strict="=" not in fact.kind)


def _bounds(step: Inference, event: Event) -> tuple[bool, list[Bound]]:
    """The same, with an inequality for an absolute value or a square as two bounds."""
    negated, bounds = _as_written(event)
    if len(bounds) > 1:
        return negated, bounds
    low, high, strict = bounds[0]
    if _is_square(low) and _is_square(high):  # x^2 <= c^2 says |x| <= c
        inner, outer = low.args[0], high.args[0]
        low, high = (inner, abs(outer)) if is_constant(inner) else (abs(inner), outer)
        step.need((low if is_constant(inner) else high) >= 0, shown=False)
    if low.op == "abs":
        return False, [Bound(-high, low.args[0], strict), Bound(low.args[0], high, strict)]
    if high.op == "abs":
        return True, [Bound(-low, high.args[0], not strict), Bound(high.args[0], low, not strict)]
    return False, bounds


def _is_square(tree: Expr) -> bool:
    return tree.op == "pow" and tree.args[1] == as_expr(2)


def _tail(step: Inference, law: Law, point: Expr, above: bool) -> Expr:
    """The probability above or below a point: the level of a quantile, or a value of Phi."""
    if law.family == "normal":
        mean, variance = law.parameters
        step.need(variance > 0, shown=False)  # or the law would have an atom
        point, law = (point - mean) / sqrt(variance), N(0, 1)
    signs = (1, -1) if law.family in ("normal", "t") else (1,)
    for quantile in (each for each in step.model.quantiles if each.law.family == law.family):
        for sign in signs:
            same = [Eq(point, sign * quantile.point)]
            same += map(Eq, law.parameters, quantile.law.parameters)
            if all(map(step.looks_true, same)):
                step.need(*same, shown=False)
                return quantile.level if above == (sign == 1) else 1 - quantile.level
    step.insist(
        law.family == "normal",
        f"${point}$ is not stated to be a quantile of ${law.tex}$; assume upper(...).",
        f"没有说明 ${point}$ 是 ${law.tex}$ 的分位数；请在假定中加入 upper(...)。",
    )
    return Phi(-point if above else point)
