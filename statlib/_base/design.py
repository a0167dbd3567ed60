"""From arrays or a formula to the rows that a model is fitted to."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from statlib._base import inputs
from statlib._base.checks import require
from statlib._base.layout import Layout
from statlib.text import say


@dataclass(frozen=True, kw_only=True)
class Design(Layout):
    """A layout with its own copy of the complete rows. X has no column of ones."""

    X: np.ndarray
    y: np.ndarray
    weights: np.ndarray | None
    used: np.ndarray  # for each row given, whether it is in X
    n_dropped: int  # rows with a missing value
    index: Any  # the labels of the rows given, if they had any

    def per_row(self, values: Any) -> Any:
        """Something with an entry for each row given, matched to those rows by label."""
        return _in_order(self.index, values)


def _in_order(index: Any, values: Any) -> Any:
    if index is None or inputs.row_labels(values) is None:
        return values
    return inputs.aligned(index.to_frame(), values)[1]


def design(X: Any, y: Any = None, intercept: bool = True, weights: Any = None) -> Design:
    """Read ``(X, y)`` or ``(formula, data)``, dropping incomplete rows and rows of weight 0.

    >>> d = design({"x": [1, 2, None, 4]}, [1, 3, 2, 6])
    >>> d.names, d.n_dropped
    (['Intercept', 'x'], 1)
    """
    if y is None:
        raise TypeError(
            say("Give X and y, or a formula and data.", "请给出 X 和 y，或公式和数据。")
        )
    if isinstance(weights, str):
        (weights,) = inputs.columns(y if isinstance(X, str) else X, [weights])
    if isinstance(X, str):
        from statlib._base.formula import evaluate  # only formulas need pandas

        X, y, layout = evaluate(X if intercept else f"{X} - 1", y)
        index = layout.formula.index
        weights = _in_order(index, weights)
    else:
        X, y, weights = inputs.aligned(X, y, weights)
        index = inputs.row_labels(X, y, weights)
        X, y, layout = _copied(X, y, bool(intercept))
    require(bool(layout.names), "The model has no terms.", "模型中没有任何项。")

    w = None if weights is None else inputs.vector(weights, "weights").copy()
    used = inputs.complete_rows(X, y) if w is None else inputs.complete_rows(X, y, w)
    n_dropped = len(used) - int(np.count_nonzero(used))
    if w is not None:
        require(~(w < 0), "Weights cannot be negative.", "权重不能为负。")
        used &= w > 0
    if not used.all():
        X, y, w = X[used], y[used], None if w is None else w[used]
    return Design(**vars(layout), X=X, y=y, weights=w, used=used, n_dropped=n_dropped, index=index)


def _copied(X: Any, y: Any, intercept: bool) -> tuple[np.ndarray, np.ndarray, Layout]:
    """Arrays that the caller's later edits cannot reach, and their layout."""
    response = y.name if isinstance(getattr(y, "name", None), str) else "y"
    X, columns = inputs.matrix(X)
    given = columns or range(X.shape[1])
    names = [name if isinstance(name, str) else f"x{j}" for j, name in enumerate(given, 1)]
    terms = {name: [j] for j, name in enumerate(names, intercept)}
    layout = Layout(["Intercept"] * intercept + names, intercept, response, terms, columns)
    return X.copy(order="K"), inputs.vector(y).copy(), layout


def training_data(
    X: Any, y: Any, data: Any = None, intercept: bool = True, weights: Any = None
) -> Design:
    """The design of a model that is fitted at once, and so needs some rows."""
    require(
        data is None or (isinstance(X, str) and y is None),
        "data= goes with a formula, and takes the place of the second argument. "
        "Give any other argument by name, such as penalty=50.",
        "data= 只与公式连用，并且代替第二个参数。其他参数请写出名称，如 penalty=50。",
    )
    d = design(X, y if data is None else data, intercept, weights)
    require(
        len(d.y) > 0,
        f"No rows to fit: {d.n_dropped} of {len(d.used)} have a missing value.",
        f"没有可供拟合的行：{len(d.used)} 行中有 {d.n_dropped} 行含缺失值。",
    )
    return d
