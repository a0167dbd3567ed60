"""Exercises and homework: an ordinary notebook that holds its own solution.

A notebook needs only `Assignment`. The other names serve the grader, the site and the browser;
docs/authors/exercises.md shows each kind of question.

Start with `assignment`. The solution's run makes a key for each question, a student's run gives
an answer, both as JSON, and `marking.mark` compares the two.

- Keys and answers: `recording` runs a notebook, `keys` and `answers` take its results, and
  `values` makes them JSON. `variants` seeds each student's numbers; `tiny` tells a small result
  from a zero; `forbidden` traces banned calls.
- Marking: `marking`, then `compare`, which passes numbers to `numeric` and expressions to
  `symbolic` (with `formulas` and `relations`). `follow_through` credits work built on a slip, and
  `faults` words what went wrong.
- Students' copies: `copies`, built with `markers`, `starters` and `seal`, and checked by `leaks`.
- In a student's notebook: `practice`, `form`, `verdicts` and `progress`.
- The book: `sheet` and `audit` for its exercises, `editions` and `markup` for its two languages,
  `figures`, `explorer` and `explorer_frames` for its pictures.
- Shared: `code` reads and runs cells; `errors` holds `AssignmentError`.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from statlib.course.answers import request_for
from statlib.course.assignment import Assignment
from statlib.course.code import code_cells, declared_files
from statlib.course.copies import copy_for_marks, practice_copy, written_answers
from statlib.course.errors import AssignmentError
from statlib.course.follow_through import mark_all
from statlib.course.keys import Mistake
from statlib.course.marking import mark
from statlib.course.recording import Recorder, solve
from statlib.course.records import Mark
from statlib.course.sheet import attempt, exercise_sheet
from statlib.course.values import MAX_ANSWER_BYTES, describe

if TYPE_CHECKING:
    from statlib.course.explorer import Slider, explore

__all__ = [
    "MAX_ANSWER_BYTES", "Assignment", "AssignmentError", "Mark", "Mistake", "Recorder", "Slider",
    "attempt", "code_cells", "copy_for_marks", "declared_files", "describe", "exercise_sheet",
    "explore", "mark", "mark_all", "practice_copy", "request_for", "solve", "written_answers",
]  # fmt: skip


def __getattr__(name: str) -> Any:
    if name in ("Slider", "explore"):
        return getattr(import_module("statlib.course.explorer"), name)
    raise AttributeError(f"statlib.course has no {name!r}.")
