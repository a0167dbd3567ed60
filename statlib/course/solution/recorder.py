"""Running a notebook for its keys (the teacher's) or for its answers (a student's)."""

import inspect
import io
import json
import re
import sys
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, redirect_stdout
from typing import Any, Self

from statlib.course.answers.capture import take
from statlib.course.answers.records import Answer, Declared, Key, Question, Request, Solution, Value
from statlib.course.answers.values import decode, encode, with_picture
from statlib.course.errors import AssignmentError
from statlib.course.notebook.cells import Notebook, code_cells, execute
from statlib.course.notebook.forbidden import forbidden_uses
from statlib.course.solution.keys import make_key, refusal
from statlib.course.solution.variants import stream
from statlib.text import say

TEACHER = "teacher"  # whose numbers a notebook shows when no student is named
MAX_CALLS = 50  # of one function, that follow-through asks a student's version to repeat

_active: list["Recorder"] = []


def active() -> "Recorder | None":
    return _active[-1] if _active else None


class Recorder:
    """Inside a ``with`` block, takes every `question` call in place of showing a verdict.

    With a `request` it collects a student's answers, and nothing in the notebook can change the
    questions or the variant. Without one it makes the keys from the teacher's solution.
    `replace` holds a student's earlier answers, for follow-through credit.
    """

    def __init__(
        self,
        student: str = TEACHER,
        *,
        request: Request | None = None,
        replace: Mapping[str, Answer] | None = None,
    ) -> None:
        self.request = request
        self.student = str(request["student"] if request else student)
        self.replace = replace or {}
        self.history: list[str] = []  # the cells run so far, which the caller appends
        self.declared: Declared | None = None
        self.keys: dict[str, Key] = {}
        self.taken: dict[str, Answer] = {}
        self.unknown_calls: dict[str, dict[str, list[Value]]] = {}  # of replaced functions
        self._name = request["name"] if request else ""
        self._variants = request["variants"] if request else False
        self._files: list[str] = []
        self._computed: dict[str, Any] = {}

    def __enter__(self) -> Self:
        _active.append(self)
        return self

    def __exit__(self, *_: object) -> None:
        _active.remove(self)

    def declare(self, name: str, variants: bool, files: list[str], student: str | None) -> None:
        self.declared = {"name": name[:200], "student": student and student[:200]}
        if not self.request:
            self._name, self._variants, self._files = name, variants, files

    def variant(self) -> tuple[str, str]:
        """The assignment's name and the id that seed its random streams."""
        return self._name, self.student if self._variants else ""

    def answer(self, name: str, namespace: Mapping[str, Any]) -> None:
        """A student's `question` call. A blank copy of a cell never undoes an answer."""
        assert self.request
        if name in self.request["questions"]:
            answer = self.take(name, namespace)
            if answer["type"] != "blank":
                self.taken[name] = answer

    def take(self, name: str, namespace: Mapping[str, Any]) -> Answer:
        assert self.request
        questions = self.request["questions"]
        answer = take(questions[name], namespace, self.history, questions)
        if answer["type"] == "figure" and self.request.get("pictures", True):
            return with_picture(namespace[name])
        return answer

    def answers(self, namespace: Mapping[str, Any]) -> dict[str, Answer]:
        """Every answer: as it was at its call or, failing that, as it is now."""
        assert self.request
        return {n: self.taken.get(n) or self.take(n, namespace) for n in self.request["questions"]}

    def ask(self, question: Question, namespace: Mapping[str, Any]) -> None:
        """The teacher's `question` call."""
        name = question.name
        if name in self.keys:
            raise refusal(question, "two questions have this name.", "有两道题同名。")
        if question.form is not None:
            raise refusal(
                question,
                "this is a student's copy; use the notebook that holds the solution.",
                "这是发给学生的副本，请使用含参考解答的笔记本。",
            )
        value = self._computed.get(name, namespace.get(name))
        key = make_key(question, value, stream(*self.variant(), f"inputs of {name}"), self.history)
        if key["forbid"]:  # the data may have been prepared with a function that is forbidden
            key["allowed"] = forbidden_uses(name, self.history, key["forbid"], self.keys)
        self.keys[name] = key

    def substitute(self, name: str, value: Any) -> Any:
        """Keep the solution's value for this key, and go on with the student's."""
        self._computed[name] = value
        if self.replace[name]["type"] == "function":
            return self._stand_in(name, value)
        return decode(_like(self.replace[name], value))

    def _stand_in(self, name: str, function: Callable) -> Callable:
        """A student's code never runs here, so their function is a table of what it returned."""
        returned = self.replace[name]["returned"]

        def stand_in(*args: Any, **kwargs: Any) -> Any:
            bound = inspect.signature(function).bind(*args, **kwargs)
            if kwargs:
                bound.apply_defaults()
            arguments = [encode(argument) for argument in bound.args]
            own, call = function(*args, **kwargs), json.dumps(arguments)
            if call in returned:
                return decode(_like(returned[call], own))
            if len(unknown := self.unknown_calls.setdefault(name, {})) < MAX_CALLS:
                unknown[call] = arguments
            return own

        return stand_in

    def solution(self) -> Solution:
        if not self.keys:
            raise AssignmentError(
                say(
                    "The notebook has no hw.question(...) call.",
                    "笔记本里没有 hw.question(...) 调用。",
                )
            )
        solution: Solution = {
            "name": self._name,
            "variants": self._variants,
            "files": self._files,
            "student": self.student,
            "keys": self.keys,
        }
        return solution | {"unknown_calls": self.unknown_calls} if self.unknown_calls else solution


def _like(answer: Answer, value: Any) -> Value:
    """A student's answer in the container that the solution's later lines expect."""
    own, like = encode(value), answer.copy()
    like["as"], like["rows_as"] = own.get("as", ""), own.get("rows_as", "list")
    if "labels" in own:
        like.setdefault("labels", own["labels"])
    return like


@contextmanager
def quietly() -> Iterator[None]:
    """Run a solution with nothing printed, displayed or left open in the student's notebook."""
    with ExitStack() as stack:
        stack.enter_context(redirect_stdout(io.StringIO()))
        stack.enter_context(warnings.catch_warnings(action="ignore"))
        if "IPython" in sys.modules:
            from IPython.utils.capture import capture_output

            stack.enter_context(capture_output())
        before = set(_figures())
        if before:
            sys.modules["matplotlib.pyplot"].figure()  # or the solution would draw on the student's
        try:
            yield
        finally:
            for number in set(_figures()) - before:
                sys.modules["matplotlib.pyplot"].close(number)


def without_show(cell: str) -> str:
    """Showing a plot would open a window, or close the figures that a student is drawing."""
    return re.sub(r"(?m)^([ \t]*)(?:plt|fig)\.show\(\)", r"\1pass", cell)


def _figures() -> list[int]:
    pyplot = sys.modules.get("matplotlib.pyplot")
    return pyplot.get_fignums() if pyplot else []


def solve(
    notebook: Notebook | Sequence[str],
    student: str = TEACHER,
    replace: Mapping[str, Answer] | None = None,
) -> Solution:
    """Run the teacher's notebook, or its code cells, in this process and return the keys."""
    cells = code_cells(notebook) if isinstance(notebook, Mapping) else notebook
    namespace: dict[str, Any] = {"__name__": "__main__", "display": lambda *_, **__: None}
    with Recorder(student, replace=replace) as recorder, quietly():
        for number, cell in enumerate(cells, 1):
            recorder.history.append(cell)
            try:
                execute(without_show(cell), namespace)
            except AssignmentError:
                raise
            except Exception as error:
                cause = f"{type(error).__name__}: {error}"
                raise AssignmentError(
                    say(
                        f"Code cell {number} fails: {cause}",
                        f"第 {number} 个代码单元格出错：{cause}",
                    )
                ) from error
    return recorder.solution()
