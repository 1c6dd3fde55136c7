"""The search for NVIDIA cards, in numba's simulator. With a card, its own tests also run there."""

import os
import subprocess
import sys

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
    assert done.returncode == 0 and "5 passed" in done.stdout, done.stdout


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


@on_card
@pytest.mark.parametrize(("shared", "examples"), [(False, 140), (True, 9)])
def test_a_card_gives_the_answers_of_the_cpu(uploads, shared, examples):
    """With ties, tables of uneven lengths, an empty one, and more rows and samples than one block takes."""
    neurons, random = 18, np.random.default_rng(0)
    distinct = random.random((6, neurons, 200)) < 0.5
    memory = HammingMemory(neurons, 200, np.int32, seed=3, shared=shared)
    for example in range(examples):
        chosen = np.r_[False, random.random(neurons - 2) < 0.95, True]
        memory.store(pack(distinct[[example % 6]]), random.integers(-1, 4, neurons), example, chosen)
    queries = pack(distinct[np.arange(9) % 6] ^ (random.random((9, neurons, 200)) < 0.2))
    answers = {}
    for memory.device in ("cpu", "cuda"):
        match, by_label = memory.search_by_label(queries[:2], 3)
        answers[memory.device] = *memory.search(queries), *match, by_label
    assert all(map(np.array_equal, answers["cpu"], answers["cuda"]))
    assert len(uploads) == 1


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
def test_the_kernel_compiles_to_ptx():
    pytest.importorskip("numba_cuda", reason="needs pymae[cuda]")
    from pymae.kernels.cuda.search import search_kernel

    stored = "uint32[:, :, :, ::1], uint32[:, :, :, ::1], int32[::1], uint32[::1]"
    asked = "uint32[:, :, :, ::1], uint32[:, ::1], int32[:, ::1], int64, int64"
    signature = f"void({stored}, {asked}, uint64[:, ::1], int32[:, :, ::1])"
    ptx, _ = cuda.compile_ptx(search_kernel(4, 4).py_func, signature, cc=(9, 0), abi="numba")
    assert "popc.b32" in ptx and ".local" not in ptx
