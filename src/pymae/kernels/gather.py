"""From cells to bit patterns: each class is one rule for turning what synapses read into bits.

`offsets` has the axes (neuron, synapse) and points into `cells`, which has the axes (sample, cell).
The kernels read a run of cells side by side, then compare them all in one step.
"""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pymae.kernels.batch_gather import less_than_in_batch, suits_batch
from pymae.kernels.cell_runs import HALF_BITS, SHORT_RUN, WINDOW, in_range_bits, less_bits
from pymae.kernels.compiling import kernel
from pymae.kernels.patterns import WORD_BITS, Patterns, pattern_shape
from pymae.kernels.target import HAS_BYTE_PERMUTE, LANES
from pymae.kernels.threads import run_jobs
from pymae.kernels.vector import scratch
from pymae.kernels.windows import fill_windows, find_windows

Array = NDArray[Any]

_WINDOW_VECTORS = WINDOW // 4  # Room for a window in each lane.


def checked_cells(cells: Array, needed: int, dtype: type[np.generic] | None = None) -> Array:
    if cells.ndim != 2 or cells.shape[1] < needed:
        raise ValueError(f"expected samples of at least {needed} cells, not {cells.shape}")
    if dtype and cells.dtype.type is not dtype:
        raise ValueError(f"expected {dtype.__name__} cells, not {cells.dtype}")
    return np.ascontiguousarray(cells)


class _Synapses:
    def __init__(self, offsets: Array, origins: Array | None = None) -> None:
        """With `origins`, each neuron's offsets are kept as counted from its own."""
        if offsets.min() < 0:
            raise ValueError("offsets must not be negative")
        self._shape, self._cells_needed = pattern_shape(*offsets.shape), int(offsets.max()) + 1
        # Reading offsets is much of the work, and unsigned ones need no check for counting from the end.
        offsets = offsets if origins is None else offsets - origins[:, None]
        narrow = np.promote_types(np.uint16, np.min_scalar_type(offsets.max()))
        self._offsets = np.ascontiguousarray(offsets, narrow)

    def _gather(self, work: Any, cells: Array, offsets: Array, *rest: object) -> Patterns:
        patterns = np.zeros((len(cells), *self._shape), np.uint32)
        jobs, steps = len(cells) * self._shape[0], len(cells) * offsets.size * 2
        run_jobs(work, cells, offsets.ravel(), patterns, *rest, jobs=jobs, steps=steps)
        return patterns


class InRange(_Synapses):
    """Bit i is `low[i] <= cell[i] <= high[i]`, on uint8 cells."""

    def __init__(self, offsets: Array, low: NDArray[np.uint8], high: NDArray[np.uint8]) -> None:
        super().__init__(offsets)
        self._synapses = offsets.shape[1]
        # The spare synapses that fill the last group and the last half word have an empty range.
        self._offsets = _in_half_words(self._offsets, 0)
        self._low = _in_half_words(np.broadcast_to(low, offsets.shape).astype(np.uint8), 1)
        self._high = _in_half_words(np.broadcast_to(high, offsets.shape).astype(np.uint8), 0)

    def __call__(self, cells: NDArray[np.uint8]) -> Patterns:
        cells = checked_cells(cells, self._cells_needed, np.uint8)
        return self._gather(_in_range, cells, self._offsets, self._synapses, self._low, self._high)


class _LessThan(_Synapses):
    """With `colour_weights`, cells and weights are packed colours, and their dot products are compared."""

    _chained: bool | None
    """None for no: as a type of its own, it gets a kernel of its own."""

    def __init__(self, offsets: Array, colour_weights: Array | None = None) -> None:
        synapses = offsets.shape[1]
        # Copies of the first synapse follow the last: they close the chain, and add only zeros.
        columns = np.r_[:synapses, [0] * (-synapses % WORD_BITS)].astype(np.intp)
        # A group of neurons often sees a small part of a large layer, and then 16 bits will do.
        self._origins = np.minimum.reduceat(offsets.min(axis=1), range(0, len(offsets), LANES))
        super().__init__(offsets.take(columns, axis=1), self._origins.repeat(LANES)[: len(offsets)])
        self._weights = None
        if colour_weights is not None:
            self._weights = (
                np.broadcast_to(colour_weights, offsets.shape).take(columns, 1).astype(np.int32).ravel()
            )

    def __call__(self, cells: Array) -> Patterns:
        cells = checked_cells(cells, self._cells_needed)
        if self._weights is not None:
            cells = cells.astype(np.int32, copy=False)
        starts, offsets = None, self._offsets
        if self._weights is None and suits_batch(cells, offsets):
            return less_than_in_batch(cells, offsets, self._origins, self._chained)
        if cells.dtype.type is np.uint8 and self._windows:
            starts, offsets = self._windows
            cells = np.concatenate([cells, np.zeros((len(cells), SHORT_RUN), np.uint8)], axis=1)
        return self._gather(_less_than, cells, offsets, self._origins, starts, self._weights, self._chained)

    @cached_property
    def _windows(self) -> tuple[Array, Array] | None:
        return find_windows(self._offsets) if HAS_BYTE_PERMUTE else None


class LessThanNext(_LessThan):
    """Minchinton cells: bit i is `cell[i] < cell[i + 1]`, and the last cell is compared with the first."""

    _chained = True


class LessThanFirst(_LessThan):
    """Bit i is `cell[i] < cell[0]`."""

    _chained = None


class AnyNonzero(_Synapses):
    """Whether any of a neuron's cells is not zero, with the axes (sample, neuron)."""

    def __call__(self, cells: Array) -> NDArray[np.bool_]:
        cells = checked_cells(cells, self._cells_needed)
        found = np.zeros((len(cells), len(self._offsets)), np.bool_)
        run_jobs(_any_nonzero, cells, self._offsets, found, jobs=len(cells), steps=found.size * WORD_BITS)
        return found


def _in_half_words(table: Array, spare: int) -> Array:
    """A (neuron, synapse) table, flattened from the axes (group, half word, lane, bit)."""
    neurons, synapses = table.shape
    padded = np.pad(table, ((0, -neurons % LANES), (0, -synapses % HALF_BITS)), constant_values=spare)
    return padded.reshape(len(padded) // LANES, LANES, -1, HALF_BITS).swapaxes(1, 2).ravel()


@kernel
def _in_range(
    first_job: int, stop_job: int, cells: Any, offsets: Any, patterns: Any, synapses: int, low: Any, high: Any
) -> None:
    halves = -(-synapses // HALF_BITS)
    bits = patterns.view(np.uint16)  # Each lane's low half, then its high half.
    for job in range(first_job, stop_job):
        sample, group = divmod(job, patterns.shape[1])
        for half in range(halves):
            for lane in range(LANES):
                start = ((group * halves + half) * LANES + lane) * HALF_BITS
                bits[sample, group, half // 2, 2 * lane + half % 2] = in_range_bits(
                    cells[sample], offsets, low, high, start
                )


@kernel
def _less_than(
    first_job: int,
    stop_job: int,
    cells: Any,
    offsets: Any,
    patterns: Any,
    origins: Any,
    starts: Any,
    weights: Any,
    chained: Any,
) -> None:
    """With `starts`, the offsets are places in windows."""
    words, windows = patterns.shape[2], scratch(_WINDOW_VECTORS).view(cells.dtype).reshape(-1)
    neurons = len(offsets) // (words * WORD_BITS)
    for job in range(first_job, stop_job):
        sample, group = divmod(job, patterns.shape[1])
        seen, bits = cells[sample, origins[group] :], patterns[sample, group]
        if starts is not None:
            fill_windows(seen, starts[group * LANES : (group + 1) * LANES], windows)
        for lane in range(min(LANES, neurons - group * LANES)):
            if starts is not None:
                seen = windows[lane * WINDOW :]
            first = (group * LANES + lane) * words * WORD_BITS
            for word in range(words):
                start = first + word * WORD_BITS
                other = first if chained is None or word == words - 1 else start + WORD_BITS
                bits[word, lane] = less_bits(seen, offsets, weights, start, other, chained)


@kernel
def _any_nonzero(first_sample: int, stop_sample: int, cells: Any, offsets: Any, found: Any) -> None:
    for sample in range(first_sample, stop_sample):
        for neuron in range(offsets.shape[0]):
            for synapse in range(offsets.shape[1]):
                if cells[sample, offsets[neuron, synapse]] != 0:
                    found[sample, neuron] = True
                    break
