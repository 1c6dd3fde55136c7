"""The CPU's share of a search on a card: the hashes of `ties.py`, before and after."""

from typing import Any

from pymae.kernels.compiling import kernel
from pymae.kernels.target import LANES
from pymae.kernels.ties import query_key, row_codes, row_of
from pymae.kernels.vector import load, store


@kernel
def fill_codes(codes: Any) -> None:
    """`codes` must be a whole number of vectors long."""
    for row in range(0, len(codes), LANES):
        store(codes, (row,), row_codes(row))


@kernel
def fill_keys(patterns: Any, seed: int, keys: Any) -> None:
    for sample in range(patterns.shape[0]):
        for group in range(patterns.shape[1]):
            store(keys, (sample, group * LANES), query_key(patterns, sample, group, seed))


@kernel
def fill_rows(tickets: Any, keys: Any, rows: Any) -> None:
    for sample in range(keys.shape[0]):
        for neuron in range(0, keys.shape[1], LANES):
            at = sample, neuron
            store(rows, at, row_of(load(tickets, at), load(keys, at)))
