"""Take one submission through a child, cell by cell, so that a fault costs one statement."""

import ast
import errno
import re
import time
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any, cast

from statlib.course.answers.records import Answer, Page, Request
from statlib.course.answers.traces import lacks_value
from statlib.course.notebook.cells import asked_in, statements
from statlib.course.notebook.dataflow import names_bound
from statlib.course.notebook.repair import plain_punctuation
from statlib_tools.grading.messages import Cell, CellError, Damage, Marks, Step, StepName, Task
from statlib_tools.grading.notebooks import MOST_TEXT, writable
from statlib_tools.grading.runner.failures import Failure, cause_of, weighed
from statlib_tools.grading.sandbox.processes import Stopped, Template

MOST_STOPS = 10  # statements of one notebook that may be stopped before the teacher is asked
CELLS_OF_TIME = 30  # a whole notebook may take as long as this many cells
MOST_ERRORS = 50  # of one cell, that are kept
BLANK_LINE = re.compile(r"(?m)^\w+ = \.\.\.[ \t]*$")


def sets_any(source: str, names: Collection[str]) -> bool:
    """Whether a cell gives one of these variables a value, other than the handout's blank."""
    written = statements(BLANK_LINE.sub("", source))
    bound = (names_bound(s) for s in written if not isinstance(s, ast.FunctionDef))
    return any(found.intersection(names) for found in bound)


def in_ascii(cell: Cell) -> Cell:
    is_code = cell["cell_type"] == "code"
    return cell | {"source": plain_punctuation(cell["source"])} if is_code else cell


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
    """What one notebook did. A statement that has to be killed is left out, and the rest replayed.

    `task` has the cells as they were understood, which is what any reading of the code should use.
    """

    def __init__(self, template: Template, request: Request, task: Task) -> None:
        self.template, self.request = template, request
        self.typed = [in_ascii(cell) for cell in task.cells]
        self.task = replace(task, cells=list(self.typed))
        self.limits = template.settings.limits
        self.killed: dict[tuple[StepName, int], str] = {}  # by step and statement: why
        self.singly: set[StepName] = set()  # cells to run a statement at a time, to find which
        self.finished, self.started = False, time.monotonic()
        while not self.finished and len(self.killed) <= MOST_STOPS:
            self.steps: dict[StepName, Step] = {}
            self.errors: dict[StepName, dict[int, CellError]] = {}  # by step and statement
            self.answers: dict[str, Answer] = {}
            self.damage: dict[str, Damage | None] = {}
            self.settled: set[str] = set()  # answers that can no longer change
            self.reordered: list[str] = []
            self.traces: dict[int, Page] = {}  # by cell
            self.reassigned = False  # some asked name has had several values
            self.declared: str | None = None
            self.room = self.limits.outputs
            self.child = template.child()
            try:
                self.finished = self._play()
                break
            except Stopped as stopped:
                step, _ = self.current
                # Even leaving it out ends the child, or there is no time to try.
                if self.current in self.killed or self._past_the_clock:
                    break
                if step == "":
                    raise OSError("A process to run the notebook in did not start.") from None
                if step in self.singly or step in request["questions"]:
                    self.killed[self.current] = stopped.args[0]
                self.singly.add(step)
            finally:
                self.child.close()

    @property
    def _out_of_time(self) -> bool:
        used_up = self.child.meter.seconds > CELLS_OF_TIME * self.limits.seconds
        return used_up or self._past_the_clock

    @property
    def _past_the_clock(self) -> bool:
        return self.limits.clock is not None and time.monotonic() - self.started > self.limits.clock

    def _play(self) -> bool:
        self.current: tuple[StepName, int] = ("", 0)
        files = self.typed[0].get("files", {}) if self.typed else {}
        start = {"request": self.request, "seed": self.request["student"], "files": files}
        self.child.ask("student", 60, language=self.task.language, **start)
        for index, cell in enumerate(self.typed):
            if cell["cell_type"] != "code" or not cell["source"].strip():
                continue
            self._run_cell(index, index, cell["source"])
            if any(self.errors.values()):
                # Its question calls may have failed, and a later cell may reuse the variables.
                self._take([name for name in asked_in(cell["source"]) if name not in self.answers])
            if self._out_of_time:
                return False
        late = [name for name in self.request["questions"] if name not in self.answers]
        self._take(late)
        self._second_chance()
        self._trace(late)
        return True

    def _trace(self, late: Collection[str]) -> None:
        """Ask what the cells left behind, if an answer is lacking, changed or was simulated.

        The `late` ones had no value at their question, so what they hold may be another's.
        """
        lacking = [
            name
            for name, asked in self.request["questions"].items()
            if lacks_value(asked, None if name in late else self.answers.get(name))
        ]
        if not (lacking or self.reassigned or self.request.get("simulates")):
            return
        with suppress(Stopped, LookupError, TypeError, ValueError, RecursionError):
            reply = self.child.ask("traces", self.limits.seconds, lacking=lacking)
            for index, new in writable(reply):
                empty = Page(variables=[], assigned=[], generators=[], drew=False)
                page = self.traces.setdefault(index, empty)
                for field in ("variables", "assigned"):
                    page[field] += [(str(n), cast(Answer, dict(v))) for n, v in new[field]]
                page["generators"] += map(str, new["generators"])
                page["drew"] |= bool(new["drew"])

    def _second_chance(self) -> None:
        """Find answers that the order of the cells hid. No answer already taken can change."""
        for index, cell in enumerate(self.typed):
            missing = [name for name in self.request["questions"] if name not in self.answers]
            if not missing or self._out_of_time:
                break
            # It used a name that a later cell defines, or a blank left below it undid its answer.
            errors = self.errors.get(index, {}).values()
            early = any(error.get("type") == "NameError" for error in errors)
            unattempted = [name for name in missing if not self.damage.get(name)]
            if index in self.steps and (early or sets_any(cell["source"], unattempted)):
                self.settled = set(self.answers)
                self._run_cell(f"again {index}", index, BLANK_LINE.sub("", cell["source"]))
                del self.steps[f"again {index}"]
                self._take([name for name in missing if name not in self.answers])
                self.reordered += [name for name in missing if name in self.answers]

    def _run_cell(self, step: StepName, index: int, source: str) -> None:
        self.steps[step], self.errors[step] = {"outputs": [], "error": {}}, {}
        saved = self.typed[index].get("saved")
        how = {"singly": step in self.singly, "uploaded": saved["uploaded"] if saved else []}
        start: int | None = 0
        while start is not None and not self._out_of_time:
            self.current = step, start
            where = {"index": index, "source": source, "start": start}
            if why := self.killed.get(self.current):
                self._note(step, start, {"stopped": why})
                start = self._ask("skip", **where)
            else:
                start = self._ask("cell", **where, **how)

    def _take(self, names: list[str]) -> None:
        for name in names:
            if name in self.request["questions"] and not self.errors.get(name):
                self.steps[name], self.errors[name] = {"outputs": [], "error": {}}, {}
                self.current = name, 0
                if why := self.killed.get(self.current):
                    self._note(name, 0, {"stopped": why})
                else:
                    self._ask("take", name=name)

    def _ask(self, action: str, **arguments: object) -> int | None:
        """Take in the child's reply. Returns the statement to go on from, if there is one."""
        reply = self.child.ask(action, self.limits.seconds, **arguments)
        try:
            return self._take_in(writable(reply))
        except (LookupError, TypeError, ValueError, AttributeError, RecursionError):
            raise Stopped("died") from None

    def _take_in(self, reply: Any) -> int | None:
        """Student code can rewrite a reply, so nothing in one is taken to have the right shape."""
        step, start = self.current
        for name, answer in reply.get("answers", {}).items():
            if name in self.request["questions"] and name not in self.settled:
                if answer["type"] != "blank":
                    self.answers[name] = cast(Answer, dict(answer))
                if damage := reply["damage"][name]:
                    places = [(int(cell), int(number)) for cell, number in damage["places"]]
                    self.damage[name] = {"places": places, "stale": bool(damage["stale"])}
                elif answer["type"] != "blank":
                    self.damage[name] = None
        self.reassigned |= bool(reply.get("reassigned"))
        if typed := (reply.get("declared") or {}).get("student"):
            self.declared = str(typed)[:200].strip()
        if "source" in reply and isinstance(step, int):
            self.task.cells[step] = self.typed[step] | {"source": str(reply["source"])[:MOST_TEXT]}
        outputs = [[str(kind), str(content)] for kind, content in reply.get("outputs", [])[:250]]
        self.room -= sum(len(kind) + len(content) for kind, content in outputs)
        self.steps[step]["outputs"] += outputs if self.room > -self.limits.printed else []
        known = CellError.__optional_keys__
        for number, said in reply.get("errors", []):
            error = cast(CellError, {k: str(v)[:1000] for k, v in said.items() if v and k in known})
            # A statement that was cut short while filling memory would leave none for the rest.
            cut_short = "memory" if error.get("type") == "MemoryError" else error.get("stopped")
            if cut_short and self.child.meter.is_crowded:
                raise Stopped(cut_short)
            if resource := exhausted(error):
                raise Stopped(resource)
            self._note(step, int(number), error)
        return max(int(reply["more"]), start + 1) if "more" in reply else None

    def _note(self, step: StepName, number: int, error: CellError) -> None:
        self.errors[step][number] = error
        first, *later = islice(self.errors[step].values(), MOST_ERRORS)
        self.steps[step] |= {"error": first, "later_errors": later}

    def weigh_failures(self, marks: Marks) -> Marks:
        """The marks, with what depends on a failed statement held."""
        for name, given in marks.items():
            damage = self.damage.get(name) or Damage(places=[], stale=False)
            failures = [found for place in damage["places"] if (found := self._failure(*place))]
            failures += [Failure(None, error) for error in self.errors.get(name, {}).values()]
            marks[name] = weighed(given, failures, damage["stale"], self.limits, self.task.language)
        return marks

    def _failure(self, index: int, number: int) -> Failure | None:
        for step in (index, f"again {index}"):
            if number in (errors := self.errors.get(step, {})):
                position = sum(cell["cell_type"] == "code" for cell in self.typed[: index + 1])
                error = errors[number]
                return Failure(position, error, cause_of(self.typed[index], error))
        return None

    def causes(self) -> dict[str, list[StepName]]:
        """For each question, the failed steps that its answer depends on.

        Where there is no answer and nothing tells why, those since the question before.
        """
        failed = [step for step, did in self.steps.items() if did["error"]]
        near: dict[str, list[int]] = {}
        since = 0
        for index, cell in enumerate(self.task.cells):
            if cell["cell_type"] == "code" and (names := asked_in(cell["source"])):
                near |= {name: [*near.get(name, []), *range(since, index + 1)] for name in names}
                since = index + 1
        found = {}
        for name in self.request["questions"]:
            cells = [] if name in self.answers else near.get(name, [])
            if damage := self.damage.get(name):
                cells = [cell for cell, _ in damage["places"]]
            found[name] = [step for step in failed if step in cells or step == name]
        return found
