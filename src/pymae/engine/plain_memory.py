"""Memories of the rarer neuron kinds. They keep one number for each synapse: simple rather than fast."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from pymae.engine.memory import CHANCE_OF_NEAREST, Match
from pymae.engine.memory_tables import checked_array
from pymae.kernels.compiling import kernel
from pymae.kernels.patterns import unpack

ANY = -1
"""In a stored pattern: this position matches every query."""


class PlainMemory:
    """Behaves as `HammingMemory`, but the distance counts only synapses whose weight is 1.

    `_rows` holds `patterns` (table, row, synapse), and `values` and `examples` (table, row).
    """

    _chance_of_nearest = CHANCE_OF_NEAREST

    def __init__(
        self, neurons: int, synapses: int, dtype: DTypeLike, *, seed: int, shared: bool, capacity: int | None
    ) -> None:
        self.neurons, self.synapses, self.dtype, self.capacity = neurons, synapses, np.dtype(dtype), capacity
        self._seed = seed
        self._table_of = np.zeros(neurons, np.intp) if shared else np.arange(neurons)
        self.clear()

    @property
    def row_count(self) -> int:
        return int(self._counts.max())

    @property
    def overwritten(self) -> bool:
        return self._overflows > 0

    @property
    def nbytes(self) -> int:
        return sum(column.nbytes for column in self._rows.values())

    def clear(self) -> None:
        tables = int(self._table_of[-1]) + 1
        self.weights = np.ones((self.neurons, self.synapses), np.bool_)
        self._counts, self._overflows = np.zeros(tables, np.int32), 0
        self._rows: dict[str, np.ndarray] = {
            "patterns": np.zeros((tables, 0, self.synapses), np.int16),
            "values": np.zeros((tables, 0), self.dtype),
            "examples": np.zeros((tables, 0), np.int32),
        }

    def store(
        self, patterns: np.ndarray, values: np.ndarray, examples: np.ndarray, chosen: np.ndarray | None = None
    ) -> None:
        learners = range(self.neurons) if chosen is None else np.flatnonzero(chosen).tolist()
        for pattern, wanted, example in zip(patterns, values, examples, strict=True):
            queries = self._unpacked(pattern)
            for neuron in learners:
                self._learn(neuron, queries[neuron], wanted[neuron], example)

    def search(self, patterns: np.ndarray) -> Match:
        rows, distances = np.empty((2, len(patterns), self.neurons), np.int32)
        for sample, pattern in enumerate(patterns):
            rows[sample], distances[sample] = self._nearest(self._unpacked(pattern), 0)
        values = np.zeros(rows.shape, self.dtype)
        found = np.nonzero(rows >= 0)
        values[found] = self._rows["values"][self._table_of[found[1]], rows[found]]
        return Match(values, rows, distances)

    def forget(self, examples: np.ndarray) -> None:
        for table, count in enumerate(self._counts):
            self._remove(table, np.isin(self._rows["examples"][table, :count], examples))

    def table(self, neuron: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        patterns, values, examples = self._in_use(self._table_of[neuron])
        return patterns.copy(), values.copy(), examples.copy()

    def to_arrays(self) -> dict[str, np.ndarray]:
        rows = {name: column[:, : self.row_count].copy() for name, column in self._rows.items()}
        overflows = np.array([self._overflows], np.int64)
        return rows | {"counts": self._counts.copy(), "weights": self.weights.copy(), "overflows": overflows}

    def restore(self, arrays: Mapping[str, np.ndarray]) -> None:
        counts = checked_array(arrays, "counts", np.int32, self._counts.shape)
        weights = checked_array(arrays, "weights", np.bool_, self.weights.shape)
        overflows = int(checked_array(arrays, "overflows", np.int64, (1,))[0])
        longest = int(counts.max())
        if min(counts.min(), overflows) < 0 or longest > (self.capacity or longest):
            raise ValueError("the numbers of rows do not fit this memory")
        self._rows = {
            name: checked_array(arrays, name, column.dtype, (len(counts), longest, *column.shape[2:])).copy()
            for name, column in self._rows.items()
        }
        self._counts, self.weights, self._overflows = counts.copy(), weights.copy(), overflows

    def _unpacked(self, pattern: np.ndarray) -> np.ndarray:
        """One sample of what the encoder gave, as (neuron, synapse) numbers."""
        return unpack(pattern[None], self.neurons, self.synapses)[0].view(np.uint8)

    def _in_use(self, table: int) -> list[np.ndarray]:
        return [column[table, : self._counts[table]] for column in self._rows.values()]

    def _nearest(self, queries: np.ndarray, first_neuron: int) -> np.ndarray:
        """The nearest rows, then their distances, for one query each of neurons that follow each other."""
        stored = self._rows["patterns"], self._counts, self._table_of, self.weights
        return _find_nearest(np.ascontiguousarray(queries), first_neuron, *stored, self._seed)

    def _learn(self, neuron: int, query: np.ndarray, value: Any, example: int) -> None:
        table = self._table_of[neuron]
        row = self._victim(neuron, query) if self._counts[table] == self.capacity else self._new_row(table)
        for column, entry in zip(self._rows.values(), (query, value, example), strict=True):
            column[table, row] = entry

    def _new_row(self, table: int) -> int:
        row = int(self._counts[table])
        if row == self._rows["values"].shape[1]:
            more = row // 2 + 1
            for name, column in self._rows.items():
                self._rows[name] = np.pad(column, [(0, more * (axis == 1)) for axis in range(column.ndim)])
        self._counts[table] += 1
        return row

    def _victim(self, neuron: int, query: np.ndarray) -> int:
        random = np.random.default_rng([self._seed, self._overflows])
        self._overflows += 1
        if random.random() < self._chance_of_nearest:
            return self._nearest(query[None], neuron)[0, 0]
        return int(random.integers(self._counts[self._table_of[neuron]]))

    def _remove(self, table: int, doomed: np.ndarray) -> None:
        kept = np.flatnonzero(~doomed)
        for column in self._in_use(table):
            column[: len(kept)] = column[kept]
        self._counts[table] = len(kept)


class BytewiseMemory(PlainMemory):
    """The `label` kind: patterns are (sample, neuron, synapse) bytes, not packed bits."""

    def _unpacked(self, pattern: np.ndarray) -> np.ndarray:
        return pattern


class ReducingMemory(PlainMemory):
    """The `logiredu` kind: a row stops caring about a bit that makes no difference to its value."""

    _chance_of_nearest = 0

    def _learn(self, neuron: int, query: np.ndarray, value: Any, example: int) -> None:
        table = self._table_of[neuron]
        patterns, values, _ = self._in_use(table)
        row, distance = self._nearest(query[None], neuron)[:, 0]
        if distance > 1 or values[row] != value:
            super()._learn(neuron, query, value, example)
        elif distance == 1:
            widened = patterns[row]
            widened[widened != query] = ANY
            apart = ((patterns != widened) & (patterns != ANY) & (widened != ANY)).sum(axis=1)
            self._remove(table, (apart == 1) & (values == value))


@kernel
def _find_nearest(
    queries: Any, first_neuron: int, patterns: Any, counts: Any, table_of: Any, weights: Any, seed: int
) -> Any:
    """A tie is drawn by a hash of the seed, the neuron and the query."""
    found = np.empty((2, len(queries)), np.int32)
    tied = np.empty(patterns.shape[1], np.int32)
    for index, query in enumerate(queries):
        neuron = first_neuron + index
        table, least, ties = table_of[neuron], len(query) + 1, 0
        for row in range(counts[table]):
            stored, distance = patterns[table, row], 0
            for at in range(len(query)):
                distance += (stored[at] != query[at]) & (stored[at] != ANY) & weights[neuron, at]
            if distance < least:
                least, ties = distance, 0
            if distance == least:
                tied[ties] = row
                ties += 1
        key = seed + neuron
        for symbol in query:
            key = (key ^ key >> 15 ^ symbol) * 0x2C1B3C6D & 0xFFFFFFFF
        found[0, index], found[1, index] = tied[key * ties >> 32] if ties else -1, least
    return found
