"""A right value that is not in the asked variable: in another, in an output, or in Markdown."""

import ast
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from statlib.course.answers.records import Answer, Key, Mark, Page, Value
from statlib.course.answers.traces import DISPLAYED
from statlib.course.answers.values import as_array, describe
from statlib.course.marking.held import held
from statlib.course.marking.mark import mark
from statlib.course.marking.readings import NUMBER, from_numbers, in_ascii, numbers_in
from statlib.course.notebook.forbidden import folded
from statlib.course.notebook.work import Work
from statlib.text import say

MISPLACED = ("other-name", "printed", "in-markdown")
UNLIKELY = 0.01  # a match that chance would give less often than this counts wherever it is
FEW = 10  # among so few numbers in the question's own exercise, any match counts
CLOSE = 0.05  # a value further off than this share is not worth marking
FEWEST_RUNS = 100  # a smaller number in a simulation is more likely a sample size or a constant


class Found(NamedTuple):
    cause: str
    where: str  # the variable, or the text that holds the value
    value: Value


def chance(numbers: np.ndarray, among: int = 1) -> float:
    """Roughly how often unrelated work would give these numbers, to the digits that they have.

    >>> chance(np.array([7.0])), chance(np.array([0.125]), among=20)
    (0.1, 0.02)
    """
    distinct = np.unique(np.abs(numbers[np.isfinite(numbers)]))[-20:]
    digits = [len(f"{x:.11e}".partition("e")[0].replace(".", "").strip("0")) for x in distinct]
    return float(np.prod([min(1, among / 10**count) for count in digits]))


def _is_telling(key: Key, near: np.ndarray, among: int) -> bool:
    """Whether chance would seldom give this match. Of a near miss, only digits that agree count."""
    if chance(near, among) >= UNLIKELY:
        return False
    if mark(key, _refilled(key["expected"], iter(near))).mistake not in ("near-miss", "few-runs"):
        return True
    agreed = map(_digits_shared, near, numbers_in(key["expected"]))
    return chance(np.fromiter(agreed, float), among) < UNLIKELY


def _digits_shared(a: float, b: float) -> float:
    """The longest rounding that two numbers have in common, or 0.

    >>> _digits_shared(2.0129, 2.0026), _digits_shared(4.7661, 4.7672)
    (2.0, 4.77)
    """
    shared = (f"{a:.{d}g}" for d in range(12, 0, -1) if f"{a:.{d}g}" == f"{b:.{d}g}")
    return float(next(shared, 0))


def search(
    key: Key, work: Work, pages: Sequence[Page], taken: Mapping[str, Answer]
) -> tuple[Mark, Value] | None:
    """The held mark, and the value that was seen. `taken` are the other questions' answers."""
    best, most = None, 0.0
    for found in _candidates(key, work, pages, taken):
        given = mark(key, found.value)
        points = given.suggested if given.points is None else given.points
        share = 1.0 if given.status == "right" else (points or 0) / (key["points"] or 1)
        if share > most and given.mistake != "entries":
            best, most = found, share
        if most == 1:
            break
    if not best:
        return None
    name, seen = key["name"], _worded(best, most == 1)
    asks = say(f", but the question asks for `{name}`.", f"，但本题要求把答案存入 `{name}`。")
    # A simulation's margin is wide enough to take in other numbers.
    suggested = most if key["se"] is None else None
    return held(best.cause, key["points"], seen + asks, seen=seen, share=suggested), best.value


def right_elsewhere(key: Key, work: Work, pages: Sequence[Page]) -> str:
    """What shows that a student whose answer is wrong had the right value too, if anything."""
    name = key["name"]
    for variable, value in (pair for page in pages for pair in page.get("assigned", [])):
        if variable == name and mark(key, value).status == "right":
            return say(
                f"`{name}` is given the right value at another point",
                f"`{name}` 在别处曾被赋予正确的值",
            )
    for found in _in_texts(key, work, pages, sorted(work.exercise(name))):
        telling = key["se"] is None and chance(numbers_in(found.value)) < UNLIKELY
        if telling and mark(key, found.value).status == "right":
            return _worded(found, right=True)
    return ""


@np.errstate(all="ignore")
def right_per_run(key: Key, answer: Answer, work: Work, pages: Sequence[Page]) -> str:
    """What shows that a simulation gives a total where a mean is asked for, or the reverse."""
    if key["se"] is None:
        return ""
    numbers = numbers_in(answer)

    def scaled(factor: float) -> Mark:
        return mark(key, _refilled(answer, iter(numbers * factor)))

    # Where the margin includes 0, any number would be right once divided; a count is still whole.
    zero = scaled(0)
    divisible = zero.status != "right" and zero.mistake != "wide-margin" or not (numbers % 1).any()
    for runs in _run_counts(key["name"], numbers, work, pages):
        if divisible and scaled(1 / runs).status == "right":
            return say(f"This would be right if divided by {runs}", f"结果除以 {runs} 后才正确")
        if scaled(runs).status == "right":
            return say(f"This would be right if multiplied by {runs}", f"结果乘以 {runs} 后才正确")
    return ""


def _run_counts(name: str, result: np.ndarray, work: Work, pages: Sequence[Page]) -> list[int]:
    """The large whole numbers that this answer's code has, typed or in a variable.

    Typed ones come first, since a loop's last index is a variable too.
    """
    lines = work.behind(name)
    numbers = [_typed(part) for line in lines for part in ast.walk(line.node)]
    used = work.uses(name) - {name}
    for line in lines:
        for variable, value in pages[line.cell].get("variables", []):
            if variable in line.sets & used and value["type"] == "number":
                # A copy of the result would divide it to 1, which may pass for a share.
                numbers += [x for x in numbers_in(value) if x not in result]
    return [*dict.fromkeys(int(x) for x in numbers if FEWEST_RUNS <= x < 1e12 and x % 1 == 0)]


def _typed(node: ast.AST) -> float:
    """The value of a number such as `2 * 10**4`, and NaN for any other code."""
    match node:
        case ast.Constant(int(number) | float(number)) if number < 1e12:
            return float(number)
        case ast.BinOp(left, ast.Mult(), right):
            return _typed(left) * _typed(right)
        case ast.BinOp(left, ast.Pow(), right):
            return float(np.power(_typed(left), _typed(right)))
    return np.nan


def _is_numeric(key: Key) -> bool:
    expected = key["expected"]
    numeric = expected["type"] in ("number", "array", "table", "list") and numbers_in(expected).size
    return bool(numeric) and key["kind"] not in ("choice", "word", "open")


def _shows(work: Work, cell: int) -> bool:
    """Whether a cell's output may be the student's own."""
    own = (line for line in work.lines if line.cell == cell and work.is_own(line))
    return any(line.reads & {"print", "display"} or not line.sets for line in own)


def _candidates(
    key: Key, work: Work, pages: Sequence[Page], taken: Mapping[str, Answer]
) -> Iterator[Found]:
    name, numeric = key["name"], _is_numeric(key)
    here, wanted = work.exercise(name), numbers_in(key["expected"])
    own = [line for line in work.lines if work.is_own(line)]
    # A variable or an output that serves another answer is no attempt at this one.
    serving = {used for other in taken for used in work.uses(other)}
    repeated = any(np.array_equal(numbers_in(answer), wanted) for answer in taken.values())
    for index in sorted(range(len(pages)), key=lambda index: index not in here):
        page, lines = pages[index], [line for line in own if line.cell == index]
        for variable, value in page.get("variables", []):
            displayed = variable == DISPLAYED
            is_own = (
                _shows(work, index) if displayed else any(variable in line.sets for line in lines)
            )
            answers = variable == name or variable in taken and index in work.exercise(variable)
            if not is_own or answers or displayed and repeated and wanted.size:
                continue
            numbers = numbers_in(value)
            if (near := _nearest(wanted, numbers, key) if numeric else numbers) is None:
                continue
            if not numeric:
                telling = value["type"] == "function" and chance(numbers) < UNLIKELY
            elif key["se"] is not None and variable in serving:
                telling = False  # a simulation's margin takes in other work by chance
            else:
                telling = _is_telling(key, near, max(1, numbers.size // near.size))
            alike = folded(variable) == folded(name)
            if telling or alike or index in here and variable not in serving:
                yield Found("printed" if displayed else "other-name", variable, value)
        if not (numeric and repeated):
            yield from _in_texts(key, work, pages, [index])


def _in_texts(key: Key, work: Work, pages: Sequence[Page], cells: list[int]) -> Iterator[Found]:
    here = work.exercise(key["name"])
    for cell in cells:
        printed = pages[cell].get("printed", "") if _shows(work, cell) else ""
        for cause, text in (("printed", printed), ("in-markdown", pages[cell].get("prose", ""))):
            if text and _is_numeric(key):
                yield from _in_text(key, cause, in_ascii(text), cell in here)
            elif text and cell in here:
                yield from _in_words(key, cause, in_ascii(text))


def _in_text(key: Key, cause: str, text: str, here: bool) -> Iterator[Found]:
    text = re.sub(r"attachment:\w+", "", text)
    typed = re.findall(rf"(?<![A-Za-z_\d.])({NUMBER})\s*(\\?%)?", text)
    numbers = [float(number.replace(",", "")) for number, _ in typed]
    numbers += [x / 100 for x, (_, percent) in zip(numbers, typed, strict=False) if percent]
    fractions = re.findall(r"(-?\d+)(?: ?/ ?|\}\{)([1-9]\d*)", text)
    numbers += [float(top) / float(bottom) for top, bottom in fractions]
    wanted = numbers_in(key["expected"])
    if (near := _nearest(wanted, np.array(numbers), key)) is None:
        return
    sharp = key["se"] is None and _is_telling(key, near, len(typed))
    if sharp or here and len(typed) <= FEW * wanted.size:
        value = _refilled(key["expected"], iter(near))
        yield Found(cause, describe(value, 80), value)


def _in_words(key: Key, cause: str, text: str) -> Iterator[Found]:
    """A choice, a word or a formula."""
    last = text.split("\n")[-1]
    if key["kind"] in ("choice", "word"):
        yield Found(cause, last[:80], {"type": "text", "value": last})
    if cause == "printed" and describe(key["expected"]) in re.split(r"\n|[=:] ", text):
        yield Found(cause, describe(key["expected"], 80), key["expected"])


def _nearest(wanted: np.ndarray, numbers: np.ndarray, key: Key) -> np.ndarray | None:
    """For each wanted number the nearest of these, unless one of them is far off."""
    numbers = np.sort(numbers[np.isfinite(numbers)])
    if not numbers.size:
        return None
    above = np.searchsorted(numbers, wanted).clip(max=numbers.size - 1)
    low, high = numbers[(above - 1).clip(min=0)], numbers[above]
    near = np.where(np.abs(wanted - low) < np.abs(wanted - high), low, high)
    near = np.where(np.isfinite(wanted), near, wanted)
    # Where the key has a margin of its own, other answers or known mistakes, marking decides.
    loose = any(key.get(rule) for rule in ("se", "atol", "decimals", "also"))
    close = np.isclose(near, wanted, rtol=CLOSE, atol=1e-6, equal_nan=True).all()
    return near if close or loose else None


def _refilled(like: Value, numbers: Iterator[float]) -> Value:
    """The expected value's layout, holding these numbers. They come as `numbers_in` gives them."""
    if "fields" in like:
        return like | {"fields": {k: _refilled(v, numbers) for k, v in like["fields"].items()}}
    if "items" in like:
        return like | {"items": [_refilled(item, numbers) for item in like["items"]]}
    own = np.array([next(numbers) for _ in numbers_in(like)])
    if like["type"] not in ("number", "array"):
        return like
    filled = like | from_numbers(own.reshape(as_array(like).shape))
    filled.pop("formula", None)
    return filled


def _worded(found: Found, right: bool) -> str:
    where = found.where.replace("`", "")
    if where == DISPLAYED:
        where = describe(found.value, 80)
    en, zh = ("the right value", "正确的值") if right else ("what may be the answer", "疑似答案")
    return {
        "other-name": say(f"`{where}` holds {en}", f"`{where}` 中存有{zh}"),
        "printed": say(f"The output shows {en} (`{where}`)", f"输出中有{zh}（`{where}`）"),
        "in-markdown": say(f"The text gives {en} (`{where}`)", f"文字中写有{zh}（`{where}`）"),
    }[found.cause]
