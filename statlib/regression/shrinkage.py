r"""Ridge regression and its path (chapter: Ridge).

With the centred and scaled predictors written as Z = UDV', one decomposition serves every λ:

.. math:: \hat b(\lambda) = V \operatorname{diag}\Big(\frac{d_j}{d_j^2 + \lambda}\Big) U^\top y
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from statlib._base import inputs
from statlib._base.checks import require
from statlib._base.design import Design, training_data
from statlib._base.display import Named, Report, Table, dropped_note, named, number
from statlib.regression.fit import Fit, coefficient_table, frame
from statlib.regression.qr import ALIASED, Problem
from statlib.text import say


class Spectrum:
    """The singular value decomposition of Z, found from the small triangle of its QR."""

    def __init__(self, problem: Problem, standardise: bool) -> None:
        self.problem = problem
        k, n = problem.intercept, len(problem.y)  # the slopes begin at column k
        R, z = problem.R[k:n, k:-1], problem.R[k:n, -1]
        spread = np.hypot.reduce(R, axis=0, initial=0)
        self.constant = spread <= ALIASED * problem.lengths[k:-1]
        self.scale = np.where(self.constant, np.inf, spread / np.sqrt(n) if standardise else 1)
        U, d, Vt = np.linalg.svd(R / self.scale, full_matrices=False)
        # A direction is real if it stands clear of the rounding in the columns that make it.
        noise = ALIASED * abs(Vt) @ (problem.lengths[k:-1] / self.scale)
        real = d > np.maximum(noise, 1e-15 * d.max(initial=0))
        self.d, self.z, self.V = d[real], (z @ U)[real], Vt[real].T / self.scale[:, None]
        self.unexplained = np.sum((z - U[:, real] @ self.z) ** 2)

    def shrinkage(self, penalties: np.ndarray) -> np.ndarray:
        """d² / (d² + λ), with a row for each penalty."""
        return self.d**2 / (self.d**2 + penalties[:, None])

    def coef(self, penalties: np.ndarray) -> np.ndarray:
        """The coefficients in the data's own units, with a row for each penalty."""
        slopes = (self.shrinkage(penalties) * (self.z / self.d)) @ self.V.T
        if not self.problem.intercept:
            return slopes
        centre = self.problem.centre
        return np.column_stack([centre[-1] - slopes @ centre[1:-1], slopes])


@dataclass(frozen=True, repr=False, eq=False)
class RidgePath(Report):
    """Ridge fits at many penalties. Each array has a row for each of `penalties`."""

    design: Design
    spectrum: Spectrum
    penalties: np.ndarray

    @property
    def names(self) -> list[str]:
        """The name of each column of `coef`."""
        return self.design.names

    @cached_property
    def coef(self) -> np.ndarray:
        """The coefficients, intercept first."""
        return self.spectrum.coef(self.penalties)

    @property
    def df(self) -> np.ndarray:
        """Σ d² / (d² + λ): the effective number of slopes."""
        return self.spectrum.shrinkage(self.penalties).sum(axis=1)

    @property
    def rss(self) -> np.ndarray:
        """The residual sums of squares."""
        s = self.spectrum
        return (1 - s.shrinkage(self.penalties)) ** 2 @ s.z**2 + s.unexplained

    @property
    def table(self) -> Any:
        """`coef` as a data frame, indexed by penalty."""
        return frame(self.coef.T, self.names, self.penalties)

    def plot(self, ax: Any = None) -> Any:
        """Draw each slope against the penalty, and return the axes."""
        from statlib.regression.plots import path_plot

        return path_plot(self, ax)

    def report(self) -> list[str | Table]:
        shown = np.unique(np.linspace(0, len(self.penalties) - 1, 4).round().astype(int))
        columns = {f"λ = {number(self.penalties[i])}": self.coef[i] for i in shown}
        title = say("Ridge path: ", "岭迹：") + self.design.title
        return [title, Table(self.names, columns), dropped_note(self.design.n_dropped)]


@dataclass(frozen=True, repr=False, eq=False)
class RidgeFit(Fit):
    """One point of a ridge path."""

    path: RidgePath
    chosen: int

    @property
    def penalty(self) -> float:
        """λ."""
        return float(self.path.penalties[self.chosen])

    @cached_property
    def coef(self) -> Named:
        """The coefficients in the data's own units, intercept first."""
        return named(self.path.coef[self.chosen], self.names)

    @property
    def df(self) -> float:
        """The effective number of slopes."""
        return float(self.path.df[self.chosen])

    def report(self) -> list[str | Table]:
        penalty, df = number(self.penalty), number(self.df)
        slopes = self.names[self.design.intercept :]
        constant = ", ".join(np.array(slopes)[self.path.spectrum.constant])
        return [
            say("Ridge regression: ", "岭回归：") + self.design.title,
            coefficient_table(self.names, self.coef),
            say(
                f"n = {self.n}, λ = {penalty}, effective number of slopes {df}",
                f"n = {self.n}，λ = {penalty}，有效自由度 {df}",
            ),
            constant
            and say(f"Constant, so given 0: {constant}.", f"常数列的系数取 0：{constant}。"),
            *self._notes(),
        ]


def ridge(
    X: Any,
    y: Any = None,
    penalty: float = 1.0,
    *,
    data: Any = None,
    intercept: bool = True,
    standardise: bool = True,
) -> RidgeFit:
    r"""Least squares with a penalty on the slopes, but not on the intercept.

    .. math:: \min_{b_0,\, b} \; \|y - b_0 - Zb\|^2 + \lambda \|b\|^2

    As in R's ``MASS::lm.ridge``, Z is X with each column scaled to variance 1 (divisor n), so
    that the fit does not depend on the units, and `coef` is given in the original units. With
    ``standardise=False``, Z is X itself, as in scikit-learn.

    >>> ridge([1, 2, 3, 4], [1, 3, 2, 6], penalty=4).coef.round(6).tolist()
    [1.25, 0.7]
    """
    require(
        np.ndim(penalty) == 0, "For many penalties, use ridge_path.", "多个 λ 请用 ridge_path。"
    )
    path = ridge_path(X, y, [penalty], data=data, intercept=intercept, standardise=standardise)
    return RidgeFit(path.design, path, 0)


def ridge_path(
    X: Any,
    y: Any = None,
    penalties: Any = None,
    *,
    data: Any = None,
    intercept: bool = True,
    standardise: bool = True,
) -> RidgePath:
    """`ridge` at each penalty: by default 100, from hardly any shrinkage to nearly complete."""
    d = training_data(X, y, data, intercept)
    spectrum = Spectrum(Problem(d.X, d.y, d.intercept), standardise)
    require(len(spectrum.d) > 0, "No predictor varies.", "所有自变量都是常数。")
    if penalties is None:
        penalties = np.geomspace(spectrum.d[-1] ** 2 / 1e4, spectrum.d[0] ** 2 * 1e3, 100)
    penalties = inputs.numbers(penalties, "penalty").flatten()
    require(
        len(penalties) > 0 and penalties >= 0, "A penalty is 0 or more.", "惩罚参数应为非负数。"
    )
    return RidgePath(d, spectrum, penalties)
