"""Reading the samples of a test: x and y, a list or dict of groups, or ``"y ~ group"``."""

from collections.abc import Sequence
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from statlib._base import inputs
from statlib._base.checks import refusal, require
from statlib._base.result import Words
from statlib.inference._model import Model, read_model
from statlib.inference._samples import (
    Moments,
    Sample,
    Summary,
    pairs,
    same_count,
    same_labels,
    sample,
    stated,
)
from statlib.text import say

NO_SUMMARIES = "observations"  # as `unused`: the test cannot work from a Summary


class Groups(NamedTuple):
    """Each group as a `Sample` or, if only its Summary was given, as `Moments`."""

    names: Sequence[str]
    samples: list[Any]
    origin: float  # a value near the data: means measured from it keep all their digits
    n_dropped: int
    notes: tuple[Words, ...] = ()


def _read(
    names: Sequence[str], values: Sequence[Any], called: Sequence[str], least: int, unused: str
) -> Groups:
    samples: list[Sample | Moments] = []
    near, fields, n_dropped = [], [], 0
    for x, what in zip(values, called, strict=True):
        if isinstance(x, Summary) and unused != NO_SUMMARIES:
            fields += [x.n, x.mean, x.sd]
            samples.append(known := stated(x, what, least, unused))
            near.append(known.mean)
        else:
            samples.append(observed := sample(x, what, least))
            near.append(observed.start)
            n_dropped += observed.n_dropped
    same_labels(*fields)
    if np.ndarray in map(type, near):
        same_count(*near)
    origin = near[0] if len(near) > 1 and isinstance(near[0], float) else 0.0
    return Groups(names, samples, origin, n_dropped)


def read_groups(groups: Any, data: Any = None, least: int = 1, unused: str = "") -> Groups:
    """A formula's response split by group, or a list, dict, wide table or groupby of samples."""
    if isinstance(groups, str):
        return split(read_model(groups, data), least, unused)
    if hasattr(groups, "ngroups"):  # data.groupby("g")["y"]
        groups = dict(iter(groups))
    names = list(groups.keys()) if hasattr(groups, "keys") else inputs.column_names(groups)
    values = list(groups) if names is None else [groups[name] for name in names]
    require(
        data is None and len(values) > 1 and not isinstance(values[0], Real),
        "Give a formula and data, or one list of at least two groups, such as [a, b, c].",
        "请给出公式和数据，或把至少两组样本放在一个列表里，如 [a, b, c]。",
    )
    names = list(map(str, names or range(1, len(values) + 1)))
    return _read(names, values, called(names), least, unused)


def called(names: Sequence[str]) -> list[str]:
    """Each group's name in an error message."""
    word = say("Group", "组")
    return [f"{word} {name!r}" for name in names]


def split(model: Model, least: int = 1, unused: str = "") -> Groups:
    """The response in each cell of a model that has one mean per cell."""
    require(
        not model.slopes and len(model.factors) == len(model.terms[-1]),
        "This needs groups: write 'y ~ a', or 'y ~ a:b' for the cells of two factors. "
        "C(a) makes a factor of any column.",
        "这里需要分组：请写成 'y ~ a'，两个因素的各单元则写成 'y ~ a:b'。"
        "C(a) 可把任意一列变成因素。",
    )
    rows, values = model.cells()
    names = [":".join(f.levels[f.codes[row]] for f in model.factors.values()) for row in rows]
    groups = _read(names, values, called(names), least, unused)
    return groups._replace(n_dropped=len(model.y) - sum(map(len, values)))


def one_or_two(x: Any, y: Any, data: Any, null: Any, least: int = 1, unused: str = "") -> Groups:
    """x alone, x and y, or a formula whose table is y or `data`. `null` is the null value."""
    if not isinstance(x, str):
        require(
            data is None, "data= goes with a formula, 'y ~ g'.", "data= 须与公式 'y ~ g' 同用。"
        )
        if hasattr(null, "iloc"):
            same_labels(null, *(v for s in (x, y) if type(s) is Summary for v in vars(s).values()))
        names, values = ("x", [x]) if y is None else ("xy", [x, y])
        return _read(names, values, names, least, unused)
    require(
        (y is None) != (data is None),
        "Give a formula its data once, and the other arguments by name.",
        "公式须配一份数据，其余参数请按名称给出。",
    )
    groups = read_groups(x, y if data is None else data, least, unused)
    if (k := len(groups.names)) != 2:
        en = f"{x!r} gives {k} groups, not 2. Keep the rows of two, or call anova."
        raise refusal(en, f"{x!r} 分出了 {k} 组，而不是 2 组。请只保留两组，或改用 anova。")
    return groups._replace(notes=first_and_second(*groups.names))


def first_and_second(a: Any, b: Any) -> tuple[Words]:
    """The note that says which way round two named groups are."""
    return ((f"First group: {a}; second: {b}", f"第一组：{a}；第二组：{b}"),)


def require_pairs(x: Any, data: Any = None) -> None:
    """Refuse a formula where values must be paired."""
    require(
        not isinstance(x, str) and data is None,
        "A formula does not say which rows are pairs. Give two columns, x and y, a pair to a row.",
        "公式没有说明哪两行是一对。请给出 x 和 y 两列，每行是一对。",
    )


def differences(x: Any, y: Any, data: Any) -> Groups:
    """The one sample x − y."""
    require_pairs(x, data)
    require(y is not None, "A paired test needs both x and y.", "配对检验需要同时给出 x 和 y。")
    x, y, size = pairs(x, y)
    d = sample(x - y, "x − y", 2, size)
    return Groups(["x − y"], [d], 0.0, d.n_dropped)
