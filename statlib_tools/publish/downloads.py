"""What the site offers of itself: the PDFs, the package, and a copy to read offline."""

import re
import tempfile
import zipfile
from importlib.metadata import distribution, version
from pathlib import Path

from statlib.text import LANGUAGES, language, say
from statlib_tools.publish.contents import INSTALLED, ROOT
from statlib_tools.publish.jobs import side_by_side

ARCHIVE = "statistical-modelling-site.zip"
TEXT = (".html", ".css", ".js", ".json", ".ipynb", ".svg", ".txt", ".wasm")  # worth compressing


def wheel_name() -> str:
    return f"statlib-{version('statlib')}-py3-none-any.whl"


def pdf_name(language: str, solutions: bool = False) -> str:
    return f"statistical-modelling-{'solutions-' * solutions}{language}.pdf"


def names(pdf: bool) -> tuple[str, ...]:
    volumes = [pdf_name(code, solutions) for code in LANGUAGES for solutions in (False, True)]
    return (*volumes * pdf, wheel_name(), ARCHIVE)


def listing(offered: tuple[str, ...]) -> str:
    """The links of the downloads page, in the language in force."""
    here, other = language(), say("zh", "en")
    described = {
        pdf_name(here): say("The book (PDF)", "全书（PDF）"),
        pdf_name(here, True): say("Solutions to the exercises (PDF)", "习题解答（PDF）"),
        pdf_name(other): say("The book in Chinese (PDF)", "英文版全书（PDF）"),
        pdf_name(other, True): say("Solutions in Chinese (PDF)", "英文版习题解答（PDF）"),
        wheel_name(): say(
            "The package, with every notebook (wheel)", "程序包，含全部笔记本（wheel）"
        ),
        ARCHIVE: say("This site, to read offline (zip)", "本网站的离线版（zip）"),
    }
    items = [
        f'<li><a href="../downloads/{name}" download>{words}</a></li>'
        for name, words in described.items()
        if name in offered
    ]
    links = f'<ul class="downloads">{"".join(items)}</ul>\n\n' * bool(items)
    return links + (pdf_name(here) not in offered) * say(
        "This copy of the site has no PDFs. `statlib build --pdf` makes one with every download.",
        "这份网站不含 PDF。用 `statlib build --pdf` 生成的网站包含全部下载文件。",
    )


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
            (built,) = WheelBuilder(str(ROOT)).build(directory=aside, versions=["standard"])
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
