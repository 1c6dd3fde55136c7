"""Exact search for the nearest row. `blocks.py` describes the arrays."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pymae.kernels.blocks import (
    BATCH,
    BLOCK,
    FAR,
    Integers,
    job_of,
    measure,
    pause_after,
    pop_row,
    prefetch_share,
    rows_per_block,
    run_search,
    sift,
)
from pymae.kernels.column_search import nearest_by_columns, suits_columns
from pymae.kernels.compiling import inlined, kernel
from pymae.kernels.folding import Folded
from pymae.kernels.label_search import SPARE_SLOTS, find_slots, keep_least
from pymae.kernels.patterns import Patterns
from pymae.kernels.popcount import load_query
from pymae.kernels.target import LANES
from pymae.kernels.threads import run_jobs
from pymae.kernels.ties import NO_TICKET, query_key, row_codes, row_of
from pymae.kernels.vector import any_lane, largest, load, minimum, minimum_where_equal, scratch, splat, store

_STEPS_PER_LOOK_UP = 50  # In a large memory, most miss the cache.


def nearest_rows(
    patterns: Patterns, tables: Folded, counts: Integers, *, seed: int, missing: int
) -> tuple[Integers, Integers]:
    """Rows and distances, with the axes (sample, neuron). An empty table gives -1 and `missing`."""
    if suits_columns(patterns, tables, counts):
        one_slot = np.zeros(counts.max(), np.uint8)
        return nearest_by_columns(patterns, tables, counts, one_slot, 1, seed, missing)[:2]
    samples, groups = patterns.shape[:2]
    rows, distances = _answers(samples, groups), _answers(samples, groups)
    rest = seed, missing, rows, distances, None, None
    run_search(_find_rows, patterns, tables, counts, *rest)
    return rows, distances


def nearest_by_label(
    patterns: Patterns,
    tables: Folded,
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
    if suits_columns(patterns, tables, counts, label_count):
        used = labels[: counts.max()]
        if (used == used[:, :1]).all():  # Otherwise no tile would have just one label.
            given = used[:, 0].astype(np.float64)
            slots = np.where((given >= 0) & (given < label_count), given, label_count).astype(np.intp)
            rows, distances, by_slot = nearest_by_columns(
                patterns, tables, counts, slots, label_count + 1, seed, missing
            )
            return rows, distances, by_slot[..., :label_count]
    samples, groups = patterns.shape[:2]
    rows, distances = _answers(samples, groups), _answers(samples, groups)
    by_label = np.full((samples, groups, label_count + SPARE_SLOTS, LANES), missing, np.int32)
    rest = seed, missing, rows, distances, labels, by_label
    run_search(_find_rows, patterns, tables, counts, *rest)
    by_label = by_label[:, :, :label_count]
    return rows, distances, by_label.swapaxes(2, 3).reshape(samples, groups * LANES, label_count)


def _answers(samples: int, groups: int) -> Integers:
    return np.empty((samples, groups * LANES), np.int32)


def look_up(values: NDArray[Any], rows: Integers, found: NDArray[Any]) -> None:
    """Fill `found` (sample, neuron) from `values` (row, table), wherever `rows` is not -1."""
    run_jobs(_look_up, values, rows, found, jobs=found.shape[1], steps=found.size * _STEPS_PER_LOOK_UP)


@kernel
def _look_up(first_neuron: int, stop_neuron: int, values: Any, rows: Any, found: Any) -> None:
    step = 0 if values.shape[1] == 1 else 1
    for sample in range(found.shape[0]):
        for neuron in range(first_neuron, stop_neuron):
            row = rows[sample, neuron]
            if row >= 0:
                found[sample, neuron] = values[np.uintp(row), np.uintp(neuron * step)]


@inlined
def _hide_unused(block: Any, near: int, used: Any) -> Any:
    """Put the rows past each table's end out of reach, and return the least distance left."""
    least = splat(FAR)
    while near:
        row, near = pop_row(near)
        distance = load(block, (row,)) | ((used <= row) >> 1)
        store(block, (row,), distance)
        least = minimum(least, distance)
    return least


@inlined
def _draw(block: Any, near: int, codes: Any, key: Any, distance: Any, ticket: Any) -> Any:
    """The lowest of `ticket` and the tickets of the `near` rows at `distance`."""
    while near:
        row, near = pop_row(near)
        ticket = minimum_where_equal(ticket, key * codes[row], load(block, (row,)), distance)
    return ticket


@kernel
def _find_rows(
    first_job: int,
    stop_job: int,
    patterns: Any,
    heads: Any,
    tails: Any,
    counts: Any,
    head: Any,
    tail: Any,
    seed: int,
    missing: int,
    rows: Any,
    distances: Any,
    labels: Any,
    by_label: Any,
) -> None:
    """Without `labels`, the compiler leaves out all that concerns them."""
    block, lanes = scratch(BLOCK), scratch(BLOCK)
    codes, slots = np.empty(BLOCK, np.uint32), np.empty(BLOCK, np.uint32)
    keys, nearest, tickets = scratch(BATCH), scratch(BATCH), scratch(BATCH)
    tables, step, pause = (heads, tails), rows_per_block(heads, head), 0
    for job in range(first_job, stop_job):
        group, first, samples = job_of(job, patterns)
        count = load(counts, (group * LANES,))
        for at in range(samples):
            store(keys, (at,), query_key(patterns, first + at, group, seed))
            store(nearest, (at,), splat(missing))
            store(tickets, (at,), splat(NO_TICKET))
        longest = largest(count)
        blocks = -(-longest // step)
        # Start where this group's own rows lie in a shared table, for a close bound from the outset.
        own = group * LANES // step if heads.ndim == 2 else 0
        pause = max(pause, 1)  # The first block finds a bound to sift by.
        for number in range(blocks):
            start = (own + number) % blocks * step
            size, kept = min(step, longest - start), 0
            idle, is_ragged = count <= start, any_lane(count <= start + size - 1)
            for row in range(0, size, LANES):
                store(codes, (row,), row_codes(start + row))
            if labels is not None:
                find_slots(labels, group, start, size, by_label, lanes, slots)
            for at in range(samples):
                prefetch_share(tables, group, start + size, at)
                sample, before = first + at, load(nearest, (at,))
                bounds = before, idle, slots, by_label, sample, group
                query = load_query(patterns, sample, group, head, tail)
                visited = tables, group, start, size, at == 0
                if len(tail) == 0 or pause:
                    near, least = measure(query, visited, bounds, block)
                else:
                    near, least, more = sift(query, visited, bounds, block)
                    kept += more
                if is_ragged:
                    least = _hide_unused(block, near, count - start)
                if labels is not None:
                    keep_least(block, near, lanes, slots, by_label, sample, group)
                if any_lane(least <= before):
                    least = minimum(least, before)
                    ticket = load(tickets, (at,)) | (before > least)
                    store(tickets, (at,), _draw(block, near, codes, load(keys, (at,)), least, ticket))
                    store(nearest, (at,), least)
            pause = pause - 1 if pause else pause_after(kept, samples * size, len(head), len(tail))
        for at in range(samples):
            winner = row_of(load(tickets, (at,)), load(keys, (at,)))
            store(rows, (first + at, group * LANES), winner | (count <= 0))
            store(distances, (first + at, group * LANES), load(nearest, (at,)))
