"""The draw among rows that are equally near.

Each row's ticket is `row_code(row) * query_key(...)` modulo 2**32, and the lowest ticket wins. Tickets
never repeat, so the order of the search cannot matter, and the winning ticket tells its row.
"""

from typing import Any

from pymae.kernels.compiling import inlined
from pymae.kernels.target import LANES
from pymae.kernels.vector import lane_numbers, load, splat

NO_TICKET = 2**32 - 1  # None is higher.

# MurmurHash3's finaliser.
_FIRST, _SECOND = 0x85EBCA6B, 0xC2B2AE35
_UNDO_FIRST, _UNDO_SECOND = pow(_FIRST, -1, 2**32), pow(_SECOND, -1, 2**32)
# Small numbers scramble badly: 0 stays 0, and twice a number often gives twice its code. Both bias the draw.
_ROW_OFFSET = 0x9E3779B9


@inlined
def _scramble(x: Any) -> Any:
    x = (x ^ (x >> 16)) * _FIRST
    x = (x ^ (x >> 13)) * _SECOND
    return x ^ (x >> 16)


@inlined
def codes_of(rows: Any) -> Any:
    return _scramble(rows + _ROW_OFFSET)


@inlined
def row_codes(first_row: int) -> Any:
    """The codes of `LANES` rows."""
    return codes_of(lane_numbers() + first_row)


@inlined
def query_key(patterns: Any, sample: int, group: int, seed: int) -> Any:
    """An odd hash of the seed, the neuron and its bits."""
    key = _scramble(lane_numbers() + (group * LANES + seed))
    for word in range(patterns.shape[2]):
        key = _scramble(key ^ load(patterns, (sample, group, word)))
    return key | 1


@inlined
def row_of(ticket: Any, key: Any) -> Any:
    inverse = (key * 3) ^ 2  # Right in its low 5 bits; each of Newton's steps doubles that.
    for _ in range(3):
        inverse = inverse * (splat(2) - key * inverse)
    x = ticket * inverse
    x = (x ^ (x >> 16)) * _UNDO_SECOND
    x = (x ^ (x >> 13) ^ (x >> 26)) * _UNDO_FIRST
    return (x ^ (x >> 16)) - _ROW_OFFSET
