"""An edit that should not matter changes nothing, and networks keep to themselves."""

import numpy as np
import pytest

import pymae

PAGE = "const SIDE = 4; int seen = 0; input page[8][8] with greyscale outputs;"
VOTE = """neuronlayer vote[SIDE][SIDE] with greyscale outputs; associate vote with vote;
    connect page to vote with 12 random inputs per neuron;"""
OTHER = """neuronlayer other[3][3] with b&w outputs; associate other with other;
    connect page to other with 5 random inputs per neuron;"""


@pytest.fixture
def load(tmp_path):
    def load(text, **options):
        (tmp_path / "net.nadl").write_text(text)
        return pymae.load(tmp_path / "net.nadl", **options)

    return load


def answers(network):
    """Twelve bits tell twenty examples apart poorly, so these answers hold many ties."""
    pages = np.random.default_rng(0).integers(0, 256, (40, 8, 8))
    network.train_batch({"page": pages[:20], "vote": np.arange(20)})
    return network.forward_batch({"page": pages[20:]})["vote"]


@pytest.mark.parametrize(
    "edited",
    [
        PAGE + OTHER + VOTE,
        PAGE + VOTE + OTHER,
        VOTE + PAGE,
        PAGE + VOTE + "output o[4][4]; outputconnect vote to o;",
    ],
    ids=["layer before", "layer after", "reordered", "output"],
)
def test_an_unrelated_edit_changes_no_synapse_and_no_answer(load, edited):
    before, after = load(PAGE + VOTE), load(edited)
    assert np.array_equal(before.populations["vote"].wiring.offsets, after.populations["vote"].wiring.offsets)
    assert np.array_equal(answers(before), answers(after))


def test_another_seed_gives_other_answers(load):
    assert not np.array_equal(answers(load(PAGE + VOTE)), answers(load(PAGE + VOTE, seed=1)))


def test_two_networks_from_one_source_share_nothing(load):
    small, usual = load(PAGE + VOTE, constants={"SIDE": 2}), load(PAGE + VOTE)
    answers(small)
    small.variables["seen"].value = 1
    small.execute("int mine;")
    assert (small["vote"].shape, usual["vote"].shape) == ((2, 2), (4, 4))
    assert not usual.is_trained and not usual["page"].any()
    assert usual.variables["seen"].value == small.graph.variables["seen"] == 0
    assert usual.script.state() == {}
