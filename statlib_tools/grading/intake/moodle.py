"""Moodle's grading worksheet, known by its shape, since its headings are in the site's language.

Its columns are: "Participant 12", the name, the site's identity fields, the status, any group,
the grade, its maximum or scale, and later the time of the last grade.
"""

import re
from dataclasses import dataclass

from statlib.text import HAN

PARTICIPANT = re.compile(r"(\D{5,}|\D*[^\x00-\x7f]\D*)(\d+)")
AMOUNT = re.compile(r"\d+([.,]\d+)?")
DATE = re.compile(r"'?-|.*(?<!\d)\d{4}(?!\d).*\d[:.]\d\d.*")  # "-" if there is none yet
# A status reads "state - remark - remark". Of the remarks on work that was handed in, only
# lateness is a length of time; of the states, only a draft ends in brackets: "(not submitted)".
DURATION = re.compile(rf"(?!.*\d{{4}}).*\d(\s+[^\W\d]|[{HAN}])")
DRAFT = re.compile(r"[^\d(（]+[(（][^\d)）]+[)）]")
STATUS = ("status", "状态", "狀態")
LEAST_COLUMNS = 6


@dataclass(frozen=True)
class Worksheet:
    """Where its columns are, from 0."""

    grade: int | None  # None if no maximum or scale stands beside it
    modified: int | None  # the time of the last grade
    identity: list[int]  # the name first; none if marking is anonymous
    status: list[int]  # one column if its heading is known; else all that it could be
    group: list[int]  # likewise


def worksheet(titles: list[str], body: list[list[str]], certain: bool) -> Worksheet | None:
    """The layout, if these students' rows are a worksheet's. With `certain`, a heading says so."""
    columns = [["".join(row[i : i + 1]).strip() for row in body] for i in range(len(titles))]
    if not body:
        return None
    participants = [PARTICIPANT.fullmatch(cell) for cell in columns[0]]
    if not all(participants) or len({found[1] for found in participants if found}) > 1:
        return None

    def is_limit(i: int) -> bool:
        """The same maximum or scale in every row, after grades and before something else."""
        limit, grades = columns[i][0], filter(None, columns[i - 1])
        is_maximum = AMOUNT.fullmatch(limit) and all(map(AMOUNT.fullmatch, grades))
        is_scale = "\n" in limit and all(grade in limit for grade in grades)
        return len(set(columns[i])) == 1 and bool(is_maximum or is_scale)

    dates = [i for i, column in enumerate(columns) if all(map(DATE.fullmatch, column))]
    limits = [i for i in range(3, len(titles)) if is_limit(i)]
    if not certain and not (limits and len(titles) >= LEAST_COLUMNS):
        return None
    # Text after the dates is the students' or the teacher's, and may look like anything.
    limits = [i for i in limits if i < max(dates, default=len(titles))] or limits
    grade = limits[-1] - 1 if limits else None
    before = range(1, grade or len(titles))
    modified = max((i for i in dates if i > (grade or 0)), default=None)
    if status := [i for i in before if titles[i] in STATUS][:1]:
        identity = list(range(1, status[0]))
        return Worksheet(grade, modified, identity, status, list(before[status[0] :]))
    addresses = [i for i in before if any("@" in cell for cell in columns[i])]
    identity = list(range(1, max(addresses, default=min(len(before) - 1, 1)) + 1))
    rest = list(before[len(identity) :])
    return Worksheet(grade, modified, identity, rest, rest)


def is_late(status: str) -> bool:
    """
    >>> [is_late(s) for s in ("Abgegeben - 2 Stunden später", "已提交 - 迟2 小时", "Submitted")]
    [True, True, False]
    """
    return any(map(DURATION.match, status.split(" - ")[1:]))


def is_draft(status: str) -> bool:
    return bool(DRAFT.fullmatch(status.split(" - ")[0].rstrip(" -")))
