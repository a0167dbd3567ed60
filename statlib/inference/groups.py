"""Reading groups: ``"y ~ group"`` with a table, or a list or dict of samples."""

from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from statlib._base import inputs
from statlib._base.checks import Values, require
from statlib._base.result import plain
from statlib.inference.factors import Model, label, read_model
from statlib.inference.samples import NOISE, Summary, moments, same_count, unless_constant
from statlib.text import say


class Samples(NamedTuple):
    """The groups as they were given, and how many rows were lost in forming them."""

    names: list[str]
    values: list[Any]
    n_dropped: int = 0

    def called(self) -> list[str]:
        """Each group's name in an error message."""
        word = say("Group", "组")
        return [f"{word} {name!r}" for name in self.names]


def read_samples(groups: Any, data: Any = None) -> Samples:
    """Split a formula's response by group, or take a list, dict or wide table of samples."""
    if isinstance(groups, str):
        return split(read_model(groups, data))
    if hasattr(groups, "ngroups"):  # data.groupby("g")["y"]
        groups = dict(iter(groups))
    names = inputs.column_names(groups)
    values = list(groups) if names is None else [groups[name] for name in names]
    require(
        data is None and len(values) > 1 and not isinstance(values[0], Real),
        "Give a formula and data, or one list of at least two groups, such as [a, b, c].",
        "请给出公式和数据，或把至少两组样本放在一个列表里，如 [a, b, c]。",
    )
    return Samples(list(map(str, names or range(1, len(values) + 1))), values)


def split(model: Model) -> Samples:
    """The response in each cell of a model that has one mean per cell."""
    factors = model.factors
    require(
        len(factors) == len(model.variables) == len(model.terms[-1]),
        "This needs groups: write 'y ~ a', or 'y ~ a:b' for the cells of two factors. "
        "C(a) makes a factor of any column.",
        "这里需要分组：请写成 'y ~ a'，两个因素的各单元则写成 'y ~ a:b'。"
        "C(a) 可把任意一列变成因素。",
    )
    rows, values = model.cells()
    names = [":".join(label(f.levels[f.codes[row]]) for f in factors) for row in rows]
    return Samples(names, values, model.n_dropped)


class Groups(NamedTuple):
    """Sizes, means and sums of squares, with the groups along the last axis."""

    names: list[str]
    n: np.ndarray
    means: np.ndarray  # measured from `origin`, so that their differences keep every digit
    sum_sq: np.ndarray
    origin: float
    df_within: Values
    n_dropped: int

    def mean_square_within(self) -> Values:
        """MSW, the pooled estimate of σ²."""
        require(
            self.df_within > 0,
            "Every group has only one value, which leaves nothing to estimate the error from. "
            "If the column is a measurement and not a label, write I(x).",
            "每组只有一个观测值，无法估计误差。若该列是测量值而非类别，请写成 I(x)。",
        )
        pooled = self.sum_sq.sum(axis=-1) / self.df_within
        size = abs(self.origin) + np.hypot.reduce(self.means, axis=-1)
        return unless_constant(pooled, pooled > (NOISE * size) ** 2)


def summarise(samples: Samples) -> Groups:
    """Summarise groups that are samples, Summaries, or 2-D arrays with one sample per row."""
    first = samples.values[0]
    first = np.asarray(first.mean if isinstance(first, Summary) else first)
    # Any value close to the data will do; whether the sample is sound is judged next.
    origin = next((float(v) for v in first.flat if isinstance(v, (float, Real)) and v == v), 0.0)
    named = zip(samples.values, samples.called(), strict=True)
    n, means, sum_sq, dropped = zip(
        *[moments(x, what, 1, origin) for x, what in named], strict=True
    )
    df, n_dropped = plain(sum(n) - len(n)), samples.n_dropped + sum(dropped)
    if np.ndarray in map(type, means + sum_sq):
        same_count(*means)
        n, means, sum_sq = (np.broadcast_arrays(*values) for values in (n, means, sum_sq))
    sizes, centres, squares = np.array(n, float).T, np.array(means).T, np.array(sum_sq).T
    return Groups(samples.names, sizes, centres, squares, origin, df, n_dropped)
