"""C's arithmetic on Python numbers. Ints wrap at 32 bits; floats are doubles until `convert` narrows them."""

import math
import operator
from collections.abc import Callable
from ctypes import c_float

from pymae.errors import PymaeError
from pymae.language.expressions import NumberType

Scalar = int | float
Operation = Callable[[Scalar, Scalar], Scalar]

INT_MAX = 2**31 - 1


def to_int(value: Scalar) -> int:
    """Truncate toward zero and wrap to int32."""
    if type(value) is int and abs(value) <= INT_MAX:
        return value
    try:
        return (int(value) + 2**31) % 2**32 - 2**31
    except (OverflowError, ValueError):
        raise PymaeError(f"{value} cannot be turned into an int") from None


def to_float(value: Scalar) -> float:
    """Round to float32."""
    return c_float(value).value


def convert(value: Scalar, type: NumberType) -> Scalar:
    """What a cast gives, or what a variable of this type holds after an assignment."""
    return to_int(value) if type == "int" else to_float(value)


def _wrapping(operation: Operation) -> Operation:
    def apply(left: Scalar, right: Scalar) -> Scalar:
        result = operation(left, right)
        return result if -INT_MAX <= result <= INT_MAX or isinstance(result, float) else to_int(result)

    return apply


def _divide(left: Scalar, right: Scalar) -> Scalar:
    if right == 0:
        raise PymaeError("division by zero")
    return to_int(left / right) if isinstance(left, int) and isinstance(right, int) else left / right


def _remainder(left: Scalar, right: Scalar) -> Scalar:
    """Has the dividend's sign. Floats are truncated first, and give a float."""
    divisor = to_int(right)
    if divisor == 0:
        raise PymaeError("division by zero")
    result = math.trunc(math.fmod(to_int(left), divisor))
    return result if isinstance(left, int) and isinstance(right, int) else float(result)


def _on_bits(operation: Callable[[int, int], int]) -> Operation:
    def apply(left: Scalar, right: Scalar) -> Scalar:
        if isinstance(left, float) or isinstance(right, float):
            raise PymaeError("this operator works on ints only, and got a float")
        return to_int(operation(left, right))

    return apply


def _shift_count(count: int) -> int:
    if not 0 <= count < 32:
        raise PymaeError(f"cannot shift by {count} bits; the count must be from 0 to 31")
    return count


COMPARISONS: dict[str, Operation] = {
    "<": lambda left, right: 1 if left < right else 0,
    "<=": lambda left, right: 1 if left <= right else 0,
    ">": lambda left, right: 1 if left > right else 0,
    ">=": lambda left, right: 1 if left >= right else 0,
    "==": lambda left, right: 1 if left == right else 0,
    "!=": lambda left, right: 1 if left != right else 0,
}

BINARY: dict[str, Operation] = {
    "+": _wrapping(operator.add),
    "-": _wrapping(operator.sub),
    "*": _wrapping(operator.mul),
    "/": _divide,
    "%": _remainder,
    "&": _on_bits(operator.and_),
    "|": _on_bits(operator.or_),
    "<<": _on_bits(lambda value, count: value << _shift_count(count)),
    ">>": _on_bits(lambda value, count: value >> _shift_count(count)),
    "&&": lambda left, right: 1 if left and right else 0,
    "||": lambda left, right: 1 if left or right else 0,
    **COMPARISONS,
}

UNARY: dict[str, Callable[[Scalar], Scalar]] = {
    "-": lambda value: to_int(-value) if isinstance(value, int) else -value,
    "!": lambda value: 0 if value else 1,
}
