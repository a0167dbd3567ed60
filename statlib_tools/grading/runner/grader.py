"""Grade one submission: run it in a child of its own, and have a marker mark its answers.

The same code runs in the grader's threads and on Dask workers, so it touches no shared file.
"""

import hashlib
import json
import queue
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from typing import Any

from statlib.course import AssignmentError
from statlib.course.answers.records import BLANK, Answer, Page, Request, Solution
from statlib.course.answers.traces import lacks_value
from statlib.course.handout.script import Block
from statlib.course.solution.elsewhere import MISPLACED
from statlib.course.solution.follow_through import built_on_functions, is_slip
from statlib.text import language, say
from statlib_tools.grading import notebooks
from statlib_tools.grading.messages import (
    Audit,
    Calls,
    ComputedMark,
    Marks,
    Outcome,
    Posed,
    Problem,
    Script,
    Step,
    Task,
    Worked,
)
from statlib_tools.grading.runner.draws import held_for_draws
from statlib_tools.grading.runner.replay import Run
from statlib_tools.grading.runner.written import for_the_teacher, pages_of
from statlib_tools.grading.sandbox.limits import Settings
from statlib_tools.grading.sandbox.processes import Child, Stopped, Template
from statlib_tools.grading.wording import about_error
from statlib_tools.paths import PACKED_BOOK

TOO_HARD: ComputedMark = {"points": None, "status": "pending", "mistake": "too-hard", "message": ""}
NO_VALUE = ("blank", "no-value", *MISPLACED)  # findings that the variable holds no answer
LIBRARIES = {
    "scipy": r"\bscipy\b",
    "pandas": r"\bpandas\b|\bread_table\b|\bdatasets\.load\b",
    "sympy": r"\bsympy\b|\bstatlib\.proof\b",
    "matplotlib": r"\bmatplotlib\b|\bseaborn\b|\.plot\b",
    "statlib": r"\b(sl|statlib)\.(?!datasets|course|say|text|proof|set_l|distrib)"
    "|from statlib import",
    "statsmodels": r"\bimport statsmodels|from statsmodels",
    "sklearn": r"from sklearn\b",
    "seaborn": r"\bseaborn\b",
    "ipywidgets": r"\bipywidgets\b|\bexplore\(",
}


def libraries_in(code: str) -> list[str]:
    """Which of the slow imports the template should make ahead of time."""
    return [name for name, pattern in LIBRARIES.items() if re.search(pattern, code)]


def digest(data: object) -> str:
    return hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()[:32]


@dataclass(frozen=True)
class Plan:
    """What is the same for every submission."""

    code: list[str]  # the teacher's, with the solution
    files: dict[str, bytes]
    settings: Settings
    prose: Sequence[str] = ()  # the teacher's Markdown cells


class Grader:
    """One template and its idle markers. Any number of threads may call it."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        settings = replace(plan.settings, hidden=[*plan.settings.hidden, str(PACKED_BOOK)])
        self.template = Template(settings, plan.files)
        self._markers: queue.LifoQueue[Child] = queue.LifoQueue()

    def close(self) -> None:
        with suppress(queue.Empty):
            while True:
                self._markers.get_nowait().close()
        self.template.close()

    @contextmanager
    def _marker(self) -> Iterator[Child]:
        try:
            marker = self._markers.get_nowait()
        except queue.Empty:
            marker = self.template.child()
            marker.ask("marker", 60, cells=self.plan.code)
        yield marker
        self._markers.put(marker)  # not reached if it was stopped

    def solve(self, student: str) -> Solution:
        """Run the solution with one student's numbers."""
        with self._marker() as marker:
            return self._solve(marker, "solution", student, language())

    def check(self, student: str) -> tuple[Solution, str]:
        """Solve twice, to see that no answer depends on chance; also, the level of confinement."""
        with self._marker() as marker:
            return self._solve(marker, "check", student, language()), self.template.level

    def pose(self, student: str) -> Posed:
        with self._marker() as marker:
            return self._solve(marker, "request", student, language())

    def audit(self, student: str, script: list[Block]) -> Audit:
        """Run the solution, and watch what the code outside its blocks computes."""
        with self._marker() as marker:
            return self._solve(marker, "audit", student, language(), script=script)

    def work(self, script: Script) -> Worked:
        """One variant's right answers and worked solution."""
        with self._marker() as marker:
            student, spoken = script["student"], script["language"]
            texts = {"worked": script["worked"], "blank": script["blank"]}
            return self._solve(marker, "work", student, spoken, **texts)

    def _solve(self, marker: Child, action: str, student: str, spoken: str, **more: object) -> Any:
        seconds = 10 * max(self.plan.settings.limits.seconds, 3)
        try:
            reply = marker.ask(action, seconds, student=student, language=spoken, **more)
        except Stopped as stopped:
            why = about_error({"stopped": stopped.args[0]}, self.plan.settings.limits)
            reply = {"fault": say(f"The solution failed: {why}.", f"参考解答运行失败：{why}。")}
        if "fault" in reply:
            marker.close()
            raise AssignmentError(reply["fault"])
        return reply

    def grade(self, task: Task) -> Outcome:
        try:
            graded = self._grade(task)
            typed = graded.declared
            if task.trust_typed_id and graded.variants and typed and typed != task.student:
                return self._grade(replace(task, student=typed))
            return graded
        except AssignmentError as error:
            return Outcome(cells=task.cells, problem=Problem("solution", str(error)))

    def _grade(self, task: Task) -> Outcome:
        marks: Marks | None = None
        with suppress(Stopped), self._marker() as marker:
            posed: Posed = self._solve(marker, "request", task.student, task.language)
            request = posed["request"]
            run = Run(self.template, request, task)
            pages = pages_of(run, self.plan.prose)
            found = list(for_the_teacher(run, pages, self.plan.code))
            answers = run.answers | {name: answer for name, answer, _ in found}
            # Follow-through credit may run the solution several times more.
            seconds = max(self.plan.settings.limits.seconds, 5) + 20 * posed["seconds"]
            marks = marker.ask("mark", seconds, student=task.student, answers=answers, pages=pages)
            marks = marks and self._follow_functions(marker, run, answers, pages, marks, seconds)
        marks = marks or self._mark_singly(task, request, answers, pages, seconds)
        for name, _, seen in found:
            marks[name]["seen"] = seen
        marks, causes = held_for_draws(run.weigh_failures(marks), posed, run), run.causes()
        for name, given in marks.items():
            answer = answers.get(name)
            if not answer and not run.finished:
                given |= {"points": None, "status": "pending", "message": "", "mistake": "not-run"}
            if given["mistake"] in NO_VALUE and not lacks_value(request["questions"][name], answer):
                given |= {"shown": "", "tex": "", "numbers": []}  # it is another exercise's value
            # A named tuple's "result" only repeats it, so a teacher's mark does not hang on that.
            content = {field: part for field, part in (answer or {}).items() if field != "result"}
            given |= {"answer": digest(content), "causes": causes[name]}
            given["error"] = run.steps.get(name, {}).get("error")
            if answer and answer.get("png"):
                given["picture"] = str(answer["png"])
        return Outcome(
            cells=[cell | run.steps.get(i, Step()) for i, cell in enumerate(task.cells)],
            marks=marks,
            finished=run.finished,
            variants=request["variants"],
            variant=task.student,
            declared=run.declared,
            reordered=run.reordered,
            level=self.template.level,
        )

    def _follow_functions(
        self,
        marker: Child,
        run: Run,
        answers: dict[str, Answer],
        pages: list[Page],
        marks: Marks,
        seconds: float,
    ) -> Marks | None:
        """Follow-through credit for answers computed with the student's own wrong function."""
        questions, student = run.request["questions"], run.task.student
        slips = {
            n: a for n, a in answers.items() if is_slip(marks[n]["status"], marks[n]["mistake"])
        }
        code = notebooks.sources(run.task.cells, "code")
        later, carried = built_on_functions(questions, slips, self.plan.code, code)

        def unknown_calls() -> Calls:
            return marker.ask("calls", seconds, student=student, replace=carried)

        if not later or not (calls := unknown_calls()):
            return marks
        # The arguments come from the solution, so nothing else from this second run is kept.
        asked = {n: questions[n] | {"inputs": list(made.values())} for n, made in calls.items()}
        again = Run(self.template, run.request | {"questions": asked}, run.task).answers
        for name, made in calls.items():
            outputs = again.get(name, BLANK).get("outputs")
            if isinstance(outputs, list):
                carried[name]["returned"] = dict(zip(made, outputs, strict=False))
        final = marker.ask("mark", seconds, student=student, answers=answers | carried, pages=pages)
        if final and unknown_calls():  # as in an iteration, where each call needs the one before
            for name in later:
                if final[name]["status"] != "right":
                    final[name] |= TOO_HARD | {"mistake": "not-followed"}
        return final

    def _mark_singly(
        self,
        task: Task,
        request: Request,
        answers: dict[str, Answer],
        pages: list[Page],
        seconds: float,
    ) -> Marks:
        """Some answer is too hard to compare: find it, and leave only that one to the teacher."""

        def mark(chosen: dict[str, Answer], alone: bool) -> Marks | None:
            with suppress(Stopped), self._marker() as marker:
                self._solve(marker, "request", task.student, task.language)
                return marker.ask(
                    "mark", seconds, student=task.student, answers=chosen, pages=pages, alone=alone
                )
            return None

        marks: Marks = {}
        hard: Marks = {}
        for name in request["questions"]:
            if one := mark({name: answers.get(name, BLANK)}, alone=True):
                marks |= one
            else:
                hard[name] = TOO_HARD | {"shown": ""}
        rest = {name: answer for name, answer in answers.items() if name not in hard}
        together = mark(rest, alone=False) if hard else None
        # Marked alone, an answer has not been seen beside the work that may excuse it.
        alone = {n: m if m["status"] == "right" else m | TOO_HARD for n, m in marks.items()}
        return (together or alone) | hard
