"""A whole search: evolve, hold finals among the fittest, and write the winner."""

from dataclasses import replace
from functools import partial
from itertools import chain, product
from pathlib import Path

import numpy as np

from pymae.engine.archive import is_archive
from pymae.engine.context import Console
from pymae.errors import PymaeError
from pymae.evolution.breeding import blended, ranked
from pymae.evolution.checkpoints import resume
from pymae.evolution.grammar import Individual
from pymae.evolution.runs import Job, Run
from pymae.evolution.scheduling import evolve
from pymae.evolution.search.design import Design
from pymae.evolution.search.founders import candidates
from pymae.evolution.search.judge import Course, Fitness, Judge
from pymae.evolution.search.origin import Origin
from pymae.evolution.search.report import Entrant
from pymae.evolution.search.space import GRAMMAR
from pymae.evolution.search.trials import Trial, Trials
from pymae.evolution.settings import Settings
from pymae.evolution.workers import Workers
from pymae.files import PathLike, replacing
from pymae.language.sources import find_architecture
from pymae.vergence.points import Points
from pymae.vergence.scene import Scene

_SETTINGS = Settings(
    tournament=5,
    first_depths=(1, 4),
    max_depth=12,
    max_nodes=80,
    crossover=0.15,
    mutation=0.1,
    constant_mutation=0,
    reproduction=0,
    blending=0.75,
    inner_node=0.8,
    constant_rule="walk",
    constant_step=0.08,
)
# Nothing that is found is larger, unless the origin is. Architecture 8 has these synapses, and 10 parts.
_MOST_SYNAPSES, _MOST_PARTS = 655_360, 16
_BLENDS = 6
_TASK = "Generations scored"


class Search:
    def __init__(
        self, entrant: Entrant, output: PathLike, scene: Scene, clicks: Points | None, seed: int
    ) -> None:
        if is_archive(find_architecture(entrant.architecture)):
            raise PymaeError(
                f"{entrant.architecture}: this is a saved network; a search starts from a NADL file"
            )
        graph = entrant.graph()
        sources = [graph.source, *graph.included.values()]
        if Path(output).resolve() in (Path(source.name).resolve() for source in sources):
            raise PymaeError(f"{output}: the search starts from this file, so it needs another name to write")
        self._entrant, self._output, self._scene, self._seed = entrant, output, scene, seed
        self._origin, self._trials = Origin(graph, Path(output).parent), Trials(scene, clicks, seed)
        self._first = Design(self._origin.frame, self._origin.individual)
        self._judge = Judge(
            self._origin.frame,
            str(Path(output).absolute()),
            tuple(str(Path(plugin).resolve()) for plugin in entrant.plugins),
            Scene(scene.left, scene.right),
            max(_MOST_SYNAPSES, self._first.synapses),
            max(_MOST_PARTS, self._first.parts),
        )

    @property
    def report_clicks(self) -> Points | None:
        """The half of the clicks that the search leaves alone."""
        return self._trials.report_clicks

    def run(self, population: int, generations: int, workers: Workers, console: Console) -> None:
        run = self._evolve(population, generations, workers, console)
        console.write("The fittest now meet on new points")
        self._write(self._choose(run, workers), run.settings)

    def _evolve(self, population: int, generations: int, workers: Workers, console: Console) -> Run:
        origin = self._origin.individual
        settings = replace(
            _SETTINGS,
            population=population,
            generations=generations,
            seed=self._seed,
            max_depth=max(_SETTINGS.max_depth, *(tree.height + 1 for tree in origin)),
            max_nodes=max(_SETTINGS.max_nodes, *map(len, origin)),
        )
        about = {
            "seed": self._seed,
            "architecture": self._first.nadl(),
            "script or plug-in": self._origin.code_digest(self._judge.plugins),
            "stereo pair or truth": self._trials.digest(),
        }
        checkpoint = Path(self._output).with_suffix(".search.json")
        job = Job(GRAMMAR, Fitness(()), settings, checkpoint, about, self._founders(settings), 0)
        # Courses take seconds to prepare, and a refused or finished run needs none.
        if not (saved := resume(job)).is_finished:
            console.progress(_TASK, saved.generation + 1, generations + 1)
            job = replace(job, fitness=Fitness(self._courses(self._trials.scoring, workers)))

        def show(_: Job, run: Run) -> None:
            last = run.history[-1]
            console.write(
                f"Generation {run.generation} of {generations}: "
                f"the best has {-last.best:.0%} of ARCH's cost, and the median {-last.median:.0%}"
            )
            console.progress(_TASK, run.generation + 1, generations + 1)

        return evolve(job, workers, show)

    def _founders(self, settings: Settings) -> list[Individual]:
        """The first candidates that are worth scoring."""
        founders: dict[str, Individual] = {}
        offered = chain([self._origin.individual], candidates(self._origin, settings))
        while len(founders) < settings.population:
            new = next(offered)
            if self._judge.admits(design := Design(self._origin.frame, new)):
                founders.setdefault(design.nadl(), new)
        return list(founders.values())

    def _choose(self, run: Run, workers: Workers) -> Individual:
        """The fittest may only have been lucky, so blends of them meet the origin on new points."""
        fittest = [run.population[place] for place in ranked(run.population, run.fitnesses)]
        blends = [blended(member, fittest[: len(fittest) // 2]) for member in fittest[:_BLENDS]]
        entered = {Design(self._origin.frame, member).nadl(): member for member in (*blends, run.best)}
        finalists = [member for text, member in entered.items() if text != self._first.nadl()]
        entries = list(product(finalists, self._courses(self._trials.finals, workers)))
        costs = workers.map(lambda entry: entry[1].cost(entry[0]), entries)
        means = np.reshape(costs, (len(finalists), len(self._trials.finals))).mean(axis=1)
        return [self._origin.individual, *finalists][np.argmin([1, *means])]

    def _courses(self, trials: list[Trial], workers: Workers) -> list[Course]:
        return workers.map(partial(Course.prepared, self._judge, self._first), trials)

    def _write(self, winner: Individual, settings: Settings) -> None:
        name = Path(self._entrant.architecture).stem
        found = "Nothing better was found" if winner is self._origin.individual else "Evolved"
        heading = (
            f"# {found} by `pymae search` from {' '.join(name.split())}: population {settings.population}, "
            f"{settings.generations} generations, seed {settings.seed}.\n\n"
        )
        with replacing(self._output) as draft:
            draft.write_text(heading + Design(self._origin.frame, winner).nadl(), encoding="utf-8")
