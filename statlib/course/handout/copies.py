"""The copy of a teacher's notebook that a student fills in for marks."""

import re
from collections.abc import Mapping, Sequence, Set
from typing import Any
from urllib.parse import quote, unquote

from statlib.course.answers.records import Key, Solution, Value
from statlib.course.answers.values import describe
from statlib.course.handout.digits import MOST_ENTRIES, quoted, secret_numbers, typed_in
from statlib.course.handout.draft import Draft
from statlib.course.handout.margins import Margins
from statlib.course.handout.seal import Sealed
from statlib.course.handout.starter import setup_cell, starter
from statlib.course.notebook.cells import (
    AssignmentError,
    Notebook,
    calls,
    code_cells,
    new_cell,
    new_notebook,
    question_calls,
    source_of,
)
from statlib.course.notebook.editions import edition
from statlib.course.notebook.markers import check_markers, hidden_names, public_prose
from statlib.course.notebook.steps import answering, steps_of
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
    notebook: the `student`'s own or, for one shared copy, those of a few variants. What the
    teacher has left in that text is for `leaks.refuse_leaks` to find.
    """
    check_markers(notebook)
    margins = Margins(Draft(notebook, solutions[0]["keys"]))
    sources = zip(notebook["cells"], margins.trimmed(), strict=True)
    notebook = {**notebook, "cells": [{**cell, "source": text} for cell, text in sources]}
    if language:
        import nbformat

        notebook = edition(nbformat.from_dict(notebook), language)
    with speaking(language or current_language()):
        code = code_cells(notebook)
        steps, keys = steps_of(code), solutions[0]["keys"]
        if unseen := keys.keys() - {name for step in steps for name, _ in step.asks}:
            raise AssignmentError(
                say(
                    f"The call that asks {min(unseen)!r} is not in the notebook's own code.",
                    f"在笔记本的代码里找不到题目 {min(unseen)!r} 的调用。",
                )
            )
        places = [i for i, cell in enumerate(notebook["cells"]) if cell["cell_type"] == "code"]
        answered_in = {name: places[step.cell] for name, step in answering(steps).items()}
        opened = _opened(keys, for_anyone=student is None and solutions[0]["variants"])
        placeholders = _placeholders(notebook, keys.keys() - answered_in.keys())
        hidden, cells = hidden_names(code), []
        for index, cell in enumerate(notebook["cells"]):
            source = source_of(cell)
            if cell["cell_type"] != "code":
                text = "\n".join(public_prose(source).values()).strip("\n")
                cells += [text_cell(cell, text)] if text.strip() else []
                continue
            cells += [new_cell("markdown", text) for text in placeholders.get(index, [])]
            prompt = "".join(source_of(c) for c in cells if c["cell_type"] == "markdown")
            due = [name for name in answered_in if answered_in[name] == index]
            source = starter(source, solutions, hidden, due, for_marks=True, prompt=prompt)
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


def _opened(keys: Mapping[str, Key], for_anyone: bool) -> dict[str, Sealed]:
    """The keys of the questions opened for practice, less whatever tells of a closed one."""
    closed = [secret_numbers(key) for key in keys.values() if not key["practice"]]

    def tells(*texts: str) -> bool:
        typed = list(typed_in(" ".join(texts)))
        return any(quoted(answer, typed, 3) for answer in closed)

    opened: dict[str, Sealed] = {}
    for name, key in ((name, key) for name, key in keys.items() if key["practice"]):
        if for_anyone:
            raise AssignmentError(
                say(
                    f"Question {name!r} has practice=True, and each student has other numbers. "
                    "Release a copy for each with --roster, or remove practice=True.",
                    f"题目 {name!r} 设置了 practice=True，而每名学生的数据各不相同。"
                    "请用 --roster 为每人生成一份副本，或去掉 practice=True。",
                )
            )
        own = {n for n in secret_numbers(key) if f"{n:.3g}" != f"{n:.9g}"}
        if len(own) < MOST_ENTRIES and any(a and own.issuperset(a) for a in closed):
            raise AssignmentError(
                say(
                    f"Question {name!r} has practice=True, but its answer holds that of a closed "
                    "question. Open both, or neither.",
                    f"题目 {name!r} 设置了 practice=True，但它的答案包含另一道未开放题目的答案。"
                    "请把两道题都开放，或都不开放。",
                )
            )
        hints = [hint for hint in key["hints"] if not tells(hint)]
        mistakes = [m for m in key["mistakes"] if not tells(m["message"], describe(m["value"]))]
        public = key | {"hints": hints, "mistakes": mistakes, "notes": []}
        public.pop("rubric", None)
        opened[name] = {"key": public}
    return opened


def text_cell(cell: Mapping[str, Any], text: str) -> dict[str, Any]:
    """The pasted pictures that the text shows go into it, because Colab shows no attachments."""
    pictures = cell.get("attachments") or {}

    def inline(found: re.Match[str]) -> str:
        for kind, data in pictures.get(unquote(found[1]), {}).items():
            return f"data:{kind};base64,{''.join(''.join(data).split())}"
        return found[0]

    names = "|".join(re.escape(form) for name in pictures for form in (name, quote(name)))
    return new_cell(cell["cell_type"], re.sub(rf"attachment:({names})(?![\w.])", inline, text))


def _placeholders(notebook: Notebook, names: Set[str]) -> dict[int, list[str]]:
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
