"""Columns of dates. A shape gives a format, and pandas reads the cells that have it."""

import re
from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd

from statlib._base.checks import refusal
from statlib.datasets._reader.column import Column
from statlib.datasets._reader.spellings import DATE, VERSION, ZONE, plain
from statlib.text import say

DAYS, MONTHS = "date|日期", "month|月份|年月"
DATE_NAME = re.compile(rf"{MONTHS}|(.*[ _])?date|.*日期", re.IGNORECASE)
# Under which names, which numbers are dates. Every cell must be one, or they all stay numbers.
NUMBERED = [
    (DATE_NAME.pattern, r"(19|20)\d{6}", "%Y%m%d"),
    (f"{DAYS}|{MONTHS}", r"(19|20)\d{4}", "%Y%m"),
    (MONTHS, r"(19|20)\d\d\.\d\d?", "%Y.%m"),
    (DAYS, r"[2-5]\d{4}(\.\d+)?", "Excel"),
]


def from_numbers(column: Column) -> Any:
    """The dates of a column that is named as one and holds 20240131 or the like; else None."""
    if not DATE_NAME.fullmatch(column.name) or not column.present:
        return None
    present = column.having(column.present)
    cells = np.where(present, column.cells, np.array(None))
    for names, number, form in NUMBERED:
        named = re.fullmatch(names, column.name, re.IGNORECASE)
        if not named or not all(re.fullmatch(number, cell) for cell in set(cells[present])):
            continue
        if form == "%Y.%m" and any(map(column.stored, column.present)):
            continue  # a workbook stores October's 2024.10 as January's 2024.1
        if form == "Excel":
            return pd.to_datetime(cells.astype(float), unit="D", origin="1899-12-30").round("s")
        read = pd.to_datetime(cells, format=form, errors="coerce")
        if read[present].notna().all():
            return read
    return None


def holds_codes(column: Column) -> bool:
    """Whether cells shaped like dates are versions, such as 1.2.10, or rooms, such as 1001-2."""
    if DATE_NAME.fullmatch(column.name):
        return False
    example = column.cells[column.first(max(column.present, key=column.counts.__getitem__))]
    no_year = re.match(r"(?!1[6-9]|2[01])[0-9]{4}", example)
    return bool(no_year) or any(map(VERSION.fullmatch, column.present.values()))


def dates(column: Column, dayfirst: bool | None) -> Any:
    """Dates in the one order of day, month and year that makes sense of them all."""
    found = {code: m for code, shape in column.present.items() if (m := DATE.fullmatch(shape))}
    unsure = [match["unsure"] for match in found.values() if match["unsure"]]
    orders = {None: ["dmy", "mdy", "ymd"], True: ["dmy"], False: ["mdy"]}[dayfirst]
    if not unsure or (dayfirst is None and all(re.match(r"\d+\.\d+\.\d{4}", u) for u in unsure)):
        orders = ["dmy"]  # no country writes 01.02.2024 for the second of January
    readings = [_read(column, found, order) for order in orders]
    read, *others = sorted(readings, key=lambda reading: np.isnat(reading).sum())
    good = ~np.isnat(read)
    column.require(good, say("a date", "日期"))
    for other in others:
        if not np.isnat(other[good]).any() and (differ := good & (other != read)).any():
            index = int(differ.argmax())
            cell, both = column.quote(index), [str(r[index])[:10] for r in (read, other)]
            raise refusal(
                f"{cell} could be {both[0]} or {both[1]}. Pass dayfirst=True or dayfirst=False, "
                f"write the whole year first, or keep codes with as_text={[column.name]}.",
                f"{cell}可能是 {both[0]}，也可能是 {both[1]}。请传入 dayfirst=True 或 "
                f"dayfirst=False，或把四位年份写在最前；若是代码，请传入 as_text={[column.name]}。",
            )
    zoned = column.having(code for code, m in found.items() if re.search(ZONE, m["clock"] or ""))
    if not zoned.any():
        return read
    zones = {re.findall(ZONE, plain(cell))[-1] for cell in column.cells[zoned]}
    zone = pd.Timestamp(f"2000-01-01 00:00{zones.pop()}").tz if len(zones) == 1 else "UTC"
    return pd.to_datetime(read, utc=True).tz_convert(zone)


def _read(column: Column, found: dict[int, re.Match[str]], order: str) -> np.ndarray:
    """Each cell's moment, or NaT; in UTC if it has an offset."""
    forms = defaultdict(list)
    for code, match in found.items():
        forms[_format(match, order)].append(code)
    read = np.full(len(column.cells), np.datetime64("NaT", "us"))
    for form, codes in forms.items():
        chosen = column.having(codes)
        cells = column.cells[chosen]
        if any(column.shapes[code] != column.present[code] for code in codes):
            cells = np.array([plain(cell) for cell in cells], object)
        moments = _parse(cells, form)
        # 24:00 is how hourly records write the day's last reading.
        if (failed := np.isnat(moments)).any() and "%H" in form:
            midnight = [re.sub(r"(?<=[ T])24(?=:00(:00)?$)", "00", cell) for cell in cells[failed]]
            moments[failed] = _parse(midnight, form) + np.timedelta64(1, "D")
        read[chosen] = moments
    return read


def _parse(cells: Any, form: str) -> np.ndarray:
    read = pd.to_datetime(cells, format=form, dayfirst=form == "mixed", errors="coerce", utc=True)
    return read.tz_localize(None).to_numpy("datetime64[us]", copy=True)


def _format(match: re.Match[str], order: str) -> str:
    """The strptime format of a shape: each run of digits is the next field."""
    day = match["year_first"] or match["unsure"]
    if not day:
        return "mixed"  # the month has a name, so there is no order to mistake
    if match["year_first"] or re.search(r"\d{4}", day):
        order = "Ymd" if match["year_first"] else order.replace("ymd", "dmy").replace("y", "Y")
    clock = re.sub("[AaPp][Mm]", "%p", re.sub(ZONE, "%z", match["clock"] or ""))
    fields = iter(order[: len(re.findall(r"\d+", day))] + ("IMSf" if "%p" in clock else "HMSf"))
    return re.sub(r"\d+", lambda _: "%" + next(fields), day + clock)
