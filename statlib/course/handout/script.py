"""The code that students receive: the cells, their starter lines, and asides that never run."""

import ast
import re
import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from statlib.course.handout.passages import Passage, passages, starter_lines, starter_passages
from statlib.course.notebook.cells import Notebook, calls, keyword, segment, source_of, statements
from statlib.course.notebook.dataflow import names_read
from statlib.course.notebook.markers import secret_lines, visibility
from statlib.course.notebook.placeholders import PLACEHOLDER

LIBRARIES = {"math", "statistics", "numpy", "scipy", "pandas", "statsmodels", "sympy", "statlib"}
INLINE = re.compile(r"`(\w+ *=[^`]*\([^`]*)`")
PREFIX = re.compile(  # a doctest's prompt, or a label such as "old way:"
    r"^#*(?: *(?:>>>|\.\.\.) | *(?!(?:if|elif|else|for|while|try|except)\b)[\w ]+[:：] *(?=.*\())?"
)
LONGEST = 25  # lines of one statement in a comment or in prose


class Block(NamedTuple):
    cell: int  # its index among all the cells
    code: str  # with each statement on the line that it has in the cell
    role: Literal["cell", "starter", "aside", "module", "prompt", "remark"] = "aside"
    line: int = 0  # of a prompt or a remark, which are text; for a module, that of files=
    file: str = ""  # of a module


def script_of(notebook: Notebook, files: Mapping[str, bytes]) -> list[Block]:
    """Each code cell, after the code in its comments, in the prose above it or in its files."""
    lines = list(passages(notebook))
    written = [line for line in [*lines, *starter_passages(notebook)] if line.kind != "code"]
    modules = {
        f: data.decode("utf-8-sig", "replace") for f, data in files.items() if f[-3:] == ".py"
    }
    script = [
        Block(p.cell, p.text, "prompt" if p.kind == "prose" else "remark", p.line)
        for p in written
        if re.search(r"\d", p.text)
    ]
    for index, cell in enumerate(notebook["cells"]):
        source = source_of(cell)
        script.append(Block(index, code_in({p.line: p.text for p in written if p.cell == index})))
        if cell["cell_type"] == "code":
            for call in calls(source, "Assignment"):
                if listed := keyword(call, "files"):
                    script += [
                        Block(index, modules[f], "module", listed.end_lineno or 0, f)
                        for f in modules
                    ]
            script += [Block(index, code) for code in _unreached(source)]
            shown = [line for line in lines if line.cell == index and line.kind != "hint"]
            script += [Block(index, code) for code in _in_stubs(source, shown)]
            script += [
                Block(index, "\n" * (p.line - 1) + f"print({found['expression']})")
                for p in lines
                if p.cell == index and p.kind == "code"
                for found in PLACEHOLDER.finditer(p.text)
            ]
            script += [Block(index, _untouched(source), "starter"), Block(index, source, "cell")]
    return [block for block in script if block.code.strip()]


def _untouched(source: str) -> str:
    """A cell that has starter lines, as students first run it."""
    given, secret = starter_lines(source), secret_lines(source)
    rows = enumerate(source.split("\n") if given else [], 1)
    return "\n".join(given.get(number, "" if number in secret else row) for number, row in rows)


def code_in(lines: Mapping[int, str]) -> str:
    """Those of the numbered lines that are Python."""
    rows = [""] * max(lines, default=0)
    for number, line in lines.items():
        inline = "; ".join(INLINE.findall(line))
        rows[number - 1] = inline or PREFIX.sub("", line).partition("\n")[0]
    code: list[str] = []
    while (start := len(code)) < len(rows):
        ends = range(min(start + LONGEST, len(rows)), start, -1)
        runs = (textwrap.dedent("\n".join(rows[start:end])) for end in ends)
        code += next(filter(statements, runs), "").split("\n")
    return "\n".join(code)


def _unreached(source: str) -> Iterator[str]:
    """The public statements of a cell that may hold code which never runs."""
    for node in (node for node, public in visibility(source) if public):
        above = "\n" * (node.lineno - 1)
        match node:
            case ast.If() | ast.Try() | ast.FunctionDef():
                yield above + segment(source, node)
            case ast.Expr(ast.Constant(str(text))):
                yield above + code_in(dict(enumerate(text.split("\n"), 1)))


def _in_stubs(source: str, lines: Sequence[Passage]) -> Iterator[str]:
    """A blank function with its comments as its body, or the formula that ends one of its lines."""
    for node, public in visibility(source):
        if isinstance(node, ast.FunctionDef) and not public:
            parameters = ", ".join(a.arg for a in node.args.args)
            inside = [p for p in lines if node.lineno < p.line <= (node.end_lineno or 0)]
            body = code_in({p.line - node.lineno: p.text for p in inside if p.kind == "comment"})
            yield "\n" * (node.lineno - 1) + f"def _({parameters}):\n{textwrap.indent(body, ' ')}"
            head = f"_ = lambda {parameters}: "
            for line in inside:
                words = re.split(r"[\s`：]+", line.text.replace("^", "**").strip("\"'.。 "))
                ends = (head + " ".join(words[start:]) for start in range(len(words)))
                yield "\n" * (line.line - 1) + next(filter(statements, ends), "")


def imported_module(node: ast.stmt) -> str | None:
    match node:
        case ast.Import([ast.alias(module)]) | ast.ImportFrom(str(module)):
            return module.partition(".")[0]
    return None


def imports_library(node: ast.stmt) -> bool:
    return imported_module(node) in LIBRARIES


def calculations(body: Iterable[ast.AST]) -> Iterator[ast.stmt]:
    """The statements that are safe to try: none with a path to write or delete."""
    for node in body:
        match node:
            case ast.If() | ast.Try() | ast.ExceptHandler():
                yield from calculations(ast.iter_child_nodes(node))
            case ast.FunctionDef(args=ast.arguments(args=parameters)):
                yield from [node] if not _has_text(node) else []
                own = {parameter.arg for parameter in parameters}
                for inner in node.body:
                    yield from calculations(_free_of(own, inner))
            case ast.Expr(ast.Call(ast.Attribute(ast.Name()), args, keywords)) if args or keywords:
                # There are no axes to draw on, but what would be drawn can be worked out.
                given = [*args, *(argument.value for argument in keywords)]
                given += [n.value for n in ast.walk(node) if isinstance(n, ast.FormattedValue)]
                drawn = "; ".join(f"_ = [{ast.unparse(argument)}]" for argument in given)
                yield from calculations(statements("\n" * (node.lineno - 1) + drawn))
                yield from [node] if not _has_text(node) else []
            case ast.Return(ast.expr() as value):
                yield from calculations([ast.copy_location(ast.Expr(value), node)])
            case ast.Assign() | ast.AugAssign() | ast.For() | ast.Expr():
                if not _has_text(node):
                    yield node
            case ast.stmt() if imports_library(node):
                yield node


def _free_of(parameters: set[str], node: ast.AST) -> Iterator[ast.stmt]:
    """A statement, or else the largest parts of it, that can be worked out with no arguments."""
    free = not names_read(node) & parameters
    if free and isinstance(node, ast.stmt):
        yield node
    elif free and isinstance(node, ast.Call | ast.BinOp | ast.Attribute):
        yield ast.copy_location(ast.Assign([ast.Name("_", ast.Store())], node), node)
    else:
        for child in ast.iter_child_nodes(node):
            yield from _free_of(parameters, child)


def _has_text(node: ast.AST) -> bool:
    """Whether it has a string that could be a path: not a word, a label or one that is printed."""
    match node:
        case ast.Constant(value):
            return isinstance(value, str | bytes) and not str(value).isidentifier()
        case ast.Expr(ast.Constant()):
            return False
        case ast.Subscript(value, ast.Constant()):
            return _has_text(value)
        case ast.Call(ast.Name("print"), shown):
            parts = [part for argument in shown for part in ast.walk(argument)]
            return any(_has_text(part) for part in parts if isinstance(part, ast.Call))
    return any(map(_has_text, ast.iter_child_nodes(node)))
