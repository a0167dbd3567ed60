"""The ways in which a copy for marks might give an answer away. It is refused for any of them."""

from collections.abc import Iterator, Mapping, Sequence

from statlib.course.answers.records import Key
from statlib.course.handout import code_leaks, markup, quotations
from statlib.course.handout.draft import Draft
from statlib.course.handout.margins import Margins
from statlib.course.handout.passages import belonging_to, meant_lines
from statlib.course.handout.picks import answer_key, singled_out
from statlib.course.handout.reasons import Leak
from statlib.course.handout.sightings import Sighting
from statlib.course.notebook.cells import AssignmentError, Notebook
from statlib.text import say

ELSEWHERE = ("file", "column", "working")  # the line only brings these in, and is not at fault
MOST_LISTED = 12
LONGEST_QUOTE = 200  # characters of a line


def leaks_in(notebook: Notebook, keys: Mapping[str, Key], seen: Sequence[Sighting]) -> list[Leak]:
    """All that are not on a line marked SHOW or, if about a whole cell, in a cell that has one."""
    leaks = _search(Draft(notebook, keys), seen)
    meant = [meant_lines(cell) for cell in notebook["cells"]]
    return [
        leak
        for leak in leaks
        if not (leak.line in meant[leak.cell] if leak.line else meant[leak.cell])
    ]


def refuse_leaks(notebook: Notebook, keys: Mapping[str, Key], seen: Sequence[Sighting]) -> None:
    """`keys` are those that the teacher sees in the notebook; `seen`, what running it showed."""
    found: dict[tuple[int, int], Leak] = {}
    for leak in dict.fromkeys(leaks_in(notebook, keys, seen)):
        first = found.setdefault(leak[:2], leak)
        if first is not leak and first.reason == leak.reason in ("answer", "output", "pick"):
            found[leak[:2]] = first._replace(subject=first.subject + say(", ", "、") + leak.subject)
    if not found:
        return
    listed = []
    for (cell, line), leak in sorted(found.items())[:MOST_LISTED]:
        rows = belonging_to(notebook["cells"][cell], line)[:MOST_LISTED]
        rows = [row.strip() for row in rows if row.strip() and leak.reason not in ELSEWHERE]
        text = "".join(f"\n    {row[:LONGEST_QUOTE]}" for row in rows)
        place = say(f"Cell {cell + 1}", f"第 {cell + 1} 个单元格")
        place += say(f", line {line}", f"第 {line} 行") if line else ""
        listed.append(place + say(": ", "：") + leak.why + text)
    more = ["…"] if len(found) > MOST_LISTED else []
    advice = say(
        "Students would see this. Delete it, with all that belongs to it, or put it between "
        "### BEGIN SOLUTION and ### END SOLUTION. If they are meant to see a line, end it with "
        "# SHOW (in Markdown, <!-- SHOW -->).",
        "学生会看到以上内容。请把它连同相关内容一并删去，或放在 ### BEGIN SOLUTION 与 "
        "### END SOLUTION 之间。如果某一行本来就要给学生看，请在行末加上 # SHOW"
        "（Markdown 中用 <!-- SHOW -->）。",
    )
    raise AssignmentError("\n".join([*listed, *more, advice]))


def _search(draft: Draft, seen: Sequence[Sighting]) -> Iterator[Leak]:
    """A line is refused for the first reason that is found."""
    yield from code_leaks.unhidden_answers(draft)
    yield from code_leaks.changed_answers(draft)
    yield from code_leaks.repeated_drawings(draft)
    yield from code_leaks.given_solvers(draft)
    yield from code_leaks.tests(draft)
    yield from code_leaks.secret_arguments(draft)
    yield from markup.marked_up(draft)
    yield from markup.sketches(draft)
    yield from quotations.quoted_numbers(draft)  # a number in a comment also runs as code
    yield from quotations.quoted_runs(draft)
    for cell, line, name, what, code in seen:
        told = what == "statistic" and name in draft.given
        if not (told or what == "solver" and not draft.is_forgotten(code)):
            yield Leak(cell, line, what, name, code)
    for passage, name in singled_out(draft.lines, draft.keys, draft.asked):
        yield Leak(passage.cell, passage.line, "pick", name)
    yield from quotations.quoted_code(draft)
    yield from quotations.quoted_words(draft)
    yield from quotations.quoted_cases(draft)
    for index in answer_key([line.text for line in draft.lines], draft.keys):
        yield Leak(draft.lines[index].cell, draft.lines[index].line, "key")
    margins = Margins(draft)
    for passage in margins.unclear:
        yield Leak(passage.cell, passage.line, "place")
    yield from code_leaks.unasked_work(draft, {*margins.unasked()})
