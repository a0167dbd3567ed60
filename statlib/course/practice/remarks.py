"""What a question says where there is no key to mark it against."""

from collections.abc import Mapping
from typing import Any

from statlib.course.answers.records import MANUAL, Key, Question
from statlib.course.answers.values import describe
from statlib.course.marking.faults import noun
from statlib.course.marking.form import form_fault
from statlib.course.practice.verdicts import show_markdown, show_note
from statlib.text import say


def show_form(question: Question, namespace: Mapping[str, Any]) -> None:
    """To a student, in a copy for marks."""
    name, look = question.name, "note"
    if question.form == "text" and name not in namespace:
        message = say("Your teacher will read your written answer.", "文字回答将由教师评阅。")
    elif fault := form_fault(question, namespace.get(name)):
        look, message = "blank" if fault.name == "blank" else "wrong", fault.message
    else:
        message = say(
            "The answer has the right form. Only its form was checked, not whether it is correct.",
            "答案的形式符合要求。这里只检查形式，不判断对错。",
        )
    show_note(look, name, message)
    if banned := ", ".join(question.forbid):
        show_markdown(say(f"Do this without `{banned}`.", f"本题不能使用 `{banned}`。"))
    if question.hints:
        call = f'`hw.hint("{name}")`'
        show_markdown(say(f"For a hint, run {call}.", f"运行 {call} 可查看提示。"))


def show_key(key: Key) -> None:
    """To the author, in the notebook that holds the solution."""
    if key["kind"] in MANUAL:
        message = say("You will mark this answer yourself.", "本题由你人工评分。")
    elif key["kind"] == "function":
        count = len(key["inputs"])
        message = say(
            f"The function is tried on {count} inputs.", f"函数将在 {count} 组输入上检验。"
        )
    else:
        what, value = noun(key["kind"]), describe(key["expected"], 120)
        message = say(f"The solution gives {what}: `{value}`.", f"参考解答给出{what}：`{value}`。")
    points = say(f"Points: {key['points']:g}.", f"本题 {key['points']:g} 分。")
    show_note("note", key["name"], " ".join([message, points, *key["notes"]]))
