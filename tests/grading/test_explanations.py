"""What a student's feedback says beside a mark."""

import ast
import json

import pandas as pd
import pytest
from grading.classroom import FULL, RIGHT, assignment, grade, hand_in, work

from statlib.text import speaking
from statlib_tools.grading.kernel.fallout import Fallout
from statlib_tools.grading.wording import about_repairs

CLASS = {
    "plain": work("# 全角，只在注释里"),
    "wide": work(mean="mean = x.mean（）"),
    "method": work(sd="sd = x.std"),
    "beside": work(mean="mean = np.median(x)\nprint(undefined)"),
    "printed": work(mean="print(x.mean())", peak=RIGHT["peak"] + "\nmean = 12.345"),
    "renamed": work(mean="average = x.mean()", peak=RIGHT["peak"] + "\nmean = 12.345"),
}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("explanations")
    return grade(assignment(folder), hand_in(folder / "in", CLASS), folder / "out")


def result(graded, student):
    return json.loads((graded.folder / "state" / "results" / f"{student}.json").read_bytes())


def test_repaired_punctuation_is_mentioned_once(graded):
    assert graded.totals["wide"] == FULL
    assert graded.feedback("wide").count("characters in code cell 2 were read as plain ones") == 1
    assert "Full-width" not in graded.feedback("plain")
    with speaking("zh"):
        assert "第 2 个代码单元格中的全角标点" in about_repairs(result(graded, "wide")["cells"])


def test_an_error_is_shown_only_beside_the_answers_that_depend_on_it(graded):
    marks = result(graded, "method")["marks"]
    assert (marks["sd"]["causes"], marks["se"]["causes"]) == ([], [3])
    assert result(graded, "beside")["marks"]["mean"]["causes"] == []


@pytest.mark.parametrize(("student", "cause"), [("printed", "printed"), ("renamed", "other-name")])
def test_a_later_exercises_value_is_not_taken_for_the_answer(graded, student, cause):
    mean = result(graded, student)["marks"]["mean"]
    assert (mean["mistake"], mean["suggested"], mean["shown"]) == (cause, 1, "")


@pytest.mark.parametrize(
    ("statement", "damaged"),
    [
        ("t.corr()", False),
        ("t.dropna(subset=['z'])", False),
        ("t.dropna(subset=['z'], inplace=True)", True),
        ("t.insert(9, 'z', 1)", True),
        ("t.loc[z] = 1", True),
    ],
)
def test_a_failed_call_that_only_returns_leaves_its_object_sound(statement, damaged):
    fallout = Fallout({"t": pd.DataFrame()})
    fallout.did_not_run(ast.parse(statement).body[0], (0, 0), ValueError())
    assert bool(fallout.damage("t")) == damaged
