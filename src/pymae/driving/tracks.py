"""Tracks in plan view: pymae's own, and those of a TORCS installation."""

import math
import shutil
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from pymae.driving.track_files import Segment, read_segments
from pymae.errors import PymaeError, did_you_mean
from pymae.files import PathLike

# Each is a width and a polygon whose corners (x, y, radius) are rounded. The start is at (0, 0), towards +x.
OWN_TRACKS = {
    "circuit": (
        12,
        [
            *((120, 0, 50), (175, 85, 45), (285, 90, 35), (285, 200, 45), (135, 215, 60)),
            *((65, 130, 30), (-15, 205, 28), (-120, 145, 50), (-105, 0, 40)),
        ],
    ),
    "oval": (15, [(250, 0, 90), (250, 200, 90), (-250, 200, 90), (-250, 0, 90)]),
    "karting": (
        10,
        [
            *((80, 0, 20), (80, -75, 18), (25, -60, 16), (-15, -110, 18)),
            *((-85, -90, 20), (-55, -45, 15), (-85, 0, 15)),
        ],
    ),
    "serpentine": (
        11,
        [
            *((260, 0, 35), (260, 80, 35), (90, 90, 28), (90, 160, 28), (330, 190, 40)),
            *((320, 290, 45), (40, 330, 120), (-60, 230, 50), (-200, 220, 30), (-130, 0, 40)),
        ],
    ),
}
DEFAULT_TRACK = "circuit"

_PIECE_METRES, _PIECE_RADIANS = 12.0, 0.07
_WIDEST_GAP = 5.0  # Metres between a track's end and its start.


@dataclass(frozen=True, eq=False)
class Track:
    name: str
    width: float
    centre: np.ndarray  # Points along the middle of the road. The last is the first again.
    distances: np.ndarray  # From the start to each point.
    source: Path | None = None

    @property
    def length(self) -> float:
        return float(self.distances[-1])

    @cached_property
    def tangents(self) -> np.ndarray:
        """At each point, halfway between the directions of its two pieces, and as long as a mitre is."""
        pieces = np.diff(self.centre, axis=0)
        pieces /= np.linalg.norm(pieces, axis=1, keepdims=True)
        before, after = np.vstack([pieces[-1:], pieces]), np.vstack([pieces, pieces[:1]])
        return (before + after) / (1 + (before * after).sum(axis=1, keepdims=True))

    def edge(self, offset: float | np.ndarray) -> np.ndarray:
        """The line that runs `offset` metres to the left of the centre."""
        return self.centre + self.tangents[:, ::-1] * (-1, 1) * offset

    def outline(self) -> np.ndarray:
        """The road as one polygon: out along its left edge, and back along its right."""
        return np.vstack([self.edge(self.width / 2), self.edge(-self.width / 2)[::-1]])

    def mirrored(self) -> "Track":
        return replace(self, name=f"{self.name}, mirrored", centre=self.centre * (1, -1), source=None)

    def scaled(self, factor: float, width: float) -> "Track":
        return Track(f"{self.name} x {factor:g}", width, self.centre * factor, self.distances * factor)


def load_track(name: PathLike) -> Track:
    """One of `OWN_TRACKS`, a track of the TORCS installation, or a TORCS XML file."""
    if name in OWN_TRACKS:
        width, corners = OWN_TRACKS[str(name)]
        return _lay(str(name), width, _round_corners(corners))
    path = Path(name)
    if not path.suffix:
        installed = torcs_tracks()
        if str(name) not in installed:
            hint = did_you_mean(str(name), [*OWN_TRACKS, *installed])
            known = ", ".join(OWN_TRACKS) + ("" if installed else " (TORCS is not installed)")
            raise PymaeError(
                f"{name}: no such track{hint or f'; name a TORCS track, its XML file, or {known}'}"
            )
        path = installed[str(name)]
    return _lay(path.stem, *read_segments(path), path)


def torcs_folder() -> Path | None:
    """The data of the TORCS whose program is on the path, or of Debian's."""
    program = Path(shutil.which("torcs") or "/usr/games/torcs")
    folder = program.parents[1] / "share" / "games" / "torcs"
    return folder if folder.is_dir() else None


def torcs_tracks(category: str = "*") -> dict[str, Path]:
    """The categories are road, oval and dirt."""
    folder = torcs_folder()
    files = sorted(folder.glob(f"tracks/{category}/*/*.xml")) if folder else []
    return {file.stem: file for file in files if file.stem == file.parent.name}


def _round_corners(corners: Iterable[tuple[float, float, float]]) -> list[Segment]:
    points = np.array([(0, 0, 0), *corners, (0, 0, 0)], float)
    sides = np.diff(points[:, 0] + 1j * points[:, 1])
    turns, radii = np.angle(sides[1:] / sides[:-1]), points[1:-1, 2]
    cuts = np.pad(radii * np.tan(abs(turns) / 2), 1)
    straights = abs(sides) - cuts[:-1] - cuts[1:]
    segments = [Segment(straights[0], 0)]
    for turn, radius, straight in zip(turns, radii, straights[1:], strict=True):
        segments += [Segment(abs(turn) * radius, turn), Segment(straight, 0)]
    return segments


def _lay(name: str, width: float, segments: list[Segment], source: Path | None = None) -> Track:
    counts = [math.ceil(max(length / _PIECE_METRES, abs(turn) / _PIECE_RADIANS)) for length, turn in segments]
    lengths, turns = np.repeat(np.array(segments).T / counts, counts, axis=1)
    chords = lengths * np.sinc(turns / (2 * np.pi)) * np.exp(1j * (turns.cumsum() - turns / 2))
    points, distances = np.append(0, chords.cumsum()), np.append(0, lengths.cumsum())
    if abs(points[-1]) > _WIDEST_GAP:
        raise PymaeError(
            f"{source or name}: the track is no loop: it ends {abs(points[-1]):.0f} m from its start"
        )
    if abs(turns.sum()) < 1 and abs(turns).sum() < np.pi:
        raise PymaeError(f"{source or name}: the track is no loop: it never turns round")
    points -= points[-1] * distances / distances[-1]
    points[-1] = 0
    return Track(name, width, np.column_stack([points.real, points.imag]), distances, source)
