"""Minchinton cells for a batch: with `LANES` samples side by side, one load follows a synapse in them all."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from pymae.kernels.aligned import aligned_empty
from pymae.kernels.cell_runs import emit_less
from pymae.kernels.compiling import kernel
from pymae.kernels.patterns import WORD_BITS, Patterns, pattern_shape
from pymae.kernels.target import LANES
from pymae.kernels.threads import run_jobs
from pymae.kernels.transposing import split_lanes, transpose_words
from pymae.kernels.vector import VECTOR, WORD, emit_address, load, scratch, store, vector

_FEWEST_SYNAPSES_PER_CELL = 4  # With fewer, laying the samples side by side costs more than it saves.


def suits_batch(cells: NDArray[Any], offsets: NDArray[Any]) -> bool:
    lanes_used = min(len(cells) / LANES, 1)
    return lanes_used >= 0.5 and lanes_used * offsets.size >= _FEWEST_SYNAPSES_PER_CELL * cells.shape[1]


def less_than_in_batch(
    cells: NDArray[Any], offsets: NDArray[Any], origins: NDArray[Any], chained: bool | None
) -> Patterns:
    """The arguments are those of `gather._less_than`."""
    blocks = -(-len(cells) // LANES)
    patterns = aligned_empty((len(cells), *pattern_shape(*offsets.shape)), np.uint32)
    together = aligned_empty((blocks, cells.shape[1] + 4 * LANES, LANES), cells.dtype)
    run_jobs(_lay_together, cells, together, jobs=blocks, steps=2 * together.size)
    jobs, steps = blocks * patterns.shape[1], blocks * offsets.size * 8
    run_jobs(_less_than, together, offsets, patterns, origins, chained, jobs=jobs, steps=steps)
    return patterns


@intrinsic
def _less_words(
    typing: Any, cells: Any, offsets: Any, neuron: Any, start: Any, other: Any, chained: Any
) -> Any:
    """As `less_bits` for each sample of `cells` (cell, sample). `offsets` has the axes (neuron, synapse)."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        run = ir.VectorType(context.get_data_type(cells.dtype), LANES)
        runs = builder.bitcast(emit_address(context, builder, cells, arguments[0], []), run.as_pointer())

        def read(synapse: Any) -> Any:
            offset = emit_address(context, builder, offsets, arguments[1], [arguments[2], synapse])
            cell = builder.zext(builder.load(offset), synapse.type)
            return builder.load(builder.gep(runs, [cell]), align=1)

        words, other = VECTOR(None), read(arguments[4])
        for bit in reversed(range(WORD_BITS)):
            own = read(builder.add(arguments[3], arguments[3].type(bit)))
            is_less = emit_less(builder, cells.dtype, own, other)
            words = builder.select(is_less, builder.or_(words, VECTOR(WORD(1 << bit))), words)
            other = other if chained == types.none else own
        return words

    return vector(cells, offsets, types.intp, types.intp, types.intp, chained), emit


@kernel
def _lay_together(first_block: int, stop_block: int, cells: Any, together: Any) -> None:
    """Copies of the last sample fill the last block. `together` needs room for a vector more of cells."""
    square, step = scratch(LANES), 4 * LANES // cells.itemsize
    for block in range(first_block, stop_block):
        for cell in range(0, cells.shape[1], step):
            for lane in range(LANES):
                sample = min(block * LANES + lane, len(cells) - 1)
                if cell + step <= cells.shape[1]:
                    store(square, (lane,), load(cells, (sample, cell)))
                else:
                    for last in range(cell, cells.shape[1]):
                        square.view(cells.dtype)[lane, last - cell] = cells[sample, last]
            transpose_words(square)
            for word in range(LANES):
                store(
                    together, (block, cell + word * step // LANES), split_lanes(load(square, (word,)), cells)
                )


@kernel
def _less_than(
    first_job: int, stop_job: int, together: Any, offsets: Any, patterns: Any, origins: Any, chained: Any
) -> None:
    words, square = patterns.shape[2], scratch(LANES)
    for job in range(first_job, stop_job):
        block, group = divmod(job, patterns.shape[1])
        seen, neurons = together[block, origins[group] :], min(LANES, len(offsets) - group * LANES)
        for word in range(words):
            start = word * WORD_BITS
            other = 0 if chained is None or word == words - 1 else start + WORD_BITS
            for lane in range(neurons):
                in_each_sample = _less_words(seen, offsets, group * LANES + lane, start, other, chained)
                store(square, (lane,), in_each_sample)
            square[neurons:] = 0
            transpose_words(square)
            for sample in range(min(LANES, len(patterns) - block * LANES)):
                store(patterns, (block * LANES + sample, group, word), load(square, (sample,)))
