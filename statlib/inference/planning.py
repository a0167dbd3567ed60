"""Power and sample size, before the data are collected (chapter: One-sample tests)."""

from typing import Any

import numpy as np

from statlib._base.checks import Values, require, require_fraction, require_option
from statlib._base.result import RELATIONS, plain
from statlib.distributions import F, Normal, T, first_count, special
from statlib.inference.samples import finite

TESTS = ("two-sample", "one-sample", "paired", "z", "proportion", "two-proportions", "anova")


def power(
    effect: Any,
    n: Values,
    test: str = "two-sample",
    alpha: float = 0.05,
    alternative: str = "two-sided",
    groups: int | None = None,
) -> Values:
    r"""The probability that a test rejects, with n observations (or pairs) in each group.

    For the t tests ("two-sample", "one-sample", "paired") and "z", `effect` is Cohen's d,
    the true difference over σ. T is then noncentral t, shifted by

    .. math:: \delta = d \sqrt n \qquad \text{or, for two samples,} \qquad \delta = d \sqrt{n/2}

    For "anova" with k `groups`, `effect` is Cohen's f, where f² = Σ(μᵢ − μ̄)²/(kσ²), and F has
    noncentrality knf². For "proportion", `effect` is the pair (true p, null p), and for
    "two-proportions" (p₁, p₂); both use the normal approximation. Arrays give a power curve.

    >>> round(power(0.5, n=64), 4)
    0.8015
    """
    n = finite(n, "n")
    least = 1 if test in ("z", "proportion", "two-proportions") else 2
    require(n >= least, f"n must be at least {least}.", f"n 至少为 {least}。")
    return plain(_power_curve(effect, test, alpha, alternative, groups)(n))


def sample_size(
    effect: Any,
    power: float = 0.8,
    test: str = "two-sample",
    alpha: float = 0.05,
    alternative: str = "two-sided",
    groups: int | None = None,
) -> Values:
    """The smallest n in each group (at least 2) that reaches this power; see `power`.

    >>> sample_size(0.5, power=0.8), sample_size((0.5, 0.75), 0.9, "two-proportions")
    (64, 77)
    """
    power = finite(power, "power")
    require_fraction("power", power)
    curve, enough = _power_curve(effect, test, alpha, alternative, groups), 16
    while not np.all(reached := curve(enough) >= power):
        enough *= 4
        require(
            enough < 1e11,
            "No sample is large enough: the effect is zero or lies against the alternative.",
            "样本再大也达不到该功效：效应为零，或其方向与备择假设相反。",
        )
    fewest = np.full(np.shape(reached), 2)
    return plain(first_count(lambda n: curve(n) >= power, fewest, enough).astype(int))


def _power_curve(effect: Any, test: str, alpha: float, alternative: str, k: Any) -> Any:
    """Power as a function of n."""
    require_option("test", test, TESTS)
    require_option("alternative", alternative, RELATIONS)
    require_fraction("alpha", alpha)
    require(
        k is None if test != "anova" else k is not None and k >= 2 and alternative == "two-sided",
        "groups= (at least 2) goes with test='anova', which has no one-sided alternative.",
        "groups=（至少为 2）须与 test='anova' 一起使用，且该检验没有单侧备择假设。",
    )
    signs = {"two-sided": (1, -1), "greater": (1,), "less": (-1,)}[alternative]
    tail, null_sd, true_sd = alpha / len(signs), 1, 1
    if "proportion" in test:
        require(
            not np.isscalar(effect) and len(effect) == 2,
            "For proportions, effect is a pair such as (0.6, 0.5).",
            "对于比例，effect 应为一对数，如 (0.6, 0.5)。",
        )
        p, q = (finite(value, "effect") for value in effect)
        require_fraction("effect", np.append(p, q))
        effect, null_sd, true_sd = p - q, np.sqrt(q * (1 - q)), np.sqrt(p * (1 - p))
        if test == "two-proportions":
            null_sd, true_sd = np.sqrt((p + q) * (1 - (p + q) / 2)), np.hypot(null_sd, true_sd)
    d = finite(effect, "effect")

    def normal(n: Values) -> Values:
        edge = Normal().critical(tail) * null_sd
        return sum(Normal().cdf((sign * d * n**0.5 - edge) / true_sd) for sign in signs)

    def t(n: Values) -> Values:
        df, shift = (2 * n - 2, d * (n / 2) ** 0.5) if test == "two-sample" else (n - 1, d * n**0.5)
        edge = T(df).critical(tail)
        # SciPy answers NaN for an area too close to 0 or 1 to compute.
        areas = (
            (special().nctdtr(df, -sign * shift, -edge), sign * shift > edge) for sign in signs
        )
        return sum(np.where(np.isnan(area), beyond, area) for area, beyond in areas)

    def f(n: Values) -> Values:
        law = F(k - 1, k * (n - 1))
        return 1 - np.fmax(special().ncfdtr(*law.df, k * n * d**2, law.critical(alpha)), 0)

    return {"anova": f, "two-sample": t, "one-sample": t, "paired": t}.get(test, normal)
