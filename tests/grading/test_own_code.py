"""Students' own functions, their own .py files, and cells in their own order."""

import pytest
from grading.classroom import (
    FULL,
    SETUP,
    assignment,
    grade,
    notebook,
    save,
    solved,
    work,
    work_cells,
    zipped,
)

pytestmark = pytest.mark.slow

LATER = {
    "top": "top = centre(v=x).max()",
    "deep": "deep = centre(centre(x) ** 2).max()",  # the second call needs the first's result
}
ASKED = [f'{code}\nhw.question("{name}")' for name, code in LATER.items()]
WRONG = "def centre(v):\n    return v - np.median(v)"
TOOLS = "from inner import mean\ndef centre(v):\n    return v - mean(v)"
BLANK = 'mean = ...\nhw.question("mean")'
_, MEAN, SD, SE, *REST = [*work_cells(), *ASKED]
ALL = FULL + 2


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("own")
    source = assignment(folder, *(solved(name, code) for name, code in LATER.items()))
    importing = work(*ASKED, centre="from tools import centre")
    files = {
        "consistent.ipynb": work(*ASKED, centre=WRONG),
        "two-slips.ipynb": work(ASKED[0].replace("max", "min"), centre=WRONG),
        "swapped.ipynb": notebook(SETUP, MEAN, SE, SD, *REST),
        "above.ipynb": notebook(SETUP, "mean = x.mean()", BLANK, SD, SE, *REST),
        "above-inside.ipynb": notebook(SETUP, f"mean = x.mean()\n{BLANK}", SD, SE, *REST),
        "unanswered.ipynb": notebook(SETUP, BLANK, SD, SE, *REST),
        "ann/hw1.ipynb": importing,
        "ann/tools.py": TOOLS,
        "ann/inner.py": "from numpy import mean",
        "ann/my_numpy.py": "raise ValueError",
        "bob.zip": zipped(
            {"hw1.ipynb": importing, "tools.py": TOOLS, "inner.py": "from numpy import mean"}
        ),
        "borrower.ipynb": importing,
    }
    for name, content in files.items():
        save(folder / "in" / name, content)
    return grade(source, folder / "in", folder / "out", "--jobs", 1)


def test_a_wrong_function_is_paid_for_once(graded):
    row = graded.rows["consistent"]
    assert (row["centre"], row["top"]) == ("0", "1")
    assert "given your earlier value of centre" in graded.feedback("consistent")
    assert graded.rows["two-slips"]["top"] != "1"


def test_what_cannot_be_followed_goes_to_the_teacher(graded):
    assert graded.rows["consistent"]["deep"] == ""
    assert "builds on your own function" in graded.feedback("consistent")


def test_the_order_of_cells_hides_no_answer(graded):
    assert [graded.totals[s] for s in ("swapped", "above", "above-inside")] == [ALL] * 3
    assert graded.totals["unanswered"] == ALL - 1


def test_a_student_imports_their_own_modules_and_nobody_elses(graded):
    assert graded.totals["ann"] == graded.totals["bob"] == ALL
    assert (graded.rows["borrower"]["centre"], graded.rows["borrower"]["sd"]) == ("", "2")


def test_a_platforms_renaming_is_undone_and_the_teachers_scripts_stay_private(tmp_path):
    source = assignment(tmp_path)
    save(tmp_path / "answers.py", "print('hush')")
    save(tmp_path / "eve.ipynb", work("import answers"))
    save(tmp_path / "canvas/leeann_501_9001_hw1.ipynb", work(centre="from tools import centre"))
    save(tmp_path / "canvas/leeann_501_9002_tools-1.py", "centre = lambda v: v - v.mean()")
    graded = grade(source, tmp_path, tmp_path / "out", "--jobs", 1)
    assert list(graded.totals.values()) == [FULL, FULL]
    assert "hush" not in graded.page("eve")
