"""NADL's statements. Pairs are (width, height) or (x, y), as written."""

from dataclasses import dataclass
from typing import Literal

from pymae.language.expressions import Call, Expression, Name, Node, NumberType, Text

CellType = Literal["color", "color_selective", "greyscale", "greyscale_float", "b&w"]
Block = tuple["Statement", ...]


@dataclass(frozen=True)
class Const(Node):
    name: Name
    value: Expression


@dataclass(frozen=True)
class Variable(Node):
    type: NumberType
    name: Name
    value: Expression


@dataclass(frozen=True)
class Set(Node):
    name: Name
    value: Expression


@dataclass(frozen=True)
class Function(Node):
    """`int name("%d");` lets scripts call a plug-in's function."""

    type: NumberType
    name: Name
    format: Text | None


@dataclass(frozen=True)
class Pair(Node):
    x: Expression
    y: Expression


@dataclass(frozen=True)
class Pyramid(Node):
    copies: Expression
    kind: Literal["regular", "gaussian", "laplacian"] | None


@dataclass(frozen=True)
class Input(Node):
    name: Name
    size: Pair
    cell_type: CellType
    pyramid: Pyramid | None
    generator: Call | None
    controller: Call | None
    show: bool


@dataclass(frozen=True)
class Layer(Node):
    name: Name
    size: Pair
    kind: Name | None
    sensitivity: CellType | None
    cell_type: CellType
    shared_memory: bool
    capacity: Expression | None
    show: bool


@dataclass(frozen=True)
class Output(Node):
    name: Name
    size: Pair
    handler: Call | None


@dataclass(frozen=True)
class Filter(Node):
    sources: tuple[Name, ...]
    call: Call
    target: Name


@dataclass(frozen=True)
class OutputConnect(Node):
    source: Name
    output: Name


@dataclass(frozen=True)
class Associate(Node):
    teacher: Name
    learner: Name


@dataclass(frozen=True)
class Region(Node):
    """Both corners are inside."""

    first: Pair
    last: Pair


@dataclass(frozen=True)
class Endpoint(Node):
    name: Name
    region: Region | None


@dataclass(frozen=True)
class Distribution(Node):
    """`parameters` come in the order written:

    gaussian (radius), elliptical (x radius, y radius, degrees), linear (side),
    log_polar (radius, logfactor), log_polar_scaled (radius, logfactor, scalefactor).
    """

    kind: Literal["gaussian", "elliptical", "linear", "log_polar", "log_polar_scaled"]
    parameters: tuple[Expression, ...]


@dataclass(frozen=True)
class Connect(Node):
    source: Endpoint
    target: Endpoint
    synapses: Expression
    distribution: Distribution | None = None
    same_pattern: bool = False


@dataclass(frozen=True)
class OneToOneConnect(Node):
    source: Endpoint
    target: Endpoint


@dataclass(frozen=True)
class FullConnect(Node):
    source: Endpoint
    target: Endpoint


@dataclass(frozen=True)
class For(Node):
    start: "Statement"
    condition: Expression
    step: "Statement"
    body: Block


@dataclass(frozen=True)
class While(Node):
    condition: Expression
    body: Block


@dataclass(frozen=True)
class DoWhile(Node):
    body: Block
    condition: Expression


@dataclass(frozen=True)
class If(Node):
    """`else if` is an `otherwise` that holds one If."""

    condition: Expression
    then: Block
    otherwise: Block = ()


@dataclass(frozen=True)
class Include(Node):
    path: Text


Statement = (
    Const
    | Variable
    | Set
    | Function
    | Input
    | Layer
    | Output
    | Filter
    | OutputConnect
    | Associate
    | Connect
    | OneToOneConnect
    | FullConnect
    | For
    | While
    | DoWhile
    | If
    | Include
)
