"""From the columns of a file to a DataFrame: which rows are data, and what each column holds."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from statlib.datasets._reader import dates, numbers
from statlib.datasets._reader.column import Column
from statlib.datasets._reader.spellings import MISSING_TEXT
from statlib.datasets._reader.splitting import Body, refuse_extra_cells
from statlib.datasets._reader.summaries import Summaries


def convert(
    body: Body,
    as_text: set[str],
    missing: set[str],
    footer: int | None,
    decimal: str | None,
    dayfirst: bool | None,
) -> tuple[pd.DataFrame, list[int]]:
    """The table, and the file's number for each of its rows."""
    numeric = [c for c in body.columns if c.name not in as_text and c.kind == "number"]
    mark = decimal or numbers.decimal_mark(numeric, body.columns[0].source.delimiter)
    # A column's text is kept wherever a later step may have to look at it.
    bare = [
        c for c in numeric if numbers.is_bare(c, mark) and not dates.DATE_NAME.fullmatch(c.name)
    ]
    body.fill([] if missing else bare, mark)
    columns = [c if c.name in as_text else _blanked(c, missing) for c in body.columns]
    values = {c.name: numbers.floats(c, mark) for c in columns if c.kind == "number"}
    kept = np.ones(len(columns[0].rows), bool)
    if footer != 0:
        kept = ~Summaries(columns, values, mark).left_out(ask=footer is None)
    if not kept.all():
        columns, values = [column.only(kept) for column in columns], {}
    refuse_extra_cells(columns, body.named)

    def typed(column: Column) -> Any:
        if column.name in as_text:
            return column.cells
        if column.kind == "number" and (read := dates.from_numbers(column)) is not None:
            return read.as_unit("us")
        if column.kind == "number" and not numbers.holds_ids(column):
            read = values[column.name] if column.name in values else numbers.floats(column, mark)
            return numbers.checked(column, read, mark, told=decimal is not None)
        if column.kind == "date" and (dayfirst is not None or not dates.holds_codes(column)):
            return dates.dates(column, dayfirst)
        text = column.cells
        if text.dtype == float:  # its only numbers were in rows left out, and dashes remain
            text = np.array(column.shapes, object)[column.codes]
        absent = column.where(MISSING_TEXT.__contains__)
        return np.where(absent, np.array(None), text) if absent.any() else text

    table = {column.name: typed(column) for column in columns if column.place < body.named}
    return pd.DataFrame(table, copy=False), columns[0].rows.tolist()


def _blanked(column: Column, missing: set[str]) -> Column:
    """The column with blanks for the user's own ways to write a missing value."""
    if not missing:
        return column
    absent = pd.Index(column.cells, object).isin(missing | {f"{cell}.0" for cell in missing})
    codes = np.where(absent, np.intp(len(column.padded)), column.codes)
    return replace(column, padded=[*column.padded, ""], codes=codes)
