"""Whether a typeset formula comes to an answer, however it is arranged."""

import math
import re
import unicodedata
import zlib
from contextlib import suppress

from statlib.course.answers.records import Key
from statlib.course.answers.values import decode

LAYOUT = re.compile(r"\\(left|right|cdot|times|[,;! ])|[\s{}()]")
TOKEN = re.compile(r"[\d.]*\d|(?:\\[A-Za-z]+|[A-Za-z])(?:_\w|_\{\w+\})?|\S")
FRACTION = re.compile(r"\\[dt]?frac\s*(\{[^{}]*\}|\w)\s*(\{[^{}]*\}|\w)")
GROUP = re.compile(r"(?<!frac)(?<![}_])\{([^{}]*)\}")  # one that is no part of a fraction
SIGNS = {"^": "**", r"\cdot": "*", r"\times": "*", "{": "(", "[": "(", "}": ")", "]": ")"}
FUNCTIONS = {"sqrt": math.sqrt, "exp": math.exp, "log": math.log, "ln": math.log}


def results_in(text: str) -> list[tuple[str, bool]]:
    """Each formula from its last equals sign on, and whether it has one."""
    text = re.sub(r"[α-ω²³]", _in_tex, text)
    formulas = re.findall(r"\$([^$]+)\$", text) or [
        c for c in re.split("[，；;]", text) if "=" in c
    ]
    return [(tex.rpartition("=")[2].strip(" .,。"), "=" in tex) for tex in formulas]


def _in_tex(letter: re.Match[str]) -> str:
    name = unicodedata.name(letter[0]).split()[-1].lower()
    return {"two": "^2", "three": "^3", "lamda": r"\lambda "}.get(name, rf"\{name} ")


def comes_to(tex: str, key: Key) -> bool:
    """A bare number or symbol tells too little. A formula is tried at arbitrary values."""
    if key["kind"] == "number" and key["expected"]["type"] == "number":
        worked = not key["se"] and re.search(r"[\d}][-+*/^\\]|\\(.?frac|sqrt)|\^", tex)
        return bool(worked) and math.isclose(_value(tex), float(key["expected"]["value"]))
    if key["kind"] != "expression":
        return False
    import sympy

    formula = decode(key["expected"])
    if not isinstance(formula, sympy.Expr) or formula.is_Atom:
        return False
    with suppress(Exception):  # a matrix, or a function without values, is compared as printed
        point = {symbol: _arbitrary(str(symbol)) for symbol in formula.free_symbols}
        if math.isclose(_value(tex), float(formula.xreplace(point))):
            return True
    return LAYOUT.sub("", _flat(tex)) == LAYOUT.sub("", _flat(sympy.latex(formula)))


def _arbitrary(name: str) -> float:
    r"""The same for `lam` and \lambda, and for `n1` and n_1."""
    spelt = re.sub(r"(?<=[A-Za-z]{3})[A-Za-z]+|[\W_]", "", name)
    return {"pi": math.pi, "e": math.e}.get(spelt, 0.1 + zlib.crc32(spelt.encode()) / 2**33)


def _flat(tex: str) -> str:
    while (flatter := FRACTION.sub(r"((\1)/(\2))", GROUP.sub(r"(\1)", tex))) != tex:
        tex = re.sub(r"\(\{([^{}]*)\}\)", r"(\1)", flatter)
    return tex


def _value(tex: str) -> float:
    r"""Only numbers, signs and `FUNCTIONS` are evaluated. NaN if it is more than arithmetic.

    >>> _value(r"2\left(1 + \dfrac{\sqrt{9}}{2^{2}}\right)"), _value(r"\int_0^1 x\,dx") == 0.5
    (3.5, False)
    """
    tex = re.sub(r"\\(?:bar|overline)\s*(?:\{(\w)\}|(\w))", r"\\\1\2bar ", tex)
    tex = _flat(re.sub(r"\\(left|right|[,;! ])", " ", re.sub(r"_\{(\w)\}", r"_\1", tex)))
    code = ""
    for token in TOKEN.findall(tex):
        name = token.lstrip("\\")
        part = SIGNS.get(token, name if name in FUNCTIONS or token in "+-*/()" else "")
        if not part and re.match(r"[\w.]", name):
            part = f"({token}e0)" if token[0] in ".0123456789" else f"({_arbitrary(name)})"
        is_factor = code.endswith(")") and part[:1] not in "+-*/)"
        code += "*" * is_factor + (part or "?")
    with suppress(Exception):
        return float(eval(code, {"__builtins__": {}, **FUNCTIONS}))
    return math.nan
