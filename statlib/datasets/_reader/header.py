"""Find the column names among a file's first rows, below any title."""

import re
import warnings
from collections import Counter
from itertools import islice, zip_longest

from statlib._base.checks import refusal
from statlib.datasets._reader.cells import SAMPLE_ROWS, Source
from statlib.datasets._reader.spellings import MISSING_TEXT, PADDING, is_value, marks
from statlib.text import say

Rows = dict[int, list[str]]  # keyed by the row's number in the file, from 1

COMMENT = re.compile(r"sep=.?|```\w*|# (?!of ).+")
DETAIL = re.compile(r"[^\d:：]+(：|: ).+")  # such as 课程：统计建模


def find_header(source: Source, header: int | None) -> tuple[int, list[str]]:
    """The number of the header row, and its cells."""
    stripped = ([cell.strip(PADDING) for cell in row] for row in source.rows())
    filled = ((n, row) for n, row in enumerate(stripped, 1) if any(row) and n >= (header or 0))
    rows = dict(islice(filled, SAMPLE_ROWS))
    if header and header not in rows:
        raise refusal(
            f"header={header!r} is not a row with anything in it; rows count from 1.",
            f"header={header!r} 所指的行没有内容；行号从 1 开始。",
        )
    if not rows:
        raise refusal("The file is empty.", "文件是空的。")
    header = _first_wide_row(rows) if header is None else header
    names, *body = [rows.get(header, []), *(row for n, row in rows.items() if n > header)]
    # R's write.table puts no name over the row names. They are quoted, or count from 1.
    if names and {len(row) for row in body} == {len(names) + 1} and any(row[-1] for row in body):
        quoted = source.data.startswith(b'"')
        counted = [row[0] for row in body] == [str(i + 1) for i in range(len(body))]
        if (quoted and source.delimiter == " ") or (
            counted and (quoted or source.delimiter != ",")
        ):
            names = ["", *names]
    return header, names


def _filled(row: list[str]) -> set[int]:
    return {place for place, cell in enumerate(row) if cell}


def _is_preamble(row: list[str]) -> bool:
    """A comment, or the details of an export: "Date:" beside its value, or both in one cell."""
    filled = list(filter(None, row))
    keyed = filled[0].endswith((":", "：")) and not filled[-1].endswith((":", "："))
    return keyed or bool(COMMENT.fullmatch(row[0])) or all(map(DETAIL.fullmatch, filled))


def _first_wide_row(rows: Rows) -> int:
    """The first row as wide as the table. If the next could as well be the header, ask."""
    numbers = [n for n in rows if not _is_preamble(rows[n])] or list(rows)
    # The lower half is data, whatever stands above the table.
    lower = [rows[n] for n in numbers[-(len(numbers) // 2) :]]
    use = Counter(place for row in lower for place in _filled(row))
    used = {place for place, count in use.items() if 2 * count >= len(lower)}
    # Programs leave the column of row labels, the first, without a name.
    needed = used - {0} or used
    for i, number in enumerate(numbers):
        row, after = rows[number], numbers[i + 1 : i + 6]
        names, below = _filled(row), [rows[n] for n in after]
        if 2 * len(names & used) <= len(used) and not needed <= names:
            continue
        rival = len(after) > 1 and needed <= _filled(below[0]) and _could_be_names(below[0])
        apart = rival and after[0] > number + 1 and after[1] == after[0] + 1
        if rival and not needed <= names:
            repeated = any(row[place] in below[0][place : place + 1] for place in names)
            headed = any(map(is_value, below[1]))
            if repeated or (headed and (apart or len(row) < len(below[0]))):
                continue  # a title, or the upper tier of a header
            raise _either(number, after[0])
        if apart and len(names) == len(used) == 1:
            raise _either(number, after[0])
        # Words under words, with no numbers anywhere, do not show that a preamble is one.
        above = rows.get(number - 1, [])
        wide = len(used) > 1 and used <= _filled(above) and _could_be_names(above)
        if wide and not any(is_value(cell) for row in below for cell in row):
            raise _either(number - 1, number)
        _refuse_data(number, row, below)
        return number
    return numbers[0]


def _could_be_names(row: list[str]) -> bool:
    return not any(is_value(cell) or cell in MISSING_TEXT for cell in row if cell)


def _either(first: int, second: int) -> ValueError:
    return refusal(
        f"The column names could be in row {first} or row {second}. Pass header={first} or "
        f"header={second}, or make them the first row, with no gap in it or under it.",
        f"列名可能在第 {first} 行，也可能在第 {second} 行。请传入 header={first} 或 "
        f"header={second}；也可把列名放在首行，填写完整，其下不留空行。",
    )


def _refuse_data(number: int, row: list[str], below: list[list[str]]) -> None:
    """Take no observation for a header. Dates, years and 1, 2, 3 can name numbers."""
    columns = zip_longest(row, *below, fillvalue="")
    over = [(top, rest) for top, *rest in columns if top and any(map(is_value, rest))]
    tops = [top for top, _ in over if top not in MISSING_TEXT]
    dated = all(not marks(top) and any(map(marks, rest)) for top, rest in over)
    if dated or not tops or not all(map(is_value, tops)):
        return
    counting = len(tops) > 1 and tops == [str(i + 1) for i in range(len(tops))]
    years = all(re.fullmatch(r"(19|20)\d\d", top) for top in tops)
    if all(map(is_value, filter(None, row))) or not (counting or years):
        raise refusal(
            f"Row {number} looks like data, not column names: {row[:4]}. Add a row of names; "
            f"or pass header=0 if there is none, header={number} if this is it, "
            "or delimiter=';' for one column with decimal commas.",
            f"第 {number} 行像是数据而不是列名：{row[:4]}。请补上一行列名；"
            f"若本无表头可传入 header=0，若这一行就是表头可传入 header={number}，"
            "若是以逗号为小数点的单列数据可传入 delimiter=';'。",
        )


def distinct_names(tops: dict[int, str]) -> list[str]:
    """A name of its own for the column in each place; repeats are numbered."""
    named: dict[str, int] = {}
    repeats: Counter[str] = Counter()
    for place, top in tops.items():
        name = stem = " ".join(top.split()) or f"column_{place + 1}"
        while name in named:
            repeats[stem] += 1
            name = f"{stem}_{repeats[stem] + 1}"
        named[name] = place
    if repeats:
        message = say(
            f"Several columns share the names {list(repeats)}; repeats end in _2, _3, ...",
            f"列名 {list(repeats)} 有重复；重复的列已加上 _2、_3 等后缀。",
        )
        warnings.warn(message, stacklevel=5)
    return list(named)
