"""The teacher's marks, and what a second run does and does not do again."""

import inspect
import json
import os
from pathlib import Path

import pytest
from grading.classroom import (
    FULL,
    Markdown,
    assignment,
    grade,
    hand_in,
    save,
    solved,
    statlib,
    work,
)

import statlib as sl
from statlib.course.marking.mark import mark
from statlib.proof import Derivation
from statlib_tools.grading.grade import software
from statlib_tools.grading.intake.own_files import with_own_modules
from statlib_tools.grading.kernel.marker import Marker
from statlib_tools.grading.marks.store import Store
from statlib_tools.grading.runner.replay import Run

pytestmark = pytest.mark.slow

WHY = 'hw.question("why", points=32, kind="text")'
ASKED = [Markdown("Why?\n### BEGIN SOLUTION\nBecause.\n### END SOLUTION"), WHY]


def explained(text, **changed):
    return work(Markdown(f"**Your answer to `why`**:\n\n{text}"), WHY, **changed)


def test_a_teachers_marks_outlive_everything(tmp_path):
    source, out = assignment(tmp_path, *ASKED), tmp_path / "out"
    notebooks = {
        "ann": explained("Errors cancel."),
        "bo": explained("...", sd="sd = x.std()"),
        "typed-over": work(Markdown("They cancel."), WHY),
    }
    handed = hand_in(tmp_path / "in", notebooks)
    graded = grade(source, handed, out)
    assert graded.totals == dict.fromkeys(notebooks)
    assert graded.rows["ann"]["status"] == "pending"

    statlib("override", out, "ann", "why", 30, "--comment", "Say *which* errors.")
    statlib("override", out, "bo", "peak", 10)
    statlib("override", out, "bo", "why", 0)
    assert graded.totals == {"ann": FULL + 30, "bo": FULL - 8, "typed-over": None}
    assert "<em>which</em>" in graded.page("ann")
    assert "run: 0. Unchanged: 3." in grade(source, handed, out).printed

    late = save(tmp_path / "late" / "cy.ipynb", explained("..."))
    assert "run: 1." in grade(source, late, out).printed
    statlib("override", out, "cy", "why", 0)
    assert graded.totals == {"ann": FULL + 30, "bo": FULL - 8, "typed-over": None, "cy": FULL}

    # A corrected solution regrades the late notebook too, though it is not in this folder.
    assignment(tmp_path, *ASKED, sd="sd = x.std()")
    assert "run: 4." in grade(source, handed, out).printed
    assert graded.totals == {"ann": FULL + 28, "bo": FULL - 6, "typed-over": None, "cy": FULL - 2}

    # A later attempt replaces the earlier, and stays when the first folder is graded again.
    os.utime(handed / "ann.ipynb", (10**9, 10**9))
    grade(source, handed, out)
    grade(source, save(late.with_name("ann.ipynb"), explained("New.", sd="sd = x.std()")), out)
    (handed / "bo.ipynb").rename(handed / "bob.ipynb")
    (handed / "typed-over.ipynb").unlink()
    again = grade(source, handed, out)
    assert f"statlib mark {out} --move bo " in again.printed and graded.totals["bob"] is None
    statlib("mark", out, "--move", "bo", "bob")
    assert graded.totals == {"ann": FULL + 30, "bob": FULL - 6, "cy": FULL - 2}
    assert "changed since you marked it" in graded.rows["ann"]["notes"]
    assert "typed-over: No longer among" in again.printed

    statlib("override", out, "bob", "peak", "--withdraw")
    assert graded.totals["bob"] == FULL


@pytest.fixture
def once(tmp_path):
    arguments = [assignment(tmp_path), hand_in(tmp_path / "in", {"ann": work()})]
    graded = grade(*arguments, tmp_path / "out")
    statlib("override", graded.folder, "ann", "sd", 1)
    return graded, ["grade", *arguments, "--out", graded.folder]


def test_what_cannot_be_right_is_refused_and_changes_nothing(once, tmp_path):
    graded, command = once
    for arguments, cause in [
        (["ann", "sd", 3], "from 0 to 2"),
        (["ann", "sd", "nan"], "from 0 to 2"),
        (["ann", "median", 1], "no question median"),
        (["zoe", "sd", 1], "no student zoe"),
    ]:
        assert cause in statlib("override", graded.folder, *arguments, fails=True)
    with Store(graded.folder).grading():
        assert "Another run" in statlib(*command, fails=True)
    assignment(tmp_path, solved("extra", "extra = 1 / 0"))
    assert "ZeroDivisionError" in statlib(*command, fails=True)
    source = assignment(tmp_path)
    save(source, source.read_text(encoding="utf-8").replace("hw1", "hw2"))
    assert "holds the marks of hw1" in statlib(*command, fails=True)
    assignment(tmp_path)
    marks = graded.folder / "teacher-marks.json"
    good = marks.read_bytes()
    for content, cause in [
        (good[:-9], "damaged"),
        (good.replace(b'"points": 1.0', b'"points": 9'), "damaged"),
        (json.dumps({"format": 2, "history": [{}]}).encode(), "damaged"),
        (json.dumps({"format": 3}).encode(), "format 3"),
    ]:
        save(marks, content)
        assert cause in statlib(*command, fails=True)
        assert marks.read_bytes() == content
    assert graded.totals == {"ann": FULL - 1}


def test_a_damaged_result_or_a_changed_data_file_is_run_again(once, tmp_path):
    graded, command = once
    save(graded.folder / "state" / "results" / "ann.json", "")
    assert "run: 1." in statlib(*command)
    save(tmp_path / "air.csv", "1\n2\n")
    assert "run: 1." in statlib(*command)
    assert graded.totals == {"ann": FULL - 1}


def test_a_grade_sheet_that_the_teacher_typed_into_is_kept(once):
    graded, command = once
    sheet = graded.folder / "grades.csv"
    assert not list(graded.folder.glob("*-edited-*"))
    edited = save(sheet, sheet.read_bytes() + b"zoe,1,2,3").read_bytes()
    assert "Your edited copy" in statlib(*command)
    assert [path.read_bytes() for path in graded.folder.glob("*-edited-*")] == [edited]


def test_marks_do_not_pass_from_one_unreadable_file_to_another(tmp_path):
    source, out = assignment(tmp_path), tmp_path / "out"
    handed = hand_in(tmp_path / "in", {"ann": "Not a notebook.", "cy": work()})
    grade(source, handed, out)
    statlib("override", out, "ann", "sd", 2)
    (handed / "ann.ipynb").unlink()
    again = grade(source, hand_in(handed, {"bo": "Nor is this."}), out)
    assert [entry["student"] for entry in Store(out).history()] == ["ann"]
    assert "ann: Your marks for this student are kept" in again.printed


@pytest.mark.parametrize(
    "code",
    [sl.ols, sl.t_test, sl.datasets.load, Derivation, mark, Run, Marker, with_own_modules],
    ids=lambda code: code.__name__,
)
def test_a_change_to_code_that_a_mark_rests_on_makes_stored_marks_stale(code, monkeypatch):
    before, edited = software(), Path(inspect.getmodule(code).__file__).resolve()
    read = Path.read_bytes
    monkeypatch.setattr(Path, "read_bytes", lambda path: read(path) + b"#" * (path == edited))
    assert software() != before
