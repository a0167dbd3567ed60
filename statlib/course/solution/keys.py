"""The key to a question: what the solution computed, and how closely an answer must match."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from statlib.course.answers.capture import capture
from statlib.course.answers.records import MANUAL, Criterion, Key, KnownMistake, Question, Value
from statlib.course.answers.values import as_array, decode, encode
from statlib.course.marking.mark import mark
from statlib.course.marking.open_answers import Check
from statlib.course.marking.readings import numbers_in
from statlib.course.marking.tolerance import STANDARD_ERRORS
from statlib.course.notebook.cells import AssignmentError
from statlib.text import say

CASES = 5  # how many inputs a function is tried on
SPARE_CASES = 30  # among which one with another kind of result is sought
TERM = 20  # characters: a longer model answer is read by the teacher even if it is matched exactly


class Mistake(NamedTuple):
    """A wrong answer that the author foresees. A plain tuple in this order will do.

    `credit` is the share of the points it earns; `name` labels it in the class report.
    """

    value: Any
    message: str
    credit: float = 0.0
    name: str | None = None


def refusal(question: Question, en: str, zh: str) -> AssignmentError:
    name = repr(question.name)
    return AssignmentError(say(f"Question {name}: {en}", f"题目 {name}：{zh}"))


def listed(items: str | Iterable[str]) -> list[str]:
    """One string, or several, as a list."""
    return [items] if isinstance(items, str) else [str(item) for item in items]


def make_key(question: Question, value: Any, rng: np.random.Generator) -> Key:
    """The key for a question whose solution computed `value`."""
    _check_arguments(question)
    kind, inputs = _kind(question, value), _inputs(question, rng, CASES)
    computed = capture(value, kind, inputs)
    if callable(question.inputs) and _one_sided(outputs := computed.get("outputs", [])):
        for case in _inputs(question, rng, SPARE_CASES):
            (other,) = capture(value, kind, [case])["outputs"]
            if _side(other) not in (None, _side(outputs[0])):
                inputs[-1], outputs[-1] = case, other
                break
    rubric = _rubric(question, kind)
    usual = sum(line["points"] for line in rubric) or 1
    key: Key = {
        "name": question.name,
        "points": float(usual if question.points is None else question.points),
        "kind": kind,
        "rtol": None if question.rtol is None else float(question.rtol),
        "atol": None if question.atol is None else float(question.atol),
        "digits": question.digits,
        "decimals": question.decimals,
        "se": None if question.se is None else encode(question.se),
        "choices": [str(choice) for choice in question.choices],
        "inputs": inputs,
        "given": [],
        "forbid": listed(question.forbid),
        "allowed": [],
        "hints": listed(question.hints),
        "mistakes": [],
        "practice": bool(question.practice),
        "expected": computed,
        "notes": [],
    }
    if rubric:
        key["rubric"] = rubric
    if question.also:
        key["also"] = [capture(other, kind, inputs) for other in question.also]
    if question.check:
        key["check"] = Check.of(question.check)
    if kind == "text" and not question.kind and len(value) <= TERM:
        key["also"] = [*key.get("also", []), computed]
    if question.given or key["kind"] == "derivation":
        from statlib.course.answers.expressions import encode_derivation, encode_hypotheses

        if key["kind"] == "derivation":
            key["expected"] = encode_derivation(value, question.given) or computed
        else:
            key["given"] = encode_hypotheses(question.given)
    if key["kind"] not in MANUAL:
        for right in (computed, *key.get("also", [])):
            _check_answer(question, right)
        if question.target is not None:
            key["expected"] = capture(question.target, kind, inputs)
            key["closed_form"] = True
            digits = numbers_in(computed)  # a simulation may hit a round target by chance
            key["exact"] = computed == key["expected"] and bool((digits != digits.round(8)).any())
        elif question.se is not None:  # two simulations differ by more than either from the truth
            key["se"] = encode(np.sqrt(2) * np.asarray(question.se))
        own = mark(key, computed)
        if own.status != "right" and own.mistake != "wide-margin":
            raise refusal(
                question,
                f"the solution does not earn full marks. {own.message} {own.seen}".strip(),
                f"参考解答本身得不到满分。{own.message}{own.seen}",
            )
    key["mistakes"] = [_mistake(question, key, m, i) for i, m in enumerate(question.mistakes, 1)]
    key["notes"] = _notes(key)
    return key


def _is_points(value: object) -> bool:
    return isinstance(value, int | float) and 0 <= value < np.inf


def _rubric(question: Question, kind: str) -> list[Criterion]:
    rubric: list[Criterion] = []
    for line in question.rubric:
        match line:
            case (str(text), points) if kind in MANUAL and _is_points(points) and points:
                rubric.append({"text": text, "points": float(points)})
            case _:
                raise refusal(
                    question,
                    'write kind="text", rubric=[("what it must do", points), ...].',
                    '请写成 kind="text", rubric=[("评分要点", 分值), ...]。',
                )
    total = sum(line["points"] for line in rubric)
    if rubric and question.points is not None and not np.isclose(total, question.points):
        raise refusal(
            question,
            f"the rubric adds up to {total:g}, not {question.points:g}. Leave out points=.",
            f"评分要点合计 {total:g} 分，而不是 {question.points:g} 分。可以省略 points=。",
        )
    return rubric


def _check_arguments(question: Question) -> None:
    if not (isinstance(question.name, str) and question.name.isidentifier()):
        raise refusal(question, "the name must be a variable's name.", "题目名必须是变量名。")
    if not (question.points is None or _is_points(question.points)):
        raise refusal(question, "points must be a number, 0 or more.", "points 必须是非负数。")
    if question.kind not in (None, "derivation", "word", *MANUAL):
        raise refusal(
            question,
            'kind may be "derivation", "word", "text" or "figure"; the rest are recognised.',
            'kind 只能是 "derivation"、"word"、"text" 或 "figure"，其他类型会自动识别。',
        )
    if not isinstance(question.also, list | tuple):
        raise refusal(
            question,
            "also is a list of other right answers: write also=[value].",
            "also 是其他正确答案组成的列表，请写成 also=[答案]。",
        )
    others = question.kind or question.choices or question.inputs or question.se is not None
    if question.check is not None and (others or not callable(question.check)):
        raise refusal(
            question,
            "check is a function of the answer, and goes without kind, choices, inputs and se.",
            "check 须是以答案为参数的函数，且不能与 kind、choices、inputs、se 同时使用。",
        )
    if question.practice and (question.check or question.also):
        raise refusal(
            question,
            "practice=True would put also= or check= into the handout. Drop one of them.",
            "practice=True 会把 also= 或 check= 写进发给学生的副本，二者只能留一个。",
        )
    if question.kind == "derivation" and question.also:
        raise refusal(
            question,
            "a derivation needs no also=: any sound chain between its two ends is right.",
            "推导题不需要 also=：首尾相同且步骤正确的推导都算对。",
        )
    if question.target is not None and question.se is None:
        raise refusal(
            question,
            "a target needs se=, the standard error of the simulation.",
            "给出 target 时还要给出 se=，即模拟结果的标准误。",
        )


def _kind(question: Question, value: Any) -> str:
    if question.kind:
        return question.kind
    if question.check:
        return "open"
    if question.choices:
        return "choice"
    if question.inputs is not None:
        return "function"
    kind = encode(value)["type"]
    if kind == "other" and callable(value):
        raise refusal(
            question,
            "a function needs inputs=, such as inputs=lambda rng: (rng.normal(size=9),).",
            "函数题需要 inputs=，例如 inputs=lambda rng: (rng.normal(size=9),)。",
        )
    return kind


def _side(result: Value) -> object:
    """A number's sign, or a verdict. None for any other result."""
    if result["type"] == "number":
        return bool(numbers_in(result)[0] < 0)
    return result["value"] if result["type"] in ("truth", "text") else None


def _one_sided(results: list[Value]) -> bool:
    """Whether chance may have put them all on one side, so that `abs` or a constant passes."""
    sides = {*map(_side, results)}
    if len(sides) != 1 or None in sides:
        return False
    sizes = np.abs(np.concatenate([numbers_in(result) for result in results]))
    return results[0]["type"] != "number" or sizes.min() < np.ptp(sizes)


def _inputs(question: Question, rng: np.random.Generator, count: int) -> list[list[Value]]:
    inputs = question.inputs or []
    cases = [inputs(rng) for _ in range(count)] if callable(inputs) else inputs
    encoded = [[encode(a) for a in (c if isinstance(c, tuple) else (c,))] for c in cases]
    try:
        for argument in (argument for case in encoded for argument in case):
            decode(argument)
    except ValueError as error:
        raise refusal(
            question, f"inputs must be data. {error}", f"inputs 必须是数据。{error}"
        ) from None
    return encoded


def _check_answer(question: Question, computed: Value) -> None:
    for value in computed.get("outputs", [computed]):
        if value["type"] == "blank":
            raise refusal(
                question,
                f"the solution gives {question.name} no value before this call.",
                f"在这次调用之前，参考解答没有给 {question.name} 赋值。",
            )
        if value["type"] == "error":
            raise refusal(
                question,
                f"the solution fails on its own inputs: {value['message']}",
                f"参考解答在给定的输入上出错：{value['message']}",
            )
        if value.get("too_large"):
            raise refusal(
                question,
                "the answer is too large (150,000 numbers at most); ask for a summary of it.",
                "答案太大（最多 150,000 个数），请改为考查它的某个汇总量。",
            )
        if value["type"] == "other":
            raise refusal(
                question,
                f"an object of type {value['what']} cannot be compared; ask for the numbers in it.",
                f"无法比较 {value['what']} 类型的值，请改为考查其中的数值。",
            )
        numbers = as_array(value) if value["type"] in ("number", "array") else np.empty(0)
        if numbers.size and np.isnan(numbers).all():
            raise refusal(question, "the solution computes NaN.", "参考解答的结果是 NaN。")


def _mistake(question: Question, key: Key, given: Any, number: int) -> KnownMistake:
    if not (isinstance(given, tuple) and 2 <= len(given) <= 4 and isinstance(given[1], str)):
        raise refusal(
            question,
            "write mistakes=[(wrong value, message), (wrong value, message, credit)].",
            "请写成 mistakes=[(错误答案, 提示语), (错误答案, 提示语, 得分比例)]。",
        )
    mistake = Mistake(*given)
    if not 0 <= mistake.credit <= 1:
        raise refusal(
            question,
            "a mistake's credit is a share of the points, from 0 to 1.",
            "常见错误的 credit 是得分比例，须在 0 到 1 之间。",
        )
    return {
        "name": mistake.name or f"known-{number}",
        "value": capture(mistake.value, key["kind"], key["inputs"]),
        "message": mistake.message,
        "credit": float(mistake.credit),
    }


def _notes(key: Key) -> list[str]:
    """What the teacher should know about how this question will be marked."""
    notes = []
    expected = key["expected"]
    if key["kind"] == "text" and expected in key.get("also", []):
        notes.append(
            say(
                "Any other wording is left for you to mark. "
                'List choices=, or pass kind="word" if every other word is wrong.',
                "其他写法都将留给你评分。"
                '可用 choices= 列出选项；若别的词都算错，请传入 kind="word"。',
            )
        )
    names = [item["value"] for item in expected.get("items", []) if item["type"] == "text"]
    if key["kind"] == "list" and len(set(names)) == len(names) > 1:
        notes.append(
            say(
                "The same names in another order are left for you to mark. "
                "If the order does not matter, make your answer a set.",
                "名称相同而顺序不同的答案将留给你评分。如果顺序无关紧要，请把参考答案写成集合。",
            )
        )
    if key["se"] and expected["type"] in ("number", "array"):
        size = np.abs(as_array(expected))
        if ((size > 0) & (size < STANDARD_ERRORS * as_array(key["se"]))).any():
            notes.append(
                say(
                    "Zero is within four standard errors of the target. Ask for more repetitions.",
                    "0 也在真值的 4 倍标准误之内。请增加模拟次数。",
                )
            )
    for mistake in key["mistakes"]:
        if mark(key, mistake["value"]).mistake != mistake["name"]:
            notes.append(
                say(
                    f"With these numbers, the mistake {mistake['name']} cannot be told "
                    f"from another answer.",
                    f"在这组数据下，常见错误 {mistake['name']} 无法与其他答案区分。",
                )
            )
    return notes
