"""One attempt to verge on a point, and how good a set of them was."""

import math
from dataclasses import dataclass, field

import numpy as np

from pymae.vergence.scene import Scene, grey

_PATCH_RADIUS = 7
_FARTHEST_MATCH = 5


@dataclass
class Fixation:
    """`path` is the disparity between the foveae: at the start, then after each step."""

    x: float
    y: float
    settling_steps: int
    path: list[float] = field(default_factory=list)
    is_unstable: bool = False
    """The left fovea ran into the image's edge, or the recall script found it unstable in another way."""
    confidence: float = math.nan
    """From 0 to 1, once it has been rated."""

    @property
    def settled(self) -> np.ndarray:
        """The steps that count: all but the first few, which the fovea spends travelling."""
        return np.array(self.path[1 + self.settling_steps :] or self.path[-1:])

    @property
    def disparity(self) -> float:
        return float(self.settled.mean())


def likeness(scene: Scene, fixation: Fixation) -> float:
    """From 0 to 1: how well the images match at or near the foveae. A match counts less the farther it is."""
    misses = range(1 - _FARTHEST_MATCH, _FARTHEST_MATCH)
    return max(_correlation(scene, fixation, miss) * (1 - (miss / _FARTHEST_MATCH) ** 2) for miss in misses)


def _correlation(scene: Scene, fixation: Fixation, miss: int) -> float:
    """Of the horizontal gradients around the right fovea, and `miss` pixels beside the left one."""
    reach = np.arange(-_PATCH_RADIUS, _PATCH_RADIUS + 1)
    height, width = scene.right.shape[:2]
    rows = (round(fixation.y) + reach).clip(0, height - 1)[:, None]
    right, left = (
        grey(view[rows, (round(x) + reach).clip(0, width - 1)])
        for view, x in ((scene.right, fixation.x), (scene.left, fixation.x + fixation.disparity + miss))
    )
    right, left = right[:, 2:] - right[:, :-2], left[:, 2:] - left[:, :-2]
    # The added grey level of noise keeps two blank patches from counting as a match.
    energy = np.sqrt(((right**2).mean() + 1) * ((left**2).mean() + 1))
    return max(0.0, float((right * left).mean() / energy))


@dataclass(frozen=True)
class Outcome:
    """A fixation beside the truth that the network never saw."""

    fixation: Fixation
    true_disparity: float
    mean_training_disparity: float

    @property
    def errors(self) -> np.ndarray:
        return self.fixation.settled - self.true_disparity


@dataclass(frozen=True)
class Score:
    """Errors are in pixels, over the stable points, and None if there are none. So are the two baselines."""

    points: int
    unstable: int
    signed_error: float | None = None
    absolute_error: float | None = None
    median_error: float | None = None
    never_move_error: float | None = None
    mean_disparity_error: float | None = None

    @classmethod
    def of(cls, outcomes: list[Outcome]) -> "Score":
        stable = [outcome for outcome in outcomes if not outcome.fixation.is_unstable]
        if not stable:
            return cls(len(outcomes), len(outcomes))
        absolute = [np.abs(outcome.errors).mean() for outcome in stable]
        truth = np.array([outcome.true_disparity for outcome in stable])
        return cls(
            points=len(outcomes),
            unstable=len(outcomes) - len(stable),
            signed_error=float(np.mean([outcome.errors.mean() for outcome in stable])),
            absolute_error=float(np.mean(absolute)),
            median_error=float(np.median(absolute)),
            never_move_error=float(np.abs(truth - [o.fixation.path[0] for o in stable]).mean()),
            mean_disparity_error=float(np.abs(truth - [o.mean_training_disparity for o in stable]).mean()),
        )
