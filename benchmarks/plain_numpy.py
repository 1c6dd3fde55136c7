"""Time recall beside plain numpy and FAISS: `python benchmarks/recall.py`.

Contenders take turns on one thread, and each figure is the median CPU time, so a busy machine shifts the
ratios little. No query is repeated, so the memory never reuses an answer.
"""

import resource
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import cv2
import faiss
import numpy as np

import pymae
from pymae.engine.memory import HammingMemory
from pymae.kernels.bands import fastest_in_range
from pymae.kernels.gather import LessThanNext
from pymae.kernels.patterns import unpack
from pymae.kernels.target import LANES
from pymae.kernels.threads import get_threads, set_threads

random = np.random.default_rng(0)


def take_turns(rounds: int, *contenders: Callable[[int], object]) -> list[float]:
    """Each contender's median seconds. They are given the number of the round."""
    times: list[list[float]] = [[] for _ in contenders]
    for number in range(rounds):
        for contender, seconds in zip(contenders, times, strict=True):
            start = time.process_time()
            contender(number)
            seconds.append(time.process_time() - start)
    return [statistics.median(seconds) for seconds in times]


def report(work: str, ours: float, peer: str, theirs: float) -> None:
    print(f"{work:<52}{ours * 1e3:>10.3f}  {peer:<12}{theirs * 1e3:>10.3f}{theirs / ours:>8.1f}")


def packed_words(bits: np.ndarray) -> np.ndarray:
    """Bits as 64-bit words, along the last axis."""
    octets = np.packbits(bits, axis=-1)
    padded = np.zeros((*bits.shape[:-1], -(-octets.shape[-1] // 8) * 8), np.uint8)
    padded[..., : octets.shape[-1]] = octets
    return padded.view(np.uint64)


class Vergence:
    """Two layers of 4,096 default neurons, with 80 synapses each on four 64x64 layers of bytes."""

    NEURONS, SYNAPSES, CELLS = 4096, 80, 4 * 64 * 64

    def __init__(self) -> None:
        self.offsets = random.integers(self.CELLS, size=(2, self.NEURONS, self.SYNAPSES))
        self.bands = random.integers(8, size=self.offsets.shape, dtype=np.uint8)
        self.layers = [
            (
                fastest_in_range(offsets, bands * 32, bands * 32 + 31),
                HammingMemory(*offsets.shape, np.uint8, seed=0),
            )
            for offsets, bands in zip(self.offsets, self.bands, strict=True)
        ]

    def samples(self, count: int) -> np.ndarray:
        return random.integers(256, size=(count, 1, self.CELLS), dtype=np.uint8)

    def store(self, cells: np.ndarray, example: int) -> None:
        for gather, memory in self.layers:
            memory.store(gather(cells), example % 256, example)

    def recall(self, cells: np.ndarray) -> list[np.ndarray]:
        return [memory.search(gather(cells)).distances[0] for gather, memory in self.layers]


class VergenceNetwork:
    """The same shape as users get it: declared in NADL, with arrays assigned, `forward`, and answers read."""

    SOURCES, CONTROLS = ("a", "b", "c", "d"), ("left", "right")

    def __init__(self, taught: np.ndarray) -> None:
        lines = [f"neuronlayer {name}[64][64] with greyscale outputs;" for name in self.SOURCES]
        for name in self.CONTROLS:
            lines.append(f"neuronlayer {name}[64][64] with b&w outputs; associate {name} with {name};")
            lines += [
                f"connect {source} to {name} with 20 random inputs per neuron;" for source in self.SOURCES
            ]
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "vergence.nadl")
            path.write_text("\n".join(lines))
            self.network = pymae.load(path)
        for cells in taught:
            self.show(cells)
            self.network.train()

    def show(self, cells: np.ndarray) -> None:
        for name, picture in zip(self.SOURCES, cells.reshape(-1, 64, 64), strict=True):
            self.network[name] = picture

    def recall(self, cells: np.ndarray) -> list[np.ndarray]:
        self.show(cells)
        self.network.forward()
        return [self.network[name] for name in self.CONTROLS]


class PlainNumpy:
    """The vergence layers as one would first write them. The first tied row wins: there is no draw."""

    def __init__(self, network: Vergence, taught: np.ndarray) -> None:
        self.offsets, self.bands = np.concatenate(network.offsets), np.concatenate(network.bands)
        self.table = np.stack([self.pattern(cells) for cells in taught], axis=1)
        self.values = np.zeros((len(self.offsets), len(taught)), np.uint8)

    def pattern(self, cells: np.ndarray) -> np.ndarray:
        return packed_words(cells[0][self.offsets] >> 5 == self.bands)

    def distances(self, cells: np.ndarray) -> np.ndarray:
        return np.bitwise_count(self.table ^ self.pattern(cells)[:, None]).sum(axis=-1)

    def recall(self, cells: np.ndarray) -> np.ndarray:
        return self.values[np.arange(len(self.values)), self.distances(cells).argmin(axis=1)]


class TunedNumpy(PlainNumpy):
    """The fastest numpy that we found: `take`, a (word, row, neuron) table, and sums in bytes."""

    def pattern(self, cells: np.ndarray) -> np.ndarray:
        return np.ascontiguousarray(packed_words((cells[0] >> 5).take(self.offsets) == self.bands).T)

    def distances(self, cells: np.ndarray) -> np.ndarray:
        first, second = self.pattern(cells)
        return (np.bitwise_count(self.table[0] ^ first) + np.bitwise_count(self.table[1] ^ second)).T


def vergence_recall(rows: int, rounds: int, queries_a_round: int) -> None:
    network = Vergence()
    taught, queries = network.samples(rows), network.samples(rounds * queries_a_round)
    for example, cells in enumerate(taught):
        network.store(cells, example)
    peers = {"plain numpy": PlainNumpy(network, taught), "tuned numpy": TunedNumpy(network, taught)}
    for peer in peers.values():
        assert np.array_equal(np.concatenate(network.recall(queries[-1])), peer.distances(queries[-1]).min(1))

    def recalls(by: Vergence | VergenceNetwork | PlainNumpy) -> Callable[[int], object]:
        return lambda number: [by.recall(cells) for cells in queries[number::rounds]]

    contenders = [network, VergenceNetwork(taught), *peers.values()]
    ours, whole, *others = np.divide(take_turns(rounds, *map(recalls, contenders)), queries_a_round)
    for name, theirs in zip(peers, others, strict=True):
        report(f"vergence: gather and search, {rows:,} rows", ours, name, theirs)
        report(f"vergence: through a Network, {rows:,} rows", whole, name, theirs)


def vergence_job(stores: int, recalls: int) -> None:
    network, wall, cpu = Vergence(), time.perf_counter(), time.process_time()
    for example, cells in enumerate(network.samples(stores)):
        network.store(cells, example)
    for cells in network.samples(recalls):
        network.recall(cells)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(
        f"vergence: {stores:,} stores, then {recalls:,} recalls, on {get_threads()} threads: "
        f"{wall:.1f} s wall, {cpu:.1f} s CPU, process peak {peak:.0f} MiB"
    )


def scribbles(count: int) -> np.ndarray:
    """Strokes on a blank 28x28 ground. Like digits, and unlike random bits, they cause many ties."""
    images = np.zeros((count, 28, 28), np.uint8)
    for image, points in zip(
        images, random.integers(5, 23, size=(count, 1, 4, 2), dtype=np.int32), strict=True
    ):
        cv2.polylines(image, list(points), False, (255,), 2, cv2.LINE_AA)
    return images.reshape(count, -1)


def batched_search(neurons: int = 196, synapses: int = 256, rows: int = 60_000, batch: int = 256) -> None:
    centres = np.stack(np.divmod(np.arange(neurons), 14))[..., None] * 2
    y, x = random.normal(centres, 5, (2, neurons, synapses)).round().clip(0, 27).astype(int)
    gather, memory = LessThanNext(y * 28 + x), HammingMemory(neurons, synapses, np.uint8, seed=0)
    for examples in np.array_split(np.arange(rows), 60):
        memory.store(gather(scribbles(len(examples))), examples[:, None] % 10, examples)
    queries = gather(scribbles(batch))
    codes = np.packbits(unpack(queries, neurons, synapses).swapaxes(0, 1), axis=-1)
    tables = [np.packbits(memory.table(neuron)[0], axis=-1) for neuron in range(neurons)]

    def faiss_search(samples: slice) -> list[np.ndarray]:
        pairs = zip(codes[:, samples], tables, strict=True)
        return [faiss.knn_hamming(np.ascontiguousarray(asked), table, 1)[0] for asked, table in pairs]

    assert np.array_equal(memory.search(queries[:4]).distances, np.hstack(faiss_search(np.s_[:4])))
    shape = f"{neurons} x {synapses} bits x {rows:,} rows"
    ours, theirs = take_turns(
        9, lambda n: memory.search(queries[n : n + 1]), lambda n: faiss_search(np.s_[n : n + 1])
    )
    report(f"{shape}: one query", ours, "FAISS", theirs)
    ours, by_label, theirs = take_turns(
        3,
        lambda _: memory.search(queries),
        lambda _: memory.search_by_label(queries, 10),
        lambda _: faiss_search(np.s_[:]),
    )
    report(f"{shape}: batch of {batch}", ours / batch, "FAISS", theirs / batch)
    report(f"{shape}: batch, by label", by_label / batch, "FAISS", theirs / batch)


def main() -> None:
    vergence_job(stores=600, recalls=1200)  # First, so that the process's peak is its own.
    set_threads(1)
    faiss.omp_set_num_threads(1)
    print(f"\n{f'ms a query, one thread, {LANES} lanes':<52}{'pymae':>10}  {'peer':<22}{'ratio':>8}")
    vergence_recall(rows=24, rounds=30, queries_a_round=10)
    vergence_recall(rows=600, rounds=3, queries_a_round=3)
    vergence_recall(rows=1200, rounds=3, queries_a_round=3)
    batched_search()


if __name__ == "__main__":
    main()
