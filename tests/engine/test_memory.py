import itertools
import multiprocessing
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from pymae.engine import memory as memory_module
from pymae.engine import memory_tables
from pymae.engine.memory import HammingMemory, Overwrite
from pymae.errors import PymaeError
from pymae.kernels import reference, threads
from pymae.kernels.patterns import pack

NEURONS, SYNAPSES = 19, 144  # Long enough to be folded.

either_layout = pytest.mark.parametrize("shared", [False, True])
either_policy = pytest.mark.parametrize("overwrite", list(Overwrite))


def random_bits(samples, seed=0, neurons=NEURONS, density=0.5):
    return np.random.default_rng(seed).random((samples, neurons, SYNAPSES)) < density


def teach(memory, bits, first=0, chosen=None):
    """Each sample's number is its example and, in every neuron, its value."""
    examples = np.arange(first, first + len(bits))
    memory.store(pack(bits), examples[:, None], examples, chosen)
    return memory


def new_memory(neurons=NEURONS, dtype=np.int32, seed=3, **options):
    return HammingMemory(neurons, SYNAPSES, dtype, seed=seed, **options)


def assert_same_rows(first, second):
    for neuron in range(first.neurons):
        np.testing.assert_equal(first.table(neuron), second.table(neuron))


@pytest.fixture
def set_threads():
    before = threads.get_threads()
    yield threads.set_threads
    threads.set_threads(before)


@either_layout
@pytest.mark.parametrize("dtype", [np.uint8, np.int32, np.float32])
def test_answers_equal_the_reference(dtype, shared):
    bits, queries = random_bits(90, density=0.03), random_bits(7, 1, density=0.03)
    values = np.random.default_rng(2).integers(5, size=(90, NEURONS)).astype(dtype)
    memory = new_memory(dtype=dtype, shared=shared)
    for part in np.array_split(np.arange(90), 20):
        memory.store(pack(bits[part]), values[part], part)
    match, by_label = memory.search(pack(queries)), memory.search_by_label(pack(queries), 6)[1]
    assert match.values.dtype == dtype
    for neuron in range(NEURONS):
        table, labels = bits[:, neuron], values[:, neuron]
        if shared:
            table, labels = bits.reshape(-1, SYNAPSES), values.ravel()
        rows, distances = reference.nearest_rows(queries[:, neuron], table, neuron, memory.tie_seed)
        np.testing.assert_equal([array[:, neuron] for array in match], [labels[rows], rows, distances])
        assert np.array_equal(
            by_label[:, neuron], reference.nearest_by_label(queries[:, neuron], table, labels, 6)
        )
        np.testing.assert_equal(memory.table(neuron), (table, labels, np.arange(90).repeat(len(table) // 90)))


@either_layout
def test_a_cleared_memory_has_no_answer(shared):
    memory, query = teach(new_memory(shared=shared), random_bits(3)), pack(random_bits(1))
    memory.search(query)
    memory.clear()
    values, rows, distances = memory.search(query)
    assert memory.row_count == 0
    assert (values == 0).all() and (rows == -1).all() and (distances == SYNAPSES + 1).all()


def test_only_chosen_neurons_learn():
    chosen, bits = np.arange(NEURONS) % 3 == 0, random_bits(3)
    memory = teach(new_memory(), bits[:2], chosen=chosen)
    assert np.array_equal(memory.search(pack(bits[1:2])).rows[0], np.where(chosen, 1, -1))
    teach(memory, bits[2:], first=2)
    assert [list(memory.table(neuron)[2]) for neuron in (0, 1)] == [[0, 1, 2], [2]]
    assert (memory.search(pack(bits[2:])).values == 2).all()


def test_a_repeated_query_sees_every_change():
    bits = random_bits(2)
    memory, query = teach(new_memory(), bits[:1]), pack(bits[1:])
    saved = memory.to_arrays()
    with pytest.raises(ValueError, match="read-only"):
        memory.search(query).values[:] = 99
    assert (memory.search(query).values == 0).all()
    assert (teach(memory, bits[1:], first=1).search(query).values == 1).all()
    memory.forget([0])
    assert (memory.search(query).rows == 0).all()
    memory.restore(saved)
    assert (memory.search(query).values == 0).all()


def test_queries_that_take_turns_keep_their_own_answers():
    bits = random_bits(3)
    memory, turns = teach(new_memory(), bits), [0, 1, 0, 1, 2, 0, 2, 2, 1]
    assert [memory.search(pack(bits[[turn]])).values[0, 0] for turn in turns] == turns


@either_layout
def test_answers_depend_on_neither_batch_nor_threads(shared, set_threads):
    memory = teach(new_memory(shared=shared), random_bits(2000, density=0.02))
    queries = pack(random_bits(600, 1, density=0.02))
    set_threads(1)
    expected = memory.search(queries), memory.search_by_label(queries, 3)
    set_threads(3)
    np.testing.assert_equal((memory.search(queries), memory.search_by_label(queries, 3)), expected)
    for sample in (0, 255, 256, 599):
        assert np.array_equal(memory.search(queries[sample : sample + 1]).rows[0], expected[0].rows[sample])


def search_a_large_memory(_=None):
    return teach(new_memory(), random_bits(2000)).search(pack(random_bits(300, 1))).rows


@pytest.mark.skipif(sys.platform != "linux", reason="fork is safe only on Linux")
@pytest.mark.filterwarnings("ignore:.*use of fork.*:DeprecationWarning")
def test_search_works_from_several_threads_and_after_a_fork(set_threads):
    set_threads(2)
    expected = search_a_large_memory()
    with ThreadPoolExecutor(3) as pool:
        np.testing.assert_equal(list(pool.map(search_a_large_memory, range(3))), [expected] * 3)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert np.array_equal(pool.apply_async(search_a_large_memory).get(60), expected)


@pytest.mark.parametrize("tied", [[0, 1], [0, 1, 2], [3, 63, 64, 65, 199], list(range(200))])
def test_tied_rows_win_equally_often(tied):
    bits, queries = np.zeros((200, NEURONS, SYNAPSES), bool), random_bits(4000)
    bits[tied, :, 0] = queries[..., 0] = True
    wins = np.bincount(teach(new_memory(), bits).search(pack(queries)).rows.ravel(), minlength=200)
    fair = wins.sum() / len(tied)
    assert wins[tied].sum() == wins.sum()
    assert np.abs(wins[tied] - fair).max() < 4.5 * fair**0.5


def test_the_draw_varies_with_neuron_and_seed():
    blank = np.zeros((2, 4000, SYNAPSES), bool)
    one, other = (teach(new_memory(4000, seed=seed), blank).search(pack(blank[:1])).rows for seed in (0, 1))
    assert 0.45 < one.mean() < 0.55
    assert 0.45 < (one == other).mean() < 0.55


def test_millions_of_rows_all_take_part_in_the_draw():
    memory, blank = new_memory(64, shared=True), pack(np.zeros((1, 64, SYNAPSES), bool))
    memory.store(blank.repeat(2**16, axis=0), 0, 0)
    rows = memory.search(blank).rows
    assert memory.row_count == 2**22
    assert set(rows.ravel() >> 20) == {0, 1, 2, 3}


@either_layout
@pytest.mark.parametrize("chosen", [None, np.arange(NEURONS) % 2 == 1])
def test_forgetting_equals_never_having_seen(shared, chosen):
    bits, queries = random_bits(90, density=0.02), pack(random_bits(5, 1, density=0.02))
    forgetful, innocent = new_memory(shared=shared), new_memory(shared=shared)
    for example in range(90):
        for memory in [forgetful] if example % 4 == 0 else [forgetful, innocent]:
            teach(memory, bits[example : example + 1], example, chosen if example % 3 else None)
    forgetful.forget(range(0, 90, 4))
    np.testing.assert_equal(forgetful.to_arrays(), innocent.to_arrays())
    np.testing.assert_equal(forgetful.search(queries), innocent.search(queries))


@either_layout
@either_policy
@pytest.mark.parametrize("capacity", [None, 7, 30])
def test_a_batch_equals_single_samples_saved_and_restored_between(shared, overwrite, capacity):
    options = {"shared": shared, "capacity": capacity, "overwrite": overwrite}
    bits, stepwise = random_bits(40, density=0.01), new_memory(**options)
    for example in range(40):
        saved, stepwise = (
            teach(stepwise, bits[example : example + 1], example).to_arrays(),
            new_memory(**options),
        )
        stepwise.restore(saved)
    at_once = teach(new_memory(**options), bits)
    assert_same_rows(at_once, stepwise)
    assert at_once.overwritten == stepwise.overwritten
    assert capacity is None or at_once.row_count <= capacity


def test_the_saved_format_is_the_same_on_every_cpu():
    bits = random_bits(4)
    words = np.packbits(np.pad(bits, [(0, 0), (0, 0), (0, 16)]), axis=-1, bitorder="little").view("<u4")
    examples = np.arange(4)[:, None]
    expected = {"counts": [4] * NEURONS, "words": words, "examples": examples, "overflows": [0]}
    saved = teach(new_memory(), bits).to_arrays()
    np.testing.assert_equal(saved, expected | {"values": examples.repeat(NEURONS, axis=1)})


def test_a_full_memory_overwrites_the_nearest_row_one_time_in_twenty():
    bits = random_bits(20, neurons=8000)
    memory = teach(new_memory(8000, capacity=20), bits)
    assert not memory.overwritten
    teach(memory, bits[4:5], first=20)
    shares = (memory.to_arrays()["values"] == 20).mean(axis=1)
    assert memory.overwritten
    assert shares == pytest.approx(0.95 / 20 + 0.05 * (np.arange(20) == 4), abs=0.012)


@either_layout
def test_an_equal_pattern_takes_the_new_value(shared):
    bits = random_bits(3)
    memory = teach(new_memory(shared=shared, overwrite=Overwrite.EQUAL_OR_RANDOM), bits[[0, 1, 2, 1]])
    assert list(memory.search(pack(bits)).values[:, 5]) == [0, 3, 2]
    assert memory.row_count == (3 * NEURONS if shared else 3)
    assert not memory.overwritten


def test_a_shared_table_merges_equal_patterns_within_a_sample():
    memory = new_memory(shared=True, overwrite=Overwrite.EQUAL_OR_RANDOM)
    memory.store(pack(random_bits(1, density=0)), [np.arange(NEURONS)], [0])
    assert list(memory.table(0)[1]) == [NEURONS - 1]


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("counts", lambda counts: counts + 1),
        ("counts", lambda counts: counts + 100),
        ("counts", lambda counts: np.r_[-counts[:1], counts[1:]]),
        ("counts", lambda counts: counts[1:]),
        ("words", lambda words: words[..., 1:]),
        ("words", lambda words: ~words),
        ("values", lambda values: values.astype(np.float32)),
        ("examples", lambda examples: examples[1:]),
        ("examples", None),
        ("overflows", lambda overflows: overflows - 1),
    ],
)
def test_damaged_arrays_are_refused_and_change_nothing(name, damage):
    memory = teach(new_memory(capacity=50), random_bits(5))
    before, damaged = memory.to_arrays(), memory.to_arrays()
    array = damaged.pop(name)
    with pytest.raises(ValueError):
        memory.restore(damaged | ({name: damage(array)} if damage else {}))
    np.testing.assert_equal(memory.to_arrays(), before)


def test_patterns_of_another_shape_are_refused():
    with pytest.raises(ValueError, match="19 neurons"):
        new_memory().search(pack(random_bits(1, neurons=40)))


def test_limits_are_refused(monkeypatch):
    with pytest.raises(PymaeError, match="4,096 synapses"):
        HammingMemory(1, 4097, np.uint8, seed=0)
    with pytest.raises(PymaeError, match="1,073,741,824 rows"):
        new_memory(capacity=2**30 + 1)
    monkeypatch.setattr(memory_module, "MAX_ROWS", 4)
    with pytest.raises(PymaeError, match="more than 4 rows"):
        teach(new_memory(), random_bits(5))


def test_bookkeeping_and_spare_room_stay_small():
    memory, pattern = HammingMemory(784, 256, np.uint8, seed=0), pack(np.zeros((1, 784, 256), bool))
    for example in range(300):
        memory.store(pattern, 0, example)
        assert memory.nbytes <= 1.25 * 784 * (example + 1) * (256 // 8 + 1)


GROW_A_FULL_MEMORY = """
import re, numpy as np
from pathlib import Path
from pymae.engine.memory import HammingMemory
from pymae.kernels.patterns import pack

def peak():
    return 1024 * int(re.search(r"VmHWM:\\s+(\\d+)", Path("/proc/self/status").read_text())[1])

memory, pattern = HammingMemory(1024, 1024, np.uint8, seed=0), pack(np.ones((1, 1024, 1024), bool))
before = peak()
for example in range(800):
    memory.store(pattern, 0, example)
print((peak() - before) / memory.nbytes)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak from /proc")
def test_growing_does_not_need_twice_the_memory():
    assert float(subprocess.check_output([sys.executable, "-c", GROW_A_FULL_MEMORY])) < 1.5


def test_an_interrupt_while_a_memory_grows_loses_nothing(monkeypatch):
    """Ctrl-C strikes at each line of the move in turn."""
    monkeypatch.setattr(memory_tables, "_BYTES_MOVED_AT_ONCE", 1)
    bits, tracing = random_bits(5), sys.gettrace()
    for strike in itertools.count():
        memory, lines = teach(new_memory(), bits), itertools.count()

        def trace(frame, event, _, lines=lines, strike=strike):
            if event == "line" and next(lines) == strike:
                raise KeyboardInterrupt
            return trace if frame.f_code is memory_tables._Move.finish.__code__ else None

        sys.settrace(trace)
        try:
            memory.expect(100, NEURONS)
            break
        except KeyboardInterrupt:
            assert_same_rows(memory, teach(new_memory(), bits))
        finally:
            sys.settrace(tracing)
    assert strike > 20
