"""TORCS behind the interface that the embedded simulator has."""

from typing import Any, Self

import numpy as np

from pymae.driving.simulator import STEP, Camera, Car, View
from pymae.driving.torcs.child import Child
from pymae.driving.torcs.installation import find_installation
from pymae.driving.torcs.messages import Report
from pymae.driving.tracks import OWN_TRACKS, Track
from pymae.errors import PymaeError

DEFAULT_TRACK = "g-track-1"
_WRECKED = 10_000
_NEAR_PLANE = 0.3
_RIGHT_DOWN_AHEAD = np.array([[0, 0, 1], [-1, 0, 0], [0, -1, 0]])  # as columns of ahead, left, up


def choose_track(asked_for: str | None, usual: str, in_torcs: bool) -> str:
    """TORCS has no scenery for our own tracks, so it takes its practice track in their place."""
    if in_torcs:
        find_installation()  # Else a missing TORCS would be reported as a missing track.
    return asked_for or (DEFAULT_TRACK if in_torcs and usual in OWN_TRACKS else usual)


class Torcs:
    """Starts at the first `reset`, and runs until it is closed or this process ends."""

    def __init__(self, track: Track, sight: float = 1200.0) -> None:
        """Nothing is drawn beyond `sight` metres. The default is the game's; less is faster."""
        self._installation = find_installation()
        if track.source is None:
            raise PymaeError(
                f"{track.name}: TORCS can drive only a track of its own, such as {DEFAULT_TRACK}"
            )
        self.track, self._file, self._sight = track, track.source.resolve(), sight
        self._child: Child | None = None
        self._size = 0, 0

    def reset(self, camera: Camera) -> Car:
        size = camera.width, camera.height
        if self._child is None or self._size != size:
            self.close()
            self._child, self._size = Child(self._installation, self._file, size, self._sight), size
        self._before = self._now = self._ask("restart")
        return _as_car(self._now)

    def step(self, steering: float, pedal: float) -> Car:
        self._before, self._now = self._now, self._ask("drive", float(steering), float(pedal), STEP)
        return _as_car(self._now)

    def view(self) -> View:
        (width, height), buffers, far = self._size, self._ask("draw"), self._now.sight
        z = np.frombuffer(buffers, np.float32, width * height).reshape(height, width)[::-1]
        colour = np.frombuffer(buffers, np.uint8, offset=z.nbytes).reshape(height, width, 3)[::-1]
        depth = np.where(z < 1, _NEAR_PLANE * far / (far - z.astype(float) * (far - _NEAR_PLANE)), np.inf)
        motion = np.linalg.inv(_camera_pose(self._now)) @ _camera_pose(self._before)
        return View(colour / np.float32(255), depth.astype(np.float32), motion[:3])

    def close(self) -> None:
        if self._child:
            self._child.stop()
        self._child = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _ask(self, *request: Any) -> Any:
        assert self._child, "reset comes first"
        try:
            return self._child.ask(request)
        except BaseException:  # After an interrupt, the answer would be taken for the next one.
            self.close()
            raise


def _as_car(report: Report) -> Car:
    return Car(*report[:6], min(report.damage_points / _WRECKED, 1.0), report.has_crashed)


def _camera_pose(report: Report) -> np.ndarray:
    """From the camera's frame to the world's."""
    mount = np.eye(4)
    mount[:3, :3], mount[:3, 3] = _RIGHT_DOWN_AHEAD, report.eye
    return np.reshape(report.pose, (4, 4)).T @ mount
