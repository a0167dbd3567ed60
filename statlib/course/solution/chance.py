"""Answers that hang on a seed of the teacher's own, and so on the order of a student's draws."""

import ast
import random
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from statlib.course.answers.records import MANUAL, Solution
from statlib.course.notebook.steps import steps_of
from statlib.course.solution.recorder import AnswerRecorder
from statlib.course.solution.runs import quietly
from statlib.course.solution.variants import Draws, Stream

# Only a seed can make an answer that is drawn from elsewhere than `hw.rng` come out the same twice.
SEEDED = re.compile(r"\b(seed|default_rng|RandomState|Random)\((?!\))|\b(random_state|seed|rng)=\d")


def unmarked(solution: Solution) -> AnswerRecorder:
    """A mode that gives a notebook this solution's numbers, and ignores its questions."""
    name, variants, student = solution["name"], solution["variants"], solution["student"]
    mode = AnswerRecorder({"name": name, "variants": variants, "student": student, "questions": {}})
    mode.draws = Draws()
    return mode


def run_statement(node: ast.stmt, namespace: dict[str, Any]) -> None:
    """Magics are skipped, so a statement may fail here that runs in a notebook."""
    with suppress(Exception):
        exec(compile(ast.Module([node], []), "<cell>", "exec"), namespace)


def left_to_chance(code: Sequence[str], solution: Solution) -> list[str]:
    """The questions that are marked exactly, though a solution block draws numbers for them."""
    if not any(SEEDED.search(cell) for cell in code):
        return []
    namespace: dict[str, Any] = {"__name__": "__main__"}
    drawn: set[str] = set()  # the variables that a student's own draws would change
    moved: set[str] = set()  # and the sources of random numbers
    found = []
    with quietly(), unmarked(solution):
        for step in steps_of(code):
            before = _states(namespace)
            run_statement(step.node, namespace)
            after = _states(namespace)
            used = {name for name in before if before[name] != after.get(name)}
            seeds = SEEDED.search(ast.unparse(step.node))
            own = not step.public and bool(used or seeds)
            if seeds and step.public:
                moved -= used
            moved |= used if own else set()
            changed = own or used & moved or step.uses(step.node) & drawn
            drawn = drawn | step.sets if changed else drawn - step.sets
            found += [name for name, _ in step.asks if name in drawn]
    keys = solution["keys"]
    exact = [name for name in keys if keys[name]["kind"] not in (*MANUAL, "open")]
    return [name for name in exact if name in found and not keys[name]["se"]]


def _states(namespace: Mapping[str, Any]) -> dict[str, object]:
    """Where each source of random numbers stands, except those of `hw.rng`."""
    states: dict[str, object] = {"np.random": _legacy(np.random), "random.": random.getstate()}
    for name, value in namespace.items():
        if isinstance(value, np.random.RandomState):
            states[name] = _legacy(value)
        elif isinstance(value, np.random.Generator) and not isinstance(value, Stream):
            states[name] = str(value.bit_generator.state)
    return states


def _legacy(source: Any) -> object:
    _, words, *position = source.get_state()
    return words.tobytes(), position
