"""Reading and comparing a word's worth of cells at a time, for use inside the gather kernels."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from pymae.kernels.compiling import inlined
from pymae.kernels.patterns import WORD_BITS
from pymae.kernels.vector import WORD, emit_address

_WIDE = ir.IntType(64)


def _emit_run_address(context: Any, builder: Any, array_type: Any, array: Any, start: Any) -> Any:
    run = ir.VectorType(context.get_data_type(array_type.dtype), WORD_BITS)
    return builder.bitcast(emit_address(context, builder, array_type, array, [start]), run.as_pointer())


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
def _read_run(typing: Any, cells: Any, offsets: Any, start: Any, read: Any) -> Any:
    """Memory accesses bound the speed, so this loads 64 bits of offsets at once and stores one vector."""
    bits = offsets.dtype.bitwidth

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        first = emit_address(context, builder, offsets, arguments[1], [arguments[2]])
        wides = builder.bitcast(first, _WIDE.as_pointer())
        run = ir.VectorType(context.get_data_type(cells.dtype), WORD_BITS)(ir.Undefined)
        for step in range(WORD_BITS):
            index, shift = divmod(step * bits, _WIDE.width)
            wide = builder.load(builder.gep(wides, [WORD(index)]), align=1)
            offset = builder.and_(builder.lshr(wide, _WIDE(shift)), _WIDE(2**bits - 1))
            cell = builder.load(emit_address(context, builder, cells, arguments[0], [offset]))
            run = builder.insert_element(run, cell, WORD(step))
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
