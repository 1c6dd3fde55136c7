"""Where a memory's rows are kept: tables that grow, in the layout that the search kernels read."""

import contextlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, cast

import numpy as np
from numpy.typing import DTypeLike, NDArray

from pymae.kernels.aligned import aligned_zeros
from pymae.kernels.folding import Folded, fold, folded_lengths
from pymae.kernels.patterns import WORD_BITS, Words, word_count
from pymae.kernels.target import LANES
from pymae.kernels.threads import get_threads, run_jobs

Array = NDArray[Any]

_GROWTH = 5  # Room grows by this fraction's inverse, which bounds what lies unused.
_WORDS_MADE_AT_ONCE = 2**19
_BYTES_MOVED_AT_ONCE = 2**22


class Tables:
    """`count` tables of at most `limit` rows, `lanes` of them side by side. Unused rows hold zeros.

    `words` is folded, with the axes (group, row, word, lane). `values` and `examples` have (row, table).
    While every table has learnt the same examples in the same rows, `examples` needs only one column.
    """

    def __init__(self, count: int, synapses: int, dtype: DTypeLike, *, lanes: int, limit: int) -> None:
        self._synapses, self._lanes, self._limit = synapses, lanes, limit
        groups = -(-count // lanes)
        self.lane_counts = np.zeros(groups * lanes, np.int32)
        lengths = folded_lengths(word_count(synapses), shared=lanes == 1)
        self.words = Folded(*(aligned_zeros((groups, 0, length, lanes), np.uint32) for length in lengths))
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
        return sum(array.nbytes for array in (*self.words, self.values, self.examples, self.lane_counts))

    def extend(self, patterns_of: Callable[[slice], Words], values: Array, examples: Array) -> None:
        """Add rows to every table, which must be level.

        `patterns_of` gives some of them, with the axes (row, group, word, lane). Each thread asks it for a
        few at a time, and stores them while they are still in the CPU's cache.
        """
        start, count = self.longest, len(examples)
        self.reserve(start + count)
        size = count * len(self.lane_counts) * word_count(self._synapses)
        step = _rows_at_once(count, size)

        def fill(first: int, stop: int) -> None:
            for at in range(first * step, stop * step, step):
                piece = slice(at, min(at + step, count))
                rows, patterns = slice(start + at, start + piece.stop), patterns_of(piece)
                jobs, steps = patterns.shape[1], 8 * patterns.size
                run_jobs(self._fill_groups, rows, patterns, values[piece], jobs=jobs, steps=steps)

        run_jobs(fill, jobs=-(-count // step), steps=32 * size)
        self.examples[start : start + count] = examples[:, None]
        self.counts[:] = self.longest = self.shortest = start + count

    def write(self, tables: Array, rows: Array, words: Words, values: Array, example: int) -> None:
        """Set some rows, each named once. A row just past a table's end lengthens it."""
        self.reserve(int(rows.max(initial=-1)) + 1)
        if self.examples.shape != self.values.shape:
            self.examples = np.repeat(self.examples, len(self.counts), axis=1)
        for stored, given in zip(self.words, fold(words[..., None], shared=self._lanes == 1), strict=True):
            stored[tables // self._lanes, rows, :, tables % self._lanes] = given[..., 0]
        self.values[rows, tables] = values
        self.examples[rows, tables] = example
        np.maximum.at(self.counts, tables, (rows + 1).astype(np.int32))
        self._recount()

    def read(self, table: int) -> tuple[Words, Array, Array]:
        """A copy of one table's words, values and examples."""
        heads, tails, values, examples = self._columns(table)
        return Folded(heads, tails).unfolded()[..., 0], values.copy(), examples.copy()

    def patterns(self, rows: Array) -> Words:
        """These rows of every table, with the axes (row, group, word, lane)."""
        return self.words.at(np.s_[:, rows]).unfolded().swapaxes(0, 1)

    def remove(self, examples: Array) -> None:
        """Drop the rows that these examples taught. The other rows keep their order."""
        is_kept = ~np.isin(self.examples, examples)
        if self.examples.shape[1] == 1:  # All tables lose the same rows.
            columns = *self.words.heads, *self.words.tails, self.values, self.examples
            self.counts[:] = _keep_rows([column[: self.longest] for column in columns], is_kept[:, 0])
        else:
            for table in np.flatnonzero(~is_kept.all(axis=0)).tolist():
                self.counts[table] = _keep_rows(self._columns(table), is_kept[:, table])
        self._recount()

    def to_arrays(self) -> dict[str, Array]:
        rows = self.longest
        words = np.empty((rows, len(self.counts), word_count(self._synapses)), np.uint32)
        for stored, saved in self._beside(words):
            stored.unfolded(saved)
        return {
            "counts": self.counts.copy(),
            "words": words,
            "values": self.values[:rows].copy(),
            "examples": self.examples[:rows].copy(),
        }

    def fill(self, arrays: Mapping[str, Array]) -> None:
        """Fill empty tables from what `to_arrays` gave, or raise ValueError."""
        count, width = len(self.counts), word_count(self._synapses)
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
        for stored, saved in self._beside(words):
            stored.fill(saved)
        self.values, self.examples, self.counts[:] = values.copy(), examples.copy(), counts
        self._recount()

    def reserve(self, rows: int) -> None:
        """Make room for this many rows in all, as far as the limit allows."""
        room = len(self.values)
        if min(rows, self._limit) <= room:
            return
        room = min(max(rows, room + room // _GROWTH), self._limit)
        values, examples = _lengthened(self.values, room), _lengthened(self.examples, room)
        heads, tails = (_Move(part, room) for part in self.words)
        try:
            self.words = Folded(heads.larger, tails.larger)
            heads.finish()
            tails.finish()
        finally:  # Ctrl-C must not leave what was learnt half moved.
            heads.finish()
            tails.finish()
            self.words, self.values, self.examples = Folded(heads.larger, tails.larger), values, examples

    def _fill_groups(self, first: int, stop: int, rows: slice, patterns: Words, values: Array) -> None:
        self.words.at(np.s_[first:stop, rows]).fill(patterns[:, first:stop].swapaxes(0, 1))
        tables = slice(first * self._lanes, stop * self._lanes)
        self.values[rows, tables] = values[:, tables]

    def _beside(self, words: Words) -> Iterator[tuple[Folded, Words]]:
        """Like views of the stored words and of `words` (row, table, word): whole groups, then the rest."""
        rows, count, width = words.shape
        whole, rest = divmod(count, self._lanes)
        in_groups = words[:, : count - rest].reshape(rows, whole, self._lanes, width)
        yield self.words.at(np.s_[:whole, :rows]), in_groups.transpose(1, 0, 3, 2)
        if rest:
            yield self.words.at(np.s_[whole, :rows, :, :rest]), words[:, -rest:].swapaxes(1, 2)

    def _columns(self, table: int) -> tuple[Array, ...]:
        """Views of one table's heads, tails, values and examples."""
        count, (group, lane) = self.counts[table], divmod(table, self._lanes)
        examples = self.examples[:count, min(table, self.examples.shape[1] - 1)]
        return *self.words.at(np.s_[group, :count, :, lane : lane + 1]), self.values[:count, table], examples

    def _recount(self) -> None:
        self.longest, self.shortest = int(self.counts.max()), int(self.counts.min())


def _rows_at_once(rows: int, words: int) -> int:
    """As many pieces for each thread, in whole vectors of samples; if too few for that, all rows at once."""
    if words <= _WORDS_MADE_AT_ONCE:
        return rows
    threads = get_threads()
    pieces = -(-words // (_WORDS_MADE_AT_ONCE * threads)) * threads
    return -(-rows // (pieces * LANES)) * LANES if rows >= pieces * LANES else rows


def _keep_rows(columns: Sequence[Array], is_kept: Array) -> int:
    """Move the kept rows of each column to its start, clear the rest, and return their number."""
    kept = np.flatnonzero(is_kept[: len(columns[0])])
    for column in columns:
        column[: len(kept)] = column[kept]
        column[len(kept) :] = 0
    return len(kept)


class _Move:
    """Words on their way to an array with more rows. The old one is freed piece by piece, for a low peak."""

    def __init__(self, words: Words, room: int) -> None:
        groups, self._rows, width, lanes = words.shape
        self.larger = aligned_zeros((groups, room, width, lanes), np.uint32)
        self._old = cast(Words, words.base)
        self._start = (words.ctypes.data - self._old.ctypes.data) // words.itemsize
        self._groups_left = groups

    def finish(self) -> None:
        """After an interruption, another call goes on where this one stopped."""
        step = max(1, _BYTES_MOVED_AT_ONCE // max(1, self.larger[0].nbytes))
        while self._groups_left:
            first = max(0, self._groups_left - step)
            piece = self.larger[first : self._groups_left, : self._rows]
            at = self._start + first * piece[0].size
            piece[...] = self._old[at : at + piece.size].reshape(piece.shape)
            self._groups_left = first
            with contextlib.suppress(ValueError):  # numpy refuses while someone else still reads it.
                self._old.resize(at)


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
