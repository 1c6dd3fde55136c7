"""Filters that weigh each cell's neighbourhood: blurs, edges, free kernels and lighting."""

import math
from functools import lru_cache

import numpy as np

from pymae.engine.context import Context
from pymae.engine.layers import Layer
from pymae.errors import PymaeError
from pymae.library.common import (
    FLOAT,
    NUMBERS,
    Shape,
    cached,
    channels,
    correlate,
    intensity,
    kernel_steps,
    require_positive,
    store_rounded,
)
from pymae.library.sampling import at_target_size
from pymae.registry import decorators as register

MAE_GAUSSIAN_GAIN = 0.4023594
"""Thresholds in MAE's files are tuned to it."""


@register.filter(name="gaussian_dynamic_filter")
@register.filter
def gaussian_filter(source: Layer, size: int, sigma: float, context: Context) -> None:
    """MAE's blur, which also darkens. Cells outside count as 0."""
    weights = _gaussian(size, sigma)
    picture = _picture(source, context)
    # With a fresh array for each result, a large grey layer spends most of its time on page faults.
    result = cached(context, np.empty, picture.shape, np.float32)
    store_rounded(context.target, _separable(picture, weights * MAE_GAUSSIAN_GAIN, weights, result))


@register.filter
def robot_gaussian_filter(source: Layer, size: int, sigma: float, context: Context) -> None:
    store_rounded(context.target, local_mean(_picture(source, context), size, sigma))


@register.filter(same_size=True)
def blur(source: Layer, sigma: float, context: Context) -> None:
    """A Gaussian blur that keeps the brightness, at the borders too."""
    robot_gaussian_filter(source, _size_for(sigma), sigma, context)


@register.filter(same_size=True, target_types=FLOAT)
def difference_of_gaussians(source: Layer, centre: float, surround: float) -> np.ndarray:
    """The blur whose sigma is `centre`, less the one whose sigma is `surround`."""
    image = intensity(source)
    narrow, wide = (local_mean(image, _size_for(sigma), sigma) for sigma in (centre, surround))
    return narrow - wide


@register.filter(same_size=True, target_types=NUMBERS)
def edge_strength(source: Layer, context: Context) -> None:
    """The length of Sobel's gradient, scaled so that a step gives its own height."""
    import cv2

    image = intensity(source)
    across, up = (cv2.Sobel(image, cv2.CV_32F, dx, 1 - dx, scale=0.25) for dx in (1, 0))
    store_rounded(context.target, cv2.magnitude(across, up))


@register.filter(same_size=True, target_types=NUMBERS)
def apply_kernel(source: Layer, *weights: float, context: Context) -> None:
    """Weigh each neighbourhood by a square of weights, written row by row from the top."""
    kernel = _square(math.isqrt(len(weights)), weights)
    store_rounded(context.target, correlate(intensity(source), kernel[::-1]))


@register.filter(target_types=NUMBERS)
def kernel_filter(source: Layer, size: int, *weights: float, context: Context) -> np.ndarray:
    """MAE's order of weights is column by column, each from the bottom."""
    return correlate(at_target_size(intensity(source), context), _square(size, weights).T)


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
def robot_reflectance_filter(source: Layer, illuminance: Layer) -> np.ndarray:
    """The source with its lighting divided out."""
    image, light = intensity(source), intensity(illuminance)
    return np.divide(image, light, out=(image != 0).astype(np.float32), where=light != 0)


def local_mean(image: np.ndarray, size: int, sigma: float) -> np.ndarray:
    """The Gaussian-weighted mean of those cells of each neighbourhood that lie inside the image."""
    weights = _gaussian(size, sigma)
    blurred = _separable(image, weights, weights)
    up, across = _border_gains(image.shape[:2], size, sigma)
    rim = size // 2
    for lines, gains in ((blurred, up), (blurred.swapaxes(0, 1), across)):
        for border in (slice(rim), slice(max(rim, len(lines) - rim), None)):
            lines[border] *= gains[border].reshape(-1, *[1] * (image.ndim - 1))
    return blurred


@lru_cache(maxsize=64)
def _border_gains(shape: Shape, size: int, sigma: float) -> list[np.ndarray]:
    weights, rim = _gaussian(size, sigma), size // 2
    return [1 / np.convolve(np.ones(length, np.float32), weights)[rim : rim + length] for length in shape]


def _picture(source: Layer, context: Context) -> np.ndarray:
    return channels(at_target_size(source.cells, context), source.type)


def _size_for(sigma: float) -> int:
    require_positive(sigma=sigma)
    return 2 * math.ceil(3 * sigma) + 1


@lru_cache(maxsize=64)
def _gaussian(size: int, sigma: float) -> np.ndarray:
    require_positive(sigma=sigma)
    weights = np.exp(-0.5 * (kernel_steps(size) / sigma) ** 2)
    return (weights / weights.sum()).astype(np.float32)


def _separable(
    image: np.ndarray, across: np.ndarray, up: np.ndarray, into: np.ndarray | None = None
) -> np.ndarray:
    import cv2

    return cv2.sepFilter2D(image, cv2.CV_32F, across, up, into, borderType=cv2.BORDER_CONSTANT)


def _square(size: int, weights: tuple[float, ...]) -> np.ndarray:
    if size < 1 or size % 2 == 0 or size**2 != len(weights):
        raise PymaeError(
            f"the weights must fill a square of odd size, such as 9 for 3x3; {len(weights)} do not"
        )
    return np.array(weights, np.float32).reshape(size, size)
