"""Which of a file's numbers are results, and not data that match one by chance."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Set
from itertools import permutations

import numpy as np

from statlib.course.answers.records import Key
from statlib.course.handout.digits import (
    MOST_NEAR,
    Typed,
    quoted,
    runs_of,
    secret_numbers,
    typed_in,
    unrounded,
)
from statlib.course.handout.file_parts import MOST_COLUMNS
from statlib.course.handout.picks import sides

MOST_LONE = 12  # numbers with a label each; more are the rows of a table
MOST_IN_NOTES = 30  # numbers
LONG = 9  # digits
FEWEST_ROWS = 6
EXACT = 0.1  # standard errors: what rounding leaves of a zero
VALUE = re.compile(r'": *("[^"]*"|\[[^][]*\])')  # in JSON
LABELLED = re.compile(r"""\b([^\W\d]\w*)["' ]*[=:,\t]+ *(-?[\d.]+)(?![\d.]|[, \t]+-?\d)""")


def fitted_columns(columns: Mapping[str, np.ndarray], code: str) -> Iterator[str]:
    """Those that the code never names and that least squares split off another column.

    Whatever the model, fitted values and residuals are uncorrelated, and the latter have mean 0.
    """
    named = {n for n in columns if re.search(rf"""[."'~+*:] *{re.escape(n)}(?![\w(])""", code)}
    for name, whole in (pair for pair in permutations(columns, 2) if pair[0] not in named):
        parts = np.array([columns[name], columns[whole] - columns[name]])
        parts = parts[:, np.isfinite(parts).all(axis=0)]
        if parts.shape[1] < FEWEST_ROWS or not (spread := parts.std(axis=1)).all():
            continue
        zeros = abs(np.corrcoef(parts)[0, 1]), min(abs(parts.mean(axis=1)) / spread)
        if max(zeros) * parts.shape[1] ** 0.5 < EXACT:
            yield name


def answers_in(
    text: str,
    keys: Mapping[str, Key],
    computed: Set[str],
    is_read: bool,
    suspect: bool,
) -> Iterator[tuple[str, str]]:
    """Data hold their own maximum, and numbers near their mean: the digits alone show little.

    What nothing reads is not data, so there a round answer counts too. In a short text
    that is `suspect`, as notes are or what holds one answer already, two digits are enough.
    """
    typed = list(typed_in(text))
    digits = max(3, 2.4 + math.log10(len(typed) or 1))
    rows = [max(t.digits for t in row) for line in text.splitlines() if (row := [*typed_in(line)])]
    pairs = LABELLED.findall(text)  # a label that is used once heads no column
    uses = Counter(label for label, _ in pairs)
    lone = [t for label, number in pairs if uses[label] == 1 for t in typed_in(number)]
    few = typed if suspect and len(typed) <= MOST_IN_NOTES else []
    values = {word.lower() for found in VALUE.findall(text) for word in found.split('"')[1::2]}
    for name, key in keys.items():
        column = secret_numbers(key)
        answer = [number for number in column if unrounded(number) or not is_read]
        telling = len(answer) > 1 or name in computed and len(column) > 2
        runs = runs_of(column, typed, MOST_COLUMNS) if telling else ()
        named = re.search(rf"\b{name}\b", text)
        beside = re.findall(rf"\b{name}\b[\"' ]*[=:,\t] *\S+", text)
        right, wrong = sides(key)
        if number := (
            next((run[0] for run in runs if sum(entry.digits for entry in run) >= 10), None)
            or quoted(answer, typed, digits if named else math.inf if is_read else digits + 1)
            or quoted(answer, [*_strays(answer, typed, rows)], 3)
            or quoted(answer, lone if len(lone) <= MOST_LONE else [], 3 + (len(lone) > 4))
            or (None if is_read else _all_among(column, typed))
            or quoted(column, [t for t in few if t.margin < 0.5], 2)
            or quoted(column, list(typed_in(" ".join(beside))), 2)
        ):
            yield name, number.text
        elif wrong and values & (right | wrong) == right:
            yield name, ", ".join(sorted(right))


def _all_among(answer: list[float], typed: list[Typed]) -> Typed | None:
    """A small table that was saved has all its entries, in some order, and little else."""
    if len({*answer}) < 4 or len(typed) > 1.5 * len(answer):
        return None
    found = [
        next((t for t in typed if t.rounds(n) and t.digits > 1 or t.size == n), None)
        for n in answer
    ]
    return found[0] if all(found) else None


def _strays(answer: list[float], typed: list[Typed], rows: list[int]) -> Iterator[Typed]:
    """The matches that are no readings. `rows` has the most digits of a number in each row.

    A number with so few neighbours of its precision seldom matches by chance. A maximum matches
    exactly, but has no more digits than the rest of its column.
    """
    for match in {t for t in typed if any(map(t.rounds, answer))}:
        alike = [t.size for t in typed if t.margin == match.margin]
        near = sum(abs(size - match.size) < 1e4 * match.margin for size in alike)
        exact = any(map(match._replace(margin=0).rounds, answer))
        as_long = sum(most >= min(match.digits, LONG) - 2 for most in rows)
        lone = len(alike) == 1 or match.digits > 3 and near <= MOST_NEAR + 1
        if lone and not (exact and as_long >= 0.75 * len(rows)):
            yield match
