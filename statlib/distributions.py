"""The laws of the course: normal, t, chi-square, F and binomial (chapter: Normal theory).

Each has ``pdf`` (density), ``cdf``, ``sf`` (upper tail), ``quantile`` and ``critical`` (the
point with a given area to its right). Arguments and parameters may be arrays.

>>> print(f"{T(19).critical(0.025):.3f} {ChiSquare(2).sf(6):.4f}")
2.093 0.0498

Tail areas come from ``scipy.special``, or from mpmath where SciPy is absent, as in a browser.
"""

from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import Any

import numpy as np

from statlib._base.checks import Values, everywhere, numeric, probability, require
from statlib._base.distribution import Distribution as Distribution


@cache
def special() -> Any:
    """The special functions, imported at first use."""
    try:
        return import_module("scipy.special")
    except ImportError:
        return import_module("statlib._base.special")


def _require_df(df: Values) -> None:
    df = numeric(df)
    usable = (df > 0) & (df < np.inf)
    if isinstance(df, np.ndarray) and df.ndim:
        usable |= np.isnan(df)  # one constant sample does not stop a simulation
    require(
        usable,
        "Degrees of freedom must be positive and finite.",
        "自由度必须是有限的正数。",
    )


@dataclass(frozen=True)
class Normal(Distribution):
    """The normal law, given by its mean and its standard deviation (not its variance)."""

    mean: Values = 0
    sd: Values = 1

    def __post_init__(self) -> None:
        require(numeric(self.sd) > 0, "sd must be positive.", "标准差 sd 必须为正数。")

    def _z(self, x: Values) -> Values:
        return (numeric(x) - self.mean) / self.sd

    def pdf(self, x: Values) -> Values:
        return np.exp(-(self._z(x) ** 2) / 2) / np.sqrt(2 * np.pi) / self.sd

    def cdf(self, x: Values) -> Values:
        return special().ndtr(self._z(x))

    def sf(self, x: Values) -> Values:
        return special().ndtr(-self._z(x))

    def quantile(self, p: Values) -> Values:
        return self.mean + special().ndtri(probability(p)) * self.sd

    def critical(self, alpha: Values) -> Values:
        return self.mean - special().ndtri(probability(alpha)) * self.sd

    def p_value(self, x: Values, alternative: str = "two-sided") -> Values:
        if alternative == "two-sided":  # by symmetry, one tail is enough
            return 2 * special().ndtr(-abs(self._z(x)))
        return super().p_value(x, alternative)


@dataclass(frozen=True)
class T(Distribution):
    """Student's t: the law of Z / √(V/df), for independent Z ~ N(0, 1) and V ~ χ²(df)."""

    df: Values

    def __post_init__(self) -> None:
        _require_df(self.df)

    def pdf(self, x: Values) -> Values:
        df = np.asarray(self.df)
        log_kernel = -(df + 1) / 2 * np.log1p(np.square(x) / df)
        return np.exp(log_kernel - special().betaln(df / 2, 0.5)) / np.sqrt(df)

    def cdf(self, x: Values) -> Values:
        return special().stdtr(self.df, x)

    def sf(self, x: Values) -> Values:
        return self.cdf(np.negative(x))

    def quantile(self, p: Values) -> Values:
        p = probability(p)
        return np.copysign(special().stdtrit(self.df, p), p - 0.5)  # SciPy gives +∞ at p = 0

    def critical(self, alpha: Values) -> Values:
        return 0.0 - self.quantile(alpha)

    def p_value(self, x: Values, alternative: str = "two-sided") -> Values:
        if alternative == "two-sided":
            return 2 * self.cdf(-abs(numeric(x)))
        return super().p_value(x, alternative)


@dataclass(frozen=True)
class ChiSquare(Distribution):
    """The law of a sum of df squared independent standard normal variables."""

    df: Values

    def __post_init__(self) -> None:
        _require_df(self.df)

    def pdf(self, x: Values) -> Values:
        s, a, u = special(), np.divide(self.df, 2), np.abs(x) / 2
        density = np.exp(s.xlogy(a - 1, u) - u - s.gammaln(a)) / 2
        return np.where(np.less(x, 0), 0, density)[()]

    def cdf(self, x: Values) -> Values:
        return special().gammainc(np.divide(self.df, 2), np.maximum(x, 0) / 2)

    def sf(self, x: Values) -> Values:
        return special().gammaincc(np.divide(self.df, 2), np.maximum(x, 0) / 2)

    def quantile(self, p: Values) -> Values:
        return 2 * special().gammaincinv(np.divide(self.df, 2), probability(p))

    def critical(self, alpha: Values) -> Values:
        return 2 * special().gammainccinv(np.divide(self.df, 2), probability(alpha))


@dataclass(frozen=True)
class F(Distribution):
    """The law of (U/df1) / (V/df2), for independent U ~ χ²(df1) and V ~ χ²(df2)."""

    df1: Values
    df2: Values

    def __post_init__(self) -> None:
        _require_df(self.df1)
        _require_df(self.df2)

    @property
    def df(self) -> tuple[Values, Values]:
        return self.df1, self.df2

    def pdf(self, x: Values) -> Values:
        s, a, b = special(), np.divide(self.df1, 2), np.divide(self.df2, 2)
        u = np.abs(x) * a / b
        density = np.exp(s.xlogy(a - 1, u) - (a + b) * np.log1p(u) - s.betaln(a, b)) * a / b
        return np.where(np.less(x, 0), 0, density)[()]

    def cdf(self, x: Values) -> Values:
        return special().fdtr(self.df1, self.df2, np.maximum(x, 0))

    def sf(self, x: Values) -> Values:
        return special().fdtrc(self.df1, self.df2, np.maximum(x, 0))

    def quantile(self, p: Values) -> Values:
        return special().fdtri(self.df1, self.df2, probability(p))

    def critical(self, alpha: Values) -> Values:
        with np.errstate(divide="ignore"):
            return 1 / F(self.df2, self.df1).quantile(alpha)


@dataclass(frozen=True)
class Binomial(Distribution):
    """The number of successes in n independent trials, each with probability p."""

    n: Values
    p: Values
    discrete = True

    def __post_init__(self) -> None:
        probability(self.p)
        whole = (numeric(self.n) >= 0) & (numeric(self.n) % 1 == 0)
        require(whole, "n must be a whole number of trials.", "试验次数 n 必须是非负整数。")

    def pdf(self, x: Values) -> Values:
        s, n, p = special(), numeric(self.n), numeric(self.p)
        k = np.minimum(np.maximum(np.floor(x), 0), n)
        log_ways = -np.log1p(n) - s.betaln(k + 1, n - k + 1)
        return (k == x) * np.exp(log_ways + s.xlogy(k, p) + s.xlogy(n - k, 1 - p))

    def cdf(self, x: Values) -> Values:
        return Binomial(self.n, 1 - numeric(self.p)).sf(self.n - np.floor(x) - 1)

    def sf(self, x: Values) -> Values:
        k = np.floor(x)
        tail = special().betainc(np.maximum(k + 1, 1), np.maximum(self.n - k, 1), self.p)
        return np.where(k < 0, 1, np.where(k >= self.n, 0, tail))[()]

    def quantile(self, p: Values) -> Values:
        p = probability(p)
        # The allowance keeps quantile(cdf(k)) equal to k in spite of rounding.
        k = first_count(lambda k: self.cdf(k) >= p * (1 - 1e-14), 0 * self.cdf(p), numeric(self.n))
        return np.maximum(k, (p == 1) * numeric(self.n))

    def p_value(self, x: Values, alternative: str = "two-sided") -> Values:
        """Two-sided, the probability of all counts no likelier than x, as in R's binom.test."""
        if alternative != "two-sided":
            return super().p_value(x, alternative)
        x, n, p = numeric(x), numeric(self.n), numeric(self.p)
        if everywhere(p == 0.5):  # the other tail is the mirror image
            return np.minimum(1, 2 * self.sf(np.maximum(x, n - x) - 1))
        # Walk from the mode, away from x, to the first count that is no likelier than x.
        height, mode = self.pdf(x) * (1 + 1e-7), (n + 1) * p // 1
        away = 1 - 2 * (x > mode)
        steps = first_count(
            lambda j: self.pdf(mode + away * j) <= height, 0 * height, n + 1, 1 + 99 // height.size
        )
        other = mode + away * steps
        return np.minimum(1, self.cdf(np.minimum(x, other)) + self.sf(np.maximum(x, other) - 1))


def first_count(holds: Any, low: Values, high: Values, probes: int = 1) -> Values:
    """The first whole number in [low, high] from which a condition holds, or else ``high``.

    `low` has the shape of the answer. With one probe in each round, this is bisection.
    """
    cuts = (np.arange(1, probes + 1) / (probes + 1)).reshape(-1, *[1] * np.ndim(low))
    while not everywhere(low >= high):
        tried = np.floor(low + (high - low) * cuts)
        found = holds(tried)
        high = np.where(found, tried, high).min(axis=0)
        low = np.minimum(np.where(found, low, tried + 1).max(axis=0), high)
    return high + 0 * low
