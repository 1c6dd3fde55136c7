"""Filters that compare two views: the paper's models of disparity-tuned cells."""

from typing import Any

import numpy as np

from pymae.engine.cells import ON
from pymae.engine.context import Context
from pymae.engine.layers import Layer
from pymae.errors import PymaeError
from pymae.graph.model import CellType
from pymae.graph.predefined import CONSTANTS
from pymae.library.cellwise import energy, quotient
from pymae.library.common import FLOAT, NUMBERS, Shape, cached, result_array, store
from pymae.library.sampling import Sampler, at_target_size, nearest_points
from pymae.registry import decorators as register
from pymae.registry.catalogue import define
from pymae.registry.definitions import Homonym, Role

_MINIMA_KEPT = 5
_AGREEMENT_PASSES = 10


@register.filter(same_size=True)
def te_filter(first: np.ndarray, second: np.ndarray, dx: int = 0, dy: int = 0) -> np.ndarray:
    """The mean of `first` moved by (dx, dy) and `second` moved the opposite way; 0 where either runs out."""
    height, width = first.shape[:2]
    mean = np.zeros(first.shape, np.float32)
    if 2 * abs(dx) < width and 2 * abs(dy) < height:

        def inner(step_x: int, step_y: int) -> tuple[slice, slice]:
            return (
                slice(abs(dy) - step_y, height - abs(dy) - step_y),
                slice(abs(dx) + step_x, width - abs(dx) + step_x),
            )

        mean[inner(0, 0)] = np.add(first[inner(-dx, -dy)], second[inner(dx, dy)], dtype=np.float32) / 2
    return mean


@register.filter(same_size=True)
def rectified_difference(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """`first` minus `second`, or 0 where that is negative. This is the paper's `minus_filter`."""
    return np.maximum(first, second) - second


@register.filter(same_size=True)
def absolute_difference(first: np.ndarray, second: np.ndarray, context: Context) -> np.ndarray:
    """The size of the difference. For two grey layers, this is MAE's `minus_filter`."""
    import cv2

    if first.dtype != second.dtype or first.ndim != 2 or second.ndim != 2:
        return np.maximum(first, second) - np.minimum(first, second)
    return cv2.absdiff(first, second, result_array(context, first.dtype))


@register.filter(
    same_size=True,
    notice_in_con="in a .con file minus_filter is mae_minus_filter, the absolute_difference of two grey "
    "layers; in a .nadl file it is rectified_difference. Write one of these names to say which you mean",
)
def mae_minus_filter(first: Layer, second: Layer, *others: Layer, context: Context) -> None:
    """The distance between the first and second halves of the sources. For b&w, on where the first leads."""
    sources, cell_type = (first, second, *others), first.type
    if len(sources) % 2 or any(source.type != cell_type for source in sources):
        raise PymaeError("it needs an even number of sources, all of one type")
    half = len(sources) // 2
    pairs = [(a.cells, b.cells) for a, b in zip(sources[:half], sources[half:], strict=True)]
    if cell_type is CellType.BLACK_AND_WHITE:
        distance = np.any([a > b for a, b in pairs], axis=0) * np.uint8(ON)
    elif others:
        distance = np.sqrt(energy(a - b for a, b in pairs)).astype(first.cells.dtype, copy=False)
    else:
        distance = np.abs(first.cells - second.cells)
    store(context.target, distance, cell_type)


define(
    __name__,
    Role.FILTER,
    "minus_filter",
    Homonym(
        in_nadl="rectified_difference",
        in_con="mae_minus_filter",
    ),
)


@register.filter(same_size=True)
def tf_tn_filter(first: np.ndarray, second: np.ndarray, context: Context) -> np.ndarray:
    """The size of the difference between `first` and the mirror image of `second`."""
    return absolute_difference(first, second[:, ::-1], context)


@register.filter(same_size=True, source_types=NUMBERS, target_types=NUMBERS)
def complex_cell_filter(
    left: np.ndarray, right: np.ndarray, left_odd: np.ndarray, right_odd: np.ndarray
) -> np.ndarray:
    """The energy of two binocular simple cells."""
    return energy((left + right, left_odd + right_odd))


@register.filter(same_size=True, source_types=NUMBERS, target_types=FLOAT)
def robot_mt_cell(left: np.ndarray, right: np.ndarray, binocular: np.ndarray, damping: float) -> np.ndarray:
    """The binocular energy over the two monocular ones."""
    return quotient(binocular, left + right + damping)


@register.filter(source_types=FLOAT, target_types=FLOAT)
def mt_cell(
    right: np.ndarray, right_odd: np.ndarray, left: np.ndarray, left_odd: np.ndarray,
    damping: float, disparity: int, context: Context,
) -> np.ndarray:  # fmt: skip
    """The same ratio from four simple cells, the left ones read `disparity` cells to the right."""
    if any(other.shape != right.shape for other in (right_odd, left, left_odd)):
        raise PymaeError("the four sources must have one size")
    shifted = cached(context, _shifting, left.shape, context.target.shape, disparity)
    left, left_odd = shifted(left), shifted(left_odd)
    right, right_odd = at_target_size(right, context), at_target_size(right_odd, context)
    binocular = complex_cell_filter(left, right, left_odd, right_odd)
    return robot_mt_cell(energy((left, left_odd)), energy((right, right_odd)), binocular, damping)


def _shifting(source: Shape, target: Shape, disparity: int) -> Sampler:
    x, y = nearest_points(source, target)
    return Sampler(source, x + disparity, y)


@register.filter(same_size=True, source_types=FLOAT, target_types=FLOAT)
def disparity_map_filter(
    mismatch: np.ndarray, stage: int, disparity: int, context: Context
) -> np.ndarray | None:
    """Remember each cell's deepest minima as `disparity` sweeps, then choose those that neighbours share."""
    state = context.state
    if stage == CONSTANTS["DISPARITY_MAP_FILTER_INIT"] or not state:
        state.update(
            depths=np.full((_MINIMA_KEPT, *mismatch.shape), np.inf, np.float32),
            disparities=np.zeros((_MINIMA_KEPT, *mismatch.shape), np.float32),
            last=np.full(mismatch.shape, np.inf, np.float32),
            last_disparity=0,
            falling=np.ones(mismatch.shape, bool),
        )
    if stage == CONSTANTS["DISPARITY_MAP_FILTER_SAMPLE"]:
        falling = mismatch < state["last"]
        _keep_minima(state, state["falling"] & ~falling)
        state.update(last=mismatch.copy(), last_disparity=disparity, falling=falling)
        return np.array(disparity)
    if stage == CONSTANTS["DISPARITY_MAP_FILTER_OPTIMIZE"]:
        from pymae.library.sweeps import agree_with_neighbours

        upward = state["disparities"][:, ::-1].copy()
        agree_with_neighbours(upward, _AGREEMENT_PASSES)
        return upward[0, ::-1]
    return None


def _keep_minima(state: dict[str, Any], turned: np.ndarray) -> None:
    """Rank the last sample among the minima of the cells where it was one."""
    depths = np.vstack([state["last"][turned], state["depths"][:, turned]])
    disparities = np.insert(state["disparities"][:, turned], 0, state["last_disparity"], axis=0)
    deepest = depths.argsort(axis=0, kind="stable")[:_MINIMA_KEPT]
    state["depths"][:, turned] = np.take_along_axis(depths, deepest, axis=0)
    state["disparities"][:, turned] = np.take_along_axis(disparities, deepest, axis=0)
