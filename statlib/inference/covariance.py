"""The sample covariance matrix (chapter: Random vectors)."""

from typing import Any

import numpy as np

from statlib._base.inputs import matrix
from statlib.text import say


def sample_cov(X: Any) -> np.ndarray:
    r"""The covariance matrix of the columns of X, estimated from its n rows.

    .. math:: S = \frac{1}{n - 1} \sum_i (x_i - \bar x)(x_i - \bar x)^\top

    X is a table or an array of shape (n, p), and S has shape (p, p). S is unbiased when the
    rows are uncorrelated with each other and share one mean and one covariance matrix.

    >>> sample_cov([[0, 0], [1, 4], [2, 2]]).tolist()
    [[1.0, 1.0], [1.0, 4.0]]
    """
    rows, _ = matrix(X)
    n = len(rows)
    if n < 2:
        raise ValueError(
            say(
                f"A covariance needs at least two rows, one for each case; got {n}.",
                f"计算协方差至少需要两行（每行一个观测），实际只有 {n} 行。",
            )
        )
    # A bare array has nowhere to report dropped rows, so the choice is left to the caller.
    if incomplete := np.isnan(rows).any(axis=1).sum():
        raise ValueError(
            say(
                f"Values are missing in {incomplete} of the {n} rows; drop or fill them first.",
                f"{n} 行中有 {incomplete} 行含缺失值；请先删除或填补。",
            )
        )
    # Subtracting the squared mean from the mean square would lose digits when the mean is large.
    centred = rows - rows.mean(axis=0)
    return centred.T @ centred / (n - 1)
