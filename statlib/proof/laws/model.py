"""The assumptions of an argument, and what the algebraic prover may take from them."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, TypeVar

from statlib.proof import E, Eq, Expr, Fact, ProofError, Var, claim, uncorrelated
from statlib.proof.bridge import as_fact
from statlib.proof.facts import has_moments, is_random_symbol
from statlib.proof.laws.dependence import is_constant, random_symbols
from statlib.proof.laws.statements import (
    Assumption,
    Chance,
    Follows,
    Law,
    Quantile,
    RuleError,
    free_indices,
    insist,
)
from statlib.text import say

T = TypeVar("T")


@dataclass(frozen=True)
class Model:
    """Random symbols with laws, which are mutually independent, and facts about constants.

    Every normal thing is an affine map of these sources, so any two are jointly normal.
    """

    assumptions: tuple[Assumption, ...]

    def __post_init__(self) -> None:
        for fact in self.given:
            insist(
                is_constant(*fact.args),
                f"{fact!r}: a hypothesis is about constants; a random symbol has only its law.",
                f"{fact!r}：条件只能涉及常量，随机符号的性质由它的分布给出。",
            )
        named = [each.value for each in self.sources] + [each.point for each in self.quantiles]
        insist(
            len(named) == len({symbol.tex for symbol in named}),
            "A symbol can be given only one law, or stand for only one quantile.",
            "一个符号只能指定一个分布，或只代表一个分位数。",
        )
        for source in self.sources:
            self._admit_source(source)
        for quantile in self.quantiles:
            self._admit_quantile(quantile)
        for stated in self.chances:
            insist(
                is_constant(stated.value) and not set(random_symbols(stated.trees)) & set(named),
                f"{stated}: assume only a constant probability, and only for symbols with no law.",
                f"{stated}：假定的概率必须是常量，且只能涉及未指定分布的符号。",
            )
            below, above = stated.value < 0, stated.value > 1
            impossible = {"<=": [below], ">=": [above], "=": [below, above]}[stated.relation]
            insist(
                not any(map(self._implies, impossible)),
                f"{stated}: a probability lies between 0 and 1.",
                f"{stated}：概率必须介于 0 与 1 之间。",
            )

    def _admit_source(self, source: Follows) -> None:
        value = source.value
        insist(
            value.op in ("symbol", "matrix") and is_random_symbol(value) and not source.over,
            f"${value}$: assume a law only for a scalar or vector declared with random=True.",
            f"${value}$：只能为用 random=True 声明的标量或向量指定分布。",
        )
        true_of_law = {"random"} if source.law.family in ("normal", "t") else {"random", "positive"}
        insist(
            set(value.data[1]) <= true_of_law,
            f"{source}: the symbol was declared with a property that its law does not have.",
            f"{source}：声明该符号时给出的性质与它的分布不符。",
        )
        self._admit_law(source, source.law)

    def _admit_quantile(self, quantile: Quantile) -> None:
        point, law, level = quantile.point, quantile.law, quantile.level
        insist(
            point.op == "symbol" and point.data[1] == ("positive",) and is_constant(level),
            f"{quantile}: a quantile is a symbol declared with positive=True, at a constant level.",
            f"{quantile}：分位数必须是用 positive=True 声明的符号，且水平为常量。",
        )
        self._admit_law(quantile, law)
        if law.family == "normal":
            self._need(quantile, Eq(law.parameters[0], 0), Eq(law.parameters[1], 1))
        # Half of a symmetric law is negative; write a point of that half as minus another.
        self._need(quantile, level > 0, (2 * level if law.family in ("normal", "t") else level) < 1)

    def _admit_law(self, assumption: Follows | Quantile, law: Law) -> None:
        insist(
            is_constant(*law.parameters) and not free_indices(assumption),
            f"{assumption}: the parameters of a law must be constants without an index.",
            f"{assumption}：分布的参数必须是不带下标的常量。",
        )
        if law.family == "normal":
            self._need(assumption, law.parameters[1] >= 0)
        else:
            self._need(assumption, *(df > 0 for df in law.parameters))
        if law.family == "range":
            self._need(assumption, law.parameters[0] > 1)

    def _need(self, assumption: Assumption, *facts: Fact) -> None:
        for fact in facts:
            self.prove(fact, str(assumption))

    def _implies(self, fact: Fact) -> bool:
        try:
            claim(fact, given=self.given)
        except ProofError:
            return False
        return True

    def _of_kind(self, kind: type[T]) -> list[T]:
        return [each for each in self.assumptions if isinstance(each, kind)]

    @property
    def given(self) -> list[Fact]:
        return self._of_kind(Fact)

    @property
    def sources(self) -> list[Follows]:
        return self._of_kind(Follows)

    @property
    def quantiles(self) -> list[Quantile]:
        return self._of_kind(Quantile)

    @property
    def chances(self) -> list[Chance]:
        return self._of_kind(Chance)

    @property
    def normals(self) -> dict[Expr, Law]:
        return {each.value: each.law for each in self.sources if each.law.family == "normal"}

    def also(self, *assumptions: Any) -> "Model":
        """This model with further assumptions, such as a null hypothesis."""
        added = (
            each if isinstance(each, Follows | Quantile | Chance) else as_fact(each)
            for each in assumptions
        )
        together = tuple(dict.fromkeys([*self.assumptions, *added]))
        return self if together == self.assumptions else Model(together)

    def hypotheses(self, fact: Fact, sure: Iterable[Fact] = ()) -> list[Fact]:
        """What the prover may use for this fact. ``sure`` holds with probability one."""
        if not has_moments(fact.args):
            return self.given if is_constant(*fact.args) else [*self.given, *sure]
        moments = [uncorrelated(*self.normals)] if len(self.normals) > 1 else []
        for y, law in self.normals.items():
            moments += [Eq(E(y), law.parameters[0]), Eq(Var(y), law.parameters[1])]
        return [*self.given, *moments]

    def prove(self, fact: Fact, purpose: str, sure: Iterable[Fact] = ()) -> None:
        try:
            claim(fact, given=self.hypotheses(fact, sure))
        except ProofError as error:
            lead = say(f"{purpose}: this needs {fact!r}. ", f"{purpose}：需要 {fact!r}。")
            raise RuleError(lead + error.verdict.message) from None


def assume(*assumptions: Any) -> Model:
    """A model: `follows`, `upper` and `chance` statements, and hypotheses about constants.

    The symbols that are given laws are assumed to be mutually independent.
    """
    return Model(()).also(*assumptions)
