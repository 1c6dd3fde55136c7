"""Putting the parts together: from a name or a path to a checked graph or a running network."""

import importlib
import os
import warnings
from collections.abc import Iterable, Mapping
from functools import cache
from typing import TYPE_CHECKING

from pymae.engine.archive import is_archive
from pymae.errors import Notice, PymaeError
from pymae.files import PathLike
from pymae.graph.build import build_graph
from pymae.graph.model import Graph
from pymae.language.sources import find_architecture, read_source
from pymae.registry.catalogue import Registry

if TYPE_CHECKING:
    from pymae.engine.network import Network

_BUILT_INS = ("pymae.library", "pymae.vergence.callbacks", "pymae.recognition.filters")


def load(
    architecture: PathLike,
    *,
    seed: int | None = None,
    constants: Mapping[str, object] | None = None,
    plugins: Iterable[PathLike] = (),
) -> "Network":
    """Build a network from a NADL file or a bundled architecture's name, or open a saved network.

    `constants` replace the architecture's own, and `plugins` are Python files. `seed` is 0 unless given.
    A saved network keeps the seed and the constants that it was built with.
    """
    from pymae.engine.network import Network
    from pymae.engine.storage import open_saved
    from pymae.script.interpreter import Interpreter

    path = find_architecture(architecture)
    if not is_archive(path):
        return build(read_graph(path, constants, plugins), seed or 0)
    network = open_saved(
        path,
        registry_with(plugins),
        lambda graph, own_seed, wirings: Network(graph, own_seed, Interpreter, wirings),
    )
    if constants or seed not in (None, network.seed):
        raise PymaeError(
            f"{path}: a saved network keeps its seed and constants; build a new one to change them"
        )
    return network


def build(graph: Graph, seed: int = 0) -> "Network":
    from pymae.engine.network import Network
    from pymae.script.interpreter import Interpreter

    for notice in graph.notices:
        warnings.warn(f"{notice.span}: {notice.message}", Notice, stacklevel=3)
    network = Network(graph, seed, Interpreter)
    network.start()
    return network


def read_graph(
    architecture: PathLike, constants: Mapping[str, object] | None = None, plugins: Iterable[PathLike] = ()
) -> Graph:
    """Parse and check an architecture without building it."""
    return build_graph(read_source(find_architecture(architecture)), registry_with(plugins), constants)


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
