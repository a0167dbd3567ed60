"""Data files that hold a solution or its answers."""

import ast
import io
import math
import re
import zipfile
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence, Set
from contextlib import suppress
from functools import partial
from itertools import permutations
from typing import NoReturn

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
from statlib.course.handout.file_parts import (
    MOST_COLUMNS,
    REMARKS,
    Part,
    idle_parts,
    numeric_columns,
    parts_of,
)
from statlib.course.handout.margins import SEARCHABLE
from statlib.course.handout.markup import SCHEME
from statlib.course.handout.passages import meant_lines
from statlib.course.handout.picks import answer_key, sides
from statlib.course.handout.quotations import quotes, solution_texts
from statlib.course.notebook.cells import AssignmentError, calls, keyword, new_cell, nodes, segment
from statlib.course.notebook.markers import hidden_names
from statlib.course.notebook.steps import Step, answering, steps_of
from statlib.text import say

MOST_FOR_DIGITS = 100_000
MOST_LONE = 12  # numbers with a label each; more are the rows of a table
MOST_IN_NOTES = 30  # numbers
LONG = 9  # digits
FEWEST_ROWS = 6
EXACT = 0.1  # standard errors: what rounding leaves of a zero
MARKER = re.compile(r"BEGIN[ _](SOLUTION|HIDDEN TESTS|MARK SCHEME)", re.I)
# Programs, documents and saved objects: an answer in one can be neither run nor told from the rest.
NOT_DATA = re.compile(
    r"\.(r|rmd|rnw|rhistory|qmd|ipynb|do|sas|sps|spv|m|mlx|jl|stan|sql|c|cpp|java|js|pyc"
    r"|docx?|odt|rtf|wps|pptx?|pdf|tex|html?|pkl|pickle|joblib|rds|rdata)$",
    re.I,
)
NOTES = (".txt", ".md", ".json", ".yml", ".yaml", ".toml", ".log")
VALUE = re.compile(r'": *("[^"]*"|\[[^][]*\])')  # in JSON
LABELLED = re.compile(r"""\b([^\W\d]\w*)["' ]*[=:,\t]+ *(-?[\d.]+)(?![\d.]|[, \t]+-?\d)""")


def refuse_leaking_files(
    files: Mapping[str, bytes], code: Sequence[str], keys: Mapping[str, Key]
) -> None:
    rest = "\n".join(code)  # without the list of files, it names those that are read
    for cell in code:
        for call in calls(cell, "Assignment"):
            if listed := keyword(call, "files"):
                meant = meant_lines(new_cell("code", cell))
                if listed.end_lineno in meant:
                    return
                shown = [
                    ast.literal_eval(e) for e in getattr(listed, "elts", []) if e.lineno in meant
                ]
                files = {path: data for path, data in files.items() if path not in shown}
                rest = rest.replace(segment(cell, listed), "[]", 1)
    strings = {n.value for n in nodes(rest) if isinstance(n, ast.Constant)}
    hidden = hidden_names(code)  # `fit.resid` names no column
    of_data = re.sub(r"(\w+)\.\w+", lambda found: "" if found[1] in hidden else found[0], rest)
    in_words = any(key["kind"] not in SEARCHABLE for key in keys.values())
    for path, data in files.items():
        columns = numeric_columns(path, data)
        is_notes = path.lower().endswith((*NOTES, ".py")) and not columns
        found = (
            _held_by(part, path.rpartition("/")[2] in rest, is_notes, steps_of(code), keys)
            for part in parts_of(data, rest)
        )
        held = next(filter(None, found), [])
        for column in _fitted_columns(columns, of_data):
            held.append(
                say(
                    f"means, fitted values or residuals ({column})",
                    f"均值、拟合值或残差（{column}）",
                )
            )
        for idle in idle_parts(data, rest):
            held.append(say(f"the unused {idle}", f"没有用到的 {idle}"))
        if held:
            _refuse(path, say("; ", "、").join(held))
        if path not in strings:  # what the notebook reads is data, whatever its form
            _refuse_unreadable(path, data, notes_too=in_words and not columns)


def _held_by(
    part: Part, is_named: bool, is_notes: bool, steps: Sequence[Step], keys: Mapping[str, Key]
) -> list[str]:
    """What a part of a file gives away, in words for the teacher."""
    computed = {  # and not merely picked out of the data
        name
        for name, step in answering(steps).items()
        if any(isinstance(n, ast.Add | ast.Sub | ast.Mult | ast.Div) for n in ast.walk(step.node))
    }
    start, is_read = part.text[:MOST_FOR_DIGITS], is_named and part.opened
    remarks, held = part.name == REMARKS or is_notes and not is_read, []
    search = partial(_answers_in, start, keys, computed, is_read, part.opened and not remarks)
    for name, number in search(suspect=remarks or any(search(suspect=False))):
        where = ", ".join(
            filter(None, [part.name, "" if remarks else _heading(start, number), number])
        )
        held.append(say(f"the answer to {name} ({where})", f" {name} 的答案（{where}）"))
    if not held and (
        MARKER.search(part.text)
        or any(quotes(part.text, solution) for solution in solution_texts(steps, keys))
        or answer_key(start.splitlines(), keys)
        or (remarks and SCHEME.search(start))
    ):
        held.append(say("a solution or an answer", "解答或答案"))
    return held


def _refuse(path: str, what: str) -> NoReturn:
    raise AssignmentError(
        say(
            f"files= hands out {path}, which holds {what}. Take that out of the file or, "
            f'if it is meant for students, put "{path}" on a line of its own in the list and end '
            "that line with # SHOW.",
            f"files= 会把 {path} 发给学生，其中含有{what}。请把它从文件中删去；"
            f'如果本来就要发给学生，请把 "{path}" 在列表中单独写成一行，并在行末加上 # SHOW。',
        )
    )


def _refuse_unreadable(path: str, data: bytes, notes_too: bool) -> None:
    """No search finds an answer in words, so with such a question, notes cannot be checked."""
    names = [path]
    with suppress(Exception), zipfile.ZipFile(io.BytesIO(data)) as archive:
        names += [f"{path}/{member}" for member in archive.namelist()]
    unread = (n for n in names if NOT_DATA.search(n) or notes_too and n.lower().endswith(NOTES))
    if name := next(unread, None):
        raise AssignmentError(
            say(
                f"files= hands out {name}, which your code does not read and which cannot be "
                "checked in full. Take it off the list or, if you have read it and it is for "
                f'students, put "{path}" on a line of its own in the list and end that line with '
                "# SHOW.",
                f"files= 会把 {name} 发给学生。你的代码没有读取它，自动检查不能确保其中没有答案。"
                f'请把它从列表中删去；如果你已确认可以发给学生，请把 "{path}" 在列表中'
                "单独写成一行，并在行末加上 # SHOW。",
            )
        )


def _fitted_columns(columns: Mapping[str, np.ndarray], code: str) -> Iterator[str]:
    """Those that the code never names and that least squares split off another column.

    Whatever the model, fitted values and residuals are uncorrelated, and the latter have mean 0.
    """
    for name, whole in permutations(columns, 2):
        parts = np.array([columns[name], columns[whole] - columns[name]])
        parts = parts[:, np.isfinite(parts).all(axis=0)]
        if parts.shape[1] < FEWEST_ROWS or not (spread := parts.std(axis=1)).all():
            continue
        zeros = abs(np.corrcoef(parts)[0, 1]), min(abs(parts.mean(axis=1)) / spread)
        named = re.search(rf"""[."'~+*:] *{re.escape(name)}(?![\w(])""", code)
        if max(zeros) * parts.shape[1] ** 0.5 < EXACT and not named:
            yield name


def _heading(text: str, number: str) -> str:
    """That of the column in which the number stands, if the text is a table."""
    rows = [re.split(r"[,;\t]", row) for row in text.splitlines()]
    pairs = (pair for row in rows[1:] for pair in zip(rows[0], row, strict=False))
    return next((head[:40] for head, entry in pairs if entry.strip(" -") == number), "")


def _answers_in(
    text: str,
    keys: Mapping[str, Key],
    computed: Set[str],
    is_read: bool,
    is_data: bool,
    suspect: bool,
) -> Iterator[tuple[str, str]]:
    """Data hold their own maximum, and numbers near their mean: the digits alone show little.

    A sheet that nothing opens is not data, so there a round answer counts too. In a short text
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
        answer = [number for number in column if unrounded(number) or not is_data]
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
