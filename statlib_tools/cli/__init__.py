"""The ``statlib`` command."""

from typing import Any

import click

from statlib.text import say
from statlib_tools.cli.book import COMMANDS as FOR_READERS
from statlib_tools.cli.teach import COMMANDS as FOR_TEACHERS


class Commands(click.Group):
    """A plain install can grade; the book and a cluster need extras, which the error names."""

    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except ModuleNotFoundError as missing:
            if context.invoked_subcommand in {command.name for command in FOR_READERS}:
                extra = "book"
            elif missing.name in ("distributed", "dask"):
                extra = "cluster"
            else:
                raise  # no extra would bring it
            raise click.ClickException(
                say(
                    f"This needs {missing.name}, which is not installed. Install statlib again "
                    f'with [{extra}] after its folder or wheel: pip install ".[{extra}]"',
                    f"缺少 {missing.name}。请重新安装 statlib，并在目录或 wheel 文件名之后加上 "
                    f'[{extra}]：pip install ".[{extra}]"',
                )
            ) from None


@click.group(cls=Commands, commands=[*FOR_READERS, *FOR_TEACHERS])
@click.version_option(package_name="statlib")
def main() -> None:
    """Read, work and grade the course on statistical modelling."""
