"""Reading and comparing a run of cells at a time, for use inside the gather kernels."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from pymae.kernels.compiling import inlined
from pymae.kernels.patterns import WORD_BITS
from pymae.kernels.vector import WORD, emit_address, emit_prefetch

HALF_BITS = WORD_BITS // 2
SHORT_RUN = 8

_AHEAD = 256  # Bytes.
_WIDE = ir.IntType(64)


def _emit_run_address(
    context: Any, builder: Any, array_type: Any, array: Any, start: Any, length: int = WORD_BITS
) -> Any:
    run = ir.VectorType(context.get_data_type(array_type.dtype), length)
    return builder.bitcast(emit_address(context, builder, array_type, array, [start]), run.as_pointer())


def _emit_read_run(
    context: Any, builder: Any, signature: Any, arguments: Any, start: Any, length: int = WORD_BITS
) -> Any:
    """A vector of `cells[offsets[start + i]]`, where those arrays are the first two arguments.

    Memory accesses bound the speed, so this loads 64 bits of offsets at once.
    """
    cells, offsets = signature.args[:2]
    bits = offsets.dtype.bitwidth
    wides = builder.bitcast(
        emit_address(context, builder, offsets, arguments[1], [start]), _WIDE.as_pointer()
    )
    run = ir.VectorType(context.get_data_type(cells.dtype), length)(ir.Undefined)
    for step in range(length):
        index, shift = divmod(step * bits, _WIDE.width)
        wide = builder.load(builder.gep(wides, [WORD(index)]), align=1)
        offset = builder.and_(builder.lshr(wide, _WIDE(shift)), _WIDE(2**bits - 1))
        cell = builder.load(emit_address(context, builder, cells, arguments[0], [offset]))
        run = builder.insert_element(run, cell, WORD(step))
    return run


@intrinsic
def less_bits(typing: Any, left: Any, left_start: Any, right: Any, right_start: Any) -> Any:
    """A word whose bit i is `left[left_start + i] < right[right_start + i]`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        lefts = builder.load(_emit_run_address(context, builder, left, *arguments[:2]), align=1)
        rights = builder.load(_emit_run_address(context, builder, right, *arguments[2:]), align=1)
        if isinstance(left.dtype, types.Float):
            compare = builder.fcmp_ordered
        else:
            compare = builder.icmp_signed if left.dtype.signed else builder.icmp_unsigned
        return builder.bitcast(compare("<", lefts, rights), WORD)

    return types.uint32(left, types.intp, right, types.intp), emit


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


@intrinsic
def prefetch_past(typing: Any, array: Any, index: Any) -> Any:
    """Ask early for what lies a little past `array[index]`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        emit_prefetch(
            builder, emit_address(context, builder, array, arguments[0], [arguments[1]]), WORD(_AHEAD), 1
        )

    return types.void(array, types.intp), emit


@intrinsic
def _read_run(typing: Any, cells: Any, offsets: Any, start: Any, read: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        run = _emit_read_run(context, builder, signature, arguments, arguments[2])
        builder.store(run, _emit_run_address(context, builder, read, arguments[3], arguments[2]), align=1)

    return types.void(cells, offsets, types.intp, read), emit


@inlined
def read_cells(cells: Any, offsets: Any, read: Any) -> None:
    """Set `read[i] = cells[offsets[i]]` for every offset."""
    in_whole_runs = len(offsets) - len(offsets) % WORD_BITS
    for start in range(0, in_whole_runs, WORD_BITS):
        _read_run(cells, offsets, start, read)
    for index in range(in_whole_runs, len(offsets)):
        read[index] = cells[offsets[index]]
