"""Expressions and chains as plain JSON, for sending out of a student's process.

A tree is ``[operation, data, argument, ...]``. Reading one evaluates no text: it accepts only
the operations below, within the limits below, and checks every shape again.
"""

import re
from typing import Any

import sympy

from statlib.proof import facts
from statlib.proof.bridge import CALLS, COUNTING
from statlib.proof.derivation import Chain, chain
from statlib.proof.expr import BINDERS, VARIABLES, Expr, Fact, as_expr, node, relation
from statlib.proof.shapes import FLAGS, SIGNS
from statlib.text import say

MOST_NODES, DEEPEST, MOST_STEPS, MOST_DIGITS, LONGEST_REASON = 20_000, 60, 50, 60, 500

_NAME = re.compile(r"[\w \\{}^'#*,.()+\-~|]{1,80}")
_ARITIES = {
    range(1): "number pi symbol sequence",
    range(1, 2): "index eye ones neg transpose inverse trace det norm log exp sqrt abs paren E Var",
    range(2, 3): "matrix zeros unit add sub mul div pow max min",
    range(3, 4): "diag diff",
    range(4, 5): "sum product",
    range(1, 3): "Cov call",
    range(2, 4): "entry",
    range(1, 6): "item let",
    range(1, 145): "grid",
}
_ARITY = {op: counts for counts, ops in _ARITIES.items() for op in ops.split()}
_WITH_DATA = ("number", "symbol", "matrix", "sequence", "item", "index", "let", "grid", "call")
_PROPERTIES = "full_rank invertible symmetric idempotent orthonormal positive_definite "
_PROPERTIES += "positive_semidefinite uncorrelated equicorrelated"


def as_chain(answer: Any) -> Chain:
    """A chain as it is, or a list of expressions as a chain of equalities."""
    if isinstance(answer, Chain):
        return answer
    if not isinstance(answer, list | tuple) or not answer:
        raise ValueError(
            say(
                "Give the steps as chain(start).eq(...).eq(end), or as a list of expressions.",
                "请用 chain(起点).eq(...).eq(终点) 或表达式的列表写出各步。",
            )
        )
    result = chain(answer[0])
    for value in answer[1:]:
        result = result.eq(value)
    return result


def to_json(value: Any) -> Any:
    """Plain lists, dicts, strings and whole numbers for an expression or a chain."""
    budget = _Budget()

    def written(tree: Expr, depth: int = 0) -> list[Any]:
        budget.spend(depth)
        data = tree.data
        if tree.op == "number":
            _require(max(abs(data.p), data.q) < 10**MOST_DIGITS)
            data = [str(data.p), str(data.q)]  # JavaScript would round a large integer
        elif isinstance(data, tuple):
            data = [data[0], list(data[1]) if isinstance(data[1], tuple) else data[1]]
        return [tree.op, data, *(written(arg, depth + 1) for arg in tree.args)]

    try:
        if not isinstance(value, Chain | list | tuple):
            return written(as_expr(value))
        value = as_chain(value)
    except RecursionError:
        raise ValueError(_too_big()) from None
    return {
        "start": written(value.start),
        "steps": [
            [step.claim.kind, written(step.claim.args[1]), str(step.reason)[:LONGEST_REASON]]
            for step in value.steps
        ],
        "given": [[fact.kind, *map(written, fact.args)] for fact in value.given],
    }


def from_json(data: Any) -> Any:
    """The `Expr` or unchecked `Chain` that `to_json` wrote. Raises ValueError on anything else."""
    budget = _Budget()
    if not isinstance(data, dict):
        return _tree(data, budget, 0)
    steps, given = data.get("steps"), data.get("given")
    if not isinstance(steps, list) or not isinstance(given, list):
        raise _malformed()
    _require(max(len(steps), len(given)) <= MOST_STEPS)
    result = Chain(_tree(data.get("start"), budget, 0), (), tuple(_fact(f, budget) for f in given))
    for step in steps:
        match step:
            case ["=" | "<" | "<=" | ">" | ">=" as kind, tree, str(reason)]:
                result = result.then(kind, _tree(tree, budget, 0), reason[:LONGEST_REASON])
            case _:
                raise _malformed()
    return result


class _Budget:
    nodes = 0

    def spend(self, depth: int) -> None:
        self.nodes += 1
        _require(self.nodes <= MOST_NODES and depth <= DEEPEST)


def _too_big() -> str:
    return say(
        f"This is too long to check. The limits are {MOST_STEPS} steps, {MOST_NODES} symbols and "
        f"operations in all, {DEEPEST} levels of nesting and {MOST_DIGITS} digits in a number.",
        f"内容太长，无法检验。最多 {MOST_STEPS} 步、共 {MOST_NODES} 个符号和运算、"
        f"{DEEPEST} 层嵌套，每个数最多 {MOST_DIGITS} 位。",
    )


def _require(within_limits: bool) -> None:
    if not within_limits:
        raise ValueError(_too_big())


def _malformed() -> ValueError:
    return ValueError(say("This is not an expression that can be read.", "无法读取这个表达式。"))


def _fact(data: Any, budget: _Budget) -> Fact:
    match data:
        case [str(kind), left, right] if kind in facts.RELATIONS:
            return relation(_tree(left, budget, 0), kind, _tree(right, budget, 0))
        case [str(kind), *args] if kind in _PROPERTIES.split():
            trees = tuple(_tree(arg, budget, 0) for arg in args)
            if kind == "uncorrelated":
                return Fact(kind, trees)  # examined when it is used
            if len(args) == 1 + (kind == "equicorrelated"):
                return getattr(facts, kind)(*trees)
    raise _malformed()


def _tree(data: Any, budget: _Budget, depth: int) -> Expr:
    budget.spend(depth)
    match data:
        case [str(op), content, *rest] if len(rest) in _ARITY.get(op, ()):
            content = _content(op, content, len(rest))
            args = [_tree(arg, budget, depth + 1) for arg in rest]
            if op not in BINDERS or _can_bind(op, args):
                return node(op, *args, data=content)
    raise _malformed()


def _can_bind(op: str, args: list[Expr]) -> bool:
    if op == "diag":
        return args[1].op == "index" and args[1].args[0] == args[2]
    return args[1].op in VARIABLES and args[1].op != ("index" if op == "diff" else "matrix")


def _content(op: str, content: Any, arguments: int) -> Any:
    match op, content:
        case "number", [str(p), str(q)] if re.fullmatch(r"[0-9]+/[1-9][0-9]*", f"{p}/{q}"):
            _require(max(len(p), len(q)) <= MOST_DIGITS)
            return sympy.Rational(int(p), int(q))
        case "symbol" | "matrix" | "sequence" | "item", [str(name), list(flags)]:
            known = all(flag in FLAGS for flag in flags) and sum(f in SIGNS for f in flags) <= 1
            if known and _NAME.fullmatch(name):
                return name, tuple(flag for flag in FLAGS if flag in flags)
        case "index", str(name) if _NAME.fullmatch(name):
            return name
        case "let", [str(name), "call" | "subscript" as style] if _NAME.fullmatch(name):
            return name, style
        case "grid", int(columns) if columns > 0 and arguments % columns == 0:
            return int(columns)
        case "call", str(name) if name in CALLS + COUNTING:
            if arguments == 1 + (name == "binomial"):
                return name
        case _, None if op not in _WITH_DATA:
            return None
    raise _malformed()
