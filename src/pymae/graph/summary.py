"""A graph in a few lines: its layers, synapses and memory."""

from pymae.graph import limits
from pymae.graph.model import Graph, InputSpec, LayerSpec, NeuronLayerSpec


def summarise(graph: Graph) -> str:
    layers = graph.layers.values()
    rows = [
        (layer.name, f"{layer.width}x{layer.height}", layer.type, describe(graph, layer)) for layer in layers
    ]
    widths = [max((len(row[column]) for row in rows), default=0) for column in range(3)]
    lines = ["  " + "  ".join([*map(str.ljust, row, widths), row[3]]) for row in rows]
    neurons, synapses = count_neurons(graph), count_synapses(graph)
    to_build = limits.in_units(sum(limits.bytes_to_build(graph, layer) for layer in layers))
    per_example = limits.in_units(sum(limits.bytes_per_example(graph, layer) for layer in layers))
    total = f"{neurons:,} neurons, {synapses:,} synapses; about {to_build}, and {per_example} an example"
    return "\n".join([f"{graph.source.name}: no errors", *lines, f"  {total}"])


def count_neurons(graph: Graph) -> int:
    return sum(layer.size for layer in graph.layers.values() if graph.connections_to(layer.name))


def count_synapses(graph: Graph) -> int:
    return sum(connection.synapses * connection.target_region.size for connection in graph.connections)


def describe(graph: Graph, layer: LayerSpec) -> str:
    """What gives a layer its cells."""
    if isinstance(layer, NeuronLayerSpec) and graph.connections_to(layer.name):
        rows = "unlimited" if layer.capacity is None else f"{layer.capacity:,}"
        memory = f"{rows} {'shared ' if layer.shared_memory else ''}rows"
        return f"{layer.kind.name} neurons, {graph.synapses_per_neuron(layer.name):,} synapses, {memory}"
    filters = [spec.call.callback.name for spec in graph.filters if spec.target == layer.name]
    return ", ".join(filters) or ("input" if isinstance(layer, InputSpec) else "painted")
