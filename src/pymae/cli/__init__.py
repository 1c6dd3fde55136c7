"""The `pymae` command. Each subcommand imports what it needs when it runs, so that `--help` is quick."""

from pathlib import Path
from typing import Any

import click

from pymae.cli import checking, drive, new, recognition, running, search, vergence
from pymae.errors import PymaeError, did_you_mean, showing_notices


class _Commands(click.Group):
    def resolve_command(self, context: click.Context, args: list[str]) -> Any:
        """A first word that is no command is an architecture to open."""
        if args[0] in self.commands:
            return super().resolve_command(context, args)
        hint = did_you_mean(args[0], self.commands)
        if hint and args[0].isalpha() and not Path(args[0]).is_file():
            context.fail(f"there is no command '{args[0]}'{hint}")
        return running.open_architecture.name, running.open_architecture, args

    def invoke(self, context: click.Context) -> Any:
        with showing_notices(lambda notice: click.echo(f"note: {notice}", err=True)):
            try:
                return super().invoke(context)
            except PymaeError as error:
                click.echo(error, err=True)
            except MemoryError:
                click.echo("pymae ran out of memory", err=True)
        raise click.exceptions.Exit(1)


@click.group(
    cls=_Commands,
    commands=[
        running.open_architecture,
        running.run,
        checking.check,
        new.new,
        vergence.vergence,
        search.search,
        drive.drive,
        *recognition.COMMANDS,
    ],
    subcommand_metavar="ARCH [SCRIPT] | COMMAND ...",
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="pymae")
def main() -> None:
    """Weightless (VG-RAM) neural networks and active vision.

    ARCH is a NADL file, a saved network, or the name of a bundled architecture. Try: pymae arch8
    """
