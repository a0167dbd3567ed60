"""One run of the teacher's notebook, from its cells to its keys."""

import io
import re
import sys
import time
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, redirect_stdout
from typing import Any

from statlib.course.answers.records import Answer, Solution
from statlib.course.notebook.cells import AssignmentError, Notebook, code_cells, execute
from statlib.course.solution.recorder import TEACHER, KeyRecorder
from statlib.course.solution.rounding_error import measure_noise
from statlib.course.solution.supplied import note_supplied
from statlib.text import say


class CellFailed(Exception):
    """A cell of the solution did not run to its end. The message says why."""


def record(
    cells: Sequence[str],
    run: Callable[[str], None],
    student: str,
    replace: Mapping[str, Answer] | None = None,
) -> Solution:
    """The solution that these cells make. `run` runs one of them, or raises `CellFailed`."""
    seconds = []
    with KeyRecorder(student, replace or {}) as recorder:
        for number, cell in enumerate(cells, 1):
            recorder.history.append(cell)
            started = time.process_time()
            try:
                run(cell)
            except CellFailed as cause:
                raise AssignmentError(
                    say(
                        f"Code cell {number} of the solution fails: {cause}",
                        f"参考解答的第 {number} 个代码单元格出错：{cause}",
                    )
                ) from cause
            seconds.append(time.process_time() - started)
    solution = recorder.solution_made(seconds)
    if not replace:
        note_supplied(solution, cells, recorder.namespace)
        measure_noise(solution, cells, run, recorder.namespace)
    return solution


def solve(
    notebook: Notebook | Sequence[str],
    student: str = TEACHER,
    replace: Mapping[str, Answer] | None = None,
) -> Solution:
    """Run the teacher's notebook, or its code cells, in this process."""
    cells = code_cells(notebook) if isinstance(notebook, Mapping) else notebook
    namespace: dict[str, Any] = {"__name__": "__main__", "display": lambda *_, **__: None}

    def run(cell: str) -> None:
        try:
            execute(without_show(cell), namespace)
        except AssignmentError:
            raise
        except Exception as error:
            raise CellFailed(f"{type(error).__name__}: {error}") from error

    with quietly():
        return record(cells, run, student, replace)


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
