"""The paper's experiment: train on some points, then verge on those and on as many new ones."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from pymae.engine.randomness import stream
from pymae.errors import PymaeError
from pymae.vergence.fixation import Outcome
from pymae.vergence.points import Points, draw_points
from pymae.vergence.rig import Rig
from pymae.vergence.scene import Scene

if TYPE_CHECKING:
    from pymae.engine.network import Network


@dataclass
class Study:
    """One architecture's outcomes, pooled over seeds."""

    architecture: str
    known: list[Outcome] = field(default_factory=list)
    unknown: list[Outcome] = field(default_factory=list)


def run_study(
    name: str,
    networks: Iterable["Network"],
    scene: Scene,
    clicks: Points | None = None,
    *,
    shuffled: bool = False,
) -> Study:
    """Points come from the scene's truth and each network's seed, or from a random halving of `clicks`."""
    study = Study(name)
    for network in networks:
        known, unknown = split_points(scene, clicks, network.seed)
        rig = Rig(network)
        rig.show(scene)
        rig.train(known.as_clicked() if clicks is None else known)
        if shuffled:
            shuffle_outputs(network)
        study.known += rig.test(known)
        study.unknown += rig.test(unknown)
    return study


def shuffle_outputs(network: "Network") -> None:
    """A control: give each stored pattern another row's output. What still works was never learnt."""
    for population in network.populations.values():
        arrays = population.memory.to_arrays()
        shuffled = stream(network.seed, "shuffle").permutation(arrays["values"])
        population.memory.restore(arrays | {"values": shuffled})


def split_points(scene: Scene, clicks: Points | None, seed: int) -> tuple[Points, Points]:
    if clicks is None:
        known = draw_points(scene, seed)
        return known, draw_points(scene, seed, avoiding=known)
    if len(clicks) < 2:
        raise PymaeError("a study needs at least two clicks: half train the network and half test it")
    order = stream(seed, "clicks").permutation(len(clicks))
    return clicks[order[::2]], clicks[order[1::2]]
