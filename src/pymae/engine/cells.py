"""How each cell type is stored, and how pictures and numbers become cells. Batch axes may come first."""

import numpy as np

from pymae.graph.model import CellType

ON = 255
NUMBERS = (CellType.GREY, CellType.FLOAT)
BYTE, WORD, INT = map(np.dtype, (np.uint8, np.uint16, np.int32))
KEY_RANGE = 2**24
FLOAT_KEYS = (np.arange(100) / 50 - 1).astype(np.float32)
_MIDDLE_OF_MASK, _MIDDLE_OF_GREYS = 0.5, 128


def dtype_of(cell_type: CellType) -> np.dtype:
    special = {CellType.BLACK_AND_WHITE: np.uint8, CellType.FLOAT: np.float32}
    return np.dtype(special.get(cell_type, np.int32))


def narrowest_for(values: np.ndarray) -> np.dtype:
    """The least of a grey layer's three types that is sure to hold them. An array is not searched."""
    if not values.ndim and 0 <= values.item() <= ON:
        return BYTE
    return values.dtype if values.dtype in (BYTE, WORD) else BYTE if values.dtype == bool else INT


def pack_rgb(rgb: np.ndarray) -> np.ndarray:
    """Red is the low byte."""
    padded = np.zeros((*rgb.shape[:-1], 4), np.uint8)
    levels = rgb if rgb.dtype == np.uint8 else _truncated(rgb).clip(0, 255)
    for channel in range(3):  # numpy copies long runs far faster than runs of three.
        padded[..., channel] = levels[..., channel]
    return padded.view(np.int32)[..., 0]


def to_values(cells: np.ndarray, cell_type: CellType) -> np.ndarray:
    """Cells as users see them: a view, in which colours have a last axis of R, G and B."""
    return cells[..., None].view(np.uint8)[..., :3] if cell_type.is_colour else cells


def to_cells(values: np.ndarray, cell_type: CellType, *, rgb: bool) -> np.ndarray:
    """Colour becomes grey by the channel mean, grey becomes colour by repeating, and floats truncate."""
    if cell_type.is_colour:
        return pack_rgb(values) if rgb else (_truncated(values) & 0xFF) * 0x010101
    if rgb:
        values = (values[..., 0].astype(np.float32) + values[..., 1] + values[..., 2]) / 3
    if cell_type is CellType.BLACK_AND_WHITE:
        return -_is_on(values).view(np.uint8)  # As a byte, -1 is ON.
    return values.astype(np.float32, copy=False) if cell_type is CellType.FLOAT else _truncated(values)


def _is_on(values: np.ndarray) -> np.ndarray:
    """A picture with nothing above 1 is a mask; any other is greys."""
    if values.ndim == 2:
        return values > _middle_of(values)
    is_mask = values.max(axis=(-2, -1), keepdims=True) <= 1
    return np.where(is_mask, values > _MIDDLE_OF_MASK, values > _MIDDLE_OF_GREYS)


def _middle_of(picture: np.ndarray) -> float:
    # argmax starts far sooner than max.
    return _MIDDLE_OF_MASK if picture.item(picture.argmax()) <= 1 else _MIDDLE_OF_GREYS


def write_marks(cells: np.ndarray, picture: np.ndarray) -> None:
    """Convert one picture of numbers straight into b&w cells."""
    np.greater(picture, _middle_of(picture), cells.view(bool))
    np.negative(cells, cells)


def convert_cells(cells: np.ndarray, source: CellType, target: CellType) -> np.ndarray:
    if source == target or (source.is_colour and target.is_colour):
        return cells
    return to_cells(to_values(cells, source), target, rgb=source.is_colour)


def random_cells(random: np.random.Generator, shape: tuple[int, ...], cell_type: CellType) -> np.ndarray:
    if cell_type is CellType.BLACK_AND_WHITE:
        return random.integers(0, 2, shape, np.uint8) * np.uint8(ON)
    if cell_type is CellType.FLOAT:
        return random.choice(FLOAT_KEYS, shape) * np.float32(KEY_RANGE)
    return random.integers(0, KEY_RANGE, shape, np.int32)


def write_numbers(cells: np.ndarray, values: np.ndarray) -> None:
    """Convert straight into grey or float cells. In greys, NaN becomes 0 and a huge float the largest int."""
    if values.dtype.kind != "f" or cells.dtype.kind == "f":
        cells[...] = values
        return
    try:
        _write_if_they_fit(cells, values)
    except FloatingPointError:
        cells[...] = np.nan_to_num(values.astype(np.float64)).clip(-(2**31), 2**31 - 1)


@np.errstate(invalid="raise")
def _write_if_they_fit(cells: np.ndarray, values: np.ndarray) -> None:
    cells[...] = values


def _truncated(values: np.ndarray) -> np.ndarray:
    if values.dtype == np.int32:
        return values
    whole = np.empty_like(values, np.int32)
    write_numbers(whole, values)
    return whole
