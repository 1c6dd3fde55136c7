import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from pymae import Notice, SourceError

FORMULAS = {
    "threshold(100)": lambda a: 255 * (a > 100),
    "invert()": lambda a: 255 - a,
    "gain(2, -3)": lambda a: 2 * a - 3,
    "stretch_contrast()": lambda a: 255 * (a - a.min()) / np.ptp(a),
    "add_filter()": lambda a, b, c: a + b + c,
    "robot_sum_filter()": lambda a, b: a + b,
    "sum_square_outputs()": lambda a, b: a**2 + b**2,
    "robot_complex_cell()": lambda a, b, c: a**2 + b**2 + c**2,
    "divide_outputs()": lambda a, b: a / b,
    "te_filter()": lambda a, b: (a + b) / 2,
    "minus_filter()": lambda a, b: (a - b).clip(0),
    "absolute_difference()": lambda a, b: abs(a - b),
    "mae_minus_filter()": lambda a, b, c, d: np.hypot(a - c, b - d),
    "tf_tn_filter()": lambda a, b: abs(a - b[:, ::-1]),
    "complex_cell_filter()": lambda a, b, c, d: (a + b) ** 2 + (c + d) ** 2,
    "robot_mt_cell(5)": lambda a, b, c: c / (a + b + 5),
    "max_association_filter(7, -2)": lambda a, b: np.where(b > a, -2, 7),
}


@pytest.mark.parametrize("call", FORMULAS)
def test_formula(filtered, noise, call):
    sources = [noise(dtype=np.float32) for _ in range(FORMULAS[call].__code__.co_argcount)]
    assert_allclose(filtered(call, *sources), FORMULAS[call](*sources), rtol=1e-5, atol=1e-4)


@pytest.mark.parametrize(("channel", "name"), list(enumerate(["red", "green", "blue"])))
def test_masks(filtered, noise, channel, name):
    source = noise(3, 4, 3)
    assert_array_equal(filtered(f"{name}_mask_filter()", source, into="greyscale"), source[..., channel])


@pytest.mark.parametrize(
    ("call", "sources", "expected"),
    [
        ("edge_filter()", [[0, 31, 5], [31, 32, 5]], [0, 255, 0]),
        ("ti_filter()", [[1.0, 2], [1.0, 2.5]], [0, 255]),
        ("ddl_filter()", [[4, 5], [4, 6]], [0, 5]),
        ("sdl_filter()", [[4, 5], [4, 6]], [4, 0]),
        ("add_filter()", [[2**24 + 1], [2]], [2**24 + 3]),
        ("equalize_histogram()", [[10, 11, 12, 200]], [0, 85, 170, 255]),
        ("stretch_contrast()", [[9, 9]], [0, 0]),
        ("divide_outputs()", [[1.0, 0, -1], [0.0, 0, 0]], np.finfo(np.float32).max * np.array([1, 1, -1])),
        ("mae_minus_filter()", [[True, False, True], [False, True, True]], [255, 0, 0]),
        ("max_average_association_filter(1, 2, 3, 9)", [[5.0, 5, 5], [0.0, 9, 0]], [1, 1, 1]),
    ],
)
def test_case(filtered, call, sources, expected):
    assert_array_equal(filtered(call, *(np.array([row]) for row in sources)), [expected])


def test_minus_filter_is_maes_in_a_con_file(filtered, noise):
    first, second = noise(), noise()
    with pytest.warns(Notice, match="mae_minus_filter"):
        assert_array_equal(filtered("minus_filter()", first, second, name="old.con"), abs(first - second))


def test_te_filter_shifts_the_views_apart(filtered, noise):
    first, second = noise(), noise()
    expected = np.pad((first[:-2, :-4] + second[2:, 4:]) // 2, ((1, 1), (2, 2)))
    assert_array_equal(filtered("te_filter(2, 1)", first, second), expected)


def test_features_and_their_distance(filtered, noise):
    first, second = noise(dtype=np.float32), noise(dtype=np.float32)
    features = filtered("mean_filter(0.5)", first, second, shape=(1, 2))
    assert_allclose(features, [[first[:, 3:10].mean(), second[:, 3:10].mean()]], rtol=1e-5)
    expected = 1 / ((features[0, 0] - first) ** 2 + (features[0, 1] - second) ** 2)
    assert_allclose(
        filtered("distance_filter()", features, first, second, shape=(9, 12)), expected, rtol=1e-5
    )


def test_mt_cell_reads_the_left_view_at_the_disparity(filtered, noise):
    right, right_odd, *lefts = (noise(dtype=np.float32) for _ in range(4))
    left, left_odd = (np.pad(view[:, 2:], ((0, 0), (0, 2))) for view in lefts)
    monocular = right**2 + right_odd**2 + left**2 + left_odd**2
    expected = ((right + left) ** 2 + (right_odd + left_odd) ** 2) / (monocular + 3)
    assert_allclose(filtered("mt_cell(3, 2)", right, right_odd, *lefts), expected, rtol=1e-5)


def test_a_disparity_map_prefers_the_minimum_that_neighbours_share(network):
    net = network("""
        int stage = DISPARITY_MAP_FILTER_INIT; int d = 0;
        input cost[5][5] with greyscale_float outputs; neuronlayer best[5][5] with greyscale_float outputs;
        filter cost with disparity_map_filter(&stage, &d) producing best;""")
    costs = np.tile(np.array([9.0, 8, 7, 2, 7, 8, 9])[:, None, None], (1, 5, 5))
    costs[:, 2, 2] = 9, 1, 7, 2, 7, 8, 9
    for disparity, cost in enumerate(costs):
        net["cost"] = cost
        net.execute(f'set_variable("stage", 1); set_variable("d", {disparity}); forward filters;')
    net.execute('set_variable("stage", 2); forward filters;')
    assert (net["best"] == 3).all()


@pytest.mark.parametrize(
    ("call", "count", "message"),
    [
        ("red_mask_filter()", 1, "reads color"),
        ("mae_minus_filter()", 3, "even number of sources"),
        ("max_association_filter(1)", 2, "takes 2 numbers"),
        ("mean_filter(0.5)", 2, "one cell for each source"),
    ],
)
def test_misuse_is_named(filtered, noise, call, count, message):
    with pytest.raises(SourceError, match=message):
        filtered(call, *[noise(dtype=np.float32)] * count)


def test_a_sum_may_include_its_own_target(network):
    net = network(
        "input step[2][1] with greyscale outputs; neuronlayer total[2][1] with greyscale outputs;"
        "filter step, step, total with add_filter() producing total;"
    )
    net["step"], net["total"] = 1, 10
    net.execute("forward filters;")
    assert_array_equal(net["total"], [[12, 12]])


@pytest.mark.parametrize("name", ["divide_outputs", "edge_filter", "robot_reflectance_filter"])
def test_a_layer_of_another_size_among_the_arguments_is_refused(network, name):
    layers = {"a": 4, "small": 2, "t": 4}
    text = "".join(f"input {each}[{n}][{n}] with greyscale_float outputs;" for each, n in layers.items())
    with pytest.raises(SourceError, match="broadcast"):
        network(text + f"filter a with {name}(small) producing t;")


def test_minima_of_another_size_are_refused(network):
    net = network(
        "input cost[5][5] with greyscale_float outputs; neuronlayer best[5][5] with greyscale_float outputs;"
        "filter cost with disparity_map_filter(DISPARITY_MAP_FILTER_SAMPLE, 0) producing best;"
    )
    next(iter(net.filters.values())).context.state["last"] = np.zeros((2, 2), np.float32)
    with pytest.raises(SourceError, match="do not fit"):
        net.forward()


def test_a_disparity_map_finds_a_lone_minimum_far_into_a_large_layer(network):
    net = network("""
        int stage = DISPARITY_MAP_FILTER_SAMPLE; int d = 0; set CALL_UPDATE_FUNCTIONS = 0;
        input cost[30][30] with greyscale_float outputs;
        neuronlayer best[30][30] with greyscale_float outputs;
        filter cost with disparity_map_filter(&stage, &d) producing best;""")
    for disparity, lone in enumerate((9, 8, 2, 8)):
        cost = np.full((30, 30), 9.0 - disparity)
        cost[29, 29] = lone
        net["cost"], net.variables["d"].value = cost, disparity
        net.run_filters()
        assert (net["best"] == disparity).all()
    net.execute('set_variable("stage", DISPARITY_MAP_FILTER_OPTIMIZE); forward filters;')
    state = next(iter(net.filters.values())).context.state
    assert np.argwhere(state["disparities"] == 2).tolist() == [[0, 29, 29]]
