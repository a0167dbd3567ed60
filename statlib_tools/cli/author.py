"""``statlib author``."""

from pathlib import Path

import click

from statlib_tools.cli.options import FILE, FOLDER, plain_errors

NEW = click.Path(dir_okay=False, path_type=Path)


@click.group()
def author() -> None:
    """Write and check the book's own notebooks."""


@author.command()
@click.argument("notebook", type=FILE)
@click.argument("draft", type=NEW)
def edit(notebook: Path, draft: Path) -> None:
    """Write NOTEBOOK as MyST text to DRAFT, for any text editor."""
    from statlib_tools.publish.author import drafts

    if draft.exists():
        raise click.ClickException(f"{draft} exists already; save it or choose another name.")
    drafts.write_draft(notebook, draft)


@author.command()
@click.argument("source", type=FILE)
@click.argument("notebook", type=NEW, required=False)
@click.option("--translated", is_flag=True, help="I revisited the Chinese of each changed passage.")
@click.option("--show", is_flag=True, help="Print what each code cell printed.")
def save(source: Path, notebook: Path | None, translated: bool, show: bool) -> None:
    """Run SOURCE (a draft or a notebook), store it as NOTEBOOK and check it."""
    from statlib_tools.publish.author import drafts
    from statlib_tools.publish.book.quantities import printed_text

    notebook = notebook or source.with_suffix(".ipynb")
    with plain_errors():
        saved = drafts.save(source, notebook, translated=translated)
    if show:
        for cell in saved.cells:
            if printed := printed_text(cell):
                click.echo(f"--- {cell.source.splitlines()[0]}\n{printed.rstrip()}")
    _report([notebook])


@author.command()
@click.argument("notebooks", type=FILE, nargs=-1, required=True)
def check(notebooks: tuple[Path, ...]) -> None:
    """List stale translations, numbers that no code printed and figures without captions."""
    _report(list(notebooks))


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

    with plain_errors():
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


def _report(notebooks: list[Path]) -> None:
    from statlib_tools.publish.author.checks import problems

    if found := [problem for notebook in notebooks for problem in problems(notebook)]:
        raise click.ClickException("\n".join(["The notebook needs attention.", *found]))
