"""Conclusions, and the only way to make one: by applying a rule to its premises."""

from dataclasses import InitVar, dataclass
from functools import reduce
from typing import Any, TypeVar

from statlib.proof import Eq, Fact, render
from statlib.proof.engine.prover import prove
from statlib.proof.expr import walk
from statlib.proof.facts import has_moments
from statlib.proof.laws.dependence import is_constant, random_symbols
from statlib.proof.laws.model import Model
from statlib.proof.laws.rulebook import RULES
from statlib.proof.laws.statements import (
    Chance,
    Follows,
    Law,
    Statement,
    free_indices,
    insist,
)
from statlib.text import say

T = TypeVar("T")
_SEAL = object()


class _Displayed:
    def sheet(self) -> render.Sheet:
        raise NotImplementedError

    def __repr__(self) -> str:
        return self.sheet().text()

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, str], dict[str, Any]]:
        return self.sheet().bundle()


@dataclass(frozen=True, repr=False)
class Conclusion(_Displayed):
    """A statement that holds in a model."""

    statement: Statement
    model: Model
    rule: str
    conditions: tuple[Fact, ...]  # the side conditions that the reader is shown
    rules: frozenset[str]  # every rule used on the way, the last one included
    sure: tuple[Fact, ...]  # found on the way to hold with probability one
    seal: InitVar[object]

    def __post_init__(self, seal: object) -> None:
        insist(seal is _SEAL, "Only a rule can make a conclusion.", "结论只能由推理规则得出。")

    def sheet(self) -> render.Sheet:
        return Argument((self,), self.model).sheet()


class Inference:
    """One use of a rule. It starts from all the assumptions of all its premises."""

    def __init__(self, rule: str, *premises: Model | Conclusion) -> None:
        insist(
            all(isinstance(premise, Model | Conclusion) for premise in premises),
            "A rule starts from a model, or from the conclusions of other rules.",
            "推理规则只能从模型或其他规则的结论出发。",
        )
        earlier = [premise for premise in premises if isinstance(premise, Conclusion)]
        self.rule, self.name = rule, RULES[rule].name
        self.model = _joint([p.model if isinstance(p, Conclusion) else p for p in premises])
        self.rules = frozenset([rule]).union(*(premise.rules for premise in earlier))
        self.sure = tuple(dict.fromkeys(fact for premise in earlier for fact in premise.sure))
        self.conditions: list[Fact] = []

    def insist(self, condition: bool, en: str, zh: str) -> None:
        insist(condition, f"{self.name}: {en}", f"{self.name}：{zh}")

    def need(self, *facts: Fact, shown: bool = True) -> None:
        """Prove side conditions, or refuse."""
        for fact in facts:
            if fact.kind != "=" or fact.args[0] != fact.args[1]:
                self.model.prove(fact, self.name, self.sure)
                self.conditions += [fact] * shown

    def looks_true(self, fact: Fact) -> bool:
        """A quick way to choose between cases. The choice is then proved by `need`."""
        return prove(fact, self.model.hypotheses(fact, self.sure)).follows

    def premise(self, conclusion: Conclusion, kind: type[T]) -> T:
        statement = getattr(conclusion, "statement", conclusion)
        self.insist(
            isinstance(statement, kind),
            f"a premise of another kind is needed in place of {statement}.",
            f"这里需要另一类前提，不能用 {statement}。",
        )
        assert isinstance(statement, kind)
        return statement

    def law(self, conclusion: Conclusion, family: str) -> Follows:
        """A premise that gives a law of this family."""
        statement = self.premise(conclusion, Follows)
        self.family(statement.law, family)
        return statement

    def family(self, law: Law, family: str) -> None:
        self.insist(
            law.family == family,
            f"a law of the family {family!r} is needed in place of ${law.tex}$.",
            f"这里需要 {family!r} 类的分布，不能用 ${law.tex}$。",
        )

    def same_law(self, law: Law, found: Law) -> None:
        self.family(law, found.family)
        self.need(*map(Eq, found.parameters, law.parameters), shown=False)

    def conclude(self, statement: Statement) -> Conclusion:
        self._admit(statement)
        sure = self.sure
        if isinstance(statement, Follows) and statement.law.family in ("chi2", "F"):
            sure += (statement.value > 0,)
        conditions = tuple(dict.fromkeys(self.conditions))
        return Conclusion(statement, self.model, self.rule, conditions, self.rules, sure, _SEAL)

    def _admit(self, statement: Statement) -> None:
        amounts = statement.law.parameters if isinstance(statement, Follows) else ()
        amounts += (statement.value,) if isinstance(statement, Chance) else ()
        self.insist(
            is_constant(*amounts) and not has_moments(statement.trees),
            "write out each moment, and let no parameter or probability be random.",
            "各阶矩必须写出具体的值，参数和概率不能是随机的。",
        )
        random = {symbol.tex for symbol in random_symbols(statement.trees)}
        random |= {source.value.tex for source in self.model.sources}
        leaves = [tree for tree in walk(statement.trees) if tree.op in ("symbol", "matrix")]
        self.insist(
            not any(is_constant(leaf) and leaf.tex in random for leaf in leaves),
            "a constant has the name of a random symbol.",
            "有一个常量与随机符号同名。",
        )


def _joint(models: list[Model]) -> Model:
    # Pooling the sources of two models would assume that they are independent, unasked.
    insist(
        len({frozenset(model.sources) for model in models}) == 1,
        "These conclusions assume different laws. State all the laws in one `assume`.",
        "这些结论所假定的分布不同。请在同一个 `assume` 中给出全部分布。",
    )
    return reduce(lambda joint, model: joint.also(*model.assumptions), models)


@dataclass(frozen=True, repr=False)
class Argument(_Displayed):
    """Conclusions, shown one to a line below all that any of them assumes."""

    conclusions: tuple[Conclusion, ...]
    model: Model

    def sheet(self) -> render.Sheet:
        model = self.model
        stated = [each for each in model.assumptions if not isinstance(each, Fact)]
        assumed = [_sentence(each) for each in stated]
        if len(model.sources) > 1:
            names = [f"${source.value.tex}$" for source in model.sources]
            assumed.append(
                say(f"{', '.join(names)} are independent", f"{'、'.join(names)} 相互独立")
            )
        trees = [tree for each in stated for tree in each.trees]
        for each in self.conclusions:
            trees += [*each.statement.trees, *(a for fact in each.conditions for a in fact.args)]
        hypotheses, notation = render.hypotheses_and_names(trees, model.given)
        return render.Sheet(
            tuple(map(_line, self.conclusions)),
            say("; ", "；").join(filter(None, [*assumed, hypotheses])),
            notation,
            tuple(sorted({rule for each in self.conclusions for rule in each.rules})),
        )


def _sentence(statement: Any) -> str:
    return f"{statement}{render.for_every(free_indices(statement))}"


def _line(conclusion: Conclusion) -> render.Line:
    reason = RULES[conclusion.rule].name
    if conclusion.conditions:
        reason += say(": ", "：") + say("; ", "；").join(map(repr, conclusion.conditions))
    mark = "assumed" if conclusion.rule == "assumed" else "proved"
    return render.Line(_sentence(conclusion.statement), reason, mark)


def show(*conclusions: Conclusion) -> Argument:
    """Several conclusions as one display."""
    insist(
        bool(conclusions) and all(isinstance(each, Conclusion) for each in conclusions),
        "Only the conclusions of rules can be shown.",
        "只能显示由推理规则得出的结论。",
    )
    return Argument(conclusions, _joint([each.model for each in conclusions]))


def assumed(statement: Statement, model: Model) -> Conclusion:
    """An assumption of the model, as a premise. It earns no tick."""
    step = Inference("assumed", model)
    step.insist(
        statement in step.model.sources or statement in step.model.chances,
        f"{statement} is not among the assumptions.",
        f"{statement} 不在假定之列。",
    )
    return step.conclude(statement)
