"""Splitting a sum of squares among its sources (chapters: One-way ANOVA, ANOVA and regression)."""

from functools import reduce
from typing import Any

import numpy as np

from statlib._base.checks import require, require_option
from statlib._base.result import Words, plain
from statlib.inference.factors import Factor, Model, read_model
from statlib.inference.groups import Groups, Samples, read_samples, split, summarise
from statlib.inference.samples import NOISE, unless_constant
from statlib.inference.tables import Anova

MOST_COLUMNS, MOST_ENTRIES = 2000, 100_000_000
Term = tuple[str, ...]  # the variables whose product it is


def anova(model: Any, data: Any = None, type: int = 2) -> Anova:
    r"""Split the variation of a response among its sources, and test each.

    `model` is a formula such as ``"y ~ a * b"`` with `data`, a fitted regression, or a list or
    dict of groups (samples, Summaries, or 2-D arrays with one sample per row). In a formula,
    a column coded 1, 2, 3 is a factor; ``I(x)`` fits a slope. With one factor,

    .. math:: F = \frac{\sum_i n_i (\bar y_i - \bar y)^2 / (k - 1)}
        {\sum_i \sum_j (y_{ij} - \bar y_i)^2 / (n - k)}

    With several, a term's sum of squares is the fall in RSS when it joins the terms before it
    (type 1), all terms that do not contain it (type 2), or all other terms, with effects that
    sum to zero (type 3). The three agree in a balanced design.

    >>> anova({"a": [4.2, 5.1, 4.7], "b": [9.3, 8.6, 9.9], "c": [5.8, 6.4, 5.5]})
    One-way ANOVA
               df  Sum sq  Mean sq      F       p
    group       2   34.02    17.01  60.98  0.0001
    Residuals   6   1.673   0.2789
    Total       8   35.69
    """
    type = {"I": 1, "II": 2, "III": 3}.get(str(type), type)
    require_option("type", type, (1, 2, 3))
    if hasattr(model, "qr"):
        return _of_fit(model, data, type)
    if not isinstance(model, str):
        return one_way(summarise(read_samples(model, data)))
    m = read_model(model, data)
    if len(m.terms) == 1 and len(m.variables) == len(m.factors):
        return one_way(summarise(split(m)), ":".join(m.terms[0]), tuple(m.notes))
    from statlib.regression._qr import Problem

    rows, y, weights, within = np.arange(len(m.y)), m.y - m.y[0], None, 0.0
    if len(m.factors) == len(m.variables):  # then the cells' sizes and means say it all
        rows, values = m.cells()
        cells = summarise(Samples([""] * len(values), values))
        y, weights, within = cells.means, cells.n, cells.sum_sq.sum()
    X, terms = _design_matrix(m, rows)
    problem = Problem(X, y, True, weights)
    return _decompose(problem, terms, type, len(m.y), m.n_dropped, m.notes, within, m.y[0])


def one_way(groups: Groups, term: str = "group", notes: tuple[Words, ...] = ()) -> Anova:
    """SST = SSB + SSW."""
    n, means, df = groups.n, groups.means, groups.df_within
    grand = np.vecdot(n, means) / (df + n.shape[-1])
    between = np.vecdot(n, (means - grand[..., None]) ** 2)
    within = groups.mean_square_within() * df
    title, terms = ("One-way ANOVA", "单因素方差分析"), {term: (n.shape[-1] - 1, between)}
    return Anova(title, terms, plain(df), within, between + within, groups.n_dropped, notes)


def regression_table(fit: Any) -> Anova:
    """The table of a regression: TSS = explained + RSS, and the F test of all slopes at once.

    >>> from statlib import ols
    >>> round(regression_table(ols([1, 2, 3, 4], [1, 3, 2, 6])).f, 4)
    4.6667
    """
    require(fit.df_model > 0, "The model has no predictors.", "模型中没有自变量。")
    explained = np.square(fit.qr.effects[fit.design.intercept :]).sum()
    rss = unless_constant(fit.rss, np.greater(fit.rss, 0))
    title = ("ANOVA of the regression", "回归的方差分析")
    terms = {"Regression": (fit.df_model, explained)}
    return Anova(title, terms, fit.df_resid, rss, explained + rss, fit.design.n_dropped)


def _of_fit(fit: Any, data: Any, type: int) -> Anova:
    """The table of a fitted regression, with a row for each of its terms."""
    require(
        data is None,
        "anova takes one fit; compare_models compares two.",
        "anova 只接受一个拟合结果；比较两个模型请用 compare_models。",
    )
    terms = {tuple(name.split(":")): places for name, places in fit.design.terms.items()}
    require(bool(terms), "The model has no predictors.", "模型中没有自变量。")
    require(
        type != 3 or not any(":" in name and "[" in name for name in fit.design.names),
        "With interactions, type 3 needs effects that sum to zero: call anova(formula, data).",
        "有交互作用时，III 型平方和要求效应之和为零：请调用 anova(formula, data)。",
    )
    return _decompose(fit.qr.problem, terms, type, len(fit.design.y), fit.design.n_dropped, [])


def _design_matrix(model: Model, rows: np.ndarray) -> tuple[np.ndarray, dict[Term, list[int]]]:
    """The design matrix of these rows, and each term's place in it after the intercept."""
    blocks, terms, width = [], {}, 1
    for term in model.terms:
        parts = []
        for name in term:
            variable = model.variables[name]
            if not isinstance(variable, Factor):
                parts.append(variable[rows])
                continue
            _require_size(len(rows), len(variable.levels))
            part = 1.0 * (variable.codes[rows, None] == np.arange(len(variable.levels)))
            # Effects sum to zero, unless the term is nested and has no margin to differ from.
            if {*term} - {name} in [set(), *map(set, model.terms)]:
                part = part[:, :-1] - part[:, -1:]
            parts.append(part)
        start, width = width, width + int(np.prod([part.shape[1] for part in parts]))
        _require_size(len(rows), width)
        terms[term] = list(range(start, width))
        blocks.append(reduce(lambda a, b: (a[:, None] * b[..., None]).reshape(len(a), -1), parts))
    return np.hstack(blocks), terms


def _require_size(rows: int, width: int) -> None:
    require(
        width <= MOST_COLUMNS and rows * width <= MOST_ENTRIES,
        f"The model needs {width} columns of {rows} rows; the limits are {MOST_COLUMNS} columns "
        f"and {MOST_ENTRIES:,} entries. If x is a measurement, write I(x).",
        f"模型需要 {rows} 行、{width} 列，而上限为 {MOST_COLUMNS} 列、{MOST_ENTRIES:,} 个元素。"
        "若 x 是测量值，请写成 I(x)。",
    )


def _decompose(
    problem: Any,
    terms: dict[Term, list[int]],
    type: int,
    n: int,
    n_dropped: int,
    notes: list[Words],
    within: float = 0,
    origin: float = 0,
) -> Anova:
    """Every submodel is fitted to the small triangle R of [1, X, y], in place of the rows.

    If the rows are cell means, `within` is the sum of squares inside the cells. `origin` is
    what was subtracted from y.
    """
    from statlib.regression._qr import factorise

    R, first = problem.R, int(problem.intercept)
    X, y = (R + np.outer(R[:, 0], problem.centre))[:, :-1], R[:, -1].copy()
    y[:first] = 0

    def in_order(order: list[Term]) -> tuple[dict[Term, tuple[int, float]], Any]:
        """What each term adds to those before it."""
        columns = [*range(first), *(j for term in order for j in terms[term])]
        fit = factorise(X[:, columns], y, intercept=False)
        falls = {columns[j]: z**2 for j, z in zip(fit.kept, fit.effects.tolist(), strict=True)}
        own = {term: [falls[j] for j in terms[term] if j in falls] for term in order}
        return {term: (len(squares), sum(squares)) for term, squares in own.items()}, fit

    sums, full = in_order(list(terms))
    df_resid, rss = n - len(full.kept), full.rss + within
    require(
        df_resid > 0,
        "The model leaves no degrees of freedom for error. With one value per cell, drop the "
        "interaction: 'y ~ a + b'. If x is a measurement and not a label, write I(x).",
        "模型没有给误差留下自由度。每个单元只有一个观测值时，请去掉交互作用：'y ~ a + b'。"
        "若 x 是测量值而非类别，请写成 I(x)。",
    )
    size = np.hypot(origin * R[0, 0], problem.lengths[-1])
    unless_constant(rss, np.sqrt(rss) > NOISE * size)
    if aliased := ", ".join(":".join(t) for t in terms if sums[t][0] < len(terms[t])):
        en = f"Empty cells or aliased columns take degrees of freedom from {aliased}"
        zh = f"由于有空单元或完全共线的列，{aliased} 的自由度减少了"
        require(type != 3, f"{en}; use type 1 or 2.", f"{zh}；请改用 type=1 或 2。")
        notes = [*notes, (f"{en}.", f"{zh}。")]
    for term in list(terms)[:-1] if type > 1 else []:
        others = [t for t in terms if t != term and (type == 3 or not {*term} < {*t})]
        sums[term] = in_order([*others, term])[0][term]
    name = "I" * type
    title = (f"ANOVA, type {name} sums of squares", f"方差分析（{name} 型平方和）")
    rows = {":".join(term): value for term, value in sums.items()}
    return Anova(title, rows, df_resid, rss, y @ y + within, n_dropped, tuple(notes), type == 1)
