"""Tests of one and two proportions (chapters: One-sample and Two-sample tests)."""

from typing import Any

import numpy as np

from statlib._base.checks import Values, require, require_fraction, require_option
from statlib._base.result import TestResult
from statlib.distributions import Binomial, F, Normal
from statlib.inference.fisher import fisher_test
from statlib.inference.samples import finite, same_count, unless_constant

COHEN = ("Cohen's h", "效应量 h")


def proportion_test(
    successes: Any,
    n: Any,
    p: Values = 0.5,
    alternative: str = "two-sided",
    level: float = 0.95,
    *,
    exact: bool = False,
    interval: str | None = None,
) -> TestResult:
    r"""Test whether a proportion equals p or, given pairs of counts, whether two are equal.

    .. math:: Z = \frac{\hat p - p}{\sqrt{p (1 - p) / n}} \qquad \text{or} \qquad
        Z = \frac{\hat p_1 - \hat p_2}{\sqrt{\hat p (1 - \hat p) (1/n_1 + 1/n_2)}}

    The second formula pools the groups in p̂. Neither has a continuity correction.
    ``exact`` gives the binomial test or, for two groups, Fisher's test of the odds ratio.

    ``interval`` is "wilson" (the default for one proportion), "wald" (estimate ± z × ``se``,
    the default for two) or "exact" (Clopper and Pearson's, the default with ``exact``).

    For a simulation, give an array of counts, or a pair of such arrays for two groups.

    >>> proportion_test(24, 200, p=0.07)
    z test of a proportion
    Alternative: the proportion is not equal to 0.07
    z = 2.771, p = 0.0056
    Estimate: 0.12
    95% confidence interval: (0.08198, 0.1723)
    Cohen's h: 0.172
    """
    details = {"alternative": alternative, "level": level}
    x, n = _counts(successes, "successes"), _counts(n, "n")
    if not isinstance(x, tuple):
        require(
            not isinstance(n, tuple), "Two sizes need two counts.", "两个样本量应对应两个计数。"
        )
        _require_counts(x, n)
        return _one_proportion(x, n, finite(p, "p"), exact, interval, details)
    require(
        p == 0.5,
        "Two counts are compared with each other, so leave out p.",
        "两个计数是相互比较的，请不要给出 p。",
    )
    (x1, x2), (n1, n2) = x, n if isinstance(n, tuple) else (n, n)
    _require_counts(x1, n1)
    _require_counts(x2, n2)
    require_option("interval", interval, (None, "exact" if exact else "wald"))
    test = fisher_test if exact else _two_proportions
    return test(x1, n1, x2, n2, details)


def _counts(values: Any, what: str) -> Values:
    """Counts as they are or, if they come in pairs, as a tuple with an entry for each group."""
    if not (isinstance(values, (tuple, list)) and len(values) == 2):
        values = finite(values, what)
        if getattr(values, "shape", ())[-1:] != (2,):
            return values
        values = values.T  # one pair per row
    return finite(values[0], what), finite(values[1], what)


def _require_counts(x: Values, n: Values) -> None:
    same_count(x, n)
    require(
        (x >= 0) & (x <= n) & (n > 0) & (x % 1 == 0) & (n % 1 == 0),
        "successes and n are counts: whole numbers with 0 ≤ successes ≤ n and n ≥ 1.",
        "successes 和 n 都是计数：应为整数，且 0 ≤ successes ≤ n，n ≥ 1。",
    )


def _cohens_h(p1: Values, p2: Values) -> Values:
    return 2 * (np.arcsin(np.sqrt(p1)) - np.arcsin(np.sqrt(p2)))


def _one_proportion(
    x: Values, n: Values, p: Values, exact: bool, interval: str | None, details: dict[str, Any]
) -> TestResult:
    require_fraction("p", p)
    interval = interval or ("exact" if exact else "wilson")
    require_option("interval", interval, ("wilson", "wald", "exact"))
    estimate = x / n
    se = (estimate * (1 - estimate) / n) ** 0.5

    def limits(tail: float) -> tuple[Values, Values]:
        if interval == "exact":
            return _exact_lower(x, n, tail), 1 - _exact_lower(n - x, n, tail)
        z = Normal().critical(tail)
        centre, margin = estimate, z * se
        if interval == "wilson":  # every p that the z test does not reject
            centre = (x + z**2 / 2) / (n + z**2)
            margin = z * np.sqrt((n * se) ** 2 + z**2 / 4) / (n + z**2)
        return (x > 0) * np.maximum(centre - margin, 0), np.clip(centre + margin, estimate, 1)

    details |= {"parameter": ("the proportion", "总体比例"), "null_value": p, "bounds": (0, 1)}
    details |= {"estimate": estimate, "se": se, "limits": limits}
    details |= {"effect_name": COHEN, "effect_size": lambda: _cohens_h(estimate, p)}
    if exact:
        title = ("Exact binomial test", "精确二项检验")
        return TestResult(title, "X", x + 0, Binomial(n, p), **details)
    z = (estimate - p) / (p * (1 - p) / n) ** 0.5
    return TestResult(("z test of a proportion", "单个比例的 z 检验"), "z", z, Normal(), **details)


def _exact_lower(x: Values, n: Values, tail: float) -> Values:
    """The p at which x or more successes have probability `tail`."""
    weight = x * F(2 * np.maximum(x, 1), 2 * (n - x + 1)).quantile(tail)
    return weight / (weight + n - x + 1)


def _two_proportions(
    x1: Values, n1: Values, x2: Values, n2: Values, details: dict[str, Any]
) -> TestResult:
    p1, p2, pooled = x1 / n1, x2 / n2, (x1 + x2) / (n1 + n2)
    null_se = (pooled * (1 - pooled) * (1 / n1 + 1 / n2)) ** 0.5
    se = (p1 * (1 - p1) / n1 + p2 * (1 - p2) / n2) ** 0.5

    def limits(tail: float) -> tuple[Values, Values]:
        margin = Normal().critical(tail) * se
        return np.maximum(p1 - p2 - margin, -1), np.minimum(p1 - p2 + margin, 1)

    return TestResult(
        ("z test of two proportions", "两个比例的 z 检验"),
        "z",
        (p1 - p2) / unless_constant(null_se, null_se > 0),
        Normal(),
        parameter=("the first proportion minus the second", "两总体比例之差"),
        null_value=0,
        estimate=p1 - p2,
        se=se,
        limits=limits,
        bounds=(-1, 1),
        effect_name=COHEN,
        effect_size=lambda: _cohens_h(p1, p2),
        **details,
    )
