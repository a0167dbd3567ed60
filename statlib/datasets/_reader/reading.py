"""Read the tables that people really have into a DataFrame."""

from collections.abc import Collection
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from statlib._base.checks import refusal
from statlib.datasets._reader.cells import open_source
from statlib.datasets._reader.header import find_header
from statlib.text import say

if TYPE_CHECKING:
    import pandas as pd


def read_table(
    path: str | PathLike[str],
    *,
    as_text: bool | Collection[str] = False,
    missing: Collection[str | float] = (),
    header: int | None = None,
    footer: int | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    dayfirst: bool | None = None,
) -> "pd.DataFrame":
    """Read a CSV, text or Excel file of up to 60 MB.

    Titles, empty rows and summary rows are left out; numbers, dates and missing values are
    recognised. Where a file can be read in two ways, the error names the option to give.

    - ``as_text``: True, or a list of columns: keep these cells as text, blanks as ""
    - ``missing``: further ways to write a missing value, such as ["缺考", -999]
    - ``header``: the row of column names, counted from 1; 0 if there is none
    - ``footer``: how many of the last rows to leave out; 0 keeps every row
    - ``sheet``: the name of a workbook's sheet
    - ``encoding``: such as "big5"; UTF-8, UTF-16, GBK and Western European are recognised
    - ``delimiter``: the character between cells
    - ``decimal``: "." or ","
    - ``dayfirst``: whether 01/02/2024 is the first of February

    The table's ``attrs`` record the "encoding", "delimiter" and "sheet", and the file's row
    numbers for the "header" and the data "rows".
    """
    from statlib.datasets._reader.converting import convert
    from statlib.datasets._reader.splitting import Body

    if decimal not in (None, ".", ",") or len(delimiter or ",") != 1 or (footer or 0) < 0:
        raise refusal(
            "decimal must be '.' or ',', delimiter a single character, and footer a count.",
            "decimal 应为 '.' 或 ','，delimiter 应为单个字符，footer 应为行数。",
        )
    try:
        source = open_source(path, sheet, encoding, delimiter)
        header, names = find_header(source, header)
        body = Body(source, header, names, footer or 0)
        found = [column.name for column in body.columns]
        kept = (found if as_text else []) if isinstance(as_text, bool) else _listed(as_text)
        if unknown := [name for name in kept if name not in found]:
            raise refusal(
                f"as_text names {unknown}, but the columns are {found}.",
                f"as_text 指定了 {unknown}，但现有的列为 {found}。",
            )
        absent = {str(value).removesuffix(".0") for value in _listed(missing)}
        table, rows = convert(body, set(kept), absent, footer, decimal, dayfirst)
    except ValueError as error:
        raise ValueError(Path(path).name + say(": ", "：") + str(error)) from None
    table.attrs = {
        "encoding": source.encoding,
        "delimiter": source.encoding and source.delimiter,
        "sheet": source.sheet,
        "header": header,
        "rows": _RowNumbers(rows),
    }
    return table


class _RowNumbers(tuple[int, ...]):
    """pandas deep-copies ``attrs`` at every step; these never change, so they can be shared."""

    def __deepcopy__(self, memo: object) -> "_RowNumbers":
        return self


def _listed(value: Any) -> list[Any]:
    return [value] if isinstance(value, str | int | float) else list(value)
