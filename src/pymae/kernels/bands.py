"""The default neuron's usual rule, turned inside out: each cell lists the synapses that it turns on.

A synapse that accepts one band of eight is off seven times in eight, so this visits far fewer than a gather.
"""

from typing import Any

import numpy as np

from pymae.kernels.cell_runs import SHORT_RUN, copy_short_run
from pymae.kernels.compiling import inlined, kernel
from pymae.kernels.gather import Array, InRange, checked_cells
from pymae.kernels.patterns import WORD_BITS, Patterns, pattern_shape
from pymae.kernels.target import LANES
from pymae.kernels.threads import run_jobs
from pymae.kernels.vector import prefetch

_BAND_BITS = 5
_BANDS = 256 >> _BAND_BITS
_FEWEST_SYNAPSES_PER_CELL = 8  # With fewer, visiting every cell costs more than it saves.
_MOST_SYNAPSES = 2**21  # With more, the patterns outgrow the CPU's caches, and one sample needs threads.
_CELLS_AT_ONCE = 256
_AHEAD = 64  # Words.


def fastest_in_range(offsets: Array, low: Array, high: Array) -> "InRange | InBand":
    """`InRange`, or its twin where that is faster."""
    suits = _FEWEST_SYNAPSES_PER_CELL * int(offsets.max()) <= offsets.size <= _MOST_SYNAPSES
    is_band = (low % 2**_BAND_BITS == 0) & (high == low | 2**_BAND_BITS - 1)
    return (InBand if suits and (is_band | (low > high)).all() else InRange)(offsets, low, high)


class InBand:
    """As `InRange`, where each range is empty or one of the eight bands of 32 levels."""

    def __init__(self, offsets: Array, low: Array, high: Array) -> None:
        self._shape, self._cells_needed = pattern_shape(*offsets.shape), int(offsets.max()) + 1
        neuron, synapse = np.ogrid[: offsets.shape[0], : offsets.shape[1]]
        word = (neuron // LANES * self._shape[1] + synapse // WORD_BITS) * LANES + neuron % LANES
        # Band first: neighbouring cells tend to share one, and then their lists lie together.
        lists = (low >> _BAND_BITS).astype(np.int64) * self._cells_needed + offsets
        entries = np.sort((lists << 32 | word * WORD_BITS + synapse % WORD_BITS)[low <= high])
        self._bits = np.pad(entries.astype(np.uint32), (0, SHORT_RUN))
        lengths = np.bincount(entries >> 32, minlength=_BANDS * self._cells_needed)
        self._starts = np.r_[0, lengths.cumsum()].astype(np.uint32)

    def __call__(self, cells: Array) -> Patterns:
        cells = checked_cells(cells, self._cells_needed, np.uint8)
        patterns = np.zeros((len(cells), *self._shape), np.uint32)
        words, steps = patterns.reshape(len(cells), -1), len(cells) * len(self._bits)
        run_jobs(_turn_on, cells, self._starts, self._bits, words, jobs=len(cells), steps=steps)
        return patterns


@inlined
def _set_bits(bits: Any, start: int, stop: int, words: Any, sample: int) -> None:
    for at in range(np.uintp(start), np.uintp(stop)):
        words[np.uintp(sample), np.uintp(bits[at] // WORD_BITS)] |= 1 << bits[at] % WORD_BITS


@kernel
def _turn_on(first_sample: int, stop_sample: int, cells: Any, starts: Any, bits: Any, words: Any) -> None:
    """A loop over each short list would end unpredictably, so they join a queue, each in one step.

    Indices are unsigned, which spares the check for counting from the end.
    """
    queue, cell_count = np.empty(_CELLS_AT_ONCE * SHORT_RUN, np.uint32), len(starts) // _BANDS
    for sample in range(first_sample, stop_sample):
        levels = cells[sample]
        for first in range(0, cell_count, _CELLS_AT_ONCE):
            queued = 0
            for cell in range(np.uintp(first), np.uintp(min(first + _CELLS_AT_ONCE, cell_count))):
                chosen = np.uintp(levels[cell] >> _BAND_BITS) * np.uintp(cell_count) + cell
                start, stop = np.intp(starts[chosen]), np.intp(starts[chosen + np.uintp(1)])
                # The CPU cannot follow sixteen streams by itself.
                prefetch(starts, (np.intp(chosen) + _AHEAD,))
                prefetch(bits, (start + _AHEAD,))
                if stop - start > SHORT_RUN:
                    _set_bits(bits, start, stop, words, sample)
                else:
                    copy_short_run(bits, start, queue, queued)
                    queued += int(stop - start)
            _set_bits(queue, 0, queued, words, sample)
