"""A column, known by the shapes of its cells.

A cell's shape is its text with each digit but a leading zero made 9: 12.50 has the shape 99.99,
and 007 has 099. A million numbers have a handful of shapes, so every decision can look at all.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice

import numpy as np

from statlib.datasets._reader.cells import STORED, Source
from statlib.datasets._reader.spellings import DATE, MISSING, PADDING, marks, plain
from statlib.text import say


@dataclass
class Column:
    source: Source
    place: int  # among the file's columns, from 0
    rows: np.ndarray  # each cell's row in the file, from 1
    padded: list[str]  # the distinct shapes, with any spaces round them
    codes: np.ndarray  # each cell's shape, as an index into those
    name: str = ""
    cells: np.ndarray = field(
        default_factory=lambda: np.empty(0, object)
    )  # text, or floats if all bare

    @cached_property
    def shapes(self) -> list[str]:
        return [shape.strip(PADDING) for shape in self.padded]

    @cached_property
    def counts(self) -> np.ndarray:
        return np.bincount(self.codes, minlength=len(self.padded))

    @cached_property
    def present(self) -> dict[int, str]:
        """For numbers and dates: the shapes in use that are not missing values, by their code."""
        shapes = {code: plain(self.shapes[code]) for code in np.flatnonzero(self.counts).tolist()}
        return {code: shape for code, shape in shapes.items() if not MISSING.fullmatch(shape)}

    @cached_property
    def kind(self) -> str:
        """What most cells look like: "number", "date" or "text"."""
        common = np.argsort(-self.counts)[:500]
        shapes = [(plain(self.shapes[code]), self.counts[code]) for code in common]
        filled = len(self.codes) - sum(n for shape, n in shapes if MISSING.fullmatch(shape))
        for kind, test in (("number", marks), ("date", DATE.fullmatch)):
            if 2 * sum(n for shape, n in shapes if test(shape)) > filled:
                return kind
        return "text" if any(shape and n for shape, n in shapes) else "number"

    def stored(self, code: int) -> bool:
        return self.padded[code].endswith(STORED)

    def having(self, codes: Iterable[int]) -> np.ndarray:
        """Which cells have one of these shapes."""
        chosen = np.zeros(len(self.padded), bool)
        chosen[list(codes)] = True
        return chosen[self.codes] if chosen.any() else np.zeros(len(self.codes), bool)

    def where(self, test: Callable[[str], object]) -> np.ndarray:
        """Which cells have a shape that passes the test."""
        return self.having(code for code, shape in enumerate(self.shapes) if test(shape))

    def only(self, kept: np.ndarray) -> "Column":
        if kept.all():
            return self
        cells = self.cells[kept] if len(self.cells) else self.cells
        return replace(self, rows=self.rows[kept], codes=self.codes[kept], cells=cells)

    def first(self, code: int) -> int:
        return int((self.codes == code).argmax())

    def written(self, index: int) -> str:
        """A cell as the file has it, for a message."""
        row = next(islice(self.source.rows(), self.rows[index] - 1, None))
        return "".join(row[self.place : self.place + 1]).strip(PADDING)[:40]

    def quote(self, index: int) -> str:
        row, cell = self.rows[index], self.written(index)
        return say(
            f"{cell!r} (row {row}, column {self.name!r})",
            f"第 {row} 行 {self.name!r} 列的 {cell!r} ",
        )

    def require(self, good: np.ndarray, what: str) -> None:
        """Refuse the first cell that is neither good nor missing."""
        present = self.having(self.present)
        if not (stray := present & ~good).any():
            return
        index = int(stray.argmax())
        row, to_end = self.rows[index], len(self.rows) - index
        fixes = f"missing={[self.written(index)]}", f"as_text={[self.name]}"
        message = say(
            f"{self.quote(index)} is not {what}, unlike the rest of its column. Correct it, "
            f"count it as missing with {fixes[0]}, or keep the column as text with {fixes[1]}.",
            f"{self.quote(index)}不是{what}，与同列的其他值不一致。请更正它，"
            f"或用 {fixes[0]} 记为缺失，或用 {fixes[1]} 把整列读为文本。",
        )
        if index == present.argmax():
            message += say(
                f" If that row holds the column names, pass header={row}; if units, delete it.",
                f"若这一行才是列名，请传入 header={row}；若是单位，请删去。",
            )
        elif stray[index:].all():
            message += say(
                f" If the table ends above it, count {to_end} more in footer=.",
                f"若表格到上一行为止，请在 footer= 中多计 {to_end} 行。",
            )
        raise ValueError(message)
