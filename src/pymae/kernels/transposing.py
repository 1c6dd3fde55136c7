"""Turning square blocks of words, or of bits, about their diagonal, in vector registers."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from pymae.kernels.patterns import WORD_BITS
from pymae.kernels.target import LANES
from pymae.kernels.vector import VECTOR, WORD, emit_address, emit_pick, emit_vectors_at, vector


def _pairs(count: int, gap: int) -> list[tuple[int, int]]:
    return [(first, first + gap) for first in range(count) if not first & gap]


def _gaps(count: int) -> list[int]:
    return [1 << power for power in range(count.bit_length() - 1)]


@intrinsic
def transpose_words(typing: Any, square: Any) -> Any:
    """In place, for `LANES` vectors: lane j of vector i becomes lane i of vector j."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        places = emit_vectors_at(builder, emit_address(context, builder, square, arguments[0], []), LANES)
        rows = [builder.load(place, align=4) for place in places]
        for gap in _gaps(LANES):
            low = [lane + LANES - gap if lane & gap else lane for lane in range(LANES)]
            high = [lane + gap for lane in low]
            for a, b in _pairs(LANES, gap):
                rows[a], rows[b] = (emit_pick(builder, rows[a], rows[b], lanes) for lanes in (low, high))
        for row, place in zip(rows, places, strict=True):
            builder.store(row, place, align=4)

    return types.void(square), emit


@intrinsic
def split_lanes(typing: Any, words: Any, like: Any) -> Any:
    """With lanes read as items of the array `like`: every lane's first item, then every second, and so on."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        each = WORD_BITS // like.dtype.bitwidth
        items = builder.bitcast(arguments[0], ir.VectorType(ir.IntType(like.dtype.bitwidth), each * LANES))
        order = [lane * each + item for item in range(each) for lane in range(LANES)]
        return builder.bitcast(emit_pick(builder, items, items, order), VECTOR)

    return vector(vector, like), emit


@intrinsic
def transpose_bits(typing: Any, square: Any) -> Any:
    """In place, in each lane of 32 vectors: bit j of vector i becomes bit i of vector j."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        places = emit_vectors_at(builder, emit_address(context, builder, square, arguments[0], []), WORD_BITS)
        rows = [builder.load(place, align=4) for place in places]
        for gap in _gaps(WORD_BITS):
            low, shift = VECTOR(WORD(sum(1 << bit for bit, _ in _pairs(WORD_BITS, gap)))), VECTOR(WORD(gap))
            for a, b in _pairs(WORD_BITS, gap):
                swapped = builder.and_(builder.xor(builder.lshr(rows[a], shift), rows[b]), low)
                rows[a] = builder.xor(rows[a], builder.shl(swapped, shift))
                rows[b] = builder.xor(rows[b], swapped)
        for row, place in zip(rows, places, strict=True):
            builder.store(row, place, align=4)

    return types.void(square), emit
