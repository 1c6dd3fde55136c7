"""Counting the bits in which a pattern differs from a stored row. `folding.py` explains heads and tails."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from pymae.kernels.target import HAS_AVX2, HAS_WORD_POPCOUNT, LANES
from pymae.kernels.vector import (
    VECTOR,
    WORD,
    emit_address,
    emit_call,
    emit_full_adder,
    emit_pointers,
    emit_prefetch,
    emit_splat,
    vector,
)

Parts = list[list[Any]]  # The vectors of a pattern's first words, and those of its tail.

_LONGEST_RUN = 8  # Words counted in one go. A byte can hold the count of up to 31.

_BYTES = ir.VectorType(ir.IntType(8), 4 * LANES)
_HALVES = ir.VectorType(ir.IntType(16), 2 * LANES)
_USE_AVX2 = HAS_AVX2 and LANES == 8


@intrinsic
def load_query(typing: Any, patterns: Any, sample: Any, group: Any, head: Any, tail: Any) -> Any:
    """A pattern, not folded, as two tuples of as many vectors as the tuples `head` and `tail` are long."""
    parts = [types.Tuple([vector] * len(part)) for part in (head, tail)]

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        start = emit_address(context, builder, patterns, arguments[0], list(arguments[1:3]))
        words = _load_several(builder, start, VECTOR, len(head) + len(tail))
        first = context.make_tuple(builder, parts[0], words[: len(head)])
        last = context.make_tuple(builder, parts[1], words[len(head) :])
        return context.make_tuple(builder, signature.return_type, [first, last])

    return types.Tuple(parts)(patterns, types.intp, types.intp, head, tail), emit


def _distance(count: Callable[[Any, Parts, Parts], Any]) -> Any:
    """Make `count(builder, query, row)` a function of (query, tables, group, row) that kernels can call."""

    def typer(typing: Any, query: Any, tables: Any, group: Any, row: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            asked, stored = [], []
            for part, kind in enumerate(tables):
                words, rows = (builder.extract_value(pair, part) for pair in arguments[:2])
                asked.append(cgutils.unpack_tuple(builder, words, len(query[part])))
                stored.append(_load_row(context, builder, kind, rows, arguments[2:], len(query[part])))
            return count(builder, asked, stored)

        return vector(query, tables, types.intp, types.intp), emit

    return intrinsic(typer)


@_distance
def whole_distance(builder: Any, query: Parts, row: Parts) -> Any:
    """In each lane, the Hamming distance from the query to a row."""
    unfolded = _overlaid(builder, *row) + row[1]
    return _count(builder, _overlaid(builder, unfolded, query[0] + query[1]))


@_distance
def head_distance(builder: Any, query: Parts, row: Parts) -> Any:
    """The part of it that the row's head tells."""
    return _count(builder, _overlaid(builder, _overlaid(builder, *query), row[0]))


@_distance
def rest_of_distance(builder: Any, query: Parts, row: Parts) -> Any:
    heads = _overlaid(builder, _overlaid(builder, *query), row[0])
    tails = _overlaid(builder, query[1], row[1])
    half = _count(builder, list(map(builder.and_, map(builder.not_, heads), tails)))
    return builder.add(half, half)


@intrinsic
def prefetch_rows(typing: Any, rows: Any, group: Any, row: Any, ahead: Any, words: Any) -> Any:
    """Ask early for as many vectors as the tuple `words` is long, `ahead` bytes past `rows[group, row]`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        if rows.ndim > 2:  # A shared table is read again by every group, so it is already near.
            start = emit_address(context, builder, rows, arguments[0], list(arguments[1:3]))
            emit_prefetch(builder, start, arguments[3], len(words) * LANES * 4)

    return types.void(rows, types.intp, types.intp, types.intp, words), emit


def _overlaid(builder: Any, words: list[Any], others: list[Any]) -> list[Any]:
    """`words`, of which the first have `others` laid over them by exclusive or."""
    return [*map(builder.xor, words, others), *words[len(others) :]]


def _load_row(context: Any, builder: Any, kind: Any, rows: Any, place: Any, words: int) -> list[Any]:
    """`place` is a group and a row. A shared table has no groups, and its words go to every lane."""
    if kind.ndim > 2:
        return _load_several(builder, emit_address(context, builder, kind, rows, list(place)), VECTOR, words)
    start = emit_address(context, builder, kind, rows, [place[1]])
    return [emit_splat(builder, word) for word in _load_several(builder, start, WORD, words)]


def _load_several(builder: Any, start: Any, kind: Any, count: int) -> list[Any]:
    return [builder.load(place, align=4) for place in emit_pointers(builder, start, kind, count)]


def _count(builder: Any, words: list[Any]) -> Any:
    if not words:
        return VECTOR(None)
    if len(words) > _LONGEST_RUN:
        return builder.add(_count(builder, words[:_LONGEST_RUN]), _count(builder, words[_LONGEST_RUN:]))
    if HAS_WORD_POPCOUNT:
        counts = [emit_call(builder, f"llvm.ctpop.v{LANES}i32", VECTOR, word) for word in words]
        return _sum(builder, counts)
    counts = [_count_bytes(builder, word, weight) for word, weight in _carry_save(builder, words)]
    return _add_bytes_of_lanes(builder, _sum(builder, counts))


def _sum(builder: Any, terms: list[Any]) -> Any:
    return terms[0] if len(terms) == 1 else builder.add(terms[0], _sum(builder, terms[1:]))


def _carry_save(builder: Any, words: list[Any], weight: int = 1) -> list[tuple[Any, int]]:
    """Fewer words, each with a weight, that hold the same count: an adder turns three words into two."""
    carries: list[Any] = []
    while len(words) >= 3:
        low, high = emit_full_adder(builder, *words[:3])
        words, carries = [*words[3:], low], [*carries, high]
    return [(word, weight) for word in words] + (_carry_save(builder, carries, 2 * weight) if carries else [])


def _count_bytes(builder: Any, word: Any, weight: int) -> Any:
    """`weight` times the number of ones in each byte."""
    octets = builder.bitcast(word, _BYTES)
    if not _USE_AVX2:
        return builder.mul(emit_call(builder, f"llvm.ctpop.v{4 * LANES}i8", _BYTES, octets), _BYTES(weight))
    table = _BYTES([weight * nibble.bit_count() for nibble in range(16)] * 2)
    nibbles = builder.and_(octets, _BYTES(15)), builder.lshr(octets, _BYTES(4))
    return builder.add(
        *(emit_call(builder, "llvm.x86.avx2.pshuf.b", _BYTES, table, half) for half in nibbles)
    )


def _add_bytes_of_lanes(builder: Any, counts: Any) -> Any:
    if _USE_AVX2:
        pairs = emit_call(builder, "llvm.x86.avx2.pmadd.ub.sw", _HALVES, counts, _BYTES(1))
        return emit_call(builder, "llvm.x86.avx2.pmadd.wd", VECTOR, pairs, _HALVES(1))
    halves = builder.bitcast(counts, _HALVES)
    pairs = builder.add(builder.and_(halves, _HALVES(0xFF)), builder.lshr(halves, _HALVES(8)))
    words = builder.bitcast(pairs, VECTOR)
    return builder.add(builder.and_(words, VECTOR(0xFFFF)), builder.lshr(words, VECTOR(16)))
