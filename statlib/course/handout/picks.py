"""Answers with too few digits to search for: choices, true or false, counts and reasons."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from statlib.course.answers.records import Key
from statlib.course.answers.values import describe, leaves
from statlib.course.handout.passages import Passage

EMPHASIS = re.compile(
    r"\[x\]|[✓✔✅☑←]|\*\*|<(b|u|mark|font|strong)\b|[*√]$|(correct|正确)[)）]", re.I
)
EXPECTS = re.compile(r"\bexpected\b|应为", re.I)
REASON = re.compile(r"\b(because|due to|therefore)\b|因为|由于|因此|所以", re.I)
UNFINISHED = re.compile(r"[?？…]|\.\.\.|___|\b(your?|explain|why|we)\b|请|我们", re.I)
DECORATION = re.compile(r"\[[ x]\]|<[^<>]*>", re.I)


def singled_out(
    lines: Sequence[Passage], keys: Mapping[str, Key], asked: Mapping[str, int]
) -> Iterator[tuple[Passage, str]]:
    """The lines that point to such an answer. `asked` has the cell of each question."""
    for name in (name for name in keys if name in asked):
        above = max((cell for cell in asked.values() if cell < asked[name]), default=-1)
        prompt = [line for line in lines if above < line.cell < asked[name]]
        notes = [line for line in lines if line.cell == asked[name] and line.kind != "code"]
        notes += [p for p in lines if p.kind == "comment" and re.search(rf"\b{name} is\b", p.text)]
        notes += [p for p in lines if 0 <= p.cell - asked[name] < 2 and EXPECTS.search(p.text)]
        if (key := keys[name])["kind"] == "text":
            yield from ((line, name) for line in _reasons(lines, asked[name]))
        if len(_right(key)) <= max(len(key["choices"]), 1):
            yield from ((line, name) for line in [*_stressed(prompt, key), *_jotted(notes, key)])
    yield from _answer_key(lines, keys)


def _right(key: Key) -> list[str]:
    return [describe(leaf).lower() for leaf in leaves(key["expected"])]


def _stressed(prompt: Sequence[Passage], key: Key) -> list[Passage]:
    """The options that are ticked or in bold, if they are just the right ones; a filled blank."""
    stressed = {
        option.lower(): line
        for option in key["choices"]
        for line in prompt
        if re.match(
            rf"\W*{re.escape(option)}\**([.)、．）:：]|\W*$)", DECORATION.sub("", line.text), re.I
        )
        if EMPHASIS.search(line.text.rstrip())
    }
    letters = re.escape("".join(_right(key)).upper())
    filled = rf"[(（]\s+{letters}\s+[)）]|[是为][(（]{letters}[)）]"
    filled += rf"|[?？。]\s*[(（\[【](?i:{letters})[)）\]】]\W*$"
    found = [line for line in prompt if key["choices"] and re.search(filled, line.text)]
    return found + ([*stressed.values()] if stressed.keys() == set(_right(key)) else [])


def _reasons(lines: Sequence[Passage], cell: int) -> list[Passage]:
    """A finished explanation in a written question's cell, or in a bare paragraph below it."""
    own = [line for line in lines if line.cell == cell and line.kind != "hint"]
    last = max((line.line for line in own if line.kind == "code"), default=0)
    own = [line for line in own if line.kind == "code" or line.line > last]  # others explain code
    below = [line for line in lines if line.cell == cell + 1 and line.kind == "prose"]
    if any(UNFINISHED.search(line.text) or re.search("^#|`", line.text) for line in below):
        below = []  # the next prompt
    return [p for p in own + below if REASON.search(p.text) and not UNFINISHED.search(p.text)]


def _jotted(notes: Sequence[Passage], key: Key) -> Iterator[Passage]:
    """The comments and hints that state the answer, and name no other option."""
    right = _right(key)
    options = ["True", "False"] if key["kind"] == "truth" else key["choices"]
    others = "|".join(re.escape(option) for option in options if option.lower() not in right)
    own = r"[\W和]*(?:and )?".join(map(re.escape, right)) or "(?!)"
    note = (
        rf"^\W*{own}( is\b|\W*(because|since|因为)|\s*[,，—](?!\s*\w\b))"
        rf"|[#:：=>][\s\"'(\[]*{own}\W*$"
        rf"|(\bis|\bbe|\bexpected\W*|应为\W*|是|选)[\s\"'(]*{own}[\"')]*([,.;，。；](?!\d)|\W*$)"
    )
    for line in notes:
        lists_options = others and re.search(
            rf"(\bor|[,/、或]|还是)\W*({others})\W*$", line.text, re.I
        )
        if re.search(note, line.text, re.I) and not lists_options:
            yield line


def _answer_key(lines: Sequence[Passage], keys: Mapping[str, Key]) -> Iterator[tuple[Passage, str]]:
    """The right letters of three questions or more, in their order."""
    picks = {name: "".join(_right(key)) for name, key in keys.items() if key["choices"]}
    letters = "".join(pick for name, pick in picks.items() if len(keys[name]["choices"][0]) == 1)
    if len(picks) < 3 or letters in "abcdefgh" or not letters.isalpha():
        return
    apart = r"[\W\d_q第题]+".join(letters)
    together = r"[\W\d_Q第题]*".join(letters.upper())
    run = re.compile(rf"(?<![A-Za-z])((?i:{apart})|{together})(?![A-Za-z])")
    for _, group in groupby((line for line in lines if line.kind != "code"), lambda p: p.cell):
        cell = list(group)
        text = "\n".join(line.text.replace("\n", " ") for line in cell)
        if found := run.search(text):
            yield cell[text.count("\n", 0, found.start())], ", ".join(picks)
