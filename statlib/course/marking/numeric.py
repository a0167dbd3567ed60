"""Comparing numbers and arrays, and naming the slips that need no author to foresee them."""

import numpy as np

from statlib.course.answers.values import as_array
from statlib.course.marking.faults import (
    Fault,
    differs,
    factor_fault,
    near_miss,
    transposed_fault,
    wrong_shape,
)
from statlib.course.marking.tolerance import (
    NEAR,
    SHORT,
    TINY,
    Target,
    coarse_unit,
    is_rounding,
    is_stated,
)
from statlib.text import say


@np.errstate(all="ignore")
def compare_numbers(target: Target, given: np.ndarray) -> Fault | None:
    """None if the numbers are right. A row, a column and a flat list are the same."""
    expected = target.values
    if given.squeeze().shape != expected.squeeze().shape:
        flipped = given.T.shape == expected.shape and target.agrees(given.T).all()
        return transposed_fault() if flipped else wrong_shape(expected.shape, given.shape)
    given = given.reshape(expected.shape)
    right = target.agrees(given)
    if target.rules["se"] is not None and np.isfinite(given).all():
        return _simulation(target, given, right)
    if right.all():
        return None
    return (
        _too_few_digits(target, given, right)
        or _rearranged(target, given)
        or _percent(target, given)
        or _slip(target, given)
        or _close(target, given, right)
        or _wrong_entries(target, given, right)
    )


def _simulation(target: Target, given: np.ndarray, right: np.ndarray) -> Fault | None:
    if not right.all():
        message = say(
            "This is further from the true value than chance can explain, "
            "with as many runs as were asked for.",
            "按题目要求的模拟次数，随机误差不足以解释结果与真值的差距。",
        )
        fault = Fault("simulation", message, _share(target, given, right))
        if (np.abs(given - target.values) <= 2 * target.slack()).all():
            seen = say("Too few runs would explain it", "可能是模拟次数太少")
            fault = fault._replace(name="few-runs", share=0.5, seen=seen)
        return _percent(target, given) or fault
    signed = target.size > 2 * as_array(target.rules["se"] or {"type": "number", "value": 0})
    if (signed & (given * target.values <= 0)).any():
        message = say(
            "A correct simulation would seldom give zero, or this sign.",
            "正确的模拟很少会得到 0 或这个符号的结果。",
        )
        seen = say("Within four standard errors, but so is 0", "在 4 倍标准误之内，但 0 也在其中")
        return Fault("wide-margin", message, 0, seen)
    return None


def _too_few_digits(target: Target, given: np.ndarray, right: np.ndarray) -> Fault | None:
    rules = target.rules
    if rules["rtol"] is not None or rules["atol"]:
        return None
    two = target.rounds_to(given, range(2, 7)) & (~target.whole | (target.size > 1000))
    # One digit is a guess unless it is a decimal, and so is 0 unless the value is small.
    one = target.rounds_to(given, range(1, 2)) & (np.abs(given) < 1)
    vanished = (given == 0) & (np.abs(target.values) < (0.005 if not is_stated(rules) else TINY))
    # Rounding to fixed places leaves small entries, or whole columns, with one digit or none.
    unit = coarse_unit(given) or rules.get("coarse_unit")
    fixed = unit and is_rounding(given, target.values, unit).all()
    if not ((right | two | one | vanished).all() or fixed):
        return None
    if not given.any():
        return _maybe_zero() if target.may_be_zero(given).all() else _rounded_away()
    message = say(
        "This agrees with the answer as far as it goes. Give more digits.",
        "就已写出的位数而言是对的，请多保留几位。",
    )
    seen = say("A correct rounding, to too few digits", "舍入正确，但位数太少")
    return Fault("few-digits", message, 1 if (right | two).all() else 0.5, seen)


def _rounded_away() -> Fault:
    message = say(
        "The answer is small, but it is not 0. Give significant digits, as in 1.23e-5.",
        "答案很小，但不是 0。请写出有效数字，如 1.23e-5。",
    )
    return Fault("few-digits", message, 0.5, say("A small value, given as 0", "很小的值写成了 0"))


def _maybe_zero() -> Fault:
    message = say(
        "Whether so small a number counts as zero cannot be decided automatically.",
        "这么小的数能否看作 0，无法自动判定。",
    )
    seen = say(
        "Right if the solution's value is rounding error; too few digits if it is a tiny result",
        "若参考答案只是舍入误差，则该答案正确；若是很小的真实结果，则保留的位数不够",
    )
    return Fault("maybe-zero", message, None, seen)


def _rearranged(target: Target, given: np.ndarray) -> Fault | None:
    """Another sign or order. Only the prompt, which we cannot read, says whether that is free."""
    expected = target.values
    for axis in (0, 1) if given.ndim == 2 else (None,):
        signs = np.where(np.nansum(given * expected, axis, keepdims=True) < 0, -1, 1)
        several = axis is None or given.shape[axis] > 1 or given.size == 1
        if several and target.agrees(given * signs).all():
            message = say("The size is right, but the sign is opposite.", "大小正确，但符号相反。")
            if given.size > 1 and np.allclose((expected**2).sum(axis), 1):
                seen = say("A unit vector, reversed", "单位向量，方向相反")
                return Fault("free-sign", message, 1, seen)
            return Fault("free-sign", message, 0.5, say("The opposite sign", "符号相反"))
    if given.ndim == 2 and given.T.shape == given.shape and target.agrees(given.T).all():
        return transposed_fault()
    if np.isnan(expected).any() and target.agrees(np.where(given == 0, np.nan, given)).all():
        message = say("There is a 0 where the entry has no value.", "本应留空的位置填了 0。")
        return Fault("layout", message, 1, message)
    if given.ndim and target.telling.any():
        ranks = np.argsort(np.argsort(expected, axis=None)).reshape(expected.shape)
        if target.agrees(np.sort(given, axis=None)[ranks]).all():
            message = say(
                "The values are right, but their order is not.", "各个数值正确，但顺序不对。"
            )
            return Fault("order", message, 0.5, say("Another order", "顺序不同"))
    return None


def _percent(target: Target, given: np.ndarray) -> Fault | None:
    """The same quantity on another scale, which the prompt may leave free."""
    if not target.telling.any() or target.agrees(0 * given).all():
        return None
    for scale, text in ((100, "100"), (0.01, "1/100")):
        if target.agrees(given / scale).all():
            seen = say(f"This is {text} times the expected value", f"结果是正确值的 {text} 倍")
            advice = say(
                ". Is a fraction or a percentage asked for?", "。题目要的是小数还是百分数？"
            )
            return Fault("percent", seen + advice, 0.5, seen)
    return None


def _slip(target: Target, given: np.ndarray) -> Fault | None:
    def fits(candidate: np.ndarray) -> bool:
        # Only a wide tolerance would let a number near 0 or 1 pass for its own square.
        return bool(target.telling.any() and target.agrees(candidate).all())

    if fits(np.sqrt(given)):
        message = say(
            "This is the square of the expected value.", "结果是正确值的平方。是不是忘了开方？"
        )
        return Fault("squared", message)
    if fits(given**2):
        message = say(
            "This is the square root of the expected value.",
            "结果是正确值的平方根。是不是多开了一次方？",
        )
        return Fault("root", message)
    factor = _factor(target, given)
    return factor_fault(factor) if factor else None


def _factor(target: Target, given: np.ndarray) -> str | None:
    """The constant by which the answer is off, if that is no coincidence."""
    at = np.argmax(target.size)
    ratio = given.flat[at] / target.values.flat[at]
    if target.zero.flat[at] or not 1e-9 < abs(ratio) < 1e9:
        return None
    if not target.agrees(given / ratio).all():
        return None
    low, high = sorted(np.abs([given.flat[at], target.values.flat[at]]))
    if given.size == 1 and low % 1 == high % 1 == 0 and (low < 10 or high % low):
        return None  # a miscount has such a ratio by chance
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
    several = len(np.unique(target.size[~target.zero])) > 1
    return f"{ratio:.4g}" if several and abs(ratio - 1) > NEAR else None


def _close(target: Target, given: np.ndarray, right: np.ndarray) -> Fault | None:
    if (right | target.may_be_zero(given)).all():
        return _maybe_zero()
    if target.rules["rtol"] is not None or target.rules["atol"]:
        return None
    size, gap = target.size, np.abs(given - target.values)
    # The ends of an interval share the error of its half-width, however near zero or far from it.
    reach = np.maximum(NEAR * size, np.minimum(NEAR * target.spread, size / 10))
    if is_stated(target.rules):
        reach = np.maximum(reach, 2 * target.slack())
    miscounted = target.whole & (given == np.round(given))
    if not (right | (gap <= reach) & ~miscounted).all():
        return None
    rounded = all(float(f"{number:.6g}") == number for number in given[~right][:SHORT])
    of_size = (gap / np.where(size, size, size.max() or 1))[~right]
    of_spread = gap[~right] / (target.spread or np.inf)
    worst = np.argmax(np.maximum(of_size, of_spread))
    return near_miss(float(of_size[worst]), rounded, float(of_spread[worst]))


def _wrong_entries(target: Target, given: np.ndarray, right: np.ndarray) -> Fault:
    share = _share(target, given, right)
    if (np.isnan(given) & ~right).any():
        message = say(
            "This has a gap or NaN. Look for missing values, 0/0, or a negative under a root.",
            "结果中有空缺或 NaN。请检查是否有缺失值、0/0，或对负数开方。",
        )
        return Fault("nan", message, share)
    if (np.isinf(given) & ~right).any():
        message = say(
            "This is infinite. Is there a division by zero?", "结果是无穷大。是不是除以 0 了？"
        )
        return Fault("infinite", message, share)
    if not right.any():
        return differs()
    wrong, first = int((~right).sum()), np.argwhere(~right)[0] + 1
    place = say("entry {}", "第 {} 个").format(", ".join(map(str, first)))
    if len(first) == 2:
        place = say("row {}, column {}", "第 {} 行第 {} 列").format(*first)
    message = say(
        f"Wrong in {wrong} of {right.size} entries, first at {place}.",
        f"{right.size} 个元素中有 {wrong} 个不对，请先检查{place}。",
    )
    return Fault("entries", message, share)


def _share(target: Target, given: np.ndarray, right: np.ndarray) -> float:
    if given.size > SHORT or len(np.unique(given)) == 1:
        return 0
    if given.ndim == 1 and not target.telling.any():  # true or false: a guess gets half of them
        return max(0, 2 * float(right.mean()) - 1)
    return float(right[target.telling | ~right].mean())
