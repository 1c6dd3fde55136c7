"""What can be registered: callbacks in their roles, and kinds of neuron."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Any, Literal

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
    source_types: tuple[str, ...] = ()
    """The cell types that sources may have; empty allows all."""
    target_types: tuple[str, ...] = ()
    only_beside: tuple[str, ...] = ()
    """The name means this function only in an architecture that also names all of these."""
    script: str | None = None
    """The default script of architectures that use this callback and name none."""
    teach: Callable[..., Any] | None = None
    """A controller's inverse: takes a wanted move, then the controller's arguments, and paints its layers."""

    @cached_property
    def signature(self) -> Signature:
        return Signature.of(self.function)


BitRule = Literal["keyed", "less_than_next", "less_than_first"]
MemoryRule = Literal["nearest"]


@dataclass(frozen=True)
class NeuronKind:
    """A kind of neuron, composed of how its synapses become bits and how its memory answers."""

    name: str
    bits: BitRule | Callable[..., Any]
    memory: MemoryRule = "nearest"
    silent_on_zero: bool = False
    """Answer 0, without consulting memory, when every synapse reads 0."""
    notice: str = ""


@dataclass(frozen=True)
class Homonym:
    """A name that MAE's `.con` files and the paper's NADL define differently."""

    in_nadl: str
    in_con: str
    notice: str


Entry = Callback | NeuronKind | Homonym
