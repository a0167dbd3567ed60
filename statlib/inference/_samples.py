"""Reading a sample: one, many at once (a sample per row), or only its summary."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from statlib._base import inputs
from statlib._base.checks import Values, everywhere, refusal, require

NOISE = 10 * float(np.finfo(float).eps)  # a spread below this part of the values is rounding error
LARGEST_WHOLE = 2**53  # floats hold every whole number up to this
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
    """All that the normal-theory tests need of a sample: n, x̄ and s²."""

    n: Values
    mean: Values
    s2: Values


class Sample(NamedTuple):
    """Observations of shape (n,), or (samples, n), with NaN for a missing one; and their sums.

    The sums are of d = x − start. Measuring from an observed value avoids cancellation.
    """

    values: np.ndarray
    n: Values
    n_dropped: int
    start: Values
    sum_d: Values
    sum_d2: Values
    size: Values  # of the numbers that the values came from, which sets their rounding error

    def sum(self, origin: float = 0) -> Values:
        """Σ(xᵢ − origin)."""
        return self.n * (self.start - origin) + self.sum_d

    def squares_about_mean(self) -> Values:
        """Σ(xᵢ − x̄)², or 0 if that is only rounding error."""
        require(
            self.sum_d2 < np.inf, "The values are too large to square.", "数值过大，平方后会溢出。"
        )
        squares = self.sum_d2 - self.sum_d * (self.sum_d / self.n)
        varies = abs(squares / self.n) ** 0.5 > NOISE * (abs(self.start) + self.size)
        return squares if everywhere(varies) else squares * (varies | is_exact(self.values).all(-1))

    def median(self) -> np.ndarray:
        """Of each sample, as a column. One partition is several times as fast as np.median."""
        if self.n_dropped:
            return np.nanmedian(self.values, axis=-1, keepdims=True)
        x = (
            np.partition(self.values, self.n // 2)
            if self.values.ndim == 1
            else np.sort(self.values)
        )
        return (x[..., : (self.n + 1) // 2].max(axis=-1) + x[..., self.n // 2])[..., None] / 2


def stacked(groups: list[Moments]) -> Moments:
    """The moments of several groups as arrays, with the groups along the last axis."""
    fields = [value for group in groups for value in group]
    if np.ndarray in map(type, fields):
        fields = list(np.broadcast_arrays(*fields))
    values = np.array(fields, dtype=float).T
    return Moments(values[..., 0::3], values[..., 1::3], values[..., 2::3])


def is_exact(x: Values) -> Values:
    """Whole numbers and halves carry no rounding error; nor does a gap."""
    return ~((np.rint(2 * x) != 2 * x) | (np.abs(x) > LARGEST_WHOLE)) | np.isnan(x)


def finite(value: Any, what: str) -> Values:
    """A number, or our own copy of an array of them, with none missing."""
    if isinstance(value, (int, float)) and abs(value) < np.inf:
        return value
    array = inputs.numbers(value, what).copy()[()]
    require(array == array, f"{what} is missing.", f"缺少 {what} 的值。")
    return array


def _observations(x: Any, what: str) -> np.ndarray:
    """Floats of shape (n,) or (samples, n), which may yet be infinite."""
    if type(x) is np.ndarray and x.dtype == float:
        if x.ndim == 1 and x.size:
            return x
    else:
        require(
            not isinstance(x, Summary),
            "This test needs the observations themselves, not a Summary. "
            "For a paired t test, give one Summary of the differences.",
            "此检验需要原始观测值，不能使用 Summary。若做配对 t 检验，请给出差值的 Summary。",
        )
        # A table's rows are cases, so it never stands for many samples.
        given, x = x, (inputs.vector if inputs.column_names(x) else inputs.numbers)(x, what)
        if x.size and abs(x.item(0)) >= LARGEST_WHOLE and np.asarray(given).dtype.kind in "iu":
            en = f"{what} has whole numbers too long for a float (over 2⁵³); subtract a baseline."
            raise refusal(en, f"{what} 中的整数超过 2⁵³，浮点数存不下；请先减去一个基准值。")
    if x.ndim == 0:
        en = f"{what} is a single number, not a sample. Give a null value by name, as in mu=5."
        raise refusal(en, f"{what} 是一个数，不是样本。假设值请按名称给出，如 mu=5。")
    if x.ndim > 2:
        en = f"{what} must be a sample, or a 2-D array with one per row; got shape {x.shape}."
        zh = f"{what} 应为一个样本，或每行一个样本的二维数组；实际形状为 {x.shape}。"
        raise refusal(en, zh)
    if not x.size:
        raise refusal(f"{what} is empty.", f"{what} 是空的。")
    return x[:, 0] if x.shape[1:] == (1,) else x


def sample(x: Any, what: str = "x", least: int = 1, size: Values = 0) -> Sample:
    """Read observations, of which `least` must be present. `what` names them in errors.

    >>> x = sample([1, 2, None, 6])
    >>> x.n, float(x.sum()), x.n_dropped
    (3, 9.0, 1)
    """
    x = _observations(x, what)
    n, n_dropped, start = x.shape[-1], 0, x[:, 0] if x.ndim > 1 else x.item(0)
    sums = _sums(x, start) if everywhere(abs(start) < np.inf) else (np.nan, np.nan)
    if not everywhere(sums[1] < np.inf):  # only then can a value be missing or infinite
        absent, start = np.isnan(inputs.numbers(x, what)), np.fmax.reduce(x, axis=-1)
        n, n_dropped = n - how_many(absent), int(absent.sum())
        sums = _sums(np.where(absent, start[..., None], x), start)
    if n_dropped or n < least:
        _require_size(n, what, least)
    return Sample(x, n, n_dropped, start, sums[0], sums[1], size)


def _sums(x: np.ndarray, start: Values) -> tuple[Values, Values]:
    if x.ndim > 1:
        d = x - start[:, None]
        return d @ np.ones(x.shape[1]), np.einsum("ij,ij->i", d, d)
    total = squares = 0.0
    for i in range(0, len(x), len(ONES)):
        d = x[i : i + len(ONES)] - start
        total, squares = total + float(d.dot(ONES[: len(d)])), squares + float(np.vdot(d, d))
    return total, squares


def stated(x: Summary, what: str, least: int, unused: str) -> Moments:
    """Read a Summary, which may leave out the field `unused`: "mean" or "sd"."""
    n = finite(x.n, "n")
    _require_size(n, what, least)
    mean = 0 if unused == "mean" else finite(x.mean, f"{what}.mean")
    return Moments(n, mean, 0 if unused == "sd" else finite(x.sd, f"{what}.sd") ** 2)


def _require_size(n: Values, what: str, least: int) -> None:
    if not everywhere(n >= least):
        en = f"{what} has {np.min(n):g} values that are not missing; it needs at least {least}."
        raise refusal(en, f"{what} 只有 {np.min(n):g} 个非缺失值，至少需要 {least} 个。")


def pairs(x: Any, y: Any) -> tuple[np.ndarray, np.ndarray, Values]:
    """Two samples whose values belong together, and how large those of x are."""
    x, y = (x, y) if type(x) is np.ndarray else inputs.aligned(x, y)
    x, y = _observations(x, "x"), _observations(y, "y")
    if (m := x.shape[-1]) != (n := y.shape[-1]):
        en = f"Paired samples need the same length; got {m} and {n}."
        raise refusal(en, f"配对样本的长度必须相同，实际为 {m} 和 {n}。")
    if x.ndim == y.ndim == 2:
        same_count(x[:, 0], y[:, 0])
    size = (np.vecdot(x, x) / n) ** 0.5
    if not everywhere(size < np.inf):
        size = np.fmax.reduce(abs(inputs.numbers(x)), axis=-1)
    return x, y, size


def same_count(*per_sample: Values) -> None:
    """Refuse 2-D inputs that hold different numbers of samples."""
    counts = {len(v) for v in per_sample if isinstance(v, np.ndarray) and v.size > 1}
    if len(counts) > 1:
        en = f"A 2-D array holds one sample per row, but the numbers of rows differ: {counts}."
        raise refusal(en, f"二维数组的每一行是一个样本，但各数组的行数不同：{counts}。")


def same_labels(*values: Any) -> None:
    """Refuse Series that give one number for each of many tests, but list the tests differently."""
    indexes = [value.index for value in values if hasattr(value, "iloc")]
    require(
        len(indexes) < 2 or all(index.equals(indexes[0]) for index in indexes),
        "The Series have different labels, or different orders; call sort_index() on each.",
        "各 Series 的标签不同，或顺序不同；请分别调用 sort_index()。",
    )


def how_many(flags: np.ndarray) -> Values:
    """The number of true flags in each sample."""
    return np.count_nonzero(flags, axis=-1) if flags.ndim > 1 else int(np.count_nonzero(flags))


def unless_constant(value: Values, varies: Values = None) -> Values:
    """Refuse a spread of 0, or data that do not vary. Among many samples, such a one gets NaN."""
    varies = value > 0 if varies is None else varies
    if everywhere(varies):
        return value
    require(
        np.any(varies),
        "The data are essentially constant, so there is no variation to test against.",
        "数据几乎是常数，没有可供检验的变异。",
    )
    return np.where(varies, value, np.nan)
