"""Control strategies. The paper's are votes between a leftward and a rightward pool of binary neurons."""

import statistics

import numpy as np

from pymae.engine.cells import ON
from pymae.engine.context import Context, Status
from pymae.engine.layers import Input, Layer
from pymae.registry import decorators as register

DEFAULT_SCRIPT = "vergence.cdl"
_PAPER_NEURONS_PER_PIXEL = 40
_MOVING = Status.FORWARD, Status.RUN

Pools = tuple[np.ndarray, np.ndarray]


def _teach_reset_y(move: float, control: Layer, full_move: float = 0, *, context: Context) -> None:
    _paint(_halves(control), move, full_move, context)


def _teach_set2layers(
    move: float, leftward: Layer, rightward: Layer, full_move: float = 0, *, context: Context
) -> None:
    _paint((leftward.cells, rightward.cells), move, full_move, context)


@register.controller(script=DEFAULT_SCRIPT, teach=_teach_reset_y)
def reset_y(control: Layer, full_move: float = 0, *, context: Context) -> None:
    """Move by the active neurons on the layer's right half less those on its left half.

    A half that is wholly on means `full_move` pixels; with none given, 40 neurons mean one pixel.
    """
    _steer(_halves(control), full_move, context)


@register.controller(script=DEFAULT_SCRIPT, teach=_teach_set2layers)
def set2layers(leftward: Layer, rightward: Layer, full_move: float = 0, *, context: Context) -> None:
    """As `reset_y`, with a whole layer for each direction."""
    _steer((leftward.cells, rightward.cells), full_move, context)


register.controller(reset_y, name="input_controller_left", script=DEFAULT_SCRIPT, teach=_teach_reset_y)


def _teach_median_move(move: float, moves: Layer, context: Context) -> None:
    moves.paint(move)


@register.controller(script=DEFAULT_SCRIPT, teach=_teach_median_move)
def median_move(moves: Layer, context: Context) -> None:
    """Each neuron answers with a move in pixels. Make the median one.

    The fovea may leave the image by up to its width, to follow a point that only the other eye sees.
    """
    if context.status in _MOVING:
        eye = context.input
        turn(eye, statistics.median(moves.cells.ravel().tolist()), beyond=eye.image.shape[1])


def turn(eye: Input, pixels: float, beyond: float = 0) -> None:
    """Move a fovea sideways, to at most `beyond` pixels outside the image. Fractions are kept."""
    x, y = eye.upward_gaze
    eye.upward_gaze = min(max(x + pixels, -beyond), eye.image.shape[1] - 1 + beyond), y


def _halves(control: Layer) -> Pools:
    half = control.spec.width // 2
    return control.cells[:, :half], control.cells[:, control.spec.width - half :]


def _steer(pools: Pools, full_move: float, context: Context) -> None:
    if context.status in _MOVING:
        turn(context.input, _votes(pools) / _neurons_per_pixel(pools, full_move))


def _votes(pools: Pools) -> int:
    return int(np.count_nonzero(pools[1]) - np.count_nonzero(pools[0]))


def _neurons_per_pixel(pools: Pools, full_move: float) -> float:
    return max(1, pools[1].size) / full_move if full_move else _PAPER_NEURONS_PER_PIXEL


def _paint(pools: Pools, move: float, full_move: float, context: Context) -> None:
    wanted = round(move * _neurons_per_pixel(pools, full_move))
    if full_move:
        _paint_afresh(pools, wanted)
    else:
        _amend(pools, wanted - _votes(pools), context.network.random)


def _paint_afresh(pools: Pools, wanted: int) -> None:
    """Fill one pool like a thermometer, so that each neuron learns whether the move passes its own mark."""
    for pool, count in zip(pools, (-wanted, wanted), strict=True):
        pool[...] = (np.arange(pool.size) < count).reshape(pool.shape) * ON


def _amend(pools: Pools, change: int, random: np.random.Generator) -> None:
    """The paper's way: flip random neurons of the recalled answer, off on one side and on on the other."""
    losing, gaining = pools if change > 0 else pools[::-1]
    can_stop, can_start = np.flatnonzero(losing), np.flatnonzero(gaining == 0)
    stopping = min(len(can_stop), max(abs(change) // 2, abs(change) - len(can_start)))
    losing.flat[random.permutation(can_stop)[:stopping]] = 0
    gaining.flat[random.permutation(can_start)[: abs(change) - stopping]] = ON
