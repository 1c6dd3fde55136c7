"""Neurons against recordings of MAE, whose arrays have the bottom row first."""

from dataclasses import replace

import numpy as np
import pytest

import pymae
from pymae.engine.population import Population


@pytest.fixture
def recordings(shared_data):
    return shared_data / "mae-recordings"


def architecture(kind, synapses):
    return f"""neuronlayer img[16][16] with greyscale outputs;
        neuronlayer net[6][6] of {kind} neurons greyscale sensitive with greyscale outputs;
        connect img to net with {synapses} random inputs per neuron;
        associate net with net;"""


def flipped(per_neuron):
    return per_neuron.reshape(6, 6, *per_neuron.shape[1:])[::-1].reshape(per_neuron.shape)


def wired_as(recording, name, network_of):
    net = network_of(architecture(name.partition("_")[0], recording["source"].shape[1]))
    drawn = net.populations["net"].wiring
    y, x = np.divmod(flipped(recording["source"]).astype(np.int32), 16)
    keys = None if drawn.keys is None else flipped(recording["sensitivity"]).astype(np.float32)
    net.populations["net"] = Population(replace(drawn, offsets=1 + (15 - y) * 16 + x, keys=keys), "net", 0)
    return net


def assert_recalls_as(recording, net):
    answers = net.forward_batch({"img": recording["test_images"][:, ::-1]})["net"]
    distances = net.populations["net"].last_answer.distances
    is_unique = recording["num_nearest"] == 1
    assert is_unique.mean() > 0.5
    assert np.array_equal(distances[:, ::-1].reshape(-1, 36), recording["distance"])
    assert np.array_equal(answers[:, ::-1].reshape(-1, 36)[is_unique], recording["output"][is_unique])


@pytest.mark.parametrize("name", ["minchinton_uniform", "minchinton_gaussian", "default_grey"])
def test_training_and_recall_match(network_of, recordings, name):
    recording = np.load(recordings / f"{name}.npz")
    net = wired_as(recording, name, network_of)
    net.train_batch({"img": recording["train_images"][:, ::-1], "net": recording["train_values"]})
    bits, values, _ = zip(*map(net.populations["net"].memory.table, range(36)), strict=True)
    assert np.array_equal(bits, flipped(recording["stored_bits"]))
    assert np.array_equal(values, flipped(recording["stored_values"]))
    assert_recalls_as(recording, net)


def test_recall_matches_given_the_examples_that_survived_overwriting(network_of, recordings):
    recording = np.load(recordings / "minchinton_overflow.npz")
    net = wired_as(recording, "minchinton", network_of)
    for image, value in zip(recording["train_images"], recording["train_values"], strict=True):
        net["img"], net["net"] = image[::-1], value
        net.learn(chosen=(flipped(recording["stored_values"]) == value).any(axis=1))
    assert_recalls_as(recording, net)


def test_gaussian_centres_match(network_of, recordings):
    nadl = architecture("minchinton", 64).replace(
        "neuron;", "neuron and gaussian distribution with radius 2;"
    )
    wiring = network_of(nadl).populations["net"].wiring
    centres = [(15 - y) * 16 + x for _, x, y in (wiring.synapses_of(neuron)[0] for neuron in range(36))]
    assert centres == flipped(np.load(recordings / "minchinton_gaussian.npz")["source"])[:, 0].tolist()


def test_the_binary_dump_recalls_as_mae_did(network_of, recordings, tmp_path):
    net = network_of(architecture("minchinton", 80))
    net.load_mae_memory(recordings / "minchinton_uniform.unload.bin")
    net.save(tmp_path / "moved.pymae")
    for each in (net, pymae.load(tmp_path / "moved.pymae")):
        assert_recalls_as(np.load(recordings / "minchinton_uniform.npz"), each)


def test_the_text_dump_is_refused(network_of, recordings):
    with pytest.raises(pymae.PymaeError, match="holds no wiring"):
        network_of(architecture("minchinton", 80)).reload(recordings / "minchinton_uniform.unload.txt")
