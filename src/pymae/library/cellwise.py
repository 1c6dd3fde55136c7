"""Filters in which a cell's result comes from the same cell of each source."""

from collections.abc import Iterable, Sequence

import numpy as np

from pymae.engine.cells import ON
from pymae.engine.context import Context
from pymae.engine.layers import Layer
from pymae.errors import PymaeError
from pymae.graph.model import CellType
from pymae.library.common import (
    COLOURS,
    FLOAT,
    NOT_COLOUR,
    NUMBERS,
    intensity,
    result_array,
    store,
    store_rounded,
)
from pymae.library.smoothing import local_mean
from pymae.registry import decorators as register

_BAND_BITS = {CellType.GREY: 0xE0, CellType.BLACK_AND_WHITE: 0x80, **dict.fromkeys(COLOURS, 0x808080)}


@register.filter(same_size=True, source_types=COLOURS)
def red_mask_filter(source: Layer) -> np.ndarray:
    return source.cells & 0xFF


@register.filter(same_size=True, source_types=COLOURS)
def green_mask_filter(source: Layer) -> np.ndarray:
    return source.cells >> 8 & 0xFF


@register.filter(same_size=True, source_types=COLOURS)
def blue_mask_filter(source: Layer) -> np.ndarray:
    return source.cells >> 16 & 0xFF


@register.filter(same_size=True)
def threshold(source: Layer, level: float = 128, *, context: Context) -> np.ndarray:
    """On where the source is above `level`."""
    import cv2

    result = result_array(context, np.float32)
    return cv2.threshold(intensity(source), level, ON, cv2.THRESH_BINARY, result)[1]


@register.filter(same_size=True)
def invert(source: np.ndarray) -> np.ndarray:
    return ON - source


@register.filter(same_size=True, target_types=NUMBERS)
def gain(source: Layer, factor: float, offset: float = 0, *, context: Context) -> None:
    store_rounded(context.target, intensity(source) * factor + offset)


@register.filter(same_size=True, target_types=NUMBERS)
def stretch_contrast(source: Layer, context: Context) -> None:
    """The darkest cell becomes 0 and the brightest 255."""
    lifted = intensity(source) - intensity(source).min()
    store_rounded(context.target, lifted * (ON / (lifted.max() or 1)))


@register.filter(same_size=True, target_types=NUMBERS)
def equalize_histogram(source: Layer) -> np.ndarray:
    import cv2

    return cv2.equalizeHist(intensity(source).clip(0, ON).astype(np.uint8))


@register.filter(name="robot_sum_filter", same_size=True, source_types=NOT_COLOUR, target_types=NUMBERS)
@register.filter(same_size=True, source_types=NOT_COLOUR, target_types=NUMBERS)
def add_filter(first: np.ndarray, *others: np.ndarray, context: Context) -> np.ndarray:
    is_float = any(source.dtype.kind == "f" for source in (first, *others))
    total = result_array(context, np.float32 if is_float else np.int32)
    for source in others:
        first = np.add(first, source, total, dtype=total.dtype)
    return first


@register.filter(name="robot_complex_cell", same_size=True, source_types=NUMBERS, target_types=NUMBERS)
@register.filter(same_size=True, source_types=NUMBERS, target_types=NUMBERS)
def sum_square_outputs(first: np.ndarray, *others: np.ndarray) -> np.ndarray:
    return energy((first, *others))


@register.filter(same_size=True, source_types=NUMBERS, target_types=FLOAT)
def divide_outputs(dividend: np.ndarray, divisor: np.ndarray, context: Context) -> np.ndarray:
    return quotient(dividend, divisor, result_array(context, np.float32))


@register.filter(name="ti_filter", same_size=True)
@register.filter(same_size=True)
def edge_filter(first: Layer, second: Layer) -> np.ndarray:
    """On where a default neuron could tell the two cells apart."""
    _require_one_type(first, second)
    if first.type is CellType.FLOAT:
        return (first.cells != second.cells) * np.uint8(ON)
    return ((first.cells ^ second.cells) & _BAND_BITS[first.type] != 0) * np.uint8(ON)


@register.filter(same_size=True)
def ddl_filter(first: Layer, second: Layer, context: Context) -> None:
    """`first` where it differs from `second`."""
    _require_one_type(first, second)
    store(context.target, first.cells * (first.cells != second.cells), first.type)


@register.filter(same_size=True)
def sdl_filter(first: Layer, second: Layer, context: Context) -> None:
    """`first` where it equals `second`."""
    _require_one_type(first, second)
    store(context.target, first.cells * (first.cells == second.cells), first.type)


@register.filter(same_size=True, source_types=NUMBERS, target_types=NUMBERS)
def max_association_filter(*layers_then_labels: object, context: Context) -> np.ndarray:
    """The label of the source that is largest; the first on a tie."""
    labels = _numbers_after_sources(layers_then_labels, 0, context)
    return _label_of_largest((source.cells for source in context.sources), labels, context)


@register.filter(same_size=True, source_types=NUMBERS, target_types=NUMBERS)
def max_average_association_filter(*layers_then_labels: object, context: Context) -> np.ndarray:
    """The same after a blur, whose size and sigma follow the labels."""
    *labels, size, sigma = _numbers_after_sources(layers_then_labels, 2, context)
    means = (local_mean(intensity(source), int(size), sigma) for source in context.sources)
    return _label_of_largest(means, labels, context)


@register.filter(source_types=NUMBERS, target_types=FLOAT)
def mean_filter(*sources: np.ndarray, band: float, context: Context) -> np.ndarray:
    """Cell k is the mean of source k over the middle `band` of its width."""
    if context.target.shape != (1, len(sources)):
        raise PymaeError(f"the target needs one cell for each source: [{len(sources)}][1]")
    if not 0 <= band <= 1:
        raise PymaeError(f"the band is a fraction of the width from 0 to 1, not {band:g}")

    def middle(source: np.ndarray) -> np.ndarray:
        half = source.shape[1] / 2
        return source[:, int((1 - band) * half) : int((1 + band) * half) + 1]

    return np.array([[middle(source).mean() for source in sources]])


@register.filter(source_types=NUMBERS, target_types=FLOAT)
def distance_filter(features: np.ndarray, first: np.ndarray, *others: np.ndarray) -> np.ndarray:
    """1 over the squared distance from the feature vector to the sources' cells."""
    sources, vector = (first, *others), features[::-1].ravel()
    if len(vector) < len(sources) or any(source.shape != first.shape for source in others):
        raise PymaeError(f"it needs {len(sources)} features, then that many layers of the target's size")
    return quotient(np.ones(1), energy(source - vector[index] for index, source in enumerate(sources)))


def energy(parts: Iterable[np.ndarray]) -> np.ndarray:
    """The sum of the squares."""
    total, *others = (np.square(part, dtype=np.float32) for part in parts)
    for square in others:
        total += square
    return total


def quotient(dividend: np.ndarray, divisor: np.ndarray, into: np.ndarray | None = None) -> np.ndarray:
    """Dividing by 0 gives the largest float, with the dividend's sign."""
    faults: list[str] = []
    with np.errstate(all="call", under="ignore", call=lambda fault, _: faults.append(fault)):
        result = np.divide(dividend, divisor, into, dtype=np.float32)
    return np.nan_to_num(result, copy=False, nan=float(np.finfo(np.float32).max)) if faults else result


def _require_one_type(first: Layer, second: Layer) -> None:
    if first.type != second.type:
        raise PymaeError(f"'{first.name}' is {first.type} but '{second.name}' is {second.type}")


def _numbers_after_sources(values: Sequence[object], extra: int, context: Context) -> list[float]:
    count = len(context.sources)
    numbers = [value for value in values[count:] if isinstance(value, int | float)]
    if not len(numbers) == len(values) - count == count + extra:
        raise PymaeError(f"with {count} sources it takes {count + extra} numbers, first a label for each")
    return numbers


def _label_of_largest(sources: Iterable[np.ndarray], labels: Sequence[float], context: Context) -> np.ndarray:
    """A running maximum, since numpy's argmax along the first axis is ten times slower."""
    import cv2

    largest, *others = sources
    result = result_array(context, context.target.cells.dtype)
    result[...] = labels[0]
    for source, label in zip(others, labels[1:], strict=True):
        cv2.copyTo(np.full_like(result, label), (source > largest).view(np.uint8), result)
        largest = np.maximum(largest, source)
    return result
