"""Undoing what two real cameras add to an ideal pair: rows that do not line up, and unequal gains."""

from dataclasses import dataclass

import cv2
import numpy as np

from pymae.vergence.matching.eyes import as_colour, as_grey
from pymae.vergence.matching.landmarks import corner_pairs

_LEAST_CORNERS = 12
_ROW_TOLERANCE = 0.25


@dataclass(frozen=True)
class Alignment:
    """What the right eye sees in row y, the left sees `row_offset @ (x, y, 1)` rows lower, in its column x.

    The left eye's red, green and blue, times `gain`, are the right eye's.
    """

    row_offset: tuple[float, float, float] = (0.0, 0.0, 0.0)
    gain: tuple[float, float, float] = (1.0, 1.0, 1.0)

    def apply(self, left: np.ndarray, rows: range | None = None) -> np.ndarray:
        """The left image, or some rows of it, as the right camera would have recorded it."""
        moved = self._warp(left, rows or range(len(left)), cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP)
        return cv2.transform(as_colour(moved), np.diag(self.gain))

    def restore(self, plane: np.ndarray) -> np.ndarray:
        """A map over the aligned left image, moved back onto the left image's own pixels."""
        return self._warp(plane, range(len(plane)), cv2.INTER_NEAREST)

    def enlarged(self, factor: float) -> "Alignment":
        per_column, per_row, offset = self.row_offset
        return Alignment((per_column, per_row, offset * factor), self.gain)

    def _warp(self, image: np.ndarray, rows: range, flags: int) -> np.ndarray:
        per_column, per_row, offset = self.row_offset
        matrix = np.array([[1.0, 0, 0], [per_column, 1 + per_row, offset + (1 + per_row) * rows.start]])
        size = image.shape[1], len(rows)
        return cv2.warpAffine(image, matrix, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)


def find_alignment(left: np.ndarray, right: np.ndarray) -> Alignment:
    """Fit an alignment to matched corners. With too few that agree, the pair is taken as it is."""
    in_left, in_right = corner_pairs(as_grey(left), as_grey(right))
    if len(in_left) < _LEAST_CORNERS:
        return Alignment()
    places = np.column_stack([in_left[:, 0], in_right[:, 1], np.ones(len(in_left))])
    offsets = in_left[:, 1] - in_right[:, 1]
    plane = _robust_fit(places, offsets)
    agree = np.abs(places @ plane - offsets) < 2 * _ROW_TOLERANCE
    if agree.sum() < max(_LEAST_CORNERS, len(agree) / 3):
        return Alignment()
    gain = np.median(_colours_at(right, in_right[agree]) / _colours_at(left, in_left[agree]), axis=0)
    return Alignment(tuple(plane.tolist()), tuple(gain.tolist()))


def _robust_fit(places: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Least squares that heeds outliers less in each round."""
    plane = np.array([0, 0, np.median(values)])
    for tolerance in _ROW_TOLERANCE * np.geomspace(8, 1, 12):
        weights = 1 / (1 + ((places @ plane - values) / tolerance) ** 2)
        plane = np.linalg.lstsq(places * weights[:, None], values * weights)[0]
    return plane


def _colours_at(image: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Plus one, so that black has a ratio too."""
    return np.array([cv2.mean(cv2.getRectSubPix(image, (9, 9), point))[:3] for point in points.tolist()]) + 1
