"""Filters in which a cell's result comes from the same cell of each source."""

from collections.abc import Callable, Iterable, Sequence
from itertools import cycle, starmap

import numpy as np

from pymae.engine.cells import BYTE, ON, dtype_of
from pymae.engine.context import Variable
from pymae.engine.layers import Layer
from pymae.engine.tape import Tape
from pymae.errors import PymaeError
from pymae.graph.model import CellType
from pymae.library.common import (
    COLOURS,
    FLOAT,
    NOT_COLOUR,
    NUMBERS,
    WHITE,
    are_bytes,
    each_cell,
    floats,
    loops,
    narrowed,
    numbers,
    result_like,
    store_rounded,
    widened,
)
from pymae.library.smoothing import local_mean
from pymae.registry import decorators as register

_BYTES_IN_A_WORD = 257
"""How many can be added up in 16 bits."""
_BAND_BITS = {CellType.GREY: 0xE0, CellType.BLACK_AND_WHITE: 0x80, **dict.fromkeys(COLOURS, 0x808080)}


@register.filter(same_size=True, source_types=COLOURS)
def red_mask_filter(source: Layer, tape: Tape) -> np.ndarray:
    return _channel(source, 0, tape)


@register.filter(same_size=True, source_types=COLOURS)
def green_mask_filter(source: Layer, tape: Tape) -> np.ndarray:
    return _channel(source, 1, tape)


@register.filter(same_size=True, source_types=COLOURS)
def blue_mask_filter(source: Layer, tape: Tape) -> np.ndarray:
    return _channel(source, 2, tape)


@register.filter(same_size=True)
def threshold(source: Layer, level: float = 128, *, tape: Tape) -> None:
    """On where the source is above `level`."""
    _mark(tape, loops().mark_above, numbers(source, tape), float(level))


@register.filter(same_size=True)
def invert(source: np.ndarray, tape: Tape) -> np.ndarray | None:
    (levels,) = widened(source)
    result = result_like(levels, levels.shape, tape)
    return narrowed(tape.fill(result, np.subtract, np.array(ON, levels.dtype), levels), tape)


@register.filter(same_size=True, target_types=NUMBERS)
def gain(source: Layer, factor: float, offset: float = 0, *, tape: Tape) -> None:
    image, result = numbers(source, tape), tape.result(source.shape)
    tape.fill(result, loops().scale_and_shift, image, factor, float(offset))
    ends_fit = 0 <= offset <= ON and 0 <= ON * factor + offset <= ON
    store_rounded(result, tape, fits_bytes=ends_fit and are_bytes(image))


@register.filter(same_size=True, target_types=NUMBERS)
def stretch_contrast(source: Layer, tape: Tape) -> None:
    """The darkest cell becomes 0 and the brightest 255."""
    image, stretch = floats(source, tape), loops().stretch

    def from_extremes(result: np.ndarray) -> None:
        stretch(image, image.item(image.argmin()), image.item(image.argmax()), result)

    stretched = tape.fill(tape.result(image.shape), from_extremes)
    store_rounded(stretched, tape, fits_bytes=source.type is not CellType.FLOAT)


@register.filter(same_size=True, target_types=NUMBERS)
def equalize_histogram(source: Layer, tape: Tape) -> np.ndarray:
    import cv2

    levels, even = numbers(source, tape), tape.result(source.shape, np.uint8)
    if not are_bytes(levels):
        levels = tape.fill(even, loops().clip_to_bytes, levels)
    return tape.fill(even, cv2.equalizeHist, levels)


@register.filter(name="robot_sum_filter", same_size=True, source_types=NOT_COLOUR, target_types=NUMBERS)
@register.filter(same_size=True, source_types=NOT_COLOUR, target_types=NUMBERS)
def add_filter(first: np.ndarray, *others: np.ndarray, tape: Tape) -> np.ndarray:
    if 0 < len(others) < _BYTES_IN_A_WORD and are_bytes(first, *others):
        return _sum_of_bytes(first, others, tape)
    is_float = any(source.dtype.kind == "f" for source in (first, *others))
    total = tape.result(first.shape, np.float32 if is_float else np.int32)
    for source in others:
        first = tape.fill(total, np.add, first, source, **_in_type(total, first, source))
    return first


@register.filter(name="robot_complex_cell", same_size=True, source_types=NUMBERS, target_types=NUMBERS)
@register.filter(same_size=True, source_types=NUMBERS, target_types=NUMBERS)
def sum_square_outputs(first: np.ndarray, *others: np.ndarray, tape: Tape) -> np.ndarray:
    return energy((first, *others), tape.result(first.shape), tape)


@register.filter(same_size=True, source_types=NUMBERS, target_types=FLOAT)
def divide_outputs(dividend: Layer, divisor: Layer, tape: Tape) -> np.ndarray:
    return quotient(dividend.narrow_cells, divisor.narrow_cells, tape)


@register.filter(name="ti_filter", same_size=True)
@register.filter(same_size=True)
def edge_filter(first: Layer, second: Layer, tape: Tape) -> None:
    """On where a default neuron could tell the two cells apart."""
    _require_one_type(first, second)
    if first.type is CellType.FLOAT:
        _mark(tape, loops().mark_unequal, first.cells, second.cells)
    else:
        bits = _BAND_BITS[first.type]
        _mark(tape, loops().mark_unequal_bits, first.narrow_cells, second.narrow_cells, bits)


@register.filter(same_size=True)
def ddl_filter(first: Layer, second: Layer, tape: Tape) -> None:
    """`first` where it differs from `second`."""
    _keep_where(np.not_equal, first, second, tape)


@register.filter(same_size=True)
def sdl_filter(first: Layer, second: Layer, tape: Tape) -> None:
    """`first` where it equals `second`."""
    _keep_where(np.equal, first, second, tape)


@register.filter(same_size=True, source_types=NUMBERS, target_types=NUMBERS)
def max_association_filter(*layers_then_labels: object, tape: Tape) -> np.ndarray:
    """The label of the source that is largest; the first on a tie."""
    labels = _numbers_after_sources(layers_then_labels, 0, tape)
    return _label_of_largest([source.cells for source in tape.context.sources], labels, tape)


@register.filter(same_size=True, source_types=NUMBERS, target_types=NUMBERS)
def max_average_association_filter(*layers_then_labels: object, tape: Tape) -> np.ndarray:
    """The same after a blur, whose size and sigma follow the labels."""
    *labels, size, sigma = _numbers_after_sources(layers_then_labels, 2, tape)
    means = [
        local_mean(floats(source, tape), int(size), sigma, tape.spare(source.shape), tape)
        for source in tape.context.sources
    ]
    return _label_of_largest(means, labels, tape)


@register.filter(source_types=NUMBERS, target_types=FLOAT)
def mean_filter(*sources: np.ndarray, band: float, tape: Tape) -> np.ndarray:
    """Cell k is the mean of source k over the middle `band` of its width."""
    if tape.target.shape != (1, len(sources)):
        raise PymaeError(f"the target needs one cell for each source: [{len(sources)}][1]")
    if not 0 <= band <= 1:
        raise PymaeError(f"the band is a fraction of the width from 0 to 1, not {band:g}")
    means = tape.result(tape.target.shape)
    for index, source in enumerate(sources):
        half = source.shape[1] / 2
        left, right = int((1 - band) * half), min(int((1 + band) * half) + 1, source.shape[1])
        tape.fill(means[0, index:], loops().mean_of_columns, source, left, right)
    return means


@register.filter(source_types=NUMBERS, target_types=FLOAT)
def distance_filter(features: np.ndarray, first: np.ndarray, *others: np.ndarray, tape: Tape) -> np.ndarray:
    """1 over the squared distance from the feature vector to the sources' cells."""
    sources, shape = (first, *others), first.shape
    if features.size < len(sources) or any(source.shape != shape for source in others):
        raise PymaeError(f"it needs {len(sources)} features, then that many layers of the target's size")

    tape.target.check_shape(shape)

    def difference(index: int, source: np.ndarray) -> np.ndarray:
        feature = features[::-1][(*divmod(index, features.shape[1]), ...)]  # a view, so it stays current
        return tape.fill(reused[source.dtype], np.subtract, source, feature)

    reused = {kind: tape.spare(shape, np.result_type(kind, features)) for kind in {s.dtype for s in sources}}
    squared = energy(starmap(difference, enumerate(sources)), tape.spare(shape), tape)
    return quotient(np.ones(1, np.float32), squared, tape)


def energy(parts: Iterable[np.ndarray], into: np.ndarray, tape: Tape) -> np.ndarray:
    """The sum of the squares. Each part is used before the next is asked for, so they may share an array."""
    square = None
    for part in parts:
        if square is None:
            tape.fill(into, np.square, part, **_in_type(into, part))
            square = tape.spare(into.shape)
        else:
            tape.fill(square, np.square, part, **_in_type(square, part))
            tape.fill(into, np.add, into, square)
    return into


def quotient(dividend: np.ndarray, divisor: np.ndarray, tape: Tape) -> np.ndarray:
    """Dividing by 0 gives the largest float, with the dividend's sign."""
    return each_cell(tape.result(tape.target.shape), loops().divide, dividend, divisor, tape=tape)


def _sum_of_bytes(first: np.ndarray, others: Sequence[np.ndarray], tape: Tape) -> np.ndarray:
    total = tape.result(first.shape, np.uint16, or_wider=True)
    each_cell(total, loops().add, first, others[0], tape=tape)
    for source in others[1:]:
        each_cell(total, loops().add_to, source, tape=tape)
    return total


def _in_type(result: np.ndarray, *operands: np.ndarray) -> dict[str, np.dtype]:
    """The option that makes numpy compute in the result's type; none if it would anyway, which is quicker."""
    return {} if all(operand.dtype == result.dtype for operand in operands) else {"dtype": result.dtype}


def _channel(source: Layer, index: int, tape: Tape) -> np.ndarray:
    levels = tape.result(source.shape, np.uint8, or_wider=True)
    return tape.fill(levels, loops().channel, source.cells, 8 * index)


def _mark(tape: Tape, loop: Callable[..., None], *arguments: object) -> None:
    """Run a loop that turns each cell on or off, in the target's own type."""
    cell_type = tape.target.type
    dtype = BYTE if cell_type is CellType.GREY else dtype_of(cell_type)
    marks = tape.result(tape.target.shape, dtype, (cell_type,), or_wider=True)
    tape.store(each_cell(marks, loop, *arguments, WHITE if cell_type.is_colour else ON, tape=tape), cell_type)


def _keep_where(compare: np.ufunc, first: Layer, second: Layer, tape: Tape) -> None:
    _require_one_type(first, second)
    cells, others = tape.cells_of(first, second)
    is_kept = tape.fill(tape.spare(first.shape, bool), compare, cells, others)
    kept = tape.result(first.shape, cells.dtype, (first.type,))
    tape.store(tape.fill(kept, np.multiply, cells, is_kept), first.type)


def _require_one_type(first: Layer, second: Layer) -> None:
    if first.type != second.type:
        raise PymaeError(f"'{first.name}' is {first.type} but '{second.name}' is {second.type}")


def _numbers_after_sources(values: Sequence[object], extra: int, tape: Tape) -> list[float]:
    count = len(tape.context.sources)
    held = (value.held if isinstance(value, Variable) else value for value in values[count:])
    given = [value for value in held if isinstance(value, int | float)]
    if not len(given) == len(values) - count == count + extra:
        raise PymaeError(f"with {count} sources it takes {count + extra} numbers, first a label for each")
    return given


def _label_of_largest(sources: Sequence[np.ndarray], labels: Sequence[float], tape: Tape) -> np.ndarray:
    """A running maximum, since numpy's argmax along the first axis is ten times slower."""
    largest, *others = sources
    result = tape.result(largest.shape, dtype_of(tape.target.type))
    tape.run(result.fill, labels[0])
    maxima = [tape.spare(largest.shape, np.result_type(*sources)) for _ in others[:2]]
    for source, label, larger in zip(others, labels[1:], cycle(maxima)):
        as_cell = np.full((), label, result.dtype)[()]
        each_cell(result, loops().label_where_larger, source, largest, as_cell, larger, tape=tape)
        largest = larger
    return result
