"""The loss that descent walks down, in the data's own coordinates or in standard ones."""

import numpy as np

from statlib._base.design import Design
from statlib.regression import _checks
from statlib.regression._qr import EPS, factorise, require_moderate, squared_lengths


class Surface:
    """X, y, A = X'X/n and c = X'y/n, without the aliased columns.

    Standardised, the columns have mean 0 and variance 1 and y has mean 0; with no intercept,
    they are only scaled. Then a point b stands for the coefficients Sb + origin.
    """

    def __init__(self, d: Design, standardise: bool) -> None:
        n = len(d.y)
        require_moderate(abs(d.y).max())
        qr = factorise(d.X, np.zeros(n), d.intercept)  # of X alone, to find the aliased columns
        _checks.predictors_vary(len(qr.kept))
        self.kept, self.width, p = qr.kept, len(d.names), len(qr.kept)
        means, spreads, self.origin = np.zeros(p), np.ones(p), np.zeros(p)
        if standardise:
            means, spreads = qr.problem.centre[qr.kept], np.sqrt(squared_lengths(qr.R) / n)
            self.origin[0] = d.y.mean() * d.intercept
        self.S, self.S_inverse = np.diag(1 / spreads), np.diag(spreads)
        self.S[0] -= means / spreads
        self.S_inverse[0] += means
        self.X = d.with_ones(d.X).take(qr.kept, axis=1)
        self.X -= means
        self.X /= spreads
        self.y = d.y - self.origin[0]
        self.A, self.c = self.X.T @ self.X / n, self.y @ self.X / n
        self.spread = np.sqrt(self.y @ self.y / n) or 1.0
        # A's eigenvalues, largest first. From A itself, the small ones would be mostly rounding.
        R = qr.R + np.outer(qr.R[:, 0], qr.problem.centre[qr.kept] - means)
        self.curvatures = np.linalg.svd(R / spreads, compute_uv=False) ** 2 / n
        self.rounding = 4 * EPS * self.curvatures[0]  # in a gradient, for b of length 1
        self._standard = None if standardise else Surface(d, standardise=True)

    @property
    def standard(self) -> "Surface":
        """The same loss, standardised."""
        return self._standard or self

    def standardised(self, b: np.ndarray) -> np.ndarray:
        """The same point, or rows of points, on `standard`."""
        return self._standard.point(b) if self._standard else b

    def point(self, coef: np.ndarray) -> np.ndarray:
        """The b that stands for these coefficients, or for each row of them."""
        return (coef - self.origin) @ self.S_inverse.T

    def coefficients(self, points: np.ndarray) -> np.ndarray:
        """A row of coefficients for each point, with NaN for the aliased columns."""
        coef = np.full((len(points), self.width), np.nan)
        coef[:, self.kept] = points @ self.S.T + self.origin
        return coef

    def losses(self, points: np.ndarray) -> np.ndarray:
        """J at each point, from the residuals at one of them: J is quadratic about any point."""
        J, points = self.standard, self.standardised(points)
        slopes = squared_lengths((points @ J.A - J.c).T)
        b = points[np.nanargmin(slopes)]  # about the flattest, the least is lost to rounding
        e, away = J.y - J.X @ b, points - b
        rise = np.vecdot(away, away @ J.A / 2 + (J.A @ b - J.c))
        return np.maximum(e @ e / (2 * len(e)) + rise, 0)
