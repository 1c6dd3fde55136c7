"""The neurons of one layer: their wiring, their memory, and how they learn and answer."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pymae.engine.cells import convert_cells, dtype_of, random_cells
from pymae.engine.encoders import Batches, Encoder, flat_buffer, make_encoder
from pymae.engine.memory import HammingMemory
from pymae.engine.randomness import derived_seed, stream
from pymae.engine.wiring import Wiring
from pymae.errors import Notice
from pymae.graph.limits import refuse_past_memory
from pymae.kernels import gather

CellsOf = Callable[[str], np.ndarray]
"""Gives a layer's (samples, height, width) cells by its name."""


@dataclass(frozen=True)
class Answer:
    """Each is (samples, height, width). Rows and distances are -1 where no stored row was used."""

    cells: np.ndarray
    rows: np.ndarray
    distances: np.ndarray


class Population:
    def __init__(self, wiring: Wiring, teacher: str | None, seed: int) -> None:
        self.wiring, self.teacher = wiring, teacher
        self.spec = spec = wiring.layer
        self.is_connected = True
        """False after CDL's `destroy`, until `reload`."""
        self.last_answer: Answer | None = None
        self.memory = HammingMemory(
            spec.size,
            wiring.offsets.shape[1],
            dtype_of(spec.type),
            seed=derived_seed(seed, spec.name, "memory"),
            shared=spec.shared_memory,
            capacity=spec.capacity,
        )
        self._untrained = random_cells(stream(seed, spec.name, "untrained"), (1, spec.size), spec.type)
        self._remembers = (wiring.counts > 0) & ~wiring.relays
        self._all_remember = bool(self._remembers.all())

    @property
    def can_learn(self) -> bool:
        return self.is_connected and self.teacher is not None and bool(self._remembers.any())

    def patterns(self, cells_of: CellsOf) -> np.ndarray:
        """The packed bits that the synapses read."""
        return self._encode(self._batches(cells_of))

    def learn(self, cells_of: CellsOf, examples: np.ndarray, chosen: np.ndarray | None = None) -> None:
        """Store what the synapses read with the teacher's cells, in every neuron or the `chosen` ones."""
        assert self.teacher is not None
        if not self._all_remember:
            chosen = self._remembers if chosen is None else chosen & self._remembers
        had_overwritten = self.memory.overwritten
        wanted = cells_of(self.teacher).reshape(len(examples), -1)
        self.memory.store(self.patterns(cells_of), wanted, examples, chosen)
        refuse_past_memory(self.memory.nbytes, f"the memory of '{self.spec.name}'")
        if self.memory.overwritten and not had_overwritten:
            full = f"the memory of '{self.spec.name}' is full at its stated {self.spec.capacity:,} rows"
            warnings.warn(f"{self.spec.span}: {full}; new examples now overwrite old ones", Notice, 2)

    def answer(self, cells_of: CellsOf) -> Answer:
        batches = self._batches(cells_of)
        flat_shape = len(batches[0]), self.spec.size
        if self.memory.row_count:
            match = self.memory.search(self._encode(batches))
            rows, distances = match.rows, match.distances
            cells = match.values if rows.min() >= 0 else np.where(rows < 0, self._untrained, match.values)
        else:
            rows = distances = np.full(flat_shape, -1, np.int32)
            cells = np.broadcast_to(self._untrained, flat_shape)
        if self.spec.kind.silent_on_zero:
            cells = cells * self._sees_anything(flat_buffer(batches))
        if not self._all_remember:
            cells = np.where(self._remembers, cells, self._without_memory(cells_of, batches))
        self.last_answer = Answer(
            *(table.reshape(-1, *self.spec.shape) for table in (cells, rows, distances))
        )
        return self.last_answer

    def _without_memory(self, cells_of: CellsOf, batches: Batches) -> np.ndarray:
        """One-to-one neurons copy their source cell, and neurons with no synapses keep their value."""
        converted = [
            convert_cells(batch, source.type, self.spec.type)
            for batch, source in zip(batches, self.wiring.sources, strict=True)
        ]
        copied = flat_buffer(converted, dtype_of(self.spec.type).type)[:, self.wiring.offsets[:, 0]]
        return np.where(self.wiring.relays, copied, cells_of(self.spec.name).reshape(copied.shape))

    def _batches(self, cells_of: CellsOf) -> Batches:
        return [cells_of(source.name) for source in self.wiring.sources]

    @cached_property
    def _encode(self) -> Encoder:
        return make_encoder(self.wiring)

    @cached_property
    def _sees_anything(self) -> gather.AnyNonzero:
        return gather.AnyNonzero(self.wiring.offsets)
