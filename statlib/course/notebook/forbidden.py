"""Lines that may break a question's `forbid`. Whether they do is for the teacher to say."""

import ast
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from statlib.course.notebook.cells import called_name, statements
from statlib.course.notebook.markers import split
from statlib.course.notebook.work import Line, Work, is_import, is_question

BY_NAME = ("agg", "aggregate", "apply", "transform", "getattr")  # they call what a string names
READY_MADE = ("statsmodels", "sklearn")  # they offer the same methods under other names


class Use(NamedTuple):
    word: str  # the function
    text: str  # the line that mentions it
    checks: bool  # the line is an `assert` or a `print`


def handout_uses(teacher: Sequence[str], forbid: Collection[str]) -> list[list[str]]:
    """The uses outside the solution blocks, as in preparing the data."""
    nodes = [node for cell in teacher for node in _public(cell)]
    return [[use.word, use.text] for use in _uses(nodes, nodes, forbid, READY_MADE)]


@lru_cache(maxsize=1024)
def _public(cell: str) -> list[ast.stmt]:
    pieces = [_filled(piece.text) if piece.secret else piece.text for piece in split(cell)]
    return [node for node in statements("\n".join(pieces)) if not is_question(node)]


def _filled(block: str) -> str:
    return block[: len(block) - len(block.lstrip())] + "pass"


def forbidden_uses(work: Work, name: str, forbid: Collection[str], given: set[str]) -> list[Use]:
    """The uses in a question's exercise, and in what its lines name from elsewhere.

    `given` are the other answers that it may build on, which are judged on their own.

    >>> work = Work(["from numpy.linalg import inv as f", "b = f(A) @ y"], [], [])
    >>> forbidden_uses(work, "b", ["inv"], set())
    [Use(word='inv', text='b = f(A) @ y', checks=False)]
    """
    here, behind = work.exercise(name), work.behind(name, frozenset(given))
    others = [other for other in work.exercises if other != name and work.exercise(other) & here]
    theirs = {id(line.node) for other in others for line in work.behind(other)}
    lines = [line for line in behind if line.cell in here or _defines(line)]
    lines += [x for x in work.before_answer(name) if x.cell in here and id(x.node) not in theirs]
    # A helper may be called as `tools.fit(...)`, from a file of the student's own.
    modules = {alias for line in work.lines if is_import(line.node) for alias in line.sets}
    called = {
        node.attr
        for line in lines
        for node in ast.walk(line.node)
        if isinstance(node, ast.Attribute) and getattr(node.value, "id", "") in modules
    }
    files = {i for i, source in enumerate(work.code) if source.startswith("%%writefile")}
    helpers = called & {word for line in work.lines if line.cell in files for word in line.sets}
    lines += [line for word in sorted(helpers) for line in work.behind(word) if line.cell in files]
    foreign = [library for library in READY_MADE if library not in "".join(work.teacher)]
    nodes = [line.node for line in work.lines]
    return list(dict.fromkeys(_uses([line.node for line in lines], nodes, forbid, foreign)))


def _defines(line: Line) -> bool:
    """Filling in one column of a table does not make every use of that table suspect."""
    targets = getattr(line.node, "targets", [])
    return not any(isinstance(target, ast.Subscript | ast.Attribute) for target in targets)


def _uses(
    nodes: list[ast.stmt], whole: list[ast.stmt], forbid: Collection[str], foreign: Collection[str]
) -> Iterator[Use]:
    """`whole` is the notebook, whose imports and definitions say what a name stands for."""
    banned = {folded(word.rpartition(".")[2]) for word in forbid}
    imported: dict[str, list[str]] = {}
    defined = set()
    for part, _ in (found for node in whole for found in _parts(node)):
        match part:
            case ast.Import(aliases) | ast.ImportFrom(_, aliases):
                module = getattr(part, "module", None)
                for alias in aliases:
                    path = (f"{module}.{alias.name}" if module else alias.name).split(".")
                    imported[alias.asname or alias.name.partition(".")[0]] = path
            case ast.FunctionDef(word) | ast.ClassDef(word) | ast.arg(word):
                defined.add(word)
            case ast.Name(word, ast.Store()):
                defined.add(word)

    def words(part: ast.AST) -> list[str]:
        match part:
            case ast.Attribute(attr=word):
                return [word]
            case ast.Name(word, ast.Load()) if word in imported:
                return [imported[word][0], imported[word][-1]]
            case ast.Call(ast.Name(word)) if word not in defined and word not in BY_NAME:
                return [word]
            case ast.Call() if called_name(part) in BY_NAME:
                inside = (n for given in (*part.args, *part.keywords) for n in ast.walk(given))
                return [str(n.value) for n in inside if isinstance(n, ast.Constant)]
        return []

    for part, line in (found for node in nodes for found in _parts(node)):
        for word in words(part):
            if folded(word) in banned or word in foreign:
                text = ast.unparse(line).partition("\n")[0]
                yield Use(word, text, text.startswith(("assert ", "print(")) and ":=" not in text)


@lru_cache(maxsize=4096)
def _parts(statement: ast.stmt) -> list[tuple[ast.AST, ast.stmt]]:
    """Each node, with the innermost statement that holds it."""
    lines = [node for node in ast.walk(statement) if isinstance(node, ast.stmt)]  # outermost first
    return list({part: line for line in lines for part in ast.walk(line)}.items())


def folded(word: str) -> str:
    """Who forbids `ols` means `OLS` too, and who forbids `t_test` means `ttest`."""
    return word.casefold().replace("_", "")
