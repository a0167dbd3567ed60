"""The pages that `grade` writes: each student's feedback, and the report on the class."""

import itertools
import statistics
from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from jinja2 import Environment, PackageLoader

from statlib.text import language, say
from statlib_tools.grading import wording
from statlib_tools.grading.marks.gradebook import Gradebook
from statlib_tools.grading.marks.rows import Row
from statlib_tools.grading.marks.store import file_name
from statlib_tools.grading.marks.stored import Result
from statlib_tools.grading.reports import attention, copying, safe_html
from statlib_tools.grading.reports.sheets import number
from statlib_tools.grading.sandbox.limits import Limits

LOST = ("wrong", "partial")
TEMPLATES = Environment(
    loader=PackageLoader("statlib_tools.grading.reports"),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
TEMPLATES.globals |= {"say": say, "language": language, "safe_html": safe_html, "wording": wording}
TEMPLATES.filters |= {"number": number, "page": lambda student: quote(file_name(student)) + ".html"}


def render(template: str, **values: Any) -> str:
    return TEMPLATES.get_template(template).render(values)


def causes(result: Result, question: str, limits: Limits) -> list[tuple[str, str]]:
    """Why a question may have been lost: the anchor of each failed cell, and its error."""
    found = []
    for step in result.marks[question]["causes"][:3]:
        if isinstance(step, int):
            position = sum(cell["cell_type"] == "code" for cell in result.cells[: step + 1])
            where = say(f"Code cell {position}, ", f"第 {position} 个代码单元格，")
            error = result.cells[step]["error"]
        else:
            where, error = f"{step}: ", result.marks[question]["error"] or {}
        found.append((f"cell-{step}", where + wording.about_error(error, limits)))
    return found


def pictures(result: Result) -> dict[str, list[str]]:
    """The pictures that a student pasted, such as a photograph of a handwritten proof."""
    return {name: data for cell in result.cells for name, data in cell["pictures"].items()}


TEMPLATES.globals |= {"causes": causes, "pictures": pictures}


def feedback(row: Row, result: Result, out_of: float) -> str:
    return render("feedback.html", row=row, result=result, course=row.course, out_of=out_of)


def histogram(totals: list[float], out_of: float) -> list[tuple[str, int]]:
    """At most thirteen bars of a round width, each labelled with its lowest mark.

    >>> histogram([0, 2, 2.5, 3], 3)
    [('0', 1), ('1', 0), ('2', 2), ('3', 1)]
    """
    widths = (digit * 10**power for power in itertools.count() for digit in (1, 2, 5))
    width = next(width for width in widths if out_of <= 12 * width)
    bars = int(out_of // width) + 1
    counts = Counter(min(int(total // width), bars - 1) for total in totals)
    return [(str(bar * width), counts[bar]) for bar in range(bars)]


@dataclass(frozen=True)
class Difficulty:
    """How the class did on a question."""

    name: str
    out_of: float
    share: float | None  # of the points, on average
    verdicts: Counter[str]
    mistakes: list[tuple[int, str]]  # the commonest: how many students, and what they were told


def difficulty(book: Gradebook, question: str) -> Difficulty:
    rows = [row for row in book.rows.values() if row.computed(question)]
    points = [p for row in rows if (p := row.points(question)) is not None]
    out_of = book.questions[question]["points"]
    messages: dict[str | None, Counter[str]] = defaultdict(Counter)
    for row in rows:
        mark = row.computed(question)
        comment = row.given[question]["comment"] if question in row.given else ""
        if row.verdict(question) in LOST and (comment or mark["status"] in LOST):
            messages[comment or mark["mistake"]][comment or mark["message"]] += 1
    mistakes = [(texts.total(), texts.most_common(1)[0][0]) for texts in messages.values()]
    share = statistics.fmean(points) / out_of if points and out_of else None
    verdicts = Counter(row.verdict(question) for row in rows)
    return Difficulty(question, out_of, share, verdicts, sorted(mistakes, reverse=True)[:4])


def report(book: Gradebook) -> str:
    ran = [row for row in book.rows.values() if row.result and row.result.marks and row.on_roster]
    # Until the written answers are marked nobody has a total, so show the marks so far.
    unfinished = any(row.total is None for row in ran)
    totals = [sum(row.points(question) or 0 for question in book.questions) for row in ran]
    return render(
        "report.html",
        book=book,
        notices=attention.notices(book),
        similar=copying.similar_code(book),
        borrowed=copying.borrowed(book),
        totals=totals,
        unfinished=unfinished,
        mean=round(statistics.fmean(totals), 1) if totals else None,
        median=round(statistics.median(totals), 1) if totals else None,
        bars=histogram(totals, book.out_of),
        questions=[difficulty(book, question) for question in book.questions],
        levels=sorted({row.result.level for row in ran if row.result}),
    )
