"""Ranks and ties, for one sample or for many at once (chapter: Rank tests)."""

from typing import NamedTuple

import numpy as np

from statlib._base.checks import Values


class Ranking(NamedTuple):
    """Each sample in increasing order, missing values last."""

    order: np.ndarray  # where each value came from
    ranks: np.ndarray  # tied values share the mean of their ranks; a missing value has 0
    ties: Values  # Σ(t³ − t) over the groups of t tied values


def rank(x: np.ndarray) -> Ranking:
    """Rank each sample.

    >>> rank(np.array([7.0, 3, 7, 9])).ranks.tolist()
    [1.0, 2.5, 2.5, 4.0]
    """
    ordered = np.sort(x)
    gaps = np.isnan(ordered[..., -1]).any()
    order = np.argsort(np.fmin(x, np.inf) if gaps else x)  # NaN would slow the sort severalfold
    ranks, ties = np.arange(1.0, x.shape[-1] + 1), np.zeros(x.shape[:-1])[()]
    is_new = np.ones(x.shape, dtype=bool)
    is_new[..., 1:] = ordered[..., 1:] != ordered[..., :-1]
    if not is_new.all():
        starts = np.flatnonzero(is_new)
        t = np.diff(starts, append=x.size)
        # Tied values move from their own places to their group's middle; Σ move² = Σ(t³ − t)/12.
        moves = np.repeat(starts + (t - 1) / 2, t).reshape(x.shape)
        moves -= np.arange(x.size, dtype=float).reshape(x.shape)
        ranks, ties = ranks + moves, 12 * np.vecdot(moves, moves)
    ranks = ranks * ~np.isnan(ordered) if gaps else np.broadcast_to(ranks, x.shape)
    return Ranking(order, ranks, ties)


def round_differences(d: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Round off the error of subtracting numbers of these sizes: 0.3 − 0.1 ties with 0.4 − 0.2."""
    smallest = np.where(sizes > 0, sizes, 1e280).min(axis=-1)
    # The cap keeps an outlier from rounding away the other values.
    size = np.clip(np.fmin(np.fmax.reduce(sizes, axis=-1), 1e4 * smallest), 1e-280, None)
    scale = 10.0 ** (13 - np.floor(np.log10(size)))[..., None]
    return np.rint(d * scale) / scale
