"""Does an answer equal the expected value? If not, what is wrong, and what share is right?"""

from itertools import product

import numpy as np

from statlib.course.answers.records import Rules, Value
from statlib.course.answers.values import as_array, describe, leaves
from statlib.course.marking.faults import Fault, differs, wrong_type
from statlib.course.marking.numeric import compare_numbers, telling
from statlib.course.marking.readings import (
    NUMERIC,
    as_numbers,
    from_numbers,
    items_of,
    layouts,
    named_parts,
    numbers_in,
)
from statlib.course.marking.tolerance import SHORT, Target, common_places
from statlib.course.marking.words import compare_selections, plain, reworded
from statlib.text import say

SYMBOLIC = {"expression", "number", "array", "list"}
MISSHAPEN = ("labels", "shape", "type")  # faults that say nothing of the numbers

Parts = list[tuple[str, Value]]


def compare(expected: Value, given: Value, rules: Rules) -> Fault | None:
    """None if the two are equivalent, or else the fault."""
    wanted, found = numbers_in(expected), numbers_in(given)
    rules = rules | {"places": common_places(wanted, found)}
    fault = _compare(expected, given, rules)
    if fault and not fault.seen and fault.name in MISSHAPEN:
        return _elsewhere(fault, expected, given, rules)
    if fault and not fault.seen and found.size > 1 and len(np.unique(found)) == 1:
        return fault._replace(share=0)  # one number written everywhere is a placeholder
    return fault


def _compare(expected: Value, given: Value, rules: Rules) -> Fault | None:
    """The best outcome over the ways of reading the two."""
    faults = []
    for want, got in product(layouts(expected), layouts(given)):
        relabelled = want.get("labels") != expected.get("labels")
        if relabelled and "labels" not in got and (got["type"] != "table" or "as" in got):
            continue  # the column that became the labels would go unchecked
        if (fault := _as_laid_out(want, got, rules)) is None:
            return None
        faults.append(fault)
    return max(faults, key=lambda fault: (fault.share or 0, fault.name not in MISSHAPEN))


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
    if kind in ("list", "set") and given["type"] in ("list", "set", "array"):
        return _collections(expected, given, rules)
    if kind == "array" and given["type"] == "set" and len(expected["shape"]) == 1:
        return _collections(expected, given, rules)
    return _as_numbers(expected, given, rules)


def _word(expected: Value, given: Value, rules: Rules) -> Fault | None:
    """Another of the solution's own words is wrong; a new one may mean the same."""
    if expected["type"] == "truth" and given["type"] in NUMERIC and as_array(given).size == 1:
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
    # "2.4%" is 0.024, and is 2.4 where a percentage was asked for.
    if fault and (in_percent := as_numbers(given, percent=1)) is not None:
        return fault if (in_percent == got).all() or compare_numbers(target, in_percent) else None
    return fault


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
        return compare_selections(expected, given)
    if "set" in (expected["type"], given["type"]):
        wanted, items = (sorted(side, key=_sort_key) for side in (wanted, items))
        same = len(wanted) == len(items) and not any(
            _compare(want, item, rules) for want, item in zip(wanted, items, strict=True)
        )
        return (
            None
            if same
            else compare_selections(
                expected | {"type": "set"} if "items" in expected else expected, given
            )
        )
    if len(wanted) != len(items):
        flat = _as_numbers(expected, given, rules)
        message = say(
            f"Expected {len(wanted)} items, but there are {len(items)}.",
            f"应有 {len(wanted)} 项，这里却有 {len(items)} 项。",
        )
        return Fault("shape", message) if flat and flat.name in MISSHAPEN else flat
    places = [say(f"Item {i}: ", f"第 {i} 项：") for i in range(1, len(items) + 1)]
    faults = [_compare(want, item, rules) for want, item in zip(wanted, items, strict=True)]
    return _together(expected, wanted, faults, places, rules)


def _sort_key(value: Value) -> tuple[float, str]:
    return (float(value["value"]), "") if value["type"] == "number" else (0, plain(describe(value)))


def _labelled(value: Value, other: Value) -> Parts | None:
    """The named parts, if the names tell them apart. Rows 0, 1, 2, ... may be only a count."""
    if value["type"] != "table" and "labels" not in value:
        theirs = other.get("labels") or other.get("fields") or ()
        if not theirs or set(map(str, theirs)) != set(map(str, range(len(theirs)))):
            return None
    if other["type"] != "table" and other.get("as") != "series":
        return None
    parts = named_parts(value)
    return parts if parts and len(dict(parts)) == len(parts) else None


def _by_label(expected: Value, wanted: Parts, parts: Parts, rules: Rules) -> Fault | None:
    exact, asked = dict(parts), dict(wanted)
    spare = {plain(name): part for name, part in parts if name not in asked}
    found = {name: exact.get(name) or spare.pop(plain(name), None) for name in asked}
    missing = [name for name, part in found.items() if part is None]
    if len(missing) == len(spare) == 1 < len(wanted):  # such as "const" for "Intercept"
        (name,), (part,) = missing, spare.values()
        if _compare(asked[name], part, rules) is None:
            found[name], missing, spare = part, [], {}
    absent = Fault("labels", say("this label is missing.", "缺少这个标签。"))
    pairs = ((asked[name], part) for name, part in found.items())
    rows = expected.get("as") == "series"
    if expected["type"] == "array" and not missing:
        fault = _as_numbers(
            expected, {"type": "list", "items": [p for p in found.values() if p]}, rules
        )
        if fault and fault.name == "layout":
            fault = Fault(
                "entries", say("Values are under the wrong labels.", "数值与标签对应错了。")
            )
        elif fault and fault.name == "entries":  # an index would mean nothing to the student
            fault = _part_by_part(
                expected, wanted, [p and _compare(w, p, rules) for w, p in pairs], rules
            )
    else:
        faults = [_compare(want, part, rules) if part else absent for want, part in pairs]
        fault = _part_by_part(expected, wanted, faults, rules)
    if fault is None and rows and spare and not len(spare) <= len(wanted) <= SHORT:
        # Choosing the rows may have been the task.
        message = say(
            "The rows asked for are right, but there are others.", "所求各行正确，但还有多余的行。"
        )
        return Fault(
            "inside", message, 0.5, say(f"{len(spare)} more rows", f"多出 {len(spare)} 行")
        )
    return fault


def _part_by_part(
    whole: Value, wanted: Parts, faults: list[Fault | None], rules: Rules
) -> Fault | None:
    # Row labels may be part of the answer, as the best group's is, so a missing one is not named.
    secret = [fault and fault.name == "labels" and whole["type"] != "table" for fault in faults]
    places = [
        say("A row: ", "某一行：") if hide else say(f"`{name}`: ", f"`{name}`：")
        for (name, _), hide in zip(wanted, secret, strict=True)
    ]
    return _together(whole, [part for _, part in wanted], faults, places, rules)


def _together(
    whole: Value, parts: list[Value], faults: list[Fault | None], places: list[str], rules: Rules
) -> Fault | None:
    """One fault for the whole, with the share that its right parts earn."""
    told = [(place, fault) for place, fault in zip(places, faults, strict=True) if fault]
    if not told:
        return None
    place, first = next(((p, fault) for p, fault in told if fault.seen), told[0])
    message = " ".join(dict.fromkeys(p + fault.message for p, fault in told[:3]))
    rows = parts if whole.get("as") != "frame" else items_of(parts[0])
    if len(rows) > SHORT and whole.get("as"):  # data, not separate results: all or nothing
        place, first = min(told, key=lambda pair: (bool(pair[1].seen), pair[1].share or 0))
        return Fault(
            first.name, message, first.share if first.seen else 0, first.seen and place + first.seen
        )
    weights = [max(_worth(p, whole, rules), bool(f)) for p, f in zip(parts, faults, strict=True)]
    share = np.average([(fault.share or 0) if fault else 1 for fault in faults], weights=weights)
    no_view = any(fault.share is None for _, fault in told)
    return Fault(
        first.name, message, None if no_view else float(share), first.seen and place + first.seen
    )


def _worth(part: Value, whole: Value, rules: Rules) -> int:
    """How many separate results a part holds. The words in a table's column name its rows."""
    worth = 0
    for leaf in leaves(part):
        if leaf["type"] in ("number", "array"):
            count = int(telling(Target.of(leaf, rules)).sum())
            worth += count if count <= SHORT else 1
        else:
            worth += whole.get("as") != "frame"
    return worth


@np.errstate(all="ignore")
def _elsewhere(fault: Fault, expected: Value, given: Value, rules: Rules) -> Fault:
    """The answer has the wrong form. Hold it if the right numbers are in it nonetheless."""
    numeric = [leaf for leaf in leaves(expected) if leaf["type"] in ("number", "array")]
    found = np.sort(numbers_in(given))
    found = found[~np.isnan(found)]
    hits: list[bool] = []
    for leaf in numeric if found.size else ():
        target = Target.of(leaf, rules)
        above = np.searchsorted(found, target.values).clip(max=found.size - 1)
        there = target.agrees(found[above]) | target.agrees(found[(above - 1).clip(0)])
        hits += there[~np.isnan(target.values)].tolist()
    share = float(np.mean(hits)) if hits and found.size <= 200 + 10 * len(hits) else 0
    text = describe(given, 80)
    if share == 1 and found.size > len(hits) and fault.name != "labels":
        message = say(
            " The right value is in there: give that alone.", "正确的值就在其中，请把它单独取出来。"
        )
        return Fault(
            "inside", fault.message + message, 1, say(f"Found in `{text}`", f"见于 `{text}`")
        )
    if share == 1 or fault.name == "labels" and share > (fault.share or 0) and share >= 0.5:
        seen = say(
            f"{sum(hits)} of the {len(hits)} numbers are there, with other labels or layout",
            f"{len(hits)} 个数中有 {sum(hits)} 个正确，但形式或标签不同",
        )
        return Fault("layout", fault.message, share, seen)
    if given["type"] == "text" and found.size:  # such as "sqrt(2)"
        return reworded(given, fault.message)
    return fault
