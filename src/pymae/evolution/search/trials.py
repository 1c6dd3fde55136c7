"""The points that a search scores on, kept apart from those that it reports on."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from pymae.engine.randomness import stream
from pymae.errors import PymaeError
from pymae.vergence.points import POINT_COUNT, Points, draw_points
from pymae.vergence.scene import Scene
from pymae.vergence.study import split_points

REPORT_SEEDS = range(5)
CLEARANCE = 3  # Pixels kept clear around each point of the report.
_FEWEST_CLICKS = 16
_TRIALS, _TARGETS = 4, 192


@dataclass(frozen=True)
class Trial:
    """Build a network with this seed, train it on the clicks and test it on the targets."""

    seed: int
    clicks: Points
    targets: Points


class Trials:
    """`scoring` give individuals their fitness, and `finals` choose among the fittest.

    The report is a study with `REPORT_SEEDS`: on the scene's truth, or on `report_clicks`, half of all.
    """

    def __init__(self, scene: Scene, clicks: Points | None, seed: int) -> None:
        self._scene = scene
        self._clicks: Points | None = None
        self.report_clicks: Points | None = None
        if clicks is not None:
            self._clicks, self.report_clicks = _halves(scene, clicks)
        seeds = stream(seed, "trials").integers(2**20, 2**30, 2 * _TRIALS).tolist()
        trials = list(map(self._trial, seeds))
        self.scoring, self.finals = trials[:_TRIALS], trials[_TRIALS:]

    def digest(self) -> str:
        """Changes with the images, and with the points that give the fitness."""
        points = _joined([part for trial in self.scoring for part in (trial.clicks, trial.targets)])
        arrays = self._scene.left, self._scene.right, points.x, points.y, points.disparity
        return hashlib.sha256(b"".join(array.tobytes() for array in arrays)).hexdigest()

    @cached_property
    def _near_the_report(self) -> Points:
        reported = [part for seed in REPORT_SEEDS for part in split_points(self._scene, None, seed)]
        return _surroundings(_joined(reported), self._scene)

    def _trial(self, seed: int) -> Trial:
        scene = self._scene
        if self._clicks is not None:
            return Trial(seed, *split_points(scene, self._clicks, seed))
        avoided = self._near_the_report
        clicks = draw_points(scene, seed, POINT_COUNT, avoided)
        return Trial(
            seed, clicks.as_clicked(), draw_points(scene, seed + 1, _TARGETS, _joined([avoided, clicks]))
        )


def _halves(scene: Scene, clicks: Points) -> tuple[Points, Points]:
    _, firsts = np.unique(np.rint([clicks.x, clicks.y]), axis=1, return_index=True)
    if len(firsts) < _FEWEST_CLICKS:
        raise PymaeError(
            f"a search needs clicks on at least {_FEWEST_CLICKS} different points, not {len(firsts)}: "
            "it keeps half of them for its report"
        )
    return split_points(scene, clicks[firsts], 0)


def _joined(parts: list[Points]) -> Points:
    return Points(*np.hstack([(part.x, part.y, part.disparity) for part in parts]))


def _surroundings(points: Points, scene: Scene) -> Points:
    height, width = scene.right.shape[:2]
    steps = product(range(-CLEARANCE, CLEARANCE + 1), repeat=2)
    return _joined(
        [
            Points((points.x + dx).clip(0, width - 1), (points.y + dy).clip(0, height - 1), points.disparity)
            for dx, dy in steps
        ]
    )
