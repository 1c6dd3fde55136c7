"""The image operations that trees are made of.

An image is a plane: its rows end to end, with at least `WIDTH` spare floats on either side, which may be
read and, after the end, overwritten. Beyond its border an image repeats its outermost pixels.
"""

import math
from typing import Any

import numpy as np

from pymae.driving.kernels.lanes import (
    WIDTH,
    first_lane,
    lane_numbers,
    least_of,
    load,
    maximum,
    minimum,
    most_of,
    store,
    sum_of,
    where,
)
from pymae.kernels.compiling import inlined


@inlined
def _last_lanes(image: np.ndarray, count: int, filler: float) -> tuple[Any, int]:
    """The pixels after the last whole group of lanes, padded with `filler`, and where they start."""
    start = count - count % WIDTH
    return where(lane_numbers() < count - start, load(image, start), filler), start


@inlined
def extremes(image: np.ndarray, count: int) -> tuple[float, float]:
    low, end = _last_lanes(image, count, image[0])
    high = low
    for at in range(0, end - 3 * WIDTH, 4 * WIDTH):  # Four at a time, so that few steps wait for the last.
        a, b = load(image, at), load(image, at + WIDTH)
        c, d = load(image, at + 2 * WIDTH), load(image, at + 3 * WIDTH)
        low = minimum(low, minimum(minimum(a, b), minimum(c, d)))
        high = maximum(high, maximum(maximum(a, b), maximum(c, d)))
    for at in range(end - end % (4 * WIDTH), end, WIDTH):
        low, high = minimum(low, load(image, at)), maximum(high, load(image, at))
    return least_of(low), most_of(high)


@inlined
def mean(image: np.ndarray, count: int) -> float:
    """Summed as differences from the first pixel, so that no pixel of a flat image exceeds its mean."""
    first = image[0]
    last, end = _last_lanes(image, count, first)
    total = last - first
    for at in range(0, end, WIDTH):
        total = total + (load(image, at) - first)
    return first + sum_of(total) / count


@inlined
def find(image: np.ndarray, value: float) -> int:
    """The first pixel that has `value`. There must be one."""
    at = 0
    while True:
        lane = first_lane(load(image, at) == value)
        if lane < WIDTH:
            return at + lane
        at += WIDTH


@inlined
def _split(pixels: Any, pivot: float, low: float, high: float) -> tuple[Any, Any, Any]:
    """A count of the pixels up to `pivot`, those pixels among `low`s, and the others among `high`s."""
    is_over = pixels > pivot
    return where(is_over, 0, 1), where(is_over, low, pixels), where(is_over, pixels, high)


@inlined
def _merge(a: tuple[Any, Any, Any], b: tuple[Any, Any, Any]) -> tuple[Any, Any, Any]:
    return a[0] + b[0], maximum(a[1], b[1]), minimum(a[2], b[2])


@inlined
def ranked(image: np.ndarray, count: int, rank: int) -> float:
    """The pixel that sorting would put at `rank`, found by halving a range whose ends are pixels."""
    low, high = extremes(image, count)
    if rank == 0 or rank == count - 1:
        return high if rank else low
    last, end = _last_lanes(image, count, high)
    while low < high:
        pivot = np.float32(0.5 * low + 0.5 * high)
        if pivot == high:
            pivot = low
        seen = _split(last, pivot, low, high)
        for at in range(0, end, WIDTH):
            seen = _merge(seen, _split(load(image, at), pivot, low, high))
        under, below, above = seen
        if sum_of(under) > rank:
            high = most_of(below)
        else:
            low = least_of(above)
    return low


@inlined
def copy_window(
    image: np.ndarray, corner: int, stride: int, out: np.ndarray, width: int, height: int
) -> None:
    for y in range(height):
        for x in range(0, width, WIDTH):
            store(out, y * width + x, load(image, corner + y * stride + x))


@inlined
def resize(image: np.ndarray, size: tuple[int, int], out: np.ndarray, width: int, height: int) -> None:
    """Pixel (x, y) is taken from (x * old width // width, y * old height // height)."""
    step = (size[0] << 32) // width + 1
    previous = -1
    for y in range(height):
        row = y * size[1] // height
        if row == previous:
            for x in range(0, width, WIDTH):
                store(out, y * width + x, load(out, (y - 1) * width + x))
        else:
            for x in range(width):
                out[np.uint64(y * width + x)] = image[np.uint64(row * size[0] + (x * step >> 32))]
        previous = row


@inlined
def _beside(image: np.ndarray, row: int, x: int, width: int, distance: int) -> tuple[Any, Any]:
    """The pixels `distance` to the left and to the right of those from `x` on."""
    columns = lane_numbers() + x
    left = where(columns < distance, image[np.uint64(row)], load(image, row + x - distance))
    last = image[np.uint64(row + width - 1)]
    return left, where(columns < width - distance, load(image, row + x + distance), last)


@inlined
def _weigh(centre: Any, near: tuple[Any, Any], far: tuple[Any, Any], weights: tuple[float, float]) -> Any:
    """As differences from the centre, so that a flat area stays exactly as it is."""
    twice = centre + centre
    return centre + ((near[0] + near[1] - twice) * weights[0] + (far[0] + far[1] - twice) * weights[1])


@inlined
def _blur_row(image: np.ndarray, row: int, x: int, width: int, weights: tuple[float, float]) -> Any:
    near, far = _beside(image, row, x, width, 1), _beside(image, row, x, width, 2)
    return _weigh(load(image, row + x), near, far, weights)


@inlined
def blur(image: np.ndarray, sigma: float, out: np.ndarray, width: int, height: int) -> None:
    """A Gaussian of 5 by 5 pixels."""
    near = math.exp(-0.5 / (sigma * sigma))
    far = near * near * near * near
    weights = near / (1 + 2 * near + 2 * far), far / (1 + 2 * near + 2 * far)
    # From right to left, because the last lanes of a row spill into the start of the next.
    for x in range((width - 1) // WIDTH * WIDTH, -1, -WIDTH):
        a = b = c = _blur_row(image, 0, x, width, weights)
        d = _blur_row(image, width, x, width, weights)
        for y in range(height):
            e = _blur_row(image, min(y + 2, height - 1) * width, x, width, weights)
            store(out, y * width + x, _weigh(c, (b, d), (a, e), weights))
            a, b, c, d = b, c, d, e


@inlined
def _middle(a: Any, b: Any, c: Any) -> Any:
    return maximum(minimum(a, b), minimum(maximum(a, b), c))


@inlined
def _sort_row(image: np.ndarray, row: int, x: int, width: int) -> tuple[Any, Any, Any]:
    a, b = _beside(image, row, x, width, 1)
    c = load(image, row + x)
    return minimum(minimum(a, b), c), _middle(a, b, c), maximum(maximum(a, b), c)


@inlined
def median(image: np.ndarray, out: np.ndarray, width: int, height: int) -> None:
    """Of 3 by 3 pixels: the middle of the rows' highest low, middle middle and lowest high."""
    for x in range((width - 1) // WIDTH * WIDTH, -1, -WIDTH):
        a = b = _sort_row(image, 0, x, width)
        for y in range(height):
            c = _sort_row(image, min(y + 1, height - 1) * width, x, width)
            low, high = maximum(maximum(a[0], b[0]), c[0]), minimum(minimum(a[2], b[2]), c[2])
            store(out, y * width + x, _middle(low, _middle(a[1], b[1], c[1]), high))
            a, b = b, c
