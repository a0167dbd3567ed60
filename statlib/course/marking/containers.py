"""Does an answer equal the expected value? If not, what is wrong, and what share is right?"""

import re
from itertools import product

import numpy as np

from statlib.course.answers.records import Rules, Value
from statlib.course.answers.values import as_array, describe, leaves
from statlib.course.marking.faults import (
    MISSHAPEN,
    Fault,
    differs,
    not_an_array,
    transposed_fault,
    wrong_type,
)
from statlib.course.marking.misplaced import look_inside
from statlib.course.marking.numeric import compare_numbers
from statlib.course.marking.parts import Part, together
from statlib.course.marking.readings import (
    NUMERIC,
    as_numbers,
    from_numbers,
    items_of,
    layouts,
    named_parts,
    numbers_in,
    turned,
    unit_in,
)
from statlib.course.marking.tolerance import SHORT, Target, coarse_unit, common_places
from statlib.course.marking.words import compare_selections, plain, reworded
from statlib.text import say

SYMBOLIC = {"expression", "number", "array", "list"}

Named = dict[str, Value]


def compare(expected: Value, given: Value, rules: Rules) -> Fault | None:
    """None if the two are equivalent, or else the fault."""
    wanted, found = numbers_in(expected), numbers_in(given)
    rules = rules | {"places": common_places(wanted, found), "coarse_unit": coarse_unit(found)}
    fault = _compare(expected, given, rules)
    if fault and not fault.seen and (among := _formulas_among(expected, given, rules)):
        return among
    if fault and (other := turned(given)) and _compare(expected, other, rules) is None:
        return transposed_fault()
    wider = given["type"] == "table" and found.size > wanted.size  # another column may be meant
    if fault and not fault.seen and (fault.name in MISSHAPEN or wider):
        wholes = filter(None, (given.get("result"), given))
        inside = [look_inside(fault, expected, whole, rules) for whole in wholes]
        fault = max(inside, key=lambda fault: bool(fault.seen))
    if fault and not fault.seen and found.size > 1 and len(np.unique(found)) == 1:
        return fault._replace(share=0)  # one number written everywhere is a placeholder
    return fault


def _formulas_among(expected: Value, given: Value, rules: Rules) -> Fault | None:
    """Held if every formula is there, as `solve` gives roots: with others, or in its own order."""
    wanted, found = list(leaves(expected)), list(leaves(given))
    symbolic = expected["type"] != "table" and any(w["type"] == "expression" for w in wanted)
    if not (symbolic and found != [given] and len(wanted) <= len(found) <= SHORT):
        return None
    for want in wanted:
        same = next((got for got in found if _compare(want, got, rules) is None), None)
        if same is None:
            return None
        found.remove(same)
    message = say(
        "The right formula is in there, but not in the form or order asked for.",
        "正确的表达式就在其中，但形式或顺序不符合要求。",
    )
    return Fault("inside", message, None, say("Found in ", "见于 ") + f"`{describe(given, 80)}`")


def _compare(expected: Value, given: Value, rules: Rules) -> Fault | None:
    """The best outcome over the ways of reading the two."""
    faults, named = [], expected.get("as") == "frame" and _has_columns(given)
    for want, got in product(layouts(expected), layouts(given, expected.get("name"))):
        if named and not want["type"] == got["type"] == "table":
            continue  # both name their columns, and the names would go unchecked
        relabelled = want.get("labels") != expected.get("labels")
        if relabelled and "labels" not in got and (got["type"] != "table" or "as" in got):
            continue  # the column that became the labels would go unchecked
        if (fault := _as_laid_out(want, got, rules)) is None:
            return None
        faults.append(fault)
    return max(faults, key=lambda fault: (fault.share or 0, fault.name not in MISSHAPEN))


def _has_columns(value: Value) -> bool:
    """A DataFrame has, and so has a dict of lists or of dicts."""
    parts = value["fields"].values() if value["type"] == "table" else ()
    return any(part["type"] in ("array", "list", "table") for part in parts)


def _as_laid_out(expected: Value, given: Value, rules: Rules) -> Fault | None:
    kind = expected["type"]
    if "expression" in (kind, given["type"]) and {kind, given["type"]} <= SYMBOLIC:
        from statlib.course.marking.symbolic import compare_expressions

        return compare_expressions(expected, given, rules)
    if kind == "blank":
        return None if given["type"] == "blank" else differs()
    if given["type"] == "blank":
        return wrong_type(kind, given)
    if kind in ("text", "truth"):
        return _word(expected, given, rules)
    if (wanted := _labelled(expected, given)) and (parts := _labelled(given, expected)):
        return _by_label(expected, wanted, parts, rules)
    if kind in ("list", "set") and given["type"] == "text":
        pieces = re.split(r"[,，;；、]", given["value"].strip("[]{}"))
        given = {"type": "list", "items": [{"type": "text", "value": p} for p in pieces]}
    if kind in ("list", "set") and given["type"] in ("list", "set", "array"):
        return _collections(expected, given, rules)
    if kind == "array" and given["type"] == "set" and len(expected["shape"]) == 1:
        return _collections(expected, given, rules)
    return _as_numbers(expected, given, rules)


def _word(expected: Value, given: Value, rules: Rules) -> Fault | None:
    """Another of the solution's own words is wrong; a new one may mean the same."""
    if expected["type"] == "truth" and given["type"] in NUMERIC and as_array(given).size == 1:
        if as_array(given).item() not in (0, 1):
            return wrong_type("truth", given)
        return None if as_array(given).item() == expected["value"] else differs()
    if given["type"] not in ("text", "truth", "number"):
        return wrong_type(expected["type"], given)
    word = plain(str(given["value"]))
    if word == plain(str(expected["value"])):
        return None
    known = ("true", "false") if expected["type"] == "truth" else rules.get("words", ())
    return differs() if word in known else reworded(given)


def _as_numbers(expected: Value, given: Value, rules: Rules) -> Fault | None:
    numeric = all(leaf["type"] in NUMERIC for leaf in leaves(expected))
    want, got = as_numbers(expected) if numeric else None, as_numbers(given)
    if want is None or got is None:
        return wrong_type(expected["type"], given)
    noise = as_numbers(_noise_of(expected))
    target = Target(want, want * 0 if noise is None else noise, rules)
    fault = compare_numbers(target, got)
    is_array = given["type"] in NUMERIC or given.get("as") == "frame" and want.size > 1
    if fault and fault.name == "shape" and ("result" in given or not is_array):
        return not_an_array(want.shape, given)  # `got` has a shape of our own making
    if fault and fault.name == "order" and (labels := _labels(given)) and not _labels(expected):
        # The student's labels may make any order right, but the solution has none to match them.
        listed = ", ".join(f"`{str(label)[:40]}`" for label in labels[:SHORT])
        seen = say(f"Another order, labelled {listed}", f"顺序不同，标签依次为 {listed}")
        return fault._replace(share=None, seen=seen)
    if fault and not fault.seen and (unit := unit_in(given)):
        seen = say(
            f"It is not the expected number, unless “{unit}” is another unit",
            f"数值与正确值不符，除非“{unit}”是另一种单位",
        )
        return Fault("unit", seen + say(".", "。"), None, seen)
    # "2.4%" is 0.024, and is 2.4 where a percentage was asked for.
    if fault and (in_percent := as_numbers(given, percent=1)) is not None:
        return fault if (in_percent == got).all() or compare_numbers(target, in_percent) else None
    return fault


def _labels(value: Value) -> list[int | str]:
    return [*value.get("labels", ()), *value.get("fields", ())]


def _noise_of(value: Value) -> Value:
    """A value of the same layout that holds the noise of each number."""
    if "items" in value:
        return value | {"items": [_noise_of(item) for item in value["items"]]}
    if "fields" in value:
        return value | {"fields": {k: _noise_of(part) for k, part in value["fields"].items()}}
    shape = as_array(value).shape
    return from_numbers(np.reshape(value["noise"], shape) if "noise" in value else np.zeros(shape))


def _collections(expected: Value, given: Value, rules: Rules) -> Fault | None:
    wanted, items = items_of(expected), items_of(given)
    names = [plain(item["value"]) for item in wanted if item["type"] == "text"]
    if names and len(set(names)) == len(wanted) and expected.get("as") != "series":
        if items and not any(item["type"] == "text" for item in items):
            return wrong_type("text", items[0])  # such as the columns' numbers for their names
        return compare_selections(expected, given)
    if "set" in (expected["type"], given["type"]):
        wanted, items = (sorted(side, key=_sort_key) for side in (wanted, items))
        same = len(wanted) == len(items) and not any(
            _compare(want, item, rules) for want, item in zip(wanted, items, strict=True)
        )
        return None if same else compare_selections(expected, given)
    if len(wanted) != len(items):
        flat = _as_numbers(expected, given, rules)
        message = say(
            f"Expected {len(wanted)} items, but there are {len(items)}.",
            f"应有 {len(wanted)} 项，这里却有 {len(items)} 项。",
        )
        return Fault("shape", message) if flat and flat.name in MISSHAPEN else flat
    parts = [
        Part(say(f"Item {number}: ", f"第 {number} 项："), want, _compare(want, item, rules))
        for number, (want, item) in enumerate(zip(wanted, items, strict=True), 1)
    ]
    return together(expected, parts, rules)


def _sort_key(value: Value) -> tuple[float, str]:
    return (float(value["value"]), "") if value["type"] == "number" else (0, plain(describe(value)))


def _label(name: object) -> str:
    """As in Python, True, 1 and 1.0 are one label."""
    return plain({"False": "0", "True": "1"}.get(str(name), str(name)))


def _labelled(value: Value, other: Value) -> Named | None:
    """The named parts, if the names tell them apart. Rows 0, 1, 2, ... may be only a count."""
    if value["type"] != "table" and "labels" not in value:
        theirs = other.get("labels") or other.get("fields") or ()
        if not theirs or set(map(_label, theirs)) != set(map(_label, range(len(theirs)))):
            return None
    if other["type"] != "table" and other.get("as") != "series":
        return None
    parts = named_parts(value)
    return dict(parts) if parts and len(dict(parts)) == len(parts) else None


def _by_label(expected: Value, wanted: Named, given: Named, rules: Rules) -> Fault | None:
    spare = {_label(name): part for name, part in given.items() if name not in wanted}
    found = {name: given.get(name) or spare.pop(_label(name), None) for name in wanted}
    missing = [name for name, part in found.items() if part is None]
    rows = expected.get("as") == "series"
    fault = None
    if as_one := expected["type"] == "array" and not missing:
        in_order: Value = {"type": "list", "items": [part for part in found.values() if part]}
        fault = _as_numbers(expected, in_order, rules)
    if fault and fault.name == "order":
        return Fault("entries", say("Values are under the wrong labels.", "数值与标签对应错了。"))
    long = rows and len(wanted) > SHORT
    if long and missing:  # no share is at stake, so the other rows need no comparing
        return _part(missing[0], wanted[missing[0]], None, rows, rules).fault
    if not as_one or fault and fault.name == "entries" and not long:  # name the wrong entries
        parts = [_part(name, wanted[name], part, rows, rules) for name, part in found.items()]
        fault = together(expected, parts, rules)
    if fault is None and rows and spare and not len(spare) <= len(wanted) <= SHORT:
        # Choosing the rows may have been the task.
        message = say(
            "The rows asked for are right, but there are others.", "所求各行正确，但还有多余的行。"
        )
        seen = say(f"{len(spare)} more rows", f"多出 {len(spare)} 行")
        return Fault("inside", message, None, seen)
    return fault


def _part(name: str, expected: Value, given: Value | None, is_row: bool, rules: Rules) -> Part:
    if given:
        return Part(say(f"`{name}`: ", f"`{name}`："), expected, _compare(expected, given, rules))
    # The label of a row may be the answer, as that of the best group is.
    message = (
        say("A row is missing, or has another label.", "缺少某一行，或其标签不同。")
        if is_row
        else say(f"There is no column or key `{name}`.", f"没有名为 `{name}` 的列或键。")
    )
    return Part("", expected, Fault("labels", message))
