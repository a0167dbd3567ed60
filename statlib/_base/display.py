"""How every result prints: as aligned text, or as HTML in a notebook."""

import html
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any
from unicodedata import east_asian_width

import numpy as np

from statlib.text import say


def number(value: Any, digits: int = 4) -> str:
    """A number to four significant digits: few enough to be the same on every machine.

    >>> [number(v) for v in (2 / 3, 12345.6, 1.5e-7, 2.5, 7, float("nan"))]
    ['0.6667', '12346', '1.5e-07', '2.5', '7', 'NaN']
    """
    if isinstance(value, str | Integral):
        return str(value)
    if math.isnan(value):
        return "NaN"
    # An exact tie such as 0.12345 would otherwise go up or down with the last bit.
    value = float(f"{value:.11g}") + 0.0
    return f"{value:.0f}" if 10**digits - 0.5 <= abs(value) < 1e9 else f"{value:.{digits}g}"


def p_value(p: float) -> str:
    """A p-value, without digits that no one should rely on.

    >>> p_value(0.012345), p_value(3e-9)
    ('0.0123', '<0.0001')
    """
    return "<0.0001" if p < 1e-4 else "NaN" if math.isnan(p) else f"{p:.4f}"


def p_equals(p: float) -> str:
    """A p-value as it reads in a sentence.

    >>> p_equals(0.012345), p_equals(3e-9)
    ('p = 0.0123', 'p < 0.0001')
    """
    text = p_value(p)
    return f"p < {text[1:]}" if text.startswith("<") else f"p = {text}"


def dropped_note(count: int) -> str:
    """The line that reports dropped rows; empty if there were none."""
    rows = "row with a missing value was" if count == 1 else "rows with missing values were"
    return say(f"{count} {rows} dropped.", f"已删去 {count} 行含缺失值的数据。") if count else ""


def _width(text: str) -> int:
    return sum(2 if east_asian_width(character) in "WF" else 1 for character in text)


@dataclass(frozen=True)
class Table:
    """Labelled rows and columns of numbers, or of text that is already formatted.

    >>> print(Table(["a", "截距"], {"mean": [1.5, 2 / 3]}).text())
            mean
    a        1.5
    截距  0.6667
    """

    rows: Sequence[Any]
    columns: Mapping[str, Iterable[Any]]
    corner: str = ""

    def cells(self) -> list[list[str]]:
        """The heading and then each row, as text."""
        body = zip(self.rows, *self.columns.values(), strict=True)
        return [
            [self.corner, *map(str, self.columns)],
            *([str(label), *map(number, values)] for label, *values in body),
        ]

    def text(self) -> str:
        """Columns aligned for a fixed-width font, in which a Chinese character is two wide."""
        cells = self.cells()
        widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]
        lines = []
        for row in cells:
            gaps = [" " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)]
            values = (gap + cell for gap, cell in zip(gaps[1:], row[1:], strict=True))
            lines.append("  ".join([row[0] + gaps[0], *values]).rstrip())
        return "\n".join(lines)

    def html(self) -> str:
        """A table that scrolls sideways by itself if the screen is too narrow."""

        def line(row: list[str], tag: str) -> str:
            label, *values = map(html.escape, row)
            style = 'style="text-align:right;white-space:nowrap;padding:.2em .45em"'
            rest = "".join(f"<{tag} {style}>{value}</{tag}>" for value in values)
            return f'<tr><th style="text-align:left;padding:.2em .45em">{label}</th>{rest}</tr>'

        head, *body = self.cells()
        return (
            '<div style="overflow-x:auto">'
            '<table style="width:auto;margin:.3em 0;font-size:min(1em,3.2vw)">'
            f"<thead>{line(head, 'th')}</thead>"
            f"<tbody>{''.join(line(row, 'td') for row in body)}</tbody></table></div>"
        )


class Report:
    """A result that prints itself. A dataclass that inherits this needs ``repr=False``."""

    def report(self) -> Sequence[str | Table]:
        """A title, then lines and tables. Empty lines are left out."""
        raise NotImplementedError

    def __repr__(self) -> str:
        return "\n".join(p if isinstance(p, str) else p.text() for p in self.report() if p)

    def _repr_html_(self) -> str:
        title, *parts = (
            f"<div>{html.escape(p)}</div>" if isinstance(p, str) else p.html()
            for p in self.report()
            if p
        )
        # The ignore classes keep a formula's "$" from being typeset as mathematics.
        return (
            '<div class="statlib-result tex2jax_ignore mathjax_ignore">'
            f'<div style="font-weight:bold">{title}</div>{"".join(parts)}</div>'
        )


class Named(np.ndarray):
    """A vector whose entries answer to a name as well as to a position.

    >>> coef = named([1.5, 2 / 3], ["Intercept", "x"])
    >>> float(coef["Intercept"]), float(coef[0]), coef[:1] * 2
    (1.5, 1.5, array([3.]))
    """

    names: Sequence[str] = ()

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, list) and key and isinstance(key[0], str):
            return np.array([self[name] for name in key])
        if isinstance(key, str):
            if key not in self.names:
                known = list(self.names)
                raise KeyError(say(f"No {key!r} among {known}.", f"{known} 中没有 {key!r}。"))
            key = self.names.index(key)
        return np.asarray(self)[key]

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if return_scalar else np.asarray(array)

    def __reduce__(self) -> Any:
        return named, (np.asarray(self), self.names)

    def __repr__(self) -> str:
        if not self.names:
            return repr(np.asarray(self))
        return Table(self.names, {"": self.tolist()}).text().lstrip("\n")

    __str__ = __repr__

    def round(self, decimals: Any = 0, out: Any = None) -> Any:
        """Rounded values, as a plain array."""
        return np.asarray(self).round(decimals, out)


def named(values: Any, names: Sequence[str]) -> Named:
    """Attach names to a vector."""
    vector = np.asarray(values).view(Named)
    vector.names = names
    return vector
