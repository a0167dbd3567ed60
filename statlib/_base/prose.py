"""A sentence with code and formulas in it, as HTML."""

import re
from collections.abc import Callable
from html import escape

_CODE_OR_TEX = re.compile(r"`([^`]+)`|\$\$([^$]+)\$\$|\$([^\s$](?:[^$`]*[^\s$`])?)\$(?!\d)")


def math_html(tex: str) -> str:
    return rf'<span class="math">\({escape(tex, quote=False)}\)</span>'


def as_html(words: str, formula: Callable[[str], str] = math_html) -> str:
    r"""All of it is escaped; backticks mark code, and dollars TeX.

    >>> print(as_html("`a<b` costs $5, and $x^2$ too"))
    <code>a&lt;b</code> costs $5, and <span class="math">\(x^2\)</span> too
    """
    pieces, position = [], 0
    for found in _CODE_OR_TEX.finditer(words):
        code, tex = found[1], found[2] or found[3]
        pieces.append(escape(words[position : found.start()]))
        pieces.append(f"<code>{escape(code)}</code>" if code else formula(tex))
        position = found.end()
    return "".join(pieces) + escape(words[position:])
