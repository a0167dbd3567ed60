"""The one marking function, shared by practice, the browser and the grader."""

from statlib.course.answers.records import BLANK, MANUAL, Answer, Key, Mark, Status, Value
from statlib.course.answers.values import describe, leaves
from statlib.course.marking.containers import compare
from statlib.course.marking.faults import Fault, differs, wrong_type
from statlib.course.marking.held import held
from statlib.course.marking.open_answers import judge
from statlib.course.marking.words import compare_choices, compare_word, plain
from statlib.text import say

SHOWN = 60  # characters of each value in the feedback on a function


def mark(key: Key, answer: Answer | None) -> Mark:
    """Mark an answer against a key. Both are JSON, and the answer may be malformed."""
    out_of = key["points"]
    try:
        return _mark(key, answer or BLANK)
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, RecursionError):
        message = say("This answer could not be read.", "无法读取这个答案。")
        return held("unproved", out_of, message, seen=message)


def unanswered(name: str, answer: Answer) -> str:
    if answer.get("returns_nothing"):
        return say("The function does not return anything yet.", "函数还没有返回值。")
    return say(f"Not answered: `{name}` has no value yet.", f"尚未作答：`{name}` 还没有值。")


def _mark(key: Key, answer: Answer) -> Mark:
    out_of = key["points"]
    if answer["type"] == "blank" and key["expected"]["type"] == "blank":
        # The question has no variable, so the answer may be anywhere in the student's prose.
        message = say(
            "No answer was found in the cell provided. The teacher will look at the notebook.",
            "在指定的单元格里没有找到回答，待教师查看笔记本后评分。",
        )
        return Mark(None, out_of, "pending", message)
    if answer["type"] == "blank":
        return Mark(0.0, out_of, "wrong", unanswered(key["name"], answer), "blank")
    return _compared(key, answer)


def _compared(key: Key, answer: Answer) -> Mark:
    out_of, manual = key["points"], key["kind"] in MANUAL
    faults = [_fault(key, right, answer) for right in key.get("also", [])]
    if not manual:
        fault = (
            judge(key["check"], answer) if "check" in key else _fault(key, key["expected"], answer)
        )
        faults.insert(0, fault)
    if None in faults:
        return Mark(out_of, out_of, "right", say("Correct.", "回答正确。"))
    for known in key["mistakes"]:
        if _matches(key, known["value"], answer):
            return _earning(known["credit"], out_of, known["message"], known["name"])
    if manual:
        return Mark(None, out_of, "pending", say("To be marked by the teacher.", "待教师评分。"))
    fault = max(filter(None, faults), key=lambda fault: (fault.share or 0, bool(fault.seen)))
    if fault.seen:
        return held(fault.name, out_of, fault.message, seen=fault.seen, share=fault.share)
    return _earning(fault.share or 0, out_of, fault.message, fault.name)


def _earning(share: float, out_of: float, message: str, cause: str) -> Mark:
    points = round(share * out_of, 4)
    status: Status = "partial" if points else "wrong"
    return Mark(points, out_of, status, message, cause)


def _matches(key: Key, mistake: Value, answer: Answer) -> bool:
    if key["kind"] == "derivation":
        return mistake == {field: answer.get(field) for field in mistake}
    return key["kind"] != "figure" and _fault(key, mistake, answer) is None


def _fault(key: Key, expected: Value, answer: Answer) -> Fault | None:
    key = key | {"words": [plain(v["value"]) for v in leaves(expected) if v["type"] == "text"]}
    match key["kind"]:
        case "function":
            return _function(key, expected, answer)
        case "choice":
            return compare_choices(expected, answer, key["choices"])
        case "word":
            return compare_word(expected, answer)
        case "derivation":
            from statlib.course.marking.symbolic import check_derivation

            return check_derivation(expected, answer)
    return compare(expected, answer, key)


def _no_return(key: Key, expected: Value, answer: Answer) -> Fault:
    message = say(
        "The function returns nothing. End it with `return`; `print` only shows a value.",
        "函数没有返回值。请用 `return` 返回结果；`print` 只是把它显示出来。",
    )
    faults = (
        compare(want, {"type": "text", "value": got.get("printed", "")}, key)
        for want, got in zip(expected["outputs"], answer["outputs"], strict=True)
    )
    if all(fault is None or fault.share == 1 for fault in faults):
        return Fault("no-return", message, 1, say("It prints the right values", "打印出了正确的值"))
    return Fault("no-return", message)


def _function(key: Key, expected: Value, answer: Answer) -> Fault | None:
    """The first call that is wholly wrong or, if none is, the most doubtful, which is held."""
    if answer["type"] != "function":
        return wrong_type("function", answer)
    if all(output["type"] == "blank" for output in answer["outputs"]):
        return _no_return(key, expected, answer)
    doubts = []
    for inputs, want, got in zip(
        key["inputs"], expected["outputs"], answer["outputs"], strict=True
    ):
        if got["type"] == "error":
            if want["type"] == "error":  # a known mistake may be a function that fails
                continue
            fault = Fault("error", "")
            outcome = say(f"raises `{describe(got)}`.", f"报错：`{describe(got)}`。")
        elif found := compare(want, got, key):
            fault, theirs, ours = found, describe(got, SHOWN), describe(want, SHOWN)
            outcome = say(
                f"returns `{theirs}`, not `{ours}`. ", f"返回 `{theirs}`，正确结果是 `{ours}`。"
            )
            if fault.seen or theirs == ours:
                outcome = say(f"returns `{theirs}`. ", f"返回 `{theirs}`。")
        else:
            continue
        call = f"{key['name']}({', '.join(describe(value, SHOWN) for value in inputs)})"
        diagnosis = "" if fault == differs() else fault.message
        fault = fault._replace(message=f"`{call}` {outcome}{diagnosis}".strip())
        if not (fault.seen or fault.share):
            return fault._replace(share=0)
        doubts.append(fault if fault.seen else fault._replace(name="in-part", seen=fault.message))
    return min(doubts, key=lambda fault: fault.share or 0, default=None)
