"""How badly each pixel of one eye matches the other eye, at each shift along its row."""

from typing import NamedTuple

import cv2
import numpy as np

from pymae.kernels.compiling import inlined, kernel
from pymae.kernels.threads import run_jobs
from pymae.vergence.matching.bits import bit_count
from pymae.vergence.matching.eyes import as_grey
from pymae.vergence.matching.pooling import Pooling, pool

COST_UNIT = 1024  # Volumes hold int16, in which this stands for a cost of 1.

# Of red, green, blue and the two gradients: the largest difference that counts, and what it costs.
_CAPS = np.array([15, 15, 15, 2, 2], np.float32)
_WEIGHTS = np.array([1 / 24, 1 / 24, 1 / 24, 1 / 4, 1 / 8], np.float32)
_CENSUS_WEIGHT = np.float32(1 / 36)
_OUTSIDE_COST = round(0.6 * COST_UNIT)
_CELLS_AT_ONCE = 60_000  # Small sheets are pooled together, to spare calls, as far as the cache holds them.


class _Features(NamedTuple):
    planes: np.ndarray
    census: np.ndarray


def cost_volume(
    own: np.ndarray, other: np.ndarray, guide: np.ndarray, shifts: range, slopes: tuple[float, ...]
) -> np.ndarray:
    """Pooled costs as (shift, y, x), where `own[y, x]` is paired with `other[y, x - shift]`.

    Each cell holds the lowest among surfaces through it with these `slopes`, in shifts per row.
    """
    volume = np.full((len(shifts), *own.shape[:2]), _OUTSIDE_COST, np.int16)
    arguments = volume, _describe(own), _describe(other), Pooling.along(guide), shifts.start
    for slope in slopes:
        run_jobs(_lower_costs, *arguments, slope, jobs=len(shifts), steps=20 * volume.size)
    return volume


def _describe(image: np.ndarray) -> _Features:
    grey = as_grey(image)
    across = cv2.Sobel(grey, cv2.CV_32F, 1, 0, ksize=1, scale=0.5)
    down = cv2.Sobel(grey, cv2.CV_32F, 0, 1, ksize=1, scale=0.5)
    planes = np.stack([*cv2.split(image), across, down]) * (_WEIGHTS / _CAPS)[:, None, None]
    return _Features(planes, _census(cv2.GaussianBlur(grey, (3, 1), 0)))


def _census(grey: np.ndarray) -> np.ndarray:
    """One bit for each of a pixel's eight neighbours, set where the neighbour is darker."""
    height, width = grey.shape
    padded = np.pad(grey, 1, "edge")
    codes = np.zeros(grey.shape, np.uint8)
    for y, x in np.ndindex(3, 3):
        if (y, x) != (1, 1):
            codes += codes + (padded[y : y + height, x : x + width] < grey)
    return codes


def _lower_costs(
    first: int,
    stop: int,
    volume: np.ndarray,
    own: _Features,
    other: _Features,
    pooling: Pooling,
    first_shift: int,
    slope: float,
) -> None:
    """Pool along sloping sheets, which wrap around the volume and so cover each of its cells once."""
    count, height, width = volume.shape
    climb, batch = (slope * np.arange(height)).astype(np.intp), 1 + _CELLS_AT_ONCE // (height * width)
    for sheet in range(first, stop, batch):
        levels = (np.arange(sheet, min(sheet + batch, stop))[:, None] + climb) % count
        costs = np.empty((len(levels), height, width), np.float32)
        _compare(costs, own, other, first_shift + levels)
        pool(costs, pooling)
        _keep_lowest(volume, costs, levels, first_shift, other.census.shape[1])


@kernel
def _compare(costs: np.ndarray, own: _Features, other: _Features, shifts: np.ndarray) -> None:
    for sheet in range(len(costs)):
        for y in range(costs.shape[1]):
            _compare_row(costs[sheet, y], own, other, y, shifts[sheet, y])


@kernel
def _keep_lowest(
    volume: np.ndarray, costs: np.ndarray, levels: np.ndarray, first_shift: int, other_width: int
) -> None:
    count, height, width = costs.shape
    for sheet in range(count):
        for y in range(height):
            start, end = _overlap(width, other_width, first_shift + levels[sheet, y])
            lowest, pooled = volume[levels[sheet, y], y, start:end], costs[sheet, y, start:end]
            for x in range(len(lowest)):
                lowest[x] = min(np.float32(lowest[x]), max(pooled[x], np.float32(0)) * np.float32(COST_UNIT))


@inlined
def _overlap(width: int, other_width: int, shift: int) -> tuple[int, int]:
    """The columns whose partners lie inside the other image."""
    return max(shift, 0), max(0, min(other_width + shift, width))


@inlined
def _compare_row(cost: np.ndarray, own: _Features, other: _Features, y: int, shift: int) -> None:
    start, end = _overlap(len(cost), other.census.shape[1], shift)
    if start >= end:
        cost[:] = _OUTSIDE_COST / COST_UNIT
        return
    seen = cost[start:end]
    codes, other_codes = own.census[y, start:], other.census[y, start - shift :]
    for x in range(len(seen)):
        seen[x] = np.float32(bit_count(np.uint8(codes[x] ^ other_codes[x]))) * _CENSUS_WEIGHT
    for plane in range(len(_WEIGHTS)):
        values, other_values = own.planes[plane, y, start:], other.planes[plane, y, start - shift :]
        most = _WEIGHTS[plane]
        for x in range(len(seen)):
            seen[x] += min(abs(values[x] - other_values[x]), most)
    # A fixed cost beyond the overlap would leak into the pooled costs beside it.
    cost[:start] = seen[0]
    cost[end:] = seen[-1]
