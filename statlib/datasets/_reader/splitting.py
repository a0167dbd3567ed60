"""Split the rows under the header into columns, with pandas' parser: shapes first, then cells."""

import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from statlib._base.checks import refusal
from statlib.datasets._reader import cells
from statlib.datasets._reader.cells import SAMPLE_ROWS, Source, as_csv, limit
from statlib.datasets._reader.column import Column
from statlib.datasets._reader.header import distinct_names
from statlib.datasets._reader.spellings import MISSING, PADDING
from statlib.text import say

BLOCK = 1 << 17  # bytes that stay in the processor's cache
PANDAS = [int(part) for part in pd.__version__.split(".")[:2]]
# Older pandas drops a float's last digits, and misses a too wide row at the start of a chunk.
CAREFULLY = {"float_precision": "round_trip", "low_memory": False}


class Body:
    """The rows under the header. `columns` come with their shapes; `fill` adds the cells."""

    def __init__(self, source: Source, header: int, names: list[str], footer: int) -> None:
        reader = source.reader()
        for _ in islice(reader, header):
            pass
        self.start = len("".join(islice(source.lines(), reader.line_num)).encode())
        self.data, self.delimiter = source.data, source.delimiter
        top = list(islice(source.rows(), header, header + SAMPLE_ROWS))
        self.width = max(len(names), 1, *map(len, top))
        shapes = None
        if _is_regular(self.data, self.delimiter):
            with suppress(pd.errors.ParserError):  # a later row is wider
                shapes = self._shapes(top)
        if shapes is None:
            self.width = max(self.width, *map(len, islice(source.rows(), header, None)), 1)
            self.data = as_csv(islice(source.rows(), header, None))
            self.start, self.delimiter = 0, ","
            shapes = self._shapes(top)
        rows = np.arange(len(shapes)) + header + 1
        columns = [Column(source, place, rows, *_coded(shapes[place])) for place in shapes]
        self.kept = ~_holds_nothing(columns, len(rows))
        if footer:
            self.kept[self.kept.nonzero()[0][-footer:]] = False
        columns = [column.only(self.kept) for column in columns]
        columns = [c for c in columns if any(names[c.place : c.place + 1]) or c.where(bool).any()]
        self.named = len(names) if header and source.encoding else self.width
        tops = {c.place: "".join(names[c.place : c.place + 1]) for c in columns}
        for column, name in zip(columns, distinct_names(tops), strict=True):
            column.name = name
        self.columns = columns

    def fill(self, bare: list[Column], decimal: str) -> None:
        """Give the `bare` columns their cells as floats, and the others theirs as text."""
        if not self.kept.any():
            return
        gaps = {c.place: [shape for shape in c.padded if MISSING.fullmatch(shape)] for c in bare}
        kinds = {place: float if place in gaps else object for place in range(self.width)}
        file = io.BytesIO(self.data)
        file.seek(self.start)
        table = self._parse(file, kinds, na_values=gaps, decimal=decimal)
        for column in self.columns:
            values = table.pop(column.place).to_numpy()
            column.cells = values.copy() if self.kept.all() else values[self.kept]
            if values.dtype == object and column.shapes != column.padded:
                column.cells = np.array([cell.strip(PADDING) for cell in column.cells], object)

    def _shapes(self, top: list[list[str]]) -> pd.DataFrame:
        limit(self.width, cells.MAX_COLUMNS, say("columns", "列"))
        file, height = io.BytesIO(), 0
        # A full first line of text keeps pandas from finding an index, or numbers among shapes.
        file.write(self.delimiter.join("?" * self.width).encode() + b"\n")
        for block in _masked(np.frombuffer(self.data, np.uint8)[self.start :]):
            height += int(np.count_nonzero(block == ord("\n")))
            file.write(block.data)
        limit(height * self.width, cells.MAX_CELLS, say("cells", "个单元格"))
        # Categories are the quicker way to few shapes, and plain strings to many.
        seen = {(place, re.sub(r"\d", "", c)) for row in top for place, c in enumerate(row)}
        variety = Counter(place for place, _ in seen)
        kinds = {p: object if variety[p] > 150 else "category" for p in range(self.width)}
        file.seek(0)
        return self._parse(file, kinds, na_filter=False)[1:]

    def _parse(self, file: io.BytesIO, kinds: dict[int, Any], **options: Any) -> pd.DataFrame:
        return pd.read_csv(
            file,
            sep=self.delimiter,
            names=range(self.width),
            dtype=kinds,
            keep_default_na=False,
            skip_blank_lines=False,
            **options,
            **(CAREFULLY if PANDAS < [3, 1] else {}),
        )


def _is_regular(data: bytes, delimiter: str) -> bool:
    """Whether pandas splits this as the strict csv module does. If not, that rewrites it first."""
    if delimiter not in ",;\t|" or (b"\r" in data and re.search(rb"\r[^\n]", data)):
        return False
    if b'"' not in data:
        return True
    text = np.frombuffer(data, np.uint8)
    quotes = np.flatnonzero(text == ord('"'))
    outside = text.take(np.r_[quotes[::2] - 1, quotes[1::2] + 1], mode="clip")
    return len(quotes) % 2 == 0 and bool(np.isin(outside, list(f'{delimiter}"\r\n'.encode())).all())


def _masked(text: np.ndarray) -> Iterator[np.ndarray]:
    """The bytes, block by block, with each digit but a leading zero made 9."""
    previous = False
    for start in range(0, len(text), BLOCK):
        block = text[start : start + BLOCK]
        digit = block - ord("0") < 10
        nine = digit & ((block != ord("0")) | np.r_[previous, digit[:-1]])
        yield np.maximum(block, nine.view(np.uint8) * ord("9"))
        previous = digit[-1]


def _coded(shapes: pd.Series) -> tuple[list[str], np.ndarray]:
    if shapes.dtype != object:
        return shapes.array.categories.tolist(), shapes.array.codes
    codes, distinct = pd.factorize(shapes.to_numpy())
    return distinct.tolist(), codes


def _holds_nothing(columns: list[Column], height: int) -> np.ndarray:
    """Which rows are empty, or a rule of dashes under the names."""
    empty = np.ones(height, bool)
    for column in columns:
        if empty.any():
            empty &= column.where(lambda shape: not shape)
    if height and len(columns) > 1:
        empty[0] |= bool(re.fullmatch(r"[-:=—]+", "".join(c.shapes[c.codes[0]] for c in columns)))
    return empty


def refuse_extra_cells(columns: list[Column], width: int) -> None:
    beyond = [column for column in columns if column.place >= width]
    if extra := [(row, c.place + 1) for c in beyond for row in c.rows[c.where(bool)][:1]]:
        row, cells = min(extra, key=lambda found: (found[0], -found[1]))
        raise refusal(
            f"Row {row} has {cells} cells but the header has {width}. Put quotation marks round "
            "a value that contains the separator, or name every column, row names included.",
            f"第 {row} 行有 {cells} 个单元格，表头却只有 {width} 个。"
            "含分隔符的值须加引号，每一列（包括行名）都须有列名。",
        )
