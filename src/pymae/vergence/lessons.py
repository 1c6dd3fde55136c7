"""An operator's clicks, kept so that they can be taken back or taught again to another network."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from numpy.typing import ArrayLike

from pymae.vergence.points import Points, draw_points
from pymae.vergence.rig import Rig
from pymae.vergence.scene import Scene


@dataclass(frozen=True)
class Lesson:
    scene: Scene
    clicks: Points
    examples: range
    random_state_before: Mapping[str, Any]


class Lessons:
    """The demonstration, if one was given, and then what the operator taught."""

    def __init__(self, rig: Rig) -> None:
        self.rig = rig
        self.demonstration: Lesson | None = None
        self.taught: list[Lesson] = []
        self._example_count = 0

    @property
    def are_all_the_training(self) -> bool:
        """False if the network has also learnt from somewhere else, such as a script or a saved file."""
        return self._example_count == self.rig.network.example_count

    def demonstrate(self) -> None:
        """Stand in for the operator, on a scene whose truth is known."""
        self.demonstration = self._train(draw_points(self.rig.scene, self.rig.network.seed).as_clicked())

    def teach(self, clicks: Points | ArrayLike) -> None:
        self.taught.append(self._train(Points.of(clicks)))

    def undo(self) -> None:
        """Forget the last lesson. The random stream goes back too, so later ones are as if it never was."""
        if self.taught:
            lesson = self.taught.pop()
            self.rig.network.forget(lesson.examples)
            self.rig.network.random.bit_generator.state = lesson.random_state_before

    def repeat(self, other: "Lessons") -> None:
        """Learn what `other` learnt, each lesson on its own scene."""
        if other.demonstration:
            self.demonstration = self._repeat(other.demonstration)
        for lesson in other.taught:
            self.taught.append(self._repeat(lesson))

    def _repeat(self, lesson: Lesson) -> Lesson:
        if self.rig.scene is not lesson.scene:
            self.rig.show(lesson.scene)
        return self._train(lesson.clicks)

    def _train(self, clicks: Points) -> Lesson:
        network = self.rig.network
        first, random_state = network.example_count, network.random.bit_generator.state
        try:
            return Lesson(self.rig.scene, clicks, self.rig.train(clicks), random_state)
        finally:
            self._example_count += network.example_count - first
