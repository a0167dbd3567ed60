"""A number of the working may be typed in, correctly rounded, as 1.96 is for a normal quantile.

The solution is run again with that number in place of its own. An answer that then agrees has no
other error.
"""

import ast
from collections.abc import Callable, Collection, Iterator
from decimal import Decimal, InvalidOperation
from typing import Any

import numpy as np

from statlib.course.answers.records import Answer, Key, Mark
from statlib.course.marking.held import held
from statlib.course.marking.mark import mark
from statlib.course.marking.readings import numbers_in
from statlib.course.marking.tolerance import ENOUGH_DIGITS, SHORT, is_stated
from statlib.course.notebook.work import Work
from statlib.course.solution.rounding_error import filtered
from statlib.text import say

Typed = tuple[tuple[float, float], ...]  # each decimal, and the unit of its last place


def typed_in(key: Key, work: Work) -> Typed:
    """The student's own decimals behind an answer, unless the teacher has set its tolerance."""
    name = key["name"]
    if is_stated(key) or not numbers_in(key["expected"]).size or not work.calculates(name):
        return ()
    ours = {x for line in work.solution.behind(name) for x in line.gist}
    found = {
        (float(decimal), 10.0 ** (decimal.adjusted() + 1 - len(decimal.as_tuple().digits)))
        for line in work.behind(name)
        for decimal in _decimals(line.node, work.code[line.cell])
        if len(decimal.as_tuple().digits) >= ENOUGH_DIGITS.start
    }
    return tuple(sorted((x, unit) for x, unit in found if x not in ours))


def _decimals(statement: ast.stmt, source: str) -> Iterator[Decimal]:
    """As they are written, since 2.10 has a digit more than 2.1."""
    for node in ast.walk(statement):
        match node:
            case ast.Constant(float(number)) if 1e-300 < number < 1e300:
                try:
                    written = Decimal(ast.get_source_segment(source, node) or "")
                except (InvalidOperation, IndexError, UnicodeError):  # the cell is not all Python
                    written = Decimal(0)
                yield written if written == Decimal(repr(number)) else Decimal(repr(number))


def rounding(cells: Collection[str], typed: Typed) -> list[str]:
    """The cells, with each intermediate result that rounds to a typed decimal replaced by it."""
    hook = f"__import__('sys').modules[{__name__!r}].rounder({typed!r})"
    return [filtered(cell, "_typed", hook) for cell in cells]


def rounder(typed: Typed) -> Callable[[Any], Any]:
    """
    >>> [rounder(((1.96, 0.01),))(x) for x in (-1.959964, 1.9842, "1.959")]
    [-1.96, 1.9842, '1.959']
    """

    def rounded(value: Any) -> Any:
        if isinstance(value, float):
            for number, unit in typed:
                if abs(abs(value) - number) <= unit / 2:
                    return type(value)(number if value > 0 else -number)
        elif type(value) is np.ndarray and value.dtype == float and 0 < value.size <= SHORT:
            # Such as a pair of quantiles. In data, one entry may be close by chance.
            entries = np.reshape([rounded(x) for x in value.flat], value.shape)
            return entries if (np.abs(entries - value) > 0).all() else value
        return value

    return rounded


def is_listed(key: Key, given: Mark) -> bool:
    return any(known["name"] == given.mistake for known in key["mistakes"])


def forgiven(exact: Mark, key: Key | None, answer: Answer) -> Mark:
    """The mark against a `key` made with the typed decimals, if they explain the answer."""
    if not key:
        return exact
    second = mark(key, answer)
    if second.status != "right":
        return second if is_listed(key, second) else exact
    for known in key["mistakes"]:  # rounding may hide the difference that the question is about
        if mark(key | {"expected": known["value"], "also": []}, answer).status == "right":
            return exact
    if exact.status == "pending":
        return second
    seen = say(
        "Right but for a rounded number in the working, which moves the result far",
        "只因中途用了舍入后的数，结果就偏差较大",
    )
    message = seen + say(". Keep more digits.", "。请多保留几位。")
    return held("near-miss", exact.out_of, message, seen=seen, share=0.5)
