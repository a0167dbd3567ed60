"""Verdicts and hints in a student's own notebook, from the solutions sealed into it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from statlib.course.answers.capture import take
from statlib.course.answers.records import Key, Mark, Solution, Value
from statlib.course.handout.seal import Sealed
from statlib.course.marking.mark import mark
from statlib.course.practice.verdicts import show_mark, show_markdown
from statlib.course.solution.follow_through import mark_all
from statlib.course.solution.recorder import solve
from statlib.text import say


def draw_id(draw: int) -> str:
    """Fresh numbers are the variant of a made-up student."""
    return f"practice-{draw}"


def is_solved(outcome: Mark) -> bool:
    """Right on its own, or answered and of a kind that only a person could mark."""
    return outcome.status in ("right", "pending") and outcome.mistake is None


def in_practice(outcome: Mark) -> Mark:
    """A mark as it is worded when no teacher will look at the work."""
    if outcome.status == "pending" and outcome.mistake is None:
        message = say(
            "This kind of answer is not checked automatically. "
            "Compare it with the worked solution.",
            "这类答案无法自动判定，请对照详细解答。",
        )
        return replace(outcome, message=message)
    return outcome


class Tutor:
    """Marks the questions that a copy can check, and remembers which hints were given."""

    def __init__(self) -> None:
        self.sealed: dict[str, Sealed] = {}
        self.hints: dict[str, list[str]] = {}
        self._solutions: dict[tuple, Solution] = {}
        self._answers: dict[str, Value] = {}
        self._hints_given: Counter[str] = Counter()

    def key(self, name: str, student: str) -> Key:
        entry = self.sealed[name]
        return entry.get("key") or self._solution(entry["cells"], student)["keys"][name]

    def _solution(self, cells: list[str], student: str) -> Solution:
        run = (student, *cells)
        if run not in self._solutions:
            self._solutions[run] = solve(cells, student)
        return self._solutions[run]

    def check(
        self, name: str, student: str, namespace: Mapping[str, Any], history: Sequence[str]
    ) -> Mark:
        """Show the verdict and, for each new wrong answer, one more hint."""
        key = self.key(name, student)
        answer = take(key, namespace, history, self.sealed)
        is_new = answer != self._answers.get(name)
        self._answers[name] = answer
        outcome = mark(key, answer)
        if outcome.status != "right" and (cells := self.sealed[name].get("cells")):
            outcome = mark_all(self._solution(cells, student), self._answers, cells)[name]
        outcome = in_practice(outcome)
        show_mark(name, outcome)
        self.hints[name] = key["hints"]
        stuck = outcome.status in ("wrong", "partial") and outcome.mistake != "blank"
        if stuck and not (is_new and self.next_hint(name)) and "worked" in self.sealed[name]:
            call = f'`hw.hint("{name}")`'
            show_markdown(say(f"For more help, run {call}.", f"需要更多帮助，请运行 {call}。"))
        return outcome

    def next_hint(self, name: str) -> bool:
        """Show the next hint, if one is left."""
        hints, given = self.hints.get(name, []), self._hints_given[name]
        if given >= len(hints):
            return False
        self._hints_given[name] += 1
        count = f"{given + 1}/{len(hints)}"
        show_markdown(say(f"**Hint {count}.** ", f"**提示 {count}**：") + hints[given])
        return True

    def show_worked(self, name: str) -> None:
        entry = self.sealed.get(name, {})
        if "worked" not in entry:
            show_markdown(
                say(
                    "This copy holds no further help for this question.",
                    "这份副本里没有本题的更多提示或解答。",
                )
            )
            return
        heading = say("Worked solution", "详细解答")
        show_markdown(f"**{heading}**\n\n{entry['worked']}\n\n```python\n{entry['code']}\n```")
