"""The Graph: what an architecture describes, with every name resolved and every size known."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from pymae.errors import Diagnostic, Source, Span, did_you_mean
from pymae.registry.catalogue import Registry
from pymae.registry.decorators import HOOK
from pymae.registry.definitions import Callback, NeuronKind, Role
from pymae.registry.signature import Parameter

Value = int | float | str


class CellType(StrEnum):
    BLACK_AND_WHITE = "b&w"
    GREY = "greyscale"
    FLOAT = "greyscale_float"
    COLOUR = "color"
    COLOUR_SELECTIVE = "color_selective"

    @property
    def is_colour(self) -> bool:
        return self in (CellType.COLOUR, CellType.COLOUR_SELECTIVE)


@dataclass(frozen=True)
class LayerName:
    """An argument that stands for a layer or an input."""

    name: str


@dataclass(frozen=True)
class VariableName:
    """An argument that is read afresh at each call."""

    name: str


Argument = Value | LayerName | VariableName


@dataclass(frozen=True)
class Call:
    """A callback at one place in the architecture. `values` are its source layers, then its arguments."""

    role: Role
    callback: Callback
    values: tuple[Argument, ...]
    parameters: tuple[Parameter, ...]
    span: Span

    @property
    def layers(self) -> list[str]:
        return [value.name for value in self.values if isinstance(value, LayerName)]


@dataclass(frozen=True)
class LayerSpec:
    name: str
    width: int
    height: int
    type: CellType
    span: Span

    @property
    def shape(self) -> tuple[int, int]:
        return self.height, self.width

    @property
    def size(self) -> int:
        return self.width * self.height


@dataclass(frozen=True)
class InputSpec(LayerSpec):
    generator: Call | None = None
    controller: Call | None = None


@dataclass(frozen=True)
class NeuronLayerSpec(LayerSpec):
    kind: NeuronKind
    sensitivity: CellType | None
    shared_memory: bool
    capacity: int | None
    """Rows of memory; None is unlimited."""


@dataclass(frozen=True)
class OutputSpec:
    """Another name for a layer, with a window and perhaps a handler."""

    name: str
    layer: str
    handler: Call | None
    span: Span


@dataclass(frozen=True)
class FilterSpec:
    name: str
    sources: tuple[str, ...]
    target: str
    call: Call


@dataclass(frozen=True)
class Region:
    """A rectangle of cells in NADL's coordinates: (x, y) is its bottom left corner."""

    x: int
    y: int
    width: int
    height: int

    @property
    def size(self) -> int:
        return self.width * self.height


class Pattern(StrEnum):
    RANDOM = "random"
    GAUSSIAN = "gaussian"
    ELLIPTICAL = "elliptical"
    LINEAR = "linear"
    LOG_POLAR = "log_polar"
    LOG_POLAR_SCALED = "log_polar_scaled"
    FULL = "full"
    ONE_TO_ONE = "one_to_one"


@dataclass(frozen=True)
class ConnectionSpec:
    source: str
    target: str
    source_region: Region
    target_region: Region
    synapses: int
    pattern: Pattern
    parameters: tuple[float, ...]
    """The pattern's numbers, in the order that NADL states them."""
    same_pattern: bool
    span: Span


@dataclass(frozen=True)
class FunctionSpec:
    """A CDL function as MAE declared it: its result type and one format letter per argument."""

    name: str
    returns: type[int] | type[float]
    letters: str
    span: Span


@dataclass(frozen=True)
class Graph:
    source: Source
    included: Mapping[tuple[str, str], Source]
    """Included files, by the including file's name and the name that it used."""
    overrides: Mapping[str, Value]
    registry: Registry
    constants: Mapping[str, Value]
    variables: Mapping[str, int | float]
    layers: Mapping[str, LayerSpec]
    """Inputs and neuron layers. Like the other tables, in declaration order."""
    outputs: Mapping[str, OutputSpec]
    filters: tuple[FilterSpec, ...]
    connections: tuple[ConnectionSpec, ...]
    teachers: Mapping[str, str]
    """Learning layer -> the layer whose cells it stores."""
    functions: Mapping[str, FunctionSpec]
    notices: tuple[Diagnostic, ...]

    @property
    def inputs(self) -> list[InputSpec]:
        return [layer for layer in self.layers.values() if isinstance(layer, InputSpec)]

    @property
    def calls(self) -> list[Call]:
        attached = [call for spec in self.inputs for call in (spec.generator, spec.controller)]
        attached += [output.handler for output in self.outputs.values()]
        return [call for call in attached if call] + [spec.call for spec in self.filters]

    def hook(self, role: Role) -> Callback | None:
        """The `draw`, `key` or `startup` hook, if one applies to this architecture."""
        hook = self.registry.callback(role, HOOK)
        return hook if hook and {call.callback.name for call in self.calls} >= set(hook.only_beside) else None

    def connections_to(self, name: str) -> list[ConnectionSpec]:
        return [connection for connection in self.connections if connection.target == name]

    def synapses_per_neuron(self, name: str) -> int:
        """The most that any neuron of the layer has."""
        totals: Counter[Region] = Counter()
        for connection in self.connections_to(name):
            totals[connection.target_region] += connection.synapses
        # Sweep upward. Only the regions' edges matter, so one count serves between neighbouring edges.
        xs = sorted({x for region in totals for x in (region.x, region.x + region.width)})
        changes = [
            (y, change, bisect_left(xs, region.x), bisect_left(xs, region.x + region.width))
            for region, synapses in totals.items()
            for y, change in ((region.y, synapses), (region.y + region.height, -synapses))
        ]
        row, most = np.zeros(len(xs), np.int64), 0
        for _, change, left, right in sorted(changes):
            row[left:right] += change
            most = max(most, int(row.max()))
        return most

    def find_layer(self, name: str) -> LayerSpec | None:
        """The layer of that name, or the one behind the output of that name."""
        return self.layers.get(name) or (
            self.layers[self.outputs[name].layer] if name in self.outputs else None
        )

    def explain_unknown_layer(self, name: str) -> str:
        return f"no layer, input or output is named '{name}'" + did_you_mean(
            name, [*self.layers, *self.outputs]
        )
