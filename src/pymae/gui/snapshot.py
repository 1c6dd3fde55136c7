"""What the window knows of the network: copies made on the engine's thread, and never changed."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from pymae.engine.cells import to_values
from pymae.engine.inspection import Neuron
from pymae.engine.layers import Input
from pymae.engine.network import Network
from pymae.graph.model import Graph
from pymae.graph.order import reads_whole_image
from pymae.vergence.fixation import Fixation
from pymae.vergence.lessons import Lessons
from pymae.vergence.rig import Rig


@dataclass(frozen=True, eq=False)
class Sight:
    """A layer's values, or an eye's whole image and gaze. `values` is the same array until it changes."""

    values: np.ndarray
    gaze: tuple[float, float] | None = None


@dataclass(frozen=True)
class Vergence:
    fixation: Fixation | None
    true_disparity: float | None
    clicks: list[tuple[float, float, float]]
    """The (x, y, left_x) that the user taught on the present scene."""
    lesson_count: int
    has_demonstration: bool
    has_other_training: bool
    verdict: str = ""
    """Shown in place of the usual words about the fixation."""


@dataclass(frozen=True, eq=False)
class Snapshot:
    graph: Graph
    sights: Mapping[str, Sight]
    is_trained: bool
    is_unsaved: bool
    vergence: Vergence | None
    neuron: Neuron | None


def take_sights(network: Network, names: Iterable[str], before: Mapping[str, Sight]) -> dict[str, Sight]:
    rig = Rig(network) if Rig.fits(network) else None
    eyes = (rig.left, rig.right) if rig else ()
    sights = {}
    for layer in (network.layers[name] for name in names if name in network.layers):
        old = before.get(layer.name)
        if old and rig and layer in eyes and _is_rehearsing(rig):
            sights[layer.name] = old
        elif isinstance(layer, Input) and (layer in eyes or reads_whole_image(network.graph, layer.name)):
            sights[layer.name] = Sight(layer.image, layer.gaze)
        else:
            is_same = old and np.array_equal(old.values, to_values(layer.narrow_cells, layer.type))
            sights[layer.name] = old if old and is_same else Sight(layer.copy_values())
    return sights


def take_vergence(lessons: Lessons, before: Vergence | None) -> Vergence:
    rig = lessons.rig
    if before and _is_rehearsing(rig):
        return before
    scene, fixation, truth = rig.scene, None, math.nan
    if fixations := rig.task.fixations:
        fixation = replace(fixations[-1], path=[*fixations[-1].path])
        if scene.truth is not None:
            truth = float(scene.truth[round(fixation.y), round(fixation.x)])
    here = [lesson.clicks for lesson in lessons.taught if lesson.scene.right is scene.right]
    return Vergence(
        fixation,
        None if math.isnan(truth) else truth,
        [click for found in here for click in found],
        len(lessons.taught),
        lessons.demonstration is not None,
        not lessons.are_all_the_training,
    )


def _is_rehearsing(rig: Rig) -> bool:
    """Rehearsal lends one eye the other's image many times a second. Showing that would flicker."""
    return rig.left.source is rig.right.source
