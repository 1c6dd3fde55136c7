"""Dense maps and point clouds, and their files."""

import warnings
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from pymae.errors import Notice, PymaeError
from pymae.files import PathLike, replacing
from pymae.images import write_image
from pymae.vergence.depth.calibration import Calibration

SURE = 0.5
"""Clouds leave out points of less confidence than this."""

_VERTEX = np.dtype([("place", "<f4", 3), ("colour", "u1", 3)])
_PLY_HEADER = """ply
format binary_little_endian 1.0
element vertex {}
property float x
property float y
property float z
property uchar red
property uchar green
property uchar blue
end_header
"""


@dataclass(frozen=True, eq=False)
class Cloud:
    """Rows of (x, y, z), right of, below and ahead of the left camera; and rows of (R, G, B)."""

    places: np.ndarray
    colours: np.ndarray

    @classmethod
    def of(
        cls,
        left: np.ndarray,
        x: np.ndarray,
        y: np.ndarray,
        disparity: np.ndarray,
        calibration: Calibration | None,
    ) -> "Cloud":
        """From points of the left image. Those at infinity are left out."""
        height, width = left.shape[:2]
        places = (calibration or _stand_in(disparity, width)).places(x, y, disparity, left.shape)
        colours = left[np.rint(y).astype(int).clip(0, height - 1), np.rint(x).astype(int).clip(0, width - 1)]
        is_finite = np.isfinite(places[:, 2])
        return cls(places[is_finite], colours[is_finite].reshape(is_finite.sum(), left[0, 0].size))

    def save(self, path: PathLike) -> None:
        """Write a binary PLY file."""
        if not len(self.places):
            raise PymaeError(f"{path}: not written, since no point is both sure and short of infinity")
        vertices = np.empty(len(self.places), _VERTEX)
        vertices["place"], vertices["colour"] = self.places, self.colours
        with replacing(path) as draft:
            draft.write_bytes(_PLY_HEADER.format(len(vertices)).encode() + vertices.tobytes())


def _stand_in(disparity: np.ndarray, width: int) -> Calibration:
    """A usual lens, with infinity put behind the farthest points so that the cloud has a sensible shape."""
    warnings.warn("with no calibration, the cloud shows the scene's shape but is not to scale", Notice, 4)
    far, near = np.percentile(disparity, (1, 99)) if disparity.size else (0, 0)
    return Calibration(width, 1, offset=max(0, (near - far) / 10 + 1 - far))


@dataclass(frozen=True, eq=False)
class DepthMap:
    """The left view, and for each of its pixels a disparity and a confidence from 0 to 1."""

    left: np.ndarray
    disparity: np.ndarray
    confidence: np.ndarray
    calibration: Calibration | None

    @property
    def span(self) -> tuple[float, float]:
        """The least and the greatest disparity, apart from a few outliers."""
        far, near = np.percentile(self.disparity, (0.5, 99.5))
        return float(far), float(near)

    def coloured(self) -> np.ndarray:
        """An RGB picture that runs from blue to red over `span`."""
        levels = np.interp(self.disparity, self.span, (0, 255)).astype(np.uint8)
        return cv2.applyColorMap(levels, cv2.COLORMAP_TURBO)[..., ::-1]

    def cloud(self) -> Cloud:
        y, x = np.nonzero(self.confidence >= SURE)
        return Cloud.of(self.left, x, y, self.disparity[y, x], self.calibration)

    def save(self, path: PathLike) -> None:
        """Write the disparities as .pfm, their colours as .png, or their cloud as .ply."""
        match Path(path).suffix.lower():
            case ".pfm":
                write_image(path, self.disparity)
            case ".png":
                write_image(path, self.coloured())
            case ".ply":
                self.cloud().save(path)
            case _:
                raise PymaeError(f"{path}: a map is written as .pfm, .png or .ply")
