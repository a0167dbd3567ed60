"""Reading the text of a formula such as ``y ~ x + group``: its terms, and the columns they use."""

import ast
import keyword
import re
import unicodedata
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from formulaic import Formula
from formulaic.errors import DataMismatchWarning, FormulaicError
from formulaic.parser.algos.tokenize import tokenize
from formulaic.parser.types import Token
from formulaic.transforms import TRANSFORMS

from statlib._base import inputs
from statlib._base.checks import refusal, require
from statlib.text import say

FUNCTIONS = {*TRANSFORMS, "factor", "abs", "sqrt", "log1p", "sin", "cos"}
# Full-width signs; and ^, which Python would silently take for exclusive or.
SIGNS = {code: chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)}
SIGNS |= {ord("　"): " ", ord("−"): "-", ord("^"): "**", ord("＾"): "**"}
# Calls that look for missing values, and those that also move or fill them.
GAP_TESTS = re.compile(r"\b(is|not)(nan?|null)\b")
GAP_CALLS = re.compile(
    rf"lag|shift|diff|fillna|[fb]fill|interpolate|nan_to_num|{GAP_TESTS.pattern}"
)


class Part(NamedTuple):
    """One factor of a term: ``a:log(x)`` has two."""

    name: str
    columns: tuple[str, ...]  # those of the data that it uses
    is_column: bool  # a bare column, not an expression
    is_declared: bool  # C(column) or factor(column)
    sources: tuple[str, ...]  # code for the values that it cannot do without


class Parsed(NamedTuple):
    """A formula. Inside `formula`, each column goes by a plain name, its alias."""

    formula: Any  # formulaic's
    aliases: dict[str, str]
    left: list[tuple[Part, ...]]
    right: list[tuple[Part, ...]]  # without the intercept
    intercept: bool


def read(text: str, data: Any) -> Parsed:
    """Parse a formula about a table, or say what is wrong with it.

    >>> [term[0].name for term in read("y ～ wind speed ＋ C(class)", dict.fromkeys(
    ...     ["y", "wind speed", "class"])).right]
    ['wind speed', 'C(class)']
    """
    inputs.require_columns(data, [])
    with explained(text, data):
        parsed = _parse(text, tuple(inputs.column_names(data) or []))
    for y, *_ in parsed.left:
        en, zh = f"{y.name} is on both sides of ~.", f"{y.name} 出现在 ~ 的两边。"
        require(not any(y in term for term in parsed.right), en, zh)
    return parsed


def _aliases(columns: Sequence[Any]) -> dict[str, str]:
    names = [name for name in columns if isinstance(name, str)]
    return {name: name if _is_plain(name) else f"_column{j}_" for j, name in enumerate(names)}


@lru_cache(maxsize=256)
def _parse(text: str, columns: tuple[Any, ...]) -> Parsed:
    aliases = _aliases(columns)
    text = _plain_text(text, aliases)
    tokens = [token.token for token in tokenize(text)]
    if tokens.count("~") != 1 or "|" in tokens or tokens[0] == "~":
        raise SyntaxError(say("write it as 'y ~ x1 + x2'", "请写成 'y ~ x1 + x2' 的形式"))
    for before, token in zip(tokens, tokens[1:], strict=False):
        if token == "**" and before != ")":
            power = restore(f"I({before}**2)", aliases)
            raise SyntaxError(say(f"write a power as {power}", f"乘方请写成 {power}"))
    if len(set(tokens[: tokens.index("~")]) - {"(", ")"}) > 1:  # y - x would stand for y alone
        wrapped = restore(f"I({text.partition('~')[0].strip()})", aliases)
        raise SyntaxError(say(f"write the left side as {wrapped}", f"左边请写成 {wrapped}"))
    for name in (token.token for token in tokenize(text) if token.kind is Token.Kind.NAME):
        if name != "." and name not in aliases.values():  # even one that is only subtracted
            raise SyntaxError(say(f"there is no column {name!r}", f"数据中没有 {name!r} 列"))
    available = {"__formulaic_variables_available__": list(aliases.values())}  # what . stands for
    formula: Any = Formula.from_spec(text, context=available)
    left, right = (
        [tuple(_part(f, aliases) for f in term.factors) for term in side if term != "1"]
        for side in (formula.lhs, formula.rhs)
    )
    return Parsed(formula, aliases, left, right, len(right) < len(formula.rhs))


def _is_plain(name: str) -> bool:
    """Whether Python and formulaic would both take the name for the column."""
    reserved = keyword.iskeyword(name) or name in FUNCTIONS
    return name.isidentifier() and unicodedata.is_normalized("NFKC", name) and not reserved


def _plain_text(text: str, aliases: dict[str, str]) -> str:
    """The text with aliases for names such as PM2.5, and with ordinary signs."""

    def is_expression(name: str) -> bool:  # a column called a-b, log(x) or 2020 needs backticks
        words = re.findall(r"[^\W\d][\w.]*", name)
        is_known = all(word in aliases or word in FUNCTIONS for word in words)
        return not words or (is_known and bool(re.search(r"[^\w .]|^ | $", name)))

    odd = [name for name in aliases if aliases[name] != name and not is_expression(name)]
    any_odd = "|".join(map(re.escape, sorted(odd, key=len, reverse=True))) or "(?!)"
    special = rf"""(`[^`]*`|'[^']*'|"[^"]*"|(?<![\w.])(?:{any_odd})(?![\w(（]|\.\d|=[^=]))"""
    text = re.sub(r"""\bQ\((['"])(.*?)\1\)""", r"`\2`", text)  # patsy's way to quote a name
    pieces = re.split(special, text)
    pieces[::2] = [piece.translate(SIGNS) for piece in pieces[::2]]
    pieces[1::2] = [aliases.get(piece.strip("`"), piece) for piece in pieces[1::2]]
    return "".join(pieces)


def _part(factor: Any, aliases: dict[str, str]) -> Part:
    # formulaic's own `required_variables` misses the x of center(x) and of (x - 1).abs().
    is_code = factor.eval_method.value == "python"
    nodes = list(ast.walk(ast.parse(factor.expr, mode="eval").body)) if is_code else []
    words = {node.id for node in nodes if isinstance(node, ast.Name)} or {factor.expr}
    columns = tuple(name for name, alias in aliases.items() if alias in words)
    for node in nodes:
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add) and _is_logical(node):
            en = "NumPy adds conditions as 'or'; write 1 * (a > b) to count them, or | for 'or'"
            raise SyntaxError(say(en, "条件相加会被当作“或”；计数请写 1 * (a > b)，“或”请写 |"))
    name = restore(factor.expr, aliases)
    match nodes:
        case []:
            return Part(name, columns, bool(columns), False, ())
        case [ast.Call(ast.Name("C" | "factor"), [ast.Name(), *_]), *_]:
            return Part(name, columns, False, True, ())
    inner = set(_sources(nodes[0], aliases)) - {factor.expr}  # formulaic sees the whole's gaps
    return Part(name, columns, False, False, tuple(sorted(inner)))


def _is_logical(node: ast.AST) -> bool:
    if isinstance(node, ast.BinOp):
        return _is_logical(node.left) and _is_logical(node.right)
    return isinstance(node, ast.Compare)


def _sources(node: ast.AST, aliases: dict[str, str]) -> list[str]:
    """The columns in an expression; but lag(x) or x.fillna(0) has gaps of its own, not x's."""
    match node:
        case ast.Call(ast.Attribute(attr="where")) if GAP_TESTS.search(ast.unparse(node)):
            return []  # it chooses what stands in a gap
        case ast.Name(name) if name in aliases.values():
            return [name]
        case ast.Call(ast.Name(name) | ast.Attribute(attr=name)) if GAP_CALLS.fullmatch(name):
            return [ast.unparse(node)]
    return [code for child in ast.iter_child_nodes(node) for code in _sources(child, aliases)]


def restore(text: str, aliases: dict[str, str]) -> str:
    """A term's name with the columns' own names, in backticks where an expression needs them."""
    names = {alias: name for name, alias in aliases.items()}

    def own(match: re.Match[str]) -> str:
        name, before = names.get(match[0], match[0]), text[: match.start()]
        is_inside = before.count("(") > before.count(")")
        return f"`{name}`" if is_inside and not name.isidentifier() else name

    return re.sub(r"_column\d+_", own, text)


@contextmanager
def explained(text: str, data: Any) -> Iterator[None]:
    """Make errors of an unknown level or the log of a negative number, and name the formula."""
    try:
        with warnings.catch_warnings(), np.errstate(divide="raise", invalid="raise"):
            warnings.simplefilter("error", DataMismatchWarning)
            yield
    except DataMismatchWarning as warning:
        levels = "".join(re.findall(r"\{.*\}", str(warning)))
        raise refusal(
            f"The fitted data had no level {levels}.", f"拟合所用的数据中没有水平 {levels}。"
        ) from None
    except (FormulaicError, SyntaxError, TypeError) as error:
        names = inputs.column_names(data) or []
        cause = restore(str(error).splitlines()[0].rstrip("."), _aliases(names))
        raise refusal(
            f"Cannot use the formula {text!r}: {cause}. The columns are {names}; "
            "a name can be put in backticks, as in `a-b`.",
            f"无法使用公式 {text!r}：{cause}。现有的列为 {names}；列名可以写在反引号中，如 `a-b`。",
        ) from None
