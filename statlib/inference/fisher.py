"""Fisher's exact test of a 2 × 2 table (chapter: Two-sample tests)."""

from typing import Any

import numpy as np

from statlib._base.checks import Values
from statlib._base.result import TestResult
from statlib.inference.laws import TableLaw, solve


class _Table:
    r"""Given the total t of successes, the first group's count X has a law with one parameter:

    .. math:: P(X = k) \propto \binom{n_1}{k} \binom{n_2}{t - k} \theta^k
    """

    def __init__(self, x1: float, n1: float, x2: float, n2: float) -> None:
        self.x, total = x1, x1 + x2
        # Counts more than 40 standard deviations from both x and its null mean have no weight.
        ends, reach = (x1, total * n1 // (n1 + n2)), 20 * int(min(total, n1, n2) ** 0.5) + 200
        self.k = k = np.arange(
            max(0, total - n2, min(ends) - reach), min(n1, total, max(ends) + reach) + 1
        )
        j = k[:-1]  # each count's probability is a multiple of the one before
        ratios = (n1 - j) / (j + 1) * (total - j) / (n2 - total + j + 1)
        self.log_ways = np.append(0, np.log(ratios).cumsum())

    def law(self, log_theta: float = 0) -> TableLaw:
        log_ways = self.log_ways + log_theta * (self.k - self.x)
        return TableLaw(self.k, np.exp(log_ways - log_ways.max()))

    def odds_ratio(self, gap: Any) -> float:
        """The θ whose law makes an increasing `gap` zero; 0 or ∞ if there is none."""
        low, high = gap(self.law(-60)), gap(self.law(60))
        if low > -1e-15 or high < 1e-15:
            return np.inf if low < -1e-15 else 0.0
        return np.exp(solve(lambda log_theta: float(gap(self.law(log_theta))), -60, 60))

    def estimate(self) -> float:
        if len(self.k) == 1:
            return np.nan
        return self.odds_ratio(lambda law: (self.k - self.x) @ law.ways / law.ways.sum())

    def limits(self, tail: float) -> tuple[float, float]:
        lower = self.odds_ratio(lambda law: law.sf(self.x - 1) - tail)
        return lower, self.odds_ratio(lambda law: tail - law.cdf(self.x))


def fisher_test(
    x1: Values, n1: Values, x2: Values, n2: Values, details: dict[str, Any]
) -> TestResult:
    """Test whether the odds ratio is 1. This is ``proportion_test(..., exact=True)``."""

    def each(method: Any, outputs: int = 1) -> Values:
        return np.vectorize(lambda *t: method(_Table(*t)), [float] * outputs)(x1, n1, x2, n2)

    def p_values() -> Values:
        return each(lambda table: table.law().p_value(table.x, details["alternative"]))

    many = np.ndim(x1 + n1 + x2 + n2) > 0  # then each table has a null law of its own
    return TestResult(
        ("Fisher's exact test", "费希尔精确检验"),
        "X",
        x1 + 0,  # a copy, if it is an array
        None if many else _Table(x1, n1, x2, n2).law(),
        p_value=p_values if many else None,
        parameter=("the odds ratio", "优势比"),
        null_value=1,
        estimate=lambda: each(_Table.estimate),
        limits=lambda tail: each(lambda table: table.limits(tail), outputs=2),
        bounds=(0, np.inf),
        **details,
    )
