"""The expression nodes that NADL and CDL share."""

from dataclasses import dataclass, field
from typing import Literal

from pymae.errors import Span

NumberType = Literal["int", "float"]


@dataclass(frozen=True)
class Node:
    """Two nodes are equal when they say the same, wherever they were written."""

    span: Span = field(kw_only=True, compare=False, repr=False)


@dataclass(frozen=True)
class Number(Node):
    value: int | float


@dataclass(frozen=True)
class Text(Node):
    value: str


@dataclass(frozen=True)
class Name(Node):
    text: str


@dataclass(frozen=True)
class Unary(Node):
    operator: Literal["-", "!"]
    operand: "Expression"


@dataclass(frozen=True)
class Binary(Node):
    """`operator` has its C spelling, also where NADL wrote `=` or `=!`."""

    left: "Expression"
    operator: str
    right: "Expression"


@dataclass(frozen=True)
class Conditional(Node):
    condition: "Expression"
    then: "Expression"
    otherwise: "Expression"


@dataclass(frozen=True)
class Cast(Node):
    type: NumberType
    operand: "Expression"


@dataclass(frozen=True)
class Reference(Node):
    """NADL's `&name`. It stands only as a whole argument of a callback."""

    name: Name


@dataclass(frozen=True)
class Call(Node):
    """In NADL a callback with its arguments, never an operand; in CDL a function call."""

    name: Name
    arguments: tuple["Expression", ...]


@dataclass(frozen=True)
class Element(Node):
    """CDL's `array[index]`."""

    array: Name
    index: "Expression"


@dataclass(frozen=True)
class Time(Node):
    """CDL's `time`."""


Expression = Number | Text | Name | Unary | Binary | Conditional | Cast | Reference | Call | Element | Time
