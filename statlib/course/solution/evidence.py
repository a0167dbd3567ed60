"""Points are lost only on evidence: a value that is shown to be wrong, or no attempt.

Every mark that falls short passes through `upheld`, and is held unless it has that evidence.
"""

import ast
import builtins
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from statlib.course.answers.records import Answer, Key, Mark, Page
from statlib.course.marking.faults import INCOMPARABLE
from statlib.course.marking.held import held
from statlib.course.notebook.cells import asked_in, statements
from statlib.course.notebook.dataflow import is_blank, names_bound
from statlib.course.notebook.forbidden import folded
from statlib.course.notebook.work import Line, Work
from statlib.course.solution.constants import is_listed
from statlib.course.solution.elsewhere import right_elsewhere, right_per_run
from statlib.course.solution.follow_through import is_placeholder, unfollowed
from statlib.text import say

INVITATIONS = "# Your answer # 在此作答"  # the comments that stand above a blank
PICTURE = re.compile(r"!\[|<img\b")


def upheld(
    key: Key, answer: Answer, marks: Mapping[str, Mark], work: Work, pages: Sequence[Page]
) -> Mark:
    """The mark of this question, or a held one in its place. Earlier questions are settled."""
    name, given = key["name"], marks[key["name"]]
    if given.status not in ("wrong", "partial"):
        return given
    foreseen = is_listed(key, given)
    if not foreseen and given.mistake in ("blank", *INCOMPARABLE):
        return _unjudged(name, given) if is_attempted(name, marks, work, pages) else given
    if seen := right_elsewhere(key, work, pages):
        message = say(
            f"{seen}, but `{name}` has another value at its question.",
            f"{seen}，但在本题处 `{name}` 是另一个值。",
        )
        return held("replaced", key["points"], message, seen=seen)
    if not foreseen and (seen := right_per_run(key, answer, work, pages)):
        asks = say(
            ". Is a total over the runs asked for, or a share or mean?",
            "。题目要的是各次模拟的总数，还是比例或平均值？",
        )
        return held("per-run", key["points"], seen + asks, seen=seen)
    # The student may have gone on from an earlier result that we could not read.
    unread = [
        earlier
        for earlier, theirs in marks.items()
        if _is_unread(theirs) or theirs.mistake == "blank" and work.calculates(name)
        if work.solution.builds_on(name, earlier)
    ]
    if not unread or is_placeholder(key, answer, work):
        return given
    return unfollowed(given, unread)


def _is_unread(given: Mark) -> bool:
    return given.status == "pending" and given.mistake in ("no-value", *INCOMPARABLE)


def _unjudged(name: str, given: Mark) -> Mark:
    if given.mistake != "blank":
        waiting = held(str(given.mistake), given.out_of, given.message, seen=given.message)
        return replace(waiting, suggested=given.points or None)
    seen = say(
        f"`{name}` has no value, but something was added that may belong to this question",
        f"`{name}` 还没有值，但笔记本中有新增的内容，可能与本题有关",
    )
    return held("no-value", given.out_of, seen + say(".", "。"), seen=seen)


def is_reused(name: str, work: Work) -> bool:
    """Whether the name has no value at its question, and is set only in the work on another."""
    calls = {asked: cell for cell, code in enumerate(work.code) for asked in asked_in(code)}
    setting = {line.cell for line in work.lines if name in line.sets}
    if name not in calls or not setting:
        return False
    here = work.exercises[name]
    others = {c for other, call in calls.items() for c in work.exercises[other] if c <= call}
    blanks = (node for cell in here for node in statements(work.code[cell]) if is_blank(node))
    unset = min(setting) > calls[name] or any(name in names_bound(node) for node in blanks)
    return unset and setting <= others - here


def is_attempted(name: str, asked: Mapping[str, Mark], work: Work, pages: Sequence[Page]) -> bool:
    """Whether the student has added anything to this exercise that serves no other question."""
    own = [line for line in work.lines if work.is_own(line)]
    sets_it = any(name in line.sets for line in own) and not is_reused(name, work)
    # A photograph of work on paper may answer any question, and so may text after the last one.
    last = max((i for i, code in enumerate(work.code) if asked_in(code)), default=0)
    prose = [page.get("prose", "") for page in pages]
    if sets_it or any(prose[last:]) or any(map(PICTURE.search, prose)):
        return True
    # Where the question's call is gone, its work may be anywhere after the set-up.
    start = max((i + 1 for i, code in enumerate(work.code) if "Assignment(" in code), default=0)
    cells = work.exercises.get(name) or range(start, len(pages))
    others = asked.keys() - {name}
    serving = {line for other in others for line in work.behind(other)}
    added = [line for line in own if line.cell in cells and not _only_shows(line, others)]
    return any(
        line not in serving or folded(name) in map(folded, line.sets - others) for line in added
    ) or any(_has_own_words(pages[cell], work) for cell in cells)


def _only_shows(line: Line, answers: set[str]) -> bool:
    """As `print("mean:", round(mean, 2))` does."""
    variables = line.reads - vars(builtins).keys()
    computes = any(isinstance(node, ast.BinOp | ast.Compare) for node in ast.walk(line.node))
    return bool(variables) and variables <= answers and not (line.sets or computes)


def _has_own_words(page: Page, work: Work) -> bool:
    """Markdown, a comment, or a cell that is not Python."""
    code, ours = page.get("code", ""), "\n".join([*work.teacher, INVITATIONS])
    texts = re.findall("#.*", code) if statements(code) else code.split("\n")
    return bool(page.get("prose")) or any(text.strip() not in ours for text in texts)
