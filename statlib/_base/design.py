"""From arrays or a formula to a design matrix, for the data fitted and for new rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from statlib._base import inputs
from statlib.text import say

COPIED = 4_000_000  # X is copied up to this many entries, so that later edits cannot reach a fit


@dataclass(frozen=True)
class Layout:
    """Which column is which: all that is needed to read new rows."""

    names: list[str]  # one per coefficient, "Intercept" first
    intercept: bool
    response: str
    terms: dict[str, list[int]]  # the positions in `names` of each term's columns
    columns: list[Any] | None = None  # X's own column names, if it had any
    formula: Any = None  # a formula.Recipe

    def read(self, new: Any) -> np.ndarray:
        """New rows as a matrix like X. Named columns are matched by name."""
        width = len(self.names) - self.intercept
        new = one_row_as_table(new)
        if self.formula:
            return self.formula.read(new)[:, self.intercept :]
        X, _ = inputs.matrix(new, self.columns)
        if width != 1 and X.shape == (width, 1) and np.ndim(new) == 1:
            return X.T
        if X.shape[1] != width:
            raise ValueError(
                say(
                    f"The model has {width} predictors; the new rows have {X.shape[1]}.",
                    f"模型有 {width} 个自变量，新数据却有 {X.shape[1]} 个。",
                )
            )
        return X

    def with_ones(self, X: np.ndarray) -> np.ndarray:
        """X with the intercept's column, if the model has one."""
        return np.concatenate([np.ones((len(X), 1)), X], axis=1) if self.intercept else X


@dataclass(frozen=True, kw_only=True)
class Design(Layout):
    """A layout with its complete rows. X has no column of ones."""

    X: np.ndarray
    y: np.ndarray
    weights: np.ndarray | None
    used: np.ndarray  # for each row given, whether it is in X
    n_dropped: int  # rows with a missing value

    @property
    def title(self) -> str:
        """The model, as a formula."""
        if self.formula:
            return self.formula.text
        terms = list(self.terms) if len(self.terms) <= 8 else [*list(self.terms)[:7], "..."]
        return f"{self.response} ~ {' + '.join(terms) or 1}{'' if self.intercept else ' - 1'}"


def one_row_as_table(X: Any) -> Any:
    """One row of a data frame is a Series whose labels are the column names."""
    is_row = hasattr(X, "to_frame") and hasattr(X, "index") and X.index.inferred_type == "string"
    return dict(X.items()) if is_row and not isinstance(X.name, str) else X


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
        weights = inputs.column(y if isinstance(X, str) else X, weights)
    y, weights = inputs.aligned(y, weights)
    if isinstance(X, str):
        from statlib._base.formula import evaluate

        X, y, layout = evaluate(X if intercept else f"{X} - 1", y)
    else:
        X, y = inputs.aligned(X, y)
        response = y.name if isinstance(getattr(y, "name", None), str) else "y"
        (X, columns), y = inputs.matrix(X), inputs.vector(y).copy()
        X = X.copy(order="K") if X.size <= COPIED else X
        given = columns or range(X.shape[1])
        names = [name if isinstance(name, str) else f"x{j}" for j, name in enumerate(given, 1)]
        terms = {name: [j] for j, name in enumerate(names, bool(intercept))}
        names = ["Intercept"] * bool(intercept) + names
        layout = Layout(names, bool(intercept), response, terms, columns)

    w = None if weights is None else inputs.vector(weights, "weights").copy()
    used = inputs.complete_rows(X, y) if w is None else inputs.complete_rows(X, y, w)
    n_dropped = len(used) - int(np.count_nonzero(used))
    if w is not None:
        if (w < 0).any():
            raise ValueError(say("Weights cannot be negative.", "权重不能为负。"))
        used &= w > 0
    if n_dropped or (w is not None and not used.all()):
        X, y, w = X[used], y[used], None if w is None else w[used]
    if not layout.names:
        raise ValueError(say("The model has no terms.", "模型中没有任何项。"))
    return Design(**vars(layout), X=X, y=y, weights=w, used=used, n_dropped=n_dropped)


def training_data(
    X: Any, y: Any, data: Any = None, intercept: bool = True, weights: Any = None
) -> Design:
    """The design of a model that is fitted at once, and so needs some rows."""
    d = design(X, y if data is None else data, intercept, weights)
    if not len(d.y):
        raise ValueError(
            say(
                f"No rows to fit: {d.n_dropped} of {len(d.used)} have a missing value.",
                f"没有可供拟合的行：{len(d.used)} 行中有 {d.n_dropped} 行含缺失值。",
            )
        )
    return d
