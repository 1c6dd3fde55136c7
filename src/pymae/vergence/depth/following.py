"""Keeping both eyes on one point of a video: the right eye tracks it, and the network moves the left."""

import math
from typing import TYPE_CHECKING

import cv2
import numpy as np

from pymae.vergence.depth.rangefinder import Rangefinder, Sighting, require_order
from pymae.vergence.depth.results import SURE
from pymae.vergence.points import Points
from pymae.vergence.scene import Scene

if TYPE_CHECKING:
    from pymae.vergence.matching import Survey

_TRACKING_REACH = 128  # Only this many pixels around the point are looked at.
_MOST_ROUND_TRIP_ERROR = 1.0
_MOST_GREY_ERROR = 25
_FRAMES_BETWEEN_SURVEYS = 30
_MOST_CHANGE = 24  # Pixels of disparity that are searched on each side of the last frame's, if that was sure.
_PIXELS_TO_CHECK_ORDER = 300_000


class Follower:
    """Follows `point`, an (x, y) in the right camera's first frame; by default, the frame's middle."""

    def __init__(self, finder: Rangefinder, point: tuple[float, float] | None = None) -> None:
        self.finder, self._first_point = finder, point
        self._point = np.zeros(2)  # In the rectified right view,
        self._last_seen: np.ndarray | None = None  # of this frame.
        self._survey: Survey | None = None
        self._survey_age = 0
        self._sure_disparity: float | None = None

    def see(self, scene: Scene) -> Sighting:
        """Take the next frame. While the point is lost, its last place is given with no disparity."""
        rig = self.finder.rig
        rig.show(self.finder.rectified(scene))
        self._survey_age += 1
        if self._last_seen is None:
            return self._begin()
        moved = track(self._last_seen, rig.right.image, self._point)
        if moved is not None and self.finder.is_in_sight(moved)[0]:
            return self._verge_on(moved)
        rig.look_at(*self._point)
        rig.task.fixations, self._sure_disparity = [], None
        self.finder.pairing.survey = self._survey
        return Sighting(*self.finder.to_own(self._point[None])[0].tolist())

    def aim(self, x: float, y: float) -> Sighting:
        """Follow another point, given in the rectified right view of the present frame."""
        self._survey = None
        return self._verge_on(np.array([x, y], float))

    def _begin(self) -> Sighting:
        finder = self.finder
        if finder.checks_order:
            _require_order(finder.rig.scene)
        if self._first_point is None:
            return self.aim(*finder.rig.right.gaze)
        point = finder.rig.inside(Points.of(self._first_point))
        return self.aim(*finder.to_rectified(np.column_stack([point.x, point.y]))[0])

    def _verge_on(self, point: np.ndarray) -> Sighting:
        if self.finder.has_matcher:
            self.finder.pairing.survey = self._fitting_survey()
        [found] = self.finder.verge(point[None])
        self._point, self._last_seen = point, self.finder.rig.right.image
        self._sure_disparity = found.disparity if found.confidence >= SURE else None
        return found

    def _fitting_survey(self) -> "Survey":
        """A survey takes many frames' time, so an old one serves for as long as it gives sure matches."""
        from pymae.vergence.matching import survey_pair

        rig, disparity = self.finder.rig, self._sure_disparity
        if self._survey is None or (disparity is None and self._survey_age >= _FRAMES_BETWEEN_SURVEYS):
            self._survey, self._survey_age = survey_pair(rig.left.image, rig.right.image), 0
        elif disparity is not None:
            known, last = self._survey.disparities, math.floor(disparity)
            near = range(last - _MOST_CHANGE, last + _MOST_CHANGE + 1)
            # The point may have left the surveyed range, which must still hold it once it is unsure.
            wider = range(min(known.start, near.start), max(known.stop, near.stop))
            self._survey = self._survey._replace(disparities=wider)
            return self._survey._replace(disparities=near)
        return self._survey


def track(before: np.ndarray, after: np.ndarray, point: np.ndarray) -> np.ndarray | None:
    """Where a point has gone, by optical flow. None if it looks different there, or does not lead back."""
    left, top = corner = np.maximum(point.astype(int) - _TRACKING_REACH, 0)
    around = np.s_[top : top + 2 * _TRACKING_REACH, left : left + 2 * _TRACKING_REACH]
    old, new = (np.ascontiguousarray(frame[around]) for frame in (before, after))
    start = (point - corner).astype(np.float32).reshape(1, 1, 2)
    moved, is_found, grey_error = cv2.calcOpticalFlowPyrLK(old, new, start, start.copy())
    back, is_found_back, _ = cv2.calcOpticalFlowPyrLK(new, old, moved, moved.copy())
    is_sound = (
        grey_error.item() <= _MOST_GREY_ERROR and np.linalg.norm(back - start) <= _MOST_ROUND_TRIP_ERROR
    )
    return moved.ravel() + corner if is_found.item() and is_found_back.item() and is_sound else None


def _require_order(scene: Scene) -> None:
    from pymae.vergence.matching import match_pair
    from pymae.vergence.matching.eyes import shrinking, shrunk

    factor = shrinking(scene.left, _PIXELS_TO_CHECK_ORDER)
    small = Scene(shrunk(scene.left, factor), shrunk(scene.right, factor))
    require_order(small, match_pair(small.left, small.right))
