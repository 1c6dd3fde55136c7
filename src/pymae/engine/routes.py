"""What `flow` needs to know about a graph, worked out once, since a whole recall can take less time."""

from dataclasses import dataclass

from pymae.graph.model import Graph
from pymae.graph.order import Step, flow_order, has_loop, reads, reads_whole_image, writes
from pymae.kernels.patterns import word_count
from pymae.kernels.target import LANES

_MOST_SAMPLES_AT_ONCE = 1024
_MOST_CELLS_AT_ONCE = 2**24  # A word of a pattern counts as a cell.


@dataclass(frozen=True)
class Route:
    steps: list[Step]
    read: set[str]
    """The layers that some step reads."""
    samples_at_once: int
    """1 if a sample's result can depend on the one before."""


class Routes:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._known: dict[tuple[tuple[str, ...], bool], Route] = {}
        self.whole_images = {spec.name for spec in graph.inputs if reads_whole_image(graph, spec.name)}
        """The inputs that only retinas read. They take images of any size."""
        self.everywhere = self.to(tuple(graph.layers))
        written = list(map(writes, self.everywhere.steps))
        neurons = {step for step in self.everywhere.steps if isinstance(step, str)}
        ends = [name for name in written if name in neurons or name not in self.everywhere.read]
        self.ends = [*ends, *(output.name for output in graph.outputs.values() if output.layer in ends)]
        """The layers of neurons and the layers that nothing reads, then their outputs."""

    def to(self, layers: tuple[str, ...], *, training: bool = False) -> Route:
        if (layers, training) not in self._known:
            self._known[layers, training] = _route(self._graph, layers, training)
        return self._known[layers, training]


def _route(graph: Graph, layers: tuple[str, ...], training: bool) -> Route:
    steps = flow_order(graph, layers, teachers=training)
    read = {name for step in steps for name in reads(graph, step)}
    recalls_while_learning = training and any(graph.teachers.get(name, name) != name for name in read)
    if recalls_while_learning or has_loop(graph, steps):
        return Route(steps, read, 1)
    cells = sum(layer.size for layer in graph.layers.values())
    for name in (step for step in steps if isinstance(step, str)):
        cells += graph.layers[name].size * word_count(graph.synapses_per_neuron(name))
    fitting = max(1, min(_MOST_SAMPLES_AT_ONCE, _MOST_CELLS_AT_ONCE // max(1, cells)))
    # Samples are gathered side by side, and a vector half full takes as long as a full one.
    return Route(steps, read, (fitting + LANES // 2) // LANES * LANES or fitting)
