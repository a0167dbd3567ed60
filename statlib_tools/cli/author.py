"""``statlib author``."""

from pathlib import Path

import click

EXISTING = click.Path(exists=True, dir_okay=False, path_type=Path)
NEW = click.Path(dir_okay=False, path_type=Path)


@click.group()
def author() -> None:
    """Write and check the book's own notebooks."""


@author.command()
@click.argument("notebook", type=EXISTING)
@click.argument("draft", type=NEW)
def edit(notebook: Path, draft: Path) -> None:
    """Write NOTEBOOK as MyST text to DRAFT, for any text editor."""
    from statlib_tools.publish.author import drafts

    if draft.exists():
        raise click.ClickException(f"{draft} exists already; save it or choose another name.")
    drafts.write_draft(notebook, draft)


@author.command()
@click.argument("source", type=EXISTING)
@click.argument("notebook", type=NEW, required=False)
@click.option("--translated", is_flag=True, help="I revisited the Chinese of each changed passage.")
@click.option("--show", is_flag=True, help="Print what each code cell printed.")
def save(source: Path, notebook: Path | None, translated: bool, show: bool) -> None:
    """Run SOURCE (a draft or a notebook), store it as NOTEBOOK and check it."""
    from statlib_tools.publish.author import drafts
    from statlib_tools.publish.book.quantities import printed_text

    notebook = notebook or source.with_suffix(".ipynb")
    try:
        saved = drafts.save(source, notebook, translated=translated)
    except ValueError as error:
        raise click.ClickException(str(error)) from None
    if show:
        for cell in saved.cells:
            if printed := printed_text(cell):
                click.echo(f"--- {cell.source.splitlines()[0]}\n{printed.rstrip()}")
    _report([notebook])


@author.command()
@click.argument("notebooks", type=EXISTING, nargs=-1, required=True)
def check(notebooks: tuple[Path, ...]) -> None:
    """List stale translations, numbers that no code printed and figures without captions."""
    _report(list(notebooks))


def _report(notebooks: list[Path]) -> None:
    from statlib_tools.publish.author.checks import problems

    if found := [problem for notebook in notebooks for problem in problems(notebook)]:
        raise click.ClickException("\n".join(["The notebook needs attention.", *found]))
