"""The same numbers, written or laid out in another way."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import islice

import numpy as np

from statlib.course.answers.records import Value
from statlib.course.answers.values import as_array, describe, leaves

MOST_TURNED = 1000  # numbers in a table
NUMERIC = ("number", "array", "truth")
NUMBER = r"[-+]?(?:\d{1,3}(?:,\d{3})+(?!\d)\.?\d*|\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
# A number or fraction, perhaps after "name =" or a currency sign, and before a unit.
QUANTITY = re.compile(
    rf"(?:\w+ ?[=≈:] ?|[≈$¥€£] ?)?({NUMBER})(?:/([1-9]\d*))? ?(%|[^\W\d][^\d\s]*)?"
)
TIMES_TEN = re.compile(r"(?<=\d) ?[*×x] ?10 ?\^ ?[({]?([-+]?\d+)[)}]?")  # as in 1.2×10^-6


def in_ascii(text: str) -> str:
    """Text with its numbers written as Python writes them."""
    plain = unicodedata.normalize("NFKC", text).replace("−", "-").strip()
    return TIMES_TEN.sub(r"e\1", plain)


def from_numbers(numbers: np.ndarray) -> Value:
    if numbers.ndim == 0:
        return {"type": "number", "value": float(numbers)}
    return {"type": "array", "shape": list(numbers.shape), "values": numbers.ravel().tolist()}


def numbers_in(value: Value) -> np.ndarray:
    """Every number that a value holds or mentions, in one row."""
    found = [np.empty(0)]
    for leaf in leaves(value):
        if leaf["type"] in NUMERIC:
            found.append(as_array(leaf).ravel())
        elif leaf["type"] == "text":
            typed = re.findall(NUMBER, in_ascii(leaf["value"][:1000]))
            found.append(np.array([float(number.replace(",", "")) for number in typed]))
    return np.concatenate(found)


def as_numbers(value: Value, percent: float = 0.01) -> np.ndarray | None:
    """A value that is only numbers, however typed or nested. A blank among them is NaN.

    >>> as_numbers({"type": "text", "value": "（２.５ 元， 50%）"}).tolist()
    [2.5, 0.5]
    """
    match value["type"]:
        case "number" | "array" | "truth":
            return as_array(value)
        case "blank":
            return np.array(np.nan)
        case "text" if not value["value"].strip(" -—"):
            return np.array(np.nan)
        case "text" if len(value["value"]) <= 1000:
            pieces = re.split(r", |[;、]", in_ascii(value["value"]).strip("[]()。 "))
            if len(pieces) == 1 and not QUANTITY.fullmatch(pieces[0]):
                pieces = re.split(r"[,\s]+", pieces[0])
            found = [QUANTITY.fullmatch(piece.strip()) for piece in pieces]
            numbers = [
                float(m[1].replace(",", "")) / float(m[2] or 1) * (percent if m[3] == "%" else 1)
                for m in found
                if m
            ]
            return np.squeeze(numbers) if all(found) else None
        case "list" | "table" if parts := value.get("items") or [*value.get("fields", {}).values()]:
            read = [array for part in parts if (array := as_numbers(part, percent)) is not None]
            if len(read) < len(parts):
                return None
            if len({array.shape for array in read}) > 1:
                return np.concatenate([array.ravel() for array in read])
            return np.stack(read, axis=-1 if value.get("as") == "frame" else 0)
    return None


def unit_in(value: Value) -> str:
    """The word after a number, which may change its scale, as 万 or km does."""
    texts = (in_ascii(leaf["value"]) for leaf in leaves(value) if leaf["type"] == "text")
    units = (found[3] for text in texts for found in QUANTITY.finditer(text[:1000]))
    return next((unit for unit in units if unit and unit != "%"), "")


def items_of(value: Value) -> list[Value]:
    """The items of a list or set, or the rows of an array."""
    if value["type"] != "array":
        return value["items"]
    rows = [from_numbers(row) for row in as_array(value)]
    if "noise" in value:
        for row, noise in zip(rows, np.reshape(value["noise"], (len(rows), -1)), strict=True):
            row["noise"] = noise.tolist()
    return rows


def named_parts(value: Value) -> list[tuple[str, Value]] | None:
    """The columns of a table, each with the row labels, or the entries of a dict or a Series."""
    if value["type"] == "table":
        return [(name, _in_rows_of(value, part)) for name, part in value["fields"].items()]
    if value.get("as") != "series":
        return None
    items = items_of(value)
    return list(zip(map(str, value.get("labels", range(len(items)))), items, strict=True))


def _in_rows_of(table: Value, column: Value) -> Value:
    if table.get("as") != "frame":
        return column
    series: Value = column | {"as": "series"}
    return series | {"labels": table["labels"]} if "labels" in table else series


def layouts(value: Value, column: str | None = None) -> Iterator[Value]:
    """A value, then the other ways in which Python gives the same table or its `column`."""
    yield value
    if value["type"] != "table" or not value["fields"]:
        return
    if value.get("as") != "frame":
        # A dict has no rows or columns of its own, so only its labels can tell which is which.
        if (other := turned(value)) and other["fields"].keys().isdisjoint(value["fields"]):
            yield other
        return
    (_, first), *rest = value["fields"].items()
    if column in value["fields"]:
        yield _in_rows_of(value, value["fields"][column])
    if not rest:
        yield _in_rows_of(value, first)
        return
    rows = value.get("labels", [])
    if set(rows) != set(range(len(rows))):  # labels that do more than count must not be dropped
        return
    if len(items_of(first)) == 1:
        yield {"type": "table", "fields": {k: items_of(v)[0] for k, v in value["fields"].items()}}
    if all(type(entry) is int for entry in first.get("values", [])):
        # reset_index() has made the row labels a column.
        labels: list[int | str] = first.get("values") or [describe(v) for v in first["items"]]
        yield from islice(layouts(value | {"fields": dict(rest), "labels": labels}, column), 2)


def turned(table: Value) -> Value | None:
    """A small table, or a dict of dicts, with its two levels of labels exchanged."""
    outer = named_parts(table) if table["type"] == "table" else None
    if not outer or numbers_in(table).size > MOST_TURNED:
        return None
    inner = {name: named_parts(part) or [] for name, part in outer}
    cells = {name: dict(parts) for name, parts in inner.items()}
    labels = cells[outer[0][0]].keys()
    if not labels or any(sorted(labels) != sorted(k for k, _ in row) for row in inner.values()):
        return None
    fields: dict[str, Value] = {
        label: {"type": "table", "fields": {name: row[label] for name, row in cells.items()}}
        for label in labels
    }
    return {"type": "table", "fields": fields}
