"""The pages that `grade` writes: each student's feedback, and the report on the class."""

import itertools
import statistics
from collections import Counter, defaultdict
from typing import Any
from urllib.parse import quote

from jinja2 import Environment, PackageLoader

from statlib.text import language, say
from statlib_tools.grading import wording
from statlib_tools.grading.marks.gradebook import Gradebook
from statlib_tools.grading.marks.rows import Row
from statlib_tools.grading.marks.store import file_name
from statlib_tools.grading.reports import attention, copying, safe_html
from statlib_tools.grading.reports.sheets import number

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


def causes(result: dict[str, Any], question: str, limits: dict[str, Any]) -> list[tuple[str, str]]:
    """Why a question may have been lost: the anchor of each failed cell, and its error."""
    found = []
    for step in result["marks"][question]["causes"][:3]:
        if isinstance(step, int):
            position = sum(cell["cell_type"] == "code" for cell in result["cells"][: step + 1])
            where = say(f"Code cell {position}, ", f"第 {position} 个代码单元格，")
            error = result["cells"][step]["error"]
        else:
            where, error = f"{step}: ", result["marks"][question]["error"]
        found.append((f"cell-{step}", where + wording.about_error(error, limits)))
    return found


def pictures(result: dict[str, Any]) -> dict[str, list[str]]:
    """The pictures that a student pasted, such as a photograph of a handwritten proof."""
    return {name: data for cell in result["cells"] for name, data in cell["pictures"].items()}


TEMPLATES.globals |= {"causes": causes, "pictures": pictures}


def feedback(row: Row, result: dict[str, Any], out_of: float) -> str:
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


def difficulty(book: Gradebook, question: str) -> dict[str, Any]:
    """How the class did on a question, and the commonest ways of losing it."""
    rows = [row for row in book.rows.values() if row.computed(question)]
    points = [p for row in rows if (p := row.points(question)) is not None]
    out_of = book.questions[question]["points"]
    messages: dict[str, Counter[str]] = defaultdict(Counter)
    for row in rows:
        mark, comment = row.computed(question), row.given.get(question, {}).get("comment")
        if row.verdict(question) in LOST and (comment or mark["status"] in LOST):
            messages[comment or mark["mistake"]][comment or mark["message"]] += 1
    mistakes = [(texts.total(), texts.most_common(1)[0][0]) for texts in messages.values()]
    return {
        "name": question,
        "out_of": out_of,
        "share": statistics.fmean(points) / out_of if points and out_of else None,
        "verdicts": Counter(row.verdict(question) for row in rows),
        "mistakes": sorted(mistakes, reverse=True)[:4],
    }


def report(book: Gradebook) -> str:
    ran = [row for row in book.rows.values() if "marks" in row.result and row.on_roster]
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
        levels=sorted({row.result["level"] for row in ran}),
    )
