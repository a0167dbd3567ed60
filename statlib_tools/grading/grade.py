"""`statlib grade`: bring a folder of results up to date with a class's submissions."""

import hashlib
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from tqdm import tqdm

from statlib._base.files import write_whole
from statlib.course import AssignmentError
from statlib.course.solution.recorder import TEACHER
from statlib.text import language, say
from statlib_tools.grading import notebooks
from statlib_tools.grading.intake.archives import uploads
from statlib_tools.grading.intake.owners import Attempt, Submission, choose, collect
from statlib_tools.grading.intake.platforms import Sender
from statlib_tools.grading.intake.roster import Person, Roster, read_roster
from statlib_tools.grading.marks.attempts import Record, Update
from statlib_tools.grading.marks.gradebook import Gradebook
from statlib_tools.grading.marks.store import Store
from statlib_tools.grading.reports import sheets
from statlib_tools.grading.reports.folder import WRITTEN, write_everything
from statlib_tools.grading.runner.grader import Plan, Task, digest, libraries_in
from statlib_tools.grading.runner.pool import workers
from statlib_tools.grading.sandbox.limits import Limits, Settings
from statlib_tools.grading.source import Source
from statlib_tools.grading.wording import about_level
from statlib_tools.paths import LIBRARY


@dataclass(frozen=True)
class Options:
    levels: list[str]
    limits: Limits = Limits()
    jobs: int = 1
    scheduler: str | None = None
    roster: Path | None = None
    sheet: Path | None = None
    column: str | None = None
    out_of: float | None = None
    due: datetime | None = None
    again: bool = False
    sender: str | None = None  # all the files are one student's; empty if their id is not known


def software() -> list[str]:
    """What else could change a mark: the marking code, and which libraries are installed."""
    code = [p for folder in ("course", "proof") for p in sorted((LIBRARY / folder).rglob("*.py"))]
    installed = [p.name for entry in sys.path if entry for p in Path(entry).glob("*.dist-info")]
    return [hashlib.sha256(path.read_bytes()).hexdigest() for path in code] + sorted(installed)


def outline(source: Source, solved: dict[str, Any], limits: Limits) -> dict[str, Any]:
    """What the reports need to know about the assignment."""
    solution, prompts = solved["solution"], source.prompts(language())
    if (slowest := max(solved["seconds"])) > limits.seconds:
        raise AssignmentError(
            say(
                f"A cell of the solution itself takes {slowest:.0f} s. Give a longer --timeout.",
                f"参考解答中有一个单元格要运行 {slowest:.0f} 秒，请加大 --timeout。",
            )
        )
    return {
        "name": solution["name"],
        "variants": solution["variants"],
        "code": source.code,
        "limits": asdict(limits),
        "questions": {
            name: {
                "points": key["points"],
                "kind": key["kind"],
                "prompt": prompts.get(name, ("", ""))[0],
                "model": key["expected"]["value"]
                if key["kind"] == "text" and key["expected"]["type"] == "text"
                else prompts.get(name, ("", ""))[1],
            }
            for name, key in solution["keys"].items()
        },
    }


class Batch:
    def __init__(self, source: Source, given: Path, out: Path, options: Options) -> None:
        self.source, self.given, self.options = source, given.resolve(), options
        self.store = Store(out)
        data = {name: hashlib.sha256(content).hexdigest() for name, content in source.files.items()}
        prose = notebooks.text_of(source.cells, "markdown")
        self.version = digest([source.code, data, asdict(options.limits), language(), software()])
        self.wording = digest([self.version, prose])

    def run(self, tell: Callable[[str], None]) -> Gradebook:
        self.tell, self.level, self.reused = tell, "", 0
        with self.store.grading() as scratch:
            self.store.marks()  # if they cannot be read, stop before anything changes
            self.course = self.store.course() or {}
            roster = self._roster()
            submissions = self._collect(scratch, roster)
            options = self.options
            with workers(self._plan(submissions), options.jobs, options.scheduler) as pool:
                self.pool = pool
                self._check_assignment()
                self.store.save_course(self.course | {"finished": None})
                self._grade(submissions)
            self.store.save_course(self.course | {"finished": datetime.now().isoformat()})
            gradebook = Gradebook(self.store)
            write_everything(gradebook)
            return gradebook

    def _roster(self) -> Roster:
        """The class, from this run's options or else from an earlier run's."""
        options, course = self.options, self.course
        if options.roster:
            course["listed"] = [asdict(person) for person in read_roster(options.roster).people]
        if options.sheet:
            exported = read_roster(options.sheet)
            course["sheet"] = {
                "file": "sheet" + options.sheet.suffix.lower(),
                "header": exported.header,
                "rows": [asdict(person) for person in exported.people],
            }
        listed = Roster(Person(**person) for person in course.get("listed", []))
        sheet = Roster(Person(**person) for person in course.get("sheet", {}).get("rows", []))
        roster = listed.joined(sheet) if listed.people else sheet
        course["roster"] = [asdict(person) for person in roster.people]
        return roster

    def _private(self) -> list[Path]:
        paths = [self.source.path, self.store.folder, self.options.roster, self.options.sheet]
        return [path.resolve() for path in paths if path]

    def _collect(self, scratch: Path, roster: Roster) -> list[Submission]:
        written = {self.store.folder.resolve() / name for name in WRITTEN}
        scripts = self.source.path.resolve().parent.glob("*.py")  # the teacher's, never a student's
        found = uploads(self.given, scratch, skip={*self._private(), *written, *scripts})
        data = {Path(name).name for name in self.source.files}
        found = [u for u in found if u.parts[-1] not in data and not u.label.endswith(".whl")]
        generic = [self.source.path.stem, *notebooks.assignment_names(self.source.cells)]
        submissions, self.course["strays"] = collect(found, roster, generic)
        if (sender := self.options.sender) is not None and found:
            person = Person(sender) if sender else Person("unknown", platform_id="unknown")
            submissions = [
                Submission(person, [Attempt(u, Sender("", person.student)) for u in found])
            ]
        if not submissions:
            raise ValueError(
                say(f"{self.given} holds no notebooks.", f"{self.given} 中没有笔记本。")
            )
        return submissions

    def _plan(self, submissions: list[Submission]) -> Plan:
        """Preload what the solution imports, and what several of a sample of students do."""
        wanted = Counter(libraries_in("\n".join(self.source.code)) * 3)
        for submission in submissions[:50]:
            _, cells, _ = choose(submission, "", [])
            wanted.update(libraries_in(notebooks.text_of(cells, "code")))
        # The teacher's whole folder too, unless Python is installed within it.
        folders = [self.source.path.resolve().parent, self.given]
        python = [Path(sys.prefix).resolve(), LIBRARY.resolve()]
        folders = [f for f in folders if not any(p.is_relative_to(f) for p in python)]
        hidden = [str(path) for path in [*self._private(), *folders]]
        libraries = [name for name, count in wanted.items() if count >= 3]
        settings = Settings(self.options.levels, self.options.limits, hidden, libraries)
        return Plan(self.source.code, self.source.files, settings)

    def _solve(self) -> dict[str, Any]:
        """Start the workers, prove that the solution runs, and say how it is confined."""
        solved = self.pool.submit("check", TEACHER, language()).result()
        self.level = solved["level"]
        self.tell(about_level(self.level))
        return solved

    def _check_assignment(self) -> None:
        course, options = self.course, self.options
        if course.get("wording") != self.wording or options.again:
            assignment = outline(self.source, self._solve(), options.limits)
            if course.get("name", assignment["name"]) != assignment["name"]:
                raise ValueError(
                    say(
                        f"{self.store.folder} holds the marks of {course['name']}. "
                        "Give another --out.",
                        f"{self.store.folder} 中是 {course['name']} 的成绩，请另选 --out。",
                    )
                )
            course |= assignment | {"wording": self.wording, "language": language()}
        due = options.due and options.due.isoformat()
        chosen = {"column": options.column, "out_of": options.out_of, "due": due}
        course |= {name: value for name, value in chosen.items() if value is not None}
        if "sheet" in course:
            kept = self.store.state / course["sheet"]["file"]
            sheets.grade_column(options.sheet or kept, course)  # better to fail now than at the end
            if options.sheet:
                write_whole(kept, options.sheet.read_bytes())

    def _grade(self, submissions: list[Submission]) -> None:
        update = Update(self.store, self.given, self.course)
        everyone = {submission.person.student for submission in submissions} | set(update.known)
        ran = 0
        layout = "{l_bar}{bar}| {n_fmt}/{total_fmt} [{elapsed}<{remaining}]"
        with tqdm(total=len(everyone), bar_format=layout, disable=None, leave=False) as progress:
            for record, future in self.pool.each("grade", self._due(update, submissions, progress)):
                try:
                    graded = future.result()
                except Exception as error:  # a lost worker, say: the rest of the class goes on
                    graded = {"problem": ["failed", f"{type(error).__name__}: {error}"[:300]]}
                self.store.save_result(record | graded)
                ran += 1
                progress.update()
        self.course["removed"] = update.removed
        self.tell(
            say(
                f"Notebooks run: {ran}. Unchanged: {self.reused}.",
                f"运行了 {ran} 份笔记本；另有 {self.reused} 份没有变化。",
            )
        )

    def _due(
        self, update: Update, submissions: list[Submission], progress: tqdm
    ) -> Iterator[tuple[Record, tuple[Task]]]:
        """The submissions that have to be run. The others are recorded on the way."""
        listed = {p["student"] for p in self.course.get("listed", []) if not p["platform_id"]}
        bilingual, again = self.source.bilingual, self.options.again
        for record in update.records(submissions, insist=again):
            student, cells = record["student"], record["cells"]
            trust = student == record["person"]["platform_id"] and student not in listed
            record["language"] = notebooks.written_in(cells) if bilingual else language()
            record["fingerprint"] = digest([self.version, record["content"], trust])
            if record["problem"]:
                self.store.save_result(record)
            elif not again and update.reuse(record):
                self.reused += 1
            else:
                if not self.level:
                    self._solve()
                yield record, (Task(student, cells, record["language"], trust),)
                continue
            progress.update()
