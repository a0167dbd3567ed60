"""Code that is switched off. It is most often an earlier solution, and no student needs it."""

import ast
import builtins
import re
from collections.abc import Iterator, Mapping, Sequence

from statlib.course.handout.draft import Draft
from statlib.course.handout.passages import Passage, meant_lines
from statlib.course.handout.picks import sides
from statlib.course.handout.script import code_in
from statlib.course.notebook.cells import nodes, source_of, statements
from statlib.course.notebook.dataflow import names_bound, names_read
from statlib.course.notebook.markers import secret_lines
from statlib.course.notebook.work import is_import

CALL = re.compile(r"\b([a-z][\w.]{2,})\([^()\"']*\d[^()\"']*\)", re.A)  # in any language
SENTENCE = re.compile(r"\w+ \w+ \w+|[\u4e00-\u9fff]{6}")
BLANK = re.compile(r"\.\.\.|___|\bhint\b|提示", re.I)


def switched_off(draft: Draft, comments: Sequence[Passage]) -> Iterator[Passage]:
    """Comments and bare strings that compute from the data, `if False`, and the like."""
    for index in draft.places:
        source, meant = source_of(draft.cells[index]), meant_lines(draft.cells[index])
        rows = dict(enumerate(source.split("\n"), 1))
        own = {line.line: line for line in comments if line.cell == index}
        texts = {number: line.text for number, line in own.items()}
        yield from (own[number] for number in _on_data(draft, source, texts) & own.keys())
        for line in own.values() if secret_lines(source) else ():
            if {*CALL.findall(line.text)} - draft.keys.keys() and not BLANK.search(line.text):
                yield line
        spans = [[*rows]] if re.match(r"\s*%%script +(false|echo|true)\b", source) else []
        for step in (s for s in draft.steps if s.public and draft.places[s.cell] == index):
            span = [*range(step.node.lineno, (step.node.end_lineno or 0) + 1)]
            match step.node:
                case ast.If(ast.Constant(False | 0), orelse=[]):
                    spans.append(span)
                case ast.Expr(ast.Constant(str(text))):
                    lines = dict(enumerate(text.split("\n"), 1))
                    spans += [span] if _on_data(draft, source, lines) else []
                case ast.Assign([ast.Name(name)], value) if _is_note(draft, name, value):
                    spans.append(span)
        for span in filter(meant.isdisjoint, spans):
            yield from (Passage(index, n, "code", rows[n]) for n in span if rows[n].strip())


def _is_note(draft: Draft, name: str, value: ast.expr) -> bool:
    """Whether it is forgotten, and holds a sentence or the right option of a choice."""
    if names_read(value):
        return False
    texts = [str(node.value) for node in ast.walk(value) if isinstance(node, ast.Constant)]
    picks = [sides(key)[0] for key in draft.keys.values() if key["choices"]]
    tells = any(map(SENTENCE.search, texts)) or {*map(str.lower, texts)} in picks
    return tells and draft.is_forgotten(name)


def _on_data(draft: Draft, source: str, lines: Mapping[int, str]) -> set[int]:
    """The lines of the statements that could run here, and that compute from the data."""
    data = draft.variables | {node.arg for node in nodes(source) if isinstance(node, ast.arg)}
    known, found = draft.imported | vars(builtins).keys(), set[int]()
    for node in statements(code_in({n: t for n, t in lines.items() if not BLANK.search(t)})):
        read = names_read(node)
        computes = any(isinstance(part, ast.Call | ast.BinOp) for part in ast.walk(node))
        if computes and read & data and read <= data | known:
            found.update(range(node.lineno, (node.end_lineno or 0) + 1))
        (known if is_import(node) else data).update(names_bound(node))
    return found
