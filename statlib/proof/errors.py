"""An error whose formulas can be read in a traceback, where nothing typesets them."""

import re
import unicodedata

_ACCENTS = {"hat": "\u0302", "bar": "\u0304", "tilde": "\u0303"}
_SIGNS = {"top": "ᵀ", "times": "×", "cdot": "·", "sum": "Σ", "prod": "Π", "sqrt": "√"}
_SIGNS |= {"partial": "∂", "nabla": "∇", "le": "≤", "ge": "≥", "ne": "≠", "bullet": "•"}
_SIGNS |= {"lVert": "‖", "rVert": "‖", "lvert": "|", "rvert": "|"}
_RAISED = str.maketrans("0123456789-ᵀn", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻ᵀⁿ")
_LOWERED = str.maketrans("0123456789ijkn=", "₀₁₂₃₄₅₆₇₈₉ᵢⱼₖₙ₌")


class StatementError(ValueError):
    """A statement that cannot be formed or judged. ``markdown`` is the message with its TeX."""

    def __init__(self, markdown: str) -> None:
        super().__init__(re.sub(r"\$([^$]+)\$", lambda found: readable(found[1]), markdown))
        self.markdown = markdown


def readable(formula: str) -> str:
    r"""A formula in plain Unicode.

    >>> readable(r"(X^{\top} X)^{-1} \beta_{0}")
    '(Xᵀ X)⁻¹ β₀'
    """
    text = re.sub(r"\\(operatorname|math[a-z]+|[Bb]igg?[lr]? ?|,)", "", formula)
    text = re.sub(r"(\\l[Vv]ert) ", r"\1{}", text)
    text = re.sub(r"\\begin{pmatrix} (.*?) \\end{pmatrix}", r"[\1]", text)
    text = re.sub(r"\\(?!hat|bar|tilde|frac)([A-Za-z]+)", lambda found: _sign(found[1]), text)
    text = re.sub(r"\\(hat|bar|tilde)[ {]*(\w)", lambda found: found[2] + _ACCENTS[found[1]], text)
    text = re.sub(r"\^({[-\dᵀn]+}|\d)", lambda found: found[1].translate(_RAISED), text)
    text = re.sub(r"_({[\dijkn=]+}|[\dijkn])", lambda found: found[1].translate(_LOWERED), text)
    while "{" in text and (simpler := _without_inner_braces(text)) != text:
        text = simpler
    return text.replace(r" \\", ";").replace(" &", ",")


def _without_inner_braces(text: str) -> str:
    text = re.sub(r"\\frac{([^{}]*)}{([^{}]*)}", r"(\1)/(\2)", text)
    text = re.sub(r"(?<=[√^_]){([^{}]{2,})}", r"(\1)", text)
    return re.sub(r"(?<!\\frac)(?<!}){([^{}]*)}", r"\1", text)


def _sign(command: str) -> str:
    letter = command.removeprefix("var").upper().replace("LAMBDA", "LAMDA")  # as Unicode spells it
    case = "CAPITAL" if command[0].isupper() else "SMALL"
    try:
        return _SIGNS.get(command) or unicodedata.lookup(f"GREEK {case} LETTER {letter}")
    except KeyError:
        return command
