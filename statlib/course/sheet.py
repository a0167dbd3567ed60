"""A book's exercise notebook as data, and one attempt at one of its exercises.

The notebook is a title, a setup cell, and then exercises. Each begins at a "## " heading, has
one code cell, and needs nothing but the setup, so it can run alone in a reader's browser.
"""

import ast
import io
import sys
import traceback
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import asdict
from functools import lru_cache
from typing import Any, TypedDict

from statlib.course.answers import request_for
from statlib.course.code import Notebook, calls, execute, nodes, question_calls, source_of
from statlib.course.editions import edition
from statlib.course.errors import AssignmentError
from statlib.course.follow_through import mark_all
from statlib.course.markers import split, without_markers
from statlib.course.practice import draw_id, in_practice, is_solved
from statlib.course.recording import Recorder, quietly, solve, without_show
from statlib.course.records import MANUAL, Solution
from statlib.course.seal import Sealed, seal, unseal
from statlib.course.starters import public_calls, starter
from statlib.course.verdicts import verdict_html
from statlib.text import language as current_language
from statlib.text import say, speaking

IN_BROWSER = {"numpy", "sympy", "mpmath"}
LIGHT = ("course", "proof", "datasets", "distributions", "text", "say", "set_language")
MAX_OUTPUT = 20_000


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
    needs: list[str]  # the libraries that it uses besides NumPy
    browser: bool  # the browser has them all
    sealed: str  # its `Sealed`, packed


class Sheet(TypedDict):
    name: str  # of the Assignment
    title: str
    intro: str
    setup: str  # the cell that runs before each exercise
    exercises: list[Exercise]


class Attempt(TypedDict):
    output: str  # what the reader's code printed
    error: str | None  # and how it failed
    solved: bool
    points: float
    out_of: float
    html: str  # the verdicts
    marks: list[dict[str, Any]]  # the fields of each `Mark`, and its question's name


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
        exercises = [_exercise(setup, section) for section in sections[1:]]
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


def _exercise(setup: str, section: list[Any]) -> Exercise:
    title, prompt, worked, code = _parts(section)
    try:
        solutions = [solve([setup, code], draw_id(draw)) for draw in (0, 1)]
    except AssignmentError as error:
        raise AssignmentError(f"Exercise {title!r}, run alone after the setup: {error}") from error
    keys = solutions[0]["keys"]
    needs = _needs(setup, code)
    shown = without_markers(public_calls(code, solutions))
    contents = Sealed(
        cells=[setup, code], title=title, worked=worked, code=shown, questions=[*keys]
    )
    sealed, blank = seal(contents), starter(code, solutions)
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
        "needs": sorted(needs - {"numpy"}),
        "browser": needs <= IN_BROWSER,
        "sealed": sealed,
    }


def _needs(*cells: str) -> set[str]:
    """The libraries that code imports, itself or through statlib."""
    modules = set()
    for node in (node for cell in cells for node in nodes(cell)):
        match node:
            case ast.Import(names):
                modules |= {alias.name for alias in names}
            case ast.ImportFrom(str(module), names):
                modules |= {f"{module}.{alias.name}" for alias in names}
            case ast.Attribute(ast.Name("sl" | "statlib"), name):
                modules.add(f"statlib.{name}")
            case ast.Attribute(ast.Attribute(attr="datasets") | ast.Name("datasets"), "load"):
                modules.add("pandas")
    return {_library(module) for module in modules} - set(sys.stdlib_module_names) - {"statlib"}


def _library(module: str) -> str:
    package, *inner = module.split(".")
    if package != "statlib" or not inner:
        return package
    if inner[-1] in ("load", "read_table"):
        return "pandas"
    if "figures" in inner:
        return "matplotlib"
    return "sympy" if inner[0] == "proof" else package if inner[0] in LIGHT else "scipy"


@lru_cache(maxsize=64)
def solution_for(sealed: str, draw: int, language: str) -> Solution:
    with speaking(language):
        return solve(unseal(sealed)["cells"], draw_id(draw))


def attempt(setup: str, sealed: str, code: str, draw: int = 0, language: str = "en") -> Attempt:
    """Run a reader's `code` for one exercise, and mark it. `draw` picks the random numbers."""
    with speaking(language):
        cells = unseal(sealed)["cells"]
        solution = solution_for(sealed, draw, language)
        namespace: dict[str, Any] = {"__name__": "__main__", "display": print}
        printed, error = _Limited(), None
        with Recorder(request=request_for(solution) | {"pictures": False}) as recorder:
            recorder.history += [setup, code]
            with quietly(), redirect_stdout(printed), redirect_stderr(printed):
                execute(setup, namespace)
                try:
                    if (shown := execute(without_show(code), namespace, "<answer>")) is not None:
                        print(shown)
                except (Exception, SystemExit) as raised:
                    error = _explain(raised)
                answers = recorder.answers(namespace)
        marks = {n: in_practice(m) for n, m in mark_all(solution, answers, cells).items()}
        return {
            "output": printed.getvalue(),
            "error": error,
            "solved": all(map(is_solved, marks.values())),
            "points": sum(m.points or 0 for m in marks.values()),
            "out_of": sum(m.out_of for m in marks.values()),
            "html": "".join(verdict_html(name, m) for name, m in marks.items()),
            "marks": [{"name": name} | asdict(m) for name, m in marks.items()],
        }


class _Limited(io.StringIO):
    """Keeps the start of what is printed, so that a loop cannot fill the memory."""

    def write(self, text: str) -> int:
        room = MAX_OUTPUT - self.tell()
        if room > 0:
            super().write(text if len(text) < room else text[:room] + "\n…")
        return len(text)


def _explain(error: BaseException) -> str:
    lines = [
        f.lineno for f in traceback.extract_tb(error.__traceback__) if f.filename == "<answer>"
    ]
    line, message = (lines[-1] if lines else None), str(error)
    if isinstance(error, SyntaxError) and not lines:
        line, message = error.lineno, error.msg
    place = say(f"line {line}: ", f"第 {line} 行：") if line else ""
    return f"{place}{type(error).__name__}: {message[:1000]}"
