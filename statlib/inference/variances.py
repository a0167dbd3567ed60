"""Tests of variances (chapters 12 and 13: One-sample tests, Two-sample tests)."""

from typing import Any

import numpy as np

from statlib._base.checks import Values
from statlib._base.result import TestResult
from statlib.distributions import ChiSquare, Distribution, F
from statlib.inference import _arguments as arguments
from statlib.inference import _words as words
from statlib.inference._groups import one_or_two
from statlib.inference._samples import unless_constant
from statlib.inference.means import summarise


def variance_test(
    x: Any,
    y: Any = None,
    *,
    variance: Values = None,
    ratio: Values = None,
    alternative: str = "two-sided",
    level: float = 0.95,
    data: Any = None,
) -> TestResult:
    r"""Test one variance against `variance`, or the ratio of two against `ratio` (chapters 12, 13).

    .. math:: (n - 1) S^2 / \sigma^2 \sim \chi^2(n - 1), \qquad
        \frac{S_1^2 / S_2^2}{\sigma_1^2 / \sigma_2^2} \sim F(n_1 - 1, n_2 - 1)

    The null value is 1 unless given, and samples are given as in `t_test`. Both laws need normal
    data, however large the samples. `levene_test` does not.

    >>> from statlib import Summary
    >>> [round(end, 3) for end in variance_test(Summary(n=20, sd=0.835)).interval]
    [0.403, 1.487]
    """
    given = one_or_two(x, y, data, ratio if variance is None else variance, 2, unused="mean")
    null_value = arguments.null_variance(len(given.samples), variance, ratio)
    a, *second = summarise(given)
    law: Distribution  # of the pivot over the parameter
    if not second:
        estimate = unless_constant(a.s2)
        pivot, law, name = (a.n - 1) * estimate, ChiSquare(a.n - 1), words.ONE_VARIANCE
    else:
        (b,) = second
        estimate = unless_constant(a.s2) / unless_constant(b.s2)
        pivot, law, name = estimate, F(a.n - 1, b.n - 1), words.TWO_VARIANCES
    return TestResult(
        statistic=pivot / null_value,
        null=law,
        estimate=estimate,
        limits=lambda tail: (pivot / law.critical(tail), pivot / law.quantile(tail)),
        bounds=(0, np.inf),
        **name.details(given, null_value, alternative, level),
    )
