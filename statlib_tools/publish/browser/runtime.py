"""Python for the reader's browser: Pyodide, NumPy, SymPy and statlib, served by the site itself."""

import json
from pathlib import Path

import statlib
from statlib_tools.publish.browser.files import add_file, write_whole
from statlib_tools.publish.browser.libraries import archives, zipped

# Some hosts do not serve .mjs as JavaScript, so those two are given another ending.
PYODIDE = {
    "pyodide.mjs": "pyodide.js",
    "pyodide.asm.mjs": "pyodide.asm.js",
    "pyodide.asm.wasm": "pyodide.asm.wasm",
    "python_stdlib.zip": "python_stdlib.zip",
    "pyodide-lock.json": "pyodide-lock.json",
}
UNUSED_IN_STATLIB = {"fonts", "__pycache__"}
NOTICE = """\
Pyodide is under the Mozilla Public License 2.0; its source is at https://github.com/pyodide/pyodide.
It contains Python, under the Python Software Foundation License. KaTeX is under the MIT License.
NumPy, SymPy and mpmath are under BSD licences, whose texts are inside their archives.
"""


def install_runtime(folder: Path, node_modules: Path) -> None:
    """Put everything that an exercise needs into `folder`/runtime, with a list of it."""
    runtime = folder / "runtime"
    contents = {
        **{name: (node_modules / "pyodide" / file).read_bytes() for file, name in PYODIDE.items()},
        "katex.js": (node_modules / "katex" / "dist" / "katex.min.js").read_bytes(),
        **{archive.name: archive.read_bytes() for archive in archives(node_modules / "pyodide")},
        "statlib.zip": _statlib_archive(),
        "NOTICE.txt": NOTICE.encode("ascii"),
    }
    listing = {
        name: {"file": add_file(runtime, name, content), "bytes": len(content)}
        for name, content in contents.items()
    }
    write_whole(folder / "runtime.json", json.dumps(listing).encode("ascii"))
    current = {entry["file"] for entry in listing.values()}
    for path in runtime.iterdir():
        if path.is_file() and path.name not in current:
            path.unlink(missing_ok=True)


def _statlib_archive() -> bytes:
    """The parts of statlib that a student uses, zipped."""
    package = Path(statlib.__file__).parent
    return zipped(
        (path.relative_to(package.parent).as_posix(), path.read_bytes())
        for path in sorted(package.rglob("*"))
        if path.is_file() and UNUSED_IN_STATLIB.isdisjoint(path.relative_to(package).parts)
    )
