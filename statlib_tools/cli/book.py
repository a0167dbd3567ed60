"""``statlib build``, ``serve``, ``init`` and ``preview``."""

import locale
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from statlib.text import LANGUAGES, SETTING, say, set_language
from statlib_tools.cli.author import author

FOLDER = click.Path(file_okay=False, path_type=Path)


def _reader_language(context: click.Context, option: click.Parameter, chosen: str | None) -> str:
    names = (SETTING, "LC_ALL", "LC_MESSAGES", "LANG")
    system = next(filter(None, map(os.environ.get, names)), locale.getlocale()[0] or "")
    language = chosen or ("zh" if system.lower().startswith(("zh", "chinese")) else "en")
    set_language(language)
    return language


language_option = click.option(
    "--lang",
    "--language",
    "language",
    type=click.Choice(LANGUAGES),
    callback=_reader_language,
    help="English or Chinese. By default, the language of this computer.",
)


@contextmanager
def _plain_errors() -> Iterator[None]:
    from statlib_tools.publish.errors import BookError

    try:
        yield
    except (BookError, OSError) as error:
        raise click.ClickException(str(error)) from None


@click.command()
@click.option(
    "--out", type=FOLDER, default="_build/site", show_default=True, help="Where to put it."
)
@click.option("--pdf", is_flag=True, help="Also print the book and its solutions (needs Chromium).")
def build(out: Path, pdf: bool) -> None:
    """Build the site, for any static host: OUT/en/ and OUT/zh/."""
    from statlib_tools.publish.book.contents import Book
    from statlib_tools.publish.build import build_site

    with _plain_errors():
        build_site(Book(), out, click.echo, pdf)
    click.echo(say(f"The site is in {out}", f"网站已生成：{out}"))


@click.command()
@click.option(
    "--port", type=click.IntRange(1, 65535), help="By default, the first free one from 8888."
)
@click.option("--no-browser", is_flag=True, help="Print the address without opening it.")
@click.option("--dir", "folder", type=FOLDER, help="Where your work is kept. By default, my-work.")
@language_option
def serve(port: int | None, no_browser: bool, folder: Path | None, language: str) -> None:
    """Open the book with JupyterLab beside it, on this computer only."""
    from statlib_tools.publish import workspace
    from statlib_tools.publish.book.contents import Book
    from statlib_tools.publish.serve import serve_book

    folder = folder or Path("." if Path(workspace.MARK).is_file() else "my-work")
    with _plain_errors():
        serve_book(Book(), folder, language, port, open_browser=not no_browser)


@click.command()
@click.argument("folder", metavar="DIR", type=FOLDER)
@language_option
def init(folder: Path, language: str) -> None:
    """Make your own copy of the chapters and exercises. Files already there are kept."""
    from statlib_tools.publish import workspace
    from statlib_tools.publish.book.contents import Book

    with _plain_errors():
        new, kept = workspace.provide_course(Book(), language, folder, click.echo)
    click.echo(
        say(
            f"{folder}: {new} notebooks written, {kept} kept as they were.\n"
            "Run `statlib serve` in that folder to work on them.",
            f"{folder}：新建 {new} 个笔记本，原有的 {kept} 个保持不变。\n"
            "在该文件夹中运行 `statlib serve` 即可开始。",
        )
    )


@author.command()
@click.argument("pages", nargs=-1, required=True)
@click.option(
    "--out", type=FOLDER, default="_build/preview", show_default=True, help="Where to put it."
)
@click.option(
    "--look", is_flag=True, help="Photograph the pages into OUT/pictures and list faults."
)
def preview(pages: tuple[str, ...], out: Path, look: bool) -> None:
    """Build only the PAGES whose names begin so: 04 is a chapter and its exercises."""
    from statlib_tools.publish.book.contents import Book
    from statlib_tools.publish.build import build_site

    with _plain_errors():
        book = Book(only=pages)
        build_site(book, out, click.echo)
        chosen = [page for page in book.pages if page.stem.startswith(pages)]
        click.echo(f"Built {out / 'en' / chosen[0].location}.html, and the same under zh.")
        if look:
            from statlib_tools.publish.author.screenshots import inspect

            remarks = list(inspect(out, chosen, out / "pictures"))
            for is_fault, remark in remarks:
                click.echo(f"{'FAULT' if is_fault else 'note'} {remark}")
            click.echo(f"Pictures are in {out / 'pictures'}")
            if any(is_fault for is_fault, _ in remarks):
                raise click.ClickException("The pages have faults.")


COMMANDS: list[click.Command] = [serve, init, build, author]
