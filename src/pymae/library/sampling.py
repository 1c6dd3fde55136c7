"""Reading a layer at chosen points. Points are in NADL's coordinates: y grows upward."""

from collections.abc import Callable
from functools import partial

import numpy as np

from pymae.engine.context import Context, Variable
from pymae.engine.gaze import gaze_in_window
from pymae.engine.layers import Input, Layer
from pymae.engine.log_polar import log_polar_offsets
from pymae.engine.tape import Tape
from pymae.library.common import Shape, as_floats, cached, correlate, intensity, loops

# OpenCV filters a whole image by Fourier transform, at about this cost whatever the kernel.
_PRODUCTS_PER_FILTERED_CELL = 30

picking = partial(loops, "picking")


class Sampler:
    """Fills target cell [v, u], v growing upward, from the source's (x[v, u], y[v, u]); 0 outside it.

    `x` and `y` broadcast together, and fractions are cut off.
    """

    def __init__(self, source: Shape, x: np.ndarray, y: np.ndarray) -> None:
        self._source = source
        self._is_grid = x.ndim == 1 and y.shape[1:] == (1,)
        self.shape = np.broadcast(x, y).shape
        self._rows, self._columns = _cells_under(y, source[0], is_y=True), _cells_under(x, source[1])
        self._window = None
        if self._is_grid:
            self._run = picking().longest_run(self._columns, source[1])
            if (picking().longest_run(self._rows.ravel(), source[0]), self._run) == (
                (0, len(y)),
                (0, len(x)),
            ):
                top, left = self._rows.item(0), self._columns.item(0)
                self._window = np.s_[top : top + len(y), left : left + len(x)]

    def read(self, cells: np.ndarray, into: np.ndarray, tape: Tape, left: int = 0) -> np.ndarray:
        """A grid of rows and columns may go into a wider array, from its column `left`."""
        if self._window:
            tape.copy(into[:, left : left + self.shape[1]], cells[self._window])
        elif self._is_grid:
            tape.fill(into, picking().pick_grid, cells, self._rows.ravel(), self._columns, *self._run, left)
        else:
            height, width = self._source
            places = np.where(self._columns < width, self._rows * width + self._columns, height * width)
            tape.fill(into, picking().pick_points, cells, places)
        return into

    def read_correlation(
        self, image: np.ndarray, upward_kernel: np.ndarray, into: np.ndarray, tape: Tape
    ) -> np.ndarray:
        """Samples of the image's correlation with the kernel. If they are few, only they are computed."""
        if self._window or into.size * upward_kernel.size > _PRODUCTS_PER_FILTERED_CELL * image.size:
            whole = correlate(as_floats(image, tape), upward_kernel, tape.spare(image.shape), tape)
            return self.read(whole, into, tape)
        from pymae.library.sparse_correlation import correlate_at

        points = np.empty((*self.shape, 2), np.uint32)
        points[..., 0], points[..., 1] = self._rows, self._columns
        weights = np.ascontiguousarray(upward_kernel[::-1], np.float32)
        return tape.fill(into, correlate_at, image, weights, points.reshape(-1, 2))


def _cells_under(points: np.ndarray, size: int, *, is_y: bool = False) -> np.ndarray:
    """The row or column of each point, top row first; `size` for a point outside."""
    points = np.ascontiguousarray(points[::-1] if points.ndim == 2 else points, np.float64)
    places = np.empty(points.shape, np.uint32)
    picking().locate(points, size, is_y, places)
    return places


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


def at_target_size(cells: np.ndarray, tape: Tape) -> np.ndarray:
    """How MAE's kernels take a source of another size: they run over its nearest cells."""
    shape = tape.target.shape
    if cells.shape == shape:
        return cells
    sampler = cached(tape.context, _stretching, cells.shape, shape)
    return sampler.read(cells, tape.spare(shape, cells.dtype), tape)


def _stretching(source: Shape, target: Shape) -> Sampler:
    return Sampler(source, *nearest_points(source, target))


def gaze_reader(layer: Layer, tape: Tape) -> Callable[[], tuple[int, int]]:
    """Gives the cell that an input looks at, and the middle of any other layer."""
    if isinstance(layer, Input):
        return partial(gaze_in_window, layer, tape.context.network.variables)
    return middle_reader(layer)


def middle_reader(layer: Layer) -> Callable[[], tuple[int, int]]:
    middle = layer.spec.width // 2, layer.spec.height // 2
    return lambda: middle


def gaze_centre(layer: Layer, tape: Tape) -> tuple[int, int]:
    return tape.watch(gaze_reader(layer, tape))


def log_polar_scale(context: Context) -> Variable:
    return context.network.variables["LOG_POLAR_SCALE_FACTOR"]


def leftward_steps(shift_map: Layer | None, tape: Tape) -> np.ndarray | int:
    """How far left a shift map moves each point."""
    if shift_map is None:
        return 0
    tape.watch(shift_map.cells.tobytes)
    return np.trunc(intensity(shift_map))[::-1]


def log_polar_steps(source: Layer, log_factor: float, tape: Tape) -> tuple[np.ndarray, np.ndarray]:
    height, width = tape.target.shape
    scale = tape.watch_variable(log_polar_scale(tape.context))
    return cached(tape.context, log_polar_offsets, width, height, source.spec.width, log_factor, scale)
