"""One student's standing: the computed marks, with the teacher's own laid over them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime

from statlib.course.solution.variants import folded
from statlib.text import say
from statlib_tools.grading.intake.roster import Person
from statlib_tools.grading.marks.stored import Course, GivenMark, Result
from statlib_tools.grading.messages import Cell, ComputedMark
from statlib_tools.grading.wording import about_problem

DOUBTS = ("ran-for-student", "not-here")  # the causes for which a failure holds an answer


@dataclass
class Row:
    person: Person
    course: Course
    on_roster: bool  # true for everyone if there is no roster
    result: Result | None = None  # without its cells, and the answers' text and pictures
    given: dict[str, GivenMark] = field(default_factory=dict)
    code: str = ""  # of the notebook that was run
    absent: list[str] = field(default_factory=list)  # the modules that it could not import

    @property
    def student(self) -> str:
        return self.person.student

    def computed(self, question: str) -> ComputedMark:
        return self.result.marks.get(question, {}) if self.result else {}

    def points(self, question: str) -> float | None:
        given = self.given.get(question)
        if given and given["points"] is not None:
            return given["points"]
        return self.computed(question).get("points")

    def verdict(self, question: str) -> str:
        points, out_of = self.points(question), self.course.questions[question]["points"]
        if points is None:
            return "pending"
        if not out_of:
            return self.computed(question).get("status", "right")
        return "right" if points >= out_of else "partial" if points else "wrong"

    def changed_since_marked(self, question: str) -> bool:
        given = self.given.get(question)
        return bool(given and given["answer"] != self.computed(question).get("answer"))

    @property
    def total(self) -> float | None:
        points = [self.points(question) for question in self.course.questions]
        if None in points or not self.on_roster:
            return None
        return round(sum(filter(None, points)), 6)

    @property
    def status(self) -> str:
        if self.total is not None:
            return "graded"
        if not self.result:
            return "missing"
        if self.result.problem:
            return self.result.problem.kind
        return "pending" if self.on_roster else "unknown"

    @property
    def submitted(self) -> str:
        return (self.result.attempt["time"] or "").replace("T", " ") if self.result else ""

    @property
    def late(self) -> str:
        """Empty if on time; otherwise how late, where that is known."""
        if self.submitted and (due := self.course.due):
            delay = datetime.fromisoformat(self.submitted) - datetime.fromisoformat(due)
            if (late := delay.total_seconds() / 3600) > 0:
                return say(f"late by {max(late, 0.1):.1f} h", f"迟交 {max(late, 0.1):.1f} 小时")
        flagged = self.result and (self.result.attempt["late"] or self.person.late)
        return say("late", "迟交") if flagged else ""

    def notices(self) -> Iterator[str]:
        """What the teacher should know about this student."""
        result = self.result
        if not result:
            if self.total is None:
                yield say("Missing: nothing was handed in.", "未提交。")
            return
        file = result.attempt["file"]
        if not self.on_roster:
            yield say(
                f"Unknown student: {file} matches nobody on the roster, so it has no total.",
                f"{file} 与名单中的学生都对不上，因此没有总分。",
            )
        if result.problem:
            yield f"{about_problem(*result.problem)} ({file})"
        if others := ", ".join(result.attempt["others"]):
            yield say(
                f"Several notebooks: {file} counts, not {others}.",
                f"提交了多份笔记本：以 {file} 为准，未采用 {others}。",
            )
        yield from self._about_the_run(result)
        for question, given in self.given.items():
            asked = self.course.questions.get(question)
            if not asked:
                yield say(
                    f"Your mark for {question} is kept but not counted: the question is gone.",
                    f"你给 {question} 的分数仍保留但不计入总分：这道题已不存在。",
                )
            elif self.changed_since_marked(question):
                yield say(
                    f"The answer to {question} has changed since you marked it. Your mark stands.",
                    f"{question} 的答案在你评分之后有变动，目前仍按你给的分数计。",
                )
            elif given["out_of"] != asked["points"]:
                yield say(
                    f"You marked {question} when it was out of {given['out_of']:g}. "
                    "Your mark stands.",
                    f"你给 {question} 评分时满分是 {given['out_of']:g}，目前仍按你给的分数计。",
                )

    def _about_the_run(self, result: Result) -> Iterator[str]:
        typed, used = result.declared, result.variant
        if typed and folded(typed) != folded(used) and result.variants:
            yield say(
                f"Id mismatch: the notebook says {typed}; the numbers of {used} were used.",
                f"学号不符：笔记本里填的是 {typed}，批改时用的是 {used} 的数据。",
            )
        if used and used != self.student:
            yield say(
                f"Graded with the numbers of {used}, the id typed in the notebook. "
                "Give --sheet or --roster to have it checked.",
                f"按笔记本里填写的学号 {used} 出数据批改。提供 --sheet 或 --roster 即可核对学号。",
            )
        if not result.finished:
            yield say(
                "The notebook used up its time; the questions it did not reach are left to you.",
                "笔记本用完了全部时间，未运行到的题目留给你评分。",
            )
        if reordered := ", ".join(result.reordered):
            yield say(
                f"Its cells are out of order: {reordered} came from running a cell a second time.",
                f"单元格顺序有误：{reordered} 的答案是把单元格再运行一次后得到的。",
            )
        waiting = any(mark.get("mistake") in DOUBTS for mark in result.marks.values())
        if waiting and (absent := ", ".join(self.absent)):
            yield say(
                f"It imports {absent}, which is not here, and some answers are left to you. "
                "If that is a library, install it and grade again; if it is the student's own "
                "file, ask for it.",
                f"笔记本导入的 {absent} 在本机不存在，部分答案留给你评分。"
                "如果它是第三方库，请安装后重新批改；如果是学生自己的文件，请让学生补交。",
            )


def absent_modules(cells: list[Cell]) -> list[str]:
    errors = [e for cell in cells for e in [cell.get("error", {}), *cell.get("later_errors", [])]]
    texts = [e.get("text", "") for e in errors if e.get("type") == "ModuleNotFoundError"]
    names = {name for text in texts for name in re.findall(r"named '([\w.]{1,60})", text)}
    return sorted(name for name in names if not name.startswith("google.colab"))[:5]
