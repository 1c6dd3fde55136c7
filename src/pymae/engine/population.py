"""The neurons of one layer: their wiring, their memory, and how they learn and answer."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from pymae.engine.cells import ON, convert_cells, dtype_of, random_cells, to_cells
from pymae.engine.encoders import Batches, Encoder, flat_buffer, make_encoder
from pymae.engine.kinds import make_memory
from pymae.engine.memory import HammingMemory
from pymae.engine.randomness import stream
from pymae.engine.wiring import Wiring
from pymae.errors import Notice, PymaeError, error_at
from pymae.graph.limits import refuse_past_memory
from pymae.graph.model import CellType, NeuronLayerSpec
from pymae.kernels import gather

CellsOf = Callable[[str], np.ndarray]
"""Gives a layer's (samples, height, width) cells by its name."""


class Answer(NamedTuple):
    """Each is (samples, height, width). Rows and distances are -1 where memory gave none."""

    cells: np.ndarray
    rows: np.ndarray
    distances: np.ndarray
    by_label: np.ndarray | None = None
    """If asked for, (samples, height, width, labels): the distance to each label's nearest row."""
    examples: np.ndarray | None = None
    """With `by_label`: the example that taught each row."""

    @classmethod
    def joined(cls, answers: Sequence["Answer"]) -> "Answer":
        """One answer for all their samples. They must have the details."""
        return cls(*map(np.concatenate, zip(*answers, strict=True)))


class Population:
    def __init__(self, wiring: Wiring, teacher: str | None, seed: int) -> None:
        self.wiring, self.teacher = wiring, teacher
        self.spec = spec = wiring.layer
        self.is_connected = True
        """False after CDL's `destroy`, until `reload`."""
        self.last_answer: Answer | None = None
        self._synapses = wiring.offsets.shape[1]
        with _located(spec):
            self.memory = make_memory(spec, self._synapses, seed)
        self._untrained = _untrained_answers(spec, seed)
        self._remembers = (wiring.counts > 0) & ~wiring.relays
        self._all_remember = bool(self._remembers.all())

    @property
    def can_learn(self) -> bool:
        return self.is_connected and self.teacher is not None and bool(self._remembers.any())

    def patterns(self, cells_of: CellsOf) -> np.ndarray:
        """The packed bits that the synapses read."""
        return self._encode(self._batches(cells_of))

    def expect(self, samples: int) -> None:
        """Prepare to learn so many samples."""
        if samples > 1 and isinstance(self.memory, HammingMemory):
            with _located(self.spec):
                self.memory.expect(samples, int(self._remembers.sum()))

    def learn(self, cells_of: CellsOf, examples: np.ndarray, chosen: np.ndarray | None = None) -> None:
        """Store what the synapses read with the teacher's cells, in every neuron or the `chosen` ones."""
        assert self.teacher is not None
        if not self._all_remember:
            chosen = self._remembers if chosen is None else chosen & self._remembers
        had_overwritten = self.memory.overwritten
        wanted = cells_of(self.teacher).reshape(len(examples), -1)
        batches, encode = self._batches(cells_of), self._encode
        is_built_in = not callable(self.spec.kind.bits)  # A plug-in's code must stay on this thread.
        patterns: Any = (
            (lambda piece: encode([batch[piece] for batch in batches]))
            if len(examples) > 1 and is_built_in and isinstance(self.memory, HammingMemory)
            else encode(batches)
        )
        with _located(self.spec):
            self.memory.store(patterns, wanted, examples, chosen)
        refuse_past_memory(self.memory.nbytes, f"the memory of '{self.spec.name}'")
        if self.memory.overwritten and not had_overwritten:
            full = f"the memory of '{self.spec.name}' is full at its stated {self.spec.capacity:,} rows"
            warnings.warn(f"{self.spec.span}: {full}; new examples now overwrite old ones", Notice, 2)

    def answer(self, cells_of: CellsOf, label_count: int = 0) -> Answer:
        """With `label_count`, the same search gives the details for the labels from 0 to one less than it."""
        batches = self._batches(cells_of)
        details: list[np.ndarray] = []
        if self.memory.row_count or label_count:
            cells, rows, distances, *details = self._search(self._encode(batches), label_count)
            may_be_blank = not isinstance(self.memory, HammingMemory) or self.memory.has_empty_table
            if may_be_blank and distances.max() > self._synapses:
                is_blank = distances > self._synapses
                cells, distances = (
                    np.where(is_blank, self._untrained, cells),
                    np.where(is_blank, -1, distances),
                )
        else:
            flat_shape = len(batches[0]), self.spec.size
            rows = distances = np.full(flat_shape, -1, np.int32)
            cells = np.broadcast_to(self._untrained, flat_shape)
        if self.spec.kind.silent_on_zero:
            cells = cells * self._sees_anything(flat_buffer(batches))
        if not self._all_remember:
            cells = np.where(self._remembers, cells, self._without_memory(cells_of, batches))
        shape = len(cells), *self.spec.shape
        details = [table.reshape(shape + table.shape[2:]) for table in details]
        answer = Answer(cells.reshape(shape), rows.reshape(shape), distances.reshape(shape), *details)
        self.last_answer = answer
        return answer

    def _search(self, patterns: np.ndarray, label_count: int) -> tuple[np.ndarray, ...]:
        if not label_count:
            return self.memory.search(patterns)
        if not isinstance(self.memory, HammingMemory):
            raise error_at(self.spec.span, f"{self.spec.kind.name} neurons give no distances by label")
        match, by_label = self.memory.search_by_label(patterns, label_count)
        return *match, by_label, self.memory.examples_of(match.rows)

    def _without_memory(self, cells_of: CellsOf, batches: Batches) -> np.ndarray:
        """One-to-one neurons copy their source cell, and neurons with no synapses keep their value."""
        converted = [
            _relayed(batch, source.type, self.spec.type)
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


def _untrained_answers(spec: NeuronLayerSpec, seed: int) -> np.ndarray:
    shape, answer = (1, spec.size), spec.kind.empty_answer
    if answer is None:
        return random_cells(stream(seed, spec.name, "untrained"), shape, spec.type)
    return to_cells(np.full(shape, answer), spec.type, rgb=False)


def _relayed(cells: np.ndarray, source: CellType, target: CellType) -> np.ndarray:
    if target is CellType.BLACK_AND_WHITE:
        return (convert_cells(cells, source, CellType.GREY) >> 7 & 1) * ON
    return convert_cells(cells, source, target)


@contextmanager
def _located(spec: NeuronLayerSpec) -> Iterator[None]:
    try:
        yield
    except PymaeError as error:
        raise error_at(spec.span, str(error)) from None
