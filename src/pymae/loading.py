"""Putting the parts together: from a name or a path to a checked graph or a running network."""

import gc
import importlib
import os
import threading
import warnings
from collections.abc import Iterable, Mapping
from functools import cache
from typing import TYPE_CHECKING
from weakref import WeakSet

from pymae.engine.archive import is_archive
from pymae.errors import Notice, PymaeError
from pymae.files import PathLike
from pymae.graph.build import build_graph
from pymae.graph.limits import bytes_per_example, bytes_to_build
from pymae.graph.model import Graph
from pymae.language.sources import find_architecture, is_script, read_source
from pymae.registry.catalogue import Registry

if TYPE_CHECKING:
    from pymae.engine.network import Network
    from pymae.engine.wiring import Wiring

_BUILT_INS = ("pymae.library", "pymae.vergence.callbacks", "pymae.recognition.filters")
_BYTES_WORTH_COLLECTING = 2**26
_networks: "WeakSet[Network]" = WeakSet()
_networks_lock = threading.Lock()


def load(
    architecture: PathLike,
    *,
    seed: int | None = None,
    constants: Mapping[str, object] | None = None,
    plugins: Iterable[PathLike] = (),
    device: str | None = None,
) -> "Network":
    """Build a network from a NADL file or a bundled architecture's name, or open a saved network.

    `constants` replace the architecture's own, and `plugins` are Python files. `seed` is 0 unless given.
    A saved network keeps the seed and the constants that it was built with. `device` is "cpu" or "cuda".
    """
    from pymae.engine.storage import open_saved

    path = find_architecture(architecture)
    if is_archive(path):
        network = open_saved(path, registry_with(plugins), _new_network)
        if constants or seed not in (None, network.seed):
            raise PymaeError(
                f"{path}: a saved network keeps its seed and constants; build a new one to change them"
            )
    else:
        network = build(read_graph(path, constants, plugins), seed or 0)
    network.use_device(device)
    return network


def build(graph: Graph, seed: int = 0) -> "Network":
    for notice in graph.notices:
        warnings.warn(f"{notice.span}: {notice.message}", Notice, stacklevel=3)
    network = _new_network(graph, seed)
    network.start()
    return network


def _new_network(graph: Graph, seed: int, wirings: Mapping[str, "Wiring"] | None = None) -> "Network":
    from pymae.engine.network import Network
    from pymae.script.interpreter import Interpreter

    # Callbacks point back to their network, so a dropped one waits for a collector that ignores its size.
    with _networks_lock:
        held = sum(map(_size_of, _networks))
    if held > _BYTES_WORTH_COLLECTING:
        gc.collect()
    network = Network(graph, seed, Interpreter, wirings)
    with _networks_lock:
        _networks.add(network)
    return network


def _size_of(network: "Network") -> int:
    graph = network.graph
    return sum(
        bytes_to_build(graph, layer) + network.example_count * bytes_per_example(graph, layer)
        for layer in graph.layers.values()
    )


def read_graph(
    architecture: PathLike, constants: Mapping[str, object] | None = None, plugins: Iterable[PathLike] = ()
) -> Graph:
    """Parse and check an architecture, which is built only if it is a saved network."""
    path = find_architecture(architecture)
    if is_archive(path):
        return load(path, constants=constants, plugins=plugins).graph
    if path.suffix.lower() == ".pymae":
        raise PymaeError(f"{path}: this is not a saved network, or it is damaged")
    if is_script(path):
        raise PymaeError(f"{path}: this is a script; name its architecture first")
    return build_graph(read_source(path), registry_with(plugins), constants)


def registry_with(plugins: Iterable[PathLike]) -> Registry:
    _import_installed()
    return Registry.collect([plugins] if isinstance(plugins, str | os.PathLike) else plugins)


@cache
def _import_installed() -> None:
    from importlib.metadata import entry_points

    for module in _BUILT_INS:
        importlib.import_module(module)
    for plugin in entry_points(group="pymae.plugins"):
        try:
            plugin.load()
        except Exception as error:
            raise PymaeError(f"the installed plug-in '{plugin.name}' failed to load: {error}") from error
