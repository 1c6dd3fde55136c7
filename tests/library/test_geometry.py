import numpy as np
import pytest
from numpy.testing import assert_array_equal

from pymae import SourceError
from pymae.engine.log_polar import log_polar_offsets

POINTS = {
    "offset_filter(3.4, -2)": lambda x, y: (x + 3, y - 2),
    "crop_nl_filter(-1, 4)": lambda x, y: (x - 1, y + 4),
    "translate_nl_filter(9.25, 2)": lambda x, y: (x - 3.5 + 9.25 + 0.5, y - 2.5 + 2 + 0.5),
    "translate_nl_filter(5, 4, 0.5)": lambda x, y: ((x - 3.5) * 2 + 5.5, (y - 2.5) * 2 + 4.5),
    "rotate_and_zoom(5.25, 4.25, 90)": lambda x, y: (y - 2.5 + 5.75, -(x - 3.5) + 4.75),
    "scale_filter()": lambda x, y: (x * 12 / 7, y * 9 / 5),
    "scale_and_translate_filter(2, -2)": lambda x, y: (x * 12 / 7 + 2, y * 9 / 5 - 2),
    "subsample_filter(3)": lambda x, y: (x // 3 * 3 + 1, y // 3 * 3 + 1),
}


@pytest.mark.parametrize("call", POINTS)
@pytest.mark.parametrize("shape", [(9, 12), (9, 12, 3)])
def test_each_cell_comes_from_its_point(filtered, noise, by_loop, at, call, shape):
    source = noise(*shape)
    expected = by_loop((5, 7), lambda x, y: at(source, *POINTS[call](x, y)))
    assert_array_equal(filtered(call, source, shape=(5, 7)), expected)


def test_a_live_argument_moves_the_window(filtered, noise):
    source = noise()
    result = filtered("offset_filter(&x, 0)", source, preamble="float x = 0;", script='set_variable("x", 2);')
    assert_array_equal(result[:, :-2], source[:, 2:])


@pytest.mark.parametrize("name", ["copy_filter", "copy_nl_filter", "delay_filter"])
def test_a_copy_converts_colour_to_grey(filtered, noise, name):
    source = noise(4, 5, 3)
    assert_array_equal(filtered(f"{name}()", source, into="greyscale"), source.sum(axis=2) // 3)


def test_merge_puts_sources_side_by_side(filtered, noise):
    first, second = noise(4, 6), noise(2, 3)
    assert_array_equal(
        filtered("merge_filter(0)", first, second, shape=(2, 6)), np.hstack([first[::2, ::2], second])
    )


@pytest.mark.parametrize("shape", [(8, 12), (8, 12, 3)])
def test_resizing_averages(filtered, noise, shape):
    source = noise(*shape)
    means = source.reshape(4, 2, 6, 2, *shape[2:]).mean(axis=(1, 3))
    assert abs(filtered("resize()", source, shape=(4, 6)) - means).max() <= 0.5
    assert abs(filtered("crop_and_resize(2, 4, 6, 4)", source, shape=(2, 3)) - means[2:, 1:4]).max() <= 0.5


@pytest.mark.parametrize(
    ("call", "centre"),
    [
        ("log_polar_filter(2)", (3, 7)),
        ('map_image_v1("s0", 2)', (3, 7)),
        ('map_image_v1("%s %f", "", 2)', (6, 4)),
    ],
)
def test_log_polar_maps_centre_on_the_gaze(filtered, noise, by_loop, at, call, centre):
    source = noise()
    x, y = log_polar_offsets(8, 6, 12, 2)
    result = filtered(
        call, source, shape=(6, 8), preamble="set TYPE_MOVING_FRAME = STOP;", script="move s0 to 3, 7;"
    )
    assert_array_equal(
        result, by_loop((6, 8), lambda u, v: at(source, centre[0] + x[v, u], centre[1] + y[v, u]))
    )


def test_log_polar_matches_mae(filtered, shared_data):
    recorded = np.load(shared_data / "mae-recordings" / "filters.npz")["logpolar_source"]
    numbered = np.arange(65 * 65).reshape(65, 65) + 1
    assert_array_equal(filtered('map_image_v1("%s %f", "", 2.0)', numbered, shape=(24, 33)) - 1, recorded)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("translate_nl_filter(1, 1, 0)", "zoom must be above 0"),
        ("crop_and_resize(50, 0, 2, 2)", "lies outside"),
        ("log_polar_filter(1)", "log factor"),
        ("copy_filter()", "layers of one size"),
    ],
)
def test_misuse_is_named(filtered, noise, call, message):
    with pytest.raises(SourceError, match=message):
        filtered(call, noise(), shape=(3, 3))
