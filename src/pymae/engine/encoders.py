"""How synapses become bits: each encoder turns batches of its sources' cells into packed patterns."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from pymae.engine.callbacks import guarded
from pymae.engine.cells import FLOAT_KEYS, ON, to_cells
from pymae.engine.wiring import NULL, Wiring
from pymae.errors import PymaeError
from pymae.graph.model import CellType
from pymae.kernels import gather, patterns
from pymae.kernels.bands import fastest_in_range

Batches = Sequence[np.ndarray]
"""(samples, height, width) cells of each source, in the wiring's order."""
Encoder = Callable[[Batches], np.ndarray]

_NEURONS_AT_ONCE = 1024


def make_encoder(wiring: Wiring) -> Encoder:
    rule = wiring.layer.kind.bits
    if callable(rule):
        return _by_function(wiring, rule)
    if rule == "keyed":
        return _keyed(wiring)
    if rule == "low_byte":
        return lambda batches: flat_buffer(batches, np.int32).astype(np.uint8)[:, wiring.offsets]
    return _comparing(wiring, gather.LessThanNext if rule == "less_than_next" else gather.LessThanFirst)


def flat_buffer(batches: Batches, dtype: type[np.generic] | None = None) -> np.ndarray:
    """The buffer that a wiring's offsets point into, by default in the narrowest type that holds it."""
    samples = len(batches[0])
    parts = [np.zeros((samples, 1), np.uint8), *[batch.reshape(samples, -1) for batch in batches]]
    return np.concatenate(parts, axis=1, dtype=dtype or _narrowest(batches), casting="unsafe")


def _narrowest(batches: Batches) -> type[np.generic]:
    for batch in batches:
        if batch.dtype.kind == "f":
            return np.float32
    for batch in batches:  # Read without its sign, a negative number is large.
        if batch.itemsize > 1 and batch.view(f"u{batch.itemsize}").max() > ON:
            return np.int32
    return np.uint8


def _keyed(wiring: Wiring) -> Encoder:
    """The default neuron: a bit is 1 when its cell is in its key's band, or above a float key."""
    assert wiring.keys is not None
    sensitivities = [wiring.sensitivity(source) for source in wiring.sources]
    low = np.ones(wiring.offsets.shape, np.uint8)
    high = np.zeros_like(low)
    # Each source takes over the synapses from its start on. Null synapses stay with the first.
    starts, is_used = [NULL, *wiring.starts[1:-1]], wiring.is_used
    for first in range(0, len(low), _NEURONS_AT_ONCE):
        block = slice(first, first + _NEURONS_AT_ONCE)
        for start, sensitivity in zip(starts, sensitivities, strict=True):
            mine = (wiring.offsets[block] >= start) & is_used[block]
            lowest, highest = _band(_levels(wiring.keys[block], sensitivity), sensitivity)
            np.copyto(low[block], lowest, "unsafe", mine)
            np.copyto(high[block], highest, "unsafe", mine)
    in_range = fastest_in_range(wiring.offsets, low, high)
    return lambda batches: in_range(flat_buffer(list(map(_levels, batches, sensitivities)), np.uint8))


def _band(key: np.ndarray, sensitivity: CellType) -> tuple[np.ndarray, np.ndarray | int]:
    """The lowest and the highest level that turn on a synapse whose key has this level."""
    if sensitivity is CellType.FLOAT:
        return key + 1, 255
    ignored = 0x7F if sensitivity is CellType.BLACK_AND_WHITE else 0x1F
    return key & ~ignored, key | ignored


def _levels(cells: np.ndarray, sensitivity: CellType) -> np.ndarray:
    """Only the low byte of a level counts."""
    if sensitivity is CellType.GREY and cells.dtype.kind != "f":
        return cells
    if sensitivity is CellType.FLOAT:
        return np.searchsorted(FLOAT_KEYS, cells)
    whole = to_cells(cells, CellType.GREY, rgb=False)
    if sensitivity.is_colour:  # Each channel's top bit goes to a top bit of the level.
        return (whole >> 2 & 0x20) | (whole >> 9 & 0x40) | (whole >> 16 & 0x80)
    return whole


def _comparing(wiring: Wiring, comparison: Callable[..., Callable[[np.ndarray], np.ndarray]]) -> Encoder:
    """Minchinton neurons. Unused slots repeat the first synapse: that closes the ring and adds only zeros."""

    def padded(table: np.ndarray) -> np.ndarray:
        is_ragged = wiring.counts.min() < table.shape[1]
        return np.where(wiring.is_used, table, table[:, :1]) if is_ragged else table

    if wiring.keys is None:
        compare = comparison(padded(wiring.offsets))
        return lambda batches: compare(flat_buffer(batches))
    weigh_and_compare = comparison(padded(wiring.offsets), padded(wiring.keys).astype(np.int32))
    return lambda batches: weigh_and_compare(flat_buffer(batches, np.int32))


def _by_function(wiring: Wiring, to_bits: Callable[[np.ndarray], Any]) -> Encoder:
    """A plug-in's kind: its function turns one sample's (neurons, synapses) values into as many bits."""

    def encode_one(cells: np.ndarray) -> np.ndarray:
        bits = np.asarray(guarded(to_bits, cells[wiring.offsets]))
        if bits.shape != wiring.offsets.shape:
            raise PymaeError(
                f"the neuron kind '{wiring.layer.kind.name}' must return one bit for each synapse, "
                f"shape {wiring.offsets.shape}, not {bits.shape}"
            )
        return patterns.pack((bits.astype(bool) & wiring.is_used)[None])

    def encode(batches: Batches) -> np.ndarray:
        wide = np.float32 if _narrowest(batches) is np.float32 else np.int32
        return np.concatenate([encode_one(cells) for cells in flat_buffer(batches, wide)])

    return encode
