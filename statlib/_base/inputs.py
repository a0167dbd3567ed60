"""Turn what people pass (lists, arrays, dicts, data frames) into arrays, or say why not.

Tables are recognised by what they can do, so nothing here imports pandas.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from statlib._base.checks import refusal
from statlib.text import say


def column_names(data: Any) -> list[Any] | None:
    """The names of a table's columns, or None if `data` is not a table.

    >>> column_names({"x": [1], "y": [2]}), column_names([[1, 2]])
    (['x', 'y'], None)
    """
    if isinstance(data, np.ndarray):
        return list(data.dtype.names) if data.dtype.names else None
    if isinstance(data, Mapping):
        return list(data)
    return list(data.columns) if hasattr(data, "columns") else None


def require_columns(data: Any, wanted: Sequence[Any]) -> None:
    """Raise an error unless the table has each wanted column exactly once."""
    names = column_names(data)
    if names is None:
        raise TypeError(
            say(
                f"The data must be a data frame or a dict of columns; got {type(data).__name__}.",
                f"数据应为数据框或由各列组成的字典，实际为 {type(data).__name__}。",
            )
        )
    for name in wanted:
        if name not in names:
            raise refusal(
                f"The data have no column {name!r}; their columns are {names}.",
                f"数据中没有 {name!r} 列；现有的列为 {names}。",
            )
        if names.count(name) > 1:
            raise refusal(f"Two columns are named {name!r}.", f"有两列都叫 {name!r}。")


def labels(values: Any) -> np.ndarray:
    """An array of group labels, in which a missing label stays missing."""
    array = np.asarray(values)
    # NumPy would spell the NaN of ["a", nan] as the label "nan".
    if array.dtype.kind == "U" and not isinstance(values, np.ndarray):
        return np.array(values, dtype=object)
    return array


def missing(values: np.ndarray) -> np.ndarray:
    """Which entries are None, NaN, NaT, pandas' NA or an empty label.

    >>> missing(labels(["a", None, float("nan")])).tolist()
    [False, True, True]
    """
    if values.dtype != object:
        return values == "" if values.dtype.kind == "U" else values != values
    # Only a missing value differs from itself; NA answers the comparison with NA.
    flags = [
        not v if isinstance(v, str) else v is None or str(v == v) != "True" for v in values.flat
    ]
    return np.array(flags, dtype=bool).reshape(values.shape)


def numbers(values: Any, what: str = "x") -> np.ndarray:
    """A float array with NaN for each missing value. `what` names it in errors.

    >>> numbers([1, None, 3]).tolist()
    [1.0, nan, 3.0]
    """
    try:
        array = np.asarray(values)
        if array.dtype.kind in "cmM":
            raise TypeError(f"got {array.dtype}")
        if array.dtype == object:
            array = np.where(missing(array), np.nan, array)
        array = array.astype(float, copy=False)
    except (TypeError, ValueError) as error:
        raise refusal(
            f"{what} must hold real numbers, in rows of equal length ({error}).",
            f"{what} 必须由实数组成，且各行等长（{error}）。",
        ) from None
    if hasattr(values, "filled"):  # a masked array
        array = np.where(values.mask, np.nan, array)
    if not _surely_finite(array) and np.isinf(array).any():
        raise refusal(
            f"{what} has infinite values; look for a division by zero or a log of zero.",
            f"{what} 含有无穷大；请检查是否除以了零或对零取了对数。",
        )
    return array


def _surely_finite(array: np.ndarray) -> bool:
    """One fast pass with no copy: a NaN or an infinity spoils the sum of squares."""
    flat = array.ravel(order="K")
    return math.isfinite(np.vdot(flat, flat))


def vector(values: Any, what: str = "y") -> np.ndarray:
    """`numbers` of shape (n,). A single column of shape (n, 1) will do."""
    array = matrix(values, what=what)[0] if column_names(values) else numbers(values, what)
    if array.ndim == 2 and array.shape[1] == 1:
        return array[:, 0]
    if array.ndim != 1:
        raise refusal(
            f"{what} must be one column of numbers; got shape {array.shape}.",
            f"{what} 应为一列数，实际形状为 {array.shape}。",
        )
    return array


def matrix(
    X: Any, names: Sequence[Any] | None = None, what: str = "X"
) -> tuple[np.ndarray, list[Any] | None]:
    """`numbers` of shape (n, p), and the column names if X has any.

    A flat X is one column. Given `names`, a table's columns are picked by name, in that order.

    >>> matrix({"b": [1, 2], "a": [3, 4]}, names=["a", "b"])[0].tolist()
    [[3.0, 1.0], [4.0, 2.0]]
    """
    own = column_names(X)
    if own is None:
        array, name = numbers(X, what), getattr(X, "name", None)
        if array.ndim > 2:
            raise refusal(
                f"{what} needs shape (n, p); got {array.shape}.",
                f"{what} 的形状应为 (n, p)，实际为 {array.shape}。",
            )
        if array.ndim == 2:
            return array, None
        return array.reshape(-1, 1), [name] if isinstance(name, str) else None
    wanted = own if names is None else list(names)
    require_columns(X, wanted)
    if not wanted:
        return np.empty((len(X), 0)), wanted
    if wanted == own and _is_pandas(X) and set(X.dtypes) == {np.dtype(float)}:
        return numbers(X.to_numpy(), what), wanted  # a view, where pandas can give one
    pairs = zip(wanted, columns(X, wanted), strict=True)
    arrays = [np.atleast_1d(numbers(values, repr(name))) for name, values in pairs]
    same_length(*arrays)
    return np.array(arrays).T, wanted


def same_length(*arrays: Any) -> None:
    """Raise an error unless all have the same number of rows."""
    lengths = [len(array) for array in arrays]
    if len(set(lengths)) > 1:
        raise refusal(
            f"The columns must have the same number of rows; got {lengths}.",
            f"各列的行数必须相同，实际为 {lengths}。",
        )


def _is_pandas(values: Any) -> bool:
    return hasattr(values, "iloc")


def _parts(values: Iterable[Any]) -> list[Any]:
    """The inputs, with each dict replaced by its columns."""
    return [part for v in values for part in (v.values() if isinstance(v, Mapping) else [v])]


def row_labels(*values: Any) -> Any:
    """The index of the first pandas object among the inputs, or None."""
    return next((part.index for part in _parts(values) if _is_pandas(part)), None)


def aligned(*values: Any) -> list[Any]:
    """Inputs whose rows belong together, so arranged that they can be paired by position.

    Pandas objects, even inside a dict, must have the same row labels, and are put in the order
    of the first. Row *numbers* in another order are refused, since they may have been shuffled
    on purpose; so is any reordering beside an array, which could be in either order.
    """
    parts = _parts(values)
    indexes = [part.index for part in parts if _is_pandas(part)]
    if all(index.equals(indexes[0]) for index in indexes[1:]):
        return list(values)
    same_length(*indexes)
    first = indexes[0]
    same_names = first.dtype.kind not in "iu" and all(
        index.is_unique and len(index) == len(first) and index.isin(first).all()
        for index in indexes
    )
    if not same_names or any(not _is_pandas(part) and np.ndim(part) for part in parts):
        raise refusal(
            "The inputs' row labels differ, or are in different orders. To pair rows by label, "
            "take them from one data frame or call sort_index() on each; to pair them by "
            "position, pass arrays (.to_numpy()).",
            "各输入的行标签不同，或顺序不同。若要按标签配对，请从同一个数据框中取各列，"
            "或分别调用 sort_index()；若要按位置配对，请传入数组（.to_numpy()）。",
        )

    def in_order(v: Any) -> Any:
        if isinstance(v, Mapping):
            return {name: in_order(part) for name, part in v.items()}
        return v.reindex(first) if _is_pandas(v) else v

    return [in_order(v) for v in values]


def columns(data: Any, names: Sequence[Any]) -> list[Any]:
    """The named columns of a table, `aligned`: a dict may hold Series in different orders."""
    require_columns(data, names)
    return aligned(*(data[name] for name in names))


def by_name(values: Any) -> Any:
    """A Series or a vector of coefficients as a dict of its entries; anything else as it is.

    Labels that only count 0, 1, 2, ... name nothing.
    """
    is_series = _is_pandas(values) and values.ndim == 1
    names = list(values.index if is_series else getattr(values, "names", ()))
    return values if names == list(range(len(names))) else dict(zip(names, values, strict=True))


def complete_rows(*arrays: np.ndarray) -> np.ndarray:
    """True for each row that has no missing value in any of the arrays."""
    same_length(*arrays)
    keep = np.ones(len(arrays[0]), dtype=bool)
    for array in arrays:
        if not (array.dtype == float and _surely_finite(array)):
            keep &= ~missing(array).any(axis=tuple(range(1, array.ndim)))
    return keep


def drop_missing(*arrays: np.ndarray) -> tuple[list[np.ndarray], int]:
    """The arrays without their incomplete rows, and how many rows were dropped.

    >>> drop_missing(numbers([1, None, 3]), numbers([4, 5, 6]))
    ([array([1., 3.]), array([4., 6.])], 1)
    """
    keep = complete_rows(*arrays)
    dropped = len(keep) - int(np.count_nonzero(keep))
    return [array[keep] if dropped else array for array in arrays], dropped
