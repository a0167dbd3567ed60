"""After the F test: which means differ (chapter: One-way ANOVA)."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from statlib._base import display, inputs
from statlib._base.checks import Values, require, require_fraction, require_option
from statlib._base.result import Interval, TestResult, plain
from statlib.distributions import T
from statlib.inference.groups import read_samples, summarise
from statlib.inference.laws import StudentisedRange
from statlib.inference.means import location_test
from statlib.inference.samples import finite
from statlib.text import say

MOST_GROUPS = 500
METHODS = {
    "tukey": ("Tukey's method", "图基法"),
    "lsd": ("least significant difference", "最小显著差数法"),
    "bonferroni": ("Bonferroni's correction", "邦费罗尼校正"),
    "holm": ("Holm's method", "霍尔姆法"),
}


def adjust_p(p: Any, method: str = "holm") -> np.ndarray:
    """Adjust m p-values so that the chance of any false rejection is at most the level.

    Bonferroni multiplies each by m. Holm multiplies the smallest by m, the next by m − 1, and
    so on, keeping their order. A 2-D array holds one family per row; NaN does not count.

    >>> adjust_p([0.01, 0.04, 0.03]).tolist()
    [0.03, 0.06, 0.06]
    """
    require_option("method", method, ("holm", "bonferroni"))
    p = np.atleast_1d(inputs.numbers(p, "p"))
    require(~((p < 0) | (p > 1)), "p-values lie between 0 and 1.", "p 值应在 0 与 1 之间。")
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
        import pandas as pd

        require(
            self.difference.ndim == 1,
            "Many samples have no single table; use .p_value or .significant.",
            "多个样本没有共同的表；请使用 .p_value 或 .significant。",
        )
        columns = {"difference": self.difference, "se": self.se, "t": self.t}
        columns |= self.interval._asdict() if self.interval else {}
        columns["p_value"] = self.p_value
        return pd.DataFrame(np.transpose([*columns.values()]), self.pairs, list(columns))

    def report(self) -> list[Any]:
        en, zh = METHODS[self.method]
        title = say(f"Pairwise comparisons: {en}", f"两两比较：{zh}")
        dropped, percent = display.dropped_note(self.n_dropped), f"{100 * self.level:g}%"
        if self.difference.ndim > 1:
            some, total = self.significant.any(axis=1).sum(), len(self.difference)
            en = f"{some} of {total} samples have a significant pair."
            return [title, say(en, f"{total} 个样本中有 {some} 个出现了显著的差异。"), dropped]
        columns: dict[str, Any] = {say("Difference", "均值差"): self.difference}
        if self.interval:
            columns[say(f"{percent} lower", f"{percent} 下限")] = self.interval.lower
            columns[say("upper", "上限")] = self.interval.upper
        columns["p"] = [display.p_value(p) for p in self.p_value]
        return [title, display.Table(self.pairs, columns), dropped]


def pairwise(
    groups: Any, data: Any = None, method: str = "tukey", level: float = 0.95
) -> Comparisons:
    r"""Compare every pair of means, with the variance pooled over all k groups.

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
    method = str(method).lower()
    require_option("method", method, METHODS)
    require_fraction("level", level)
    g = summarise(read_samples(groups, data))
    k, pooled, df = len(g.names), g.mean_square_within(), g.df_within
    require(k <= MOST_GROUPS, f"The limit is {MOST_GROUPS} groups.", f"最多支持 {MOST_GROUPS} 组。")
    require(
        np.ndim(df) == 0 or df == df[0],
        "Every row must have the same number of values that are not missing.",
        "各行的非缺失值个数必须相同。",
    )
    i, j = np.nonzero(np.arange(k)[:, None] < np.arange(k))
    pairs = [f"{g.names[b]} - {g.names[a]}" for a, b in zip(i, j, strict=True)]
    difference = g.means[..., j] - g.means[..., i]
    se = np.sqrt(pooled[..., None] * (1 / g.n[..., i] + 1 / g.n[..., j]))
    return Comparisons(method, pairs, difference, se, plain(np.max(df)), k, level, g.n_dropped)


def contrast(
    groups: Any,
    data: Any = None,
    *,
    weights: Any,
    alternative: str = "two-sided",
    level: float = 0.95,
) -> TestResult:
    r"""Test one contrast Σcᵢμᵢ, chosen before the data were seen, on n − k degrees of freedom.

    .. math:: T = \frac{\sum c_i \bar y_i}{\sqrt{\mathrm{MSW} \sum c_i^2 / n_i}}

    The weights sum to zero: one per group, or a dict by name in which groups left out get 0.

    >>> feeds = {"control": [4, 5, 6], "a": [7, 8, 9], "b": [8, 9, 10]}
    >>> contrast(feeds, weights={"a": 0.5, "b": 0.5, "control": -1}).estimate
    3.5
    """
    g = summarise(read_samples(groups, data))
    if hasattr(weights, "items"):
        weights = {str(name): weight for name, weight in weights.items()}
        for name in weights:
            require_option(say("A group's name", "组名"), name, g.names)
        weights = [weights.get(name, 0) for name in g.names]
    c = finite(weights, "weights")
    require(
        np.shape(c) == (len(g.names),) and abs(c.sum()) < 1e-9 * abs(c).sum(),
        f"A contrast needs weights that sum to zero, one for each of {g.names}.",
        f"对比的系数之和必须为零，且 {g.names} 各有一个系数。",
    )
    return location_test(
        ("t test of a contrast", "对比的 t 检验"),
        T(g.df_within),
        g.means @ c,
        np.sqrt(g.mean_square_within() * (c**2 / g.n).sum(axis=-1)),
        0,
        parameter=("the contrast", "该对比"),
        alternative=alternative,
        level=level,
        n_dropped=g.n_dropped,
    )
