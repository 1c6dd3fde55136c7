"""What the filters share."""

from collections.abc import Callable, Hashable
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import TypeVar

import numpy as np
from numpy.lib.stride_tricks import as_strided

from pymae.engine.cells import NUMBERS, convert_cells
from pymae.engine.context import Context
from pymae.engine.layers import Layer
from pymae.engine.tape import Tape
from pymae.errors import PymaeError
from pymae.graph.model import CellType

_T = TypeVar("_T")

Shape = tuple[int, int]
FLOAT = (CellType.FLOAT,)
COLOURS = (CellType.COLOUR, CellType.COLOUR_SELECTIVE)
NOT_COLOUR = (*NUMBERS, CellType.BLACK_AND_WHITE)
WIDEST_KERNEL = 2047
HALF = np.array(0.5, np.float32)
WHITE = 0xFFFFFF


@cache
def loops(module: str = "loops") -> ModuleType:
    """A module of compiled loops. Registering the filters must not load numba."""
    return import_module(f"pymae.library.{module}")


def cached(context: Context, compute: Callable[..., _T], *arguments: Hashable) -> _T:
    """`compute(*arguments)`, worked out again only when the arguments change."""
    if compute not in context.cache or context.cache[compute][0] != arguments:
        context.cache[compute] = arguments, compute(*arguments)
    result: _T = context.cache[compute][1]
    return result


def intensity(layer: Layer) -> np.ndarray:
    """The cells as floats; for colours, the mean of the channels."""
    return convert_cells(layer.narrow_cells, layer.type, CellType.FLOAT)


def each_cell(into: np.ndarray, loop: Callable[..., None], *arguments: object, tape: Tape) -> np.ndarray:
    """`tape.fill` for a loop over several layers. It checks no bounds, so they are broadcast to fit."""
    fitted = (
        tape.copy(tape.spare(into.shape, given.dtype), given)
        if isinstance(given, np.ndarray) and given.shape != into.shape
        else given
        for given in arguments
    )
    return tape.fill(into, loop, *fitted)


def numbers(layer: Layer, tape: Tape) -> np.ndarray:
    """The intensity, for a loop that turns ints to floats as it goes."""
    if layer.type.is_colour:
        return tape.fill(tape.spare(layer.shape), loops().mean_of_channels, layer.cells)
    return layer.narrow_cells


def floats(layer: Layer, tape: Tape) -> np.ndarray:
    """The intensity, worked out afresh at each run."""
    return as_floats(numbers(layer, tape), tape)


def as_floats(cells: np.ndarray, tape: Tape) -> np.ndarray:
    return cells if cells.dtype == np.float32 else tape.copy(tape.spare(cells.shape), cells)


def channels(cells: np.ndarray, cell_type: CellType, tape: Tape) -> np.ndarray:
    """The cells in a form that OpenCV filters: floats, or for colours four bytes to a cell."""
    return _as_bytes(cells) if cell_type.is_colour else as_floats(cells, tape)


def widened(*values: np.ndarray) -> tuple[np.ndarray, ...]:
    """If all are colour layers, each with the unused fourth byte: numpy is slow on runs of three."""
    if len({array.ndim for array in values}) > 1:
        raise PymaeError("either both sources must be colour layers, or neither")
    if values[0].ndim != 3:
        return values
    return tuple(as_strided(array, (*array.shape[:2], 4), writeable=False) for array in values)


def result_like(picture: np.ndarray, shape: tuple[int, ...], tape: Tape) -> np.ndarray:
    """Where to compute a result of that height and width, in the form of `picture`."""
    if picture.shape[2:] == (4,) and picture.dtype == np.uint8:
        return _as_bytes(tape.result(shape[:2], np.int32, COLOURS))
    return tape.result((*shape[:2], *picture.shape[2:]), picture.dtype)


def narrowed(values: np.ndarray, tape: Tape) -> np.ndarray | None:
    """What a filter returns for values that come from `widened` layers. Colours it stores itself."""
    if values.shape[2:] != (4,):
        return values
    if not tape.target.type.is_colour:
        return values[..., :3]
    levels = values if values.dtype == np.uint8 else tape.copy(tape.spare(values.shape, np.uint8), values)
    cells = tape.result(values.shape[:2], np.int32, COLOURS)
    tape.store(tape.fill(cells, np.bitwise_and, _packed(levels), np.array(WHITE, np.int32)), CellType.COLOUR)
    return None


def are_bytes(*arrays: np.ndarray) -> bool:
    """Whether they are all greys or marks held as bytes."""
    return all(array.dtype == np.uint8 and array.ndim == 2 for array in arrays)


def store_rounded(filtered: np.ndarray, tape: Tape, *, fits_bytes: bool = False) -> None:
    """Paint a result that is shaped like `channels`, and may be overwritten."""
    if filtered.ndim == 2:
        if tape.target.type is not CellType.FLOAT:
            tape.fill(filtered, np.add, filtered, HALF)
        tape.store(tape.within_bytes(filtered) if fits_bytes else filtered, CellType.FLOAT)
    elif filtered.dtype == np.uint8:
        tape.store(_packed(filtered), CellType.COLOUR)
    else:
        import cv2

        cells = tape.result(filtered.shape[:2], np.int32, COLOURS)
        tape.fill(_as_bytes(cells), cv2.convertScaleAbs, filtered)
        tape.store(cells, CellType.COLOUR)


def _as_bytes(colours: np.ndarray) -> np.ndarray:
    return colours[..., None].view(np.uint8)


def _packed(colours: np.ndarray) -> np.ndarray:
    return colours.view(np.int32)[..., 0]


def require_positive(**named: float) -> None:
    for name, number in named.items():
        if not 0 < number < np.inf:
            raise PymaeError(f"the {name.replace('_', ' ')} must be above 0, not {number:g}")


def kernel_steps(size: int) -> np.ndarray:
    """The distance of each of a kernel's columns from its middle."""
    if size % 2 == 0 or not 1 <= size <= WIDEST_KERNEL:
        raise PymaeError(f"a kernel's size must be odd and from 1 to {WIDEST_KERNEL}, not {size}")
    return np.arange(size) - size // 2


def correlate(image: np.ndarray, upward_kernel: np.ndarray, into: np.ndarray, tape: Tape) -> np.ndarray:
    """Cells outside the image count as 0. The kernel's first row is its bottom one."""
    import cv2

    kernel = np.ascontiguousarray(upward_kernel[::-1])
    return tape.fill(into, cv2.filter2D, image, cv2.CV_32F, kernel, borderType=cv2.BORDER_CONSTANT)
