"""What a practice copy can see of the notebook that is running it."""

import inspect
from collections.abc import Mapping
from typing import Any

from statlib.course.answers.records import Answer, Asked, Page
from statlib.course.answers.traces import DISPLAYED, Watcher, lacks_value, shared_state
from statlib.course.notebook.cells import asked_in
from statlib.course.practice.verdicts import shell

MOST_CELLS = 100  # of those run so far, the latest are read


class Session:
    def __init__(self) -> None:
        self._start = shared_state()

    def pages(self, question: Asked, answer: Answer, namespace: Mapping[str, Any]) -> list[Page]:
        """The cells run so far, each with the variables as they are now. The last is this one."""
        history = namespace.get("_ih") or [""]
        *earlier, current = history[-MOST_CELLS:]
        lacking = [question] if lacks_value(question, answer) else []
        # Functions are tried out only if this cell defines them, since a call may change things.
        watcher = Watcher()
        watcher.note(
            {
                name: value
                for name, value in namespace.items()
                if name != DISPLAYED
                and (not inspect.isfunction(value) or f"def {name}(" in current)
            }
        )
        now = watcher.traces(lacking)[0] | Page(drew=shared_state() != self._start)
        # An earlier try at this question is no part of this one.
        pages = [
            now | Page(code=cell) for cell in earlier if question["name"] not in asked_in(cell)
        ]
        printed = _printed(len(history) - 1)
        return [*pages, Page(prompt=True), now | Page(code=current, printed=printed)]


def _printed(cell: int) -> str:
    """What a cell has printed so far. IPython keeps that from version 9 on."""
    kept = getattr(getattr(shell(), "history_manager", None), "outputs", {})
    return "".join(
        text for output in kept.get(cell, []) for text in output.bundle.get("stream", [])
    )
