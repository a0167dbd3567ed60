"""The examples in the author's guide are one working notebook."""

import re
from pathlib import Path

import nbformat
import pytest
from coursework import run

from statlib.course.handout.copies import copy_for_marks
from statlib.course.marking.mark import mark
from statlib.course.notebook.cells import code_cells
from statlib.course.solution.runs import solve

GUIDE = Path(__file__).parents[2] / "docs" / "authors" / "exercises.md"


@pytest.mark.slow
def test_every_kind_of_answer_is_shown_and_works(capsys):
    cells = re.findall(r"```python\n(.*?)```", GUIDE.read_text(encoding="utf-8"), re.S)
    solutions = [solve(cells, student) for student in ("a", "b", "c")]
    keys = solutions[0]["keys"].values()
    assert {key["kind"] for key in keys} == {
        *("number", "array", "table", "choice", "expression"),
        *("derivation", "function", "figure", "text"),
    }
    for key in keys:
        manual = key["kind"] in ("figure", "text")
        assert mark(key, key["expected"]).status == ("pending" if manual else "right")
        assert all(mark(key, m["value"]).message == m["message"] for m in key["mistakes"])

    source = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(c) for c in cells])
    run(code_cells(copy_for_marks(source, solutions[:1], "a")))
    assert capsys.readouterr().out.count("○") == len(keys)
