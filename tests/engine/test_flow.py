import numpy as np
import pytest

import pymae
from pymae.kernels.threads import get_threads

TWO_STAGES = """
input page[8][6] with greyscale outputs;
neuronlayer vote[3][2] of minchinton neurons with greyscale outputs, show;
neuronlayer doubled[8][6] with greyscale outputs;
neuronlayer mean[8][6] with greyscale outputs;
neuronlayer last[3][2] with greyscale outputs;
filter vote, vote with te_filter() producing last;
filter mean, page with te_filter() producing doubled;
filter page, page with te_filter() producing mean;
connect doubled to vote with 40 random inputs per neuron;
associate vote with vote;
"""
RANDOM = np.random.default_rng(0)
IMAGES, LABELS = RANDOM.integers(0, 256, (300, 6, 8), np.uint8), RANDOM.integers(0, 1000, 300)


@pytest.fixture
def load(tmp_path):
    def load_text(text=TWO_STAGES, **options):
        (tmp_path / "net.nadl").write_text(text)
        return pymae.load(tmp_path / "net.nadl", **options)

    return load_text


def test_one_call_goes_through_filters_declared_in_any_order(load):
    network = load()
    for image, label in zip(IMAGES[:5], LABELS, strict=False):
        network["page"], network["vote"] = image, label
        network.train()
    network["page"] = IMAGES[2]
    network.forward()
    assert (network["last"] == LABELS[2]).all()


def test_batches_equal_samples_one_by_one(load):
    batched, single = load(), load()
    assert batched.train_batch({"page": IMAGES[:270], "vote": LABELS[:270]}) == range(270)
    for image, label in zip(IMAGES[:270], LABELS, strict=False):
        single["page"], single["vote_out"] = image, label
        single.train()
    answers = batched.forward_batch({"page": IMAGES})
    assert (answers["vote"][:270] == LABELS[:270, None, None]).all()
    for index in range(265, 300):
        single["page"] = IMAGES[index]
        single.forward()
        assert np.array_equal(single["last"], answers["last"][index])
    assert np.array_equal(batched["page"], IMAGES[-1])


def test_a_hidden_layer_taught_by_another_feeds_the_next_while_training(load):
    text = """
    input page[8][6] with greyscale outputs;
    input code[8][6] with greyscale outputs;
    neuronlayer vote[2][2] of minchinton neurons with greyscale outputs;
    neuronlayer hidden[8][6] of minchinton neurons with greyscale outputs;
    connect hidden to vote with 64 random inputs per neuron;
    connect page to hidden with 64 random inputs per neuron;
    associate code with hidden;
    associate vote with vote;
    """
    network = load(text)
    network.train_batch({"page": IMAGES[:9], "code": IMAGES[100:109], "vote": LABELS[:9]})
    answers = network.forward_batch({"page": IMAGES[:9]})
    assert np.array_equal(answers["hidden"], IMAGES[100:109])
    assert (answers["vote"] == LABELS[:9, None, None]).all()


def test_forgetting_gives_the_answers_of_a_network_that_never_learnt(load):
    forgetful, innocent = load(), load()
    forgetful.train_batch({"page": IMAGES[:60], "vote": LABELS[:60]})
    forgetful.forget(range(0, 60, 2))
    innocent.train_batch({"page": IMAGES[1:60:2], "vote": LABELS[1:60:2]})
    answers = [network.forward_batch({"page": IMAGES})["vote"] for network in (forgetful, innocent)]
    assert np.array_equal(*answers)


def test_colours_come_back_as_given_and_become_grey_by_their_mean(load):
    network = load("input rgb[2][1] with color outputs; input grey[2][1] with greyscale outputs;")
    network["rgb"] = network["grey"] = [[[10, 20, 31], [255, 0, 0]]]
    assert network["rgb"].tolist() == [[[10, 20, 31], [255, 0, 0]]]
    assert network["grey"].tolist() == [[20, 85]]
    assert network.layer("rgb").cells[0, 1] == 255


def test_a_value_read_is_a_copy(load):
    network = load()
    before = network["page"]
    network["page"] = 9
    assert not before.any()


@pytest.mark.parametrize(
    ("samples", "message"),
    [
        ({"pages": IMAGES}, "did you mean 'page'"),
        ({"page": IMAGES[:, :5], "vote": LABELS}, r"shape \(6, 8\), not \(5, 8\)"),
        ({"page": IMAGES, "vote": LABELS[:7]}, "'page' has 300, 'vote' has 7"),
        ({"page": IMAGES / 255, "vote": LABELS}, "scale them to 0..255"),
        ({"page": IMAGES * np.nan, "vote": LABELS}, "NaN"),
        ({"page": IMAGES, "vote": LABELS.astype(str)}, "holds numbers"),
        ({"page": IMAGES, "vote": LABELS * 2**32}, "too large"),
        ({"page": IMAGES}, "no answers to learn; add 'vote'"),
    ],
)
def test_bad_samples_are_refused_before_anything_is_learnt(load, samples, message):
    network = load()
    with pytest.raises(pymae.PymaeError, match=message):
        network.train_batch(samples)
    assert not network.is_trained


def test_a_batched_filter_takes_one_call_and_also_serves_single_steps(load, tmp_path):
    (tmp_path / "plugin.py").write_text(
        "import pymae\n"
        "@pymae.filter(batched=True)\n"
        "def mirror(pages, context):\n"
        "    context.network.state['samples'] = len(pages)\n"
        "    return pages[:, :, ::-1]\n"
    )
    net = load(
        "input page[8][6] with greyscale outputs; neuronlayer seen[8][6] with greyscale outputs;"
        "filter page with mirror() producing seen;",
        plugins=[tmp_path / "plugin.py"],
    )
    assert np.array_equal(net.forward_batch({"page": IMAGES})["seen"], IMAGES[:, :, ::-1])
    assert net.state["samples"] == len(IMAGES)
    net["page"] = IMAGES[0]
    net.run_filters()
    assert np.array_equal(net["seen"], IMAGES[0, :, ::-1])


def test_a_whole_answer_agrees_with_forward_and_names_its_examples(load):
    net, labels, queries = load(), LABELS % 5, np.tile(IMAGES[200:], (11, 1, 1))
    net.train_batch({"page": IMAGES[:200], "vote": labels[:200]})
    net.forget(range(20))
    answer = net.answer_batch({"page": queries}, 5)["vote"]
    assert np.array_equal(answer.cells, net.forward_batch({"page": queries})["vote"])
    assert np.array_equal(labels[answer.examples], answer.cells)
    assert np.array_equal(answer.by_label.min(axis=-1), answer.distances)


def test_held_out_distances_are_those_of_a_memory_without_the_examples(load):
    net, held = load(), [3, 70, 299]
    net.train_batch({"page": IMAGES, "vote": LABELS % 5})
    distances = net.populations["vote"].memory.held_out_distances(held, 5)
    net.forget(held)
    assert np.array_equal(
        distances.ravel(), net.answer_batch({"page": IMAGES[held]}, 5)["vote"].by_label.ravel()
    )


def test_a_batch_gets_its_room_at_once_and_one_too_large_is_refused_whole(network_of, monkeypatch):
    net = network_of(
        "input a[8][8] with greyscale outputs;"
        "neuronlayer n[4][4] of minchinton neurons with greyscale outputs;"
        "connect a to n with 32 random inputs per neuron; associate n with n;"
    )
    samples = {"a": np.zeros(2100, np.uint8), "n": np.arange(2100)}
    net.train_batch(samples)
    memory = net.populations["n"].memory
    assert memory.nbytes == 2100 * (16 * 8 + 4) + 16 * 4
    monkeypatch.setattr("pymae.graph.limits._machine_memory", lambda: 2 * memory.nbytes)
    with pytest.raises(pymae.PymaeError, match="the memory needs"):
        net.train_batch(samples)
    assert memory.row_count == net.example_count == 2100


@pytest.mark.filterwarnings("ignore::pymae.errors.Notice")
@pytest.mark.parametrize(("threads", "size"), [(1, ""), (3, ""), (2, "size 290")])
def test_a_batch_stored_in_pieces_equals_samples_one_by_one(load, threads, size):
    nadl = f"""
    input page[8][6] with greyscale outputs;
    neuronlayer vote[25][20] of minchinton neurons with greyscale outputs {size};
    connect page to vote with 250 random inputs per neuron;
    associate vote with vote;
    """
    batched, single, before = load(nadl), load(nadl), get_threads()
    pymae.set_threads(threads)
    try:
        for part in (slice(3), slice(3, None)):
            batched.train_batch({"page": IMAGES[part], "vote": LABELS[part]})
    finally:
        pymae.set_threads(before)
    for single["page"], single["vote"] in zip(IMAGES, LABELS, strict=True):
        single.train()
    np.testing.assert_equal(*(each.populations["vote"].memory.to_arrays() for each in (batched, single)))


@pytest.mark.parametrize("kind", ["", "of minchinton neurons"])
@pytest.mark.parametrize(("dtype", "scale"), [(np.uint8, 1), (np.uint16, 1), (np.uint16, 200)])
def test_neurons_read_narrow_greys_as_they_do_wide_ones(load, kind, dtype, scale):
    nadl = f"""
    input page[7][5] with greyscale outputs;
    input lesson[3][2] with greyscale outputs;
    neuronlayer vote[3][2] {kind} with greyscale outputs;
    connect page to vote with 40 random inputs per neuron;
    associate lesson with vote;
    """
    images = IMAGES[:20, :5, :7].astype(dtype) * scale
    narrow, wide = load(nadl), load(nadl)
    for network, given in ((narrow, images), (wide, images.astype(np.int32))):
        for image in given[:10]:
            network["page"], network["lesson"] = image, image[:2, :3]
            network.train()
        network["page"] = given[-1]
        network.forward()
    assert narrow.layer("page").narrow_cells.dtype == dtype
    np.testing.assert_equal(*(each.populations["vote"].memory.to_arrays() for each in (narrow, wide)))
    np.testing.assert_array_equal(narrow["vote"], wide["vote"], strict=True)
