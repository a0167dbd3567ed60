"""What the commands share: the choice of language, and errors without a traceback."""

import locale
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import click
from click.core import ParameterSource

from statlib.text import LANGUAGES, SETTING, language, set_language

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)


def _speak(context: click.Context, option: click.Parameter, chosen: str | None) -> str:
    """Set the language of every thread, until the command has ended."""
    names = (SETTING, "LC_ALL", "LC_MESSAGES", "LANG")
    system = next(filter(None, map(os.environ.get, names)), locale.getlocale()[0] or "")
    context.find_root().call_on_close(partial(set_language, language()))
    set_language(chosen or ("zh" if system.lower().startswith(("zh", "chinese")) else "en"))
    return language()


language_option = click.option(
    "--lang",
    "--language",
    "language",
    type=click.Choice(LANGUAGES),
    callback=_speak,
    help="English or Chinese. By default, the language of the notebook given, or of this computer.",
)


def language_chosen() -> bool:
    """Whether the user named a language, rather than leaving it to the computer's."""
    source = click.get_current_context().get_parameter_source("language")
    return source is ParameterSource.COMMANDLINE or bool(os.environ.get(SETTING))


@contextmanager
def plain_errors() -> Iterator[None]:
    """Show a fault in the user's files or options as its message alone."""
    try:
        yield
    except (ValueError, OSError) as error:
        raise click.ClickException(str(error)) from None
