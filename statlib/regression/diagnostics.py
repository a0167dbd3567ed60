"""Checks for collinearity, unequal variances and autocorrelation (chapter: Diagnostics)."""

from typing import Any

import numpy as np

from statlib._base import inputs
from statlib._base.checks import require
from statlib._base.design import training_data
from statlib._base.display import Named, named
from statlib._base.result import TestResult
from statlib.distributions import ChiSquare, Normal
from statlib.regression.hypotheses import require_errors
from statlib.regression.linear import LinearFit
from statlib.regression.qr import factorise, squared_lengths

CORRELATED = {
    "greater": ("the errors are positively autocorrelated", "误差存在正自相关"),
    "less": ("the errors are negatively autocorrelated", "误差存在负自相关"),
    "two-sided": ("the errors are autocorrelated", "误差存在自相关"),
}


def vif(X: Any) -> Named:
    """The variance inflation factor 1 / (1 − R²ⱼ) of each column of X, or of a fit.

    R²ⱼ is from regressing column j on the others and an intercept. A column that the others
    determine has an infinite factor; a constant column has NaN.

    >>> vif({"a": [1, 2, 3, 4], "b": [1, 3, 2, 4]}).round(3).tolist()
    [2.778, 2.778]
    """
    if isinstance(X, LinearFit):
        d, qr = X.design, X.qr
        qr = qr if d.intercept else factorise(d.X, d.y, True, d.weights, qr.problem.root)
    else:
        d = training_data(X, np.zeros(len(inputs.matrix(X)[0])))
        qr = factorise(d.X, d.y)
    width = d.X.shape[1] + 1
    spread = squared_lengths(qr.problem.R[1:, :-1])
    factors = np.full(width, np.inf)
    factors[qr.kept] = spread[qr.kept] * squared_lengths(qr.inverse.T)
    factors[~qr.estimable(np.eye(width))] = np.inf
    factors[np.sqrt(spread) <= 1e-10 * qr.problem.lengths[:-1]] = np.nan
    return named(factors[1:], d.names[d.intercept :])


def breusch_pagan(fit: LinearFit) -> TestResult:
    """Test for a variance that changes with the predictors.

    Regress e² on them: nR² ≈ χ²(number of slopes). This is Koenker's form, which does not
    need normal errors.
    """
    require_errors(fit)
    squares = fit.whitened_residuals**2
    qr = factorise(fit.design.X, squares)
    explained, df = qr.effects[1:] @ qr.effects[1:], len(qr.kept) - 1
    require(df > 0, "The model has no predictors.", "模型中没有自变量。")
    alike = np.ptp(squares) <= 1e-12 * squares.max()  # R² would be rounding error over itself
    return TestResult(
        ("Breusch-Pagan test", "Breusch-Pagan 异方差检验"),
        "BP",
        0.0 if alike else fit.n * explained / (explained + qr.rss),
        ChiSquare(df),
        claim=("the errors' variance changes with the predictors", "误差的方差随自变量变化"),
        n_dropped=fit.n_dropped,
    )


def breusch_godfrey(fit: LinearFit, lags: int = 1) -> TestResult:
    """Test for autocorrelation up to a given lag. It is valid even if past y is a predictor.

    Regress e on the predictors and on its own past values: nR² ≈ χ²(lags).
    """
    require_errors(fit)
    require(
        lags in range(1, fit.df_resid),
        f"lags must be a whole number from 1 to {fit.df_resid - 1}.",
        f"lags 应为 1 到 {fit.df_resid - 1} 的整数。",
    )
    e, lags = fit.whitened_residuals, int(lags)
    past = np.zeros((fit.n, lags))
    for lag in range(1, lags + 1):
        past[lag:, lag - 1] = e[:-lag]
    # e is orthogonal to Q already, so only the part of its past outside Q can explain it.
    inside, cross = fit.qr.Q().T @ past, e @ past
    explained = cross @ np.linalg.lstsq(past.T @ past - inside.T @ inside, cross)[0]
    return TestResult(
        ("Breusch-Godfrey test", "Breusch-Godfrey 自相关检验"),
        "BG",
        fit.n * explained / fit.rss,
        ChiSquare(lags),
        claim=CORRELATED["two-sided"],
        n_dropped=fit.n_dropped,
    )


def durbin_watson(fit: LinearFit, alternative: str = "greater") -> TestResult:
    """Test for correlation between successive errors; by default, positive correlation.

    d = Σ(eᵢ − eᵢ₋₁)² / Σeᵢ² is about 2(1 − ρ). As in R's lmtest, the p-value is exact below
    100 rows, and beyond that normal with d's exact mean and variance.

    >>> from statlib import ols
    >>> round(durbin_watson(ols([1, 2, 3, 4, 5], [1, 4, 9, 16, 25])).statistic, 3)
    1.429
    """
    require_errors(fit)
    require(fit.df_resid > 1, "The test needs 2 residual df.", "检验至少需要 2 个残差自由度。")
    steps = np.diff(fit.whitened_residuals)
    d = steps @ steps / fit.rss

    def p_value() -> float:
        below, above = _durbin_watson_tails(fit.qr.Q(), d)
        return {"greater": below, "less": above}.get(alternative, 2 * min(below, above))

    return TestResult(
        ("Durbin-Watson test", "Durbin-Watson 自相关检验"),
        "d",
        d,
        alternative=alternative,
        claim=CORRELATED.get(alternative),
        p_value=p_value,
        n_dropped=fit.n_dropped,
    )


def _durbin_watson_tails(Q: np.ndarray, d: float) -> tuple[float, float]:
    """Both tails of Σλᵢzᵢ² / Σzᵢ² at d, where λ are the eigenvalues of (I − H)D'D(I − H)."""
    (n, p), DQ = Q.shape, np.diff(Q, axis=0)
    if n < 100:  # Imhof's integral, on a logarithmic grid
        DM = np.diff(np.eye(n), axis=0) - DQ @ Q.T
        lu = np.outer(np.exp(np.arange(-30, 30, 0.1)), np.linalg.eigvalsh(DM.T @ DM)[p:] - d)
        integrand = np.sin(np.arctan(lu).sum(1) / 2) * np.exp(-np.log1p(lu**2).sum(1) / 4)
        below = float(np.clip(0.5 - 0.1 * integrand.sum() / np.pi, 0, 1))
        return below, 1 - below
    B, AQ = DQ.T @ DQ, np.diff(DQ, axis=0, prepend=0, append=0)
    total = 2 * (n - 1) - B.trace()  # Σλ and Σλ² are traces, so no eigenvalue is needed
    total_of_squares = 6 * n - 8 - 2 * np.vdot(AQ, AQ) + np.vdot(B, B)
    mean = total / (n - p)
    law = Normal(mean, np.sqrt(2 * (total_of_squares - total * mean) / ((n - p) * (n - p + 2))))
    return law.cdf(d), law.sf(d)
