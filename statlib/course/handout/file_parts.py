"""What a file that is handed out holds, as text and as numbers."""

import io
import re
import zipfile
from contextlib import suppress
from html import unescape
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from warnings import catch_warnings

import numpy as np

MOST_BYTES = 5_000_000  # of a file, or of each member of a zip, that are searched for a solution
MOST_MEMBERS = 200
MOST_ROWS = 5000
MOST_COLUMNS = 50
REMARKS = "#"  # the name of the lines that begin so, which readers of data skip
UNWORKED = re.compile(rb"<f>([^<]*)</f>(?!<v>[^<])")  # Excel works it out on opening


class Part(NamedTuple):
    """Of a file: a sheet, an array, or all its text."""

    name: str
    text: str
    opened: bool  # by the notebook, if that reads the file


def parts_of(data: bytes, code: str) -> list[Part]:
    """A file as text, the members of a zip, and each sheet or array by name, as rows."""
    from python_calamine import CalamineWorkbook

    contents, zipped = {"": data[:MOST_BYTES]}, False
    with suppress(Exception), zipfile.ZipFile(io.BytesIO(data)) as archive:  # most are not zips
        members = archive.infolist()[:MOST_MEMBERS]
        contents = {m.filename: archive.open(m).read(MOST_BYTES) for m in members}
        zipped = True
    arrays = []
    for member, content in contents.items():
        with suppress(Exception):  # most are not NumPy's either
            numbers = np.load(io.BytesIO(content)).ravel()[:MOST_ROWS].tolist()
            arrays.append(Part(member.removesuffix(".npy"), str(numbers), True))
    text = b" ".join(contents.values()).replace(b"\0", b"").decode(errors="replace")
    sheets: list[Part] = []
    with suppress(Exception):  # nor workbooks
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for name in book.sheet_names:
            rows = book.get_sheet_by_name(name, load_merged_cells=False).to_python(nrows=MOST_ROWS)
            opened = not sheets or name in code or bool(re.search(r"sheet_name=[\dN]", code))
            sheets.append(Part(name, "\n".join(",".join(map(str, row)) for row in rows), opened))
    whole = Part("", re.sub(r"<[^<>]*>", " ", text) if zipped else text, True)
    remarks = Part(REMARKS, "\n".join(re.findall(r"(?m)^#.*", "" if zipped else text)), False)
    return arrays or [*sheets, whole, remarks]


def idle_parts(data: bytes, code: str) -> list[str]:
    """What was saved along with the data: arrays that the code passes over, and bare formulas."""
    with suppress(Exception), zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = archive.namelist()[:MOST_MEMBERS]
        arrays = [member[:-4] for member in members if member.endswith(".npy")]
        idle = [name for name in arrays if not re.search(rf"""["']{re.escape(name)}["']""", code)]
        sheets = b"".join(archive.open(m).read(MOST_BYTES) for m in members if "sheets/" in m)
        formulas = [f"={unescape(found.decode())}" for found in UNWORKED.findall(sheets)[:5]]
        return formulas + (idle if idle != arrays else [])  # code that names none may use all
    return []


def numeric_columns(path: str, data: bytes) -> dict[str, np.ndarray]:
    """There are none if the file is large or is not a table."""
    from statlib.datasets import read_table

    if len(data) > MOST_BYTES:
        return {}
    with suppress(ValueError), TemporaryDirectory() as folder, catch_warnings(action="ignore"):
        (copy := Path(folder, Path(path).name)).write_bytes(data)
        table = (
            read_table(copy)
            .select_dtypes("number")
            .dropna(axis=1, how="all")
            .iloc[:, :MOST_COLUMNS]
        )
        return {str(name): column.to_numpy(float) for name, column in table.items()}
    return {}
