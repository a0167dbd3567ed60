"""Which variables a statement reads and sets, and so what each answer is computed from."""

import ast
from collections.abc import Sequence
from functools import lru_cache

from statlib.course.notebook.cells import question_calls, statements


def names_read(node: ast.AST) -> set[str]:
    """The variables that a statement uses, such as `x` in `x += 1`."""
    inside = list(ast.walk(node))
    updated = [n.target for n in inside if isinstance(n, ast.AugAssign)]
    names = (n for n in inside if isinstance(n, ast.Name))
    return {n.id for n in names if isinstance(n.ctx, ast.Load) or n in updated}


def names_bound(node: ast.AST) -> set[str]:
    """The variables that a statement sets or fills in, such as `x` in `x[0] = 1`."""
    match node:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name) | ast.Name(name, ast.Store()):
            return {name}
        case ast.alias(name, alias):
            return {alias or name.partition(".")[0]}
        case ast.Subscript(ast.Name(name), _, ast.Store()):
            return {name}
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), "append" | "extend" | "update"))):
            return {name}
        case ast.comprehension() | ast.Lambda():
            return set()
    return {name for child in ast.iter_child_nodes(node) for name in names_bound(child)}


def builds_on(cells: Sequence[str]) -> dict[str, set[str]]:
    """For each question, the variables that its solution depends on.

    >>> builds_on(["a = 1", "b = a + 1; c = 2 * b; hw.question('c')"])["c"] == {"a", "b"}
    True
    """
    return _builds_on(tuple(cells))


@lru_cache(maxsize=32)
def _builds_on(cells: tuple[str, ...]) -> dict[str, set[str]]:
    return {
        name: sources_of(cells[:count]).get(name, set()) - {name}
        for count, cell in enumerate(cells, 1)
        for name, _ in question_calls(cell)
    }


def sources_of(cells: Sequence[str]) -> dict[str, set[str]]:
    """For each variable, those that its last value was computed from."""
    behind: dict[str, set[str]] = {}
    for statement in (statement for cell in cells for statement in statements(cell)):
        read = names_read(statement)
        read |= {source for name in read for source in behind.get(name, ())}
        behind |= dict.fromkeys(names_bound(statement), read)
    return behind
