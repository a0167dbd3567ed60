"""The numbers that a passage quotes or a cell prints."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from nbformat import NotebookNode

SMALL = 20
NUMBER = re.compile(
    r"(?<![A-Za-z\d._])(?P<minus>[-−]?)(?P<digits>\d{1,3}(?:,\d{3})+(?!\d)|\d+(?:\.\d+)?)"
    r"(?:e(?P<e>[-+]?\d+)|\s*(?:\\times|×)\s*10\^\{?(?P<power>-?\d+)\}?)?(?P<percent>\\?%)?"
)


@dataclass(frozen=True)
class Quantity:
    """A number as written: its exponent says how precise it claims to be."""

    value: Decimal
    percent: bool
    negative: bool

    def rounds_from(self, result: "Quantity") -> bool:
        """Prose may drop a sign ("falls by 3") but never add one."""
        if self.negative and not result.negative:
            return False
        half_unit = Decimal(5).scaleb(int(self.value.as_tuple().exponent) - 1)
        scales = (1, 100) if self.percent and not result.percent else (1,)
        return any(abs(self.value - result.value * scale) <= half_unit for scale in scales)


def quantities(text: str) -> Iterator[Quantity]:
    for match in NUMBER.finditer(text):
        exponent = match["e"] or match["power"] or 0
        if len(match[0]) < 40 and abs(int(exponent)) < 400:
            value = Decimal(f"{match['digits'].replace(',', '')}e{exponent}")
            # Straight after a digit or a bracket, a minus is a subtraction or a range.
            unary = text[max(match.start() - 1, 0) : match.start()] not in tuple(")}]0123456789")
            yield Quantity(value, bool(match["percent"]), bool(match["minus"]) and unary)


def printed_text(cell: NotebookNode) -> str:
    """What a code cell showed as text, figures aside."""
    return "\n".join(
        output.get("text") or output.get("data", {}).get("text/plain", "")
        for output in cell.get("outputs", [])
        if not any(kind.startswith("image/") for kind in output.get("data", {}))
    )


def different_numbers(english: str, chinese: str) -> set[str]:
    """A label may spell a small number out, or repeat one. No number may become another.

    >>> different_numbers("within 2 SE: 95%", "两个标准误以内：95%")
    set()
    >>> sorted(different_numbers("df 3, 5, 5", "自由度 3, 3, 5"))
    ['3', '5']
    """
    first, second = (
        Counter(f"{'-' * number.negative}{number.value}" for number in quantities(text))
        for text in (english, chinese)
    )
    if first - second and second - first:
        return {*(first - second), *(second - first)}
    return {n for n in first.keys() ^ second.keys() if not (n.isdigit() and int(n) <= SMALL)}
