"""One recall of the vergence workload as one would first write it, and in the fastest numpy that we found."""

import numpy as np
from workloads import Samples, Workload, part

import pymae


class PlainNumpy:
    """It has the network's wiring. The first tied row wins: there is no draw."""

    def __init__(self, network: pymae.Network, workload: Workload) -> None:
        wirings = [network.populations[name].wiring for name in workload.learners]
        self.offsets = np.concatenate([wiring.offsets for wiring in wirings]).astype(np.intp) - 1
        self.bands = (
            np.concatenate([wiring.keys for wiring in wirings]).astype(np.int32).astype(np.uint8) >> 5
        )
        rows = [self.pattern(_cells(part(workload.taught, row))) for row in range(len(workload.labels))]
        self.table, self.values = np.stack(rows, axis=1), np.tile(workload.labels, (len(self.offsets), 1))

    def pattern(self, cells: np.ndarray) -> np.ndarray:
        return _packed(cells[self.offsets] >> 5 == self.bands)

    def distances(self, sample: Samples) -> np.ndarray:
        return np.bitwise_count(self.table ^ self.pattern(_cells(sample))[:, None]).sum(axis=-1)

    def recall(self, sample: Samples) -> np.ndarray:
        return self.values[np.arange(len(self.values)), self.distances(sample).argmin(axis=1)]


class TunedNumpy(PlainNumpy):
    """With `take`, a (word, row, neuron) table, and sums in bytes."""

    def pattern(self, cells: np.ndarray) -> np.ndarray:
        return np.ascontiguousarray(_packed((cells >> 5).take(self.offsets) == self.bands).T)

    def distances(self, sample: Samples) -> np.ndarray:
        first, second = self.pattern(_cells(sample))
        return (np.bitwise_count(self.table[0] ^ first) + np.bitwise_count(self.table[1] ^ second)).T


def _cells(sample: Samples) -> np.ndarray:
    return np.concatenate(list(sample.values()), axis=None).astype(np.uint8)


def _packed(bits: np.ndarray) -> np.ndarray:
    """Bits as 64-bit words, along the last axis."""
    octets = np.packbits(bits, axis=-1)
    padded = np.zeros((*bits.shape[:-1], -(-octets.shape[-1] // 8) * 8), np.uint8)
    padded[..., : octets.shape[-1]] = octets
    return padded.view(np.uint64)
