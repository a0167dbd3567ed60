"""Choosing a power of the response: the Box-Cox transformation (chapter 15)."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from statlib._base.checks import require_fraction
from statlib._base.display import Report, Table
from statlib._base.result import Interval
from statlib._base.roots import root
from statlib.distributions import ChiSquare
from statlib.regression import _checks, _plots, _show
from statlib.regression.least_squares import ols
from statlib.regression.linear_fit import LinearFit

WIDEST = 5.0  # powers are sought between −5 and 5
WITHIN = 1e-7  # and found this closely


def _power(log_y: np.ndarray, power: float) -> np.ndarray:
    return np.expm1(power * log_y) / power if power else log_y


@dataclass(frozen=True, repr=False, eq=False)
class Profile:
    """The log-likelihood as a function of the power, with β and σ at their best for each."""

    log_y: np.ndarray  # less its mean, so that the change of variable adds no term
    root_weights: Any
    Q: np.ndarray

    def __call__(self, power: float) -> float:
        # Divide y by the value with the largest power, so that none overflows; add it back below.
        top = self.log_y.max() if power > 0 else self.log_y.min()
        z = _power(self.log_y - top, power) * self.root_weights
        z -= self.Q.dot(z @ self.Q)
        return float(-len(z) * (np.log(z @ z + 1e-300) / 2 + power * top))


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
        return _power(np.log(_checks.positive(y)), self.power)

    def plot(self, ax: Any = None) -> Any:
        """Draw the log-likelihood against the power, and return the axes."""
        return _plots.profile_plot(self, ax)

    def report(self) -> list[str | Table]:
        return _show.box_cox(self, at_edge=abs(self.power) == WIDEST)


def box_cox(X: Any, y: Any = None, *, data: Any = None, level: float = 0.95) -> BoxCox:
    r"""Find the power λ for which :math:`(y^\lambda - 1)/\lambda` best follows the linear model.

    .. math:: \ell(\lambda) = -\tfrac n2 \log \mathrm{RSS}(\lambda) + (\lambda - 1) \sum \log y_i

    λ = 0 means log y. Give a fit, or the arguments of `ols`. The interval holds each λ that the
    likelihood-ratio test does not reject.

    >>> round(box_cox([1, 2, 3, 4, 5], [1, 4.1, 8.9, 16.2, 24.9]).power, 1)
    0.5
    """
    is_fit = isinstance(X, LinearFit)
    _checks.only_with("X", not is_fit, y=y is not None, data=data is not None)
    fit = X if is_fit else ols(X, y, data=data)
    _checks.has_errors(fit)
    _checks.fit_for_box_cox(fit.qr)
    require_fraction("level", level)
    log_y, w = np.log(_checks.positive(fit.y)), fit.design.weights
    profile = Profile(log_y - log_y.mean(), 1 if w is None else np.sqrt(w), fit.qr.Q())

    best = root(lambda k: profile(k + 1e-5) - profile(k - 1e-5), -WIDEST, WIDEST, WITHIN)
    if np.isnan(best):  # it rises all the way to one end
        best = max(-WIDEST, WIDEST, key=profile)
    top, cut = profile(best), np.sqrt(ChiSquare(1).quantile(level))

    def beyond(k: float) -> float:  # by the root of the likelihood-ratio statistic
        return np.sqrt(2 * max(top - profile(k), 0)) - cut

    lower = np.nan_to_num(root(beyond, best, -WIDEST, WITHIN), nan=-np.inf)
    upper = np.nan_to_num(root(beyond, best, WIDEST, WITHIN), nan=np.inf)
    return BoxCox(best, Interval(float(lower), float(upper)), level, profile, fit.n_dropped)
