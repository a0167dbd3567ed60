"""Sorting for the rank tests: ties, differences without rounding error, and sums of all pairs."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from statlib._base.checks import Values, require
from statlib.distributions import Distribution
from statlib.inference._groups import Groups, require_pairs
from statlib.inference._laws import Corrected, PerSample
from statlib.inference._samples import finite, is_exact, pairs, sample

LISTED = 1_000_000  # more pairs than this are counted without being listed


def below_and_equal(x: np.ndarray) -> tuple[np.ndarray, Values]:
    """For each value, how many in its sample are smaller, and how many equal it (itself too)."""
    width = x.shape[-1]
    order = np.argsort(np.fmin(x, np.inf))  # missing values come last, and equal no other
    order = (order + np.arange(0, x.size, width).reshape(*x.shape[:-1], 1)).ravel()
    ordered = x.ravel()[order]
    is_new = np.append(True, ordered[1:] != ordered[:-1])
    is_new[::width] = True
    starts = np.flatnonzero(is_new)
    sizes = np.diff(starts, append=x.size)
    below, equal = np.empty(x.size), np.empty(x.size)
    below[order], equal[order] = (starts % width).repeat(sizes), sizes.repeat(sizes)
    return below.reshape(x.shape), equal.reshape(x.shape)


def subtract(x: np.ndarray, y: Values) -> np.ndarray:
    """x − y to the 15 digits that x and y hold, so that 0.3 − 0.1 ties with 0.4 − 0.2."""
    if np.ndim(y) == 0 and y == 0:
        return x
    sizes = np.where(is_exact(x) & is_exact(y), np.nan, abs(x) + abs(y))
    # The cap keeps an outlier from rounding away the other values.
    size = np.fmin(np.fmax.reduce(sizes, axis=-1), 1e5 * np.fmin.reduce(sizes, axis=-1))
    scale = 10.0 ** (14 - np.floor(np.log10(np.maximum(size, 1e-280))))[..., None]
    return np.where(np.isnan(sizes), x - y, np.rint((x - y) * scale) / scale)


def one_number(mu: Any) -> float:
    """The null value of a rank test."""
    require(np.ndim(mu) == 0, "mu must be one number.", "mu 必须是一个数。")
    return finite(mu, "mu")


def one_or_paired(x: Any, y: Any) -> Groups:
    """Our own copy of the sample x, or the differences x − y."""
    require_pairs(x)
    d = sample(x if y is None else subtract(*pairs(x, y)[:2]))
    return Groups(["x"], [d._replace(values=d.values.copy())], 0.0, d.n_dropped)


def side_by_side(samples: list[np.ndarray]) -> np.ndarray:
    """Join the groups of each sample; a single sample is joined to each of many."""
    rows = max(x.shape[:-1] for x in samples)
    return np.concatenate([np.broadcast_to(x, (*rows, x.shape[-1])) for x in samples], axis=-1)


def null_law(
    count: Values,
    exact: Callable[..., Distribution],
    ranks: np.ndarray,
    normal: Corrected,
    *m: Values,
) -> Distribution:
    """Where `count` holds, the `exact` law given a sample's ranks (and m); elsewhere the normal."""
    if not np.any(count):
        return normal
    rows = np.sort(np.atleast_2d(ranks))
    *columns, _ = np.broadcast_arrays(count, normal.mean, normal.sd, *m, rows[:, 0])

    def law(row: np.ndarray, count: bool, mean: float, sd: float, *m: int) -> Distribution:
        if count:
            return exact(tuple(row[row > 0].tolist()), *map(int, m))
        return Corrected(mean, sd, normal.half_step)

    laws = map(law, rows, *columns)
    alike = all((column == column[0]).all() for column in (rows, *columns))
    return next(laws) if alike else PerSample(np.array(list(laws)))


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
        a, b = self.a[::-1], self.b
        high = 4 * max(abs(a).max(), abs(b).max()) or 1.0
        low = -high
        for _ in range(150):  # bisect for a bound with `place` sums below it, or just short of that
            if (t := (low + high) / 2) in (low, high):
                break
            below = b.searchsorted(t - a).sum()
            below = (below + b.searchsorted(t / 2)) / 2 if self.within else below
            low, high = t if below <= place else low, t if below >= place else high
        return (a + np.append(b, np.inf)[b.searchsorted(low - a)]).min()
