"""The stages of evolution that give the bundled driver, `champion`."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

from pymae.driving.driver import BEST_DRIVER, Driver
from pymae.driving.evolving import evolve_drivers
from pymae.driving.schooling import School, Trial
from pymae.driving.torcs.installation import find_installation
from pymae.engine.context import Console
from pymae.errors import PymaeError
from pymae.evolution import Individual, Run, Settings, Workers

_SETTINGS = Settings(
    tournament=5,
    elites=2,
    first_depths=(2, 5),
    max_nodes=30,
    crossover=0.3,
    mutation=0.45,
    constant_mutation=0.25,
    reproduction=0,
    constant_rule="walk",
    constant_step=0.05,
)

_HEAT_GENERATIONS, _HEAT_SECONDS, _HEAT_LESSONS = 15, 20.0, 12
_TRIAL_SHARE, _TRIAL_GENERATIONS = 0.2, 8
_QUALIFYING_GAP = 4.0  # How many marks below the final's best.


def evolve_champion(
    folder: Path,
    *,
    heats: int,
    population: int,
    generations: int,
    in_torcs: bool,
    seed: int,
    workers: Workers | None = None,
    console: Console | None = None,
) -> Driver:
    """A run soon settles on one way to steer. Short heats find several, and their winners start a final."""
    if in_torcs:
        find_installation()
    if (folder / BEST_DRIVER).exists() and not (folder / "heats").is_dir():
        raise PymaeError(f"{folder}: it holds a driver of another kind; name another folder")

    def stage(
        name: str, school: School, settings: Settings, runs: int = 1, start: Sequence[Individual] = ()
    ) -> list[Run]:
        if console:
            console.write(f"Stage: {name}")
        return evolve_drivers({"depth": folder / name}, school, settings, runs, workers, console, start)[
            "depth"
        ]

    settings = replace(_SETTINGS, population=population, generations=generations, seed=seed)
    short = School(seconds=_HEAT_SECONDS, lessons=_HEAT_LESSONS)
    runs = stage("heats", short, replace(settings, generations=_HEAT_GENERATIONS), heats)
    (run,) = stage(
        "final", School(), settings, start=list(islice(cycle(run.best for run in runs), population))
    )
    if in_torcs:
        size = max(round(_TRIAL_SHARE * population), settings.elites + 1)
        settings = replace(settings, population=size, generations=_TRIAL_GENERATIONS)
        trial = Trial(qualifying_mark=run.best_fitness - _QUALIFYING_GAP)
        (run,) = stage("torcs", trial, settings, start=_best_that_differ(run)[:size])
    driver = School().driver(run.best)
    driver.save(folder / BEST_DRIVER)
    return driver


def _best_that_differ(run: Run) -> list[Individual]:
    by_fitness = dict(zip(run.fitnesses, run.population, strict=True))
    return [by_fitness[fitness] for fitness in sorted(by_fitness, reverse=True)]
