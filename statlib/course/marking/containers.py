"""Does an answer equal the expected value? If not, what seems to have gone wrong?"""

import unicodedata

import numpy as np

from statlib.course.answers.records import Rules, Value
from statlib.course.answers.values import as_array, describe, encode
from statlib.course.marking.faults import Fault, differs, wrong_type
from statlib.course.marking.numeric import compare_numbers
from statlib.text import say

SYMBOLIC = {"expression", "number", "array", "list"}
LAYOUT = ("labels", "shape", "type")
NUMERIC = ("number", "array", "truth")


def compare(expected: Value, given: Value, rules: Rules) -> Fault | None:
    """None if the two are equivalent, or else the fault."""
    kind = expected["type"]
    if "expression" in (kind, given["type"]) and {kind, given["type"]} <= SYMBOLIC:
        from statlib.course.marking.symbolic import compare_expressions

        return compare_expressions(expected, given, rules)
    if "table" in (kind, given["type"]) or _labelled(expected) and _labelled(given):
        fault = _tables(expected, given, rules)
        if fault and fault.name in LAYOUT:
            other = _relaid(expected, given), _relaid(given, expected)
            again = compare(*other, rules) if other != (expected, given) else fault
            return fault if again and again.name in LAYOUT else again
        return fault
    if kind == "truth":
        if given["type"] not in ("truth", "number"):
            return wrong_type(kind, given)
        return None if given["value"] == expected["value"] else differs()
    if kind in NUMERIC and given["type"] in NUMERIC:
        want, got = as_array(expected), as_array(given)
        # SymPy has no flat vectors, so its columns stand for them.
        if "matrix" in (expected.get("as"), given.get("as")) and 1 in (want.ndim, got.ndim):
            want, got = want.squeeze(), got.squeeze()
        return compare_numbers(want, got, rules)
    if kind in ("list", "set") and given["type"] in ("list", "set", "array"):
        return _collections(expected, given, rules)
    if kind != given["type"] or kind == "other":
        return wrong_type(kind, given)
    if kind == "text":
        return None if plain(expected["value"]) == plain(given["value"]) else differs()
    return None if kind == "blank" else differs()


def plain(word: str) -> str:
    """A word without the differences of case, width and punctuation that typing brings.

    >>> plain(" （Ｂ） ")
    'b'
    """
    return " ".join(unicodedata.normalize("NFKC", word).casefold().split()).strip("().。 ") or word


def items_of(value: Value) -> list[Value]:
    return [encode(row) for row in as_array(value)] if value["type"] == "array" else value["items"]


def _collections(expected: Value, given: Value, rules: Rules) -> Fault | None:
    wanted, items = items_of(expected), items_of(given)
    if len(wanted) != len(items):
        return Fault(
            "shape",
            say(
                f"Expected {len(wanted)} items, but there are {len(items)}.",
                f"应有 {len(wanted)} 项，这里却有 {len(items)} 项。",
            ),
        )
    if expected["type"] == "set":
        wanted, items = (sorted(side, key=_sort_key) for side in (wanted, items))
    for number, (want, item) in enumerate(zip(wanted, items, strict=True), 1):
        if fault := compare(want, item, rules):
            place = say(f"Item {number}: ", f"第 {number} 项：")
            return (
                differs() if expected["type"] == "set" else Fault(fault.name, place + fault.message)
            )
    return None


def _sort_key(value: Value) -> tuple[float, str]:
    return (float(value["value"]), "") if value["type"] == "number" else (0, plain(describe(value)))


def _labelled(value: Value) -> bool:
    """Named rows are matched by name; numbered ones are only left over from filtering."""
    labels = value.get("labels", [])
    return any(isinstance(label, str) for label in labels) and len(set(labels)) == len(labels)


def _fields(value: Value) -> dict[str, Value] | None:
    """The named parts of a table, a dict or a labelled Series."""
    if value["type"] == "table":
        return {name: _in_rows_of(value, column) for name, column in value["fields"].items()}
    if value.get("as") != "series" and "labels" not in value:
        return None
    items = items_of(value)
    return dict(zip(map(str, value.get("labels", range(len(items)))), items, strict=True))


def _in_rows_of(table: Value, column: Value) -> Value:
    return column | {"labels": table["labels"]} if "labels" in table else column


def _matrix(table: Value) -> Value:
    """A table of numbers without its labels; any other table as it is."""
    columns = table["fields"].values()
    if table.get("as") == "frame" and all(column["type"] == "array" for column in columns):
        return encode(np.column_stack([as_array(column) for column in columns]))
    return table


def _relaid(table: Value, other: Value) -> Value:
    """The same numbers laid out like `other`, as pandas so often gives them another way."""
    if table["type"] != "table" or not table["fields"]:
        return table
    (_, first), *rest = table["fields"].items()
    if table.get("as") != "frame":
        numbers = all(field["type"] == "number" for field in table["fields"].values())
        bare = numbers and other["type"] == "array" and _fields(other) is None
        return encode([as_array(field) for field in table["fields"].values()]) if bare else table
    named_rows = _labelled(other) or other["type"] == "table" and other.get("as") != "frame"
    if rest and named_rows and "labels" not in table and first["type"] == "list":
        # reset_index() has made the row names a column.
        return table | {"fields": dict(rest), "labels": [describe(v) for v in first["items"]]}
    if not rest and other.get("as") != "frame":
        return _in_rows_of(table, first | {"as": "series"})
    return table


def _tables(expected: Value, given: Value, rules: Rules) -> Fault | None:
    wanted, fields = _fields(expected), _fields(given)
    if wanted is None and (bare := _matrix(given)) is not given:
        return compare(expected, bare, rules)
    if expected["type"] == "table" and given["type"] == "array" and fields is None:
        bare = _matrix(expected)
        if bare is not expected:
            return compare(bare, given, rules)
    if wanted is None or fields is None:
        return wrong_type(expected["type"], given)
    if expected["type"] == given["type"] == "array" and wanted.keys() != fields.keys():
        # Two Series may hold the same numbers under other names.
        return compare_numbers(as_array(expected), as_array(given), rules)
    if wanted.keys() != fields.keys():
        need, have = (", ".join(list(names)[:12])[:200] for names in (wanted, fields))
        return Fault(
            "labels",
            say(
                f"Expected the labels `{need}`, but found `{have}`.",
                f"标签应是 `{need}`，这里却是 `{have}`。",
            ),
        )
    for name, want in wanted.items():
        if fault := compare(want, fields[name], rules):
            return Fault(fault.name, say(f"In `{name}`: ", f"`{name}`：") + fault.message)
    return None
