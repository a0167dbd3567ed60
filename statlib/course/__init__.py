"""Exercises and homework: an ordinary notebook that holds its own solution.

The solution's run makes a key for each question, a student's run gives an answer, both as JSON,
and `marking.mark` compares the two. The names here are those that notebooks use; the grader, the
site and the browser import from the folders. docs/authors/exercises.md shows each kind of question.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from statlib.course.assignment import Assignment
from statlib.course.notebook.cells import AssignmentError
from statlib.course.solution.keys import Mistake

if TYPE_CHECKING:
    from statlib.course.explorer import Slider, explore

__all__ = ["Assignment", "AssignmentError", "Mistake", "Slider", "explore"]


def __getattr__(name: str) -> Any:
    if name in ("Slider", "explore"):
        return getattr(import_module("statlib.course.explorer"), name)
    raise AttributeError(f"statlib.course has no {name!r}.")
