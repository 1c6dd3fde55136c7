"""Bringing samples into the form that a network's input takes."""

import math
from pathlib import Path

import numpy as np

from pymae.errors import PymaeError
from pymae.graph.model import LayerSpec
from pymae.images import read_image
from pymae.kernels.threads import run_jobs
from pymae.library.geometry import resized
from pymae.recognition.examples import Examples

_LEAST_SIDE = 5
_LARGE_FILE, _STEPS_PER_FILE = 20_000, 10**7


def images_for(target: LayerSpec, examples: Examples, part: slice) -> np.ndarray:
    """8-bit images, stretched to the input's size. A row of a table counts as an image's pixels."""
    samples = examples.samples[part]
    shape = (*target.shape, 3) if target.type.is_colour else target.shape
    if isinstance(samples, np.ndarray):
        if examples.width:
            samples = samples.reshape(-1, *_shape_of_row(target, examples.width, examples.source))
        require_finite(samples, examples.source)
        if samples.dtype == np.uint8 and samples.shape[1:] == shape and not _is_binary(samples).any():
            return samples
    images = np.empty((len(samples), *shape), np.uint8)

    def fill(first: int, stop: int) -> None:
        for place, one in enumerate(samples[first:stop], first):
            image = read_image(one, enough=2 * max(target.shape)) if isinstance(one, Path) else one
            images[place] = _fitted(image, target)

    # Threads gain only on large files, since they take turns at all but the decoding.
    run_jobs(fill, jobs=len(samples), steps=len(samples) * _STEPS_PER_FILE * _is_large_file(samples[0]))
    return images


def scaled(rows: np.ndarray, centre: np.ndarray, spread: np.ndarray) -> np.ndarray:
    """Rows as images one cell high. Each column is squashed into -1..1, where float synapses have keys."""
    return np.tanh((rows - centre) / np.where(spread > 0, spread, np.inf) / 2)[:, None].astype(np.float32)


def require_finite(samples: np.ndarray, source: str) -> None:
    if samples.dtype.kind == "f" and not np.isfinite(samples).all():
        raise PymaeError(f"{source}: it includes NaN or infinity")


def _is_binary(images: np.ndarray) -> np.ndarray:
    """Which of them hold bytes of 0 and 1 that stand for black and white."""
    return images.reshape(len(images), -1).max(axis=1) == 1


def _is_large_file(sample: Path | np.ndarray) -> bool:
    return isinstance(sample, Path) and sample.is_file() and sample.stat().st_size > _LARGE_FILE


def _shape_of_row(target: LayerSpec, width: int, source: str) -> tuple[int, int]:
    if width == target.size:
        return target.shape
    if math.isqrt(width) ** 2 != width or width < _LEAST_SIDE**2:
        raise PymaeError(
            f"{source}: this architecture takes images, and {width} columns make no square one "
            f"of {_LEAST_SIDE} or more a side; "
            "an architecture for tables has a constant named COLUMNS"
        )
    return math.isqrt(width), math.isqrt(width)


def _fitted(image: np.ndarray, target: LayerSpec) -> np.ndarray:
    if image.dtype != np.uint8 or _is_binary(image[None])[0]:
        image = _as_bytes(image.astype(np.float32))
    if image.shape[:2] != target.shape:
        image = resized(np.ascontiguousarray(image), target.shape)
    if target.type.is_colour:
        return image if image.ndim == 3 else np.dstack([image] * 3)
    return image if image.ndim == 2 else (image.sum(axis=2) // 3).astype(np.uint8)


def _as_bytes(image: np.ndarray) -> np.ndarray:
    """Values from 0 to 255 stay, those from 0 to 1 are scaled up, and any others are stretched to fit."""
    black, white = min(image.min(), 0), max(image.max(), 1)
    if black == 0 and 2 < white <= 255:
        white = 255
    return np.rint((image - black) * (255 / (white - black))).astype(np.uint8)
