"""The examples in the author's guide are one working notebook."""

import re
from pathlib import Path

import nbformat
import pytest
from coursework import graded, run

from statlib.course.handout.copies import copy_for_marks
from statlib.course.notebook.cells import code_cells
from statlib.course.solution.runs import solve

GUIDE = Path(__file__).parents[2] / "docs" / "authors" / "exercises.md"
# Each answer by another route than the guide's, with two of the mistakes that it foresees.
OWN_WORK = """
variance = sum((v - sum(x) / 8) ** 2 for v in x) / 8
centred, total = [v - sum(x) / 8 for v in x], 0
z = float(f"{(k / 20 - 0.5) / (0.25 / 20) ** 0.5:.3g}")
coverage = np.mean(np.random.default_rng(1).normal(size=4000) ** 2 < 3.8415)
summary = {"range": (min(x), max(x)), "n": 8}
decision, unbiased = "Reject" if k >= 15 else "Keep", "A"
bounds = (0, 1000)
score = (3 - 10 * theta) / (theta * (1 - theta))
gradient = 2 * X.T * X * b - 2 * X.T * y
idempotent = [H * H, X * G * X.T * H, X * G * X.T * X * G * X.T, X * G * X.T, H]
def standardise(v): return (v - np.mean(v)) / np.cov(v) ** 0.5
histogram, why = plt.figure(), "Too few values."
"""


@pytest.mark.slow
def test_every_kind_of_answer_is_shown_and_works(capsys):
    cells = re.findall(r"```python\n(.*?)```", GUIDE.read_text(encoding="utf-8"), re.S)
    solutions = [solve(cells, student) for student in ("a", "b", "c")]
    keys = solutions[0]["keys"].values()
    assert {key["kind"] for key in keys} == {
        *("number", "array", "table", "choice", "expression"),
        *("derivation", "function", "figure", "text", "open"),
    }
    source = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(c) for c in cells])
    blank = code_cells(copy_for_marks(source, solutions[:1], "a"))
    run(blank)
    assert capsys.readouterr().out.count("○") == len(keys)

    marks = graded(cells, [*blank, OWN_WORK], "a")
    assert {name: given.status for name, given in marks.items() if given.status != "right"} == {
        "variance": "partial",
        "unbiased": "partial",
        "histogram": "pending",
        "why": "pending",
    }
