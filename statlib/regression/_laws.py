"""The null distributions of the Shapiro-Wilk and Durbin-Watson statistics."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.polynomial.polynomial import polyval

from statlib.distributions import Normal


@lru_cache(maxsize=32)
def royston_weights(n: int) -> np.ndarray:
    """Normal scores scaled to length 1, with the outer one or two on each side corrected."""
    m = Normal().quantile((np.arange(1, n + 1) - 0.375) / (n + 0.25))
    a = m / np.linalg.norm(m)
    if n > 3:
        a[-1] += polyval(n**-0.5, [0, 0.221157, -0.147981, -2.07119, 4.434685, -2.706056])
        a[-2] += polyval(n**-0.5, [0, 0.042981, -0.293762, -1.752461, 5.682633, -3.582633])
        k = 2 if n > 5 else 1
        a[:k] = -a[: -k - 1 : -1]
        a[k:-k] = m[k:-k] * np.sqrt((1 - 2 * a[:k] @ a[:k]) / (m[k:-k] @ m[k:-k]))
    return a


def royston_p_value(w: Any, n: int) -> Any:
    """A transform of W is nearly normal, with a mean and a deviation that Royston fitted."""
    if n == 3:
        return np.maximum(6 / np.pi * np.arcsin(np.sqrt(w)) - 2, 0)
    if n <= 11:
        mean = polyval(n, [0.544, -0.39978, 0.025054, -0.0006714])
        sd = np.exp(polyval(n, [1.3822, -0.77857, 0.062767, -0.0020322]))
        return Normal(mean, sd).sf(-np.log(0.459 * n - 2.273 - np.log1p(-w)))
    mean = polyval(np.log(n), [-1.5861, -0.31082, -0.083751, 0.0038915])
    sd = np.exp(polyval(np.log(n), [-0.4803, -0.082676, 0.0030302]))
    return Normal(mean, sd).sf(np.log1p(-w))


def durbin_watson_tails(Q: np.ndarray, adjacent: np.ndarray, d: float) -> tuple[float, float]:
    """Both tails of Σλᵢzᵢ² / Σzᵢ² at d, where λ are the eigenvalues of (I − H)D'D(I − H).

    D takes the difference of each pair of `adjacent` rows.
    """
    (n, p), DQ = Q.shape, np.diff(Q, axis=0) * adjacent[:, None]
    if n < 100:  # Imhof's integral, on a logarithmic grid
        DM = np.diff(np.eye(n), axis=0) * adjacent[:, None] - DQ @ Q.T
        lu = np.outer(np.exp(np.arange(-30, 30, 0.1)), np.linalg.eigvalsh(DM.T @ DM)[p:] - d)
        integrand = np.sin(np.arctan(lu).sum(1) / 2) * np.exp(-np.log1p(lu**2).sum(1) / 4)
        below = float(np.clip(0.5 - 0.1 * integrand.sum() / np.pi, 0, 1))
        return below, 1 - below
    B, AQ = DQ.T @ DQ, np.diff(DQ, axis=0, prepend=0, append=0)
    pairs, triples = adjacent.sum(), (adjacent[1:] & adjacent[:-1]).sum()
    total = 2 * pairs - B.trace()  # Σλ and Σλ² are traces, so no eigenvalue is needed
    total_of_squares = 4 * pairs + 2 * triples - 2 * np.vdot(AQ, AQ) + np.vdot(B, B)
    mean = total / (n - p)
    law = Normal(mean, np.sqrt(2 * (total_of_squares - total * mean) / ((n - p) * (n - p + 2))))
    return law.cdf(d), law.sf(d)
