"""Tests of normality, for a fit's residuals or for a sample (chapter: Diagnostics)."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.polynomial.polynomial import polyval

from statlib._base import inputs
from statlib._base.checks import require
from statlib._base.result import TestResult
from statlib.distributions import ChiSquare, Normal
from statlib.regression.hypotheses import require_errors
from statlib.regression.qr import EPS

NOT_NORMAL = ("the distribution is not normal", "总体不服从正态分布")


def shapiro_wilk(x: Any) -> TestResult:
    """Test a fit's residuals, or a sample, for normality. n is from 3 to 5,000.

    W = (Σ aᵢ x₍ᵢ₎)² / Σ(xᵢ − x̄)² is near 1 when the Q-Q plot is straight. The weights and the
    p-value are Royston's approximations, as in R.

    >>> round(shapiro_wilk([1, 2, 3, 5, 8, 30]).p_value, 4)
    0.0058
    """
    values, dropped = _centred_sample(x)
    n = values.shape[-1]
    require(
        n <= 5000, "Beyond 5,000 values, use jarque_bera.", "超过 5000 个值时请用 jarque_bera。"
    )
    w = np.minimum((np.sort(values) @ _royston_weights(n)) ** 2 / (values**2).sum(-1), 1 - EPS)
    if n == 3:
        p = np.maximum(6 / np.pi * np.arcsin(np.sqrt(w)) - 2, 0)
    elif n <= 11:
        mean = polyval(n, [0.544, -0.39978, 0.025054, -0.0006714])
        sd = np.exp(polyval(n, [1.3822, -0.77857, 0.062767, -0.0020322]))
        p = Normal(mean, sd).sf(-np.log(0.459 * n - 2.273 - np.log1p(-w)))
    else:
        mean = polyval(np.log(n), [-1.5861, -0.31082, -0.083751, 0.0038915])
        sd = np.exp(polyval(np.log(n), [-0.4803, -0.082676, 0.0030302]))
        p = Normal(mean, sd).sf(np.log1p(-w))
    title = ("Shapiro-Wilk test", "Shapiro-Wilk 正态性检验")
    return TestResult(title, "W", w, p_value=p, claim=NOT_NORMAL, n_dropped=dropped)


@lru_cache(maxsize=32)
def _royston_weights(n: int) -> np.ndarray:
    """Normal scores scaled to length 1, with the outer one or two on each side corrected."""
    m = Normal().quantile((np.arange(1, n + 1) - 0.375) / (n + 0.25))
    a = m / np.linalg.norm(m)
    if n > 3:
        a[-1] += polyval(n**-0.5, [0, 0.221157, -0.147981, -2.07119, 4.434685, -2.706056])
        a[-2] += polyval(n**-0.5, [0, 0.042981, -0.293762, -1.752461, 5.682633, -3.582633])
        k = 2 if n > 5 else 1
        a[:k] = -a[: -k - 1 : -1]
        a[k:-k] = m[k:-k] * np.sqrt((1 - 2 * a[:k] @ a[:k]) / (m[k:-k] @ m[k:-k]))
    return a


def jarque_bera(x: Any) -> TestResult:
    """Test a large sample for normality: JB = n(skewness² / 6 + excess kurtosis² / 24) ≈ χ²(2).

    >>> round(jarque_bera([-1, 1] * 30).statistic, 6)
    10.0
    """
    values, dropped = _centred_sample(x)
    n, squares = values.shape[-1], values**2
    m2 = squares.sum(-1) / n
    m3 = np.vecdot(squares, values) / n
    m4 = np.vecdot(squares, squares) / n
    jb = n * (m3**2 / m2**3 / 6 + (m4 / m2**2 - 3) ** 2 / 24)
    title = ("Jarque-Bera test", "Jarque-Bera 正态性检验")
    return TestResult(title, "JB", jb, ChiSquare(2), claim=NOT_NORMAL, n_dropped=dropped)


def _centred_sample(x: Any) -> tuple[np.ndarray, int]:
    """A fit's residuals, a sample, or one sample per row; and the count of dropped values."""
    if hasattr(x, "design"):
        require_errors(x)
        values, dropped = x.whitened_residuals, x.n_dropped
    elif inputs.column_names(x) is None and np.ndim(x) == 2 and np.shape(x)[1] > 1:
        values, dropped = inputs.numbers(x), 0
        require(
            ~np.isnan(values), "A batch cannot have missing values.", "成批的样本不能含缺失值。"
        )
    else:
        (values,), dropped = inputs.drop_missing(inputs.vector(x, "x"))
    require(values.shape[-1] >= 3, "The test needs at least 3 values.", "检验至少需要 3 个观测值。")
    low, high = values.min(axis=-1), values.max(axis=-1)
    require(high - low > 4 * EPS * abs(high), "The data are constant.", "数据是常数。")
    return values - values.mean(axis=-1, keepdims=True), dropped
