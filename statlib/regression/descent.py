"""Least squares by walking downhill (chapter: Gradient descent).

The rules for a step are in `updates`. Here we choose one, follow it, and judge where it ends.
"""

from dataclasses import dataclass
from itertools import count, islice
from typing import Any

import numpy as np

from statlib._base import inputs
from statlib._base.checks import require
from statlib._base.design import training_data
from statlib._base.display import Named, Table, named, number
from statlib.regression.fit import Fit, coefficient_table
from statlib.regression.qr import factorise, squared_lengths
from statlib.regression.updates import (
    Iterates,
    Landscape,
    batch,
    coordinate,
    heavy_ball,
    stochastic,
)
from statlib.text import say

METHODS = {"batch": "批量", "coordinate": "坐标", "momentum": "动量", "stochastic": "随机"}
MOST_STEPS = 1_000_000
MOST_STORED = 30_000_000  # numbers in a trajectory
EXPLODED = 1e100  # a loss this many times the first ends the run, before it overflows


@dataclass(frozen=True, repr=False, eq=False)
class Descent(Fit):
    """A run of gradient descent. It has `coef` and `predict` only if it converged."""

    method: str
    step: float  # η; for a step that varies, its last value
    path: np.ndarray  # the start and then b after each step, in the data's own units
    losses: np.ndarray  # J at each row of `path`
    minimum: float  # the least possible J
    curvatures: np.ndarray  # the eigenvalues of X'X/n as the run saw it, largest first
    status: str  # "converged", "unfinished" or "diverged"

    @property
    def converged(self) -> bool:
        """Whether the run ended at the least-squares estimate."""
        return self.status == "converged"

    @property
    def steps(self) -> int:
        """The number of steps taken."""
        return len(self.path) - 1

    @property
    def coef(self) -> Named:
        """The estimates. Where any other run ended is ``path[-1]``."""
        if not self.converged:
            hint = say(
                " Its last point is path[-1]. For a fit, leave out method, step and steps.",
                "最后一个点是 path[-1]。若要得到拟合结果，请不要指定 method、step 和 steps。",
            )
            raise ValueError(self._verdict() + hint)
        return named(self.path[-1], self.names)

    def plot(self, ax: Any = None) -> Any:
        """Draw the loss above its minimum against the step, and return the axes."""
        from statlib.regression.plots import loss_plot

        return loss_plot(self, ax)

    def _verdict(self) -> str:
        k, loss, least = self.steps, number(self.losses[-1]), number(self.minimum)
        if self.converged:
            return say(f"Converged in {k} steps; loss {least}.", f"经 {k} 步收敛，损失为 {least}。")
        if self.status == "diverged":
            return say(
                f"Not a fit: the run diverged. Its step, {number(self.step)}, is too large.",
                f"这不是拟合结果：迭代发散，步长 {number(self.step)} 过大。",
            )
        return say(
            f"Not a fit: not converged after {k} steps (loss {loss}, minimum {least}).",
            f"这不是拟合结果：{k} 步后仍未收敛（损失 {loss}，最小值 {least}）。",
        )

    def report(self) -> list[str | Table]:
        title = say(f"Gradient descent ({self.method}): ", f"梯度下降（{METHODS[self.method]}）：")
        aliased = ", ".join(np.array(self.names)[np.isnan(self.path[0])])
        return [
            title + self.design.title,
            coefficient_table(self.names, self.coef) if self.converged else "",
            self._verdict(),
            aliased and say(f"Aliased, so left out: {aliased}.", f"完全共线，已略去：{aliased}。"),
            *self._notes(),
        ]


def gradient_descent(
    X: Any,
    y: Any = None,
    method: str | None = None,
    *,
    step: float | None = None,
    steps: int | None = None,
    start: Any = None,
    standardise: bool | None = None,
    momentum: float | None = None,
    batch_size: int | None = None,
    decay: float = 0,
    tolerance: float = 1e-9,
    rng: Any = 0,
    data: Any = None,
    intercept: bool = True,
) -> Descent:
    """Minimise J = RSS / 2n by "batch", "coordinate", "momentum" or "stochastic" descent.

    With no `step`, the columns are standardised, a safe step is chosen, and the run goes on
    until it is within `tolerance` of the minimum. With a `step`, the data are taken as they
    are, unless you ask to `standardise`. `steps` fixes the length of the run. `start` and the
    results are always in the data's own units.

    The default method is batch, or momentum if batch would need over 300,000 steps. A step of
    coordinate descent is one sweep. Stochastic step k is step / (1 + decay·k), on `batch_size`
    rows; given neither, the batches grow to the whole data, so that the noise dies out.

    >>> gradient_descent([1, 2, 3, 4], [1, 3, 2, 6]).coef.round(6).tolist()
    [-0.5, 1.4]
    >>> gradient_descent([1, 2, 3, 4], [1, 3, 2, 6], step=0.3, steps=50).status
    'diverged'
    """
    d = training_data(X, y, data, intercept)
    qr = factorise(d.X, d.y, d.intercept)
    require(len(qr.kept) > 0, "Every column of X is zero.", "X 的各列全为零。")
    land = Landscape(qr, step is None if standardise is None else standardise)
    condition = land.curvatures[0] / land.curvatures[-1]
    if method is None and (batch_size is not None or decay):
        method = "stochastic"
    elif method is None:
        crawls = step is None and steps is None and 21 * condition > 300_000  # e⁻²¹ ≈ 1e-9
        method = "momentum" if crawls or momentum is not None else "batch"
    most = min(MOST_STEPS, MOST_STORED // len(d.names))
    noisy = method == "stochastic"
    rules = {
        f"method in {tuple(METHODS)}": method in METHODS,
        "step > 0": step is None or 0 < step < np.inf,
        f"0 ≤ steps ≤ {most}": steps is None or steps in range(most + 1),
        "tolerance > 0": tolerance > 0,
        "0 ≤ momentum < 1": momentum is None or 0 <= momentum < 1,
        "1 ≤ batch_size ≤ n": batch_size is None or batch_size in range(1, len(d.y) + 1),
        "decay ≥ 0": decay >= 0,
        "method='momentum'": momentum is None or method == "momentum",
        "method='stochastic'": noisy or not (batch_size or decay),
    }
    for rule, holds in rules.items():
        require(holds, f"These settings need {rule}.", f"参数应满足 {rule}。")

    b = np.zeros(len(qr.kept))
    if start is not None:
        start = inputs.numbers(start, "start")
        require(
            start.shape in ((), (len(d.names),)) and np.isfinite(start),
            f"start needs a number for each of {d.names}.",
            f"start 应依次给出 {d.names} 的初始值。",
        )
        b = land.S_inverse @ (np.broadcast_to(start, len(d.names))[qr.kept] - land.origin)

    if noisy:
        iterates, step, stable = _plan_stochastic(land, b, step, batch_size, decay, rng)
    else:
        iterates, step, stable = _plan_exact(land, b, method, step, momentum)
    # Noise that does not die out will never meet the tolerance: 20 passes show what it does.
    if stable is None:
        most = min(most, max(1000, 20 * len(d.y) // (batch_size or 1)))
    if steps is None:
        points, losses = _follow(land, b, iterates, most, tolerance)
    else:  # take them all, even after arriving
        points, losses = _follow(land, b, iterates, int(steps), tolerance=-1)

    if stable is None:  # theory could not tell, so judge by the loss
        stable = losses[-1] <= 100 * losses[0]
    if land.distance(points[-1]) <= tolerance:
        status = "converged"
    else:
        status = "unfinished" if stable else "diverged"
    path = np.full((len(points), len(d.names)), np.nan)
    path[:, qr.kept] = points @ land.S.T + land.origin
    return Descent(d, method, float(step), path, losses, land.floor / 2, land.curvatures, status)


def _plan_exact(
    land: Landscape, b: np.ndarray, method: str, step: float | None, momentum: float | None
) -> tuple[Iterates, float, bool | None]:
    """A method that uses the whole gradient, its step, and whether that step would converge."""
    R, z, (steepest, flattest) = land.R, land.z, land.curvatures[[0, -1]]
    if method == "coordinate":
        # By default, each step goes to the lowest point along its axis.
        steps = 1 / squared_lengths(R) if step is None else np.full(len(b), step)
        # One coordinate may overshoot and the others make up for it, so judge a whole sweep.
        with np.errstate(over="ignore", invalid="ignore"):
            sweep = next(coordinate(R, np.zeros_like(R), np.eye(len(b)), steps))
        stable = np.isfinite(sweep).all() and max(abs(np.linalg.eigvals(sweep))) < 1 + 1e-9
        return coordinate(R, z, b, steps), steps.min(), bool(stable)
    step = step or 1 / steepest
    if method == "batch":
        return batch(R, z, b, step), step, step <= 2 / steepest
    if momentum is None:  # the least that stops the flattest direction from lagging
        momentum = max(0, 1 - np.sqrt(step * flattest)) ** 2
    return heavy_ball(R, z, b, step, momentum), step, step <= 2 * (1 + momentum) / steepest


def _plan_stochastic(
    land: Landscape, b: np.ndarray, step: float | None, size: int | None, decay: float, rng: Any
) -> tuple[Iterates, float, bool | None]:
    """The same for stochastic descent, whose fate is known beforehand only if its batches grow."""
    (X, y), rng, steepest = land.rows(), np.random.default_rng(rng), land.curvatures[0]
    longest = squared_lengths(X.T).max()
    if step or size or decay:
        rows = int(size or 1)
        first = step or 1 / (steepest + longest / rows)
        plan = ((first / (1 + decay * k), rows) for k in count())
        return stochastic(X, y, b, plan, rng), first, None

    def growing(b: np.ndarray) -> Iterates:
        sizes = np.geomspace(1, len(y), 200).astype(int)
        for point in stochastic(X, y, b, ((1 / (steepest + longest / m), m) for m in sizes), rng):
            yield point
        yield from batch(land.R, land.z, point, 1 / steepest)

    return growing(b), 1 / steepest, True


def _follow(
    land: Landscape, b: np.ndarray, iterates: Iterates, most: int, tolerance: float
) -> tuple[np.ndarray, np.ndarray]:
    """The points and their losses, until the run arrives, explodes or has taken `most` steps."""
    points, losses, taken = [b[None]], [land.loss(b[None])], 0
    while taken < most:  # judging many steps at once is far quicker than judging each
        with np.errstate(over="ignore", invalid="ignore"):
            new = np.array(list(islice(iterates, min(16 + taken // 4, most - taken))))
            loss = land.loss(new)
            ended = ~(loss <= EXPLODED * (losses[0] + 1)) | (land.distance(new) <= tolerance)
        stop = ended.argmax() + 1 if ended.any() else len(new)
        points.append(new[:stop])
        losses.append(loss[:stop])
        if ended.any():
            break
        taken += stop
    return np.vstack(points), np.concatenate(losses)
