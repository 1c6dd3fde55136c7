"""Putting the parts together: from a name or a path to a checked graph or a running network."""

import importlib
import os
import warnings
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from pymae.engine.archive import is_archive
from pymae.errors import Notice, PymaeError, Source, did_you_mean
from pymae.files import BUNDLED, PathLike
from pymae.graph.build import build_graph
from pymae.graph.model import Graph
from pymae.language.sources import find_source, read_source
from pymae.registry.catalogue import Registry

if TYPE_CHECKING:
    from pymae.engine.network import Network

_BUILT_INS = ("pymae.library", "pymae.vergence.callbacks")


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


def find_architecture(name: PathLike) -> Path:
    """A file that exists, or else the bundled architecture of that name."""
    path = Path(name)
    if os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises on a name that is too long)
        return path
    bundled = bundled_architectures()
    if (
        path.suffix in ("", ".nadl")
        and path.parent in (Path(), Path("architectures"))
        and path.stem in bundled
    ):
        return bundled[path.stem]
    if os.path.isdir(path):  # noqa: PTH112
        raise PymaeError(f"{name}: this is a folder; name a .nadl file or a saved network")
    neighbours = [
        str(found) for found in path.parent.glob("*.*") if found.suffix in (".nadl", ".con", ".pymae")
    ]
    hint = did_you_mean(str(path), [*bundled, *neighbours]) or f"; the bundled ones are {', '.join(bundled)}"
    raise PymaeError(f"{name}: no such file or bundled architecture{hint}")


def bundled_architectures() -> dict[str, Path]:
    return {path.stem: path for path in sorted((BUNDLED / "architectures").glob("*.nadl"))}


def default_script(graph: Graph) -> Source | None:
    """The script that `const SCRIPT` names, or else the one that goes with the architecture's callbacks."""
    name = graph.constants.get("SCRIPT") or next(
        (c.callback.script for c in graph.calls if c.callback.script), None
    )
    return script_beside(graph, str(name)) if name else None


def script_beside(graph: Graph, name: str) -> Source:
    """The script of this name in the architecture's folder, or else the bundled one."""
    return read_source(find_source(name, graph.source, "cdl"))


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
