"""A student's handout, practice notebooks and progress from format 1 still work."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest

pytestmark = pytest.mark.slow

STORED = Path(__file__).with_name("format-1")


def code(name):
    cells = nbformat.read(STORED / name, 4).cells
    return [cell.source for cell in cells if cell.cell_type == "code"]


@pytest.fixture
def printed(tmp_path):
    """What cells print in a new process, beside the stored data and progress."""
    shutil.copytree(STORED / "progress", tmp_path / "progress")
    shutil.copy(STORED / "air.csv", tmp_path)
    settings = {"STATLIB_PROGRESS": "progress", "MPLBACKEND": "agg", "PYTHONUTF8": "1"}

    def run(cells):
        script = "\n".join(cells)
        options = {"cwd": tmp_path, "env": os.environ | settings, "encoding": "utf-8"}
        return subprocess.check_output([sys.executable, "-"], input=script, **options)

    return run


def test_a_handout_checks_forms_and_gives_its_practice_verdict(printed):
    text = printed([*code("submissions/0042.ipynb"), 'hw.hint("z")'])
    assert text.count("right form") == 8
    assert "✓ ends" in text
    assert "The variance is 5." in text


def test_a_blank_handout_runs(printed):
    assert "✓" not in printed(code("handout/0045.ipynb"))


def test_practice_goes_on_with_its_draw_and_its_progress(printed):
    setup, solved, *blank = code("practice/04-least-squares.ipynb")
    text = printed([setup, "hw.progress()", solved, *blank])
    assert "04-least-squares: 1/16" in text
    assert "x = [0 1 2 3]  y = [7 9 8 9]" in text
    assert [f"✓ {name}" in text for name in ("gram", "moments", "line")] == [True] * 3
    assert text.count("✓") == 3


def test_every_sealed_solution_of_a_chinese_practice_copy_runs(printed):
    cells = code("practice/13-two-sample-tests.zh.ipynb")
    asked = re.findall(r'hw\.question\("(\w+)"', "\n".join(cells))
    assert re.findall(r"(?m)^○ (\w+) .*[一-鿿]", printed(cells)) == asked
    assert len(asked) == 25
