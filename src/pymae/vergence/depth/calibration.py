"""What turns disparity into metres, and raw cameras into a rectified pair. The file is a calib.txt."""

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from pymae.errors import PymaeError
from pymae.files import PathLike, read_text, replacing
from pymae.vergence.scene import Scene

_FORMAT = 1
_MOST_CHARACTERS = 100_000
_MILLIMETRES = 1000


@dataclass(frozen=True, eq=False)
class Lens:
    """A real camera, and the rotation and camera matrix of the ideal one that replaces it."""

    raw: np.ndarray
    distortion: np.ndarray
    rotation: np.ndarray
    cam: np.ndarray

    def to_rectified(self, points: np.ndarray) -> np.ndarray:
        """Where rows of (x, y) in the camera's own image lie in the rectified one."""
        # Unlike undistortPoints, this takes a number of rounds: five leave pixels of error in a wide lens.
        rounds = cv2.TERM_CRITERIA_COUNT, 50, 0
        straight = cv2.undistortImagePoints(points[:, None], self.raw, self.distortion, None, rounds)
        return cv2.perspectiveTransform(straight, self.cam @ self.rotation @ np.linalg.inv(self.raw))[:, 0]

    def to_raw(self, points: np.ndarray) -> np.ndarray:
        rays = np.column_stack([points, np.ones(len(points))]) @ np.linalg.inv(self.cam).T @ self.rotation
        return cv2.projectPoints(rays, np.zeros(3), np.zeros(3), self.raw, self.distortion)[0][:, 0]


@dataclass(frozen=True, eq=False)
class Calibration:
    """A rectified pair's geometry: `focal_length` in pixels and `baseline` in metres."""

    focal_length: float
    baseline: float
    offset: float = 0.0
    """Middlebury's doffs: what to add to a disparity for it to be 0 at infinity."""
    centre: tuple[float, float] | None = None
    """The left view's principal point. With None, it is the image's middle."""
    size: tuple[int, int] | None = None
    """The images' width and height. With None, any will do."""
    lenses: tuple[Lens, Lens] | None = None
    """The left and right cameras, if their images still have to be rectified."""

    def __post_init__(self) -> None:
        if not (0 < self.focal_length < math.inf and 0 < self.baseline < math.inf):
            raise PymaeError("the focal length and the baseline must be numbers above 0")

    def rectified(self, scene: Scene) -> Scene:
        height, width = scene.right.shape[:2]
        if self.size not in (None, (width, height)):
            raise PymaeError(
                "the images are {}x{}, but the calibration is for {}x{}".format(width, height, *self.size)
            )
        if not self.lenses:
            return scene
        left, right = self._remappings
        return Scene(
            cv2.remap(scene.left, *left, cv2.INTER_LINEAR), cv2.remap(scene.right, *right, cv2.INTER_LINEAR)
        )

    def places(self, left_x: np.ndarray, y: np.ndarray, disparity: np.ndarray, shape: tuple) -> np.ndarray:
        """Metres right of, below and ahead of the left camera, in rows. NaN at infinity and beyond."""
        centre_x, centre_y = self.centre or ((shape[1] - 1) / 2, (shape[0] - 1) / 2)
        parallax = disparity + self.offset
        scale = self.baseline / np.where(parallax > 0, parallax, np.nan)
        places = np.column_stack(
            [(left_x - centre_x) * scale, (y - centre_y) * scale, self.focal_length * scale]
        )
        return places @ self.lenses[0].rotation if self.lenses else places

    def save(self, path: PathLike) -> None:
        if not (self.lenses and self.size):
            raise PymaeError(f"{path}: only a calibration that was measured from chessboards can be saved")
        entries = {
            "format": _FORMAT,
            "doffs": self.offset,
            "baseline": self.baseline * _MILLIMETRES,
            "width": self.size[0],
            "height": self.size[1],
        }
        lines = [f"{key}={value:.10g}" for key, value in entries.items()]
        for eye, lens in enumerate(self.lenses):
            lines += [f"{key}{eye}={_spelt(matrix)}" for key, matrix in vars(lens).items()]
        with replacing(path) as draft:
            draft.write_text("\n".join(lines) + "\n", encoding="utf-8")

    @cached_property
    def _remappings(self) -> list[tuple[np.ndarray, np.ndarray]]:
        assert self.lenses and self.size
        return [
            cv2.initUndistortRectifyMap(
                lens.raw, lens.distortion, lens.rotation, lens.cam, self.size, cv2.CV_16SC2
            )
            for lens in self.lenses
        ]


def read_calibration(path: PathLike) -> Calibration:
    """Read Middlebury's calib.txt, or what `Calibration.save` wrote."""
    file = _Entries(path)
    if "format" in file.lines and file.numbers("format") != _FORMAT:
        raise PymaeError(f"{file.lines['format'][0]}: this pymae reads calibrations of format {_FORMAT} only")
    left = file.camera("cam0")
    if not math.isclose(left[0, 0], left[1, 1], rel_tol=1e-3):
        raise PymaeError(f"{file.lines['cam0'][0]}: cam0 must have one focal length, across and down")
    offset = file.numbers("doffs") if "doffs" in file.lines else file.camera("cam1")[0, 2] - left[0, 2]
    has_lenses = any(key.startswith(("raw", "distortion", "rotation")) for key in file.lines)
    has_size = has_lenses or "width" in file.lines or "height" in file.lines
    return Calibration(
        focal_length=float(left[0, 0]),
        baseline=file.positive("baseline") / _MILLIMETRES,
        offset=float(offset),
        centre=(float(left[0, 2]), float(left[1, 2])),
        size=(round(file.positive("width")), round(file.positive("height"))) if has_size else None,
        lenses=(file.lens(0), file.lens(1)) if has_lenses else None,
    )


class _Entries:
    """A file's lines of KEY=VALUE."""

    def __init__(self, path: PathLike) -> None:
        self.path = path
        self.lines: dict[str, tuple[str, str]] = {}
        """Each key's place in the file, and its value."""
        for number, line in enumerate(read_text(path, _MOST_CHARACTERS).split("\n"), 1):
            key, equals, value = (part.strip() for part in line.partition("#")[0].lower().partition("="))
            if equals and key in self.lines:
                raise PymaeError(f"{path}:{number}: {key} is given twice")
            if equals:
                self.lines[key] = f"{path}:{number}", value

    def numbers(self, key: str, shape: tuple[int, ...] = ()) -> np.ndarray:
        if key not in self.lines:
            raise PymaeError(f"{self.path}: it has no line `{key}=...`, as Middlebury's calib.txt has")
        place, value = self.lines[key]
        try:
            cells = value.strip("[]").replace(";", " ").split()
            return np.asarray_chkfinite(cells, float).reshape(shape)
        except ValueError:
            wanted = f"{math.prod(shape)} numbers" if shape else "a number"
            raise PymaeError(
                f"{place}: {key} must be {wanted}, with decimal points, not '{value[:60]}'"
            ) from None

    def positive(self, key: str) -> float:
        if (number := float(self.numbers(key))) <= 0:
            raise PymaeError(f"{self.lines[key][0]}: {key} must be above 0")
        return number

    def camera(self, key: str) -> np.ndarray:
        matrix = self.numbers(key, (3, 3))
        if min(matrix[0, 0], matrix[1, 1]) <= 0 or [matrix[1, 0], *matrix[2]] != [0, 0, 0, 1]:
            raise PymaeError(f"{self.lines[key][0]}: {key} must be [f 0 x; 0 f y; 0 0 1], with f above 0")
        return matrix

    def lens(self, eye: int) -> Lens:
        distortion, rotation = self.numbers(f"distortion{eye}", (5,)), self.numbers(f"rotation{eye}", (3, 3))
        return Lens(self.camera(f"raw{eye}"), distortion, rotation, self.camera(f"cam{eye}"))


def _spelt(matrix: np.ndarray) -> str:
    return "[" + "; ".join(" ".join(f"{cell:.10g}" for cell in row) for row in np.atleast_2d(matrix)) + "]"
