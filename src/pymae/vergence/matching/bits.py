"""Counting bits inside kernels."""

from typing import Any

from numba.extending import intrinsic


@intrinsic
def bit_count(typing: Any, word: Any) -> Any:
    """How many bits of an integer are set, as an integer of the same type."""
    return word(word), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])
