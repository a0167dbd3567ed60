"""Which forbidden calls an answer was computed with.

We follow the answer back through the statements that made it, so checking one's work with the
forbidden function costs nothing, while renaming it or wrapping it in a helper does not help.
This reads the code as written: it is a rule of the exercise, not a security barrier.
"""

import ast
from collections.abc import Collection, Iterable

from statlib.course.notebook.cells import statements
from statlib.course.notebook.dataflow import names_bound, names_read

Use = tuple[str, str]  # the forbidden name, and the statement that mentions it


def forbidden_uses(
    answer: str, history: Iterable[str], forbid: Collection[str], others: Collection[str] = ()
) -> list[list[str]]:
    """The uses behind the variable `answer`; `others` are answers that are judged on their own.

    >>> forbidden_uses("b", ["from numpy.linalg import inv as f", "b = f(A) @ y"], ["inv"])
    [['inv', 'from numpy.linalg import inv as f']]
    """
    banned = {name.rpartition(".")[2] for name in forbid}
    uses: dict[str, set[Use]] = {}
    looks_up: dict[str, set[str]] = {}  # a function reads its globals when it is called

    def behind(names: set[str]) -> set[Use]:
        reached: set[str] = set()
        while names := {n for n in names - reached if n == answer or n not in others}:
            reached |= names
            names = {later for name in names for later in looks_up.get(name, ())}
        return {use for name in reached for use in uses.get(name, ())}

    for statement in (s for cell in history for s in statements(cell)):
        if isinstance(statement, ast.Import | ast.ImportFrom):
            for alias in statement.names:
                found = {(alias.name, ast.unparse(statement))} if alias.name in banned else set()
                uses.update(dict.fromkeys(names_bound(alias), found))
            continue
        read = names_read(statement)
        found = {(name, ast.unparse(statement)) for name in _mentions(statement, uses) & banned}
        if isinstance(statement, ast.FunctionDef):
            local = {n.arg for n in ast.walk(statement) if isinstance(n, ast.arg)}
            local |= {name for line in statement.body for name in names_bound(line)}
            uses[statement.name], looks_up[statement.name] = found, read - local
            continue
        found |= behind(read)
        for name in names_bound(statement):
            uses[name] = found
            looks_up.pop(name, None)
    return sorted(map(list, behind({answer})))


def _mentions(statement: ast.stmt, defined: Collection[str]) -> set[str]:
    """Library names in a statement. A function of the student's own may have any name."""
    found = set()
    for node in ast.walk(statement):
        match node:
            case ast.Attribute(attr=name) | ast.alias(name=name):
                found.add(name)
            case ast.Call(func=ast.Name(name)) if name not in defined:
                found.add(name)
    return found
