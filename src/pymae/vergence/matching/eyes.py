"""Preparing the two images. The matcher works on float32 RGB, from 0 to 255."""

from math import ceil, sqrt

import cv2
import numpy as np

from pymae.errors import PymaeError

_LONGEST_SIDE = 32_000
_SAMPLED_PIXELS = 10_000
_WELL_LIT = 200
_MOST_BRIGHTENING = 8
_DENOISING = 5  # Colours that differ by less than about this many noise deviations are averaged.


def check_sizes(left: np.ndarray, right: np.ndarray) -> None:
    if left.shape[:2] != right.shape[:2]:
        sizes = " and ".join(f"{image.shape[1]}x{image.shape[0]}" for image in (left, right))
        raise PymaeError(f"the left and right images must have one size, but they are {sizes}")
    if max(left.shape[:2]) > _LONGEST_SIDE:
        raise PymaeError(f"images to be matched can be at most {_LONGEST_SIDE:,} pixels wide and high")


def as_colour(image: np.ndarray) -> np.ndarray:
    return (cv2.cvtColor(image, cv2.COLOR_GRAY2RGB) if image.ndim == 2 else image).astype(np.float32)


def as_grey(image: np.ndarray) -> np.ndarray:
    return cv2.transform(image, np.full((1, 3), 1 / 3))


def mirror(image: np.ndarray) -> np.ndarray:
    return cv2.flip(image, 1)


def shrinking(image: np.ndarray, pixels: int) -> float:
    """The factor by which an image must shrink to have about this many pixels at most."""
    return max(1, sqrt(image.shape[0] * image.shape[1] / pixels))


def shrunk(image: np.ndarray, factor: float) -> np.ndarray:
    height, width = image.shape[:2]
    return cv2.resize(image, (ceil(width / factor), ceil(height / factor)), interpolation=cv2.INTER_AREA)


def cleaned(left: np.ndarray, right: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Both eyes brightened, if dim, and cleaned. The right one sets how much: it has not been resampled."""
    highlights = float(np.percentile(_sample(right), 99))
    brightening = _WELL_LIT / min(max(highlights, _WELL_LIT / _MOST_BRIGHTENING), _WELL_LIT)
    sigma = _DENOISING * max(_noise(right), 0.1)
    left, right = (brightening * cv2.bilateralFilter(image, 5, sigma, 1.5) for image in (left, right))
    return left, right


def _noise(image: np.ndarray) -> float:
    """The standard deviation of the noise, from a filter that cancels most of the picture itself."""
    curvature = np.array([1.0, -2, 1])
    median_for_unit_noise = 6 * 0.6745
    responses = cv2.sepFilter2D(image, -1, curvature, curvature)
    return float(np.median(np.abs(_sample(responses)))) / median_for_unit_noise


def _sample(image: np.ndarray) -> np.ndarray:
    pixels = image.reshape(-1, 3)
    return pixels[:: 1 + len(pixels) // _SAMPLED_PIXELS]
