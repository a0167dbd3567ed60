"""Null laws that are counted or integrated here: of rank sums, of a 2 × 2 table, of a range."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from statlib._base.checks import Values
from statlib.distributions import Distribution, Normal, T, special


def solve(function: Callable[[float], float], low: float, high: float) -> float:
    """The root of a smooth function that changes sign between low and high."""
    from mpmath import fp  # unlike scipy.optimize, it is there in a browser

    return float(
        fp.findroot(function, (low, high), solver="pegasus", tol=1e-12, maxsteps=500, verify=False)
    )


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


class TableLaw(Counted):
    """The law of one cell of a 2 × 2 table, given the table's margins."""

    def p_value(self, x: Values, alternative: str = "two-sided") -> Values:
        """Two-sided, the probability of all tables no likelier than the one observed."""
        if alternative != "two-sided":
            return super().p_value(x, alternative)
        heights = self.ways / self.ways.sum()
        return np.minimum(1, (heights <= self.pdf(x)[..., None] * (1 + 1e-7)) @ heights)


@dataclass(frozen=True)
class Corrected(Normal):
    """A normal law in place of a discrete one: each tail starts half a step early."""

    half_step: float = 0.5

    def p_value(self, x: Values, alternative: str = "two-sided") -> Values:
        if alternative == "less":
            return self.cdf(x + self.half_step)
        if alternative == "greater":
            return self.sf(x - self.half_step)
        return np.minimum(1, 2 * self.cdf(self.mean - abs(x - self.mean) + self.half_step))


def _whole(ranks: tuple[float, ...]) -> tuple[list[int], int]:
    """Ranks as whole numbers, doubled if ties have left halves, and the multiplier."""
    scale = 2 if any(rank % 1 for rank in ranks) else 1
    return [int(scale * rank) for rank in ranks], scale


@lru_cache(maxsize=128)
def signed_rank_law(ranks: tuple[float, ...]) -> Counted:
    """The law of the sum of the ranks that get a plus sign, all 2ⁿ choices being equally likely.

    >>> signed_rank_law((1, 2, 3)).ways.tolist()
    [1.0, 1.0, 1.0, 2.0, 1.0, 1.0, 1.0]
    """
    steps, scale = _whole(ranks)
    ways = np.zeros(sum(steps) + 1)
    ways[0] = 1
    for step in steps:  # each sum is reached either without this rank or with it
        ways[step:] += ways[:-step]
    return Counted(np.flatnonzero(ways) / scale, ways[ways > 0])


@lru_cache(maxsize=128)
def rank_sum_law(ranks: tuple[float, ...], m: int) -> Counted:
    """The law of U = W − m(m + 1)/2, where W sums m of the increasing ranks, drawn at random.

    >>> rank_sum_law((1, 2, 3, 4), 2).ways.tolist()
    [1.0, 1.0, 2.0, 1.0, 1.0]
    """
    n = len(ranks) - m
    if n < m:  # the smaller sample is quicker to count, and the two U add up to mn
        other = rank_sum_law(ranks, n)
        return Counted(m * n - other.values[::-1], other.ways[::-1])
    steps, scale = _whole(ranks)
    ways = np.zeros((m + 1, sum(steps[n:]) + 1))  # ways[j, w]: choices of j ranks that sum to w
    ways[0, 0] = 1
    for i, step in enumerate(steps):
        fewest, most = max(0, i - n), min(i + 1, m)  # other choices cannot end with m ranks
        reach = sum(steps[i + 1 - most : i]) + 1
        ways[fewest + 1 : most + 1, step : step + reach] += ways[fewest:most, :reach]
    return Counted(np.flatnonzero(ways[m]) / scale - m * (m + 1) / 2, ways[m, ways[m] > 0])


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
        return solve(lambda q: float(np.log(self.sf(q) / alpha)), 0.99 * low, 1.01 * high)
