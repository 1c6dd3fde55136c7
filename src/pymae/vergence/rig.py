"""A network with two eyes. Its training and recall loops are CDL scripts; this hands them their points."""

import math
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from pymae.errors import PymaeError
from pymae.script.finding import script_named_by
from pymae.vergence.eyes import LEFT, RIGHT, default_scene
from pymae.vergence.fixation import Fixation, Outcome, likeness
from pymae.vergence.points import Points
from pymae.vergence.scene import Scene

if TYPE_CHECKING:
    from pymae.engine.network import Network


def _no_points() -> Points:
    return Points.of(np.empty((0, 3)))


@dataclass
class Task:
    """What the scripts are to do, and what came of it."""

    clicks: Points = field(default_factory=_no_points)
    targets: Points = field(default_factory=_no_points)
    starts: np.ndarray | None = None
    """The disparity at which each target starts. With None, each starts where the last one ended."""
    fixations: list[Fixation] = field(default_factory=list)

    def test_on(self, targets: Points) -> None:
        """The paper's protocol: each point starts at the true disparity of the point before it."""
        before_first = self.clicks.disparity[-1:] if len(self.clicks) else [0]
        self.targets, self.fixations = targets, []
        self.starts = np.concatenate([before_first, targets.disparity[:-1]])

    def outcomes(self) -> list[Outcome]:
        mean = float(self.clicks.disparity.mean()) if len(self.clicks) else 0.0
        pairs = zip(self.fixations, self.targets.disparity, strict=False)
        return [Outcome(fixation, float(truth), mean) for fixation, truth in pairs]


class Rig:
    """Trains a vergence network and verges with it. Points are in the image's pixels, y from the top."""

    def __init__(self, network: "Network") -> None:
        if not self.fits(network):
            raise PymaeError(
                f"{network.graph.source.name}: a vergence architecture needs the inputs {RIGHT} and {LEFT}, "
                f"and a controller on {LEFT}"
            )
        self.network = network
        self.left, self.right = network.input(LEFT), network.input(RIGHT)
        if Task not in network.cache:
            network.cache[Task] = Task()
        self.task: Task = network.cache[Task]

    @staticmethod
    def fits(network: "Network") -> bool:
        return LEFT in network.controllers and RIGHT in (spec.name for spec in network.graph.inputs)

    @property
    def scene(self) -> Scene:
        """The pair that the eyes see, with its truth if that is known."""
        left, right = self.left.image, self.right.image
        known = self.network.cache.get(Scene) or default_scene()
        is_same = np.array_equal(known.left, left) and np.array_equal(known.right, right)
        return known if is_same else Scene(left, right)

    @property
    def disparity(self) -> float:
        """How far the left fovea is to the right of the right one."""
        return self.left.gaze[0] - self.right.gaze[0]

    def show(self, scene: Scene) -> None:
        """Look at the middle of another pair, keeping the present disparity."""
        if scene.left.shape[:2] != scene.right.shape[:2]:
            raise PymaeError(
                f"the two images differ in size: {scene.left.shape[:2]} and {scene.right.shape[:2]}"
            )
        self.network.cache[Scene] = scene
        self.left.show(scene.left)
        self.right.show(scene.right)
        height, width = scene.right.shape[:2]
        self.look_at(width // 2, height // 2)

    def look_at(self, x: float, y: float, disparity: float | None = None) -> None:
        """Aim the right eye. Unless a `disparity` is given, the left one jumps by the same amount."""
        left_x = x + (self.disparity if disparity is None else disparity)
        left_x = min(max(left_x, 0), self.left.image.shape[1] - 1)
        for name, eye_x in ((RIGHT, x), (LEFT, left_x)):
            self.network.move(name, eye_x, self.right.flip(y))

    def train(self, clicks: Points | ArrayLike) -> range:
        """Run the training script on rows of (x, y, left_x). `network.forget` of the result undoes it."""
        points = self.inside(Points.of(clicks))
        if not np.isfinite(points.disparity).all():
            raise PymaeError("each click needs x, y and left_x")
        self.task.clicks = points
        return self.run_training()

    def locate(self, targets: Points | ArrayLike) -> list[Fixation]:
        """Verge on rows of (x, y) in turn, each starting where the last one ended."""
        self.task.targets, self.task.starts, self.task.fixations = self.inside(Points.of(targets)), None, []
        self.run_recall()
        scene = Scene(self.left.image, self.right.image)
        for fixation in self.task.fixations:
            if fixation.is_unstable:
                fixation.confidence = 0.0
            elif math.isnan(fixation.confidence):  # The recall script gave no verdict.
                fixation.confidence = likeness(scene, fixation)
        return self.task.fixations

    def test(self, targets: Points) -> list[Outcome]:
        """Verge by the paper's protocol on points of known disparity."""
        self.task.test_on(self.inside(targets))
        self.run_recall()
        return self.task.outcomes()

    def run_training(self) -> range:
        """Train on the task's clicks. Training that is interrupted leaves nothing half learnt."""
        first, own_view = self.network.example_count, self.left.source
        try:
            self.network.script.run(script_named_by(self.network.graph, "TRAIN_SCRIPT", "train.cdl"))
        except BaseException:
            self.network.forget(range(first, self.network.example_count))
            self.left.source = own_view
            raise
        return range(first, self.network.example_count)

    def run_recall(self) -> None:
        self.network.script.run(script_named_by(self.network.graph, "RECALL_SCRIPT", "recall.cdl"))

    def is_inside(self, points: Points) -> np.ndarray:
        height, width = self.right.image.shape[:2]
        return (points.x >= 0) & (points.x <= width - 1) & (points.y >= 0) & (points.y <= height - 1)

    def inside(self, points: Points) -> Points:
        """The same points, or an error if one lies outside the image."""
        if len(outside := points[~self.is_inside(points)]):
            height, width = self.right.image.shape[:2]
            raise PymaeError(
                f"the point ({outside.x[0]:g}, {outside.y[0]:g}) lies outside the {width}x{height} image"
            )
        return points
