"""What a least-squares fit shows when it is printed."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from statlib._base.display import Table, number, p_equals, p_value
from statlib.regression.qr import EPS, squared_lengths
from statlib.text import say

if TYPE_CHECKING:
    from statlib.regression.linear import LinearFit


def printout(fit: "LinearFit") -> list[str | Table]:
    """The title, the coefficients, the quality of the fit, and whichever remarks apply."""
    s, df = number(fit.sigma), fit.df_resid
    r2, adjusted = (number(round(r, 12)) for r in (fit.r2, fit.adj_r2))
    f_test = f"F({fit.df_model}, {df}) = {number(round(fit.f, 12))}, {p_equals(fit.f_p_value)}"
    return [
        _method(fit) + say(": ", "：") + fit.design.title,
        _coefficients(fit),
        say(
            f"n = {fit.n}, s = {s} on {df} df, R² = {r2}, adjusted R² = {adjusted}",
            f"n = {fit.n}，s = {s}（自由度 {df}），R² = {r2}，调整的 R² = {adjusted}",
        ),
        f_test if fit.f >= 0 else "",  # F is NaN for an exact fit, or one with no slopes
        *_remarks(fit),
    ]


def _method(fit: "LinearFit") -> str:
    if fit.qr.problem.root is not None:
        return say("Generalised least squares", "广义最小二乘")
    if fit.qr.problem.weights is not None:
        return say("Weighted least squares", "加权最小二乘")
    return say("Least squares", "最小二乘")


def _coefficients(fit: "LinearFit") -> Table:
    # An estimate that is zero but for rounding would print differently on each machine.
    qr = fit.qr
    noise = 8 * EPS * qr.problem.lengths[-1] * np.sqrt(squared_lengths(qr.T.T))
    is_real = np.ones(len(fit.names), dtype=bool)
    is_real[qr.kept] = abs(qr.coef) >= noise
    return Table(
        fit.names,
        {
            say("estimate", "估计值"): fit.coef * is_real,
            say("se", "标准误"): fit.se,
            "t": fit.t * is_real,
            "p": map(p_value, fit.p_value),
        },
    )


def _remarks(fit: "LinearFit") -> Iterator[str]:
    if fit.errors:
        yield say(f"Robust standard errors: {fit.errors}.", f"稳健标准误：{fit.errors}。")
    if not fit.design.intercept:
        yield say(
            "No intercept, so R² and F compare the fit with zero, not with the mean.",
            "模型没有截距，R² 和 F 的比较基准是零，而不是均值。",
        )
    if aliased := ", ".join(fit.aliased):
        yield say(
            f"Aliased (determined by earlier columns), so not estimated: {aliased}.",
            f"以下各列与前面的列完全共线，未作估计：{aliased}。",
        )
    if not fit.rss:
        yield say(
            "The fit is exact, so there are no errors to base tests on.",
            "拟合没有残差，无法进行检验。",
        )
