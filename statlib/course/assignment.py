"""`Assignment`: the one object that an exercise notebook talks to."""

import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from statlib.course.answers.records import MANUAL, Question
from statlib.course.answers.values import describe
from statlib.course.handout.seal import unseal
from statlib.course.marking.faults import noun
from statlib.course.marking.form import form_fault
from statlib.course.practice.progress import load, show_progress
from statlib.course.practice.tutor import Tutor, draw_id, is_solved
from statlib.course.practice.verdicts import show_markdown, show_note
from statlib.course.solution.keys import listed, make_key
from statlib.course.solution.recorder import TEACHER, active
from statlib.course.solution.variants import stream
from statlib.text import say


class Assignment:
    """A set of questions whose right answers are whatever the notebook's solution computes.

    With `variants`, each student gets their own random numbers. `files` are the teacher's files
    that students receive. `student` and `practice` are filled in when a copy is made.

    >>> hw = Assignment("hw1")
    >>> mean = np.mean([1, 2, 6])
    >>> hw.question("mean", points=2)
    • mean The solution gives a number: `3`. Points: 2.
    """

    def __init__(
        self,
        name: str,
        variants: bool = False,
        files: Sequence[str] = (),
        *,
        student: str | int | None = None,
        practice: bool = False,
    ) -> None:
        self.name, self.variants, self.files = str(name), bool(variants), listed(files)
        self.student = None if student is None else str(student).strip()
        self._tutor = Tutor()
        self._progress = load(self.name) if practice and not active() else None
        if recorder := active():
            recorder.declare(self.name, self.variants, self.files, self.student)

    def rng(self, name: str = "") -> np.random.Generator:
        """The random stream of this name, from its start: running a cell again changes nothing."""
        recorder = active()
        assignment, student = recorder.variant() if recorder else (self.name, self._variant())
        return stream(assignment, student, str(name))

    def _variant(self) -> str:
        if not self.variants:
            return ""
        if self._progress:
            return draw_id(self._progress.draw)
        if self.student == "":
            raise ValueError(
                say(
                    'Your numbers depend on your student id. Type it into student="" in '
                    "Assignment(...), and run that cell again.",
                    '你的数据取决于学号。请把学号填入 Assignment(...) 的 student=""，'
                    "再重新运行该单元格。",
                )
            )
        return self.student or TEACHER

    def question(
        self,
        name: str,
        points: float = 1,
        *,
        kind: str | None = None,
        rtol: float = 1e-6,
        atol: float | None = None,
        digits: int | None = None,
        decimals: int | None = None,
        target: Any = None,
        se: Any = None,
        choices: Sequence[str] = (),
        inputs: Callable[[np.random.Generator], Any] | Sequence[Any] | None = None,
        given: Sequence[Any] = (),
        forbid: Sequence[str] = (),
        hints: Sequence[str] = (),
        mistakes: Sequence[Any] = (),
        practice: bool = False,
        form: str | None = None,
        shape: tuple[int, ...] | None = None,
    ) -> None:
        """Ask for the variable `name`, as it is at this call.

        kind
            "derivation", "text", "figure" or "word", where the value does not show it.
        rtol, atol
            The tolerance. Without `atol`, rounding error under 1e-9 counts as zero.
        digits, decimals
            For a hand calculation: the significant digits, or decimal places, asked for.
        target, se
            For a simulation: the true value, and the standard error of a correct run.
        choices
            The options; the answer is one of them, or a list of them.
        inputs
            For a function: ``lambda rng: (arguments,)``, or a list of such tuples.
        given
            The hypotheses under which expressions are compared and steps are checked.
        forbid
            Functions that the answer must not be computed with, such as ``["lstsq"]``.
        hints
            Markdown, shown one at a time.
        mistakes
            ``(wrong value, message)`` or ``(wrong value, message, share of the points)``.
        practice
            Give a real verdict on this question even in a copy for marks.
        form, shape
            Written into students' copies: what the answer should look like.
        """
        question = Question(**{k: v for k, v in locals().items() if k != "self"})
        caller = sys._getframe(1)
        namespace = {**caller.f_globals, **caller.f_locals}
        if recorder := active():
            if recorder.request:
                recorder.answer(name, namespace)
            else:
                recorder.ask(question, namespace)
        elif name in self._tutor.sealed:
            self._practise(name, namespace)
        elif form is not None:
            self._check_form(question, namespace)
        else:
            self._preview(question, namespace)

    def _practise(self, name: str, namespace: Mapping[str, Any]) -> None:
        outcome = self._tutor.check(name, self._variant(), namespace, namespace.get("_ih", ()))
        if self._progress and is_solved(outcome) and name not in self._progress.solved:
            self._progress.solved.append(name)
            self._progress.save()

    def _check_form(self, question: Question, namespace: Mapping[str, Any]) -> None:
        name = question.name
        self._tutor.hints[name] = listed(question.hints)
        if question.form == "text" and name not in namespace:
            show_note(
                "note",
                name,
                say("Your teacher will read your written answer.", "文字回答将由教师评阅。"),
            )
        elif fault := form_fault(question, namespace.get(name)):
            show_note("blank" if fault.name == "blank" else "wrong", name, fault.message)
        else:
            message = say(
                "The answer has the right form. Only its form was checked, "
                "not whether it is correct.",
                "答案的形式符合要求。这里只检查形式，不判断对错。",
            )
            show_note("note", name, message)
        if banned := ", ".join(question.forbid):
            show_markdown(say(f"Do this without `{banned}`.", f"本题不能使用 `{banned}`。"))
        if question.hints:
            show_markdown(
                say(
                    f'For a hint, run `hw.hint("{name}")`.',
                    f'运行 `hw.hint("{name}")` 可查看提示。',
                )
            )

    def _preview(self, question: Question, namespace: Mapping[str, Any]) -> None:
        """What the author sees in the notebook that holds the solution."""
        name = question.name
        rng = self.rng(f"inputs of {name}")
        key = make_key(question, namespace.get(name), rng, namespace.get("_ih", ()))
        self._tutor.hints[name] = key["hints"]
        what, value = noun(key["kind"]), describe(key["expected"], 120)
        if key["kind"] in MANUAL:
            message = say("You will mark this answer yourself.", "本题由你人工评分。")
        elif key["kind"] == "function":
            count = len(key["inputs"])
            message = say(
                f"The function is tried on {count} inputs.", f"函数将在 {count} 组输入上检验。"
            )
        else:
            message = say(
                f"The solution gives {what}: `{value}`.", f"参考解答给出{what}：`{value}`。"
            )
        points = say(f"Points: {key['points']:g}.", f"本题 {key['points']:g} 分。")
        show_note("note", name, " ".join([message, points, *key["notes"]]))

    def hint(self, name: str) -> None:
        """Show the next hint for a question or, after the last, its worked solution."""
        if active() or not self._knows(name):
            return
        if name in self._tutor.sealed:
            key = self._tutor.key(name, self._variant())
            self._tutor.hints[name] = key["hints"]
        if not self._tutor.next_hint(name):
            self._tutor.show_worked(name)

    def solution(self, name: str) -> None:
        """Show a question's worked solution, if this copy holds one."""
        if not active() and self._knows(name):
            self._tutor.show_worked(name)

    def _knows(self, name: str) -> bool:
        names = [*(self._tutor.sealed | self._tutor.hints)]
        if name not in names:
            listing = ", ".join(names)
            show_note(
                "note",
                "",
                say(
                    f"Give a question's name in quotes, after running its cell. So far: {listing}",
                    f"请先运行题目所在的单元格，再给出带引号的题目名。目前有：{listing}",
                ),
            )
        return name in names

    def fresh(self, draw: int | None = None) -> None:
        """Draw new numbers, or go back to a numbered `draw`. What was solved stays solved."""
        if self._progress and self.variants:
            self._progress.draw = self._progress.draw + 1 if draw is None else int(draw)
            self._progress.save()
            if draw is not None:
                return
            message = say(
                "New numbers are drawn. Run an exercise's cell to see them.",
                "已换一组数据。重新运行习题的单元格即可看到。",
            )
        else:
            message = say("The numbers in this assignment are fixed.", "这份作业的数据是固定的。")
        show_note("note", "", message)

    def progress(self) -> None:
        """Show how many exercises are solved, chapter by chapter."""
        if self._progress:
            show_progress(self._progress)
        else:
            show_note(
                "note",
                "",
                say("Progress is kept in practice copies only.", "只有练习副本才记录进度。"),
            )

    def unseal(self, sealed: str) -> None:
        """Take in the solutions that a copy carries for its verdicts."""
        self._tutor.sealed = unseal(sealed)
        if self._progress:
            groups = (tuple(entry["questions"]) for entry in self._tutor.sealed.values())
            self._progress.exercises = [list(group) for group in dict.fromkeys(groups)]
            self._progress.save()
