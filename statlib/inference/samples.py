"""Reading samples: one, many at once (a sample per row), or only a summary."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from statlib._base import inputs
from statlib._base.checks import Values, everywhere, require
from statlib.text import say

NOISE = 10 * float(np.finfo(float).eps)  # a spread below this part of the values is rounding error
ONES = np.ones(16384)  # a long sample is summed in blocks that stay in the processor's cache


@dataclass(frozen=True)
class Summary:
    """A sample known by its size, mean and standard deviation (with divisor n − 1).

    Leave out what a test does not use: the mean for a variance, the sd for a z test.

    >>> Summary(n=19, mean=6.5, sd=0.8)
    Summary(n=19, mean=6.5, sd=0.8)
    """

    n: Values
    mean: Values = None
    sd: Values = None

    def __post_init__(self) -> None:
        n = finite(self.n, "n")
        require(
            (n >= 1) & (n % 1 == 0),
            "n must be a positive whole number; the order is Summary(n, mean, sd).",
            "样本量 n 必须是正整数；参数的顺序为 Summary(n, mean, sd)。",
        )
        if self.sd is not None:
            require(finite(self.sd, "sd") >= 0, "sd cannot be negative.", "标准差 sd 不能为负。")


class Moments(NamedTuple):
    """What the normal-theory tests need of a sample."""

    n: Values
    mean: Values
    sum_sq: Values  # Σ(xᵢ − x̄)²
    n_dropped: int = 0

    @property
    def variance(self) -> Values:
        return self.sum_sq / (self.n - 1)


def finite(value: Any, what: str) -> Values:
    """A number, or an array of them, with none missing."""
    if isinstance(value, (int, float)) and abs(value) < np.inf:
        return value
    array = inputs.numbers(value, what)[()]
    require(array == array, f"{what} is missing.", f"缺少 {what} 的值。")
    return array


def observations(x: Any, what: str = "x") -> np.ndarray:
    """Shape (n,) for one sample, or (samples, n); NaN marks a missing value."""
    if isinstance(x, Summary):
        raise TypeError(
            say(
                "This test needs the observations themselves, not a Summary. "
                "For a paired t test, give one Summary of the differences.",
                "此检验需要原始观测值，不能使用 Summary。若做配对 t 检验，请给出差值的 Summary。",
            )
        )
    # A table's rows are cases, so it never stands for many samples.
    array = inputs.vector(x, what) if inputs.column_names(x) else inputs.numbers(x, what)
    if array.ndim == 0:
        en = f"{what} is a single number, not a sample. Give a null value by name, as in mu=5."
        raise ValueError(say(en, f"{what} 是一个数，不是样本。假设值请按名称给出，如 mu=5。"))
    if array.ndim > 2:
        raise ValueError(
            say(
                f"{what} must be a sample, or a 2-D array with one sample per row; "
                f"got shape {array.shape}.",
                f"{what} 应为一个样本，或每行一个样本的二维数组；实际形状为 {array.shape}。",
            )
        )
    if not array.size:
        raise ValueError(say(f"{what} is empty.", f"{what} 是空的。"))
    return array[:, 0] if array.shape[1:] == (1,) else array


def same_count(*per_sample: Values) -> None:
    """Refuse 2-D inputs that hold different numbers of samples."""
    counts = {len(v) for v in per_sample if isinstance(v, np.ndarray) and v.size > 1}
    if len(counts) > 1:
        raise ValueError(
            say(
                f"A 2-D array holds one sample per row, but the numbers of rows differ: {counts}.",
                f"二维数组的每一行是一个样本，但各数组的行数不同：{counts}。",
            )
        )


def pairs(x: Any, y: Any) -> tuple[np.ndarray, np.ndarray]:
    """Two samples that are matched by position."""
    x, y = inputs.aligned(x, y)
    x, y = observations(x), observations(y, "y")
    if (m := x.shape[-1]) != (n := y.shape[-1]):
        en = f"Paired samples need the same length; got {m} and {n}."
        raise ValueError(say(en, f"配对样本的长度必须相同，实际为 {m} 和 {n}。"))
    same_count(x[..., 0], y[..., 0])
    return x, y


def how_many(flags: np.ndarray) -> Values:
    """The number of true flags in each sample."""
    return np.count_nonzero(flags, axis=-1) if flags.ndim > 1 else int(np.count_nonzero(flags))


def count(x: np.ndarray, what: str = "x", least: int = 1) -> Values:
    """How many values of each sample are not missing; too few is an error."""
    absent = np.isnan(x)
    n = x.shape[-1] - (how_many(absent) if np.count_nonzero(absent) else 0)
    _require_size(n, what, least)
    return n


def _require_size(n: Values, what: str, least: int) -> None:
    if (fewest := n.min() if isinstance(n, np.ndarray) else n) < least:
        raise ValueError(
            say(
                f"{what} has {fewest:g} values that are not missing; it needs at least {least}.",
                f"{what} 只有 {fewest:g} 个非缺失值，至少需要 {least} 个。",
            )
        )


def moments(
    x: Any, what: str = "x", least: int = 2, origin: float = 0, unused: str = ""
) -> Moments:
    """Size, mean (measured from `origin`) and sum of squares of a sample or a Summary.

    `what` names the sample in errors, and `least` is the smallest size allowed. `unused` names
    a field, "mean" or "sd", that a Summary may leave out.

    >>> moments([1, 2, None, 6]) == (3, 3, 14, 1)
    True
    """
    if isinstance(x, Summary):
        n = finite(x.n, "n")
        _require_size(n, what, least)
        mean = np.nan if unused == "mean" else finite(x.mean, f"{what}.mean")
        sd = np.nan if unused == "sd" else finite(x.sd, f"{what}.sd")
        return Moments(n, mean - origin, (n - 1) * sd**2)
    if not (type(x) is np.ndarray and x.dtype == float and x.ndim == 1 and len(x) >= least):
        x = observations(x, what)  # a plain vector skips this: its sums show what is wrong
    n, start, n_dropped = x.shape[-1], x[:, 0] if x.ndim > 1 else x.item(0), 0
    total, squares = _sums(x, start) if x.ndim > 1 or abs(start) < np.inf else (np.nan, np.nan)
    if not everywhere(squares < np.inf):
        n, start = count(observations(x, what), what, least), np.nanmax(x, axis=-1)
        absent = np.isnan(x)
        n_dropped = int(np.count_nonzero(absent))
        total, squares = _sums(np.where(absent, start[..., None], x), start)
        require(squares < np.inf, "The values are too large to square.", "数值过大，平方后会溢出。")
    _require_size(n, what, least)
    return Moments(n, start - origin + total / n, squares - total * total / n, n_dropped)


def _sums(x: np.ndarray, start: Values) -> tuple[Values, Values]:
    """Σd and Σd² for d = x − start. Measuring from an observed value avoids cancellation."""
    if x.ndim > 1:
        d = x - start[:, None]
        return d @ np.ones(x.shape[1]), np.einsum("ij,ij->i", d, d)
    total = squares = 0.0
    for i in range(0, len(x), len(ONES)):
        d = x[i : i + len(ONES)] - start
        total, squares = total + float(d.dot(ONES[: len(d)])), squares + float(d.dot(d))
    return total, squares


def unless_constant(value: Values, varies: Values) -> Values:
    """Refuse constant data. In a simulation, just the constant samples get NaN."""
    if everywhere(varies):
        return value
    require(
        np.any(varies),
        "The data are essentially constant, so there is no variation to test against.",
        "数据几乎是常数，没有可供检验的变异。",
    )
    return np.where(varies, value, np.nan)
