"""The ten bands that a driver sees, from any simulator's colour, depth and motion."""

import numpy as np

from pymae.driving.kernels.lanes import WIDTH, lane_numbers, load, maximum, minimum, store
from pymae.driving.kernels.records import FOCAL_PER_ROW, Camera
from pymae.kernels.compiling import inlined, kernel

# The first planes of a workspace. The last holds depth in metres, which is no band.
RED, GREEN, BLUE, CYAN, MAGENTA, YELLOW, GRAY, DEPTH, FLOW_X, FLOW_Y, METRES = range(11)
COLOUR_BITS = (1 << DEPTH) - 1
FULL_FLOW = 1 / 8  # The flow, in image widths a step, that becomes 1. Its opposite becomes 0.

_FAR = 1e6  # Metres: the sky turns with the camera, but comes no nearer.
_NEAR = 1e-3  # A point that ends up behind the camera flows off the scale.


@inlined
def _flow(planes: np.ndarray, camera: Camera, motion: np.ndarray) -> None:
    """Place each pixel in space, move it by `motion`, and project it again."""
    width, height = camera.width, camera.height
    focal = FOCAL_PER_ROW * height
    scale = 0.5 * focal / (FULL_FLOW * width)
    a, b, c, d = motion[0, 0], motion[0, 1], motion[0, 2], motion[0, 3]
    e, f, g, h = motion[1, 0], motion[1, 1], motion[1, 2], motion[1, 3]
    i, j, k, m = motion[2, 0], motion[2, 1], motion[2, 2], motion[2, 3]
    for y in range(height):
        v = (y + 0.5 - height / 2) / focal
        for x in range(0, width, WIDTH):
            u = (lane_numbers() + (x + 0.5 - width / 2)) * (1 / focal)
            at = y * width + x
            depth = minimum(load(planes[METRES], at), _FAR)
            nearness = 1 / maximum(depth * (u * i + (v * j + k)) + m, _NEAR)
            across = (depth * (u * a + (v * b + c)) + d) * nearness - u
            down = (depth * (u * e + (v * f + g)) + h) * nearness - v
            store(planes[FLOW_X], at, minimum(maximum(across * scale + 0.5, 0), 1))
            store(planes[FLOW_Y], at, minimum(maximum(down * scale + 0.5, 0), 1))


@kernel
def derive_bands(planes: np.ndarray, bands: int, camera: Camera, motion: np.ndarray) -> None:
    """Fill the planes that have a bit in `bands`, from red, green, blue and metres."""
    count = camera.width * camera.height
    for band in range(CYAN, GRAY):
        if bands >> band & 1:
            for at in range(0, count, WIDTH):
                store(planes[band], at, 1 - load(planes[band - CYAN], at))
    if bands >> GRAY & 1:
        for at in range(0, count, WIDTH):
            total = load(planes[RED], at) + load(planes[GREEN], at) + load(planes[BLUE], at)
            store(planes[GRAY], at, total * (1 / 3))
    if bands >> DEPTH & 1:
        for at in range(0, count, WIDTH):
            store(planes[DEPTH], at, minimum(load(planes[METRES], at) * (1 / camera.depth_range), 1))
    if bands >> FLOW_X:
        _flow(planes, camera, motion)
