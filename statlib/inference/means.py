"""Tests of means and variances of normal samples (chapters: One-sample and Two-sample tests)."""

from typing import Any

import numpy as np

from statlib._base.checks import Values, everywhere, require
from statlib._base.result import TestResult, Words
from statlib.distributions import ChiSquare, Distribution, F, Normal, T
from statlib.inference.samples import (
    NOISE,
    finite,
    moments,
    pairs,
    same_count,
    unless_constant,
)

MEAN = ("the mean", "总体均值")
DIFFERENCE = ("the first mean minus the second", "两总体均值之差")
COHEN = ("Cohen's d", "效应量 d")


def location_test(
    title: Words, law: Distribution, estimate: Values, se: Values, mu: Values, **details: Any
) -> TestResult:
    """The pattern of every z and t procedure.

    The statistic is (estimate − mu) / se, and the interval is estimate ± critical value × se.
    """

    def limits(tail: float) -> tuple[Values, Values]:
        margin = law.critical(tail) * se
        return estimate - margin, estimate + margin

    symbol = "t" if isinstance(law, T) else "z"
    statistic = (estimate - mu) / se
    return TestResult(
        title,
        symbol,
        statistic,
        law,
        null_value=mu,
        estimate=estimate,
        se=se,
        limits=limits,
        **details,
    )


def t_test(
    x: Any,
    y: Any = None,
    mu: Values = 0,
    paired: bool = False,
    equal_var: bool = False,
    alternative: str = "two-sided",
    level: float = 0.95,
    *,
    conservative: bool = False,
) -> TestResult:
    r"""Test whether a mean, or the difference of two means, equals mu.

    One sample, or the differences x − y of paired samples, on n − 1 degrees of freedom:

    .. math:: T = \frac{\bar x - \mu}{s / \sqrt n}

    Two independent samples, by Welch's test, where :math:`v_i = s_i^2 / n_i`:

    .. math:: T = \frac{\bar x - \bar y - \mu}{\sqrt{v_1 + v_2}}, \qquad
        \nu = \frac{(v_1 + v_2)^2}{v_1^2 / (n_1 - 1) + v_2^2 / (n_2 - 1)}

    ``conservative`` uses ν = min(n₁, n₂) − 1. ``equal_var`` puts the pooled variance in place
    of each sᵢ², with ν = n₁ + n₂ − 2. A sample may be a `Summary`, or a 2-D array with one
    sample per row. Cohen's d is (estimate − mu) / s, with the pooled s for two samples.

    >>> t_test([7.02, 5.6, 6.59, 20.14], [16.81, 21.67, 13.4, 29.11])
    Welch's t test
    Alternative: the first mean minus the second is not equal to 0
    t = -2.148, df = 5.999, p = 0.0753
    Estimate: -10.41
    95% confidence interval: (-22.27, 1.449)
    Cohen's d: -1.519
    """
    require(
        y is not None or not paired,
        "A paired test needs both x and y.",
        "配对检验需要同时给出 x 和 y。",
    )
    require(
        not conservative or not (y is None or paired or equal_var),
        "conservative=True applies only to two independent samples with unequal variances.",
        "conservative=True 只适用于方差不等的两个独立样本。",
    )
    if y is None or paired:
        title, parameter, size = ("One-sample t test", "单样本 t 检验"), MEAN, 0
        if paired:
            title = ("Paired t test", "配对 t 检验")
            parameter = ("the mean difference", "差值的总体均值")
            x, y = pairs(x, y)
            # The rounding error of a difference is set by the size of what was subtracted.
            size = (np.vecdot(x, x) / x.shape[-1]) ** 0.5
            x, size = x - y, size if everywhere(size == size) else np.nanmean(abs(x), axis=-1)
        n, estimate, sum_sq, n_dropped = moments(x)
        sd = (sum_sq / (n - 1)) ** 0.5
        sd = unless_constant(sd, sd > NOISE * (size + abs(estimate)))
        se, df = sd / n**0.5, n - 1
    else:
        least = 1 if equal_var else 2
        a, b = moments(x, "x", least), moments(y, "y", least)
        same_count(a.mean, b.mean)
        parameter, estimate, n_dropped = DIFFERENCE, a.mean - b.mean, a.n_dropped + b.n_dropped
        df = a.n + b.n - 2
        require(df > 0, "At least 3 values are needed in all.", "总共至少需要 3 个观测值。")
        sd = ((a.sum_sq + b.sum_sq) / df) ** 0.5
        sd = unless_constant(sd, sd > NOISE * (abs(a.mean) + abs(b.mean)))
        if equal_var:
            title, se = ("Pooled t test", "合并方差 t 检验"), sd * (1 / a.n + 1 / b.n) ** 0.5
        else:
            title = ("Welch's t test", "韦尔奇 t 检验")
            v1, v2 = a.variance / a.n, b.variance / b.n
            se = unless_constant(v1 + v2, sd > 0) ** 0.5
            if conservative:
                title = ("Unpooled t test, conservative df", "异方差 t 检验（保守自由度）")
                df = np.minimum(a.n, b.n) - 1
            else:
                share = v1 / se**2
                df = 1 / (share**2 / (a.n - 1) + (1 - share) ** 2 / (b.n - 1))
    mu = finite(mu, "mu")
    return location_test(
        title,
        T(df),
        estimate,
        se,
        mu,
        parameter=parameter,
        alternative=alternative,
        level=level,
        effect_name=COHEN,
        effect_size=lambda: (estimate - mu) / sd,
        n_dropped=n_dropped,
    )


def z_test(
    x: Any,
    y: Any = None,
    mu: Values = 0,
    *,
    sigma: Any,
    alternative: str = "two-sided",
    level: float = 0.95,
) -> TestResult:
    r"""Test a mean, or a difference of means, when the standard deviation sigma is known.

    .. math:: Z = \frac{\bar x - \mu}{\sigma / \sqrt n} \qquad \text{or} \qquad
        Z = \frac{\bar x - \bar y - \mu}{\sqrt{\sigma_1^2 / n_1 + \sigma_2^2 / n_2}}

    For two samples, sigma is one common value or a pair.

    >>> z_test([103, 99, 106, 104], mu=100, sigma=3).statistic
    2.0
    """
    sigma, mu = finite(sigma, "sigma"), finite(mu, "mu")
    require(
        np.shape(sigma) in ((), () if y is None else (2,)) and np.greater(sigma, 0),
        "sigma must be a positive number or, for two samples, a pair of them.",
        "sigma 应为一个正数；两个样本时也可以是一对正数。",
    )
    a = moments(x, least=1, unused="sd")
    if y is None:
        estimate, se, sd, n_dropped = a.mean, sigma / np.sqrt(a.n), sigma, a.n_dropped
    else:
        b, (v1, v2) = moments(y, "y", least=1, unused="sd"), np.ones(2) * sigma**2
        same_count(a.mean, b.mean)
        estimate, se, sd = a.mean - b.mean, np.sqrt(v1 / a.n + v2 / b.n), np.sqrt((v1 + v2) / 2)
        n_dropped = a.n_dropped + b.n_dropped
    return location_test(
        ("z test", "z 检验"),
        Normal(),
        estimate,
        se,
        mu,
        parameter=MEAN if y is None else DIFFERENCE,
        alternative=alternative,
        level=level,
        effect_name=COHEN,
        effect_size=lambda: (estimate - mu) / sd,
        n_dropped=n_dropped,
    )


def variance_test(
    x: Any,
    y: Any = None,
    *,
    variance: Values = 1,
    ratio: Values = 1,
    alternative: str = "two-sided",
    level: float = 0.95,
) -> TestResult:
    r"""Test whether one variance equals `variance`, or the ratio of two equals `ratio`.

    .. math:: (n - 1) S^2 / \sigma^2 \sim \chi^2(n - 1), \qquad
        \frac{S_1^2 / S_2^2}{\sigma_1^2 / \sigma_2^2} \sim F(n_1 - 1, n_2 - 1)

    Both laws need normal data, however large the samples. `levene_test` does not.

    >>> from statlib import Summary
    >>> [round(end, 3) for end in variance_test(Summary(n=20, sd=0.835)).interval]
    [0.403, 1.487]
    """
    null_value, unused = (variance, ratio) if y is None else (ratio, variance)
    require(
        np.equal(unused, 1),
        "Give variance= for one sample, and ratio= for two.",
        "单个样本请用 variance=，两个样本请用 ratio=。",
    )
    null_value = finite(null_value, "variance" if y is None else "ratio")
    require(null_value > 0, "A variance must be positive.", "方差必须为正数。")

    def spread(sample: Any, name: str) -> tuple[Values, Values, int]:
        m = moments(sample, name, unused="mean")
        varies = np.sqrt(m.variance) > NOISE * np.fmax(abs(m.mean), 0)
        return unless_constant(m.variance, varies), m.n - 1, m.n_dropped

    estimate, df, n_dropped = spread(x, "x")
    law: Distribution
    if y is None:
        title, symbol = ("Chi-square test of a variance", "方差的卡方检验"), "χ²"
        parameter, law, pivot = ("the variance", "总体方差"), ChiSquare(df), df * estimate
    else:
        other, other_df, other_dropped = spread(y, "y")
        same_count(estimate, other)
        title, symbol = ("F test of two variances", "两个方差的 F 检验"), "F"
        parameter, law = ("the first variance over the second", "两总体方差之比"), F(df, other_df)
        estimate = pivot = estimate / other
        n_dropped += other_dropped
    return TestResult(
        title,
        symbol,
        pivot / null_value,
        law,
        alternative,
        parameter=parameter,
        null_value=null_value,
        estimate=estimate,
        level=level,
        limits=lambda tail: (pivot / law.critical(tail), pivot / law.quantile(tail)),
        bounds=(0, np.inf),
        n_dropped=n_dropped,
    )
