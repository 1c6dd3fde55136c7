"""From the architecture that a search starts with to an individual, and the frame that all will share."""

import functools
import hashlib
import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from pymae.errors import PymaeError, Span
from pymae.evolution.grammar import Individual
from pymae.evolution.search.design import GAIN, Frame
from pymae.evolution.search.space import GRAMMAR, NEURONS, SCALES
from pymae.files import BUNDLED, path_from
from pymae.graph.model import (
    Argument,
    Call,
    CellType,
    ConnectionSpec,
    Graph,
    InputSpec,
    LayerName,
    NeuronLayerSpec,
    Pattern,
    VariableName,
)
from pymae.language.sources import read_source
from pymae.script.finding import script_named_by
from pymae.vergence.eyes import LEFT, RIGHT

_SEARCHABLE = (
    "A search starts from a vergence architecture in the paper's form, such as arch1 to arch8: the two eyes "
    "feed one or two pairs of retinas (coarse_retina or gauss_filter), then any te_filter and minus_filter "
    "layers, then the control layers that the left eye's controller names, all alike."
)
_SCRIPTS = {"SCRIPT": "vergence.cdl", "TRAIN_SCRIPT": "train.cdl", "RECALL_SCRIPT": "recall.cdl"}
_EYES = {RIGHT: "right", LEFT: "left"}
_SHORTHANDS = {
    "minus(right, left)": "right_minus_left",
    "minus(left, right)": "left_minus_right",
    "te(right, left, ": "tuned(",
}
_MOST_FILTERS_IN_A_ROW = 6


class Origin:
    """`folder` is where the result will lie, and so where its scripts' paths count from."""

    def __init__(self, graph: Graph, folder: Path) -> None:
        self._graph = graph
        inputs = {spec.name: spec for spec in graph.inputs}
        controller = inputs[LEFT].controller if set(inputs) == set(_EYES) else None
        if controller is None or not controller.layers:
            self._refuse(None, f"it needs the inputs {RIGHT} and {LEFT}, and layers that control {LEFT}")
        controls = tuple(dict.fromkeys(controller.layers))
        control = self._control_layer(controls)
        numbers = [value for value in controller.values if isinstance(value, int | float)]
        self._gain = numbers[0] if len(numbers) == 1 and numbers[0] > 0 else None
        self.pathways = self._pathways(control)
        """Each retina's wires, as trees."""
        self.individual = self._individual(control)
        memory = " using shared memory" * control.shared_memory + f" size {control.capacity}" * bool(
            control.capacity
        )
        self._scripts = {name: script_named_by(graph, name, default) for name, default in _SCRIPTS.items()}
        self.frame = Frame(
            constants=self._constants(folder),
            inputs=tuple(self._input(inputs[name]) for name in _EYES),
            controls=controls,
            control_outputs=f"with {control.type} outputs{memory}",
            has_gain=self._gain is not None,
        )

    def _refuse(self, span: Span | None, cause: str) -> NoReturn:
        raise PymaeError(
            f"{span or self._graph.source.name}: cannot search from this: {cause}.\n{_SEARCHABLE}"
        )

    def _control_layer(self, names: tuple[str, ...]) -> NeuronLayerSpec:
        graph = self._graph
        for connection in graph.connections:
            if connection.target not in names:
                self._refuse(connection.span, f"'{connection.target}' has neurons but is no control layer")
        shapes = []
        for name in names:
            layer = graph.layers.get(name)
            if not isinstance(layer, NeuronLayerSpec) or not graph.connections_to(name):
                self._refuse(None, f"the control layer '{name}' has no neurons")
            if graph.teachers.get(name) != name:
                self._refuse(layer.span, f"'{name}' is not its own teacher")
            wires = sorted(map(self._connection, graph.connections_to(name)))
            shapes.append(
                (layer.shape, layer.type, layer.kind.name, layer.sensitivity, layer.capacity, wires)
            )
            if shapes[-1] != shapes[0]:
                self._refuse(layer.span, f"'{name}' is not built and wired like '{names[0]}'")
            control = layer
        return control

    def _pathways(self, control: NeuronLayerSpec) -> dict[str, list[str]]:
        pathways: dict[str, list[str]] = {}
        for connection in self._graph.connections_to(control.name):
            retina, wire = self._connection(connection)
            wires, reverse = pathways.setdefault(retina, []), self._connection(connection, -1)[1]
            if reverse != wire and reverse in wires:  # Such a pair should change together.
                wires[wires.index(reverse)] = f"both_ways({reverse})"
            else:
                wires.append(wire)
        if len(pathways) > 2:
            self._refuse(None, f"it has {len(pathways)} kinds of retina")
        return pathways

    def _individual(self, control: NeuronLayerSpec) -> Individual:
        known = {traits: name for name, traits in NEURONS.items()}
        sensitivity = None if control.sensitivity is CellType.GREY else control.sensitivity
        if (neurons := known.get((control.kind.name, sensitivity))) is None:
            self._refuse(
                control.span,
                "the neurons must be default (perhaps b&w sensitive), rnd_mem_zrizro or minchinton",
            )
        trees = [pathway(retina, wires) for retina, wires in self.pathways.items()]
        head = self._node(control.span, "control", neurons, control.width, control.height, self._gain or 1)
        return GRAMMAR.parse([head, *trees, "nothing"][:3])

    def _connection(self, connection: ConnectionSpec, sign: int = 1) -> tuple[str, str]:
        """Its retina and its wire, as trees. `sign` multiplies the shifts."""
        span, region = connection.span, connection.source_region
        source, target = self._graph.layers[connection.source], self._graph.layers[connection.target]
        is_central = (2 * region.x + region.width, 2 * region.y + region.height) == (
            source.width,
            source.height,
        )
        is_plain = is_central and connection.target_region.size == target.size and not connection.same_pattern
        if is_plain and connection.pattern is Pattern.RANDOM:
            shares = region.width / source.width, region.height / source.height
            placement = "anywhere" if region.size == source.size else self._node(span, "central", *shares)
        elif is_plain and connection.pattern is Pattern.GAUSSIAN and region.size == source.size:
            placement = self._node(span, "gaussian", *connection.parameters)
        else:
            self._refuse(span, "synapses must be gaussian, or uniform over a whole layer or its middle")
        retina, layer = self._layer(connection.source, sign, _MOST_FILTERS_IN_A_ROW)
        for long, short in _SHORTHANDS.items():
            layer = layer.replace(long, short)
        return retina, self._node(span, "connect", layer, connection.synapses, placement)

    def _layer(self, name: str, sign: int, room: int) -> tuple[str, str]:
        """Its retina and its filters, as trees."""
        layer = self._graph.layers[name]
        filters = [spec for spec in self._graph.filters if spec.target == name]
        if len(filters) != 1 or layer.type is not CellType.GREY:
            self._refuse(layer.span, f"'{name}' is not a greyscale layer that one filter produces")
        if room < 0:
            self._refuse(layer.span, f"more than {_MOST_FILTERS_IN_A_ROW} filters follow one another")
        sources, call = filters[0].sources, filters[0].call
        kind = call.callback.name
        arguments: list[Any] = list(call.values[len(sources) :])
        if not all(isinstance(argument, int | float) for argument in arguments):
            self._refuse(call.span, "a filter's arguments must be plain numbers")
        if kind in ("coarse_retina", "gauss_filter") and sources[0] in _EYES:
            return self._node(call.span, kind, layer.width, layer.height, *arguments), _EYES[sources[0]]
        if kind not in ("te_filter", "rectified_difference"):
            self._refuse(call.span, f"{kind} is none of the paper's three filters")
        (retina, first), (other_retina, second) = (self._layer(source, sign, room - 1) for source in sources)
        if retina != other_retina or any(arguments[1:]):
            self._refuse(
                call.span, "a filter's sources must come from equal retinas, and shift only sideways"
            )
        if kind == "te_filter":
            return retina, self._node(call.span, "te", first, second, sign * [*arguments, 0][0])
        return retina, f"minus({first}, {second})"

    def _node(self, span: Span, name: str, *arguments: Any) -> str:
        words = []
        for argument, kind in zip(arguments, GRAMMAR.functions[name][0], strict=True):
            scale = SCALES.get(kind)
            if scale and scale.low > 0 and scale.value(scale.gene(max(argument, 1e-9))) <= 0:
                self._refuse(span, f"{argument:g} is too small")
            words.append(repr(scale.gene(argument)) if scale else argument)
        return f"{name}({', '.join(words)})"

    def code_digest(self, plugins: Sequence[str]) -> str:
        """Changes with the scripts and plug-ins that a trial runs."""
        texts = [script.text for script in self._scripts.values()]
        texts += [read_source(plugin).text for plugin in plugins]
        return hashlib.sha256(json.dumps(texts).encode()).hexdigest()

    def _constants(self, folder: Path) -> tuple[str, ...]:
        """Those that name scripts, and those that the scripts mention."""
        constants, kept = self._graph.constants, {}
        for name, script in self._scripts.items():
            path, given = Path(script.name).resolve(), str(constants.get(name, _SCRIPTS[name]))
            # A file beside the result would be found before the bundled script of that name.
            if path != (BUNDLED / "cdl" / given).resolve() or (folder / given).is_file():
                kept[name] = path_from(folder, path)
            elif name in constants:
                kept[name] = given
        words = {word for script in self._scripts.values() for word in re.findall(r"\w+", script.text)}
        mentioned = {name: value for name, value in constants.items() if name in words - {GAIN, *_SCRIPTS}}
        return tuple(f"const {name} = {_literal(value)};" for name, value in (kept | mentioned).items())

    def _input(self, spec: InputSpec) -> str:
        gain = self._gain if spec.name == LEFT else None
        calls = [f"produced by {_call(spec.generator, None)}"] if spec.generator else []
        calls += [f"controlled by {_call(spec.controller, gain)}"] if spec.controller else []
        declaration = f"input {spec.name}[{spec.width}][{spec.height}] with {spec.type} outputs"
        return ("\n    " if spec.controller else " ").join([declaration, " ".join(calls)]).rstrip() + ";"


def pathway(retina: str, wires: Sequence[str]) -> str:
    return f"pathway({retina}, {functools.reduce('both({}, {})'.format, wires)})"


def _call(call: Call, gain: float | None) -> str:
    return f"{call.callback.name}({', '.join(GAIN if v == gain else _literal(v) for v in call.values)})"


def _literal(value: Argument) -> str:
    if isinstance(value, LayerName | VariableName):
        return "&" * isinstance(value, VariableName) + value.name
    if isinstance(value, float):
        return np.format_float_positional(value, trim="0")  # NADL has no exponents.
    return json.dumps(value, ensure_ascii=False)
