"""A linear model reduced to the small triangle R of [1, X, y], on which submodels are fitted."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from statlib._base import inputs
from statlib._base.checks import require, require_option
from statlib._base.result import Words
from statlib.inference._model import Model, Term
from statlib.inference._samples import NOISE, is_exact, sample, stacked, unless_constant
from statlib.inference.means import moments
from statlib.regression import LinearFit
from statlib.regression._qr import Problem, factorise


@dataclass(frozen=True)
class Terms:
    """A least-squares problem, and the columns that belong to each term."""

    problem: Problem
    columns: dict[Term, list[int]]
    n: int
    n_dropped: int
    notes: tuple[Words, ...] = ()
    within: float = 0  # if the rows are cell means, the sum of squares inside the cells
    size: float = 0  # of what was subtracted from y, which sets its rounding error

    @cached_property
    def _triangle(self) -> tuple[np.ndarray, np.ndarray]:
        R = self.problem.R
        y = np.where(np.arange(len(R)) < self.problem.intercept, 0, R[:, -1])
        return (R + np.outer(R[:, 0], self.problem.centre))[:, :-1], y

    @property
    def tss(self) -> float:
        return self._triangle[1] @ self._triangle[1] + self.within

    def _fit(self, order: list[Term]) -> tuple[Any, dict[Term, np.ndarray]]:
        (X, y), first = self._triangle, range(self.problem.intercept)
        used = [*first, *(j for term in order for j in self.columns[term])]
        fit = factorise(X[:, used], y, intercept=False)
        z = {used[j]: effect for j, effect in zip(fit.kept, fit.effects, strict=True)}
        return fit, {term: np.array([z[j] for j in self.columns[term] if j in z]) for term in order}

    def effects(self, order: list[Term]) -> dict[Term, np.ndarray]:
        """Each term's part of z = Q'y when they enter in this order, without aliased columns."""
        return self._fit(order)[1]

    def residual(self, type: int) -> tuple[float, int, tuple[Words, ...]]:
        """The full model's RSS and degrees of freedom, and the notes that its table needs."""
        full, effects = self._fit(list(self.columns))
        rss, df = full.rss + self.within, self.n - len(full.kept)
        require(
            df > 0,
            "The model leaves no degrees of freedom for error. With one value per cell, drop the "
            "interaction: 'y ~ a + b'. If x is a measurement and not a label, write I(x).",
            "模型没有给误差留下自由度。每个单元只有一个观测值时，请去掉交互作用：'y ~ a + b'。"
            "若 x 是测量值而非类别，请写成 I(x)。",
        )
        size = np.hypot(self.size * self.n**0.5, self.problem.lengths[-1])
        unless_constant(rss, rss**0.5 > NOISE * size)
        short = [":".join(term) for term, z in effects.items() if len(z) < len(self.columns[term])]
        if not short:
            return rss, df, self.notes
        en = f"Empty cells or aliased columns take degrees of freedom from {', '.join(short)}"
        zh = f"由于有空单元或完全共线的列，{', '.join(short)} 的自由度减少了"
        require(type != 3, f"{en}; use type 1 or 2.", f"{zh}；请改用 type=1 或 2。")
        return rss, df, (*self.notes, (f"{en}.", f"{zh}。"))


def read_type(type: Any) -> int:
    """1, 2 or 3, which may be written I, II or III."""
    type = {"I": 1, "II": 2, "III": 3}.get(str(type), type)
    require_option("type", type, (1, 2, 3))
    return type


def of_model(model: Model, type: int) -> Terms:
    """The terms of a formula. With factors alone, the cells' sizes and means say it all."""
    origin = next((y for y in model.y if not np.isnan(y)), 0.0)
    if model.slopes:
        X, y, layout = model.design(model.y - origin, slice(None))
        (X, y), _ = inputs.drop_missing(X, y)
        require(len(y) > 0, "No row is complete.", "没有一行数据是完整的。")
        problem, n, within = Problem(X, y, True), len(y), 0.0
    else:
        rows, cells = model.cells()
        sizes, means, s2 = stacked([moments(sample(y), origin) for y in cells])
        X, y, layout = model.design(means, rows)
        problem, n, within = Problem(X, y, True, sizes), int(sizes.sum()), (sizes - 1) @ s2
    _require_zero_sums(type, layout.names, "[T.")
    columns = dict(zip(model.terms, layout.terms.values(), strict=True))
    size = 0 if is_exact(model.y).all() else origin
    return Terms(problem, columns, n, len(model.y) - n, model.notes, within, size)


def of_fit(fit: Any, data: Any, type: int) -> Terms:
    """The terms of a fitted regression."""
    require(
        data is None,
        "anova takes one fit; compare_models compares two.",
        "anova 只接受一个拟合结果；比较两个模型请用 compare_models。",
    )
    require_fit(fit)
    _require_zero_sums(type, fit.design.names, "[")
    columns = {tuple(name.split(":")): places for name, places in fit.design.terms.items()}
    return Terms(fit.qr.problem, columns, len(fit.design.y), fit.design.n_dropped)


def require_fit(fit: Any) -> None:
    """Refuse what has no sums of squares to split."""
    require(
        isinstance(fit, LinearFit) and not fit.errors,
        "An ANOVA table needs a least-squares fit with the usual standard errors. "
        "With robust ones, use the fit's own f_test().",
        "方差分析表需要使用普通标准误的最小二乘拟合。若用稳健标准误，请调用拟合结果的 f_test()。",
    )
    require(fit.df_model > 0, "The model has no predictors.", "模型中没有自变量。")


def _require_zero_sums(type: int, names: list[str], other_coding: str) -> None:
    require(
        type != 3 or not any(":" in name and other_coding in name for name in names),
        "With interactions, type 3 needs effects that sum to zero: call anova(formula, data), "
        "with each factor a column of the data.",
        "有交互作用时，III 型平方和要求效应之和为零：请调用 anova(formula, data)，"
        "且每个因素都是数据中的一列。",
    )
