"""Exact search for the nearest row. `blocks.py` describes the arrays."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pymae.kernels.blocks import BATCH, BLOCK, FAR, Integers, job_of, measure, run_search
from pymae.kernels.compiling import inlined, kernel
from pymae.kernels.label_search import copy_labels, group_by_label, keep_least
from pymae.kernels.patterns import Patterns, Words
from pymae.kernels.target import LANES
from pymae.kernels.ties import query_key, row_codes, row_of
from pymae.kernels.vector import any_lane, largest, load, minimum, splat, store

_NO_TICKET = 2**32 - 1


def nearest_rows(
    patterns: Patterns, tables: Words, counts: Integers, *, seed: int, missing: int
) -> tuple[Integers, Integers]:
    """Rows and distances, with the axes (sample, neuron). An empty table gives -1 and `missing`."""
    samples, groups = patterns.shape[:2]
    rows, distances = np.empty((2, samples, groups * LANES), np.int32)
    run_search(_find_rows, patterns, tables, counts, seed, missing, rows, distances, None, None)
    return rows, distances


def nearest_by_label(
    patterns: Patterns,
    tables: Words,
    counts: Integers,
    labels: NDArray[Any],
    *,
    label_count: int,
    seed: int,
    missing: int,
) -> tuple[Integers, Integers, Integers]:
    """As `nearest_rows`, and from the same pass each label's least distance (sample, neuron, label).

    `labels` has the axes (row, table).
    """
    samples, groups = patterns.shape[:2]
    rows, distances = np.empty((2, samples, groups * LANES), np.int32)
    by_label = np.full((samples, groups, label_count, LANES), missing, np.int32)
    run_search(_find_rows, patterns, tables, counts, seed, missing, rows, distances, labels, by_label)
    return rows, distances, by_label.swapaxes(2, 3).reshape(samples, groups * LANES, label_count)


@kernel
def look_up(values: Any, rows: Any, found: Any) -> None:
    """Fill `found` (sample, neuron) from `values` (row, table), wherever `rows` is not -1."""
    for sample in range(found.shape[0]):
        for neuron in range(found.shape[1]):
            row, table = rows[sample, neuron], min(neuron, values.shape[1] - 1)
            if row >= 0:
                found[sample, neuron] = values[np.uint32(row), np.uint32(table)]


@inlined
def _hide_unused(block: Any, size: int, used: Any) -> Any:
    """Put the rows past each table's end out of reach, and return the least distance left."""
    least = splat(FAR)
    for row in range(size):
        distance = load(block, (row * LANES,)) | ((used <= row) >> 1)
        store(block, (row * LANES,), distance)
        least = minimum(least, distance)
    return least


@inlined
def _draw(block: Any, size: int, codes: Any, key: Any, distance: Any, ticket: Any) -> Any:
    """The lowest of `ticket` and the tickets of the block's rows at `distance`."""
    for row in range(size):
        # All ones for a row that is further. LLVM would turn a comparison into a blend, which is slower.
        further = splat(0) - ((distance - load(block, (row * LANES,))) >> 31)
        ticket = minimum(ticket, (key * codes[row]) | further)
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
    labels: Any,
    by_label: Any,
) -> None:
    """Without `labels`, the compiler leaves out all that concerns them."""
    if labels is not None:
        label_count, lanes = by_label.shape[2], np.empty((BLOCK, LANES), np.int32)
        present, sizes = np.empty(label_count, np.uint32), np.empty(label_count, np.uint32)
        members = np.empty((label_count, BLOCK), np.uint32)
    block, codes = np.empty(BLOCK * LANES, np.uint32), np.empty(BLOCK, np.uint32)
    keys = np.empty((BATCH, LANES), np.uint32)
    nearest, tickets = np.empty((BATCH, LANES), np.uint32), np.empty((BATCH, LANES), np.uint32)
    for job in range(first_job, stop_job):
        group, first, samples = job_of(job, patterns)
        count = load(counts, (group * LANES,))
        for sample in range(samples):
            store(keys, (sample,), query_key(patterns, first + sample, group, seed))
            store(nearest, (sample,), splat(missing))
            store(tickets, (sample,), splat(_NO_TICKET))
        longest = largest(count)
        for start in range(0, longest, BLOCK):
            size = min(BLOCK, longest - start)
            for row in range(0, size, LANES):
                store(codes, (row,), row_codes(start + row))
            if labels is not None:
                copy_labels(labels, counts, group, start, label_count, lanes[:size])
                found = group_by_label(lanes[:size], present, sizes, members)
            for sample in range(samples):
                least = measure(patterns, first + sample, group, tables, start, size, first_run, block)
                if labels is not None:
                    keep_least(block, lanes, present, found, sizes, members, by_label[first + sample, group])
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
