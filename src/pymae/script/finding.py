"""Which script goes with an architecture. A name is looked up beside it, then among the bundled scripts."""

from pymae.errors import Source
from pymae.graph.model import Graph
from pymae.language.sources import find_source, read_source


def script_named_by(graph: Graph, constant: str, otherwise: str) -> Source:
    return read_source(find_source(str(graph.constants.get(constant, otherwise)), graph.source, "cdl"))


def default_script(graph: Graph) -> Source | None:
    """The script that `const SCRIPT` names, or else the one that goes with the architecture's callbacks."""
    implied = next((call.callback.script for call in graph.calls if call.callback.script), "")
    return script_named_by(graph, "SCRIPT", implied) if implied or "SCRIPT" in graph.constants else None


def script_at(path: str) -> Source:
    """The file that the user named, or else the bundled script of that name."""
    return read_source(find_source(path, None, "cdl"))
