"""The `wisard` kind: each run of a pattern's bits addresses a RAM, and the RAMs vote."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import DTypeLike

from pymae.engine.cells import ON
from pymae.engine.memory import Match
from pymae.engine.plain_memory import PlainMemory
from pymae.errors import PymaeError
from pymae.registry.definitions import address_bits

_LABELS = 63


class WisardMemory(PlainMemory):
    """It keeps every row, so that examples can be forgotten, and derives the RAMs' marked entries from them.

    No single row answers: a match's row is -1, and its distance counts the RAMs that lack its label.
    """

    def __init__(
        self, neurons: int, synapses: int, dtype: DTypeLike, *, seed: int, shared: bool, capacity: int | None
    ) -> None:
        super().__init__(neurons, synapses, dtype, seed=seed, shared=shared, capacity=None)
        self._bits = address_bits(capacity)
        self._rams = synapses // self._bits
        self._is_binary = self.dtype == np.uint8

    def clear(self) -> None:
        super().clear()
        self._marks: tuple[np.ndarray, np.ndarray] | None = None

    def store(
        self, patterns: np.ndarray, values: np.ndarray, examples: np.ndarray, chosen: np.ndarray | None = None
    ) -> None:
        labels = self._labels(values if chosen is None else values[:, chosen])
        if (wrong := labels[(labels < 0) | (labels >= _LABELS)]).size:
            raise PymaeError(f"wisard neurons learn labels from 0 to {_LABELS - 1}, not {wrong[0]}")
        self._marks = None
        super().store(patterns, values, examples, chosen)

    def forget(self, examples: np.ndarray) -> None:
        self._marks = None
        super().forget(examples)

    def restore(self, arrays: Mapping[str, np.ndarray]) -> None:
        self._marks = None
        super().restore(arrays)

    def search(self, patterns: np.ndarray) -> Match:
        most, winners = np.empty((2, len(patterns), self.neurons), np.int32)
        for sample, pattern in enumerate(patterns):
            votes = self._votes(self._unpacked(pattern))
            most[sample], winners[sample] = votes.max(axis=1), votes.argmax(axis=1)
        winners *= ON if self._is_binary else 1
        distances = np.where(most > 0, self._rams - most, self.synapses + 1)
        return Match(winners.astype(self.dtype), np.full_like(distances, -1), distances)

    def _votes(self, queries: np.ndarray) -> np.ndarray:
        """(neuron, label), as far as the highest label that gets a vote."""
        entries, marks = self._marks = self._marks or self._marked_entries()
        wanted = self._entries(self._table_of, queries)
        nearest = np.searchsorted(entries, wanted)
        found = np.where(entries[nearest] == wanted, marks[nearest], 0)
        labels = np.arange(max(1, int(found.max()).bit_length()))
        return (found[:, :, None] >> labels & 1).sum(axis=1)

    def _marked_entries(self) -> tuple[np.ndarray, np.ndarray]:
        """The sorted entries in use, then one past all others; and for each, a bit for each of its labels."""
        tables, rows = np.nonzero(np.arange(self.row_count) < self._counts[:, None])
        addressed = self._entries(tables, self._rows["patterns"][tables, rows])
        entries, positions = np.unique(addressed, return_inverse=True)
        marks = np.zeros(len(entries) + 1, np.int64)
        np.bitwise_or.at(marks, positions, 1 << self._labels(self._rows["values"][tables, rows])[:, None])
        return np.append(entries, np.iinfo(np.int64).max), marks

    def _entries(self, tables: np.ndarray, bits: np.ndarray) -> np.ndarray:
        """For each pattern and RAM, one number that joins its table, the RAM and the address."""
        runs = bits[:, : self._rams * self._bits].reshape(len(bits), self._rams, self._bits)
        rams = tables[:, None] * self._rams + np.arange(self._rams)
        return rams << self._bits | runs @ (1 << np.arange(self._bits, dtype=np.uint16))

    def _labels(self, values: np.ndarray) -> np.ndarray:
        return (values != 0 if self._is_binary else values).astype(np.int64)
