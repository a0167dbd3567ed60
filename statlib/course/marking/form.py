"""The check in a copy for marks: has the answer the right form? It knows no right answer."""

import dis
from typing import Any

import numpy as np

from statlib.course.answers.capture import capture
from statlib.course.answers.records import Question
from statlib.course.answers.values import as_array
from statlib.course.marking.faults import Fault, wrong_shape, wrong_type
from statlib.course.marking.mark import chosen, not_a_choice, unanswered
from statlib.text import say

# Never stricter than marking: whatever could earn points passes.
ACCEPTED = {
    "number": ("number", "array", "truth", "expression"),
    "array": ("array", "number", "table", "expression"),
    "table": ("table", "array"),
    "list": ("list", "array", "set"),
    "set": ("set", "list", "array"),
    "truth": ("truth", "number"),
    "word": ("text",),
    "expression": ("expression", "number", "array", "list"),
}


def form_fault(question: Question, value: Any) -> Fault | None:
    form = str(question.form)
    if form == "function" and callable(value):
        message = unanswered(question.name, {"type": "blank", "returns_nothing": True})
        return Fault("blank", message) if _is_empty(value) else None
    answer = capture(value, form)
    if answer["type"] == "blank":
        return Fault("blank", unanswered(question.name, answer))
    if answer["type"] == "error":
        return Fault("type", answer["message"])
    if form == "choice":
        choices = list(question.choices)
        return not_a_choice(choices) if chosen(answer, choices) is None else None
    if answer["type"] not in ACCEPTED.get(form, (form,)):
        return wrong_type(form, answer)
    if form in ("number", "array") and answer["type"] in ("number", "array"):
        array = as_array(answer)
        shape = () if form == "number" else question.shape
        got = array.squeeze().shape if answer.get("as") == "matrix" else array.shape
        if shape is not None and not (
            shape in (got, array.shape) or array.size == np.prod(shape) == 1
        ):
            return wrong_shape(shape, array.shape)
        if array.size and np.isnan(array).all():
            return Fault("nan", say("This is NaN, not a number.", "结果是 NaN，不是有效的数。"))
    return None


def _is_empty(function: Any) -> bool:
    """A body that is still `...`. This copy has no inputs to call the function on."""
    code = getattr(function, "__code__", None)
    return code is not None and all(
        step.argval is None or step.opname == "RESUME" for step in dis.get_instructions(code)
    )
