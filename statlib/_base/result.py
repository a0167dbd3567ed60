"""The one result type of every test: its numbers, its conclusion in words, its picture."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from statlib._base import display
from statlib._base.checks import Values, refusal, require_fraction, require_option
from statlib._base.distribution import Distribution
from statlib.text import say

Words = tuple[str, str]  # English and Chinese; the choice is made when the result is shown
RELATIONS = {
    "two-sided": ("is not equal to", "不等于"),
    "less": ("is less than", "小于"),
    "greater": ("is greater than", "大于"),
}


class Interval(NamedTuple):
    """A confidence interval; with many samples, each end is an array."""

    lower: Values
    upper: Values

    def covers(self, value: Values) -> Values:
        """Whether the value lies inside; the mean of this over a simulation is the coverage."""
        return (self.lower <= value) & (value <= self.upper)


def plain(value: Values) -> Values:
    """A Python number in place of a NumPy scalar, which prints with its type."""
    if isinstance(value, float):
        return float(value)
    return value.item() if getattr(value, "ndim", None) == 0 else value


class OnRequest:
    """A field that may be given as a function, which is called when the field is first read."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __set__(self, result: object, value: Any) -> None:
        result.__dict__[self.name] = value

    def __get__(self, result: object, owner: type) -> Any:
        if result is None:
            return None  # the field's default
        value = result.__dict__[self.name]
        result.__dict__[self.name] = value = plain(value() if callable(value) else value)
        return value


@dataclass(frozen=True, repr=False, eq=False)
class TestResult(display.Report):
    """The outcome of a test. Given one sample per row, each number is an array.

    ``statistic`` follows the law ``null`` under the null hypothesis, and ``df`` are that law's
    degrees of freedom. ``p_value`` is the probability, under that law, of a statistic at least
    as extreme. ``estimate``, ``se`` and ``interval`` concern the parameter; ``effect_size``
    has no units. What does not apply to a test is None. What is costly waits until it is read.

    >>> from statlib.distributions import F
    >>> claim = ("the means differ", "均值不全相等")
    >>> TestResult(("F test", "F 检验"), "F", 4.85, F(2, 27), claim=claim)
    F test
    Alternative: the means differ
    F = 4.85, df = 2 and 27, p = 0.0159
    """

    __test__ = False  # in spite of its name, pytest has nothing to run here

    title: Words
    symbol: str
    statistic: Values = OnRequest()
    null: Distribution | None = None
    alternative: str = "greater"
    claim: Words | None = None  # the alternative in words, unless it is about one `parameter`
    parameter: Words | None = None
    null_value: Values = None
    estimate: Values = OnRequest()
    se: Values = OnRequest()
    level: float = 0.95
    limits: Callable[[float], Any] | None = None  # the interval with this area beyond each end
    bounds: tuple[float, float] = (-np.inf, np.inf)  # the values the parameter can take
    effect_name: Words | None = None
    effect_size: Values = OnRequest()
    p_value: Values = OnRequest()  # left out, it comes from `null`
    n_dropped: int = 0
    notes: tuple[Words, ...] = ()

    def __post_init__(self) -> None:
        require_option("alternative", self.alternative, RELATIONS)
        require_fraction("level", self.level)
        if (null := self.null) is not None and vars(self)["p_value"] is None:
            statistic, alternative = self.statistic, self.alternative
            vars(self)["p_value"] = lambda: null.p_value(statistic, alternative)

    def __getstate__(self) -> dict[str, Any]:
        """The numbers themselves, since the functions that await a request cannot be pickled."""
        return {name: getattr(self, name) for name in [*vars(self), "interval"]} | {"limits": None}

    @property
    def df(self) -> Values:
        """Degrees of freedom: a number, a pair for an F test, or None."""
        return plain(getattr(self.null, "df", None))

    @cached_property
    def interval(self) -> Any:
        """The confidence interval (lower, upper); one-sided if the alternative is."""
        if self.limits is None:
            return None
        lower, upper = self.limits((1 - self.level) / (2 if self.alternative == "two-sided" else 1))
        if self.alternative == "less":
            lower = np.full(np.shape(upper), self.bounds[0], dtype=float)
        if self.alternative == "greater":
            upper = np.full(np.shape(lower), self.bounds[1], dtype=float)
        return Interval(plain(lower), plain(upper))

    def conclusion(self, alpha: float | None = None) -> str:
        """The decision in words, at significance level alpha (by default 1 − level)."""
        alpha = round(1 - self.level, 12) if alpha is None else alpha
        require_fraction("alpha", alpha)
        percent, claim = f"{100 * alpha:g}%", self._claim()
        if np.ndim(self.p_value):
            count, total = np.count_nonzero(self.p_value <= alpha), np.size(self.p_value)
            return say(
                f"At the {percent} level, {count} of {total} samples reject the null hypothesis.",
                f"在 {percent} 的显著性水平下，{total} 个样本中有 {count} 个拒绝原假设。",
            ) + _untested(np.count_nonzero(np.isnan(self.p_value)))
        p = display.p_equals(self.p_value)
        if self.p_value <= alpha:
            return say(
                f"At the {percent} level we reject the null hypothesis ({p}): "
                f"the data give evidence that {claim}.",
                f"在 {percent} 的显著性水平下拒绝原假设（{p}）：有证据表明{claim}。",
            )
        return say(
            f"At the {percent} level we do not reject the null hypothesis ({p}): "
            f"the data give too little evidence that {claim}.",
            f"在 {percent} 的显著性水平下不拒绝原假设（{p}）：没有足够的证据表明{claim}。",
        )

    def _claim(self) -> str:
        if self.parameter is None:
            return say(*self.claim or ("the null hypothesis is false", "原假设不成立"))
        (en, zh), (is_en, is_zh) = self.parameter, RELATIONS[self.alternative]
        if np.ndim(self.null_value):
            return say(f"{en} {is_en} its null value", f"{zh}{is_zh}假设值")
        value = display.number(self.null_value, digits=8)
        return say(f"{en} {is_en} {value}", f"{zh}{is_zh} {value}")

    def report(self) -> list[str]:
        number, colon, comma = display.number, say(": ", "："), say(", ", "，")
        lines = [say(*self.title), say("Alternative", "备择假设") + colon + self._claim()]
        lines += [say(*note) for note in self.notes]
        if np.ndim(self.statistic):
            return [*lines, self.conclusion(), display.dropped_note(self.n_dropped)]
        facts = [f"{self.symbol} = {number(self.statistic)}", display.p_equals(self.p_value)]
        if self.df is not None:
            df = say(" and ", " 和 ").join(map(number, np.atleast_1d(self.df)))
            facts.insert(1, say("df = ", "自由度 = ") + df)
        lines.append(comma.join(facts))
        if self.estimate is not None and np.ndim(self.estimate) == 0:
            digits = self._digits()
            lines.append(say("Estimate", "估计值") + colon + number(self.estimate, digits))
            if self.interval is not None:
                ends = ", ".join(number(end, digits) for end in self.interval).replace("inf", "∞")
                name = say("confidence interval", "置信区间")
                lines.append(f"{100 * self.level:g}% {name}{colon}({ends})")
        if self.effect_name is not None:
            lines.append(say(*self.effect_name) + colon + number(self.effect_size))
        return [*lines, display.dropped_note(self.n_dropped)]

    def _digits(self) -> int:
        """Enough digits to tell the estimate from the ends of its interval."""
        margin = min(abs(end - self.estimate) for end in self.interval or [np.inf])
        if not 0 < margin < abs(self.estimate):
            return 4
        return max(4, int(np.log10(abs(self.estimate) / margin)) + 3)

    def plot(self, ax: Any = None) -> Any:
        """Draw the null distribution, shade the p-value and return the matplotlib axes."""
        null, observed = self.null, self.statistic
        if null is None or np.ndim(observed):
            raise refusal(
                "plot() needs a test of a single sample, with a known null distribution.",
                "plot() 只适用于单次检验，且统计量在原假设下的分布必须已知。",
            )
        from statlib._base.picture import draw_null

        ax = draw_null(null, observed, self.alternative, ax)
        facts = f"{self.symbol} = {display.number(observed)}", display.p_equals(self.p_value)
        ax.set_title(say(*self.title) + "\n" + say(", ", "，").join(facts))
        ax.set_xlabel(say(f"{self.symbol} under the null hypothesis", f"原假设下的 {self.symbol}"))
        return ax


def _untested(count: Values) -> str:
    en = f" Constant data leave {count} of them without a p-value."
    return say(en, f"有 {count} 个样本是常数，没有 p 值。") if count else ""
