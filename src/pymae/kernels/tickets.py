"""The hashes of `ties.py` for whole arrays, before and after a search that works only with tickets."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pymae.kernels.compiling import kernel
from pymae.kernels.patterns import Patterns
from pymae.kernels.target import LANES
from pymae.kernels.ties import query_key, row_codes, row_of
from pymae.kernels.vector import load, store


def keys_of(patterns: Patterns, seed: int) -> NDArray[np.uint32]:
    """With the axes (sample, neuron)."""
    keys = np.empty((len(patterns), patterns.shape[1] * LANES), np.uint32)
    _fill_keys(patterns, seed, keys)
    return keys


def rows_of(
    tickets: NDArray[np.uint32], keys: NDArray[np.uint32], is_empty: NDArray[np.bool_]
) -> NDArray[np.int32]:
    """The rows that hold the winning tickets, and -1 for a neuron whose table `is_empty`."""
    rows = np.empty(keys.shape, np.int32)
    _fill_rows(tickets, keys, rows)
    rows[:, is_empty] = -1
    return rows


@kernel
def fill_codes(codes: Any) -> None:
    """`codes` must be a whole number of vectors long."""
    for row in range(0, len(codes), LANES):
        store(codes, (row,), row_codes(row))


@kernel
def _fill_keys(patterns: Any, seed: int, keys: Any) -> None:
    for sample in range(patterns.shape[0]):
        for group in range(patterns.shape[1]):
            store(keys, (sample, group * LANES), query_key(patterns, sample, group, seed))


@kernel
def _fill_rows(tickets: Any, keys: Any, rows: Any) -> None:
    for sample in range(keys.shape[0]):
        for neuron in range(0, keys.shape[1], LANES):
            at = sample, neuron
            store(rows, at, row_of(load(tickets, at), load(keys, at)))
