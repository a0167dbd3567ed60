"""Data files that hold a solution or its answers."""

import ast
import io
import re
import zipfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import NoReturn

from statlib.course.answers.records import Key
from statlib.course.handout.digits import is_round, secret_numbers
from statlib.course.handout.file_answers import answers_in, fitted_columns
from statlib.course.handout.file_parts import REMARKS, Part, idle_parts, numeric_columns, parts_of
from statlib.course.handout.margins import SEARCHABLE
from statlib.course.handout.markup import SCHEME
from statlib.course.handout.passages import meant_lines
from statlib.course.handout.picks import answer_key
from statlib.course.handout.quotations import quotes, solution_texts
from statlib.course.notebook.cells import AssignmentError, calls, keyword, new_cell, nodes, segment
from statlib.course.notebook.markers import hidden_names
from statlib.course.notebook.steps import Step, answering, steps_of
from statlib.text import say

MOST_FOR_DIGITS = 100_000
MARKER = re.compile(r"BEGIN[ _](SOLUTION|HIDDEN TESTS|MARK SCHEME)", re.I)
# Programs, documents and saved objects: an answer in one can be neither run nor told from the rest.
NOT_DATA = re.compile(
    r"\.(r|rmd|rnw|rhistory|qmd|ipynb|do|sas|sps|spv|m|mlx|jl|stan|sql|c|cpp|java|js|pyc"
    r"|docx?|odt|rtf|wps|pptx?|pdf|tex|html?|pkl|pickle|joblib|rds|rdata)$",
    re.I,
)
NOTES = (".txt", ".md", ".json", ".yml", ".yaml", ".toml", ".log")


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
    read = {str(n.value).rpartition("/")[2] for n in nodes(rest) if isinstance(n, ast.Constant)}
    hidden = hidden_names(code)  # `fit.resid` names no column
    of_data = re.sub(r"(\w+)\.\w+", lambda found: "" if found[1] in hidden else found[0], rest)
    elusive = not all(map(_can_be_found, keys.values()))
    for path, data in files.items():
        columns, name = numeric_columns(path, data), path.rpartition("/")[2]
        is_notes = path.lower().endswith((*NOTES, ".py")) and not columns
        found = (
            _held_by(part, name in rest, is_notes, steps_of(code), keys)
            for part in parts_of(data, rest)
        )
        held = next(filter(None, found), [])
        for column in fitted_columns(columns, of_data):
            what = say("means, fitted values or residuals ({})", "均值、拟合值或残差（{}）")
            held.append(what.format(column))
        for idle in idle_parts(data, rest):
            held.append(say(f"the unused {idle}", f"没有用到的 {idle}"))
        if held:
            _refuse(path, say("; ", "、").join(held))
        if name not in read:  # what the notebook reads is data, whatever its form
            _refuse_unreadable(path, data, notes_too=elusive and not columns)


def _can_be_found(key: Key) -> bool:
    """Whether a search would know it: not if it is in words, or a count with two digits."""
    short = key["kind"] == "number" and any(map(is_round, secret_numbers(key)))
    return key["kind"] in SEARCHABLE and not short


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
    search = partial(answers_in, start, keys, computed, is_read)
    for name, number in search(suspect=True) if remarks or any(search(suspect=False)) else ():
        heading = "" if remarks else _heading(start, number)
        where = ", ".join(filter(None, [part.name, heading, number]))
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


def _heading(text: str, number: str) -> str:
    """That of the column in which the number stands, if the text is a table."""
    rows = [re.split(r"[,;\t]", row) for row in text.splitlines()]
    pairs = (pair for row in rows[1:] for pair in zip(rows[0], row, strict=False))
    return next((head[:40] for head, entry in pairs if entry.strip(" -") == number), "")
