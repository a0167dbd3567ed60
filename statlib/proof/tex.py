"""TeX for expressions and hypotheses, in the author's order, for KaTeX and MathJax alike."""

import re
from dataclasses import replace

from statlib.proof.tree import Tree
from statlib.text import say

# How tightly a formula holds together. OPEN is a product that ends in a large operator, which
# would swallow a further factor.
SUM, OPEN, PRODUCT, FRACTION, POWER, ATOM = range(6)
UNBROKEN = 20  # symbols; a wider bracket may break across the lines of a phone

_NAMES = {"trace": r"\operatorname{tr}", "det": r"\det", "log": r"\log", "exp": r"\exp"}
_NAMES |= {"max": r"\max", "min": r"\min", "Var": r"\operatorname{Var}"}
_NAMES |= {"Cov": r"\operatorname{Cov}", "E": r"\operatorname{E}"}
_SIGNS = {"<=": r"\le", ">=": r"\ge", "!=": r"\ne"}
_LOEWNER = {"<=": r"\preceq", ">=": r"\succeq", "<": r"\prec", ">": r"\succ"}
_PROPERTIES = {
    "full_rank": ("{} has full column rank", "{} 列满秩"),
    "invertible": ("{} is invertible", "{} 可逆"),
    "symmetric": ("{} is symmetric", "{} 对称"),
    "idempotent": ("{} is idempotent", "{} 幂等"),
    "orthonormal": ("the columns of {} are orthonormal", "{} 的各列标准正交"),
    "positive_definite": ("{} is positive definite", "{} 正定"),
    "positive_semidefinite": ("{} is positive semidefinite", "{} 半正定"),
    "equicorrelated": ("any two of the {} have covariance {}", "{} 中任意两项的协方差为 {}"),
}


def tex(tree: Tree) -> str:
    """The formula for a tree."""
    return _typeset(tree)[0]


def sign(kind: str, side: Tree) -> str:
    """The symbol for a relation between numbers, or between matrices in the Loewner order."""
    return (_SIGNS if side.is_scalar else _SIGNS | _LOEWNER).get(kind, kind)


def sentence(kind: str, args: tuple[Tree, ...]) -> str:
    """A fact in the reader's language, with its formulas between dollar signs."""
    parts = [f"${tex(arg)}$" for arg in args]
    if kind == "uncorrelated":
        parts = [re.sub(r"_\\bullet\$", "_i$", part) for part in parts]
        english, chinese = ("all the ", "各 ") if args[0].op == "sequence" else ("", "")
        return say(
            f"{english}{', '.join(parts)} are uncorrelated",
            f"{chinese}{'、'.join(parts)} 两两不相关",
        )
    if kind in _PROPERTIES:
        return say(*_PROPERTIES[kind]).format(*parts)
    left, right = args
    return f"${tex(left)} {sign(kind, left)} {tex(right)}$"


def width(formula: str) -> int:
    """Roughly how many symbols wide a formula is."""
    formula = re.sub(r"_{\w=\w}\^{\w}", "", formula)
    bare = re.sub(r"\\(hat|bar|tilde|operatorname|math..|top|frac|[Bb]igg?[lr])\b", "", formula)
    return len(re.sub(r"[{}_^ ]", "", re.sub(r"\\[A-Za-z]+", "x", bare)))


def _bracketed(text: str, left: str = "(", right: str = ")") -> str:
    # Braces keep a short bracket on one line. \left and \right would keep even a long one there,
    # so the size is chosen here.
    if re.search("[-+] ", text) and width(text) <= UNBROKEN:
        text = f"{{{text}}}"
    if re.search(r"\\(sum|prod|begin|bigg)", text):
        scale = "bigg"
    elif re.search(r"\\frac|\\Big", text):
        scale = "Big"
    elif left == "(" and "(" in text:
        scale = "big"
    else:
        return f"{left}{' ' * (len(left) > 1)}{text}{right}"
    return rf"\{scale}l{left} {text}\{scale}r{right}"


def _at_least(tree: Tree, binding: int) -> str:
    text, own = _typeset(tree)
    return text if own >= binding else _bracketed(text)


def _raised(base: Tree, exponent: str) -> tuple[str, int]:
    return f"{_at_least(base, ATOM)}^{{{exponent}}}", POWER


def _subscripted(name: str, subscripts: tuple[Tree, ...]) -> str:
    parts = [tex(subscript) for subscript in subscripts]
    if "#" in name:
        for part in parts:
            name = name.replace("#", f"{{{part}}}", 1)
        return name
    if not parts:
        return name
    joint = "" if all(len(part) == 1 for part in parts) else ","
    return f"{f'{{{name}}}' if '_' in name else name}_{{{joint.join(parts)}}}"


def _name(text: str) -> tuple[str, int]:
    return text, POWER if "^" in text or "'" in text else ATOM


def _typeset(tree: Tree) -> tuple[str, int]:
    match tree.op, tree.args:
        case "number", _ if tree.data.q == 1:
            return str(tree.data), ATOM
        case "number", _:
            return rf"\frac{{{tree.data.p}}}{{{tree.data.q}}}", FRACTION
        case "symbol" | "matrix", _:
            return _name(tree.data[0])
        case "index", _:
            return _name(tree.data)
        case "sequence", _:
            name = tree.data[0]
            return _name(name.replace("#", r"\bullet ") if "#" in name else rf"{{{name}}}_\bullet")
        case "item", subscripts:
            return _name(_subscripted(tree.data[0], subscripts))
        case "let", (_, *shown) if tree.data[1] == "call":
            return tree.data[0] + _bracketed(", ".join(map(tex, shown))), ATOM
        case "let", _:
            return _name(_subscripted(tree.data[0], tree.args[1:]))
        case "entry", (a, *_):
            return _name(_subscripted(_at_least(a, ATOM), tree.args[1:]))
        case "unit", (i, _):
            return _subscripted(r"\mathbf{u}", (i,)), ATOM
        case "pi" | "eye" | "zeros" | "ones", _:
            return {"pi": r"\pi", "eye": "I", "zeros": "0", "ones": r"\mathbf{1}"}[tree.op], ATOM
        case "grid", entries:
            rows = [entries[at : at + tree.data] for at in range(0, len(entries), tree.data)]
            body = r" \\ ".join(" & ".join(map(tex, row)) for row in rows)
            return rf"\begin{{pmatrix}} {body} \end{{pmatrix}}", ATOM
        case "add", (a, b):
            return f"{tex(a)} + {_bracketed(tex(b)) if tex(b)[0] == '-' else tex(b)}", SUM
        case "sub", (a, b):
            return f"{tex(a)} - {_at_least(b, OPEN)}", SUM
        case "neg", (a,):
            return f"-{_at_least(a, OPEN)}", SUM
        case "mul", _:
            return _product(tree)
        case "div", (a, b):
            if (positive := _unsigned(tree)) is not None:
                return "-" + tex(positive), SUM
            if a.op == "sum" and r"\sum" not in tex(b):
                return rf"\frac{{1}}{{{tex(b)}}} {tex(a)}", OPEN
            return rf"\frac{{{tex(a)}}}{{{tex(b)}}}", FRACTION
        case "pow", (a, exponent):
            return _raised(a, re.sub(r"^(-?)\\frac{(\d+)}{(\d+)}$", r"\1\2/\3", tex(exponent)))
        case "transpose", (a,):
            return _raised(a, r"\top")
        case "inverse", (a,):
            return _raised(a, "-1")
        case "sqrt", (a,):
            return (rf"\sqrt{{{tex(a)}}}", POWER) if a.is_scalar else _raised(a, "1/2")
        case "paren", (a,):
            return _bracketed(tex(a)), ATOM
        case "norm", (a,):
            return _bracketed(tex(a), r"\lVert", r"\rVert"), ATOM
        case "abs", (a,):
            return _bracketed(tex(a), r"\lvert", r"\rvert"), ATOM
        case "sum" | "product", (body, i, first, last):
            symbol = r"\sum" if tree.op == "sum" else r"\prod"
            limits = f"_{{{tex(i)}={tex(first)}}}^{{{tex(last)}}}"
            return f"{symbol}{limits} {_at_least(body, OPEN)}", OPEN
        case "diag", (entry, *_):
            return r"\operatorname{diag}" + _bracketed(tex(entry)), ATOM
        case "diff", (f, variable, point):
            return _derivative(f, variable, point)
        case "call", (a, b) if tree.data == "binomial":
            return rf"\binom{{{tex(a)}}}{{{tex(b)}}}", ATOM
        case "call", (a,) if tree.data == "factorial":
            return f"{_at_least(a, ATOM)}!", POWER
        case "value", _:
            return _name(tree.data[1])
    name = _NAMES.get(tree.op) or rf"\operatorname{{{tree.data}}}"
    # E(X)^2 could be read either way, so a power of a function gets brackets.
    return name + _bracketed(", ".join(map(tex, tree.args))), POWER


def _unsigned(tree: Tree) -> Tree | None:
    """The product without its leading minus sign: Python reads -a * b as (-a) * b."""
    if tree.op == "neg":
        return tree.args[0]
    if tree.op in ("mul", "div") and (first := _unsigned(tree.args[0])) is not None:
        return replace(tree, args=(first, tree.args[1]))
    return None


def _is_inner_product(tree: Tree) -> bool:
    return tree.op == "mul" and tree.is_scalar and not tree.args[0].is_scalar


def _product(tree: Tree) -> tuple[str, int]:
    a, b = tree.args
    if (positive := _unsigned(tree)) is not None:
        return "-" + _at_least(positive, OPEN), SUM
    # A number like x'y gets brackets where it would read as part of a matrix product.
    left = _at_least(a, ATOM if _is_inner_product(a) and b.shape[0] != 1 else PRODUCT)
    right = _at_least(b, ATOM if _is_inner_product(b) and not a.is_scalar else OPEN)
    binding = OPEN if _typeset(b)[1] == OPEN else PRODUCT
    digits = (
        right[0].isdigit() or (left[-1].isdigit() and right.startswith(r"\frac")) or left == "1"
    )
    space = r" \cdot " if digits else " "
    return left + space + right, binding


def _derivative(f: Tree, variable: Tree, point: Tree) -> tuple[str, int]:
    x, body = tex(variable), _at_least(f, POWER)
    if variable.is_scalar:
        text = rf"\frac{{\partial}}{{\partial {x}}} {body}"
    elif f.is_scalar:
        text = rf"\nabla_{{{x}}}\, {body}"
    else:
        text = rf"\frac{{\partial}}{{\partial {{{x}}}^{{\top}}}} {_at_least(f, OPEN)}"
    if point != variable:
        text += rf"\,\Big|_{{{x} = {tex(point)}}}"
    return text, OPEN
