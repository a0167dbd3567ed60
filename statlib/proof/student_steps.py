"""Marking a student's chain of steps against the two ends and the hypotheses of a model."""

from dataclasses import dataclass
from typing import Any, Literal

from statlib.proof import budget, terms
from statlib.proof.derivation import Chain
from statlib.proof.errors import StatementError
from statlib.proof.expr import ZERO, Expr, Fact, walk
from statlib.proof.step_size import SPELLING, is_elementary, is_rearrangement, rules_used
from statlib.proof.verdict import check
from statlib.proof.wire import as_chain
from statlib.text import say

MOST_RULES = 2  # kinds of rule in one step, besides expanding
CALLS = 15_000_000  # function calls allowed for a whole chain

_IMPLIES = {
    "=": ("=", "<=", ">="),
    "<": ("<", "<="),
    ">": (">", ">="),
    "<=": ("<=",),
    ">=": (">=",),
}
_REVERSED = str.maketrans("<>", "><")
_RULE_NAMES = {
    "definition": ("a definition", "代入定义"),
    "hypotheses": ("what is given", "使用已知条件"),
    "expand": ("expanding", "展开"),
    "inverse": ("the rules for inverses", "逆矩阵的性质"),
    "trace": ("the rules for traces", "迹的性质"),
    "det": ("the rules for determinants", "行列式的性质"),
    "log": ("the rules for logarithms", "对数的性质"),
    "sum": ("the rules for sums", "求和的性质"),
    "moment": ("the rules for means and variances", "期望与方差的性质"),
    "derivative": ("differentiating", "求导"),
}


@dataclass(frozen=True)
class Marked:
    """The mark for a chain."""

    status: Literal["proved", "refuted", "incomplete", "restated", "leap", "unproved"]
    message: str  # Markdown, in the student's language
    step: int | None = None  # the first bad step, counting from 1
    counterexample: dict[str, Any] | None = None
    rules: tuple[str, ...] = ()  # the kinds of rule that a leap combines

    @property
    def verdict(self) -> Literal["right", "wrong", "held"]:
        """A chain that is held is not known to be wrong: a teacher has to read it."""
        if self.status in ("leap", "unproved"):
            return "held"
        return "right" if self.status == "proved" else "wrong"


def check_chain(answer: Any, model: Chain) -> Marked:
    """Check each step of an answer: it must be true, and small enough for a textbook to print.

    The answer may run from either end to the other. Its own hypotheses and marks are ignored.
    """
    try:
        steps = as_chain(answer)
    except ValueError as error:
        return Marked("incomplete", _markdown(error))
    too_long = Marked("unproved", say("This takes too long to check.", "检验所需的计算量太大。"))
    return budget.within(CALLS, lambda: _mark(steps, model), too_long)


def _mark(answer: Chain, model: Chain) -> Marked:
    budget.watch()
    claims = [step.claim for step in answer.steps]
    lines = [*(claim.args[0] for claim in claims), answer.end]
    forwards = _joins(lines, answer.relation, model)
    joined = forwards or _joins(lines[::-1], answer.relation.translate(_REVERSED), model)
    has_middle = not is_elementary(model.conclusion, model.given)
    if joined and has_middle and all(_only_repeats(line, model) for line in lines):
        return Marked(
            "restated",
            say(
                "This only restates what is to be shown. Write the lines in between.",
                "这只是把要证的结论重写了一遍。请写出中间的步骤。",
            ),
        )
    doubts = []
    for number, claim in enumerate(claims, 1):
        doubts.append(doubt := _untrue(number, claim, model))
        if doubt and doubt.status == "refuted":
            return doubt
    if not joined:
        return Marked(
            "incomplete",
            say(
                f"The steps must lead from one side of {model.conclusion!r} to the other.",
                f"各步应从 {model.conclusion!r} 的一端推到另一端。",
            ),
        )
    for number, (claim, doubt) in enumerate(zip(claims, doubts, strict=True), 1):
        if doubt := doubt or _unexplained(number, claim, model):
            return doubt
        before, after = claim.args if forwards else claim.args[::-1]
        rules = rules_used(claim, model.given)
        crowded = rules is None or len(set(rules) - {"expand"}) > MOST_RULES
        if crowded or (has_middle and _skips_the_middle(before, after, rules or (), model)):
            return _leap(number, claim, rules or ())
    return Marked("proved", say("Every step is proved.", "每一步都已验证。"))


def _markdown(error: ValueError) -> str:
    return error.markdown if isinstance(error, StatementError) else str(error)


def _lead(number: int, claim: Fact) -> str:
    return say(f"Step {number}: {claim!r}. ", f"第 {number} 步：{claim!r}。")


def _untrue(number: int, claim: Fact, model: Chain) -> Marked | None:
    try:
        verdict = check(claim, model.given)
    except ValueError as error:
        return Marked("unproved", _lead(number, claim) + _markdown(error), number)
    if verdict:
        return None
    note = verdict.message if verdict.outcome.follows else verdict.finding
    return Marked(verdict.status, _lead(number, claim) + note, number, verdict.counterexample)


def _unexplained(number: int, claim: Fact, model: Chain) -> Marked | None:
    if not terms.is_coincidence(claim, model.given):
        return None
    note = say(
        "No rule turns the one side into the other: they agree only because the terms that "
        "differ happen to be zero here. Check the algebra as if nothing were given.",
        "没有哪条法则能把一边变成另一边：两边不同的项在本题条件下碰巧都为零。"
        "请先不用已知条件，检查这一步的变形。",
    )
    return Marked("unproved", _lead(number, claim) + note, number)


def _joins(lines: list[Expr], relation: str, model: Chain) -> bool:
    free = set() if is_rearrangement(model.start, model.end, SPELLING) else SPELLING
    return (
        len(lines) > 1
        and model.relation in _IMPLIES[relation]
        and is_rearrangement(lines[0], model.start, free)
        and is_rearrangement(lines[-1], model.end, free)
    )


def _only_repeats(line: Expr, model: Chain) -> bool:
    """Whether the line is one of the two ends, reordered or with padding round it."""

    def repeats(end: Expr) -> bool:
        is_zero = end == ZERO or end.op == "zeros"
        undisguised = is_zero or end in walk([line]) or line.extent[0] <= end.extent[0] + 2
        return undisguised and is_rearrangement(line, end, SPELLING)

    if repeats(model.start):
        return True
    return repeats(model.end) and not terms.shows_working(model.start, line, model.end, model.given)


def _skips_the_middle(before: Expr, after: Expr, rules: tuple[str, ...], model: Chain) -> bool:
    """Whether the step is the whole claim in disguise."""
    expanding = SPELLING | {"expand"}
    padded = model.start.args and model.start in walk([before])
    if not is_rearrangement(before, model.start, expanding if padded else SPELLING):
        return False
    if len(rules) < 2 and not padded and not _only_repeats(before, model):
        return False  # writing the start another way was the idea, and one rule does the rest
    if is_rearrangement(after, model.end, SPELLING):
        return not terms.shows_working(model.start, after, model.end, model.given)
    if "hypotheses" in rules and len(rules) > 1 and is_rearrangement(after, model.end, expanding):
        return not terms.shows_working(model.start, after, None, model.given)
    return False


def _leap(number: int, claim: Fact, rules: tuple[str, ...]) -> Marked:
    names = say("; ", "、").join(say(*_RULE_NAMES[rule]) for rule in rules)
    if len(rules) > 1:
        note = say(
            f"This is true, but it does several things at once: {names}. Give each its own line.",
            f"这一步成立，但同时做了几件事：{names}。请把它们分行写出。",
        )
    else:
        note = say(
            "This is true, but it does not show why. Write a line or two in between.",
            "这一步成立，但看不出理由。请补上一两行中间步骤。",
        )
    return Marked("leap", _lead(number, claim) + note, number, rules=rules)
