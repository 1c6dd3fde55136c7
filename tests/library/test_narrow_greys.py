"""A grey layer holds bytes for as long as it can. Nothing but the time may show it."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import pymae

GREY, FLOAT, COLOUR, MARKS = "greyscale", "greyscale_float", "color", "b&w"
SHAPE, HALVED = (18, 70), (9, 35)
GABOR = "gabor_filter(30, 1, 1, 0.5, 0, 0, MAP_LOG_POLAR, 2, KERNEL_2D)"
BYTE, WORD, INT = np.uint8, np.uint16, np.int32
# call, sources, how a grey target holds what it makes of bytes, the target's shape
CASES = [
    *((f"threshold({level})", 1, BYTE, SHAPE) for level in (-1, 0, 127.5, 254.99999999, 255, 300)),
    ("invert()", 1, BYTE, SHAPE),
    ("gain(-1, 255)", 1, BYTE, SHAPE),
    ("gain(1, 0.5)", 1, INT, SHAPE),
    ("gain(1, -2)", 1, INT, SHAPE),
    ("stretch_contrast()", 1, BYTE, SHAPE),
    ("equalize_histogram()", 1, BYTE, SHAPE),
    ("copy_filter()", 1, BYTE, SHAPE),
    ("blur(1)", 1, BYTE, SHAPE),
    ("gaussian_filter(3, 1)", 1, BYTE, HALVED),
    ("edge_strength()", 1, INT, SHAPE),
    ("resize()", 1, BYTE, HALVED),
    ("resize()", 1, BYTE, (9, 7)),
    ("resize()", 1, BYTE, (36, 140)),
    ("crop_and_resize(1, 1, 10, 8)", 1, BYTE, (4, 5)),
    ("scale_filter()", 1, BYTE, HALVED),
    ("translate_nl_filter(3, 4)", 1, BYTE, HALVED),
    ("rotate_and_zoom(30, 9, 30)", 1, BYTE, SHAPE),
    ("merge_filter()", 2, BYTE, SHAPE),
    ("add_filter()", 2, WORD, SHAPE),
    ("add_filter()", 4, WORD, SHAPE),
    ("sum_square_outputs()", 2, INT, SHAPE),
    ("complex_cell_filter()", 4, INT, SHAPE),
    ("absolute_difference()", 2, BYTE, SHAPE),
    ("rectified_difference()", 2, BYTE, SHAPE),
    ("mae_minus_filter()", 2, BYTE, SHAPE),
    ("mae_minus_filter()", 4, INT, SHAPE),
    ("te_filter(1)", 2, BYTE, SHAPE),
    ("tf_tn_filter()", 2, BYTE, SHAPE),
    ("edge_filter()", 2, BYTE, SHAPE),
    ("ddl_filter()", 2, BYTE, SHAPE),
    ("max_association_filter(-1, 300)", 2, INT, SHAPE),
]


def greys(random, dtype):
    """Many are at the type's ends, where a sum or a difference would wrap."""
    low, high = (-1000, 100_000) if dtype is INT else (0, np.iinfo(dtype).max)
    return random.integers(low - high // 4, high + high // 4, SHAPE).clip(low, high).astype(dtype)


def twins(network, call, count, shape, into):
    """The sources' names, a network as it comes, and one whose layers have all been widened."""
    names = [f"s{index}" for index in range(count)]
    text = "set CALL_UPDATE_FUNCTIONS = 0;"
    text += "".join(f"input {name}[{SHAPE[1]}][{SHAPE[0]}] with greyscale outputs;" for name in names)
    text += f"neuronlayer t[{shape[1]}][{shape[0]}] with {into} outputs;"
    narrow, wide = (network(f"{text} filter {', '.join(names)} with {call} producing t;") for _ in range(2))
    for layer in wide.layers.values():
        layer.cells[...] = 0
    return names, narrow, wide


def step_both(narrow, wide, images):
    for net in (narrow, wide):
        for name, image in images.items():
            net[name] = image
        net.run_filters()
    assert_array_equal(narrow.layer("t").copy_values(), wide["t"], strict=True)


@pytest.mark.parametrize(("call", "count", "held_as", "shape"), CASES)
def test_a_filter_gives_the_same_as_its_sources_widen(network, call, count, held_as, shape):
    random = np.random.default_rng(0)
    names, narrow, wide = twins(network, call, count, shape, GREY)
    for _ in range(3):
        step_both(narrow, wide, {name: greys(random, BYTE) for name in names})
    assert narrow.layer("t").narrow_cells.dtype == held_as
    for dtype in (WORD, WORD, BYTE, INT, INT, BYTE):
        step_both(narrow, wide, {names[-1]: greys(random, dtype)})


@pytest.mark.parametrize("into", [GREY, FLOAT, COLOUR, MARKS])
@pytest.mark.parametrize(
    ("call", "count", "shape"),
    [
        ("resize()", 1, HALVED),
        ("invert()", 1, SHAPE),
        ("te_filter(1)", 2, SHAPE),
        ("absolute_difference()", 2, SHAPE),
        ("threshold()", 1, SHAPE),
    ],
)
def test_bytes_go_into_any_target_whose_cells_are_kept(network, call, count, shape, into):
    random = np.random.default_rng(1)
    names, narrow, wide = twins(network, call, count, shape, into)
    step_both(narrow, wide, {name: greys(random, BYTE) for name in names})
    kept = narrow.layer("t").values
    for _ in range(2):
        step_both(narrow, wide, {name: greys(random, BYTE) for name in names})
        assert_array_equal(kept, wide["t"], strict=True)


@pytest.mark.parametrize(("call", "count"), [(GABOR, 1), ("divide_outputs()", 2), ("distance_filter()", 3)])
def test_floats_come_out_the_same_from_bytes(network, call, count):
    random = np.random.default_rng(2)
    names, narrow, wide = twins(network, call, count, SHAPE, FLOAT)
    step_both(narrow, wide, {name: greys(random, BYTE) for name in names})


@pytest.fixture
def chain(network):
    return network(
        "input a[2][1] with greyscale outputs; neuronlayer b[2][1] with greyscale outputs;"
        "neuronlayer c[2][1] with greyscale outputs;"
        "filter a with invert() producing b; filter b with copy_filter() producing c;"
    )


def widths(net):
    return [layer.narrow_cells.itemsize for layer in net.layers.values()]


def test_cells_that_are_kept_can_be_written_between_steps(chain):
    chain["a"] = np.uint8([[1, 2]])
    chain.run_filters()
    kept = chain.layer("a").cells
    assert_array_equal(kept, np.int32([[1, 2]]), strict=True)
    for level in (1000, -5):
        chain["a"] = np.uint8([[3, 4]])
        kept[0, 0] = level
        chain.run_filters()
        assert chain["c"].tolist() == [[255 - level, 251]]


@pytest.mark.parametrize(
    ("values", "width"),
    [
        (255, 1),
        (7.9, 1),
        (256, 4),
        (-1, 4),
        ([[True, False]], 1),
        (np.uint16([[9, 300]]), 2),
        (np.int8([[-3, 3]]), 4),
    ],
)
def test_a_layer_widens_only_for_what_may_not_fit(chain, values, width):
    chain["b"] = values
    assert widths(chain) == [1, width, 1]
    assert_array_equal(chain["b"], np.full((1, 2), values, INT), strict=True)


def test_a_window_widens_for_its_image_in_the_step_that_cuts_it(chain):
    for image, expected in ((np.uint8([[1, 2, 3]]), [254, 253]), ([[-1, 300, 3]], [256, -45])):
        chain.input("a").show(image)
        chain.run_filters()
        assert chain.layer("c").narrow_cells.tolist() == [expected]


def test_a_painted_input_has_an_image_of_ints(chain):
    chain["a"] = np.uint8([[1, 2]])
    assert_array_equal(chain.input("a").image, np.int32([[1, 2]]), strict=True)


def test_a_sum_that_feeds_itself_outgrows_bytes_and_words(network):
    net = network(
        "input step[1][1] with greyscale outputs; neuronlayer total[1][1] with greyscale outputs;"
        "set CALL_UPDATE_FUNCTIONS = 0; filter step, total with add_filter() producing total;"
    )
    net["step"] = 255
    for _ in range(300):
        net.run_filters()
    assert net["total"].item() == 300 * 255


def test_a_sum_of_many_bytes_outgrows_a_word(network):
    net = network(
        "input a[1][1] with greyscale outputs; neuronlayer t[1][1] with greyscale outputs;"
        f"filter {', '.join('a' * 258)} with add_filter() producing t;"
    )
    net["a"] = 255
    net.run_filters()
    assert net["t"].item() == 258 * 255


def test_a_script_reads_and_copies_a_layer_without_widening_it(chain, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    chain["a"] = np.uint8([[1, 3]])
    chain.execute(
        'forward filters; copy b; paste a; save a to "a.pgm"; print(cell(a, 0, 0) + 9, " ", layer_mean(a));'
    )
    assert [float(word) for word in capsys.readouterr().out.split()] == [263, 253]
    assert widths(chain) == [1, 1, 1]


def test_a_saved_file_does_not_tell_how_wide_the_layers_were(chain, tmp_path):
    chain["a"] = np.uint8([[1, 2]])
    chain.run_filters()
    chain["c"] = [[-1, 256]]
    chain.save(tmp_path / "narrow.pymae")
    assert widths(chain) == [1, 1, 4]
    cells = {name: layer.cells for name, layer in chain.layers.items()}
    chain.save(tmp_path / "wide.pymae")
    assert (tmp_path / "narrow.pymae").read_bytes() == (tmp_path / "wide.pymae").read_bytes()
    loaded = pymae.load(tmp_path / "wide.pymae")
    assert widths(loaded) == [1, 1, 4]
    for name, expected in cells.items():
        assert_array_equal(loaded[name], expected, strict=True)
