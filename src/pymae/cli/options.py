"""The options that several commands share."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import pymae
from pymae.errors import PymaeError

if TYPE_CHECKING:
    from pymae.engine.network import Network

Command = Callable[..., Any]


@dataclass(frozen=True)
class Setup:
    """How the user wants networks built."""

    constants: dict[str, str]
    plugins: tuple[str, ...]
    seed: int | None = None

    def load(self, architecture: str) -> "Network":
        return pymae.load(architecture, seed=self.seed, constants=self.constants, plugins=self.plugins)


def _as_constants(
    _context: click.Context, _option: click.Parameter, settings: tuple[str, ...]
) -> dict[str, str]:
    if malformed := [setting for setting in settings if "=" not in setting]:
        raise click.BadParameter(f"'{malformed[0]}' is not NAME=VALUE")
    return {name.strip(): value for name, _, value in (setting.partition("=") for setting in settings)}


def _set_threads(_context: click.Context, _option: click.Parameter, count: int | None) -> None:
    if count:
        pymae.set_threads(count)


def _set_device(_context: click.Context, _option: click.Parameter, name: str | None) -> None:
    if name:
        pymae.set_device(name)


def takes_architecture(command: Command) -> Command:
    """Add --set and --plugin, and hand them to the command as `setup`."""

    @click.option(
        "--set",
        "constants",
        multiple=True,
        metavar="NAME=VALUE",
        callback=_as_constants,
        help="Override a constant.",
    )
    @click.option("--plugin", "plugins", multiple=True, metavar="FILE.py", help="Load a Python plug-in.")
    @functools.wraps(command)
    def with_setup(
        constants: dict[str, str], plugins: tuple[str, ...], seed: int | None = None, **rest: Any
    ) -> Any:
        return command(setup=Setup(constants, plugins, seed), **rest)

    return with_setup


def computes(command: Command) -> Command:
    """Add --seed, --threads and --device."""
    device = click.option(
        "--device",
        type=click.Choice(["cpu", "cuda"]),
        callback=_set_device,
        expose_value=False,
        help="Where memories are searched.  [default: cpu]",
    )
    return computes_on_cpu(device(command))


def computes_on_cpu(command: Command) -> Command:
    """Add --seed and --threads."""
    seed = click.option(
        "--seed", type=click.IntRange(0), metavar="N", help="Seed of all random choices.  [default: 0]"
    )
    threads = click.option(
        "--threads",
        type=click.IntRange(1),
        metavar="N",
        callback=_set_threads,
        expose_value=False,
        help="Use at most N threads.  [default: one for each core]",
    )
    return seed(threads(command))


def writable_file(_context: click.Context, _option: click.Parameter, path: str | None) -> str | None:
    """Refuse a hopeless output before the work, not after it."""
    if path is not None and Path(path).is_dir():
        raise PymaeError(f"{path}: this is a folder; name a file to write")
    if path is not None and not Path(path).parent.is_dir():
        raise PymaeError(f"{path}: cannot write it: the folder {Path(path).parent} does not exist")
    return path


def file_ending_in(*suffixes: str) -> Callable[[click.Context, click.Parameter, str | None], str | None]:
    """As `writable_file`, for an output whose name chooses its format."""

    def checked(context: click.Context, option: click.Parameter, path: str | None) -> str | None:
        if path is not None and Path(path).suffix.lower() not in suffixes:
            raise click.BadParameter(f"the file must end in {', '.join(suffixes)}")
        return writable_file(context, option, path)

    return checked


figure_file = file_ending_in(".png", ".jpg", ".svg", ".pdf")


def refuse_overwriting(output: str | None, *inputs: str | None) -> None:
    if output and any(Path(output).resolve() == Path(name).resolve() for name in inputs if name):
        raise PymaeError(f"{output}: this is one of the inputs; name another file to write")


def takes_workers(command: Command) -> Command:
    """Add --workers and --cluster, and hand the command its `workers`."""

    @click.option(
        "--workers",
        "count",
        type=click.IntRange(1, 1024),
        metavar="N",
        help="Use N processes; results do not depend on it.  [default: one for each core]",
    )
    @click.option("--cluster", metavar="ADDRESS", help="Use the Dask cluster whose scheduler is there.")
    @functools.wraps(command)
    def with_workers(count: int | None, cluster: str | None, **rest: Any) -> Any:
        from pymae.evolution import Workers

        if count and cluster is not None:
            raise click.UsageError("a cluster has its own workers: give --workers or --cluster")
        with Workers(count, cluster) as workers:
            return command(workers=workers, **rest)

    return with_workers
