"""Symbolic values as JSON: a "formula" (see `formulas`), or a "tree" of `statlib.proof`."""

from collections.abc import Sequence
from typing import Any

from statlib.course.answers import formulas
from statlib.course.answers.records import BLANK, Value
from statlib.text import say


def encode_expression(value: Any) -> Value:
    if not type(value).__module__.startswith("statlib.proof"):
        try:
            return {"type": "expression", "formula": formulas.check_size(formulas.to_tree(value))}
        except NotImplementedError:
            pass
    from statlib.proof import Chain, to_json

    return {
        "type": "derivation" if isinstance(value, Chain) else "expression",
        "tree": to_json(value),
    }


def decode_expression(value: Value, evaluate: bool = True) -> Any:
    if "formula" in value:
        return formulas.to_sympy(formulas.check_size(value["formula"]), evaluate)
    from statlib.proof import from_json

    return from_json(value["tree"])


def encode_derivation(value: Any, given: Sequence[Any] | None = None) -> Value | None:
    """A chain, or a list of equal expressions. With `given`, the list is a model proof."""
    from statlib.proof import Chain, derive, to_json

    if not isinstance(value, list | tuple):
        return None
    if all(line is ... for line in value):
        return BLANK.copy()
    if any(line is ... for line in value):
        message = say("Write out the steps in place of `...`.", "请把 `...` 换成具体的推导步骤。")
        return {"type": "error", "message": message}
    if given is not None:
        opening = derive(value[0], given=given)
        model = Chain(opening.start, (), opening.given)  # checked once, when the key is made
        for line in value[1:]:
            model = model.eq(line)
        return {"type": "derivation", "tree": to_json(model)}
    try:
        return {"type": "derivation", "tree": to_json(list(value))}
    except (ValueError, TypeError) as error:  # such as two lines of different shapes
        return {"type": "error", "message": str(error)[:500]}


def encode_hypotheses(given: Sequence[Any]) -> Any:
    from statlib.proof import derive, to_json

    return to_json(derive(0, given=given))
