"""A vergence network behind two cameras: points, maps and scans, in the user's pixels and in metres."""

import math
import warnings
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

import cv2
import numpy as np
from numpy.typing import ArrayLike

from pymae.errors import Notice, PymaeError
from pymae.vergence.depth.calibration import Calibration
from pymae.vergence.depth.results import SURE, Cloud, DepthMap
from pymae.vergence.fixation import Fixation
from pymae.vergence.points import Points
from pymae.vergence.rig import Rig
from pymae.vergence.scene import Scene, grey
from pymae.vergence.stereo import Pairing

if TYPE_CHECKING:
    from pymae.engine.network import Network
    from pymae.vergence.matching import Matches

_MAP_LAYERS = "disparity_map", "confidence_map"
_LEAST_SURE_SHARE = 0.25


class SwappedEyes(PymaeError):
    """The pair makes more sense with its left and right images exchanged."""


class Sighting(NamedTuple):
    """A point of the right camera's image, and what verging on it gave: NaN if it was out of sight."""

    x: float
    y: float
    disparity: float = math.nan
    confidence: float = 0.0
    is_unstable: bool = True
    place: tuple[float, ...] = (math.nan,) * 3
    """Metres right of, below and ahead of the left camera. NaN with no calibration."""


class Rangefinder:
    """Unless it is told to `trust_order`, it raises SwappedEyes for a pair that seems swapped.

    `name` is what its errors call the network.
    """

    def __init__(
        self,
        network: "Network",
        calibration: Calibration | None = None,
        *,
        trust_order: bool = False,
        name: str = "the network",
    ) -> None:
        self.rig, self.calibration, self.name = Rig(network), calibration, name
        self.has_matcher = all(layer in network.layers for layer in _MAP_LAYERS)
        self._trusts_order = trust_order
        self._right_lens = calibration.lenses[1] if calibration and calibration.lenses else None

    @property
    def checks_order(self) -> bool:
        """Whether each new pair is checked. That is almost free for a network that matches it anyway."""
        return self.has_matcher and not self._trusts_order

    @property
    def pairing(self) -> Pairing:
        return Pairing.of(self.rig.network, self.rig.left, self.rig.right)

    def show(self, scene: Scene) -> None:
        """Look at a pair as the cameras took it."""
        self.rig.show(self.rectified(scene))
        if self.checks_order:
            require_order(self.rig.scene, self.pairing.whole)
        if self.has_matcher and (doubt := self._doubt(self.pairing.whole)):
            warnings.warn(doubt, Notice, stacklevel=2)

    def locate(self, targets: Points | ArrayLike) -> list[Sighting]:
        """Verge in turn on rows of (x, y) in the right camera's own image."""
        points = self.rig.inside(Points.of(targets))
        own = np.column_stack([points.x, points.y])
        rectified = self.to_rectified(own)
        is_in_sight = self.is_in_sight(rectified)
        sightings = self.verge(rectified[is_in_sight])
        # A network with no matcher pays for the check only when most of its answers are odd.
        if not (self.has_matcher or self._trusts_order) and _are_mostly_odd(sightings):
            require_order(self.rig.scene, self.pairing.whole)
        found = iter(sightings)
        return [
            next(found)._replace(x=x, y=y) if is_seen else Sighting(x, y)
            for (x, y), is_seen in zip(own.tolist(), is_in_sight, strict=True)
        ]

    def scan(self, count: int = 500) -> tuple[list[Sighting], Cloud]:
        """Saccade to at most `count` corners, the most salient first. The cloud holds the sure ones."""
        right = self.rig.right.image
        spacing = math.sqrt(right.shape[0] * right.shape[1] / count) / 2
        corners = cv2.goodFeaturesToTrack(grey(right), count, 0.001, spacing, blockSize=5)
        if corners is None:
            raise PymaeError("the right image is blank: it has no corner to look at")
        sightings = self.verge(corners.reshape(-1, 2).astype(float))
        x, y, disparity = _columns(found for found in self.rig.task.fixations if found.confidence >= SURE)
        return sightings, Cloud.of(self.rig.left.image, x + disparity, y, disparity, self.calibration)

    def map(self) -> DepthMap:
        """Sweep the left eye over its image, and piece together what the map layers show."""
        self.require_matcher()
        network, eye = self.rig.network, self.rig.left
        height, width = eye.image.shape[:2]
        planes, gaze = [], eye.gaze
        for layer in map(network.layer, _MAP_LAYERS):
            down, across = layer.shape
            plane = np.empty((height + down, width + across), np.float32)
            for top in range(0, height, down):
                for left in range(0, width, across):
                    eye.gaze = left + across // 2, top + down // 2
                    network.forward()
                    plane[top : top + down, left : left + across] = layer.cells
            planes.append(plane[:height, :width].copy())
        eye.gaze = gaze
        return DepthMap(eye.image, planes[0], planes[1], self.calibration)

    def require_training(self) -> None:
        if not self.rig.network.is_trained:
            raise PymaeError(f"{self.name} has learnt nothing yet; make a model with `pymae vergence train`")

    def require_matcher(self) -> None:
        if not self.has_matcher:
            raise PymaeError(
                f"{self.name} has no layers {' and '.join(_MAP_LAYERS)} to read a map from; "
                "make a model with `pymae vergence train stereo`"
            )

    def _doubt(self, matches: "Matches") -> str | None:
        sure = matches.left.disparity[matches.left.confidence >= SURE]
        if (share := sure.size / matches.left.disparity.size) < _LEAST_SURE_SHARE:
            return (
                f"only {share:.0%} of the pair matches surely; "
                "it may be blank or swapped, or its rows may not line up"
            )
        if self.calibration and np.median(sure) + self.calibration.offset < 0:
            return (
                "by this calibration, most of the scene lies beyond infinity; "
                "the pair may be swapped or cropped, or its cameras not parallel"
            )
        return None

    # In the rectified pair, which is what the network sees.

    def rectified(self, scene: Scene) -> Scene:
        return self.calibration.rectified(scene) if self.calibration else scene

    def to_rectified(self, points: np.ndarray) -> np.ndarray:
        return self._right_lens.to_rectified(points) if self._right_lens and len(points) else points

    def to_own(self, points: np.ndarray) -> np.ndarray:
        return self._right_lens.to_raw(points) if self._right_lens and len(points) else points

    def is_in_sight(self, points: np.ndarray) -> np.ndarray:
        return self.rig.is_inside(Points.of(points))

    def verge(self, points: np.ndarray) -> list[Sighting]:
        """Verge on rows of (x, y) in the rectified right view."""
        self.require_training()
        fixations = self.rig.locate(points)
        x, y, disparity = _columns(fixations)
        places = np.full((len(points), 3), np.nan)
        if self.calibration:
            places = self.calibration.places(x + disparity, y, disparity, self.rig.left.image.shape)
        rows = zip(self.to_own(points).tolist(), fixations, places.tolist(), strict=True)
        return [
            Sighting(own_x, own_y, found.disparity, found.confidence, found.is_unstable, tuple(place))
            for (own_x, own_y), found, place in rows
        ]


def require_order(scene: Scene, matches: "Matches") -> None:
    from pymae.vergence.matching import looks_swapped

    if looks_swapped(scene.left, scene.right, matches):
        raise SwappedEyes("the left and right images seem swapped: near things lie behind far ones")


def _are_mostly_odd(sightings: list[Sighting]) -> bool:
    return 2 * sum(found.confidence < SURE or found.disparity < 0 for found in sightings) > len(sightings)


def _columns(fixations: Iterable[Fixation]) -> np.ndarray:
    return np.array([(found.x, found.y, found.disparity) for found in fixations]).reshape(-1, 3).T
