"""Statements that the checker will not judge, because they are unclear or far too long."""

import re
from collections.abc import Hashable, Iterable, Sequence

from statlib.proof import facts
from statlib.proof.errors import StatementError
from statlib.proof.expr import BINDERS, Expr, Fact, walk
from statlib.text import say

MOST_NODES, DEEPEST = 20_000, 120
_MOMENTS = ("E", "Var", "Cov")
_KEEP_WHOLE = ("add", "sub", "neg", "mul", "paren", "abs", "max", "min")


def refuse_bulk(fact: Fact) -> None:
    """Raise ValueError for a fact that is too long even to read."""
    try:
        fits = all(a.extent[0] <= MOST_NODES and a.extent[1] <= DEEPEST for a in fact.args)
    except RecursionError:
        fits = False
    if not fits:
        raise StatementError(
            say(
                f"This is too long to check: over {MOST_NODES} symbols or {DEEPEST} levels deep.",
                f"内容太长，无法检验：超过 {MOST_NODES} 个符号或 {DEEPEST} 层嵌套。",
            )
        )


def refuse_slips(fact: Fact) -> None:
    """Raise ValueError for a hypothesis that says more than its author can have meant."""
    refuse_bulk(fact)
    if fact.kind in facts.CORRELATIONS:
        getattr(facts, fact.kind)(*fact.args)  # one read from a file has not been through this
    parts = list(walk(fact.args))
    constants = [arg for t in parts if t.op in _MOMENTS for arg in t.args if not _has_chance(arg)]
    if fact.kind == "=" and any(map(facts.is_random, fact.args)):
        constants += [s for s in fact.args if s.op in facts.SYMBOLS and not facts.is_random(s)]
    if constants:
        raise StatementError(
            say(
                f"${constants[0]}$ is not random in {fact!r}; declare random=True.",
                f"{fact!r} 中的 ${constants[0]}$ 不是随机的，请声明 random=True。",
            )
        )
    for tree in parts:
        if tree.op == "diff" and tree.args[1] not in tree.args[0].free:
            f, variable, _ = tree.args
            raise StatementError(
                say(
                    f"${f}$ is not a function of ${variable}$ in {fact!r}; define it with let.",
                    f"{fact!r} 中的 ${f}$ 不是 ${variable}$ 的函数，请用 let 定义它。",
                )
            )
    if fact.indices and not any(tree.op in ("item", "entry", "unit") for tree in parts):
        raise StatementError(
            say(
                f"A hypothesis holds for every value of its indices, so {fact!r} cannot pick some "
                "out. Give the index a shorter range.",
                f"条件对下标的每个取值都成立，不能用 {fact!r} 挑出一部分。请缩小下标的范围。",
            )
        )


def _has_chance(tree: Expr) -> bool:
    return any(map(facts.is_random_symbol, walk([tree])))


def refuse_clashes(claim: Fact, given: Sequence[Fact]) -> None:
    """Raise ValueError if two symbols print alike, or a sequence has two correlations."""
    sides = [side for fact in (claim, *given) for side in fact.args]
    free = frozenset().union(*(side.free for side in sides))
    meanings: dict[Hashable, Hashable] = {}
    for tree in walk(sides):
        if tree.op in ("item", "sequence") or (tree.op in facts.SYMBOLS and tree in free):
            name, flags = tree.data
            printed = re.sub(r"\{(\w)\}", r"\1", name)  # SymPy spells n_1 as n_{1}
            meaning = tree if tree in free else tree.data
            # A number n beside the group sizes n_i is usual, and cannot be misread.
            spaces = {"symbol": ["bare"], "matrix": ["bare", "subscripted"]}.get(tree.op)
            for space in [*(spaces or ["subscripted"]), *({"random"} & set(flags))]:
                if meanings.setdefault((printed, space), meaning) != meaning:
                    raise _namesakes(name)
    for fact in (claim, *given):
        for index in fact.indices:
            if meanings.setdefault((index.data, fact), index) != index:
                raise _namesakes(index.data)
    for fact in given:
        for terms in fact.args if fact.kind in facts.CORRELATIONS else ():
            common = fact.args[1] if fact.kind == "equicorrelated" else None
            if terms.op == "sequence" and meanings.setdefault(terms, common) != common:
                raise StatementError(
                    say(
                        f"The covariance of the terms ${terms}$ is given twice.",
                        f"${terms}$ 各项之间的协方差给了两次。",
                    )
                )


def _namesakes(name: str) -> ValueError:
    return StatementError(
        say(
            f"Two different symbols are both called ${name}$. Use the same one, or rename one.",
            f"有两个不同的符号都叫 ${name}$。请使用同一个符号，或给其中一个改名。",
        )
    )


def ambiguity(claim: Fact, given: Sequence[Fact]) -> str:
    """Why the statement has no one meaning, or nothing if it has."""
    sides = [side for fact in (claim, *given) for side in fact.args]
    free = frozenset().union(*(side.free for side in sides))
    bound = {tree.args[1] for tree in walk(sides) if tree.op in BINDERS and tree.op != "diff"}
    whole = {*facts.whole_symbols(sides), *(bound - free)}
    for count in facts.counts(sides):
        if not _is_whole(count, whole):
            return say(
                f"${count}$ is a size or a limit, but may not be a whole number. "
                "Declare its symbols with size, or with positive=True, integer=True.",
                f"${count}$ 是阶数或求和的界，却未必是整数。"
                "请用 size 或 positive=True, integer=True 声明其中的符号。",
            )
    for tree in walk(sides):
        if tree.op == "diff" and (tied := _moving_with(tree, given)) is not None:
            variable = tree.args[1]
            return say(
                f"A derivative holds the other symbols fixed, but ${tied}$ is tied to "
                f"${variable}$. Define a function of ${variable}$ with let, or name the point "
                "with at=.",
                f"求导时其他符号应保持不变，但 ${tied}$ 与 ${variable}$ 有关。"
                f"请用 let 定义 ${variable}$ 的函数，或用 at= 指明在哪一点求导。",
            )
    return ""


def _is_whole(tree: Expr, whole: set[Expr]) -> bool:
    match tree.op, tree.args:
        case "number", _:
            return bool(tree.data.is_Integer)
        case "symbol" | "item", _:
            return tree in whole or "integer" in tree.data[1]
        case "let" | "sum", (a, *_):
            return _is_whole(a, whole)
        case "pow", (a, k):
            return _is_whole(a, whole) and k.op == "number" and _is_whole(k, whole)
        case op, args if op in _KEEP_WHOLE:
            return all(_is_whole(arg, whole) for arg in args)
    return tree.op == "index" or (tree.op == "call" and tree.data in ("floor", "ceiling"))


def _moving_with(derivative: Expr, given: Sequence[Fact]) -> Expr | None:
    """Something in the function that a chain of equations ties to the variable."""
    f, variable, _ = derivative.args
    if facts.is_random_symbol(variable):
        for tree in walk([f]):
            if tree.op in _MOMENTS and variable in tree.free:
                return tree
    links = [
        _quantities(fact.args).keys()
        for fact in map(facts.plain, given)
        if fact.kind in ("=", "equicorrelated")
        # An equation for a derivative says where it is taken.
        and not any(tree.op == "diff" and tree.args[1] == variable for tree in walk(fact.args))
    ]
    own = {("symbol", variable.data)}
    tied = set(own)
    for _ in links:
        tied = tied.union(*(link for link in links if tied & link))
    return next((tree for name, tree in _quantities([f]).items() if name in tied - own), None)


def _quantities(trees: Iterable[Expr]) -> dict[tuple[str, Hashable], Expr]:
    """The symbols and sequences, by name, apart from those that only count."""
    trees = list(trees)
    counting = set(facts.size_symbols(trees))
    return {
        ("sequence" if tree.op in ("item", "sequence") else "symbol", tree.data): tree
        for tree in walk(trees)
        if tree.op in (*facts.SYMBOLS, "sequence") and tree not in counting
    }
