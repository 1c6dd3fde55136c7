"""What the searches share: the Hamming distances from a pattern to a block of stored rows.

`tables` has the axes (group, row, word, lane), so a vector holds one word of `LANES` neurons and lanes never
mix. A shared table has the axes (row, word). `counts` gives each lane's number of rows.

One job is a group of neurons and a batch of samples. The whole batch visits a block of rows while that block
is in the CPU's nearest cache. Nothing here checks bounds: `HammingMemory` does.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pymae.kernels.compiling import inlined
from pymae.kernels.patterns import Patterns, Words
from pymae.kernels.popcount import LONGEST_RUN, differing_bits, load_run
from pymae.kernels.target import LANES
from pymae.kernels.threads import run_jobs
from pymae.kernels.vector import load, minimum, splat, store

Integers = NDArray[np.int32]

BATCH = 256
BLOCK = 64
_FULL_RUN = (0,) * LONGEST_RUN
FAR = 2**31 - 1


def run_search(work: Any, patterns: Patterns, tables: Words, counts: Integers, *rest: object) -> None:
    samples, groups, words, _ = patterns.shape
    # A tuple's length is part of its type, so the first run of words is unrolled whatever its length.
    first_run = _FULL_RUN[: (words - 1) % LONGEST_RUN + 1]
    room = len(tables) if tables.ndim == 2 else tables.shape[1]
    jobs, steps = groups * -(-samples // BATCH), patterns.size * room
    run_jobs(work, patterns, tables, counts, first_run, *rest, jobs=jobs, steps=steps)


@inlined
def job_of(number: int, patterns: Any) -> tuple[int, int, int]:
    """A job's group, first sample and number of samples."""
    batch, group = divmod(number, patterns.shape[1])
    return group, batch * BATCH, min(BATCH, len(patterns) - batch * BATCH)


@inlined
def measure(
    patterns: Any, sample: int, group: int, tables: Any, start: int, size: int, first_run: Any, block: Any
) -> Any:
    """Fill `block` with the distances to `size` rows from `start` on, and return the least."""
    least = splat(FAR)
    query = load_run(patterns, sample, group, 0, first_run)
    for row in range(size):
        distance = differing_bits(query, tables, group, start + row, 0)
        store(block, (row * LANES,), distance)
        least = minimum(least, distance)
    for word in range(len(first_run), patterns.shape[2], LONGEST_RUN):
        least = splat(FAR)
        more = load_run(patterns, sample, group, word, _FULL_RUN)
        for row in range(size):
            distance = load(block, (row * LANES,)) + differing_bits(more, tables, group, start + row, word)
            store(block, (row * LANES,), distance)
            least = minimum(least, distance)
    return least
