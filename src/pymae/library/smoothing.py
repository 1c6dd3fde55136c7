"""Filters that weigh each cell's neighbourhood: blurs, edges, free kernels and lighting."""

import math
from functools import lru_cache

import numpy as np

from pymae.engine.layers import Layer
from pymae.engine.tape import Tape
from pymae.errors import PymaeError
from pymae.library.common import (
    FLOAT,
    NUMBERS,
    Shape,
    are_bytes,
    channels,
    correlate,
    each_cell,
    floats,
    intensity,
    kernel_steps,
    loops,
    numbers,
    require_positive,
    store_rounded,
)
from pymae.library.sampling import at_target_size
from pymae.registry import decorators as register

MAE_GAUSSIAN_GAIN = 0.4023594
"""Thresholds in MAE's files are tuned to it."""


@register.filter(name="gaussian_dynamic_filter")
@register.filter
def gaussian_filter(source: Layer, size: int, sigma: float, tape: Tape) -> None:
    """MAE's blur, which also darkens. Cells outside count as 0."""
    weights = _gaussian(size, sigma)
    picture = _picture(source, tape)
    blurred = _separable(picture, weights * MAE_GAUSSIAN_GAIN, weights, tape.result(picture.shape), tape)
    store_rounded(blurred, tape, fits_bytes=are_bytes(source.narrow_cells))


@register.filter
def robot_gaussian_filter(source: Layer, size: int, sigma: float, tape: Tape) -> None:
    picture = _picture(source, tape)
    blurred = local_mean(picture, size, sigma, tape.result(picture.shape), tape)
    store_rounded(blurred, tape, fits_bytes=are_bytes(source.narrow_cells))


@register.filter(same_size=True)
def blur(source: Layer, sigma: float, tape: Tape) -> None:
    """A Gaussian blur that keeps the brightness, at the borders too."""
    robot_gaussian_filter(source, _size_for(sigma), sigma, tape)


@register.filter(same_size=True, target_types=FLOAT)
def difference_of_gaussians(source: Layer, centre: float, surround: float, tape: Tape) -> np.ndarray:
    """The blur whose sigma is `centre`, less the one whose sigma is `surround`."""
    image = floats(source, tape)
    wide = local_mean(image, _size_for(surround), surround, tape.spare(image.shape), tape)
    narrow = local_mean(image, _size_for(centre), centre, tape.result(image.shape), tape)
    return tape.fill(narrow, np.subtract, narrow, wide)


@register.filter(same_size=True, target_types=NUMBERS)
def edge_strength(source: Layer, tape: Tape) -> None:
    """The length of Sobel's gradient, scaled so that a step gives its own height."""
    import cv2

    image = floats(source, tape)
    across, up = (
        tape.fill(tape.spare(image.shape), cv2.Sobel, image, cv2.CV_32F, dx, 1 - dx, scale=0.25)
        for dx in (1, 0)
    )
    store_rounded(tape.fill(tape.result(image.shape), cv2.magnitude, across, up), tape)


@register.filter(same_size=True, target_types=NUMBERS)
def apply_kernel(source: Layer, *weights: float, tape: Tape) -> None:
    """Weigh each neighbourhood by a square of weights, written row by row from the top."""
    kernel = _square(math.isqrt(len(weights)), weights)
    store_rounded(correlate(floats(source, tape), kernel[::-1], tape.result(source.shape), tape), tape)


@register.filter(target_types=NUMBERS)
def kernel_filter(source: Layer, size: int, *weights: float, tape: Tape) -> np.ndarray:
    """MAE's order of weights is column by column, each from the bottom."""
    image = at_target_size(floats(source, tape), tape)
    return correlate(image, _square(size, weights).T, tape.result(image.shape), tape)


@register.filter(same_size=True, target_types=FLOAT)
def robot_illuminance_filter(source: Layer, smoothness: float, contrast_ratio: float) -> np.ndarray:
    """An estimate of the lighting: a smoothing that stops at edges of high contrast."""
    from pymae.library.sweeps import smooth_within_edges

    require_positive(contrast_ratio=contrast_ratio)
    if smoothness < 0:
        raise PymaeError(f"the smoothness cannot be negative; it is {smoothness:g}")
    upward = intensity(source)[::-1].copy()
    return smooth_within_edges(upward, smoothness, 255 / contrast_ratio)[::-1]


@register.filter(same_size=True, target_types=FLOAT)
def robot_reflectance_filter(source: Layer, illuminance: Layer, tape: Tape) -> np.ndarray:
    """The source with its lighting divided out."""
    image, light = numbers(source, tape), numbers(illuminance, tape)
    return each_cell(tape.result(image.shape), loops().divide_where_lit, image, light, tape=tape)


def local_mean(image: np.ndarray, size: int, sigma: float, into: np.ndarray, tape: Tape) -> np.ndarray:
    """The Gaussian-weighted mean of those cells of each neighbourhood that lie inside the image."""
    weights, rim = _gaussian(size, sigma), size // 2
    rows = _separable(image, weights, weights, into, tape).reshape(len(image), -1)
    up, across = _border_gains(image.shape[:2], size, sigma)
    depth = math.prod(image.shape[2:])
    tape.fill(rows, loops().scale_borders, up, across.repeat(depth), rim, rim * depth)
    return into


@lru_cache(maxsize=64)
def _border_gains(shape: Shape, size: int, sigma: float) -> list[np.ndarray]:
    weights, rim = _gaussian(size, sigma), size // 2
    return [1 / np.convolve(np.ones(length, np.float32), weights)[rim : rim + length] for length in shape]


def _picture(source: Layer, tape: Tape) -> np.ndarray:
    return channels(at_target_size(source.narrow_cells, tape), source.type, tape)


def _size_for(sigma: float) -> int:
    require_positive(sigma=sigma)
    return 2 * math.ceil(3 * sigma) + 1


@lru_cache(maxsize=64)
def _gaussian(size: int, sigma: float) -> np.ndarray:
    require_positive(sigma=sigma)
    weights = np.exp(-0.5 * (kernel_steps(size) / sigma) ** 2)
    return (weights / weights.sum()).astype(np.float32)


def _separable(
    image: np.ndarray, across: np.ndarray, up: np.ndarray, into: np.ndarray, tape: Tape
) -> np.ndarray:
    import cv2

    return tape.fill(into, cv2.sepFilter2D, image, cv2.CV_32F, across, up, borderType=cv2.BORDER_CONSTANT)


def _square(size: int, weights: tuple[float, ...]) -> np.ndarray:
    if size < 1 or size % 2 == 0 or size**2 != len(weights):
        raise PymaeError(
            f"the weights must fill a square of odd size, such as 9 for 3x3; {len(weights)} do not"
        )
    return np.array(weights, np.float32).reshape(size, size)
