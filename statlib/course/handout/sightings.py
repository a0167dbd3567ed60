"""Run the teacher's notebook, and watch whether the code that students see computes an answer."""

import ast
import copy
import re
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import islice, permutations
from os import PathLike
from types import FrameType
from typing import Any, NamedTuple

import numpy as np

from statlib.course.answers.capture import capture
from statlib.course.answers.records import MANUAL, Key, Solution, Value
from statlib.course.answers.values import as_array, encode, leaves
from statlib.course.handout.digits import (
    is_round,
    quoted,
    secret_numbers,
    typed_in,
    uncrowded,
    unrounded,
)
from statlib.course.handout.script import Block, calculations, imports_library
from statlib.course.marking.mark import mark
from statlib.course.marking.readings import numbers_in
from statlib.course.notebook.cells import called_name, question_calls, statements
from statlib.course.notebook.dataflow import names_bound, names_read
from statlib.course.notebook.steps import Step, answering, needed, steps_of
from statlib.course.solution.chance import run_statement, unmarked
from statlib.course.solution.runs import quietly, without_show

# What these hold may run any number of times, so only the variables that they set are looked at.
REPEATED = (ast.For, ast.While, ast.FunctionDef, ast.ClassDef, ast.Lambda, ast.comprehension)
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
PARTS = (ast.Subscript, ast.Attribute)  # as of a library's result
FEW = 4  # numbers; more are data
MOST_IN_STATISTIC = 6  # numbers, as in the result of a test or a fit
MOST_IN_RESULT = 50  # numbers; more are a curve, which may well pass through an answer
FEWEST_ROWS = 10  # of a column
MOST_CALLS = 12  # of a helper, each on other data
FEWEST_DRAWS = 100  # of a simulation
# What a book's tables give, and so a prompt may.
LOOKED_UP = re.compile(r"ppf|isf|cdf|sf|sqrt|exp|log\d*|\w*quantile|\w*critical\w*")
RUNS = re.compile(r"\w=[1-9]\d*00\b")  # that a library is asked to make
RANDOM = re.compile(r"\.(rng|rvs|random)\b")
MOST_SHOWN = 20_000  # characters of an output
SHUT = ("open", "input", "exec", "eval", "exit", "quit", "help", "breakpoint")  # to asides
ON_PAPER = {name: getattr(np, name) for name in ("log", "exp", "sqrt", "mean", "median", "pi")}
ASIDE_SECONDS = 1  # code may have been commented out for being slow


class Sighting(NamedTuple):
    cell: int  # its index among all the cells
    line: int
    question: str
    what: str  # one of `reasons.REASONS`
    code: str = ""  # a file and the line in it, a column or a function


def sightings(script: Sequence[Block], solution: Solution) -> list[Sighting]:
    """Where public code comes to the value of an answer without reading that answer."""
    cells = [block for block in script if block.role == "cell"]
    steps = steps_of([without_show(block.code) for block in cells])
    steps = [replace(step, cell=cells[step.cell].cell) for step in steps]
    watch = _Watch(steps, solution["keys"])
    states = [watch.fork()]  # before each cell, and after the last
    with quietly(), unmarked(solution):
        for block in cells:
            for step in (step for step in steps if step.cell == block.cell):
                watch.run(step)
            states.append(watch.fork())
        found = watch.found
        # Asides come last, so that their draws change nothing.
        for block in script:
            above = sum(cell.cell < block.cell for cell in cells)
            match block.role:
                case "aside":
                    for state in states[above : above + 2]:
                        found += state.fork().tried(block)
                case "module":
                    found += states[-1].fork().tried(block)
                case "starter":
                    found += states[above].fork().tried(block)
                case "prompt" | "remark" if above < len(cells):
                    found += watch.working_in(block, cells[above].cell)
    return list(dict.fromkeys(found))


class _TooSlow(BaseException):
    """Not an Exception, which the code that is tried might catch."""


@contextmanager
def _briefly() -> Iterator[None]:
    deadline, before = time.process_time() + ASIDE_SECONDS, sys.gettrace()

    def trace(frame: FrameType, *_: object) -> Any:
        if frame.f_code.co_filename != "<cell>":
            return None
        if time.process_time() > deadline:
            raise _TooSlow
        return trace

    sys.settrace(trace)
    try:
        with suppress(_TooSlow, SystemExit):
            yield
    finally:
        sys.settrace(before)


def _looked_at(value: Any) -> Value:
    """To encode a generator is to draw from it, which would change the notebook's numbers."""
    return encode(None if isinstance(value, np.random.Generator) else value)


class _Watch:
    def __init__(self, steps: list[Step], keys: dict[str, Key]) -> None:
        self.steps = steps
        self.words = {word for step in steps for word in re.findall(r"\w+", ast.unparse(step.node))}
        self.keys = {n: k for n, k in keys.items() if k["kind"] not in MANUAL and not k["se"]}
        self.simulated = {n: k for n, k in keys.items() if k["se"] and k["kind"] == "number"}
        self.needed = needed(steps)
        self.libraries = {name for s in steps if imports_library(s.node) for name in s.sets}
        self.behind: dict[str, set[str]] = {}  # as in `Step`, after the last one run
        self.formulas = {
            name: ast.dump(step.node.value)
            for name, step in answering(steps).items()
            if isinstance(step.node, ast.Assign) and not isinstance(step.node.value, ast.Constant)
        }
        self.sources = {name: step.uses(step.node) for name, step in answering(steps).items()}
        self.inputs = set(keys).union(*self.sources.values())  # what is only displayed is no input
        self.namespace: dict[str, Any] = {"__name__": "__main__"}
        self.parts: list[tuple[Step, ast.expr, bool]] = []  # and whether each is displayed
        self.hidden: set[str] = set()  # the variables that solution blocks have set
        self.data: dict[float, Step] = {}  # an answer such as a maximum is bound to be among them
        self.working: list[tuple[Step, float]] = []  # each number that a block comes to
        self.results: list[np.ndarray] = []  # of the public calls in the statement being run
        self.found: list[Sighting] = []

    def fork(self) -> "_Watch":
        """A copy for an aside, with nothing but mathematics and what the answers are made from."""
        made = copy.copy(self)
        kept = self.namespace.keys() & (self.needed | self.libraries)
        values = {name: self.namespace[name] for name in kept}
        made.namespace = {n: v for n, v in values.items() if not isinstance(v, str | PathLike)}
        made.namespace = ON_PAPER | made.namespace | dict.fromkeys(SHUT)
        made.hidden, made.found = set(self.hidden), []
        return made

    def tried(self, aside: Block) -> list[Sighting]:
        arrays = {n: v for n, v in self.namespace.items() if isinstance(v, np.ndarray)}
        self.namespace |= copy.deepcopy(arrays)  # the next aside needs them as they were
        body = statements(aside.code)
        for node in body if aside.role == "starter" else calculations(body):
            if aside.role == "starter" and question_calls(ast.unparse(node)):
                continue
            with _briefly():
                self.run(Step(aside.cell, node, True, set(), names_bound(node), [], self.behind))
            if aside.role != "starter" and isinstance(node, ast.FunctionDef):
                self._call_on_data(aside.cell, node)
        found = [seen for seen in self.found if seen.what != "statistic"]  # they are in a text
        if aside.role != "module":
            return found
        rows = [f"{aside.file}: {row.strip()}" for row in aside.code.split("\n")]
        return [
            seen._replace(line=aside.line)
            if seen.what == "solver"
            else Sighting(aside.cell, aside.line, seen.question, "file", rows[seen.line - 1])
            for seen in found
        ]

    def _call_on_data(self, cell: int, helper: ast.FunctionDef) -> None:
        """A function that nothing calls may be the solution of an earlier year."""
        data = [
            n
            for n in sorted(self.inputs - self.hidden)
            if getattr(self.namespace.get(n), "ndim", 0)
        ]
        count, before = len(helper.args.args) - len(helper.args.defaults), len(self.found)
        with _briefly():
            for arguments in islice(permutations(data, count), MOST_CALLS if count else 0):
                call = "\n" * (helper.lineno - 1) + f"_ = {helper.name}({', '.join(arguments)})"
                self.run(Step(cell, statements(call)[0], True, set(), set(), [], self.behind))
        self.found[before:] = [
            s._replace(what="solver", code=helper.name) for s in self.found[before:]
        ]

    def working_in(self, text: Block, cell: int) -> Iterator[Sighting]:
        """A prompt may give a step of that cell's working, unless it is all but the answer."""
        typed = list(typed_in(text.code))
        for step, number in (pair for pair in self.working if pair[0].cell == cell):
            if not quoted([number], uncrowded([number], typed), 3 if unrounded(number) else 4):
                continue
            for name, key in self.keys.items():
                last = np.isclose(secret_numbers(key), number, 0.01, 0).any()
                leads = step.sets & {name, *self.sources.get(name, ())}
                if leads and (last or text.role == "remark"):
                    yield Sighting(text.cell, text.line, name, "step")

    def run(self, step: Step) -> None:
        self.results = []
        self.namespace.update(_seen=self._seen, display=lambda *_, **__: None)
        self.behind = step.behind | dict.fromkeys(step.sets, step.uses(step.node))
        node: Any = self._watched(step, step.node, shown=False)
        run_statement(ast.fix_missing_locations(node), self.namespace)
        if not step.public:
            self.hidden |= step.sets
            for name in sorted(step.sets):
                self._compare_with_data(name)
            return
        for name in sorted(step.sets) if not isinstance(node, ast.Import | ast.ImportFrom) else []:
            value = self.namespace.get(name)
            self._compare(step, step.node, value)
            self._compare_with_own(step, name, value)
            numbers = numbers_in(plain := _looked_at(value))
            if name in self.inputs and numbers.size > FEW and plain["type"] != "other":  # a model
                self.data = dict.fromkeys(np.abs(numbers).tolist(), step) | self.data
        self.hidden -= {name for name in step.sets if name not in step.uses(step.node)}

    def _watched(self, step: Step, node: Any, shown: bool) -> Any:
        """A copy in which each public computation reports its value."""
        is_call = any(node is call for _, call in step.asks)
        if is_call or isinstance(node, (*REPEATED, ast.pattern)) or not isinstance(node, ast.AST):
            return node
        prints = isinstance(node, ast.Call) and called_name(node) in ("print", "display", "show")
        shows = prints or isinstance(node, ast.Expr)
        made: Any = copy.copy(node)
        for field, child in ast.iter_fields(node) if not isinstance(node, COMPREHENSIONS) else []:
            if isinstance(child, list):
                setattr(made, field, [self._watched(step, part, shows) for part in child])
            elif field != "func":
                setattr(made, field, self._watched(step, child, shows))
        match node:
            case ast.Call(ast.Attribute(whole, method)):  # the digits of a rounded one are shown
                watched = self._watched(step, whole, shown and method == "round")
                made.func = ast.Attribute(watched, method, ast.Load())
        computes = isinstance(node, (ast.Call, ast.BinOp, ast.Compare, *COMPREHENSIONS))
        computes |= isinstance(node, PARTS) and isinstance(node.ctx, ast.Load)
        if not isinstance(node, ast.expr) or isinstance(node, ast.Starred):
            return made
        if not (computes or shown):
            return made
        self.parts.append((step, node, shown))
        arguments: Any = [ast.Constant(len(self.parts) - 1), made]
        return ast.Call(ast.Name("_seen", ast.Load()), arguments, [])

    def _seen(self, index: int, value: Any) -> Any:
        step, node, shown = self.parts[index]
        if node.lineno in step.secret:
            self._note_working(step, node, value)
            answers = isinstance(node, ast.Call) and node.args and step.sets & self.keys.keys()
            if answers or isinstance(node, ast.BinOp | ast.Compare):
                self._compare_with_columns(step, node, value)
            return value
        if step.secret and isinstance(node, ast.Call) and called_name(node) != "len":
            self.results.append(numbers_in(_looked_at(value)))
        part = numbers_in(_looked_at(value)) if isinstance(node, PARTS) and not shown else None
        is_datum = part is not None and all(abs(n) in self.data for n in part)
        if not (isinstance(node, ast.Name) or is_datum):
            self._compare(step, node, value)
        if shown and not step.uses(node) & self.hidden:
            self._compare_with_simulations(step, node, value)
            typed = [t for t in typed_in(str(value)[:MOST_SHOWN]) if t.size not in self.data]
            # A library prints a p-value of 0.004 with three places, and means no less by it.
            typed = [
                t._replace(digits=3) if t.margin < 1e-3 < t.size < 0.1 and t.digits < 3 else t
                for t in typed
            ]
            for name, key in self.keys.items():
                computed = [n for n in secret_numbers(key) if abs(n) not in self.data]
                if quoted(computed, uncrowded(computed, typed), 3):
                    self.found.append(Sighting(step.cell, node.lineno, name, "output"))
        return value

    def _compare_with_simulations(self, step: Step, node: ast.expr, value: Any) -> None:
        """Their margins are wide, so only a summary of many draws that no answer needs counts."""
        if self.simulated and isinstance(value, float):
            idle = [self.namespace.get(name) for name in step.uses(node) - self.inputs]
            trial = any(numbers_in(_looked_at(draws)).size >= FEWEST_DRAWS for draws in idle)
            trial |= bool(RUNS.search(ast.unparse(node)))
            for name, key in self.simulated.items():
                if trial and mark(key, encode(value)).status == "right":
                    self.found.append(Sighting(step.cell, node.lineno, name, "output"))

    def _note_working(self, step: Step, node: ast.expr, value: Any) -> None:
        called = called_name(node) if isinstance(node, ast.Call) else ""
        computed = isinstance(node, ast.BinOp) or called and not LOOKED_UP.fullmatch(called)
        if computed and isinstance(value, float) and value % 1 > 0 and abs(value) not in self.data:
            self.working.append((step, float(value)))

    def _compare_with_data(self, name: str) -> None:
        """The solution's working, such as its residuals, may be saved in the data, rounded."""
        sizes = np.abs(numbers_in(_looked_at(self.namespace.get(name)))[:100]).tolist()
        working = {n for n in sizes if unrounded(n) and n not in self.data}
        for places in range(2, 10) if len(working) > FEW else ():
            saved = [self.data.get(round(n, places)) for n in working]
            sparse = (max(working) - min(working)) * 10**places > 10 * len(self.data)
            if sparse and all(saved) and (step := saved[0]):
                self.found.append(Sighting(step.cell, step.node.lineno, name, "working"))

    def _compare_with_columns(self, step: Step, node: ast.expr, value: Any) -> None:
        """Or it may stand exactly, as a flag for outliers does, in a column that no code names."""
        worked = numbers_in(_looked_at(value)) if getattr(value, "ndim", 0) == 1 else np.empty(0)
        if worked.size < FEWEST_ROWS or len({*np.diff(worked)}) < 2:  # as an index runs
            return
        for maker in (s for s in self.steps if s.public and s.sets & step.uses(node)):
            for name in maker.sets:
                for label, column in _looked_at(self.namespace.get(name)).get("fields", {}).items():
                    if label not in self.words and np.array_equal(numbers_in(column), worked):
                        place = maker.cell, maker.node.lineno
                        self.found.append(Sighting(*place, ast.unparse(node), "column", label))

    def _compare_with_own(self, step: Step, name: str, value: Any) -> None:
        """A block that begins late leaves a statistic of the data in sight, or the very answer."""
        seen, uses = _looked_at(value), step.uses(step.node)
        numbers = numbers_in(seen)
        inputs = [numbers_in(_looked_at(self.namespace.get(used))) for used in uses - {name}]
        data = max(inputs, key=len, default=np.empty(0))
        new = np.setdiff1d(numbers[numbers % 1 > 0], np.concatenate([data, *inputs]))
        summary = numbers.size <= min(MOST_IN_STATISTIC, data.size - 1)
        # Beside a block, so is anything made with a summary of data, or of given numbers alone.
        most = min(MOST_IN_STATISTIC, data.size - 1, numbers.size - 1)
        summed = any(r.size <= most and np.setdiff1d(r, data).size for r in self.results)
        summed |= any(isinstance(node, ast.ListComp) for node in ast.walk(step.node))  # unwatched
        combined = numbers.size == data.size == 1 and sum(map(len, inputs)) > 1
        drawn = bool(RANDOM.search(ast.unparse(step.node))) or any(
            isinstance(self.namespace.get(used), np.random.Generator)
            for used in names_read(step.node)
        )
        beside = step.secret and name in self.inputs - uses and not drawn
        if new.size and (summary or beside and (summed or combined)):
            self.found.append(Sighting(step.cell, step.node.lineno, name, "statistic"))
        for question, key in self.keys.items():
            if question in uses & self.hidden or key["kind"] == "function":
                continue
            right = numbers_in(key["expected"])
            close = numbers.shape == right.shape and np.allclose(numbers, right, 5e-3, 0)
            same = close and right.any() if right.size else seen == key["expected"]
            part = numbers.size == 1 and unrounded(numbers[0]) and numbers[0] in secret_numbers(key)
            feeds = data.size > 1 and name in self.sources.get(question, ())
            if same and name == question or feeds and (same or part):
                self.found.append(Sighting(step.cell, step.node.lineno, question, "answer"))

    def _compare(self, step: Step, node: Any, value: Any) -> None:
        plain, uses = _looked_at(value), step.uses(node) & self.hidden
        entries = numbers_in(plain)  # any of which may be an answer, unless they are the data
        if entries.size > MOST_IN_RESULT:  # a test's result may have a table beside its statistic
            entries = np.array([float(v["value"]) for v in leaves(plain) if v["type"] == "number"])
        idle = entries.size <= MOST_IN_RESULT and not step.sets & self.inputs
        few = [n for n in entries if unrounded(n) and abs(n) not in self.data] if idle else []
        for name, key in self.keys.items():
            if name in uses:
                continue
            is_function = key["kind"] == "function"
            if is_function and not isinstance(node, ast.FunctionDef | ast.Assign):
                continue
            seen = capture(value, "function", key["inputs"]) if is_function else plain
            copied = ast.dump(node) == self.formulas.get(name)
            rights = [key["expected"], *key.get("also", [])]
            parts = [n for n in secret_numbers(key) if few and np.isclose(few, n, 1e-9, 0).any()]
            if any(_same(seen, right, copied) for right in rights) or self._are_new(
                parts, step.uses(node)
            ):
                self.found.append(Sighting(step.cell, node.lineno, name, "answer"))

    def _are_new(self, numbers: Sequence[float], read: set[str]) -> bool:
        """Whether any of them was computed, and not merely passed on from these variables."""
        held = [self.namespace.get(name) for name in read] if numbers else []
        plain = [value for value in map(_looked_at, held) if value["type"] != "other"]
        old = np.abs(np.concatenate([np.empty(0), *map(numbers_in, plain)]))
        return any(not np.isclose(old, abs(number), 1e-9, 0).any() for number in numbers)


def _same(seen: Value, secret: Value, copied: bool) -> bool:
    """Equal, and not by chance: by the same formula, or in at least three digits."""
    if secret["type"] == "expression":
        return seen == secret and (copied or len(str(secret)) > 150)
    ours = numbers_in(secret) if secret["type"] != "text" else np.empty(0)
    if not ours.size:
        return copied and seen == secret
    theirs = numbers_in(seen) if seen["type"] != "text" else np.empty(0)
    orders = theirs, as_array(seen).T.ravel() if seen["type"] == "array" else theirs
    if theirs.shape != ours.shape or not any(np.allclose(t, ours, 1e-9, 0, True) for t in orders):
        return False
    sizes = np.unique(np.abs(ours[np.abs(ours) > 1e-9]))
    return copied or len(sizes) > 3 or any(not is_round(s) and s % 10 for s in sizes)
