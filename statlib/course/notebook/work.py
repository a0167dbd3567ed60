"""A student's notebook beside the teacher's: which cells and lines belong to which question."""

import ast
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from statlib.course.notebook.cells import asked_in, statements
from statlib.course.notebook.dataflow import declared_global, is_blank, names_bound, names_read
from statlib.course.notebook.editions import one_literal
from statlib.course.notebook.markers import blanked, hidden_names
from statlib.text import LANGUAGES


class Line(NamedTuple):
    """A top-level statement of a student's."""

    cell: int
    node: ast.stmt
    sets: frozenset[str]
    reads: frozenset[str]  # the notebook's variables, and not a function's own
    gist: frozenset[object]


def exercises(code: Sequence[str], prompts: Collection[int]) -> dict[str, set[int]]:
    """For each question, the cells from the prompt above its call to the next prompt.

    `code` is empty for Markdown. Without a prompt between two calls, the cells there go with both.

    >>> exercises(["", "a = 1", "hw.question('a')", "a", "", "hw.question('b')"], [0, 4])
    {'a': {0, 1, 2, 3}, 'b': {4, 5}}
    """
    asked = {i: asked_in(source) for i, source in enumerate(code)}
    stops = [-1, *(i for i in asked if asked[i] or "Assignment(" in code[i]), len(code)]
    found: dict[str, set[int]] = {}
    for before, at, after in zip(stops, stops[1:], stops[2:], strict=False):
        start = next((i for i in range(before + 1, at) if i in prompts), before + 1)
        end = next((i for i in range(at + 1, after) if i in prompts), after)
        for name in asked[at]:
            found.setdefault(name, set()).update(range(start, end))
    return found


class Work:
    """`code` has the source of each of the student's cells, and `teacher` the teacher's code."""

    def __init__(
        self, code: Sequence[str], prompts: Collection[int], teacher: Sequence[str]
    ) -> None:
        self.code, self.prompts, self.teacher = code, prompts, tuple(teacher)
        self._behind: dict[tuple[str, frozenset[str]], list[Line]] = {}

    @cached_property
    def _all_lines(self) -> list[Line]:
        return [Line(i, *read) for i, source in enumerate(self.code) for read in _read(source)]

    @cached_property
    def lines(self) -> list[Line]:
        """Without the handout's blanks."""
        return [line for line in self._all_lines if not is_blank(line.node)]

    @cached_property
    def exercises(self) -> dict[str, set[int]]:
        return exercises(self.code, self.prompts)

    @cached_property
    def _asked_at(self) -> dict[str, int]:
        return {name: i for i, source in enumerate(self.code) for name in asked_in(source)}

    @property
    def solution(self) -> "Work":
        """The teacher's own code, read in the same way."""
        return _solution(self.teacher)

    def is_own(self, line: Line) -> bool:
        """Not given in the handout, whose call of `Assignment` differs from copy to copy."""
        return line.gist not in _handout(self.teacher) and "Assignment" not in line.gist

    def exercise(self, name: str) -> set[int]:
        """The cells of a question or, if its call was deleted, those that set its name."""
        return self.exercises.get(name) or {line.cell for line in self.lines if name in line.sets}

    def before_answer(self, name: str) -> list[Line]:
        """The lines that have run when the answer is taken."""
        setting = [line.cell for line in self.lines if name in line.sets]
        here = [cell for cell in setting if cell in self.exercise(name)]
        call = self._asked_at.get(name, -1)
        end = call if here and here[0] <= call else max([call, *(here or setting)])
        return [line for line in self.lines if line.cell <= end]

    def behind(self, name: str, given: frozenset[str] = frozenset()) -> list[Line]:
        """The lines that set this answer and what it mentions, back to the variables `given`."""
        if (name, given) not in self._behind:
            self._behind[name, given] = self._trace_back(name, given)
        return self._behind[name, given]

    def _trace_back(self, name: str, given: frozenset[str]) -> list[Line]:
        lines, found = self.before_answer(name), set[int]()
        late = {name}  # a function looks up its globals when it is called
        while True:
            wanted, count = set(late), len(late)
            for place, line in reversed(list(enumerate(lines))):
                if not line.sets & wanted:
                    continue
                found.add(place)
                reads = line.reads.difference(given)
                wanted = wanted - _replaced(line.node) | reads
                if isinstance(line.node, ast.FunctionDef | ast.ClassDef):
                    late |= reads
            if len(late) == count:
                return [lines[place] for place in sorted(found)]

    def with_changes(self, lines: list[Line]) -> list[Line]:
        """These lines, and the student's own that may alter a variable between two of them."""
        places = [place for place, line in enumerate(self.lines) if line in lines]

        def alters(place: int, line: Line) -> bool:
            made = {v for p in places if p < place for v in self.lines[p].sets}
            read = {v for p in places if p > place for v in self.lines[p].reads}
            displayed = statements(self.code[line.cell])[-1:]
            shown = any(last.lineno == line.node.lineno for last in displayed)
            return bool(made & read & _altered(line.node, shown)) and self.is_own(line)

        return [x for place, x in enumerate(self.lines) if place in places or alters(place, x)]

    def uses(self, name: str) -> set[str]:
        """The variables that the student's code for this answer mentions."""
        return {read for line in self.behind(name) for read in line.reads}

    def builds_on(self, name: str, earlier: str) -> bool:
        """Whether the code for one answer uses another, and not a later variable of that name."""
        if earlier == name or earlier not in self.uses(name):
            return False
        return all(line in self.behind(name) for line in self.behind(earlier)[-1:])

    def is_typed(self, name: str) -> bool:
        """Whether the answer comes from typed numbers alone, and from no data."""
        behind = [line for line in self.behind(name) if not is_import(line.node)]
        parts = [part for line in behind for part in ast.walk(line.node)]
        arguments = [a for part in parts if isinstance(part, ast.Call) for a in part.args]
        reads_file = any(isinstance(getattr(a, "value", None), str) for a in arguments)
        given = {name for line in behind if not self.is_own(line) for name in line.sets}
        return not reads_file and not given & self.uses(name)

    def calculates(self, name: str) -> bool:
        """Whether any working lies behind the answer, and not just its digits."""
        parts = (part for line in self.behind(name) for part in ast.walk(line.node))
        return any(isinstance(part, ast.Call | ast.BinOp) for part in parts)


def is_import(node: ast.stmt) -> bool:
    return isinstance(node, ast.Import | ast.ImportFrom)


def _altered(node: ast.stmt, shown: bool) -> set[str]:
    """The objects that a statement may change in place. A call that is `shown` is for its result.

    >>> [_altered(s, False) for s in statements("t.loc[0] = 1; x.sort(); print(x)")]
    [{'t'}, {'x'}, set()]
    """
    targets: list[ast.expr] = []
    for part in ast.walk(node):
        match part:
            case ast.Attribute(target, _, ctx) | ast.Subscript(target, _, ctx):
                targets += [] if isinstance(ctx, ast.Load) else [target]
            case ast.Expr(ast.Call(ast.Attribute(target), _, keywords)):
                if not (shown and part is node) or any(k.arg == "inplace" for k in keywords):
                    targets.append(target)
    return {name for target in targets if (name := root_name(target))}


def root_name(target: ast.expr) -> str:
    """`t` for `t.loc[0]`; empty for a part of anything but a variable."""
    while isinstance(target, ast.Attribute | ast.Subscript):
        target = target.value
    return getattr(target, "id", "")


def _replaced(node: ast.stmt) -> set[str]:
    """The variables that owe nothing to their earlier values once this statement has run."""
    if isinstance(node, ast.Assign):
        return {n for t in node.targets if not names_read(t) for n in names_bound(t)}
    return names_bound(node) if isinstance(node, ast.FunctionDef) else set()


@lru_cache(maxsize=1024)
def _read(source: str) -> list[tuple[ast.stmt, frozenset[str], frozenset[str], frozenset[object]]]:
    """Of a cell that is not Python, the lines that are. Question calls are left out."""
    nodes = statements(source) or [s for t in source.split("\n") for s in statements(t.strip())]
    sets = {node: names_bound(node) | declared_global(node) for node in nodes}
    return [
        (node, frozenset(sets[node]), frozenset(names_read(node)), frozenset(_gist(node)))
        for node in nodes
        if not is_question(node)
    ]


def is_question(node: ast.stmt) -> bool:
    match node:
        case ast.Expr(ast.Call(ast.Attribute(attr="question"))):
            return True
    return False


def _gist(node: ast.stmt) -> Iterator[object]:
    """A statement's names and constants, however it is laid out."""
    for part in ast.walk(node):
        match part:
            case (
                ast.Name(word) | ast.Attribute(attr=word) | ast.alias(word) | ast.FunctionDef(word)
            ):
                yield word
            case ast.Constant(constant):
                yield constant


@lru_cache(maxsize=32)
def _solution(teacher: tuple[str, ...]) -> Work:
    return Work(teacher, (), teacher)


@lru_cache(maxsize=32)
def _handout(teacher: tuple[str, ...]) -> set[frozenset[object]]:
    """The gist of each statement that students are given, in either language or in both."""
    asked = {name: "" for cell in teacher for name in asked_in(cell)}
    hidden = hidden_names(teacher)
    given = [blanked(cell, asked, hidden) for cell in teacher]
    given += [one_literal(cell, language) for cell in given for language in LANGUAGES]
    return {frozenset(_gist(node)) for cell in given for node in statements(cell)}
