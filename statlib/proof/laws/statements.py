"""What can be said about random things. Saying it proves nothing: only a rule concludes."""

from dataclasses import dataclass, replace
from typing import Any, Literal

from statlib.proof import Expr, Fact, let, scalar, sqrt
from statlib.proof.expr import as_expr, node, same_shape
from statlib.proof.tex import sign
from statlib.text import say

OPPOSITE = {"<": ">=", "<=": ">", ">": "<=", ">=": "<"}
_LETTERS = {"normal": "N", "chi2": r"\chi^2", "t": "t", "F": "F", "range": "q"}


class RuleError(ValueError):
    """An assumption cannot be used, or a rule does not give the conclusion asked of it."""


def insist(condition: bool, en: str, zh: str) -> None:
    if not condition:
        raise RuleError(say(en, zh))


@dataclass(frozen=True)
class Law:
    family: Literal["normal", "chi2", "t", "F", "range"]
    parameters: tuple[Expr, ...]

    @property
    def tex(self) -> str:
        return f"{_LETTERS[self.family]}({', '.join(each.tex for each in self.parameters)})"


def N(mean: Any, covariance: Any) -> Law:
    """The normal law of a number or a vector. The covariance may be singular."""
    covariance = as_expr(covariance)
    column = node("zeros", covariance.shape[0], 1) if not covariance.is_scalar else 0
    insist(
        covariance.shape[0] == covariance.shape[1],
        "A covariance matrix is square.",
        "协方差矩阵必须是方阵。",
    )
    return Law("normal", (same_shape(mean, column)[0], covariance))


def _numbers(*values: Any) -> tuple[Expr, ...]:
    return tuple(same_shape(value, 1)[0] for value in values)


def chi2(df: Any) -> Law:
    """The chi-square law."""
    return Law("chi2", _numbers(df))


def t(df: Any) -> Law:
    """Student's t law."""
    return Law("t", _numbers(df))


def F(top: Any, bottom: Any) -> Law:
    """The F law."""
    return Law("F", _numbers(top, bottom))


def q(means: Any, df: Any) -> Law:
    """The law of the studentised range of so many means."""
    return Law("range", _numbers(means, df))


def Phi(x: Any) -> Expr:
    """The standard normal distribution function."""
    u = scalar("u")
    return let(r"\Phi", (1 + node("call", u / sqrt(2), data="erf")) / 2, u)(x)


def _names(indices: tuple[Expr, ...]) -> str:
    return ", ".join(index.tex for index in indices)


@dataclass(frozen=True)
class Follows:
    """A value has a law; with ``over``, its largest value over those indices has."""

    value: Expr
    law: Law
    over: tuple[Expr, ...] = ()

    @property
    def trees(self) -> tuple[Expr, ...]:
        return self.value, *self.law.parameters

    def __str__(self) -> str:
        largest = rf"\max_{{{_names(self.over)}}} " if self.over else ""
        return rf"${largest}{self.value.tex} \sim {self.law.tex}$"


def follows(value: Any, law: Law) -> Follows:
    """The value has the law."""
    shape = law.parameters[0] if law.family == "normal" else 1
    return Follows(same_shape(value, shape)[0], law)


@dataclass(frozen=True)
class Independent:
    """The things of the first group, taken together, are independent of those of the second."""

    first: tuple[Expr, ...]
    second: tuple[Expr, ...]

    @property
    def trees(self) -> tuple[Expr, ...]:
        return *self.first, *self.second

    def __str__(self) -> str:
        a, b = (
            f"$({_names(group)})$" if len(group) > 1 else f"${_names(group)}$"
            for group in (self.first, self.second)
        )
        return say(f"{a} is independent of {b}", f"{a} 与 {b} 独立")


@dataclass(frozen=True)
class Quantile:
    """A variable with the law exceeds the point with probability ``level``."""

    point: Expr
    law: Law
    level: Expr

    @property
    def trees(self) -> tuple[Expr, ...]:
        return self.point, self.level, *self.law.parameters

    def __str__(self) -> str:
        point, level, law = (f"${part.tex}$" for part in (self.point, self.level, self.law))
        return say(
            f"{point} is the upper {level} point of {law}", f"{point} 是 {law} 的上 {level} 分位数"
        )


def upper(point: Expr, law: Law, level: Any) -> Quantile:
    """The symbol ``point`` stands for the upper quantile of the law at this level."""
    return Quantile(point, law, *_numbers(level))


@dataclass(frozen=True)
class Event:
    """One inequality, or two that share their middle; if ``negated``, the failure of that."""

    facts: tuple[Fact, ...]
    negated: bool = False

    def __invert__(self) -> "Event":
        if len(self.facts) == 1:
            return Event((_opposite(self.facts[0]),))
        return replace(self, negated=not self.negated)

    @property
    def tex(self) -> str:
        if self.negated:
            either = say(r"\text{ or }", r"\text{ 或 }")
            return either.join(Event((_opposite(fact),)).tex for fact in self.facts)
        rest = (f"{sign(fact.kind, fact.args[0])} {fact.args[1].tex}" for fact in self.facts)
        return " ".join([self.facts[0].args[0].tex, *rest])


def _opposite(fact: Fact) -> Fact:
    return Fact(OPPOSITE[fact.kind], fact.args)


def as_event(event: Event | Fact) -> Event:
    event = event if isinstance(event, Event) else Event((event,))
    insist(
        all(
            isinstance(f, Fact) and f.kind in OPPOSITE and f.args[0].is_scalar for f in event.facts
        ),
        "An event is an inequality between numbers, or between(low, x, high).",
        "事件必须是两个数之间的不等式，或写作 between(low, x, high)。",
    )
    return event


def between(low: Any, x: Any, high: Any, *, strict: bool = False) -> Event:
    """low <= x <= high. Its complement is ``~between(...)``."""
    low, x, high = _numbers(low, x, high)
    kind = "<" if strict else "<="
    return Event((Fact(kind, (low, x)), Fact(kind, (x, high))))


@dataclass(frozen=True)
class Chance:
    """The probability of an event, or that it happens for all or some values of ``over``."""

    event: Event
    relation: str
    value: Expr
    over: tuple[Expr, ...] = ()
    for_all: bool = True

    @property
    def trees(self) -> tuple[Expr, ...]:
        return *(side for fact in self.event.facts for side in fact.args), self.value

    def __str__(self) -> str:
        quantifier, names = "", _names(self.over)
        if self.over and self.for_all:
            quantifier = say(rf"\text{{ for all }} {names}", rf"\text{{，对所有 }} {names}")
        elif self.over:
            quantifier = say(rf"\text{{ for some }} {names}", rf"\text{{，对某个 }} {names}")
        amount = f"{sign(self.relation, self.value)} {self.value.tex}"
        return rf"$P\bigl({self.event.tex}{quantifier}\bigr) {amount}$"


def chance(event: Event | Fact, relation: str, value: Any) -> Chance:
    """The event has probability ``"="``, ``"<="`` or ``">="`` the value."""
    insist(
        relation in ("=", "<=", ">="),
        'The relation must be "=", "<=" or ">=".',
        '关系必须是 "="、"<=" 或 ">="。',
    )
    return Chance(as_event(event), relation, _numbers(value)[0])


Statement = Follows | Independent | Chance
Assumption = Follows | Quantile | Chance | Fact


def free_indices(statement: Statement | Quantile) -> list[Expr]:
    """The indices for every value of which the statement is made."""
    bound = statement.over if isinstance(statement, Follows | Chance) else ()
    return [index for index in Fact("all", statement.trees).indices if index not in bound]
