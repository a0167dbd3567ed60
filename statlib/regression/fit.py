"""What every fitted linear model has, however its coefficients were found."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from statlib._base.design import Design
from statlib._base.display import Named, Report, Table, dropped_note
from statlib.text import say


def frame(values: Any, columns: Sequence[str], index: Any = None) -> Any:
    """A data frame with these columns. pandas is loaded only now."""
    import pandas as pd

    return pd.DataFrame(np.array(values).T, index, _heading(tuple(columns)).view(), copy=False)


@lru_cache
def _heading(columns: tuple[str, ...]) -> Any:
    """Making an index of strings takes pandas as long as a small fit takes us."""
    import pandas as pd

    return pd.Index(columns)


def coefficient_table(names: Sequence[str], coef: Any) -> Table:
    """The estimates alone."""
    return Table(names, {say("estimate", "估计值"): coef})


@dataclass(frozen=True, repr=False, eq=False)
class Fit(Report):
    """A design and its coefficients."""

    design: Design

    @property
    def coef(self) -> Named:
        """The estimates, intercept first; index them by position or by name."""
        raise NotImplementedError

    @property
    def names(self) -> list[str]:
        """The name of each coefficient."""
        return self.design.names

    @property
    def n(self) -> int:
        """The number of rows used."""
        return len(self.design.y)

    @property
    def n_dropped(self) -> int:
        """The number of rows dropped for a missing value."""
        return self.design.n_dropped

    @property
    def X(self) -> np.ndarray:
        """The design matrix, with its column of ones."""
        return self.design.with_ones(self.design.X)

    @property
    def y(self) -> np.ndarray:
        """The response, in the rows used."""
        return self.design.y

    @cached_property
    def residuals(self) -> np.ndarray:
        """e = y − Xβ̂."""
        return self.y - self._line(self.design.X)

    @cached_property
    def fitted(self) -> np.ndarray:
        """ŷ = Xβ̂."""
        return self.y - self.residuals

    def predict(self, new: Any) -> np.ndarray:
        """The fitted value of each new row; NaN where a predictor is missing."""
        return self._line(self.design.read(new))

    def _line(self, X: np.ndarray) -> np.ndarray:
        coef = np.where(np.isnan(self.coef), 0, self.coef)  # an aliased column contributes nothing
        return coef[0] + X @ coef[1:] if self.design.intercept else X @ coef

    def _notes(self) -> list[str]:
        n_weightless = len(self.design.used) - self.n - self.n_dropped
        note = say(
            f"Rows of weight 0 left out: {n_weightless}.",
            f"已略去 {n_weightless} 行权重为 0 的数据。",
        )
        return [dropped_note(self.n_dropped), note if n_weightless else ""]
