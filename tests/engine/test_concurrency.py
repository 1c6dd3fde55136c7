import multiprocessing
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import pymae
from pymae.kernels import threads

# The filter works in the layers' own cells, so two threads that did not take turns would mix their samples.
NADL = """
input page[16][16] with greyscale outputs;
neuronlayer negative[16][16] with greyscale outputs;
filter page with invert() producing negative;
neuronlayer vote[8][8] of minchinton neurons with greyscale outputs;
connect negative to vote with 80 random inputs per neuron;
associate vote with vote;
"""
PAGES = np.random.default_rng(0).integers(0, 256, (200, 16, 16), np.uint8)
HALVES = np.arange(100), np.arange(100, 200)


@pytest.fixture(autouse=True)
def eager_threads(monkeypatch):
    """Even small work is shared out, and Python switches threads as often as it can."""
    monkeypatch.setattr(threads, "_threads", 3)
    monkeypatch.setattr(threads, "_STEPS_PER_PIECE", 1000)
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    yield
    sys.setswitchinterval(interval)


@pytest.fixture
def net(network_of):
    network = network_of(NADL)
    network.train_batch({"page": PAGES, "vote": np.arange(200)})
    return network


def recalls_in_a_batch(network, numbers):
    return (network.forward_batch({"page": PAGES[numbers]})["vote"] == numbers[:, None, None]).all()


def recalls_one_by_one(network, numbers):
    def recalls(number):
        with network.lock:
            network["page"] = PAGES[number]
            network.forward()
            return (network["vote"] == number).all()

    return all(map(recalls, numbers))


@pytest.mark.parametrize("recalls", [recalls_in_a_batch, recalls_one_by_one])
@pytest.mark.parametrize("share", [True, False])
def test_two_threads_recall_at_once(net, tmp_path, recalls, share):
    net.save(tmp_path / "net.pymae")
    other = net if share else pymae.load(tmp_path / "net.pymae")
    with ThreadPoolExecutor(2) as pool:
        assert all(pool.map(recalls, [net, other] * 4, HALVES * 4))


def test_one_thread_recalls_while_another_trains(net):
    with ThreadPoolExecutor(1) as pool:
        training = [pool.submit(net.train_batch, {"page": 255 - PAGES, "vote": [0] * 200}) for _ in range(5)]
        assert all(recalls_in_a_batch(net, HALVES[0]) for _ in range(5))
    assert [future.result().start for future in training] == [200, 400, 600, 800, 1000]


def exit_code(method, target, *arguments):
    worker = multiprocessing.get_context(method).Process(target=target, args=arguments)
    worker.start()
    worker.join(120)
    worker.kill()
    return worker.exitcode


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks safely")
@pytest.mark.filterwarnings("ignore:.*multi-threaded")
def test_a_forked_worker_recalls_though_its_parent_has_threads_and_one_is_using_the_network(net):
    assert recalls_in_a_batch(net, HALVES[0])
    meeting = threading.Barrier(2)

    def hold():
        with net.lock:
            meeting.wait()
            meeting.wait()

    threading.Thread(target=hold).start()
    meeting.wait()
    code = exit_code("fork", lambda: sys.exit(0 if recalls_in_a_batch(net, HALVES[1]) else 1))
    meeting.wait()
    assert code == 0


def test_a_spawned_worker_recalls_from_a_saved_network(net, tmp_path):
    net.save(tmp_path / "net.pymae")
    code = (
        "import pymae; assert (pymae.load(path).forward_batch({'page': pages})['vote'].T == range(200)).all()"
    )
    assert exit_code("spawn", exec, code, {"path": tmp_path / "net.pymae", "pages": PAGES}) == 0
