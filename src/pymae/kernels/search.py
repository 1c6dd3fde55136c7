"""Exact search for the stored rows nearest to a pattern, by Hamming distance.

`tables` has the axes (group, row, word, lane), so a vector holds one word of `LANES` neurons and lanes never
mix. A table that all neurons share has the axes (row, word). `counts` gives each lane's number of rows.

One job is a group of neurons and a batch of samples. The whole batch visits a block of rows while that block
is in the CPU's nearest cache. Nothing here checks bounds: `HammingMemory` does.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pymae.kernels.compiling import inlined, kernel
from pymae.kernels.patterns import Patterns, Words
from pymae.kernels.popcount import LONGEST_RUN, differing_bits, load_run
from pymae.kernels.target import LANES
from pymae.kernels.threads import run_jobs
from pymae.kernels.ties import query_key, row_codes, row_of
from pymae.kernels.vector import any_lane, largest, load, minimum, splat, store

Integers = NDArray[np.int32]

_BATCH = 256
_BLOCK = 64
_FULL_RUN = (0,) * LONGEST_RUN
_FAR = 2**31 - 1
_NO_TICKET = 2**32 - 1


def nearest_rows(
    patterns: Patterns, tables: Words, counts: Integers, *, seed: int, missing: int
) -> tuple[Integers, Integers]:
    """Rows and distances, with the axes (sample, neuron). An empty table gives -1 and `missing`."""
    samples, groups = patterns.shape[:2]
    rows, distances = np.empty((2, samples, groups * LANES), np.int32)
    _run(_find_rows, patterns, tables, counts, seed, missing, rows, distances)
    return rows, distances


def nearest_by_label(
    patterns: Patterns,
    tables: Words,
    counts: Integers,
    labels: NDArray[Any],
    *,
    label_count: int,
    missing: int,
) -> Integers:
    """Distances with the axes (sample, neuron, label). `labels` has the axes (row, table)."""
    samples, groups = patterns.shape[:2]
    distances = np.full((samples, groups, label_count, LANES), missing, np.int32)
    _run(_find_labels, patterns, tables, counts, labels, distances)
    return distances.swapaxes(2, 3).reshape(samples, groups * LANES, label_count)


def _run(work: Any, patterns: Patterns, tables: Words, counts: Integers, *rest: object) -> None:
    samples, groups, words, _ = patterns.shape
    # A tuple's length is part of its type, so the first run of words is unrolled whatever its length.
    first_run = _FULL_RUN[: (words - 1) % LONGEST_RUN + 1]
    jobs, steps = groups * -(-samples // _BATCH), patterns.size * int(counts.max())
    run_jobs(work, patterns, tables, counts, first_run, *rest, jobs=jobs, steps=steps)


@inlined
def _job(number: int, patterns: Any) -> tuple[int, int, int]:
    """A job's group, first sample and number of samples."""
    batch, group = divmod(number, patterns.shape[1])
    return group, batch * _BATCH, min(_BATCH, len(patterns) - batch * _BATCH)


@inlined
def _measure(
    patterns: Any, sample: int, group: int, tables: Any, start: int, size: int, first_run: Any, block: Any
) -> Any:
    """Fill `block` with the distances to `size` rows from `start` on, and return the least."""
    least = splat(_FAR)
    query = load_run(patterns, sample, group, 0, first_run)
    for row in range(size):
        distance = differing_bits(query, tables, group, start + row, 0)
        store(block, (row * LANES,), distance)
        least = minimum(least, distance)
    for word in range(len(first_run), patterns.shape[2], LONGEST_RUN):
        least = splat(_FAR)
        more = load_run(patterns, sample, group, word, _FULL_RUN)
        for row in range(size):
            distance = load(block, (row * LANES,)) + differing_bits(more, tables, group, start + row, word)
            store(block, (row * LANES,), distance)
            least = minimum(least, distance)
    return least


@inlined
def _hide_unused(block: Any, size: int, used: Any) -> Any:
    """Put the rows past each table's end out of reach, and return the least distance left."""
    least = splat(_FAR)
    for row in range(size):
        distance = load(block, (row * LANES,)) | ((used <= row) >> 1)
        store(block, (row * LANES,), distance)
        least = minimum(least, distance)
    return least


@inlined
def _draw(block: Any, size: int, codes: Any, key: Any, distance: Any, ticket: Any) -> Any:
    """The lowest of `ticket` and the tickets of the block's rows at `distance`."""
    for row in range(size):
        ticket = minimum(ticket, (key * codes[row]) | (load(block, (row * LANES,)) > distance))
    return ticket


@kernel
def _find_rows(
    first_job: int,
    stop_job: int,
    patterns: Any,
    tables: Any,
    counts: Any,
    first_run: Any,
    seed: int,
    missing: int,
    rows: Any,
    distances: Any,
) -> None:
    block, codes = np.empty(_BLOCK * LANES, np.uint32), np.empty(_BLOCK, np.uint32)
    keys = np.empty((_BATCH, LANES), np.uint32)
    nearest, tickets = np.empty((_BATCH, LANES), np.uint32), np.empty((_BATCH, LANES), np.uint32)
    for job in range(first_job, stop_job):
        group, first, samples = _job(job, patterns)
        count = load(counts, (group * LANES,))
        for sample in range(samples):
            store(keys, (sample,), query_key(patterns, first + sample, group, seed))
            store(nearest, (sample,), splat(missing))
            store(tickets, (sample,), splat(_NO_TICKET))
        longest = largest(count)
        for start in range(0, longest, _BLOCK):
            size = min(_BLOCK, longest - start)
            for row in range(0, size, LANES):
                store(codes, (row,), row_codes(start + row))
            for sample in range(samples):
                least = _measure(patterns, first + sample, group, tables, start, size, first_run, block)
                if any_lane(count <= start + size - 1):
                    least = _hide_unused(block, size, count - start)
                before = load(nearest, (sample,))
                if any_lane(least <= before):
                    least = minimum(least, before)
                    ticket = load(tickets, (sample,)) | (before > least)
                    store(tickets, (sample,), _draw(block, size, codes, load(keys, (sample,)), least, ticket))
                    store(nearest, (sample,), least)
        for sample in range(samples):
            winner = row_of(load(tickets, (sample,)), load(keys, (sample,)))
            store(rows, (first + sample, group * LANES), winner | (count <= 0))
            store(distances, (first + sample, group * LANES), load(nearest, (sample,)))


@inlined
def _list_labels(
    labels: Any, counts: Any, group: int, start: int, size: int, label_count: int, lanes: Any, pairs: Any
) -> int:
    """Copy a block's labels to `lanes`, list its (row, label) pairs and return how many there are.

    Neighbours mostly agree on a row's label, so a row mostly makes one pair.
    """
    listed = 0
    for row in range(size):
        previous = -1
        for lane in range(LANES):
            neuron, label = group * LANES + lane, -1
            if start + row < counts[neuron]:
                value = labels[start + row, min(neuron, labels.shape[1] - 1)]
                if 0 <= value < label_count:
                    label = int(value)
            lanes[row, lane] = label
            if label >= 0 and label != previous:
                pairs[listed, 0], pairs[listed, 1] = row, label
                listed, previous = listed + 1, label
    return listed


@kernel
def _find_labels(
    first_job: int,
    stop_job: int,
    patterns: Any,
    tables: Any,
    counts: Any,
    first_run: Any,
    labels: Any,
    distances: Any,
) -> None:
    block = np.empty(_BLOCK * LANES, np.uint32)
    lanes, pairs = np.empty((_BLOCK, LANES), np.int32), np.empty((_BLOCK * LANES, 2), np.int32)
    for job in range(first_job, stop_job):
        group, first, samples = _job(job, patterns)
        longest = largest(load(counts, (group * LANES,)))
        for start in range(0, longest, _BLOCK):
            size = min(_BLOCK, longest - start)
            listed = _list_labels(labels, counts, group, start, size, distances.shape[2], lanes, pairs)
            for sample in range(first, first + samples):
                _measure(patterns, sample, group, tables, start, size, first_run, block)
                for pair in range(listed):
                    row, label = pairs[pair, 0], pairs[pair, 1]
                    distance = load(block, (row * LANES,)) | (load(lanes, (row,)) != label)
                    at = sample, group, label
                    store(distances, at, minimum(load(distances, at), distance))
