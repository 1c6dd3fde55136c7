"""Choosing each pixel's shift by semi-global matching (Hirschmüller, 2008), along rows and columns."""

from typing import NamedTuple

import cv2
import numpy as np

from pymae.kernels.compiling import inlined, kernel
from pymae.kernels.threads import run_jobs
from pymae.vergence.matching.costs import COST_UNIT

_STEP_ALONG_ROW = 0.4  # Penalties for a change of one pixel between neighbours, and for a larger one.
_STEP_ALONG_COLUMN = 0.28
_JUMP = 1.2
_EDGE_CONTRAST = 10  # Penalties fade across colour steps of this size, down to the share below.
_LEAST_PENALTY = 0.05
_NEVER = np.int16(16 * COST_UNIT)
_BAND = 64  # Rows turned at a time: few enough to stay in the cache.


class Choice(NamedTuple):
    """Per pixel: the best shift, and its lead over the best shift that is not beside it."""

    shift: np.ndarray
    lead: np.ndarray


def choose(volume: np.ndarray, guide: np.ndarray, first_shift: int) -> Choice:
    _, height, width = volume.shape
    totals = np.empty_like(volume)
    run_jobs(_set_row_paths, totals, volume, guide, jobs=-(-height // _BAND), steps=10 * volume.size)
    _add_column_paths(totals, volume, guide, _STEP_ALONG_COLUMN)
    choice = Choice(*np.empty((2, height, width), np.float32))
    run_jobs(_pick, choice, totals, volume, first_shift, jobs=height, steps=4 * volume.size)
    return choice


def _set_row_paths(first: int, stop: int, totals: np.ndarray, volume: np.ndarray, guide: np.ndarray) -> None:
    """Rows are turned into columns, since a sweep is fast only where many paths lie side by side."""
    for top in range(first * _BAND, stop * _BAND, _BAND):
        rows = slice(top, top + _BAND)
        turned = np.stack([cv2.transpose(level) for level in volume[:, rows]])
        turned_totals = np.zeros_like(turned)
        _add_column_paths(turned_totals, turned, cv2.transpose(guide[rows]), _STEP_ALONG_ROW)
        for level, target in zip(turned_totals, totals[:, rows], strict=True):
            cv2.transpose(level, target)


def _add_column_paths(totals: np.ndarray, volume: np.ndarray, guide: np.ndarray, step: float) -> None:
    contrast = np.maximum.reduce(cv2.split(np.abs(np.diff(guide, axis=0, prepend=guide[:1]))))
    stiffness = COST_UNIT * (_LEAST_PENALTY + (1 - _LEAST_PENALTY) * np.exp(-contrast / _EDGE_CONTRAST))
    steps, jumps = (step * stiffness).astype(np.int16), (_JUMP * stiffness).astype(np.int16)
    for upward in (False, True):
        _sweep(totals, volume, steps, jumps, upward)


@kernel
def _sweep(
    totals: np.ndarray, volume: np.ndarray, steps: np.ndarray, jumps: np.ndarray, upward: bool
) -> None:
    """Add the cost of the cheapest path to each cell. Penalties in row y apply between it and row y - 1."""
    count, height, width = volume.shape
    last = np.zeros((count + 2, width), np.int16)
    last[0] = last[-1] = _NEVER
    this = last.copy()
    last_least, least = np.zeros(width, np.int16), np.zeros(width, np.int16)
    for row in range(height):
        y = height - 1 - row if upward else row
        border = min(y + upward, height - 1)
        _extend(this, least, last, last_least, totals, volume, y, steps[border], jumps[border])
        last, this, last_least, least = this, last, least, last_least


@inlined
def _extend(
    this: np.ndarray,
    least: np.ndarray,
    last: np.ndarray,
    last_least: np.ndarray,
    totals: np.ndarray,
    volume: np.ndarray,
    y: int,
    step: np.ndarray,
    jump: np.ndarray,
) -> None:
    width = len(least)
    least[:] = _NEVER
    for level in range(len(volume)):
        cost, total, path = volume[level, y], totals[level, y], this[level + 1]
        lower, same, higher = last[level], last[level + 1], last[level + 2]
        # As one loop, this touches too many arrays for the compiler to vectorise it.
        for x in range(width):
            path[x] = min(np.int16(min(lower[x], higher[x]) + step[x]), same[x])
        for x in range(width):
            path[x] = cost[x] + min(np.int16(path[x] - last_least[x]), jump[x])
        for x in range(width):
            total[x] += path[x]
            least[x] = min(least[x], path[x])


@kernel
def _pick(
    first: int, stop: int, choice: Choice, totals: np.ndarray, volume: np.ndarray, first_shift: int
) -> None:
    count, _, width = volume.shape
    for y in range(first, stop):
        best, rival = _best_levels(totals, y), np.full(width, _NEVER)
        for level in range(count):
            total = totals[level, y]
            for x in range(width):
                is_beside = np.uint16(best[x] - level + 1) <= 2
                rival[x] = min(rival[x], max(total[x], np.int16(_NEVER * is_beside)))
        for x, level in enumerate(best):
            cost = volume[level, y, x]
            before, after = volume[max(level - 1, 0), y, x], volume[min(level + 1, count - 1), y, x]
            choice.shift[y, x] = first_shift + level + _v_fit(before, cost, after)
            choice.lead[y, x] = (rival[x] - totals[level, y, x]) / (4 * COST_UNIT)


@kernel
def _best_levels(totals: np.ndarray, y: int) -> np.ndarray:
    """The level rides in the low bits of its total, so that a plain minimum finds both."""
    keys = np.full(totals.shape[2], np.iinfo(np.int32).max, np.int32)
    for level in range(len(totals)):
        total = totals[level, y]
        for x in range(len(keys)):
            keys[x] = min(keys[x], np.int32(total[x] << 16 | level))
    return keys.astype(np.int16)


@inlined
def _v_fit(before: int, cost: int, after: int) -> float:
    """Where the tip of a symmetric V through three costs lies, relative to the middle one."""
    steepness = max(max(before, after) - cost, 1)
    return min(max((before - after) / (2 * steepness), -0.5), 0.5)
