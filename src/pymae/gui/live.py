"""A session whose eyes see two cameras or videos."""

import math
import time
from dataclasses import replace

from pymae.gui.session import Loader, Session
from pymae.gui.snapshot import Vergence
from pymae.vergence import Scene
from pymae.vergence.depth import Follower, StereoVideo
from pymae.vergence.lessons import Lessons


class LiveSession(Session):
    """It is an ordinary session again once the user opens another network or scene."""

    def __init__(self, model: str, follower: Follower, video: StereoVideo, load_other: Loader) -> None:
        self._follower, self._video = follower, video
        self._is_own_scene = True
        first = video.read()
        assert first is not None
        self._sighting = follower.see(first)  # Before the window opens, so that a bad pair is a plain error.
        super().__init__(model, lambda _: follower.finder.rig.network, load_other)

    @property
    def _is_live(self) -> bool:
        return self._is_own_scene and self.network is self._follower.finder.rig.network

    def greet(self) -> None:
        if self.resume():
            self.worker.write("Only a strip of each frame is matched, so there is no map.")
        else:
            super().greet()

    def resume(self) -> bool:
        if self._is_live:
            self.worker.repeat("Following", self._next_frame)
        return self._is_live

    def show(self, scene: Scene) -> None:
        self._is_own_scene = False
        super().show(scene)

    def verge(self, x: int, y: int) -> None:
        if self._is_live:
            self._sighting = self._follower.aim(x, y)
        else:
            super().verge(x, y)

    def _next_frame(self) -> None:
        due = time.monotonic() + 1 / self._video.frame_rate
        scene = self._video.read() if self._is_live else None
        if scene is None:
            self.worker.write("The video has ended.")
            self.worker.stop()
            return
        self._sighting = self._follower.see(scene)
        if self._video.is_recorded:
            self.worker.linger(due - time.monotonic())

    def _publish(self, is_resting: bool) -> None:
        """Show whole frames only: there is no time to watch the eye travel."""
        if is_resting or not self._is_live:
            super()._publish(is_resting)

    def _vergence(self, lessons: Lessons, before: Vergence | None) -> Vergence:
        vergence, found = super()._vergence(lessons, before), self._sighting
        if not self._is_live:
            return vergence
        if found.is_unstable:
            return replace(vergence, verdict="The point is out of sight; click another")
        depth = "" if math.isnan(found.place[2]) else f"{found.place[2]:.2f} m, "
        return replace(
            vergence, verdict=f"{depth}{found.disparity:.1f} px, confidence {found.confidence:.2f}"
        )
