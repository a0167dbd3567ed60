"""The grader runs a teacher's check, and measures rounding error, as a practice copy does."""

import pytest
from grading.classroom import FULL, assignment, grade, hand_in, solved, work

pytestmark = pytest.mark.slow


def test_checks_and_zeros_survive_the_reruns_of_the_solution(tmp_path):
    source = assignment(
        tmp_path,
        solved("zero", "big = 1e6 * x + 5e6\nzero = (big - big.mean()).sum()", 32),
        solved("above", "above = x.max() + 1", 64, ", check=lambda answer: answer > x.max()"),
        "x = None",
    )
    notebooks = {
        "right": work("zero, above = 0, 99"),
        "slip": work("zero, above = 0, 99", sd="sd = x.std()"),
        "wrong": work("zero, above = 5e6, 0"),
        "unforeseen": work("zero, above = 0, 'large'"),
    }
    graded = grade(source, hand_in(tmp_path / "in", notebooks), tmp_path / "out")
    totals = {"right": FULL + 96, "slip": FULL + 94, "wrong": FULL, "unforeseen": None}
    assert graded.totals == totals
