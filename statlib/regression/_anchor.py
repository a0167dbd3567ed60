"""The batch fit from which the recursion restarts, so that its rounding errors cannot build up."""

import numpy as np

from statlib.regression._qr import drop_aliased, triangle, uncentred_lengths

LONGEST = 256  # steps between restarts


class Anchor:
    """The QR triangle of the rows up to the last restart, and the rows since then.

    Subtracting from P loses digits unless P is well conditioned. So the recursion runs in the
    coordinates in which, at the last restart, P was I and the estimate was `b`. There a row x
    is xT, and a point b stands for the coefficients Sb + origin.
    """

    def __init__(self, first: np.ndarray, intercept: bool, penalty: float) -> None:
        # Measuring from the first row avoids cancellation when the means are large.
        self.centre = first * intercept
        self.centre[0] = 0
        prior = np.sqrt(penalty) * np.eye(len(first) - 1, len(first))
        self.R = triangle(prior - np.outer(prior[:, 0], self.centre))
        self.n = len(first) if penalty else 0  # the penalty is worth a row for each coefficient
        self.rows: list[np.ndarray] = []
        self.fade = 1.0  # the weight that the triangle has left
        self.restart()

    def add(self, row: np.ndarray, forgetting: float) -> None:
        self.fade *= forgetting
        self.rows.append(row / self.fade**0.5)

    def is_stale(self, q: float) -> bool:
        """Whether P may no longer be near I, after a row with x'Px/λ = q; or the rank may rise."""
        is_deficient = len(self.kept) < len(self.R) - 1
        return is_deficient or not q < 1e3 or self.fade < 0.01 or len(self.rows) >= LONGEST

    def restart(self) -> None:
        """Take the waiting rows into the triangle, and set the coordinates afresh."""
        self.R = triangle(np.vstack([self.R, *self.rows])) * self.fade**0.5
        self.n, self.rows, self.fade = self.n + len(self.rows), [], 1.0
        # The floor retires a column that has been zero for so long that it is all but forgotten.
        lengths = uncentred_lengths(self.R, self.centre) + 1e-130
        R, self.kept = drop_aliased(self.R, lengths, self.n)
        self.b, self.T = R[:-1, -1], np.zeros((len(self.R) - 1, len(self.kept)))
        self.T[self.kept] = np.linalg.inv(R[:-1, :-1])
        self.S, self.origin = self.T.copy(), np.full(len(self.T), np.nan)
        self.S[0] -= self.centre[:-1] @ self.T
        self.origin[self.kept] = 0
        self.origin[0] += self.centre[-1]
