"""A student's own .py and data files, handed in beside the notebook that uses them."""

import base64
import re
import sys
from collections.abc import Sequence
from importlib.machinery import PathFinder

from statlib_tools.grading.intake.archives import MOST_DATA, Upload
from statlib_tools.grading.intake.platforms import stem
from statlib_tools.grading.messages import Cell
from statlib_tools.grading.notebooks import text_of

MOST_MODULES = 20
MOST_DATA_FILES = 50
IMPORT = re.compile(r"(?m)^[ \t]*(?:from +(\w+) +import|import +([\w, .]+)|%run +(\w+)\.py)")


def imported(code: str) -> list[str]:
    """The top-level modules that some code imports or runs.

    >>> imported("import a as b, c.d\\nfrom e import f")
    ['a', 'c', 'e']
    """
    parts = (part for groups in IMPORT.findall(code) for part in "".join(groups).split(","))
    return [found[0] for part in parts if (found := re.search(r"\w+", part))]


def file_of(module: str, files: Sequence[Upload]) -> Upload | None:
    """Platforms put the sender before a file's name, and may number a repeated upload."""
    # "hw_numpy.py" must not stand in for NumPy.
    if module in sys.stdlib_module_names or PathFinder.find_spec(module, sys.path[1:]):
        pattern = module
    else:
        pattern = rf"(.*_)?{module}(-\d+)?"
    exact = [f for f in files if f.parts[-1] == f"{module}.py"]
    return next(
        iter(exact or [f for f in files if re.fullmatch(pattern, stem(f.parts[-1])[0])]), None
    )


def with_own_modules(cells: list[Cell], files: Sequence[Upload]) -> list[Cell]:
    """The cells, after one that writes each module they import: so it runs confined, and shows."""
    files = [file for file in files if file.module]
    wanted = imported(text_of(cells, "code")) if files else []
    texts: dict[str, str] = {}
    while wanted and len(texts) < MOST_MODULES:
        name = wanted.pop()
        if name not in texts and (file := file_of(name, files)) and file.module:
            texts[name] = file.module.read_text(encoding="utf-8-sig", errors="replace")
            wanted += imported(texts[name])
    return [
        Cell(cell_type="code", source=f"%%writefile {name}.py\n{text}\n#", pictures={})
        for name, text in texts.items()
    ] + cells


def with_own_data(cells: list[Cell], notebook: Upload, files: Sequence[Upload]) -> list[Cell]:
    """The cells, carrying the student's data files: first those that the code names."""
    folder, code = notebook.parts[:-1], text_of(cells, "code")
    brought: dict[str, str] = {}
    room = MOST_DATA
    for file in sorted(files, key=lambda file: file.parts[-1] not in code):
        below = file.parts[: len(folder)] == folder
        name = "/".join(file.parts[len(folder) :]) if below else file.parts[-1]
        fits = file.data and file.data.stat().st_size <= room and len(brought) < MOST_DATA_FILES
        if file.data and fits and name not in brought:
            content = file.data.read_bytes()
            brought[name], room = base64.b64encode(content).decode(), room - len(content)
    return [cells[0] | {"files": brought}, *cells[1:]] if brought and cells else cells
