"""The synapses of one layer of neurons."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pymae.engine.cells import FLOAT_KEYS, KEY_RANGE
from pymae.engine.placement import OUTSIDE, Placement
from pymae.engine.randomness import stream
from pymae.errors import PymaeError, error_at
from pymae.graph.model import CellType, ConnectionSpec, Graph, LayerSpec, NeuronLayerSpec, Pattern

NULL = 0
"""The offset of a synapse that always reads 0."""


@dataclass(frozen=True)
class Wiring:
    """Offsets point into one buffer: a null cell, then each source's cells, top row first."""

    layer: NeuronLayerSpec
    sources: tuple[LayerSpec, ...]
    offsets: np.ndarray
    """(neurons, synapses). Where `within` gives neurons unequal numbers, NULL fills the rest."""
    counts: np.ndarray
    keys: np.ndarray | None
    """As `offsets`: what each synapse is sensitive to. None for neurons that use no keys."""
    relays: np.ndarray
    """Which neurons are one-to-one: they copy the cell under their first synapse."""

    def __post_init__(self) -> None:
        # Wirings also come from files, and the kernels check no bounds.
        name, offsets = self.layer.name, self.offsets
        per_neuron = (self.layer.size,)
        if offsets.ndim != 2 or not offsets.shape[:1] == self.counts.shape == self.relays.shape == per_neuron:
            raise ValueError(f"the wiring of '{name}' is for another number of neurons")
        if offsets.dtype != np.int32 or offsets.min() < 0 or offsets.max() >= self.starts[-1]:
            raise ValueError(f"a synapse of '{name}' lies outside its sources")
        key_shape = None if self.keys is None else self.keys.shape
        if key_shape != (offsets.shape if uses_keys(self.layer, self.sources) else None):
            raise ValueError(f"the wiring of '{name}' is for another kind of neuron")

    @cached_property
    def starts(self) -> np.ndarray:
        """Where each source begins in the buffer, and last the buffer's length."""
        return np.cumsum([1, *(source.size for source in self.sources)])

    @property
    def is_used(self) -> np.ndarray:
        return np.arange(self.offsets.shape[1]) < self.counts[:, None]

    def sensitivity(self, source: LayerSpec) -> CellType:
        return self.layer.sensitivity or source.type

    def synapses_of(self, neuron: int) -> list[tuple[str, int, int] | None]:
        """Each synapse's (layer, x, y), with y counted from the top, or None for a null synapse."""
        offsets = self.offsets[neuron, : self.counts[neuron]]
        found: list[tuple[str, int, int] | None] = []
        for offset, index in zip(offsets, np.searchsorted(self.starts, offsets, "right") - 1, strict=True):
            y, x = divmod(int(offset - self.starts[index]), self.sources[index].width)
            found.append(None if offset == NULL else (self.sources[index].name, x, y))
        return found


def sources_of(graph: Graph, layer: NeuronLayerSpec) -> tuple[LayerSpec, ...]:
    names = dict.fromkeys(connection.source for connection in graph.connections_to(layer.name))
    return tuple(graph.layers[name] for name in names)


def uses_keys(layer: NeuronLayerSpec, sources: tuple[LayerSpec, ...]) -> bool:
    sensitivities = {layer.sensitivity or source.type for source in sources}
    return layer.kind.bits == "keyed" or CellType.COLOUR_SELECTIVE in sensitivities


def draw_wiring(graph: Graph, layer: NeuronLayerSpec, seed: int) -> Wiring:
    sources = sources_of(graph, layer)
    shape = layer.size, graph.synapses_per_neuron(layer.name)
    keys = np.zeros(shape, np.float32) if uses_keys(layer, sources) else None
    counts, relays = np.zeros(layer.size, np.int32), np.zeros(layer.size, bool)
    wiring = Wiring(layer, sources, np.zeros(shape, np.int32), counts, keys, relays)
    earlier: Counter[str] = Counter()
    for connection in graph.connections_to(layer.name):
        identity = seed, connection.source, connection.target, earlier[connection.source]
        earlier[connection.source] += 1
        try:
            _append(wiring, graph, connection, stream(*identity, "cells"), stream(*identity, "keys"))
        except PymaeError as error:
            raise error_at(connection.span, str(error)) from None
    return wiring


def _append(
    wiring: Wiring,
    graph: Graph,
    connection: ConnectionSpec,
    cell_stream: np.random.Generator,
    key_stream: np.random.Generator,
) -> None:
    source = graph.layers[connection.source]
    start, sensitivity = int(wiring.starts[wiring.sources.index(source)]), wiring.sensitivity(source)
    scale = graph.variables["LOG_POLAR_SCALE_FACTOR"]
    shared_keys = _draw_keys(key_stream, (1, connection.synapses), sensitivity)
    for neurons, cells in Placement(connection, source, wiring.layer, cell_stream, scale).blocks():
        slots = _next_slots(neurons, wiring.counts[neurons], connection.synapses)
        wiring.offsets[slots] = np.where(cells == OUTSIDE, NULL, start + cells)
        if wiring.keys is not None:
            keys = (
                shared_keys if connection.same_pattern else _draw_keys(key_stream, cells.shape, sensitivity)
            )
            wiring.keys[slots] = np.where(cells == OUTSIDE, 0, keys)
        if connection.pattern is Pattern.ONE_TO_ONE:
            wiring.relays[neurons] |= wiring.counts[neurons] == 0
        wiring.counts[neurons] += connection.synapses


def _next_slots(
    neurons: np.ndarray, counts: np.ndarray, synapses: int
) -> tuple[np.ndarray, np.ndarray | slice]:
    if counts.min() == counts.max():  # The usual case, and far quicker to index.
        return neurons, slice(counts[0], counts[0] + synapses)
    return neurons[:, None], counts[:, None] + np.arange(synapses)


def _draw_keys(random: np.random.Generator, shape: tuple[int, ...], sensitivity: CellType) -> np.ndarray:
    if sensitivity is CellType.BLACK_AND_WHITE:
        return np.full(shape, KEY_RANGE - 1)
    if sensitivity is CellType.FLOAT:
        return random.choice(FLOAT_KEYS, shape)
    return random.integers(0, KEY_RANGE, shape, np.int32)
