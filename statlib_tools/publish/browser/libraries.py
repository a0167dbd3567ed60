"""NumPy, SymPy and mpmath for the browser: fetched, trimmed and compiled once, then cached."""

import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

from statlib._base.files import write_whole
from statlib.course.practice.needs import IN_BROWSER
from statlib_tools.packing import zipped
from statlib_tools.publish.browser.files import CACHE, HERE, fingerprint
from statlib_tools.publish.errors import BookError

WHEELS = HERE / "wheels.txt"
PRECOMPILE = HERE / "precompile.mjs"
TARGET = ("--python-version", "3.14", "--platform", "pyemscripten_2026_0_wasm32")
UNUSED = {"tests", "benchmarks", "__pycache__", ".pyi", ".pxd", ".h", ".a"}


def archives(pyodide: Path) -> list[Path]:
    """A zip for each library, to suit the Pyodide in that folder."""
    recipe = (WHEELS, PRECOMPILE, Path(__file__), pyodide / "package.json")
    folder = CACHE / fingerprint(b"".join(file.read_bytes() for file in recipe))
    paths = [folder / f"{name}.zip" for name in sorted(IN_BROWSER)]
    if not all(path.exists() for path in paths):
        with tempfile.TemporaryDirectory() as scratch:
            _fetch(Path(scratch))
            # Compiling is most of the time that a phone would spend importing SymPy.
            loader = (pyodide / "pyodide.mjs").resolve().as_uri()
            _run(["node", str(PRECOMPILE), loader, scratch], "Node could not run Pyodide.")
            for path in paths:
                write_whole(path, zipped(dict(_files(Path(scratch), path.stem))))
    return paths


def _fetch(folder: Path) -> None:
    # pip, so that the user's own mirror, proxy and certificates apply.
    pip = [sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary=:all:"]
    _run(
        [*pip, *TARGET, "--requirement", str(WHEELS), "--dest", str(folder)],
        "pip could not fetch NumPy and SymPy for the browser. Check the connection, or name a "
        "mirror with `pip config set global.index-url`.",
    )
    for wheel in list(folder.glob("*.whl")):
        with zipfile.ZipFile(wheel) as archive:
            archive.extractall(folder, [name for name in archive.namelist() if _is_used(name)])


def _run(command: list[str], failure: str) -> None:
    done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
    if done.returncode != 0:
        raise BookError(f"{failure} It said:\n{done.stderr.strip()[-2000:]}")


def _is_used(name: str) -> bool:
    return UNUSED.isdisjoint([*name.split("/"), Path(name).suffix])


def _files(folder: Path, library: str) -> Iterator[tuple[str, bytes]]:
    """The library and its licence, with bytecode in place of the source where there is some."""
    for path in sorted(folder.glob(f"{library}*/**/*")):
        name = path.relative_to(folder).as_posix()
        if path.is_file() and _is_used(name):
            compiled = next(path.parent.glob(f"__pycache__/{path.stem}.*.pyc"), None)
            if compiled and path.suffix == ".py":
                yield f"{name}c", compiled.read_bytes()
            else:
                yield name, path.read_bytes()
