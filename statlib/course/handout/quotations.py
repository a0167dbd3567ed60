"""Text that repeats an answer: its digits, its formula, its code or its words."""

import ast
import re
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from statlib.course.answers.records import Key
from statlib.course.answers.values import describe
from statlib.course.handout.address import MARKS, particular_marks, to_students
from statlib.course.handout.digits import (
    fractions_in,
    quoted,
    runs_of,
    secret_numbers,
    typed_in,
    uncrowded,
)
from statlib.course.handout.draft import Draft, computes, public_nodes, values_read
from statlib.course.handout.formulas import comes_to, results_in
from statlib.course.handout.passages import Passage
from statlib.course.handout.picks import SENTENCE_END
from statlib.course.handout.reasons import Leak
from statlib.course.marking.readings import numbers_in
from statlib.course.notebook.cells import source_of, statements
from statlib.course.notebook.dataflow import names_bound
from statlib.course.notebook.markers import split
from statlib.course.notebook.steps import Step, answering

DECIMAL_COMMA = re.compile(r"(?<![\d,.(\[])(?![1-9]\d?\d?,\d{3}(?!\d))(\d+),(\d+)(?![,.]?\d)")
CONSTANT = re.compile(r"\s*\w+ *= *-?[\d.]+\s*")
WIDEST = 12  # numbers in a row of a prompt's table


def squeezed(text: str) -> str:
    return re.sub(r"\s", "", text).replace('"', "'")


def quotes(text: str, secret: str) -> bool:
    """Whether the text has the squeezed one, however spaced, but not inside a longer name."""
    pattern = r"(?:(?<!\w)|(?!\w))" + r"\s*".join(map(re.escape, secret))
    return secret in squeezed(text) and bool(re.search(pattern, text.replace('"', "'"), re.A))


def solution_texts(steps: Sequence[Step], keys: Mapping[str, Key]) -> dict[str, str]:
    """Squeezed texts that would give each question away: its last statement, or its words."""
    texts = {}
    for name, step in answering(steps).items():
        last = step.node.body[-1] if isinstance(step.node, ast.FunctionDef) else step.node
        fenced = isinstance(last, ast.Assign | ast.Return) and last.lineno in step.secret
        if fenced and computes(last) and name in keys and keys[name]["kind"] != "figure":
            texts[squeezed(ast.unparse(last))] = name
    for name, key in keys.items():
        if key["kind"] == "expression" and len(formula := squeezed(describe(key["expected"]))) > 12:
            texts[formula] = name
        for text in [key["expected"].get("value"), *(m["message"] for m in key["mistakes"])]:
            if isinstance(text, str) and len(text.encode()) > 24 and text not in key["choices"]:
                texts[squeezed(text)] = name
    return texts


def quoted_code(draft: Draft) -> Iterator[Leak]:
    """The solution's own text, and code about an answer that has only been commented out."""
    texts = solution_texts(draft.steps, draft.keys)
    ends = {re.sub(r"^(return|[\w,]+=)", "", text): name for text, name in texts.items()}
    formulas = {formula: name for formula, name in ends.items() if len(formula) > 9}
    working = _working_texts(draft)
    for line in draft.lines:
        names = [name for secret, name in texts.items() if quotes(line.text, secret)]
        if line.kind == "comment":
            names += _commented_out(draft, line.text.lstrip("# \t"))
        if line.kind in ("code", "comment"):  # a prompt or a hint may well give a formula
            names += [name for end, name in formulas.items() if quotes(line.text, end)]
        names += [name for text, name in working.items() if quotes(line.text, text)]
        names += _typeset(draft, line) if line.kind != "code" else []
        yield from (Leak(line.cell, line.line, "quote", name) for name in names)
    for line in draft.starters:  # it may well begin its own answer
        for name in (name for end, name in formulas.items() if quotes(line.text, end)):
            if line.cell != draft.asked.get(name):
                yield Leak(line.cell, line.line, "quote", name)


def _working_texts(draft: Draft) -> dict[str, str]:
    """The long statements in the block of a function. One that is also given is no secret."""
    given = {ast.dump(node) for step in draft.steps for node in public_nodes(step.node, step)}
    return {
        text: name
        for name, step in answering(draft.steps).items()
        if isinstance(step.node, ast.FunctionDef)
        for node in ast.walk(step.node)
        if isinstance(node, ast.Assign) and ast.dump(node) not in given
        if len(text := squeezed(ast.unparse(node))) > 24
    }


def _typeset(draft: Draft, line: Passage) -> Iterator[str]:
    """Away from its question, only a formula that is stated as a result counts."""
    for tex, is_stated in results_in(line.text):
        for name, key in draft.keys.items():
            signs = [is_stated, key["kind"] != "number", not draft.apart(name, line)]
            if sum(signs) > 1 and comes_to(tex, key):
                yield name


def _commented_out(draft: Draft, comment: str) -> Iterator[str]:
    for node in statements(comment):
        if isinstance(node, ast.Assign) and not re.search(
            r"\.\.\.|=\s*(?!True|False)[^\W\d]\w*$", comment
        ):
            yield from names_bound(node) & set(draft.keys)
        elif isinstance(node, ast.Assert):
            yield from values_read(node) & set(draft.keys)


def quoted_numbers(draft: Draft) -> Iterator[Leak]:
    """The nearer a number is to its question, the fewer digits rule out a coincidence."""
    data = {
        abs(entry.value)
        for step in draft.steps
        for node in public_nodes(step.node, step)
        if isinstance(node, ast.List | ast.Tuple) and len(node.elts) > 3
        if step.sets & draft.in_use
        for entry in ast.walk(node)
        if isinstance(entry, ast.Constant) and isinstance(entry.value, int | float)
    }
    parts = [node for step in draft.steps for node in ast.walk(step.node)]
    used = {node.value for node in parts if isinstance(node, ast.Constant)}
    answers = {name: secret_numbers(key) for name, key in draft.keys.items()}
    for line in draft.with_starter:
        text = line.text.replace("{.}", ".").replace("{,}", ",")  # as TeX spaces them
        if line.kind != "code":
            text += " " + " ".join(map(".".join, DECIMAL_COMMA.findall(text)))
        typed = [number for number in typed_in(text) if number.size not in data]
        # A sentence is full of small whole numbers.
        alone = not re.search(r"[^\W\d]", line.text)
        telling = [t for t in typed if t.digits > 2 or t.margin < 0.5 or alone]
        telling += fractions_in(text) if line.kind != "code" else []
        for name, answer in answers.items() if telling else ():
            matches = uncrowded(answer, telling)
            number = quoted(answer, matches, _digits_needed(draft, name, line))
            if line.kind == "comment":  # a number that no code has is there for a reason
                number = number or quoted(answer, [t for t in matches if t.size not in used], 2)
            if line.kind == "prose" and not draft.apart(name, line):  # all digits, however few
                exact = [t for t in matches if t._replace(margin=0).rounds(answer[0])]
                number = number or quoted(answer, [t for t in exact if t.size not in used], 2)
            if number:
                yield Leak(line.cell, line.line, "digits", name, number.text)


def _digits_needed(draft: Draft, name: str, line: Passage) -> int:
    own = draft.asked.get(name, 0)
    stated = re.search(rf"\b{name}\b\W{{0,3}}(is|≈|should be|约|是|为)\D{{0,10}}\d", line.text)
    calls = [call for step in draft.steps for asked, call in step.asks if asked == name]
    its_hint = line.kind == "hint" and any(
        call.lineno <= line.line <= (call.end_lineno or 0) for call in calls
    )
    if stated or line.cell == own and (line.kind == "comment" or its_hint):
        return 2
    apart = draft.apart(name, line)
    # A later exercise may start from this answer, typed in.
    near = not apart or line.cell > own and (apart == 1 or CONSTANT.fullmatch(line.text))
    return 3 if near or re.search(rf"\b{name}\b", line.text) else 4


def quoted_runs(draft: Draft) -> Iterator[Leak]:
    """A whole vector, however small its entries, in a line or down a column of a table."""
    rows = [(line, [t for t in typed_in(line.text) if t.size]) for line in draft.with_starter]
    places = [(line, typed, 1) for line, typed in rows if len(typed) > 2]
    for cell in sorted({line.cell for line, _ in rows if line.kind == "prose"}):
        table = [(line, row) for line, row in rows if line.cell == cell and "|" in line.text]
        for start, (line, row) in enumerate(table):
            below = [t for _, typed in table[start : start + WIDEST] for t in typed]
            places += [(line, below, min(len(row), WIDEST))] if row else []
    sources = [s.node for s in draft.steps if s.sets & draft.in_use - draft.keys.keys()]
    data = [t for t in typed_in(" ".join(map(ast.unparse, sources))) if t.size]
    for name, key in draft.keys.items():
        answer = secret_numbers(key)
        if len({*np.diff(np.abs(answer)).round(9)}) < 2:  # as labels and headings run
            continue
        for line, typed, widest in places:
            for run in runs_of(answer, typed, widest):
                close = np.allclose([t.size for t in run], np.abs(answer), 0.02, 0)
                here = any(t is run[0] for t in typed[:widest]) or widest == 1
                telling = close and here and sum(t.digits for t in run) > 3
                if telling and not any(runs_of(answer, data, WIDEST)):
                    yield Leak(line.cell, line.line, "run", name)


def quoted_cases(draft: Draft) -> Iterator[Leak]:
    """A call that is marked, as a doctest or beside its result."""
    for name, key in ((n, k) for n, k in draft.keys.items() if k["kind"] == "function"):
        cases = [[abs(n) for value in case for n in numbers_in(value)] for case in key["inputs"]]
        results = [numbers_in(output).tolist() for output in key["expected"].get("outputs", [])]
        for line in draft.lines:
            call = re.search(rf">>>.*\b{name}\((.*\d.*)", line.text)
            typed = [*typed_in(line.text)]
            listed = any(
                sum(t.digits for t in run) > 4
                for case, result in zip(cases, results, strict=False)
                for run in (runs_of([*case, *result], typed, 1) if case and result else ())
            )
            given = [number.size for number in typed_in(call[1])] if call else []
            if listed or any(case and given[: len(case)] == case for case in cases):
                yield Leak(line.cell, line.line, "case", name)


def quoted_words(draft: Draft) -> Iterator[Leak]:
    """A line with most of a hidden answer, or marks for a word that only such an answer has."""
    prose = [source_of(cell) for cell in draft.cells if cell["cell_type"] != "code"]
    hidden = [piece.text for source in prose for piece in split(source) if piece.secret]
    written = [key["expected"] for key in draft.keys.values() if key["kind"] == "text"]
    models = [_words(text) for text in [*hidden, *(str(w.get("value", "")) for w in written)]]
    public = [_words(line.text) for line in draft.lines if not MARKS.search(line.text)]
    telling = set[str]().union(*models).difference(*public) if written else set()
    for line in draft.lines:
        plain = " ".join(s for s in SENTENCE_END.split(line.text) if "`" not in s)
        words, asks = _words(plain), to_students(line.text)
        repeats = any(len(words & model) > max(0.7 * len(model), 3) for model in models)
        paid = _words(" ".join(particular_marks(plain)))
        if not asks and (repeats or line.text[0] != "#" and telling & paid):
            yield Leak(line.cell, line.line, "words")


def _words(text: str) -> set[str]:
    """The longer words outside formulas and, in Chinese, every pair of characters."""
    text = MARKS.sub("", re.sub(r"\$[^$]*\$", "", text.lower()))
    return {*re.findall(r"[a-z]{4,}", text), *re.findall(r"(?=([\u4e00-\u9fff]{2}))", text)}
