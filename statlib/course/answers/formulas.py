"""Ordinary SymPy formulas as JSON trees, compared by their values at many points.

`statlib.proof` decides identities between matrices of any size. This covers the rest of what
homework asks for, such as an integral with sines in it, and never runs SymPy on a student's tree.
A tree is [head, *arguments].
"""

import cmath
import operator
import random
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import mpmath

Tree = list[Any]

MAX_NODES = 5000
POINTS = 16  # of ordinary size, and as many again from 0.001 to 10,000
LANDMARKS = 8
ASSUMPTIONS = ("positive", "negative", "nonnegative", "integer", "real")
CONSTANTS = {
    "Pi": mpmath.pi,
    "Exp1": mpmath.e,
    "ImaginaryUnit": mpmath.j,
    "EulerGamma": mpmath.euler,
}
CONSTANTS |= {"Infinity": mpmath.inf, "NegativeInfinity": -mpmath.inf, "NaN": mpmath.nan}
CONSTANTS |= {"BooleanTrue": True, "BooleanFalse": False}
SAME_NAME = "exp log sin cos tan cot sec csc asin acos atan atan2 sinh cosh tanh asinh acosh atanh"
SAME_NAME += " erf erfc gamma loggamma beta factorial binomial floor sign re im"
FUNCTIONS: dict[str, Callable] = {name: getattr(mpmath, name) for name in SAME_NAME.split()} | {
    "Add": lambda *terms: mpmath.fsum(terms),
    "Mul": lambda *factors: mpmath.fprod(factors),
    "Pow": operator.pow,
    "Abs": abs,
    "Max": max,
    "Min": min,
    "ceiling": mpmath.ceil,
    "conjugate": mpmath.conj,
    "StrictLessThan": operator.lt,
    "LessThan": operator.le,
    "StrictGreaterThan": operator.gt,
    "GreaterThan": operator.ge,
    "And": lambda *conditions: all(conditions),
    "Or": lambda *conditions: any(conditions),
}
PIECES = ("Piecewise", "ExprCondPair")
SIGN_MATTERS = {"Abs", "Max", "Min", "sign", "Piecewise"}


def to_tree(expression: Any) -> Tree:
    """Raises NotImplementedError for what is not listed above, such as an unevaluated integral."""
    head = type(expression).__name__
    if getattr(expression, "is_Matrix", False) and hasattr(expression, "tolist"):
        return ["Matrix", list(map(int, expression.shape)), *map(to_tree, expression)]
    if head in ("Symbol", "Dummy"):
        return [
            "Symbol",
            expression.name,
            [a for a in ASSUMPTIONS if expression.assumptions0.get(a)],
        ]
    if expression.is_Rational:
        return ["Rational", int(expression.p), int(expression.q)]
    if expression.is_Float:
        return ["Float", float(expression)]
    if head not in (*CONSTANTS, *FUNCTIONS, *PIECES, "Equality"):
        raise NotImplementedError(head)
    parts = [to_tree(argument) for argument in expression.args]
    if any(part[0] in ("Equality", "Matrix") for part in parts):
        raise NotImplementedError(head)
    return [head, *parts]


def walk(tree: Tree) -> Iterator[Tree]:
    yield tree
    if tree[0] not in ("Symbol", "Rational", "Float"):
        for child in tree[2:] if tree[0] == "Matrix" else tree[1:]:
            yield from walk(child)


def check_size(tree: Tree) -> Tree:
    if any(count >= MAX_NODES for count, _ in enumerate(walk(tree))):
        raise ValueError(f"A formula may have at most {MAX_NODES} parts.")
    return tree


def to_sympy(tree: Tree, evaluate: bool = True) -> Any:
    import sympy

    head, *arguments = tree
    match tree:
        case ["Symbol", str(name), list(assumptions)]:
            return sympy.Symbol(name, **{a: True for a in ASSUMPTIONS if a in assumptions})
        case ["Rational", int(top), int(bottom)]:
            return sympy.Rational(top, bottom)
        case ["Float", float(number)]:
            return sympy.Float(number)
        case ["Matrix", [int(rows), int(columns)], *entries]:
            return sympy.Matrix(rows, columns, [to_sympy(entry, evaluate) for entry in entries])
        case ["ExprCondPair", value, condition]:
            return to_sympy(value, evaluate), to_sympy(condition, evaluate)
    if head in CONSTANTS:
        return getattr(sympy.S, head.removeprefix("Boolean").lower() if "Boolean" in head else head)
    if head not in (*FUNCTIONS, "Piecewise", "Equality"):
        raise ValueError("This is not a formula.")
    return getattr(sympy, head)(*(to_sympy(a, evaluate) for a in arguments), evaluate=evaluate)


def value_at(tree: Tree, point: Mapping[str, Any]) -> Any:
    match tree:
        case ["Symbol", name, _]:
            return point[name]
        case ["Rational", int(top), int(bottom)]:
            return mpmath.mpf(top) / bottom
        case ["Float", float(number)]:
            return mpmath.mpf(number)
        case ["Piecewise", *pairs]:
            chosen = (value_at(value, point) for _, value, when in pairs if value_at(when, point))
            return next(chosen, mpmath.nan)
        case [head] if head in CONSTANTS:
            return CONSTANTS[head]
    arguments = [value_at(argument, point) for argument in tree[1:]]
    if any(mpmath.isfinite(a) and abs(a) > 1e300 for a in arguments):  # or 9**9**9**9 never ends
        raise OverflowError
    return FUNCTIONS[tree[0]](*arguments)


def symbols(tree: Tree) -> dict[str, list[str]]:
    return {node[1]: node[2] for node in walk(tree) if node[0] == "Symbol"}


def sample(
    expected: Tree, given: Tree
) -> list[tuple[dict[str, float], list[complex], list[complex]]]:
    """(point, expected entries, given entries) at the points where both are defined and real.

    Symbols are matched by name and obey the teacher's assumptions. One with none is taken to be
    positive, as σ or n would be, unless the teacher's formula turns on signs.
    """
    names = symbols(given) | symbols(expected)
    signs = any(node[0] in SIGN_MATTERS for node in walk(expected))
    rows = []
    with mpmath.workdps(40):
        for point in _points(names, signs, _landmarks(expected, given)):
            rows.append((point, _entries(expected, point), _entries(given, point)))
    # Each condition narrows the points only if enough are left to judge by.
    rows = [row for row in rows if all(map(cmath.isfinite, row[1]))]
    rows = [row for row in rows if _is_real(row[1])] or rows
    shared = [row for row in rows if _is_real(row[2])]
    telling = [row for row in shared if any(row[1])] if any(any(r[1]) for r in rows) else shared
    return shared if len(telling) >= 3 else rows


def _is_real(entries: list[complex]) -> bool:
    return all(cmath.isfinite(v) and abs(v.imag) <= 1e-30 * abs(v) for v in entries)


def _landmarks(*trees: Tree) -> list[float]:
    """The constants in the formulas: a peak or a kink, as of Max(t - 10, 0), is near one."""
    numbers = (n for tree in trees for n in walk(tree) if n[0] in ("Rational", "Float"))
    sizes = dict.fromkeys(float(abs(value_at(number, {}))) for number in numbers)
    return [size for size in sizes if 0 < size < 1e9 and size not in (0.5, 1, 2)][:LANDMARKS]


def _points(
    names: Mapping[str, list[str]], signs: bool, landmarks: list[float]
) -> Iterator[dict[str, float]]:
    chance = random.Random(0)

    def ordinary(turn: int) -> float:
        # Short decimals make a readable counterexample; those below 1 suit probabilities.
        return round(chance.uniform(0.05, 0.95 if turn % 2 else 9), 2 if turn < 8 else 9)

    def value(name: str, size: float, sign: int) -> float:
        assumed = {*names[name]}
        if "integer" in assumed:
            size = round(size) if size > 9 else chance.randint(1, 15)
        either = (signs or "real" in assumed) and not {"positive", "nonnegative"} & assumed
        return -size if "negative" in assumed or either and sign < 0 else size

    def point(turn: int) -> dict[str, float]:
        return {
            name: value(name, ordinary(turn), chance.choice((1, -1)) if turn > 1 else 1)
            for name in sorted(names)
        }

    if not names:
        yield {}
        return
    for turn in range(POINTS):
        yield point(turn)
    # Far from the ordinary sizes, one symbol at a time.
    sizes = [1.07 * 10 ** (7 * step / (POINTS - 1) - 3) for step in range(POINTS)]
    sizes += [size + side * min(0.37, size / 17) for size in landmarks for side in (-1, 1)]
    for name in sorted(names)[:4]:
        for turn, size in enumerate(sizes):
            for signed in {value(name, size, 1), value(name, size, -1)}:
                yield point(turn) | {name: signed}


def _entries(tree: Tree, point: Mapping[str, float]) -> list[complex]:
    exact = {name: mpmath.mpf(value) for name, value in point.items()}
    entries = tree[2:] if tree[0] == "Matrix" else [tree]
    try:
        return [complex(value_at(entry, exact)) for entry in entries]
    except (ArithmeticError, ValueError, TypeError):  # a pole, or outside the domain
        return [complex("nan")] * len(entries)
