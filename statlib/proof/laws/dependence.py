"""How an expression depends on the random symbols, read from the way it is written."""

from collections.abc import Collection, Iterable

from statlib.proof import Expr
from statlib.proof.expr import BINDERS, walk
from statlib.proof.facts import is_random_symbol


def random_symbols(trees: Iterable[Expr]) -> list[Expr]:
    return [tree for tree in walk(trees) if is_random_symbol(tree)]


def is_constant(*trees: Expr) -> bool:
    return not random_symbols(trees)


def is_affine(tree: Expr, sources: Collection[Expr]) -> bool:
    """Whether it is a constant plus constant linear maps of the sources."""
    if tree in sources or is_constant(tree):
        return True
    match tree.op, tree.args:
        case "add" | "sub" | "neg" | "paren" | "transpose" | "grid", parts:
            return all(is_affine(part, sources) for part in parts)
        case "let", (body, *_):
            return is_affine(body, sources)
        case "mul", (a, b) if is_constant(a):
            return is_affine(b, sources)
        case "mul" | "div" | "entry" | "sum", (a, *others):
            return is_constant(*others) and is_affine(a, sources)
    return False


def is_function(tree: Expr, parts: Collection[Expr]) -> bool:
    """Whether everything random in it lies inside one of the parts."""
    if tree in parts or is_constant(tree):
        return True
    if tree.op in BINDERS:  # the sum of y[i] over i is no function of the one entry y[i]
        parts = [part for part in parts if tree.args[1] not in part.free]
    inner = tree.args[:1] if tree.op == "let" else tree.args
    return not is_random_symbol(tree) and all(is_function(arg, parts) for arg in inner)
