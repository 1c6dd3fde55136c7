"""What this CPU can do at best: read a memory of some size, and count the bits in which patterns differ."""

from collections.abc import Callable
from typing import Any

import numpy as np
from timing import take_turns

from pymae.kernels.aligned import aligned_zeros
from pymae.kernels.compiling import kernel
from pymae.kernels.popcount import load_query, whole_distance
from pymae.kernels.target import LANES
from pymae.kernels.threads import run_jobs
from pymae.kernels.vector import largest, load, splat

_WORDS = (0,) * 8
_ROWS, _REPEATS = 48, 20_000  # The rows fit the nearest cache.


def seconds_to_read(size: int) -> float:
    """For `size` bytes, from whichever cache holds that many."""
    return take_turns(10, reading(size))[0]


def reading(size: int) -> Callable[[int], None]:
    """One pass over `size` bytes, shared among pymae's threads."""
    words = _aligned_ones(size // (4 * LANES), LANES)
    return lambda _round: run_jobs(_read, words, jobs=len(words), steps=words.size)


def seconds_to_count(bits: int) -> float:
    """For an exclusive or, a count and a sum over this many pairs of bits, with nothing else to do."""
    table = _aligned_ones(1, _ROWS, len(_WORDS), LANES)
    return take_turns(10, lambda _: _count(table))[0] * bits / (table.nbytes * 8 * _REPEATS)


def _aligned_ones(*shape: int) -> np.ndarray:
    words = aligned_zeros(shape, np.uint32)
    words += 1  # Untouched pages would all be one page.
    return words


@kernel
def _read(first: int, stop: int, words: Any) -> int:
    total = splat(0)
    for row in range(first, stop):
        total = total ^ load(words, (row,))
    return largest(total)


@kernel
def _count(table: Any) -> int:
    total = splat(0)
    for repeat in range(_REPEATS):
        query = load_query(table, 0, repeat % _ROWS, _WORDS, ())
        for row in range(table.shape[1]):
            total = total + whole_distance(query, (table, table), 0, row)  # With no tail, nothing is folded.
    return largest(total)
