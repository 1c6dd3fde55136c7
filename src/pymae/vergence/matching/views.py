"""One eye's disparities: measured, checked against the other eye's, mended and rated.

Everything here is written for the left eye. Mirrored, the right eye is a left eye with the same disparities.
"""

from typing import NamedTuple

import cv2
import numpy as np

from pymae.kernels.compiling import kernel
from pymae.vergence.matching.costs import cost_volume
from pymae.vergence.matching.eyes import as_grey
from pymae.vergence.matching.paths import Choice, choose
from pymae.vergence.matching.smoothing import smooth

_WALLS_AND_FLOORS = (0.0, 0.75)  # Disparity gained per row.
_GUIDE_SIGMA = 0.7
_AGREEMENT = 0.45
_LEAST_TRUST = 0.05

# Confidence is a product of four factors. Each is one half at these values.
_HALF_SURE_LEAD = 0.045
_HALF_SURE_TEXTURE = 0.25
_HALF_SURE_DISSENT = 0.45
_HALF_SURE_DISAGREEMENT = 1.5


class View(NamedTuple):
    """For each pixel of one eye, as float32: left x minus right x, and a confidence from 0 to 1."""

    disparity: np.ndarray
    confidence: np.ndarray


def measure(
    own: np.ndarray, other: np.ndarray, shifts: range, slopes: tuple[float, ...] = _WALLS_AND_FLOORS
) -> Choice:
    guide = cv2.GaussianBlur(own, (0, 0), _GUIDE_SIGMA)
    return choose(cost_volume(own, other, guide, shifts, slopes), guide, shifts.start)


def mend(choice: Choice, other_disparity: np.ndarray, image: np.ndarray) -> View:
    """Replace what the other eye does not confirm, smooth, and rate the result."""
    kept = _disagreement(choice.shift, other_disparity) <= _AGREEMENT
    disparity, dissent = smooth(_filled(choice.shift, kept), kept, choice.lead + _LEAST_TRUST, image)
    lead = np.sqrt(choice.lead * cv2.GaussianBlur(choice.lead * kept, (0, 0), 2))
    texture = cv2.blur(np.abs(cv2.Sobel(as_grey(image), -1, 1, 0, ksize=1)), (13, 13))
    confidence = (1 - _falling(lead, _HALF_SURE_LEAD)) * (1 - _falling(texture, _HALF_SURE_TEXTURE))
    confidence *= _falling(dissent, _HALF_SURE_DISSENT)
    confidence *= _falling(_disagreement(disparity, other_disparity), _HALF_SURE_DISAGREEMENT)
    return View(disparity, confidence)


def _disagreement(disparity: np.ndarray, other: np.ndarray) -> np.ndarray:
    """How far the other eye's disparity is off at each pixel's partner: infinitely, if that is outside it."""
    columns = np.rint(np.arange(disparity.shape[1], dtype=np.float32) - disparity).astype(np.int32)
    padded = np.pad(other, ((0, 0), (1, 1)), constant_values=np.inf)
    return np.abs(np.take_along_axis(padded, columns.clip(-1, other.shape[1]) + 1, axis=1) - disparity)


def _falling(values: np.ndarray, halfway: float) -> np.ndarray:
    """Falls from 1 towards 0 as the values grow."""
    return 1 / (1 + (values / halfway) ** 2)


@kernel
def _filled(disparity: np.ndarray, kept: np.ndarray) -> np.ndarray:
    """Gaps take their farther neighbour's disparity, since what one eye alone sees is usually background."""
    filled = disparity.copy()
    height, width = kept.shape
    for y in range(height):
        start = 0
        for end in range(width + 1):
            if end < width and not kept[y, end]:
                continue
            before = disparity[y, start - 1] if start else np.inf
            after = disparity[y, end] if end < width else np.inf
            farther = min(before, after)
            for x in range(start, end):
                is_out_of_sight = not 0 <= x - farther < width
                if farther < disparity[y, x] or (is_out_of_sight and farther < np.inf):
                    filled[y, x] = farther
            start = end + 1
    return filled
