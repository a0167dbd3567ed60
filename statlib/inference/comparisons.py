"""After the F test: which means differ (chapter 16: One-way ANOVA)."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from statlib._base import display
from statlib._base.checks import Values
from statlib._base.result import Interval, TestResult
from statlib.distributions import T
from statlib.inference import _arguments as arguments
from statlib.inference import _show as show
from statlib.inference import _words as words
from statlib.inference._groups import read_groups
from statlib.inference._laws import StudentisedRange
from statlib.inference.means import Estimate, location_test
from statlib.inference.one_way import by_group, within


def adjust_p(p: Any, method: str = "holm") -> np.ndarray:
    """Adjust m p-values so that the chance of any false rejection is at most α (chapter 16).

    Bonferroni multiplies each by m. Holm multiplies the smallest by m, the next by m − 1, and
    so on, keeping their order. A 2-D array holds one family per row; NaN does not count.

    >>> adjust_p([0.01, 0.04, 0.03]).tolist()
    [0.03, 0.06, 0.06]
    """
    p = arguments.p_values(p, method)
    m = (~np.isnan(p)).sum(axis=-1, keepdims=True)
    if method == "bonferroni":
        return np.minimum(1, m * p)
    steps = np.maximum.accumulate((m - np.arange(p.shape[-1])) * np.sort(p), axis=-1)
    adjusted = np.empty_like(p)
    np.put_along_axis(adjusted, p.argsort(), np.minimum(1, steps), axis=-1)
    return adjusted


@dataclass(frozen=True, repr=False, eq=False)
class Comparisons(display.Report):
    """Every pair of groups. Each array has the pairs along its last axis."""

    method: str
    pairs: list[str]  # "b - a": the later group minus the earlier
    difference: np.ndarray
    se: np.ndarray
    df: float
    k: int
    level: float
    n_dropped: int

    @property
    def t(self) -> np.ndarray:
        return self.difference / self.se

    @cached_property
    def p_value(self) -> np.ndarray:
        """Adjusted for the number of pairs, except under "lsd"."""
        if self.method == "tukey":
            p = StudentisedRange(self.k, self.df).sf(2**0.5 * abs(self.t))
        else:
            p = T(self.df).p_value(self.t)
            p = p if self.method == "lsd" else adjust_p(p, self.method)
        return display.named(p, self.pairs) if p.ndim == 1 else p

    @cached_property
    def margin(self) -> Values:
        """The smallest significant difference of each pair. Holm's method has none."""
        alpha = 1 - self.level
        if self.method == "holm":
            return None
        if self.method == "tukey":
            return StudentisedRange(self.k, self.df).critical(alpha) / 2**0.5 * self.se
        tests = len(self.pairs) if self.method == "bonferroni" else 1
        return T(self.df).critical(alpha / 2 / tests) * self.se

    @property
    def interval(self) -> Any:
        """difference ± margin. Under "tukey" and "bonferroni", all hold at once."""
        if self.margin is None:
            return None
        return Interval(self.difference - self.margin, self.difference + self.margin)

    @property
    def significant(self) -> np.ndarray:
        """Which pairs differ, at significance level 1 − level."""
        if self.margin is None:
            return self.p_value <= 1 - self.level
        return abs(self.difference) >= self.margin

    @property
    def table(self) -> Any:
        """A DataFrame with a row per pair: difference, se, t, lower, upper and p_value."""
        show.require_single(self.difference.ndim == 1)
        columns = {"difference": self.difference, "se": self.se, "t": self.t}
        columns |= self.interval._asdict() if self.interval else {}
        return show.frame(columns | {"p_value": self.p_value}, self.pairs)

    def report(self) -> list[Any]:
        title = show.pairs_title(self.method)
        if self.difference.ndim > 1:
            return show.report(title, show.pairs_found(self.significant), self.n_dropped)
        body = show.pairs_table(
            self.pairs, self.difference, self.interval, self.p_value, self.level
        )
        return show.report(title, body, self.n_dropped)


def pairwise(
    groups: Any, data: Any = None, method: str = "tukey", level: float = 0.95
) -> Comparisons:
    r"""Compare every pair of means, with the variance pooled over all k groups (chapter 16).

    .. math:: \bar y_j - \bar y_i \pm c \sqrt{\mathrm{MSW} (1/n_i + 1/n_j)}

    c is a t quantile at α/2 ("lsd") or at α/(2m) for m pairs ("bonferroni"), or a quantile
    of the studentised range over √2 ("tukey"). "holm" gives p-values only. All but "lsd" keep
    the chance of any false difference within α. `groups` is read as in `anova`.

    >>> pairwise({"a": [4.2, 5.1, 4.7], "b": [9.3, 8.6, 9.9], "c": [5.8, 6.4, 5.5]})
    Pairwise comparisons: Tukey's method
           Difference  95% lower   upper        p
    b - a         4.6      3.277   5.923  <0.0001
    c - a       1.233   -0.08968   2.556   0.0647
    c - b      -3.367      -4.69  -2.044   0.0006
    """
    given = read_groups(groups, data)
    n, means, s2 = by_group(given)
    SSW, df = within(n, s2)
    k, MSW = n.shape[-1], np.expand_dims(SSW / df, -1)
    method, df = arguments.pairwise_options(method, level, k, df)
    i, j = np.triu_indices(k, 1)
    pairs = [
        f"{given.names[b]} - {given.names[a]}" for a, b in zip(i.tolist(), j.tolist(), strict=True)
    ]
    difference = means[..., j] - means[..., i]
    se = np.sqrt(MSW * (1 / n[..., i] + 1 / n[..., j]))
    return Comparisons(method, pairs, difference, se, df, k, level, given.n_dropped)


def contrast(
    groups: Any,
    data: Any = None,
    *,
    weights: Any,
    alternative: str = "two-sided",
    level: float = 0.95,
) -> TestResult:
    r"""Test one contrast Σcᵢμᵢ, chosen before the data were seen, on n − k df (chapter 16).

    .. math:: T = \frac{\sum c_i \bar y_i}{\sqrt{\mathrm{MSW} \sum c_i^2 / n_i}}

    The weights sum to zero: one per group, or a dict by name in which groups left out get 0.

    >>> feeds = {"control": [4, 5, 6], "a": [7, 8, 9], "b": [8, 9, 10]}
    >>> contrast(feeds, weights={"a": 0.5, "b": 0.5, "control": -1}).estimate
    3.5
    """
    given = read_groups(groups, data)
    c = arguments.contrast_weights(weights, given)
    n, means, s2 = by_group(given)
    SSW, df = within(n, s2)
    psi = Estimate(means @ c, np.sqrt(SSW / df * (c**2 / n).sum(axis=-1)), T(df), sd=None)
    return location_test(psi, **words.CONTRAST.details(given, 0, alternative, level))
