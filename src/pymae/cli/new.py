"""`pymae new`."""

import os
import shlex
from pathlib import Path

import click

from pymae.errors import PymaeError
from pymae.files import naming_failures

_TEMPLATE = Path(__file__).with_name("template")
_FILES = ("shapes.nadl", "shapes.cdl", "shapes.py")


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
def new(folder: Path) -> None:
    """Write a small working project: an architecture, a script and a plug-in."""
    architecture, _, plugin = paths = [folder / name for name in _FILES]
    if taken := next(filter(os.path.lexists, paths), None):
        raise PymaeError(f"{taken}: it exists already, so nothing was written; name another folder")
    with naming_failures(folder, "write in"):
        folder.mkdir(parents=True, exist_ok=True)
        for path in paths:
            with path.open("xb") as file:
                file.write((_TEMPLATE / path.name).read_bytes())
    command = shlex.join(["pymae", "run", architecture.as_posix(), "--plugin", plugin.as_posix()])
    click.echo(f"Wrote {', '.join(_FILES)} in {folder}. Run it with:\n\n    {command}")
