"""Marks as spreadsheets: our own, and the platform's exported sheet with one column filled in."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from statlib.datasets import read_cells
from statlib.text import say
from statlib_tools.grading.intake.roster import Roster, is_canvas, squeezed
from statlib_tools.grading.marks.gradebook import Gradebook
from statlib_tools.grading.marks.stored import Course, ExportedSheet
from statlib_tools.grading.wording import about_status

Value = str | float | None
# What Canvas and Blackboard add to an assignment's title.
TITLE_ENDING = re.compile(r"\s*[(（]\d+[)）]$|\s*(\[[^\]]*\])?\s*\|\d+$")
GRADE = ("grade", "成绩", "分数", "score", "得分")
MOST = ("maximumgrade", "最高成绩", "最高分")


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


@dataclass(frozen=True)
class Column:
    header: int  # the row of headings, from 0
    index: int
    out_of: float | None  # what the platform thinks the assignment is worth


def grade_column(path: Path, sheet: ExportedSheet, course: Course) -> Column:
    """The column for this assignment's totals. It is never guessed: it may be uploaded."""
    rows, header = read_cells(path).rows, sheet.header - 1
    headings = [heading.strip() for heading in rows[header]]
    titles = [squeezed(TITLE_ENDING.sub("", heading)) for heading in headings]
    on_platform = [i for i, heading in enumerate(headings) if TITLE_ENDING.search(heading)]
    wanted = course.column or course.name
    found = [i for i, heading in enumerate(headings) if heading == wanted]
    found = found or [i for i, title in enumerate(titles) if title == squeezed(wanted)]
    if not found and not course.column:
        found = [i for i, title in enumerate(titles) if title in GRADE]
        below = [rows[person.row - 1] for person in sheet.rows]
        if len(on_platform) == 1 and not any("".join(row[on_platform[0] :][:1]) for row in below):
            found = on_platform  # the only assignment there is, and not marked yet
        elif not found and not on_platform and not is_canvas(headings):
            return Column(header, max(map(len, rows)), None)
    if len(found) != 1:
        choices = "\n  ".join(headings[i] for i in on_platform or range(len(headings)))
        raise ValueError(
            say(
                f"Which column of the sheet is for {wanted}? "
                f"Give one of these with --column:\n  {choices}",
                f"成绩表的哪一列对应 {wanted}？请用 --column 指定下列之一：\n  {choices}",
            )
        )
    index, stated = found[0], re.findall(r"\[[^\]]*\]", headings[found[0]])
    for row in rows[header + 1 : header + 4]:
        if is_canvas(headings) and squeezed("".join(row[:1])) == "pointspossible":
            stated += row[index : index + 1]
        stated += [cell for title, cell in zip(titles, row, strict=False) if title in MOST]
    most = re.search(r"\d+([.,]\d+)?", " ".join(stated))
    return Column(header, index, float(most[0].replace(",", ".")) if most else None)


def sheet_rows(sheet: ExportedSheet, book: Gradebook) -> dict[str, int]:
    """Each student's row in the platform's sheet, from 0."""
    listed = Roster(sheet.rows)
    found = {student: listed.same_as(row.person) for student, row in book.rows.items()}
    return {student: person.row - 1 for student, person in found.items() if person}


def notices(sheet: ExportedSheet, book: Gradebook) -> list[tuple[str, str]]:
    path = book.store.state / sheet.file
    placed, name = sheet_rows(sheet, book), upload_name(path)
    absent = say(f"Has no row in {name}.", f"{name} 中没有这名学生。")
    found = [(s, absent) for s, row in book.rows.items() if s not in placed and row.on_roster]
    theirs = grade_column(path, sheet, book.course).out_of
    if theirs and theirs != (book.course.out_of or book.out_of):
        scale = say(
            f"The platform's column is out of {theirs:g}, and these marks are not. "
            f"To scale them, grade again with --out-of {theirs:g}.",
            f"平台上这一列的满分是 {theirs:g}，与本次作业不同。"
            f"如需换算，请加上 --out-of {theirs:g} 重新运行。",
        )
        found.append((name, scale))
    return found


def upload_name(path: Path) -> str:
    return "upload" + (".xlsx" if read_cells(path).encoding is None else path.suffix)


def fill_in(sheet: ExportedSheet, book: Gradebook) -> None:
    """Write the sheet again with the totals, and with all else as the platform had it."""
    path = book.store.state / sheet.file
    cells, column = read_cells(path), grade_column(path, sheet, book.course)
    rows = [list(row) for row in cells.rows]
    scale = (book.course.out_of or book.out_of) / (book.out_of or 1)
    changes: dict[int, Value] = {}
    if column.index >= len(rows[column.header]):
        changes[column.header] = book.course.name
        for row in filter(None, rows[column.header :]):
            row += [""] * (column.index + 1 - len(row))
    for student, index in sheet_rows(sheet, book).items():
        total, there = book.rows[student].total, rows[index][column.index :][:1]
        if total is not None and there != ["EX"]:  # Canvas's mark for excused
            changes[index] = round(total * scale, 2 if scale != 1 else 4)
    target = upload_name(path)
    if cells.encoding is None and path.suffix == ".xlsx":
        from openpyxl import load_workbook

        excel = load_workbook(path)
        for index, value in changes.items():
            excel[cells.sheet].cell(index + 1, column.index + 1, value)
        book.store.write_sheet(target, saved(excel))
        return
    comma = cells.delimiter == ";" and not any(
        re.fullmatch(r"\d+\.\d+", c) for r in rows for c in r
    )
    for index, value in changes.items():
        rows[index] += [""] * (column.index + 1 - len(rows[index]))
        text = as_text(value)
        rows[index][column.index] = (
            text.replace(".", ",") if comma and index > column.header else text
        )
    if cells.encoding is None:
        book.store.write_sheet(target, workbook(rows))
        return
    original = path.read_bytes().decode(cells.encoding)
    text = csv_text(
        rows,
        delimiter=cells.delimiter,
        lineterminator="\r\n" if "\r\n" in original else "\n",
        quoting=csv.QUOTE_ALL if original.startswith('"') else csv.QUOTE_MINIMAL,
    )
    book.store.write_sheet(target, text.encode(cells.encoding))
