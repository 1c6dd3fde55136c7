"""CDL's statements. Where `layers` is None, the script said `network`."""

from dataclasses import dataclass
from typing import Literal

from pymae.language.expressions import Call, Element, Expression, Name, Node, NumberType, Text, Time

Block = tuple["Statement", ...]
Layers = tuple[Name, ...] | None


@dataclass(frozen=True)
class Variable(Node):
    type: NumberType
    name: Name
    value: Expression | None


@dataclass(frozen=True)
class Array(Node):
    type: NumberType
    name: Name
    length: Expression


@dataclass(frozen=True)
class Assign(Node):
    target: Name | Element
    value: Expression


@dataclass(frozen=True)
class Evaluate(Node):
    expression: Call | Time


@dataclass(frozen=True)
class If(Node):
    condition: Expression
    then: Block
    otherwise: Block = ()


@dataclass(frozen=True)
class While(Node):
    condition: Expression
    body: Block


@dataclass(frozen=True)
class DoWhile(Node):
    body: Block
    condition: Expression


@dataclass(frozen=True)
class For(Node):
    start: Variable | Assign | None
    condition: Expression | None
    step: Assign | None
    body: Block


@dataclass(frozen=True)
class Include(Node):
    path: Text


@dataclass(frozen=True)
class ForwardPhase(Node):
    phase: Literal["network", "inputs", "filters", "neural_layers", "outputs"]


@dataclass(frozen=True)
class Forward(Node):
    names: tuple[Name, ...]


@dataclass(frozen=True)
class Run(Node):
    steps: Expression


@dataclass(frozen=True)
class Train(Node):
    layers: Layers


@dataclass(frozen=True)
class SparseTrain(Node):
    layer: Name | None
    percentage: Expression


@dataclass(frozen=True)
class ClearMemory(Node):
    layers: Layers


@dataclass(frozen=True)
class Destroy(Node):
    layers: Layers


@dataclass(frozen=True)
class Correlate(Node):
    layers: Layers


@dataclass(frozen=True)
class Prune(Node):
    layers: Layers


@dataclass(frozen=True)
class TestConnections(Node):
    output: Name


@dataclass(frozen=True)
class Move(Node):
    input: Name
    x: Expression
    y: Expression


@dataclass(frozen=True)
class PushPosition(Node):
    input: Name


@dataclass(frozen=True)
class PopPosition(Node):
    input: Name


@dataclass(frozen=True)
class Toggle(Node):
    flag: Literal["move_active", "draw_active"]


@dataclass(frozen=True)
class Draw(Node):
    output: Name
    input: Name | None = None


@dataclass(frozen=True)
class DrawBar(Node):
    keyword: Literal["draw_x", "draw_y"]
    output: Name
    input: Name


@dataclass(frozen=True)
class Clear(Node):
    layer: Name


@dataclass(frozen=True)
class Rand(Node):
    layer: Name


@dataclass(frozen=True)
class Copy(Node):
    layer: Name


@dataclass(frozen=True)
class Paste(Node):
    layer: Name


@dataclass(frozen=True)
class Key(Node):
    key: Expression


@dataclass(frozen=True)
class Save(Node):
    layer: Name
    path: Text


@dataclass(frozen=True)
class Load(Node):
    layer: Name
    path: Text


@dataclass(frozen=True)
class Unload(Node):
    layer: Name | None
    path: Text


@dataclass(frozen=True)
class Reload(Node):
    layer: Name | None
    path: Text


@dataclass(frozen=True)
class Print(Node):
    items: tuple[Expression, ...]


@dataclass(frozen=True)
class Pause(Node):
    pass


@dataclass(frozen=True)
class WaitDisplay(Node):
    pass


@dataclass(frozen=True)
class Quit(Node):
    pass


ControlFlow = If | While | DoWhile | For | Include
NetworkStatement = (
    ForwardPhase
    | Forward
    | Run
    | Train
    | SparseTrain
    | ClearMemory
    | Destroy
    | Correlate
    | Prune
    | TestConnections
    | Move
    | PushPosition
    | PopPosition
    | Toggle
    | Draw
    | DrawBar
    | Clear
    | Rand
    | Copy
    | Paste
    | Key
    | Save
    | Load
    | Unload
    | Reload
    | WaitDisplay
)
Statement = Variable | Array | Assign | Evaluate | Print | Pause | Quit | ControlFlow | NetworkStatement
