"""What the kernels compute, in plain numpy on unpacked bits. The kernels must give exactly these answers.

`cells` has the axes (sample, cell) and `offsets` (neuron, synapse). Searches take one neuron's `queries`,
with the axes (sample, synapse), and its `table`, with the axes (row, synapse).
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def in_range(cells: Array, offsets: Array, low: Array, high: Array) -> Array:
    seen = cells[:, offsets]
    return (low <= seen) & (seen <= high)


def less_than_next(cells: Array, offsets: Array, colour_weights: Array | None = None) -> Array:
    seen = _quantities(cells, offsets, colour_weights)
    return seen < np.roll(seen, -1, axis=-1)


def less_than_first(cells: Array, offsets: Array, colour_weights: Array | None = None) -> Array:
    seen = _quantities(cells, offsets, colour_weights)
    return seen < seen[..., :1]


def any_nonzero(cells: Array, offsets: Array) -> Array:
    return np.any(cells[:, offsets] != 0, axis=-1)


def hamming_distances(queries: Array, table: Array) -> Array:
    """Distances with the axes (sample, row)."""
    return (queries[:, None] != table).sum(axis=-1)


def nearest_rows(queries: Array, table: Array, neuron: int, seed: int) -> tuple[Array, Array]:
    """Each query's nearest row and its distance. Of equally near rows, the lowest ticket wins."""
    distances = hamming_distances(queries, table)
    codes = _scramble(np.arange(len(table), dtype=np.uint32) + 0x9E3779B9)
    tickets = _query_keys(queries, neuron, seed)[:, None] * codes
    return np.argmin(distances.astype(np.int64) << 32 | tickets, axis=1), distances.min(axis=1)


def nearest_by_label(queries: Array, table: Array, labels: Array, label_count: int) -> Array:
    """Distances with the axes (sample, label). A label with no row is one further than any row can be."""
    distances, missing = hamming_distances(queries, table), queries.shape[1] + 1
    return np.stack(
        [distances[:, labels == label].min(1, initial=missing) for label in range(label_count)], 1
    )


def _quantities(cells: Array, offsets: Array, colour_weights: Array | None) -> Array:
    seen = cells[:, offsets]
    if colour_weights is None:
        return seen
    products = [(seen >> shift & 255) * (colour_weights >> shift & 255) for shift in (0, 8, 16)]
    return np.sum(products, axis=0) / 255


def _query_keys(queries: Array, neuron: int, seed: int) -> Array:
    keys = _scramble(np.full(len(queries), (seed + neuron) % 2**32, np.uint32))
    for start in range(0, queries.shape[1], 32):
        bits = queries[:, start : start + 32]
        keys = _scramble(keys ^ (bits @ 2 ** np.arange(bits.shape[1])).astype(np.uint32))
    return keys | 1


def _scramble(x: Array) -> Array:
    x = (x ^ x >> 16) * 0x85EBCA6B
    x = (x ^ x >> 13) * 0xC2B2AE35
    return x ^ x >> 16
