"""Reading a layer at chosen points. Points are in NADL's coordinates: y grows upward."""

import numpy as np

from pymae.engine.context import Context
from pymae.engine.gaze import gaze_in_window
from pymae.engine.layers import Input, Layer
from pymae.engine.log_polar import log_polar_offsets
from pymae.library.common import Shape, cached, correlate, intensity

_FAR_OUTSIDE = 2**30
# OpenCV filters a whole image by Fourier transform, at about this cost whatever the kernel.
_PRODUCTS_PER_FILTERED_CELL = 30


class Sampler:
    """Fills target cell [v, u], v growing upward, from the source's (x[v, u], y[v, u]); 0 outside it.

    `x` and `y` broadcast together, and fractions are cut off.
    """

    def __init__(self, source: Shape, x: np.ndarray, y: np.ndarray) -> None:
        height, width = source
        x, y = (np.nan_to_num(at, nan=-1).clip(-1, _FAR_OUTSIDE).astype(np.intp) for at in (x, y))
        rows = height - 1 - y[::-1]
        self._window = None
        if x.ndim == 1 and rows.shape[1:] == (1,) and _is_run(x, width) and _is_run(rows[:, 0], height):
            self._window = np.s_[rows[0, 0] : rows[-1, 0] + 1, x[0] : x[-1] + 1]
            return
        self._index = np.ascontiguousarray(((height - 1 - y) * width + x)[::-1])
        self._outside = np.flatnonzero((((x < 0) | (x >= width)) | ((y < 0) | (y >= height)))[::-1])

    def __call__(self, cells: np.ndarray, spare: np.ndarray | None = None) -> np.ndarray:
        """The result may be a view of `cells`, or the `spare` array."""
        if self._window:
            return cells[self._window]
        picked = cells.take(self._index, out=spare, mode="clip")
        picked.ravel()[self._outside] = 0
        return picked

    def of_correlation(self, image: np.ndarray, upward_kernel: np.ndarray) -> np.ndarray:
        """Samples of `correlate(image, upward_kernel)`. If they are few, only they are computed."""
        if self._window or self._index.size * upward_kernel.size > _PRODUCTS_PER_FILTERED_CELL * image.size:
            return self(correlate(image, upward_kernel))
        from pymae.library.sparse_correlation import correlate_at

        weights = np.ascontiguousarray(upward_kernel[::-1], np.float32)
        responses = correlate_at(image, weights, self._index.ravel().clip(0, image.size - 1))
        responses[self._outside] = 0
        return responses.reshape(self._index.shape)


def _is_run(places: np.ndarray, size: int) -> bool:
    """Whether the places follow one another inside 0..size - 1, so that a slice picks them."""
    return bool(places[0] >= 0 and places[-1] < size and (np.diff(places) == 1).all())


def grid(shape: Shape) -> tuple[np.ndarray, np.ndarray]:
    """A row of every x and a column of every y."""
    return np.arange(shape[1]), np.arange(shape[0])[:, None]


def nearest_points(source: Shape, target: Shape) -> tuple[np.ndarray, np.ndarray]:
    """The source cell under each target cell when the two are stretched to one size."""
    x, y = grid(target)
    return (
        np.minimum((x * source[1] / target[1] + 0.5).astype(np.intp), source[1] - 1),
        np.minimum((y * source[0] / target[0] + 0.5).astype(np.intp), source[0] - 1),
    )


def at_target_size(cells: np.ndarray, context: Context) -> np.ndarray:
    """How MAE's kernels take a source of another size: they run over its nearest cells."""
    if cells.shape == context.target.shape:
        return cells
    return cached(context, _stretching, cells.shape, context.target.shape)(cells)


def _stretching(source: Shape, target: Shape) -> Sampler:
    return Sampler(source, *nearest_points(source, target))


def gaze_centre(layer: Layer, context: Context) -> tuple[int, int]:
    """The cell that an input looks at; the middle of any other layer."""
    if isinstance(layer, Input):
        return gaze_in_window(layer, context.network.variables)
    return layer.spec.width // 2, layer.spec.height // 2


def log_polar_scale(context: Context) -> float:
    return context.network.variables["LOG_POLAR_SCALE_FACTOR"].value


def log_polar_sampler(
    source: Layer, centre: tuple[int, int], log_factor: float, context: Context, leftward: Layer | None = None
) -> Sampler:
    """The log-polar map of the source about `centre`. Each point moves left by its cell of `leftward`."""
    law = context.target.shape, log_factor, log_polar_scale(context)
    if leftward is None:
        return cached(context, _log_polar, source.shape, centre, *law)
    return _log_polar(source.shape, centre, *law, np.trunc(intensity(leftward))[::-1])


def _log_polar(
    source: Shape,
    centre: tuple[int, int],
    target: Shape,
    log_factor: float,
    scale: float,
    leftward: np.ndarray | int = 0,
) -> Sampler:
    x, y = log_polar_offsets(target[1], target[0], source[1], log_factor, scale)
    return Sampler(source, x + centre[0] - leftward, y + centre[1])
