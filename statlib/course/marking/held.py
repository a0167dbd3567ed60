"""Answers that wait for the teacher, and the causes by which the marking page groups them."""

from statlib.course.answers.records import Mark
from statlib.text import say


def held(
    cause: str, out_of: float, message: str, *, seen: str = "", share: float | None = None
) -> Mark:
    """A mark that the teacher decides. `share` is the part of the points that we suggest.

    `message` is for the student and never shows the expected value; `seen` is for the teacher.

    >>> held("near-miss", 2, "Close.", seen="0.4% from the answer", share=0.5).suggested
    1.0
    """
    suggested = None if share is None else round(share * out_of, 10)
    return Mark(None, out_of, "pending", message, cause, suggested, seen)


def title(cause: str | None) -> str:
    """The heading of a group of held answers. Written answers and figures have no cause."""
    titles = {
        None: say("Written answers and figures", "文字回答与图形"),
        # Comparing an answer with its key.
        "near-miss": say("Close to the answer", "与答案很接近"),
        "few-digits": say("Right, but rounded to too few digits", "数值正确，但保留的位数太少"),
        "free-sign": say("Right but for the sign", "只差符号"),
        "percent": say("A percentage for a fraction, or the reverse", "百分数与小数混用"),
        "unit": say("A number that may be in another unit", "可能用了别的单位"),
        "maybe-zero": say("Right if the true value is zero", "若真值为 0 则正确"),
        "wide-margin": say("A simulation whose margin includes zero", "模拟题的容许范围包含 0"),
        "no-return": say("A function that returns nothing", "函数没有返回值"),
        "in-part": say("A function whose results are right in part", "函数的返回值部分正确"),
        "wording": say("Worded in another way", "措辞不同"),
        "symbol": say("A formula in other symbols", "表达式用了别的符号"),
        "inside": say("The right value, inside something else", "正确的值包含在其他对象中"),
        "order": say("The right items, in another order", "各项正确，但顺序不同"),
        "layout": say("The right numbers, laid out in another way", "数值正确，但排列或标签不同"),
        "check-failed": say("Your check could not judge it", "check 函数无法判定"),
        "leap": say("A true derivation that skips steps", "推导成立，但有跳步"),
        "unproved": say("Could not be checked automatically", "无法自动判定"),
        # Work that gives nothing to compare.
        "no-value": say("No value, but something was added", "没有结果，但有新增的内容"),
        "type": say("A value of another kind", "答案的类型不符"),
        "shape": say("A value of another shape", "答案的形状不符"),
        "labels": say("A table with a label missing", "表格缺少某个标签"),
        "size": say("A value too large to compare", "答案太大，无法比较"),
        "nan": say("A gap or NaN for a number", "结果中有空缺或 NaN"),
        "infinite": say("An infinite value", "结果是无穷大"),
        "error": say("A function that fails on your inputs", "函数在试调用时出错"),
        # How the answer was reached.
        "other-name": say("The right value, under another name", "值正确，但变量名不符"),
        "printed": say("The right value, only printed", "值正确，但只是输出，没有存入变量"),
        "in-markdown": say("Answered in the text", "答案写在文字里"),
        "replaced": say(
            "A wrong value, but the right one appears too", "答案有误，但正确的值也出现过"
        ),
        "reused-name": say("Set only in another exercise", "只在另一道题中赋过值"),
        "forbidden": say("May use a forbidden function", "可能用了不允许使用的函数"),
        "not-simulated": say("Not the result of a simulation", "不是模拟得到的结果"),
        "consistent": say("A choice that fits an earlier slip", "所选结论与前面算错的值一致"),
        "odd-start": say(
            "Follows from a wrong value with no work behind it", "由前面一个没有计算过程的错值推出"
        ),
        "relaid": say(
            "Follows from an earlier answer's order or extra entries",
            "受前面答案的排列顺序或多余项影响",
        ),
        "few-runs": say("A simulation that narrowly misses", "模拟结果略微超出容许范围"),
        "per-run": say(
            "A simulation's total for its mean, or the reverse", "模拟的总数与平均值混用"
        ),
        "borrowed": say("Follows from a classmate's value", "由另一名同学的数值推出"),
        "not-carried": say("May be built on an earlier slip", "可能受前面的错误影响，无法自动续算"),
        "own-seed": say("Depends on the order of random draws", "结果取决于抽样顺序"),
        # Running the notebook.
        "other-draws": say("The student's computer drew other numbers", "学生电脑上的随机数不同"),
        "ran-for-student": say("Ran for the student, but fails here", "学生能运行，批改时却出错"),
        "failed": say("Depends on a statement that fails", "所依赖的语句运行出错"),
        "not-here": say("Needs a library or file that is not here", "缺少所需的库或文件"),
        "stale": say("Uses a value left from before an error", "沿用了出错之前的旧值"),
        "not-run": say("The notebook stopped before this question", "笔记本未运行到本题"),
        "not-followed": say("Built on the student's own function", "用到了学生自己写错的函数"),
        "too-hard": say("Took too long to compare", "比较耗时过长"),
    }
    return titles.get(cause, str(cause))
