"""Choosing a power of the response (chapter: Diagnostics)."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from statlib._base import inputs
from statlib._base.checks import require, require_fraction
from statlib._base.display import Report, dropped_note, number
from statlib._base.result import Interval
from statlib.distributions import ChiSquare
from statlib.regression.hypotheses import require_errors
from statlib.regression.least_squares import ols
from statlib.regression.linear import LinearFit
from statlib.text import say

WIDEST = 5.0  # powers are sought between −5 and 5


def _power(log_y: np.ndarray, power: float) -> np.ndarray:
    return np.expm1(power * log_y) / power if power else log_y


def _log(y: Any) -> np.ndarray:
    y = inputs.numbers(y, "y")
    require(~(y <= 0), "Box-Cox needs a positive response.", "Box-Cox 变换要求因变量全为正数。")
    return np.log(y)


@dataclass(frozen=True, repr=False, eq=False)
class Profile:
    """The log-likelihood as a function of the power, with β and σ at their best for each."""

    log_y: np.ndarray  # less its mean, so that the change of variable adds no term
    root_weights: Any
    Q: np.ndarray

    def __call__(self, power: float) -> float:
        z = _power(self.log_y, power) * self.root_weights
        z -= self.Q @ (z @ self.Q)
        return float(-len(z) / 2 * np.log(z @ z + 1e-300))


@dataclass(frozen=True, repr=False, eq=False)
class BoxCox(Report):
    """The likeliest power, its interval, and ``log_likelihood(power)``."""

    power: float
    interval: Interval  # an end is infinite if it lies beyond ±5
    level: float
    log_likelihood: Profile
    n_dropped: int

    def transform(self, y: Any) -> np.ndarray:
        """(yᵏ − 1) / k at the likeliest power k."""
        return _power(_log(y), self.power)

    def plot(self, ax: Any = None) -> Any:
        """Draw the log-likelihood against the power, and return the axes."""
        from statlib.regression.plots import profile_plot

        return profile_plot(self, ax)

    def report(self) -> list[str]:
        power, percent = number(round(self.power, 3)), f"{100 * self.level:g}%"
        ends = ", ".join(number(round(end, 3)) for end in self.interval).replace("inf", "∞")
        edge = say(
            "The search stopped at its limit; no power fits well.", "搜索已到边界，没有合适的幂。"
        )
        return [
            say("Box-Cox transformation", "Box-Cox 变换"),
            say(
                f"λ = {power}, {percent} interval ({ends})",
                f"λ = {power}，{percent} 置信区间 ({ends})",
            ),
            edge if abs(self.power) > WIDEST - 1e-3 else "",
            dropped_note(self.n_dropped),
        ]


def box_cox(X: Any, y: Any = None, *, data: Any = None, level: float = 0.95) -> BoxCox:
    r"""Find the power λ for which :math:`(y^\lambda - 1)/\lambda` best follows the linear model.

    .. math:: \ell(\lambda) = -\tfrac n2 \log \mathrm{RSS}(\lambda) + (\lambda - 1) \sum \log y_i

    λ = 0 means log y. Give a fit, or the arguments of `ols`. The interval holds each λ that the
    likelihood-ratio test does not reject.

    >>> round(box_cox([1, 2, 3, 4, 5], [1, 4.1, 8.9, 16.2, 24.9]).power, 1)
    0.5
    """
    from scipy.optimize import brentq, minimize_scalar

    fit = X if isinstance(X, LinearFit) else ols(X, y, data=data)
    require_errors(fit)
    require_fraction("level", level)
    require(
        fit.design.intercept and fit.qr.problem.root is None,
        "Box-Cox needs an ols or wls fit with an intercept.",
        "Box-Cox 变换需要带截距的 ols 或 wls 拟合。",
    )
    log_y, w = _log(fit.y), fit.design.weights
    Q = fit.qr.Q()
    profile = Profile(log_y - log_y.mean(), 1 if w is None else np.sqrt(w), Q)
    best = minimize_scalar(lambda k: -profile(k), bounds=(-WIDEST, WIDEST), options={"xatol": 1e-7})
    cut = -best.fun - ChiSquare(1).quantile(level) / 2
    ends = (
        edge * np.inf
        if profile(edge) > cut
        else brentq(lambda k: profile(k) - cut, edge, best.x, xtol=1e-7)
        for edge in (-WIDEST, WIDEST)
    )
    return BoxCox(float(best.x), Interval(*ends), level, profile, fit.n_dropped)
