"""Code outside the solution blocks whose place gives it away: an answer, a test or a mistake."""

import ast
import re
from collections.abc import Iterator

import numpy as np

from statlib.course.answers.records import Key
from statlib.course.handout.digits import secret_numbers, typed_in
from statlib.course.handout.draft import Draft, computes, public_nodes, values_read
from statlib.course.handout.reasons import Leak
from statlib.course.handout.script import imported_module
from statlib.course.marking.readings import numbers_in
from statlib.course.notebook.cells import called_name, keyword, source_of
from statlib.course.notebook.dataflow import names_bound, names_read
from statlib.course.notebook.steps import Step, answering
from statlib.course.notebook.work import is_import, root_name

SECRET_ARGUMENTS = ("mistakes", "target", "also", "check", "rubric", None)  # None: **options
LISTS = ("mistakes", "rubric", None)
COMPARISON = re.compile(r"assert|close$|equals?$|approx$")
TOLERANCES = [10.0**-places for places in range(6, 17)]


def unhidden_answers(draft: Draft) -> Iterator[Leak]:
    for name, step in answering(draft.steps).items():
        node: ast.stmt = step.node
        unhidden = step.public
        if name in draft.keys and draft.keys[name]["kind"] == "figure":  # it is drawn on later
            unhidden &= max(step.secret, default=0) < node.lineno
            yield from _unhidden_drawing(draft, name, step) if not step.public else ()
        elif isinstance(node, ast.FunctionDef | ast.With | ast.If | ast.Try) and not unhidden:
            node = node.body[-1]
            ends = isinstance(node, ast.Return) or name in names_bound(node)
            lines = range(node.lineno, (node.end_lineno or 0) + 1)
            unhidden = ends and computes(node) and step.secret.isdisjoint(lines)
        elif not unhidden and (maker := _looked_up_in(draft, step)):
            node, unhidden = maker.node, True
        if unhidden:
            yield Leak(draft.places[step.cell], node.lineno, "unhidden", name)


def changed_answers(draft: Draft) -> Iterator[Leak]:
    """A call with `inplace=True` sets an answer too, between its block and its question."""
    for name, made in answering(draft.steps).items():
        later = draft.steps[draft.steps.index(made) + 1 :]
        for step in later:
            if name in dict(step.asks):
                break
            match step.node:
                case ast.Expr(ast.Call(ast.Attribute(whole)) as call) if keyword(call, "inplace"):
                    if step.public and root_name(whole) == name:
                        yield Leak(draft.places[step.cell], call.lineno, "unhidden", name)


def _looked_up_in(draft: Draft, step: Step) -> Step | None:
    """The statement above a block that only names its result, or takes one entry of it."""
    if not isinstance(step.node, ast.Assign) or computes(step.node):
        return None
    read = names_read(step.node)
    above = [s for s in draft.steps[: draft.steps.index(step)] if s.sets & read]
    if len(read) != 1 or not above or not above[-1].public or above[-1].cell != step.cell:
        return None
    return above[-1] if read.isdisjoint(draft.given) else None


def _unhidden_drawing(draft: Draft, name: str, made: Step) -> Iterator[Leak]:
    """A figure that is made in a block may be labelled below it, but not given its data."""
    for step in draft.steps[draft.steps.index(made) + 1 :]:
        match step.node:
            case ast.Expr(ast.Call(ast.Attribute(), args)) if step.cell == made.cell:
                data = [names_read(a) for a in args if not isinstance(a, ast.JoinedStr)]
                if step.public and not step.asks and set().union(*data) - draft.imported:
                    yield Leak(draft.places[step.cell], step.node.lineno, "drawing", name)


def repeated_drawings(draft: Draft) -> Iterator[Leak]:
    """Public code that hands the same data to the same function as a hidden figure's does."""
    for name, made in answering(draft.steps).items():
        if name in draft.keys and draft.keys[name]["kind"] == "figure":
            block = [s.node for s in draft.steps if s.cell == made.cell and not s.public]
            drawn = {_drawing(draft, n.value) for n in block if isinstance(n, ast.Expr)} - {None}
            for step in draft.steps:
                for node in public_nodes(step.node, step):
                    if isinstance(node, ast.Call) and _drawing(draft, node) in drawn:
                        yield Leak(draft.places[step.cell], node.lineno, "drawing", name)


def _drawing(draft: Draft, node: ast.expr) -> tuple[str, ...] | None:
    """A method's name and the words of its data: `df.x` is `df["x"]`."""
    match node:
        case ast.Call(ast.Attribute(attr=method), args):
            data = [ast.unparse(a) for a in args if names_read(a) - draft.imported]
            return (method, *re.findall(r"\w+", " ".join(data))) if data else None
    return None


def given_solvers(draft: Draft) -> Iterator[Leak]:
    """A function that students get, are never told of, and that gives an answer in one call."""
    public = [step for step in draft.steps if step.public]
    setup = source_of(draft.cells[draft.places[0]])
    own = [  # a docstring tells of it
        step
        for step in public
        if isinstance(step.node, ast.FunctionDef) and not ast.get_docstring(step.node)
    ]
    own += [s for s in public if re.search(rf"\b{imported_module(s.node)}\.py\b", setup)]
    told = " ".join(line.text for line in draft.with_starter if line.kind != "code")
    told += " ".join(ast.unparse(step.node) for step in public if step not in own)
    for name, step in answering(draft.steps).items():
        match step.node:
            case ast.Assign(value=ast.Call(function) as call) if not step.public:
                maker = next((s for s in own if s.sets & names_read(function)), None)
                if maker and not re.search(rf"\b{called_name(call)}\b", told, re.A):
                    place = draft.places[maker.cell], maker.node.lineno
                    yield Leak(*place, "solver", name, called_name(call))


def unasked_work(draft: Draft, cells: set[int]) -> Iterator[Leak]:
    """With no answer to search for, all work on the data counts, unless a question needs it."""
    for step in (step for step in draft.steps if draft.places[step.cell] in cells):
        works = values_read(step.node) & step.behind.keys() - draft.imported
        if works and not step.sets & draft.in_use and "..." not in ast.unparse(step.node):
            yield Leak(draft.places[step.cell], step.node.lineno, "unasked")


def tests(draft: Draft) -> Iterator[Leak]:
    answers: set[str] = set()
    for step in draft.steps:
        answers = answers - step.sets if step.public else answers | step.sets & set(draft.keys)
        for test in public_nodes(step.node, step):
            if _is_test(test) and (tested := values_read(test) & answers):
                line = getattr(test, "lineno", 0)
                if not _is_law(draft, test, tested, step):
                    yield Leak(draft.places[step.cell], line, "test", min(tested))
            elif isinstance(test, ast.Compare):
                for name in (name for name, key in draft.keys.items() if _brackets(test, key)):
                    yield Leak(draft.places[step.cell], test.lineno, "test", name)


def _brackets(test: ast.Compare, key: Key) -> bool:
    """Whether its two bounds close in on the answer, whatever variable stands between them."""
    bounds = [typed.size for typed in typed_in(ast.unparse(test))]
    if len(test.ops) != 2 or len(bounds) != 2 or len(answer := secret_numbers(key)) != 1:
        return False
    return min(bounds) <= abs(answer[0]) <= max(bounds) < 1.1 * min(bounds)


def _is_test(node: ast.AST) -> bool:
    match node:
        case ast.Assert(ast.Compare(ast.Constant(0), [_, _], [_, ast.Constant(1)])):
            return False  # that it is a probability
        case ast.Assert(ast.Compare(_, [ast.In()], [offer])) if _lists_options(offer):
            return False
        case ast.Compare(_, _, [ast.Constant(value)]) if value is None or value is ...:
            return False
        case ast.Compare(ops=[_, _]) | ast.BoolOp(ast.And(), [ast.Compare(), ast.Compare()]):
            numbers = [n.value for n in ast.walk(node) if isinstance(n, ast.Constant)]
            return sum(isinstance(n, int | float) and n not in (0, 1) for n in numbers) > 1
        case ast.Compare(ast.Call(args=[ast.BinOp(op=ast.Sub())]) as distance):
            return called_name(distance) == "abs"
        case ast.Assert() | ast.Compare(_, [ast.Eq() | ast.NotEq()]):
            return True
    return isinstance(node, ast.Call) and bool(COMPARISON.search(called_name(node)))


def _lists_options(node: ast.expr) -> bool:
    words = [getattr(item, "value", None) for item in getattr(node, "elts", [])]
    return len(words) > 1 and all(isinstance(word, str | bool) for word in words)


def _is_law(draft: Draft, test: ast.AST, tested: set[str], step: Step) -> bool:
    """Whether it has no data, and no number but 0 and 1, to tell of an answer that is neither.

    Such are the checks that probabilities add to 1, or that a matrix is symmetric.
    """
    parts = list(ast.walk(test))
    numbers = [n.value for n in parts if isinstance(n, ast.Constant)]
    keys = [draft.keys[name] for name in tested]
    return (
        all(isinstance(n, str) or n in (0, 1, *TOLERANCES) for n in numbers)
        and not any(isinstance(n, ast.Subscript) for n in parts)
        and values_read(test) & step.behind.keys() <= tested | draft.imported
        and all(key["kind"] in ("number", "array") for key in keys)
        and all({*np.abs(numbers_in(k["expected"])).round(6)} - {0, 1} for k in keys)
    )


def secret_arguments(draft: Draft) -> Iterator[Leak]:
    """Data may stand as a wrong answer; a variable made for no other use gives it away."""
    latest: dict[str, Step] = {}
    for step in draft.steps:
        latest |= dict.fromkeys(step.sets, step)
        for question, argument in ((q, a) for q, call in step.asks for a in call.keywords):
            names = names_read(argument) if argument.arg in SECRET_ARGUMENTS else set()
            # A whole list of mistakes, with its messages, is never data.
            listed = argument.arg in LISTS and isinstance(argument.value, ast.Name)
            data = set() if listed else draft.in_use | draft.given
            for name in sorted(names & latest.keys() - data):
                if (maker := latest[name]).public and not is_import(maker.node):
                    cell = draft.places[maker.cell]
                    yield Leak(cell, maker.node.lineno, "marking", question, name)
