"""The class's marks, computed and given."""

import math
from datetime import datetime
from typing import Any

from statlib.text import say
from statlib_tools.grading.intake.roster import Person, Roster
from statlib_tools.grading.marks.rows import Row, absent_modules
from statlib_tools.grading.marks.store import Store
from statlib_tools.grading.notebooks import text_of

BULKY = ("picture", "shown", "causes")


class Gradebook:
    def __init__(self, store: Store) -> None:
        self.store = store
        course = store.course()
        if not course or not course["finished"]:
            raise ValueError(
                say(
                    f"{store.folder} holds no finished run. Run statlib grade first.",
                    f"{store.folder} 中没有完整的批改结果，请先运行 statlib grade。",
                )
            )
        self.course = course
        self.questions: dict[str, dict[str, Any]] = course["questions"]
        self.out_of = round(sum(question["points"] for question in self.questions.values()), 6)
        listed = {p["student"]: Row(Person(**p), course, True) for p in course["roster"]}
        self.rows = dict(listed)
        for result in store.results():
            student = result["student"]
            self.rows.setdefault(student, Row(Person(**result["person"]), course, not listed))
            cells = result.pop("cells")
            self.rows[student].code = "" if result["problem"] else text_of(cells, "code")
            for mark in result.get("marks", {}).values():
                for part in BULKY:
                    mark.pop(part, None)
            self.rows[student].result = result | {"absent": absent_modules(cells)}
        self.refresh_marks()

    def refresh_marks(self) -> None:
        marks = self.store.marks()
        for student, row in self.rows.items():
            row.given = marks.get(student, {})
        self.unplaced = [s for s, given in marks.items() if given and s not in self.rows]

    def pending(self, question: str) -> list[Row]:
        rows = self.rows.values()
        return [row for row in rows if row.computed(question) and row.points(question) is None]

    def find(self, student: str) -> Row:
        person = Roster(row.person for row in self.rows.values()).by_id(student)
        if not person:
            raise ValueError(
                say(f"There is no student {student}.", f"没有学号为 {student} 的学生。")
            )
        return self.rows[person.student]

    def set_mark(self, row: Row, question: str, points: float | None, comment: str = "") -> None:
        """Record the teacher's mark. With neither points nor a comment, withdraw it."""
        if question not in self.questions:
            known = ", ".join(self.questions)
            raise ValueError(
                say(
                    f"There is no question {question}; there are {known}.",
                    f"没有题目 {question}；现有题目：{known}。",
                )
            )
        out_of = self.questions[question]["points"]
        if points is not None and not (math.isfinite(points) and 0 <= points <= out_of):
            raise ValueError(
                say(f"The mark must be from 0 to {out_of:g}.", f"分数须在 0 到 {out_of:g} 之间。")
            )
        with self.store.changing_marks() as marks:
            given = marks.setdefault(row.student, {})
            given.pop(question, None)
            if points is not None or comment.strip():
                given[question] = {
                    "points": points,
                    "out_of": out_of,
                    "comment": comment.strip(),
                    "answer": row.computed(question).get("answer"),
                    "time": datetime.now().isoformat(timespec="seconds"),
                }
        self.refresh_marks()
