"""What holds for a pair as a whole: how its eyes are aligned, and which disparities occur."""

from math import ceil, floor
from typing import NamedTuple

import numpy as np

from pymae.vergence.matching.alignment import Alignment, find_alignment
from pymae.vergence.matching.dense import match_aligned
from pymae.vergence.matching.eyes import as_colour, check_sizes, cleaned, shrinking, shrunk
from pymae.vergence.matching.landmarks import in_patches, landmark_disparities

_MOST_PIXELS = 500_000  # Larger pairs are surveyed shrunk.
_SKETCH_PIXELS = 10_000
_SKETCH_CONFIDENCE = 0.6
_SKETCH_PATCH = 20
_MARGIN = 4  # The range is widened at each end by these pixels, and by this share of itself.
_MARGIN_SHARE = 0.1


class Survey(NamedTuple):
    alignment: Alignment
    disparities: range


def survey_pair(left: np.ndarray, right: np.ndarray) -> Survey:
    """Survey two uint8 images of one size, RGB or grey. For a video, once in a while is enough."""
    check_sizes(left, right)
    factor = shrinking(left, _MOST_PIXELS)
    left, right = shrunk(left, factor), as_colour(shrunk(right, factor))
    alignment = find_alignment(as_colour(left), right)
    left, right = cleaned(alignment.apply(left), right)
    # Landmarks find small things, if they are sharp. A sketch finds large ones, even if blurred or steep.
    found = np.concatenate([landmark_disparities(left, right), _sketch_disparities(left, right)])
    low, high = (found.min(), found.max()) if found.size else (0, left.shape[1] / 8)
    margin = _MARGIN + _MARGIN_SHARE * (high - low)
    disparities = range(floor((low - margin) * factor), ceil((high + margin) * factor) + 1)
    return Survey(alignment.enlarged(factor), disparities)


def _sketch_disparities(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """The sure disparities of a thumbnail, at any shift that leaves the eyes a quarter in common."""
    factor = shrinking(left, _SKETCH_PIXELS)
    left, right = shrunk(left, factor), shrunk(right, factor)
    reach = 3 * left.shape[1] // 4
    sketch, _ = match_aligned(left, right, range(-reach, reach + 1))
    sure = in_patches(sketch.disparity, sketch.confidence > _SKETCH_CONFIDENCE, _SKETCH_PATCH)
    return sketch.disparity[sure] * factor
