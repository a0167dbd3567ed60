"""Check an exam as `release` would, and write its papers, keys and marks sheet."""

import csv
import io
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from string import ascii_uppercase

from statlib._base.files import write_whole
from statlib.course.answers.records import Solution
from statlib.course.handout.copies import copy_for_marks
from statlib.course.handout.draft import Draft
from statlib.course.handout.margins import Margins
from statlib.course.notebook.markers import check_markers
from statlib.text import language, say
from statlib_tools.grading.advice import left_out
from statlib_tools.grading.exam.booklet import Booklet, booklet
from statlib_tools.grading.exam.press import press
from statlib_tools.grading.exam.versions import (
    refuse_failed_displays,
    same_answers,
    unshown_numbers,
)
from statlib_tools.grading.intake.roster import Roster
from statlib_tools.grading.marks.store import file_name
from statlib_tools.grading.messages import Script
from statlib_tools.grading.release import rehearse
from statlib_tools.grading.reports.sheets import csv_file, number
from statlib_tools.grading.runner.grader import Grader
from statlib_tools.grading.runner.pool import workers
from statlib_tools.grading.sandbox.limits import Limits
from statlib_tools.grading.sections import sections
from statlib_tools.grading.source import Source

LEAST_COMPARED = 3  # versions, to find numbers that a paper does not show


@dataclass(frozen=True)
class Exam:
    name: str
    versions: list[Booklet]
    notes: list[str]  # for the teacher


def prepare(
    source: Source, count: int, limits: Limits, jobs: int, tell: Callable[[str], None]
) -> Exam:
    """The versions are the variants of the students A, B, C and so on."""
    check_markers(source.notebook)
    letters = list(ascii_uppercase[: max(count, LEAST_COMPARED)])
    runs = rehearse(source, letters, limits, jobs, tell, for_handout=True)
    first = runs[letters[0]]
    solutions: list[Solution] = [runs.get(own, first) | {"student": own} for own in letters]
    for line in left_out(Margins(Draft(source.notebook, first["keys"]))):
        tell(line)
    cut = sections(source.notebook, language())
    copy = sections(copy_for_marks(source.notebook, solutions, letters[0], language()), language())
    worked, blank = [part.worked for part in cut[:-1]], [part.code for part in copy[:-1]]
    scripts = [Script(student=v, language=language(), worked=worked, blank=blank) for v in letters]
    with workers(source.plan(limits), jobs) as pool:
        solved = [job.result() for job in [pool.submit(Grader.work, s) for s in scripts]]
    for version in solved:
        refuse_failed_displays(version)
    pairs = list(zip(solutions, solved, strict=True))[:count]
    versions = [booklet(solution, own, cut, copy) for solution, own in pairs]
    notes = [*same_answers(versions), *unshown_numbers(source.code, first, solved)]
    return Exam(first["name"], versions, notes)


def marks_sheet(version: Booklet, roster: Roster) -> bytes:
    columns = [f"{exercise.label} ({number(exercise.points)})" for exercise in version.marked]
    headings = ["student", "name", "version", *columns, "total"]
    blanks = [""] * (len(headings) - 2)
    rows = [[person.student, person.name, *blanks] for person in roster.people]
    return csv_file([headings, *rows])


def would_lose_work(old: bytes, new: bytes) -> bool:
    """Whether a sheet has a mark, a version or a student that its replacement lacks."""

    def rows(content: bytes) -> list[list[str]]:
        text = content.decode("utf-8-sig", errors="replace").replace("\0", "")
        return list(csv.reader(io.StringIO(text, newline="")))[1:]

    kept = {tuple(row[:2]) for row in rows(new)}
    return any(any(row[2:]) or (any(row) and tuple(row[:2]) not in kept) for row in rows(old))


def write_exam(
    source: Source,
    exam: Exam,
    out: Path,
    roster: Roster,
    size: str,
    tell: Callable[[str], None],
) -> None:
    """Nothing is written until every page has been printed."""
    versions, notes = exam.versions, [*exam.notes]
    stem = file_name(exam.name) + (f"-{language()}" if source.bilingual else "")

    def paths(version: str) -> tuple[Path, Path]:
        return out / "papers" / f"{stem}-{version}.pdf", out / "keys" / f"{stem}-{version}-key.pdf"

    with press(source.files, size) as printed:
        files = {
            path: printed(own, is_key)
            for own in versions
            for path, is_key in zip(paths(own.version), (False, True), strict=True)
        }
    for path, content in files.items():
        write_whole(path, content)
    for stale in ascii_uppercase[len(versions) :]:  # from an earlier run, and of other questions
        for path in paths(stale):
            path.unlink(missing_ok=True)
    sheet, blank = out / "marks.csv", marks_sheet(versions[0], roster)
    if sheet.exists() and would_lose_work(sheet.read_bytes(), blank):
        notes.append(
            say(
                f"{sheet} has entries, and is left as it is. Move it away to get a new one.",
                f"{sheet} 中已有内容，未作改动。如需新表，请先把它移走。",
            )
        )
    else:
        write_whole(sheet, blank)
    papers, keys = out / "papers", out / "keys"
    tell(
        say(
            f"The papers are in {papers}. Keep {keys} to yourself, and enter marks in {sheet}.",
            f"试卷在 {papers}；参考答案在 {keys}，请妥善保管。分数请登入 {sheet}。",
        )
    )
    for note in notes:
        tell(say("Note: ", "注意：") + note)
