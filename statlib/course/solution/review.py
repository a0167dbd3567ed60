"""A whole piece of work: each answer marked, and then seen beside the rest of the notebook."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from statlib.course.answers.records import BLANK, MANUAL, Answer, Key, Mark, Page
from statlib.course.answers.traces import lacks_value
from statlib.course.marking.held import held
from statlib.course.marking.mark import mark
from statlib.course.marking.readings import numbers_in
from statlib.course.notebook.work import Work
from statlib.course.solution.elsewhere import MISPLACED, UNLIKELY, chance, search
from statlib.course.solution.evidence import is_reused, upheld
from statlib.course.solution.follow_through import Rerun, carried, rounded_on_the_way
from statlib.course.solution.methods import forbidden, not_simulated
from statlib.text import say


def mark_all(
    keys: Mapping[str, Key],
    answers: Mapping[str, Answer],
    cells: Sequence[str],
    pages: Sequence[Page],
    rerun: Rerun,
) -> dict[str, Mark]:
    """Mark every question. `cells` is the teacher's code, and `pages` the student's notebook."""
    answers = {name: answers.get(name) or BLANK for name in keys}
    prompts = {index for index, page in enumerate(pages) if page.get("prompt")}
    work = Work([page.get("code", "") for page in pages], prompts, cells)
    marks = {name: mark(key, answers[name]) for name, key in keys.items()}
    automatic = {name: key for name, key in keys.items() if key["kind"] not in MANUAL}
    lacking = [
        name
        for name, key in automatic.items()
        if marks[name].status == "wrong" and lacks_value(key, answers[name])
    ]
    taken = {name: answers[name] for name in automatic if name not in lacking}
    reused = [name for name in taken if is_reused(name, work)]
    for name in [*lacking, *reused]:
        others = {other: answer for other, answer in taken.items() if other != name}
        earned = _is_earned(marks[name], answers[name])
        if not earned and (found := search(keys[name], work, pages, others)):
            marks[name], answers[name] = found
    marks |= rounded_on_the_way(automatic, answers, marks, work, rerun)
    marks |= carried(automatic, answers, marks, work, rerun)
    for name in reused:
        if marks[name].mistake not in MISPLACED and not _is_earned(marks[name], answers[name]):
            marks[name] = _left_blank(keys[name], marks[name])
    for name, key in automatic.items():
        if marks[name].status == "wrong":
            continue
        doubt = forbidden(name, keys, marks[name], work) if key["forbid"] else None
        marks[name] = doubt or not_simulated(key, answers[name], work, pages) or marks[name]
    for name, key in keys.items():
        marks[name] = upheld(key, answers[name], marks, work, pages)
    return marks


def _is_earned(given: Mark, answer: Answer) -> bool:
    """A value that earns points, and that chance cannot explain, is the answer wherever it is."""
    return bool(given.status == "right" or given.points) and chance(numbers_in(answer)) < UNLIKELY


def _left_blank(key: Key, later: Mark) -> Mark:
    name = key["name"]
    seen = say(
        f"`{name}` has no value at its question, and is set only in another exercise",
        f"`{name}` 在本题处还没有值，只在另一道题中被赋过值",
    )
    message = seen + say(".", "。")
    if later.status == "wrong":
        return replace(mark(key, BLANK), message=message, seen=seen)
    return held("reused-name", key["points"], message, seen=seen)
