"""The picture of a test: its null distribution, with the p-value shaded."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np

from statlib._base.distribution import Distribution
from statlib.palette import DATA, ESTIMATE
from statlib.text import say


def draw_null(null: Distribution, observed: float, alternative: str, ax: Any = None) -> Any:
    """Draw the law, and colour the values that are at least as extreme as the one observed."""
    ax = ax or plt.subplots(figsize=(6, 3), layout="constrained")[1]
    x = _grid(null, observed)
    height = null.pdf(x)
    extreme = null.p_value(x, alternative) <= null.p_value(observed, alternative) * (1 + 1e-7)
    if null.discrete:
        width = np.diff(x).min(initial=x[-1] - x[0] or 1) * (0.8 if len(x) < 80 else 1)
        ax.bar(x, height, width, color=np.where(extreme, ESTIMATE, DATA), snap=False)
        ax.locator_params(axis="x", integer=True)
    else:
        ax.plot(x, height, color=DATA)
        ax.fill_between(x, height, where=extreme, color=ESTIMATE, alpha=0.6, lw=0)
        if height[0] > 2 * height[8]:  # a density with a pole at zero
            ax.set_ylim(top=height[8])
    ax.set_ylim(bottom=0)
    if x[0] <= observed <= x[-1]:
        ax.axvline(observed, color=ESTIMATE, lw=1)
    else:  # reaching it would squeeze the law out of sight
        edge, text, side = (0.98, "{} →", "right") if observed > x[-1] else (0.02, "← {}", "left")
        label = text.format(say("observed", "观测值"))
        ax.text(edge, 0.15, label, ha=side, color=ESTIMATE, transform=ax.transAxes)
    ax.set_ylabel(say("Probability", "概率") if null.discrete else say("Density", "密度"))
    return ax


def _grid(null: Distribution, observed: float) -> np.ndarray:
    """Points across the bulk of the law, stretched to the observed value if that is near."""
    least, low, centre, quartile, high = null.quantile(np.array([1e-6, 0.001, 0.5, 0.75, 0.999]))
    if not null.discrete:  # cut heavy tails short
        low, high = np.clip([low, high], *centre + np.array([-8, 8]) * (quartile - centre))
    span = max(high - low, null.discrete)
    if low - span <= observed <= high + span:
        reach = 1.15 * abs(observed - centre)
        low, high = min(low, centre - reach), max(high, centre + reach)
    if least >= 0:
        low = max(low, min(least, observed) if observed > 0 or null.discrete else least)
    if null.discrete:
        return null.support(max(low, 0), high)
    return np.union1d(np.linspace(low, high, 400), np.clip(observed, low, high))
