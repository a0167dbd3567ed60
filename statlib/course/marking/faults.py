"""What is wrong with an answer, in words that several kinds of answer share."""

from typing import NamedTuple

from statlib.course.answers.records import Value
from statlib.text import say

MISSHAPEN = ("labels", "shape", "type")  # faults that say nothing of the numbers
# With these, there is no value that could be shown wrong.
INCOMPARABLE = (*MISSHAPEN, "size", "nan", "infinite", "error", "no-return")


class Fault(NamedTuple):
    """Why an answer is not right: a stable name for reports, and words for the student."""

    name: str
    message: str
    share: float | None = 0  # of the points: earned or, for a held answer, suggested
    seen: str = ""  # what the teacher is told; an answer that has this is held


def differs() -> Fault:
    return Fault("value", say("This is not the expected value.", "结果不对。"))


def unproved(message: str) -> Fault:
    return Fault("unproved", message, None, message)


def near_miss(gap: float, rounded: bool, of_spread: float = 0) -> Fault:
    """`gap` is the error over the number's size, and `of_spread` over half the range of several.

    Rounding is blamed only for an answer that has been rounded.
    """
    message = say("Close to the expected value, but not equal.", "与正确值很接近，但不相等。")
    if rounded:
        message += say(
            " If you rounded along the way, keep more digits.", "如果中途做过舍入，请多保留几位。"
        )
    seen = say(f"Off by {100 * gap:.2g}%", f"相差 {100 * gap:.2g}%")
    if of_spread:
        percent = f"{float(f'{100 * of_spread:.2g}'):g}%"
        seen += say(f", which is {percent} of half the range", f"，相当于极差一半的 {percent}")
    # An error beyond the spread may leave nothing of what the numbers were to tell apart.
    share = 1 if max(gap, of_spread) <= 0.005 else 0.5 if of_spread <= 1 else None
    return Fault("near-miss", message, share, seen)


def noun(kind: str) -> str:
    return {
        "number": say("a number", "一个数"),
        "array": say("an array of numbers", "一个数组"),
        "table": say("a table or dict", "一个表格或字典"),
        "list": say("a list", "一个列表"),
        "set": say("a set", "一个集合"),
        "truth": say("True or False", "布尔值（True 或 False）"),
        "text": say("text", "一段文字"),
        "word": say("a word in quotes", "一个带引号的词"),
        "open": say("an answer that passes the check", "一个通过 check 的答案"),
        "choice": say("one of the choices", "给定的选项"),
        "expression": say("a SymPy expression", "一个 SymPy 表达式"),
        "derivation": say("a chain of steps", "一串推导步骤"),
        "function": say("a function", "一个函数"),
        "figure": say("a Matplotlib figure", "一幅 Matplotlib 图"),
        "blank": say("nothing (None)", "空值（None）"),
    }.get(kind, say("something else", "别的对象"))


def wrong_type(kind: str, given: Value) -> Fault:
    if given.get("too_large"):
        return Fault(
            "size", say("This is far too large to be the answer.", "这个结果太大，不可能是答案。")
        )
    if given["type"] == kind:
        message = say(
            "This is empty, or has entries of another kind.", "其中没有内容，或元素类型不对。"
        )
        return Fault("type", message)
    return _unlike("type", noun(kind), _what(given))


def wrong_shape(
    expected: tuple[int, ...], given: tuple[int, ...], of_numbers: bool = True
) -> Fault:
    return _unlike("shape", _shaped(expected, of_numbers), _shaped(given, of_numbers))


def not_an_array(expected: tuple[int, ...], given: Value) -> Fault:
    return _unlike("type", _shaped(expected), _what(given))


def _unlike(cause: str, want: str, got: str) -> Fault:
    return Fault(
        cause, say(f"Expected {want}, but this is {got}.", f"答案应是{want}，这里却是{got}。")
    )


def _what(given: Value) -> str:
    given = given.get("result", given)
    if given["type"] == "other":
        what = str(given["what"])[:60]
        return say(f"an object of type `{what}`", f"一个 `{what}` 类型的对象")
    if given["type"] == "list" and (count := len(given["items"])) > 1:
        return say(f"a list of {count} items", f"一个有 {count} 项的列表")
    return noun(given["type"])


def _shaped(shape: tuple[int, ...], of_numbers: bool = True) -> str:
    if shape:
        return say(f"an array of shape {shape}", f"形状为 {shape} 的数组")
    return say("a single number", "一个数") if of_numbers else say("a single formula", "一个表达式")


def factor_fault(factor: str) -> Fault:
    return Fault(
        "factor",
        say(
            f"This is {factor} times the expected value. Check the divisor and any constants.",
            f"结果是正确值的 {factor} 倍。请检查除数和常数因子。",
        ),
    )


def sign_fault() -> Fault:
    return Fault("sign", say("The size is right, but the sign is wrong.", "大小正确，但符号反了。"))


def transposed_fault() -> Fault:
    message = say("This is the transpose of the answer.", "行与列颠倒了，请转置。")
    return Fault("layout", message, 0.5, say("The transpose", "行列互换"))
