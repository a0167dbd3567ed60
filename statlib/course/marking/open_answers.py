"""Open answers, which a function of the teacher's judges."""

from collections.abc import Callable
from numbers import Real
from types import FunctionType
from typing import Any

import numpy as np

from statlib.course.answers.records import Value
from statlib.course.answers.values import decode
from statlib.course.marking.faults import Fault
from statlib.text import say


class Check(str):
    """A function inside a key. As JSON it is only a word, so it never leaves its process."""

    function: Callable[[Any], Any]

    @classmethod
    def of(cls, function: Callable[[Any], Any]) -> "Check":
        check = cls("check")
        check.function = _frozen(function)
        return check


def _frozen(function: Callable) -> Callable:
    """The function with the notebook's variables as they are now, whatever later cells do."""
    if not isinstance(function, FunctionType):
        return function
    notebook, now = function.__globals__, dict(function.__globals__)

    def moved(f: FunctionType) -> FunctionType:
        copy = FunctionType(f.__code__, now, f.__name__, f.__defaults__, f.__closure__)
        copy.__kwdefaults__ = f.__kwdefaults__
        return copy

    for name, value in notebook.items():
        if isinstance(value, FunctionType) and value.__globals__ is notebook:
            now[name] = moved(value)
    return moved(function)


def judge(check: Any, answer: Value) -> Fault | None:
    """Give the check a value rebuilt from plain data, never an object of the student's."""
    try:
        result = check.function(decode(answer))
        if not (isinstance(result, Real | np.bool_) and 0 <= float(result) <= 1):
            raise ValueError(f"check returned {result!r}, not True, False or a share")
    except Exception as error:  # an answer may be of a form that the teacher did not foresee
        message = say("This answer could not be checked automatically.", "无法自动检验这个答案。")
        return Fault("check-failed", message, None, f"`{type(error).__name__}: {error}"[:200] + "`")
    if float(result) == 1:
        return None
    message = say("This does not meet all that the question asks.", "答案没有完全满足题目的要求。")
    return Fault("check", message, float(result))
