import numpy as np
import pytest

from pymae.kernels import reference
from pymae.kernels.blocks import _runs
from pymae.kernels.patterns import pack, words_of
from pymae.kernels.search import nearest_by_label, nearest_rows

NEURONS, ROWS, SAMPLES, LABELS, SEED = 19, 150, 5, 4, 2**32 - 7
WIDTHS = [1, 80, 255, 511, 512, 2048, 4096]


class Case:
    """Tables of uneven lengths, full of repeated rows, and queries from equal to opposite."""

    def __init__(self, synapses, shared):
        random = np.random.default_rng(synapses)
        tables = 1 if shared else NEURONS
        distinct = random.random((20, tables, synapses)) < 0.5
        self.bits = distinct[random.integers(20, size=ROWS)]
        self.labels = random.integers(-1, LABELS + 1, size=(ROWS, tables), dtype=np.int32)
        self.labels[::2] = self.labels[::2, :1]  # Rows with one label in every lane can be dropped early.
        noise = np.linspace(0, 1, SAMPLES)[:, None, None]
        self.queries = self.bits[:SAMPLES] ^ (random.random((SAMPLES, NEURONS, synapses)) < noise)
        patterns, stored = pack(self.queries), pack(self.bits)
        self.counts = np.zeros(patterns.shape[1] * patterns.shape[3], np.int32)
        self.counts[:NEURONS] = ROWS if shared else [ROWS] * 16 + [0, 1, 70]
        words = words_of(stored, 1)[:, 0] if shared else stored.swapaxes(0, 1)
        self.arguments = patterns, np.ascontiguousarray(words), self.counts

    def table(self, neuron):
        at = np.s_[: self.counts[neuron], neuron % self.bits.shape[1]]
        return self.bits[at], self.labels[at]


@pytest.mark.parametrize("shared", [False, True])
@pytest.mark.parametrize("synapses", WIDTHS)
def test_nearest_rows_equal_the_reference(synapses, shared):
    case = Case(synapses, shared)
    rows, distances = nearest_rows(*case.arguments, seed=SEED, missing=synapses + 1)
    for neuron in range(NEURONS):
        table, _ = case.table(neuron)
        expected = [-1] * SAMPLES, [synapses + 1] * SAMPLES
        if len(table):
            expected = reference.nearest_rows(case.queries[:, neuron], table, neuron, SEED)
        assert np.array_equal((rows[:, neuron], distances[:, neuron]), expected)


@pytest.mark.parametrize("shared", [False, True])
@pytest.mark.parametrize("synapses", WIDTHS)
def test_nearest_by_label_equals_the_reference(synapses, shared):
    case = Case(synapses, shared)
    options = {"seed": SEED, "missing": synapses + 1}
    *nearest, distances = nearest_by_label(*case.arguments, case.labels, label_count=LABELS, **options)
    assert np.array_equal(nearest, nearest_rows(*case.arguments, **options))
    for neuron in range(NEURONS):
        expected = reference.nearest_by_label(case.queries[:, neuron], *case.table(neuron), LABELS)
        assert np.array_equal(distances[:, neuron], expected)


@pytest.mark.parametrize("loose_bounds", [False, True])
def test_the_runs_cover_every_length_of_pattern(loose_bounds):
    for words in range(1, 129):
        first, later = map(len, _runs(words, loose_bounds))
        assert 1 <= first <= min(words, 8) and 1 <= later <= 8 and (words - first) % later == 0
