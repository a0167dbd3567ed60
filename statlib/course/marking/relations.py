"""Equations and inequalities as answers. A tree is [head, left, right]."""

from typing import Any

import numpy as np

from statlib.course.answers import formulas
from statlib.course.answers.formulas import Tree
from statlib.course.marking.faults import Fault, unproved
from statlib.text import say

REVERSED = {"GreaterThan": "LessThan", "StrictGreaterThan": "StrictLessThan"}
RELATIONS = ("Equality", *REVERSED, *REVERSED.values())


def solved_side(tree: Tree) -> Tree:
    """The formula of an equation such as Eq(x, formula); any other tree as it is."""
    solved = _solved(tree)
    return solved[1] if solved else tree


def _solved(tree: Tree) -> tuple[str, Tree] | None:
    for one, other in (tree[1:], tree[:0:-1]) if tree[0] == "Equality" else ():
        if one[0] == "Symbol" and one[1] not in formulas.symbols(other):
            return one[1], other
    return None


def _gap(tree: Tree) -> Tree:
    left, right = tree[:0:-1] if tree[0] in REVERSED else tree[1:]
    return ["Add", left, ["Mul", ["Rational", -1, 1], right]]


def _at(tree: Any, name: str, value: Tree) -> Any:
    if not isinstance(tree, list):
        return tree
    return value if tree[:2] == ["Symbol", name] else [_at(part, name, value) for part in tree]


def _values(first: Tree, second: Tree) -> np.ndarray:
    return np.array([row[1] + row[2] for row in formulas.sample(first, second)]).reshape(-1, 2).T


@np.errstate(all="ignore")
def compare_relations(expected: Tree, given: Tree, rtol: float) -> Fault | None:
    """Moving terms, swapping sides and scaling change nothing. The teacher decides harder cases."""
    wrong = Fault("value", say("This is not equivalent to the answer.", "这与正确答案不等价。"))
    if REVERSED.get(expected[0], expected[0]) != REVERSED.get(given[0], given[0]):
        if given[0] in RELATIONS and expected[0] in RELATIONS:
            return wrong
        return Fault(
            "type",
            say("Expected an equation or inequality.", "答案应是方程或不等式。")
            if expected[0] in RELATIONS
            else say("Expected a formula, not a relation.", "答案应是表达式，而不是方程或不等式。"),
        )
    want, got = _values(_gap(expected), _gap(given))
    ratios = (got / want)[want != 0]
    equation = expected[0] == "Equality"
    if ratios.size and np.allclose(ratios, ratios[0], rtol, 0) and ratios[0] != 0:
        return None if equation or ratios[0].real > 0 else wrong
    if not equation and (want.real * got.real < 0).any():
        return wrong
    for one, other in ((expected, given), (given, expected)):
        if solved := _solved(one):
            left, right = _values(*(_at(side, *solved) for side in other[1:]))
            if (np.abs(left - right) > 1e-9 + rtol * np.abs(left)).any():
                return wrong
    return unproved(
        say(
            "This is written in another form, and could not be checked automatically.",
            "写法与参考答案不同，无法自动判定。",
        )
    )
