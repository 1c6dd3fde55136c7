"""The dumps here are written field by field from the documented layout."""

import struct
from dataclasses import dataclass, field

import numpy as np
import pytest

import pymae

NADL = """
    neuronlayer plain[2][2] with b&w outputs;
    input page[4][3] with greyscale outputs;
    neuronlayer n[3][2] of minchinton neurons with greyscale outputs;
    connect page to n with 70 random inputs per neuron;
    associate n with n;
"""
PAGE, PLAIN, N = range(3)
PAGES = np.random.default_rng(0).integers(0, 256, (4, 3, 4))


@dataclass
class Neuron:
    layer: int
    number: int
    cell: int | float = 0
    synapses: list = field(default_factory=list)
    rows: list = field(default_factory=list)
    has_table: bool = False

    def record(self, word_size):
        size = -(-len(self.synapses) // (8 * word_size)) * word_size
        parts = [fields(self.layer, self.number, 0, self.cell, len(self.synapses))]
        parts += [fields(*synapse, 1.0) for synapse in self.synapses]
        parts.append(fields(len(self.rows)))
        for bits, value in self.rows:
            pattern = sum(int(bit) << at for at, bit in enumerate(bits))
            parts += [fields(1), pattern.to_bytes(size, "little"), fields(0, value, 0)]
        return b"".join([*parts, fields(self.has_table), b"\7" * 256 * size * self.has_table])


def fields(*numbers):
    return b"".join(struct.pack("<f" if isinstance(number, float) else "<i", number) for number in numbers)


def trained_neurons(synapses=70):
    """Neuron k has learnt the first pages, up to k + 1 of them, with the values 10 k + page."""
    neurons = [Neuron(PLAIN, number, cell) for number, cell in enumerate([0xFFFFFF, 0, 0, 0])]
    for number in range(6):
        sources = np.random.default_rng(number).integers(0, 12, synapses)
        wiring = [(-1, 0, 0), *((PAGE, source, 0) for source in sources[1:])]
        seen = PAGES[:, ::-1].reshape(4, 12)[:, sources] * (np.arange(synapses) > 0)
        rows = [(v < np.roll(v, -1), 10 * number + page) for page, v in enumerate(seen[: number + 1])]
        neurons.append(Neuron(N, number, number, wiring, rows, has_table=number == 4))
    return neurons


@pytest.fixture
def dump(tmp_path):
    def write(neurons, word_size=8):
        path = tmp_path / "old.mem"
        path.write_bytes(b"".join(neuron.record(word_size) for neuron in neurons))
        return path

    return write


def assert_trained(net):
    answers = net.forward_batch({"page": PAGES})["n"]
    assert answers[0].tolist() == [[30, 40, 50], [0, 10, 20]]
    assert answers[3, 0].tolist() == [33, 43, 53]
    assert not net.populations["n"].last_answer.distances[:, 0].any()


@pytest.mark.parametrize("word_size", [8, 1])
@pytest.mark.parametrize("synapses", [70, 64, 33, 20])
def test_a_dump_gives_wiring_cells_and_memory_that_can_be_saved(
    network_of, dump, tmp_path, word_size, synapses
):
    net = network_of(NADL.replace("70", str(synapses)))
    net.load_mae_memory(dump(trained_neurons(synapses), word_size))
    assert net["plain"].tolist() == [[0, 0], [255, 0]]
    assert net["n"].tolist() == [[3, 4, 5], [0, 1, 2]]
    assert_trained(net)
    net.save(tmp_path / "new.pymae")
    assert_trained(pymae.load(tmp_path / "new.pymae"))


def test_later_training_can_be_forgotten_without_touching_the_dump(network_of, dump):
    net = network_of(NADL)
    net.load_mae_memory(dump(trained_neurons()))
    examples = net.train_batch({"page": 255 - PAGES, "n": [99] * 4})
    assert (net.forward_batch({"page": 255 - PAGES})["n"] == 99).all()
    net.forget(examples)
    assert_trained(net)


def test_cdl_reloads_a_dump_after_destroy(network_of, dump):
    net = network_of(NADL)
    net.execute(f'destroy network; reload from "{dump(trained_neurons()).as_posix()}";')
    assert_trained(net)


def test_reloading_one_layer_leaves_the_others(network_of, dump):
    net = network_of(NADL)
    net.reload(dump(trained_neurons()), ["n"])
    assert not net["plain"].any()
    assert_trained(net)


def test_float_keys_and_values(network_of, dump):
    net = network_of("""input page[2][1] with greyscale_float outputs;
        neuronlayer n[1][1] with greyscale_float outputs;
        connect page to n with 2 random inputs per neuron; associate n with n;""")
    rows = [([1, 0], 1.5), ([0, 1], -2.5), ([0, 0], 0.125)]
    net.load_mae_memory(dump([Neuron(1, 0, 0.75, [(0, 1, 0.5), (0, 0, -0.5)], rows)]))
    assert net["n"].item() == 0.75
    answers = net.forward_batch({"page": [[[-0.6, 0.51]], [[-0.4, 0.4]], [[-0.5, 0.5]]]})["n"]
    assert answers.ravel().tolist() == [1.5, -2.5, 0.125]


def test_a_layer_whose_bits_mae_formed_otherwise_gets_advice(network_of, dump):
    net = network_of(NADL.replace("of minchinton neurons with greyscale", "with b&w"))
    with pytest.warns(pymae.Notice, match="declare it `b&w sensitive`"):
        net.load_mae_memory(dump(trained_neurons()))


def test_a_shared_gaussian_may_lack_the_synapses_that_mae_dropped(network_of, dump):
    shared = "per neuron and gaussian distribution with radius 1, same interconnection pattern"
    net = network_of(NADL.replace("per neuron", shared))
    net.load_mae_memory(dump(trained_neurons()[:-1] + trained_neurons(60)[-1:]))
    assert_trained(net)


def assert_refused(net, path, message):
    populations, cells = dict(net.populations), [net[name] for name in net.layers]
    with pytest.raises(pymae.PymaeError, match=f"{path.name}: .*{message}"):
        net.reload(path)
    assert net.populations == populations
    assert all(np.array_equal(net[name], old) for name, old in zip(net.layers, cells, strict=True))
    assert not any(population.memory.row_count for population in populations.values())


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("70", "71", "70 inputs there and 71 here"),
        ("n[3][2]", "n[2][2]", "more neurons than the architecture"),
        ("n[3][2]", "n[4][2]", "ends too soon"),
        ("plain[2][2]", "plain[3][2]", "neuron 4 of 'plain' is not at byte 112"),
        ("page[4][3]", "page[3][3]", "or to larger ones"),
        ("connect page", "connect plain", "connected to other layers"),
        ("connect page", "# connect page", "has synapses there and none here"),
        ("neurons with greyscale outputs", "neurons with greyscale outputs size 3", "4 rows there"),
        ("neurons with greyscale outputs", "neurons with greyscale outputs using shared memory", "shared"),
        ("minchinton", "wisard", "has wisard neurons"),
    ],
)
def test_a_dump_of_another_architecture_changes_nothing(network_of, dump, old, new, message):
    assert_refused(network_of(NADL.replace(old, new)), dump(trained_neurons()), message)


@pytest.mark.parametrize("word_size", [8, 1])
def test_a_truncated_dump_changes_nothing(network_of, dump, word_size):
    net, path = network_of(NADL), dump(trained_neurons(), word_size)
    whole = path.read_bytes()
    for size in [*range(0, len(whole), 211), len(whole) - 1]:
        path.write_bytes(whole[:size])
        assert_refused(net, path, "")
    assert_refused(net, path, "ends too soon")


def test_damage_anywhere_is_loaded_or_refused_but_never_a_traceback(network_of, dump):
    net, path = network_of(NADL.replace("70", "3")), dump(trained_neurons(3))
    whole, refused = path.read_bytes(), 0
    for at in range(0, 700, 4):
        for number in (-2, 2**31 - 1):
            path.write_bytes(whole[:at] + fields(number) + whole[at + 4 :])
            try:
                net.load_mae_memory(path)
            except pymae.PymaeError:
                refused += 1
    assert refused > 100


def test_the_text_dump_is_refused_with_the_reason(network_of, tmp_path):
    path = tmp_path / "old.txt"
    path.write_text("2\n0\n1\n1\n" + "0\n" * 128 + "7\n")
    assert_refused(network_of(NADL), path, "text dump, which holds no wiring")


def test_a_missing_file_is_named(network_of, tmp_path):
    with pytest.raises(pymae.PymaeError, match=r"gone\.mem: cannot read it"):
        network_of(NADL).load_mae_memory(tmp_path / "gone.mem")
