"""A teacher's assignment, submissions and marks from format 1 open whole."""

import csv
import json
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from statlib_tools.cli import main

pytestmark = pytest.mark.slow

STORED = Path(__file__).with_name("format-1")
COLUMNS = [
    "sd",
    "se",
    "standardise",
    "histogram",
    "why",
    "z",
    "ends",
    "unbiased",
    "score",
    "twice",
    "total",
    "name",
]
COMMENTS = {"0042": ["Label the axes."], "0043": ["还要说明除以 √n。", "Right method on paper."]}


@pytest.fixture
def course(tmp_path, monkeypatch):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def statlib(command):
    result = CliRunner().invoke(main, command.split(), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def marks(folder):
    return {row["student"]: {c: row[c] for c in COLUMNS} for row in rows(folder / "grades.csv")}


@pytest.mark.parametrize("regrade", [False, True])
def test_marks_comments_and_the_sheet_are_kept(course, regrade):
    if regrade:
        statlib("grade hw1.ipynb submissions --out graded")
    statlib("override graded 0044 histogram 1")

    expected = marks(STORED / "graded")
    expected["0044"] |= {"histogram": "1", "total": "10"}
    assert marks(course / "graded") == expected
    uploaded = [row["成绩"] for row in rows(course / "graded" / "upload.csv")]
    assert uploaded == ["14.5", "13.5", "10", ""]
    for student, comments in COMMENTS.items():
        page = (course / "graded" / "feedback" / f"{student}.html").read_text(encoding="utf-8")
        assert all(comment in page for comment in comments)


def test_the_marks_become_a_history_with_every_field(course):
    old = json.loads((STORED / "graded" / "teacher-marks.json").read_bytes())["marks"]
    statlib("override graded 0043 z 1 --name TA")

    stored = json.loads((course / "graded" / "teacher-marks.json").read_bytes())
    *migrated, added = stored["history"]
    by_place = {(entry["student"], entry["question"]): entry for entry in migrated}
    assert stored["format"] == 2 and len(migrated) == 6
    for student, given in old.items():
        for question, mark in given.items():
            assert by_place[student, question].items() >= mark.items()
    assert added["replaces"] == [by_place["0043", "z"]["id"]]
    assert (added["by"], added["points"], added["comment"]) == ("TA", 1, "Right method on paper.")


def test_a_total_that_an_upgrade_changes_is_listed(course):
    path = course / "graded" / "state" / "results" / "0042.json"
    result = json.loads(path.read_bytes())
    result["marks"]["sd"] |= {"points": 0.0, "status": "wrong"}  # as an older rule might have it
    path.write_text(json.dumps(result), encoding="utf-8")

    printed = statlib("grade hw1.ipynb submissions --out graded")
    report = (course / "graded" / "report.html").read_text(encoding="utf-8")
    assert all("total 12.5 → 14.5; sd 0 → 2" in text for text in (printed, report))
    assert printed.count("; ") == 1 and "changed since you marked" not in printed


def test_numbers_typed_from_an_old_handout_are_still_right(course):
    statlib("release hw1.ipynb --out again --roster roster.csv")
    statlib("grade hw1.ipynb submissions --out fresh")

    found = marks(course / "fresh")
    typed = {student: [found[student][q] for q in ("sd", "se", "z")] for student in found}
    assert typed == {"0042": ["2", "1", "1"], "0043": ["2", "1", "0"], "0044": ["1", "1", "1"]}
