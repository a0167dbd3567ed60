"""Reading a formula in which a bare column is a factor, even one coded 1, 2, 3."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from statlib._base import inputs
from statlib._base.checks import refusal, require
from statlib._base.result import Words

MOST_CODES = 12  # numbers with more distinct values than this are not plainly labels
MOST_COLUMNS, MOST_ENTRIES = 2000, 100_000_000
Term = tuple[str, ...]  # the variables whose product it is


class Factor(NamedTuple):
    """A column of labels, as the position of each among the levels; −1 where it is missing."""

    codes: np.ndarray
    levels: list[str]


@dataclass(frozen=True)
class Model:
    """A formula's response and variables, with all their rows."""

    y: np.ndarray
    terms: list[Term]
    factors: dict[str, Factor]
    slopes: dict[str, str]  # every other variable, as formulaic is to read it
    undeclared: list[str]  # the factors that are columns of numbers, with no C()
    notes: tuple[Words, ...]
    data: Any

    def cells(self) -> tuple[np.ndarray, list[np.ndarray]]:
        """For each combination of levels that occurs: one of its rows, and its values of y."""
        cell, *others = (factor.codes for factor in self.factors.values())
        for codes in others:
            both = _factorise(cell * (codes.max(initial=0) + 1) + codes)[0]
            cell = np.where((cell < 0) | (codes < 0), -1, both)
        # Incomplete rows go to a cell of their own, the first, which is left out.
        cell = np.add(cell, 1, dtype=np.min_scalar_type(cell.max(initial=0) + 1), casting="unsafe")
        cell[np.isnan(self.y)] = 0
        order = cell.argsort(kind="stable")
        starts = np.flatnonzero(np.diff(cell[order], prepend=np.uint8(0)))
        self._require_levels(order[starts])
        return order[starts], np.split(self.y.take(order), starts)[1:]

    def _require_levels(self, rows: np.ndarray) -> None:
        require(len(rows) > 0, "No row is complete.", "没有一行数据是完整的。")
        for name, (codes, levels) in self.factors.items():
            seen = set(codes[rows].tolist())
            lost = [level for i, level in enumerate(levels) if i not in seen]
            if lost and len(self.factors) == 1:
                en = f"The groups {lost} are empty: their values are missing. Remove their rows."
                raise refusal(en, f"组 {lost} 是空的：其观测值全部缺失。请删去这些行。")
            require(len(seen) > 1, f"{name} has only one level.", f"{name} 只有一个水平。")

    def require_plain_factors(self) -> None:
        """Where a slope would do as well, many whole numbers may be labels or measurements."""
        for name in self.undeclared:
            if (k := len(self.factors[name].levels)) > MOST_CODES:
                en = f"{name} holds {k} different whole numbers. Write C({name}) if they label "
                en += f"groups, or I({name}) to fit a slope."
                zh = f"{name} 有 {k} 个不同的整数值。若它们是组的编号，请写成 C({name})；"
                raise refusal(en, zh + f"若要拟合斜率，请写成 I({name})。")

    def design(self, y: np.ndarray, rows: Any) -> tuple[np.ndarray, np.ndarray, Any]:
        """X, y and their layout for these rows, with effects that sum to zero."""
        import pandas as pd

        self._require_size(len(y))
        table, spelled = dict(self.data if self.slopes else {}), dict(self.slopes)
        for i, (name, (codes, levels)) in enumerate(self.factors.items()):
            table[f"factor_{i}_"] = pd.Categorical.from_codes(codes[rows], range(len(levels)))
            spelled[name] = f"C(factor_{i}_, contr.sum)"
        right = " + ".join(":".join(map(spelled.__getitem__, term)) for term in self.terms)
        return _evaluate(f"response_ ~ {right}", table | {"response_": y})

    def _require_size(self, rows: int) -> None:
        levels = {name: len(factor.levels) for name, factor in self.factors.items()}
        for name, k in levels.items():
            require(k > 1, f"{name} has only one level.", f"{name} 只有一个水平。")
        # A term that lies inside another adds no columns to that one's.
        largest = [t for t in self.terms if not any(set(t) < set(other) for other in self.terms)]
        width = sum(math.prod(levels.get(name, 2) for name in term) for term in largest)
        require(
            width <= MOST_COLUMNS and rows * width <= MOST_ENTRIES,
            f"The model needs up to {width} columns of {rows} rows; the limits are "
            f"{MOST_COLUMNS} columns and {MOST_ENTRIES:,} entries.",
            f"模型有 {rows} 行、至多 {width} 列；上限为 {MOST_COLUMNS} 列、{MOST_ENTRIES:,} 个数。",
        )


def read_model(formula: str, data: Any) -> Model:
    """Find the terms, and decide which of their variables are factors."""
    from statlib._base import formula_text

    parsed = formula_text.read(formula, data)
    require(
        len(parsed.left) == 1 and len(parsed.right) > 0 and parsed.intercept,
        f"{formula!r} needs one response, at least one term, and its intercept.",
        f"{formula!r} 应有一个因变量和至少一项，并且不能去掉截距。",
    )
    response, parts = parsed.left[0], dict.fromkeys(part for term in parsed.right for part in term)
    left = ":".join(part.name for part in response)
    used = [name for part in [*response, *parts] for name in part.columns or [part.name]]
    data = dict(zip(used, inputs.columns(data, used), strict=True))
    y = inputs.vector(data[left], left) if left in data else _evaluate(f"{left} ~ 1", data)[1]

    factors, slopes, undeclared, notes = {}, {}, [], []
    for name, columns, is_column, is_declared, _ in parts:
        if not (is_column or is_declared):
            slopes[name] = name
            continue
        codes, levels = _factorise(values := data[columns[0]])
        inputs.same_length(y, codes)
        is_labels = is_declared or _is_categorical(values)
        if not is_labels and all(type(level) in (int, float) for level in levels):
            if any(level % 1 for level in levels) and len(levels) > min(MOST_CODES, len(y) / 2):
                slopes[name] = f"`{name}`"
                en = f"{name} is fitted as a slope; write C({name}) to make it a factor."
                notes.append((en, f"{name} 按斜率拟合；若它是因素，请写成 C({name})。"))
                continue
            undeclared.append(name)
            en = f"{name} is taken as a factor; write I({name}) to fit a slope."
            notes.append((en, f"{name} 按因素处理；若要拟合斜率，请写成 I({name})。"))
        factors[name] = Factor(codes, list(map(label, levels)))
    terms = [tuple(part.name for part in term) for term in parsed.right]
    return Model(y, terms, factors, slopes, undeclared, tuple(notes), data)


def label(level: Any) -> str:
    """One missing value makes floats of the codes 1, 2, 3; their names stay the same."""
    return str(level).removesuffix(".0") if isinstance(level, float) else str(level)


def _evaluate(formula: str, data: Any) -> tuple[np.ndarray, np.ndarray, Any]:
    from statlib._base.formula import evaluate

    return evaluate(formula, data)


def _is_categorical(values: Any) -> bool:
    return getattr(getattr(values, "dtype", None), "name", "") == "category"


def _factorise(values: Any) -> tuple[np.ndarray, list[Any]]:
    """Codes and levels: sorted, unless the column is a Categorical with an order of its own."""
    import pandas as pd

    values = pd.Categorical(values) if _is_categorical(values) else inputs.labels(values)
    codes, levels = pd.factorize(values)
    if (blank := inputs.missing(np.asarray(levels))).any():
        levels = levels.astype(object) if levels.dtype.kind == "U" else levels
        levels[blank] = None
    places, levels = pd.factorize(levels, sort=True)
    return np.append(places, -1).take(codes), levels.tolist()
