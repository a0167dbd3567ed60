"""Run the teacher's notebook, and watch whether the code that students see computes an answer."""

import ast
import copy
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from statlib.course.answers.capture import capture
from statlib.course.answers.records import MANUAL, Key, Solution, Value
from statlib.course.answers.values import encode
from statlib.course.handout.digits import quoted, secret_numbers, typed_in
from statlib.course.marking.readings import numbers_in
from statlib.course.notebook.cells import called_name
from statlib.course.notebook.steps import Step, answering, needed, steps_of
from statlib.course.solution.chance import run_statement, unmarked
from statlib.course.solution.runs import quietly, without_show

# What these hold may run any number of times, so only the variables that they set are looked at.
REPEATED = (ast.For, ast.While, ast.FunctionDef, ast.ClassDef, ast.Lambda, ast.comprehension)
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
MOST_SHOWN = 20_000  # characters of an output


class Sighting(NamedTuple):
    cell: int  # among the code cells
    line: int
    question: str
    what: str  # "answer", "output" or "mistake"


def sightings(code: Sequence[str], solution: Solution) -> list[Sighting]:
    """Where public code comes to the value of an answer without reading that answer."""
    steps = steps_of([without_show(cell) for cell in code])
    watch = _Watch(steps, solution["keys"])
    with quietly(), unmarked(solution):
        for step in steps:
            watch.run(step)
    return list(dict.fromkeys(watch.found))


def _looked_at(value: Any) -> Value:
    """To encode a generator is to draw from it, which would change the notebook's numbers."""
    return encode(None if isinstance(value, np.random.Generator) else value)


class _Watch:
    def __init__(self, steps: list[Step], keys: dict[str, Key]) -> None:
        self.keys = {n: k for n, k in keys.items() if k["kind"] not in MANUAL and not k["se"]}
        self.needed = needed(steps)
        self.formulas = {
            name: ast.dump(step.node.value)
            for name, step in answering(steps).items()
            if isinstance(step.node, ast.Assign)
        }
        self.namespace: dict[str, Any] = {"__name__": "__main__", "_seen": self._seen}
        self.namespace["display"] = lambda *_, **__: None
        self.parts: list[tuple[Step, ast.expr, bool]] = []  # and whether each is displayed
        self.hidden: set[str] = set()  # the variables that solution blocks have set
        self.data: set[float] = set()  # an answer such as a maximum is bound to be among these
        self.found: list[Sighting] = []

    def run(self, step: Step) -> None:
        node: Any = self._watched(step, step.node, shown=False)
        run_statement(ast.fix_missing_locations(node), self.namespace)
        if not step.public:
            self.hidden |= step.sets
            return
        for name in sorted(step.sets) if not isinstance(node, ast.Import | ast.ImportFrom) else []:
            value = self.namespace.get(name)
            self._compare(step, step.node, value, spare=name not in self.needed)
            self._compare_with_own(step, name, value)
            if name in self.needed and (numbers := numbers_in(_looked_at(value))).size > 4:
                self.data.update(np.abs(numbers).tolist())
        self.hidden -= {name for name in step.sets if name not in step.uses(step.node)}

    def _watched(self, step: Step, node: Any, shown: bool) -> Any:
        """A copy in which each public computation reports its value."""
        is_call = any(node is call for _, call in step.asks)
        if is_call or isinstance(node, REPEATED) or not isinstance(node, ast.AST):
            return node
        prints = isinstance(node, ast.Call) and called_name(node) in ("print", "display")
        shows = prints or isinstance(node, ast.Expr)
        made = copy.copy(node)
        for field, child in ast.iter_fields(node) if not isinstance(node, COMPREHENSIONS) else []:
            if isinstance(child, list):
                setattr(made, field, [self._watched(step, part, shows) for part in child])
            elif field != "func":
                setattr(made, field, self._watched(step, child, shows))
        computes = isinstance(node, (ast.Call, ast.BinOp, *COMPREHENSIONS))
        if not isinstance(node, ast.expr) or isinstance(node, ast.Starred):
            return made
        if node.lineno in step.secret or not (computes or shown):
            return made
        self.parts.append((step, node, shown))
        arguments: Any = [ast.Constant(len(self.parts) - 1), made]
        return ast.Call(ast.Name("_seen", ast.Load()), arguments, [])

    def _seen(self, index: int, value: Any) -> Any:
        step, node, shown = self.parts[index]
        if not isinstance(node, ast.Name):
            self._compare(step, node, value)
        if shown and not step.uses(node) & self.hidden:
            typed = list(typed_in(str(value)[:MOST_SHOWN]))
            digits = max(3, 2.5 + np.log10(len(typed) or 1))  # among many, some match by chance
            for name, key in self.keys.items():
                computed = [n for n in secret_numbers(key) if abs(n) not in self.data]
                if quoted(computed, typed, digits):
                    self.found.append(Sighting(step.cell, node.lineno, name, "output"))
        return value

    def _compare_with_own(self, step: Step, name: str, value: Any) -> None:
        """A block that begins late leaves the answer but for its rounding, or one of its parts."""
        seen, uses = _looked_at(value), step.uses(step.node) & self.hidden
        numbers = numbers_in(seen)
        for question, key in self.keys.items():
            if question in uses or key["kind"] == "function":
                continue
            right = numbers_in(key["expected"])
            close = numbers.shape == right.shape and np.allclose(numbers, right, 5e-3, 0)
            whole = name == question and (
                close and right.any() if right.size else seen == key["expected"]
            )
            computed = numbers.size == 1 and f"{numbers[0]:.6g}" != f"{numbers[0]:.12g}"
            if whole or computed and uses and numbers[0] in secret_numbers(key):
                self.found.append(Sighting(step.cell, step.node.lineno, question, "answer"))

    def _compare(self, step: Step, node: Any, value: Any, spare: bool = False) -> None:
        """A `spare` variable is of no use to students; data may well stand as a known mistake."""
        plain, uses = _looked_at(value), step.uses(node) & self.hidden
        for name, key in self.keys.items():
            if name in uses:
                continue
            is_function = key["kind"] == "function"
            if is_function and not isinstance(node, ast.FunctionDef | ast.Assign):
                continue
            seen = capture(value, "function", key["inputs"]) if is_function else plain
            copied = ast.dump(node) == self.formulas.get(name)
            if any(_same(seen, right, copied) for right in [key["expected"], *key.get("also", [])]):
                self.found.append(Sighting(step.cell, node.lineno, name, "answer"))
            elif spare and any(_same(seen, m["value"], False) for m in key["mistakes"]):
                self.found.append(Sighting(step.cell, node.lineno, name, "mistake"))


def _same(seen: Value, secret: Value, copied: bool) -> bool:
    """Equal, and not by chance: by the same formula, or in at least three digits."""
    if secret["type"] == "expression":
        return seen == secret and (copied or len(str(secret)) > 150)
    ours = numbers_in(secret) if secret["type"] != "text" else np.empty(0)
    if not ours.size:
        return copied and seen == secret
    theirs = numbers_in(seen) if seen["type"] != "text" else np.empty(0)
    if theirs.shape != ours.shape or not np.allclose(theirs, ours, 1e-9, 0, equal_nan=True):
        return False
    sizes = np.unique(np.abs(ours[np.abs(ours) > 1e-9]))
    return copied or len(sizes) > 3 or any(f"{s:.2g}" != f"{s:.9g}" and s % 10 for s in sizes)
