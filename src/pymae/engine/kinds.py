"""What every kind of memory offers, and which one a layer gets."""

from collections.abc import Mapping
from typing import Protocol

import numpy as np

from pymae.engine.cells import dtype_of, random_cells
from pymae.engine.memory import HammingMemory, Match, Overwrite
from pymae.engine.plain_memory import BytewiseMemory, ReducingMemory
from pymae.engine.randomness import derived_seed, stream
from pymae.engine.weighted_memory import WeightedMemory
from pymae.engine.wisard import WisardMemory
from pymae.graph.limits import refuse_past_memory
from pymae.graph.model import NeuronLayerSpec
from pymae.kernels.patterns import WORD_BITS, word_count
from pymae.registry.definitions import USUAL_ROWS

_NO_EXAMPLE = -1
_PLAIN = {"reducing": ReducingMemory, "weighted": WeightedMemory, "voting": WisardMemory}


class Memory(Protocol):
    """`HammingMemory` documents each member. A distance above the number of synapses means no answer."""

    @property
    def row_count(self) -> int: ...
    @property
    def overwritten(self) -> bool: ...
    @property
    def nbytes(self) -> int: ...

    def store(
        self, patterns: np.ndarray, values: np.ndarray, examples: np.ndarray, chosen: np.ndarray | None = None
    ) -> None: ...
    def search(self, patterns: np.ndarray) -> Match: ...
    def forget(self, examples: np.ndarray) -> None: ...
    def clear(self) -> None: ...
    def table(self, neuron: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]: ...
    def to_arrays(self) -> dict[str, np.ndarray]: ...
    def restore(self, arrays: Mapping[str, np.ndarray]) -> None: ...


def make_memory(layer: NeuronLayerSpec, synapses: int, seed: int) -> Memory:
    kind, shape = layer.kind, (layer.size, synapses, dtype_of(layer.type))
    own_seed, shared, capacity = derived_seed(seed, layer.name, "memory"), layer.shared_memory, layer.capacity
    if plain := BytewiseMemory if kind.bits == "low_byte" else _PLAIN.get(kind.memory):
        return plain(*shape, seed=own_seed, shared=shared, capacity=capacity)
    overwrite = Overwrite.EQUAL_OR_RANDOM if kind.memory == "replacing" else Overwrite.SOMETIMES_NEAREST
    memory = HammingMemory(*shape, seed=own_seed, shared=shared, capacity=capacity, overwrite=overwrite)
    if kind.starts_full:
        _fill_at_random(memory, layer, stream(seed, layer.name, "first rows"))
    return memory


def fill(
    memory: HammingMemory, counts: np.ndarray, words: np.ndarray, values: np.ndarray, examples: np.ndarray
) -> None:
    """Give an empty memory these rows. `examples` has one number for each row; the rest is as `to_arrays`."""
    words[..., -1] &= 2 ** ((memory.synapses - 1) % WORD_BITS + 1) - 1
    columns = 1 if counts.min() == counts.max() else len(counts)
    taught_by = np.broadcast_to(examples.astype(np.int32)[:, None], (len(examples), columns))
    memory.restore(
        memory.to_arrays() | {"counts": counts, "words": words, "values": values, "examples": taught_by}
    )


def _fill_at_random(memory: HammingMemory, layer: NeuronLayerSpec, random: np.random.Generator) -> None:
    rows, tables, width = (
        layer.capacity or USUAL_ROWS,
        1 if memory.shared else layer.size,
        word_count(memory.synapses),
    )
    refuse_past_memory(2 * rows * tables * (width + 1) * 4, f"the first memory of '{layer.name}'")
    words = random.integers(0, 2**WORD_BITS, (rows, tables, width), np.uint32)
    values = random_cells(random, (rows, tables), layer.type)
    fill(memory, np.full(tables, rows, np.int32), words, values, np.full(rows, _NO_EXAMPLE))
