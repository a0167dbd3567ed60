r"""Ridge regression, its path and the choice of its penalty (chapter 9).

With the centred and scaled predictors written as Z = U diag(d) V', one decomposition serves
every λ:

.. math:: \hat\beta_\lambda = (Z^\top Z + \lambda I)^{-1} Z^\top y
    = V \operatorname{diag}\Big(\frac{d_j}{d_j^2 + \lambda}\Big) U^\top y
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from statlib._base.design import Design, training_data
from statlib._base.display import Named, Report, Table, named
from statlib._base.frames import frame
from statlib.regression import _checks, _plots, _show
from statlib.regression._fit import Fit
from statlib.regression._spectrum import Spectrum


def _estimates(svd: Spectrum, penalties: np.ndarray) -> np.ndarray:
    """The ridge estimate in the data's own units, with a row for each penalty."""
    d, V, Uty, lam = svd.d, svd.V, svd.Uty, penalties[:, None]
    beta_hat = (d / (d**2 + lam) * Uty) @ V.T
    return svd.in_own_units(beta_hat)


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
        return _estimates(self.spectrum, self.penalties)

    @property
    def shrinkage(self) -> np.ndarray:
        """dⱼ² / (dⱼ² + λ): the share of least squares that is kept along each direction."""
        d = self.spectrum.d
        return d**2 / (d**2 + self.penalties[:, None])

    @property
    def df(self) -> np.ndarray:
        """Σ d² / (d² + λ): the effective number of slopes."""
        return self.shrinkage.sum(axis=1)

    @property
    def rss(self) -> np.ndarray:
        """The residual sums of squares."""
        return (1 - self.shrinkage) ** 2 @ self.spectrum.Uty**2 + self.spectrum.unexplained

    @property
    def table(self) -> Any:
        """`coef` as a data frame, indexed by penalty."""
        return frame(self.coef.T, self.names, self.penalties)

    def plot(self, ax: Any = None) -> Any:
        """Draw each slope against the penalty, and return the axes."""
        return _plots.path_plot(self, ax)

    def report(self) -> list[str | Table]:
        return _show.ridge_path(self)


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
        return _show.ridge(self)


def ridge(
    X: Any,
    y: Any = None,
    penalty: float = 1.0,
    *,
    data: Any = None,
    intercept: bool = True,
    standardise: bool = True,
) -> RidgeFit:
    r"""Least squares with a penalty on the slopes, but not on the intercept (chapter: Ridge).

    .. math:: \min_{b_0,\, b} \; \|y - b_0 - Zb\|^2 + \lambda \|b\|^2

    As in R's ``MASS::lm.ridge``, Z is X with each column scaled to variance 1 (divisor n), so
    that the fit does not depend on the units, and `coef` is given in the original units. With
    ``standardise=False``, Z is X itself, as in scikit-learn.

    >>> ridge([1, 2, 3, 4], [1, 3, 2, 6], penalty=4).coef.round(6).tolist()
    [1.25, 0.7]
    """
    _checks.one_penalty(penalty)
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
    """`ridge` at each penalty: by default 100, from hardly any shrinkage to nearly complete.

    >>> ridge_path([1, 2, 3, 4], [1, 3, 2, 6], [0, 4]).coef.round(6).tolist()
    [[-0.5, 1.4], [1.25, 0.7]]
    """
    rows = training_data(X, y, data, intercept)
    svd = Spectrum(rows.X, rows.y, rows.intercept, standardise)
    _checks.predictors_vary(len(svd.d))
    if penalties is None:
        penalties = np.geomspace(svd.d[-1] ** 2 / 1e4, svd.d[0] ** 2 * 1e3, 100)
    return RidgePath(rows, svd, _checks.penalties(penalties))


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
        return _plots.validation_plot(self, ax)

    def report(self) -> list[str | Table]:
        return _show.ridge_cv(self)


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
    """`ridge` with the penalty that predicts held-out rows best (chapter: Ridge).

    By default each row is held out in turn, which needs no refitting: its error is
    eᵢ / (1 − hᵢ). `folds` may instead be a number of random folds, drawn with `rng`, or a label
    for each row, such as its year. Each fold is then standardised afresh.

    >>> ridge_cv([1, 2, 3, 4, 5], [1, 3, 2, 6, 5], [0.1, 1, 10]).penalty
    1.0
    """
    _checks.only_with("folds=k", folds is not None and np.ndim(folds) == 0, rng=rng != 0)
    path = ridge_path(X, y, penalties, data=data, intercept=intercept, standardise=standardise)
    if folds is None:
        errors = _leave_one_out(path)
    else:
        errors = _k_fold(path, _checks.folds(folds, path.design, rng), standardise)
    n, total = len(path.design.y), np.zeros((2, len(path.penalties)))
    for squares in map(np.square, errors):
        total += np.ones(len(squares)) @ squares, np.einsum("ij,ij->j", squares, squares)
    mean, mean_of_squares = total / n
    _checks.some_penalty_predicts(mean)
    se = np.sqrt(np.maximum(mean_of_squares - mean**2, 0) / (n - 1))
    return RidgeCV(path.design, path, int(np.nanargmin(mean)), mean, se)


def _leave_one_out(path: RidgePath) -> Iterator[np.ndarray]:
    """eᵢ / (1 − hᵢ), a block of rows at a time, with a column for each penalty."""
    svd, shrinkage, n = path.spectrum, path.shrinkage.T, len(path.design.y)
    for U, y in svd.blocks():
        e = y[:, None] - (U * svd.Uty) @ shrinkage
        h = path.design.intercept / n + U**2 @ shrinkage
        h[h > 1 - 1e-12] = np.nan
        yield e / (1 - h)


def _k_fold(path: RidgePath, fold: np.ndarray, standardise: bool) -> Iterator[np.ndarray]:
    """Each fold's errors when the rest predict it, with a column for each penalty."""
    d = path.design
    for label in np.unique(fold):
        out = fold == label
        rest = Spectrum(d.X[~out], d.y[~out], d.intercept, standardise)
        yield d.y[out, None] - d.with_ones(d.X[out]) @ _estimates(rest, path.penalties).T
