"""The one marking function, shared by practice, the browser and the grader."""

import re

from statlib.course.answers.records import BLANK, Answer, Key, Mark, Status, Value
from statlib.course.answers.values import describe
from statlib.course.marking.containers import compare, items_of, plain
from statlib.course.marking.faults import Fault, differs, wrong_type
from statlib.course.marking.held import held
from statlib.text import say


def mark(key: Key, answer: Answer | None) -> Mark:
    """Mark an answer against a key. Both are JSON, and the answer may be malformed."""
    out_of = key["points"]
    try:
        return _mark(key, answer or BLANK)
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, RecursionError):
        message = say("This answer could not be read.", "无法读取这个答案。")
        return Mark(0.0, out_of, "wrong", message, "unreadable")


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
    if key["kind"] in ("figure", "text"):
        return Mark(None, out_of, "pending", say("To be marked by the teacher.", "待教师评分。"))
    if banned := [use[0] for use in answer.get("forbidden", []) if use not in key["allowed"]]:
        name = str(banned[0])[:60]
        message = say(f"This question must be done without `{name}`.", f"本题不能使用 `{name}`。")
        return Mark(0.0, out_of, "wrong", message, "forbidden")
    fault = _fault(key, key["expected"], answer)
    if fault is None:
        return Mark(out_of, out_of, "right", say("Correct.", "回答正确。"))
    for known in key["mistakes"]:
        if _matches(key, known["value"], answer):
            points = round(known["credit"] * out_of, 10)
            status: Status = "partial" if points else "wrong"
            return Mark(points, out_of, status, known["message"], known["name"])
    if fault.name == "unproved":
        return held(fault.name, out_of, fault.message)
    return Mark(0.0, out_of, "wrong", fault.message, fault.name)


def _matches(key: Key, mistake: Value, answer: Answer) -> bool:
    if key["kind"] == "derivation":
        return mistake == {field: answer.get(field) for field in mistake}
    return _fault(key, mistake, answer) is None


def _fault(key: Key, expected: Value, answer: Answer) -> Fault | None:
    match key["kind"]:
        case "function":
            return _function(key, expected, answer)
        case "choice":
            return _choice(key["choices"], expected, answer)
        case "derivation":
            from statlib.course.marking.symbolic import check_derivation

            return check_derivation(expected, answer)
    return compare(expected, answer, key)


def _function(key: Key, expected: Value, answer: Answer) -> Fault | None:
    if answer["type"] != "function":
        return wrong_type("function", answer)
    for inputs, want, got in zip(
        key["inputs"], expected["outputs"], answer["outputs"], strict=True
    ):
        if got["type"] == "error":
            if want["type"] == "error":  # a known mistake may be a function that fails
                continue
            fault = Fault("error", "")
            outcome = say(f"raises `{describe(got)}`.", f"报错：`{describe(got)}`。")
        elif found := compare(want, got, key):
            fault = found
            outcome = say(
                f"returns `{describe(got)}`, not `{describe(want)}`. ",
                f"返回 `{describe(got)}`，正确结果是 `{describe(want)}`。",
            )
        else:
            continue
        call = f"{key['name']}({', '.join(describe(value) for value in inputs)})"
        diagnosis = "" if fault == differs() else fault.message
        return Fault(fault.name, f"`{call}` {outcome}{diagnosis}".strip())
    return None


def chosen(answer: Answer, choices: list[str]) -> set[str] | None:
    """The options picked, or None unless all are on offer. "a, c" and "ac" mean ["a", "c"].

    >>> sorted(chosen({"type": "text", "value": "C, a"}, ["a", "b", "c"]))
    ['a', 'c']
    """
    offered = {plain(choice) for choice in choices}
    items = items_of(answer) if answer["type"] in ("list", "set", "array") else [answer]
    picked = {plain(describe(item)) for item in items}
    if answer["type"] == "text" and not picked <= offered:
        letters = all(len(choice) == 1 for choice in offered)
        picked = set(re.findall(r"\w" if letters else r"[^,;、\s][^,;、]*", plain(answer["value"])))
    return picked if picked <= offered else None


def not_a_choice(choices: list[str]) -> Fault:
    options = ", ".join(f'"{choice}"' for choice in choices)
    return Fault("type", say(f"Choose from `{options}`.", f"请从 `{options}` 中选择。"))


def _choice(choices: list[str], expected: Value, answer: Answer) -> Fault | None:
    picked = chosen(answer, choices)
    if picked is None:
        return not_a_choice(choices)
    if picked == chosen(expected, choices):
        return None
    return Fault("choice", say("That is not the right choice.", "选得不对。"))
