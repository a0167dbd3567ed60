"""Solving f(x) = 0 without SciPy, which a browser lacks."""

from collections.abc import Callable


def root(f: Callable[[float], float], a: float, b: float) -> float:
    """Where f changes sign between a and b, to within 1e-7; NaN if it does not.

    This is false position, with the Illinois rule: an end that stays has its value halved.
    """
    fa, fb = f(a), f(b)
    if fa * fb > 0:
        return float("nan")
    while fb and abs(b - a) > 1e-7:
        x = b - fb * (b - a) / (fb - fa)
        fx = f(x)
        a, fa = (b, fb) if fx * fb < 0 else (a, fa / 2)
        b, fb = x, fx
    return b
