"""Null laws that are counted or integrated here: of a few values, a 2 × 2 table, a range."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from statlib._base.checks import Values, require
from statlib._base.roots import root
from statlib.distributions import Distribution, Normal, T, first_count, special


@dataclass(frozen=True, eq=False)
class Counted(Distribution):
    """A law on a few increasing values, with probabilities in proportion to `ways`."""

    values: np.ndarray
    ways: np.ndarray
    discrete = True

    @cached_property
    def _tails(self) -> tuple[np.ndarray, np.ndarray]:
        """The probability before each position, and from each position on."""
        below, above = (np.append(0, self.ways[::step].cumsum()) for step in (1, -1))
        return below / below[-1], above[::-1] / above[-1]

    def pdf(self, x: Values) -> Values:
        place = np.minimum(self.values.searchsorted(x), len(self.values) - 1)
        return (self.values[place] == x) * self.ways[place] / self.ways.sum()

    def cdf(self, x: Values) -> Values:
        return self._tails[0][self.values.searchsorted(x, "right")] + 0 * np.sign(x)  # NaN stays

    def sf(self, x: Values) -> Values:
        return self._tails[1][self.values.searchsorted(x, "right")] + 0 * np.sign(x)

    def quantile(self, p: Values) -> Values:
        return self.values[self._tails[0][1:].searchsorted(np.multiply(p, 1 - 1e-13))]

    def support(self, low: float, high: float) -> np.ndarray:
        return self.values[(low <= self.values) & (self.values <= high)]


@dataclass(frozen=True, eq=False)
class PerSample(Distribution):
    """Many samples, each with a null law of its own."""

    laws: np.ndarray

    def p_value(self, x: Values, alternative: str = "two-sided") -> Values:
        return np.vectorize(lambda law, x: law.p_value(x, alternative), [float])(self.laws, x)


class TableLaw(Counted):
    """The law of one cell of a 2 × 2 table, given the table's margins."""

    @property
    def mean(self) -> float:
        return self.values[0] + (self.values - self.values[0]) @ self.ways / self.ways.sum()

    def p_value(self, x: Values, alternative: str = "two-sided") -> Values:
        """Two-sided, the probability of all tables no likelier than the one observed."""
        if alternative != "two-sided":
            return super().p_value(x, alternative)
        heights = self.ways / self.ways.sum()
        return np.minimum(1, (heights <= self.pdf(x)[..., None] * (1 + 1e-7)) @ heights)


def table_law(x1: float, n1: float, x2: float, n2: float, log_theta: float = 0) -> TableLaw:
    """The law of the first count, given the total, when the odds ratio is θ."""
    t = x1 + x2
    # Counts more than 40 standard deviations from both x1 and its null mean have no weight.
    ends, reach = (x1, t * n1 // (n1 + n2)), 20 * int(min(t, n1, n2) ** 0.5) + 200
    k = np.arange(max(0, t - n2, min(ends) - reach), min(n1, t, max(ends) + reach) + 1)
    j = k[:-1]  # each count's probability is a multiple of the one before
    ratios = (n1 - j) / (j + 1) * (t - j) / (n2 - t + j + 1)
    log_ways = np.append(0, (np.log(ratios) + log_theta).cumsum())
    return TableLaw(k, np.exp(log_ways - log_ways.max()))


def odds_ratio(
    table: tuple[float, ...], gap: Callable[[TableLaw], float], otherwise: float = np.nan
) -> float:
    """The θ whose law makes an increasing `gap` zero: 0 or ∞ at the table's extremes."""
    x1, n1, x2, n2 = table

    def at(log_theta: float) -> float:
        return float(gap(table_law(x1, n1, x2, n2, log_theta)))

    if len(table_law(*table).values) == 1:  # the margins allow no other table
        return otherwise
    low, high = at(-60), at(60)
    if low > -1e-15 or high < 1e-15:
        return np.inf if low < -1e-15 else 0.0
    return np.exp(root(at, -60, 60))


@dataclass(frozen=True)
class Corrected(Normal):
    """A normal law in place of a discrete one: each tail starts half a step early."""

    half_step: float = 0.5

    @classmethod
    def of(cls, mean: Values, variance: Values, correct: bool) -> "Corrected":
        """A constant sample among many has variance 0, and no statistic to judge."""
        return cls(mean, np.sqrt(np.fmax(variance, 1e-9)), correct / 2)

    def p_value(self, x: Values, alternative: str = "two-sided") -> Values:
        if alternative == "less":
            return self.cdf(x + self.half_step)
        if alternative == "greater":
            return self.sf(x - self.half_step)
        return np.minimum(1, 2 * self.cdf(self.mean - abs(x - self.mean) + self.half_step))


@dataclass(frozen=True)
class StudentisedRange:
    r"""The law of Q = W / S, for the range W of k standard normals and S² ~ χ²(df) / df.

    .. math:: P(Q > q) = \int_0^\infty P(W > qs) \, f_S(s) \, ds

    >>> round(StudentisedRange(3, 27).critical(0.05), 4)
    3.5064
    """

    k: int
    df: float

    def sf(self, q: Values) -> Values:
        """P(Q > q), by the trapezoid rule in log s, where the integrand is a smooth bell."""
        q, df = np.maximum(q, 1e-300), self.df
        width = (2 * df) ** -0.5
        step = min(0.04, 0.6 * width)
        offsets = np.arange(-int((9 * width + 36 / df) / step), int(9 * width / step) + 1)

        def density(log_s: np.ndarray) -> np.ndarray:
            return np.exp(df * (log_s - np.expm1(2 * log_s) / 2))

        # Every q uses the same grid of w = qs, so each P(W > w) is found once.
        peak = np.rint(np.log(q / np.hypot(1, q * width)) / step)
        peaks, which = np.unique(np.nan_to_num(peak), return_inverse=True)
        nodes, places = np.unique(offsets[:, None] + peaks, return_inverse=True)
        tails = self._range_sf(np.exp(step * nodes))[places]
        log_s, which, total = np.ravel(step * peak - np.log(q)), which.ravel(), []
        for i in range(0, len(log_s), 256):  # in blocks, to bound the memory of a simulation
            weights = density(log_s[i : i + 256] + step * offsets[:, None])
            total.append((tails[:, which[i : i + 256]] * weights).sum(axis=0))
        return np.minimum(1, np.hstack(total).reshape(q.shape) / density(step * offsets).sum())

    def _range_sf(self, w: np.ndarray) -> np.ndarray:
        """P(W > w): the largest value is z, and not all the others lie within w of it."""
        step, ndtr, k = 0.2, special().ndtr, self.k
        z = w[:, None] / 2 + np.arange(-8, 8, step)
        below = ndtr(z)
        with np.errstate(divide="ignore"):
            some_far = -np.expm1((k - 1) * np.log1p(-np.minimum(ndtr(z - w[:, None]) / below, 1)))
        return step * (k * Normal().pdf(z) * below ** (k - 1) * some_far).sum(axis=1)

    def critical(self, alpha: float) -> float:
        """The q with P(Q > q) = alpha. It lies between those of one t test and of Bonferroni."""
        low, high = 2**0.5 * T(self.df).critical(alpha / np.array([2, self.k * (self.k - 1)]))
        return root(lambda q: float(np.log(self.sf(q) / alpha)), 0.99 * low, 1.01 * high)


def noncentral_t_sf(t: Values, df: Values, delta: Values) -> Values:
    """P(T > t) when the numerator of T has mean δ."""
    area = special().nctdtr(df, -delta, -t)
    return np.where(np.isnan(area), delta > t, area)  # SciPy gives NaN if it is nearly 0 or 1


def noncentral_f_sf(f: Values, df1: Values, df2: Values, noncentrality: Values) -> Values:
    """P(F > f) when the numerator of F is a noncentral χ²."""
    return 1 - np.fmax(special().ncfdtr(df1, df2, noncentrality, f), 0)


def smallest_size(is_enough: Callable[[Values], Values]) -> Values:
    """The least n from 2 up that is enough, by bisection."""
    large = 16
    while not np.all(reached := is_enough(large)):
        large *= 4
        require(
            large < 1e11,
            "No sample is large enough: the effect is zero or lies against the alternative.",
            "样本再大也达不到该功效：效应为零，或其方向与备择假设相反。",
        )
    return first_count(is_enough, np.full(np.shape(reached), 2), large).astype(int)
