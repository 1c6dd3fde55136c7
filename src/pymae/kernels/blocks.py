"""What the searches share: the Hamming distances from a pattern to a block of stored rows.

`tables` has the axes (group, row, word, lane), so a vector holds one word of `LANES` neurons and lanes never
mix. A shared table has the axes (row, word). `counts` gives each lane's number of rows.

One job is a group of neurons and a batch of samples. The whole batch visits a block of rows while that block
is in the CPU's nearest cache. Nothing here checks bounds: `HammingMemory` does.
"""

import functools
from typing import Any

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from pymae.kernels.compiling import inlined
from pymae.kernels.patterns import Patterns, Words
from pymae.kernels.popcount import LONGEST_RUN, differing_bits, load_run
from pymae.kernels.threads import run_jobs
from pymae.kernels.vector import any_lane, load, minimum, splat, store

Integers = NDArray[np.int32]

BATCH = 256
BLOCK = 64  # A set of a block's rows is an integer with a bit for each.
FAR = 2**31 - 1
_SHORTEST_BLOCK = 16
_SHORT_PATTERN = 4  # Words.


def run_search(
    work: Any, patterns: Patterns, tables: Words, counts: Integers, *rest: object, loose_bounds: bool
) -> None:
    samples, groups, words, _ = patterns.shape
    room = len(tables) if tables.ndim == 2 else tables.shape[1]
    jobs, steps = groups * -(-samples // BATCH), patterns.size * room
    run_jobs(work, patterns, tables, counts, *_runs(words, loose_bounds), *rest, jobs=jobs, steps=steps)


@functools.cache
def _runs(words: int, loose_bounds: bool) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """The first run of words and each later one, as tuples: a length that is part of a type is unrolled.

    On real patterns, most rows are past a close bound by half their words, and past a loose one by 3/4.
    """
    if words <= _SHORT_PATTERN:
        return (0,) * words, (0,)
    later = min(words // (4 if loose_bounds else 2), LONGEST_RUN)
    first = next(length for length in range(words - later, 0, -later) if length <= LONGEST_RUN)
    return (0,) * first, (0,) * later


@inlined
def job_of(number: int, patterns: Any) -> tuple[int, int, int]:
    """A job's group, first sample and number of samples."""
    batch, group = divmod(number, patterns.shape[1])
    return group, batch * BATCH, min(BATCH, len(patterns) - batch * BATCH)


@inlined
def rows_per_block(tables: Any) -> int:
    """Fewer for long patterns, so that a block still fits the nearest cache."""
    if tables.ndim == 2:
        return BLOCK
    return min(max(_SHORTEST_BLOCK, BLOCK * LONGEST_RUN // tables.shape[-2]), BLOCK)


@inlined
def sift(
    patterns: Any,
    sample: int,
    group: int,
    tables: Any,
    start: int,
    size: int,
    first_run: Any,
    later_run: Any,
    bounds: Any,
    block: Any,
) -> tuple[int, Any]:
    """Of the `size` rows from `start` on, a set that holds all that can matter, and its least distance.

    Its distances are left in `block`. A row is dropped after any run of words that takes it past its bound
    in every lane. That takes no branch, which the CPU could not have predicted. `_is_near` reads `bounds`.
    """
    words, near, least = patterns.shape[2], 0, splat(FAR)
    query, is_last = load_run(patterns, sample, group, 0, first_run), words == len(first_run)
    for row in range(size):
        distance = differing_bits(query, tables, group, start + row, 0)
        near, least = _note(row, distance, bounds, is_last, block, near, least)
    for word in range(len(first_run), words, len(later_run)):
        more, is_last = load_run(patterns, sample, group, word, later_run), words == word + len(later_run)
        left, near = near, 0
        while left:
            row, left = pop_row(left)
            distance = load(block, (row,)) + differing_bits(more, tables, group, start + row, word)
            near, least = _note(row, distance, bounds, is_last, block, near, least)
    return near, least


@inlined
def _note(row: int, distance: Any, bounds: Any, is_last: bool, block: Any, near: int, least: Any) -> Any:
    store(block, (row,), distance)
    is_near = _is_near(row, distance, is_last, *bounds)
    return near | is_near << row, minimum(least, distance) if is_last else least


@inlined
def _is_near(
    row: int,
    distance: Any,
    is_last: bool,
    nearest: Any,
    idle: Any,
    slots: Any,
    by_label: Any,
    sample: int,
    group: int,
) -> bool:
    """Whether a row is within the `nearest` so far, or its label's nearest, in a lane that is not `idle`."""
    if by_label is None:  # After the last run, one test of the least distance serves for all rows.
        return is_last or any_lane(distance <= (nearest | idle))
    return any_lane(distance <= (load(by_label, (sample, group, slots[row])) | idle))


@inlined
def pop_row(rows: int) -> tuple[int, int]:
    """The first of a set of rows, and the rest."""
    return trailing_zeros(rows), rows & (rows - 1)
