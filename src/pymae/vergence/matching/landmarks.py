"""Matches that are plain enough to find with no idea of the disparity: the evidence for a survey."""

import cv2
import numpy as np

from pymae.kernels.compiling import inlined, kernel
from pymae.kernels.threads import run_jobs
from pymae.vergence.matching.bits import bit_count
from pymae.vergence.matching.eyes import as_grey

_CORNERS = 300
_MOST_ROWS_APART = 8
_MOST_DETAIL_ERROR = 18
_CODE_REACH = 4
_LEAST_LEAD = 6  # Bits by which a landmark's partner must beat all others in its row.
_MOST_COLOUR_ERROR = 8
_LEAST_PATCH = 6


def corner_pairs(left: np.ndarray, right: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Sub-pixel (x, y) of corners in the left image, and of their likely partners in the right one."""
    left_detail, right_detail = _detail(left), _detail(right)
    spacing = np.sqrt(right.size / _CORNERS) / 2
    corners = cv2.goodFeaturesToTrack(right_detail, _CORNERS, 0.01, spacing)
    if corners is None:
        return np.empty((0, 2)), np.empty((0, 2))
    left_codes, right_codes = _codes(left), _codes(right)
    guesses = []
    for x, y in corners.reshape(-1, 2).astype(int):
        top = max(y - _MOST_ROWS_APART, 0)
        distances = np.bitwise_count(left_codes[top : y + _MOST_ROWS_APART + 1] ^ right_codes[y, x])
        row, column = divmod(int(distances.argmin()), left.shape[1])
        guesses.append((column, top + row))
    starts = np.array(guesses, np.float32).reshape(corners.shape)
    partners, found, errors = cv2.calcOpticalFlowPyrLK(
        right_detail,
        left_detail,
        corners,
        starts,
        winSize=(13, 13),
        maxLevel=0,
        flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
    )
    good = (found.ravel() == 1) & (errors.ravel() < _MOST_DETAIL_ERROR)
    return partners.reshape(-1, 2)[good], corners.reshape(-1, 2)[good]


def landmark_disparities(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """The disparities of pixels that have one clear partner in their whole row, as do their neighbours."""
    height, width = left.shape[:2]
    rows = np.arange(_CODE_REACH, height - _CODE_REACH, 2)
    disparity = np.full((len(rows), width), np.nan, np.float32)
    eyes = left, right, _codes(as_grey(left)), _codes(as_grey(right))
    run_jobs(_match_rows, disparity, rows, *eyes, jobs=len(rows), steps=2 * len(rows) * width**2)
    return disparity[in_patches(disparity, ~np.isnan(disparity), _LEAST_PATCH)]


def in_patches(disparity: np.ndarray, valid: np.ndarray, size: int) -> np.ndarray:
    """Which valid pixels belong to a smooth patch of more than `size` of them."""
    if not valid.any():
        return valid
    invalid = np.iinfo(np.int16).min
    whole = np.where(valid, np.rint(disparity), invalid).astype(np.int16)
    cv2.filterSpeckles(whole, invalid, size, 1)
    return whole != invalid


def _detail(grey: np.ndarray) -> np.ndarray:
    """Fine texture at an even contrast, whatever the exposure."""
    detail = cv2.GaussianBlur(grey, (0, 0), 0.8) - cv2.GaussianBlur(grey, (0, 0), 3)
    contrast = cv2.blur(np.abs(detail), (15, 15)) + 1
    return (128 + 40 * detail / contrast).clip(0, 255).astype(np.uint8)


def _codes(grey: np.ndarray) -> np.ndarray:
    """64 bits for each pixel: which of the 8x8 around it are brighter than their own surroundings."""
    height, width = grey.shape
    bright = np.pad(
        cv2.GaussianBlur(grey, (0, 0), 0.7) > cv2.GaussianBlur(grey, (0, 0), 1.4) + 0.01, _CODE_REACH
    )
    rows = np.bitwise_or.reduce([bright[:, x : x + width].view(np.uint8) << x for x in range(8)])
    return np.stack([rows[y : y + height] for y in range(8)], axis=-1).view(np.uint64)[..., 0]


@kernel
def _match_rows(
    first: int,
    stop: int,
    disparity: np.ndarray,
    rows: np.ndarray,
    left: np.ndarray,
    right: np.ndarray,
    left_codes: np.ndarray,
    right_codes: np.ndarray,
) -> None:
    width = disparity.shape[1]
    distances = np.empty(width, np.uint8)
    for row in range(first, stop):
        y = rows[row]
        for x in range(_CODE_REACH, width - _CODE_REACH):
            code, others = left_codes[y, x], right_codes[y]
            for column in range(width):
                distances[column] = bit_count(code ^ others[column])
            partner, lead = _nearest(distances)
            is_clear = lead >= _LEAST_LEAD and _CODE_REACH <= partner < width - _CODE_REACH
            if is_clear and _colour_error(left, right, y, x, partner) <= _MOST_COLOUR_ERROR:
                disparity[row, x] = x - partner


@inlined
def _nearest(distances: np.ndarray) -> tuple[int, int]:
    """Where the least distance is, and its lead over all that are not beside it. Spoils `distances`."""
    key = np.int32(255 << 16)
    for column in range(len(distances)):
        key = min(key, np.int32(distances[column] << 16 | column))
    least, place = divmod(key, 1 << 16)
    distances[max(place - 1, 0) : place + 2] = rival = np.uint8(255)
    for column in range(len(distances)):
        rival = min(rival, distances[column])
    return int(place), int(rival - least)


@inlined
def _colour_error(left: np.ndarray, right: np.ndarray, y: int, x: int, partner: int) -> float:
    error = 0.0
    for down, across, colour in np.ndindex(3, 3, 3):
        row, offset = y + 3 * (down - 1), 3 * (across - 1)
        error += abs(left[row, x + offset, colour] - right[row, partner + offset, colour])
    return error / 27
