"""An answer that earns points, yet may not have been reached in the way that was asked."""

import ast
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from statlib.course.answers.records import Answer, Key, Mark, Page
from statlib.course.answers.values import describe
from statlib.course.marking.held import held
from statlib.course.marking.readings import numbers_in
from statlib.course.notebook.cells import called_name
from statlib.course.notebook.dataflow import builds_on
from statlib.course.notebook.forbidden import forbidden_uses
from statlib.course.notebook.work import Line, Work
from statlib.text import say

TOO_CLOSE = 0.01  # standard errors; a simulation comes so near its target once in 125 runs
# A generator may be made and used up without ever being a variable of the notebook.
MAKERS = ("rng", "default_rng", "RandomState", "Generator", "Random")
SEEDS = ("rng", "random_state")


def forbidden(name: str, keys: Mapping[str, Key], given: Mark, work: Work) -> Mark | None:
    key, ours = keys[name], builds_on(work.teacher).get(name, set())
    others = {n for n, k in keys.items() if n != name and (k["kind"] != "function" or n in ours)}
    uses = forbidden_uses(work, name, key["forbid"], others)
    uses = [use for use in uses if [use.word, use.text] not in key["allowed"]]
    if not uses:
        return None
    word, text, checks = min(uses, key=lambda use: use.checks)
    line = text[:150].replace("`", "")
    message = say(
        f"This question must be done without `{word}`, which this line uses: `{line}`",
        f"本题不能使用 `{word}`，而这一行用到了它：`{line}`",
    )
    seen = say(f"`{word}` in `{line}`", f"`{line}` 中用到了 `{word}`")
    # A check cannot reach the answer, unless the student copies what it prints.
    if checks and (key["kind"] == "function" or not work.is_typed(name)):
        note = say(f"Only checked with {seen}", f"{seen}，但只是用来验算")
        return replace(given, seen=given.seen or note)
    sets_it = text.startswith((f"{name} = ", "return "))
    return held("forbidden", key["points"], message, seen=seen, share=0 if sets_it else None)


def not_simulated(key: Key, answer: Answer, work: Work, pages: Sequence[Page]) -> Mark | None:
    """Held if no random numbers lie behind it, and it is the target or was merely typed."""
    name, ours, theirs = key["name"], numbers_in(key["expected"]), numbers_in(answer)
    if key["se"] is None or key.get("exact") or ours.shape != theirs.shape:
        return None
    generators = {name for page in pages for name in page.get("generators", [])}

    def draws(line: Line) -> bool:
        # The handout's own draws make the data; a function of its may be the simulation.
        if not (work.is_own(line) or isinstance(line.node, ast.FunctionDef)):
            return False
        calls = [node for node in ast.walk(line.node) if isinstance(node, ast.Call)]
        seeded = (
            called_name(c) in MAKERS or any(k.arg in SEEDS for k in c.keywords) for c in calls
        )
        shared = pages[line.cell].get("drew") and calls
        return bool(line.reads & generators or shared or any(seeded))

    if not work.behind(name) or any(map(draws, work.behind(name))):
        return None
    rounded = any(np.array_equal(ours.round(places), theirs) for places in range(12))
    near = np.abs(theirs - ours).max(initial=0) <= TOO_CLOSE * numbers_in(key["se"]).max()
    tried = any(draws(line) for line in work.lines if line.cell in work.exercise(name))
    if not (rounded or near or work.is_typed(name) and not tried):
        return None
    message = say(
        "This question asks for a simulation, but no random numbers lie behind this answer.",
        "本题要求做模拟，但这个答案不是由随机数算出的。",
    )
    value = describe(answer, 80)
    seen = say(f"`{value}` was not computed from random numbers", f"`{value}` 不是由随机数算出的")
    return held("not-simulated", key["points"], message, seen=seen, share=None if tried else 0)
