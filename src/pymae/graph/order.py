"""The order in which data flows through a graph, for callers that want one call to give the answer."""

from collections.abc import Iterable

from pymae.graph.model import FilterSpec, Graph, LayerName
from pymae.registry.signature import Takes

Step = FilterSpec | str
"""A filter to run, or the name of a layer of neurons."""


def reads(graph: Graph, step: Step) -> list[str]:
    if isinstance(step, FilterSpec):
        return step.call.layers
    return [connection.source for connection in graph.connections_to(step)]


def writes(step: Step) -> str:
    return step.target if isinstance(step, FilterSpec) else step


def flow_order(graph: Graph, wanted: Iterable[str] | None = None, *, teachers: bool = False) -> list[Step]:
    """The steps that the `wanted` layers depend on, each after those that feed it.

    With `teachers`, a learning layer also depends on its teacher. A loop is cut where it closes.
    """
    producers: dict[str, list[Step]] = {}
    steps: list[Step] = [*graph.filters, *dict.fromkeys(c.target for c in graph.connections)]
    for step in steps:
        producers.setdefault(writes(step), []).append(step)

    def needs(name: str) -> list[str]:
        upstream = [source for step in producers.get(name, ()) for source in reads(graph, step)]
        return [*upstream, graph.teachers[name]] if teachers and name in graph.teachers else upstream

    ordered: list[Step] = []
    seen: set[str] = set()
    pending = [(name, False) for name in reversed(list(graph.layers if wanted is None else wanted))]
    while pending:
        name, is_ready = pending.pop()
        if is_ready:
            ordered += producers.get(name, ())
        elif name not in seen:
            seen.add(name)
            pending += [(name, True), *((source, False) for source in reversed(needs(name)))]
    return ordered


def has_loop(graph: Graph, steps: list[Step]) -> bool:
    """Whether some step reads what it, or a later step, writes: then each sample depends on the last."""
    last_write = {writes(step): index for index, step in enumerate(steps)}
    return any(last_write.get(name, -1) >= i for i, step in enumerate(steps) for name in reads(graph, step))


def reads_whole_image(graph: Graph, name: str) -> bool:
    """Whether an input is read through retinas alone, which sample its image and ignore its cells."""
    uses = [
        parameter.takes
        for spec in graph.filters
        for value, parameter in zip(spec.call.values, spec.call.parameters, strict=True)
        if value == LayerName(name)
    ]
    return set(uses) == {Takes.INPUT} and all(found.source != name for found in graph.connections)
