"""The ways in which a teacher gives marks. Each adds to the history, and loses nothing."""

from dataclasses import dataclass

from statlib.text import say
from statlib_tools.grading.marks.gradebook import Gradebook
from statlib_tools.grading.marks.history import Entry, Mark, entry, in_force
from statlib_tools.grading.marks.rows import Row

SHARES = {"full": 1, "half": 0.5, "zero": 0}


def worth(row: Row, question: str, decision: str) -> float | None:
    """The points that a decision on a group gives one answer: "suggested", or one of `SHARES`."""
    if decision == "suggested":
        return row.suggested(question)
    return SHARES[decision] * row.out_of(question)


@dataclass(frozen=True)
class Typed:
    """A mark from the marking page, with what the page was showing."""

    student: str
    question: str
    points: float | None
    comment: str
    answer: str  # its digest
    version: str  # as in `Row.version`


@dataclass(frozen=True)
class Teacher:
    book: Gradebook
    name: str

    def _entry(self, row: Row, question: str, points: float | None, comment: str) -> Entry:
        out_of = row.out_of(question)
        if points is not None and not 0 <= points <= out_of:
            raise ValueError(
                say(f"The mark must be from 0 to {out_of:g}.", f"分数须在 0 到 {out_of:g} 之间。")
            )
        answer = row.computed(question).get("answer")
        mark = Mark(points=points, out_of=out_of, comment=comment.strip(), answer=answer)
        return entry(row.student, question, mark, self.name, row.latest.get(question, []))

    def override(
        self, student: str, question: str, points: float | None, comment: str | None
    ) -> None:
        """Change the points, the comment or both, and keep the other. With neither, withdraw."""
        with self.book.adding_marks() as added:
            row = self.book.find(student)
            if question not in self.book.questions:
                known = ", ".join(self.book.questions)
                raise ValueError(
                    say(
                        f"There is no question {question}; there are {known}.",
                        f"没有题目 {question}；现有题目：{known}。",
                    )
                )
            if points is None and comment is not None:
                points = row.given_points(question)
            elif points is not None and comment is None:
                comment = row.comment(question)
            added.append(self._entry(row, question, points, comment or ""))

    def save(self, marks: list[Typed]) -> list[str]:
        """Save those that were typed in sight of the present answer and mark.

        Says for each what came of it: "saved", "new-answer" or "newer-mark".
        """
        outcomes = []
        with self.book.adding_marks() as added:
            for typed in marks:
                row, question = self.book.rows.get(typed.student), typed.question
                if (
                    not row
                    or question not in self.book.questions
                    or typed.answer != row.computed(question).get("answer", "")
                ):
                    outcomes.append("new-answer")
                elif typed.version == row.version(question):
                    added.append(self._entry(row, question, typed.points, typed.comment))
                    outcomes.append("saved")
                else:  # it may be this very mark, sent again because the reply was lost
                    there = row.given_points(question), row.comment(question)
                    same = there == (typed.points, typed.comment.strip())
                    outcomes.append("saved" if same else "newer-mark")
        return outcomes

    def settle(self, decision: str, cause: str | None = None) -> int:
        """Mark the answers still held for a cause, or for any, and say how many that was."""
        with self.book.adding_marks() as added:
            groups = self.book.held()
            if cause and cause not in groups:
                known = ", ".join(groups) or "–"
                raise ValueError(
                    say(
                        f"No answer is held for {cause}. The causes are: {known}",
                        f"没有因 {cause} 而待定的答案。现有的原因：{known}",
                    )
                )
            for name in [cause] if cause else groups:
                for row, question in groups[name]:
                    if (points := worth(row, question, decision)) is not None:
                        added.append(self._entry(row, question, points, row.comment(question)))
        return len(added)

    def move(self, old: str, new: str) -> int:
        """Hand one id's marks to another, but for questions where that has its own. How many?"""
        with self.book.adding_marks() as added:
            theirs, ours = self.book.latest.get(old, {}), self.book.latest.get(new, {})
            for question, mark in in_force(theirs).items():
                if question not in in_force(ours):
                    gone = Mark(points=None, out_of=mark["out_of"], comment="", answer=None)
                    added.append(entry(old, question, gone, self.name, theirs[question]))
                    added.append(entry(new, question, mark, mark["by"], ours.get(question, [])))
        return len(added) // 2
