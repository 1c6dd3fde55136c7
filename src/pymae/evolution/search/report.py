"""How a search ends: a study of its origin and of its result, on the points that were kept apart."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from rich.table import Table
from rich.text import Text

from pymae.evolution.search.judge import build_quietly
from pymae.evolution.search.trials import REPORT_SEEDS
from pymae.graph.model import Graph
from pymae.graph.summary import count_neurons, count_synapses
from pymae.loading import read_graph
from pymae.vergence.fixation import Score
from pymae.vergence.points import Points
from pymae.vergence.report import empty_table, in_pixels
from pymae.vergence.scene import Scene
from pymae.vergence.study import run_study

_HEADINGS = ("absolute", "median", "unstable", "known", "filters", "neurons", "synapses", "CPU s")


@dataclass(frozen=True)
class Entrant:
    """An architecture as a user names it."""

    architecture: str
    constants: Mapping[str, str]
    plugins: tuple[str, ...]

    def graph(self) -> Graph:
        return read_graph(self.architecture, self.constants, self.plugins)


@dataclass(frozen=True)
class Result:
    architecture: str
    known: Score
    unknown: Score
    filters: int
    neurons: int
    synapses: int
    cpu_seconds: float


def study(entrant: Entrant, scene: Scene, clicks: Points | None) -> Result:
    graph, began = entrant.graph(), time.process_time()
    found = run_study(
        entrant.architecture, (build_quietly(graph, seed) for seed in REPORT_SEEDS), scene, clicks
    )
    return Result(
        entrant.architecture,
        Score.of(found.known),
        Score.of(found.unknown),
        filters=len(graph.filters),
        neurons=count_neurons(graph),
        synapses=count_synapses(graph),
        cpu_seconds=time.process_time() - began,
    )


def table(results: Sequence[Result]) -> Table:
    rows = empty_table("Errors in pixels: on new points, and on known ones", _HEADINGS)
    for result in results:
        new = result.unknown
        rows.add_row(
            Text(Path(result.architecture).stem),
            *map(in_pixels, (new.absolute_error, new.median_error)),
            f"{new.unstable}/{new.points}",
            in_pixels(result.known.absolute_error),
            *(f"{count:,}" for count in (result.filters, result.neurons, result.synapses)),
            f"{result.cpu_seconds:.1f}",
        )
    return rows


def verdict(origin: Result, found: Result) -> Text:
    before, after = origin.unknown.absolute_error, found.unknown.absolute_error
    if not before or after is None:
        return Text("The two errors cannot be compared.")
    change = after / before - 1
    return Text(
        f"The result has {abs(change):.0%} {'more' if change > 0 else 'less'} absolute error on new points."
    )
