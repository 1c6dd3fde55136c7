"""What a saved network holds, and putting it back."""

import warnings
from collections.abc import Callable, Mapping
from copy import deepcopy
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from pymae.engine.archive import damage_named, is_storable, read_archive, write_archive
from pymae.engine.cells import ON
from pymae.engine.layers import Input, Layer
from pymae.engine.population import Population
from pymae.engine.wiring import Wiring, sources_of
from pymae.errors import Notice, PymaeError, Source
from pymae.files import PathLike, from_portable, to_portable
from pymae.graph.build import build_graph
from pymae.graph.model import CellType, Graph, NeuronLayerSpec
from pymae.registry.catalogue import Registry
from pymae.registry.definitions import Role

if TYPE_CHECKING:
    from pymae.engine.network import Network


def refuse_source_name(path: PathLike) -> None:
    if Path(path).suffix.lower() in (".nadl", ".con", ".cdl", ".cml", ".py"):
        raise PymaeError(f"{path}: that is the name of a source file; save networks as NAME.pymae")


def save(network: "Network", path: PathLike) -> None:
    graph = network.graph
    refuse_source_name(path)
    write_archive(
        path,
        {
            **_source_contents(graph, Path(path).parent),
            "overrides": dict(graph.overrides),
            "plugins": _plugins_in_use(graph),
            "seed": network.seed,
            **_changing_contents(network),
        },
    )


def copy_of(network: "Network") -> "Network":
    """What saving and opening it would give. The wiring never changes, so the two share it."""
    wirings = {name: population.wiring for name, population in network.populations.items()}
    twin = type(network)(network.graph, network.seed, type(network.script), wirings)
    twin.start()
    _restore(twin, deepcopy(_changing_contents(network)))
    return twin


def open_saved(
    path: PathLike, registry: Registry, make: Callable[[Graph, int, Mapping[str, Wiring]], "Network"]
) -> "Network":
    saved = read_archive(path)
    with damage_named(path):
        missing = [
            f"the {role} '{name}'"
            for role, name in saved["plugins"]
            if (role, name) not in registry.plugged_in
        ]
        if missing:
            raise PymaeError(
                f"{path}: it needs a plug-in that defines {', '.join(missing)}; name one with --plugin"
            )
        graph = _graph(saved, Path(path).parent, registry)
        wirings = {name: _wiring(graph, name, found) for name, found in saved["neurons"].items()}
        network = make(graph, saved["seed"], wirings)
        network.start()
        _restore(network, saved)
    return network


def reload_neurons(network: "Network", path: PathLike, names: list[str]) -> None:
    """Take these layers' wiring, memory and cells from a saved network of the same shape."""
    saved = read_archive(path)
    with damage_named(path):
        reloaded = {}
        for name in names:
            if name not in saved["neurons"]:
                raise PymaeError(f"{path}: it holds no neurons for the layer '{name}'")
            try:
                wiring = _wiring(network.graph, name, saved["neurons"][name])
                cells, own = saved["layers"][name]["cells"], network.layers[name]
                if (cells.shape, cells.dtype) != (own.shape, own.dtype):
                    raise ValueError(f"'{name}' has another size or type there")
                reloaded[name] = Population(wiring, network.graph.teachers.get(name), saved["seed"])
                reloaded[name].memory.restore(saved["neurons"][name]["memory"])
            except ValueError as misfit:
                raise PymaeError(f"{path}: it does not fit this architecture: {misfit}") from None
        for name in names:
            _restore_layer(network.layers[name], saved["layers"][name])
        network.populations.update(reloaded)
        network.example_count = max(network.example_count, saved["examples"])


def _changing_contents(network: "Network") -> dict[str, Any]:
    return {
        "examples": network.example_count,
        "random": network.random.bit_generator.state,
        "variables": {name: variable.value for name, variable in network.variables.items()},
        "script": network.script.state(),
        "state": _storable(network.state),
        "callbacks": {key: _storable(found.state) for key, found in network.contexts.items() if found.state},
        "layers": {name: _layer_contents(layer) for name, layer in network.layers.items()},
        "neurons": {name: _neuron_contents(found) for name, found in network.populations.items()},
    }


def _source_contents(graph: Graph, folder: Path) -> dict[str, Any]:
    def contents(source: Source) -> dict[str, str]:
        return {"path": to_portable(source.name, folder), "text": source.text}

    included = [
        {"by": to_portable(including, folder), "as": name, **contents(source)}
        for (including, name), source in graph.included.items()
    ]
    return {"source": contents(graph.source), "included": included}


def _graph(saved: dict[str, Any], folder: Path, registry: Registry) -> Graph:
    def source(contents: dict[str, str]) -> Source:
        return Source(from_portable(contents["path"], folder), contents["text"])

    included = {(from_portable(file["by"], folder), file["as"]): source(file) for file in saved["included"]}
    return build_graph(
        source(saved["source"]), registry, saved["overrides"], lambda by, name: included[by.name, name]
    )


def _plugins_in_use(graph: Graph) -> list[tuple[Role, str]]:
    used = {(call.role, call.callback.name) for call in graph.calls}
    used |= {
        (Role.NEURON, spec.kind.name) for spec in graph.layers.values() if isinstance(spec, NeuronLayerSpec)
    }
    return sorted(used & graph.registry.plugged_in)


def _storable(state: dict[str, Any]) -> dict[str, Any]:
    kept = {key: value for key, value in state.items() if is_storable({key: value})}
    for key in state.keys() - kept.keys():
        message = (
            f"the callback state {key!r} is not saved: it is not made of numbers, strings, lists and arrays"
        )
        warnings.warn(message, Notice, stacklevel=5)
    return kept


def _layer_contents(layer: Layer) -> dict[str, Any]:
    cells = layer.narrow_cells.astype(layer.dtype, copy=False)
    if isinstance(layer, Input):
        return {"cells": cells, "image": layer.image, "gaze": layer.upward_gaze, "origin": layer.origin}
    return {"cells": cells}


def _neuron_contents(population: Population) -> dict[str, Any]:
    wiring = population.wiring
    return {
        "sources": [[source.name, source.width, source.height] for source in wiring.sources],
        "offsets": wiring.offsets,
        "counts": wiring.counts,
        "keys": wiring.keys,
        "relays": wiring.relays,
        "connected": population.is_connected,
        "memory": population.memory.to_arrays(),
    }


def _wiring(graph: Graph, name: str, saved: dict[str, Any]) -> Wiring:
    layer = graph.layers[name]
    if not isinstance(layer, NeuronLayerSpec):
        raise ValueError(f"'{name}' is not a neuronlayer")
    sources = sources_of(graph, layer)
    if saved["sources"] != [[source.name, source.width, source.height] for source in sources]:
        raise ValueError(f"'{name}' is connected to other layers there")
    return Wiring(layer, sources, saved["offsets"], saved["counts"], saved["keys"], saved["relays"])


def _restore(network: "Network", saved: dict[str, Any]) -> None:
    network.example_count = int(saved["examples"])
    network.random.bit_generator.state = saved["random"]
    network.script.restore(saved["script"])
    network.state.update(saved["state"])
    for name, value in saved["variables"].items():
        network.variables[name].value = value
    for key, state in saved["callbacks"].items():
        network.context(key).state.update(state)
    for name, layer in network.layers.items():
        _restore_layer(layer, saved["layers"][name])
    for name, population in network.populations.items():
        population.is_connected = bool(saved["neurons"][name]["connected"])
        population.memory.restore(saved["neurons"][name]["memory"])


def _restore_layer(layer: Layer, saved: dict[str, Any]) -> None:
    if isinstance(layer, Input):
        layer.show(saved["image"])
        layer.upward_gaze, layer.origin = tuple(saved["gaze"]), tuple(saved["origin"])
        layer.is_stale = False  # The saved cells are its window.
    cells = np.empty(layer.shape, layer.dtype)
    np.copyto(cells, saved["cells"], casting="equiv")
    if layer.type is CellType.GREY and not 0 <= cells.min() <= cells.max() <= ON:
        layer.make_room(layer.dtype)
    layer.narrow_cells[...] = cells
