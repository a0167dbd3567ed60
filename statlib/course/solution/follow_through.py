"""One slip is paid for once: later work that is right, given an earlier wrong answer, counts."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Final

from statlib.course.answers.records import Answer, Asked, Mark, Solution
from statlib.course.marking.mark import mark
from statlib.course.notebook.cells import AssignmentError, question_calls, statements
from statlib.course.notebook.dataflow import builds_on, names_bound, sources_of
from statlib.course.solution.recorder import active
from statlib.course.solution.runs import solve
from statlib.text import say

Rerun = Callable[[list[str], dict[str, Answer]], Solution | None]

CARRIED = ("number", "array", "table", "list", "truth", "expression", "choice", "word")
UNUSABLE = ("blank", "type", "shape", "size", "labels", "nan", "infinite", "unreadable")
LOOSE: Final = ("digits", "decimals", "se", "atol")
MAX_RERUNS = 6


def mark_all(
    solution: Solution,
    answers: Mapping[str, Answer],
    cells: Sequence[str],
    rerun: Rerun | None = None,
) -> dict[str, Mark]:
    """Mark every question, with follow-through credit. `cells` is the teacher's code."""
    keys = solution["keys"]
    marks = {name: mark(key, answers.get(name)) for name, key in keys.items()}
    lost = [name for name, given in marks.items() if is_slip(given.status, given.mistake)]
    # A rounded or simulated value is right, yet later work done with it differs from ours.
    inexact = [
        name
        for name, key in keys.items()
        if marks[name].status == "right" and any(key[rule] is not None for rule in LOOSE)
    ]
    if not lost or len(lost + inexact) < 2:
        return marks
    sources = builds_on(cells)
    reused = {source for name in lost for source in sources.get(name, ())}
    slips = [n for n in lost + inexact if n in reused and can_carry(keys[n], answers[n])]
    # A student may have reused all their earlier values, or worked some of them out again.
    trials = [slips, *([slip] for slip in slips if len(slips) > 1)][:MAX_RERUNS]
    for trial in trials:
        later = [n for n in lost if marks[n].status != "right" and sources.get(n, set()) & {*trial}]
        if not later:
            continue
        replace = {name: answers[name] for name in trial}
        try:
            changed = substituting(cells, trial)
            again = (
                rerun(changed, replace) if rerun else solve(changed, solution["student"], replace)
            )
        except AssignmentError:  # the solution cannot go on from this value
            continue
        for name in later:
            if again and name in again["keys"]:
                second = mark(again["keys"][name], answers[name])
                if second.status == "right":
                    marks[name] = _credit(second, [s for s in trial if s in sources[name]])
    return marks


def is_slip(status: str, mistake: str | None) -> bool:
    """Whether a mark is for an answer that lost points, yet that later work could use."""
    return status in ("wrong", "partial") and mistake not in UNUSABLE


def built_on_functions(
    questions: Mapping[str, Asked],
    slips: Mapping[str, Answer],
    teacher: Sequence[str],
    student: Sequence[str],
) -> tuple[list[str], dict[str, Answer]]:
    """The slips that both notebooks compute with a wrong function, and the answers behind them.

    Before those are carried, the caller runs the student's functions to fill in "returned".
    """
    functions = {name for name in slips if questions[name]["kind"] == "function"}
    if not functions:
        return [], {}
    ours, theirs = builds_on(teacher), sources_of(student)
    later = [name for name in slips if functions & ours.get(name, set()) & theirs.get(name, set())]
    behind = slips.keys() & {source for name in later for source in ours[name]}
    carried = {name: slips[name] for name in behind if can_carry(questions[name], slips[name])}
    return later, carried | {name: slips[name] | {"returned": {}} for name in behind & functions}


def can_carry(key: Asked, answer: Answer) -> bool:
    """A function can be carried once it is known what it "returned" for the later calls."""
    return key["kind"] in CARRIED or key["kind"] == "function" and "returned" in answer


def _credit(second: Mark, slips: list[str]) -> Mark:
    names = ", ".join(f"`{slip}`" for slip in slips)
    message = say(
        f"Right, given your earlier value of {names}.",
        f"按你前面求得的 {names} 来算，本题正确。",
    )
    return Mark(second.points, second.out_of, "right", message, "follow-through")


def substituting(cells: Sequence[str], names: Collection[str]) -> list[str]:
    """The cells, with each named answer swapped for the student's as soon as it is computed."""
    last_set: dict[str, tuple[int, int]] = {}
    places = []
    for index, cell in enumerate(cells):
        asked = {call.lineno: name for name, call in question_calls(cell) if name in names}
        for statement in statements(cell):
            end = statement.end_lineno or statement.lineno
            last_set |= dict.fromkeys(names_bound(statement), (index, end))
            if (name := asked.get(statement.lineno)) in last_set:
                places.append((*last_set[name], name))
    lines = [cell.split("\n") for cell in cells]
    hook = f"__import__('sys').modules[{active.__module__!r}].active().substitute"
    for index, end, name in sorted(places, reverse=True):
        lines[index].insert(end, f"{name} = {hook}({name!r}, {name})")
    return ["\n".join(cell) for cell in lines]
