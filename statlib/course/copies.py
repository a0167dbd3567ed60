"""The notebooks that students are given: one kind for marks, one for practice."""

import ast
import re
from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import unquote

from statlib.course.code import (
    Notebook,
    calls,
    code_cells,
    names_bound,
    question_calls,
    rewrite,
    source_of,
    statements,
)
from statlib.course.editions import edition, language_setting
from statlib.course.leaks import check_secrets, opened_for_practice
from statlib.course.markers import split
from statlib.course.records import Solution, Value
from statlib.course.seal import Sealed, seal, unseal
from statlib.course.sheet import exercise_sheet
from statlib.course.starters import literal, starter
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
        cells = []
        for index, cell in enumerate(notebook["cells"]):
            source = source_of(cell)
            if cell["cell_type"] != "code":
                pieces = [piece.text for piece in split(source) if not piece.secret]
                text = "\n".join(pieces).strip("\n")
                cells += [_text_cell(cell, text)] if text.strip() else []
                continue
            cells += [new_cell("markdown", text) for text in placeholders.get(index, [])]
            source = starter(source, solutions, for_marks=True)
            if calls(source, "Assignment"):
                asks = student is None and solutions[0]["variants"]
                source = _setup(source, {"student": "" if asks else student}, opened, language)
                if asks:
                    ask = say(
                        '# Type your student id between the quotes of student="".',
                        '# 请把你的学号填在 student="" 的引号里。',
                    )
                    source = f"{ask}\n{source}"
            cells.append(new_cell("code", source))
        return new_notebook(cells)


def practice_copy(notebook: Notebook, language: str = "en") -> dict[str, Any]:
    """A book's exercise notebook with blanks to fill, and verdicts from its sealed solutions."""
    sheet = exercise_sheet(notebook, language)
    sealed = {q: unseal(e["sealed"]) for e in sheet["exercises"] for q in e["questions"]}
    with speaking(language):
        guide = say(
            "Run the next cell first. Then replace each `...` with your answer and run its cell "
            "for a verdict. In any cell:\n\n"
            '- `hw.hint("name")` gives the next hint and, after the last, the worked solution;\n'
            "- `hw.fresh()` draws new numbers, so that you can try again;\n"
            "- `hw.progress()` shows how far you have come in each chapter.",
            "先运行下面的单元格。然后把每处 `...` 换成你的答案，"
            "运行所在单元格即可看到判定。你还可以随时使用：\n\n"
            '- `hw.hint("题目名")`：逐条给出提示，提示用完后给出详细解答；\n'
            "- `hw.fresh()`：换一组数据，再练一次；\n"
            "- `hw.progress()`：查看各章的进度。",
        )
        cells = [
            new_cell("markdown", f"# {sheet['title']}\n\n{sheet['intro']}\n\n{guide}"),
            new_cell("code", _setup(sheet["setup"], {"practice": True}, sealed, language)),
        ]
    for exercise in sheet["exercises"]:
        cells.append(new_cell("markdown", f"## {exercise['title']}\n\n{exercise['prompt']}"))
        cells.append(new_cell("code", exercise["starter"]) | {"id": f"answer-{exercise['id']}"})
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


def new_cell(kind: str, source: str) -> dict[str, Any]:
    unrun: dict[str, Any] = {"execution_count": None, "outputs": []} if kind == "code" else {}
    return {"cell_type": kind, "metadata": {}, "source": source} | unrun


def new_notebook(cells: list[dict[str, Any]]) -> dict[str, Any]:
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return {
        "cells": [{"id": f"cell-{number}"} | cell for number, cell in enumerate(cells, 1)],
        "metadata": {"kernelspec": kernel, "language_info": {"name": "python"}},
        "nbformat": 4,
        "nbformat_minor": 5,
    }


def _text_cell(cell: Mapping[str, Any], text: str) -> dict[str, Any]:
    """Pasted pictures stay only if the public text shows them."""
    shown = set(re.findall(r"attachment:([^)\"'>\n]*[^)\"'>\s])", unquote(text)))
    pictures = {name: data for name, data in cell.get("attachments", {}).items() if name in shown}
    return new_cell(cell["cell_type"], text) | ({"attachments": pictures} if pictures else {})


def _setup(
    source: str, arguments: Mapping[str, Any], sealed: Mapping[str, Sealed], language: str | None
) -> str:
    """The cell that makes the Assignment, with who it is for and what it may check."""
    call = calls(source, "Assignment")[0]
    kept = [
        ast.unparse(a)
        for a in [*call.args, *call.keywords]
        if getattr(a, "arg", "") not in arguments
    ]
    kept = [
        text.replace("'", '"') if '"' not in text and "\\" not in text else text for text in kept
    ]
    added = [f"{name}={literal(value)}" for name, value in arguments.items() if value is not None]
    source = rewrite(source, [(call, f"{ast.unparse(call.func)}({', '.join(kept + added)})")])
    if language:
        source = f"{language_setting(language)}\n\n{source}"
    if sealed:
        made = next(s for s in statements(source) if calls(ast.unparse(s), "Assignment"))
        note = say(
            "# The next line lets the notebook check your answers.",
            "# 下一行用于检查你的答案，请勿改动。",
        )
        source += f'\n\n{note}\n{min(names_bound(made))}.unseal("{seal(sealed)}")'
    return source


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
