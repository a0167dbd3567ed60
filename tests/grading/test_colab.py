"""The students' wheel, installed beside the versions that Colab ships. This needs the registry."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from grading.classroom import statlib

from statlib.course.notebook.cells import code_cells
from statlib_tools.packing import wheel_name

pytestmark = pytest.mark.slow

PINS = Path(__file__).parents[1] / "colab-pins.txt"
EXPLORER = """
from statlib.course import Slider, explore
explore(lambda n: plt.plot(range(n)), alt="A line.", n=Slider(2, 3))
"""
IN_IPYTHON = """
import json, sys
from IPython.core.interactiveshell import InteractiveShell
for cell in json.load(sys.stdin):
    InteractiveShell.instance().run_cell(cell).raise_error()
"""


def test_the_wheel_replaces_nothing_and_works(tmp_path):
    statlib("new", tmp_path / "hw.ipynb", "--lang", "en")
    statlib("release", tmp_path / "hw.ipynb", "--out", tmp_path / "out")
    python = tmp_path / "colab" / ("Scripts" if os.name == "nt" else "bin") / "python"
    settings = os.environ | {"MPLBACKEND": "agg", "PYTHONUTF8": "1"}

    def run(*command, typed=None):
        options = {"cwd": tmp_path, "env": settings, "encoding": "utf-8"}
        done = subprocess.run(command, input=typed, capture_output=True, **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    run(sys.executable, "-m", "venv", "--without-pip", "colab")
    pip = [sys.executable, "-m", "pip", "--python", python]
    run(*pip, "install", "--no-compile", "--requirement", PINS)
    before = set(run(*pip, "freeze").splitlines())
    run(*pip, "install", "--no-compile", tmp_path / "out" / wheel_name())
    assert before < set(run(*pip, "freeze").splitlines())

    handout = code_cells(json.loads((tmp_path / "out" / "hw.ipynb").read_bytes()))
    cells = [
        cell.replace('student=""', 'student="ann"').replace("sd = ...", "sd = x.std(ddof=1)")
        for cell in handout
    ]
    printed = run(python, "-c", IN_IPYTHON, typed=json.dumps([*cells, EXPLORER]))
    assert "sd The answer has the right form" in printed and "A line." in printed
    # Colab's chardet cannot tell the encoding of a short text, so that example asks for encoding=.
    doctests = ["--doctest-modules", "--pyargs", "statlib", "-k", "not decoding"]
    assert " passed" in run(python, "-m", "pytest", *doctests)
