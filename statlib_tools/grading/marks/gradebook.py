"""The class's marks, computed and given."""

import math
from dataclasses import replace
from datetime import datetime

from statlib.text import say
from statlib_tools.grading.intake.roster import Roster
from statlib_tools.grading.marks.rows import Row, absent_modules
from statlib_tools.grading.marks.store import Store
from statlib_tools.grading.notebooks import text_of


class Gradebook:
    def __init__(self, store: Store) -> None:
        self.store = store
        course = store.course()
        if not course or not course.finished:
            raise ValueError(
                say(
                    f"{store.folder} holds no finished run. Run statlib grade first.",
                    f"{store.folder} 中没有完整的批改结果，请先运行 statlib grade。",
                )
            )
        self.course = course
        self.questions = course.questions
        self.out_of = round(sum(question["points"] for question in self.questions.values()), 6)
        self.rows = {person.student: Row(person, course, True) for person in course.roster}
        for result in store.results():
            row = self.rows.setdefault(
                result.student, Row(result.person, course, not course.roster)
            )
            row.code = "" if result.problem else text_of(result.cells, "code")
            row.absent = absent_modules(result.cells)
            for mark in result.marks.values():
                mark.pop("picture", None)
                mark.pop("shown", None)
            row.result = replace(result, cells=[])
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
