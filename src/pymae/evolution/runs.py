"""A run's state, and the step from one generation to the next."""

import hashlib
import json
import math
import statistics
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from pymae.errors import PymaeError
from pymae.evolution.breeding import Breeder, ranked
from pymae.evolution.grammar import Grammar, Individual, size_of, texts_of
from pymae.evolution.settings import Settings
from pymae.files import PathLike

Fitness = Callable[[Individual], float]


@dataclass(frozen=True)
class Job:
    """`fitness` is finite, higher for better, and always the same for one individual.

    `about` holds whatever else decides it, as JSON values: a checkpoint is resumed only if they are equal.
    `start` gives members of generation 0.
    """

    grammar: Grammar
    fitness: Fitness
    settings: Settings = field(default_factory=Settings)
    checkpoint: PathLike | None = None
    about: Mapping[str, Any] = field(default_factory=dict)
    start: Sequence[Individual] = ()
    seconds_between_saves: float = 10


@dataclass(frozen=True)
class Generation:
    best: float
    mean: float
    median: float
    mean_nodes: float
    evaluations: int  # Individuals that the cache did not know.
    champion: tuple[str, ...]


@dataclass(frozen=True)
class Run:
    grammar: Grammar
    settings: Settings
    about: Mapping[str, Any]
    start_digest: str
    population: Sequence[Individual] = field(default=(), repr=False)
    fitnesses: Sequence[float] = field(default=(), repr=False)
    history: Sequence[Generation] = field(default=(), repr=False)
    cache: dict[str, float] = field(default_factory=dict, repr=False)

    @classmethod
    def of(cls, job: Job) -> "Run":
        start = digest([tree for individual in job.start for tree in individual])
        return cls(job.grammar, job.settings, json.loads(json.dumps(dict(job.about))), start)

    @property
    def generation(self) -> int:
        """The last one scored."""
        return len(self.history) - 1

    @property
    def is_finished(self) -> bool:
        return self.generation >= self.settings.generations

    @property
    def best_fitness(self) -> float:
        return max(generation.best for generation in self.history)

    @property
    def best(self) -> Individual:
        """The best individual ever; of equals, the smallest, and then the earliest."""
        top = self.best_fitness
        return min((self.grammar.parse(g.champion) for g in self.history if g.best == top), key=size_of)


class Brood:
    """A run's next generation, bred but not yet scored."""

    def __init__(self, job: Job, run: Run) -> None:
        breeder = Breeder(run.grammar, run.settings, run.generation + 1)
        self._run = run
        self._population = (
            breeder.offspring(run.population, run.fitnesses) if run.history else breeder.founders(job.start)
        )
        self._keys = list(map(digest, self._population))
        self.unscored = {
            key: member
            for key, member in zip(self._keys, self._population, strict=True)
            if key not in run.cache
        }

    def scored(self, scores: Sequence[float]) -> Run:
        """The run one generation on, given the fitness of each of `unscored`."""
        population, cache = self._population, self._run.cache.copy()
        for (key, member), score in zip(self.unscored.items(), scores, strict=True):
            if not math.isfinite(score):
                raise PymaeError(f"a fitness must be a finite number, but {texts_of(member)} got {score}")
            cache[key] = float(score)
        fitnesses = [cache[key] for key in self._keys]
        summary = Generation(
            best=max(fitnesses),
            mean=statistics.fmean(fitnesses),
            median=statistics.median(fitnesses),
            mean_nodes=statistics.fmean(map(size_of, population)),
            evaluations=len(scores),
            champion=texts_of(population[ranked(population, fitnesses)[0]]),
        )
        history = [*self._run.history, summary]
        return replace(self._run, population=population, fitnesses=fitnesses, history=history, cache=cache)


def advance(job: Job, run: Run) -> Run:
    """Go on in this process until a save is due, or the run is finished."""
    due = time.monotonic() + job.seconds_between_saves
    while True:
        brood = Brood(job, run)
        run = brood.scored(list(map(job.fitness, brood.unscored.values())))
        if run.is_finished or time.monotonic() >= due:
            return run


def digest(trees: Sequence[Any]) -> str:
    words = " ".join([node.name for tree in trees for node in tree])
    return hashlib.blake2b(words.encode(), digest_size=12).hexdigest()
