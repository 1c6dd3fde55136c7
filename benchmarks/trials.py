"""The measurements of `recall.py`, which runs each in a process of its own. Times are in seconds.

`python trials.py TRIAL MNIST_FOLDER SCRATCH_FOLDER` leaves its figures in the scratch folder's figures.json.
"""

import itertools
import json
import resource
import sys
import time
from collections.abc import Callable
from pathlib import Path

import faiss
import hardware
import numpy as np
import psutil
import workloads
from plain_numpy import PlainNumpy, TunedNumpy
from timing import take_turns
from workloads import Workload, part, sample_count

import pymae
from pymae.kernels.patterns import unpack, word_count
from pymae.kernels.target import HAS_WORD_POPCOUNT

Figures = dict[str, float]

# Rounds of training, rounds of recall, and recalls in a round.
EFFORT = {"digits": (2, 4, 3), "stereo": (3, 4, 3), "shared": (9, 15, 8)}
USUAL_EFFORT = 9, 30, 16
DRAWN_NETWORKS = 12
FAISS_TAKES_ONE_IN = 17  # Neurons. Its time does not depend on the patterns, so it is scaled up.


class Bench:
    """A workload's network, and the same work through each interface.

    No query follows itself closely, so a memory never reuses an answer.
    """

    def __init__(self, workload: Workload, folder: Path) -> None:
        self.workload, self.folder, self.network = workload, folder, workload.load(folder)
        self.rows, self.queries = len(workload.labels), sample_count(workload.queries)
        self.memories = [self.network.populations[name].memory for name in workload.learners]
        self.network.train_batch(workload.lessons(1))  # Loads the kernels and prepares the wiring.
        self.network.forward_batch(part(workload.queries, np.s_[:2]))
        self.network.clear_memory()
        self._asked = itertools.cycle([part(workload.queries, at) for at in range(self.queries)])

    def train_batch(self, _round: int = 0) -> None:
        self.network.clear_memory()
        self.network.train_batch(self.workload.lessons())

    def train_in_python(self, _round: int) -> None:
        network, lessons = self.network, self.workload.lessons()
        network.clear_memory()
        for row in range(self.rows):
            for name, batch in lessons.items():
                network[name] = batch[row]
            network.train()

    def train_in_cdl(self, _round: int) -> None:
        self.network.clear_memory()
        self.network.execute(self._training_script())

    def recall_batch(self, _round: int = 0, count: int | None = None) -> None:
        self.network.forward_batch(part(self.workload.queries, np.s_[:count]))

    def recall_in_python(self, count: int) -> Callable[[int], object]:
        def recall(sample: workloads.Samples) -> list[np.ndarray]:
            for name, values in sample.items():
                self.network[name] = values
            self.network.forward()
            return [self.network[name] for name in self.workload.learners]

        return self.recall_by(recall, count)

    def recall_in_cdl(self, count: int) -> Callable[[int], object]:
        return lambda _: self.network.execute(self._recall_script(count))

    def recall_by(self, recall: Callable[..., object], count: int) -> Callable[[int], object]:
        return lambda _: [recall(next(self._asked)) for _ in range(count)]

    def write_script(self) -> None:
        """The data sets, which the network opens, and workload.cdl, which does all for `pymae run`."""
        opening, workload = "int query = 0;", self.workload
        for name, taught in workload.taught.items():
            path, labels = self.folder / f"{name}.npz", np.r_[workload.labels, [0] * self.queries]
            np.savez(path, images=np.concatenate([taught, workload.queries[name]]), labels=labels)
            opening += f'open_dataset({name}, "{path.as_posix()}");'
        self.network.execute(opening)
        whole = opening + self._training_script() + self._recall_script(self.queries)
        (self.folder / "workload.cdl").write_text(whole)

    def _training_script(self) -> str:
        loads = "".join(f"load_sample({name}, row);" for name in self.workload.taught)
        paints = "".join(f"fill({name}, sample_label());" for name in self.workload.learners)
        return f"for (int row = 0; row < {self.rows}; row = row + 1) {{ {loads} {paints} train network; }}"

    def _recall_script(self, count: int) -> str:
        loads = "".join(f"load_sample({name}, {self.rows} + query);" for name in self.workload.taught)
        step = f"{loads} forward network; query = (query + 1) % {self.queries};"
        return f"for (int done = 0; done < {count}; done = done + 1) {{ {step} }}"


def interfaces(name: str, bench: Bench) -> Figures:
    trainings, rounds, count = EFFORT.get(name, USUAL_EFFORT)
    bench.write_script()
    training = take_turns(trainings, bench.train_batch, bench.train_in_python, bench.train_in_cdl)
    recall = take_turns(rounds, bench.recall_in_python(count), bench.recall_in_cdl(count))
    return {
        **dict(
            zip(("train batch", "train Python", "train CDL"), np.divide(training, bench.rows), strict=True)
        ),
        **dict(zip(("Python", "CDL"), np.divide(recall, count), strict=True)),
        "batch": take_turns(3, bench.recall_batch)[0] / bench.queries,
        "memory": sum(memory.nbytes for memory in bench.memories) / _packed_bytes(bench),
        "rows": bench.rows,
        "queries": bench.queries,
        **_limits(bench),
        **_peers(name, bench),
    }


def python_only(name: str, bench: Bench) -> Figures:
    _, rounds, count = EFFORT.get(name, USUAL_EFFORT)
    bench.train_batch()
    figures = {"Python": take_turns(rounds, bench.recall_in_python(count))[0] / count}
    figures["batch"] = take_turns(2, bench.recall_batch)[0] / bench.queries
    return figures | _peers(name, bench)


def two_threads(name: str, bench: Bench) -> Figures:
    """How many times as fast as one, by the wall clock."""

    def gain(rounds: int, work: Callable[[int], object]) -> float:
        def on(threads: int) -> Callable[[int], object]:
            return lambda number: (pymae.set_threads(threads), work(number))

        one, two = take_turns(rounds, on(1), on(2), clock=time.perf_counter)
        return one / two

    training = gain(3, bench.train_batch)
    return {
        "training": training,
        "one": gain(5, bench.recall_in_python(3)),
        "batch": gain(3, bench.recall_batch),
        "reading": gain(5, hardware.reading(_packed_bytes(bench))),
    }


def peak_memory(name: str, bench: Bench) -> Figures:
    """How far the process grows while it learns, one example at a time, over the packed rows."""
    before = psutil.Process().memory_info().rss
    bench.train_in_python(0)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return {"growth": (peak - before) / _packed_bytes(bench)}


def scaling(mnist: Path, folder: Path) -> Figures:
    """The digits with ten times the neurons, rows or queries, over the same with the base's."""

    def costs(**sizes: int) -> Figures:
        bench = Bench(workloads.digits(mnist, **{"width": 4, "rows": 3000, "queries": 256} | sizes), folder)
        training, batch = take_turns(3, bench.train_batch, bench.recall_batch)
        one = take_turns(5, bench.recall_in_python(8))[0]
        size = bench.memories[0].nbytes
        read = hardware.seconds_to_read(size)
        return {"training": training, "batch": batch, "one": one, "memory": size, "reading": read}

    base, larger = (
        costs(),
        {"neurons": costs(width=40), "rows": costs(rows=30_000), "queries": costs(queries=2560)},
    )
    both = costs(width=40, rows=30_000)
    pairs = {what: (base, found) for what, found in larger.items()}
    pairs |= {
        "neurons, from 30,000 rows": (larger["rows"], both),
        "rows, from 1,120 neurons": (larger["neurons"], both),
    }
    return {f"{what} {cost}": new[cost] / old[cost] for what, (old, new) in pairs.items() for cost in base}


def drawn_networks(mnist: Path, folder: Path, seed: int) -> Figures:
    """Networks that nothing was tuned to, beside FAISS. A figure's name starts with its network's number."""
    random, figures = np.random.default_rng(seed), {}
    for number in range(DRAWN_NETWORKS):
        bench = Bench(workloads.drawn(mnist, random), folder)
        bench.train_batch()
        bench.write_script()
        python, cdl, batch = take_turns(
            5, bench.recall_in_python(8), bench.recall_in_cdl(8), bench.recall_batch
        )
        (memory,) = bench.memories
        found = {"neurons": memory.neurons, "synapses": memory.synapses, "rows": bench.rows}
        found |= {
            "Python": python / 8,
            "CDL": cdl / 8,
            "batch": batch / bench.queries,
            **_beside_faiss(bench),
        }
        figures |= {f"{number} {name}": value for name, value in found.items()}
    return figures


def _packed_bytes(bench: Bench) -> int:
    return sum(
        m.row_count * (1 if m.shared else m.neurons) * (4 * word_count(m.synapses) + m.dtype.itemsize)
        for m in bench.memories
    )


def _limits(bench: Bench) -> Figures:
    """A recall must count every pair of bits, and read the patterns and each synapse's place."""
    pairs = stored = 0
    for name, memory in zip(bench.workload.learners, bench.memories, strict=True):
        wiring = bench.network.populations[name].wiring
        bits = memory.row_count * 32 * word_count(memory.synapses)
        pairs += bits * memory.neurons
        stored += bits // 8 * (1 if memory.shared else memory.neurons)
        stored += wiring.offsets.size * (2 if wiring.starts[-1] <= 2**16 else 4)
    return {"count limit": hardware.seconds_to_count(pairs), "read limit": hardware.seconds_to_read(stored)}


def _peers(name: str, bench: Bench) -> Figures:
    return _beside_numpy(bench) if name == "vergence" else _beside_faiss(bench) if name == "digits" else {}


def _beside_numpy(bench: Bench) -> Figures:
    peers = [kind(bench.network, bench.workload) for kind in (PlainNumpy, TunedNumpy)]
    bench.recall_batch(count=1)
    ours = [bench.network.populations[name].last_answer.distances for name in bench.workload.learners]
    for peer in peers:
        assert np.array_equal(peer.distances(part(bench.workload.queries, 0)).min(axis=1), np.ravel(ours))
    own, plain, tuned = take_turns(
        20, bench.recall_in_python(8), *(bench.recall_by(p.recall, 8) for p in peers)
    )
    return {"over plain numpy": plain / own, "over tuned numpy": tuned / own}


def _beside_faiss(bench: Bench) -> Figures:
    """FAISS is handed the patterns, and gives distances only, by the faster of its two exact searches."""
    faiss.omp_set_num_threads(1)
    if not HAS_WORD_POPCOUNT and faiss.SIMDConfig.is_simd_level_available(faiss.SIMDLevel_AVX2):
        faiss.SIMDConfig.set_level(faiss.SIMDLevel_AVX2)
    (memory,), (population,) = bench.memories, bench.network.populations.values()
    patterns = population.patterns(bench.workload.queries.__getitem__)
    neurons = range(0, memory.neurons, FAISS_TAKES_ONE_IN)
    bits = unpack(patterns, memory.neurons, memory.synapses)[:, neurons].swapaxes(0, 1)
    asked = np.ascontiguousarray(np.packbits(bits, axis=-1, bitorder="little"))
    tables = [np.packbits(memory.table(neuron)[0], axis=-1, bitorder="little") for neuron in neurons]
    indexes = [faiss.IndexBinaryFlat(memory.synapses) for _ in neurons]
    for index, table in zip(indexes, tables, strict=True):
        index.add(table)

    def direct(_round: int) -> np.ndarray:
        return np.hstack([faiss.knn_hamming(*pair, 1)[0] for pair in zip(asked, tables, strict=True)])

    def indexed(_round: int) -> object:
        return [index.search(queries, 1) for index, queries in zip(indexes, asked, strict=True)]

    assert np.array_equal(direct(0)[:16], memory.search(patterns[:16]).distances[:, neurons])
    return {"FAISS": min(take_turns(3, direct, indexed)) * memory.neurons / len(neurons) / bench.queries}


def main(trial: str, mnist: Path, folder: Path) -> Figures:
    pymae.set_threads(1)
    if trial == "scaling":
        return scaling(mnist, folder)
    kind, name = trial.split(":")
    if kind == "drawn":
        return drawn_networks(mnist, folder, int(name))
    workload = workloads.digits(mnist) if name == "digits" else getattr(workloads, name)()
    trials = {"all": interfaces, "avx2": python_only, "threads": two_threads, "peak": peak_memory}
    return trials[kind](name, Bench(workload, folder))


if __name__ == "__main__":
    scratch = Path(sys.argv[3])
    (scratch / "figures.json").write_text(json.dumps(main(sys.argv[1], Path(sys.argv[2]), scratch)))
