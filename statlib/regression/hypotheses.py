"""F tests of linear hypotheses and of nested models (chapter: Regression inference)."""

import re
from typing import Any

import numpy as np

from statlib._base import inputs
from statlib._base.checks import require
from statlib._base.result import TestResult
from statlib.distributions import F
from statlib.regression.linear import LinearFit
from statlib.text import say


def require_errors(fit: LinearFit) -> None:
    """Refuse anything but a least-squares fit with residuals to learn from."""
    if not isinstance(fit, LinearFit):
        raise TypeError(
            say("Pass a fit from ols, wls or gls.", "请传入 ols、wls 或 gls 的拟合结果。")
        )
    require(
        fit.rss > 0,
        "The fit is exact, so there are no errors to base a test on.",
        "拟合没有残差，无法进行检验。",
    )


def _f_test(fit: LinearFit, basis: np.ndarray, gap: np.ndarray, **words: Any) -> TestResult:
    """F = gap' Cov(gap)⁻¹ gap / q, for a gap measured along q orthonormal directions of Q."""
    q, V = len(gap), fit.covariance_of(basis.T)
    require(
        fit.meat is None or np.linalg.matrix_rank(V) == q,
        "The robust covariance is singular in these directions.",
        "稳健协方差矩阵在这些方向上是奇异的。",
    )
    f = gap @ np.linalg.solve(V, gap) / q
    return TestResult(symbol="F", statistic=f, null=F(q, fit.df_resid), **words)


def linear_hypothesis(fit: LinearFit, hypothesis: Any, value: Any = 0) -> TestResult:
    r"""Test the q equations Cβ = d. This is ``fit.f_test``.

    .. math:: F = \frac{(C\hat\beta - d)^\top [C (X^\top X)^{-1} C^\top]^{-1} (C\hat\beta - d)}
        {q \, s^2} \sim F(q, n - p)

    >>> from statlib import ols
    >>> round(ols({"x": [1, 2, 3, 4]}, [1, 3, 2, 6]).f_test("x = 1").statistic, 4)
    0.381
    """
    require_errors(fit)
    if isinstance(hypothesis, list | tuple) and hypothesis and isinstance(hypothesis[0], str):
        hypothesis = ", ".join(hypothesis)
    text = hypothesis if isinstance(hypothesis, str) else "Cβ = d"
    C, d = _equations(text, fit.names) if isinstance(hypothesis, str) else (hypothesis, 0)
    C, d = np.atleast_2d(inputs.numbers(C, "C")), (d + inputs.numbers(value, "d")).ravel()
    require(
        C.shape[1:] == (len(fit.names),) and len(d) in (1, len(C)) and np.isfinite(C + d[:, None]),
        f"C needs a column for each of {fit.names}, and d an entry for each row of C.",
        f"C 的各列应依次对应 {fit.names}，d 的各元素应对应 C 的各行。",
    )
    fit.require_estimable(C)
    C = C[:, fit.qr.kept]
    G = C @ fit.qr.T
    basis, R = np.linalg.qr(G.T)
    require(
        len(C) <= fit.rank and abs(R.diagonal()) > 1e-10 * np.linalg.norm(G, axis=1),
        "An equation is empty or follows from the others; remove it.",
        "有方程是空的，或可由其他方程推出，请删去。",
    )
    return _f_test(
        fit,
        basis,
        np.linalg.solve(R.T, C @ fit.qr.coef - d),
        title=("F test of a linear hypothesis", "线性假设的 F 检验"),
        claim=(f"the hypothesis {text} is false", f"假设 {text} 不成立"),
        n_dropped=fit.n_dropped,
    )


def _equations(text: str, names: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """C and d from text. Names such as log(x) or g[T.b] are first swapped for plain ones."""
    from formulaic.errors import FormulaicError
    from formulaic.utils.constraints import LinearConstraints

    plain = {name.replace(" ", "").replace("`", ""): f"_b{j}" for j, name in enumerate(names)}
    any_name = "|".join(map(re.escape, sorted(plain, key=len, reverse=True)))
    bare = text.replace(" ", "").replace("`", "").replace("，", ",").replace("==", "=")
    swapped = re.sub(rf"(?<![\w.])(?:{any_name})(?![\w.])", lambda m: plain[m[0]], bare)
    chains = [equation.split("=") for equation in swapped.split(",")]  # a = b = 0 is two
    equations = [f"({side}) = ({c[-1] if c[1:] else 0})" for c in chains for side in c[:-1] or c]
    try:
        parsed = LinearConstraints.from_spec(equations, [f"_b{j}" for j in range(len(names))])
    except (FormulaicError, KeyError, RuntimeError, ValueError, ZeroDivisionError):
        raise ValueError(
            say(
                f"Cannot read {text!r} as linear equations in {names}.",
                f"无法把 {text!r} 理解为关于 {names} 的线性方程。",
            )
        ) from None
    return parsed.constraint_matrix, parsed.constraint_values


def compare_models(first: LinearFit, second: LinearFit) -> TestResult:
    r"""Test a model against a larger one that contains it, given in either order.

    .. math:: F = \frac{(\mathrm{RSS}_0 - \mathrm{RSS}_1) / q}{\mathrm{RSS}_1 / (n - p)}

    RSS₀ − RSS₁ is the squared length of y along the q directions that only the larger model
    has. If the larger fit is robust, so is the test.

    >>> from statlib import ols
    >>> data = {"x": [1, 2, 3, 4], "y": [1, 3, 2, 6]}
    >>> round(compare_models(ols("y ~ x", data), ols("y ~ 1", data)).statistic, 3)
    4.667
    """
    require_errors(first)
    require_errors(second)
    small, large = sorted([first, second], key=lambda fit: fit.rank)
    a, b = small.qr.problem, large.qr.problem
    require(
        small.n == large.n,
        f"The fits use different rows ({first.n} and {second.n}). Drop incomplete rows first.",
        f"两个拟合所用的行不同（{first.n} 行与 {second.n} 行）。请先删去含缺失值的行。",
    )
    require(
        all(np.array_equal(getattr(a, k), getattr(b, k)) for k in ("y", "weights", "root")),
        "The fits must share their response, rows and weights.",
        "两个拟合的因变量、所用的行和权重必须相同。",
    )
    require(
        small.meat is None or large.meat is not None,
        "The test uses the larger fit's standard errors; make that one robust.",
        "检验使用较大模型的标准误，请对它调用 robust()。",
    )
    overlap = large.qr.Q().T @ small.qr.Q()
    directions, cosines, _ = np.linalg.svd(overlap)
    require(
        small.rank < large.rank and cosines > 1 - 1e-8,
        "The models are not nested: one must contain the other, and something more.",
        "两个模型不是嵌套的：其中一个必须真包含另一个。",
    )
    z, basis = large.qr.effects.copy(), directions[:, small.rank :]
    if not small.design.intercept:
        z[0] += large.qr.R[0, 0] * b.centre[-1]  # y's mean was taken out, and now matters
    inner, outer = small.design.title, large.design.title
    return _f_test(
        large,
        basis,
        z @ basis,
        title=("F test of nested models", "嵌套模型的 F 检验"),
        claim=(f"{outer} explains more than {inner}", f"模型 {outer} 比 {inner} 解释得更多"),
        n_dropped=large.n_dropped,
    )
