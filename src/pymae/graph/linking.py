"""Linking a draft's names, and checking that sizes and types agree."""

from collections import Counter
from dataclasses import replace

from pymae.errors import did_you_mean, error_at
from pymae.graph.calls import CallResolver, check_layers, sizes_of
from pymae.graph.draft import Draft, DraftConnection, DraftOutput
from pymae.graph.model import ConnectionSpec, FilterSpec, InputSpec, LayerSpec, OutputSpec, Pattern, Region
from pymae.graph.problems import AlreadyReportedError
from pymae.language import nadl_tree as tree
from pymae.language.expressions import Name
from pymae.registry.definitions import Role


class Linker:
    def __init__(self, draft: Draft) -> None:
        self._draft, self._collecting = draft, draft.problems.collecting
        in_use = frozenset(call.name.text for _, call in draft.input_calls)
        self._calls = CallResolver(
            draft.registry, draft.problems, draft.values, in_use, self._find, draft.declared.__contains__
        )

    def layers(self) -> dict[str, LayerSpec]:
        layers = dict(self._draft.layers)
        for name, written in self._draft.input_calls:
            with self._collecting():
                spec, call = layers[name], self._calls.resolve(written)
                assert isinstance(spec, InputSpec)
                is_generator = call.role is Role.GENERATOR
                layers[name] = (
                    replace(spec, generator=call) if is_generator else replace(spec, controller=call)
                )
        return layers

    def outputs(self) -> dict[str, OutputSpec]:
        for name, tie in self._draft.ties.items():
            with self._collecting():
                if name in self._draft.layers and name not in self._draft.outputs:
                    raise error_at(tie.output.span, f"'{name}' is not an output; the output comes after `to`")
                self._find(tie.output)
        outputs = {}
        for name, output in self._draft.outputs.items():
            with self._collecting():
                outputs[name] = self._output(output)
        return outputs

    def filters(self) -> tuple[FilterSpec, ...]:
        filters = []
        writers: Counter[str] = Counter()
        for statement, written in self._draft.filters:
            with self._collecting():
                *sources, target = self._find_all(*statement.sources, statement.target)
                call = self._calls.resolve(written, statement.sources)
                places = [(layer, name.span) for layer, name in zip(sources, statement.sources, strict=True)]
                check_layers(call, places, target, statement.target.span)
                writers[target.name] += 1
                name = f"{target.name}_filter{writers[target.name] if writers[target.name] > 1 else ''}"
                filters.append(FilterSpec(name, tuple(layer.name for layer in sources), target.name, call))
        return tuple(filters)

    def connections(self) -> tuple[ConnectionSpec, ...]:
        connections = []
        for written in self._draft.connections:
            with self._collecting():
                connections.append(self._connection(written))
        return tuple(connection for connection in connections if connection.synapses)

    def teachers(self) -> dict[str, str]:
        teachers = {}
        for statement in self._draft.associations:
            with self._collecting():
                teacher, learner = self._find_all(statement.teacher, statement.learner)
                if isinstance(learner, InputSpec):
                    raise error_at(
                        statement.learner.span, "an input cannot learn; the teacher is named first"
                    )
                if teacher.shape != learner.shape:
                    raise error_at(
                        statement.span, f"a teacher has its learner's size, but {sizes_of(teacher, learner)}"
                    )
                if teacher.type != learner.type:
                    types = f"'{teacher.name}' is {teacher.type} and '{learner.name}' is {learner.type}"
                    raise error_at(statement.span, f"a teacher has its learner's type, but {types}")
                teachers[learner.name] = teacher.name
        return teachers

    def _output(self, output: DraftOutput) -> OutputSpec:
        name, (width, height) = output.name, output.size
        if name.text not in self._draft.ties:
            if self._draft.ties.keys() - self._draft.outputs.keys():
                raise AlreadyReportedError
            raise error_at(name.span, f"this output shows nothing; add `outputconnect LAYER to {name.text};`")
        tie = self._draft.ties[name.text]
        layer = self._find(tie.source, through_outputs=False)
        if (layer.width, layer.height) != output.size:
            sizes = f"'{layer.name}' is {layer.width}x{layer.height} and '{name.text}' is {width}x{height}"
            raise error_at(tie.span, f"an output has its layer's size, but {sizes}")
        handler = self._calls.resolve(output.handler, [name]) if output.handler else None
        return OutputSpec(name.text, layer.name, handler, name.span)

    def _connection(self, written: DraftConnection) -> ConnectionSpec:
        statement = written.statement
        source, target = self._find_all(statement.source.name, statement.target.name)
        if isinstance(target, InputSpec):
            raise error_at(
                statement.target.span, f"'{target.name}' is an input, and only a neuronlayer has synapses"
            )
        seen = _inside(written.source_region, source, statement.source)
        served = _inside(written.target_region, target, statement.target)
        if written.pattern is Pattern.ONE_TO_ONE and (seen.width, seen.height) != (
            served.width,
            served.height,
        ):
            raise error_at(
                statement.span,
                f"a one-to-one connection needs equal sizes, not {seen.width}x{seen.height} and "
                f"{served.width}x{served.height}; or add `with N random inputs per neuron`",
            )
        synapses = seen.size if written.pattern is Pattern.FULL else written.synapses
        same_pattern = isinstance(statement, tree.Connect) and statement.same_pattern
        shape = synapses, written.pattern, written.parameters, same_pattern
        return ConnectionSpec(source.name, target.name, seen, served, *shape, statement.span)

    def _find_all(self, *names: Name) -> list[LayerSpec]:
        """Report every unknown name of a statement, not only the first."""
        found = []
        for name in names:
            with self._collecting():
                found.append(self._find(name))
        if len(found) < len(names):
            raise AlreadyReportedError
        return found

    def _find(self, name: Name, *, through_outputs: bool = True) -> LayerSpec:
        draft = self._draft
        if name.text in draft.layers:
            return draft.layers[name.text]
        if name.text not in draft.declared:
            hint = did_you_mean(name.text, draft.declared)
            raise error_at(name.span, f"no layer, input or output is named '{name.text}'{hint}")
        if name.text in draft.outputs and not through_outputs:
            raise error_at(name.span, f"'{name.text}' is an output; a layer or an input is needed here")
        if name.text in draft.outputs and name.text in draft.ties:
            return self._find(draft.ties[name.text].source, through_outputs=False)
        raise AlreadyReportedError


def _inside(region: Region | None, layer: LayerSpec, written: tree.Endpoint) -> Region:
    if region is None:
        return Region(0, 0, layer.width, layer.height)
    if (
        min(region.x, region.y) < 0
        or region.x + region.width > layer.width
        or region.y + region.height > layer.height
    ):
        last = f"[{layer.width - 1}][{layer.height - 1}]"
        place = (written.region or written).span
        raise error_at(place, f"this range leaves '{layer.name}', whose cells run from [0][0] to {last}")
    return region
