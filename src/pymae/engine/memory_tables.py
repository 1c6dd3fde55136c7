"""Where a memory's rows are kept: tables that grow, in the layout that the search kernels read."""

import contextlib
import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from pymae.kernels.patterns import WORD_BITS, Words, word_count, words_of
from pymae.kernels.target import CACHE_LINE
from pymae.kernels.threads import run_jobs

Array = NDArray[Any]

_GROWTH = 5  # Room grows by this fraction's inverse, which bounds what lies unused.
_BYTES_MOVED_AT_ONCE = 2**22


class Tables:
    """`count` tables of at most `limit` rows, `lanes` of them side by side. Unused rows hold zeros.

    `words` has the axes (group, row, word, lane), and `values` and `examples` (row, table). While every
    table has learnt the same examples in the same rows, `examples` needs only one column.
    """

    def __init__(self, count: int, synapses: int, dtype: DTypeLike, *, lanes: int, limit: int) -> None:
        self._synapses, self._lanes, self._limit = synapses, lanes, limit
        groups = -(-count // lanes)
        self.lane_counts = np.zeros(groups * lanes, np.int32)
        self.words = _aligned_zeros((groups, 0, word_count(synapses), lanes))
        self.values: Array = np.zeros((0, count), dtype)
        self.examples: Array = np.zeros((0, 1), np.int32)
        self.longest = self.shortest = 0

    @property
    def counts(self) -> NDArray[np.int32]:
        """Each table's number of rows."""
        return self.lane_counts[: self.values.shape[1]]

    @property
    def level(self) -> bool:
        """Whether all tables have as many rows."""
        return self.shortest == self.longest

    @property
    def nbytes(self) -> int:
        return self.words.nbytes + self.values.nbytes + self.examples.nbytes + self.lane_counts.nbytes

    def extend(self, patterns: Words, values: Array, examples: Array) -> None:
        """Add rows to every table, which must be level. `patterns` has the axes (row, group, word, lane)."""
        rows = slice(self.longest, self.longest + len(patterns))
        self.reserve(rows.stop)
        run_jobs(_copy_groups, patterns, self.words[:, rows], jobs=len(self.words), steps=8 * patterns.size)
        self.values[rows] = values
        self.examples[rows] = examples[:, None]
        self.counts[:] = self.longest = self.shortest = rows.stop

    def write(self, tables: Array, rows: Array, words: Words, values: Array, example: int) -> None:
        """Set some rows, each named once. A row just past a table's end lengthens it."""
        self.reserve(int(rows.max(initial=-1)) + 1)
        if self.examples.shape != self.values.shape:
            self.examples = np.repeat(self.examples, len(self.counts), axis=1)
        self.words[tables // self._lanes, rows, :, tables % self._lanes] = words
        self.values[rows, tables] = values
        self.examples[rows, tables] = example
        np.maximum.at(self.counts, tables, (rows + 1).astype(np.int32))
        self._recount()

    def read(self, table: int) -> tuple[Words, Array, Array]:
        """Views of one table's words, values and examples."""
        count, (group, lane) = self.counts[table], divmod(table, self._lanes)
        examples = self.examples[:count, min(table, self.examples.shape[1] - 1)]
        return self.words[group, :count, :, lane], self.values[:count, table], examples

    def remove(self, examples: Array) -> None:
        """Drop the rows that these examples taught. The other rows keep their order."""
        doomed = np.broadcast_to(np.isin(self.examples, examples), self.values.shape)
        for table in np.flatnonzero(doomed.any(axis=0)).tolist():
            kept = np.flatnonzero(~doomed[: self.counts[table], table])
            words, values, taught_by = self.read(table)
            for column in (words, values, taught_by) if table < self.examples.shape[1] else (words, values):
                column[: len(kept)] = column[kept]
                column[len(kept) :] = 0
            self.counts[table] = len(kept)
        self._recount()

    def to_arrays(self) -> dict[str, Array]:
        rows = self.longest
        return {
            "counts": self.counts.copy(),
            "words": words_of(self.words[:, :rows].swapaxes(0, 1), len(self.counts)).copy(),
            "values": self.values[:rows].copy(),
            "examples": self.examples[:rows].copy(),
        }

    def fill(self, arrays: Mapping[str, Array]) -> None:
        """Fill empty tables from what `to_arrays` gave, or raise ValueError."""
        count, width = len(self.counts), self.words.shape[2]
        counts = checked_array(arrays, "counts", np.int32, (count,))
        rows = int(counts.max())
        if counts.min() < 0 or rows > self._limit:
            raise ValueError(f"a table's number of rows must lie between 0 and {self._limit}")
        words = checked_array(arrays, "words", np.uint32, (rows, count, width))
        values = checked_array(arrays, "values", self.values.dtype, (rows, count))
        columns = (1, count) if counts.min() == rows else (count,)
        examples = checked_array(arrays, "examples", np.int32, *((rows, each) for each in columns))
        if int(words[..., -1].max(initial=0)) >> (self._synapses - (width - 1) * WORD_BITS):
            raise ValueError(f"the patterns have more than {self._synapses} bits")
        self.reserve(rows)
        for lane in range(self._lanes):
            in_lane = words[:, lane :: self._lanes].swapaxes(0, 1)
            self.words[: len(in_lane), :, :, lane] = in_lane
        self.values, self.examples, self.counts[:] = values.copy(), examples.copy(), counts
        self._recount()

    def reserve(self, rows: int) -> None:
        """Make room for this many rows in all, as far as the limit allows."""
        room = len(self.values)
        if min(rows, self._limit) <= room:
            return
        room = min(max(rows, room + room // _GROWTH), self._limit)
        values, examples = _lengthened(self.values, room), _lengthened(self.examples, room)
        self._move_words(room)
        self.values, self.examples = values, examples

    def _recount(self) -> None:
        self.longest, self.shortest = int(self.counts.max()), int(self.counts.min())

    def _move_words(self, room: int) -> None:
        """Move the words to a larger array, freeing the old one piece by piece to keep the peak low."""
        groups, old_room, width, lanes = self.words.shape
        larger = _aligned_zeros((groups, room, width, lanes))
        old: Any = self.words.base
        start, per_group = (self.words.ctypes.data - old.ctypes.data) // old.itemsize, self.words[0].size
        self.words = larger
        step = max(1, _BYTES_MOVED_AT_ONCE // larger[0].nbytes)
        for first in reversed(range(0, groups, step)):
            piece, at = larger[first : first + step, :old_room], start + first * per_group
            piece[...] = old[at : at + piece.size].reshape(piece.shape)
            with contextlib.suppress(ValueError):  # numpy refuses while someone else still reads it.
                old.resize(at)


def _copy_groups(first: int, stop: int, patterns: Words, words: Words) -> None:
    words[first:stop] = patterns[:, first:stop].swapaxes(0, 1)


def checked_array(
    arrays: Mapping[str, Array], name: str, dtype: DTypeLike, *shapes: tuple[int, ...]
) -> Array:
    if name not in arrays:
        raise ValueError(f"the array '{name}' is missing")
    array = np.asarray(arrays[name])
    if array.dtype != dtype or array.shape not in shapes:
        raise ValueError(f"'{name}' must be {np.dtype(dtype)} {shapes[-1]}, not {array.dtype} {array.shape}")
    return array


def _lengthened(array: Array, rows: int) -> Array:
    longer = np.zeros((rows, array.shape[1]), array.dtype)
    longer[: len(array)] = array
    return longer


def _aligned_zeros(shape: tuple[int, ...]) -> Words:
    """Zeros that start on a cache line, so that no vector straddles two."""
    size = math.prod(shape)
    padded = np.zeros(size + CACHE_LINE, np.uint32)
    start = -padded.ctypes.data % CACHE_LINE // padded.itemsize
    return padded[start : start + size].reshape(shape)
