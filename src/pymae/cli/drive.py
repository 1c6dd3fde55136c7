"""`pymae drive`."""

import functools
import json
import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pymae.cli.options import Command, computes_on_cpu, takes_workers
from pymae.cli.replay import replay
from pymae.files import replacing

if TYPE_CHECKING:
    from pymae.driving.evolving import Race
    from pymae.evolution import Run, Settings, Workers

_INPUTS = ("colour", "depth", "flow", "all")
_folder = click.option(
    "-o", "--output", "folder", type=Path, metavar="DIR", required=True, help="Where the runs are kept."
)


@click.group(commands=[replay])
def drive() -> None:
    """Evolve drivers that see only images."""


@dataclass(frozen=True)
class _Plan:
    race: "Race"
    settings: "Settings"
    runs: int
    workers: "Workers"

    def carry_out(self, folders: dict[str, Path]) -> dict[str, list["Run"]]:
        from pymae.cli.terminal import terminal
        from pymae.driving.evolving import evolve_drivers

        with terminal(prints_results=True) as console:
            return evolve_drivers(folders, self.race, self.settings, self.runs, self.workers, console)

    def draw(self, experiments: dict[str, list["Run"]], folder: Path) -> None:
        from pymae.driving import episode, plots

        best = max((run for runs in experiments.values() for run in runs), key=lambda run: run.best_fitness)
        simulator, points = self.race.simulator(), []
        episode.drive(
            self.race.driver(best.best),
            simulator,
            self.race.seconds,
            watch=lambda moment: points.append((moment.car.x, moment.car.y)),
        )
        plots.plot_path(simulator.track, points, folder / "best-path.png")
        plots.plot_runs(experiments, folder / "best-fitness.png")
        plots.plot_means(experiments, folder / "mean-best-fitness.png")


def _as_size(_context: click.Context, _option: click.Parameter, text: str) -> tuple[int, int]:
    from pymae.driving.driver import SIDES

    found = re.fullmatch(r"(\d{1,9})[xX](\d{1,9})", text)
    if not found or not all(SIDES[0] <= int(side) <= SIDES[1] for side in found.groups()):
        raise click.BadParameter(f"'{text}' is not WIDTHxHEIGHT, each from {SIDES[0]} to {SIDES[1]}")
    return int(found[1]), int(found[2])


def _refuse_nan(_context: click.Context, _option: click.Parameter, number: float) -> float:
    if math.isnan(number):
        raise click.BadParameter("it must be a number")
    return number


def _number(name: str, default: float, low: float, high: float, meaning: str) -> Callable[[Command], Command]:
    kind = click.IntRange(low, high) if isinstance(default, int) else click.FloatRange(low, high)  # type: ignore[arg-type]
    return click.option(
        name, type=kind, default=default, show_default=True, metavar="N", callback=_refuse_nan, help=meaning
    )


def _takes_plan(default_runs: int) -> Callable[[Command], Command]:
    """Add the options of an evolution, and hand the command its `plan` and its `folder`."""

    def decorate(command: Command) -> Command:
        @_folder
        @_number("--runs", default_runs, 1, 1000, "Runs, with seeds that count up from --seed.")
        @_number("--generations", 99, 0, 100_000, "Generations after the first.")
        @_number("--population", 200, 1, 100_000, "Individuals in each.")
        @click.option(
            "--track",
            metavar="NAME|XML",
            help="One of pymae's or of TORCS's.  [default: circuit; with --torcs, g-track-1]",
        )
        @click.option("--torcs", is_flag=True, help="Drive in the real TORCS, which is far slower.")
        @_number("--seconds", 60.0, 1, 3600, "The length of a drive.")
        @_number("--top-speed", 30.0, 1, 100, "The m/s that the speed tree asks for with 1.")
        @click.option(
            "--size",
            default="64x48",
            show_default=True,
            metavar="WxH",
            callback=_as_size,
            help="Of the images.",
        )
        @click.option(
            "--erc-rule",
            type=click.Choice(["intended", "as-run"]),
            default="intended",
            show_default=True,
            help="How constants mutate: as the paper meant, or as it ran.",
        )
        @click.option("--json", "as_json", is_flag=True, help="Print JSON.")
        @computes_on_cpu
        @takes_workers
        @functools.wraps(command)
        def with_plan(
            runs: int,
            generations: int,
            population: int,
            track: str | None,
            torcs: bool,
            seconds: float,
            top_speed: float,
            size: tuple[int, int],
            erc_rule: str,
            seed: int | None,
            workers: "Workers",
            **rest: Any,
        ) -> Any:
            from pymae.driving.evolving import Race
            from pymae.driving.simulator import Camera
            from pymae.driving.torcs.simulator import choose_track
            from pymae.driving.tracks import DEFAULT_TRACK
            from pymae.evolution import Settings

            if track and Path(track).suffix:  # Workers and replays may run in other folders.
                track = str(Path(track).resolve())
            race = Race(choose_track(track, DEFAULT_TRACK, torcs), seconds, Camera(*size), top_speed, torcs)
            settings = Settings(population, generations, constant_rule=erc_rule, seed=seed or 0)
            return command(plan=_Plan(race, settings, runs, workers), **rest)

        return with_plan

    return decorate


@drive.command()
@click.option("--inputs", type=click.Choice(_INPUTS), default="all", show_default=True, help="What they see.")
@_takes_plan(default_runs=1)
def evolve(inputs: str, folder: Path, as_json: bool, plan: _Plan) -> None:
    """Evolve drivers. Run it again to resume, or to add runs or generations."""
    from pymae.driving.driver import BEST_DRIVER
    from pymae.driving.study import summarise

    experiments = plan.carry_out({inputs: folder})
    plan.draw(experiments, folder)
    summary = summarise(experiments[inputs])
    click.echo(json.dumps(summary, indent=2) if as_json else f"Best fitness: {summary['best']:.1f}")
    click.echo(f"Saved the best driver as {folder / BEST_DRIVER}, with plots beside it", err=True)


@drive.command()
@_takes_plan(default_runs=10)
def study(folder: Path, as_json: bool, plan: _Plan) -> None:
    """Run the paper's four experiments: print its tables and draw its plots. Run it again to resume."""
    import rich

    from pymae.driving.study import compare, tables

    experiments = plan.carry_out({inputs: folder / inputs for inputs in _INPUTS})
    plan.draw(experiments, folder)
    comparison = compare(experiments)
    text = json.dumps(comparison, indent=2)
    with replacing(folder / "study.json") as draft:
        draft.write_text(text + "\n", encoding="utf-8")
    if as_json:
        click.echo(text)
    else:
        rich.print(*tables(comparison))
    click.echo(f"Saved the drivers, the plots and study.json in {folder}", err=True)


@drive.command()
@_folder
@_number("--heats", 12, 1, 1000, "Short runs, whose winners start the final one.")
@_number("--generations", 30, 0, 100_000, "Generations of the final run, after its first.")
@_number("--population", 300, 3, 100_000, "Individuals in each.")
@click.option("--torcs", "in_torcs", is_flag=True, help="Then go on evolving in the real TORCS.")
@computes_on_cpu
@takes_workers
def champion(folder: Path, seed: int | None, **options: Any) -> None:
    """Evolve a smooth driver for any track. With --torcs, the defaults give the bundled `champion`."""
    from pymae.cli.terminal import terminal
    from pymae.driving.champion import evolve_champion
    from pymae.driving.driver import BEST_DRIVER

    with terminal(prints_results=True) as console:
        driver = evolve_champion(folder, seed=seed or 0, console=console, **options)
    click.echo(f"steering: {driver.steering}\nspeed: {driver.speed}")
    click.echo(f"Saved the best driver as {folder / BEST_DRIVER}", err=True)
