"""Retinas: a difference of Gaussians, sampled densely at the gaze and sparsely far off."""

import math
from functools import lru_cache
from statistics import NormalDist

import numpy as np

from pymae.engine.context import Context
from pymae.engine.layers import Input
from pymae.errors import PymaeError
from pymae.registry import decorators as register
from pymae.vergence.scene import grey

_PAPER_RADIUS = 256
_SPREAD = 3
# How many times wider a surround is than its centre.
_FINE_SURROUND, _COARSE_SURROUND = 3, 4

Plan = tuple[np.ndarray, tuple[np.ndarray, np.ndarray]]
"""The image that a retina reads, and each cell's (down, right) step from the gaze."""


@register.filter
def gauss_filter(eye: Input, context: Context) -> np.ndarray:
    """The paper's retina: a 9x9 kernel and 256 greys."""
    return _sample(*fine_plan(eye, context.target.shape), eye)


@register.filter
def coarse_retina(eye: Input, sigma: float, radius: float, aspect: float, context: Context) -> np.ndarray:
    """255 where a row is brighter than its surround, else 0. It sees `aspect` times as high as wide."""
    if not (0 < sigma <= 100 and 0 < radius <= 10_000 and 0 < aspect <= 10):
        raise PymaeError("sigma, radius and aspect must be above 0, and at most 100, 10,000 and 10")
    return _sample(*coarse_plan(eye, context.target.shape, sigma, radius, aspect), eye)


def fine_plan(eye: Input, shape: tuple[int, int]) -> Plan:
    return eye.derived("fine contrast", _fine_contrast), _sampling(shape, _PAPER_RADIUS, 1)


def coarse_plan(eye: Input, shape: tuple[int, int], sigma: float, radius: float, aspect: float) -> Plan:
    contrast = eye.derived(("coarse contrast", sigma), lambda image: _coarse_contrast(image, sigma))
    return contrast, _sampling(shape, radius, aspect)


def _fine_contrast(image: np.ndarray) -> np.ndarray:
    import cv2

    squared_radius = np.add.outer(np.arange(-4, 5) ** 2, np.arange(-4, 5) ** 2)
    sigma = 4 / 9
    centre = 3 * np.exp(-squared_radius / (2 * sigma**2)) / (sigma * math.sqrt(2 * math.pi))
    surround = np.exp(-squared_radius / (2 * (_FINE_SURROUND * sigma) ** 2))
    kernel = centre - surround * centre.sum() / surround.sum()
    return (128 + 4 * cv2.filter2D(grey(image), -1, kernel)).clip(0, 255).astype(np.uint8)


def _coarse_contrast(image: np.ndarray, sigma: float) -> np.ndarray:
    import cv2

    light = grey(image)
    centre, surround = (
        cv2.GaussianBlur(light, (2 * round(3 * s) + 1, 1), s) for s in (sigma, _COARSE_SURROUND * sigma)
    )
    # The small margin keeps rounding errors from turning a flat area into noise.
    return (centre > surround + 1e-3) * np.uint8(255)


@lru_cache(maxsize=16)
def _sampling(shape: tuple[int, int], radius: float, aspect: float) -> tuple[np.ndarray, np.ndarray]:
    """Each cell's (down, right) step from the gaze. Cells thin out as a Gaussian; corners reach `radius`."""
    down, right = np.indices(shape) - (np.array(shape)[:, None, None] - 1) / 2
    distance = np.hypot(down, right).clip(min=1e-9)
    quantile = (1 + distance / distance.max() * math.erf(_SPREAD)) / 2
    reach = radius * np.vectorize(NormalDist().inv_cdf)(quantile) / (math.sqrt(2) * _SPREAD)
    down, right = down * aspect * reach / distance, right * reach / distance
    return np.rint(down).astype(int), np.rint(right).astype(int)


def _sample(image: np.ndarray, steps: tuple[np.ndarray, np.ndarray], eye: Input) -> np.ndarray:
    import cv2

    x, y = eye.gaze
    rows, columns = (
        np.add(step, round(centre), dtype=np.float32) for step, centre in zip(steps, (y, x), strict=True)
    )
    return cv2.remap(image, columns, rows, cv2.INTER_NEAREST, borderMode=cv2.BORDER_CONSTANT)
