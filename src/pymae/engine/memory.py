"""What a layer of VG-RAM neurons has learnt: rows of a bit pattern, a value and an example number."""

import enum
from collections import deque
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from pymae.engine.memory_tables import Array, Tables, checked_array
from pymae.errors import PymaeError
from pymae.graph.limits import MOST_SYNAPSES, refuse_past_memory
from pymae.kernels.devices import get_device
from pymae.kernels.folding import Folded
from pymae.kernels.patterns import Patterns, bits_of, pattern_shape, word_count, words_of
from pymae.kernels.search import look_up, nearest_by_label, nearest_rows
from pymae.kernels.target import LANES

if TYPE_CHECKING:
    from pymae.kernels.cuda.search import CardTables

MAX_ROWS = 2**30

CHANCE_OF_NEAREST = 0.05
_RECENT_SEARCHES = 2  # A closed loop that has settled repeats one query, or alternates between two.
_LARGEST_REMEMBERED = 2**20  # Bytes of a query. Copying a larger one slows every search.


class Overwrite(enum.Enum):
    """Which row gives way to a new one."""

    SOMETIMES_NEAREST = enum.auto()  # When full: the nearest row one time in 20, otherwise a random row.
    EQUAL_OR_RANDOM = enum.auto()  # A row with the same pattern; failing that, when full, a random row.


class Match(NamedTuple):
    """The axes are (sample, neuron). An empty table gives value 0, row -1 and distance synapses + 1."""

    values: Array
    rows: NDArray[np.int32]
    distances: NDArray[np.int32]


class HammingMemory:
    """A table for each neuron, or one table that all share, searched exactly by Hamming distance.

    Tables grow as they fill, up to `capacity` rows if that is given; then new rows overwrite old ones.
    Ties are drawn fairly, by a hash of the seed, the neuron and the query.
    Several threads may search at once, but not while one changes the memory.
    """

    def __init__(
        self,
        neurons: int,
        synapses: int,
        dtype: DTypeLike,
        *,
        seed: int,
        shared: bool = False,
        capacity: int | None = None,
        overwrite: Overwrite = Overwrite.SOMETIMES_NEAREST,
    ) -> None:
        if not 1 <= synapses <= MOST_SYNAPSES:
            raise PymaeError(f"a neuron can have 1 to {MOST_SYNAPSES:,} synapses, not {synapses:,}")
        if capacity is not None and not 1 <= capacity <= MAX_ROWS:
            raise PymaeError(f"a memory can have 1 to {MAX_ROWS:,} rows, not {capacity:,}")
        self.neurons, self.synapses, self.dtype = neurons, synapses, np.dtype(dtype)
        self.shared, self.capacity, self._overwrite = shared, capacity, overwrite
        self.tie_seed = int(np.random.SeedSequence(seed).generate_state(1)[0])
        self.device: str | None = None
        """Where it is searched; None follows `set_device`."""
        self._recent: deque[tuple[bytes, Match]] = deque(maxlen=_RECENT_SEARCHES)
        self._pattern_shape = pattern_shape(neurons, synapses)
        self._limit = capacity or MAX_ROWS
        self._table_of = np.zeros(neurons, np.intp) if shared else np.arange(neurons)
        self.clear()

    @property
    def row_count(self) -> int:
        """The number of rows in the largest table."""
        return self._tables.longest

    @property
    def has_empty_table(self) -> bool:
        return self._tables.shortest == 0

    @property
    def overwritten(self) -> bool:
        """Whether a row has been lost for lack of room."""
        return self._overflows > 0

    @property
    def holds_every_example(self) -> bool:
        """Whether each neuron has a table of its own, with one row from each example."""
        return not self.shared and not self.overwritten and self._tables.examples.shape[1] == 1

    @property
    def nbytes(self) -> int:
        return self._tables.nbytes

    def clear(self) -> None:
        self._tables = self._empty_tables()
        self._overflows = 0  # Samples that met a full table. It numbers the random draws.
        self._note_change()

    def store(
        self,
        patterns: Patterns | Callable[[slice], Patterns],
        values: ArrayLike,
        examples: ArrayLike,
        chosen: NDArray[np.bool_] | None = None,
    ) -> None:
        """Learn `values` (sample, neuron) from numbered `examples`, in all or the `chosen` neurons.

        `patterns` may be a function that makes those of some samples. Several threads may call it at once.
        """
        examples = np.asarray(examples).astype(np.int32, casting="same_kind")
        if callable(patterns):
            patterns_of, count = patterns, len(examples)
        else:
            patterns_of, count = self._checked(patterns).__getitem__, len(patterns)
        values = _spread(np.asarray(values, self.dtype), count, self.neurons)
        examples = _spread(examples, count)
        learners = np.arange(self.neurons) if chosen is None else np.arange(self.neurons)[chosen]
        if len(learners) == 0:
            return
        rows_per_sample = len(learners) if self.shared else 1
        fitting = (self._limit - self.row_count) // rows_per_sample
        if self.capacity is None and count > fitting:
            raise PymaeError(f"a memory cannot have more than {MAX_ROWS:,} rows")
        self._note_change()
        at_once = min(count, fitting) if self._can_extend(learners) else 0
        if at_once:
            self._extend(patterns_of, values[:at_once], examples[:at_once], learners)
        if at_once < count:
            for sample, pattern in enumerate(patterns_of(slice(at_once, count)), at_once):
                self._store_one(pattern[None], values[sample], examples[sample], learners)

    def expect(self, samples: int, learners: int) -> None:
        """Make room at once for so many more samples. Growing step by step would copy each row many times."""
        if self._overwrite is Overwrite.EQUAL_OR_RANDOM:
            return
        rows = min(self.row_count + samples * (learners if self.shared else 1), self._limit)
        row_bytes = 4 * word_count(self.synapses) + self.dtype.itemsize
        refuse_past_memory(rows * (1 if self.shared else self.neurons) * row_bytes, "the memory")
        self._tables.reserve(rows)

    def search(self, patterns: Patterns) -> Match:
        """Each neuron's nearest row."""
        patterns = self._checked(patterns)
        if len(patterns) != 1 or patterns.nbytes > _LARGEST_REMEMBERED:
            return self._search(patterns, self._card())
        query = patterns.tobytes()
        for asked, match in self._recent.copy():
            if asked == query:
                return match
        match = self._search(patterns, self._card())
        for array in match:
            array.setflags(write=False)  # It may be given out again.
        self._recent.append((query, match))
        return match

    def search_by_label(self, patterns: Patterns, label_count: int) -> tuple[Match, NDArray[np.int32]]:
        """As `search`, with the distance to the nearest row of each value below `label_count`.

        Those have the axes (sample, neuron, label), and are synapses + 1 for a label with no row.
        """
        return self._search_labels(patterns, self._tables.values, label_count)

    def held_out_distances(self, examples: ArrayLike, label_count: int) -> NDArray[np.int32]:
        """The distances by label that these examples, oldest first, would get had none of them been learnt.

        Only for a memory that `holds_every_example`.
        """
        assert self.holds_every_example
        tables = self._tables
        rows = np.flatnonzero(np.isin(tables.examples[: self.row_count, 0], examples))
        labels = tables.values.copy()
        labels[rows] = label_count
        return self._search_labels(tables.patterns(rows), labels, label_count)[1]

    def examples_of(self, rows: NDArray[np.int32]) -> NDArray[np.int32]:
        """The example that taught each of a match's rows, or -1 for no row."""
        examples = np.full(rows.shape, -1, np.int32)
        look_up(self._tables.examples, rows, examples)
        return examples

    def forget(self, examples: ArrayLike) -> None:
        """Remove the rows that these examples taught. Rows that they overwrote do not come back."""
        self._note_change()
        self._tables.remove(np.asarray(examples))

    def table(self, neuron: int) -> tuple[NDArray[np.bool_], Array, NDArray[np.int32]]:
        """A copy of a neuron's rows: bits (row, synapse), values and examples."""
        words, values, examples = self._tables.read(self._table_of[neuron])
        return bits_of(words, self.synapses), values, examples

    def to_arrays(self) -> dict[str, Array]:
        """The whole state, in a form that is the same on every CPU.

        `counts` (table) gives the rows in use of `words` (row, table, word), `values` (row, table) and
        `examples` (row, table; or one column for all tables).
        """
        return self._tables.to_arrays() | {"overflows": np.array([self._overflows], np.int64)}

    def restore(self, arrays: Mapping[str, Array]) -> None:
        """Take on what `to_arrays` gave. If it does not fit, raise ValueError and change nothing."""
        overflows = int(checked_array(arrays, "overflows", np.int64, (1,))[0])
        if overflows < 0:
            raise ValueError("'overflows' must not be negative")
        tables = self._empty_tables()
        tables.fill(arrays)
        self._tables, self._overflows = tables, overflows
        self._note_change()

    def _note_change(self) -> None:
        self._recent.clear()
        self._on_card: CardTables | None = None

    def _card(self) -> "CardTables | None":
        """The card's copy of the tables, if a card is to search them."""
        if (self.device or get_device()) == "cpu" or not self.row_count:
            return None
        if self._on_card is None:
            from pymae.kernels.cuda.search import CardTables

            self._on_card = CardTables(*self._searchable())
        return self._on_card

    def _empty_tables(self) -> Tables:
        count, lanes = (1, 1) if self.shared else (self.neurons, LANES)
        return Tables(count, self.synapses, self.dtype, lanes=lanes, limit=self._limit)

    def _checked(self, patterns: Patterns) -> Patterns:
        if patterns.dtype.type is not np.uint32 or patterns.shape[1:] != self._pattern_shape:
            raise ValueError(f"expected patterns of {self.neurons} neurons with {self.synapses} synapses")
        return np.ascontiguousarray(patterns)

    def _searchable(self) -> tuple[Folded, NDArray[np.int32]]:
        """The tables and each lane's number of rows, as the kernels take them."""
        if not self.shared:
            return self._tables.words, self._tables.lane_counts
        groups, _, lanes = self._pattern_shape
        return self._tables.words.at(np.s_[0, :, :, 0]), np.full(groups * lanes, self.row_count, np.int32)

    def _search(self, patterns: Patterns, card: "CardTables | None" = None) -> Match:
        seed, missing = self.tie_seed, self.synapses + 1
        if card:
            return self._match(*card.nearest_rows(patterns, seed=seed, missing=missing))
        tables, counts = self._searchable()
        return self._match(*nearest_rows(patterns, tables, counts, seed=seed, missing=missing))

    def _search_labels(
        self, patterns: Patterns, labels: Array, count: int
    ) -> tuple[Match, NDArray[np.int32]]:
        patterns = self._checked(patterns)
        options: dict[str, Any] = {"label_count": count, "seed": self.tie_seed, "missing": self.synapses + 1}
        if card := self._card():
            rows, distances, by_label = card.nearest_by_label(patterns, labels, **options)
        else:
            rows, distances, by_label = nearest_by_label(patterns, *self._searchable(), labels, **options)
        return self._match(rows, distances), by_label[:, : self.neurons]

    def _match(self, rows: NDArray[np.int32], distances: NDArray[np.int32]) -> Match:
        values = np.zeros((len(rows), self.neurons), self.dtype)
        look_up(self._tables.values, rows, values)
        return Match(values, rows[:, : self.neurons], distances[:, : self.neurons])

    def _can_extend(self, learners: Array) -> bool:
        """Whether samples simply go to the end of every table while there is room."""
        if self._overwrite is Overwrite.EQUAL_OR_RANDOM:
            return False
        return self.shared or (len(learners) == self.neurons and self._tables.level)

    def _extend(
        self, patterns_of: Callable[[slice], Patterns], values: Array, examples: Array, learners: Array
    ) -> None:
        if self.shared:
            words = words_of(patterns_of(slice(len(examples))), self.neurons)[:, learners]
            patterns_of = words.reshape(-1, 1, words.shape[2], 1).__getitem__
            values, examples = values[:, learners].reshape(-1, 1), examples.repeat(len(learners))
        self._tables.extend(patterns_of, values, examples)

    def _store_one(self, pattern: Patterns, values: Array, example: int, learners: Array) -> None:
        """Store one sample. Its neurons all choose their rows first; where they clash, the last one wins."""
        words = words_of(pattern, self.neurons)[0]
        rows = np.full(self.neurons, -1)
        if self._overwrite is Overwrite.EQUAL_OR_RANDOM:
            match = self._search(pattern)
            rows = np.where(match.distances[0] == 0, match.rows[0], rows)
            if self.shared:
                learners = learners[_last_of_each(words[learners])]
        new = learners[rows[learners] < 0]
        rows[new] = self.row_count + np.arange(len(new)) if self.shared else self._tables.counts[new]
        if (full := rows >= self._limit).any():
            rows = np.where(full, self._victims(pattern), rows)
        if self.shared:
            learners = learners[_last_of_each(rows[learners])]
        self._tables.write(
            self._table_of[learners], rows[learners], words[learners], values[learners], example
        )

    def _victims(self, pattern: Patterns) -> Array:
        """The row that each neuron gives up if its table is full."""
        random = np.random.default_rng([self.tie_seed, self._overflows])
        self._overflows += 1
        rows = random.integers(self._limit, size=self.neurons)
        wants_nearest = random.random(self.neurons) < CHANCE_OF_NEAREST
        if self._overwrite is Overwrite.SOMETIMES_NEAREST and wants_nearest.any() and self.row_count:
            return np.where(wants_nearest, self._search(pattern).rows[0], rows)
        return rows


def _spread(array: Array, *shape: int) -> Array:
    return array if array.shape == shape else np.broadcast_to(array, shape)


def _last_of_each(items: Array) -> Array:
    """The positions, in order, at which each distinct item appears for the last time."""
    return np.sort(len(items) - 1 - np.unique(items[::-1], axis=0, return_index=True)[1])
