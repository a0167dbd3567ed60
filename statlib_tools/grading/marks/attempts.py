"""Merge a download with the stored results: which attempt stands, and what must be run again."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from statlib_tools.grading.intake.owners import Submission, choose
from statlib_tools.grading.marks.store import Store
from statlib_tools.grading.marks.stored import Course, Result
from statlib_tools.grading.notebooks import as_handed_in
from statlib_tools.grading.runner.grader import digest

RETRIED = ("solution", "failed")  # problems that are not the submission's own
WRITTEN = ("cell_type", "source", "pictures")  # running a notebook again makes no new attempt
NO_CELLS = digest([])  # the content of every file that cannot be read, whoever sent it


def record_of(submission: Submission, batch: Path, course: Course) -> Result:
    attempt, cells, problem = choose(submission, course.name, course.questions)
    labels = [a.upload.label for a in submission.attempts if a.upload.may_be_notebook]
    return Result(
        student=submission.person.student,
        person=submission.person,
        batch=str(batch),
        attempt={
            "file": attempt.upload.label,
            "time": attempt.time.isoformat(timespec="seconds") if attempt.time else None,
            "late": attempt.sender.late,
            "platform": attempt.sender.platform,
            "order": [str(attempt.sender.time or ""), attempt.sender.order],
            "others": [label for label in labels if label != attempt.upload.label][:20],
            "replaced": [],
        },
        content=digest([{part: cell.get(part) for part in WRITTEN} for cell in cells]),
        problem=problem,
        cells=cells,
    )


def is_superseded(record: Result, old: Result) -> bool:
    """Whether another download has already brought a later attempt."""
    new, before = record.attempt, old.attempt
    if old.problem or old.batch == record.batch or old.content == record.content:
        return False
    if new["platform"] == before["platform"] != "" and new["order"] != before["order"]:
        return before["order"] > new["order"]
    if record.content in before["replaced"]:  # copying a folder makes its files look new
        return True
    return bool(new["time"] and before["time"] and before["time"] > new["time"])


class Update:
    def __init__(self, store: Store, batch: Path, course: Course) -> None:
        self.store, self.batch, self.course = store, batch, course
        # Without cells and marks they are small enough to hold for a whole class.
        self.known = {r.student: replace(r, cells=[], marks={}) for r in store.results()}
        self.removed: list[str] = []

    def records(self, submissions: list[Submission], insist: bool) -> Iterator[Result]:
        """The attempt that stands for each student, of this download or of an earlier one.

        With `insist`, this download's attempts stand even if they are not the latest.
        """
        newcomers = defaultdict(list)  # by content: the student, and the file
        for submission in submissions:
            record = record_of(submission, self.batch, self.course)
            attempt = record.attempt
            if not (old := self.known.get(record.student)):
                newcomers[record.content].append((record.student, attempt["file"]))
            elif not insist and is_superseded(record, old):
                others = sorted({*old.attempt["others"], f"{self.batch.name}/{attempt['file']}"})
                record = replace(self._stored(old), attempt=old.attempt | {"others": others})
            else:
                earlier = {*old.attempt["replaced"], old.content} - {record.content}
                attempt["replaced"] = sorted(earlier)
            yield record
        present = {submission.person.student for submission in submissions}
        for student, old in self.known.items():
            if student not in present and self._stays(old, newcomers[old.content]):
                yield self._stored(old)

    def _stored(self, old: Result) -> Result:
        """An earlier download's attempt, as it was before it was run."""
        cells = [as_handed_in(cell) for cell in self.store.result(old.student).cells]
        retried = old.problem and old.problem.kind in RETRIED
        return replace(old, cells=cells, problem=None if retried else old.problem)

    def _stays(self, old: Result, same_content: list[tuple[str, str]]) -> bool:
        """Keep a student of another download. Drop one whose file is gone, or is now another's."""
        this_batch = old.batch == str(self.batch)
        heirs = [student for student, file in same_content if file == old.attempt["file"]]
        if this_batch and old.content != NO_CELLS:
            heirs = heirs or [student for student, _ in same_content]
        if len(heirs) == 1:  # the file was renamed, or a roster has now said whose it is
            with self.store.changing_marks() as marks:
                if old.student in marks:
                    marks[heirs[0]] = marks.pop(old.student) | marks.get(heirs[0], {})
        # A folder is the class as it stands; a zip of the same name may be another download.
        elif this_batch and (self.batch.is_dir() or old.problem):
            self.removed.append(old.student)
        else:
            return True
        self.store.drop_result(old.student)
        return False

    def reuse(self, record: Result) -> bool:
        """If the stored marks still hold, bring their labels up to date and say so."""
        old = self.known.get(record.student)
        if not old or old.problem or old.fingerprint != record.fingerprint:
            return False
        if (old.person, old.batch, old.attempt) != (record.person, record.batch, record.attempt):
            stored = self.store.result(record.student)
            self.store.save_result(
                replace(stored, person=record.person, batch=record.batch, attempt=record.attempt)
            )
        return True
