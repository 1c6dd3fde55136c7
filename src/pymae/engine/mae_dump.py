"""Moving a network over from MAE: the wiring, cells and memories that its `unload to` wrote."""

import re
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from pymae.engine.cells import KEY_RANGE, ON, dtype_of
from pymae.engine.kinds import fill
from pymae.engine.mae_records import WORD_SIZES, RecordReader
from pymae.engine.memory import HammingMemory
from pymae.engine.placement import cell_index
from pymae.engine.population import Population
from pymae.engine.wiring import Wiring
from pymae.errors import Notice, PymaeError
from pymae.files import PathLike, naming_failures
from pymae.graph.limits import refuse_past_memory
from pymae.graph.model import CellType, Graph, LayerSpec, NeuronLayerSpec, Pattern
from pymae.kernels.patterns import word_count

if TYPE_CHECKING:
    from pymae.engine.network import Network

Runs = list[np.ndarray]

_TEXT_DUMP = re.compile(rb"(\d+\r?\n){3}")
_NULL_LAYER = -1


def load_dump(network: "Network", path: PathLike, names: Iterable[str] | None) -> None:
    """Load the named layers, or all. The network changes only once the whole file is known to fit."""
    graph = network.graph
    layers = [layer for layer in graph.layers.values() if isinstance(layer, NeuronLayerSpec)]
    ids = {layer.name: number for number, layer in enumerate([*graph.inputs, *layers])}
    wanted = {layer.name for layer in layers}
    if names is not None:
        wanted &= {network.layer(name).name for name in names}
    data = _mapped(path)
    try:
        _check_kinds(network.populations.values())
        runs = {name: found for name, found in _records(data, layers, ids).items() if name in wanted}
        loaded = {name: _population(network, name, found, ids) for name, found in runs.items()}
    except ValueError as misfit:
        raise PymaeError(f"{path}: cannot load it as MAE's dump of this architecture: {misfit}") from None
    for name, population in loaded.items():
        layer = network.layers[name]
        layer.cells[::-1] = _as_cells(_joined(runs[name], "cell"), layer.type).reshape(layer.shape)
        if population:
            network.populations[name] = population
            network.example_count = max(network.example_count, population.memory.row_count)
    for population in filter(None, loaded.values()):
        _warn_of_other_bits(population.wiring)


def _mapped(path: PathLike) -> np.ndarray:
    with naming_failures(path), Path(path).open("rb") as file:
        start = file.read(64)
        if _TEXT_DUMP.match(start):
            raise PymaeError(
                f"{path}: this is MAE's text dump, which holds no wiring, and its patterns mean nothing "
                'without it; in MAE, write the binary dump with `unload to "FILE";`'
            )
        return np.asarray(np.memmap(file, np.uint8, "r")) if start else np.zeros(0, np.uint8)


def _check_kinds(populations: Iterable[Population]) -> None:
    for population in populations:
        layer = population.spec
        if layer.shared_memory and layer.size > 1:
            raise ValueError(f"'{layer.name}' uses shared memory, which MAE does not dump correctly")
        if not isinstance(population.memory, HammingMemory):
            raise ValueError(f"'{layer.name}' has {layer.kind.name} neurons, whose dump pymae does not read")


def _records(data: np.ndarray, layers: list[NeuronLayerSpec], ids: dict[str, int]) -> dict[str, Runs]:
    """The file does not state its word size, so try each, and report the one that read further."""
    failures = []
    for word_size in WORD_SIZES:
        reader = RecordReader(data, word_size)
        try:
            runs = {layer.name: list(reader.read_layer(layer, ids[layer.name])) for layer in layers}
            if reader.position < len(data):
                raise ValueError("it holds more neurons than the architecture has")
            return runs
        except ValueError as misfit:
            failures.append((reader.position, misfit))
    raise max(failures, key=lambda failure: failure[0])[1]


def _population(network: "Network", name: str, runs: Runs, ids: dict[str, int]) -> Population | None:
    if name not in network.populations:
        if _joined(runs, "synapse_count").any():
            raise ValueError(f"'{name}' has synapses there and none here")
        return None
    present = network.populations[name]
    population = Population(_wiring(network.graph, present.wiring, runs, ids), present.teacher, network.seed)
    assert isinstance(population.memory, HammingMemory)
    _fill_memory(population.memory, population.spec, runs)
    return population


def _wiring(graph: Graph, drawn: Wiring, runs: Runs, ids: dict[str, int]) -> Wiring:
    counts = _checked_counts(graph, drawn, runs)
    offsets = np.zeros_like(drawn.offsets)
    keys = None if drawn.keys is None else np.zeros_like(drawn.keys)
    with_float_keys = [
        ids[found.name] for found in drawn.sources if drawn.sensitivity(found) is CellType.FLOAT
    ]
    for neurons, run in _placed(runs, drawn.layer):
        synapses = np.array(run["synapses"])
        slots = neurons, slice(synapses.shape[1])
        offsets[slots] = _offsets(drawn, synapses, ids)
        if keys is not None:
            is_float = np.isin(synapses["layer"], with_float_keys)
            keys[slots] = np.where(is_float, synapses["key"].view(np.float32), synapses["key"] % KEY_RANGE)
    return replace(drawn, offsets=offsets, counts=counts, keys=keys)


def _checked_counts(graph: Graph, drawn: Wiring, runs: Runs) -> np.ndarray:
    layer = drawn.layer
    counts = _joined(runs, "synapse_count").reshape(layer.shape)[::-1].flatten()
    # Where a shared Gaussian pattern leaves its source, MAE drops the synapse.
    may_lack_some = any(
        connection.same_pattern and connection.pattern in (Pattern.GAUSSIAN, Pattern.ELLIPTICAL)
        for connection in graph.connections_to(layer.name)
    )
    misfits = counts != drawn.counts
    if may_lack_some and counts.max() == drawn.counts.max():
        misfits = counts > drawn.counts
    if misfits.any():
        there, here = counts[misfits][0], drawn.counts[misfits][0]
        raise ValueError(f"a neuron of '{layer.name}' has {there} inputs there and {here} here")
    return counts


def _offsets(drawn: Wiring, synapses: np.ndarray, ids: dict[str, int]) -> np.ndarray:
    offsets = np.zeros(synapses.shape, np.int32)
    is_known = synapses["layer"] == _NULL_LAYER
    for source, start in zip(drawn.sources, drawn.starts.tolist(), strict=False):
        mine = (synapses["layer"] == ids[source.name]) & (synapses["neuron"].view(np.uint32) < source.size)
        np.copyto(offsets, start + _flipped(synapses["neuron"], source), where=mine)
        is_known |= mine
    if not is_known.all():
        raise ValueError(f"'{drawn.layer.name}' is connected to other layers there, or to larger ones")
    return offsets


def _fill_memory(memory: HammingMemory, layer: NeuronLayerSpec, runs: Runs) -> None:
    rows, width = int(_joined(runs, "row_count").max()), word_count(memory.synapses)
    if rows > (layer.capacity or rows):
        raise ValueError(f"'{layer.name}' has {rows:,} rows there, and its memory size is {layer.capacity:,}")
    refuse_past_memory(2 * rows * layer.size * (width + 1) * 4, f"loading the memory of '{layer.name}'")
    counts = np.zeros(layer.size, np.int32)
    octets = np.zeros((rows, layer.size, width * 4), np.uint8)
    values = np.zeros((rows, layer.size), dtype_of(layer.type))
    for neurons, run in _placed(runs, layer):
        patterns = run["rows"]["pattern"][:, :, : width * 4]
        counts[neurons] = count = patterns.shape[1]
        octets[:count, neurons, : patterns.shape[2]] = patterns.swapaxes(0, 1)
        values[:count, neurons] = _as_cells(run["rows"]["value"], layer.type).T
    fill(memory, counts, octets.view("<u4"), values, np.arange(rows))


def _warn_of_other_bits(wiring: Wiring) -> None:
    layer = wiring.layer
    differs = not layer.sensitivity and any(source.type != layer.type for source in wiring.sources)
    if differs and layer.kind.bits == "keyed" and not wiring.relays.all():
        message = (
            f"{layer.span}: MAE formed the patterns of '{layer.name}' by its output type, and pymae does "
            f"by its sources' types; declare it `{layer.type} sensitive` to match the dump"
        )
        warnings.warn(message, Notice, stacklevel=4)


def _placed(runs: Runs, layer: LayerSpec) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Each run, after its neurons' indices here."""
    return ((_flipped(run["neuron"], layer), run) for run in runs)


def _flipped(numbers: np.ndarray, layer: LayerSpec) -> np.ndarray:
    """MAE numbers cells from the bottom row."""
    y = numbers // layer.width
    return cell_index(numbers - y * layer.width, y, layer)


def _joined(runs: Runs, field: str) -> np.ndarray:
    return np.concatenate([run[field] for run in runs])


def _as_cells(words: np.ndarray, cell_type: CellType) -> np.ndarray:
    if cell_type is CellType.BLACK_AND_WHITE:
        return (words != 0) * np.uint8(ON)
    return words.view(dtype_of(cell_type))
