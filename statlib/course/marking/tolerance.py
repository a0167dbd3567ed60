"""How close a number must be to the expected one."""

from typing import NamedTuple

import numpy as np

from statlib.course.answers.records import Rules, Value
from statlib.course.answers.values import as_array, describe

RTOL = 1e-6
NEAR = 0.02  # a sound variant of a method, or rounding on the way, seldom moves a result further
ENOUGH_DIGITS = range(3, 7)  # a rounding to more digits is within RTOL
STANDARD_ERRORS = 4  # a correct simulation strays further once in 16,000 runs
SHORT = 12  # the entries of a longer array are one result, not separate parts
SUBTRACTED = 1e-15  # how exact a probability computed as 1 - cdf is
TINY = 1e-6  # unless the solution's behaviour shows otherwise, a smaller number may stand for zero


class Target(NamedTuple):
    """Expected numbers, and how far each moves when the solution computes with fewer digits."""

    values: np.ndarray
    noise: np.ndarray
    rules: Rules

    @classmethod
    def of(cls, expected: Value, rules: Rules) -> "Target":
        values = as_array(expected)
        return cls(
            values, np.reshape(expected.get("noise", np.zeros(values.size)), values.shape), rules
        )

    @property
    def size(self) -> np.ndarray:
        return np.where(np.isfinite(self.values), np.abs(self.values), 0)

    @property
    def spread(self) -> float:
        """Half the range of the numbers; 0 if they are all the same."""
        finite = self.values[np.isfinite(self.values)]
        half = float(np.ptp(finite)) / 2 if finite.size else 0
        return half if half > RTOL * self.size.max(initial=0) else 0

    @property
    def zero(self) -> np.ndarray:
        """The entries that are nothing but rounding error."""
        return np.isfinite(self.values) & (self.size <= 30 * self.noise)

    @property
    def whole(self) -> np.ndarray:
        return self.values == np.round(self.values)

    @property
    def telling(self) -> np.ndarray:
        """The entries that show work. A placeholder, or a matrix's form, gives 0, 1 and NaN."""
        return ~self.zero & ~np.isin(self.size, (0, 1))

    @property
    def zero_slack(self) -> float:
        """Another route to the same zero may have far more rounding error than the solution's."""
        exact = 1e-14 * self.size.max(initial=1) if (self.values == 0).any() else 0
        return 1000 * max(exact, self.noise[self.zero].max(initial=0))

    def slack(self) -> np.ndarray:
        """How far each entry may be from its expected value."""
        rules, size = self.rules, self.size
        if rules["rtol"] is None:
            allowed = np.maximum(RTOL * size, np.minimum(SUBTRACTED, size / 100))
            allowed = np.where(self.whole, np.minimum(allowed, 0.25 + 1e-12 * size), allowed)
        else:
            allowed = rules["rtol"] * size
        if rules["atol"] is None:
            allowed = np.maximum(allowed, np.where(self.zero, self.zero_slack, self.noise))
        else:
            allowed = allowed + rules["atol"]
        if rules["se"] is not None:
            allowed = np.maximum(allowed, STANDARD_ERRORS * as_array(rules["se"]))
        # Half a unit in the last place, and a little for a true value that is close to a tie.
        if rules["decimals"] is not None:
            allowed = np.maximum(allowed, 0.6 * 10.0 ** -rules["decimals"])
        if rules["digits"] is not None:
            allowed = np.maximum(allowed, 0.6 * last_place(size, rules["digits"]))
        return allowed

    def agrees(self, given: np.ndarray) -> np.ndarray:
        """Which entries are right."""
        values = self.values
        right = (given == values) | np.isnan(given) & np.isnan(values)
        right = right | (np.abs(given - values) <= self.slack())
        if right.all() or is_stated(self.rules):
            return right
        rounded = self.rounds_to(given, ENOUGH_DIGITS)
        if places := self.rules.get("places"):
            # Among a few results, one that is rounded to 0.00 has been lost.
            kept = (given != 0) | (places > 2 or given.size > SHORT)
            rounded = rounded | kept & is_rounding(given, values, 10.0**-places)
        return right | rounded & ~self.whole

    def rounds_to(self, given: np.ndarray, digits: range) -> np.ndarray:
        """Which entries are the correct rounding to one of these numbers of significant digits."""
        units = (last_place(self.size, count) for count in digits)
        return np.any([is_rounding(given, self.values, unit) for unit in units], axis=0)

    def may_be_zero(self, given: np.ndarray) -> np.ndarray:
        """The entries that would be right if both numbers were rounding error, as they may be."""
        if self.rules["atol"] is not None:
            return np.zeros(given.shape, bool)
        size, got = self.size, np.abs(given)
        unmeasured = (self.noise == 0) & (size < TINY) & (got < TINY)
        unsteady = (size < 1e4 * self.noise) & (got < 1e4 * self.noise)
        noisier = self.zero & (got < max(1000 * self.zero_slack, TINY))
        subtracted = (np.abs(given - self.values) < SUBTRACTED) & (got > SUBTRACTED / 100)
        return unmeasured | unsteady | noisier | subtracted


def is_stated(rules: Rules) -> bool:
    """Whether the teacher has said how close is close enough. `atol=0` only rules out a zero."""
    stated = (rules["rtol"], rules["atol"] or None, rules["digits"], rules["decimals"], rules["se"])
    return any(rule is not None for rule in stated)


def last_place(size: np.ndarray, digits: int) -> np.ndarray:
    """The unit of the last of so many significant digits; 0 for a zero."""
    return 10 ** (np.floor(np.log10(size)) + 1 - digits)


def is_rounding(given: np.ndarray, values: np.ndarray, unit: np.ndarray | float) -> np.ndarray:
    """A tie may be rounded either way, and the result may be held in single precision."""
    steps = np.round(given / unit)
    on_grid = np.abs(given / unit - steps) <= 1e-7 * np.abs(steps)
    return on_grid & (np.abs(steps - values / unit) <= 0.5 + 1e-8)


@np.errstate(all="ignore")
def common_places(expected: np.ndarray, given: np.ndarray) -> int | None:
    """The decimal places, two or more, to which a whole answer may have been rounded.

    Its largest entry must keep three digits; smaller ones then have fewer.

    >>> common_places(np.array([12.3456, 0.0123]), np.array([12.346, 0.012]))
    3
    """
    fractional = np.abs(expected[np.isfinite(expected) & (expected != np.round(expected))])
    if expected.size < 2 or not fractional.size:
        return None
    given = given[np.isfinite(given)]
    fewest = max(2, 2 - int(np.floor(np.log10(fractional.max()))))
    return next((k for k in range(fewest, 9) if np.allclose(given.round(k), given, 1e-13, 0)), None)


def coarse_unit(given: np.ndarray) -> float | None:
    """1, 0.1 or 0.01, if several numbers stop there. Zeros and ones alone may be placeholders.

    >>> coarse_unit(np.array([48.3, 0, 7]))
    0.1
    """
    given = given[np.isfinite(given)]
    if given.size < 2 or np.isin(given, (0, 1, -1)).all():
        return None
    return next((unit for unit in (1, 0.1, 0.01) if is_rounding(given, given, unit).all()), None)


def as_written(rules: Rules, value: Value) -> str:
    """An answer to the digits that are asked for, so that two which read alike are equal."""
    if value["type"] not in ("number", "array"):
        return describe(value, 10_000)
    spec = f"z.{rules['digits'] or 6}g" if rules["decimals"] is None else f"z.{rules['decimals']}f"
    return " ".join(format(number, spec) for number in np.round(as_array(value), 10).flat)
