"""Tests of means (chapters 12 and 13: One-sample tests, Two-sample tests)."""

from typing import Any, NamedTuple, Unpack

import numpy as np

from statlib._base.checks import Values
from statlib._base.result import TestResult
from statlib.distributions import Distribution, Normal, T
from statlib.inference import _arguments as arguments
from statlib.inference import _words as words
from statlib.inference._groups import Groups, differences, one_or_two
from statlib.inference._samples import Moments, Sample, finite, unless_constant


def moments(x: Sample | Moments, origin: float = 0) -> Moments:
    """The size n, the mean x̄ (measured from `origin`) and the variance s² of a sample."""
    if isinstance(x, Moments):  # only a Summary was given
        return Moments(x.n, x.mean - origin, x.s2)
    mean = x.sum(origin) / x.n
    s2 = x.squares_about_mean() / (x.n - 1 + (x.n == 1))  # a single value has s² = 0
    return Moments(x.n, mean, s2)


def summarise(groups: Groups) -> list[Moments]:
    """The moments of each group."""
    return [moments(x, groups.origin) for x in groups.samples]


class Estimate(NamedTuple):
    """An estimate, its standard error, the law of their ratio, and the sd of one observation."""

    value: Values
    se: Values
    law: Distribution
    sd: Values


def one_sample(x: Moments) -> Estimate:
    """The mean, with standard error s/√n on n − 1 degrees of freedom."""
    s = unless_constant(x.s2) ** 0.5
    return Estimate(x.mean, s / x.n**0.5, T(x.n - 1), s)


def pooled_sd(x: Moments, y: Moments) -> Values:
    """The root of the two variances' average, weighted by their degrees of freedom."""
    d1, d2 = x.n - 1, y.n - 1
    arguments.require_error_df(d1 + d2)
    return unless_constant((d1 * x.s2 + d2 * y.s2) / (d1 + d2)) ** 0.5


def pooled(x: Moments, y: Moments) -> Estimate:
    """The difference of two means, when the populations share one variance."""
    s_p = pooled_sd(x, y)
    return Estimate(x.mean - y.mean, s_p * (1 / x.n + 1 / y.n) ** 0.5, T(x.n + y.n - 2), s_p)


def welch(x: Moments, y: Moments, conservative: bool = False) -> Estimate:
    """The difference of two means, when each population has its own variance."""
    v1, v2, d1, d2 = x.s2 / x.n, y.s2 / y.n, x.n - 1, y.n - 1
    v = unless_constant(v1 + v2)
    # Welch's ν = (v₁ + v₂)² / (v₁²/d₁ + v₂²/d₂), divided through so that no square overflows.
    nu = 1 / ((v1 / v) ** 2 / d1 + (v2 / v) ** 2 / d2)
    law = T(np.minimum(d1, d2) if conservative else nu)
    return Estimate(x.mean - y.mean, v**0.5, law, pooled_sd(x, y))


def location_test(estimate: Estimate, **details: Unpack[words.Details]) -> TestResult:
    """Every z and t procedure: (estimate − mu) / se, and estimate ± critical value × se."""
    (value, se, law, sd), mu = estimate, details["null_value"]
    return TestResult(
        statistic=(value - mu) / se,
        null=law,
        estimate=value,
        se=se,
        limits=lambda tail: (value - (margin := law.critical(tail) * se), value + margin),
        effect_size=None if sd is None else (value - mu) / sd,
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
    data: Any = None,
) -> TestResult:
    r"""Test whether a mean, or the difference of two means, equals mu (chapters 12 and 13).

    One sample, or the differences x − y of paired samples, on n − 1 degrees of freedom:

    .. math:: T = \frac{\bar x - \mu}{s / \sqrt n}

    Two independent samples, by Welch's test, where :math:`v_i = s_i^2 / n_i`:

    .. math:: T = \frac{\bar x - \bar y - \mu}{\sqrt{v_1 + v_2}}, \qquad
        \nu = \frac{(v_1 + v_2)^2}{v_1^2 / (n_1 - 1) + v_2^2 / (n_2 - 1)}

    ``conservative`` uses ν = min(n₁, n₂) − 1. ``equal_var`` puts the pooled variance in place
    of each sᵢ², with ν = n₁ + n₂ − 2. Cohen's d is (estimate − mu) / s, with the pooled s for two.

    A sample has shape (n,), or (samples, n) for many tests at once, or is a `Summary`. Two
    independent samples may also be given as ``"y ~ group"`` and a table.

    >>> t_test([7.02, 5.6, 6.59, 20.14], [16.81, 21.67, 13.4, 29.11])
    Welch's t test
    Alternative: the first mean minus the second is not equal to 0
    t = -2.148, df = 5.999, p = 0.0753
    Estimate: -10.41
    95% confidence interval: (-22.27, 1.449)
    Cohen's d: -1.519
    """
    given = differences(x, y, data) if paired else one_or_two(x, y, data, mu, 1 if equal_var else 2)
    arguments.require_t_options(len(given.samples), equal_var, conservative)
    first, *second = summarise(given)
    if not second:
        estimate, name = one_sample(first), words.PAIRED if paired else words.ONE_SAMPLE
    elif equal_var:
        estimate, name = pooled(first, second[0]), words.POOLED
    else:
        estimate = welch(first, second[0], conservative)
        name = words.CAUTIOUS if conservative else words.WELCH
    return location_test(estimate, **name.details(given, finite(mu, "mu"), alternative, level))


def z_test(
    x: Any,
    y: Any = None,
    mu: Values = 0,
    *,
    sigma: Any,
    alternative: str = "two-sided",
    level: float = 0.95,
    data: Any = None,
) -> TestResult:
    r"""Test a mean, or a difference of means, with a known sd, sigma (chapters 12 and 13).

    .. math:: Z = \frac{\bar x - \mu}{\sigma / \sqrt n} \qquad \text{or} \qquad
        Z = \frac{\bar x - \bar y - \mu}{\sqrt{\sigma_1^2 / n_1 + \sigma_2^2 / n_2}}

    Samples are given as in `t_test`. For two, sigma is one common value or a pair.

    >>> z_test([103, 99, 106, 104], mu=100, sigma=3).statistic
    2.0
    """
    given = one_or_two(x, y, data, mu, unused="sd")
    sigma1, sigma2 = arguments.sigmas(sigma, given)
    a, *second = summarise(given)
    if not second:
        estimate, name = Estimate(a.mean, sigma1 / a.n**0.5, Normal(), sigma1), words.ONE_Z
    else:
        (b,) = second
        se, sd = (sigma1**2 / a.n + sigma2**2 / b.n) ** 0.5, ((sigma1**2 + sigma2**2) / 2) ** 0.5
        estimate, name = Estimate(a.mean - b.mean, se, Normal(), sd), words.TWO_Z
    return location_test(estimate, **name.details(given, finite(mu, "mu"), alternative, level))
