"""Groups whose variances may differ: Welch's ANOVA and Levene's test (chapter: One-way ANOVA)."""

from typing import Any

import numpy as np

from statlib._base.checks import Values
from statlib._base.result import TestResult, plain
from statlib.distributions import F
from statlib.inference.decomposition import one_way
from statlib.inference.groups import read_samples, summarise
from statlib.inference.samples import NOISE, count, observations, unless_constant
from statlib.text import say


def welch_anova(groups: Any, data: Any = None) -> TestResult:
    r"""Test whether k means are equal when the variances may differ.

    With weights wᵢ = nᵢ/sᵢ², their sum w, and ỹ the weighted mean of the group means,

    .. math:: F = \frac{\sum w_i (\bar y_i - \tilde y)^2 / (k - 1)}{1 + 2 (k - 2) \lambda},
        \qquad \lambda = \frac{1}{k^2 - 1} \sum \frac{(1 - w_i / w)^2}{n_i - 1}

    is close to F(k − 1, 1/(3λ)). `groups` is read as in `anova`.

    >>> round(welch_anova([[1, 2, 3], [2, 4, 6]]).statistic, 6)
    2.4
    """
    samples = read_samples(groups, data)
    g = summarise(samples)
    k, varies = len(g.names), g.sum_sq > g.n * (NOISE * (abs(g.origin) + abs(g.means))) ** 2
    if not varies.all() and not (usable := varies.reshape(-1, k).any(axis=0)).all():
        name = samples.called()[usable.argmin()]
        en = f"{name} is constant or has only one value, so its variance cannot be estimated."
        raise ValueError(say(en, f"{name} 是常数或只有一个观测值，无法估计其方差。"))
    w = g.n * (g.n - 1) / unless_constant(g.sum_sq, varies)
    share = w / w.sum(axis=-1, keepdims=True)
    between = np.vecdot(w, (g.means - np.vecdot(share, g.means)[..., None]) ** 2)
    lam = ((1 - share) ** 2 / (g.n - 1)).sum(axis=-1) / (k**2 - 1)
    return TestResult(
        ("Welch's ANOVA", "韦尔奇方差分析"),
        "F",
        between / (k - 1) / (1 + 2 * (k - 2) * lam),
        F(k - 1, plain(1 / (3 * lam))),
        claim=("the means are not all equal", "各总体均值不全相等"),
        n_dropped=g.n_dropped,
    )


def _median(x: np.ndarray, n: Values) -> np.ndarray:
    """Of the n values in each sample. One partition is several times as fast as np.median."""
    if isinstance(n, np.ndarray):
        return np.nanmedian(x, axis=-1, keepdims=True)
    if x.ndim > 1:
        return np.sort(x)[:, [(n - 1) // 2, n // 2]].mean(axis=1, keepdims=True)
    x = np.partition(x, n // 2)
    return (x[: (n + 1) // 2].max() + x[n // 2]) / 2


def levene_test(groups: Any, data: Any = None) -> TestResult:
    """Test whether groups are equally spread: the ANOVA of distances from each group's median.

    This is Brown and Forsythe's form, which holds its level for skewed data too.

    >>> round(levene_test([[1, 2, 3], [2, 4, 6]]).statistic, 6)
    0.8
    """
    samples, distances = read_samples(groups, data), []
    for sample, what in zip(samples.values, samples.called(), strict=True):
        x = observations(sample, what)
        distances.append(abs(x - _median(x, count(x, what))))
    table = one_way(summarise(samples._replace(values=distances)))
    return TestResult(
        ("Levene's test", "莱文检验"),
        "F",
        table.f,
        F(*table.df),
        claim=("the groups differ in spread", "各组的离散程度不全相同"),
        n_dropped=table.n_dropped,
    )
