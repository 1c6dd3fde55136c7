"""A number for each bit of a vector, so that a few operations count or compare hundreds at once.

A tally is a tuple of vectors: the first holds every number's lowest bit, the second its next, and so on.
"""

from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from pymae.kernels.compiling import inlined
from pymae.kernels.patterns import BITS_OF_BYTES
from pymae.kernels.target import LANES
from pymae.kernels.vector import (
    VECTOR,
    WORD,
    emit_address,
    emit_full_adder,
    emit_pointers,
    largest,
    load,
    majority,
    splat,
    store,
    vector,
)

ADDED_AT_ONCE = 16
MOST_DIGITS = 16
PLACES_PER_VECTOR = LANES // 2  # A place counts in steps of 8 bytes, the longest that an x86 address scales.

_ONES_WHERE_CLEAR = BITS_OF_BYTES - np.uint32(1)


@intrinsic
def zero_tally(typing: Any, digits: Any) -> Any:
    """As long as the tuple `digits`."""
    tally = types.UniTuple(vector, len(digits))
    return tally(digits), lambda context, *_: context.get_constant_null(tally)


@intrinsic
def add_ones(typing: Any, tally: Any, vectors: Any, places: Any, start: Any) -> Any:
    """Add the bits of `ADDED_AT_ONCE` of the `vectors`, whose places are listed from `start` on."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        digits = cgutils.unpack_tuple(builder, arguments[0])
        first = emit_address(context, builder, vectors, arguments[1], [])
        first = builder.bitcast(first, cgutils.intp_t.as_pointer())
        listed = emit_address(context, builder, places, arguments[2], [arguments[3]])

        def overflow(digit: int, at: int) -> Any:
            """Add 2**digit vectors to the digits below that one, and give what they cannot hold."""
            if not digit:
                place = builder.zext(builder.load(builder.gep(listed, [WORD(at)])), cgutils.intp_t)
                return builder.load(*emit_pointers(builder, builder.gep(first, [place]), VECTOR, 1), align=4)
            halves = overflow(digit - 1, at), overflow(digit - 1, at + 2 ** (digit - 1))
            digits[digit - 1], high = emit_full_adder(builder, digits[digit - 1], *halves)
            return high

        lowest = ADDED_AT_ONCE.bit_length() - 1
        high = overflow(lowest, 0)
        for digit in range(lowest, len(digits)):
            digits[digit], high = builder.xor(digits[digit], high), builder.and_(digits[digit], high)
        return context.make_tuple(builder, tally, digits)

    return tally(tally, vectors, places, types.intp), emit


@intrinsic
def inverted(typing: Any, tally: Any) -> Any:
    """Each number taken from the largest that the tally can hold."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        digits = map(builder.not_, cgutils.unpack_tuple(builder, arguments[0]))
        return context.make_tuple(builder, tally, list(digits))

    return tally(tally), emit


@inlined
def at_least(tally: Any, number: int) -> Any:
    """Ones where the tally reaches a `number` that it can hold."""
    reaches = splat(2**32 - 1)
    for digit in range(len(tally)):  # Loading a vector is free here, and making one is not.
        is_free = splat(_ONES_WHERE_CLEAR[number >> (digit & 8) & 255, digit & 7])
        reaches = majority(reaches, tally[digit], is_free)
    return reaches


@inlined
def put_aside(tally: Any, vectors: Any, start: int) -> None:
    for digit in range(len(tally)):
        store(vectors, (start + digit,), tally[digit])


@inlined
def highest(vectors: Any, start: int, digits: int, chosen: Any) -> tuple[int, Any]:
    """Of a tally that was put aside: the highest of the `chosen` numbers, and ones where they have it."""
    tops = splat(0)
    for step in range(digits):
        ones = chosen & load(vectors, (start + digits - 1 - step,))
        has_none = ones == 0
        chosen, tops = ones | (chosen & has_none), tops + tops + has_none + 1
    top = largest(tops)
    return top, chosen & (tops == top)
