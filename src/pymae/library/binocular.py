"""Filters that compare two views: the paper's models of disparity-tuned cells."""

import numpy as np

from pymae.engine.cells import ON
from pymae.engine.layers import Layer
from pymae.engine.tape import Tape
from pymae.errors import PymaeError
from pymae.graph.model import CellType
from pymae.graph.predefined import CONSTANTS
from pymae.library.cellwise import energy, quotient
from pymae.library.common import (
    FLOAT,
    HALF,
    NUMBERS,
    are_bytes,
    cached,
    each_cell,
    loops,
    narrowed,
    result_like,
    widened,
)
from pymae.library.sampling import Sampler, at_target_size, nearest_points
from pymae.registry import decorators as register
from pymae.registry.catalogue import define
from pymae.registry.definitions import Homonym, Role

_Pair = tuple[np.ndarray, np.ndarray]
_MINIMA_KEPT = 5
_AGREEMENT_PASSES = 10


@register.filter(same_size=True)
def te_filter(
    first: np.ndarray, second: np.ndarray, dx: int = 0, dy: int = 0, *, tape: Tape
) -> np.ndarray | None:
    """The mean of `first` moved by (dx, dy) and `second` moved the opposite way; 0 where either runs out."""
    first, second = widened(first, second)
    height, width = first.shape[:2]
    sums = np.zeros(first.shape, np.float32)
    if 2 * abs(dx) < width and 2 * abs(dy) < height:

        def inner(step_x: int, step_y: int) -> tuple[slice, slice]:
            return (
                slice(abs(dy) - step_y, height - abs(dy) - step_y),
                slice(abs(dx) + step_x, width - abs(dx) + step_x),
            )

        tape.fill(sums[inner(0, 0)], np.add, first[inner(-dx, -dy)], second[inner(dx, dy)], dtype=np.float32)
    means = tape.fill(tape.result(sums.shape), np.multiply, sums, HALF)
    return tape.within_bytes(means) if are_bytes(first, second) else narrowed(means, tape)


@register.filter(same_size=True)
def rectified_difference(first: np.ndarray, second: np.ndarray, tape: Tape) -> np.ndarray | None:
    """`first` minus `second`, or 0 where that is negative. This is the paper's `minus_filter`."""
    first, second = widened(first, second)
    larger = tape.result(*_outcome(first, second))
    tape.run(np.maximum, first, second, out=larger)
    return narrowed(tape.fill(larger, np.subtract, larger, second), tape)


@register.filter(same_size=True)
def absolute_difference(first: np.ndarray, second: np.ndarray, tape: Tape) -> np.ndarray | None:
    """The size of the difference. For two grey layers, this is MAE's `minus_filter`."""
    first, second = widened(first, second)
    return _distance(first, second, tape)


def _distance(first: np.ndarray, second: np.ndarray, tape: Tape) -> np.ndarray | None:
    import cv2

    shape, dtype = _outcome(first, second)
    if (first.dtype, first.ndim) == (second.dtype, second.ndim):
        return narrowed(tape.fill(result_like(first, shape, tape), cv2.absdiff, first, second), tape)
    larger, smaller = tape.result(shape, dtype), tape.spare(shape, dtype)
    tape.run(np.maximum, first, second, out=larger)
    tape.run(np.minimum, first, second, out=smaller)
    return narrowed(tape.fill(larger, np.subtract, larger, smaller), tape)


def _outcome(first: np.ndarray, second: np.ndarray) -> tuple[tuple[int, ...], np.dtype]:
    """The shape and type of what numpy would compute from the two."""
    return np.broadcast(first, second).shape, np.result_type(first, second)


@register.filter(
    same_size=True,
    notice_in_con="in a .con file minus_filter is mae_minus_filter, the absolute_difference of two grey "
    "layers; in a .nadl file it is rectified_difference. Write one of these names to say which you mean",
)
def mae_minus_filter(first: Layer, second: Layer, *others: Layer, tape: Tape) -> None:
    """The distance between the first and second halves of the sources. For b&w, on where the first leads."""
    sources, cell_type = (first, second, *others), first.type
    if len(sources) % 2 or any(source.type != cell_type for source in sources):
        raise PymaeError("it needs an even number of sources, all of one type")
    half = len(sources) // 2
    cells = [source.cells for source in sources] if others else tape.cells_of(first, second)
    pairs = list(zip(cells[:half], cells[half:], strict=True))
    shape, dtype = first.shape, cells[0].dtype
    distance = tape.result(shape, dtype, (cell_type,))
    if cell_type is CellType.BLACK_AND_WHITE:
        leads, here = tape.fill(tape.spare(shape, bool), np.greater, *pairs[0]), tape.spare(shape, bool)
        for pair in pairs[1:]:
            tape.fill(leads, np.logical_or, leads, tape.fill(here, np.greater, *pair))
        tape.fill(distance, np.multiply, leads.view(np.uint8), np.array(ON, np.uint8))
    elif others:
        squared = energy((tape.fill(distance, np.subtract, *pair) for pair in pairs), tape.spare(shape), tape)
        tape.copy(distance, tape.fill(squared, np.sqrt, squared))
    elif dtype == np.uint8:
        each_cell(distance, loops().distance, *pairs[0], tape=tape)
    else:
        tape.fill(distance, np.abs, tape.fill(distance, np.subtract, *pairs[0]))
    tape.store(distance, cell_type)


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
def tf_tn_filter(first: np.ndarray, second: np.ndarray, tape: Tape) -> np.ndarray | None:
    """The size of the difference between `first` and the mirror image of `second`."""
    import cv2

    first, second = widened(first, second)
    return _distance(first, tape.fill(tape.spare(second.shape, second.dtype), cv2.flip, second, 1), tape)


@register.filter(same_size=True, source_types=NUMBERS, target_types=NUMBERS)
def complex_cell_filter(
    left: Layer, right: Layer, left_odd: Layer, right_odd: Layer, tape: Tape
) -> np.ndarray:
    """The energy of two binocular simple cells."""
    even, odd = (left.values, right.values), (left_odd.values, right_odd.values)
    return _binocular_energy(even, odd, tape.result(left.shape), tape)


def _binocular_energy(even: _Pair, odd: _Pair, into: np.ndarray, tape: Tape) -> np.ndarray:
    return energy([_sum(*even, tape), _sum(*odd, tape)], into, tape)


def _sum(first: np.ndarray, second: np.ndarray, tape: Tape) -> np.ndarray:
    return tape.fill(tape.spare(*_outcome(first, second)), np.add, first, second)


@register.filter(same_size=True, source_types=NUMBERS, target_types=FLOAT)
def robot_mt_cell(
    left: np.ndarray, right: np.ndarray, binocular: Layer, damping: float, tape: Tape
) -> np.ndarray:
    """The binocular energy over the two monocular ones."""
    return _energy_ratio(binocular.cells, _sum(left, right, tape), damping, tape)


def _energy_ratio(binocular: np.ndarray, monocular: np.ndarray, damping: float, tape: Tape) -> np.ndarray:
    constant = np.array(damping, np.result_type(monocular, damping))
    return quotient(binocular, _sum(monocular, constant, tape), tape)


@register.filter(source_types=FLOAT, target_types=FLOAT)
def mt_cell(
    right: Layer, right_odd: Layer, left: Layer, left_odd: Layer, damping: float, disparity: int, tape: Tape
) -> np.ndarray:
    """The same ratio from four simple cells, the left ones read `disparity` cells to the right."""
    if any(other.shape != right.shape for other in (right_odd, left, left_odd)):
        raise PymaeError("the four sources must have one size")
    shape = tape.target.shape
    x, y = cached(tape.context, nearest_points, left.shape, shape)
    shifted = Sampler(left.shape, x + disparity, y)
    lefts = [shifted.read(layer.cells, tape.spare(shape), tape) for layer in (left, left_odd)]
    rights = [at_target_size(layer.cells, tape) for layer in (right, right_odd)]
    binocular = _binocular_energy((lefts[0], rights[0]), (lefts[1], rights[1]), tape.spare(shape), tape)
    monocular = _sum(energy(lefts, tape.spare(shape), tape), energy(rights, tape.spare(shape), tape), tape)
    return _energy_ratio(binocular, monocular, damping, tape)


@register.filter(same_size=True, source_types=FLOAT, target_types=FLOAT)
def disparity_map_filter(mismatch: Layer, stage: int, disparity: int, tape: Tape) -> np.ndarray | None:
    """Remember each cell's deepest minima as `disparity` sweeps, then choose those that neighbours share."""
    state, cells, keep_minima = tape.context.state, mismatch.cells, loops().keep_minima
    staged, swept = tape.follow(2)
    tape.watch_variable(staged)

    def reset() -> None:
        state.update(
            depths=np.full((_MINIMA_KEPT, *cells.shape), np.inf, np.float32),
            disparities=np.zeros((_MINIMA_KEPT, *cells.shape), np.float32),
            last=np.full(cells.shape, np.inf, np.float32),
            last_disparity=0,
            falling=np.ones(cells.shape, bool),
        )

    def sample(shown: np.ndarray) -> None:
        now, last = int(swept.held), state["last_disparity"]
        minima = state["depths"], state["disparities"]
        keep_minima(cells, now, state["last"], last, state["falling"], *minima, shown)
        state["last_disparity"] = now

    def choose(chosen: np.ndarray) -> None:
        upward = state["disparities"][:, ::-1].copy()
        loops("sweeps").agree_with_neighbours(upward, _AGREEMENT_PASSES)
        chosen[...] = upward[0, ::-1]

    if stage == CONSTANTS["DISPARITY_MAP_FILTER_INIT"]:
        tape.run(reset)
    elif not state:
        reset()
    if stage == CONSTANTS["DISPARITY_MAP_FILTER_SAMPLE"]:
        return tape.fill(tape.result(cells.shape), sample)
    if stage == CONSTANTS["DISPARITY_MAP_FILTER_OPTIMIZE"]:
        return tape.fill(tape.result(cells.shape), choose)
    return None
