"""A filter's later runs replay its first. They must give what a first run on the same cells would."""

import copy
import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from pymae import SourceError
from pymae.engine.cells import random_cells, to_cells, to_values
from pymae.graph.model import CellType

GREY, FLOAT, COLOUR, MARKS = "greyscale", "greyscale_float", "color", "b&w"
ANY, NUMBERS = (GREY, FLOAT, COLOUR, MARKS), (GREY, FLOAT)
GABOR = "1, 1, 0.5, 0, &n"
# call, sources, their types, the target's type if it is not theirs
CASES = [
    ("threshold(&n)", 1, (FLOAT,), None),
    ("threshold()", 1, (COLOUR,), None),
    ("invert()", 1, ANY, None),
    ("gain(&n, 1)", 1, (GREY,), None),
    ("stretch_contrast()", 1, NUMBERS, None),
    ("equalize_histogram()", 1, (FLOAT,), GREY),
    ("green_mask_filter()", 1, (COLOUR,), GREY),
    ("copy_filter()", 1, ANY, GREY),
    ("translate_nl_filter(&n, 4)", 1, (GREY,), None),
    ("translate_nl_filter(&n, 4, &n)", 1, (GREY,), None),
    ("crop_nl_filter(2, &n)", 1, (GREY,), None),
    ("rotate_and_zoom(5, 4, &n, 0.5)", 1, (GREY,), None),
    ("rotate_and_zoom(&n, 4, 30)", 1, (GREY,), None),
    ("crop_and_resize(&n, 1, 5, 5)", 1, ANY, None),
    ("gaussian_filter(3, &n)", 1, (GREY, FLOAT, COLOUR), None),
    ("difference_of_gaussians(2, &n)", 1, (COLOUR,), FLOAT),
    ("edge_strength()", 1, NUMBERS, None),
    (f"gabor_filter(4, {GABOR}, MAP_PLAN, 2, KERNEL_2D)", 1, (GREY,), FLOAT),
    (f"biological_energy_filter(4, 1, {GABOR}, MAP_LOG_POLAR, 2, KERNEL_2D)", 1, (FLOAT,), None),
    (f"biological_gabor_filter(4, 1, {GABOR}, MAP_LOG_POLAR, 2, KERNEL_2D)", 2, (FLOAT,), None),
    ("te_filter(&n, 1)", 2, ANY, None),
    ("rectified_difference()", 2, ANY, None),
    ("tf_tn_filter()", 2, ANY, None),
    ("ddl_filter()", 2, (MARKS,), None),
    ("merge_filter()", 3, (GREY,), None),
    ("max_association_filter(1, &n, 9)", 3, (FLOAT,), None),
    ("distance_filter()", 3, NUMBERS, FLOAT),
    ("mae_minus_filter()", 4, (GREY, MARKS), None),
    ("mt_cell(1, &n)", 4, (FLOAT,), None),
]


@pytest.mark.parametrize(
    ("call", "count", "cells", "into"),
    [(call, count, cells, into or cells) for call, count, types, into in CASES for cells in types],
)
def test_a_replay_follows_the_cells_and_the_variables(network, call, count, cells, into):
    names, random = [f"s{index}" for index in range(count)], np.random.default_rng(0)
    text = "int n = 1;" + "".join(f"input {name}[13][9] with {cells} outputs;" for name in names)
    text += f"neuronlayer t[13][9] with {into} outputs; filter {', '.join(names)} with {call} producing t;"
    # Another filter of this size works in the same spare arrays.
    text += "neuronlayer u[13][9] with greyscale outputs; filter s0 with gaussian_filter(3, 1) producing u;"
    used = network(text)
    for n in (1, 3):
        fresh = network("set CALL_UPDATE_FUNCTIONS = 0;" + text)
        for name in names:
            values = to_values(random_cells(random, (9, 13), CellType(cells)), CellType(cells))
            used[name] = fresh[name] = values % 7 if cells in NUMBERS else values
        used["t"] = 255
        for net in (used, fresh):
            net.variables["n"].value = n
            net.forward()
        assert np.ptp(fresh["t"])
        assert_array_equal(used["t"], fresh["t"])


def test_a_replay_sees_a_window_that_has_moved(network):
    net = network(
        "input eye[2][1] with greyscale outputs; neuronlayer t[2][1] with greyscale outputs;"
        "filter eye with invert() producing t;"
    )
    net.input("eye").show([[1, 2, 3, 4]])
    net.execute("forward filters; move eye to 3, 0; forward filters;")
    assert_array_equal(net["t"], [[252, 251]])


@pytest.mark.parametrize("change", ["move eye to 4, 6;", 'set_variable("LOG_POLAR_SCALE_FACTOR", 0.5);'])
def test_a_log_polar_map_follows_the_gaze_and_the_scale(network, noise, change):
    text = (
        "set TYPE_MOVING_FRAME = STOP; input eye[12][9] with greyscale outputs;"
        "neuronlayer t[8][8] with greyscale outputs; filter eye with log_polar_filter(2) producing t;"
    )
    used, fresh = network(text), network("set CALL_UPDATE_FUNCTIONS = 0;" + text)
    used["eye"] = fresh["eye"] = noise()
    used.forward()
    before = used["t"]
    for net in (used, fresh):
        net.execute(change + "forward filters;")
    assert (used["t"] != before).any()
    assert_array_equal(used["t"], fresh["t"])


def test_an_input_that_a_filter_paints_takes_the_cells_as_its_image(network):
    net = network(
        "input a[2][1] with greyscale outputs; input b[2][1] with greyscale outputs;"
        "filter a with invert() producing b;"
    )
    net["a"] = 5
    net.execute("forward filters;")
    assert_array_equal(net.input("b").image, [[250, 250]])


def test_a_variable_out_of_range_is_reported_each_time_until_it_is_mended(network):
    net = network(
        "float sigma = 1; input a[5][5] with greyscale outputs; neuronlayer t[5][5] with greyscale outputs;"
        "filter a with blur(&sigma) producing t;"
    )
    net["a"], net.variables["sigma"].value = 9, 0
    for _ in range(2):
        with pytest.raises(SourceError, match="sigma must be above 0"):
            net.forward()
    net.variables["sigma"].value = 1
    net.forward()
    assert (net["t"] == 9).all()


def test_a_failure_in_a_replay_names_the_filter(network):
    net = network(
        "input a[1][1] with greyscale_float outputs; neuronlayer t[1][1] with greyscale_float outputs;"
        "filter a with sum_square_outputs() producing t;"
    )
    net["a"] = 1e30
    with np.errstate(over="raise"), pytest.raises(SourceError, match=r"sum_square_outputs: .*overflow"):
        net.forward()


def test_spare_arrays_do_not_pile_up(network):
    net = network(
        "int side = 1; input a[200][200] with greyscale outputs; neuronlayer t[8][8] with greyscale outputs;"
        "filter a with crop_and_resize(0, 0, &side, &side) producing t;"
    )
    tracemalloc.start()
    for side in range(100, 200):
        net.variables["side"].value = side
        net.forward()
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert held < 3 * net["a"].nbytes


def test_a_deep_copy_filters_learns_and_runs_scripts_by_itself(network):
    net = network(
        "input a[2][1] with greyscale outputs; neuronlayer t[2][1] with greyscale outputs;"
        "filter a with invert() producing t;"
        "neuronlayer n[1][1] of minchinton neurons with greyscale outputs;"
        "connect t to n with 200 random inputs per neuron; associate n with n;"
    )
    step = "counts[0] = counts[0] + 1; fill(a, counts[0]); forward filters;"
    net.train_batch({"a": [[[0, 9]]], "n": [1]})
    net.execute("int counts[1];")
    net.execute(step)
    twin = copy.deepcopy(net)
    twin.execute(step)
    assert (twin["t"][0, 0], net["t"][0, 0]) == (253, 254)
    twin.train_batch({"a": [[[9, 0]]], "n": [2]})
    asked = {"a": [[[0, 9]], [[9, 0]]]}
    assert [each.forward_batch(asked)["n"].ravel().tolist() for each in (net, twin)] == [[1, 1], [1, 2]]


@pytest.mark.parametrize("name", ["absolute_difference", "rectified_difference", "te_filter", "tf_tn_filter"])
def test_a_colour_and_a_grey_source_are_refused(network, name):
    with pytest.raises(SourceError, match="both sources must be colour layers, or neither"):
        network(
            "input a[3][3] with color outputs; input b[3][3] with greyscale outputs;"
            f"neuronlayer t[3][3] with color outputs; filter a, b with {name}() producing t;"
        )


def test_filters_turn_colour_to_grey_as_painting_does(filtered, noise):
    colours = noise(9, 12, 3).astype(np.uint8)
    assert_array_equal(filtered("gain(1)", colours, into=FLOAT), to_cells(colours, CellType.FLOAT, rgb=True))
