"""Marks as spreadsheets of our own."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from typing import Any

from statlib_tools.grading.marks.gradebook import Gradebook
from statlib_tools.grading.wording import about_status

Value = str | float | None


def number(value: float | None) -> str:
    return "" if value is None else f"{round(value, 4):.10g}"


def as_text(value: Value) -> str:
    """A CSV field that a spreadsheet will not run as a formula."""
    if not isinstance(value, str):
        return number(value)
    return f"'{value}" if re.match(r"\s*[=+\-@]", value) else value


def csv_text(rows: Iterable[Sequence[str]], **dialect: Any) -> str:
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def workbook(rows: Iterable[Sequence[Value]]) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    book = Workbook()
    sheet = book.worksheets[0]
    for row in rows:
        sheet.append([ILLEGAL_CHARACTERS_RE.sub("", v) if isinstance(v, str) else v for v in row])
    for column in sheet.columns:
        texts = [cell for cell in column if isinstance(cell.value, str)]
        for cell in texts:
            cell.data_type, cell.number_format = "s", "@"  # never a formula; zeros stay
        widest = max((len(str(cell.value).encode()) for cell in texts), default=0)
        sheet.column_dimensions[column[0].column_letter].width = min(max(widest + 2, 8), 50)
    sheet.freeze_panes = "B2"
    return saved(book)


def saved(book: Any) -> bytes:
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def write_grades(book: Gradebook) -> None:
    # `student` and `total` always mean the same; otherwise a question keeps its name.
    questions = [f"{q} (question)" if q in ("student", "total") else q for q in book.questions]
    others = ["name", "status", "late", "submitted", "notes"]
    table: list[list[Value]] = [
        [
            "student",
            *questions,
            "total",
            *(f"{o} (student)" if o in questions else o for o in others),
        ]
    ]
    for row in book.rows.values():
        about = [row.person.name, about_status(row.status), row.late, row.submitted]
        notes = " ".join(row.notices())
        table.append([row.student, *map(row.points, book.questions), row.total, *about, notes])
    text = csv_text([as_text(value) for value in row] for row in table)
    # Without the mark at its start, Excel reads a file in the system's own code page.
    book.store.write_sheet("grades.csv", text.encode("ascii" if text.isascii() else "utf-8-sig"))
    book.store.write_sheet("grades.xlsx", workbook(table))
