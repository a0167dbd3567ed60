"""A teacher's notebook as students would get it: what the searches for leaks all need to know."""

import ast
import re
from collections.abc import Iterator, Mapping
from types import EllipsisType

from statlib.course.answers.records import Key
from statlib.course.handout.passages import Passage, meant_lines, passages, starter_passages
from statlib.course.notebook.cells import Notebook, called_name, code_cells
from statlib.course.notebook.dataflow import names_read
from statlib.course.notebook.steps import Step, needed, steps_of
from statlib.course.notebook.work import is_import

FORM = ("shape", "ndim", "size", "dtype", "columns", "len", "isinstance", "type", "callable")


class Draft:
    def __init__(self, notebook: Notebook, keys: Mapping[str, Key]) -> None:
        self.notebook, self.cells, self.keys = notebook, notebook["cells"], keys
        self.places = [i for i, cell in enumerate(self.cells) if cell["cell_type"] == "code"]
        self.steps = steps_of(code_cells(notebook))
        self.passages, self.starters = [*passages(notebook)], [*starter_passages(notebook)]
        remarks = [line for line in self.starters if line.kind == "comment" and line.text.strip()]
        self.lines = sorted([*self.passages, *remarks], key=lambda line: line[:2])
        self.with_starter = [*self.lines, *(line for line in self.starters if line.kind == "code")]
        self.imported = {n for s in self.steps if is_import(s.node) for n in s.sets}
        self.variables = {name for step in self.steps for name in step.sets} - self.imported
        self.asked = {name: self.places[s.cell] for s in self.steps for name, _ in s.asks}
        self.given, self.in_use = self._given(), needed(self.steps)

    def _given(self) -> set[str]:
        """The variables that students are told of or shown, and the public ones behind those.

        So are those with which data are rewritten, as in `x = (x - mean) / sd`.
        """
        spans = re.findall(r"`[^`\n]+`|<<.*?>>", "\n".join(line.text for line in self.lines))
        given = {*self.keys, *re.findall(r"\w+", " ".join(spans))}
        for step in (step for step in reversed(self.steps) if step.public and not step.asks):
            meant = step.node.lineno in meant_lines(self.cells[self.places[step.cell]])
            shows = any(isinstance(node, ast.Expr) for node in ast.walk(step.node))
            read = names_read(step.node)
            given |= read if meant or shows or step.sets & given else set()
            given |= {name for name in read - step.sets if step.behind.get(name, set()) & step.sets}
        return given

    def is_forgotten(self, name: str) -> bool:
        """Whether no code reads it, and nothing that students get speaks of it."""
        lines = [*(p for p in self.lines if p.kind != "code"), *self.starters]
        told = re.search(rf"(?<!\w){name}(?!\w)", " ".join(line.text for line in lines), re.A)
        parts = (node for step in self.steps for node in ast.walk(step.node))
        read = any(getattr(node, "attr", "") == name for node in parts)  # of a module
        read |= any(name in names_read(step.node) for step in self.steps)
        return not (told or read or name in self.given)

    def apart(self, name: str, line: Passage) -> int:
        """How many other cells of questions lie between this question and the line, or hold it."""
        own = self.asked.get(name, 0)
        first, last = sorted([own, line.cell])
        return sum(first < cell <= last for cell in {*self.asked.values()} - {own})


def public_nodes(node: ast.AST, step: Step) -> Iterator[ast.AST]:
    """Those that students see: outside the solution blocks and the question calls."""
    if not any(node is call for _, call in step.asks):
        if getattr(node, "lineno", None) not in step.secret:
            yield node
        for child in ast.iter_child_nodes(node):
            yield from public_nodes(child, step)


def computes(node: ast.AST) -> bool:
    return any(isinstance(n, ast.Call | ast.BinOp | ast.Compare) for n in ast.walk(node))


def values_read(node: ast.AST) -> set[str]:
    """The variables of which more is used than the shape, the type or being filled in."""
    if (called_name(node) if isinstance(node, ast.Call) else getattr(node, "attr", "")) in FORM:
        return set()
    match node:
        case ast.Name(name):
            return {name}
        case ast.Compare(_, [ast.Is() | ast.IsNot()], [ast.Constant(None | EllipsisType())]):
            return set()
    return set().union(*map(values_read, ast.iter_child_nodes(node)))
