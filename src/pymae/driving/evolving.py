"""Runs of evolution, and the folder that holds them."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cache, lru_cache
from pathlib import Path

from pymae.driving.compiler import compile_driver, has_fixed_output
from pymae.driving.driver import BEST_DRIVER, Driver
from pymae.driving.embedded import Embedded
from pymae.driving.episode import DISQUALIFIED, drive
from pymae.driving.kernels.records import Program
from pymae.driving.language import grammar
from pymae.driving.simulator import Camera, Simulator
from pymae.driving.torcs.simulator import Torcs
from pymae.driving.tracks import DEFAULT_TRACK, load_track
from pymae.engine.context import Console
from pymae.errors import PymaeError
from pymae.evolution import Individual, Job, Run, Settings, Workers, evolve_all
from pymae.files import make_folder, naming_failures

_MOST_REMEMBERED = 100_000


@dataclass(frozen=True)
class Race:
    """The paper's fitness of an individual, after a fixed time on one track."""

    track: str = DEFAULT_TRACK
    seconds: float = 60.0
    camera: Camera = field(default_factory=Camera)
    top_speed: float = 30.0
    in_torcs: bool = False
    # It stands for the track in checkpoints and caches, since a file may move, or change under one name.
    layout: str = field(init=False)

    def __post_init__(self) -> None:
        track = load_track(self.track)
        plan = hashlib.blake2b((100 * track.centre).round().astype("<i8").tobytes(), digest_size=4)
        measures = f", {track.width:g} m wide, plan {plan.hexdigest()}" if Path(self.track).suffix else ""
        object.__setattr__(self, "layout", track.name + measures)

    def driver(self, individual: Individual) -> Driver:
        steering, speed = individual
        return Driver(steering, speed, self.camera, self.top_speed, track=self.track)

    def __call__(self, individual: Individual) -> float:
        program = compile_driver(self.driver(individual))
        if has_fixed_output(program):
            return DISQUALIFIED
        # Many mutations change the trees but not the program, such as a window's move by under a pixel.
        known, results = _known_programs(self), bytes(f"{program.steering} {program.speed}", "ascii")
        key = hashlib.blake2b(results + program.code.tobytes() + program.numbers.tobytes()).digest()
        if key not in known:
            if len(known) >= _MOST_REMEMBERED:
                known.clear()
            known[key] = self.score(program)
        return known[key]

    def score(self, program: Program) -> float:
        return drive(program, self.simulator(), self.seconds).fitness

    def simulator(self) -> Simulator:
        return _simulator(self.track, self.layout, self.in_torcs)


@lru_cache(maxsize=1)
def _known_programs(race: Race) -> dict[bytes, float]:
    return {}


@cache
def _simulator(track: str, layout: str, in_torcs: bool) -> Simulator:
    return (Torcs if in_torcs else Embedded)(load_track(track))


def evolve_drivers(
    folders: Mapping[str, Path],
    race: Race,
    settings: Settings,
    runs: int = 1,
    workers: Workers | None = None,
    console: Console | None = None,
    start: Sequence[Individual] = (),
) -> dict[str, list[Run]]:
    """Finish `runs` runs for each kind of input in `folders`. Seeds count up from that of `settings`."""
    race.simulator()  # One that cannot be had should leave no folder behind.
    facts = asdict(race)
    facts["track"] = facts.pop("layout")
    for folder in folders.values():
        _claim(folder, runs)
    jobs = {
        (inputs, number): Job(
            grammar(inputs),
            race,
            replace(settings, seed=settings.seed + number),
            _checkpoint(folder, number),
            about={"inputs": inputs} | facts,
            start=start,
        )
        for number in range(runs)
        for inputs, folder in folders.items()
    }
    latest: dict[tuple[str, int], Run] = {}

    def note(job: Job, run: Run) -> None:
        inputs, number = job.about["inputs"], job.settings.seed - settings.seed
        latest[inputs, number] = run
        if console:
            if run.is_finished:
                console.write(f"{inputs}, run {number + 1}: best fitness {run.best_fitness:.1f}")
            done = sum(len(known.history) for known in latest.values())
            console.progress("generations", done, len(jobs) * (settings.generations + 1))

    try:
        evolve_all(list(jobs.values()), workers, note)
    finally:  # Whoever interrupts a long run still gets its best driver so far.
        for inputs, folder in folders.items():
            _save_drivers(
                {n: run for (kind, n), run in sorted(latest.items()) if kind == inputs}, race, folder
            )
    return {inputs: [latest[inputs, number] for number in range(runs)] for inputs in folders}


def _checkpoint(folder: Path, number: int) -> Path:
    return folder / f"run-{number + 1}.json"


def _numbers(folder: Path, stem: str) -> set[int]:
    names = (re.fullmatch(rf"{stem}-([0-9]+)\.json", path.name) for path in folder.glob("*.json"))
    return {int(found[1]) for found in names if found}


def _claim(folder: Path, runs: int) -> None:
    with naming_failures(folder, "open"):
        begun = _numbers(folder, "run")
        has_driver = (folder / BEST_DRIVER).exists() or _numbers(folder, "driver")
    if has_driver and not begun:
        raise PymaeError(f"{folder}: it holds a driver but no run to resume; name another folder")
    if max(begun, default=0) > runs:  # The best of fewer runs would replace the best of all.
        raise PymaeError(
            f"{folder}: it holds {max(begun)} runs, not {runs}; ask for as many, or name another folder"
        )
    make_folder(folder)


def _save_drivers(runs: Mapping[int, Run], race: Race, folder: Path) -> None:
    for number, run in runs.items():
        race.driver(run.best).save(folder / f"driver-{number + 1}.json")
    if runs:
        race.driver(max(runs.values(), key=lambda run: run.best_fitness).best).save(folder / BEST_DRIVER)
