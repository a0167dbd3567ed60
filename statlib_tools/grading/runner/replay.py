"""Take one submission through a child, cell by cell, so that a fault costs one cell."""

import ast
import errno
import re
from collections.abc import Collection
from pathlib import PurePosixPath
from typing import Any, cast

from statlib.course.answers.records import Answer, Request
from statlib.course.handout.copies import written_answers
from statlib.course.notebook.cells import asked_in, statements
from statlib.course.notebook.dataflow import names_bound
from statlib_tools.grading.messages import CellError, Step, StepName, Task
from statlib_tools.grading.notebooks import text_of, writable
from statlib_tools.grading.sandbox.processes import Stopped, Template

MOST_STOPS = 10  # cells of one notebook that may be stopped before the teacher is asked
CELLS_OF_TIME = 30  # a whole notebook may take as long as this many cells
ELSEWHERE = re.compile(r"""(["'])((?:[A-Za-z]:|~|\.\.)?[/\\][^"'{}\n]{1,300})\1""")
BLANK_LINE = re.compile(r"(?m)^\w+ = \.\.\.[ \t]*$")


def sets_any(source: str, names: Collection[str]) -> bool:
    """Whether a cell gives one of these variables a value, other than the handout's blank."""
    written = statements(BLANK_LINE.sub("", source))
    bound = (names_bound(s) for s in written if not isinstance(s, ast.FunctionDef))
    return any(found.intersection(names) for found in bound)


def with_local_paths(source: str, files: Collection[str]) -> str:
    r"""A cell whose paths to the data, on the student's own computer, lead to the copies here.

    >>> with_local_paths(r'read(r"C:\Users\ann\air.csv", folder + "/air.csv")', ["air.csv"])
    'read(r"air.csv", folder + "/air.csv")'
    """
    names = {PurePosixPath(file).name: file for file in files}

    def local(found: re.Match[str]) -> str:
        quote, path = found.groups()
        name = re.split(r"[/\\]", path)[-1]
        whole = name in names and path not in files and path[1:] != name
        return f"{quote}{names[name]}{quote}" if whole else found[0]

    return ELSEWHERE.sub(local, source) if names else source


def exhausted(error: CellError) -> str:
    """The resource that a cell failed for want of. What it took is still taken."""
    for number, resource in (
        (errno.ENOSPC, "disk"),
        (errno.EMFILE, "files"),
        (errno.EAGAIN, "tasks"),
    ):
        if error.get("text", "").startswith(f"[Errno {number}]"):
            return resource
    return "tasks" if error.get("text") == "can't start new thread" else ""


class Run:
    """What one notebook did. A cell that has to be killed is left out, and the rest replayed."""

    def __init__(self, template: Template, request: Request, task: Task) -> None:
        self.template, self.request, self.task = template, request, task
        self.limits = template.settings.limits
        self.killed: dict[StepName, str] = {}  # and why
        self.finished = False
        while not self.finished and len(self.killed) <= MOST_STOPS:
            self.steps: dict[StepName, Step] = {}
            self.answers: dict[str, Answer] = {}
            self.declared: str | None = None
            self.room = self.limits.outputs
            self.child = template.child()
            try:
                self.finished = self._play()
                break
            except Stopped as stopped:
                if self.current == "":
                    raise OSError("A process to run the notebook in did not start.") from None
                self.killed[self.current] = stopped.args[0]
            finally:
                self.child.close()

    def _play(self) -> bool:
        self.current: StepName = ""
        start = {"request": self.request, "seed": self.request["student"]}
        self.child.ask("student", 60, language=self.task.language, **start)
        for index, cell in enumerate(self.task.cells):
            if cell["cell_type"] != "code" or not cell["source"].strip():
                continue
            source = with_local_paths(cell["source"], self.template.files)
            if self._step(index, "cell", source=source).get("error"):
                # Its question calls were not reached, and a later cell may reuse the variables.
                self._take([name for name in asked_in(cell["source"]) if name not in self.answers])
            if self.child.meter.seconds > CELLS_OF_TIME * self.limits.seconds:
                return False
        self._take([name for name in self.request["questions"] if name not in self.answers])
        self._second_chance()
        return True

    def _second_chance(self) -> None:
        """Find answers that the order of the cells hid. No answer already taken can change."""
        questions, taken = self.request["questions"], dict(self.answers)
        for index, cell in enumerate(self.task.cells):
            missing = [name for name in questions if name not in self.answers]
            did = self.steps.get(index)
            if not missing or self.child.meter.seconds > CELLS_OF_TIME * self.limits.seconds:
                break
            source = with_local_paths(cell["source"], self.template.files)
            # It used a name that a later cell defines, or a blank left below it undid its answer.
            early = did and did["error"].get("type") == "NameError"
            undone = did and not did["error"] and sets_any(source, missing)
            if did and (early or undone) and f"again {index}" not in self.killed:
                again = self._step(f"again {index}", "cell", source=BLANK_LINE.sub("", source))
                del self.steps[f"again {index}"]
                if not again["error"]:
                    self._take([name for name in missing if name not in self.answers])
                self.answers |= taken
                taken = dict(self.answers)

    def _take(self, names: list[str]) -> None:
        for name in names:
            if name in self.request["questions"] and not self.steps.get(name, {}).get("error"):
                self._step(name, "take", name=name)

    def _step(self, step: StepName, action: str, **arguments: object) -> Step:
        self.current = step
        if step in self.killed:
            self.steps[step] = {"error": {"stopped": self.killed[step]}}
            return self.steps[step]
        reply = self.child.ask(action, self.limits.seconds, **arguments)
        try:
            self.steps[step] = self._checked(writable(reply))
        except (LookupError, TypeError, ValueError, AttributeError, RecursionError):
            raise Stopped("died") from None
        # A cell that was cut short while filling memory would leave none for the cells after it.
        error = self.steps[step]["error"]
        cut_short = "memory" if error.get("type") == "MemoryError" else error.get("stopped")
        if cause := exhausted(error) or (self.child.meter.is_crowded and cut_short):
            raise Stopped(cause)
        return self.steps[step]

    def _checked(self, reply: Any) -> Step:
        """Student code can rewrite a reply, so nothing in one is taken to have the right shape."""
        for name, answer in reply.get("answers", {}).items():
            if name in self.request["questions"] and answer["type"] != "blank":
                self.answers[name] = cast(Answer, dict(answer))
        if typed := (reply.get("declared") or {}).get("student"):
            self.declared = str(typed)[:200].strip()
        outputs = [[str(kind), str(content)] for kind, content in reply.get("outputs", [])[:250]]
        self.room -= sum(len(kind) + len(content) for kind, content in outputs)
        said = reply.get("error") or {}
        known = CellError.__optional_keys__
        error = cast(CellError, {k: str(v)[:1000] for k, v in said.items() if v and k in known})
        return {"outputs": outputs if self.room > -self.limits.printed else [], "error": error}

    def all_answers(self) -> dict[str, Answer]:
        """With those for the teacher to mark, which need not be in a variable."""
        cells, answers = self.task.cells, dict(self.answers)
        kinds = {name: question["kind"] for name, question in self.request["questions"].items()}
        written = written_answers({"cells": cells})
        answers |= {name: text for name, text in written.items() if kinds.get(name) == "text"}
        code, prose = text_of(cells, "code"), text_of(cells, "markdown")
        above, drawn = "", ""
        for index, cell in enumerate(cells):
            above = cell["source"] if cell["cell_type"] == "markdown" else above
            for kind, content in self.steps.get(index, {}).get("outputs", []):
                drawn = content if kind == "image/png" else drawn
            names = asked_in(cell["source"]) if cell["cell_type"] == "code" else []
            for name in set(names).intersection(kinds).difference(answers):
                # The student drew the figure but did not name it, or typed over the heading
                # of the answer's cell. Better that the teacher looks than that it scores zero.
                has_place = f"`{name}`**" in prose or re.search(rf"\b{name}\s*=", code)
                if kinds[name] == "figure" and drawn:
                    answers[name] = {"type": "figure", "png": drawn}
                elif kinds[name] == "text" and above.strip() and not has_place:
                    answers[name] = {"type": "text", "value": above}
            drawn = "" if names else drawn
        return answers

    def causes(self) -> dict[str, list[StepName]]:
        """For each question, the failed steps since the question before, or else the first."""
        failed = [step for step, did in self.steps.items() if did["error"]]
        cells = [step for step in failed if isinstance(step, int)]
        found: dict[str, list[StepName]] = {}
        since = -1
        for index, cell in enumerate(self.task.cells):
            if cell["cell_type"] == "code" and (names := asked_in(cell["source"])):
                near: list[StepName] = [step for step in cells if since < step <= index]
                found |= {name: found.get(name, []) + near for name in names}
                since = index
        for name in self.request["questions"]:
            word = re.compile(rf"\b{name}\b")
            mention = [step for step in cells if word.search(self.task.cells[step]["source"])]
            found[name] = [*(found.get(name) or mention[:1]), *([name] if name in failed else [])]
        return found
