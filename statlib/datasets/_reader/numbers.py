"""Columns of numbers: the file's decimal mark, and all of a column converted or none."""

import re

import numpy as np

from statlib._base.checks import refusal
from statlib.datasets._reader.column import Column
from statlib.datasets._reader.spellings import CODE, IDENTIFIER, MISSING, marks, plain
from statlib.text import say

NOT_DIGITS = {point: str.maketrans(point, ".", "$¥€£% '’" + other) for point, other in (".,", ",.")}


def decimal_mark(columns: list[Column], delimiter: str) -> str:
    """The file's decimal mark, from the cells that can be read only one way."""
    # Semicolons are the sign of a locale in which 1.234 may be a thousand and more.
    doubtful = {",", "."} if delimiter == ";" else {","}
    proof: dict[str, tuple[Column, int]] = {}
    doubt = None
    for column in columns:
        for code, shape in column.present.items():
            possible = [] if column.stored(code) else marks(shape)
            if len(possible) == 1:
                proof.setdefault(possible[0], (column, code))
            elif possible and doubtful & set(shape):
                doubt = doubt or (column, code)
    if len(proof) == 2:
        point, comma = (_example(*proof[mark]) for mark in ".,")
        raise refusal(
            f"{point} has a decimal point but {comma} a decimal comma. "
            "Use one of them throughout, or name a column of codes in as_text=.",
            f"{point}以点为小数点，{comma}却以逗号为小数点。"
            "请统一写法；若某列是代码，可把列名写入 as_text=。",
        )
    if doubt and not proof:
        raise refusal(
            f"{_example(*doubt)} could have three decimals or a thousands separator. "
            "Name the decimal mark with decimal='.' or decimal=','.",
            f"{_example(*doubt)}可能带三位小数，也可能带千位分隔符。"
            "请用 decimal='.' 或 decimal=',' 指明小数点。",
        )
    return "," if "," in proof else "."


def _example(column: Column, code: int) -> str:
    return column.quote(column.first(code))


def is_bare(column: Column, decimal: str) -> bool:
    """Whether every cell is missing or a number with nothing to take off, and none can be an id."""
    bare = rf" *(-?(0|9{{1,15}})|-?\d+[{decimal}]\d+([eE][+-]\d+)?|-?9[eE][+-]\d+)[ \v]*"
    return all(re.fullmatch(bare, s) or MISSING.fullmatch(s) for s in column.padded)


def holds_ids(column: Column) -> bool:
    shapes = column.present.values()
    return not {".", ","} & set("".join(shapes)) and any(map(IDENTIFIER.fullmatch, shapes))


def floats(column: Column, decimal: str) -> np.ndarray:
    """Each cell's number, or NaN. `checked` says whether the column may be read so."""
    if column.cells.dtype == float:
        return column.cells
    values = np.full(len(column.cells), np.nan)
    read_with = {code: _mark(column, code, decimal) for code in column.present}
    for mark in ".,":
        chosen = column.having(code for code in read_with if read_with[code] == mark)
        if chosen.any():
            text = "\n".join(map(plain, column.cells[chosen])).translate(NOT_DIGITS[mark])
            values[chosen] = np.array(text.split("\n"), float)
    percent = column.having(code for code, shape in column.present.items() if "%" in shape)
    values[percent] = [float(f"{value / 100:.15g}") for value in values[percent]]
    return values


def _mark(column: Column, code: int, decimal: str) -> str | None:
    possible = ["."] if column.stored(code) else marks(column.present[code])
    return decimal if decimal in possible else next(iter(possible), None)


def half_unit(column: Column, index: int, decimal: str) -> float:
    """How far rounding to its printed digits can have moved a cell."""
    code = int(column.codes[index])
    shape, mark = column.present[code], _mark(column, code, decimal) or decimal
    places = len(re.sub(r"\D.*", "", shape.partition(mark)[2])) + 2 * ("%" in shape)
    return 0.5 * 10.0**-places


def checked(column: Column, values: np.ndarray, decimal: str, told: bool) -> np.ndarray:
    """The values, whole if all are, once the cells prove to be numbers of one kind."""
    shapes = column.present
    good = [code for code in shapes if column.stored(code) or decimal in marks(shapes[code])]
    if len(good) < len(shapes):
        what = say(f"a number with the decimal mark {decimal!r}", "数值")
        column.require(column.having(good), what)
    codes = [code for code, shape in shapes.items() if CODE.fullmatch(shape)]
    if codes and not told and not re.search(r"[.,]|[eE][+-]", "".join(shapes.values())):
        raise refusal(
            f"{_example(column, codes[0])} could be a code or a power of ten. "
            f"Pass as_text={[column.name]} for codes, or decimal='.' for numbers.",
            f"{_example(column, codes[0])}可能是代码，也可能是科学记数法。"
            f"若是代码请传入 as_text={[column.name]}，若是数值请传入 decimal='.'。",
        )
    units = {re.sub("[^$¥€£%]", "", s): code for code, s in shapes.items() if s != "0"}
    if "%" not in units:
        units.pop("", None)  # a ledger may give only its first amount a currency sign
    if len(units) > 1:
        one, other = (_example(column, units[unit]) for unit in sorted(units)[:2])
        raise refusal(
            f"{one} and {other} differ in their currency or % sign. "
            f"Write them in one unit, or keep the column as text with as_text={[column.name]}.",
            f"{one}与{other}的货币符号或百分号不一致。"
            f"请统一单位，或用 as_text={[column.name]} 把整列读为文本。",
        )
    whole = all((part == part.round()).all() for part in (values[:100], values))
    return values.astype(np.int64) if whole and (np.abs(values) < 2**53).all() else values
