r"""Covariances that hold when the errors are not alike (chapters: Diagnostics, PM2.5).

.. math:: \widehat{\operatorname{Cov}}\,\hat\beta = (X^\top X)^{-1}
    \Big(\sum_{i,j} k_{ij} \, e_i e_j \, x_i x_j^\top\Big) (X^\top X)^{-1}

White's estimator keeps the terms with i = j. Newey and West's keeps those up to L rows apart,
with weights k = 1 − |i − j| / (L + 1).
"""

from typing import TYPE_CHECKING

import numpy as np

from statlib._base.checks import require
from statlib.regression.qr import squared_lengths
from statlib.text import say

if TYPE_CHECKING:
    from statlib.regression.linear import LinearFit

KINDS = ("HC0", "HC1", "HC2", "HC3", "HAC")


def sandwich(fit: "LinearFit", kind: str, lags: int | None) -> tuple[np.ndarray, str]:
    """The middle sum, with the rows of Q in place of those of X, and the estimator's name."""
    kind = kind.upper()
    require(kind in KINDS, f"kind must be one of {KINDS}.", f"kind 应为 {KINDS} 之一。")
    require(
        lags is None or (kind == "HAC" and lags in range(fit.n)),
        "lags goes with kind='HAC', and is a whole number from 0 to n - 1.",
        "lags 只用于 kind='HAC'，且应为 0 到 n - 1 的整数。",
    )
    Q = fit.qr.Q()
    e, unexplained = fit.whitened_residuals, 1 - squared_lengths(Q.T)
    require(
        unexplained > 1e-10,
        "A row has leverage 1, so its residual says nothing about its variance.",
        "有一行的杠杆值为 1，无法由它的残差估计方差。",
    )
    if kind == "HC1":
        e = e * np.sqrt(fit.n / fit.df_resid)
    elif kind in ("HC2", "HC3"):
        e = e / (unexplained if kind == "HC3" else np.sqrt(unexplained))
    Q *= e[:, None]
    if kind != "HAC":
        return Q.T @ Q, kind

    # A dropped row stays as a gap in time, so that its neighbours do not become adjacent.
    times = np.flatnonzero(fit.design.used)
    scores = Q.T
    if times[-1] - times[0] >= fit.n:
        scores = np.zeros((fit.rank, times[-1] + 1))
        scores[:, times] = Q.T
    lags = int(_andrews_lags(Q, times) if lags is None else lags)
    name = say(f"Newey-West, {lags} lags", f"Newey-West，滞后 {lags} 阶")
    return _newey_west(scores, lags), name


def _andrews_lags(scores: np.ndarray, times: np.ndarray) -> float:
    """Andrews' rule for an AR(1) series, applied to the most persistent column."""
    n, adjacent = len(scores), np.diff(times) == 1
    lagged = adjacent @ (scores[1:] * scores[:-1]) * n / (adjacent.sum() + 1)
    rho = min(abs(lagged / (squared_lengths(scores) + 1e-300)).max(), 0.99)
    return min(1.1447 * (n * (2 * rho / (1 - rho**2)) ** 2) ** (1 / 3), n // 3)


def _newey_west(scores: np.ndarray, lags: int) -> np.ndarray:
    """Times |i − j| apart share L + 1 − |i − j| moving sums, which gives the weights k."""
    (p, n), window = scores.shape, lags + 1
    totals = np.zeros((p, n + 2 * window))
    totals[:, window:-window] = scores
    np.cumsum(totals, axis=1, out=totals)
    sums = totals[:, window:] - totals[:, :-window]
    return sums @ sums.T / window
