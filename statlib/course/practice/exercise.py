"""A book's exercise notebook as data for the site, and as a copy to practise in.

The notebook is a title, a setup cell, and then exercises. Each begins at a "## " heading, has
one code cell, and needs nothing but the setup, so it can run alone in a reader's browser.
"""

from typing import Any, TypedDict

from statlib.course.answers.records import MANUAL
from statlib.course.handout.seal import Sealed, seal, unseal
from statlib.course.handout.starter import public_calls, setup_cell, starter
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
from statlib.course.notebook.markers import hidden_names, split, without_markers
from statlib.course.practice.browser import attempt, solution_for
from statlib.course.practice.needs import IN_BROWSER, libraries_needed
from statlib.course.practice.tutor import draw_id
from statlib.course.solution.runs import solve
from statlib.text import language as current_language
from statlib.text import say, speaking


class Exercise(TypedDict):
    id: str  # the name of its first question
    title: str
    prompt: str
    starter: str  # its cell, with blanks
    output: str  # what the starter prints
    solution: str  # its cell, filled in
    worked: str  # the worked solution, in Markdown
    hints: list[str]
    questions: list[str]
    points: float
    auto: bool  # no question needs a person to mark it
    fresh: bool  # it can be tried again with new numbers
    needs: list[str]  # SymPy if it uses it, and the first library that the browser lacks
    browser: bool  # the browser has them all
    sealed: str  # its `Sealed`, packed


class Sheet(TypedDict):
    name: str  # of the Assignment
    title: str
    intro: str
    setup: str  # the cell that runs before each exercise
    exercises: list[Exercise]


def exercise_sheet(notebook: Notebook, language: str = "en") -> Sheet:
    """The notebook in one language."""
    import nbformat

    sections: list[list[Any]] = [[]]
    for cell in edition(nbformat.from_dict(notebook), language).cells:
        if cell.cell_type == "markdown" and source_of(cell).lstrip().startswith("## "):
            sections.append([])
        sections[-1].append(cell)
    with speaking(language):
        title, intro, _, setup = _parts(sections[0])
        parts = [_parts(section) for section in sections[1:]]
        needs = libraries_needed(*code_cells(notebook))  # bilingual, so both editions share it
        exercises = [_exercise(setup, *own, need) for own, need in zip(parts, needs, strict=True)]
    if not exercises:
        raise AssignmentError('Begin each exercise with a Markdown cell headed "## ".')
    name = solution_for(exercises[0]["sealed"], 0, language)["name"]
    return {"name": name, "title": title, "intro": intro, "setup": setup, "exercises": exercises}


def _parts(section: list[Any]) -> tuple[str, str, str, str]:
    """The heading, the public text, the secret text and the code of a run of cells."""
    code = [source_of(cell) for cell in section if cell.cell_type == "code"]
    pieces = [p for cell in section if cell.cell_type == "markdown" for p in split(source_of(cell))]
    public, secret = (
        "\n\n".join(p.text.strip() for p in pieces if p.secret == s) for s in (False, True)
    )
    heading, _, text = public.partition("\n")
    if len(code) != 1:
        raise AssignmentError(f"{heading!r} has {len(code)} code cells; it needs exactly one.")
    return heading.lstrip("# "), text.strip(), secret, code[0]


def _exercise(
    setup: str, title: str, prompt: str, worked: str, code: str, needs: list[str]
) -> Exercise:
    try:
        solutions = [solve([setup, code], draw_id(draw)) for draw in (0, 1)]
    except AssignmentError as error:
        raise AssignmentError(f"Exercise {title!r}, run alone after the setup: {error}") from error
    keys = solutions[0]["keys"]
    shown = without_markers(public_calls(code, solutions))
    contents = Sealed(
        cells=[setup, code], title=title, worked=worked, code=shown, questions=[*keys]
    )
    sealed = seal(contents)
    blank = starter(code, solutions, hidden_names([code]), solutions[0]["keys"])
    return {
        "id": question_calls(code)[0][0],
        "title": title,
        "prompt": prompt,
        "starter": blank,
        "output": attempt(setup, sealed, blank, 0, current_language())["output"],
        "solution": shown,
        "worked": worked,
        "hints": [hint for key in keys.values() for hint in key["hints"]],
        "questions": list(keys),
        "points": sum(key["points"] for key in keys.values()),
        "auto": all(key["kind"] not in MANUAL for key in keys.values()),
        "fresh": solutions[0]["variants"] and bool(calls(code, "rng")),
        "needs": needs,
        "browser": set(needs) <= IN_BROWSER,
        "sealed": sealed,
    }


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
            new_cell("code", setup_cell(sheet["setup"], {"practice": True}, sealed, language)),
        ]
    for exercise in sheet["exercises"]:
        cells.append(new_cell("markdown", f"## {exercise['title']}\n\n{exercise['prompt']}"))
        cells.append(new_cell("code", exercise["starter"]) | {"id": f"answer-{exercise['id']}"})
    return new_notebook(cells)
