"""Is a tiny number a result, or the rounding error of a zero? Its size cannot say; its code can.

Rounding error is what is left when large numbers cancel. Nothing cancels in a tail area, a
density, or a product of them.
"""

import ast
import re
from collections.abc import Iterable, Mapping

from statlib.course.notebook.cells import called_name, nodes
from statlib.course.notebook.dataflow import names_bound

PROBABILITY, RESULT, CANCELS = "probability", "result", "cancels"
EXACT = (PROBABILITY, RESULT)
TAILS = re.compile(r"sf|cdf|erfc|p_?val(ue)?s?")
PRODUCTS = ("pdf", "pmf", "exp", "prod")
CANCELLING = ("sum", "mean", "dot", "norm", "trace", "det", "eigvals", "eigvalsh", "svd")
UNCHANGING = ("float", "abs", "min", "max", "sqrt", "array", "asarray", "item", "to_numpy")


def origin(name: str, cells: Iterable[str]) -> str:
    """What the code of a variable shows: PROBABILITY, another RESULT, CANCELS, or nothing.

    >>> [origin(name, ["a = 2 * t.sf(x - m); b = a - 1; c = f(x)"]) for name in "abc"]
    ['probability', 'cancels', '']
    """
    known: dict[str, str] = {}
    for cell in cells:
        steps = (n for n in nodes(cell) if isinstance(n, ast.Assign | ast.AugAssign | ast.Return))
        functions = [n for n in nodes(cell) if isinstance(n, ast.FunctionDef)]
        for step in sorted(steps, key=lambda n: (n.lineno, n.col_offset)):
            if isinstance(step, ast.Return):
                around = [f.name for f in functions if step in ast.walk(f)]
                known |= dict.fromkeys(around[-1:], _of(step.value, known))
            elif isinstance(step, ast.AugAssign):
                updated = ast.BinOp(step.target, step.op, step.value)
                known |= dict.fromkeys(names_bound(step), _of(updated, known))
            else:
                known |= dict.fromkeys(names_bound(step), _of(step.value, known))
    return known.get(name, "")


def _of(node: ast.expr | None, known: Mapping[str, str]) -> str:
    def of(*parts: ast.expr) -> str:
        found = {_of(part, known) for part in parts}
        return next((kind for kind in (CANCELS, *EXACT) if kind in found), "")

    match node:
        case ast.Name(name):
            return known.get(name, "")
        case ast.Constant(float(number)):
            return RESULT if 0 < number < 1e-9 else ""
        case ast.Attribute(_, word) | ast.Subscript(_, ast.Constant(str(word))) if TAILS.fullmatch(
            word
        ):
            return PROBABILITY
        case ast.Subscript(inner) | ast.UnaryOp(_, inner) | ast.Attribute(inner, "iloc" | "loc"):
            return of(inner)
        case ast.BinOp(ast.Constant(1), ast.Sub(), tail):
            return PROBABILITY if of(tail) in EXACT else ""
        case ast.BinOp(_, ast.Sub() | ast.MatMult()):
            return CANCELS
        case ast.BinOp(base, ast.Pow(), power):
            small = isinstance(power, ast.Constant) and power.value in (0.5, 2, 3, 4)
            return of(base) if small else RESULT
        case ast.BinOp(left, ast.Mult(), right):
            return of(left, right)
        case ast.BinOp(left, ast.Div(), _):
            return of(left)
        case ast.BinOp(left, ast.Add(), right):
            return of(left, right) if of(left) in EXACT and of(right) in EXACT else CANCELS
        case ast.List(items) | ast.Tuple(items):
            return of(*items) if len({of(item) for item in items}) == 1 else ""
        case ast.Call(function, arguments):
            word = called_name(node)
            inside = of(*arguments, *([function.value] if hasattr(function, "value") else []))
            if word in CANCELLING or word == "prod" and inside == CANCELS:
                return CANCELS
            if TAILS.fullmatch(word) or word in PRODUCTS:
                return RESULT if word in PRODUCTS else PROBABILITY
            return inside if word in UNCHANGING else of(function)
    return ""
