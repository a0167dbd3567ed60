"""Rows that are no observations: totals, means and the like, and notes under the table.

A label only says which statistic to try. The numbers decide, and where they cannot, we ask.
"""

import re
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator

import numpy as np

from statlib._base.checks import refusal
from statlib.datasets._reader.column import Column
from statlib.datasets._reader.numbers import half_unit
from statlib.datasets._reader.spellings import MISSING, marks
from statlib.text import say

Statistic = Callable[[np.ndarray], float]


def sd(x: np.ndarray) -> float:
    return x.std(ddof=1) if len(x) > 1 else np.nan


STATISTICS: dict[str, list[Statistic]] = {
    r".*(\b(sub)?totals?|[合总小共]\s*计|总和|汇总)|sum|all|overall|全[国省市部体]": [
        np.sum,
        np.mean,
        len,
    ],
    r"mean|average|avg|平均[值分数]?|均值": [np.mean],
    r"s\.?d|st(an)?d(ard)?\.? ?(dev(iation)?)?|标准差": [sd, np.std],
    r"var(iance)?|方差": [lambda x: sd(x) ** 2, np.var],
    r"median|中位数": [np.median],
    r"max(imum)?|最[大高][值分]?": [np.max],
    r"min(imum)?|最[小低][值分]?": [np.min],
    r"count|n|计数|人数|样本量": [len],
}
ENDING = r"\.?\s*([(（].*[)）])?[:：]?"
LABEL = re.compile(f"(?:{'|'.join(STATISTICS)}){ENDING}", re.IGNORECASE)
# The other labels are also names, states and ratings: Max, SD, average.
PLAINLY = re.compile(r"total|[合总小共]\s*计|总和|[均大小]值|[均高低]分|标准差", re.I)
NOTE = re.compile(r"```|(notes?|sources?|备?注|说明|(数据|资料)?来源)\s*[:：]", re.IGNORECASE)
EDGE = 6  # how many last rows may be summaries under labels that we do not know


class Summaries:
    def __init__(self, columns: list[Column], values: dict[str, np.ndarray], decimal: str) -> None:
        self.columns, self.values, self.decimal = columns, values, decimal
        self.end = len(columns[0].rows)
        while self.end > 1 and NOTE.match(next(filter(None, self._shapes(self.end - 1)), "")):
            self.end -= 1

    def left_out(self, ask: bool) -> np.ndarray:
        """Which rows are summaries or notes. Each is reported in a warning."""
        out = np.arange(len(self.columns[0].rows)) >= self.end
        doubted = self._mark_labelled(out) + self._mark_unlabelled(out) + self._set_apart(out)
        if ask and (doubted := [index for index in doubted if not out[index]]):
            row, label = self.columns[0].rows[min(doubted)], self._label(min(doubted))
            raise refusal(
                f"Row {row} ({label!r}) may be a summary or a note, but its numbers do not "
                "settle it. Delete it, leave out the last n rows with footer=n, "
                "or keep every row with footer=0.",
                f"第 {row} 行（{label!r}）可能是汇总行或注释，但从数值上无法断定。"
                "请删去它，或用 footer=n 略去最后 n 行，或用 footer=0 保留所有行。",
            )
        if out.any():
            rows = [f"{self.columns[0].rows[i]} ({self._label(i)!r})" for i in out.nonzero()[0][:8]]
            listed = ", ".join(rows) + (", ..." if out.sum() > 8 else "")
            message = say(
                f"Left out as a summary or a note: row {listed}; footer=0 keeps every row.",
                f"以下各行是汇总或注释，未予读入：{listed}；footer=0 可保留所有行。",
            )
            warnings.warn(message, stacklevel=5)
        return out

    def _shapes(self, index: int) -> list[str]:
        return [column.shapes[column.codes[index]] for column in self.columns]

    def _words(self, index: int) -> list[str]:
        return [s for s in self._shapes(index) if not (marks(s) or MISSING.fullmatch(s))]

    def _label(self, index: int) -> str:
        return next(iter(self._words(index)), "")

    def _mark_labelled(self, out: np.ndarray) -> list[int]:
        """Mark the rows of each label whose numbers all bear it out; return those in doubt."""
        groups: dict[str, list[int]] = defaultdict(list)
        data = ~out
        for column in self.columns:
            found = column.where(lambda shape: len(shape) < 30 and LABEL.fullmatch(shape)) & ~out
            for index in found.nonzero()[0].tolist():
                groups[column.shapes[column.codes[index]]].append(index)
            data &= ~found
        if not groups or not data.any():
            return []
        first, last = data.nonzero()[0][[0, -1]]
        # Where each run of data starts and stops, for the summaries of groups.
        runs = np.flatnonzero(np.diff(np.r_[False, data, False])).reshape(-1, 2)
        outside = [k for k, rows in groups.items() if not any(first < i < last for i in rows)]
        doubted = []
        for label, rows in groups.items():
            sure, name = bool(PLAINLY.search(label)), label.lower() in ("max", "min", "n")
            if not (sure or label in outside or len(rows) > 1):
                continue
            if not all(self._bears_out(index, label, sure, data, runs) for index in rows):
                unique = len(rows) == 1 or not label.isascii()
                if unique and (sure or (label in outside and outside[1:] and not name)):
                    doubted += rows
            elif not name or all(_has_neighbour(index, data) for index in rows):
                out[rows] = True
            elif label in outside:
                doubted += rows  # Max may have tied for the best mark
        return doubted

    def _bears_out(
        self, index: int, label: str, sure: bool, data: np.ndarray, runs: np.ndarray
    ) -> bool:
        """Whether the row is its label's statistic of the run above, the run below, or all."""
        tried = next(
            s for p, s in STATISTICS.items() if re.fullmatch(f"({p}){ENDING}", label, re.I)
        )
        if not any(np.isfinite(values[index]) for values in self.values.values()):
            words = [word for word in self._words(index) if not re.search(r"\d", word)]
            return sure and len(words) == 1 < len(self.columns)
        near = np.searchsorted(runs[:, 0], index)
        spans: list[slice | np.ndarray] = [slice(*run) for run in runs[max(near - 1, 0) : near + 1]]
        for others in [*spans, data]:
            fits = (min(chances) < np.inf for chances in self._chances(index, others, tried))
            if not sure and np.size(data[others]) < 2:
                continue
            # A plain label needs one column to agree, since others may hold years or rates.
            if any(fits) if sure else all(fits):
                return True
        return False

    def _mark_unlabelled(self, out: np.ndarray) -> list[int]:
        """The same for first and last rows under any label or none, which need more evidence."""
        inside = np.flatnonzero(~out)
        doubted: list[int] = []
        blocks = [slice(-size, None) for size in range(EDGE, 0, -1)] + [slice(1)]
        for block in (inside[b] for b in blocks if len(inside) >= len(inside[b]) + 3):
            if out[block].any() or not all(map(self._stands_out, block)):
                continue
            others, chance = ~out, 1.0
            others[block] = False
            for index in block:
                found = self._chances(index, others, [np.sum, np.mean, sd, np.max, np.min])
                # Each row must be evidence itself, or an honest last row would join a total.
                chance *= own if (own := _jointly(found)) < 0.2 else np.inf
            out[block] = chance < 1e-6
            doubted += block.tolist() if chance < 1e-3 else []
        return doubted

    def _set_apart(self, out: np.ndarray) -> list[int]:
        """A few last rows below the table's first empty row, if they leave a full column blank."""
        inside = np.flatnonzero(~out)
        breaks = np.flatnonzero(np.diff(self.columns[0].rows) > 1)
        below = inside[inside > breaks.min(initial=len(out))]
        above = inside[: len(inside) - len(below)]
        if not 0 < len(below) <= min(EDGE, len(above) - 1):
            return []
        blanks = (column.where(lambda shape: not shape) for column in self.columns)
        is_short = any(blank[below].all() and not blank[above].any() for blank in blanks)
        return below.tolist() if is_short else []

    def _stands_out(self, index: int) -> bool:
        """Whether the row has a label, or a gap, such as hardly any other has."""
        cells = zip(self.columns, self._shapes(index), strict=True)
        return any(c.counts[c.codes[index]] == 1 and not marks(shape) for c, shape in cells)

    def _chances(
        self, index: int, others: slice | np.ndarray, tried: list[Statistic]
    ) -> Iterator[list[float]]:
        """For each number of the row and each statistic: roughly how likely an observation is
        to agree with it as closely, or infinity where they disagree."""
        for column in self.columns:
            values = self.values.get(column.name)
            if values is None or not np.isfinite(cell := values[index]):
                continue
            x = values[others][np.isfinite(values[others])]
            slack = half_unit(column, index, self.decimal) + 1e-12 * abs(cell)
            agree = [len(x) and abs(statistic(x) - cell) <= slack for statistic in tried]
            spread = x.std() if any(agree) else 0
            # A total lies far outside the data. Ties with the largest and smallest are common.
            far = max(spread, abs(cell - x.mean()) * len(x) ** 2) if spread else 0
            scales = {np.sum: far, np.mean: spread, sd: spread}
            yield [
                2 * slack / max(scales.get(statistic, 0), 2 * slack) if agrees else np.inf
                for statistic, agrees in zip(tried, agree, strict=True)
            ]


def _has_neighbour(index: int, data: np.ndarray) -> bool:
    """Whether the row above or below also has the label of a summary."""
    return bool(np.count_nonzero(~data[max(index - 1, 0) : index + 2]) > 1)


def _jointly(columns: Iterator[list[float]]) -> float:
    """The chance that a row agrees, in every column, with the statistic that suits it best."""
    chances = np.ones(1)
    for column in columns:
        chances = chances * column
        if np.isinf(chances).all():
            break
    return chances.min()
