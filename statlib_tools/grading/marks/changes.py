"""What a run of `grade` did to students who already had marks."""

from collections.abc import Iterator

from statlib_tools.grading.marks.gradebook import Gradebook
from statlib_tools.grading.marks.stored import Change, Standing


def standings(book: Gradebook) -> dict[str, Standing]:
    return {
        student: Standing(
            total=row.total,
            points={q: points for q in book.questions if (points := row.points(q)) is not None},
            late=bool(row.late),
        )
        for student, row in book.rows.items()
        if row.result or row.given
    }


def changes(before: dict[str, Standing], book: Gradebook, time: str) -> Iterator[Change]:
    after = standings(book)
    for student, old in before.items():
        new = after.get(student, Standing(total=None, points={}, late=old["late"]))
        given = book.rows[student].given if student in after else {}
        points = {
            q: [old["points"].get(q), new["points"].get(q)]
            for q in old["points"] | new["points"]
            if old["points"].get(q) != new["points"].get(q)
            and (q in old["points"] or q not in given)  # or else it was marked during the run
        }
        late = None if old["late"] == new["late"] else new["late"]
        if points or late is not None or old["total"] not in (None, new["total"]):
            totals = [old["total"], new["total"]]
            yield Change(student=student, time=time, total=totals, points=points, late=late)
