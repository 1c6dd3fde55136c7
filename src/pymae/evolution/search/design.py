"""From an individual to NADL text."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from pymae.evolution.grammar import Constant, Individual, Node
from pymae.evolution.search.space import NEURONS, SCALES
from pymae.vergence.eyes import LEFT, RIGHT

Term = tuple[Any, ...]
"""A node's name, then its arguments: terms, or numbers in NADL's units."""

_RIGHT, _LEFT = ("right",), ("left",)
_EYES = {_RIGHT: RIGHT, _LEFT: LEFT}
GAIN = "FULL_MOVE"


@dataclass(frozen=True)
class Frame:
    """What a search keeps of the architecture that it starts from, mostly as NADL text."""

    constants: tuple[str, ...]
    inputs: tuple[str, ...]
    controls: tuple[str, ...]
    control_outputs: str
    has_gain: bool


class Design:
    """An individual's layers and connections. Equal layers are shared, and equal connections add up."""

    def __init__(self, frame: Frame, individual: Individual) -> None:
        control, *pathways = (_term(iter(tree)) for tree in individual)
        _, (self._neurons,), self._width, self._height, self._gain = control
        self._frame = frame
        self._names: dict[tuple[Term, Term], str] = {}
        self._uses: Counter[str] = Counter()
        self._filters: list[str] = []
        self._wires: Counter[tuple[str, str]] = Counter()
        self._has_blank_layer = False
        self._has_both_pathways = ("nothing",) not in pathways
        for pathway in pathways:
            if pathway != ("nothing",):
                for connection in _connections(pathway[2], 1):
                    self._connect(pathway[1], *connection)

    @property
    def synapses_per_neuron(self) -> int:
        return self._wires.total()

    @property
    def synapses(self) -> int:
        return len(self._frame.controls) * self._width * self._height * self.synapses_per_neuron

    @property
    def parts(self) -> int:
        """Filters, and connections to one control layer."""
        return len(self._names) + len(self._wires)

    @property
    def is_sensible(self) -> bool:
        """It sees with both eyes and both pathways, and subtracts no layer from itself.

        One pathway is sooner tuned than two, so if it were allowed it would take over, and end worse.
        """
        has_both_eyes = set(_EYES) <= {layer for _, layer in self._names}
        return has_both_eyes and self._has_both_pathways and not self._has_blank_layer

    def nadl(self) -> str:
        frame = self._frame
        gain = [f"const {GAIN} = {self._gain:g};"] if frame.has_gain else []
        paragraphs = [
            [*frame.constants, *gain],
            frame.inputs,
            self._filters,
            *map(self._control, frame.controls),
        ]
        return "\n\n".join("\n".join(lines) for lines in paragraphs if lines) + "\n"

    def _control(self, name: str) -> list[str]:
        kind, sensitivity = NEURONS[self._neurons]
        size = f"[{self._width}][{self._height}]"
        clauses = f" of {kind} neurons" * (kind != "default") + f" {sensitivity} sensitive" * bool(
            sensitivity
        )
        return [
            f"neuronlayer {name}{size}{clauses} {self._frame.control_outputs}, show;",
            f"associate {name} with {name};",
            *(
                f"connect {source} to {name} with {count} random inputs per neuron{distribution};"
                for (source, distribution), count in self._wires.items()
            ),
        ]

    def _connect(self, retina: Term, layer: Term, count: int, placing: Term) -> None:
        placement, *numbers = placing
        source, distribution = self._layer(retina, layer), ""
        if placement == "gaussian":
            distribution = f" and gaussian distribution with radius {numbers[0]:g}"
        elif placement == "central":
            width, height = retina[1:3]
            x, y = (
                max(0, round(side * (1 - share) / 2))
                for side, share in zip((width, height), numbers, strict=True)
            )
            if x or y:
                source += f", within [{x}][{y}] and [{width - 1 - x}][{height - 1 - y}],"
        self._wires[source, distribution] += count

    def _layer(self, retina: Term, layer: Term) -> str:
        if (retina, layer) in self._names:
            return self._names[retina, layer]
        retina_filter, width, height, *arguments = retina
        if layer in _EYES:
            stem, sources = f"gauss_{layer[0]}", [_EYES[layer]]
            call = f"{retina_filter}({', '.join(f'{number:g}' for number in arguments)})"
        else:
            stem, sources = layer[0], [self._layer(retina, source) for source in layer[1:3]]
            call = f"{stem}_filter({', '.join(map(str, layer[3:]))})"
            self._has_blank_layer |= stem == "minus" and sources[0] == sources[1]
        name = self._names[retina, layer] = f"{stem}{self._uses[stem] or ''}"
        self._uses[stem] += 1
        self._filters += [
            f"neuronlayer {name}[{width}][{height}] with greyscale outputs, show;",
            f"filter {', '.join(sources)} with {call} producing {name};",
        ]
        return name


def _term(nodes: Iterator[Node]) -> Any:
    node = next(nodes)
    if isinstance(node, Constant):
        return SCALES[node.ret].value(node.value)
    return (node.name, *(_term(nodes) for _ in range(node.arity)))


def _connections(wires: Term, sign: int) -> list[Term]:
    """Each one's layer, synapses and placement. `sign` multiplies the shifts."""
    match wires:
        case ("both", first, second):
            return _connections(first, sign) + _connections(second, sign)
        case ("both_ways", inner):
            return _connections(inner, sign) + _connections(inner, -sign)
    return [(_spelt_out(wires[1], sign), *wires[2:])]


def _spelt_out(layer: Term, sign: int) -> Term:
    match layer:
        case ("right_minus_left",):
            return "minus", _RIGHT, _LEFT
        case ("left_minus_right",):
            return "minus", _LEFT, _RIGHT
        case ("tuned", shift):
            return "te", _RIGHT, _LEFT, sign * shift
        case (name, first, second, *shift):
            return name, _spelt_out(first, sign), _spelt_out(second, sign), *(sign * each for each in shift)
    return layer
