"""Running NADL's statements: loops unroll and numbers are fixed, but names are not yet linked."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from pymae.errors import Diagnostic, SourceError, Span, error_at
from pymae.graph import limits
from pymae.graph.calls import WrittenCall, format_letters, read_call
from pymae.graph.includes import nested
from pymae.graph.model import CellType, FunctionSpec, InputSpec, LayerSpec, NeuronLayerSpec, Pattern, Region
from pymae.graph.predefined import is_log_factor
from pymae.graph.problems import AlreadyReportedError, PastLimitError, Problems
from pymae.graph.values import Values
from pymae.language import expressions as syntax
from pymae.language import nadl_tree as tree
from pymae.registry.catalogue import Registry
from pymae.registry.definitions import NeuronKind, Role


@dataclass(frozen=True)
class DraftOutput:
    name: syntax.Name
    size: tuple[int, int]
    handler: WrittenCall | None


@dataclass(frozen=True)
class DraftConnection:
    statement: tree.Connect | tree.OneToOneConnect | tree.FullConnect
    source_region: Region | None
    target_region: Region | None
    pattern: Pattern
    synapses: int = 1
    parameters: tuple[float, ...] = ()


@dataclass
class Draft:
    registry: Registry
    values: Values
    problems: Problems
    declared: set[str] = field(default_factory=set)
    """Every layer, input and output name, those whose declaration failed included."""
    layers: dict[str, LayerSpec] = field(default_factory=dict)
    input_calls: list[tuple[str, WrittenCall]] = field(default_factory=list)
    outputs: dict[str, DraftOutput] = field(default_factory=dict)
    ties: dict[str, tree.OutputConnect] = field(default_factory=dict)
    filters: list[tuple[tree.Filter, WrittenCall]] = field(default_factory=list)
    connections: list[DraftConnection] = field(default_factory=list)
    associations: list[tree.Associate] = field(default_factory=list)
    functions: dict[str, FunctionSpec] = field(default_factory=dict)
    _steps: int = 0

    def run(self, statements: Iterable[tree.Statement]) -> None:
        for statement in statements:
            self._steps += 1
            with self.problems.collecting():
                self._run(statement)
                self._refuse_too_many(statement.span)

    def _refuse_too_many(self, span: Span) -> None:
        counts = len(self.layers), len(self.outputs), len(self.filters), len(self.connections)
        if max(counts) > limits.MOST_OBJECTS:
            most = f"{limits.MOST_OBJECTS:,} layers, outputs, filters or connections"
            raise PastLimitError(Diagnostic(span, f"this makes more than the limit of {most}"))

    def _run(self, statement: tree.Statement) -> None:
        match statement:
            case tree.Variable() | tree.Set():
                self.values.assign(statement.name, statement.value)
            case tree.Function():
                self._declare_function(statement)
            case tree.Input() | tree.Layer():
                self._declare_layer(statement)
            case tree.Output():
                self._declare_output(statement.name, statement.size, statement.handler)
            case tree.OutputConnect():
                self.ties[statement.output.text] = statement
            case tree.Filter():
                self.filters.append((statement, self._call(Role.FILTER, statement.call)))
            case tree.Associate():
                self.associations.append(statement)
            case tree.Connect() | tree.OneToOneConnect() | tree.FullConnect():
                self.connections.append(self._connection(statement))
            case tree.If():
                self.run(statement.then if self._holds(statement) else statement.otherwise)
            case tree.For():
                self._run(statement.start)
                self._loop(statement, (*statement.body, statement.step))
            case tree.While() | tree.DoWhile():
                if isinstance(statement, tree.DoWhile):
                    self.run(statement.body)
                self._loop(statement, statement.body)

    def _loop(self, loop: tree.For | tree.While | tree.DoWhile, body: tree.Block) -> None:
        errors_before = self.problems.error_count
        while self._holds(loop) and self.problems.error_count == errors_before:
            if self._steps + self.values.evaluations > limits.MOST_STEPS:
                message = f"this loop does not end within the limit of {limits.MOST_STEPS:,} steps"
                raise PastLimitError(Diagnostic(loop.span, message))
            self.run(body)

    def _holds(self, statement: tree.If | tree.For | tree.While | tree.DoWhile) -> bool:
        """After a broken condition, nothing that its braces would have made is reported as missing."""
        try:
            return bool(self.values.number(statement.condition))
        except (SourceError, AlreadyReportedError):
            for skipped in nested([statement]):
                match skipped:
                    case tree.Input() | tree.Layer() | tree.Output():
                        self.declared |= {skipped.name.text, f"{skipped.name.text}_out"}
                    case tree.OutputConnect():
                        self.ties.setdefault(skipped.output.text, skipped)
                    case tree.Variable() | tree.Set():
                        self.values.broken.add(skipped.name.text)
            raise

    def _declare_function(self, statement: tree.Function) -> None:
        name = statement.name
        if name.text in self.functions:
            raise _declared_twice(name, self.functions[name.text].span)
        letters = format_letters(statement.format) if statement.format else ""
        returns = int if statement.type == "int" else float
        self.functions[name.text] = FunctionSpec(name.text, returns, letters, name.span)
        if not self.registry.callback(Role.FUNCTION, name.text):
            missing = self.registry.explain_missing(Role.FUNCTION, name.text)
            self.problems.note(name.span, f"no script can call this yet: {missing}")

    def _declare_layer(self, statement: tree.Input | tree.Layer) -> None:
        name = statement.name
        self.declared.add(name.text)
        if earlier := self.layers.get(name.text):
            if isinstance(earlier, InputSpec) or isinstance(statement, tree.Input):
                raise _declared_twice(name, earlier.span)
            self.problems.note(
                name.span, f"this replaces the layer '{name.text}' of line {earlier.span.line}"
            )
        if statement.show:
            self.declared.add(f"{name.text}_out")
        common = name.text, *self._size(statement.size), CellType(statement.cell_type), name.span
        if isinstance(statement, tree.Input):
            self.layers[name.text] = InputSpec(*common)
            if statement.pyramid:
                self.problems.note(statement.pyramid.span, "only the pyramid's first level is kept")
            for role, call in (
                (Role.GENERATOR, statement.generator),
                (Role.CONTROLLER, statement.controller),
            ):
                if call:
                    self.input_calls.append((name.text, self._call(role, call)))
        else:
            sensitivity = CellType(statement.sensitivity) if statement.sensitivity else None
            kind, capacity = self._kind(statement.kind), self._capacity(statement)
            self.layers[name.text] = NeuronLayerSpec(
                *common, kind, sensitivity, statement.shared_memory, capacity
            )
        if statement.show:
            output = syntax.Name(f"{name.text}_out", span=name.span)
            self._declare_output(output, statement.size, None)
            self.ties[output.text] = tree.OutputConnect(name, output, span=name.span)

    def _kind(self, name: syntax.Name | None) -> NeuronKind:
        kind = self.registry.find(Role.NEURON, name.text if name else "default")
        if not isinstance(kind, NeuronKind):
            assert name is not None
            raise error_at(name.span, self.registry.explain_missing(Role.NEURON, name.text))
        if name and kind.notice:
            self.problems.note(name.span, kind.notice)
        return kind

    def _capacity(self, statement: tree.Layer) -> int | None:
        if statement.capacity:
            return self.values.whole(statement.capacity)
        is_stated = "NEURON_MEMORY_SIZE" in self.values.assigned
        return int(self.values.variables["NEURON_MEMORY_SIZE"]) if is_stated else None

    def _declare_output(self, name: syntax.Name, size: tree.Pair, handler: syntax.Call | None) -> None:
        self.declared.add(name.text)
        if name.text in self.outputs:
            raise _declared_twice(name, self.outputs[name.text].name.span)
        call = self._call(Role.HANDLER, handler) if handler else None
        self.outputs[name.text] = DraftOutput(name, self._size(size), call)

    def _size(self, size: tree.Pair) -> tuple[int, int]:
        width, height = self.values.whole(size.x), self.values.whole(size.y)
        if min(width, height) < 1:
            raise error_at(size.span, f"a width and a height must be at least 1, not {width}x{height}")
        if width * height > limits.MOST_CELLS:
            raise error_at(
                size.span, f"{width}x{height} is more than the limit of {limits.MOST_CELLS:,} cells"
            )
        return width, height

    def _connection(
        self, statement: tree.Connect | tree.OneToOneConnect | tree.FullConnect
    ) -> DraftConnection:
        regions = self._region(statement.source.region), self._region(statement.target.region)
        if not isinstance(statement, tree.Connect):
            is_full = isinstance(statement, tree.FullConnect)
            return DraftConnection(statement, *regions, Pattern.FULL if is_full else Pattern.ONE_TO_ONE)
        synapses, shape = self.values.whole(statement.synapses), statement.distribution
        if synapses < 0:
            raise error_at(statement.synapses.span, f"a neuron cannot have {synapses} inputs")
        if shape is None:
            return DraftConnection(statement, *regions, Pattern.RANDOM, synapses)
        numbers = tuple(float(self.values.number(parameter)) for parameter in shape.parameters)
        if shape.kind.startswith("log_polar") and not is_log_factor(numbers[1]):
            raise error_at(
                shape.parameters[1].span, "a logfactor must be positive and not 1, or SERENO_MODEL"
            )
        return DraftConnection(statement, *regions, Pattern(shape.kind), synapses, numbers)

    def _region(self, region: tree.Region | None) -> Region | None:
        if region is None:
            return None
        corners = region.first.x, region.first.y, region.last.x, region.last.y
        left, bottom, right, top = map(self.values.whole, corners)
        if left == -1:
            return None
        if left > right or bottom > top:
            raise error_at(
                region.span, f"the corner ({left}, {bottom}) lies beyond the corner ({right}, {top})"
            )
        return Region(left, bottom, right - left + 1, top - bottom + 1)

    def _call(self, role: Role, call: syntax.Call) -> WrittenCall:
        return read_call(role, call, self.values, self.problems)


def _declared_twice(name: syntax.Name, earlier: Span) -> SourceError:
    return error_at(name.span, f"'{name.text}' is already declared, at {earlier}")
