"""An answer of the wrong form that holds the right numbers nonetheless."""

from collections import Counter

import numpy as np

from statlib.course.answers.records import Rules, Value
from statlib.course.answers.values import describe, leaves
from statlib.course.marking.faults import Fault
from statlib.course.marking.readings import numbers_in
from statlib.course.marking.tolerance import SHORT, Target
from statlib.course.marking.words import reworded
from statlib.text import say

HAYSTACK = 500  # among more numbers than this, the right one may be there by chance


@np.errstate(all="ignore")
def look_inside(fault: Fault, expected: Value, given: Value, rules: Rules) -> Fault:
    """The fault as it is, or a held one that says what was found."""
    found = np.sort(numbers_in(given))
    found = found[~np.isnan(found)]
    hits = _present(expected, found, rules)
    share = float(np.mean(hits)) if hits and found.size <= HAYSTACK + 10 * len(hits) else 0
    if share == 1 and found.size > len(hits) and fault.name != "labels":
        message = say(" The right value is in there.", "正确的值就在其中。")
        # Picking out whole numbers, or many rows, may have been the task.
        convincing = len(hits) <= SHORT and (numbers_in(expected) % 1).any()
        seen = say("Found in ", "见于 ") + f"`{describe(given, 80)}`"
        return Fault("inside", fault.message + message, 1 if convincing else None, seen)
    partly = fault.name == "labels" or sum(hits) == found.size
    if share == 1 or partly and len(hits) <= 4 * SHORT and share > max(fault.share or 0, 0.3):
        seen = say(
            f"{sum(hits)} of the {len(hits)} numbers are there, with other labels or layout",
            f"{len(hits)} 个数中有 {sum(hits)} 个正确，但形式或标签不同",
        )
        return Fault("layout", fault.message, share, seen)
    if given["type"] == "text" and (found.size or expected["type"] == "expression"):  # "sqrt(2)"
        return reworded(given, fault.message)
    return fault


def _present(expected: Value, found: np.ndarray, rules: Rules) -> list[bool]:
    """For each expected number, whether it is among those `found`, which are sorted."""
    hits: list[bool] = []
    unused = Counter(f"{number:z.10g}" for number in found)  # each can match only once
    for leaf in leaves(expected):
        if found.size and leaf["type"] in ("number", "array"):
            target = Target.of(leaf, rules)
            above = np.searchsorted(found, target.values).clip(max=found.size - 1)
            near = np.where(target.agrees(found[above]), found[above], found[(above - 1).clip(0)])
            known = ~np.isnan(target.values)
            for number, agrees in zip(near[known], target.agrees(near)[known], strict=True):
                digits = f"{number:z.10g}"
                hits.append(bool(agrees) and unused[digits] > 0)
                unused[digits] -= hits[-1]
    return hits
