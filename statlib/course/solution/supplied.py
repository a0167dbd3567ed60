"""The columns of an expected table that merely repeat data which students are given."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from statlib.course.answers.records import Solution
from statlib.course.answers.values import as_array, encode, leaves
from statlib.course.marking.readings import numbers_in
from statlib.course.marking.tolerance import SHORT
from statlib.course.notebook.dataflow import names_bound
from statlib.course.notebook.markers import visibility


def note_supplied(solution: Solution, cells: Sequence[str], namespace: Mapping[str, Any]) -> None:
    columns = [
        leaf
        for key in solution["keys"].values()
        if key["kind"] in ("table", "list")
        for leaf in leaves(key["expected"])
        if leaf["type"] == "array" and 1 < len(leaf["values"]) <= SHORT
    ]
    if not columns:
        return
    statements = [(names_bound(line), public) for c in cells for line, public in visibility(c)]
    names = {name for bound, _ in statements for name in bound} - solution["keys"].keys()
    names -= {name for bound, public in statements if not public for name in bound}
    for value in map(namespace.get, names):
        if hasattr(value, "__array__") or isinstance(value, list | dict):
            data = numbers_in(encode(value))
            for column in columns:
                if np.isin(as_array(column), data).all():
                    column["supplied"] = True
