r"""Covariances that hold when the errors are not alike (chapters 15 and 18).

.. math:: \widehat{\operatorname{Cov}}\,\hat\beta = (X^\top X)^{-1}
    \Big(\sum_{i,j} k_{ij} \, e_i e_j \, x_i x_j^\top\Big) (X^\top X)^{-1}

White's estimator keeps the terms with i = j. Newey and West's keeps those up to L rows apart,
with weights k = 1 − |i − j| / (L + 1).
"""

import numpy as np

from statlib._base.checks import require_option
from statlib.regression import _checks, _show
from statlib.regression._qr import squared_lengths


def sandwich(
    Q: np.ndarray, e: np.ndarray, used: np.ndarray, kind: str, lags: int | None
) -> tuple[np.ndarray, str]:
    """The middle sum, with the rows of Q in place of those of X, and the estimator's name."""
    (n, p), h, kind = Q.shape, squared_lengths(Q.T), kind.upper()
    require_option("kind", kind, ("HC0", "HC1", "HC2", "HC3", "HAC"))
    _checks.only_with("kind='HAC'", kind == "HAC", lags=lags is not None)
    _checks.settings({f"0 ≤ lags < {n}": lags is None or lags in range(n)})
    _checks.leverage_below_one(h)
    if kind == "HC1":
        e = e * np.sqrt(n / (n - p))
    elif kind == "HC2":
        e = e / np.sqrt(1 - h)
    elif kind == "HC3":
        e = e / (1 - h)
    scores = np.multiply(Q, e[:, None], out=Q)  # Q is large, and not needed again
    if kind != "HAC":
        return scores.T @ scores, kind

    # A dropped row stays as a gap in time, so that its neighbours do not become adjacent.
    times = np.flatnonzero(used)
    lags = int(_andrews_lags(scores, times) if lags is None else lags)
    return _newey_west(scores, times, lags), _show.newey_west(lags)


def _andrews_lags(scores: np.ndarray, times: np.ndarray) -> float:
    """Andrews' rule for an AR(1) series, applied to the most persistent column."""
    n, adjacent = len(scores), np.diff(times) == 1
    lagged = adjacent @ (scores[1:] * scores[:-1]) * n / (adjacent.sum() + 1)
    rho = min(abs(lagged / (squared_lengths(scores) + 1e-300)).max(), 0.99)
    return min(1.1447 * (n * (2 * rho / (1 - rho**2)) ** 2) ** (1 / 3), n // 3)


def _newey_west(scores: np.ndarray, times: np.ndarray, lags: int) -> np.ndarray:
    """Times |i − j| apart share L + 1 − |i − j| moving sums, which gives the weights k."""
    window = lags + 1
    totals = np.zeros((scores.shape[1], times[-1] + 1 + 2 * window))
    has_gaps = times[-1] >= len(times)
    totals[:, window + times if has_gaps else slice(window, -window)] = scores.T
    np.cumsum(totals, axis=1, out=totals)
    sums = totals[:, window:] - totals[:, :-window]
    return sums @ sums.T / window
