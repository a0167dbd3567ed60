"""The class's marks, and every file that is written from them."""

import math
from datetime import datetime
from functools import cached_property
from typing import Any

from statlib._base.files import write_whole
from statlib.text import say, speaking
from statlib_tools.grading.intake.roster import Person, Roster
from statlib_tools.grading.marks.rows import Row, absent_modules
from statlib_tools.grading.marks.store import Store
from statlib_tools.grading.reports import copying, pages, sheets

BULKY = ("picture", "shown", "causes")


class Gradebook:
    FILES = ("grades.csv", "grades.xlsx", "report.html", "feedback", "state", "teacher-marks.json")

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
        self.rows, self.code = dict(listed), copying.OwnCode(course["code"])
        for result in store.results():
            student = result["student"]
            self.rows.setdefault(student, Row(Person(**result["person"]), course, not listed))
            cells = result.pop("cells")
            self.code.add(student, [] if result["problem"] else cells)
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

    @cached_property
    def similar(self) -> list[tuple[str, str, float]]:
        return self.code.similar_pairs()

    @cached_property
    def borrowed(self) -> list[tuple[str, str, list[str]]]:
        marks = {s: row.result["marks"] for s, row in self.rows.items() if "marks" in row.result}
        return copying.borrowed_answers(marks) if self.course["variants"] else []

    def notices(self) -> list[tuple[str, str]]:
        """Everything that needs the teacher's eye, the gravest first: whom, and what."""
        rows = sorted(
            self.rows.values(), key=lambda r: (r.status in ("graded", "pending"), not r.result)
        )
        found = [(row.student, notice) for row in rows for notice in row.notices()]
        others = [
            (
                sorted(path.name for path in self.store.folder.glob("*-edited-*")),
                say(
                    "Your edited copy. Marks typed there are not counted: use statlib mark.",
                    "这是你改动过的副本。其中填写的分数不会计入成绩，请使用 statlib mark 评分。",
                ),
            ),
            (self.course["strays"], say("Not a notebook; left out.", "不是笔记本，未处理。")),
            (
                self.course["removed"],
                say("No longer among the submissions.", "已不在提交的文件中。"),
            ),
            (
                self.unplaced,
                say(
                    "Your marks for this student are kept, but there is no submission now.",
                    "你给这名学生的分数仍保留，但现在没有对应的提交。",
                ),
            ),
        ]
        found += [(name, notice) for names, notice in others for name in names]
        if self.course.get("sheet"):
            found += sheets.notices(self.store.state / self.course["sheet"]["file"], self)
        return found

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
        self.write_feedback(row)

    def write_feedback(self, row: Row) -> None:
        if row.result:
            with speaking(row.result["language"]):
                page = pages.feedback(row, self.store.result(row.student), self.out_of)
            write_whole(self.store.feedback_file(row.student), page.encode(errors="replace"))

    def write_summaries(self) -> None:
        sheets.write_grades(self)
        if self.course.get("sheet"):
            sheets.fill_in(self.store.state / self.course["sheet"]["file"], self)
        write_whole(self.store.folder / "report.html", pages.report(self).encode(errors="replace"))

    def write_everything(self) -> None:
        for row in self.rows.values():
            self.write_feedback(row)
        self.write_summaries()
