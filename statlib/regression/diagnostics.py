"""Checks for collinearity, unequal variances, autocorrelation and normality (chapter 15).

Leverage, studentised residuals and Cook's distance belong to `LinearFit`.
"""

from typing import Any

import numpy as np

from statlib._base import inputs
from statlib._base.checks import require_option
from statlib._base.design import training_data
from statlib._base.display import Named, named
from statlib._base.result import TestResult
from statlib.distributions import ChiSquare
from statlib.regression import _checks, _laws, _show
from statlib.regression._qr import EPS, factorise
from statlib.regression.linear_fit import LinearFit, inflation_factors


def vif(X: Any) -> Named:
    """The variance inflation factor 1 / (1 − R²ⱼ) of each column of X, or of a fit.

    R²ⱼ is from regressing column j on the others and an intercept. A column that the others
    determine has an infinite factor; a constant column has NaN.

    >>> vif({"a": [1, 2, 3, 4], "b": [1, 3, 2, 4]}).round(3).tolist()
    [2.778, 2.778]
    """
    if isinstance(X, LinearFit):
        return X.vif
    (X,) = inputs.aligned(X)
    d = training_data(X, np.zeros(len(inputs.matrix(X)[0])))
    return named(inflation_factors(factorise(d.X, d.y)), d.names[1:])


def breusch_pagan(fit: LinearFit) -> TestResult:
    """Test for a variance that changes with the predictors (chapter: Diagnostics).

    Regress e² on them: nR² ≈ χ²(number of slopes). This is Koenker's form, which does not
    need normal errors.

    >>> from statlib import ols
    >>> round(breusch_pagan(ols([0, 0, 1, 1], [-1, 1, -3, 3])).statistic, 6)
    4.0
    """
    _checks.has_errors(fit)
    squares = (fit.whitened_residuals / fit.sigma) ** 2
    qr = factorise(fit.design.X, squares)
    slopes = qr.effects[1:]
    _checks.predictors_vary(len(slopes))
    alike = np.ptp(squares) <= 1e-12 * squares.max()  # R² would be rounding error over itself
    r2 = 0.0 if alike else slopes @ slopes / (slopes @ slopes + qr.rss)
    return _show.test(_show.BREUSCH_PAGAN, fit.n * r2, ChiSquare(len(slopes)), fit.n_dropped)


def breusch_godfrey(fit: LinearFit, lags: int = 1) -> TestResult:
    """Test for autocorrelation up to a given lag. It is valid even if past y is a predictor.

    Regress e on the predictors and on its own past values: nR² ≈ χ²(lags). A past value that
    is unknown, before the first row or at a dropped one, counts as 0.

    >>> from statlib import ols
    >>> round(breusch_godfrey(ols([1, 2, 3, 4, 5, 6], [1, 4, 9, 16, 25, 36])).statistic, 3)
    0.375
    """
    _checks.has_errors(fit)
    _checks.settings({f"1 ≤ lags < {fit.df_resid}": lags in range(1, fit.df_resid)})
    e, lags, times = fit.whitened_residuals, int(lags), np.flatnonzero(fit.design.used)
    series = np.zeros(len(fit.design.used) + lags)  # a negative time reads the zeros at its end
    series[times] = e
    past = series[times - np.arange(1, lags + 1)[:, None]]
    _checks.lags_observed(past.any(axis=1))
    # e is orthogonal to the predictors already, so only the rest of its past can explain it.
    inside, cross = past @ fit.qr.Q(), past @ e
    r2 = cross @ np.linalg.lstsq(past @ past.T - inside @ inside.T, cross)[0] / fit.rss
    return _show.test(_show.BREUSCH_GODFREY, fit.n * r2, ChiSquare(lags), fit.n_dropped)


def durbin_watson(fit: LinearFit, alternative: str = "greater") -> TestResult:
    """Test for correlation between successive errors; by default, positive correlation.

    d = Σ(eᵢ − eᵢ₋₁)² / Σeᵢ² is about 2(1 − ρ). No difference is taken across a dropped row, and
    the sum of the others is scaled up to n − 1 terms. As in R's lmtest, the p-value is exact
    below 100 rows, and beyond that normal with d's exact mean and variance.

    >>> from statlib import ols
    >>> round(durbin_watson(ols([1, 2, 3, 4, 5], [1, 4, 9, 16, 25])).statistic, 3)
    1.429
    """
    _checks.has_errors(fit)
    require_option("alternative", alternative, _show.DURBIN_WATSON)
    _checks.settings({"n − p ≥ 2": fit.df_resid >= 2})
    adjacent = np.diff(np.flatnonzero(fit.design.used)) == 1
    _checks.lags_observed(adjacent.any())
    steps = np.diff(fit.whitened_residuals)[adjacent]
    ratio = steps @ steps / fit.rss
    d = ratio * (fit.n - 1) / len(steps)

    def p_value() -> float:
        below, above = _laws.durbin_watson_tails(fit.qr.Q(), adjacent, ratio)
        return {"greater": below, "less": above}.get(alternative, 2 * min(below, above))

    words = _show.DURBIN_WATSON[alternative]
    return _show.test(words, d, None, fit.n_dropped, alternative=alternative, p_value=p_value)


def shapiro_wilk(x: Any) -> TestResult:
    """Test a fit's residuals, or a sample, for normality. n is from 3 to 5,000.

    W = (Σ aᵢ x₍ᵢ₎)² / Σ(xᵢ − x̄)² is near 1 when the Q-Q plot is straight. The weights and the
    p-value are Royston's approximations, as in R.

    >>> round(shapiro_wilk([1, 2, 3, 5, 8, 30]).p_value, 4)
    0.0058
    """
    x, n_dropped = _checks.deviations(x)
    n = x.shape[-1]
    _checks.small_enough_for_shapiro(n)
    a = _laws.royston_weights(n)
    w = np.minimum((np.sort(x) @ a) ** 2 / np.vecdot(x, x), 1 - EPS)
    return _show.test(_show.SHAPIRO_WILK, w, None, n_dropped, p_value=_laws.royston_p_value(w, n))


def jarque_bera(x: Any) -> TestResult:
    """Test a large sample for normality: JB = n(skewness² / 6 + excess kurtosis² / 24) ≈ χ²(2).

    >>> round(jarque_bera([-1, 1] * 30).statistic, 6)
    10.0
    """
    x, n_dropped = _checks.deviations(x)
    n, squares = x.shape[-1], x**2
    variance = squares.sum(-1) / n
    skewness = np.vecdot(squares, x) / n / variance**1.5
    kurtosis = np.vecdot(squares, squares) / n / variance**2
    jb = n * (skewness**2 / 6 + (kurtosis - 3) ** 2 / 24)
    return _show.test(_show.JARQUE_BERA, jb, ChiSquare(2), n_dropped)
