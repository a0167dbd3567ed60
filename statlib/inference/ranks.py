"""Tests on signs and ranks, with intervals from order statistics (chapter: Rank tests)."""

from collections.abc import Callable
from typing import Any

import numpy as np

from statlib._base.checks import Values, require
from statlib._base.result import TestResult, Words
from statlib.distributions import Binomial, ChiSquare, Distribution
from statlib.inference.groups import read_samples
from statlib.inference.laws import Corrected, rank_sum_law, signed_rank_law
from statlib.inference.order import Pairs, each_sample, order_limits
from statlib.inference.ranking import rank, round_differences
from statlib.inference.samples import (
    count,
    finite,
    how_many,
    observations,
    pairs,
    same_count,
    unless_constant,
)

SMALL = 50  # below this size, and without ties, the default p-value is exact
BISERIAL = ("Rank-biserial correlation", "秩二列相关系数")


def _one_number(mu: Any) -> float:
    require(np.ndim(mu) == 0, "mu must be one number.", "mu 必须是一个数。")
    return finite(mu, "mu")


def _differences(x: Any, y: Any, mu: float) -> tuple[np.ndarray, np.ndarray]:
    """One sample or the differences of two, and the same measured from mu."""
    if y is None:
        x = observations(x).copy()  # the interval is found later, from the data as they are now
        return x, round_differences(x - mu, abs(x) + abs(mu)) if mu else x
    x, y = pairs(x, y)
    return x - y, round_differences(x - y - mu, abs(x) + abs(y) + abs(mu))


def _count_missing(x: np.ndarray, n: Values) -> int:
    return int(np.sum(x.shape[-1] - n))


def sign_test(
    x: Any, y: Any = None, mu: float = 0, alternative: str = "two-sided", level: float = 0.95
) -> TestResult:
    """Test whether the median of x, or of the paired differences x − y, equals mu.

    Of the n values that differ from mu, the number S above it is Binomial(n, 1/2). The interval
    runs between two order statistics, and covers the median with at least the stated level.

    >>> round(sign_test([5.63, 8.49, 4.25, 6.02, 1.67, -2.81, 11.46, -0.3, 8.74]).p_value, 4)
    0.1797
    """
    d, centred = _differences(x, y, _one_number(mu))
    n_dropped = _count_missing(d, count(d))
    above, below = how_many(centred > 0), how_many(centred < 0)
    n = above + below
    statistic = unless_constant(above, np.greater(n, 0))

    def limits(v: np.ndarray, tail: float) -> Values:
        return order_limits(np.sort(v).take, len(v), Binomial(len(v), 0.5).quantile(tail))

    return TestResult(
        ("Sign test", "符号检验"),
        "S",
        statistic,
        Binomial(n, 0.5),
        alternative,
        parameter=("the median", "中位数")
        if y is None
        else ("the median difference", "差值的中位数"),
        null_value=mu,
        estimate=lambda: np.nanmedian(d, axis=-1),
        level=level,
        limits=lambda tail: each_sample(lambda v: limits(v, tail), d),
        n_dropped=n_dropped,
    )


def signed_rank_test(
    x: Any,
    y: Any = None,
    mu: float = 0,
    alternative: str = "two-sided",
    level: float = 0.95,
    *,
    exact: bool | None = None,
    correct: bool = True,
) -> TestResult:
    r"""Wilcoxon's test of whether x, or the paired difference x − y, is symmetric about mu.

    Values equal to mu are left out, and the other n are ranked by their distance from it.
    V is the sum of the ranks of those above mu; t runs over the sizes of tied groups.

    .. math:: E V = \frac{n (n + 1)}{4}, \qquad
        \operatorname{Var} V = \frac{n (n + 1) (2n + 1)}{24} - \frac{\sum (t^3 - t)}{48}

    The p-value is exact for fewer than 50 values with no ties or zeros, and otherwise normal,
    with a continuity correction unless ``correct=False``. ``exact=True`` counts with ties too.
    The estimate is the median of the averages of all pairs (Hodges and Lehmann).

    >>> signed_rank_test([1.2, -0.4, 2.5, 3.1, 0.9]).p_value
    0.125
    """
    d, centred = _differences(x, y, _one_number(mu))
    present = count(d)
    n = present - how_many(centred == 0)
    order, ranks, ties = rank(np.where(centred == 0, np.nan, abs(centred)))
    v = np.vecdot(ranks, np.take_along_axis(centred > 0, order, axis=-1))
    require(
        not exact or np.less_equal(n, 500),
        "exact=True takes at most 500 values; beyond that the normal law is close.",
        "exact=True 最多支持 500 个观测值；样本更大时，正态近似已很准确。",
    )

    def normal(n: Values, ties: Values) -> Corrected:
        variance = n * (n + 1.0) * (2 * n + 1) / 24 - ties / 48
        return Corrected(n * (n + 1) / 4, np.sqrt(np.fmax(variance, 1e-9)), correct / 2)

    def limits(v: np.ndarray, tail: float) -> Values:
        if exact or (exact is None and len(v) < SMALL):
            return Pairs(v / 2).limits(signed_rank_law(tuple(range(1, len(v) + 1))), tail)
        return Pairs(v / 2).limits(normal(len(v), rank(v).ties), tail)

    v = unless_constant(v, np.greater(n, 0))
    return _rank_result(
        ("Wilcoxon signed-rank test", "威尔科克森符号秩检验"),
        "V",
        v,
        ranks,
        (n < SMALL) & (n == present) & (ties == 0) if exact is None else np.bool(exact),
        lambda ranks, row: signed_rank_law(ranks),
        normal(n, ties),
        alternative,
        parameter=("the centre of symmetry", "对称中心")
        if y is None
        else ("the centre of the differences", "差值的对称中心"),
        null_value=mu,
        estimate=lambda: each_sample(lambda v: Pairs(v / 2).median(), d),
        level=level,
        limits=lambda tail: each_sample(lambda v: limits(v, tail), d),
        effect_size=lambda: 4 * v / (n * (n + 1)) - 1,
        n_dropped=_count_missing(d, present),
    )


def rank_sum_test(
    x: Any,
    y: Any,
    mu: float = 0,
    alternative: str = "two-sided",
    level: float = 0.95,
    *,
    exact: bool | None = None,
    correct: bool = True,
) -> TestResult:
    r"""The Wilcoxon-Mann-Whitney test of whether x − mu and y have the same distribution.

    The m values of x have rank sum W among all N = m + n. The statistic U = W − m(m + 1)/2,
    which R prints as W, counts the pairs in which x is the larger.

    .. math:: E U = \frac{mn}{2}, \qquad
        \operatorname{Var} U = \frac{mn}{12} \left(N + 1 - \frac{\sum (t^3 - t)}{N (N - 1)}\right)

    ``exact`` and ``correct`` work as in `signed_rank_test`. The estimate of the shift is the
    median of all differences xᵢ − yⱼ.

    >>> rank_sum_test([7.02, 5.6, 6.59, 20.14], [16.81, 21.67, 13.4, 29.11])
    Wilcoxon rank-sum test (exact)
    Alternative: the shift of the first group from the second is not equal to 0
    U = 2, p = 0.1143
    Estimate: -10.01
    95% confidence interval: (-23.51, 6.74)
    Rank-biserial correlation: -0.75
    """
    x, y, mu = observations(x).copy(), observations(y, "y").copy(), _one_number(mu)
    m, n = count(x), count(y, "y")
    both = _side_by_side([x - mu, y])
    order, ranks, ties = rank(round_differences(both, abs(both) + abs(mu)) if mu else both)
    u = np.vecdot(ranks, order < x.shape[-1]) - m * (m + 1) / 2
    require(
        not exact or np.less_equal(m * n, 10_000),
        "exact=True takes sizes whose product is at most 10,000.",
        "exact=True 要求两个样本量的乘积不超过 10,000。",
    )

    def normal(m: Values, n: Values, ties: Values) -> Corrected:
        variance = m * n / 12 * (m + n + 1 - ties / ((m + n) * (m + n - 1)))
        return Corrected(m * n / 2, np.sqrt(np.fmax(variance, 1e-9)), correct / 2)

    def limits(a: np.ndarray, b: np.ndarray, tail: float) -> Values:
        m, n = len(a), len(b)
        if exact or (exact is None and max(m, n) < SMALL):
            return Pairs(a, -b).limits(rank_sum_law(tuple(range(1, m + n + 1)), m), tail)
        return Pairs(a, -b).limits(normal(m, n, rank(a).ties + rank(b).ties), tail)

    u = unless_constant(u, ranks[..., 0] < (m + n + 1) / 2)
    return _rank_result(
        ("Wilcoxon rank-sum test", "威尔科克森秩和检验"),
        "U",
        u,
        ranks,
        (m < SMALL) & (n < SMALL) & (ties == 0) if exact is None else np.bool(exact),
        lambda ranks, row: rank_sum_law(ranks, int(m[row] if np.ndim(m) else m)),
        normal(m, n, ties),
        alternative,
        parameter=("the shift of the first group from the second", "第一组相对第二组的位置平移"),
        null_value=mu,
        estimate=lambda: each_sample(lambda a, b: Pairs(a, -b).median(), x, y),
        level=level,
        limits=lambda tail: each_sample(lambda a, b: limits(a, b, tail), x, y),
        effect_size=lambda: 2 * u / (m * n) - 1,
        n_dropped=_count_missing(x, m) + _count_missing(y, n),
    )


def _rank_result(
    title: Words,
    symbol: str,
    statistic: Values,
    ranks: np.ndarray,
    is_exact: Values,
    exact_law: Callable[[tuple[float, ...], int], Distribution],
    normal: Corrected,
    alternative: str,
    **details: Any,
) -> TestResult:
    """Give each sample its own null law: exact, given its ranks, or normal."""
    rows = np.atleast_2d(ranks)

    def law(row: int) -> Distribution:
        return exact_law(tuple(filter(None, rows[row].tolist())), row)

    def row_by_row() -> np.ndarray:
        p = normal.p_value(statistic, alternative)
        for row in np.flatnonzero(is_exact & ~np.isnan(statistic)).tolist():
            p[row] = law(row).p_value(statistic[row], alternative)
        return p

    null: Distribution | None = None
    if not is_exact.any():
        null, title = normal, (f"{title[0]} (normal approximation)", f"{title[1]}（正态近似）")
    elif len(rows) == 1 or (
        is_exact.all() and (rows == rows[0]).all() and not details["n_dropped"]
    ):
        null, title = law(0), (f"{title[0]} (exact)", f"{title[1]}（精确）")
    else:
        details["p_value"] = row_by_row
    return TestResult(title, symbol, statistic, null, alternative, effect_name=BISERIAL, **details)


def _side_by_side(samples: list[np.ndarray]) -> np.ndarray:
    """Join the groups of each sample; a single sample is joined to each of many."""
    if any(x.ndim == 2 for x in samples):
        same_count(*(x[..., 0] for x in samples))
        rows = max(len(x) for x in samples if x.ndim == 2)
        samples = [np.broadcast_to(x, (rows, x.shape[-1])) for x in samples]
    return np.concatenate(samples, axis=-1)


def kruskal_wallis_test(groups: Any, data: Any = None) -> TestResult:
    r"""Test whether k groups share one distribution. `groups` is read as in `anova`.

    .. math:: H = \frac{12}{N (N + 1)} \sum_i n_i \left(\bar R_i - \frac{N + 1}{2}\right)^2
        \Big/ \left(1 - \frac{\sum (t^3 - t)}{N^3 - N}\right)

    H is close to χ²(k − 1) if each group has five or more values.

    >>> round(kruskal_wallis_test([[1, 2, 3], [4, 5, 6], [7, 8, 9]]).statistic, 6)
    7.2
    """
    given = read_samples(groups, data)
    called = given.called()
    samples = list(map(observations, given.values, called))
    y = _side_by_side(samples)
    n = np.transpose(np.broadcast_arrays(*map(count, samples, called)))
    cell = np.repeat(np.arange(len(samples), dtype=np.int32), [x.shape[-1] for x in samples])
    k, total = n.shape[-1], n.sum(axis=-1) * 1.0
    order, ranks, ties = rank(y)
    # Give each group of each sample a slot, so that one bincount sums all their ranks.
    slots = cell[order] + (k * np.arange(len(y))[:, None] if y.ndim == 2 else 0)
    mean_ranks = np.bincount(slots.ravel(), ranks.ravel()).reshape(*y.shape[:-1], k) / n
    between = np.vecdot(n, (mean_ranks - (total[..., None] + 1) / 2) ** 2)
    variance = (total**3 - total - ties) / (12 * (total - 1))  # of the ranks
    h = between / unless_constant(variance, ranks[..., 0] < (total + 1) / 2)
    return TestResult(
        ("Kruskal-Wallis test", "克鲁斯卡尔-沃利斯检验"),
        "H",
        h,
        ChiSquare(k - 1),
        claim=("some groups tend to have larger values than others", "各组的取值有高低之分"),
        effect_name=("ε²", "效应量 ε²"),
        effect_size=h / (total - 1),
        n_dropped=given.n_dropped + _count_missing(y, n.sum(axis=-1)),
    )
