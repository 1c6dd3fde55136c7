"""Arithmetic for scripts. Angles are in radians."""

import math
from collections.abc import Callable

from pymae.errors import PymaeError
from pymae.language.arithmetic import INT_MAX
from pymae.registry import decorators as register


@register.function(name="abs")
def absolute(x: object) -> float:
    return abs(as_number(x))


@register.function(name="min")
def least(first: object, second: object, *others: object) -> float:
    return min(_of_one_type(first, second, *others))


@register.function(name="max")
def greatest(first: object, second: object, *others: object) -> float:
    return max(_of_one_type(first, second, *others))


@register.function(name="pow")
def power(x: float, exponent: float) -> float:
    return _defined(math.pow, x, exponent)


@register.function
def atan2(y: float, x: float) -> float:
    return math.atan2(y, x)


def as_number(value: object) -> int | float:
    """For parameters that take an int or a float as it is."""
    if not isinstance(value, int | float):
        raise PymaeError("it takes numbers, not strings, arrays or layers")
    return value


def _of_one_type(*values: object) -> list[float]:
    numbers = list(map(as_number, values))
    return numbers if all(isinstance(number, int) for number in numbers) else list(map(float, numbers))


def _round_half_away(x: float) -> int:
    return int(x + math.copysign(0.5, x))


def _defined(function: Callable[..., float], *arguments: float) -> float:
    try:
        result = function(*arguments)
    except (ValueError, OverflowError):
        raise PymaeError(f"it has no value for {' and '.join(f'{x:g}' for x in arguments)}") from None
    if isinstance(result, int) and abs(result) > INT_MAX:
        raise PymaeError(f"{result:g} is past the limit of {INT_MAX:,} for an int")
    return result


def _register_unary(name: str, function: Callable[[float], float]) -> None:
    @register.function(name=name)
    def unary(x: object) -> float:
        return _defined(function, as_number(x))


_register_unary("round", _round_half_away)
for _name in ("floor", "ceil", "sqrt", "exp", "log", "sin", "cos"):
    _register_unary(_name, getattr(math, _name))
