import pytest

from pymae.errors import Source, SourceError
from pymae.graph.build import build_graph
from pymae.loading import registry_with

PLUGIN = """
import numpy as np
import pymae

@pymae.generator
@pymae.controller
@pymae.handler
@pymae.filter
def anything(*values): pass

@pymae.filter(same_size=True, source_types=("greyscale",), target_types=("greyscale",))
def strict(source: np.ndarray, level: int, title: str = ""): pass

@pymae.filter
def retina(eye: pymae.Input, zoom: pymae.Variable): pass
"""


@pytest.fixture(scope="session")
def graph_of(tmp_path_factory):
    plugin = tmp_path_factory.mktemp("graph") / "plugin.py"
    plugin.write_text(PLUGIN)
    registry = registry_with([plugin])
    return lambda text, name="net.nadl", **overrides: build_graph(
        Source(str(name), text), registry, overrides
    )


@pytest.fixture(scope="session")
def errors_in(graph_of):
    """Gives a wrong architecture's errors, each as (the text under the carets, the message)."""

    def errors(text, *name, **overrides):
        with pytest.raises(SourceError) as raised:
            graph_of(text, *name, **overrides)
        return [(_marked(found.span), found.message) for found in raised.value.diagnostics]

    return errors


def _marked(span):
    return span.source.text.split("\n")[span.line - 1][span.column - 1 :][: span.length]
