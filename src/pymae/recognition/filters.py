"""The classifiers' filters. None is fitted to data, and each takes a batch of images at once.

A filter whose name ends in `_cells` fills its target with hypercolumns: a square block of cells for each
place in the image, in which each cell is tuned to something else. Synapses scattered over such a layer
compare both places and tunings.
"""

from collections.abc import Callable

import numpy as np

from pymae.engine.context import Context
from pymae.errors import PymaeError
from pymae.kernels.threads import run_jobs
from pymae.library.common import COLOURS, FLOAT, NUMBERS, Shape, require_positive
from pymae.registry import decorators as register

_PIXELS_AT_ONCE = 2**14  # so that every tuning's response to them stays in the CPU's cache
_STEPS_PER_PIXEL = 50  # what tuning and pooling cost, as `run_jobs` counts
_ANGLES = np.arange(16) * np.pi / 8
# Less a share of the slope's whole strength, a direction answers only as far as its neighbours.
_EDGE_TUNINGS = np.stack([np.cos(_ANGLES), np.sin(_ANGLES), np.full(16, -0.9)], 1).astype(np.float32) * 10
_FAINT_INK = 0.1
_OCTAVES = 3
_SHADES = 4


@register.filter(batched=True, same_size=True, target_types=FLOAT)
def brightness(images: np.ndarray, gamma: float = 1) -> np.ndarray:
    """Grey levels from 0 to 1, raised to `gamma`. Below 1, that brings out what is dark."""
    require_positive(gamma=gamma)
    grey = np.einsum("...c->...", images, dtype=np.float32) / 3 if images.ndim == 4 else images
    return (np.maximum(grey, 0, dtype=np.float32) / 255) ** np.float32(gamma)


@register.filter(batched=True, source_types=NUMBERS, target_types=FLOAT)
def upright(images: np.ndarray, spread: float, context: Context) -> np.ndarray:
    """Each image's ink, centred, freed of slant, and scaled to a deviation of `spread` cells.

    Ink is what differs from the border, whether darker or lighter.
    """
    import cv2

    require_positive(spread=spread)
    border = np.concatenate([images[:, 0], images[:, -1], images[:, :, 0], images[:, :, -1]], axis=1)
    paper = np.sort(border, axis=1)[:, border.shape[1] // 2, None, None]
    ink = np.abs(np.subtract(images, paper, dtype=np.float32))
    ink *= ink > _FAINT_INK * ink.max(axis=(1, 2), keepdims=True)
    shape, flags = context.target.shape, cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    straight = np.empty((len(ink), *shape), np.float32)
    for one, to_source, result in zip(ink, _straightenings(ink, spread, shape), straight, strict=True):
        cv2.warpAffine(one, to_source, shape[::-1], result, flags)
    return straight


@register.filter(batched=True, source_types=NUMBERS, target_types=FLOAT)
def edge_cells(images: np.ndarray, pooling: float, context: Context) -> np.ndarray:
    """Blocks of 4x4 cells, tuned to edges that face 16 ways."""
    return _hypercolumns(images, _edges, 4, pooling, context.target.shape)


@register.filter(batched=True, source_types=NUMBERS, target_types=FLOAT)
def line_cells(images: np.ndarray, pooling: float, context: Context) -> np.ndarray:
    """Blocks of 3x3 cells, tuned to upright, level and slanted lines that are bright, dark or either."""
    return _hypercolumns(images, _lines, 3, pooling, context.target.shape)


@register.filter(batched=True, source_types=COLOURS, target_types=FLOAT)
def colour_cells(images: np.ndarray, pooling: float, context: Context) -> np.ndarray:
    """Blocks of 2x2 cells, from -1 to 1: brightness, and red, green and blue against it."""
    return _hypercolumns(images, _colours, 2, pooling, context.target.shape)


@register.filter(batched=True, source_types=COLOURS, target_types=FLOAT)
def palette(images: np.ndarray, context: Context) -> np.ndarray:
    """8x8 cells, from -1 to 1: how much of the image has each of 64 colours. Its middle counts most."""
    _require_shape(context, (8, 8))
    height, width = images.shape[1:3]
    weights = (_pool(height, 1, 0.3).T * _pool(width, 1, 0.3)).ravel()
    nearness = np.maximum(1 - np.abs(np.linspace(0, _SHADES - 1, 256) - np.arange(_SHADES)[:, None]), 0)
    nearness = nearness.astype(np.float32)

    def shares(image: np.ndarray) -> np.ndarray:
        red, green, blue = nearness.take(image.reshape(-1, 3).T, axis=1).swapaxes(0, 1)
        return (red[:, None] * green).reshape(_SHADES**2, -1) @ (blue * weights).T

    return 2 * np.cbrt(np.stack([shares(image) for image in images])).reshape(-1, 8, 8) - 1


@register.filter(batched=True, source_types=NUMBERS, target_types=FLOAT)
def texture(images: np.ndarray, context: Context) -> np.ndarray:
    """25x3 cells, from -1 to 1: the strength of each kind of edge and line anywhere, at three scales."""
    _require_shape(context, (_OCTAVES, 25))
    octaves = []
    for _ in range(_OCTAVES):
        kinds = (
            _hypercolumns(images, tune, side, 1, (side, side)) for tune, side in ((_edges, 4), (_lines, 3))
        )
        octaves.append(np.hstack([cells.reshape(len(images), -1) for cells in kinds]))
        height, width = images.shape[1:]
        images = _pool(height, -(-height // 2), 0.4) @ images @ _pool(width, -(-width // 2), 0.4).T
    return np.log10(np.stack(octaves, axis=1) + 0.001) * 0.8 + 1.4  # 0.001 to 0.3 spans the range


def _straightenings(ink: np.ndarray, spread: float, shape: Shape) -> np.ndarray:
    """For each image, the 2x3 matrix that takes a place in the upright image to its place in `ink`."""
    rows, columns = (
        np.vander(np.arange(side), 3, increasing=True).astype(np.float32) for side in ink.shape[1:]
    )
    moments = (rows.T @ ink @ columns).astype(np.float64)
    (_, x, xx), (y, xy, _), (yy, _, _) = moments.transpose(1, 2, 0) / np.maximum(moments[:, 0, 0], 1e-30)
    xx, xy, yy = xx - x * x, xy - x * y, np.maximum(yy - y * y, 0.5)
    slant = xy / yy
    deviations = np.sqrt([np.maximum(xx - slant * xy, 0.5), yy])
    # Halfway between keeping the proportions and filling a square, so that a 1 stays thin.
    across, down = np.sqrt(deviations.max(axis=0) * deviations) / spread
    middle_x, middle_y = (shape[1] - 1) / 2, (shape[0] - 1) / 2
    to_x = across, slant * down, x - across * middle_x - slant * down * middle_y
    to_y = np.zeros(len(ink)), down, y - down * middle_y
    return np.stack([*to_x, *to_y], axis=1).reshape(-1, 2, 3)


def _hypercolumns(
    images: np.ndarray, tune: Callable[[np.ndarray], np.ndarray], block: int, pooling: float, shape: Shape
) -> np.ndarray:
    """Pool `tune`'s (sample, tuning, y, x) responses under Gaussians that are `pooling` places wide."""
    require_positive(pooling=pooling)
    if shape[0] % block or shape[1] % block:
        raise PymaeError(f"the target's sides must be multiples of {block}")
    height, width = images.shape[1:3]
    rows, columns = shape[0] // block, shape[1] // block
    down, across = _pool(height, rows, pooling), _pool(width, columns, pooling).T.copy()
    cells = np.empty((len(images), rows, block, columns, block), np.float32)
    step = max(1, _PIXELS_AT_ONCE // (height * width))

    def fill(first: int, stop: int) -> None:
        for start in range(first, stop, step):
            part = slice(start, min(start + step, stop))
            pooled = down @ tune(images[part].astype(np.float32, copy=False)) @ across
            cells[part] = pooled.reshape(-1, block, block, rows, columns).transpose(0, 3, 1, 4, 2)

    run_jobs(fill, jobs=len(images), steps=len(images) * height * width * _STEPS_PER_PIXEL)
    return cells.reshape(-1, *shape)


def _pool(pixels: int, places: int, pooling: float) -> np.ndarray:
    """Weights (place, pixel) that add up to 1 for each place."""
    steps = ((np.arange(pixels) + 0.5) * places / pixels - 0.5 - np.arange(places)[:, None]) / pooling
    exponents = (np.min(steps**2, axis=1, keepdims=True) - steps**2) / 2
    weights = np.exp(np.maximum(exponents, -30))  # smaller floats are slow to multiply
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)


def _padded(images: np.ndarray) -> np.ndarray:
    """With the border repeated; `np.pad` takes several times as long."""
    taller = np.concatenate([images[:, :1], images, images[:, -1:]], axis=1)
    return np.concatenate([taller[:, :, :1], taller, taller[:, :, -1:]], axis=2)


def _edges(images: np.ndarray) -> np.ndarray:
    padded = _padded(images)
    across, down = padded[:, :, 2:] - padded[:, :, :-2], padded[:, 2:] - padded[:, :-2]
    across = (across[:, :-2] + 2 * across[:, 1:-1] + across[:, 2:]) / 4
    down = (down[:, :, :-2] + 2 * down[:, :, 1:-1] + down[:, :, 2:]) / 4
    slopes = np.stack([across, down, np.sqrt(across * across + down * down)], axis=1)
    responses = _EDGE_TUNINGS @ slopes.reshape(len(images), 3, -1)
    return np.maximum(responses, 0, out=responses).reshape(len(images), -1, *images.shape[1:])


def _lines(images: np.ndarray) -> np.ndarray:
    padded = _padded(images)
    standing = images - (padded[:, 1:-1, 2:] + padded[:, 1:-1, :-2]) / 2
    level = images - (padded[:, 2:, 1:-1] + padded[:, :-2, 1:-1]) / 2
    slanted = (padded[:, 2:, 2:] + padded[:, :-2, :-2] - padded[:, 2:, :-2] - padded[:, :-2, 2:]) / 4
    bends = np.stack([standing, level, slanted], axis=1)
    return np.concatenate([np.maximum(bends, 0), np.maximum(-bends, 0), np.abs(bends) / 2], axis=1)


def _colours(images: np.ndarray) -> np.ndarray:
    channels = np.ascontiguousarray(np.moveaxis(images, -1, 1)) / 255
    grey = channels.mean(axis=1, keepdims=True)
    return np.concatenate([2 * grey - 1, 2 * (channels - grey)], axis=1)


def _require_shape(context: Context, shape: Shape) -> None:
    if context.target.shape != shape:
        raise PymaeError(f"the target must be {shape[1]} wide and {shape[0]} high")
