"""Solving f(x) = 0 without SciPy, which a browser lacks."""

from collections.abc import Callable


def root(f: Callable[[float], float], a: float, b: float, within: float = 1e-12) -> float:
    """Where f changes sign between a and b; NaN if it does not. Beyond ±1, `within` is relative.

    This is false position, with the Illinois rule: an end that stays has its value halved.
    """
    fa, fb = f(a), f(b)
    if fa * fb > 0:
        return float("nan")
    while fb and abs(b - a) > within * max(1, abs(b)):
        x = b - fb * (b - a) / (fb - fa)
        fx = f(x)
        a, fa = (b, fb) if fx * fb < 0 else (a, fa / 2)
        b, fb = x, fx
    return float(b)
