import json
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest

import pymae

FORMATS = Path(__file__).with_name("formats")
SHARED_PART = "const SIDE = 5; int count = 3; input page[SIDE][4] with color outputs;"
NETWORK = """include "part.nadl";
neuronlayer vote[3][3] with greyscale outputs size 12, show;
connect page to vote with 6 random inputs per neuron;
associate vote with vote;
"""
STEPS = "for (int k = 0; k < 8; k = k + 1) { rand page; rand vote; train network; done = done + 1; }"
QUERIES = np.random.default_rng(0).integers(0, 256, (20, 4, 6, 3), np.uint8)

pytestmark = pytest.mark.filterwarnings("ignore:.*is full at its stated")


@pytest.fixture
def saved(tmp_path):
    """A network saved in mid-training, whose sources are then deleted."""
    (tmp_path / "sources").mkdir()
    (tmp_path / "sources" / "part.nadl").write_text(SHARED_PART)
    (tmp_path / "sources" / "net.nadl").write_text(NETWORK)
    network = pymae.load(tmp_path / "sources" / "net.nadl", seed=7, constants={"SIDE": 6})
    network.execute("int done; int tally[3]; tally[1] = 5; move page to 2, 1;" + STEPS)
    network.variables["count"].value = 11
    network.state["labels"] = ["cat", "=1+1"]
    network.state["turned"] = np.arange(6).reshape(2, 3).T
    network.save(tmp_path / "net.pymae")
    shutil.rmtree(tmp_path / "sources")
    return network, tmp_path / "net.pymae"


def test_a_run_continued_in_another_process_equals_an_unbroken_one(saved):
    network, path = saved
    program = f"import pymae; n = pymae.load({str(path)!r}); n.execute({STEPS!r}); n.save({str(path)!r})"
    subprocess.run([sys.executable, "-W", "ignore", "-c", program], check=True)
    network.execute(STEPS)
    resumed = pymae.load(path)
    assert resumed.script.state()["done"] == 16
    answers = [found.forward_batch({"page": QUERIES})["vote"] for found in (network, resumed)]
    assert np.array_equal(*answers)


def test_everything_comes_back(saved):
    network, path = saved
    opened = pymae.load(path)
    assert all(np.array_equal(opened[name], network[name]) for name in network.layers)
    assert opened.input("page").gaze == network.input("page").gaze
    assert (opened.seed, opened.example_count, opened.variables["count"].value) == (7, 8, 11)
    assert opened.script.state()["tally"].tolist() == [0, 5, 0]
    assert opened.state["labels"] == ["cat", "=1+1"]
    assert opened.state["turned"].tolist() == [[0, 3], [1, 4], [2, 5]]


def test_a_file_of_format_1_opens_and_answers_as_it_did():
    network = pymae.load(FORMATS / "network-1.pymae")
    assert network.state["labels"] == ["cat", "=1+1"]
    assert np.array_equal(
        network.forward_batch({"page": QUERIES})["vote"], np.load(FORMATS / "answers-1.npy")
    )


def test_a_model_finds_its_script_after_the_project_moves_and_holds_no_whole_path(command, tmp_path):
    (tmp_path / "old").mkdir()
    (tmp_path / "old" / "net.nadl").write_text('include "arch4.nadl"; const SCRIPT = "hello.cdl";')
    (tmp_path / "old" / "hello.cdl").write_text('print("hello");')
    pymae.load(tmp_path / "old" / "net.nadl").save(tmp_path / "old" / "net.pymae")
    (tmp_path / "old").rename(tmp_path / "new")
    assert command("run", "new/net.pymae").stdout == "hello\n"
    with zipfile.ZipFile("new/net.pymae") as archive:
        assert b'"/' not in archive.read("pymae.json")


def test_a_saved_network_keeps_its_seed_and_constants(saved):
    with pytest.raises(pymae.PymaeError, match="keeps its seed and constants"):
        pymae.load(saved[1], constants={"SIDE": 9})


def test_a_damaged_file_is_named_or_opens_whole(saved):
    network, path = saved
    data, random = path.read_bytes(), np.random.default_rng(0)
    expected = network.forward_batch({"page": QUERIES})["vote"]
    flipped = [
        data[:at] + bytes([data[at] ^ 0x41]) + data[at + 1 :] for at in random.integers(len(data), size=150)
    ]
    for damaged in (data[:4], data[: len(data) // 2], data[:-1], *flipped):
        path.write_bytes(damaged)
        try:
            assert np.array_equal(pymae.load(path).forward_batch({"page": QUERIES})["vote"], expected)
        except pymae.PymaeError as error:
            assert str(path) in str(error)


def test_a_newer_format_asks_for_an_upgrade(tmp_path):
    with zipfile.ZipFile(tmp_path / "new.pymae", "w") as archive:
        archive.writestr("pymae.json", json.dumps({"format": 99}))
    with pytest.raises(pymae.PymaeError, match="format 99, from a newer pymae"):
        pymae.load(tmp_path / "new.pymae")


def test_a_saved_network_names_the_plug_in_that_it_needs_and_loads_none(tmp_path):
    (tmp_path / "mine.py").write_text("import pymae\n@pymae.filter\ndef invert(a): return 255 - a")
    (tmp_path / "net.nadl").write_text(
        "input a[2][2] with greyscale outputs; neuronlayer b[2][2] with greyscale outputs;"
        "filter a with invert() producing b;"
    )
    pymae.load(tmp_path / "net.nadl", plugins=[tmp_path / "mine.py"]).save(tmp_path / "net.pymae")
    with pytest.raises(pymae.PymaeError, match="needs a plug-in that defines the filter 'invert'"):
        pymae.load(tmp_path / "net.pymae")
    assert (pymae.load(tmp_path / "net.pymae", plugins=[tmp_path / "mine.py"])["b"] == 255).all()
