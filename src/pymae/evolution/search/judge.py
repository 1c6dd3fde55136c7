"""How good a design is. Each one is built from its NADL text, as a user's would be."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from pymae.engine.context import Console
from pymae.engine.network import Network
from pymae.errors import Source
from pymae.evolution.grammar import Individual
from pymae.evolution.runs import digest
from pymae.evolution.search.design import Design, Frame
from pymae.evolution.search.replay import Recording, Replay, record
from pymae.evolution.search.trials import Trial
from pymae.graph.build import build_graph
from pymae.graph.limits import MOST_SYNAPSES
from pymae.graph.model import Graph
from pymae.loading import build, registry_with
from pymae.vergence.fixation import Outcome
from pymae.vergence.points import Points
from pymae.vergence.rig import Rig
from pymae.vergence.scene import Scene

WORST_COST = 100.0
_LEAST_ERROR, _WORST_ERROR = (
    0.01,
    32.0,
)  # Pixels. An unstable point counts as the worst; a study leaves it out.
_HEAT_ENDS = (24, 72)  # After so many targets, a hopeless design is given up.
_HOPELESS = 1.2  # Times the origin's cost on the same targets.
_PRICE_OF_A_PART, _PRICE_OF_ALL_SYNAPSES = 0.005, 0.2
_AGREEMENT = 0.01  # Pixels.


class _Silence(Console):
    def write(self, line: str) -> None:
        """What thousands of trials print is of no use."""


def build_quietly(graph: Graph, seed: int) -> Network:
    network = build(graph, seed)
    network.console = _Silence()
    return network


@dataclass(frozen=True)
class Judge:
    """`path` is where the result will lie. Designs that exceed `most_synapses` or `most_parts` are unfit."""

    frame: Frame
    path: str
    plugins: tuple[str, ...]
    views: Scene
    most_synapses: int
    most_parts: int

    def admits(self, design: Design) -> bool:
        is_small = design.synapses <= self.most_synapses and design.parts <= self.most_parts
        return is_small and design.is_sensible and design.synapses_per_neuron <= MOST_SYNAPSES

    def costs(self, design: Design, trial: Trial, recording: Recording | None) -> Iterator[np.ndarray]:
        """The targets' errors, marked up for size, heat by heat. With no recording, scripts run."""
        share = design.synapses / self.most_synapses
        markup = 1 + _PRICE_OF_A_PART * design.parts + _PRICE_OF_ALL_SYNAPSES * share
        subject = self._trained(design, trial, recording)
        for heat in _heats(trial.targets):
            yield _errors(subject.test(heat)) * markup

    def recording(self, design: Design, trial: Trial) -> Recording | None:
        """The trial's training, if a replay of it gives this design the errors that the scripts give."""
        rig, heat = self._rig(design, trial), _heats(trial.targets)[0]
        recording = record(rig, trial.clicks)
        real, replayed = (_errors(each.test(heat)) for each in (rig, self._trained(design, trial, recording)))
        return recording if np.allclose(real, replayed, atol=_AGREEMENT) else None

    def _rig(self, design: Design, trial: Trial) -> Rig:
        graph = build_graph(Source(self.path, design.nadl()), registry_with(self.plugins))
        rig = Rig(build_quietly(graph, trial.seed))
        rig.show(self.views)
        return rig

    def _trained(self, design: Design, trial: Trial, recording: Recording | None) -> Rig | Replay:
        rig = self._rig(design, trial)
        if recording is None:
            rig.train(trial.clicks)
            return rig
        replay = Replay(rig)
        replay.train(trial.clicks, recording)
        return replay


@dataclass(frozen=True)
class Course:
    """A trial, ready to be run. `par` is the origin's whole cost up to the end of each heat."""

    judge: Judge
    trial: Trial
    recording: Recording | None
    par: Sequence[float]

    @classmethod
    def prepared(cls, judge: Judge, origin: Design, trial: Trial) -> "Course":
        recording = judge.recording(origin, trial)
        sums = [costs.sum() for costs in judge.costs(origin, trial, recording)]
        return cls(judge, trial, recording, np.cumsum(sums).tolist())

    def cost(self, individual: Individual) -> float:
        """As a share of the origin's."""
        design = Design(self.judge.frame, individual)
        if not self.judge.admits(design):
            return WORST_COST
        total = 0.0
        for costs, par in zip(self.judge.costs(design, self.trial, self.recording), self.par, strict=True):
            total += costs.sum()
            if total > _HOPELESS * par:
                break
        return min(WORST_COST, total / par)


@dataclass(frozen=True)
class Fitness:
    """Each individual runs one of the courses, so that a population cannot fit the noise of any one."""

    courses: Sequence[Course]

    def __call__(self, individual: Individual) -> float:
        return -self.courses[int(digest(individual), 16) % len(self.courses)].cost(individual)


def _heats(targets: Points) -> list[Points]:
    return [targets[heat] for heat in np.split(np.arange(len(targets)), _HEAT_ENDS) if len(heat)]


def _errors(outcomes: list[Outcome]) -> np.ndarray:
    errors = [np.inf if each.fixation.is_unstable else np.abs(each.errors).mean() for each in outcomes]
    return np.clip(errors, _LEAST_ERROR, _WORST_ERROR)
