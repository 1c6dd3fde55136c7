"""The live grids of cells: layers, and inputs with their source image and gaze. Arrays are top row first."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from pymae.engine.cells import (
    BYTE,
    INT,
    NUMBERS,
    ON,
    convert_cells,
    dtype_of,
    narrowest_for,
    to_cells,
    to_values,
    write_numbers,
)
from pymae.errors import PymaeError
from pymae.graph.model import CellType, LayerSpec
from pymae.kernels.aligned import aligned_zeros

_T = TypeVar("_T")


class Layer:
    """A grey layer starts as bytes, which filters get through several times as fast as 32-bit ints.

    It widens when it is given what bytes may not hold, or is asked for its `cells`, which the asker may keep
    and write to. It never narrows again, so its array is replaced at most twice.
    """

    def __init__(self, spec: LayerSpec) -> None:
        self.spec = spec
        self.name, self.type, self.shape = spec.name, spec.type, spec.shape
        self.dtype = dtype_of(spec.type)
        """That of `cells`."""
        self.on_widening: list[Callable[[], None]] = []
        """Those who keep `narrow_cells` are told here to let go of it."""
        self._holds_numbers = spec.type in NUMBERS
        self._keep(aligned_zeros(spec.shape, BYTE if spec.type is CellType.GREY else self.dtype))

    def _keep(self, cells: np.ndarray) -> None:
        view, is_narrow = read_only(to_values(cells, self.type)), cells.dtype != self.dtype
        self._cells, self._read_only, self._is_narrow = cells, view, is_narrow

    def make_room(self, dtype: np.dtype) -> None:
        """Widen a grey layer that is narrower than this type of int."""
        if self._is_narrow and self._cells.itemsize < dtype.itemsize:
            wider = aligned_zeros(self.shape, dtype)
            wider[...] = self._cells
            try:
                self._keep(wider)
            finally:  # Not even Ctrl-C may leave a filter working on the old array.
                for let_go in self.on_widening:
                    let_go()

    @property
    def narrow_cells(self) -> np.ndarray:
        """The numbers of `cells` as they are held now: greys may be uint8 or uint16. For reading at once."""
        return self._cells

    @property
    def cells(self) -> np.ndarray:
        """The stored (height, width) array, colours packed into ints. Write into it in place."""
        if self._is_narrow:
            self.make_room(INT)
        return self._cells

    @property
    def values(self) -> np.ndarray:
        """A view of the cells in which colours are (height, width, 3)."""
        return to_values(self.cells, self.type)

    def copy_values(self) -> np.ndarray:
        """A copy of `values` that leaves the layer as narrow as it is."""
        cells = self.narrow_cells
        return cells.astype(INT) if self._is_narrow else to_values(cells, self.type).copy()

    def read_only_values(self) -> np.ndarray:
        if self._is_narrow:
            self.make_room(INT)
        return self._read_only.view()

    def paint(self, values: ArrayLike) -> None:
        """Set every cell from a number, an (R, G, B) colour, or an array of the layer's shape."""
        array = as_numbers(values, self.name)
        if self._is_narrow and array.dtype is not BYTE:
            self.make_room(narrowest_for(array))
        if self._holds_numbers and (array.shape == self.shape or not array.ndim):
            write_numbers(self._cells, array)
        elif array.shape[:2] == self.shape and array.shape[2:] in ((), (3,)):
            self._cells[...] = to_cells(array, self.type, rgb=array.ndim == 3)
        else:
            self._cells[...] = self.as_cells(array[None])[0]

    def store(self, cells: np.ndarray, cell_type: CellType) -> None:
        """Paint cells of any type, without unpacking and packing their colours."""
        if self._holds_numbers and cell_type in NUMBERS:
            if self._is_narrow:
                self.make_room(narrowest_for(cells))
            write_numbers(self._cells, cells)
        else:
            self._cells[...] = convert_cells(cells, cell_type, self.type)

    def as_cells(self, batch: np.ndarray) -> np.ndarray:
        """Turn a batch of what `paint` takes into (samples, height, width) cells."""
        shape = batch.shape[1:]
        if shape == () and self.type is CellType.BLACK_AND_WHITE:
            batch = (batch != 0) * ON
        if shape == () or (shape == (3,) and self.type.is_colour):
            batch = batch[:, None, None]
        else:
            self.check_shape(shape)
        cells = to_cells(batch, self.type, rgb=batch.ndim == 4)
        return cells if cells.shape[1:] == self.shape else np.broadcast_to(cells, (len(batch), *self.shape))

    def check_shape(self, shape: tuple[int, ...]) -> None:
        if shape not in (self.shape, (*self.shape, 3)):
            raise PymaeError(
                f"'{self.name}' is {self.spec.width} wide and {self.spec.height} high, "
                f"so it takes an array of shape {self.shape}, not {shape}"
            )


class SourceImage:
    """An image with what filters have worked out from it, so that inputs can swap images at no cost."""

    __slots__ = ("_dtype", "derived", "narrow_pixels")

    def __init__(self, pixels: np.ndarray, dtype: np.dtype | None = None) -> None:
        """With a `dtype`, the pixels take it when they are first asked for."""
        self.narrow_pixels, self._dtype = pixels, dtype
        self.derived: dict[Hashable, Any] = {}

    @property
    def pixels(self) -> np.ndarray:
        if self._dtype is not None:
            self.narrow_pixels, self._dtype = self.narrow_pixels.astype(self._dtype), None
        return self.narrow_pixels


class Input(Layer):
    """A layer that is a window onto a source image of any size. Retinas sample the image around the gaze."""

    def __init__(self, spec: LayerSpec) -> None:
        super().__init__(spec)
        self._source = SourceImage(np.zeros(spec.shape, np.uint8))
        self._origin = (0, 0)
        self.is_stale = False
        """The window has yet to be cut out of the image. Asking for `cells` does it."""
        self.upward_gaze: tuple[float, float] = (0, 0)
        """The gaze as NADL and CDL count it, with y growing upward."""

    @property
    def image(self) -> np.ndarray:
        """The whole source image: (height, width) or (height, width, 3)."""
        return self._source.pixels

    @property
    def source(self) -> SourceImage:
        return self._source

    @source.setter
    def source(self, source: SourceImage) -> None:
        self._source, self.is_stale = source, True

    def show(self, image: ArrayLike) -> None:
        """Replace the source image, keeping the gaze and the window where they are."""
        picture = as_numbers(image, self.name)
        if picture.ndim < 2 or picture.shape[2:] not in ((), (3,)) or not picture.size:
            raise PymaeError(
                f"'{self.name}' takes an image of shape (height, width) or (height, width, 3), "
                f"not {picture.shape}"
            )
        self.source = SourceImage(picture.copy())

    def paint(self, values: ArrayLike) -> None:
        super().paint(values)
        self._source = SourceImage(to_values(self._cells.copy(), self.type), INT if self._is_narrow else None)
        self._origin = (0, 0)
        self.is_stale = False

    def store(self, cells: np.ndarray, cell_type: CellType) -> None:
        self.paint(to_values(cells, cell_type))

    def derived(self, key: Hashable, compute: Callable[[np.ndarray], _T]) -> _T:
        """`compute(image)`, remembered until the image changes."""
        if key not in self._source.derived:
            self._source.derived[key] = compute(self.image)
        return self._source.derived[key]

    def flip(self, y: float) -> float:
        """Turn a row counted from the top into NADL's and CDL's upward y, or back."""
        return len(self._source.narrow_pixels) - 1 - y

    @property
    def gaze(self) -> tuple[float, float]:
        """(x, y) in the image, with y counted from the top."""
        return self.upward_gaze[0], self.flip(self.upward_gaze[1])

    @gaze.setter
    def gaze(self, point: tuple[float, float]) -> None:
        self.upward_gaze = float(point[0]), float(self.flip(point[1]))

    @property
    def origin(self) -> tuple[int, int]:
        """The image pixel under the window's bottom left cell, with y growing upward."""
        return self._origin

    @origin.setter
    def origin(self, corner: tuple[int, int]) -> None:
        self.is_stale |= tuple(corner) != self._origin
        self._origin = int(corner[0]), int(corner[1])

    @property
    def narrow_cells(self) -> np.ndarray:
        # Cut out only on demand: an eye that is read through a retina moves often and never needs it.
        if self.is_stale:
            self.cut_window()
        return self._cells

    @property
    def cells(self) -> np.ndarray:
        if self._is_narrow:
            self.make_room(INT)
        if self.is_stale:
            self.cut_window()
        return self._cells

    def read_only_values(self) -> np.ndarray:
        if self._is_narrow:
            self.make_room(INT)
        if self.is_stale:
            self.cut_window()
        return self._read_only.view()

    def cut_window(self) -> None:
        image = self._source.narrow_pixels
        if self._is_narrow:
            self.make_room(narrowest_for(image))
        self.is_stale = False
        left, top = self._origin[0], len(image) - self._origin[1] - self.spec.height
        bottom, right = max(0, top + self.spec.height), max(0, left + self.spec.width)
        seen = image[max(0, top) : bottom, max(0, left) : right]
        self._cells[...] = 0
        if seen.size:
            window = self._cells[max(0, -top) :, max(0, -left) :][: seen.shape[0], : seen.shape[1]]
            if self._holds_numbers and seen.ndim == 2:
                write_numbers(window, seen)
            else:
                window[...] = to_cells(seen, self.type, rgb=seen.ndim == 3)


def read_only(values: np.ndarray) -> np.ndarray:
    """A view for a callback, whose in-place edit would silently change the layer."""
    view = values.view()
    view.flags.writeable = False
    return view


def as_numbers(values: ArrayLike, name: str) -> np.ndarray:
    try:
        array = np.asarray(values)
    except ValueError:
        raise PymaeError(f"the arrays given for '{name}' differ in shape") from None
    if array.dtype.kind not in "biuf":
        raise PymaeError(f"'{name}' holds numbers, not {array.dtype.name} values")
    return array
