"""A right value that is not in the asked variable: in another, in an output, or in Markdown."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from statlib.course.answers.records import Answer, Key, Mark, Page, Value
from statlib.course.answers.traces import DISPLAYED
from statlib.course.answers.values import as_array, describe
from statlib.course.marking.held import held
from statlib.course.marking.mark import mark
from statlib.course.marking.readings import NUMBER, from_numbers, numbers_in
from statlib.course.notebook.forbidden import folded
from statlib.course.notebook.work import Work
from statlib.text import say

MISPLACED = ("other-name", "printed", "in-markdown", "not-python")
UNLIKELY = 0.01  # a match that chance would give less often than this counts wherever it is
FEW = 10  # among so few numbers in the question's own exercise, any match counts
CLOSE = 0.05  # a value further off than this share is not worth marking


class Found(NamedTuple):
    cause: str
    where: str  # the variable, or the text that holds the value
    value: Value | None  # None if only a person can read it


def chance(numbers: np.ndarray, among: int = 1) -> float:
    """Roughly how often unrelated work would give these numbers, to the digits that they have.

    >>> chance(np.array([7.0])), chance(np.array([0.125]), among=20)
    (0.1, 0.02)
    """
    distinct = np.unique(np.abs(numbers[np.isfinite(numbers)]))[-20:]
    digits = [len(f"{x:.11e}".partition("e")[0].replace(".", "").strip("0")) for x in distinct]
    return float(np.prod([min(1, among / 10**count) for count in digits]))


def search(
    key: Key, work: Work, pages: Sequence[Page], taken: Mapping[str, Answer]
) -> tuple[Mark, Value | None] | None:
    """The held mark, and the value that was seen. `taken` are the other questions' answers."""
    best: tuple[Found, float | None] | None = None
    for found in _candidates(key, work, pages, taken):
        share = None
        if found.value:
            given = mark(key, found.value)
            points = given.suggested if given.points is None else given.points
            share = 1.0 if given.status == "right" else (points or 0) / (key["points"] or 1)
            if not share or given.status == "partial" and given.mistake == "entries":
                continue
            if key["se"] is not None and not _same(found.where, key["name"]):
                share = None  # a simulation's margin is wide enough to take in other numbers
        if not best or (share or 0) > (best[1] or 0):
            best = found, share
        if share == 1:
            break
    if not best:
        return _misspelt(key, work, pages)
    found, share = best
    message, seen = _worded(found, key["name"], share == 1)
    return held(found.cause, key["points"], message, seen=seen, share=share), found.value


def _misspelt(key: Key, work: Work, pages: Sequence[Page]) -> tuple[Mark, Value] | None:
    """A wrong value under the name in other letters. It earns nothing, but may be built on."""
    name = key["name"]
    for line in reversed(work.lines):
        if line.cell in work.exercises.get(name, [line.cell]) and work.is_own(line):
            for variable, value in pages[line.cell].get("variables", []):
                if variable in line.sets - {name} and _same(variable, name):
                    given = mark(key, value)
                    seen = say(
                        f"`{variable}` was read as `{name}`", f"把 `{variable}` 当作 `{name}`"
                    )
                    message = seen + say(". ", "。") + given.message
                    if given.status == "wrong":
                        return replace(given, message=message, seen=seen), value
                    share = given.suggested if given.points is None else given.points
                    waiting = held("other-name", key["points"], message, seen=seen)
                    return replace(waiting, suggested=share), value
    return None


def _candidates(
    key: Key, work: Work, pages: Sequence[Page], taken: Mapping[str, Answer]
) -> Iterator[Found]:
    name, expected = key["name"], key["expected"]
    here, wanted = work.exercise(name), numbers_in(expected)
    numeric = expected["type"] in ("number", "array", "table", "list") and wanted.size > 0
    numeric = numeric and key["kind"] not in ("choice", "word", "open")
    own = [line for line in work.lines if work.is_own(line)]
    # A variable or an output that serves another answer is no attempt at this one.
    serving = {used for other in taken for used in work.uses(other)}
    repeated = any(np.array_equal(numbers_in(answer), wanted) for answer in taken.values())
    for index in sorted(range(len(pages)), key=lambda index: index not in here):
        page, lines = pages[index], [line for line in own if line.cell == index]
        shows = any(line.reads & {"print", "display"} or not line.sets for line in lines)
        for variable, value in page.get("variables", []):
            displayed = variable == DISPLAYED
            is_own = shows if displayed else any(variable in line.sets for line in lines)
            answers = variable == name or variable in taken and index in work.exercise(variable)
            if not is_own or answers or displayed and repeated and wanted.size:
                continue
            numbers = numbers_in(value)
            if numeric and _nearest(wanted, numbers, key) is None:
                continue
            telling = (numeric or value["type"] == "function") and chance(numbers) < UNLIKELY
            if telling or index in here and variable not in serving or _same(variable, name):
                yield Found("printed" if displayed else "other-name", variable, value)
        if index in here:
            yield from _as_typed(key, page.get("code", ""))
        texts = {"printed": page.get("printed", "") * shows, "in-markdown": page.get("prose", "")}
        for cause, text in texts.items():
            text = unicodedata.normalize("NFKC", text).replace("−", "-").strip()
            if text and numeric and not repeated:
                yield from _in_text(key, cause, text, index in here)
            elif text and not numeric and index in here:
                yield from _in_words(key, cause, text)


def _same(variable: str, name: str) -> bool:
    return folded(variable) == folded(name)


def _as_typed(key: Key, code: str) -> Iterator[Found]:
    """An assignment that is right as words but not as Python, such as `[a, c]` or `35%`."""
    for typed in re.findall(rf"(?m)^{key['name']} *=([^#\n]+)", code)[-1:]:
        value: Value = {"type": "text", "value": typed.strip()}
        if mark(key, value).status == "right":
            yield Found("not-python", typed.strip()[:80], value)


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
    sharp = key["se"] is None and chance(near, len(typed)) < UNLIKELY
    if sharp or here and len(typed) <= FEW * wanted.size:
        value = _refilled(key["expected"], iter(near))
        yield Found(cause, describe(value, 80), value)


def _in_words(key: Key, cause: str, text: str) -> Iterator[Found]:
    """A choice, a word or a formula. Prose in place of one is an attempt that we cannot judge."""
    last = text.split("\n")[-1]
    if key["kind"] in ("choice", "word"):
        yield Found(cause, last[:80], {"type": "text", "value": last})
    if cause == "printed" and describe(key["expected"]) in re.split(r"\n|[=:] ", text):
        yield Found(cause, describe(key["expected"], 80), key["expected"])
    if cause == "in-markdown":
        yield Found(cause, " ".join(text.split())[:80], None)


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


def _worded(found: Found, name: str, right: bool) -> tuple[str, str]:
    """For the student, and for the teacher."""
    where = found.where.replace("`", "")
    if where == DISPLAYED:
        where = describe(found.value, 80)
    en, zh = ("the right value", "正确的值") if right else ("what may be the answer", "疑似答案")
    seen = {
        "other-name": say(f"`{where}` holds {en}", f"`{where}` 中存有{zh}"),
        "printed": say(f"The output shows {en} (`{where}`)", f"输出中有{zh}（`{where}`）"),
        "in-markdown": say(f"The text gives {en} (`{where}`)", f"文字中写有{zh}（`{where}`）"),
        "not-python": say(f"The code gives {en} (`{where}`)", f"代码中写有{zh}（`{where}`）"),
    }[found.cause]
    asks = say(f", but the question asks for `{name}`.", f"，但本题要求把答案存入 `{name}`。")
    if found.cause == "not-python":
        asks = say(
            f", but that line leaves no value in `{name}`.", f"，但这一行未能给 `{name}` 赋值。"
        )
    return seen + asks, seen
