import numpy as np
import pytest

import pymae
from pymae.engine.log_polar import log_polar_offsets

NULL = -1
SHARED = ", same interconnection pattern"


def architecture(connections, source=(40, 30), target=(4, 3), kind="minchinton"):
    return f"""
        input a[{source[0]}][{source[1]}] with greyscale outputs;
        input b[5][5] with greyscale outputs;
        neuronlayer n[{target[0]}][{target[1]}] of {kind} neurons with greyscale outputs;
        associate n with n;
        {connections}
    """


def scattered(count, distribution):
    return f"connect a to n with {count} random inputs per neuron and {distribution};"


def gaussian(radius):
    return f"gaussian distribution with radius {radius}"


def places(net):
    """The x and y in `a` of every synapse, as NADL counts them, each indexed [y, x, synapse]."""
    wiring = net.populations["n"].wiring
    height, width = wiring.sources[0].shape
    offsets = wiring.offsets.reshape(*wiring.layer.shape, -1)[::-1]
    from_top, x = np.divmod(offsets - 1, width)
    return np.where(offsets == 0, NULL, [x, height - 1 - from_top])


@pytest.fixture
def wire(network_of):
    return lambda *parts, **sizes: places(network_of(architecture(*parts, **sizes)))


def test_random_synapses_cover_their_range_evenly_and_stay_in_it(wire):
    x, y = wire("connect a, within [3][20] and [7][21] to n with 1000 random inputs per neuron;")
    assert (x.min(), x.max(), y.min(), y.max()) == (3, 7, 20, 21)
    assert np.bincount(((y - 20) * 5 + x - 3).ravel()) == pytest.approx(1200, rel=0.12)


@pytest.mark.parametrize(
    ("source", "target", "centres"),
    [(40, 4, [5, 15, 25, 35]), (4, 4, [0, 1, 2, 3]), (2, 4, [0, 0, 1, 1]), (10, 4, [1, 3, 6, 8])],
)
def test_the_first_gaussian_synapse_sits_on_the_centre(wire, source, target, centres):
    x, y = wire(scattered(3, gaussian(1)), source=(source, source), target=(target, target))
    assert x[0, :, 0].tolist() == y[:, 0, 0].tolist() == centres


def test_centres_do_not_slip_by_rounding(wire):
    x, _ = wire(scattered(1, gaussian(1)), source=(2, 1), target=(98, 1))
    assert x[0, :, 0].tolist() == [0] * 49 + [1] * 49


def test_a_gaussian_radius_is_a_deviation(wire):
    x, y = wire(scattered(4000, gaussian(5)), source=(100, 60), target=(1, 1))
    assert [x.mean(), y.mean(), x.std(), y.std()] == pytest.approx([50, 30, 5, 5], abs=0.25)
    assert abs(np.corrcoef(x.ravel(), y.ravel())[0, 1]) < 0.05


def test_gaussian_synapses_centre_on_their_range_and_may_spill_from_it(wire):
    connection = scattered(200, gaussian(3)).replace("a to", "a, within [20][10] and [23][12] to")
    x, y = wire(connection)
    assert (x[0, :, 0].tolist(), y[:, 0, 0].tolist()) == ([20, 21, 22, 23], [10, 11, 12])
    assert x.min() < 20 < 23 < x.max()


def test_gaussian_synapses_are_drawn_again_until_inside(wire):
    x, y = wire(scattered(500, gaussian(6)), source=(6, 5))
    assert (x.min(), x.max(), y.min(), y.max()) == (0, 5, 0, 4)
    assert (x == 0).sum() > 1.5 * (x == 5).sum()  # everything in (-1, 1) truncates to 0


@pytest.mark.parametrize("radius", ["5000", "100000000000.0"])
def test_a_hopeless_radius_is_a_located_error(wire, radius):
    with pytest.raises(pymae.SourceError, match=r"net.nadl:6:\d+: synapses keep landing outside 'a'"):
        wire(scattered(8, gaussian(radius)))


def test_an_ellipse_turns_clockwise(wire):
    ellipse = "gaussian distribution with radii 8 and 2 and angle 30"
    x, y = wire(scattered(4000, ellipse), source=(200, 200), target=(1, 1))
    cos, sin = np.cos(np.pi / 6), np.sin(np.pi / 6)
    along, across = (x - 100) * cos - (y - 100) * sin, (x - 100) * sin + (y - 100) * cos
    assert [along.std(), across.std()] == pytest.approx([8, 2], rel=0.05)


def test_linear_synapses_fill_a_square_and_are_null_outside(wire):
    x, y = wire(scattered(600, "linear distribution with size 6 squared"))
    assert set(x[1, 2]) == set(range(17, 24))
    assert set(y[1, 2]) == set(range(7, 14))
    assert set(x[1, 0]) == {NULL, 0, 1, 2, 3}


LOG_POLAR_X = [[35, 40, 45, 49, 51, 55, 60, 65], [12, 25, 37, 46, 54, 63, 75, 88]]
LOG_POLAR_Y = [[2, 15, 27, 36], [25, 30, 35, 39], [55, 50, 45, 41], [78, 65, 53, 44]]
LOG_POLAR = np.array([LOG_POLAR_X + LOG_POLAR_X[::-1], [row + row[::-1] for row in LOG_POLAR_Y]])
LOG_POLAR_SIZES = {"source": (100, 80), "target": (8, 4)}


def log_polar(radius, rest=""):
    name = "log_polar_scaled" if "scalefactor" in rest else "log_polar"
    return f"{name} distribution with radius {radius} and logfactor 2 {rest}"


def test_log_polar_wiring_has_the_values_that_mae_gives(wire):
    assert np.array_equal(wire(scattered(1, log_polar(0)), **LOG_POLAR_SIZES)[..., 0], LOG_POLAR)


@pytest.mark.parametrize(
    ("setting", "rest"), [("", "and scalefactor 0.5"), ("set LOG_POLAR_SCALE_FACTOR = 0.5;", "")]
)
def test_log_polar_wiring_scales_about_the_middle(wire, setting, rest):
    found = wire(setting + scattered(1, log_polar(0, rest)), **LOG_POLAR_SIZES)[..., 0]
    middle = np.array([50, 40])[:, None, None]
    steps = (LOG_POLAR - middle) / 2
    assert np.array_equal(found, np.trunc(middle + steps) if rest else middle + np.trunc(steps))


def test_only_scaled_log_polar_synapses_are_drawn_again(wire):
    assert (wire(scattered(50, log_polar(4)), **LOG_POLAR_SIZES) == NULL).any()
    assert (wire(scattered(50, log_polar(4, "and scalefactor 1")), **LOG_POLAR_SIZES) != NULL).all()


@pytest.mark.parametrize("ending", ["", SHARED])
def test_a_scaled_map_that_leaves_the_source_gives_null_synapses(wire, ending):
    x, _ = wire(scattered(4, log_polar(0.1, "and scalefactor 3" + ending)), **LOG_POLAR_SIZES)
    assert (x[:, 0] == NULL).all()
    assert (x[:, 3] != NULL).all()


def test_the_cortical_law_grows_from_the_fovea_to_about_the_edge():
    x, _ = log_polar_offsets(201, 1, 1000, -1)
    assert x[0, 100] == 0
    assert (np.diff(x[0]) >= 0).all()
    assert 450 < x[0, -1] <= 500
    assert x[0, 150] < 50


def test_a_shared_gaussian_keeps_from_the_border_and_shares_its_keys(network_of):
    net = network_of(architecture(scattered(50, gaussian(1.5) + SHARED), source=(36, 30), kind="default"))
    x, y = places(net)
    assert (x[0, :, 0].tolist(), y[:, 0, 0].tolist()) == ([9, 15, 21, 27], [9, 15, 21])
    for axis in (x, y):
        assert len(np.unique((axis - axis[..., :1]).reshape(12, 50), axis=0)) == 1
    keys = net.populations["n"].wiring.keys
    assert (keys == keys[0]).all()
    assert len(set(keys[0])) == 50


def test_a_shared_gaussian_wider_than_its_source_is_centred_with_null_synapses(network_of):
    net = network_of(architecture(scattered(80, gaussian(8) + SHARED), source=(10, 10), kind="default"))
    x, y = places(net)
    assert (x[..., 0] == 5).all()
    assert (y[..., 0] == 5).all()
    wiring = net.populations["n"].wiring
    assert (wiring.counts == 80).all()
    assert np.array_equal(wiring.keys == 0, wiring.offsets == 0)
    assert None in wiring.synapses_of(0)


def test_full_wiring_goes_row_by_row_from_the_bottom(wire):
    x, y = wire("fullconnect a, within [1][2] and [3][3] to n;")
    assert (x == [1, 2, 3, 1, 2, 3]).all()
    assert (y == [2, 2, 2, 3, 3, 3]).all()


def test_one_to_one_ranges_count_from_the_bottom_and_other_cells_stay(network_of):
    net = network_of(
        architecture("connect a, within [1][0] and [2][0] to n, within [0][2] and [1][2];", (3, 2))
    )
    net["a"], net["n"] = [[1, 2, 3], [4, 5, 6]], 9
    net.forward()
    assert net["n"].tolist() == [[5, 6, 9, 9], [9] * 4, [9] * 4]


def test_overlapping_ranges_append_to_each_neurons_own_list(network_of):
    net = network_of(
        architecture("""
            connect a to n, within [0][0] and [1][0] with 3 random inputs per neuron;
            connect b to n, within [1][0] and [2][1] with 2 random inputs per neuron;
        """)
    )
    wiring = net.populations["n"].wiring
    sources = ["".join(name for name, _, _ in wiring.synapses_of(neuron)) for neuron in range(12)]
    assert sources == ["", "", "", "", "", "bb", "bb", "", "aaa", "aaabb", "bb", ""]


FROM_A = scattered(6, gaussian(2))
FROM_B = "connect b to n with 4 random inputs per neuron;"


@pytest.mark.parametrize(
    "edited",
    [
        FROM_A,
        FROM_B + FROM_A,
        FROM_A + FROM_B.replace("4", "9"),
        FROM_A + FROM_B + "output view[4][3]; outputconnect n to view;",
        "neuronlayer m[2][2] with greyscale outputs; associate m with m;"
        "connect a to m with 5 random inputs per neuron;" + FROM_A + FROM_B,
    ],
)
def test_an_unrelated_edit_rewires_nothing(network_of, edited):
    def from_a(connections, seed=0):
        wiring = network_of(architecture(connections, kind="default"), seed=seed).populations["n"].wiring
        pairs = (zip(wiring.synapses_of(n), wiring.keys[n], strict=True) for n in range(12))
        return [(place, key) for neuron in pairs for place, key in neuron if place[0] == "a"]

    assert from_a(edited) == from_a(FROM_A + FROM_B) != from_a(edited, seed=1)


def test_a_repeated_statement_draws_new_synapses(wire):
    x, _ = wire(FROM_A + FROM_A)
    assert not np.array_equal(x[..., :6], x[..., 6:])


def test_a_layer_larger_than_one_block_is_wired_throughout(wire):
    x, y = wire(scattered(64, gaussian(1)), source=(70, 60), target=(70, 60))
    rows, columns = np.indices((60, 70))
    assert np.abs(x - columns[..., None]).max() <= 6
    assert np.abs(y - rows[..., None]).max() <= 6
