"""What a failed statement means for the answers that depend on it, and whose fault it is."""

from dataclasses import asdict
from typing import NamedTuple, cast

from statlib.course.answers.records import Answer
from statlib.course.marking.held import held
from statlib.text import say, speaking
from statlib_tools.grading.messages import Cell, CellError, ComputedMark
from statlib_tools.grading.sandbox.limits import Limits
from statlib_tools.grading.wording import about_error


class Failure(NamedTuple):
    cell: int | None  # among the code cells, from 1; None if it was in trying the answer out
    error: CellError
    doubt: str  # the cause for which it may not be the student's error; empty if it is theirs


def doubt(cell: Cell, errors: list[CellError], position: int) -> str:
    """Judge one of a cell's errors by what the cell did on the student's own computer."""
    error = errors[position]
    if "saved" in cell:
        if not (theirs := cell["saved"]["error"]):
            return "ran-for-student"
        alike = [i for i, ours in enumerate(errors) if ours.get("type") == theirs["type"]]
        same = [i for i in alike if errors[i].get("text") == theirs["text"]]
        # Versions word an error differently, but a missing thing is known only by its name.
        if stops := same or [i for i in alike if "lacking" not in errors[i]]:
            if position == stops[0]:
                return ""
            if position < stops[0]:
                return "ran-for-student"
    return "not-here" if "lacking" in error else ""


def in_calling(answer: Answer) -> list[Failure]:
    """A function that lacked a library or a file when it was tried out."""
    outputs = answer.get("outputs")
    for output in outputs if isinstance(outputs, list) else []:
        kind, _, text = str(isinstance(output, dict) and output.get("message")).partition(": ")
        if kind in ("ModuleNotFoundError", "ImportError", "FileNotFoundError"):
            return [Failure(None, {"type": kind, "text": text[:300]}, "not-here")]
    return []


def unforeseen(mark: ComputedMark, calling: list[list[Failure]], answer: Answer) -> ComputedMark:
    """Hold a function that fails on our inputs, if a call of the student's own did not fail so.

    `calling` has the failures of each cell that calls it.
    """
    outputs = str(answer.get("outputs"))
    met = (any(not f.doubt and f"{f.error.get('type')}: " in outputs for f in c) for c in calling)
    if all(met):
        return mark
    said = mark["message"]
    return mark | cast(ComputedMark, asdict(held("own-call", mark["out_of"], said, seen=said)))


def weighed(
    mark: ComputedMark, failures: list[Failure], stale: bool, limits: Limits, spoken: str
) -> ComputedMark:
    """The mark for an answer that depends on failures. `spoken` is the student's language."""
    if not failures or (mark["status"] == "right" and not stale and not mark.get("mistake")):
        return mark
    failure = next((failure for failure in failures if failure.doubt), failures[0])

    def where() -> str:
        error = about_error(failure.error, limits)
        if failure.cell is None:
            return error
        return say(f"code cell {failure.cell}, {error}", f"第 {failure.cell} 个代码单元格，{error}")

    with speaking(spoken):
        message = say(
            f"This answer depends on a statement that failed: {where()}.",
            f"本题依赖的一条语句运行出错：{where()}。",
        )
        waiting = message + say(" The teacher will mark it.", "本题由教师评分。")
    points, out_of = mark["points"], mark.get("out_of", 0)
    if points is None and not (mark.get("mistake") and (failure.doubt or stale)):
        return mark  # the teacher will look at it anyway, for a cause that is still true
    if stale and points != 0 and (points or not failure.doubt):
        cause, share = "stale", points and points / out_of
        seen = say(
            f"The value is left from before the failure in {where()}",
            f"这个值是出错之前留下的。出错位置：{where()}",
        )
    elif mark["status"] == "right":
        return mark
    elif failure.doubt:
        cause, share, seen = failure.doubt, None, where()
    elif stale or mark.get("mistake") == "blank":
        return mark | {"message": message, "mistake": "failed"}
    else:
        return mark
    return mark | cast(ComputedMark, asdict(held(cause, out_of, waiting, seen=seen, share=share)))
