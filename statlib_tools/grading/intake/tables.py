"""Find the class in a teacher's file: which worksheet holds it, and under which row."""

import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from statlib.datasets import read_cells
from statlib.text import say

MOST_TITLE_ROWS = 200
ID = re.compile(r"[!-~]{0,60}[\d@][!-~]{0,60}")


@dataclass(frozen=True)
class Table:
    rows: list[list[str]]  # all of them, as they stand
    header: int  # the row of headings, from 1
    worksheet: str | None


@contextmanager
def for_a_teacher(path: Path) -> Iterator[None]:
    """The readers advise options of their own, such as `encoding=`, which no command has."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield
    except ValueError as error:
        message = str(error).removeprefix(path.name).lstrip(":： ")
        if option := re.search(r"\b(encoding|footer)=", message):
            cause = re.split(r"(?<=\.) (?=Save|Delete)|(?<=。)(?=请)", message)[0]
            cures = {
                "encoding": say(
                    " Open it in a spreadsheet program and save it as .xlsx or CSV UTF-8.",
                    "请用电子表格软件打开，另存为 .xlsx 或 CSV UTF-8。",
                ),
                "footer": say(" Delete that row.", "请删去这一行。"),
            }
            message = cause + cures[option[1]]
        raise ValueError(f"{path}{say(': ', '：')}{message}") from None


def shown_worksheets(path: Path) -> list[str]:
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    with path.open("rb") as file:
        sheets = CalamineWorkbook.from_filelike(file).sheets_metadata
    return [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]


def header_in(rows: list[list[str]], known: Callable[[list[str]], set[int]]) -> int | None:
    """The first row with the most known headings, from 1; of a header in tiers, the lowest."""
    places = [known(row) for row in rows[:MOST_TITLE_ROWS]]
    if not any(places):
        return None
    best = max(range(len(places)), key=lambda i: len(places[i]))
    while places[best + 1 : best + 2] == [places[best]]:
        best += 1
    below = (row for row in rows[best + 1 :] if not known(row))
    has_students = any("".join(row[i : i + 1]).strip() for row in below for i in places[best])
    return best + 1 if has_students else None


def has_ids(table: Table, known: Callable[[list[str]], set[int]]) -> bool:
    places = known(table.rows[table.header - 1])
    cells = (cell for row in table.rows[table.header :] for i in places for cell in row[i : i + 1])
    return any(ID.fullmatch(cell.strip()) for cell in cells)


def find_table(path: Path, known: Callable[[list[str]], set[int]]) -> Table:
    """`known` gives the places of a class list's headings in a row, if it has one for an id."""
    with for_a_teacher(path):
        first = read_cells(path)
        others = (
            [name for name in shown_worksheets(path) if name != first.sheet] if first.sheet else []
        )
        sheets = [first, *(read_cells(path, sheet=name) for name in others)]
    tables = [Table(s.rows, row, s.sheet) for s in sheets if (row := header_in(s.rows, known))]
    # A sheet of notes may explain the same headings, with no ids under them.
    tables = [table for table in tables if has_ids(table, known)] or tables
    if len(tables) > 1:
        names = ", ".join(str(table.worksheet) for table in tables)
        raise ValueError(
            say(
                f"{path} lists students on several worksheets: {names}. "
                "Hide all but one, or save that one as a file of its own.",
                f"{path} 中有多个工作表列有学生：{names}。"
                "请只留一个并隐藏其余的，或把要用的那个另存为单独的文件。",
            )
        )
    top = next((number for number, row in enumerate(first.rows, 1) if any(row)), 0)
    return tables[0] if tables else Table(first.rows, top, first.sheet)
