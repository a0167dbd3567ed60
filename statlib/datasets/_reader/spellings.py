"""How people spell a number, a date or a missing value in one cell."""

import re
import unicodedata

PADDING = " \t\r\n\v\xa0\u3000\u200b\ufeff"
# Among names and labels only these mean "missing": Na, None and 无 can be real answers.
MISSING_TEXT = {"", "NA", "N/A", "n/a", "#N/A", "NaN", "NULL", "<NA>"}
MISSING = re.compile(
    r"|n/?a|n\.a\.|<na>|na[nt]|null|none|missing|[-–—_.?/\\*]+|缺失?|缺测|空|未测|无数据"
    r"|#(n/a|div/0!|value!|ref!|num!|name\?|null!)",
    re.IGNORECASE,
)


def _number_pattern(point: str, thousands: str) -> re.Pattern[str]:
    whole = rf"[0-9]+|[1-9][0-9]{{0,2}}([{thousands} '’][0-9]{{3}})+"
    digits = rf"(({whole})([{point}][0-9]*)?|[{point}][0-9]+)(e[+-]?[0-9]+)?"
    return re.compile(rf"[+-]?([$¥€£] ?)?({digits}|inf(inity)?)( ?[%€])?", re.IGNORECASE)


NUMBER = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}
# Leading zeros, or more digits than a float keeps, mark an id rather than a quantity.
IDENTIFIER = re.compile(r"0[0-9]+|[0-9]{16,}")
CODE = re.compile(r"\d+[eE]\d+")  # programs give an exponent its sign, as in 1E+05

MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?i:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\.?"  # noqa: E501
DAY = r"\d\d?(?:st|nd|rd|th)?"
ZONE = r"Z|[+-]\d\d:?\d\d"
DATE = re.compile(
    r"(?:(?P<year_first>\d{4} ?[-/.年] ?\d\d? ?(?:[-/.月] ?\d\d? ?[日号]?|月)?)"
    r"|(?P<unsure>\d\d?[-/.]\d\d?[-/.](?:\d{4}|\d\d))"
    rf"|{DAY}[- /]{MONTH},?[- /](?:\d{{4}}|\d\d)|{MONTH}(?: {DAY},?)?[- ]\d{{4}},?)"
    rf"(?P<clock>[ T]+\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[AaPp][Mm])?(?: ?(?:{ZONE}))?)?"
)
VERSION = re.compile(r"(?!\d\d.\d\d.\d\d)\d\d?[-.]\d\d?[-.]\d\d")  # 1.2.10, but not 01.02.10


def plain(cell: str) -> str:
    """Full-width digits and the typographic minus, as ASCII. Superscripts stay: 10³ is not 103."""
    if cell.isascii():
        return cell
    forms = (c if c.isdigit() > c.isdecimal() else unicodedata.normalize("NFKC", c) for c in cell)
    return "".join(forms).replace("−", "-")


def marks(cell: str) -> list[str]:
    """The decimal marks with which the cell is a number: none, one or both.

    >>> marks("1.234,5"), marks("1,234"), marks("1.2.3")
    ([','], ['.', ','], [])
    """
    return [mark for mark, pattern in NUMBER.items() if pattern.fullmatch(plain(cell))]


def is_value(cell: str) -> bool:
    """Whether the cell is a number or a date, and so is unlikely to be a column's name."""
    return bool(marks(cell) or DATE.fullmatch(plain(cell)))
