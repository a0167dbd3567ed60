"""Estimates and intervals from order statistics: the shifts that a rank test does not reject."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from statlib._base.checks import Values
from statlib.distributions import Distribution

LISTED = 1_000_000  # more pairs than this are counted without being listed


def each_sample(function: Callable[..., Any], *arrays: np.ndarray) -> Values:
    """Apply a function to each sample's values, without the missing ones."""
    if all(x.ndim == 1 for x in arrays):
        return function(*(x[~np.isnan(x)] for x in arrays))
    rows = max(len(x) for x in arrays if x.ndim == 2)
    samples = zip(*(np.broadcast_to(x, (rows, x.shape[-1])) for x in arrays), strict=True)
    return np.array([each_sample(function, *sample) for sample in samples]).T


def order_limits(value_at: Callable[[int], Any], size: int, k: float) -> tuple[float, float]:
    """The k-th smallest and the k-th largest value. With k = 0, no finite interval will do."""
    return (value_at(int(k) - 1), value_at(size - int(k))) if k >= 1 else (-np.inf, np.inf)


class Pairs:
    """All sums aᵢ + bⱼ or, without b, all sums aᵢ + aⱼ with i ≤ j.

    >>> float(Pairs(np.array([1.0, 2, 7]) / 2).median())
    3.0
    """

    def __init__(self, a: np.ndarray, b: np.ndarray | None = None) -> None:
        self.within = b is None
        self.a = np.sort(a)
        self.b = self.a if b is None else np.sort(b)
        self.size = len(a) * (len(a) + 1) // 2 if b is None else len(a) * len(b)

    def median(self) -> Values:
        return np.mean([self.at(place) for place in {(self.size - 1) // 2, self.size // 2}])

    def limits(self, law: Distribution, tail: float) -> tuple[float, float]:
        """The interval, given the null law of the number of sums on one side of the truth."""
        k = np.ceil(law.quantile(tail) - getattr(law, "half_step", 0))
        return order_limits(self.at, self.size, k)

    @cached_property
    def _listed(self) -> np.ndarray:
        sums = self.a[:, None] + self.b
        return np.sort(sums[np.tri(len(sums), dtype=bool)] if self.within else sums, axis=None)

    def at(self, place: int) -> float:
        """The sum at this place in increasing order, counting from 0."""
        if self.size <= LISTED:
            return self._listed[place]
        from scipy.optimize import brentq

        a, b = self.a[::-1], self.b

        def excess(t: float) -> float:
            below = b.searchsorted(t - a).sum()
            return ((below + b.searchsorted(t / 2)) / 2 if self.within else below) - place - 0.5

        reach = 4 * max(abs(a).max(), abs(b).max()) or 1.0
        t = brentq(excess, -reach, reach, xtol=1e-30 * reach, maxiter=500)
        near = a + b.take(b.searchsorted(t - a) - np.array([[0], [1]]), mode="clip")
        return near.flat[abs(near - t).argmin()]  # the count jumps at one of the sums
