"""The layout of MAE's binary dump: one record for each neuron, with no header. Misfits raise ValueError.

    layer id, neuron number, dendrite state, cell
    synapse count, then for each: source layer id (-1 is a null synapse), source neuron, key, weight
    row count, then for each: 1, pattern, 0 (it has no mask), value, confidence
    table flag, and if it is set, 256 times a pattern's bytes

Fields are 32 bits. A pattern fills whole words, of 8 bytes or of 1 according to how MAE was compiled.
"""

from collections.abc import Iterator

import numpy as np

from pymae.graph.model import LayerSpec

WORD_SIZES = (8, 1)
_INT = np.dtype("<i4")
_HEAD = [(name, _INT) for name in ("layer", "neuron", "dendrite", "cell", "synapse_count")]
_SYNAPSE = np.dtype([(name, _INT) for name in ("layer", "neuron", "key", "weight")])
_MOST_RECORDS_AT_ONCE = 1024


class RecordReader:
    def __init__(self, data: np.ndarray, word_size: int) -> None:
        self._data, self._word_size = data, word_size
        self.position = 0

    def read_layer(self, layer: LayerSpec, layer_id: int) -> Iterator[np.ndarray]:
        """The layer's records, as views of runs that share one layout."""
        done = 0
        while done < layer.size:
            place = f"neuron {done} of '{layer.name}'"
            if (self._int_at(0), self._int_at(4)) != (layer_id, done):
                raise ValueError(f"{place} is not at byte {self.position:,}, where it belongs")
            run = self._run(min(layer.size - done, _MOST_RECORDS_AT_ONCE))
            run = _leading(run, (run["layer"] == layer_id) & (run["neuron"] == done + np.arange(len(run))))
            if (run["rows"]["has_pattern"] != 1).any() or run["rows"]["has_mask"].any():
                raise ValueError(f"the rows of {place}, or of one soon after it, are not plain patterns")
            self.position += run.nbytes
            done += len(run)
            yield run

    def _run(self, most: int) -> np.ndarray:
        """The next record, and those after it that have the same counts."""
        head = np.dtype(_HEAD).itemsize
        synapses = self._count_at(head - _INT.itemsize)
        pattern_size = -(-synapses // (8 * self._word_size)) * self._word_size
        row = [("has_pattern", _INT), ("pattern", np.uint8, (pattern_size,)), ("has_mask", _INT)]
        row += [("value", _INT), ("confidence", _INT)]
        rows_at = head + synapses * _SYNAPSE.itemsize
        rows = self._count_at(rows_at)
        has_table = self._int_at(rows_at + _INT.itemsize + rows * np.dtype(row).itemsize)
        layout = np.dtype([
            *_HEAD, ("synapses", _SYNAPSE, (synapses,)), ("row_count", _INT), ("rows", row, (rows,)),
            ("has_table", _INT), ("table", np.uint8, (256 * pattern_size * bool(has_table),)),
        ])  # fmt: skip
        self._require(layout.itemsize)
        fitting = (len(self._data) - self.position) // layout.itemsize
        run = np.frombuffer(self._data, layout, min(most, fitting), self.position)
        is_alike = (run["synapse_count"] == synapses) & (run["row_count"] == rows)
        return _leading(run, is_alike & (run["has_table"] == has_table))

    def _count_at(self, offset: int) -> int:
        if (count := self._int_at(offset)) < 0:
            raise ValueError(f"it is damaged at byte {self.position + offset:,}")
        return count

    def _int_at(self, offset: int) -> int:
        self._require(offset + _INT.itemsize)
        return int(np.frombuffer(self._data, _INT, 1, self.position + offset)[0])

    def _require(self, size: int) -> None:
        if self.position + size > len(self._data):
            raise ValueError(f"it ends too soon, after {len(self._data):,} bytes")


def _leading(run: np.ndarray, is_wanted: np.ndarray) -> np.ndarray:
    return run if is_wanted.all() else run[: is_wanted.argmin()]
