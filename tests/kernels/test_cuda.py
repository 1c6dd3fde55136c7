"""The search for NVIDIA cards, in numba's simulator. With a card, its own tests also run there."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec

import numpy as np
import pytest
from numba import cuda

import pymae
from pymae.engine.memory import HammingMemory
from pymae.kernels.patterns import pack

HAS_CARD = cuda.is_available()
on_card = pytest.mark.skipif(not HAS_CARD, reason="runs in the simulator, from the first test of this file")
without_card = pytest.mark.skipif(HAS_CARD, reason="there is a card")

NADL = """
input page[6][5] with greyscale outputs;
neuronlayer vote[3][1] of minchinton neurons with greyscale outputs;
connect page to vote with 80 random inputs per neuron;
associate vote with vote;
"""
CDL = """
for (int i = 0; i < 5; i = i + 1) { rand page; fill(vote, i); train network; }
for (int j = 0; j < 3; j = j + 1) { rand page; forward network; print(layer_mean(vote)); }
"""


@without_card
def test_the_tests_for_a_card_pass_in_the_simulator():
    command = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", __file__]
    environment = os.environ | {"NUMBA_ENABLE_CUDASIM": "1"}
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.returncode == 0 and "12 passed" in done.stdout, done.stdout


@pytest.fixture
def architecture(tmp_path):
    (tmp_path / "net.nadl").write_text(NADL)
    (tmp_path / "net.cdl").write_text(CDL)
    yield tmp_path / "net.nadl"
    pymae.set_device("cpu")


@pytest.fixture
def uploads(monkeypatch):
    """The tables that have been copied to the card."""
    from pymae.kernels.cuda.search import CardTables

    copied, copy = [], CardTables.__init__
    monkeypatch.setattr(CardTables, "__init__", lambda *given: copied.append(copy(*given)))
    return copied


def taught(neurons, synapses, examples, samples, *, dtype=np.int32, shared=False):
    """A memory with ties, tables of uneven lengths and an empty one, and read-only queries near its rows."""
    random = np.random.default_rng(0)
    distinct = random.random((6, neurons, synapses)) < 0.5
    memory = HammingMemory(neurons, synapses, dtype, seed=3, shared=shared)
    for example in range(examples):
        chosen = np.r_[False, random.random(neurons - 2) < 0.95, True]
        values = random.uniform(0 if dtype is np.uint8 else -1.5, 4, neurons)
        memory.store(pack(distinct[[example % 6]]), values, example, chosen)
    queries = pack(distinct[np.arange(samples) % 6] ^ (random.random((samples, neurons, synapses)) < 0.2))
    queries.setflags(write=False)
    return memory, queries


def assert_same_on_card(memory, answers):
    memory.device = "cpu"
    expected = answers()
    memory.device = "cuda"
    for found, wanted in zip(answers(), expected, strict=True):
        np.testing.assert_array_equal(found, wanted, strict=True)


def by_label(memory, queries):
    match, distances = memory.search_by_label(queries, 3)
    return *match, distances


@on_card
@pytest.mark.parametrize(
    ("neurons", "synapses", "examples", "samples", "options"),
    [
        pytest.param(3, 200, 140, 9, {}, id="more rows than a share"),
        pytest.param(18, 256, 8, 9, {"dtype": np.float32}, id="more neurons than a group"),
        pytest.param(18, 200, 2, 7, {"shared": True}, id="shared"),
        pytest.param(3, 20, 8, 131, {"dtype": np.uint8}, id="no tail, and more samples than a block"),
        pytest.param(3, 4096, 8, 2, {}, id="the most synapses"),
    ],
)
def test_a_card_gives_the_answers_of_the_cpu(uploads, neurons, synapses, examples, samples, options):
    memory, queries = taught(neurons, synapses, examples, samples, **options)
    assert_same_on_card(memory, lambda: (*memory.search(queries), *by_label(memory, queries)))
    assert len(uploads) == 1


@on_card
def test_a_batch_of_any_size_is_searched_in_pieces(monkeypatch):
    monkeypatch.setattr("pymae.kernels.cuda.search._MOST_SAMPLES_AT_ONCE", 2)
    memory, queries = taught(3, 200, 8, 5)
    assert_same_on_card(memory, lambda: (*by_label(memory, queries), *by_label(memory, queries[:0])))


@on_card
def test_labels_stay_on_the_card_until_others_are_given(monkeypatch):
    memory = HammingMemory(3, 200, np.float32, seed=0)
    patterns = pack(np.random.default_rng(0).random((6, 3, 200)) < 0.5)
    memory.store(patterns, np.arange(6)[:, None] % 3, np.arange(6))
    sent, send = [], cuda.to_device
    monkeypatch.setattr(cuda, "to_device", lambda array: sent.append(array.dtype) or send(array))
    assert_same_on_card(memory, lambda: (*by_label(memory, patterns), *by_label(memory, patterns[:1])))
    assert sent.count(np.float32) == 1
    assert_same_on_card(memory, lambda: (memory.held_out_distances([1, 2], 3), *by_label(memory, patterns)))


@on_card
def test_two_threads_may_search_at_once():
    memory, queries = taught(3, 200, 8, 8)
    with ThreadPoolExecutor(2) as pool:
        pieces = np.split(queries, 4)
        assert_same_on_card(memory, lambda: [match.rows for match in pool.map(memory.search, pieces)])


@on_card
def test_a_full_card_is_reported_and_nothing_is_lost(monkeypatch):
    from numba.cuda.cudadrv.driver import CudaAPIError

    def refuse(_array):
        raise CudaAPIError(2, "CUDA_ERROR_OUT_OF_MEMORY")

    memory, queries = taught(3, 200, 8, 2)
    memory.device = "cuda"
    with monkeypatch.context() as patch:
        patch.setattr(cuda, "to_device", refuse)
        with pytest.raises(pymae.PymaeError, match=r"could not hold a memory of .* bytes.*OUT_OF_MEMORY"):
            memory.search(queries)
    assert_same_on_card(memory, lambda: memory.search(queries))


@on_card
def test_the_copy_on_the_card_is_renewed_when_the_memory_changes(architecture, uploads, tmp_path):
    net = pymae.load(architecture, device="cuda")
    pages = np.random.default_rng(0).integers(0, 256, (3, 5, 6))

    def recalled():
        return net.forward_batch({"page": pages})["vote"][:, 0, 0].tolist()

    net.train_batch({"page": pages[:1], "vote": [7]})
    assert recalled() == recalled() == [7, 7, 7]
    net.train_batch({"page": pages[1:], "vote": [8, 9]})
    assert recalled() == [7, 8, 9]
    net.save(tmp_path / "net.pymae")
    net.forget([0, 1])
    assert recalled() == [9, 9, 9]
    net.reload(tmp_path / "net.pymae")
    assert recalled() == [7, 8, 9]
    assert len(uploads) == 4


@on_card
def test_a_command_prints_the_same_on_a_card(command, architecture, uploads):
    on_cpu = command("run", architecture, "net.cdl")
    assert on_cpu.exit_code == 0 and not uploads
    assert command("run", architecture, "net.cdl", "--device", "cuda").stdout == on_cpu.stdout
    assert len(uploads) == 1


@without_card
def test_asking_for_a_card_where_there_is_none_says_what_is_needed(command, architecture):
    with pytest.raises(pymae.PymaeError, match=r"NVIDIA card.*\.\[cuda\]"):
        pymae.load(architecture, device="cuda")
    result = command("run", architecture, "net.cdl", "--device", "cuda")
    assert result.exit_code == 1 and result.stderr.startswith("no CUDA card")


def test_an_unknown_device_is_refused():
    with pytest.raises(pymae.PymaeError, match="'cpu' or 'cuda', not 'gpu'"):
        pymae.set_device("gpu")


@without_card
@pytest.mark.skipif(not find_spec("numba_cuda"), reason="needs pymae[cuda]")
@pytest.mark.parametrize("card", [(7, 5), (9, 0)])
@pytest.mark.parametrize(
    ("variant", "label"),
    [
        ((4, 4, 16, 8, False), "int32"),
        ((1, 0, 16, 8, True), "uint8"),
        ((6, 2, 1, 5, True), "float32"),
        ((64, 64, 8, 1, True), "int32"),
    ],
)
def test_the_kernel_compiles_and_keeps_its_arrays_in_registers(card, variant, label):
    from pymae.kernels.cuda.scan import scan_kernel

    stored = "uint32[::1], uint32[::1], int32[::1], uint32[::1], int64, int64"
    asked = "int64, uint32[::1], uint32[::1], uint64[::1]"
    signature = f"void({stored}, {asked}, {label}[::1], int64, int64, int32[::1])"
    ptx, _ = cuda.compile_ptx(scan_kernel(*variant).py_func, signature, cc=card, abi="numba")
    assert "popc.b32" in ptx and "popc.b64" not in ptx and ".local" not in ptx
