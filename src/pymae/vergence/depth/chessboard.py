"""Calibrating two cameras from pictures of a chessboard."""

import warnings
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from pymae.errors import Notice, PymaeError
from pymae.files import PathLike
from pymae.vergence.depth.calibration import Calibration, Lens
from pymae.vergence.pairs import read_scene

_FEWEST_VIEWS = 5
_MOST_ERROR = 1.5  # Pixels between the corners that were found and those that the calibration predicts.
_LEAST_TILT = 10  # Degrees between two of the boards. Parallel ones leave the focal length open.


class Calibrated(NamedTuple):
    calibration: Calibration
    views: int
    """How many pairs showed the whole board to both cameras."""
    error: float
    """The root mean square distance of the corners from where the calibration puts them, in pixels."""


def calibrate(
    pairs: Iterable[tuple[PathLike, PathLike]], corners: tuple[int, int], square: float
) -> Calibrated:
    """From (left, right) pictures of a board with these inner `corners`, and squares `square` metres wide."""
    if not (3 <= min(corners) <= max(corners) <= 100 and 0 < square < np.inf):
        raise PymaeError("a board needs 3 to 100 inner corners each way, and squares wider than 0")
    lefts, rights, size = _find_boards(pairs, corners)
    board = np.zeros((corners[0] * corners[1], 3), np.float32)
    board[:, :2] = square * np.indices(corners).T.reshape(-1, 2)
    boards = [board] * len(lefts)
    guesses = (*_calibrate_one(boards, lefts, size), *_calibrate_one(boards, rights, size))
    error, left, left_bend, right, right_bend, turn, shift, *_ = cv2.stereoCalibrate(
        boards, lefts, rights, *guesses, size, flags=cv2.CALIB_USE_INTRINSIC_GUESS
    )
    _require_side_by_side(error, shift.ravel())
    # With alpha 0 the rectified images have no blank borders, which would match each other.
    left_turn, right_turn, left_view, right_view, *_ = cv2.stereoRectify(
        left, left_bend, right, right_bend, size, turn, shift, flags=cv2.CALIB_ZERO_DISPARITY, alpha=0
    )
    lenses = (
        Lens(left, left_bend.ravel(), left_turn, left_view[:, :3]),
        Lens(right, right_bend.ravel(), right_turn, right_view[:, :3]),
    )
    (focal_length, _, centre_x, _), (_, _, centre_y, _), _ = left_view.tolist()
    baseline = float(np.linalg.norm(shift))
    return Calibrated(
        Calibration(focal_length, baseline, 0, (centre_x, centre_y), size, lenses), len(lefts), error
    )


def _find_boards(
    pairs: Iterable[tuple[PathLike, PathLike]], corners: tuple[int, int]
) -> tuple[list[np.ndarray], list[np.ndarray], tuple[int, int]]:
    lefts, rights, sizes = [], [], set()
    for names in pairs:
        scene = read_scene(*names)
        sizes.add((scene.left.shape[1], scene.left.shape[0]))
        if len(sizes) > 1:
            raise PymaeError(f"{names[0]}: its size differs from that of the pictures before it")
        left, right = _find_corners(scene.left, corners), _find_corners(scene.right, corners)
        if left is None or right is None:
            warnings.warn(f"{names[left is not None]}: no whole board is in sight; skipped", Notice, 3)
        else:
            lefts.append(left.reshape(-1, 2))
            rights.append(_numbered_like(left, right).reshape(-1, 2))
    if len(lefts) < _FEWEST_VIEWS:
        raise PymaeError(
            f"{len(lefts)} pairs show a board of {corners[0]}x{corners[1]} inner corners, and at least "
            f"{_FEWEST_VIEWS} must; count the corners where four squares meet, not the squares"
        )
    return lefts, rights, sizes.pop()


def _find_corners(image: np.ndarray, corners: tuple[int, int]) -> np.ndarray | None:
    """As (row, column, 2). A larger board is not this one: each camera might find another part of it."""
    flags = cv2.CALIB_CB_LARGER | cv2.CALIB_CB_EXHAUSTIVE
    is_found, found, grid = cv2.findChessboardCornersSBWithMeta(
        cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), corners, flags
    )
    if not is_found or sorted(grid.shape) != sorted(corners):
        return None
    found = found.reshape(*grid.shape, 2)
    return found if grid.shape == corners[::-1] else np.rot90(found)


def _numbered_like(model: np.ndarray, grid: np.ndarray) -> np.ndarray:
    """A board looks alike when turned, so the two cameras may have started from different corners."""
    turned = (np.rot90(grid, quarters) for quarters in range(4))
    return min(
        (found for found in turned if found.shape == model.shape),
        key=lambda found: float((found - model).var(axis=(0, 1)).sum()),
    )


def _calibrate_one(
    boards: Sequence[np.ndarray], seen: Sequence[np.ndarray], size: tuple[int, int]
) -> tuple[np.ndarray, np.ndarray]:
    # The tilts are judged with a likely camera, since parallel boards would give an arbitrary one.
    likely = np.array([[size[0], 0, size[0] / 2], [0, size[0], size[1] / 2], [0, 0, 1]])
    turns = (
        cv2.solvePnP(board, found, likely, np.zeros(5))[1] for board, found in zip(boards, seen, strict=True)
    )
    normals = np.array([cv2.Rodrigues(turn)[0][:, 2] for turn in turns])
    if np.abs(normals @ normals.T).min() > np.cos(np.radians(_LEAST_TILT)):
        raise PymaeError("the board faces the same way in all the pictures; tilt it differently in each")
    _, camera, distortion, *_ = cv2.calibrateCamera(boards, seen, size, likely, np.zeros(5))
    return camera, distortion


def _require_side_by_side(error: float, shift: np.ndarray) -> None:
    """`shift` is where the left camera stands, as the right one sees it."""
    if not error <= _MOST_ERROR:
        raise PymaeError(
            f"no two cameras fit these pictures: the corners are {error:.1f} px off. The board must be flat, "
            "and each left picture taken together with its right one"
        )
    if abs(shift[0]) <= max(np.abs(shift[1:]).max(), 1e-6):
        raise PymaeError("the cameras do not stand side by side")
    if shift[0] > 0:
        raise PymaeError("the left and right pictures are swapped: the left camera stands on the right")
