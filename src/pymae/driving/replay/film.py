"""The frames of a replay, and their files."""

import math
from collections.abc import Callable, Iterable
from pathlib import Path

import cv2
import numpy as np

from pymae.driving.bands import bands_of
from pymae.driving.language import BANDS, TERMINALS
from pymae.driving.replay.recording import Playhead, Recording
from pymae.driving.replay.sheet import BLUE, FAINT, GREEN, RAISED, RED, TEXT, Box, Sheet
from pymae.driving.replay.track_map import TrackMap
from pymae.driving.replay.tree_diagram import draw_tree, width_wanted
from pymae.driving.simulator import STEP, Camera, Simulator
from pymae.errors import PymaeError
from pymae.files import PathLike, replacing

SIZE = (1440, 864)
_VIEW, _SENSES, _MAP = Box(12, 48, 560, 420), Box(584, 48, 264, 420), Box(860, 48, 568, 420)
_TREES = Box(12, 480, 1416, 372)
_BANDS_HEIGHT, _CAPTION_HEIGHT = 200, 18
_CODECS = {".mp4": "mp4v", ".avi": "MJPG"}
VIDEO_FORMATS = tuple(_CODECS)


class Film:
    def __init__(self, recording: Recording, title: str, new_simulator: Callable[[], Simulator]) -> None:
        self.title, self._recording = title, recording
        self._wide_view = Playhead(recording, new_simulator(), Camera(_VIEW.width, _VIEW.height))
        self._drivers_view = Playhead(recording, new_simulator(), recording.driver.camera)
        self._sheet = sheet = Sheet(*SIZE)
        sheet.write(_VIEW.left, 25, title, size=17)
        self._map = TrackMap(sheet, recording, sheet.panel(_MAP, f"Path on {recording.track.name}"))
        senses = sheet.panel(_SENSES, "The driver sees")
        self._band_boxes = self._place_bands(senses._replace(height=_BANDS_HEIGHT))
        self._add_gauges(senses.inset(0, top=_BANDS_HEIGHT + 20))
        self._draw_trees()
        sheet.canvas.draw()
        self._backdrop = sheet.canvas.copy_from_bbox(sheet.axes.bbox)

    def __len__(self) -> int:
        return len(self._recording.cars)

    def frame(self, step: int) -> np.ndarray:
        """In RGB."""
        car, (steering, pedal) = self._recording.cars[step], self._recording.commands[step]
        self._readings.set_text(f"{step * STEP:.1f} s\n{car.distance:,.0f} m\n{car.speed:.1f} m/s")
        self._steering.set(width=-steering * self._reach)
        self._pedal.set(width=pedal * self._reach, color=GREEN if pedal > 0 else RED)
        self._sheet.canvas.restore_region(self._backdrop)
        for artist in (self._readings, self._steering, self._pedal, self._map.mark(car)):
            self._sheet.axes.draw_artist(artist)
        frame = cv2.cvtColor(np.asarray(self._sheet.canvas.buffer_rgba()), cv2.COLOR_RGBA2RGB)
        _paste(frame, _VIEW, self._wide_view.view_at(step).colour)
        bands = bands_of(self._drivers_view.view_at(step), self._recording.driver.camera)
        for band, box in self._band_boxes.items():
            _paste(frame, box, bands[band])
        return frame

    def _place_bands(self, room: Box) -> dict[str, Box]:
        driver = self._recording.driver
        names = {node.name for node in (*driver.steering, *driver.speed)}
        bands = [band for band in BANDS if names & {TERMINALS[band], f"extract{band}"}]
        across = math.ceil(math.sqrt(len(bands))) or 1
        width, height = (room.width + 4) // across, room.height // (math.ceil(len(bands) / across) or 1)
        scale = min((width - 4) / driver.camera.width, (height - _CAPTION_HEIGHT) / driver.camera.height)
        size = math.ceil(driver.camera.width * scale), math.ceil(driver.camera.height * scale)
        boxes = {}
        for index, band in enumerate(bands):
            boxes[band] = box = Box(
                room.left + index % across * width, room.top + index // across * height, *size
            )
            self._sheet.write(box.left, box.top + box.height + 9, band.removeprefix("Optical"), BLUE, 11)
        return boxes

    def _add_gauges(self, room: Box) -> None:
        sheet, right, self._reach = self._sheet, room.left + room.width, room.width // 2
        sheet.write(room.left, room.top + 28, "time\ndistance\nspeed", FAINT, linespacing=1.6)
        self._readings = sheet.write(right, room.top + 28, "", ha="right", linespacing=1.6, animated=True)
        needles = []
        for top, low, high in ((room.top + 92, "left", "right"), (room.top + 134, "brake", "throttle")):
            sheet.write(room.left, top - 10, low, FAINT, 12)
            sheet.write(right, top - 10, high, FAINT, 12, ha="right")
            sheet.fill(Box(room.left, top, room.width, 12), RAISED)
            sheet.fill(Box(room.left + self._reach - 1, top - 4, 2, 20), TEXT)
            needles.append(sheet.fill(Box(room.left + self._reach, top, 0, 12), BLUE))
        self._steering, self._pedal = needles

    def _draw_trees(self) -> None:
        driver = self._recording.driver
        share = 1 / (1 + width_wanted(driver.speed) / width_wanted(driver.steering))
        first = _TREES._replace(width=round(_TREES.width * min(max(share, 0.3), 0.7)) - 6)
        second = _TREES._replace(left=first.left + first.width + 12, width=_TREES.width - first.width - 12)
        for tree, box, title in (
            (driver.steering, first, "Steering: 0 is left, 1 is right"),
            (driver.speed, second, f"Speed: 1 is {driver.top_speed:g} m/s"),
        ):
            draw_tree(self._sheet, tree, self._sheet.panel(box, title))


def _paste(frame: np.ndarray, box: Box, image: np.ndarray) -> None:
    pixels = cv2.resize(np.rint(image * 255).astype(np.uint8), box[2:], interpolation=cv2.INTER_NEAREST_EXACT)
    frame[box.top : box.top + box.height, box.left : box.left + box.width] = np.atleast_3d(pixels)


def write_video(path: PathLike, frames: Iterable[np.ndarray]) -> None:
    codec = cv2.VideoWriter.fourcc(*_CODECS[Path(path).suffix.lower()])
    with replacing(path) as draft:
        draft.touch()  # OpenCV would not say why a folder cannot be written.
        video, count = cv2.VideoWriter(str(draft), codec, 1 / STEP, SIZE), 0
        try:
            for frame in frames:
                video.write(cv2.cvtColor(frame, cv2.COLOR_RGB2BGR))
                count += 1
        finally:
            video.release()
        if cv2.VideoCapture(str(draft)).get(cv2.CAP_PROP_FRAME_COUNT) != count:  # Nor that a disk is full.
            raise PymaeError(f"{path}: cannot write the whole video; is the disk full?")
