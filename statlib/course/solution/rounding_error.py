"""Is a small number a result, or the rounding error of a zero? Its behaviour tells.

The solution is run again with every intermediate result rounded to 48 bits in place of 53. A
result barely moves, however small it is. Rounding error moves by as much as its own size.
"""

import ast
from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from functools import lru_cache
from typing import Any

import numpy as np

from statlib.course.answers.capture import capture
from statlib.course.answers.records import Key, Question, Solution, Value
from statlib.course.answers.values import as_array, leaves
from statlib.course.marking.tolerance import TINY
from statlib.course.notebook.cells import parse
from statlib.course.solution.recorder import Recorder, active

MAX_ROUNDINGS = 20_000  # in a cell; after that, a loop that waits for full precision can end


def measure_noise(
    solution: Solution,
    cells: Sequence[str],
    run: Callable[[str], None],
    namespace: Mapping[str, Any],
) -> None:
    """Give the small expected values their "noise". Most solutions have none, and are not rerun."""
    scale = max(map(_largest, namespace.values()), default=0)
    small = TINY + 1e-8 * scale + 1e-13 * scale**2  # more than sums, and sums of products, leave
    keys = {
        name: key
        for name, key in solution["keys"].items()
        if key["atol"] is None and key["se"] is None and "check" not in key
        if any(_is_suspect(leaf, small) for leaf in _numeric(key["expected"]))
    }
    with _Rerun(solution, keys) as again:
        for cell in cells:
            if again.answers.keys() == keys.keys():
                break
            again.roundings = 0
            try:
                run(_coarsened(cell))
            except Exception:  # what is left unmeasured goes to the teacher when it matters
                break
    for name, answer in again.answers.items():
        for leaf, other in zip(_numeric(keys[name]["expected"]), _numeric(answer), strict=False):
            first, second = as_array(leaf), as_array(other)
            if first.shape == second.shape and _is_suspect(leaf, small):
                with np.errstate(all="ignore"):
                    moved = np.abs(second - first)
                # A value that was merely rounded itself has shown nothing.
                telling = (moved > 2.0**-48 * np.abs(first)) & (moved < 1000 * small)
                leaf["noise"] = (
                    np.where(telling & (np.abs(first) < small), moved, 0).ravel().tolist()
                )


def _numeric(value: Value) -> list[Value]:
    return [leaf for leaf in leaves(value) if leaf["type"] in ("number", "array")]


def _is_suspect(leaf: Value, small: float) -> bool:
    size = np.abs(as_array(leaf))
    return bool(((size < small) & (size != np.round(size))).any() or not size.any())


def _largest(value: Any) -> float:
    """The size of the numbers in a variable that holds data."""
    if type(value).__name__ == "DataFrame":
        value = value.select_dtypes("number").to_numpy(float, na_value=np.nan)
    elif type(value).__name__ == "Series":
        value = value.to_numpy()
    if not (type(value) is np.ndarray and value.dtype.kind in "if"):
        return 0
    size = np.abs(value.flat[:10_000])
    return float(size[size < 1e100].max(initial=0))


def coarse(value: Any) -> Any:
    """Floats rounded to 48 bits. Equal numbers stay equal, and whole ones whole.

    >>> coarse(0.1) == 0.1, coarse(coarse(0.1)) == coarse(0.1), coarse(3.0)
    (False, True, 3.0)
    """
    kind = type(value).__name__
    if kind == "DataFrame":
        rounded = value.apply(coarse)
        return value if rounded.equals(value) else rounded
    if not (isinstance(value, float) or kind in ("ndarray", "Series") and value.dtype == float):
        return value
    if np.any(np.abs(value) > 1e300):
        return value
    spread = 33 * value  # Veltkamp's splitting, which drops five bits
    rounded = spread - (spread - value)
    # An array that needs no rounding may be a view that the solution writes through.
    return value if np.array_equal(rounded, value, equal_nan=True) else rounded


def _coarsened(cell: str) -> str:
    hook = f"__import__('sys').modules[{active.__module__!r}].active().coarse"
    return filtered(cell, "_coarse", hook)


@lru_cache(maxsize=256)
def filtered(cell: str, name: str, hook: str) -> str:
    """The cell, with each intermediate result passed through the function `hook`, as `name`."""
    return f"{name} = {hook}\n{ast.unparse(_Filtering(name).visit(deepcopy(parse(cell))))}"


class _Filtering(ast.NodeTransformer):
    def __init__(self, name: str) -> None:
        self.name = name

    def visit(self, node: ast.AST) -> ast.AST:
        node = self.generic_visit(node)
        match node:
            case (
                ast.Call()
                | ast.BinOp()
                | ast.Constant(float())
                | ast.Attribute(ctx=ast.Load())
                | ast.Subscript(ctx=ast.Load())
            ):
                return ast.Call(ast.Name(self.name, ast.Load()), [node], [])
        return node


class _Rerun(Recorder):
    def __init__(self, solution: Solution, keys: Mapping[str, Key]) -> None:
        super().__init__(solution)
        self.keys, self.roundings = keys, 0
        self.answers: dict[str, Value] = {}

    def declare(self, name: str, variants: bool, files: list[str], student: str | None) -> None: ...

    def coarse(self, value: Any) -> Any:
        self.roundings += 1
        return coarse(value) if self.roundings < MAX_ROUNDINGS else value

    def question(self, question: Question, namespace: Mapping[str, Any]) -> None:
        if key := self.keys.get(question.name):
            value = namespace.get(question.name)
            self.answers[question.name] = capture(value, key["kind"], key["inputs"])
