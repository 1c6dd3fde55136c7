import gzip
import shutil

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image

import pymae
from pymae import PymaeError, write_image
from pymae.library.datasets import read_dataset

IMAGES = np.random.default_rng(1).integers(0, 256, (3, 6, 8), np.uint8)
CLASSIFIER = """
const DATA = "train"; const TEST = "test";
input page[8][6] with greyscale outputs produced by dataset_input(DATA) controlled by no_action();
neuronlayer vote[4][4] of minchinton neurons with greyscale outputs;
output verdict[4][4] handled by majority_vote();
outputconnect vote to verdict; associate vote with vote;
connect page to vote with 32 random inputs per neuron;
"""


def idx(array):
    return (
        bytes([0, 0, 8, array.ndim]) + np.array(array.shape, ">u4").tobytes() + array.astype("u1").tobytes()
    )


def write_folder(folder, images):
    for name, image in images.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_image(folder / name, image)


@pytest.fixture
def classifier(network, tmp_path):
    write_folder(tmp_path / "train", {"ant/1.png": IMAGES[0], "bee/1.png": IMAGES[1], "cow/1.png": IMAGES[2]})
    doubled = IMAGES.repeat(2, axis=1).repeat(2, axis=2)
    write_folder(tmp_path / "test", {"bee/1.png": doubled[1], "cow/1.png": IMAGES[2], "cow/2.png": IMAGES[0]})
    return network(CLASSIFIER)


def test_a_folder_with_strays_accents_and_mixed_sizes(tmp_path):
    strays = dict.fromkeys(["logo.png", "b/._x.png", "b/.cache/x.png", "__MACOSX/x.png"], IMAGES[2])
    write_folder(tmp_path, {"e\u0301te\u0301/ü.PNG": IMAGES[0], "b/deep/1.pgm": IMAGES[1][:2], **strays})
    (tmp_path / "b" / "notes.txt").write_text("not an image")
    (tmp_path / "b" / "circle").symlink_to(tmp_path)
    with pytest.warns(pymae.Notice, match=r"left out: 2, such as .*notes\.txt"):
        dataset = read_dataset(tmp_path)
    assert dataset.labels.tolist() == ["b", "été"]
    assert dataset.samples[0].name == "1.pgm"
    assert_array_equal(dataset.image(0), IMAGES[1][:2])
    assert_array_equal(dataset.image(1), IMAGES[0])


def test_loose_images_have_no_labels_and_a_damaged_one_is_named(tmp_path):
    (tmp_path / "torn.png").write_bytes(b"\x89PNG")
    dataset = read_dataset(tmp_path)
    assert dataset.labels is None
    with pytest.raises(PymaeError, match=r"torn\.png.*damaged"):
        dataset.image(0)


@pytest.mark.parametrize("suffixes", [("", ""), (".gz", ".gz"), (".gz", ""), ("", ".gz")])
def test_idx_finds_its_labels(tmp_path, suffixes):
    names = f"a-images-idx3-ubyte{suffixes[0]}", f"a-labels-idx1-ubyte{suffixes[1]}"
    for name, data in zip(names, (idx(IMAGES), idx(np.array([5, 0, 5]))), strict=True):
        (tmp_path / name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
    dataset = read_dataset(tmp_path / names[0])
    assert_array_equal(dataset.samples, IMAGES)
    assert dataset.labels.tolist() == [5, 0, 5]


def test_npz_and_a_named_labels_file(tmp_path):
    np.savez(tmp_path / "d.npz", x=IMAGES[..., None], y=["a", "b", "c"])
    (tmp_path / "other").write_bytes(idx(np.array([1, 2, 3])))
    assert read_dataset(tmp_path / "d.npz").labels.tolist() == ["a", "b", "c"]
    assert read_dataset(tmp_path / "d.npz", tmp_path / "other").labels.tolist() == [1, 2, 3]


@pytest.mark.parametrize(
    ("name", "contents", "message"),
    [
        ("short", idx(IMAGES)[:-1], "cut short"),
        ("short.gz", gzip.compress(idx(IMAGES))[:-20], "cut short"),
        ("empty", b"", "not an IDX file"),
        ("table.csv", b"1,2,3\n", "a data set is a folder"),
        ("vast", bytes([0, 0, 8, 3]) + b"\xff" * 12, "more than the limit"),
        ("labels", idx(np.arange(3)), "samples, height, width"),
        ("text.npz", b"words", "not an npz"),
        ("keys.npz", {"pictures": IMAGES}, "it holds pictures"),
        ("count.npz", {"images": IMAGES, "labels": [1]}, "as many labels"),
        ("halves.npz", {"images": IMAGES, "labels": [1, 2, 0.5]}, "whole numbers or names"),
        ("objects.npz", {"images": np.array([None])}, "plain arrays"),
        ("absent", None, "No such file"),
    ],
)
def test_a_bad_file_is_named(tmp_path, name, contents, message):
    if isinstance(contents, dict):
        np.savez(tmp_path / name, **contents)
    elif contents is not None:
        (tmp_path / name).write_bytes(contents)
    with pytest.raises(PymaeError, match=f"{name}: .*{message}"):
        read_dataset(tmp_path / name)


def test_a_classifier_keeps_class_numbers_between_data_sets(classifier, capsys):
    classifier.execute("""
        int k;
        for (k = 0; k < sample_count(page); k = k + 1) {
            load_sample(page, k); draw verdict based on page move; train network;
        }
        int count = open_dataset(page, TEST);
        keep_score(1);
        for (k = 0; k < count; k = k + 1) { load_sample(page, k); forward_in_order(); }
        print_statistics(); print("", class_name(answer())); print("", confidence());""")
    assert capsys.readouterr().out.splitlines() == ["2 of 3 correct: 66.67%", "ant", "1.000000"]


def test_moving_off_the_edge_turns_the_page(classifier):
    for x, shown in [(8, 1), (-1, 0), (-1, 2), (99, 0)]:
        classifier.execute(f"move page to {x}, 0;")
        assert_array_equal(classifier["page"], IMAGES[shown])


def test_a_path_counts_from_where_it_is_spelt(classifier, network, tmp_path, monkeypatch):
    write_folder(tmp_path / "scripts" / "digits", {"7/a.png": IMAGES[0]})
    (tmp_path / "scripts" / "s.cdl").write_text('open_dataset(page, "digits"); paint_label(vote);')
    classifier.run(tmp_path / "scripts" / "s.cdl")
    assert (classifier["vote"] == 7).all()
    monkeypatch.chdir(tmp_path / "scripts")
    assert_array_equal(network(CLASSIFIER, constants={"DATA": "digits"})["page"], IMAGES[0])


def test_a_saved_network_opens_without_its_data(classifier, tmp_path):
    classifier.execute("load_sample(page, 2);")
    classifier.save(tmp_path / "n.pymae")
    resumed = pymae.load(tmp_path / "n.pymae")
    resumed.execute("move page to -1, 0;")
    assert_array_equal(resumed["page"], IMAGES[1])
    shutil.rmtree(tmp_path / "train")
    assert_array_equal(pymae.load(tmp_path / "n.pymae")["page"], IMAGES[2])


def test_an_image_input_is_a_window(network, tmp_path):
    write_image(tmp_path / "view.png", IMAGES[0])
    net = network('input eye[2][2] with greyscale outputs produced by image_input("view.png");')
    net.execute("move eye to 4, 1;")
    assert_array_equal(net["eye"], IMAGES[0][-2:, 3:5])


def test_a_sample_past_the_end(classifier):
    with pytest.raises(PymaeError, match="no sample 3; they run from 0 to 2"):
        classifier.execute("load_sample(page, 3);")


@pytest.mark.parametrize("name", ["ink.gif", "ink.webp"])
def test_black_ink_on_nothing_stays_visible(tmp_path, name):
    drawing = Image.new("RGBA", (16, 16), (0, 0, 0, 0))
    drawing.paste((0, 0, 0, 255), (0, 0, 8, 16))
    drawing.save(tmp_path / name, lossless=True)
    assert read_dataset(tmp_path / name).image(0)[0, [0, 15], 0].tolist() == [0, 128]
