import numpy as np
import pytest

import pymae
from pymae.library.neurons import KINDS

NAMES = [kind.name for kind in KINDS]
KEYED = {kind.name for kind in KINDS if kind.bits == "keyed"}
ignoring_overwrites = pytest.mark.filterwarnings("ignore:.*(is full|approximately)")


def architecture(kind, *, source="greyscale", sensitive="", output="greyscale", memory="", inputs=48):
    return f"""input page[8][6] with {source} outputs;
        neuronlayer n[3][2] of {kind} neurons {sensitive and sensitive + " sensitive"}
            with {output} outputs {memory};
        connect page to n with {inputs} random inputs per neuron;
        associate n with n;"""


def one_neuron(kind, inputs, memory=""):
    """Its synapses are the cells of a row, in order."""
    return f"""input page[{inputs}][1] with {"b&w" if kind in KEYED else "greyscale"} outputs;
        neuronlayer n[1][1] of {kind} neurons with greyscale outputs {memory};
        fullconnect page to n; associate n with n;"""


def images(count, seed=0, cell_type="greyscale"):
    random = np.random.default_rng(seed)
    if cell_type == "greyscale_float":
        return (random.integers(-120, 120, (count, 6, 8)) / 100).astype(np.float32)
    return random.integers(0, 256, (count, 6, 8, 3) if cell_type == "color" else (count, 6, 8))


def teach(net, pages, values):
    return net.train_batch({"page": pages, "n": values})


def recall(net, pages):
    return net.forward_batch({"page": pages})["n"]


def rows(*texts):
    return np.array([[[int(digit) for digit in text]] for text in texts])


def stored(net, neuron=0):
    return net.populations["n"].memory.table(neuron)


def expected_bits(kind, sensitivity, seen, keys):
    if kind == "default":
        if sensitivity == "greyscale_float":
            return seen > keys
        mask = {"greyscale": 0xE0, "b&w": 0x80}.get(sensitivity, 0x808080)
        return (seen.astype(int) ^ keys.astype(int)) & mask == 0
    if sensitivity == "color_selective":
        seen = sum((seen.astype(int) >> at & 255) * (keys.astype(int) >> at & 255) for at in (0, 8, 16))
    return seen < (np.roll(seen, -1) if kind == "minchinton" else seen[0])


@pytest.mark.parametrize("kind", ["default", "minchinton", "minchinton_center_surround"])
@pytest.mark.parametrize("source", ["greyscale", "b&w", "color", "greyscale_float"])
@pytest.mark.parametrize("sensitive", ["", "greyscale", "b&w", "color", "color_selective", "greyscale_float"])
def test_bits_follow_the_rule_of_the_kind_and_sensitivity(network_of, kind, source, sensitive):
    net = network_of(architecture(kind, source=source, sensitive=sensitive, output="b&w", inputs=70))
    net["page"] = images(1, cell_type=source)[0]
    net.train()
    wiring, cells = net.populations["n"].wiring, net.layer("page").cells
    for neuron in range(6):
        seen = np.array([cells[y, x] for _, x, y in wiring.synapses_of(neuron)])
        keys = None if wiring.keys is None else wiring.keys[neuron]
        assert np.array_equal(stored(net, neuron)[0][0], expected_bits(kind, sensitive or source, seen, keys))


@pytest.mark.parametrize("kind", ["default", "minchinton"])
def test_ragged_neurons_with_mixed_sources_and_null_synapses(network_of, kind):
    net = network_of(f"""
        input page[8][6] with greyscale outputs;
        input wave[8][6] with greyscale_float outputs;
        neuronlayer n[3][2] of {kind} neurons with greyscale outputs;
        connect page to n with 30 random inputs per neuron and linear distribution with size 9 squared;
        connect wave to n, within [0][0] and [0][1] with 20 random inputs per neuron;
        associate n with n;""")
    net["page"], net["wave"] = images(1)[0], images(1, cell_type="greyscale_float")[0]
    net.train()
    wiring = net.populations["n"].wiring
    for neuron, count in enumerate(wiring.counts):
        seen = np.array([net[at[0]][at[2], at[1]] if at else 0 for at in wiring.synapses_of(neuron)])
        if kind == "minchinton":
            wanted = expected_bits(kind, "greyscale", seen, None)
        else:
            keys = wiring.keys[neuron, :count]
            wanted = np.r_[expected_bits(kind, "greyscale", seen[:30], keys[:30]), seen[30:] > keys[30:]]
        assert stored(net, neuron)[0][0].tolist() == [*wanted, *[False] * (50 - count)]


@ignoring_overwrites
@pytest.mark.parametrize("kind", NAMES)
@pytest.mark.parametrize("memory", ["", "using shared memory"])
def test_every_kind_learns_forgets_and_survives_saving(network_of, tmp_path, kind, memory):
    net = network_of(architecture(kind, memory=memory))
    pages, others = images(6), images(20, seed=1)
    examples = teach(net, pages[:5], np.arange(5))
    assert (recall(net, pages[:5]) == np.arange(5)[:, None, None]).all()
    net.save(tmp_path / "net.pymae")
    reopened = pymae.load(tmp_path / "net.pymae")
    for each in (net, reopened):
        teach(each, pages[5:], [5])
    answers = recall(net, others)
    assert np.array_equal(recall(reopened, others), answers)
    assert np.array_equal(recall(net, others[::-1])[::-1], answers)
    net.forget(examples[3])
    assert (recall(net, pages[3:4]) != 3).all()
    assert (recall(net, pages[4:5]) == 4).all()
    net.clear_memory()
    assert len(stored(net)[0]) == 0


@ignoring_overwrites
@pytest.mark.parametrize("kind", ["default", "minchinton", "rnd_mem_type", "label", "logiredu"])
@pytest.mark.parametrize(
    ("output", "values"),
    [
        ("greyscale", [-7, 2**30]),
        ("b&w", [0, 255]),
        ("greyscale_float", [0.25, -1e9]),
        ("color", [[1, 2, 3], [255, 0, 9]]),
    ],
)
def test_every_output_type_comes_back_exactly(network_of, kind, output, values):
    net = network_of(architecture(kind, output=output))
    teach(net, images(2), values)
    assert recall(net, images(2))[:, 1, 2].tolist() == values


@pytest.mark.parametrize("kind", ["minchinton", "minchinton_kcorrelate"])
def test_a_shared_table_answers_for_every_neuron(network_of, kind):
    net = network_of(f"""input page[6][1] with greyscale outputs;
        neuronlayer n[2][1] of {kind} neurons with greyscale outputs using shared memory;
        fullconnect page, within [0][0] and [2][0] to n, within [0][0] and [0][0];
        fullconnect page, within [3][0] and [5][0] to n, within [1][0] and [1][0];
        associate n with n;""")
    teach(net, rows("123321"), [[[7, 8]]])
    assert recall(net, rows("321123")).tolist() == [[[8, 7]]]


@pytest.mark.parametrize("kind", ["minchinton", "label", "minchinton_kcorrelate"])
def test_ties_are_fair_among_rows_and_follow_the_seed(network_of, kind):
    def answers(seed):
        net = network_of(architecture(kind), seed=seed)
        teach(net, images(1).repeat(4, axis=0), [1, 2, 2, 3])
        return recall(net, images(400, seed=1))

    assert np.bincount(answers(0).ravel()) / 2400 == pytest.approx([0, 0.25, 0.5, 0.25], abs=0.04)
    assert np.array_equal(answers(0), answers(0))
    assert not np.array_equal(answers(0), answers(1))


@pytest.mark.parametrize("kind", ["minchinton", "label", "logiredu", "mem_overwrite"])
@pytest.mark.parametrize("memory", ["size 6", "using shared memory size 6"])
def test_a_stated_size_overwrites_with_one_notice(network_of, kind, memory):
    net = network_of(architecture(kind, memory=memory))
    with pytest.warns(pymae.Notice, match="full at its stated 6 rows") as notices:
        for value, page in enumerate(images(20)):
            teach(net, [page], [value])
    assert len(notices) == 1
    assert len(stored(net)[1]) == 6
    assert 19 in stored(net)[1]


@pytest.mark.parametrize(("kind", "answer"), [("logiredu", 0), ("wisard", -1)])
def test_some_kinds_have_a_fixed_answer_when_empty(network_of, kind, answer):
    assert (recall(network_of(architecture(kind)), images(2)) == answer).all()


@pytest.mark.parametrize("kind", ["default", "label"])
def test_neurons_left_untrained_answer_at_random(network_of, kind):
    net = network_of(architecture(kind))
    net["n"] = 5
    net.learn(chosen=np.arange(6) < 2)
    answers = recall(net, images(1)).ravel()
    assert answers[:2].tolist() == [5, 5]
    assert len({5, *answers[2:]}) == 5
    assert (net.populations["n"].last_answer.distances.ravel()[2:] == -1).all()


def test_zrizro_neurons_are_silent_only_when_every_cell_is_zero(network_of):
    net = network_of(architecture("rnd_mem_zrizro"))
    teach(net, np.zeros((1, 6, 8), int), [9])
    assert recall(net, np.arange(2).repeat(48).reshape(2, 6, 8))[:, 0, 0].tolist() == [0, 9]


def test_rnd_mem_type_starts_full(network_of):
    net = network_of(architecture("rnd_mem_type", memory="size 50"))
    bits, values, _ = stored(net, 5)
    assert bits.mean() == pytest.approx(0.5, abs=0.05)
    assert len(set(values)) == 50
    with pytest.warns(pymae.Notice, match="is full"):
        teach(net, images(1), [1])
    assert (stored(net, 5)[1] != values).sum() == 1


def test_mem_overwrite_replaces_the_value_of_a_known_pattern(network_of):
    net = network_of(one_neuron("mem_overwrite", 3))
    teach(net, rows("101", "011", "101"), [1, 2, 3])
    assert stored(net)[1].tolist() == [3, 2]


def test_label_neurons_count_the_positions_whose_low_bytes_differ(network_of):
    net = network_of(one_neuron("label", 3))
    teach(net, [[[0, 0, 255]], [[1, 1, 0]]], [1, 2])
    assert recall(net, [[[256, 0, 0]], [[7, 1, 7]]]).ravel().tolist() == [1, 2]
    assert net.populations["n"].last_answer.distances.ravel().tolist() == [1, 2]


def test_logiredu_stops_caring_about_bits_that_do_not_matter(network_of):
    net = network_of(one_neuron("logiredu", 4))
    teach(net, rows("0000", "0000", "1000", "1111", "0001"), [1, 1, 1, 1, 2])
    patterns, values, _ = stored(net)
    assert patterns.tolist() == [[-1, 0, 0, 0], [1, 1, 1, 1], [0, 0, 0, 1]]
    assert values.tolist() == [1, 1, 2]
    assert recall(net, rows("1000")).item() == 1
    assert net.populations["n"].last_answer.distances.item() == 0


def test_logiredu_drops_rows_beside_one_that_it_widens(network_of):
    net = network_of(one_neuron("logiredu", 3))
    teach(net, rows("000", "110", "100"), [1, 1, 1])
    assert stored(net)[0].tolist() in ([[-1, 0, 0]], [[1, -1, 0]])


def test_prune_keeps_only_the_synapses_that_tell_rows_apart(network_of, tmp_path):
    net = network_of(one_neuron("correlate", 5))
    net.execute("prune network;")
    teach(net, rows("00000", "11110"), [1, 2])
    assert recall(net, rows("11100")).item() == 2
    net.execute("prune n;")
    net.save(tmp_path / "net.pymae")
    for each in (net, pymae.load(tmp_path / "net.pymae")):
        assert recall(each, rows("11100", "00011")).ravel().tolist() == [1, 2]


def test_correlate_finds_fewer_synapses_than_prune(network_of):
    net = network_of(one_neuron("correlate", 3))
    pages, values = rows("000", "110", "101", "011"), [0, 1, 1, 0]
    teach(net, pages, values)
    net.execute("prune n;")
    assert net.populations["n"].memory.weights.tolist() == [[False, True, True]]
    net.execute("correlate network;")
    assert net.populations["n"].memory.weights.tolist() == [[True, False, False]]
    assert recall(net, pages).ravel().tolist() == values


def test_fitting_weights_where_there_are_none_gives_a_notice(network_of):
    with pytest.warns(pymae.Notice, match="nothing to fit"):
        network_of(architecture("minchinton")).execute("correlate network;")


@pytest.mark.parametrize("shared", ["", "using shared memory"])
def test_wisard_agrees_with_direct_addressed_tables(network_of, shared):
    net = network_of(architecture("wisard", memory=f"{shared} size 16", inputs=13))
    offsets = net.populations["n"].wiring.offsets - 1
    pages, labels, queries = images(12), [62, *range(5), *range(6)], images(50, seed=1)

    def addresses(page, neuron):
        bits = expected_bits("minchinton", "greyscale", page.ravel()[offsets[neuron]], None)
        return [(0 if shared else neuron, ram, *bits[5 * ram : 5 * ram + 5]) for ram in range(2)]

    taught = zip(pages, labels, strict=True)
    marked = {(at, label) for page, label in taught for n in range(6) for at in addresses(page, n)}

    def winner(page, neuron):
        votes = [sum((at, label) in marked for at in addresses(page, neuron)) for label in range(63)]
        return np.argmax(votes) if any(votes) else -1

    teach(net, pages, labels)
    assert recall(net, queries).ravel().tolist() == [winner(q, n) for q in queries for n in range(6)]


def test_wisard_with_black_and_white_outputs_learns_on_and_off(network_of):
    net = network_of(architecture("wisard", output="b&w"))
    assert not recall(net, images(2)).any()
    teach(net, images(2), [255, 0])
    assert recall(net, images(2))[:, 0, 0].tolist() == [255, 0]


@pytest.mark.parametrize("label", [99, 63, -1])
def test_wisard_refuses_a_label_out_of_range_and_stores_nothing(network_of, label):
    net = network_of(architecture("wisard"))
    with pytest.raises(pymae.SourceError, match=rf"net.nadl:2:\d+: .* from 0 to 62, not {label}"):
        teach(net, images(2), [1, label])
    assert len(stored(net)[0]) == 0


@pytest.mark.parametrize(
    ("nadl", "message"),
    [
        (architecture("wisard", output="color"), "greyscale or b&w outputs, not color"),
        (architecture("wisard", inputs=9, memory="size 1000"), "at least 10 inputs, not 9"),
        (architecture("label", source="greyscale_float"), "b&w sensitive, not greyscale_float"),
        (architecture("label", sensitive="color"), "b&w sensitive, not color"),
        (architecture("rnd_mem_type", memory="size 1000000000", inputs=4096), "more than the limit"),
    ],
)
def test_misuse_is_refused_at_the_declaration(network_of, nadl, message):
    with pytest.raises(pymae.SourceError, match=rf"net.nadl:2:\d+: .*{message}"):
        network_of(nadl)


def test_fat_fast_kinds_say_that_their_search_is_exact(network_of):
    with pytest.warns(pymae.Notice, match="pymae exactly"):
        network_of(architecture("minchinton_fat_fast_rand"))


@pytest.mark.parametrize(
    ("source", "output", "cells", "copied"),
    [
        ("greyscale", "b&w", [127, 128, 255], [0, 255, 255]),
        ("greyscale", "b&w", [0, 1, 1], [0, 0, 0]),
        ("greyscale", "greyscale", [-5, 300, 2**25], [-5, 300, 2**25]),
        ("greyscale_float", "greyscale", [-1.5, 2.75, 9], [-1, 2, 9]),
        ("color", "greyscale", [[3, 6, 9]] * 3, [6] * 3),
        ("b&w", "color", [0, 255, 0], [[0] * 3, [255] * 3, [0] * 3]),
    ],
)
def test_one_to_one_neurons_convert_their_cell(network_of, source, output, cells, copied):
    net = network_of(f"""input page[3][1] with {source} outputs;
        neuronlayer n[3][1] with {output} outputs; connect page to n;""")
    assert recall(net, [[cells]]).tolist() == [[copied]]


def with_plugin(tmp_path, body, options=""):
    path = tmp_path / "kinds.py"
    path.write_text(f"import pymae\n@pymae.neuron{options}\ndef bright(values):\n    return {body}\n")
    return {"plugins": [path]}


@pytest.mark.parametrize("options", ["", "(memory='replacing')", "(memory='voting')"])
def test_a_plugin_defines_a_kind(network_of, tmp_path, options):
    plugin = with_plugin(tmp_path, "values > values.mean(axis=1, keepdims=True)", options)
    net = network_of(architecture("bright"), **plugin)
    teach(net, images(3), [4, 5, 6])
    net.save(tmp_path / "net.pymae")
    reopened = pymae.load(tmp_path / "net.pymae", **plugin)
    assert recall(reopened, 2 * images(3) + 900)[:, 0, 0].tolist() == [4, 5, 6]
    with pytest.raises(pymae.PymaeError, match="needs a plug-in that defines the neuron 'bright'"):
        pymae.load(tmp_path / "net.pymae")


@pytest.mark.parametrize(
    ("body", "options", "message"),
    [
        ("values[0]", "", "one bit for each synapse"),
        ("1 // 0", "", "kinds.py:4: ZeroDivisionError"),
        ("values", "(memory='fast')", "kinds.py:2: memory must be one of nearest"),
    ],
)
def test_a_faulty_plugin_kind_is_a_plain_error(network_of, tmp_path, body, options, message):
    with pytest.raises(pymae.PymaeError, match=message):
        teach(network_of(architecture("bright"), **with_plugin(tmp_path, body, options)), images(1), [1])


@ignoring_overwrites
@pytest.mark.parametrize(
    ("kind", "sensitive"),
    [*((name, "") for name in NAMES), *(("default", to) for to in ("b&w", "color", "greyscale_float"))],
)
def test_greys_as_bytes_and_as_ints_are_learnt_and_answered_alike(network_of, kind, sensitive):
    random = np.random.default_rng(0)
    pages, wanted = random.integers(256, size=(12, 6, 8)), random.integers(60, size=(12, 2, 3))
    found = []
    for dtype in (np.uint8, np.int64):
        net = network_of(architecture(kind, sensitive=sensitive))
        net.train_batch({"page": pages[:9].astype(dtype), "n": wanted[:9].astype(dtype)})
        arrays = net.populations["n"].memory.to_arrays()
        types = [array.dtype for array in arrays.values()]
        found.append((arrays, types, net.forward_batch({"page": pages.astype(dtype)}), net["page"]))
    np.testing.assert_equal(*found)
