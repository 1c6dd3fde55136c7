"""What the searches share: the Hamming distances from a pattern to a block of stored rows.

`tables` is folded, and has the axes (group, row, word, lane), so a vector holds one word of `LANES` neurons
and lanes never mix. A shared table has the axes (row, word). `counts` gives each lane's number of rows.

One job is a group of neurons and a batch of samples. The whole batch visits a block of rows while that block
is in the CPU's nearest cache. Nothing here checks bounds: `HammingMemory` does.
"""

from typing import Any

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from pymae.kernels.aligned import CACHE_LINE
from pymae.kernels.compiling import inlined
from pymae.kernels.folding import Folded
from pymae.kernels.patterns import Patterns
from pymae.kernels.popcount import head_distance, prefetch_rows, rest_of_distance, whole_distance
from pymae.kernels.target import HAS_WORD_POPCOUNT
from pymae.kernels.threads import run_jobs
from pymae.kernels.vector import any_lane, load, minimum, splat, store

Integers = NDArray[np.int32]

BATCH = 256
BLOCK = 64  # A set of a block's rows is an integer with a bit for each.
FAR = 2**31 - 1
_SHORTEST_BLOCK = 8
_HEAD_WORDS_PER_BLOCK = 256
_AHEAD = 8192  # Bytes.
_WORK_PER_LOSS = 100  # Sifting that does not pay may add a hundredth to the work.


def run_search(work: Any, patterns: Patterns, tables: Folded, counts: Integers, *rest: object) -> None:
    """`work` gets the lengths of a head and a tail as tuples: a length that is part of a type is unrolled."""
    samples, groups, words, _ = patterns.shape
    heads, tails = tables
    room, head = heads.shape if heads.ndim == 2 else heads.shape[1:3]
    jobs, steps = groups * -(-samples // BATCH), patterns.size * room
    lengths = (0,) * head, (0,) * (words - head)
    run_jobs(work, patterns, heads, tails, counts, *lengths, *rest, jobs=jobs, steps=steps)


@inlined
def job_of(number: int, patterns: Any) -> tuple[int, int, int]:
    """A job's group, first sample and number of samples."""
    batch, group = divmod(number, patterns.shape[1])
    return group, batch * BATCH, min(BATCH, len(patterns) - batch * BATCH)


@inlined
def rows_per_block(heads: Any, head: Any) -> int:
    """Fewer for long patterns, so that a block still fits the nearest cache."""
    if heads.ndim == 2:
        return BLOCK
    return min(max(_SHORTEST_BLOCK, _HEAD_WORDS_PER_BLOCK // len(head)), BLOCK)


@inlined
def prefetch_share(tables: Any, group: int, row: int, sample: int) -> None:
    """Ask early for a sample's share of the rows from `row` on. A full batch's shares make up a block."""
    prefetch_rows(tables[0], group, row, sample * CACHE_LINE, (0,))
    prefetch_rows(tables[1], group, row, sample * CACHE_LINE, (0,))


@inlined
def measure(query: Any, rows: Any, bounds: Any, block: Any) -> tuple[int, Any]:
    """A set that holds all the rows that can matter, and its least distance. Its distances go in `block`.

    `rows` is the tables, a group, its first row, the number of rows, and whether they are out of the cache.
    `_is_near` reads `bounds`.
    """
    (tables, group, start, size, are_cold), near, least = rows, 0, splat(FAR)
    for row in range(size):
        # With a vector popcount, the loop is short enough for the CPU to look ahead by itself.
        if are_cold and not HAS_WORD_POPCOUNT:
            prefetch_rows(tables[0], group, start + row, _AHEAD, query[0])
            prefetch_rows(tables[1], group, start + row, _AHEAD, query[1])
        distance = whole_distance(query, tables, group, start + row)
        near, least = _note(row, distance, bounds, True, block, near, least)
    return near, least


@inlined
def sift(query: Any, rows: Any, bounds: Any, block: Any) -> tuple[int, Any, int]:
    """As `measure`, and the number of rows whose tails had to be read.

    A row is dropped if its head is past its bound in every lane. That takes no branch, which the CPU could
    not have predicted.
    """
    (tables, group, start, size, are_cold), left, least = rows, 0, splat(FAR)
    for row in range(size):
        if are_cold:
            prefetch_rows(tables[0], group, start + row, _AHEAD, query[0])
        distance = head_distance(query, tables, group, start + row)
        left, least = _note(row, distance, bounds, False, block, left, least)
        if are_cold:  # A kept row's tail, or else the first row's, since a choice needs no branch.
            prefetch_rows(tables[1], group, (start + row) * (left >> row & 1), 0, query[1])
    near = kept = 0
    while left:
        (row, left), kept = pop_row(left), kept + 1
        distance = load(block, (row,)) + rest_of_distance(query, tables, group, start + row)
        near, least = _note(row, distance, bounds, True, block, near, least)
    return near, least, kept


@inlined
def pause_after(kept: int, sifted: int, head: int, tail: int) -> int:
    """The number of blocks not to sift, after sifting kept so many rows."""
    loss = kept * (4 * tail + 6) - sifted * (3 * tail - 1)  # In vector operations.
    return loss * _WORK_PER_LOSS // (sifted * 3 * (head + tail)) if loss > 0 else 0


@inlined
def _note(row: int, distance: Any, bounds: Any, is_whole: bool, block: Any, near: int, least: Any) -> Any:
    store(block, (row,), distance)
    is_near = _is_near(row, distance, is_whole, *bounds)
    return near | is_near << row, minimum(least, distance) if is_whole else least


@inlined
def _is_near(
    row: int,
    distance: Any,
    is_whole: bool,
    nearest: Any,
    idle: Any,
    slots: Any,
    by_label: Any,
    sample: int,
    group: int,
) -> bool:
    """Whether a row is within the `nearest` so far, or its label's nearest, in a lane that is not `idle`."""
    if by_label is None:  # With whole distances, one test of the least serves for all rows.
        return is_whole or any_lane(distance <= (nearest | idle))
    return any_lane(distance <= (load(by_label, (sample, group, slots[row])) | idle))


@inlined
def pop_row(rows: int) -> tuple[int, int]:
    """The first of a set of rows, and the rest."""
    return trailing_zeros(rows), rows & (rows - 1)
