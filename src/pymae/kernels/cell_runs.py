"""Reading and comparing a run of cells at a time, for use inside the gather kernels."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from pymae.kernels.patterns import WORD_BITS
from pymae.kernels.target import HAS_BYTE_PERMUTE
from pymae.kernels.vector import WORD, emit_address, emit_call, emit_pick, emit_pointers

HALF_BITS = WORD_BITS // 2
SHORT_RUN = 8
WINDOW = 256  # The cells that offsets of one byte can reach.

_WIDE = ir.IntType(64)
_QUARTER = ir.VectorType(ir.IntType(8), WINDOW // 4)


def _emit_run_address(
    context: Any, builder: Any, array_type: Any, array: Any, start: Any, length: int
) -> Any:
    run = ir.VectorType(context.get_data_type(array_type.dtype), length)
    return builder.bitcast(emit_address(context, builder, array_type, array, [start]), run.as_pointer())


def _emit_read_run(
    context: Any, builder: Any, signature: Any, arguments: Any, start: Any, length: int
) -> Any:
    """A vector of `cells[offsets[start + i]]`, where those arrays are the first two arguments.

    Memory accesses bound the speed, so this loads two narrow offsets at once.
    """
    cells, offsets = signature.args[:2]
    bits = offsets.dtype.bitwidth
    if HAS_BYTE_PERMUTE and bits == cells.dtype.bitwidth == 8 and length > 1:
        places = _emit_run_address(context, builder, offsets, arguments[1], start, length)
        window = emit_address(context, builder, cells, arguments[0], [])
        return _emit_permute(builder, window, builder.load(places, align=1))
    kind = WORD if length > 1 else ir.IntType(bits)
    words = builder.bitcast(emit_address(context, builder, offsets, arguments[1], [start]), kind.as_pointer())
    run = ir.VectorType(context.get_data_type(cells.dtype), length)(ir.Undefined)
    for step in range(length):
        index, shift = divmod(step * bits, kind.width)
        word = builder.zext(builder.load(builder.gep(words, [WORD(index)]), align=1), _WIDE)
        offset = builder.and_(builder.lshr(word, _WIDE(shift)), _WIDE(2**bits - 1))
        cell = builder.load(emit_address(context, builder, cells, arguments[0], [offset]))
        run = builder.insert_element(run, cell, WORD(step))
    return run


def _emit_permute(builder: Any, window: Any, places: Any) -> Any:
    """The bytes at these places of a window. One instruction picks from two of its quarters."""
    parts = [builder.load(quarter, align=1) for quarter in emit_pointers(builder, window, _QUARTER, 4)]
    wide = emit_pick(builder, places, places, range(_QUARTER.count))
    low, high = (
        emit_call(builder, "llvm.x86.avx512.vpermi2var.qi.512", _QUARTER, first, wide, second)
        for first, second in (parts[:2], parts[2:])
    )
    picked = builder.select(builder.icmp_signed("<", wide, _QUARTER(None)), high, low)
    return emit_pick(builder, picked, picked, range(places.type.count))


def _emit_settled(builder: Any, run: Any, cell: Any) -> Any:
    """The same vector. Without the fence, LLVM would build its shifted copy cell by cell a second time."""
    count = run.type.count * cell.bitwidth // WORD.width
    floats = builder.bitcast(run, ir.VectorType(ir.FloatType(), count))
    return builder.bitcast(
        emit_call(builder, f"llvm.arithmetic.fence.v{count}f32", floats.type, floats), run.type
    )


def _emit_weighed(builder: Any, colours: Any, weights: Any) -> Any:
    """MAE divides by 255 in floating point, without truncating. Exact sums order alike, and keep ties."""
    kind, total = colours.type, colours.type(None)
    for shift in (0, 8, 16):
        channels = (
            builder.and_(builder.lshr(packed, kind(shift)), kind(255)) for packed in (colours, weights)
        )
        total = builder.add(total, builder.mul(*channels))
    return total


def emit_less(builder: Any, cell: Any, left: Any, right: Any) -> Any:
    if isinstance(cell, types.Float):
        return builder.fcmp_ordered("<", left, right)
    return (builder.icmp_signed if cell.signed else builder.icmp_unsigned)("<", left, right)


@intrinsic
def less_bits(
    typing: Any, cells: Any, offsets: Any, weights: Any, start: Any, other: Any, chained: Any
) -> Any:
    """A word whose bit i says that synapse `start + i` reads less than synapse `other`.

    Unless `chained` is None, that holds only for the last bit, and the rest compare with their next synapse.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def read(start: Any, length: int) -> Any:
            run = _emit_read_run(context, builder, signature, arguments, start, length)
            if weights == types.none:
                return run
            address = _emit_run_address(context, builder, weights, arguments[2], start, length)
            return _emit_weighed(builder, run, builder.load(address, align=1))

        run, last = _emit_settled(builder, read(arguments[3], WORD_BITS), cells.dtype), read(arguments[4], 1)
        others = emit_pick(builder, last, last, [0] * WORD_BITS)
        if chained != types.none:
            others = emit_pick(builder, run, others, range(1, WORD_BITS + 1))
        return builder.bitcast(emit_less(builder, cells.dtype, run, others), WORD)

    return types.uint32(cells, offsets, weights, types.intp, types.intp, chained), emit


@intrinsic
def in_range_bits(typing: Any, cells: Any, offsets: Any, low: Any, high: Any, start: Any) -> Any:
    """Half a word, whose bit i is `low[n] <= cells[offsets[n]] <= high[n]`, where n is `start + i`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        run = _emit_read_run(context, builder, signature, arguments, arguments[4], HALF_BITS)
        lows, highs = (
            builder.load(_emit_run_address(context, builder, low, bounds, arguments[4], HALF_BITS), align=1)
            for bounds in arguments[2:4]
        )
        inside = builder.and_(builder.icmp_unsigned("<=", lows, run), builder.icmp_unsigned("<=", run, highs))
        return builder.bitcast(inside, ir.IntType(HALF_BITS))

    return types.uint16(cells, offsets, low, low, types.intp), emit


@intrinsic
def copy_short_run(typing: Any, source: Any, start: Any, target: Any, at: Any) -> Any:
    """Copy `SHORT_RUN` items from `source[start:]` to `target[at:]`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        origin = _emit_run_address(context, builder, source, arguments[0], arguments[1], SHORT_RUN)
        place = _emit_run_address(context, builder, target, arguments[2], arguments[3], SHORT_RUN)
        builder.store(builder.load(origin, align=1), place, align=1)

    return types.void(source, types.intp, target, types.intp), emit
