"""Comparing numbers and arrays, and naming the slips that need no author to foresee them."""

import numpy as np

from statlib.course.answers.records import Rules
from statlib.course.answers.values import as_array
from statlib.course.marking.faults import (
    Fault,
    differs,
    factor_fault,
    sign_fault,
    transposed_fault,
    wrong_shape,
)
from statlib.text import say

FLOOR = 1e-9  # smaller expected values are read as a zero with rounding error
DOUBTFUL = 1e-12  # from here up to the floor, they may as well be results in small units
SUBTRACTED = 1e-15  # how exact a probability computed as 1 - cdf is
STANDARD_ERRORS = 4  # a correct simulation strays further once in 16,000 runs


def slack(expected: np.ndarray, rules: Rules) -> np.ndarray:
    """How far each entry may be from its expected value."""
    size = np.where(np.isfinite(expected), np.abs(expected), 0)
    floor = max(rules["floor"], 1e-13 * size.max(initial=0)) if rules["floor"] else SUBTRACTED
    is_zero = size < floor if rules["floor"] else size == 0
    allowed = rules["rtol"] * size
    if rules["atol"] is None:
        allowed = np.where(is_zero, floor, np.maximum(allowed, min(rules["floor"], 1e-15)))
    else:
        allowed = allowed + rules["atol"]
    if rules["se"] is not None:
        allowed = np.maximum(allowed, STANDARD_ERRORS * as_array(rules["se"]))
    # Half a unit in the last place, and a little for a true value that is close to a tie.
    if rules["decimals"] is not None:
        allowed = np.maximum(allowed, 0.6 * 10.0 ** -rules["decimals"])
    if rules["digits"] is not None:
        leading = np.floor(np.log10(np.where(is_zero, floor, size)))
        allowed = np.maximum(allowed, 0.6 * 10 ** (leading + 1 - rules["digits"]))
    return allowed


def _agree(expected: np.ndarray, given: np.ndarray, rules: Rules) -> np.ndarray:
    same = (given == expected) | (np.isnan(given) & np.isnan(expected))
    gap = np.abs(given - expected)
    if rules["probability"] and rules["atol"] is None:
        same = same | (gap <= SUBTRACTED) & (_is_remainder(given) | _is_remainder(expected))
    return same | (gap <= slack(expected, rules))


def _is_remainder(values: np.ndarray) -> np.ndarray:
    """Subtracting from 1 leaves a multiple of 2⁻⁵³, or 0; it may have been halved since."""
    return values * 2.0**56 % 1 == 0


def _doubt(expected: np.ndarray, given: np.ndarray, rules: Rules) -> Fault | None:
    """Two tiny numbers that differ are equal only if they stand for zero."""
    if not rules["doubtful"]:
        return None
    size = np.abs(expected)
    tiny = (size >= max(DOUBTFUL, 1e-13 * size.max(initial=0))) & (size < rules["floor"])
    if _agree(expected, given, rules | {"floor": 0})[tiny].all():
        return None
    message = say(
        "This is right only if the true value is zero, which cannot be decided automatically.",
        "只有真值为 0 时这个答案才正确，而这一点无法自动判定。",
    )
    return Fault("unproved", message)


@np.errstate(all="ignore")
def compare_numbers(expected: np.ndarray, given: np.ndarray, rules: Rules) -> Fault | None:
    if expected.size == given.size == 1:
        given = given.reshape(expected.shape)
    if given.shape == expected.shape and _agree(expected, given, rules).all():
        return _doubt(expected, given, rules)
    if given.T.shape == expected.shape and _agree(expected, given.T, rules).all():
        return transposed_fault()
    if given.shape != expected.shape:
        return wrong_shape(expected.shape, given.shape)
    if (np.isnan(given) & ~np.isnan(expected)).any():
        return Fault(
            "nan",
            say(
                "This contains NaN. Look for missing values, "
                "0/0, or the root of a negative number.",
                "结果中有 NaN。请检查是否有缺失值、0/0，或对负数开方。",
            ),
        )
    if (np.isinf(given) & np.isfinite(expected)).any():
        return Fault(
            "infinite",
            say(
                "This is infinite. Is there a division by zero?", "结果是无穷大。是不是除以 0 了？"
            ),
        )
    if rules["se"] is not None:
        return Fault(
            "simulation",
            say(
                "This is further from the true value than Monte Carlo error can explain.",
                "结果与真值的差距超出了蒙特卡罗误差的范围。",
            ),
        )
    return _diagnose(expected, given, rules)


def _diagnose(expected: np.ndarray, given: np.ndarray, rules: Rules) -> Fault:
    def fits(candidate: np.ndarray) -> bool:
        return bool(_agree(expected, candidate, rules).all())

    if fits(-given):
        return sign_fault()
    if fits(given / 100):
        return Fault(
            "percent",
            say(
                "This is 100 times the expected value. Give a fraction, not a percentage.",
                "结果是正确值的 100 倍。请用小数表示，不要用百分数。",
            ),
        )
    if fits(given * 100):
        return Fault(
            "percent",
            say(
                "This is 1/100 of the expected value. Was a percentage asked for?",
                "结果是正确值的 1/100。题目要求的是不是百分数？",
            ),
        )
    if fits(np.sqrt(given)):
        return Fault(
            "squared",
            say(
                "This is the square of the expected value.", "结果是正确值的平方。是不是忘了开方？"
            ),
        )
    if fits(given**2):
        return Fault(
            "root",
            say(
                "This is the square root of the expected value.",
                "结果是正确值的平方根。是不是多开了一次方？",
            ),
        )
    if given.ndim == 1 and _agree(np.sort(expected), np.sort(given), rules).all():
        return Fault(
            "order",
            say("The values are right, but their order is not.", "各个数值正确，但顺序不对。"),
        )
    right = _agree(expected, given, rules)
    near = (right | (np.abs(given - expected) <= 0.01 * np.abs(expected))).all()
    rounded = any(np.allclose(expected.round(places), given, 1e-12, 0) for places in range(1, 7))
    rounded = rounded and bool(given.any())
    if not rounded and (factor := _factor(expected, given, rules)):
        return factor_fault(factor)
    if near or rounded:
        return Fault(
            "rounding",
            say(
                "Close, but not close enough. If you rounded along the way, keep more digits.",
                "很接近，但还不够精确。如果中途做过舍入，请多保留几位。",
            ),
        )
    if right.any():
        wrong, first = int((~right).sum()), np.argwhere(~right)[0].tolist()
        return Fault(
            "entries",
            say(
                f"Wrong in {wrong} of {right.size} entries, first at index {first}.",
                f"{right.size} 个元素中有 {wrong} 个不对，第一个在下标 {first} 处。",
            ),
        )
    return differs()


def _factor(expected: np.ndarray, given: np.ndarray, rules: Rules) -> str | None:
    """The constant by which the answer is off, if that is no coincidence."""
    at = np.argmax(np.abs(expected))
    ratio = given.flat[at] / expected.flat[at]
    if abs(expected.flat[at]) < rules["floor"] or not 1e-9 < abs(ratio) < 1e9:
        return None
    if not _agree(expected, given / ratio, rules).all():
        return None
    # Any two numbers have a ratio, so name only those that slips produce, such as n/(n - 1).
    for power, pattern in ((1, "{}"), (2, "√({})")):
        size = abs(ratio) ** power
        n = round(1 / abs(1 - size)) if size != 1 else 0
        fractions = [(round(size), 1), (1, round(1 / size))]
        fractions += [(n - 1, n), (n + 1, n)] if n <= 1000 else []
        for top, bottom in fractions:
            simple = 0 < top <= 1001 and 0 < bottom <= 1001 and top != bottom
            if simple and abs(top / bottom / size - 1) < 1e-8:
                text = pattern.format(top if bottom == 1 else f"{top}/{bottom}")
                return text if ratio > 0 else f"-{text}"
    several = len(np.unique(expected[np.abs(expected) > rules["floor"]])) > 1
    return f"{ratio:.4g}" if several and abs(ratio - 1) > 1e-3 else None
