import numpy as np
import pytest

from pymae.kernels import reference, search
from pymae.kernels.column_search import nearest_by_columns, suits_columns
from pymae.kernels.folding import fold
from pymae.kernels.patterns import pack
from pymae.kernels.search import nearest_by_label, nearest_rows

NEURONS, ROWS, SAMPLES, LABELS, SEED = 19, 150, 5, 4, 2**32 - 7
WIDTHS = [1, 80, 150, 255, 511, 512, 2048, 4096]


def tables_of(bits, shared):
    words = pack(bits).swapaxes(0, 1)
    return fold(words[0, ..., :1], shared=True).at(np.s_[..., 0]) if shared else fold(words, shared=False)


class Case:
    """Tables of uneven lengths, full of repeated rows, and queries from equal to opposite."""

    def __init__(self, synapses, shared, rows=ROWS, samples=SAMPLES):
        random = np.random.default_rng(synapses)
        tables = 1 if shared else NEURONS
        distinct = random.random((20, tables, synapses)) < 0.5
        self.bits = distinct[random.integers(20, size=rows)]
        self.labels = random.integers(-1, LABELS + 1, size=(rows, tables), dtype=np.int32)
        self.labels[::2] = self.labels[::2, :1]  # Rows with one label in every lane can be dropped early.
        noise = np.linspace(0, 1, samples)[:, None, None]
        self.queries = self.bits[:samples] ^ (random.random((samples, NEURONS, synapses)) < noise)
        patterns = pack(self.queries)
        self.counts = np.zeros(patterns.shape[1] * patterns.shape[3], np.int32)
        self.counts[:NEURONS] = rows if shared else [rows] * 16 + [0, 1, 70]
        self.arguments = patterns, tables_of(self.bits, shared), self.counts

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


@pytest.mark.parametrize("shared", [False, True])
@pytest.mark.parametrize(("synapses", "samples"), [(1, 5), (80, 520), (255, 20), (4096, 3)])
def test_nearest_rows_by_columns_equal_the_reference(synapses, samples, shared):
    """One slot has no rows, one a few, and one more than a tile holds. The queries fill several batches."""
    case = Case(synapses, shared, 700, samples)
    slots = np.where(np.arange(700) % 9, 2, 0)
    found = nearest_by_columns(*case.arguments, slots, LABELS, SEED, synapses + 1)
    for neuron in range(NEURONS):
        queries, (table, _) = case.queries[:, neuron], case.table(neuron)
        expected = [-1] * samples, [synapses + 1] * samples
        if len(table):
            expected = reference.nearest_rows(queries, table, neuron, SEED)
        by_slot = reference.nearest_by_label(queries, table, slots[: len(table)], LABELS)
        np.testing.assert_equal([part[:, neuron] for part in found], [*expected, by_slot])


@pytest.mark.parametrize(("dtype", "is_mixed"), [(np.int32, False), (np.float32, False), (np.int32, True)])
def test_a_large_batch_gives_the_answers_of_small_ones(monkeypatch, dtype, is_mixed):
    """The large one goes by columns, unless a row's label differs between neurons."""
    calls = []
    monkeypatch.setattr(search, "suits_columns", lambda patterns, *_: len(patterns) > 100)
    monkeypatch.setattr(search, "nearest_by_columns", lambda *a: calls.append(a) or nearest_by_columns(*a))
    case, options = Case(80, False, 1500, 130), {"seed": SEED, "missing": 81}
    patterns, *stored = case.arguments
    labels = (case.labels if is_mixed else case.labels[:, :1].repeat(NEURONS, 1)).astype(dtype)

    def answers(patterns):
        by_label = nearest_by_label(patterns, *stored, labels, label_count=LABELS, **options)
        return [part[:, :NEURONS] for part in (*by_label, *nearest_rows(patterns, *stored, **options))]

    small = [np.concatenate(parts) for parts in zip(*map(answers, np.split(patterns, 10)), strict=True)]
    assert not calls
    np.testing.assert_equal(answers(patterns), small)
    assert len(calls) == (1 if is_mixed else 2)


@pytest.mark.parametrize(
    ("samples", "rows", "labels", "suits"),
    [(256, 60_000, 10, True), (1, 60_000, 1, False), (256, 100, 1, False), (256, 60_000, 1000, False)],
)
def test_only_many_queries_in_long_tables_go_by_columns(samples, rows, labels, suits):
    patterns = pack(np.zeros((samples, 32, 1024), bool))
    tables = fold(patterns[:1].swapaxes(0, 1), shared=False)
    assert suits_columns(patterns, tables, np.full(32, rows), labels) == suits


@pytest.mark.parametrize("shared", [False, True])
def test_sifting_pauses_and_resumes_without_losing_a_row(shared):
    """Stretches of near rows, which heads cannot rule out, alternate with stretches of far ones."""
    random = np.random.default_rng(0)
    queries = (random.random((1, 1, 256)) < 0.5).repeat(NEURONS, 1) ^ (
        random.random((2, NEURONS, 256)) < 0.01
    )
    noise = np.resize(np.repeat([0.03, 0.5], [200, 900]), 3000)[:, None, None]
    bits = queries[0, : 1 if shared else None] ^ (
        random.random((3000, 1 if shared else NEURONS, 256)) < noise
    )
    patterns = pack(queries)
    counts = np.full(patterns[0, :, 0].size, len(bits), np.int32)
    rows, distances = nearest_rows(patterns, tables_of(bits, shared), counts, seed=SEED, missing=257)
    for neuron in range(NEURONS):
        expected = reference.nearest_rows(queries[:, neuron], bits[:, neuron % bits.shape[1]], neuron, SEED)
        assert np.array_equal((rows[:, neuron], distances[:, neuron]), expected)
    assert len(np.unique(rows // 1100)) == 3


@pytest.mark.parametrize("shared", [False, True])
def test_folding_loses_nothing_at_any_length_of_pattern(shared):
    random = np.random.default_rng(0)
    for length in range(1, 129):
        words = random.integers(2**32, size=(3, length, 2), dtype=np.uint32)
        assert np.array_equal(fold(words, shared=shared).unfolded(), words)
