"""Rows of a table turned on their side, for `column_search.py`.

A tile is `TILE` rows of one table, as a vector for each synapse: bit b of lane j is row `rows[b, j]`. It has
a one where the row differs from the table's usual pattern. One more vector, of zeros, pads out sums.
Here a table is folded, with the axes (row, word, lane): a lane for each neuron, or just one if it is shared.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pymae.kernels.blocks import FAR, Integers
from pymae.kernels.compiling import inlined, kernel
from pymae.kernels.folding import Folded
from pymae.kernels.patterns import BITS_OF_BYTES, WORD_BITS, Words
from pymae.kernels.tallies import ADDED_AT_ONCE, PLACES_PER_VECTOR
from pymae.kernels.target import LANES
from pymae.kernels.transposing import transpose_words
from pymae.kernels.vector import load, prefetch, scratch, splat, store

TILE = WORD_BITS * LANES

_ROWS_SAMPLED = 31
_TWICE = 0x10001  # Places take 16 bits, so a lane holds two.
_ONES_COUNTS = BITS_OF_BYTES.sum(axis=1, dtype=np.uint8)
# A byte's ones come first. The spare rows are there because a whole vector is read.
_ONES_FIRST = np.pad(np.argsort(~BITS_OF_BYTES, kind="stable"), ((0, LANES // 4), (0, 0)))
_ONES_PLACES = (_ONES_FIRST * PLACES_PER_VECTOR).astype(np.uint16)


def rows_by_slot(slots: NDArray[Any]) -> tuple[Integers, NDArray[np.intp]]:
    """Each tile's rows (tile, bit, lane), which all have one slot, and that slot. `FAR` is no row."""
    sizes = np.bincount(slots)
    tiles = -(-sizes // TILE)
    rows = np.full(tiles.sum() * TILE, FAR, np.int32)
    padding = tiles * TILE - sizes
    rows[np.arange(len(slots)) + (padding.cumsum() - padding).repeat(sizes)] = slots.argsort(kind="stable")
    return rows.reshape(-1, WORD_BITS, LANES), np.arange(len(sizes)).repeat(tiles)


def usual_pattern(table: Folded, rows: int) -> Words:
    """Each bit as most of a few rows have it. Any pattern gives the same answers, and this one soonest."""
    sampled = table.at(np.arange(_ROWS_SAMPLED) * rows // _ROWS_SAMPLED).unfolded()
    ones = np.unpackbits(sampled.view(np.uint8), axis=-1).sum(axis=0, dtype=np.uint8)
    return np.packbits(ones > _ROWS_SAMPLED // 2, axis=-1).view(np.uint32)


def list_ones(words: Words) -> tuple[NDArray[np.uint16], NDArray[np.uint32], NDArray[np.uint32]]:
    """For `words` (query, word, lane): their ones' places in a tile, and each list's start and length.

    The last two have the axes (lane, query). Each list is padded for `add_ones`.
    """
    starts, sizes = np.empty((2, LANES, len(words)), np.uint32)
    places = np.empty(words.size * WORD_BITS + 2 * LANES, np.uint16)
    _list_ones(words, places, starts, sizes)
    return places, starts, sizes


@kernel
def _list_ones(words: Any, places: Any, starts: Any, sizes: Any) -> None:
    """Each store writes too much, and the next one overwrites the excess."""
    start, zeros = 0, splat(words.shape[1] * WORD_BITS * PLACES_PER_VECTOR * _TWICE)
    for lane in range(LANES):
        for query in range(len(words)):
            size, first = 0, splat(0)
            for word in range(words.shape[1]):
                bits = words[query, word, lane]
                for shift in range(0, WORD_BITS, 8):
                    octet = np.uint8(bits >> shift)
                    store(places, (start + size,), load(_ONES_PLACES, (octet,)) + first)
                    size, first = size + _ONES_COUNTS[octet], first + 8 * PLACES_PER_VECTOR * _TWICE
            store(places, (start + size,), zeros)
            starts[lane, query], sizes[lane, query] = start, size
            start += size + -size % ADDED_AT_ONCE


@kernel
def gather_rows(heads: Any, tails: Any, rows: Any, usual: Any, tiles: Any) -> None:
    """Fill `tiles` (table, synapse, lane), but for `transpose_bits` on each 32 vectors.

    That is left until a tile is needed, since they do not all fit the CPU's nearest cache.
    """
    head, tail, square = heads.shape[1], tails.shape[1], scratch(LANES)
    for bit in range(WORD_BITS):
        for word in range(head):
            if len(tiles) == 1:
                for lane in range(LANES):
                    row = min(np.uintp(rows[bit, lane]), np.uintp(len(heads) - 1))
                    last = tails[row, word, 0] if word < tail else 0
                    tiles[0, word * WORD_BITS + bit, lane] = heads[row, word, 0] ^ last ^ usual[word, 0]
                    if word < tail:
                        tiles[0, (head + word) * WORD_BITS + bit, lane] = last ^ usual[head + word, 0]
                continue
            square[:] = 0
            if word < tail:
                _add_words(tails, rows, bit, word, square)
                _scatter(square, load(usual, (head + word,)), tiles, (head + word) * WORD_BITS + bit)
            _add_words(heads, rows, bit, word, square)
            _scatter(square, load(usual, (word,)), tiles, word * WORD_BITS + bit)


@inlined
def _add_words(part: Any, rows: Any, bit: int, word: int, square: Any) -> None:
    """Lay a word of `LANES` rows over `square`, by exclusive or."""
    for lane in range(LANES):
        prefetch(part, (rows[min(bit + 1, WORD_BITS - 1), lane], word))
        stored = load(part, (min(rows[bit, lane], len(part) - 1), word))
        store(square, (lane,), load(square, (lane,)) ^ stored)


@inlined
def _scatter(square: Any, usual: Any, tiles: Any, place: int) -> None:
    turned = scratch(LANES)
    for lane in range(LANES):
        store(turned, (lane,), load(square, (lane,)) ^ usual)
    transpose_words(turned)
    for lane in range(LANES):
        store(tiles, (lane, place), load(turned, (lane,)))
