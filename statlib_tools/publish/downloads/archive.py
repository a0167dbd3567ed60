"""Packing the package and a copy of the site to read offline."""

import re
import tempfile
import zipfile
from importlib.metadata import distribution
from pathlib import Path

from statlib_tools.paths import BOOK, INSTALLED
from statlib_tools.publish.book.offers import ARCHIVE, wheel_name
from statlib_tools.publish.jobs import side_by_side

TEXT = (".html", ".css", ".js", ".json", ".ipynb", ".svg", ".txt", ".wasm")  # worth compressing


def pack(site: Path, folders: tuple[str, ...], offered: tuple[str, ...]) -> None:
    """Write the wheel and the archive, and remove what is no longer offered."""
    target = site / "downloads"
    target.mkdir(exist_ok=True)
    for file in target.iterdir():
        if file.name not in offered:
            file.unlink()
    jobs = [lambda: write_wheel(target), lambda: _write_archive(site, folders, target / ARCHIVE)]
    side_by_side(lambda job: job(), jobs)


def write_wheel(folder: Path) -> Path:
    """From a checkout, build it; from an installed copy, pack the same files again."""
    path = folder / wheel_name()
    if not INSTALLED:
        from hatchling.builders.wheel import WheelBuilder

        with tempfile.TemporaryDirectory(dir=folder) as aside:
            (built,) = WheelBuilder(str(BOOK)).build(directory=aside, versions=["standard"])
            return Path(built).replace(path)
    from wheel.wheelfile import WheelFile

    added_on_install = re.compile(
        r"^\.\.|__pycache__|/(RECORD|INSTALLER|REQUESTED|direct_url\.json|uv_\w+\.json)$"
    )
    with WheelFile(path, "w") as wheel:
        for file in distribution("statlib").files or []:
            if not added_on_install.search(file.as_posix()):
                wheel.write(str(file.locate()), file.as_posix())
    return path


def _write_archive(site: Path, folders: tuple[str, ...], path: Path) -> None:
    files = [file for name in folders for file in [site / name, *sorted((site / name).rglob("*"))]]
    with zipfile.ZipFile(path, "w", compresslevel=1) as archive:
        for file in filter(Path.is_file, files):
            content = file.read_bytes()
            if file.name == "downloads.html":  # the archive cannot hold itself
                content = re.sub(rb'<ul class="downloads">.*?</ul>', b"", content)
            method = zipfile.ZIP_DEFLATED if file.suffix in TEXT else zipfile.ZIP_STORED
            archive.writestr(f"{path.stem}/{file.relative_to(site).as_posix()}", content, method)
