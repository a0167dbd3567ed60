"""Marking a student's chain of steps against the two ends and the hypotheses of a model."""

from dataclasses import dataclass
from typing import Any, Literal

from statlib.proof.derivation import Chain
from statlib.proof.expr import Fact
from statlib.proof.step_size import SPELLING, is_rearrangement, uses_one_rule
from statlib.proof.verdict import check
from statlib.proof.wire import as_chain
from statlib.text import say

_IMPLIES = {
    "=": ("=", "<=", ">="),
    "<": ("<", "<="),
    ">": (">", ">="),
    "<=": ("<=",),
    ">=": (">=",),
}
_REVERSED = str.maketrans("<>", "><")


@dataclass(frozen=True)
class Marked:
    """The mark for a chain. "unproved" is not wrong: a teacher has to read that step."""

    status: Literal["proved", "refuted", "unproved", "leap", "incomplete"]
    message: str  # Markdown, in the student's language
    step: int | None = None  # the first bad step, counting from 1
    counterexample: dict[str, Any] | None = None


def check_chain(answer: Any, model: Chain) -> Marked:
    """Check each step of an answer: it must be true, and use one rule or one hypothesis.

    The answer may run from either end to the other. Its own hypotheses and marks are ignored.
    """
    try:
        answer = as_chain(answer)
    except ValueError as error:
        return Marked("incomplete", str(error))
    doubt = None
    for number, step in enumerate(answer.steps, 1):
        lead = say(f"Step {number}: {step.claim!r}. ", f"第 {number} 步：{step.claim!r}。")
        try:
            verdict = check(step.claim, model.given)
        except ValueError as error:
            doubt = doubt or Marked("unproved", lead + str(error), number)
            continue
        if verdict.status == "refuted":
            return Marked("refuted", lead + verdict.finding, number, verdict.counterexample)
        if verdict.status == "unproved":
            note = verdict.message if verdict.outcome.follows else verdict.finding
            doubt = doubt or Marked("unproved", lead + note, number)
    if not _joins_the_ends(answer, model):
        return Marked(
            "incomplete",
            say(
                f"The steps must lead from one side of {model.conclusion!r} to the other.",
                f"各步应从 {model.conclusion!r} 的一端推到另一端。",
            ),
        )
    for number, step in enumerate(answer.steps, 1):
        if doubt and doubt.step == number:
            return doubt
        if not _is_small(step.claim, model):
            return Marked("leap", _leap(number, repr(step.claim)), number)
    return Marked("proved", say("Every step is proved.", "每一步都已验证。"))


def _is_small(claim: Fact, model: Chain) -> bool:
    """Transposes and norms come free with another rule, except in one jump from end to end."""
    if uses_one_rule(claim, model.given, free=set()):
        return True
    restates = any(
        is_rearrangement(a, model.start, SPELLING) and is_rearrangement(b, model.end, SPELLING)
        for a, b in (claim.args, claim.args[::-1])
    )
    return not restates and uses_one_rule(claim, model.given, free=SPELLING)


def _joins_the_ends(answer: Chain, model: Chain) -> bool:
    forwards = answer.start, answer.end, answer.relation
    backwards = answer.end, answer.start, answer.relation.translate(_REVERSED)
    return bool(answer.steps) and any(
        model.relation in _IMPLIES[kind]
        and is_rearrangement(start, model.start)
        and is_rearrangement(end, model.end)
        for start, end, kind in (forwards, backwards)
    )


def _leap(number: int, claim: str) -> str:
    return say(
        f"Step {number}: {claim}. This is true, but it takes more than one rule. Split it, so "
        "that each step does one thing: use a definition or a hypothesis, expand, transpose, "
        "cancel an inverse, or apply a rule for norms, traces, sums, moments or derivatives.",
        f"第 {number} 步：{claim}。这一步成立，但用到了不止一条规则。请把它拆开，每步只做一件事："
        "代入定义、使用一个条件、展开、转置、约去逆矩阵，或使用范数、迹、求和、期望、求导的一条法则。",
    )
