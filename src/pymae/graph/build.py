"""From NADL text to a checked Graph."""

from collections.abc import Mapping
from dataclasses import replace

from pymae.errors import Diagnostic, PymaeError, Source
from pymae.graph import limits
from pymae.graph.draft import Draft
from pymae.graph.includes import Finder, expand, find_on_disk, nested
from pymae.graph.linking import Linker
from pymae.graph.model import Graph, NeuronLayerSpec, Pattern, Value
from pymae.graph.predefined import SETTINGS
from pymae.graph.problems import Problems
from pymae.graph.values import Values
from pymae.language import nadl_tree as tree
from pymae.registry.catalogue import Registry

_NOT_IN_BLOCKS = {
    tree.Const: "a constant holds in the whole file, so define it outside the braces, with `test ? a : b`",
    tree.Include: "an include must stand outside all braces",
}


def build_graph(
    source: Source,
    registry: Registry,
    overrides: Mapping[str, object] | None = None,
    find: Finder = find_on_disk,
) -> Graph:
    """Raises a SourceError that holds every problem found."""
    statements, included = expand(source, find)
    problems, values = Problems(), Values(statements)
    for statement in nested(statements):
        if message := _NOT_IN_BLOCKS.get(type(statement)):
            problems.add(Diagnostic(statement.span, message))
    for constant in (found.name for found in statements if isinstance(found, tree.Const)):
        if constant.text in SETTINGS:
            problems.add(
                Diagnostic(constant.span, f"'{constant.text}' is a setting: write `set`, not `const`")
            )
    problems.raise_errors()
    applied = values.override(source.name, overrides or {})
    draft = Draft(registry, values, problems)
    draft.run(statements)
    linker = Linker(draft)
    constants: dict[str, Value] = {}
    for name, definition in values.definitions.items():
        with problems.collecting():
            constants[name] = values.constant(name, definition.span)
    graph = Graph(
        source=source,
        included=included,
        overrides=applied,
        registry=registry,
        constants=constants,
        variables=dict(values.variables),
        layers=linker.layers(),
        outputs=linker.outputs(),
        filters=linker.filters(),
        connections=linker.connections(),
        teachers=linker.teachers(),
        functions=draft.functions,
        notices=(),
    )
    _check_neurons(graph, problems)
    problems.raise_errors()
    return replace(graph, notices=tuple(problems.of_severity("note")))


def _check_neurons(graph: Graph, problems: Problems) -> None:
    needed = 0
    for layer in graph.layers.values():
        connections, synapses = graph.connections_to(layer.name), graph.synapses_per_neuron(layer.name)
        if synapses > limits.MOST_SYNAPSES:
            message = (
                f"'{layer.name}' gets {synapses:,} inputs per neuron; the limit is {limits.MOST_SYNAPSES:,}"
            )
            problems.add(Diagnostic(connections[-1].span, message))
            continue
        if isinstance(layer, NeuronLayerSpec) and any(
            c.pattern is not Pattern.ONE_TO_ONE for c in connections
        ):
            sensitivities = [layer.sensitivity or graph.layers[c.source].type for c in connections]
            if misuse := layer.kind.misuse(layer.type, sensitivities, synapses, layer.capacity):
                problems.add(Diagnostic(layer.span, misuse))
            elif layer.name not in graph.teachers:
                advice = f"add `associate {layer.name} with {layer.name};`"
                problems.note(layer.span, f"'{layer.name}' has no teacher, so it cannot learn; {advice}")
            elif layer.capacity is not None and layer.capacity < 1:
                problems.add(Diagnostic(layer.span, f"'{layer.name}' needs a memory size of at least 1"))
        needed += limits.bytes_to_build(graph, layer)
        try:
            limits.refuse_past_memory(needed, f"with '{layer.name}', the network")
        except PymaeError as error:
            problems.add(Diagnostic(layer.span, str(error)))
            return
