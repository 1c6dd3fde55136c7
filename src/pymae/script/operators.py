"""CDL's operators. Floats are float32 at every step, as in MAE.

`OPERATIONS` define them for any numbers. `Operators` writes Python's own where the types make them agree.
"""

import ast
import math
import operator
from typing import Literal, NamedTuple

from pymae.language.arithmetic import BINARY, COMPARISONS, UNARY, Operation, Scalar, to_float, to_int
from pymae.language.expressions import Binary, NumberType
from pymae.script.assembly import LOAD, Assembly

_LOGICAL = {"&&": ast.BitAnd(), "||": ast.BitOr()}
_ARITHMETIC = {"+": ast.Add(), "-": ast.Sub(), "*": ast.Mult()}
# These give the same low 32 bits whether or not their operands have been wrapped.
_ON_INTS = _ARITHMETIC | {"&": ast.BitAnd(), "|": ast.BitOr()}
_ON_FLOATS = _ARITHMETIC | {"/": ast.Div()}
_DIVISIONS = {"/": ast.FloorDiv(), "%": ast.Mod()}
_COMPARISONS = {
    "<": ast.Lt(), "<=": ast.LtE(), ">": ast.Gt(), ">=": ast.GtE(), "==": ast.Eq(), "!=": ast.NotEq(),
}  # fmt: skip
_ONE_DIGIT = 2**30 - 1  # Python compares ints up to this size much faster than larger ones.


def _in_float32(sign: str) -> Operation:
    apply, narrows_operands = BINARY[sign], sign in _ON_FLOATS or sign in COMPARISONS

    def operation(left: Scalar, right: Scalar) -> Scalar:
        if type(left) is int and type(right) is int:
            return apply(left, right)
        return to_float(apply(to_float(left), to_float(right)) if narrows_operands else apply(left, right))

    return operation


OPERATIONS = BINARY | {sign: _in_float32(sign) for sign in BINARY if sign not in _LOGICAL}


class Typed(NamedTuple):
    """Code for a number, and its type if that is known. A "wide" int has yet to be wrapped to 32 bits."""

    code: ast.expr
    type: NumberType | Literal["wide"] | None = None

    @property
    def is_whole(self) -> bool:
        return self.type in ("int", "wide")


class Operators:
    def __init__(self, assembly: Assembly) -> None:
        self._assembly, self._node = assembly, assembly.node
        self._float32 = memoryview(bytearray(4)).cast("f")

    def literal(self, value: Scalar) -> Typed:
        if isinstance(value, float):
            return Typed(self._assembly.constant(to_float(value)), "float")
        return Typed(self._assembly.constant(value), "int")

    def exact(self, number: Typed) -> ast.expr:
        if number.type != "wide":
            return number.code
        first, again = self._assembly.keep(number.code)
        low, high = map(self._assembly.constant, (-_ONE_DIGIT, _ONE_DIGIT))
        is_small = self._node(ast.Compare, low, [ast.LtE(), ast.LtE()], [first, high])
        return self._node(ast.IfExp, is_small, again, self._assembly.call(to_int, again))

    def as_int(self, number: Typed) -> ast.expr:
        return self.exact(number) if number.is_whole else self._assembly.call(to_int, number.code)

    def as_float(self, number: Typed) -> ast.expr:
        if (value := _value_of(number)) is not None:
            return self._assembly.constant(to_float(value))
        return number.code if number.type == "float" else self._rounded(self.exact(number))

    def converted(self, number: Typed, target: Typed) -> ast.expr:
        """Infinity and NaN fail with Python's own errors, as in `native`."""
        if target.is_whole and number.type == "float":
            number = Typed(self._assembly.call(math.trunc, number.code), "wide")
        return self.as_int(number) if target.is_whole else self.as_float(number)

    def unary(self, sign: str, operand: Typed) -> Typed:
        if (value := _value_of(operand)) is not None:
            return self.literal(UNARY[sign](value))
        if sign == "!":
            return self._choice(self.exact(operand), 0, 1)
        if operand.type is None:
            return Typed(self._assembly.call(UNARY[sign], operand.code))
        return Typed(
            self._node(ast.UnaryOp, ast.USub(), operand.code), "wide" if operand.is_whole else "float"
        )

    def conditional(self, condition: Typed, then: Typed, otherwise: Typed) -> Typed:
        code = self._node(ast.IfExp, self.exact(condition), self.exact(then), self.exact(otherwise))
        if then.is_whole and otherwise.is_whole:
            return Typed(code, "int")
        return Typed(code, then.type if then.type == otherwise.type else None)

    def general(self, node: Binary, left: Typed, right: Typed) -> Typed:
        operands = self.exact(left), self.exact(right)
        return Typed(self._assembly.call_at(node.span, OPERATIONS[node.operator], *operands))

    def native(self, node: Binary, left: Typed, right: Typed) -> Typed:
        """Faster than `general` where the types are known, but it fails with Python's own errors."""
        sign = node.operator
        if sign in _LOGICAL:
            a, b = (self._choice(self.exact(side), 1, 0).code for side in (left, right))
            return Typed(self._node(ast.BinOp, a, _LOGICAL[sign], b), "int")
        if left.type is None or right.type is None:
            return self.general(node, left, right)
        if left.is_whole and right.is_whole:
            return self._on_ints(node, left, right)
        if sign in _ON_FLOATS:
            result = self._node(ast.BinOp, self.as_float(left), _ON_FLOATS[sign], self.as_float(right))
            return Typed(self._rounded(result), "float")
        if sign in _COMPARISONS:
            return self._choice(self.compare(self.as_float(left), sign, self.as_float(right)), 1.0, 0.0)
        return Typed(self.general(node, left, right).code, "float")

    def compare(self, left: ast.expr, sign: str, right: ast.expr) -> ast.expr:
        return self._node(ast.Compare, left, [_COMPARISONS[sign]], [right])

    def _on_ints(self, node: Binary, left: Typed, right: Typed) -> Typed:
        sign, count = node.operator, _value_of(right)
        if sign in _ON_INTS:
            return Typed(self._node(ast.BinOp, left.code, _ON_INTS[sign], right.code), "wide")
        if sign in _COMPARISONS:
            return self._choice(self.compare(self.exact(left), sign, self.exact(right)), 1, 0)
        if sign in _DIVISIONS:
            return self._division(sign, left, right)
        if count not in range(32):
            return Typed(self.general(node, left, right).code, "int")
        if sign == "<<":
            return Typed(self._node(ast.BinOp, left.code, ast.LShift(), right.code), "wide")
        return Typed(self._node(ast.BinOp, self.exact(left), ast.RShift(), right.code), "int")

    def _division(self, sign: str, left: Typed, right: Typed) -> Typed:
        """Python rounds down and C toward zero, so they agree when neither operand is negative."""
        assembly = self._assembly
        signs, a = assembly.keep(self.exact(left))
        b = right.code
        if (_value_of(right) or 0) <= 0:
            first, b = assembly.keep(self.exact(right))
            signs = self._node(ast.BinOp, signs, ast.BitOr(), first)
        agree, result = (
            self.compare(signs, ">=", assembly.constant(0)),
            self._node(ast.BinOp, a, _DIVISIONS[sign], b),
        )
        return Typed(self._node(ast.IfExp, agree, result, assembly.call(BINARY[sign], a, b)), "int")

    def _choice(self, test: ast.expr, then: Scalar, otherwise: Scalar) -> Typed:
        return self.conditional(Typed(test), self.literal(then), self.literal(otherwise))

    def _rounded(self, code: ast.expr) -> ast.expr:
        """A trip through a float32's memory, which takes under half the time of `to_float`."""
        memory, zero = self._assembly.refer(self._float32), self._assembly.constant(0)
        store = self._assembly.call(operator.setitem, memory, zero, code)
        return self._node(ast.BoolOp, ast.Or(), [store, self._node(ast.Subscript, memory, zero, LOAD)])


def _value_of(number: Typed) -> Scalar | None:
    value = number.code.value if isinstance(number.code, ast.Constant) else None
    return value if isinstance(value, int | float) else None
