"""What every fitted linear model has, however its coefficients were found."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from statlib._base.design import Design
from statlib._base.display import Named, Report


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
        return self.design.y.copy()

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
