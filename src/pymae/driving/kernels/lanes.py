"""Sixteen 32-bit floats, worked on at once inside kernels.

The width is the same on every CPU, so sums round alike and a driver takes the same path everywhere.
Either side of an operator may be a plain number. A comparison gives a mask.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from pymae.kernels.vector import WORD, emit_address, emit_call

WIDTH = 16

_FLOATS = ir.VectorType(ir.FloatType(), WIDTH)
_INDICES = ir.VectorType(WORD, WIDTH)
_BITS = ir.IntType(WIDTH)


class _LanesType(types.Type):
    pass


floats, mask = _LanesType("float_lanes"), _LanesType("lane_mask")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        held = _FLOATS if numba_type == floats else ir.VectorType(ir.IntType(1), WIDTH)
        super().__init__(manager, numba_type, held)


def _widening(emit: Callable[..., Any]) -> Callable[..., Any]:
    """Code for `emit(builder, *arguments)`, where each plain number is first copied into every lane."""

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def widen(value: Any, kind: Any) -> Any:
            if isinstance(kind, _LanesType):
                return value
            number = context.cast(builder, value, kind, types.float32)
            single = builder.insert_element(_FLOATS(ir.Undefined), number, WORD(0))
            return builder.shuffle_vector(single, single, _INDICES(None))

        return emit(builder, *map(widen, arguments, signature.args))

    return lower


def _emit_pointer(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    address = emit_address(context, builder, signature.args[0], arguments[0], [arguments[1]])
    return builder.bitcast(address, _FLOATS.as_pointer())


def _emit_extreme(relation: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.select(builder.fcmp_ordered(relation, a, b), a, b)


def _folding(combine: Callable[..., Any]) -> Callable[..., Any]:
    def emit(builder: Any, value: Any) -> Any:
        for distance in (8, 4, 2, 1):
            partners = _INDICES([WORD(lane ^ distance) for lane in range(WIDTH)])
            value = combine(builder, value, builder.shuffle_vector(value, value, partners))
        return builder.extract_element(value, WORD(0))

    return _widening(emit)


def _calling(name: str) -> Callable[..., Any]:
    return _widening(lambda builder, value: emit_call(builder, f"llvm.{name}.v{WIDTH}f32", _FLOATS, value))


@intrinsic
def load(typing: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_emit_pointer(context, builder, signature, arguments), align=4)

    return floats(array, types.intp), emit


@intrinsic
def store(typing: Any, array: Any, index: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _emit_pointer(context, builder, signature, arguments), align=4)

    return types.void(array, types.intp, floats), emit


@intrinsic
def splat(typing: Any, number: Any) -> Any:
    return floats(number), _widening(lambda builder, value: value)


@intrinsic
def lane_numbers(typing: Any) -> Any:
    return floats(), lambda *_: _FLOATS([ir.FloatType()(lane) for lane in range(WIDTH)])


@intrinsic
def where(typing: Any, condition: Any, chosen: Any, otherwise: Any) -> Any:
    return floats(mask, chosen, otherwise), _widening(ir.IRBuilder.select)


@intrinsic
def minimum(typing: Any, left: Any, right: Any) -> Any:
    return floats(left, right), _widening(_emit_extreme("<"))


@intrinsic
def maximum(typing: Any, left: Any, right: Any) -> Any:
    return floats(left, right), _widening(_emit_extreme(">"))


@intrinsic
def magnitude(typing: Any, value: Any) -> Any:
    return floats(floats), _calling("fabs")


@intrinsic
def square_root(typing: Any, value: Any) -> Any:
    return floats(floats), _calling("sqrt")


@intrinsic
def sum_of(typing: Any, value: Any) -> Any:
    return types.float32(floats), _folding(ir.IRBuilder.fadd)


@intrinsic
def least_of(typing: Any, value: Any) -> Any:
    return types.float32(floats), _folding(_emit_extreme("<"))


@intrinsic
def most_of(typing: Any, value: Any) -> Any:
    return types.float32(floats), _folding(_emit_extreme(">"))


@intrinsic
def first_lane(typing: Any, condition: Any) -> Any:
    """The first lane where `condition` holds, or `WIDTH`."""

    def emit(builder: Any, holds: Any) -> Any:
        return builder.zext(builder.cttz(builder.bitcast(holds, _BITS), cgutils.false_bit), cgutils.intp_t)

    return types.intp(mask), _widening(emit)


def _define(symbol: Callable[..., Any], takes: Any, gives: Any, emit: Callable[..., Any]) -> None:
    type_callable(symbol)(lambda typing: lambda left, right: gives if takes in (left, right) else None)
    for sides in ((_LanesType, _LanesType), (_LanesType, types.Number), (types.Number, _LanesType)):
        lower_builtin(symbol, *sides)(_widening(emit))


def _comparison(relation: str) -> Callable[..., Any]:
    return lambda builder, left, right: builder.fcmp_ordered(relation, left, right)


_define(operator.add, floats, floats, ir.IRBuilder.fadd)
_define(operator.sub, floats, floats, ir.IRBuilder.fsub)
_define(operator.mul, floats, floats, ir.IRBuilder.fmul)
_define(operator.truediv, floats, floats, ir.IRBuilder.fdiv)
_define(operator.lt, floats, mask, _comparison("<"))
_define(operator.gt, floats, mask, _comparison(">"))
_define(operator.eq, floats, mask, _comparison("=="))
_define(operator.and_, mask, mask, ir.IRBuilder.and_)
_define(operator.xor, mask, mask, ir.IRBuilder.xor)
