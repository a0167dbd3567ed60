"""Answers in words: one word, a list of names, or options chosen from those on offer."""

import re
import unicodedata
from collections.abc import Set
from contextlib import suppress

from statlib.course.answers.records import Value
from statlib.course.answers.values import describe
from statlib.course.marking.faults import Fault, differs, wrong_type
from statlib.course.marking.readings import items_of
from statlib.text import say


def plain(word: str) -> str:
    """A word without the differences of case, width and punctuation that typing brings.

    >>> [plain(word) for word in (" （Ｂ） ", ".5", "0.50", "5.")]
    ['b', '0.5', '0.5', '5.0']
    """
    spaced = " ".join(unicodedata.normalize("NFKC", word).casefold().split())
    bare = spaced.lstrip("( ").rstrip(").。 ") or word
    with suppress(ValueError):
        return str(float(bare)) if len(bare) < 16 else bare
    return bare


def reworded(given: Value, message: str = "", share: float | None = None) -> Fault:
    """Words that a person must read."""
    message = message or say(
        "This wording cannot be checked automatically.", "这种写法无法自动判定。"
    )
    text = describe(given, 80)
    return Fault("wording", message, share, say(f"The answer is `{text}`", f"答案是 `{text}`"))


def compare_word(expected: Value, given: Value) -> Fault | None:
    """The teacher asked for one word: another is wrong, but a phrase around it needs reading."""
    want, got = plain(describe(expected)), plain(describe(given))
    if want == got or [want] == [plain(describe(item)) for item in given.get("items", [])]:
        return None
    if want in got or got in want:
        return reworded(given, share=1 if _opens(got, want) else None)
    return differs() if given["type"] == "text" else wrong_type("word", given)


def _opens(phrase: str, word: str) -> bool:
    """Words that come first may negate it, so only a phrase that begins with it suggests it.

    >>> _opens("reject h0", "reject"), _opens("do not reject", "reject"), _opens("both", "b")
    (True, False, False)
    """
    return bool(re.match(rf"{re.escape(word)}(?![a-z\d])", phrase))


def overlap(wanted: Set[str], picked: Set[str]) -> float:
    """The share that a selection earns: each wrong pick cancels a right one."""
    return max(0, len(picked & wanted) - len(picked - wanted)) / max(len(wanted), 1)


def compare_selections(expected: Value, given: Value) -> Fault | None:
    """Lists or sets of distinct names."""
    want, got = ([plain(describe(item)) for item in items_of(side)] for side in (expected, given))
    if set(want) != set(got):
        message = say(
            "These are not exactly the items asked for.", "所列各项与题目要求的不完全一致。"
        )
        return Fault("entries", message, overlap(set(want), set(got)))
    # A list may be a ranking, even one that happens to be alphabetical.
    if want == got or "set" in (expected["type"], given["type"]):
        return None
    message = say("The items are right, in another order.", "各项都对，但顺序不同。")
    return Fault("order", message, 1, say("The same names in another order", "名称相同，顺序不同"))


def chosen(answer: Value, choices: list[str]) -> set[str] | None:
    """The options picked, or None unless all are on offer. "a, c" and "ac" mean ["a", "c"].

    >>> sorted(chosen({"type": "text", "value": "C, a"}, ["a", "b", "c"]))
    ['a', 'c']
    """
    offered = {plain(choice) for choice in choices}
    letters = all(len(choice) == 1 for choice in choices)
    picked: set[str] = set()
    for item in items_of(answer) if answer["type"] in ("list", "set", "array") else [answer]:
        text = plain(describe(item))
        split = letters and item["type"] == "text"
        pieces = re.findall(r"\w" if split else r"[^,;、\s][^,;、]*", text.removesuffix(".0"))
        picked |= {text} if text in offered or not pieces else set(map(plain, pieces))
    return picked if picked <= offered else None


def not_a_choice(answer: Value, choices: list[str]) -> Fault:
    options = ", ".join(f'"{choice}"' for choice in choices)
    return reworded(answer, say(f"Choose from `{options}`.", f"请从 `{options}` 中选择。"))


def compare_choices(expected: Value, answer: Value, choices: list[str]) -> Fault | None:
    wanted, picked = chosen(expected, choices) or set(), chosen(answer, choices)
    if picked is None:
        phrase = plain(describe(answer))
        # Several options that the phrase mentions leave it open which is meant.
        words = [phrase[word.start() :] for word in re.finditer(r"\b\w", phrase)]
        named = {plain(c) for c in choices if any(_opens(rest, plain(c)) for rest in words)}
        clear = len(named) == 1 and _opens(phrase, min(named))
        return not_a_choice(answer, choices)._replace(
            share=overlap(wanted, named) if clear else None
        )
    if picked == wanted:
        return None
    if len(picked) < len(choices) and (share := overlap(wanted, picked)):
        return Fault("choice", say("That is only partly right.", "只选对了一部分。"), share)
    return Fault("choice", say("That is not the right choice.", "选得不对。"))
