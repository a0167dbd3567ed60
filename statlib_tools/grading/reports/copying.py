"""Signs that work may have been shared. They are leads for the teacher, and change no mark."""

import keyword
import math
import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from functools import lru_cache
from itertools import combinations

from statlib_tools.grading.marks.gradebook import Gradebook
from statlib_tools.grading.messages import Marks

TOKEN = re.compile(r"\.?[^\W\d]\w*|\d[\d.]*|\S")
SET_UP = re.compile(r"\.question\(|Assignment\(|\.unseal\(|^\s*(import|from) ")
RUN = 10  # tokens in a run that two notebooks must share
LEAST_SHARED = 25  # rare runs
LEAST_SHARE = 0.7  # of the shorter notebook's rare runs
MOST_CODE = 50_000  # characters compared
COINCIDENCE = 0.01  # the chance of a false lead that is accepted for one student


def runs_in(code: str) -> set[int]:
    """Runs of tokens, blind to comments, layout and the names of variables."""
    tokens = [
        "name" if token.isidentifier() and not keyword.iskeyword(token) else token
        for token in TOKEN.findall(re.sub(r"#.*", "", code[:MOST_CODE]))
    ]
    return {hash(tuple(tokens[i : i + RUN])) for i in range(len(tokens) - RUN + 1)}


@lru_cache(maxsize=1)  # the report is written again with each mark that the teacher gives
def similar_code(book: Gradebook) -> list[tuple[str, str, float]]:
    """Pairs who share most of their rare code. Short answers are alike for good reason."""
    teachers = "\n".join(book.course.code)
    given_lines, given_runs = {line.strip() for line in teachers.splitlines()}, runs_in(teachers)
    handed_in = sorted(student for student, row in book.rows.items() if row.result)
    writers = defaultdict(list)
    for student in handed_in:
        lines = book.rows[student].code.splitlines()
        own = [x for x in lines if x.strip() not in given_lines and not SET_UP.search(x)]
        for run in runs_in("\n".join(own)) - given_runs:
            writers[run].append(student)
    common = min(max(4, len(handed_in) // 10), 20)
    rare = Counter(tuple(names) for names in writers.values() if len(names) <= common)
    size: Counter[str] = Counter()
    shared: Counter[tuple[str, str]] = Counter()
    for names, count in rare.items():
        size.update(dict.fromkeys(names, count))
        shared.update(dict.fromkeys(combinations(names, 2), count))
    pairs = [
        (a, b, count / min(size[a], size[b]))
        for (a, b), count in shared.items()
        if count >= LEAST_SHARED
    ]
    return sorted((p for p in pairs if p[2] >= LEAST_SHARE), key=lambda p: (-p[2], p))


@lru_cache(maxsize=1)
def borrowed(book: Gradebook) -> list[tuple[str, str, list[str]]]:
    marks = {s: row.result.marks for s, row in book.rows.items() if row.result and row.result.marks}
    return borrowed_answers(marks) if book.course.variants else []


def rounding(number: float) -> float:
    """How far from a number the value that was rounded to it may lie.

    >>> rounding(12.5), rounding(3)
    (0.05, 0.5)
    """
    decimals = next((d for d in range(16) if round(number, d) == number), 16)
    return max(0.5 / 10**decimals, 1e-7 * abs(number))


def borrowed_answers(marks: dict[str, Marks]) -> list[tuple[str, str, list[str]]]:
    """Wrong answers that are right for another student: who, whose, and in which questions.

    In a large class a rounded number is bound to be somebody's, so a match is reported only if
    it, or several between the same two students, would hardly happen by chance.
    """
    chances: dict[tuple[str, str], dict[str, float]] = defaultdict(dict)
    for question in {question for given in marks.values() for question in given}:
        marked = {s: m[question] for s, m in marks.items() if m[question].get("expected")}
        keys = sorted((mark["expected"], student) for student, mark in marked.items())
        firsts = [expected[0] for expected, _ in keys]
        if not firsts or not (spread := firsts[-1 - len(firsts) // 10] - firsts[len(firsts) // 10]):
            continue
        for student, mark in marked.items():
            if mark["status"] == "right" or not (numbers := mark["numbers"]):
                continue
            width = rounding(numbers[0])
            if (chance := 2 * width / spread) > 0.1:
                continue
            near = slice(
                bisect_left(firsts, numbers[0] - width), bisect_right(firsts, numbers[0] + width)
            )
            for expected, owner in keys[near]:
                if agree(numbers, expected) and not agree(numbers, mark["expected"]):
                    chances[student, owner][question] = chance ** len(set(numbers))
    return sorted(
        (student, owner, sorted(found))
        for (student, owner), found in chances.items()
        if len(marks) * math.prod(found.values()) < COINCIDENCE
    )


def agree(typed: list[float], exact: list[float]) -> bool:
    pairs = zip(typed, exact, strict=False)
    return len(typed) == len(exact) and all(abs(a - b) <= rounding(a) for a, b in pairs)
