"""Chains of steps: an author's, checked as they are written, and a student's, checked later."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Self

from statlib.proof import render
from statlib.proof.bridge import as_fact
from statlib.proof.expr import Expr, Fact, as_expr, relation
from statlib.proof.step import Step
from statlib.proof.verdict import Verdict, check, hypothesis
from statlib.text import say


class ProofError(AssertionError):
    """A step of a derivation was refuted, or could not be proved."""

    def __init__(self, number: int, verdict: Verdict) -> None:
        lead = say(f"Step {number}: ", f"第 {number} 步：")
        super().__init__(f"{lead}{verdict.claim!r}\n{verdict.message}")
        self.verdict = verdict


class Shown:
    """Steps and hypotheses that display as mathematics."""

    steps: tuple[Step, ...]
    given: tuple[Fact, ...]

    def __repr__(self) -> str:
        return render.text(self.steps, self.given)

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, str], dict[str, Any]]:
        return render.bundle(self.steps, self.given)


@dataclass(frozen=True, repr=False)
class Chain(Shown):
    """Steps that nobody has checked. Each method returns a longer chain."""

    start: Expr
    steps: tuple[Step, ...] = ()
    given: tuple[Fact, ...] = ()

    def eq(self, value: Any, reason: str = "", *, prose: bool = False) -> Self:
        """... = value."""
        return self.then("=", value, reason, prose=prose)

    def le(self, value: Any, reason: str = "", *, prose: bool = False) -> Self:
        """... <= value, in the Loewner order for matrices."""
        return self.then("<=", value, reason, prose=prose)

    def ge(self, value: Any, reason: str = "", *, prose: bool = False) -> Self:
        """... >= value, in the Loewner order for matrices."""
        return self.then(">=", value, reason, prose=prose)

    def lt(self, value: Any, reason: str = "", *, prose: bool = False) -> Self:
        """... < value, in the Loewner order for matrices."""
        return self.then("<", value, reason, prose=prose)

    def gt(self, value: Any, reason: str = "", *, prose: bool = False) -> Self:
        """... > value, in the Loewner order for matrices."""
        return self.then(">", value, reason, prose=prose)

    def then(self, kind: str, value: Any, reason: str = "", *, prose: bool = False) -> Self:
        """One more step, with any of the five relations."""
        if {kind[0], self.relation[0]} == {"<", ">"}:
            raise ValueError(say("A chain cannot go both up and down.", "不等号的方向必须一致。"))
        claim = relation(self.end, kind, value)
        mark = "prose" if prose else self._mark(claim)
        return replace(self, steps=(*self.steps, Step(claim, reason, mark)))

    def _mark(self, claim: Fact) -> str:
        return "unchecked"

    @property
    def end(self) -> Expr:
        return self.steps[-1].claim.args[1] if self.steps else self.start

    @property
    def relation(self) -> str:
        """The relation between the two ends that the steps give."""
        kinds = {step.claim.kind for step in self.steps}
        return next((kind for kind in ("<", ">", "<=", ">=") if kind in kinds), "=")

    @property
    def conclusion(self) -> Fact:
        return relation(self.start, self.relation, self.end)

    @property
    def goal(self) -> "Chain":
        """The ends and the hypotheses without the steps between."""
        return Chain(self.start, (Step(self.conclusion),), self.given)

    @property
    def statement(self) -> str:
        """The conclusion and the hypotheses, as Markdown."""
        return "\n\n".join([repr(self.conclusion), *render.context(self.goal.steps, self.given)])


class Derivation(Chain):
    """A chain in which every step is proved, unless it is marked as argued in prose."""

    def _mark(self, claim: Fact) -> str:
        return _proved(claim, self.given, len(self.steps) + 1)


@dataclass(frozen=True, repr=False)
class Claim(Shown):
    """A single proved fact."""

    steps: tuple[Step, ...]
    given: tuple[Fact, ...]


def _proved(claim: Fact, given: tuple[Fact, ...], number: int) -> str:
    if not (verdict := check(claim, given)):
        raise ProofError(number, verdict)
    return verdict.status


def derive(start: Any, given: Iterable[Any] = ()) -> Derivation:
    """Begin a derivation. A step that is not proved raises `ProofError`.

    >>> from statlib.proof import scalars
    >>> a, b = scalars("a b")
    >>> derive(a**2 + b**2).eq((a - b) ** 2 + 2 * a * b).ge(2 * a * b).conclusion
    $a^{2} + b^{2} \\ge 2 a b$
    """
    return Derivation(as_expr(start), (), tuple(map(hypothesis, given)))


def chain(start: Any) -> Chain:
    """Begin a chain of steps to hand in as an answer."""
    return Chain(as_expr(start))


def claim(fact: Any, reason: str = "", given: Iterable[Any] = ()) -> Claim:
    """Prove and show one fact, such as ``invertible(A)``, or raise `ProofError`."""
    fact, hypotheses = as_fact(fact), tuple(map(hypothesis, given))
    return Claim((Step(fact, reason, _proved(fact, hypotheses, 1)),), hypotheses)
