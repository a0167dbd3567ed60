"""Choosing ridge's penalty by cross-validation (chapter: Ridge)."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from statlib._base import inputs
from statlib._base.checks import require
from statlib._base.display import Table, number
from statlib.regression.qr import Problem
from statlib.regression.shrinkage import RidgeFit, RidgePath, Spectrum, ridge_path
from statlib.text import say


@dataclass(frozen=True, repr=False, eq=False)
class RidgeCV(RidgeFit):
    """The ridge fit whose held-out rows were predicted best."""

    cv_error: np.ndarray  # the mean squared error of prediction, for each of `penalties`
    cv_se: np.ndarray  # its standard error, as if the rows' errors were independent

    @property
    def penalties(self) -> np.ndarray:
        """The penalties that were tried."""
        return self.path.penalties

    def plot(self, ax: Any = None) -> Any:
        """Draw the cross-validation error against the penalty, and return the axes."""
        from statlib.regression.plots import validation_plot

        return validation_plot(self, ax)

    def report(self) -> list[str | Table]:
        error = number(self.cv_error[self.chosen])
        at_edge = self.penalty in (self.penalties.min() or None, self.penalties.max())
        edge = say("λ is at the end of the range tried.", "λ 位于所试范围的端点。")
        line = say(f"Cross-validated mean squared error {error}", f"交叉验证的均方误差 {error}")
        return [*super().report(), line, edge if at_edge else ""]


def ridge_cv(
    X: Any,
    y: Any = None,
    penalties: Any = None,
    *,
    folds: Any = None,
    rng: Any = 0,
    data: Any = None,
    intercept: bool = True,
    standardise: bool = True,
) -> RidgeCV:
    """`ridge` with the penalty that predicts held-out rows best.

    By default each row is held out in turn, which needs no refitting: its error is
    eᵢ / (1 − hᵢ). `folds` may instead be a number of random folds, drawn with `rng`, or a label
    for each row, such as its year. Each fold is then standardised afresh.

    >>> ridge_cv([1, 2, 3, 4, 5], [1, 3, 2, 6, 5], [0.1, 1, 10]).penalty
    1.0
    """
    path = ridge_path(X, y, penalties, data=data, intercept=intercept, standardise=standardise)
    errors = _leave_one_out(path) if folds is None else _k_fold(path, folds, rng, standardise)
    n, total = len(path.design.y), np.zeros((2, len(path.penalties)))
    for squares in map(np.square, errors):
        total += np.ones(len(squares)) @ squares, np.einsum("ij,ij->j", squares, squares)
    mean, mean_of_squares = total / n
    require(
        not np.isnan(mean).all(),
        "With no penalty, a row of leverage 1 cannot be predicted from the rest.",
        "没有惩罚时，无法由其余各行预测杠杆值为 1 的行。",
    )
    se = np.sqrt(np.maximum(mean_of_squares - mean**2, 0) / (n - 1))
    return RidgeCV(path.design, path, int(np.nanargmin(mean)), mean, se)


def _leave_one_out(path: RidgePath) -> Iterator[np.ndarray]:
    """eᵢ / (1 − hᵢ), a block of rows at a time, with a column for each penalty."""
    s, k = path.spectrum, path.design.intercept
    shrinkage = s.shrinkage(path.penalties).T
    for A in s.problem.blocks():
        U = A[:, k:-1] @ (s.V / s.d)
        free = (1 - k / len(path.design.y)) - U**2 @ shrinkage  # 1 − hᵢ
        free[free < 1e-12] = np.nan
        yield (A[:, -1:] - (U * s.z) @ shrinkage) / free


def _k_fold(path: RidgePath, folds: Any, rng: Any, standardise: bool) -> Iterator[np.ndarray]:
    """Each fold's errors when the rest predict it, with a column for each penalty."""
    d = path.design
    if np.ndim(folds) == 0:
        n = len(d.y)
        require(folds in range(2, n + 1), f"folds is from 2 to {n}.", f"折数应为 2 到 {n} 的整数。")
        fold = np.random.default_rng(rng).permutation(n) % folds
    else:
        inputs.same_length(d.used, folds)
        fold = inputs.labels(folds)[d.used]
        require(
            not inputs.missing(fold).any() and len(set(fold)) > 1,
            "Give every row a fold, and use at least two.",
            "每一行都应有所属的折，且至少要有两折。",
        )
    for label in np.unique(fold):
        out = fold == label
        rest = Spectrum(Problem(d.X[~out], d.y[~out], d.intercept), standardise)
        yield d.y[out, None] - d.with_ones(d.X[out]) @ rest.coef(path.penalties).T
