"""Matching a whole pair, or a single point of it."""

from math import ceil, floor
from typing import NamedTuple

import numpy as np

from pymae.errors import PymaeError
from pymae.graph.limits import refuse_past_memory
from pymae.vergence.matching.dense import match_aligned
from pymae.vergence.matching.eyes import as_colour, check_sizes, cleaned, mirror
from pymae.vergence.matching.paths import Choice
from pymae.vergence.matching.survey import Survey, survey_pair
from pymae.vergence.matching.views import View, measure, mend

_ROWS_AROUND = 24
_COLUMNS_AROUND = 32
_SLACK = 4
_BYTES_PER_PIXEL = 250  # As measured, for a pair that is large enough to be matched from coarse to fine.


class Matches(NamedTuple):
    left: View
    right: View


class PointMatch(NamedTuple):
    disparity: float
    confidence: float


def match_pair(left: np.ndarray, right: np.ndarray) -> Matches:
    """Match two rectified uint8 images of one size, RGB or grey. Each view is in its own image's pixels."""
    height, width = right.shape[:2]
    refuse_past_memory(_BYTES_PER_PIXEL * height * width, f"matching a pair of {width}x{height} pixels")
    alignment, disparities = survey_pair(left, right)
    in_left, in_mirrored_right = match_aligned(alignment.apply(left), as_colour(right), disparities)
    return Matches(View(*map(alignment.restore, in_left)), View(*map(mirror, in_mirrored_right)))


def match_around(left: np.ndarray, right: np.ndarray, x: int, y: int, survey: Survey) -> PointMatch:
    """Match one pixel of the right image from a strip of rows. `survey` may be of an earlier frame."""
    check_sizes(left, right)
    height, width = right.shape[:2]
    if not (0 <= x < width and 0 <= y < height):
        raise PymaeError(f"the point ({x}, {y}) lies outside the {width}x{height} image")
    rows = _around(y, _ROWS_AROUND, height)
    left, right = cleaned(survey.alignment.apply(left, rows), as_colour(right[rows.start : rows.stop]))
    own, other, x = mirror(right), mirror(left), width - 1 - x

    columns = _around(x, _COLUMNS_AROUND, width)
    point = y - rows.start, x - columns.start
    choice = _measure_columns(own, other, columns, survey.disparities)
    partners = _around(x - round(choice.shift[point]), _COLUMNS_AROUND, width)
    seen = range(floor(choice.shift.min()) - _SLACK, ceil(choice.shift.max()) + _SLACK)
    check = _measure_columns(left, right, _mirrored(partners, width), seen)

    # Between the two windows, shifts are smaller than disparities by the windows' distance.
    distance = columns.start - partners.start
    window = own[:, columns.start : columns.stop]
    view = mend(choice._replace(shift=choice.shift - distance), mirror(check.shift) - distance, window)
    return PointMatch(float(view.disparity[point]) + distance, float(view.confidence[point]))


def _around(centre: int, reach: int, size: int) -> range:
    """Twice `reach` places, moved as far as needed to lie within `size`."""
    start = max(0, min(centre - reach, size - 2 * reach))
    return range(start, min(start + 2 * reach, size))


def _mirrored(columns: range, width: int) -> range:
    return range(width - columns.stop, width - columns.start)


def _measure_columns(own: np.ndarray, other: np.ndarray, columns: range, disparities: range) -> Choice:
    shifts = range(disparities.start - columns.start, disparities.stop - columns.start)
    choice = measure(own[:, columns.start : columns.stop], other, shifts)
    return choice._replace(shift=choice.shift + columns.start)
