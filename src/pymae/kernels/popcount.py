"""Counting the bits in which a run of pattern words differs from a stored row's."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from pymae.kernels.target import HAS_AVX2, HAS_WORD_POPCOUNT, LANES
from pymae.kernels.vector import VECTOR, WORD, emit_address, emit_call, emit_prefetch, emit_splat, vector

LONGEST_RUN = 8  # Words counted in one go. A byte can hold the count of up to 31.

_BYTES = ir.VectorType(ir.IntType(8), 4 * LANES)
_HALVES = ir.VectorType(ir.IntType(16), 2 * LANES)
_PREFETCH_DISTANCE, _SHARE = 4096, 8 * LANES  # Bytes.
_USE_AVX2 = HAS_AVX2 and LANES == 8


@intrinsic
def load_run(typing: Any, patterns: Any, sample: Any, group: Any, word: Any, run: Any) -> Any:
    """A tuple of as many vectors as the tuple `run` is long, from `patterns[sample, group, word]` on."""
    returns = types.UniTuple(vector, len(run))

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        start = emit_address(context, builder, patterns, arguments[0], list(arguments[1:4]))
        return context.make_tuple(builder, returns, _load_several(builder, start, VECTOR, len(run)))

    return returns(patterns, types.intp, types.intp, types.intp, run), emit


@intrinsic
def differing_bits(typing: Any, query: Any, tables: Any, group: Any, row: Any, word: Any) -> Any:
    """The Hamming distance, in each lane, from the run `query` to a row's words from `word` on.

    `tables` has the axes (group, row, word, lane), or just (row, word) when all neurons share one table.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        start = emit_address(context, builder, tables, arguments[1], list(arguments[2:])[-tables.ndim :])
        if tables.ndim == 2:
            stored = [emit_splat(builder, one) for one in _load_several(builder, start, WORD, len(query))]
        else:
            stored = _load_several(builder, start, VECTOR, len(query))
            if not HAS_WORD_POPCOUNT:  # With one, the loop is short enough for the CPU to look ahead.
                emit_prefetch(builder, start, WORD(_PREFETCH_DISTANCE), len(query) * LANES * 4)
        return _count(builder, list(map(builder.xor, cgutils.unpack_tuple(builder, arguments[0]), stored)))

    return vector(query, tables, types.intp, types.intp, types.intp), emit


@intrinsic
def prefetch_share(typing: Any, tables: Any, group: Any, row: Any, sample: Any) -> Any:
    """Ask early for a sample's share of the rows from `row` on. A full batch's shares make up a block."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        if tables.ndim > 2:
            start = emit_address(context, builder, tables, arguments[0], list(arguments[1:3]))
            emit_prefetch(builder, start, builder.mul(arguments[3], cgutils.intp_t(_SHARE)), _SHARE)

    return types.void(tables, types.intp, types.intp, types.intp), emit


def _load_several(builder: Any, start: Any, kind: Any, count: int) -> list[Any]:
    start = builder.bitcast(start, kind.as_pointer())
    return [builder.load(builder.gep(start, [WORD(step)]), align=4) for step in range(count)]


def _count(builder: Any, words: list[Any]) -> Any:
    if HAS_WORD_POPCOUNT:
        counts = [emit_call(builder, f"llvm.ctpop.v{LANES}i32", VECTOR, word) for word in words]
        return _sum(builder, counts)
    counts = [_count_bytes(builder, word, weight) for word, weight in _carry_save(builder, words)]
    return _add_bytes_of_lanes(builder, _sum(builder, counts))


def _sum(builder: Any, terms: list[Any]) -> Any:
    return terms[0] if len(terms) == 1 else builder.add(terms[0], _sum(builder, terms[1:]))


def _carry_save(builder: Any, words: list[Any], weight: int = 1) -> list[tuple[Any, int]]:
    """Fewer words, each with a weight, that hold the same count: an adder turns three words into two."""
    carries = []
    while len(words) >= 3:
        a, b, c, *rest = words
        odd = builder.xor(a, b)
        carries.append(builder.or_(builder.and_(a, b), builder.and_(odd, c)))
        words = [*rest, builder.xor(odd, c)]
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
