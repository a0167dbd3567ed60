"""Which column of a model is which: all that is needed to read new rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from statlib._base import inputs
from statlib._base.checks import require


@dataclass(frozen=True)
class Layout:
    names: list[str]  # one per coefficient, "Intercept" first
    intercept: bool
    response: str
    terms: dict[str, list[int]]  # the positions in `names` of each term's columns
    columns: list[Any] | None = None  # the columns that the predictors came from, if named
    formula: Any = None  # a formula.Recipe

    @property
    def title(self) -> str:
        """The model, as a formula."""
        if self.formula:
            return self.formula.text
        terms = list(self.terms) if len(self.terms) <= 8 else [*list(self.terms)[:7], "..."]
        return f"{self.response} ~ {' + '.join(terms) or 1}{'' if self.intercept else ' - 1'}"

    def read(self, new: Any) -> np.ndarray:
        """New rows as a matrix like X. Names are matched: a table's, or a single row's."""
        slopes = self.names[self.intercept :]
        wanted = slopes if self.columns is None else self.columns
        row = inputs.by_name(new)  # a Series is a row, unless it holds the only predictor's values
        if isinstance(row, dict) and (len(wanted) > 1 or set(slopes) & set(row)):
            new = row
        given = inputs.column_names(new)
        if self.formula:
            if given is None and len(wanted) == 1 and np.shape(new)[1:] in ((), (1,)):
                name = getattr(new, "name", None)
                new = {name if isinstance(name, str) else wanted[0]: new}
            return self.formula.read(new)[:, self.intercept :]
        X, _ = inputs.matrix(new, wanted if set(wanted) <= set(given or ()) else self.columns)
        if X.shape == (len(slopes), 1) and np.ndim(new) == 1:
            return X.T
        require(
            X.shape[1] == len(slopes),
            f"The model has {len(slopes)} predictors; the new rows have {X.shape[1]}.",
            f"模型有 {len(slopes)} 个自变量，新数据却有 {X.shape[1]} 个。",
        )
        return X

    def per_coefficient(self, values: Any, what: str) -> np.ndarray:
        """Numbers whose last axis runs over the coefficients. If they have names, those decide."""
        values = inputs.by_name(values)
        given = inputs.column_names(values)
        if given is None or given == list(range(len(given))):
            return inputs.numbers(values if given is None else inputs.matrix(values)[0], what)
        require(
            set(given) == set(self.names),
            f"The names in {what} must be {self.names}; got {given}.",
            f"{what} 中的名称应为 {self.names}，实际为 {given}。",
        )
        return inputs.matrix(values, self.names, what)[0]

    def with_ones(self, X: np.ndarray) -> np.ndarray:
        """A copy of X, with the intercept's column if the model has one."""
        return np.concatenate([np.ones((len(X), int(self.intercept))), X], axis=1)
