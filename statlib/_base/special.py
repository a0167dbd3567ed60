"""The part of ``scipy.special`` that `statlib.distributions` calls, on mpmath, for browsers."""

import math
from collections.abc import Callable
from typing import Any

import mpmath
import numpy as np

mp = mpmath.MPContext()  # a context of our own leaves the reader's precision alone
mp.dps = 30


def _elementwise(function: Callable[..., Any]) -> Callable[..., Any]:
    def scalar(*values: float) -> float:
        if any(map(math.isnan, values)):
            return math.nan
        return float(function(*map(float, values)))

    def broadcast(*arrays: Any) -> Any:
        with np.errstate(all="ignore"):
            return np.vectorize(scalar, otypes=[float])(*arrays)[()]

    return broadcast


def _beta(a: float, b: float, odds: Any) -> Any:
    """I_x(a, b) at x = odds / (1 + odds), by the series of whichever tail is the smaller."""
    if odds == 0 or odds == mp.inf:
        return mp.mpf(odds > 0)
    if odds > mp.mpf(a + 1) / (b + 1):
        return 1 - _beta_series(b, a, 1 / mp.mpf(odds))
    return _beta_series(a, b, mp.mpf(odds))


def _beta_series(a: float, b: float, odds: Any) -> Any:
    x = odds / (1 + odds)
    front = x**a / (1 + odds) ** b / (a * mp.beta(a, b))
    if x > 0.8 and front < 1e-330:  # below every float, and the series would be slow
        return mp.zero
    return front * mp.hyp2f1(mp.mpf(a) + b, 1, a + 1, x, maxterms=10**6, maxprec=10**5)


def _gamma(a: float, x: float) -> tuple[Any, Any]:
    """Both tails of the gamma law, the smaller computed directly."""
    if x < a + 1:
        lower = mp.exp(-x) * mp.mpf(x) ** a / mp.gamma(a + 1)
        lower *= mp.hyp1f1(1, a + 1, x, maxterms=10**6)
        return lower, 1 - lower
    upper = mp.gammainc(a, x, regularized=True)
    return 1 - upper, upper


def _t(df: float, t: float) -> Any:
    tail = _beta(df / 2, 0.5, df / mp.mpf(t) ** 2 if t else mp.inf) / 2
    return tail if t < 0 else 1 - tail


def _invert(cdf: Callable[[float], Any], p: Any, start: float = 1) -> float:
    """The x > 0 with cdf(x) = p. Log-odds against log x is nearly a straight line."""
    if p in (0, 1):
        return math.inf if p else 0.0

    def gap(u: Any) -> Any:
        area = cdf(math.exp(u))
        return max(-1e4, min(1e4, mp.log(area * (1 - p)) - mp.log(p * (1 - area))))

    u = math.log(start)
    step = -0.01 if gap(u) > 0 else 0.01
    while gap(u + step) * step < 0:
        u, step = u + step, 2 * step
        if abs(u + step) > 700:
            return math.inf if step > 0 else 0.0
    root = mp.findroot(gap, (u, u + step), solver="illinois", tol=1e-14, maxsteps=500, verify=False)
    return math.exp(root)


def _symmetric_quantile(cdf: Callable[[float], Any], p: float) -> float:
    tail = 2 * mp.mpf(min(p, 1 - p))
    if tail in (0, 1):
        return 0.0 if tail else math.copysign(math.inf, p - 0.5)
    return math.copysign(1 / _invert(lambda x: 2 * cdf(-1 / x), tail), p - 0.5)


def _gamma_critical(a: float, p: float) -> float:
    reciprocal = _invert(lambda x: _gamma(a, 1 / x)[1], p, 1 / a)
    return 1 / reciprocal if reciprocal else math.inf


def _normal(z: float) -> float:
    return math.erfc(-z / math.sqrt(2)) / 2


gammaln = _elementwise(math.lgamma)
betaln = _elementwise(lambda a, b: mp.log(mp.beta(a, b)))
xlogy = _elementwise(lambda x, y: x and x * np.log(y))
ndtr = _elementwise(_normal)
ndtri = _elementwise(lambda p: _symmetric_quantile(lambda z: mp.mpf(_normal(z)), p))
stdtr = _elementwise(_t)
stdtrit = _elementwise(lambda df, p: _symmetric_quantile(lambda t: _t(df, t), p))
gammainc = _elementwise(lambda a, x: _gamma(a, x)[0])
gammaincc = _elementwise(lambda a, x: _gamma(a, x)[1])
gammaincinv = _elementwise(lambda a, p: _invert(lambda x: _gamma(a, x)[0], p, a))
gammainccinv = _elementwise(_gamma_critical)
betainc = _elementwise(lambda a, b, x: _beta(a, b, x / (1 - mp.mpf(x)) if x < 1 else mp.inf))
fdtr = _elementwise(lambda m, n, x: _beta(m / 2, n / 2, mp.mpf(x) * m / n))
fdtrc = _elementwise(lambda m, n, x: _beta(n / 2, m / 2, n / mp.mpf(x) / m if x else mp.inf))
fdtri = _elementwise(lambda m, n, p: _invert(lambda x: _beta(m / 2, n / 2, mp.mpf(x) * m / n), p))


@_elementwise
def nctdtr(df: float, shift: float, t: float) -> float:
    """P(Z + shift ≤ tS), averaged over S = √(χ²/df) by the trapezoid rule in log S."""
    log_s = np.linspace(-36 / df - 7 / df**0.5, min(3, 7 / df**0.5), 200 + int(4000 / df))
    weights = np.exp(df * (log_s - np.expm1(2 * log_s) / 2))
    return weights @ list(map(_normal, t * np.exp(log_s) - shift)) / weights.sum()


@_elementwise
def ncfdtr(m: float, n: float, noncentrality: float, f: float) -> Any:
    """A Poisson mixture of beta laws, each found from the one before."""
    a, b, x, rate = m / 2, n / 2, mp.mpf(m * f) / (m * f + n), mp.mpf(noncentrality) / 2
    area, step = _beta(a, b, x / (1 - x)), x**a * (1 - x) ** b / (a * mp.beta(a, b))
    total, weight, j = mp.zero, mp.exp(-rate), 0
    while area > 1e-18 and (j < rate or weight > 1e-18):
        total, area, j = total + weight * area, area - step, j + 1
        weight, step = weight * rate / j, step * x * (a + b + j - 1) / (a + j)
    return total
