r"""Least squares, one row at a time (chapter: Recursive least squares).

With P the inverse of X'X, the Sherman-Morrison formula gives

.. math:: k = \frac{Px}{\lambda + x^\top P x}, \qquad
    \hat\beta \leftarrow \hat\beta + k\,(y - x^\top \hat\beta), \qquad
    P \leftarrow (P - k x^\top P) / \lambda

Subtracting from P loses digits, so we carry the QR triangle of the rows instead, and take
up to 64 of these steps at once.
"""

from typing import Any

import numpy as np

from statlib._base import inputs
from statlib._base.checks import require
from statlib._base.design import Layout, design, one_row_as_table
from statlib._base.display import Named, Report, Table, dropped_note, named
from statlib.regression.fit import coefficient_table
from statlib.regression.qr import drop_aliased, triangle, uncentred_lengths
from statlib.text import say

STRIDE = 64


class RecursiveLeastSquares(Report):
    """The least-squares fit to the rows so far, where a row k steps old has weight λᵏ.

    λ is `forgetting`. With λ = 1 the estimate always equals that of `ols`, and like it is NaN
    for a column that the rows cannot yet tell from the earlier ones. A `penalty` δ > 0 starts
    instead from β = 0 and P = I/δ.

    >>> model = RecursiveLeastSquares().update([1, 2, 3], [1, 3, 2])
    >>> model.update(4, 6).coef.round(6).tolist()
    [-0.5, 1.4]
    """

    def __init__(
        self, forgetting: float = 1.0, *, penalty: float = 0, intercept: bool = True
    ) -> None:
        require(0 < forgetting <= 1, "forgetting must lie in (0, 1].", "遗忘因子应在 (0, 1] 内。")
        require(0 <= penalty < np.inf, "A penalty is 0 or more.", "惩罚参数应为非负数。")
        self.forgetting, self.penalty, self.intercept = forgetting, penalty, bool(intercept)
        self.n = self.n_dropped = 0
        self._history: list[np.ndarray] = []  # a row per row: β, then its error, raw and scaled

    def update(self, X: Any, y: Any) -> "RecursiveLeastSquares":
        """Take in one row (y is a number) or many, and return the model itself."""
        require(not isinstance(X, str), "update takes X and y.", "update 的参数应为 X 和 y。")
        if np.ndim(y) == 0:
            X, y = one_row_as_table(X), [y]
            X = X if inputs.column_names(X) else np.atleast_2d(inputs.numbers(X, "X"))
        X, y = inputs.aligned(X, y)
        d = design(self._layout.read(X) if self.n else X, y, self.intercept)
        self.n_dropped += d.n_dropped
        rows = np.column_stack([d.with_ones(d.X), d.y])
        if len(rows) and not self.n:
            self._begin(Layout(d.names, d.intercept, d.response, d.terms, d.columns), rows[0])
        while len(rows):
            stride = STRIDE if self.n >= len(d.names) else 1  # each early row adds to the rank
            taken = self._take(rows[:stride] - self._centre)
            rows = rows[taken:]
        return self

    def _begin(self, layout: Layout, first: np.ndarray) -> None:
        # Measuring from the first row avoids cancellation when the means are large.
        self._layout, self._centre = layout, first * self.intercept
        self._centre[0] = 0
        prior = np.sqrt(self.penalty) * np.eye(len(first) - 1, len(first))
        self._R = triangle(prior - np.outer(prior[:, 0], self._centre))
        self._kept, self._T, self._b = self._solve(self._R, 0)

    def _solve(self, R: np.ndarray, n: int) -> tuple[list[int], np.ndarray, np.ndarray]:
        """The columns that can be estimated, T with TT' = P, and the estimate, all centred."""
        # The floor retires a column that has been zero for so long that it is all but forgotten.
        R, kept = drop_aliased(
            R, uncentred_lengths(R, self._centre) + 1e-130, len(R) if self.penalty else n
        )
        T = np.linalg.inv(R[:-1, :-1])
        return kept, T, T @ R[:-1, -1]

    def _take(self, rows: np.ndarray) -> int:
        """Absorb as many of these rows as can be taken accurately at once; return how many."""
        kept, T, b = self._kept, self._T, self._b
        # Rather than shrink the past at each step, inflate each new row.
        inflation = max(self.forgetting, 1e-8) ** (-0.5 * np.arange(1, len(rows) + 1))
        inflation[0] = self.forgetting**-0.5
        A = rows * inflation[:, None]
        W = A[:, kept] @ T
        # Rows far outside the past ones would make I + WW' ill-conditioned, so stop before them.
        novelty = np.hypot.accumulate(np.hypot.reduce(W, 1, initial=0))
        m = max(1, int(np.searchsorted(novelty, 100)))
        R = triangle(np.vstack([self._R, A[:m]])) / inflation[m - 1]
        solved = self._solve(R, self.n + m)
        if solved[0] != kept and m > 1:  # the rank changes somewhere here: find where
            return self._take(rows[: m // 2])

        record = np.full((m, rows.shape[1] + 1), np.nan)
        if solved[0] == kept:
            # The Cholesky factor of I + WW' holds every step's gain and prediction error.
            L = np.linalg.cholesky(np.eye(m) + W[:m] @ W[:m].T)
            steps = np.linalg.solve(L, np.column_stack([W[:m], A[:m, -1] - A[:m, kept] @ b]))
            record[:, kept] = b + np.cumsum(steps[:, :-1] * steps[:, -1:], axis=0) @ T.T
            record[:, -1] = steps[:, -1] / inflation[:m]
            record[:, -2] = record[:, -1] * L.diagonal()
        self._R, self.n = R, self.n + m
        self._kept, self._T, self._b = solved
        record[-1, :-2] = np.nan
        record[-1, self._kept] = self._b
        if self.intercept:  # undo the centring
            record[:, 0] += self._centre[-1] - record[:, self._kept] @ self._centre[self._kept]
        self._history.append(record)
        return m

    def _record(self) -> np.ndarray:
        require(self.n > 0, "No rows yet: call update first.", "还没有数据，请先调用 update。")
        if len(self._history) > 1:
            self._history = [np.vstack(self._history)]
        return self._history[0]

    @property
    def coef(self) -> Named:
        """The current estimate, intercept first."""
        latest = self._history[-1] if self.n else self._record()
        return named(latest[-1, :-2].copy(), self._layout.names)

    @property
    def path(self) -> np.ndarray:
        """The estimate after each row, with shape (n, p)."""
        return self._record()[:, :-2].copy()

    @property
    def errors(self) -> np.ndarray:
        """y − x'β̂ for each row, with β̂ from the rows before it; NaN until they can predict it."""
        return self._record()[:, -2].copy()

    @property
    def recursive_residuals(self) -> np.ndarray:
        """`errors` over √(1 + x'Px/λ). With λ = 1 they are uncorrelated, with variance σ²."""
        return self._record()[:, -1].copy()

    @property
    def P(self) -> np.ndarray:
        """The inverse of the weighted X'X."""
        P, T = np.full((len(self.coef),) * 2, np.nan), self._T.copy()
        T[:1] -= self._centre[self._kept] @ T
        P[np.ix_(self._kept, self._kept)] = T @ T.T
        return P

    def predict(self, new: Any) -> np.ndarray:
        """The fitted value of each new row."""
        coef = self.coef
        require(not np.isnan(coef).any(), *self._undetermined())
        return self._layout.with_ones(self._layout.read(new)) @ np.asarray(coef)

    def _undetermined(self) -> tuple[str, str]:
        names = ", ".join(np.array(self._layout.names)[np.isnan(self.coef)])
        return f"The rows so far do not determine: {names}.", f"现有数据尚不能确定：{names}。"

    def report(self) -> list[str | Table]:
        title, n, factor = say("Recursive least squares", "递推最小二乘"), self.n, self.forgetting
        return [
            title,
            coefficient_table(self._layout.names, self.coef) if n else "",
            say(f"n = {n}, forgetting factor {factor:g}", f"n = {n}，遗忘因子 {factor:g}"),
            say(*self._undetermined()) if n and np.isnan(self.coef).any() else "",
            dropped_note(self.n_dropped),
        ]
