"""Taking an answer out of a running notebook. This is all that a student's process does."""

import dis
import io
import json
from collections.abc import Callable, Iterable, Mapping
from contextlib import redirect_stdout
from typing import Any

from statlib.course.answers.records import BLANK, Answer, Asked, Request, Solution, Value
from statlib.course.answers.values import MAX_ANSWER_BYTES, decode, encode

IDLE = ("RESUME", "STORE_FAST")  # a starter may hold blanks such as `x = ...`


def request_for(solution: Solution) -> Request:
    """What a student's process needs to know of the solution."""
    questions = {
        name: Asked(name=name, kind=key["kind"], inputs=key["inputs"])
        for name, key in solution["keys"].items()
    }
    return {
        "name": solution["name"],
        "variants": solution["variants"],
        "student": solution["student"],
        "questions": questions,
        "simulates": any(key["se"] is not None for key in solution["keys"].values()),
    }


def take(question: Asked, namespace: Mapping[str, Any]) -> Answer:
    """The answer to a question, as JSON."""
    return capture(namespace.get(question["name"]), question["kind"], question["inputs"])


def capture(value: Any, kind: str, inputs: Iterable[list[Value]] = ()) -> Answer:
    """A value as the answer to this kind of question."""
    if kind == "function" and callable(value):
        outputs = [_call(value, arguments) for arguments in inputs]
        if all(output["type"] == "blank" for output in outputs) and is_stub(value):
            return {"type": "blank", "returns_nothing": True}
        return {"type": "function", "outputs": _within_limit(outputs)}
    if kind == "derivation":
        from statlib.course.answers.expressions import encode_derivation

        return encode_derivation(value) or encode(value)
    answer = encode(value)
    unwritten = answer["type"] == "text" and not answer["value"].strip(" \t\n.…")
    return BLANK.copy() if unwritten or answer["type"] == "blank" else answer


def is_stub(function: Any) -> bool:
    """Whether the body is still `...`, or `raise NotImplementedError`."""
    code = getattr(function, "__code__", None)
    return code is not None and (
        code.co_names == ("NotImplementedError",)
        or all(s.argval in (None, ...) or s.opname in IDLE for s in dis.get_instructions(code))
    )


def _call(function: Callable, arguments: list[Value]) -> Value:
    fresh = [decode(argument) for argument in arguments]  # the function may change them
    try:
        with redirect_stdout(io.StringIO()) as printed:
            result = function(*fresh)
        if result is None and printed.getvalue():
            return BLANK | {"printed": printed.getvalue()[:1000]}
        return encode(result)
    except NotImplementedError:
        return BLANK.copy()
    except (Exception, SystemExit) as error:
        return {"type": "error", "message": f"{type(error).__name__}: {error}"[:300]}


def _within_limit(outputs: list[Value]) -> list[Value]:
    if len(json.dumps(outputs)) < MAX_ANSWER_BYTES:
        return outputs
    return [{"type": "other", "what": "output", "too_large": True} for _ in outputs]
