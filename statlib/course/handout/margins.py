"""Text that stands where an answer would: after a question, and before the next prompt.

It is left out of a copy whatever it says, unless it is plainly addressed to students.
"""

import ast
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby, pairwise

from statlib.course.handout.address import DESIGN, EXAMPLE, REQUEST, to_students
from statlib.course.handout.dead_code import switched_off
from statlib.course.handout.digits import typed_in
from statlib.course.handout.draft import Draft
from statlib.course.handout.passages import Passage, meant_lines
from statlib.course.handout.picks import SENTENCE_END, offered
from statlib.course.notebook.cells import (
    asked_in,
    nodes,
    question_calls,
    source_of,
    statements,
)
from statlib.course.notebook.dataflow import names_bound, names_read
from statlib.course.notebook.markers import public_prose, secret_lines, visibility

SEARCHABLE = ("number", "array", "table", "function")  # their values give a leak away
IN_WORDS = ("text", "choice", "truth", "word")  # there is no code for a comment to hint at
NUMBERED = re.compile(
    r"#+ \W*\d|[#*\s]*((question|exercise|problem|task|part|q) ?\(?(\d|[a-z]\b)|第.{1,4}[题部]"
    r"|(问题|[习练][题习]) ?\d|[一二三四五六七八九十]、)|\*\*[(（]?\w[.)）]",
    re.I,
)
SET_APART = re.compile(
    r"\s*(>|<(font|span|div|details)|[*_][^*_]+[*_]$|\W*(because\b|因为|由于))", re.I
)
AFTER_ASKING = re.compile(r"[?？]([^?？]*)$")
POINTS_DOWN = re.compile(r"following|below|\bthis \w+\?|下[面列述]|[以如]下|[:：]\s*$", re.I)
NO_PROSE = re.compile(
    r"^\s*(```|\$\$|!\[|\||<img|#).*|\d+\s*(marks?|points?|pts|分)|^\W*(answer|答案?)\b",
    re.I,
)
SCORED_ROW = re.compile(r"\|(.+)\|\s*(\d+(?:\.\d+)?)[^|\d]*\|\s*$")
WORTH = re.compile(r"\d\s*(marks?|points?|pts|分)\s*([)）\]】]|\W*$)", re.I)
Lines = list[Passage]


class Margins:
    """`left_out` can only be an answer or a remark; `unclear` may as well be part of a prompt."""

    def __init__(self, draft: Draft) -> None:
        self.cells, self.keys = draft.cells, draft.keys
        self.sources = [source_of(cell) for cell in self.cells]
        self.asked = {
            index: [name for name in asked_in(self.sources[index]) if name in self.keys]
            for index, cell in enumerate(self.cells)
            if cell["cell_type"] == "code"
        }
        self.comments = [
            line
            for line in draft.passages
            if line.kind == "comment" and line.line not in _in_strings(self.sources[line.cell])
        ]
        self.left_out = {*self._design_notes(), *switched_off(draft, self.comments)}
        self.unclear: set[Passage] = set()
        for other in ("en", "zh"):  # each edition has a sequence of its own
            prose: list[int] = []
            above: list[str] = []  # the questions of the last code cell that is not just remarks
            for index, cell in enumerate(self.cells):
                if index in self.asked:
                    self._between(prose, above, index)
                    remarks = self._in_code(index, above if not prose else [])
                    above, prose = self.asked[index] or (above if remarks else []), []
                elif other not in (cell.get("metadata") or {}).get("tags", []):
                    prose.append(index)
            last = next(filter(None, reversed(self.asked.values())), [])
            self._between(prose, last, None)

    def _design_notes(self) -> Iterator[Passage]:
        """Why the data are as they are foretells a conclusion, which no search for values finds."""
        for note in _paragraphs(self.comments) if not self._searchable([*self.keys]) else ():
            text = " ".join(line.text for line in note)
            given = not secret_lines(self.sources[note[0].cell])
            if given and DESIGN.search(text) and not to_students(text):
                yield from note

    def _addressed(self, lines: Lines, advice: bool) -> bool:
        cell, text = lines[0].cell, "\n".join(line.text for line in lines)
        ahead = [name for i, names in self.asked.items() if i > cell for name in names]
        ahead += self._read(i for i in self.asked if i > cell) - self._read(
            i for i in self.asked if i <= cell and self.asked[i]
        )
        return bool(
            meant_lines(self.cells[cell]).intersection(line.line for line in lines)
            or any(f"`{name}`" in text for name in ahead)
            or to_students(text, advice)
            or (advice and self._supplies(text, cell))
        )

    def _supplies(self, text: str, cell: int) -> bool:
        """Whether it has a number that later code uses, and that stands nowhere else."""
        later = [source for i, source in enumerate(self.sources) if i > cell and i in self.asked]
        used = {n.value for source in later for n in nodes(source) if isinstance(n, ast.Constant)}
        others = [s for i, s in enumerate(self.sources) if i != cell and s not in later]
        known = {number.size for number in typed_in("\n".join(others))}
        return any(n.digits > 1 and n.size in used - known for n in typed_in(text))

    def _read(self, cells: Iterable[int]) -> set[str]:
        return {n for i in cells for node in statements(self.sources[i]) for n in names_read(node)}

    def _introduces(self, cell: int, code: int) -> bool:
        """Whether the Markdown points to the code below it, or has one of its names or numbers."""
        parts = nodes(self.sources[code])
        own = {str(n.value) for n in parts if isinstance(n, ast.Constant)}
        own = own.union(*map(names_bound, statements(self.sources[code])))
        text = "\n".join(line.text for line in self._prose(cell))
        return bool(POINTS_DOWN.search(text) or own & {*re.findall(r"\w+(?:\.\w+)*", text, re.A)})

    def _searchable(self, names: Sequence[str]) -> bool:
        return all(self.keys[name]["kind"] in SEARCHABLE for name in names)

    def _prose(self, index: int) -> Lines:
        lines = public_prose(self.sources[index]).items()
        return [Passage(index, number, "prose", text) for number, text in lines]

    def _stray(self, lines: Lines, about: Sequence[str]) -> Lines:
        """A section is judged whole; a cell without a heading, up to what is addressed."""
        stray: Lines = []
        for section in _sections(lines):
            parts = [section] if _level(section[0]) else _paragraphs(section)
            if self._has_new_number(section[0]):
                continue  # an exercise to do on paper
            if EXAMPLE.match(section[0].text) and self._searchable(about):
                continue
            for part in parts:
                if self._addressed(part, self._searchable(about)):
                    break
                stray += part
        return [line for line in stray if re.search(r"\w", line.text)]

    def _has_new_number(self, heading: Passage) -> bool:
        prose = [index for index in range(heading.cell) if index not in self.asked]
        used = {_number(line) for index in prose for line in self._prose(index)} - {""}
        return bool(used) and _number(heading) not in {*used, ""}

    def _between(self, cells: list[int], above: list[str], code: int | None) -> None:
        """The Markdown `cells` between the questions `above` and the next `code` cell."""
        lines = [line for index in cells for line in self._prose(index)]
        below = self.asked[code] if code is not None else []
        top = min(filter(None, map(_level, lines)), default=0)
        start = next((i for i, line in enumerate(lines) if top and _level(line) == top), None)
        if code is None:
            self.left_out.update(self._stray(lines, above) if above else [])
        elif above and start is not None:
            self.left_out.update(self._stray(lines[:start], above))
        elif not self._searchable(above):  # no heading says where the next prompt begins
            opening = [i for i in cells[-1:] if below or self._introduces(i, code)]
            self.unclear.update(self._stray([p for p in lines if p.cell not in opening], above))
        prompt = lines[start or 0 :]
        blocks = {index: secret_lines(self.sources[index]) for index in cells}
        for index in (index for index in cells if blocks[index]):
            after = [p for p in lines if p.cell == index and p.line > max(blocks[index])]
            self.left_out.update(self._stray(after, below))
        if any(self.keys[name]["kind"] == "text" for name in below):
            has_model = any(secret_lines(self.sources[index]) for index in [*cells, code or 0])
            self._below_asking([p for p in prompt if p not in self.left_out], has_model)
            self._scheme(prompt, sum(self.keys[name]["points"] for name in below))

    def _scheme(self, prompt: Lines, points: float) -> None:
        """A table that shares out a written question's points must not say what to write."""
        rows = {line: row for line in prompt if (row := SCORED_ROW.match(line.text))}
        if sum(float(row[2]) for row in rows.values()) in (points, 2 * points):  # with its total
            for line, row in rows.items():
                if len(row[1].encode()) > 12 and not to_students(f"{row[1]}{row[2]} points", True):
                    self.unclear.add(line)

    def _below_asking(self, prompt: Lines, has_model: bool) -> None:
        """The end of a written question's prompt may be its answer, above all if none is hidden."""
        parts = [part for paragraph in _paragraphs(prompt) for part in _statements(paragraph)]
        asking = [i for i, part in enumerate(parts) if self._addressed(part, advice=True)]
        asking += [i for i, part in enumerate(parts) if AFTER_ASKING.search(part[-1].text)]
        for index, part in enumerate(parts):
            if rest := AFTER_ASKING.search(part[-1].text):
                part = [part[-1]._replace(text=rest[1])]
            elif index <= min(asking, default=index):
                continue
            suspect = SET_APART.match(part[0].text) or not has_model and index >= max(asking)
            quoted = index and POINTS_DOWN.search(parts[index - 1][-1].text) and not rest
            worded = re.search(r"\w", NO_PROSE.sub("", part[0].text))
            # An answer may open as advice does: "Use the median. The times are skewed."
            last = part[-1]._replace(text=SENTENCE_END.split(part[-1].text)[-1])
            advises = self._addressed(part if has_model else [last], advice=True)
            if suspect and worded and not (quoted or advises or self._addressed(part, False)):
                self.unclear.add(part[0])

    def _in_code(self, index: int, above: list[str]) -> bool:
        """Comments and printed sentences below the last blank. True if the cell has no more."""
        source = self.sources[index]
        steps, secret = visibility(source), secret_lines(source)
        calls = [call for _, call in question_calls(source)]
        said = {node: self._said(node) for node, public in steps if public}
        remarks = not secret and all(
            said[node] and not _reads(node) or not (names_bound(node) or self._searchable(above))
            for node in said
        )
        about = self.asked[index] or (above if remarks else [])
        if not about:
            return remarks
        code = [node.end_lineno or 0 for node in said if not said[node]]
        end = max(secret, default=calls[0].lineno - 1 if calls else 0)
        if calls and all(self.keys[name]["kind"] in IN_WORDS for name in about):
            end = max((n for n in code if n < min(secret, default=end)), default=0)
        on_calls = {call.end_lineno for call in calls}
        comments = [p for p in self.comments if p.cell == index]
        texts = _paragraphs([p for p in comments if p.line in on_calls or p.line > end])
        rows = source.split("\n")
        for node, words in said.items():
            alone = sum(node.lineno in _span(other) for other, _ in steps) == 1
            labels = _reads(node) and (self._searchable(about) or len(words.encode()) < 24)
            if words and alone and node.lineno > end and not labels:
                texts.append([Passage(index, n, "code", rows[n - 1]) for n in _span(node)])
        for text in texts:
            numbered = not self.asked[index] and NUMBERED.match(text[0].text.lstrip("# "))
            offers = any(offered(text, self.keys[name]) for name in about)
            if not (numbered or offers or self._addressed(text, self._searchable(about))):
                self.left_out.update(text)
        return remarks

    def _said(self, node: ast.stmt) -> str:
        """The words of a statement that only prints."""
        match node:
            case ast.Expr(ast.Constant() | ast.Call(ast.Name("print" | "display"))):
                constants = [n.value for n in ast.walk(node) if isinstance(n, ast.Constant)]
                return "".join(text for text in constants if isinstance(text, str))
        return ""

    def unasked(self) -> Iterator[int]:
        """The code cells of exercises that have no question and hide nothing.

        An exercise states its points, or asks for a variable that its code sets.
        """
        prose = [p for i in range(len(self.cells)) if i not in self.asked for p in self._prose(i)]
        headings = [line for line in prose if _level(line)]
        for after, heading in enumerate(headings, 1):
            ends = (other.cell for other in headings[after:] if not _is_part(other, heading))
            cells = range(heading.cell, next(ends, len(self.cells)))
            marked = any(self.asked.get(i) or secret_lines(self.sources[i]) for i in cells)
            meant = heading.line in meant_lines(self.cells[heading.cell])
            code = [i for i in cells if i in self.asked and i != min(self.asked)]
            made = {n for i in code for s in statements(self.sources[i]) for n in names_bound(s)}
            requests = [p.text for p in prose if p.cell in cells and REQUEST.search(p.text)]
            named = any(f"`{name}`" in request for name in made for request in requests)
            asks = WORTH.search(heading.text) or named and not EXAMPLE.match(heading.text)
            yield from code if asks and not (marked or meant) else ()

    def trimmed(self) -> list[str]:
        """The source of each cell without what is left out."""
        cells: list[list[str | None]] = [[*source.split("\n")] for source in self.sources]
        for cell, line, kind, text in sorted(self.left_out):
            rest = (cells[cell][line - 1] or "").removesuffix(text) if kind == "comment" else ""
            cells[cell][line - 1] = rest.rstrip() or None
        for cell in {line.cell for line in self.left_out if line.kind == "prose"}:
            for part in [*_paragraphs(prose := self._prose(cell)), prose]:
                worded = {line for line in part if re.search(r"\w", line.text)}
                for row in part if worded and worded <= self.left_out else ():
                    cells[cell][row.line - 1] = None  # the rules and fences around it
        return ["\n".join(row for row in rows if row is not None) for rows in cells]


def _span(node: ast.stmt | ast.expr) -> range:
    return range(node.lineno, (node.end_lineno or 0) + 1)


@lru_cache(maxsize=1)
def _in_strings(source: str) -> set[int]:
    """The lines of long strings, where a # begins no comment, but for a question's last."""
    strings = [n for n in nodes(source) if isinstance(n, ast.Constant | ast.JoinedStr)]
    lines = {line for n in strings if n.lineno < (n.end_lineno or 0) for line in _span(n)}
    return lines - {call.end_lineno for _, call in question_calls(source)}


def _reads(node: ast.stmt) -> set[str]:
    return names_read(node) - {"print", "display", "say", "Markdown"}


def _level(line: Passage) -> int:
    """A heading's depth, or 0. A line such as **Question 2** is the least of headings."""
    hashes = re.match(r"(#{1,6}) ", line.text)
    return len(hashes[1]) if hashes else 7 if NUMBERED.match(line.text) else 0


def _number(line: Passage) -> str:
    found = NUMBERED.match(line.text) and re.search(
        r"\d+(\.\d+)*|[一二三四五六七八九十]+", line.text
    )
    return found[0] if found else ""


def _is_part(line: Passage, heading: Passage) -> bool:
    """Whether it is a lesser heading, or one such as (a), 2b or 2.1 after heading 2."""
    if _level(line) != _level(heading):
        return _level(line) > _level(heading)
    lettered = re.match(r"[#*\s]*([(（]\w[)）]|[a-z][.)]|Part \(?[a-z]\b)", line.text)
    return bool(_number(heading) and (lettered or _number(line).split(".")[0] == _number(heading)))


def _sections(lines: Lines) -> Iterator[Lines]:
    """Each begins at a heading or a cell, and takes in lesser headings."""
    section: Lines = []
    for line in lines:
        has_body = section and (len(section) > 1 or not _level(section[0]))
        heading = _level(line) and not (section and 0 < _level(section[0]) < _level(line))
        if section and (heading or has_body and line.cell != section[-1].cell):
            yield section
            section = []
        section += [line] if section or line.text.strip() else []
    yield from [section] if section else []


def _statements(paragraph: Lines) -> Iterator[Lines]:
    """A line that ends a sentence was broken by the writer, not by wrapping."""
    ends = [i for i, line in enumerate(paragraph[:-1], 1) if re.search(r"[.?。？]\s*$", line.text)]
    return (paragraph[start:end] for start, end in pairwise([0, *ends, len(paragraph)]))


def _paragraphs(lines: Lines) -> list[Lines]:
    written = enumerate(line for line in lines if line.text.strip())
    runs = groupby(written, lambda pair: (pair[1].cell, pair[1].line - pair[0]))
    return [[line for _, line in run] for _, run in runs]
