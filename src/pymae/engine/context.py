"""What a callback may ask for, beside its arrays and numbers."""

import sys
from dataclasses import dataclass, field
from enum import IntEnum
from typing import TYPE_CHECKING, Any

from pymae.engine.layers import Input, Layer
from pymae.errors import PymaeError, Source
from pymae.language.arithmetic import to_float, to_int

if TYPE_CHECKING:
    from pymae.engine.network import Network


class Status(IntEnum):
    """Why a generator, controller or handler is being called. The numbers are MAE's."""

    CLICK = -1
    SET_POSITION = 0
    FORWARD = 1
    RUN = 2
    MOVE = 3


class Variable:
    """An `int` or `float` variable of NADL or CDL. It keeps its type."""

    def __init__(self, value: int | float) -> None:
        self.held = value
        """The value, for a reader in a hurry. Only `value` may change it."""

    @property
    def value(self) -> int | float:
        return self.held

    @value.setter
    def value(self, value: int | float) -> None:
        self.held = to_float(value) if isinstance(self.held, float) else to_int(value)


@dataclass(frozen=True)
class Mouse:
    """A click in a window: the cell, with y counted from the top, and "left", "middle" or "right"."""

    x: int
    y: int
    button: str = "left"


@dataclass
class Context:
    """Given to a callback that has a parameter named `context`."""

    network: "Network"
    state: dict[str, Any]
    """This use's own numbers, strings, lists and arrays. They are saved with the network."""
    layer: Layer | None = None
    sources: tuple[Layer, ...] = ()
    status: Status = Status.SET_POSITION
    cache: dict[Any, Any] = field(default_factory=dict)
    """Anything that this use can work out again. It is not saved."""
    caller: Source | None = None
    """The NADL or CDL text that holds this call."""
    mouse: Mouse | None = None
    """The click that a controller or handler is being told of."""

    @property
    def target(self) -> Layer:
        """The layer that a filter or `draw` writes, a handler reads, or a generator or controller serves."""
        if self.layer is None:
            raise PymaeError("this kind of callback has no target layer")
        return self.layer

    @property
    def input(self) -> Input:
        """A generator's or controller's input."""
        return self.network.input(self.target.name)

    def run(self, cdl: str) -> None:
        """Run CDL statements, which share the script's variables."""
        self.network.script.run(Source("<callback>", cdl))


class Console:
    """Where a running network talks to its user. The command line and the window have their own."""

    def write(self, line: str) -> None:
        print(line)

    def progress(self, task: str, done: int, total: int) -> None:
        """Called as long work advances."""

    def pause(self) -> None:
        """CDL's `pause`: wait for the user, if there is one."""
        if sys.stdin and sys.stdin.isatty():
            print("Paused. Press Enter to go on.", file=sys.stderr)
            sys.stdin.readline()

    def pulse(self) -> None:
        """Called often, between steps. It may block to pause the work, or raise to stop it."""
