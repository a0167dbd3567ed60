"""What the marking page shows: the held answers by cause, or one question for the whole class."""

import math
import secrets
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypedDict

from statlib.text import say
from statlib_tools.grading.marks.decisions import SHARES, Typed, worth
from statlib_tools.grading.marks.gradebook import Gradebook
from statlib_tools.grading.marks.history import signature
from statlib_tools.grading.marks.rows import Row
from statlib_tools.grading.reports import pages, safe_html
from statlib_tools.grading.reports.sheets import number

PER_PAGE = 50
MOST_REUSABLE = 12


class Reusable(TypedDict):
    points: str
    comment: str
    label: str  # HTML


class Card(TypedDict, total=False):
    """What came of one mark, and how that answer stands."""

    outcome: str  # as from `Teacher.save`
    version: str
    points: str
    comment: str
    verdict: str
    score: str  # HTML
    signature: str


class Reply(TypedDict):
    cards: list[Card]
    waiting: dict[str, int]
    bank: list[Reusable]
    trouble: str  # in writing the files


def waiting(book: Gradebook) -> dict[str, int]:
    """How many answers wait, by question; under "", how many of them are held."""
    held = sum(map(len, book.held().values()))
    return {"": held} | {question: len(book.pending(question)) for question in book.questions}


def whole(book: Gradebook, row: Row) -> Row:
    """With the cells and pictures that the gradebook leaves on disk."""
    with suppress(FileNotFoundError):
        return replace(row, result=book.store.result(row.student))
    return replace(row, result=None)


def page(book: Gradebook, query: dict[str, str]) -> str:
    left = waiting(book)
    groups = book.held(settled=True)
    shared = {
        "book": book,
        "left": left,
        "any_held": bool(groups),
        "signature": signature,
        "nonce": secrets.token_urlsafe(12),
    }
    if "held" in query or (left[""] and "question" not in query):
        return pages.render(
            "held.html",
            question="",
            groups=groups,
            whole=lambda row: whole(book, row),
            decisions=lambda row, q: {d: number(worth(row, q, d)) for d in ("suggested", *SHARES)},
            **shared,
        )
    first = next((question for question in book.questions if left[question]), None)
    question = query.get("question") or first or next(iter(book.questions))
    # An order that marking does not change, so that nobody slips between two pages.
    rows = sorted(book.rows.values(), key=lambda r: r.computed(question).get("status") != "pending")
    here = max(int(query.get("page", 1)), 1)
    return pages.render(
        "question.html",
        question=question,
        bank=reusable(book, question),
        rows=(whole(book, row) for row in rows[(here - 1) * PER_PAGE : here * PER_PAGE]),
        page=here,
        pages=math.ceil(len(rows) / PER_PAGE),
        following=next((q for q in book.questions if left[q] and q != question), None),
        **shared,
    )


def reply(book: Gradebook, marks: list[Typed], outcomes: list[str], trouble: str) -> Reply:
    parts: Any = pages.TEMPLATES.get_template("parts.html").module
    cards, bank = [], []
    for typed, outcome in zip(marks, outcomes, strict=True):
        card = Card(outcome=outcome)
        if outcome != "new-answer":
            row, question = book.rows[typed.student], typed.question
            card |= Card(
                version=row.version(question),
                points=number(row.given_points(question)),
                comment=row.comment(question),
                verdict=row.verdict(question),
                score=parts.score(row, question),
                signature=signature(row.latest[question][-1]) if question in row.latest else "",
            )
        cards.append(card)
    if marks and marks[0].question in book.questions:
        bank = reusable(book, marks[0].question)
    return Reply(cards=cards, waiting=waiting(book), bank=bank, trouble=trouble)


def reusable(book: Gradebook, question: str) -> list[Reusable]:
    """Full marks, none, and the comments already given on this question, with their points."""
    rows = [row for row in book.rows.values() if row.comment(question)]
    used = Counter((row.given_points(question), row.comment(question)) for row in rows)
    commonest = [pair for pair, _ in used.most_common(MOST_REUSABLE)]
    return [
        Reusable(
            points=number(points),
            comment=comment,
            label=(number(points) or say("comment", "评语"))
            + (f" · {safe_html.prose(comment)}" if comment else ""),
        )
        for points, comment in [(book.questions[question]["points"], ""), (0, ""), *commonest]
    ]
