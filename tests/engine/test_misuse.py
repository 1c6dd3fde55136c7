"""Slips that would otherwise give a wrong answer in silence, or a traceback."""

import numpy as np
import pytest

import pymae
from pymae import Notice, PymaeError

PAGE = "input page[4][2] with greyscale outputs;"
VOTE = "neuronlayer vote[4][4] with greyscale outputs; associate vote with vote;"
LEARNER = PAGE + VOTE + "connect page to vote with 8 random inputs per neuron;"


@pytest.mark.parametrize(
    ("misuse", "cause"),
    [
        (lambda net: net.train_batch(np.zeros((3, 2, 4))), "a batch is a dictionary"),
        (lambda net: net.forward_batch({"page": np.zeros((2, 4))}), "first axis of samples"),
        (lambda net: net.forget(0.9), "whole numbers"),
        (lambda net: net.forget("a"), "whole numbers"),
        (lambda net: net.forget(1), "1 have been learnt"),
        (lambda net: net.execute("print(round(exp(80)));"), "past the limit"),
    ],
)
def test_a_wrong_call_names_its_cause(network_of, misuse, cause):
    net = network_of(LEARNER)
    net.train()
    with pytest.raises(PymaeError, match=cause):
        misuse(net)
    assert net.is_trained


@pytest.mark.parametrize(
    ("nadl", "cause"),
    [("const NEURON_MEMORY_SIZE = 4;", "write `set`"), (r'const DATA = "C:\new\data";', "not an escape")],
)
def test_a_wrong_constant_is_refused(network_of, nadl, cause):
    with pytest.raises(PymaeError, match=cause):
        network_of(nadl)


def test_strings_take_cs_escapes(network_of):
    assert network_of(r'const TEXT = "\101\x42\\\"\n";').graph.constants["TEXT"] == 'AB\\"\n'


@pytest.mark.parametrize(("name", "cause"), [("cut.pymae", "damaged"), ("train.cdl", "this is a script")])
def test_an_empty_file_of_another_kind_is_no_architecture(tmp_path, name, cause):
    (tmp_path / name).touch()
    with pytest.raises(PymaeError, match=cause):
        pymae.load(tmp_path / name)


def test_a_network_lists_its_layers_and_takes_one_output_by_name(network_of):
    net = network_of(LEARNER)
    assert "page" in net
    assert "pgae" not in net
    assert list(net.forward_batch({"page": np.zeros((1, 2, 4))}, outputs="vote")) == ["vote"]


def test_training_with_no_connection_gives_a_notice(network_of):
    with pytest.warns(Notice, match="no layer can learn"):
        network_of(PAGE + VOTE).execute("train network;")


def test_reloading_another_shape_is_not_called_damage(network_of, tmp_path):
    network_of(LEARNER).save(tmp_path / "square.pymae")
    with pytest.raises(PymaeError, match=r"does not fit.*another size"):
        network_of(LEARNER.replace("[4][4]", "[2][8]")).reload(tmp_path / "square.pymae")


def test_numbers_that_no_int_holds_saturate(network_of):
    net = network_of(
        "input page[3][1] with greyscale_float outputs; neuronlayer loud[3][1] with greyscale outputs;"
        "filter page with gain(1000000000) producing loud;"
    )
    net.layer("page").paint([[50, -50, np.nan]])
    net.forward()
    assert net["loud"].tolist() == [[2**31 - 1, -(2**31), 0]]


def test_a_move_does_not_slide_off_a_generated_sample(network_of, tmp_path):
    (tmp_path / "app.py").write_text(
        "import pymae\n@pymae.generator\ndef sample(): return [[1, 2]]\n@pymae.draw\ndef draw(): return 7"
    )
    (tmp_path / "old.cml").write_text("move page to 3, 0; draw vote based on no_such_input move;")
    nadl = "input page[2][1] with greyscale outputs produced by sample();" + VOTE
    net = network_of(nadl, plugins=[tmp_path / "app.py"])
    with pytest.warns(Notice, match="no_such_input"):
        net.run(tmp_path / "old.cml")
    assert net["page"].tolist() == [[1, 2]]
    assert (net["vote"] == 7).all()


def test_a_pfm_keeps_floats_and_scripts_know_pi(network_of, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    net = network_of("neuronlayer depth[2][1] with greyscale_float outputs;")
    net.execute('fill(depth, -pi); save depth to "d.pfm"; fill(depth, 0); load depth from "d.pfm";')
    assert (net["depth"] == np.float32(-np.pi)).all()
