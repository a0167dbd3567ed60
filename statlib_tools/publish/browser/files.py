"""Templates, scripts and styles, and how files are written into the site."""

import hashlib
import shutil
from pathlib import Path

import jinja2
import platformdirs

from statlib._base.files import write_whole
from statlib.text import say

HERE = Path(__file__).parent
CACHE = platformdirs.user_cache_path("statlib") / "browser"
STYLES = ("interactive.css",)
SCRIPTS = ("explorer.js", "exercise.js")  # deferred, not modules, to work in an unzipped site too

TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(HERE / "templates"),
    autoescape=jinja2.select_autoescape(["html"]),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.globals["say"] = say


def install(folder: Path) -> None:
    """Copy the scripts and styles into the site."""
    shutil.copytree(HERE / "static", folder, dirs_exist_ok=True)


def fingerprint(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def add_file(folder: Path, name: str, content: bytes) -> str:
    """Write a file under a name that changes with its content, so no cache serves an old one.

    Returns that name, relative to the folder.
    """
    stem, _, suffix = name.rpartition(".")
    name = f"{stem}-{fingerprint(content)}.{suffix}"
    if not (folder / name).exists():
        write_whole(folder / name, content)
    return name
