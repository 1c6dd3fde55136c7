"""Filters that move cells without changing them: copying, shifting, scaling, turning and log-polar maps."""

from collections.abc import Callable, Hashable

import numpy as np

from pymae.engine.context import Context
from pymae.engine.layers import Input, Layer
from pymae.errors import PymaeError
from pymae.library.common import Shape, cached, channels, require_positive, result_array, store, store_rounded
from pymae.library.sampling import Sampler, gaze_centre, grid, log_polar_sampler
from pymae.registry import decorators as register


@register.filter(name="delay_filter", same_size=True)
@register.filter(name="copy_nl_filter", same_size=True)
@register.filter(same_size=True)
def copy_filter(source: Layer, context: Context) -> None:
    store(context.target, source.cells, source.type)


@register.filter
def offset_filter(source: Layer, x: float, y: float, context: Context) -> None:
    """The part of the source whose bottom left corner is (x, y)."""
    _resample(source, context, _offset, x, y)


@register.filter
def crop_nl_filter(source: Layer, x: int, y: int, context: Context) -> None:
    offset_filter(source, x, y, context)


@register.filter(
    notice_in_con="this translate_nl_filter takes the centre of the part to show, as in most MAE "
    "applications; if yours took its corner, write offset_filter"
)
def translate_nl_filter(source: Layer, x: float, y: float, zoom: float = 1, *, context: Context) -> None:
    """The part of the source whose centre is (x, y)."""
    rotate_and_zoom(source, x, y, 0, zoom, context=context)


@register.filter
def rotate_and_zoom(
    source: Layer, x: float, y: float, degrees: float, zoom: float = 1, *, context: Context
) -> None:
    """The part of the source whose centre is (x, y), turned anticlockwise."""
    require_positive(zoom=zoom)
    _resample(source, context, _similarity, x, y, degrees, zoom)


@register.filter
def scale_filter(source: Layer, context: Context) -> None:
    _resample(source, context, _scaling)


@register.filter
def scale_and_translate_filter(source: Layer, dx: float = 0, dy: float = 0, *, context: Context) -> None:
    _resample(source, context, _shifted_scaling, dx, dy)


@register.filter
def subsample_filter(source: Layer, block: float, context: Context) -> None:
    """Each square of `block` cells a side takes the value of its middle cell."""
    require_positive(block=block)
    _resample(source, context, _block_middles, block)


@register.filter
def merge_filter(first: Layer, *others: Layer, unused: int = 0, context: Context) -> None:
    """The sources side by side, each stretched over its share of the target."""
    sources, target = (first, *others), context.target
    if any(source.type != first.type for source in others):
        raise PymaeError("the sources must all have one type")
    samplers = cached(context, _side_by_side, target.shape, *(source.shape for source in sources))
    store(target, np.hstack([pick(s.cells) for pick, s in zip(samplers, sources, strict=True)]), first.type)


@register.filter
def log_polar_filter(source: Layer, log_factor: float, context: Context) -> None:
    """The log-polar map about the source's gaze."""
    _map_about(source, source, log_factor, context)


@register.filter
def map_image_v1(source: Layer, input_name: str, log_factor: float, context: Context) -> None:
    """The log-polar map about the named input's gaze, or about the middle if no input has that name."""
    named = context.network.layers.get(input_name)
    _map_about(source, named if isinstance(named, Input) else None, log_factor, context)


@register.filter
def resize(source: Layer, context: Context) -> None:
    """Smoothly stretch the source to the target's size."""
    store_rounded(context.target, resized(channels(source.cells, source.type), context.target.shape))


@register.filter
def crop_and_resize(source: Layer, x: int, y: int, width: int, height: int, context: Context) -> None:
    """Stretch the box whose bottom left corner is (x, y), less what lies outside the source."""
    require_positive(width=width, height=height)
    box = source.cells[::-1][max(y, 0) : max(y + height, 0), max(x, 0) : max(x + width, 0)][::-1]
    if not box.size:
        raise PymaeError(f"the {width}x{height} box at ({x}, {y}) lies outside '{source.name}'")
    store_rounded(context.target, resized(channels(box, source.type), context.target.shape))


def resized(image: np.ndarray, shape: Shape) -> np.ndarray:
    """Averages where it shrinks, and interpolates where it enlarges."""
    import cv2

    shrinks = image.shape[0] > shape[0] or image.shape[1] > shape[1]
    return cv2.resize(image, shape[::-1], interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR)


def _map_about(source: Layer, looking: Layer | None, log_factor: float, context: Context) -> None:
    centre = gaze_centre(looking, context) if looking else (source.spec.width // 2, source.spec.height // 2)
    store(context.target, log_polar_sampler(source, centre, log_factor, context)(source.cells), source.type)


def _resample(source: Layer, context: Context, make: Callable[..., Sampler], *arguments: Hashable) -> None:
    sampler = cached(context, make, source.shape, context.target.shape, *arguments)
    spare = result_array(context, source.cells.dtype, (source.type,))
    store(context.target, sampler(source.cells, spare), source.type)


def _offset(source: Shape, target: Shape, left: float, bottom: float) -> Sampler:
    x, y = grid(target)
    return Sampler(source, np.floor(x + left + 0.5), np.floor(y + bottom + 0.5))


def _similarity(source: Shape, target: Shape, x: float, y: float, degrees: float, zoom: float) -> Sampler:
    u, v = grid(target)
    across, up = (u - target[1] / 2) / zoom, (v - target[0] / 2) / zoom
    if degrees:
        cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
        across, up = cos * across + sin * up, cos * up - sin * across
    return Sampler(source, across + x + 0.5, up + y + 0.5)


def _scaling(source: Shape, target: Shape) -> Sampler:
    x, y = grid(target)
    return Sampler(source, x * source[1] // target[1], y * source[0] // target[0])


def _shifted_scaling(source: Shape, target: Shape, dx: float, dy: float) -> Sampler:
    # MAE works in float32, which decides the side of a cell's edge that a point falls on.
    x, y = (steps.astype(np.float32) for steps in grid(target))
    return Sampler(source, x * (source[1] / target[1]) + dx, y * (source[0] / target[0]) + dy)


def _block_middles(source: Shape, target: Shape, block: float) -> Sampler:
    return Sampler(source, *(steps // block * block + block / 2 for steps in grid(target)))


def _side_by_side(target: Shape, *sources: Shape) -> list[Sampler]:
    edges = (np.linspace(0, target[1], len(sources) + 1) + 0.5).astype(int)
    if (np.diff(edges) == 0).any():
        raise PymaeError(f"a target {target[1]} wide has no room for {len(sources)} sources")
    return [_scaling(shape, (target[0], width)) for shape, width in zip(sources, np.diff(edges), strict=True)]
