"""Checks of arguments, which raise an error in the reader's language."""

from typing import Any

import numpy as np

from statlib.text import say

Values = Any  # a float, or an array with one float for each sample


def numeric(value: Any) -> Values:
    """A number as it is, and anything else as an array."""
    return value if isinstance(value, (int, float)) else np.asarray(value, dtype=float)


def everywhere(holds: Values) -> Any:
    """``np.all``, without its overhead on a single value."""
    return holds.all() if isinstance(holds, np.ndarray) else holds


def refusal(en: str, zh: str) -> ValueError:
    """The error to raise for bad input, in the reader's language."""
    return ValueError(say(en, zh))


def require(holds: Values, en: str, zh: str) -> None:
    """Raise a ValueError, in the reader's language, unless the condition holds everywhere."""
    if holds is not True and not everywhere(holds):
        raise refusal(en, zh)


def require_option(name: str, value: Any, options: Any) -> None:
    """Refuse a value that is not among the options."""
    if value not in tuple(options):
        listed = ", ".join(map(repr, options))
        raise refusal(
            f"{name} must be one of {listed}; got {value!r}.",
            f"{name} 应为 {listed} 之一，实际为 {value!r}。",
        )


def require_fraction(name: str, value: Values) -> None:
    """Refuse a level or probability outside (0, 1), such as 95 in place of 0.95."""
    if not everywhere((numeric(value) > 0) & (numeric(value) < 1)):
        raise refusal(
            f"{name} must lie strictly between 0 and 1: write 0.95 for 95%.",
            f"{name} 必须严格介于 0 与 1 之间，例如 95% 应写作 0.95。",
        )


def probability(p: Values) -> Values:
    """A number or an array, refused if it lies outside [0, 1]."""
    p = numeric(p)
    require((p >= 0) & (p <= 1), "A probability lies between 0 and 1.", "概率应在 0 与 1 之间。")
    return p
