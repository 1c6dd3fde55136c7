"""Smoothing a disparity map within surfaces, by a vote among neighbours of like colour."""

import cv2
import numpy as np

from pymae.kernels.compiling import inlined, kernel
from pymae.kernels.threads import run_jobs

_WIDE = 2 * (np.argwhere(np.ones((7, 7))) - 3)  # The voters' places, as (down, across).
_NARROW = np.argwhere(np.ones((5, 5))) - 2
_MARGIN = int(_WIDE.max())
_NEARNESS = 32  # A voter at distance r weighs exp(-r^2 / _NEARNESS).
_LIKENESS = 10  # One whose colour differs by c, on average, weighs about exp(-c / _LIKENESS).
_SAME_SURFACE = np.float32(2)
_SLOPE_SIGMA = 6
_LEAST_SLOPE = 0.05  # Gentler slopes are mostly noise.
_MEDIAN_HALVINGS = 8


def smooth(
    disparity: np.ndarray, kept: np.ndarray, trust: np.ndarray, image: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The smoothed map, and how far the voters were from each pixel's result: from 0 to 1."""
    slopes = np.stack([_slope(disparity, kept, axis) for axis in (0, 1)])
    colours = np.stack([np.pad(colour, _MARGIN, "edge") for colour in cv2.split(image)])
    trust = np.pad(trust, _MARGIN)
    smoothed, dissent = disparity.copy(), np.zeros_like(disparity)
    for places in (_WIDE, _NARROW):
        voters = np.pad(smoothed, _MARGIN, "edge"), slopes, colours, trust, places
        run_jobs(_vote, smoothed, dissent, *voters, jobs=len(smoothed), steps=10 * len(places) * kept.size)
    return smoothed, dissent / 2


def _slope(disparity: np.ndarray, kept: np.ndarray, axis: int) -> np.ndarray:
    rise = np.roll(disparity, -1, axis) - disparity
    counts = ((np.abs(rise) < _SAME_SURFACE) & kept & np.roll(kept, -1, axis)).astype(np.float32)
    total, weight = (cv2.GaussianBlur(plane, (0, 0), _SLOPE_SIGMA) for plane in (rise * counts, counts))
    slope = total / (weight + 0.05)
    return slope * slope**2 / (slope**2 + _LEAST_SLOPE**2)


@kernel
def _vote(
    first: int,
    stop: int,
    smoothed: np.ndarray,
    dissent: np.ndarray,
    disparity: np.ndarray,
    slopes: np.ndarray,
    colours: np.ndarray,
    trust: np.ndarray,
    places: np.ndarray,
) -> None:
    """Each voter proposes its own disparity, carried along the slope to the pixel in question."""
    width = smoothed.shape[1]
    votes, weights = np.empty((len(places), width), np.float32), np.empty((len(places), width), np.float32)
    for y in range(first, stop):
        for voter, (down, across) in enumerate(places):
            theirs, vote = disparity[_MARGIN + y + down, _MARGIN + across :], votes[voter]
            for x in range(width):
                vote[x] = (
                    theirs[x] - np.float32(down) * slopes[0, y, x] - np.float32(across) * slopes[1, y, x]
                )
            _weigh(weights[voter], colours, trust, _MARGIN + y, down, across)
        _settle(smoothed[y], dissent[y], votes, weights)


@inlined
def _weigh(
    weight: np.ndarray, colours: np.ndarray, trust: np.ndarray, y: int, down: int, across: int
) -> None:
    """(1 - t/8)^8 stands in for exp(-t), which does not vectorise."""
    weight[:] = 1
    for colour in range(3):
        own, theirs = colours[colour, y, _MARGIN:], colours[colour, y + down, _MARGIN + across :]
        for x in range(len(weight)):
            weight[x] -= abs(own[x] - theirs[x]) * np.float32(1 / (3 * 8 * _LIKENESS))
    nearness = np.float32(np.exp(-(down**2 + across**2) / _NEARNESS))
    their_trust = trust[y + down, _MARGIN + across :]
    for x in range(len(weight)):
        root = max(weight[x], np.float32(0))
        fourth = (root * root) * (root * root)
        weight[x] = nearness * their_trust[x] * fourth * fourth


@kernel
def _settle(result: np.ndarray, dissent: np.ndarray, votes: np.ndarray, weights: np.ndarray) -> None:
    """The weighted mean of the votes near their weighted median."""
    count, width = votes.shape
    total = np.zeros(width, np.float32)
    for voter in range(count):
        for x in range(width):
            total[x] += weights[voter, x]
    median = _weighted_median(votes, weights, total)
    pull, support, spread = np.zeros_like(total), np.zeros_like(total), np.zeros_like(total)
    for voter in range(count):
        for x in range(width):
            error, weight = votes[voter, x] - median[x], weights[voter, x]
            counted = weight * np.float32(abs(error) <= _SAME_SURFACE)
            pull[x] += counted * error
            support[x] += counted
            spread[x] += weight * min(abs(error), _SAME_SURFACE)
    for x in range(width):
        result[x] = median[x] + (pull[x] / support[x] if support[x] else 0)
        dissent[x] += spread[x] / total[x] / _SAME_SURFACE


@kernel
def _weighted_median(votes: np.ndarray, weights: np.ndarray, total: np.ndarray) -> np.ndarray:
    """Found by halving an interval, which unlike sorting can be done for a whole row at once."""
    count, width = votes.shape
    low, high = votes[0].copy(), votes[0].copy()
    for voter in range(count):
        for x in range(width):
            low[x], high[x] = min(low[x], votes[voter, x]), max(high[x], votes[voter, x])
    middle, stride = (low + high) * np.float32(0.5), (high - low) * np.float32(0.25)
    for _ in range(_MEDIAN_HALVINGS):
        below = np.zeros(width, np.float32)
        for voter in range(count):
            for x in range(width):
                below[x] += weights[voter, x] * np.float32(votes[voter, x] <= middle[x])
        for x in range(width):
            middle[x] += stride[x] if below[x] + below[x] < total[x] else -stride[x]
            stride[x] *= np.float32(0.5)
    return middle
