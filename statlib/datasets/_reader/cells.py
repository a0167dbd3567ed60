"""From a file to rows of text: delimited text, or a sheet of a workbook."""

import codecs
import csv
import io
import re
import warnings
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any

from statlib._base.checks import refusal
from statlib.datasets._reader.decoding import decode
from statlib.text import say

MAX_BYTES = 60_000_000
MAX_UNPACKED_BYTES = 300_000_000
MAX_CELLS = 30_000_000
MAX_SHEET_CELLS = 5_000_000
MAX_COLUMNS = 16_384
SAMPLE_ROWS = 200  # enough to see how a table is laid out
WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
STORED = "\v"  # follows a workbook's own numbers, whose mark is a point whatever typed ones have
STYLES_OR_SHEET = r"xl/(styles|worksheets/[^/]+)\.xml"
# What calamine does not report: a format with leading zeros, and a formula that was never computed.
UNSEEN = rb'formatCode="00', rb'<f>(?<!"str"><f>)[^<]*</f>(<v ?/>|<v></v>)?</c>'


@dataclass(frozen=True)
class Cells:
    """Every row of a file as it stands. A workbook has a sheet, and no encoding or delimiter."""

    rows: list[list[str]]
    encoding: str | None = None
    delimiter: str | None = None
    sheet: str | None = None


@dataclass(frozen=True)
class Source:
    """A file as delimited text in UTF-8. A workbook's sheet is written out with commas."""

    data: bytes
    delimiter: str = ","
    encoding: str | None = None
    sheet: str | None = None

    def lines(self) -> Iterator[str]:
        return io.TextIOWrapper(io.BytesIO(self.data), "utf-8", newline="")

    def reader(self) -> Any:
        return csv.reader(
            self.lines(), delimiter=self.delimiter, skipinitialspace=True, strict=True
        )

    def rows(self) -> Iterator[list[str]]:
        done = 0
        try:
            for row in self.reader():
                yield row
                done += 1
        except csv.Error as error:
            raise refusal(
                f"Row {done + 1} has a stray or unclosed quotation mark, "
                f"or a cell that is too long ({error}).",
                f"第 {done + 1} 行有多余或未闭合的引号，或有过长的单元格（{error}）。",
            ) from None


def read_cells(
    path: str | PathLike[str],
    *,
    sheet: str | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
) -> Cells:
    """The cells of a CSV or Excel file as text, with titles, blanks and spaces left in."""
    source = open_source(path, sheet, encoding, delimiter)
    rows = [[cell.removesuffix(STORED) for cell in row] for row in source.rows()]
    return Cells(rows, source.encoding, source.encoding and source.delimiter, source.sheet)


def open_source(
    path: str | PathLike[str], sheet: str | None, encoding: str | None, delimiter: str | None
) -> Source:
    path = Path(path).expanduser()
    if not path.is_file():
        where = path.absolute()
        raise FileNotFoundError(say(f"There is no file at {where}.", f"找不到文件 {where}。"))
    limit(path.stat().st_size, MAX_BYTES, say("bytes", "字节"))
    data = path.read_bytes()
    # The contents decide, since platforms often give a text file the name of a workbook.
    if data.startswith(WORKBOOK_SIGNATURES):
        return _worksheet(data, sheet)
    try:
        text, encoding = decode(data, encoding)
    except ValueError:
        _require_plain_text(data.decode("latin-1"))
        raise
    _require_plain_text(text)
    if hint := re.match(r'"?sep=(.)"?[\r\n]', text):
        delimiter = delimiter or hint[1]
    # In a .csv file, spaces are parts of names unless they stand between quoted cells, as R's do.
    spaces = path.suffix.lower() != ".csv" or bool(re.match(r'"[^"]*" "', text))
    delimiter = delimiter or _delimiter(text[:1_000_000].encode(), spaces)
    data = data.removeprefix(codecs.BOM_UTF8) if encoding == "utf-8" else text.encode()
    return Source(data, delimiter, encoding)


def limit(size: int, most: int, unit: str) -> None:
    if size > most:
        raise refusal(
            f"The file holds more than {most:,} {unit}, which is the limit. "
            "Save only the rows and columns that you need.",
            f"文件超过了 {most:,} {unit}的上限。请只保存需要的行和列。",
        )


def as_csv(rows: Iterable[list[str]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode()


def _require_plain_text(text: str) -> None:
    if re.match(r'%PDF|\s*(<(\?xml|!doctype|html|table|meta|head)|\[?\s*\{\s*")', text, re.I):
        raise refusal(
            "The file holds a web page, XML, JSON or PDF, whatever its name says. "
            "Open it in a spreadsheet program and save it as .xlsx or CSV.",
            "该文件的实际内容是网页、XML、JSON 或 PDF。请用电子表格软件打开，另存为 .xlsx 或 CSV。",
        )
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise refusal(
            f"Line {line} holds a NUL byte: the file is damaged, or is neither text nor a "
            "workbook. Export it again, as .xlsx or CSV UTF-8.",
            f"第 {line} 行含有 NUL 字节：文件已损坏，或者既非文本也非工作簿。"
            "请重新导出为 .xlsx 或 CSV UTF-8。",
        )


def _delimiter(sample: bytes, spaces: bool) -> str:
    """The one that gives most rows the same width. csv.Sniffer is misled by a title."""
    widths: dict[str, list[int]] = {delimiter: [] for delimiter in "\t;,|， "}
    for delimiter, seen in widths.items():
        with suppress(csv.Error):
            seen.extend(
                map(len, islice(filter(None, Source(sample, delimiter).reader()), SAMPLE_ROWS))
            )

    def agreement(delimiter: str) -> tuple[int, int]:
        counts = Counter(widths[delimiter]).items()
        return max(((rows, width) for width, rows in counts if width > 1), default=(0, 0))

    best = max("\t;,|，", key=agreement)
    if agreement(best)[0] > 1 or agreement(best)[0] == 1 == len(widths[best]):
        return best
    first, *rest = widths[" "] or [0]
    named = first > 1 or sample.startswith(b'"')
    aligned = set(rest) in ({first}, {first + 1}) and rest[0] > 1
    return " " if spaces and named and aligned else ","


def _worksheet(data: bytes, name: str | None) -> Source:
    from python_calamine import CalamineError, CalamineWorkbook

    merges, hidden = True, False
    try:
        if data.startswith(b"PK"):
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                unpacked = sum(member.file_size for member in archive.infolist())
                limit(unpacked, MAX_UNPACKED_BYTES, say("bytes when unpacked", "字节（解压后）"))
                merges = "content.xml" not in archive.namelist()  # calamine has none for .ods
                parts = (name for name in archive.namelist() if re.match(STYLES_OR_SHEET, name))
                hidden = any(re.search(p, xml) for xml in map(archive.read, parts) for p in UNSEEN)
        sheet = _choose_sheet(CalamineWorkbook.from_filelike(io.BytesIO(data)), name, merges)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise refusal(
            f"The file is damaged, protected by a password, or not a workbook ({error}).",
            f"该文件已损坏、设有密码，或并非工作簿（{error}）。",
        ) from None
    last_row, last_column = sheet.end or (0, 0)
    limit((last_row + 1) * (last_column + 1), MAX_SHEET_CELLS, say("cells", "个单元格"))
    # A workbook keeps every number as a float: the id 2024001 must not become 2024001.0.
    rows = [
        [str(v).removesuffix(".0") + STORED if type(v) is float else str(v) for v in row]
        for row in sheet.to_python(skip_empty_area=False)
    ]
    if hidden:
        _restore_unseen(rows, data, sheet.name)
    # A label merged down several rows belongs to each of them, but is stored only in the first.
    for (top, left), (bottom, _) in sheet.merged_cell_ranges if merges else ():
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    return Source(as_csv(rows), sheet=sheet.name)


def _restore_unseen(rows: list[list[str]], data: bytes, name: str) -> None:
    """Write 7 as 007 where its format shows it so, and a formula where it has no saved value."""
    from openpyxl import load_workbook

    sheet = load_workbook(io.BytesIO(data), read_only=True)[name]
    for row, cells in zip(rows, sheet.iter_rows(max_row=len(rows)), strict=False):
        for place, cell in enumerate(cells):
            if type(cell.value) is int and re.fullmatch("00+", cell.number_format):
                row[place] = str(cell.value).zfill(len(cell.number_format))
            elif cell.data_type == "f" and not any(row[place : place + 1]):
                row += [""] * (place + 1 - len(row))
                row[place] = str(cell.value)


def _choose_sheet(book: Any, name: str | None, merges: bool) -> Any:
    from python_calamine import SheetVisibleEnum

    if name is not None and name not in book.sheet_names:
        raise refusal(
            f"There is no sheet named {name!r}; the sheets are {book.sheet_names}.",
            f"没有名为 {name!r} 的工作表；现有的工作表为 {book.sheet_names}。",
        )
    shown = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    names = [name] if name else shown or book.sheet_names[:1]
    sheets = [book.get_sheet_by_name(each, load_merged_cells=merges) for each in names]
    # A cover sheet, with only a line or two, comes last.
    sheets.sort(key=lambda s: (not s.height, s.height < 2 or s.height * s.width < 4))
    if others := [sheet.name for sheet in sheets[1:] if sheet.height]:
        message = say(
            f"Read the sheet {sheets[0].name!r} and not {others}; choose one with sheet=.",
            f"已读取工作表 {sheets[0].name!r}，未读取 {others}；可用 sheet= 指定。",
        )
        warnings.warn(message, stacklevel=5)
    return sheets[0]
