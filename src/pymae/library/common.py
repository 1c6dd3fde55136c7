"""What the filters share."""

from collections.abc import Callable, Hashable
from contextlib import suppress
from typing import TypeVar

import numpy as np
from numpy.typing import DTypeLike

from pymae.engine.cells import convert_cells, to_values
from pymae.engine.context import Context
from pymae.engine.layers import Input, Layer
from pymae.errors import PymaeError
from pymae.graph.model import CellType

_T = TypeVar("_T")

Shape = tuple[int, int]
FLOAT = (CellType.FLOAT,)
COLOURS = (CellType.COLOUR, CellType.COLOUR_SELECTIVE)
NUMBERS = (CellType.GREY, CellType.FLOAT)
NOT_COLOUR = (*NUMBERS, CellType.BLACK_AND_WHITE)
WIDEST_KERNEL = 2047


def cached(context: Context, compute: Callable[..., _T], *arguments: Hashable) -> _T:
    """`compute(*arguments)`, worked out again only when the arguments change."""
    if compute not in context.cache or context.cache[compute][0] != arguments:
        context.cache[compute] = arguments, compute(*arguments)
    result: _T = context.cache[compute][1]
    return result


def store(target: Layer, cells: np.ndarray, cell_type: CellType) -> None:
    """Paint cells of any type on `target`, without unpacking and packing their colours."""
    if isinstance(target, Input):
        target.paint(to_values(cells, cell_type))
        return
    if target.type in NUMBERS and cell_type in NUMBERS:
        with suppress(FloatingPointError), np.errstate(invalid="raise"):
            target.cells[...] = cells  # converts with no array in between, if the numbers fit
            return
    target.cells[...] = convert_cells(cells, cell_type, target.type)


def result_array(context: Context, dtype: DTypeLike, types: tuple[CellType, ...] = NUMBERS) -> np.ndarray:
    """Where to compute a result: if possible in a target of these `types`, which spares a copy."""
    target = context.target
    is_direct = target.type in types and target.cells.dtype == dtype
    return target.cells if is_direct and target not in context.sources else np.empty(target.shape, dtype)


def intensity(layer: Layer) -> np.ndarray:
    """The cells as floats; for colours, the mean of the channels."""
    return convert_cells(layer.cells, layer.type, CellType.FLOAT)


def channels(cells: np.ndarray, cell_type: CellType) -> np.ndarray:
    """The cells in a form that OpenCV filters: floats, or for colours four bytes to a cell."""
    return cells[..., None].view(np.uint8) if cell_type.is_colour else cells.astype(np.float32, copy=False)


def store_rounded(target: Layer, filtered: np.ndarray) -> None:
    """Paint a result that is shaped like `channels`, and may be overwritten."""
    if filtered.ndim == 3:
        import cv2

        rounded = cv2.convertScaleAbs(filtered) if filtered.dtype.kind == "f" else filtered
        store(target, rounded.view(np.int32)[..., 0], CellType.COLOUR)
    else:
        if target.type is not CellType.FLOAT:
            filtered += 0.5
        store(target, filtered, CellType.FLOAT)


def require_positive(**numbers: float) -> None:
    for name, number in numbers.items():
        if not 0 < number < np.inf:
            raise PymaeError(f"the {name.replace('_', ' ')} must be above 0, not {number:g}")


def kernel_steps(size: int) -> np.ndarray:
    """The distance of each of a kernel's columns from its middle."""
    if size % 2 == 0 or not 1 <= size <= WIDEST_KERNEL:
        raise PymaeError(f"a kernel's size must be odd and from 1 to {WIDEST_KERNEL}, not {size}")
    return np.arange(size) - size // 2


def correlate(image: np.ndarray, upward_kernel: np.ndarray) -> np.ndarray:
    """Cells outside the image count as 0. The kernel's first row is its bottom one."""
    import cv2

    return cv2.filter2D(image, cv2.CV_32F, upward_kernel[::-1], borderType=cv2.BORDER_CONSTANT)
