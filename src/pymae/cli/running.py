"""`pymae ARCH` and `pymae run`."""

import click

from pymae.cli.options import Setup, computes, takes_architecture, writable_file
from pymae.errors import PymaeError


@click.command("open")
@click.argument("architecture", metavar="ARCH")
@click.argument("script", required=False)
@computes
@takes_architecture
def open_architecture(architecture: str, script: str | None, setup: Setup) -> None:
    """Open ARCH in a window, and run SCRIPT there. The same as `pymae ARCH`."""
    size = window_size()
    if size is None:
        _run(architecture, script, setup)
        return
    from pymae.gui.session import Session
    from pymae.gui.window import open_window
    from pymae.script.finding import script_at

    source = script_at(script) if script else None
    open_window(Session(architecture, setup.load, Setup({}, setup.plugins).load), source, size)


@click.command()
@click.argument("architecture", metavar="ARCH")
@click.argument("script", required=False)
@click.option("-o", "--output", metavar="MODEL", callback=writable_file, help="Save the network afterwards.")
@computes
@takes_architecture
def run(architecture: str, script: str | None, output: str | None, setup: Setup) -> None:
    """Run a CDL script, or the one that ARCH names, without a window."""
    _run(architecture, script, setup, output)


def window_size() -> tuple[int, int] | None:
    """None, after a note, if no window can open."""
    from pymae.gui.display import NoWindow, screen_size

    try:
        return screen_size()
    except NoWindow as reason:
        click.echo(f"note: {reason}, so pymae runs without a window", err=True)
        return None


def _run(architecture: str, script: str | None, setup: Setup, output: str | None = None) -> None:
    from pymae.cli.terminal import terminal
    from pymae.engine.storage import refuse_source_name
    from pymae.script.finding import default_script, script_at

    if output:
        refuse_source_name(output)
    source = script_at(script) if script else None
    network = setup.load(architecture)
    source = source or default_script(network.graph)
    if source is None:
        raise PymaeError(
            f'{architecture}: it names no script; give one after it, or add `const SCRIPT = "FILE.cdl";`'
        )
    with terminal() as network.console:
        network.script.run(source)
    if output:
        network.save(output)
