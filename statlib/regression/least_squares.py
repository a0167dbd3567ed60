"""Ordinary, weighted and generalised least squares."""

from typing import Any

import numpy as np

from statlib._base import inputs
from statlib._base.checks import require
from statlib._base.design import Design, training_data
from statlib.regression.linear import LinearFit
from statlib.regression.qr import EPS, factorise
from statlib.text import say


def ols(
    X: Any, y: Any = None, *, data: Any = None, intercept: bool = True, weights: Any = None
) -> LinearFit:
    r"""Fit a linear model by least squares (chapter: Least squares).

    .. math:: \hat\beta = \arg\min_\beta \|y - X\beta\|^2 = (X^\top X)^{-1} X^\top y

    Call it as ``ols("y ~ x + group", data)`` or as ``ols(X, y)``, where X has shape (n, p) and
    no column of ones. Rows with a missing value are dropped and counted. A column that the
    earlier ones determine is aliased: it is named, and its coefficient is NaN.

    >>> ols([1, 2, 3, 4], [1, 3, 2, 6])
    Least squares: y ~ x1
               estimate      se        t       p
    Intercept      -0.5   1.775  -0.2817  0.8046
    x1              1.4  0.6481     2.16  0.1633
    n = 4, s = 1.449 on 2 df, R² = 0.7, adjusted R² = 0.55
    F(1, 2) = 4.667, p = 0.1633
    """
    return _solve(training_data(X, y, data, intercept, weights))


def wls(
    X: Any, y: Any = None, weights: Any = None, *, data: Any = None, intercept: bool = True
) -> LinearFit:
    r"""Weighted least squares, for errors of variance σ²/wᵢ (chapter: Gauss-Markov).

    .. math:: \hat\beta = (X^\top W X)^{-1} X^\top W y

    `weights` has one entry per row, or names a column of the data.

    >>> wls([0, 0, 1], [1, 4, 5], weights=[2, 1, 1]).coef.round(6).tolist()
    [2.0, 3.0]
    """
    require(weights is not None, "wls needs weights.", "wls 需要给出权重 weights。")
    return ols(X, y, data=data, intercept=intercept, weights=weights)


def gls(
    X: Any, y: Any = None, cov: Any = None, *, data: Any = None, intercept: bool = True
) -> LinearFit:
    r"""Generalised least squares, for errors of covariance σ²V (chapter: Gauss-Markov).

    .. math:: \hat\beta = (X^\top V^{-1} X)^{-1} X^\top V^{-1} y

    `cov` is V, of shape (n, n). With V = LL', this is least squares on L⁻¹X and L⁻¹y.

    >>> gls([0, 0, 1], [1, 4, 5], cov=np.diag([1, 2, 2])).coef.round(6).tolist()
    [2.0, 3.0]
    """
    d = training_data(X, y, data, intercept)
    V, n = inputs.numbers(cov, "cov"), len(d.used)
    require(
        V.shape == (n, n),
        f"cov needs shape {(n, n)}; got {V.shape}. For variances alone, use wls.",
        f"cov 的形状应为 {(n, n)}，实际为 {V.shape}。若只有方差，请用 wls。",
    )
    V = V[np.ix_(d.used, d.used)] if d.n_dropped else V
    probe = np.cos(np.arange(len(V)))  # V and V' act alike only if V is symmetric
    require(
        abs(V @ probe - probe @ V) <= 1e-9 * len(V) * abs(V.diagonal()).max(),
        "cov must be symmetric, with no missing values.",
        "cov 必须对称，且不含缺失值。",
    )
    from scipy.linalg.lapack import dpotrf

    root, failed = dpotrf(V.T, lower=True)
    require(
        not failed and (root.diagonal() ** 2 > 1e-13 * V.diagonal()).all(),
        "cov is singular or not positive definite.",
        "cov 是奇异的，或不是正定矩阵。",
    )
    return _solve(d, root)


def _solve(d: Design, root: np.ndarray | None = None) -> LinearFit:
    """Fit the design. `root` is L, if the errors' covariance is proportional to LL'."""
    fit = LinearFit(d, factorise(d.X, d.y, d.intercept, d.weights, root))
    # Without an intercept, a constant other than zero is still something to explain.
    if not fit.rss and np.ptp(d.y) <= 16 * EPS * abs(d.y[0]) and (d.intercept or d.y[0] == 0):
        raise ValueError(
            say(
                f"{d.response} is constant ({len(d.y)} rows), so there is nothing to explain.",
                f"{d.response} 是常数（共 {len(d.y)} 行），没有可解释的变异。",
            )
        )
    return fit
