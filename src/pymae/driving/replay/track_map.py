"""The track from above, with the driven path coloured by speed."""

import numpy as np
from matplotlib import colormaps
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D

from pymae.driving.replay.recording import Recording
from pymae.driving.replay.sheet import BACKGROUND, FAINT, RAISED, RED, TEXT, Box, Sheet
from pymae.driving.simulator import Car

_SPEED_COLOURS = colormaps["turbo"](np.linspace(0.15, 0.9, 64))
_LEGEND_HEIGHT, _LEGEND_WIDTH = 26, 120


class TrackMap:
    def __init__(self, sheet: Sheet, recording: Recording, box: Box) -> None:
        track, cars = recording.track, recording.cars
        outline = track.outline()
        room = np.array([box.width, box.height - _LEGEND_HEIGHT])
        self._scale = (room / np.ptp(outline, axis=0)).min() * np.array([1, -1])
        self._origin = box[:2] + room / 2 - self._scale * (outline.min(axis=0) + outline.max(axis=0)) / 2

        sheet.axes.fill(*self._pixels(outline).T, color=RAISED, linewidth=1)
        start_line = [track.edge(track.width)[0], track.edge(-track.width)[0]]
        sheet.axes.plot(*self._pixels(start_line).T, color=TEXT, linewidth=2)
        path, speeds = self._pixels([car[:2] for car in cars]), np.array([car.speed for car in cars])
        fastest = max(np.ceil(speeds.max()), 1)
        _draw_ramp(sheet, path, speeds / fastest, 2)
        if recording.outcome.ending == "crash":
            sheet.axes.plot(*path[-1], marker="x", color=RED, markersize=16, markeredgewidth=3)

        right, y = box.left + box.width - 52, box.top + box.height - 6
        shares = np.linspace(0, 1, len(_SPEED_COLOURS))
        _draw_ramp(sheet, np.array([(right - _LEGEND_WIDTH * (1 - share), y) for share in shares]), shares, 6)
        sheet.write(right - _LEGEND_WIDTH - 8, y, "0", FAINT, 12, ha="right")
        sheet.write(right + 8, y, f"{fastest:.0f} m/s", FAINT, 12)
        (self._car,) = sheet.axes.plot([], "o", color=TEXT, markeredgecolor=BACKGROUND, ms=10, animated=True)

    def mark(self, car: Car) -> Line2D:
        self._car.set_data(*self._pixels([car[:2]]).T)
        return self._car

    def _pixels(self, points: np.ndarray | list) -> np.ndarray:
        return np.asarray(points) * self._scale + self._origin


def _draw_ramp(sheet: Sheet, points: np.ndarray, shares: np.ndarray, width: float) -> None:
    colours = _SPEED_COLOURS[(shares.clip(0, 1) * (len(_SPEED_COLOURS) - 1)).astype(int)]
    pieces = list(np.stack([points[:-1], points[1:]], axis=1))
    sheet.axes.add_collection(LineCollection(pieces, colors=colours, linewidths=width, capstyle="round"))
