"""The copy of a teacher's notebook that a student fills in for marks."""

import re
from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import unquote

from statlib.course.answers.records import Solution, Value
from statlib.course.handout.leaks import check_secrets, opened_for_practice
from statlib.course.handout.starter import setup_cell, starter
from statlib.course.notebook.cells import (
    Notebook,
    calls,
    code_cells,
    new_cell,
    new_notebook,
    question_calls,
    source_of,
)
from statlib.course.notebook.editions import edition
from statlib.course.notebook.markers import hidden_names, split
from statlib.text import language as current_language
from statlib.text import say, speaking

WRITTEN = re.compile(r"\*\*(?:Your answer to|请在下面回答) `(\w+)`\*\*[:：]")


def copy_for_marks(
    notebook: Notebook,
    solutions: Sequence[Solution],
    student: str | None = None,
    language: str | None = None,
) -> dict[str, Any]:
    """A copy that holds no solution, expected value, output, metadata or known mistake.

    It is built from nothing, out of the text that students may see. `solutions` are runs of the
    notebook: the `student`'s own or, for one shared copy, those of a few variants.
    """
    for number, cell in enumerate(notebook["cells"], 1):
        split(source_of(cell), say(f"Cell {number}, ", f"第 {number} 个单元格"))
    if language:
        import nbformat

        notebook = edition(nbformat.from_dict(notebook), language)
    with speaking(language or current_language()):
        code = code_cells(notebook)
        in_markdown = check_secrets(code, solutions[0]["keys"])
        opened = opened_for_practice(code, solutions, shared=student is None)
        placeholders = _placeholders(notebook, in_markdown)
        hidden, cells = hidden_names(code), []
        for index, cell in enumerate(notebook["cells"]):
            source = source_of(cell)
            if cell["cell_type"] != "code":
                pieces = [piece.text for piece in split(source) if not piece.secret]
                text = "\n".join(pieces).strip("\n")
                cells += [_text_cell(cell, text)] if text.strip() else []
                continue
            cells += [new_cell("markdown", text) for text in placeholders.get(index, [])]
            prompt = "".join(source_of(c) for c in cells if c["cell_type"] == "markdown")
            source = starter(source, solutions, hidden, for_marks=True, prompt=prompt)
            if calls(source, "Assignment"):
                asks = student is None and solutions[0]["variants"]
                source = setup_cell(source, {"student": "" if asks else student}, opened, language)
                if asks:
                    ask = say(
                        '# Type your student id between the quotes of student="".',
                        '# 请把你的学号填在 student="" 的引号里。',
                    )
                    source = f"{ask}\n{source}"
            cells.append(new_cell("code", source))
        return new_notebook(cells)


def written_answers(notebook: Notebook) -> dict[str, Value]:
    """The answers that a student typed into the Markdown cells provided for them."""
    answers: dict[str, Value] = {}
    cells = notebook["cells"]
    for index, cell in enumerate(cells):
        if cell["cell_type"] != "code" and (found := WRITTEN.search(text := source_of(cell))):
            parts = [text[found.end() :]]
            for later in cells[index + 1 :]:  # they may have gone on in cells of their own
                if later["cell_type"] == "code" or WRITTEN.search(source_of(later)):
                    break
                parts.append(source_of(later))
            written = "\n\n".join(parts).strip().removeprefix("...").strip()
            if written:
                answers[found[1]] = {"type": "text", "value": written[:100_000]}
    return answers


def _text_cell(cell: Mapping[str, Any], text: str) -> dict[str, Any]:
    """Pasted pictures stay only if the public text shows them."""
    shown = set(re.findall(r"attachment:([^)\"'>\n]*[^)\"'>\s])", unquote(text)))
    pictures = {name: data for name, data in cell.get("attachments", {}).items() if name in shown}
    return new_cell(cell["cell_type"], text) | ({"attachments": pictures} if pictures else {})


def _placeholders(notebook: Notebook, names: set[str]) -> dict[int, list[str]]:
    """A Markdown cell to write in, before each question that has no variable."""
    return {
        index: [
            say(f"**Your answer to `{name}`**:", f"**请在下面回答 `{name}`**：") + "\n\n..."
            for name, _ in question_calls(source_of(cell))
            if name in names
        ]
        for index, cell in enumerate(notebook["cells"])
        if cell["cell_type"] == "code"
    }
