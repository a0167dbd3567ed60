"""Reading an ANOVA formula, in which a bare column is a factor."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from statlib._base import inputs
from statlib._base.checks import require
from statlib._base.result import Words
from statlib.text import say

MOST_DOSES = 12  # a column of fractions with more distinct values than this is a measurement


@dataclass(frozen=True)
class Factor:
    """A column of labels, as the position of each among the levels; −1 where it is missing."""

    codes: np.ndarray
    levels: list[Any]

    def keep(self, rows: np.ndarray) -> "Factor":
        """These rows only, and only the levels that occur in them."""
        codes = self.codes[rows]
        seen = np.bincount(codes, minlength=len(self.levels)) > 0
        return Factor((seen.cumsum() - 1)[codes], [self.levels[i] for i in np.flatnonzero(seen)])


def label(level: Any) -> str:
    """One missing value makes floats of the codes 1, 2, 3; their names stay the same."""
    return str(level).removesuffix(".0") if isinstance(level, float) else str(level)


@dataclass(frozen=True)
class Model:
    """The complete rows of a formula's variables: factors, and covariates as matrices."""

    y: np.ndarray
    terms: list[tuple[str, ...]]
    variables: dict[str, Any]
    n_dropped: int
    notes: list[Words]

    @property
    def factors(self) -> list[Factor]:
        return [v for v in self.variables.values() if isinstance(v, Factor)]

    def cells(self) -> tuple[np.ndarray, list[np.ndarray]]:
        """For each combination of levels that occurs: one of its rows, and its values of y."""
        cell, *others = (factor.codes for factor in self.factors)
        for codes in others:
            cell = _factor(cell * (codes.max() + 1) + codes).codes
        ends = np.bincount(cell).cumsum().tolist()
        order = cell.astype(np.min_scalar_type(len(ends))).argsort(kind="stable")
        starts, y = [0, *ends[:-1]], self.y.take(order)
        return order[starts], [y[start:end] for start, end in zip(starts, ends, strict=True)]


def read_model(formula: str, data: Any) -> Model:
    """Read a formula in which a bare column is a factor, even one coded 1, 2, 3."""
    inputs.require_columns(data, [])
    columns = tuple(name for name in inputs.column_names(data) or [] if isinstance(name, str))
    response, terms = _split(formula, columns)
    y = inputs.vector(data[response] if response in columns else _compute(response, data), response)
    if any(response in term for term in terms):
        raise ValueError(say(f"{response} is on both sides of ~.", f"{response} 出现在 ~ 的两边。"))
    variables: dict[str, Any] = {}
    notes: list[Words] = []
    for name in dict.fromkeys(name for term in terms for name in term):
        wrapped = re.fullmatch(r"(?:C|factor)\(`?(.*?)`?(,.*)?\)", name)
        column = wrapped[1] if wrapped else name
        if column not in columns:
            variables[name] = _compute(name, data)
            continue
        inputs.require_columns(data, [column, *{response} & {*columns}])
        variables[name] = factor = _factor(data[column])
        is_declared = wrapped or _is_categorical(data[column])
        if not is_declared and all(type(level) in (int, float) for level in factor.levels):
            is_code = all(level % 1 == 0 for level in factor.levels)
            if is_code or len(factor.levels) <= min(MOST_DOSES, len(y) / 2):
                en = f"{name} is taken as a factor; write I({name}) to fit a slope."
                notes.append((en, f"{name} 按因素处理；若要拟合斜率，请写成 I({name})。"))
            else:
                variables[name] = inputs.matrix(data[name], what=name)[0]
                en = f"{name} is fitted as a slope; write C({name}) to make it a factor."
                notes.append((en, f"{name} 按斜率拟合；若它是因素，请写成 C({name})。"))

    used = inputs.complete_rows(y, *(v for v in variables.values() if not isinstance(v, Factor)))
    for factor in (v for v in variables.values() if isinstance(v, Factor)):
        inputs.same_length(y, factor.codes)
        used &= factor.codes >= 0
    n_dropped = len(y) - int(np.count_nonzero(used))
    require(n_dropped < len(y), "No row is complete.", "没有一行数据是完整的。")
    for name, before in list(variables.items()):
        if not isinstance(before, Factor):
            variables[name] = before[used]
            continue
        variables[name] = after = before.keep(used) if n_dropped else before
        if len(variables) == 1 and (lost := sorted(map(label, {*before.levels} - {*after.levels}))):
            en = f"The groups {lost} are empty: all their values are missing. Remove their rows."
            raise ValueError(say(en, f"组 {lost} 是空的：其观测值全部缺失。请删去这些行。"))
        require(len(after.levels) > 1, f"{name} has only one level.", f"{name} 只有一个水平。")
    return Model(y[used] if n_dropped else y, terms, variables, n_dropped, notes)


def _split(formula: str, columns: tuple[str, ...]) -> tuple[str, list[tuple[str, ...]]]:
    """The response, and the variables of each term."""
    left, _, right = (part.strip() for part in formula.partition("~"))
    if left in columns and right in columns:
        return left, [(right,)]
    from statlib._base.formula_text import read

    parsed = read(formula, dict.fromkeys(columns))
    responses, terms = (
        [tuple(part.name for part in term) for term in side] for side in (parsed.left, parsed.right)
    )
    require(
        len(responses) == 1 and len(terms) > 0 and parsed.intercept,
        f"{formula!r} needs one response, at least one term, and its intercept.",
        f"{formula!r} 应有一个因变量和至少一项，并且不能去掉截距。",
    )
    return ":".join(responses[0]), terms


def _compute(expression: str, data: Any) -> np.ndarray:
    """The columns of an expression such as log(x), with NaN in the rows that have none."""
    from statlib._base.formula import evaluate

    # A formula needs a response; this one is zero in every row.
    rows = len(data[(inputs.column_names(data) or [])[0]])
    return evaluate(f"np.zeros({rows}) ~ {expression}", data)[0]


def _is_categorical(values: Any) -> bool:
    return getattr(getattr(values, "dtype", None), "name", "") == "category"


def _factor(values: Any) -> Factor:
    """Levels are sorted, unless the column is a pandas Categorical with an order of its own."""
    import pandas as pd

    values = pd.Categorical(values) if _is_categorical(values) else inputs.labels(values)
    codes, levels = pd.factorize(values)
    if (blank := inputs.missing(np.asarray(levels))).any():
        levels = levels.astype(object) if levels.dtype.kind == "U" else levels
        levels[blank] = None
    places, levels = pd.factorize(levels, sort=True)
    return Factor(np.append(places, -1).take(codes), levels.tolist())
