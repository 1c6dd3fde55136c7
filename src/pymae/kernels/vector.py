"""A vector of `LANES` unsigned 32-bit integers, for use inside kernels.

It is written in generic LLVM IR, which LLVM maps to whatever the CPU has. Operators work lane by lane and
wrap around; their right side may be a plain integer. A comparison gives all ones where it holds.
"""

import operator
from collections.abc import Callable, Sequence
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from pymae.kernels.aligned import CACHE_LINE
from pymae.kernels.target import HAS_AVX512, LANES

WORD = ir.IntType(32)
VECTOR = ir.VectorType(WORD, LANES)

_USE_AVX512 = HAS_AVX512 and LANES == 16


class _VectorType(types.Type):
    def __init__(self) -> None:
        super().__init__(f"vector{LANES}")


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, VECTOR)


vector = _VectorType()


def emit_splat(builder: Any, word: Any) -> Any:
    single = builder.insert_element(VECTOR(ir.Undefined), word, WORD(0))
    return builder.shuffle_vector(single, single, VECTOR(None))


def emit_call(builder: Any, name: str, returns: Any, *arguments: Any) -> Any:
    signature = ir.FunctionType(returns, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), arguments)


def _emit_logic(builder: Any, truth_table: int, *words: Any) -> Any:
    """With AVX-512 any function of three bits takes one step, but LLVM often takes two."""
    return emit_call(builder, "llvm.x86.avx512.pternlog.d.512", VECTOR, *words, WORD(truth_table))


def emit_full_adder(builder: Any, a: Any, b: Any, c: Any) -> tuple[Any, Any]:
    """Bit by bit, the low and the high digit of the sum."""
    if _USE_AVX512:
        low = _emit_logic(builder, 0b10010110, a, b, c)
        return low, _emit_logic(builder, 0b11010100, b, c, low)  # A step overwrites its first word.
    odd = builder.xor(b, c)
    return builder.xor(a, odd), builder.or_(builder.and_(b, c), builder.and_(odd, a))


def emit_address(context: Any, builder: Any, array_type: Any, array: Any, indices: list[Any]) -> Any:
    """A pointer to `array[indices]`. Indices left off the end are 0."""
    indices = indices + [cgutils.intp_t(0)] * (array_type.ndim - len(indices))
    view = context.make_array(array_type)(context, builder, array)
    return cgutils.get_item_pointer(context, builder, array_type, view, indices)


def emit_pointers(builder: Any, start: Any, kind: Any, count: int) -> list[Any]:
    """To the `count` items of this `kind` from `start` on."""
    start = builder.bitcast(start, kind.as_pointer())
    return [builder.gep(start, [WORD(step)]) for step in range(count)]


def emit_pick(builder: Any, first: Any, second: Any, places: Sequence[int]) -> Any:
    """The items at fixed places of two vectors laid end to end."""
    return builder.shuffle_vector(first, second, ir.VectorType(WORD, len(places))(list(map(WORD, places))))


def emit_prefetch(builder: Any, start: Any, ahead: Any, size: int) -> None:
    """Ask early for the `size` bytes that lie `ahead` of `start`. An address past the array does no harm."""
    start = builder.gep(builder.bitcast(start, cgutils.voidptr_t), [ahead])
    read, keep_near, data = WORD(0), WORD(3), WORD(1)
    for offset in range(0, size, CACHE_LINE):
        address = builder.gep(start, [WORD(offset)])
        emit_call(builder, "llvm.prefetch.p0", ir.VoidType(), address, read, keep_near, data)


def _emit_vector_address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    indices = cgutils.unpack_tuple(builder, arguments[1])
    address = emit_address(context, builder, signature.args[0], arguments[0], indices)
    return builder.bitcast(address, VECTOR.as_pointer())


def _index_type(index: Any) -> Any:
    return types.UniTuple(types.intp, len(index))


@intrinsic
def load(typing: Any, array: Any, index: Any) -> Any:
    """The `LANES` words that start at `array[index]`; `index` is a tuple."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(
            _emit_vector_address(context, builder, signature, arguments), align=array.dtype.bitwidth // 8
        )

    return vector(array, _index_type(index)), emit


@intrinsic
def store(typing: Any, array: Any, index: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _emit_vector_address(context, builder, signature, arguments)
        builder.store(arguments[2], address, align=array.dtype.bitwidth // 8)

    return types.void(array, _index_type(index), vector), emit


@intrinsic
def prefetch(typing: Any, array: Any, index: Any) -> Any:
    """Ask early for `array[index]`, which may lie past the array."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        emit_prefetch(builder, _emit_vector_address(context, builder, signature, arguments), WORD(0), 1)

    return types.void(array, _index_type(index)), emit


@intrinsic(prefer_literal=True)
def scratch(typing: Any, count: Any) -> Any:
    """Room on the stack for a constant `count` of vectors. Unlike `np.empty`, it starts on a cache line."""
    room, length = types.Array(types.uint32, 2, "C"), count.literal_value

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        with builder.goto_entry_block():
            data = builder.alloca(WORD, length * LANES)
        data.align = CACHE_LINE
        array = context.make_array(room)(context, builder)
        shape, strides = ([cgutils.intp_t(n) for n in pair] for pair in ((length, LANES), (4 * LANES, 4)))
        context.populate_array(array, data=data, shape=shape, strides=strides, itemsize=4, meminfo=None)
        return array._getvalue()

    return room(count), emit


@intrinsic
def splat(typing: Any, number: Any) -> Any:
    """`number` in every lane."""
    return vector(types.uint32), lambda context, builder, signature, arguments: emit_splat(
        builder, *arguments
    )


@intrinsic
def lane_numbers(typing: Any) -> Any:
    return vector(), lambda *_: VECTOR([WORD(lane) for lane in range(LANES)])


@intrinsic
def minimum(typing: Any, left: Any, right: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return emit_call(builder, f"llvm.umin.v{LANES}i32", VECTOR, *arguments)

    return vector(vector, vector), emit


@intrinsic
def minimum_where_equal(typing: Any, left: Any, right: Any, these: Any, those: Any) -> Any:
    """The lesser of `left` and `right` in the lanes where `these` equals `those`, and `left` elsewhere."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        lesser = emit_call(builder, f"llvm.umin.v{LANES}i32", VECTOR, *arguments[:2])
        return builder.select(builder.icmp_unsigned("==", *arguments[2:]), lesser, arguments[0])

    return vector(vector, vector, vector, vector), emit


@intrinsic
def majority(typing: Any, a: Any, b: Any, c: Any) -> Any:
    """Ones where two or three of them have ones."""

    def emit(context: Any, builder: Any, signature: Any, words: Any) -> Any:
        return (
            _emit_logic(builder, 0b11101000, *words) if _USE_AVX512 else emit_full_adder(builder, *words)[1]
        )

    return vector(vector, vector, vector), emit


def _across_lanes(operation: str) -> Any:
    """A function that joins a vector's lanes into a plain integer."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        word = emit_call(builder, f"llvm.vector.reduce.{operation}.v{LANES}i32", WORD, *arguments)
        return builder.zext(word, cgutils.intp_t)

    return intrinsic(lambda typing, value: (types.intp(vector), emit))


largest, any_bits = _across_lanes("umax"), _across_lanes("or")


@intrinsic
def any_lane(typing: Any, comparison: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        holds = builder.icmp_signed("<", arguments[0], VECTOR(None))
        return emit_call(builder, f"llvm.vector.reduce.or.v{LANES}i1", ir.IntType(1), holds)

    return types.boolean(vector), emit


def _define(symbol: Callable[..., Any], emit: Callable[..., Any]) -> None:
    @type_callable(symbol)
    def infer(typing: Any) -> Any:
        return lambda left, right: vector if left == vector else None

    @lower_builtin(symbol, _VectorType, _VectorType)
    @lower_builtin(symbol, _VectorType, types.Integer)
    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        left, right = arguments
        if signature.args[1] != vector:
            right = emit_splat(builder, context.cast(builder, right, signature.args[1], types.uint32))
        return emit(builder, left, right)


def _comparison(relation: str) -> Callable[..., Any]:
    """Lanes compare as signed numbers, the only kind that AVX2 compares in one step."""
    return lambda builder, left, right: builder.sext(builder.icmp_signed(relation, left, right), VECTOR)


_define(operator.add, ir.IRBuilder.add)
_define(operator.sub, ir.IRBuilder.sub)
_define(operator.mul, ir.IRBuilder.mul)
_define(operator.xor, ir.IRBuilder.xor)
_define(operator.and_, ir.IRBuilder.and_)
_define(operator.or_, ir.IRBuilder.or_)
_define(operator.rshift, ir.IRBuilder.lshr)
_define(operator.gt, _comparison(">"))
_define(operator.le, _comparison("<="))
_define(operator.eq, _comparison("=="))
_define(operator.ne, _comparison("!="))
