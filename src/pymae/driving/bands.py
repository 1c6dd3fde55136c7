"""The images that a driver sees, each scaled to run from 0 to 1."""

import numpy as np

from pymae.driving.kernels.lanes import WIDTH
from pymae.driving.kernels.senses import BLUE, METRES, derive_bands
from pymae.driving.language import BANDS
from pymae.driving.simulator import Camera, View
from pymae.kernels.aligned import aligned_zeros


def new_planes(count: int, pixels: int) -> np.ndarray:
    """Rows that start on cache lines, with the spare room that the kernels need around each."""
    stride = (pixels // WIDTH + 3) * WIDTH
    return aligned_zeros((count * stride + 2 * WIDTH,), np.float32)[WIDTH:-WIDTH].reshape(count, stride)


def as_images(planes: np.ndarray, camera: Camera) -> np.ndarray:
    return planes[:, : camera.height * camera.width].reshape(-1, camera.height, camera.width)


def show(view: View, camera: Camera, wanted: int, planes: np.ndarray) -> None:
    """Fill the planes of the bands that have a bit in `wanted`."""
    images = as_images(planes, camera)
    images[: BLUE + 1], images[METRES] = view.colour.transpose(2, 0, 1), view.depth
    derive_bands(planes, wanted, camera, np.ascontiguousarray(view.motion, np.float64))


def bands_of(view: View, camera: Camera) -> dict[str, np.ndarray]:
    planes = new_planes(METRES + 1, camera.width * camera.height)
    show(view, camera, (1 << len(BANDS)) - 1, planes)
    return dict(zip(BANDS, as_images(planes, camera), strict=False))
