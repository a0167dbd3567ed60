"""A small assignment, and ways to hand it in."""

import csv
import html
import io
import json
import re
import time
import zipfile
from dataclasses import dataclass
from pathlib import Path

import psutil
import pytest
from click.testing import CliRunner

from statlib_tools.cli import main
from statlib_tools.grading.sandbox.limits import Settings
from statlib_tools.grading.sandbox.processes import CannotConfine, Template

SETUP = """import numpy as np
from statlib.course import Assignment
hw = Assignment("hw1", variants=True, files=["air.csv"])
x = hw.rng("sample").normal(size=30)"""
RIGHT = {
    "mean": "mean = x.mean()",
    "sd": "sd = x.std(ddof=1)",
    "se": "se = sd / np.sqrt(len(x))",
    "centre": "def centre(v):\n    return v - v.mean()",
    "peak": 'peak = np.loadtxt("air.csv").max()',
}
POINTS = {"mean": 1, "sd": 2, "se": 4, "centre": 8, "peak": 16}  # a total says which were right
FULL = 31


@dataclass
class Markdown:
    text: str


def notebook(*cells):
    return {
        "nbformat": 4,
        "nbformat_minor": 4,
        "metadata": {},
        "cells": [
            {"cell_type": "markdown", "metadata": {}, "source": cell.text}
            if isinstance(cell, Markdown)
            else {"cell_type": "code", "metadata": {}, "source": cell}
            | {"outputs": [], "execution_count": None}
            for cell in cells
        ],
    }


def save(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(as_bytes(content))
    return path


def as_bytes(content):
    if isinstance(content, dict):
        return json.dumps(content).encode()
    return content.encode() if isinstance(content, str) else content


def solved(name, code, points=1, more=""):
    return (
        f"### BEGIN SOLUTION\n{code}\n### END SOLUTION\n"
        f'hw.question("{name}", points={points}{more})'
    )


def assignment(folder, *extra, **changed):
    """Write the teacher's notebook, with any solutions changed and any cells added."""
    inputs = {"centre": ", inputs=lambda rng: (rng.normal(size=9),)"}
    cells = [solved(q, code, POINTS[q], inputs.get(q, "")) for q, code in (RIGHT | changed).items()]
    save(folder / "air.csv", "12\n57\n31\n")
    return save(folder / "hw1.ipynb", notebook(SETUP, *cells, *extra))


def work_cells(**changed):
    return [SETUP, *(f'{code}\nhw.question("{q}")' for q, code in (RIGHT | changed).items())]


def work(*extra, **changed):
    """A student's notebook: all right but for the answers changed."""
    return notebook(*work_cells(**changed), *extra)


def with_cell(source):
    """Right answers, and a cell of the student's own before the last three."""
    cells = work_cells()
    return notebook(*cells[:3], source, *cells[3:])


def hand_in(folder, notebooks):
    for student, content in notebooks.items():
        save(folder / f"{student}.ipynb", content)
    return folder


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, as_bytes(content))
    return buffer.getvalue()


def statlib(*arguments, fails=False):
    result = CliRunner(env={"STATLIB_LANG": None}).invoke(
        main, list(map(str, arguments)), catch_exceptions=False
    )
    assert bool(result.exit_code) == fails, result.output
    return result.output


@dataclass
class Graded:
    folder: Path
    printed: str = ""

    @property
    def rows(self):
        with (self.folder / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
            return {row["student"]: row for row in csv.DictReader(file)}

    @property
    def totals(self):
        return {s: float(row["total"]) if row["total"] else None for s, row in self.rows.items()}

    def page(self, student):
        return (self.folder / "feedback" / f"{student}.html").read_text(encoding="utf-8")

    def feedback(self, student):
        return visible(self.page(student))

    @property
    def report(self):
        return visible((self.folder / "report.html").read_text(encoding="utf-8"))

    def printed_by(self, student):
        path = self.folder / "state" / "results" / f"{student}.json"
        cells = json.loads(path.read_bytes())["cells"]
        return "".join(text for cell in cells for _, text in cell.get("outputs", []))


def visible(page):
    return html.unescape(re.sub(r"(?s)<style>.*?</style>|<[^>]+>", "", page))


def grade(source, submissions, out, *options):
    return Graded(out, statlib("grade", source, submissions, "--out", out, *options))


def require(level):
    try:
        Template(Settings([level]), {}).close()
    except CannotConfine as why:
        pytest.skip(f"this system cannot confine: {why}")


def survivors(mark):
    return [p for p in psutil.process_iter(["cmdline"]) if mark in (p.info["cmdline"] or [])]


def eventually(condition):
    for _ in range(2400):
        if condition():
            return True
        time.sleep(0.05)
    return False
