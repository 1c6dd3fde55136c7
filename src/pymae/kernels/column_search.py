"""The search for many queries in a long table, by synapse rather than by row. Its answers are the same.

Count every pattern's bits as differences from the table's usual pattern. Then a distance is the query's ones,
plus the row's, less twice those that they share. So a query need only add up the columns of its own ones,
which on real images are few, and one addition serves a whole tile of rows. Tiles are made afresh at each
search, so they take no lasting memory. A row's score is twice the shared ones less its own, plus a constant.
"""

from typing import Any

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from pymae.kernels.aligned import aligned_zeros
from pymae.kernels.blocks import BATCH, Integers
from pymae.kernels.compiling import inlined, kernel
from pymae.kernels.folding import Folded
from pymae.kernels.patterns import WORD_BITS, Patterns, Words
from pymae.kernels.tallies import (
    ADDED_AT_ONCE,
    MOST_DIGITS,
    PLACES_PER_VECTOR,
    add_ones,
    at_least,
    highest,
    inverted,
    put_aside,
    zero_tally,
)
from pymae.kernels.target import HAS_WORD_POPCOUNT, LANES
from pymae.kernels.threads import run_jobs
from pymae.kernels.tickets import keys_of, rows_of
from pymae.kernels.ties import NO_TICKET, codes_of
from pymae.kernels.tiles import TILE, gather_rows, list_ones, rows_by_slot, usual_pattern
from pymae.kernels.transposing import transpose_bits
from pymae.kernels.vector import any_bits, any_lane, largest, load, minimum_where_equal, scratch, splat, store

_SHARED_BATCH = 1024 // LANES  # Groups of neurons.
# With fewer, compiling these kernels would take longer than they are likely to save.
_FEWEST_STEPS = 2**32 if HAS_WORD_POPCOUNT else 2**25
_QUEUE = 16
_ENTRY = 1 + MOST_DIGITS  # Vectors: the rows to consider, then their scores.
_QUEUE_VECTORS, _NOTE_VECTORS = _QUEUE * _ENTRY, 2 * _QUEUE // LANES


def suits_columns(patterns: Patterns, tables: Folded, counts: Integers, slot_count: int = 1) -> bool:
    """Whether this search is the faster. A vector popcount makes the other one hard to beat."""
    is_shared, samples = tables.heads.ndim == 2, len(patterns)
    if HAS_WORD_POPCOUNT:
        has_queries = not is_shared and samples >= 192 and patterns.shape[2] >= 8
        fewest_rows = max(10_000, 2 * TILE * slot_count)
    else:
        has_queries = samples * len(counts) >= 384 if is_shared else samples >= 64
        fewest_rows = 5 * TILE * slot_count // 2
    return has_queries and int(counts.max()) >= max(fewest_rows, _FEWEST_STEPS // patterns.size)


def nearest_by_columns(
    patterns: Patterns,
    tables: Folded,
    counts: Integers,
    slots: NDArray[Any],
    slot_count: int,
    seed: int,
    missing: int,
) -> tuple[Integers, Integers, Integers]:
    """Rows, distances, and the least distance in each slot (sample, neuron, slot), given each row's slot."""
    is_shared, tables = tables.heads.ndim == 2, tables.in_groups()
    runs, words = len(tables.heads), patterns.shape[2]
    keys = keys_of(patterns, seed)
    # All the queries of a run go to the same tables.
    queries, run_keys = patterns.reshape(-1, runs, words, LANES), keys.reshape(-1, runs, LANES)
    tickets = np.empty_like(run_keys)
    by_slot = np.empty((*tickets.shape, slot_count), np.int32)
    batches, plan = max(1, len(queries) // (_SHARED_BATCH if is_shared else BATCH)), rows_by_slot(slots)

    def work(first: int, stop: int) -> None:
        for run, batch in (divmod(job, batches) for job in range(first, stop)):
            at = np.s_[batch * len(queries) // batches : (batch + 1) * len(queries) // batches, run]
            used = counts[run * LANES : (run + 1) * LANES]
            found = _search_batch(queries[at], run_keys[at], tables.at(run), used, *plan, slot_count)
            tickets[at], by_slot[at] = found[0], np.minimum(found[1], missing)

    run_jobs(work, jobs=runs * batches, steps=patterns.size * len(slots))
    by_slot = by_slot.reshape(*keys.shape, slot_count)
    return rows_of(tickets.reshape(keys.shape), keys, counts == 0), by_slot.min(axis=2), by_slot


def _search_batch(
    queries: Words,
    keys: Words,
    table: Folded,
    used: Integers,
    rows: Integers,
    slots: NDArray[np.intp],
    slot_count: int,
) -> tuple[Words, NDArray[Any]]:
    """Tickets (query, lane) and distances (query, lane, slot). An empty slot is further than any row."""
    usual, columns = usual_pattern(table, int(used.max())), queries.shape[1] * WORD_BITS
    lists = _, _, sizes = list_ones(queries ^ usual)
    tiles = aligned_zeros((usual.shape[1], columns + 1, LANES), np.uint32)
    every = np.arange(columns, dtype=np.uint16) * PLACES_PER_VECTOR
    scores, winners = np.zeros((slot_count, *sizes.shape), np.uint32), np.zeros(sizes.shape, np.uint64)
    digits = (0,) * columns.bit_length()  # A length that is part of a type is unrolled.
    asked = lists, keys.T.copy(), scores, winners
    _search_tiles(*table, used, rows, slots, usual, tiles, every, digits, *asked)
    return ~winners.T.astype(np.uint32), (sizes + (2 ** len(digits) - 1) - scores).T


@kernel
def _search_tiles(
    heads: Any,
    tails: Any,
    used: Any,
    rows: Any,
    slots: Any,
    usual: Any,
    tiles: Any,
    every: Any,
    digits: Any,
    lists: Any,
    keys: Any,
    scores: Any,
    winners: Any,
) -> None:
    """Raise `scores` (slot, lane, query), and `winners` (lane, query), which are `score << 32 | ~ticket`."""
    codes, queue, askers = scratch(WORD_BITS), scratch(_QUEUE_VECTORS), scratch(_NOTE_VECTORS).reshape(-1)
    places, starts, sizes = lists
    unmatched = zero_tally(digits)
    for number in range(len(rows)):
        if rows[number, 0, 0] >= largest(load(used, (0,))):
            continue
        gather_rows(heads, tails, rows[number], usual, tiles)
        for bit in range(WORD_BITS):
            store(codes, (bit,), codes_of(load(rows, (number, bit))))
        for lane in range(LANES):
            tile, real = tiles[min(lane, len(tiles) - 1)], _rows_below(rows[number], used[lane])
            if not any_lane(real != 0):
                continue
            if lane < len(tiles):
                for start in range(0, len(every), WORD_BITS):
                    transpose_bits(tile[start:])
                unmatched = inverted(_add_up(zero_tally(digits), tile, every, 0, len(every)))
            best, query = scores[slots[number], lane], 0
            while query < len(best):
                # Queries that may have met a better row join a queue. That takes no branch, to mispredict.
                queued = 0
                while query < len(best) and queued < _QUEUE:
                    at, twos = np.uintp(query), (*unmatched[1:], splat(0))  # A shared one counts twice.
                    tally = (unmatched[0], *_add_up(twos, tile, places, starts[lane, at], sizes[lane, at]))
                    near = at_least(tally, best[at]) & real
                    put_aside((near, *tally), queue, queued * _ENTRY)
                    askers[np.uintp(queued)] = query
                    query, queued = query + 1, queued + any_lane(near != 0)
                _settle(queue, askers, queued, len(digits) + 1, codes, keys[lane], best, winners[lane])


@inlined
def _rows_below(rows: Any, count: int) -> Any:
    below = splat(0)
    for bit in range(WORD_BITS):
        below = below | ((load(rows, (bit,)) <= count - 1) & (1 << bit))
    return below


@inlined
def _add_up(tally: Any, tile: Any, places: Any, start: int, size: int) -> Any:
    at, stop = np.intp(start), np.intp(start + size)
    while at < stop:
        tally, at = add_ones(tally, tile, places, at), at + ADDED_AT_ONCE
    return tally


@inlined
def _settle(
    queue: Any, askers: Any, queued: int, digits: int, codes: Any, keys: Any, best: Any, winners: Any
) -> None:
    """In two passes, so that the CPU can overlap the first one's long chains. `askers` has room for both."""
    for entry in range(queued):
        start = entry * _ENTRY
        best[askers[entry]], tied = highest(queue, start + 1, digits, load(queue, (start,)))
        store(queue, (start,), tied)
        askers[_QUEUE + entry] = any_bits(tied)
    for entry in range(queued):
        query, bits = askers[entry], np.intp(askers[_QUEUE + entry])
        score = np.uint64(best[query]) << np.uint64(32)
        if score | np.uint64(NO_TICKET) > winners[query]:
            tied, tickets = load(queue, (entry * _ENTRY,)), splat(NO_TICKET)
            if (bits & (bits - 1)) == 0:
                tickets = _lowest(tickets, tied, trailing_zeros(bits), codes, keys[query])
            else:  # Trying every bit is quicker than a loop whose end is mispredicted.
                for bit in range(WORD_BITS):
                    tickets = _lowest(tickets, tied, bit, codes, keys[query])
            winners[query] = max(winners[query], score | np.uint64(largest(tickets ^ NO_TICKET)))


@inlined
def _lowest(tickets: Any, tied: Any, bit: int, codes: Any, key: int) -> Any:
    """The lowest of `tickets` and the tickets of the rows at this bit, where they are `tied`."""
    return minimum_where_equal(tickets, load(codes, (bit,)) * key, (tied ^ NO_TICKET) & (1 << bit), splat(0))
