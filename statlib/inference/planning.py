"""Power and sample size, before the data are collected (chapter 12: One-sample tests)."""

from collections.abc import Callable
from typing import Any

import numpy as np

from statlib._base.checks import Values
from statlib._base.result import plain
from statlib.distributions import F, Normal, T
from statlib.inference import _arguments as arguments
from statlib.inference._laws import noncentral_f_sf, noncentral_t_sf, smallest_size


def power(
    effect: Any,
    n: Values,
    test: str = "two-sample",
    alpha: float = 0.05,
    alternative: str = "two-sided",
    groups: int | None = None,
) -> Values:
    r"""The chance that a test rejects, with n observations (or pairs) in each group (chapter 12).

    For the t tests ("two-sample", "one-sample", "paired") and "z", `effect` is Cohen's d,
    the true difference over σ. T is then noncentral t, shifted by

    .. math:: \delta = d \sqrt n \qquad \text{or, for two samples,} \qquad \delta = d \sqrt{n/2}

    For "anova" with k `groups`, `effect` is Cohen's f, where f² = Σ(μᵢ − μ̄)²/(kσ²), and F has
    noncentrality knf². For "proportion", `effect` is the pair (true p, null p), and for
    "two-proportions" (p₁, p₂); both use the normal approximation. Arrays give a power curve.

    >>> round(power(0.5, n=64), 4)
    0.8015
    """
    effect, n = arguments.plan(effect, n, "n", test, alpha, alternative, groups)
    return plain(power_curve(effect, test, alpha, alternative, groups)(n))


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
    effect, power = arguments.plan(effect, power, "power", test, alpha, alternative, groups)
    curve = power_curve(effect, test, alpha, alternative, groups)
    return plain(smallest_size(lambda n: curve(n) >= power))


def power_curve(
    effect: Any, test: str, alpha: float, alternative: str, k: Any
) -> Callable[[Values], Values]:
    """Power as a function of n: the chance of passing the critical value, on each side tested."""
    signs = {"two-sided": (1, -1), "greater": (1,), "less": (-1,)}[alternative]
    d, tail, null_sd, true_sd = effect, alpha / len(signs), 1, 1
    if "proportion" in test:
        p, q = effect
        d, null_sd, true_sd = p - q, np.sqrt(q * (1 - q)), np.sqrt(p * (1 - p))
        if test == "two-proportions":
            null_sd, true_sd = np.sqrt((p + q) * (1 - (p + q) / 2)), np.hypot(null_sd, true_sd)

    def normal(n: Values) -> Values:
        edge = Normal().critical(tail) * null_sd
        return sum(Normal().cdf((sign * d * n**0.5 - edge) / true_sd) for sign in signs)

    def t(n: Values) -> Values:
        df, delta = (2 * n - 2, d * (n / 2) ** 0.5) if test == "two-sample" else (n - 1, d * n**0.5)
        edge = T(df).critical(tail)
        return sum(noncentral_t_sf(edge, df, sign * delta) for sign in signs)

    def f(n: Values) -> Values:
        law = F(k - 1, k * (n - 1))
        return noncentral_f_sf(law.critical(alpha), *law.df, k * n * d**2)

    return {"anova": f, "two-sample": t, "one-sample": t, "paired": t}.get(test, normal)
