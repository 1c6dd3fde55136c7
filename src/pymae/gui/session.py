"""The open network and what can be done to it. Its methods are jobs: they run on the engine's thread."""

import time
from collections.abc import Callable
from pathlib import Path

from pymae.engine.archive import is_archive
from pymae.engine.inspection import Neuron, inspect_neuron
from pymae.engine.network import Network
from pymae.graph.model import Graph
from pymae.gui.snapshot import Snapshot, Vergence, take_sights, take_vergence
from pymae.gui.worker import Worker
from pymae.language.sources import find_architecture
from pymae.loading import build
from pymae.vergence import Rig, Scene
from pymae.vergence.eyes import default_scene
from pymae.vergence.lessons import Lessons
from pymae.vergence.points import POINT_COUNT

Loader = Callable[[str], Network]

_SECONDS_BETWEEN_SNAPSHOTS = 1 / 30
_SECONDS_FOR_A_MOVE = 0.06
_VISIBLE_MOVE = 0.5


class Session:
    """`load` has the command line's seed and constants; `load_other` opens the files chosen later."""

    def __init__(self, architecture: str, load: Loader, load_other: Loader) -> None:
        self.watched: frozenset[str] = frozenset()
        """The layers that snapshots hold."""
        self.inspected: tuple[Graph, str, int, int] | None = None
        """A neuron's layer, x and y, with the graph that they belong to."""
        self._load_other = load_other
        self._saved_training: tuple[int, ...] | None = None
        """None while the demonstration trains, which is nothing to lose."""
        self._published_at = 0.0
        self._steps_seen = (0, 0)
        network = load(architecture)
        self.worker = Worker(self._publish)
        self._adopt_file(network, architecture, load)
        self.snapshot = Snapshot(network.graph, {}, network.is_trained, False, None, None)
        self._take_snapshot(is_resting=True)

    @property
    def rig(self) -> Rig:
        return Rig(self.network)

    def open(self, architecture: str) -> None:
        self._adopt_file(self._load_other(architecture), architecture, self._load_other)
        self.worker.write(f"Opened {self.path}")
        self.greet()

    def greet(self) -> None:
        """Train a new vergence network, so that the first click has something to show."""
        if (
            self.lessons
            and self.is_source
            and not self.network.is_trained
            and self.rig.scene.truth is not None
        ):
            self._demonstrate(self.lessons)
        if self.lessons:  # The first search compiles or loads its kernel, which a click should not wait for.
            for population in self.network.populations.values():
                population.answer(self.network.levels_of)

    def start_afresh(self, *, with_demonstration: bool) -> None:
        scene = self.rig.scene
        self._adopt(build(self.network.graph, self.network.seed))
        try:
            if with_demonstration and self.lessons:
                self.rig.show(default_scene())
                self._demonstrate(self.lessons)
        finally:
            self.show(scene)

    def reload(self, *, may_lose_training: bool) -> bool:
        """Build the architecture again and repeat the clicks. False if it would lose unsaved training."""
        network = self._load(str(self.path))
        network.console = self.worker
        old, new = self.lessons, _lessons_for(network)
        if self._is_unsaved and not (may_lose_training or (old and new and old.are_all_the_training)):
            return False
        if old and new:
            new.repeat(old)
            new.rig.show(old.rig.scene)
            network.run_filters()
        self._adopt(network, new)
        if new and new.taught:
            self._saved_training = ()
        return True

    def save(self, path: Path) -> None:
        self.network.save(path)
        self._saved_training = self._training
        self.worker.write(f"Saved {path}")

    def show(self, scene: Scene) -> None:
        self.rig.show(scene)
        self._forget_fixations()

    def aim(self, x: int, y: int) -> None:
        self.rig.look_at(x, y)
        self._forget_fixations()

    def verge(self, x: int, y: int) -> None:
        self.rig.locate([(x, y)])

    def resume(self) -> bool:
        """Go on with work of the session's own, in place of a script. False if it has none."""
        return False

    def teach(self, x: int, y: int, left_x: int) -> None:
        assert self.lessons
        self.lessons.teach([(x, y, left_x)])

    def undo(self) -> None:
        if self.lessons:
            self.lessons.undo()

    def step_slowly(self) -> None:
        self.network.step()
        self.worker.pulse()
        self.worker.linger(_SECONDS_BETWEEN_SNAPSHOTS / 2)

    def _forget_fixations(self) -> None:
        self.rig.task.fixations = []
        self.network.run_filters()

    def _demonstrate(self, lessons: Lessons) -> None:
        self._saved_training = None
        try:
            lessons.demonstrate()
            self.worker.write(f"Trained the demonstration on {POINT_COUNT} points of known disparity.")
        finally:
            self._saved_training = self._training

    def _adopt_file(self, network: Network, architecture: str, load: Loader) -> None:
        self.path, self._load = find_architecture(architecture), load
        self.is_source = not is_archive(self.path)
        self._adopt(network)

    def _adopt(self, network: Network, lessons: Lessons | None = None) -> None:
        network.console = self.worker
        self.network, self.lessons = network, lessons or _lessons_for(network)
        self._saved_training = self._training

    @property
    def _training(self) -> tuple[int, ...]:
        rows = (population.memory.row_count for population in self.network.populations.values())
        return self.network.example_count, *rows

    @property
    def _is_unsaved(self) -> bool:
        return self.network.is_trained and self._saved_training not in (None, self._training)

    def _publish(self, is_resting: bool) -> None:
        has_moved = self._fovea_has_moved()
        if is_resting or has_moved or time.monotonic() > self._published_at + _SECONDS_BETWEEN_SNAPSHOTS:
            self._take_snapshot(is_resting or has_moved)
            self._published_at = time.monotonic()
        if has_moved and not is_resting:
            self.worker.linger(_SECONDS_FOR_A_MOVE)

    def _fovea_has_moved(self) -> bool:
        fixations = self.lessons.rig.task.fixations if self.lessons else []
        path = fixations[-1].path if fixations else []
        before, self._steps_seen = self._steps_seen, (len(fixations), len(path))
        return before != self._steps_seen and len(path) > 1 and abs(path[-1] - path[-2]) >= _VISIBLE_MOVE

    def _take_snapshot(self, is_resting: bool) -> None:
        network, last = self.network, self.snapshot
        is_same = last.graph is network.graph
        self.snapshot = Snapshot(
            network.graph,
            take_sights(network, self.watched, last.sights if is_same else {}),
            network.is_trained,
            self._is_unsaved,
            self._vergence(self.lessons, last.vergence) if self.lessons else None,
            # Copying a neuron's whole table is too slow to do between all steps.
            self._neuron() if is_resting or not is_same else last.neuron,
        )

    def _vergence(self, lessons: Lessons, before: Vergence | None) -> Vergence:
        return take_vergence(lessons, before)

    def _neuron(self) -> Neuron | None:
        asked = self.inspected
        return inspect_neuron(self.network, *asked[1:]) if asked and asked[0] is self.network.graph else None


def _lessons_for(network: Network) -> Lessons | None:
    return Lessons(Rig(network)) if Rig.fits(network) else None
