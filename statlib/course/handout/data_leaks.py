"""Data files that hold a solution or its answers."""

import ast
import io
import math
import re
import zipfile
from collections import Counter
from collections.abc import Mapping, Sequence, Set
from contextlib import suppress
from itertools import permutations
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NoReturn
from warnings import catch_warnings

import numpy as np

from statlib.course.answers.records import Key
from statlib.course.handout.digits import (
    Typed,
    quoted,
    runs_of,
    secret_numbers,
    typed_in,
    unrounded,
)
from statlib.course.handout.markup import SCHEME
from statlib.course.handout.passages import meant_lines
from statlib.course.handout.picks import answer_key
from statlib.course.handout.quotations import quotes, solution_texts
from statlib.course.notebook.cells import AssignmentError, calls, keyword, new_cell, nodes, segment
from statlib.course.notebook.steps import answering, steps_of
from statlib.text import say

MOST_BYTES = 5_000_000  # of a file, or of each member of a zip, that are searched for a solution
MOST_FOR_DIGITS = 100_000
MOST_MEMBERS = 200
MOST_ROWS = 5000
MOST_COLUMNS = 50
MOST_LONE = 12  # numbers with a label each; more are the rows of a table
LONG = 9  # digits
FEWEST_ROWS = 6
EXACT = 0.1  # standard errors: what rounding leaves of a zero
MARKER = re.compile(r"BEGIN[ _](SOLUTION|HIDDEN TESTS|MARK SCHEME)", re.I)
# Programs and documents: an answer in one can be neither run nor told from the rest.
NOT_DATA = re.compile(
    r"\.(r|rmd|rnw|rhistory|qmd|ipynb|do|sas|sps|spv|m|mlx|jl|stan|sql|c|cpp|java|js|pyc"
    r"|docx?|odt|rtf|wps|pptx?|pdf|tex|html?)$",
    re.I,
)
NOTES = (".txt", ".md")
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
    steps = steps_of(code)
    solutions = solution_texts(steps, keys)
    computed = {  # and not merely picked out of the data
        name
        for name, step in answering(steps).items()
        if any(isinstance(n, ast.Add | ast.Sub | ast.Mult | ast.Div) for n in ast.walk(step.node))
    }
    strings = {n.value for n in nodes(rest) if isinstance(n, ast.Constant)}
    for path, data in files.items():
        for index, (sheet, text) in enumerate(_texts(data)):
            opened = (
                index == 0 or not sheet or sheet in rest or re.search(r"sheet_name=[\dN]", rest)
            )
            is_read = path.rpartition("/")[2] in rest and bool(opened)
            start = text[:MOST_FOR_DIGITS]
            if found := _answer_in(start, keys, computed, is_read, bool(opened)):
                name, number = found
                where = ", ".join(filter(None, [sheet, _heading(start, number), number.text]))
                what = say(f"the answer to {name} ({where})", f" {name} 的答案（{where}）")
            elif (
                MARKER.search(text)
                or any(quotes(text, solution) for solution in solutions)
                or answer_key(start.splitlines(), keys)
                or (path.lower().endswith(NOTES) and not is_read and SCHEME.search(start))
            ):
                what = say("a solution or an answer", "解答或答案")
            else:
                continue
            _refuse(path, what)
        if column := _fitted_column(path, data, rest):
            what = say("fitted values or residuals ({})", "拟合值或残差（{}）")
            _refuse(path, what.format(column))
        if path not in strings:  # what the notebook reads is data, whatever its form
            _refuse_unreadable(path, data)


def _refuse(path: str, what: str) -> NoReturn:
    raise AssignmentError(
        say(
            f"files= hands out {path}, which holds {what}. Take that out of the file or, "
            "if it is meant for students, end the files= line with # SHOW.",
            f"files= 会把 {path} 发给学生，其中含有{what}。请把它从文件中删去；"
            "如果本来就要发给学生，请在 files= 所在行的行末加上 # SHOW。",
        )
    )


def _refuse_unreadable(path: str, data: bytes) -> None:
    names = [path]
    with suppress(Exception), zipfile.ZipFile(io.BytesIO(data)) as archive:
        names += [f"{path}/{member}" for member in archive.namelist()]
    if name := next(filter(NOT_DATA.search, names), None):
        raise AssignmentError(
            say(
                f"files= hands out {name}, a program or document that cannot be checked for "
                "answers. Take it off the list or, if you have read it and it is for students, put "
                f'"{path}" on a line of its own in the list and end that line with # SHOW.',
                f"files= 会把 {name} 发给学生，而这类程序或文档无法自动检查是否含有答案。"
                f'请把它从列表中删去；如果你已确认可以发给学生，请把 "{path}" 在列表中'
                "单独写成一行，并在行末加上 # SHOW。",
            )
        )


def _fitted_column(path: str, data: bytes, code: str) -> str:
    """The first that the code never names and that least squares split off another column.

    Whatever the model, fitted values and residuals are uncorrelated, and the latter have mean 0.
    """
    columns = _numeric_columns(path, data)
    for name, whole in permutations(columns, 2):
        parts = np.array([columns[name], columns[whole] - columns[name]])
        parts = parts[:, np.isfinite(parts).all(axis=0)]
        if parts.shape[1] < FEWEST_ROWS or not (spread := parts.std(axis=1)).all():
            continue
        zeros = abs(np.corrcoef(parts)[0, 1]), min(abs(parts.mean(axis=1)) / spread)
        named = re.search(rf"""[."'~+*:] *{re.escape(name)}(?![\w(])""", code)
        if max(zeros) * parts.shape[1] ** 0.5 < EXACT and not named:
            return name
    return ""


def _numeric_columns(path: str, data: bytes) -> dict[str, np.ndarray]:
    """None, if the file is large or is not a table."""
    from statlib.datasets import read_table

    if len(data) > MOST_BYTES:
        return {}
    with suppress(ValueError), TemporaryDirectory() as folder, catch_warnings(action="ignore"):
        (copy := Path(folder, Path(path).name)).write_bytes(data)
        table = read_table(copy).select_dtypes("number").iloc[:, :MOST_COLUMNS]
        return {str(name): column.to_numpy(float) for name, column in table.items()}
    return {}


def _heading(text: str, number: Typed) -> str:
    """That of the column in which the number stands, if the text is a table."""
    rows = [re.split(r"[,;\t]", row) for row in text.splitlines()]
    pairs = (pair for row in rows[1:] for pair in zip(rows[0], row, strict=False))
    return next((head[:40] for head, entry in pairs if entry.strip(" -") == number.text), "")


def _texts(data: bytes) -> list[tuple[str, str]]:
    """A file as text, the members of a zip, and each sheet of a workbook by name, as rows."""
    from python_calamine import CalamineWorkbook

    contents, zipped = [data[:MOST_BYTES]], False
    with suppress(Exception), zipfile.ZipFile(io.BytesIO(data)) as archive:  # most are not zips
        members = archive.infolist()[:MOST_MEMBERS]
        contents = [archive.open(member).read(MOST_BYTES) for member in members]
        zipped = True
    arrays = []
    for content in contents:
        with suppress(Exception):  # most are not NumPy's either
            arrays.append(("", str(np.load(io.BytesIO(content)).ravel()[:MOST_ROWS].tolist())))
    text = b" ".join(contents).replace(b"\0", b"").decode(errors="replace")
    sheets = []
    with suppress(Exception):  # nor workbooks
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for name in book.sheet_names:
            rows = book.get_sheet_by_name(name, load_merged_cells=False).to_python(nrows=MOST_ROWS)
            sheets.append((name, "\n".join(",".join(map(str, row)) for row in rows)))
    return arrays or [*sheets, ("", re.sub(r"<[^<>]*>", " ", text) if zipped else text)]


def _answer_in(
    text: str, keys: Mapping[str, Key], computed: Set[str], is_read: bool, is_data: bool
) -> tuple[str, Typed] | None:
    """Data hold their own maximum, and numbers near their mean: the digits alone show little.

    A sheet that nothing opens is not data, so there a round answer counts too.
    """
    typed = list(typed_in(text))
    digits = max(3, 2.4 + math.log10(len(typed) or 1))
    rows = [max(t.digits for t in row) for line in text.splitlines() if (row := [*typed_in(line)])]
    # Long numbers that fill no column are results, not readings.
    unlabelled = LONG if sum(most >= LONG for most in rows) < 0.75 * len(rows) else math.inf
    pairs = LABELLED.findall(text)  # a label that is used once heads no column
    uses = Counter(label for label, _ in pairs)
    lone = [t for label, number in pairs if uses[label] == 1 for t in typed_in(number)]
    for name, key in keys.items():
        column = secret_numbers(key)
        answer = [number for number in column if unrounded(number) or not is_data]
        telling = len(answer) > 1 or name in computed and len(column) > 2
        for run in runs_of(column, typed, MOST_COLUMNS) if telling else ():
            if sum(entry.digits for entry in run) >= 10:
                return name, run[0]
        named = re.search(rf"\b{name}\b", text)
        beside = re.findall(rf"\b{name}\b[\"' ]*[=:,\t] *\S+", text)
        if number := (
            quoted(answer, typed, digits if named else unlabelled if is_read else digits + 1)
            or quoted(answer, lone if len(lone) <= MOST_LONE else [], 3 + (len(lone) > 4))
            or quoted(column, list(typed_in(" ".join(beside))), 2)
        ):
            return name, number
    return None
