"""The lines of a teacher's notebook that reach students."""

import ast
import re
from collections.abc import Iterator, Mapping
from itertools import takewhile
from typing import Any, Literal, NamedTuple

from statlib.course.handout.starter import typed_hints
from statlib.course.notebook.cells import (
    Notebook,
    calls,
    keyword,
    nodes,
    question_calls,
    rewrite,
    segment,
    source_of,
)
from statlib.course.notebook.markers import SHOW, STARTER, public_prose, secret_lines

# Up to the first # that is not in a string on the same line.
CODE = re.compile(r"""(?:[^#"']|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|["'])*+""")
FOLD = re.compile(r".*<(details|summary)\b(?s:.*?)</details>|\s*([`:]{3,}) *\{(?s:.*?)\n\s*\2")
REMARK = re.compile(r"\s*#(?!.*(SOLUTION|STARTER))")


class Passage(NamedTuple):
    cell: int  # its index among all the cells
    line: int
    kind: Literal["code", "comment", "hint", "prose"]
    text: str


def passages(notebook: Notebook) -> Iterator[Passage]:
    """All but those that the teacher says are meant to be seen."""
    for index, cell in enumerate(notebook["cells"]):
        source = source_of(cell)
        meant = meant_lines(cell)
        read = _code if cell["cell_type"] == "code" else _prose
        for passage in read(index, source):
            if passage.text.strip() and passage.line not in meant:
                yield passage


def starter_lines(source: str) -> dict[int, str]:
    """By number, the lines of solution blocks that students get, as they get them."""
    rows, secret = enumerate(source.split("\n"), 1), secret_lines(source)
    return {
        n: found[1] + found[2] for n, row in rows if n in secret and (found := STARTER.match(row))
    }


def starter_passages(notebook: Notebook) -> Iterator[Passage]:
    for index, cell in enumerate(notebook["cells"]):
        for number, line in starter_lines(source_of(cell)).items():
            yield from _code_and_comment(index, number, line)


def docstrings(notebook: Notebook) -> Iterator[Passage]:
    cells = enumerate(notebook["cells"])
    places = {(i, n) for i, cell in cells for span in _bare_strings(cell) for n in span}
    return (line for line in passages(notebook) if line.kind == "code" and line[:2] in places)


def _bare_strings(cell: Mapping[str, Any]) -> Iterator[range]:
    """The lines of each statement that is only a string."""
    for node in nodes(source_of(cell)) if cell["cell_type"] == "code" else ():
        match node:
            case ast.Expr(ast.Constant(str())):
                yield range(node.lineno, (node.end_lineno or 0) + 1)


def meant_lines(cell: Mapping[str, Any]) -> set[int]:
    """Those that end with SHOW and, in code, the rest of a simple statement that does."""
    source = source_of(cell)
    meant = {number for number, line in enumerate(source.split("\n"), 1) if SHOW.search(line)}
    for node in nodes(source) if meant and cell["cell_type"] == "code" else ():
        if isinstance(node, ast.stmt) and not hasattr(node, "body") and node.end_lineno in meant:
            meant.update(range(node.lineno, node.end_lineno))
    return meant


def belonging_to(cell: Mapping[str, Any], line: int) -> list[str]:
    """A line with the rest of its comment, string or fold; for line 0, the cell.

    A hurried teacher deletes what is quoted.
    """
    rows = source_of(cell).split("\n")
    if not line:
        return rows
    if span := next((span for span in _bare_strings(cell) if line in span), None):
        return [rows[number - 1] for number in span]
    above, row, below = rows[: line - 1], rows[line - 1], rows[line:]
    if cell["cell_type"] == "code" and REMARK.match(row):
        before = [*takewhile(REMARK.match, reversed(above))]
        return [*reversed(before), row, *takewhile(REMARK.match, below)]
    fold = FOLD.match("\n".join([row, *below]))
    return fold[0].split("\n") if fold else [row]


def _prose(index: int, source: str) -> Iterator[Passage]:
    for number, line in public_prose(source).items():
        yield Passage(index, number, "prose", re.sub(r"\bdata:[^\s)\"']+", "", line))


def _code(index: int, source: str) -> Iterator[Passage]:
    asked = [call for _, call in question_calls(source)]
    described = [alt for call in calls(source, "plot") if (alt := keyword(call, "alt"))]
    for hint in [*described, *(hint for call in asked for hint in typed_hints(call))]:
        for part in ast.walk(hint):
            if isinstance(part, ast.Constant):
                yield Passage(index, part.end_lineno or 0, "hint", str(part.value))
    secret = secret_lines(source)
    rest = rewrite(source, [(call, "\n" * segment(source, call).count("\n")) for call in asked])
    for number, line in enumerate(rest.split("\n"), 1):
        if number not in secret:
            yield from _code_and_comment(index, number, line)


def _code_and_comment(index: int, number: int, line: str) -> Iterator[Passage]:
    if code := CODE.match(line):
        yield Passage(index, number, "code", code[0])
        yield Passage(index, number, "comment", line[code.end() :])
