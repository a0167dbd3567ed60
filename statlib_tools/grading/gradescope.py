"""Gradescope: the autograder's zip, and the program that runs inside it."""

import json
import sys
import tempfile
from pathlib import Path
from typing import TypedDict

from statlib.text import language, say, speaking
from statlib_tools.grading.grade import Batch, Options
from statlib_tools.grading.reports import pages
from statlib_tools.grading.sandbox.limits import CONFINED, UNCONFINED, Limits
from statlib_tools.grading.sandbox.processes import CannotConfine
from statlib_tools.grading.source import Source, read_source
from statlib_tools.grading.wording import about_mark, about_problem
from statlib_tools.packing import wheel_name, wheel_of, zipped

SETUP = """#!/usr/bin/env bash
set -euo pipefail
apt-get update
apt-get install -y libseccomp2 python3-pip
# The base image's Python may be older than 3.11; uv fetches one.
python3 -m pip install --target /opt/uv uv
/opt/uv/bin/uv venv --python {python} /opt/statlib
/opt/uv/bin/uv pip install --compile-bytecode --python /opt/statlib \\
  /autograder/source/{wheel} -r /autograder/source/requirements.txt
"""
RUN = """#!/usr/bin/env bash
exec /opt/statlib/bin/python -m statlib_tools.grading.gradescope /autograder
"""


class GradescopeSettings(TypedDict):
    """The options of `statlib gradescope`, kept in the zip."""

    language: str
    seconds: float
    memory: int
    unconfined: bool


def autograder(source: Source, limits: Limits, unconfined: bool, packages: list[str]) -> bytes:
    wheel = wheel_name()
    settings = GradescopeSettings(
        language=language(), seconds=limits.seconds, memory=limits.memory, unconfined=unconfined
    )
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    return zipped(
        {
            "setup.sh": SETUP.format(wheel=wheel, python=python).encode(),
            "run_autograder": RUN.encode(),
            "requirements.txt": "".join(f"{package}\n" for package in packages).encode(),
            "settings.json": json.dumps(settings).encode(),
            wheel: wheel_of("tools"),
            "assignment/solution.ipynb": source.path.read_bytes(),
            **{f"assignment/{name}": data for name, data in source.files.items()},
        }
    )


def results(root: Path, settings: GradescopeSettings, scratch: Path) -> dict[str, object]:
    """Grade the one submission under `root`, as the student that Gradescope says sent it."""
    metadata = json.loads((root / "submission_metadata.json").read_bytes())
    user = (metadata.get("users") or [{}])[0]
    source = read_source(root / "source" / "assignment" / "solution.ipynb")
    levels = [*CONFINED, UNCONFINED] if settings["unconfined"] else CONFINED
    limits = Limits(settings["seconds"], settings["memory"])
    options = Options(levels, limits, sender=str(user.get("sid") or ""))
    book = Batch(source, root / "submission", scratch, options).run(print)
    (row,) = book.rows.values()
    result = book.store.result(row.student)
    if result.problem:
        return {"score": 0, "output": about_problem(*result.problem)}
    tests, left = [], []
    for name, question in book.questions.items():
        if (points := row.points(name)) is None:
            left.append(name)
            continue
        causes = (
            pages.causes(result, name, book.course.limits) if row.verdict(name) != "right" else []
        )
        lines = [about_mark(row.computed(name)), *(text for _, text in causes)]
        test = {"name": name, "score": points, "max_score": question["points"]}
        tests.append(test | {"output": "\n".join(lines)})
    for_teacher = say("Left for the teacher to mark: ", "待教师评分：") + ", ".join(left)
    return {
        "score": sum(row.points(name) or 0 for name in book.questions),
        "tests": tests,
        "output": "\n".join([*([for_teacher] if left else []), *row.notices()]),
        # Shown at once, marks would let a student guess, resubmit and guess again.
        "visibility": "after_published",
    }


def main(root: Path) -> None:
    settings = json.loads((root / "source" / "settings.json").read_bytes())
    with speaking(settings["language"]), tempfile.TemporaryDirectory() as scratch:
        try:
            outcome = results(root, settings, Path(scratch))
        except CannotConfine as why:
            sys.exit(str(why))  # no score at all, rather than a false zero
    (root / "results").mkdir(exist_ok=True)
    (root / "results" / "results.json").write_text(json.dumps(outcome), encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
