"""Python values as plain JSON, and back.

An answer leaves the student's process in this form, so marking never touches the student's
objects. Equivalent containers share one form: a list, a Series and an array are all "array".
The field "as" remembers the container, for values that are handed back to code.
"""

import base64
import io
import json
import math
import numbers
import sys
import warnings
from collections.abc import Iterator, Mapping
from contextlib import suppress
from decimal import Decimal
from typing import Any

import numpy as np

from statlib.course.answers.records import BLANK, Value

MAX_ANSWER_BYTES = 4_000_000
MAX_ENTRIES = 150_000
MAX_DEPTH = 8


class TooLarge(ValueError):
    """The value is beyond the limits of an answer."""


def encode(value: object) -> Value:
    """`value` as JSON; what cannot be an answer becomes {"type": "other", "what": ...}.

    >>> encode([1, 2.5])
    {'type': 'array', 'shape': [2], 'values': [1.0, 2.5], 'as': 'list'}
    """
    try:
        encoded = _Encoder().encode(value, 0)
        if len(json.dumps(encoded)) > MAX_ANSWER_BYTES:
            raise TooLarge
    except TooLarge:
        return {"type": "other", "what": type(value).__name__, "too_large": True}
    except Exception:  # a student's object may fail in any way when it is looked at
        return {"type": "other", "what": type(value).__name__[:60]}
    return encoded


def _is(value: object, module: str, *classes: str) -> bool:
    """isinstance, without importing a library that nobody has loaded."""
    loaded = sys.modules.get(module)
    return loaded is not None and isinstance(value, tuple(getattr(loaded, c) for c in classes))


def _plain(number: Any) -> Any:
    """JSON has no NaN or infinity; NumPy reads them back from their names."""
    return number if isinstance(number, int) or math.isfinite(number) else str(number)


class _Encoder:
    """Counts entries on the way, so that a huge value is refused before it is copied."""

    def __init__(self) -> None:
        self.entries = 0

    def spend(self, entries: int) -> None:
        self.entries += entries
        if self.entries > MAX_ENTRIES:
            raise TooLarge

    def encode(self, value: Any, depth: int) -> Value:
        if depth > MAX_DEPTH:
            raise TooLarge
        if value is None or value is Ellipsis:
            return BLANK.copy()
        if isinstance(value, bool | np.bool_) or _is(value, "sympy.logic.boolalg", "BooleanAtom"):
            return {"type": "truth", "value": bool(value)}
        if isinstance(value, str):
            return {"type": "text", "value": str(value)}
        if isinstance(value, set | frozenset) or _is(value, "sympy", "FiniteSet"):
            self.spend(len(value))
            return {"type": "set", "items": [self.encode(v, depth + 1) for v in value]}
        if _is(value, "sympy", "Basic", "MatrixBase") or type(value).__module__.startswith(
            "statlib.proof"
        ):
            return self.symbolic(value, depth)
        if isinstance(value, numbers.Integral):
            whole = int(value)
            return {"type": "number", "value": whole if abs(whole) < 2**1000 else float(whole)}
        if isinstance(value, numbers.Real | Decimal):
            return {"type": "number", "value": _plain(float(value))}
        if isinstance(value, numbers.Complex) and value.imag == 0:
            return self.encode(value.real, depth)
        if isinstance(value, np.random.Generator):
            return {"type": "rng", "seed": int(value.integers(2**53))}
        if _is(value, "pandas", "DataFrame"):
            self.spend(value.shape[1])
            columns = {name: value[name].to_numpy() for name in value.columns}
            return _labelled(self.table(columns, depth) | {"as": "frame"}, value.index)
        if _is(value, "pandas", "Series"):
            series = self.encode(value.to_numpy(), depth) | {"as": "series"}
            if value.name is not None:
                series["name"] = str(value.name)
            return _labelled(series, value.index)
        if isinstance(value, Mapping):
            return self.table(value, depth)
        if isinstance(value, list | tuple | range):
            container = "tuple" if isinstance(value, tuple) else "list"
            items = self.sequence(value, depth) | {"as": container}
            named = hasattr(value, "_fields")
            return items | {"result": self.result(value, depth)} if named else items
        if hasattr(value, "__array__"):
            return self.array(np.asarray(value), depth)
        if _is(value, "matplotlib.artist", "Artist"):
            return {"type": "figure"}
        return self.result(value, depth)

    def result(self, result: object, depth: int) -> Value:
        """An object with the numbers among its attributes, one of which may be the answer."""
        fields = {}
        names = [] if callable(result) else [n for n in dir(result) if not n.startswith("_")]
        for name in names[:100]:
            with suppress(Exception), warnings.catch_warnings(action="ignore"):
                part = getattr(result, name)
                numeric = isinstance(part, float | np.ndarray) or _is(part, "pandas", "Series")
                if numeric and np.size(part) <= 20:
                    fields[name] = self.encode(np.asarray(part, float), depth + 1)
        other: Value = {"type": "other", "what": type(result).__name__[:60]}
        return other | {"fields": fields} if fields else other

    def table(self, columns: Mapping, depth: int) -> Value:
        self.spend(len(columns))
        fields = {str(name): self.encode(column, depth + 1) for name, column in columns.items()}
        if columns and all(column is ... for column in columns.values()):
            return BLANK.copy()
        whole = bool(columns) and all(isinstance(name, int | np.integer) for name in columns)
        table: Value = {"type": "table", "fields": fields}
        return table | {"whole_names": True} if whole else table

    def array(self, array: np.ndarray, depth: int) -> Value:
        if array.ndim == 0:
            return self.encode(array.item(), depth + 1)
        if array.size > MAX_ENTRIES:
            raise TooLarge
        if array.dtype.kind == "c" and not array.imag.any():  # as np.linalg.eig may return
            array = array.real
        if array.dtype.kind == "M":
            array = array.astype("datetime64[s]").astype(str)
        if array.dtype.kind not in "biuf":
            return self.sequence(array.tolist(), depth) | {"as": "array"}
        self.spend(array.size)
        flat = array.ravel().tolist()
        values = flat if np.isfinite(array).all() else [_plain(v) for v in flat]
        return {"type": "array", "shape": list(array.shape), "values": values}

    def sequence(self, items: Any, depth: int) -> Value:
        """Numbers, or equally shaped arrays, stack into an array; anything else is a list."""
        if len(items) > MAX_ENTRIES:
            raise TooLarge
        if all(type(item) in (int, float, bool) for item in items):
            array = np.array(items)
            return self.array(array if array.dtype != object else array.astype(float), depth)
        parts = [self.encode(item, depth + 1) for item in items]
        self.spend(sum(part["type"] != "array" for part in parts))
        if all(part["type"] == "blank" for part in parts):
            return BLANK.copy()
        if all(part["type"] in ("number", "truth") for part in parts):
            return {"type": "array", "shape": [len(parts)], "values": [p["value"] for p in parts]}
        if all(p["type"] == "array" and p["shape"] == parts[0]["shape"] for p in parts):
            values = [v for part in parts for v in part["values"]]
            shape, rows_as = [len(parts), *parts[0]["shape"]], parts[0].get("as", "array")
            return {"type": "array", "shape": shape, "values": values, "rows_as": rows_as}
        return {"type": "list", "items": parts}

    def symbolic(self, value: Any, depth: int) -> Value:
        from statlib.course.answers.expressions import encode_expression

        if _is(value, "sympy", "MatrixBase"):
            self.spend(len(value))
            if not value.free_symbols and all(entry.is_extended_real for entry in value):
                return self.array(np.array(value.tolist(), dtype=float), depth) | {"as": "matrix"}
        encoded = encode_expression(value)
        if "formula" in encoded and getattr(value, "is_number", False) and value.is_extended_real:
            return encoded | {"type": "number", "value": _plain(float(value))}
        return encoded


def _labelled(value: Value, index: Any) -> Value:
    """The value with its row labels, unless they only count the rows."""
    labels = [label if isinstance(label, int) else str(label) for label in index.tolist()]
    return value if labels == list(range(len(labels))) else value | {"labels": labels}


def with_picture(artist: Any) -> Value:
    """A figure for the teacher to look at. Drawing is slow, so `encode` leaves it out."""
    picture = io.BytesIO()
    try:
        figure = artist.get_figure(root=True)
        figure.savefig(picture, format="png", dpi=min(90, 1400 / max(figure.get_size_inches())))
    except Exception as error:  # such as bad TeX in a label
        return {"type": "error", "message": f"{type(error).__name__}: {error}"[:300]}
    if picture.tell() > 0.7 * MAX_ANSWER_BYTES:
        return {"type": "other", "what": "Figure", "too_large": True}
    drawn: Value = {"type": "figure", "png": base64.b64encode(picture.getvalue()).decode()}
    return drawn if any(axes.has_data() for axes in figure.axes) else drawn | {"empty": True}


def as_array(value: Value) -> np.ndarray:
    """The numbers of a "number", "truth" or "array" value."""
    if value["type"] == "array":
        return np.array(value["values"], dtype=float).reshape(value["shape"])
    return np.array(float(value["value"]))


def leaves(value: Value) -> Iterator[Value]:
    """The values inside a list, table, result object or function; any other value itself."""
    parts = value.get("outputs") or value.get("items") or value.get("fields", {}).values()
    if not parts:
        yield value
    for part in parts:
        yield from leaves(part)


def decode(value: Value) -> Any:
    """A fresh Python value from its JSON.

    >>> decode(encode({"n": 3, "x": (1.5, 2.0)}))
    {'n': 3, 'x': (1.5, 2.0)}
    """
    match value["type"]:
        case "blank":
            return None
        case "number" | "expression" | "derivation" if "tree" in value or "formula" in value:
            from statlib.course.answers.expressions import decode_expression

            return decode_expression(value)
        case "number" if isinstance(value["value"], str):
            return float(value["value"])
        case "number" | "truth" | "text":
            return value["value"]
        case "rng":
            return np.random.default_rng(value["seed"])
        case "set":
            return {decode(item) for item in value["items"]}
        case "list":
            return _contain([decode(item) for item in value["items"]], value)
        case "array":
            named = any(isinstance(v, str) for v in value["values"])
            array = np.array(value["values"], dtype=float if named else None)
            return _contain(array.reshape(value["shape"]), value)
        case "table":
            label = int if value.get("whole_names") else str
            return _contain({label(k): decode(v) for k, v in value["fields"].items()}, value)
    raise ValueError(f"A value of type {value.get('what', value['type'])} cannot be sent as data.")


def _contain(items: Any, value: Value) -> Any:
    match value.get("as"):
        case "list" | "tuple" as container:
            if isinstance(items, np.ndarray):
                like: Value = {"type": "array", "as": value.get("rows_as", "list")}
                rows = [_contain(row, like) for row in items] if items.ndim > 1 else None
                items = rows or items.tolist()
            return tuple(items) if container == "tuple" else items
        case "array":
            return np.array(items)
        case "matrix":
            import sympy

            return sympy.Matrix(items)
        case "series" | "frame" as container:
            import pandas as pd

            build = pd.Series if container == "series" else pd.DataFrame
            return build(items, index=value.get("labels"))
    return items


def describe(value: Value | None, width: int = 300) -> str:
    """An answer in a few words of plain text.

    >>> describe(encode(np.array([1 / 3, 2])))
    '[0.333333, 2]'
    """
    try:
        text = _text(value or BLANK)
    except Exception:  # the JSON comes from a student's process and may be anything
        text = "?"
    return text if len(text) <= width else text[: width - 1] + "…"


def _text(value: Value) -> str:
    match value["type"]:
        case "blank":
            return "..."
        case "number" | "array":
            text = np.array2string(
                as_array(value), separator=", ", threshold=30, formatter={"all": "{:.6g}".format}
            )
            return " ".join(text.split())
        case "truth" | "text":
            return str(value["value"])
        case "expression" | "derivation":
            from statlib.course.answers.expressions import decode_expression

            return str(decode_expression(value, evaluate=False))
        case "list" | "set":
            return "[" + ", ".join(_text(item) for item in value["items"][:30]) + "]"
        case "table":
            return "; ".join(f"{k}: {_text(v)}" for k, v in list(value["fields"].items())[:30])
        case "function":
            return " | ".join(_text(output) for output in value["outputs"][:3])
        case "error":
            return str(value["message"])
    return f"<{value.get('what', value['type'])}>"
