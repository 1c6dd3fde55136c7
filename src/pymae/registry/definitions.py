"""What can be registered: callbacks in their roles, and kinds of neuron."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Any, Literal, get_args

from pymae.errors import PymaeError
from pymae.registry.signature import Signature


class Role(StrEnum):
    FILTER = "filter"
    GENERATOR = "generator"
    CONTROLLER = "controller"
    HANDLER = "handler"
    FUNCTION = "function"
    DRAW = "draw"
    KEY = "key"
    STARTUP = "startup"
    NEURON = "neuron"


@dataclass(frozen=True)
class Callback:
    """A Python function, and what can be checked about its use without calling it."""

    name: str
    function: Callable[..., Any]
    same_size: bool = False
    """Every source must have the target's size."""
    batched: bool = False
    """A filter whose arrays and result have a first axis of samples, so that a batch takes one call."""
    source_types: tuple[str, ...] = ()
    """The cell types that sources may have; empty allows all."""
    target_types: tuple[str, ...] = ()
    only_beside: tuple[str, ...] = ()
    """The name means this function only in an architecture that also names all of these."""
    notice_in_con: str = ""
    """Shown to a `.con` file, whose application may have meant something else by the name."""
    script: str | None = None
    """The default script of architectures that use this callback and name none."""
    teach: Callable[..., Any] | None = None
    """A controller's inverse: takes a wanted move, then the controller's arguments, and paints its layers."""

    def __post_init__(self) -> None:
        if isinstance(self.source_types, str) or isinstance(self.target_types, str):
            raise PymaeError('the types must be a tuple, such as ("greyscale_float",), with its comma')

    @cached_property
    def signature(self) -> Signature:
        return Signature.of(self.function)


BitRule = Literal["keyed", "less_than_next", "less_than_first", "low_byte"]
MemoryRule = Literal["nearest", "replacing", "reducing", "weighted", "voting"]

USUAL_ROWS = 32
"""MAE's default memory size. It stands in where a kind needs a size and the layer states none."""


def address_bits(capacity: int | None) -> int:
    """How many bits address one RAM of a voting memory."""
    return min(16, (capacity or USUAL_ROWS).bit_length())


@dataclass(frozen=True)
class NeuronKind:
    """A kind of neuron, composed of how its synapses become bits and how its memory answers."""

    name: str
    bits: BitRule | Callable[..., Any]
    memory: MemoryRule = "nearest"
    silent_on_zero: bool = False
    """Answer 0, without consulting memory, when every synapse reads 0."""
    empty_answer: int | None = None
    """What a neuron says when its memory has no answer. None is a random value."""
    starts_full: bool = False
    """A `nearest` or `replacing` memory starts with random rows."""
    sensitivities: tuple[str, ...] = ()
    """The sensitivities that it can have; empty allows all."""
    output_types: tuple[str, ...] = ()
    notice: str = ""

    def __post_init__(self) -> None:
        if self.memory not in get_args(MemoryRule):
            raise PymaeError(f"memory must be one of {', '.join(get_args(MemoryRule))}, not {self.memory!r}")

    def misuse(
        self, output_type: str, sensitivities: Iterable[str], synapses: int, capacity: int | None
    ) -> str | None:
        """Why a layer cannot be of this kind, if it cannot."""
        if self.output_types and output_type not in self.output_types:
            return f"{self.name} neurons have {' or '.join(self.output_types)} outputs, not {output_type}"
        for sensitivity in sensitivities if self.sensitivities else ():
            if sensitivity not in self.sensitivities:
                return (
                    f"{self.name} neurons are {' or '.join(self.sensitivities)} sensitive, not {sensitivity}"
                )
        if self.memory == "voting" and synapses < (needed := address_bits(capacity)):
            return f"{self.name} neurons with this memory size need at least {needed} inputs, not {synapses}"
        return None


@dataclass(frozen=True)
class Homonym:
    """A name that MAE's `.con` files and the paper's NADL define differently."""

    in_nadl: str
    in_con: str


Entry = Callback | NeuronKind | Homonym
