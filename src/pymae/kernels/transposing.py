"""Turning square blocks of words, or of bits, about their diagonal, in vector registers."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from pymae.kernels.patterns import WORD_BITS
from pymae.kernels.target import LANES
from pymae.kernels.vector import VECTOR, WORD, emit_address, emit_pick, emit_pointers, vector


def _transposition(side: int, swap: Callable[[Any, Any, Any, int], tuple[Any, Any]]) -> Any:
    """A function that turns `side` vectors in place: `swap` trades ever longer runs between pairs of them."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        start = emit_address(context, builder, signature.args[0], arguments[0], [])
        places = emit_pointers(builder, start, VECTOR, side)
        rows = [builder.load(place, align=4) for place in places]
        for gap in (1 << power for power in range(side.bit_length() - 1)):
            for at in (at for at in range(side) if not at & gap):
                rows[at], rows[at + gap] = swap(builder, rows[at], rows[at + gap], gap)
        for row, place in zip(rows, places, strict=True):
            builder.store(row, place, align=4)

    return intrinsic(lambda typing, square: (types.void(square), emit))


def _swap_lanes(builder: Any, a: Any, b: Any, gap: int) -> tuple[Any, Any]:
    low = [lane + LANES - gap if lane & gap else lane for lane in range(LANES)]
    return emit_pick(builder, a, b, low), emit_pick(builder, a, b, [lane + gap for lane in low])


def _swap_bits(builder: Any, a: Any, b: Any, gap: int) -> tuple[Any, Any]:
    low, shift = VECTOR(WORD(sum(1 << bit for bit in range(WORD_BITS) if not bit & gap))), VECTOR(WORD(gap))
    differing = builder.and_(builder.xor(builder.lshr(a, shift), b), low)
    return builder.xor(a, builder.shl(differing, shift)), builder.xor(b, differing)


transpose_words = _transposition(LANES, _swap_lanes)
"""Lane j of vector i becomes lane i of vector j."""
transpose_bits = _transposition(WORD_BITS, _swap_bits)
"""In each lane, bit j of vector i becomes bit i of vector j."""


@intrinsic
def split_lanes(typing: Any, words: Any, like: Any) -> Any:
    """With lanes read as items of the array `like`: every lane's first item, then every second, and so on."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        each = WORD_BITS // like.dtype.bitwidth
        items = builder.bitcast(arguments[0], ir.VectorType(ir.IntType(like.dtype.bitwidth), each * LANES))
        order = [lane * each + item for item in range(each) for lane in range(LANES)]
        return builder.bitcast(emit_pick(builder, items, items, order), VECTOR)

    return vector(vector, like), emit
