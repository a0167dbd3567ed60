"""The sample covariance matrix (chapter 1: Random vectors)."""

from typing import Any

import numpy as np

from statlib.inference._arguments import complete_matrix


def sample_cov(X: Any) -> np.ndarray:
    r"""The covariance matrix of the columns of X, estimated from its n rows (chapter 1).

    .. math:: S = \frac{1}{n - 1} \sum_i (x_i - \bar x)(x_i - \bar x)^\top

    X is a table or an array of shape (n, p), and S has shape (p, p). S is unbiased when the
    rows are uncorrelated with each other and share one mean and one covariance matrix.

    >>> sample_cov([[0, 0], [1, 4], [2, 2]]).tolist()
    [[1.0, 1.0], [1.0, 4.0]]
    """
    rows = complete_matrix(X)
    n = len(rows)
    # Subtracting the squared mean from the mean square would lose digits when the mean is large.
    centred = rows - rows.mean(axis=0)
    return centred.T @ centred / (n - 1)
