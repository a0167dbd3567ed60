"""Solution markers: finding the blocks they fence, and leaving blanks in their place."""

import ast
import copy
import difflib
import re
import textwrap
import unicodedata
from collections.abc import Iterable, Mapping, Set
from typing import NamedTuple

from statlib.course.notebook.cells import AssignmentError, statements
from statlib.course.notebook.dataflow import names_bound, names_read
from statlib.text import say

MARKER = re.compile(r"\s*(?:#+|<!--)\s*(BEGIN|END)\s+SOLUTION\s*(?:#*|-->)\s*", re.I)
# What a teacher may have meant as a marker, other graders' markers among them.
LOOKALIKES = [
    order.format(verb, thing)
    for verb in ("begin", "start", "end", "stop")
    for thing in ("solution", "answer", "hiddentests")
    for order in ("{0}{1}", "{1}{0}")
]
STRAY = re.compile(
    r"(BEGIN|END)[\W_]*(OF )?SOL(N|UTION)|#\s*SOLUTION( NO PROMPT)?\s*$"
    r"|(?i:#\s*(begin|end)[\W_]*sol(n?\b|ution))"
)


class Piece(NamedTuple):
    """Consecutive lines of a cell; `first` counts from 1."""

    text: str
    secret: bool
    first: int


def split(source: str, where: str = "") -> list[Piece]:
    """A cell as public and secret pieces, without the markers. A doubtful marker is an error.

    >>> [p.secret for p in split("a\\n### BEGIN SOLUTION\\nb\\n### END SOLUTION\\nc")]
    [False, True, False]
    """
    pieces: list[Piece] = []
    lines: list[str] = []
    secret, first = False, 1

    def fault(en: str, zh: str) -> AssignmentError:
        return AssignmentError(say(f"{where}line {number}: {en}", f"{where}第 {number} 行：{zh}"))

    for number, line in enumerate(source.split("\n"), 1):
        normal = unicodedata.normalize("NFKC", line)
        if marker := MARKER.fullmatch(normal):
            if (marker[1].upper() == "BEGIN") == secret:
                raise fault(
                    f"{line.strip()!r} is out of turn; BEGIN and END must pair up within a cell.",
                    f"{line.strip()!r} 的位置不对；BEGIN 与 END 须在同一单元格内成对出现。",
                )
            pieces.append(Piece("\n".join(lines), secret, first))
            lines, secret, first = [], not secret, number + 1
        elif _resembles_marker(normal):
            raise fault(
                f"{line.strip()!r} looks like a solution marker. Write ### BEGIN SOLUTION or "
                "### END SOLUTION on a line of its own, or reword the line.",
                f"{line.strip()!r} 像是解答标记。请把 ### BEGIN SOLUTION 或 ### END SOLUTION "
                "单独写成一行，或改写这一行。",
            )
        else:
            lines.append(line)
    if secret:
        number = first - 1
        raise fault(
            "BEGIN SOLUTION has no END SOLUTION in its cell.",
            "BEGIN SOLUTION 在本单元格内没有对应的 END SOLUTION。",
        )
    pieces.append(Piece("\n".join(lines), False, first))
    return [piece for piece in pieces if piece.text or piece.secret]


def _resembles_marker(line: str) -> bool:
    if STRAY.search(line):
        return True
    if not (line.lstrip().startswith(("#", "<!--")) or line.isupper()):
        return False
    letters = re.sub("[^a-z]", "", line.lower())
    # Capitals show that a marker was meant, so they are allowed more slips.
    likeness = 0.78 if line.isupper() and not letters.startswith(("solution", "answer")) else 0.88
    return bool(difflib.get_close_matches(letters, LOOKALIKES, 1, likeness))


def without_markers(source: str) -> str:
    return "\n".join(piece.text for piece in split(source))


def visibility(cell: str) -> list[tuple[ast.stmt, bool]]:
    """Each statement of a cell, and whether all of it lies outside the solution blocks."""
    secret = {p.first + i for p in split(cell) if p.secret for i in range(p.text.count("\n") + 1)}
    return [
        (statement, secret.isdisjoint(range(statement.lineno, (statement.end_lineno or 0) + 1)))
        for statement in statements(cell)
    ]


def hidden_names(cells: Iterable[str]) -> set[str]:
    """The variables that only solution blocks set, and that a student's copy therefore lacks."""
    seen = [(names_bound(line), public) for cell in cells for line, public in visibility(cell)]
    shown = {name for names, public in seen if public for name in names}
    return {name for names, _ in seen for name in names} - shown


def blanked(source: str, kinds: Mapping[str, str], hidden: Set[str]) -> str:
    """A code cell with a blank for each answer in its solution blocks.

    >>> cell = "### BEGIN SOLUTION\\ns = 3\\nm = s / 2\\n### END SOLUTION"
    >>> print(blanked(cell, {"m": "number"}, {"s", "m"}))
    # Your answer
    m = ...
    """
    return "\n".join(_blank(p.text, kinds, hidden) if p.secret else p.text for p in split(source))


def _blank(block: str, kinds: Mapping[str, str], hidden: Set[str]) -> str:
    code = [line for line in block.split("\n") if line.strip() and not line.strip().startswith("#")]
    indent = code[0][: len(code[0]) - len(code[0].lstrip())] if code else ""
    blanks: dict[str, str] = {}
    for statement in [] if indent else statements(block):
        for name in (name for name in kinds if name in names_bound(statement)):
            if isinstance(statement, ast.FunctionDef):
                blanks[name] = f"{_signature(statement, hidden)}\n    ..."
            else:
                blanks[name] = f'{name} = """..."""' if kinds[name] == "text" else f"{name} = ..."
    lines = [say("# Your answer", "# 在此作答"), *(blanks.values() or ["..."])]
    return textwrap.indent("\n".join(lines), indent)


def _signature(function: ast.FunctionDef, hidden: Set[str]) -> str:
    """A function's `def` line. A default or annotation that uses a hidden name is a blank too."""

    def shown(node: ast.expr) -> ast.expr:
        return ast.Constant(...) if names_read(node) & hidden else node

    arguments = copy.deepcopy(function.args)
    arguments.defaults = [shown(default) for default in arguments.defaults]
    arguments.kw_defaults = [default and shown(default) for default in arguments.kw_defaults]
    for argument in ast.walk(arguments):
        if isinstance(argument, ast.arg):
            argument.annotation = argument.annotation and shown(argument.annotation)
    returns = f" -> {ast.unparse(shown(function.returns))}" if function.returns else ""
    return f"def {function.name}({ast.unparse(arguments)}){returns}:"
