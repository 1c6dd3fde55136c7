import itertools
from math import cos, exp, isqrt, pi, sin

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from pymae import SourceError
from pymae.engine.context import Context
from pymae.engine.log_polar import log_polar_offsets
from pymae.engine.tape import Tape
from pymae.library.common import correlate
from pymae.library.sampling import Sampler

FLOAT = "greyscale_float"


@pytest.fixture
def weighed(at):
    """The sum about (x, y) under {(i, j): weight}."""
    return lambda image, taps, x, y: sum(weight * at(image, x + i, y + j) for (i, j), weight in taps.items())


def taps_of(size, weight, flat=False):
    steps = range(-(size // 2), size // 2 + 1)
    return {(i, j): weight(i, j) for i, j in itertools.product(steps, [0] if flat else steps)}


def gaussian(size, sigma):
    taps = taps_of(size, lambda i, j: exp(-(i * i + j * j) / (2 * sigma**2)))
    return {place: weight / sum(taps.values()) for place, weight in taps.items()}


def gabor(frequency, bandwidth, aspect, angle, phase, flat=False):
    a, b = frequency * bandwidth, frequency * bandwidth / aspect
    size, u, v = int(3 / a) | 1, frequency * cos(angle), frequency * sin(angle)

    def weight(i, j):
        along, across = i * cos(angle) + j * sin(angle), j * cos(angle) - i * sin(angle)
        wave = cos(2 * pi * (u * i + v * j) - phase) - exp(-pi * (u * u / a**2 + v * v / b**2)) * cos(phase)
        share = 0 if i * i + j * j > (size // 2) ** 2 else 0.5 if size // 2 in (abs(i), abs(j)) else 1
        return share * exp(-pi * ((a * along) ** 2 + (b * across) ** 2)) * wave

    taps = taps_of(size, weight, flat)
    return {place: value / isqrt(len(taps)) ** 2 for place, value in taps.items()}


def test_gaussian_filter_matches_mae(filtered, shared_data):
    recorded = np.load(shared_data / "mae-recordings" / "filters.npz")
    assert_array_equal(filtered("gaussian_filter(7, 1.0)", recorded["blur_input"]), recorded["blur_output"])


def test_gaussian_filter_keeps_its_gain(filtered):
    assert filtered("gaussian_filter(3, 1)", np.full((3, 3), 200))[:2, :2].tolist() == [[42, 58], [58, 80]]


@pytest.mark.parametrize(
    ("shape", "dtype"), [((6, 8), np.float32), ((6, 8), np.int32), ((6, 8, 3), np.int32)]
)
def test_blurs(filtered, noise, by_loop, weighed, shape, dtype):
    source, taps = noise(*shape, dtype=dtype), gaussian(7, 0.9)
    sums, cover = (by_loop(shape, lambda x, y, a=a: weighed(a, taps, x, y)) for a in (source, np.ones(shape)))
    tolerance = 0.001 if dtype is np.float32 else 0.501
    assert_allclose(filtered("gaussian_dynamic_filter(7, 0.9)", source), sums * 0.4023594, atol=tolerance)
    assert_allclose(filtered("robot_gaussian_filter(7, 0.9)", source), sums / cover, atol=tolerance)
    assert_allclose(filtered("blur(0.9)", source), sums / cover, atol=tolerance)


def test_a_blur_into_a_smaller_layer_runs_over_the_picked_cells(filtered, noise):
    source, call = noise(8, 12), "gaussian_filter(3, 1)"
    assert_array_equal(filtered(call, source, shape=(4, 4)), filtered(call, source[::2, ::3]))


def test_difference_of_gaussians(filtered, noise):
    source = noise(dtype=np.float32)
    expected = filtered("blur(1)", source) - filtered("blur(2)", source)
    assert_allclose(filtered("difference_of_gaussians(1, 2)", source), expected, atol=1e-4)


def test_a_step_is_as_strong_as_it_is_high(filtered):
    assert filtered("edge_strength()", np.array([[10, 10, 10, 50, 50]] * 3))[1].tolist() == [0, 0, 40, 40, 0]


def test_the_order_of_weights(filtered, noise):
    source = noise()
    assert_array_equal(filtered("apply_kernel(0,1,0, 0,0,0, 0,0,0)", source)[:-1], source[1:])
    assert_array_equal(filtered("kernel_filter(3, 0,1,0, 0,0,0, 0,0,0)", source)[:, 1:], source[:, :-1])


def test_lighting(filtered, noise):
    source = noise(5, 6, dtype=np.float32)
    light, unit = source.astype(float), source / 255
    for x, y in itertools.product(range(6), range(5)):
        near = [
            (v, u) for v, u in ((y - 1, x), (y + 1, x), (y, x - 1), (y, x + 1)) if 0 <= v < 5 and 0 <= u < 6
        ]
        q = {n: max(min(unit[y, x], unit[n]), 0.1) / max(abs(unit[y, x] - unit[n]), 0.1) for n in near}
        light[y, x] = (source[y, x] + 2 * sum(q[n] * light[n] for n in near)) / (1 + 2 * sum(q.values()))
    assert_allclose(filtered("robot_illuminance_filter(2, 10)", source), light, rtol=1e-5)
    ratios = filtered("robot_reflectance_filter()", np.array([[0.0, 6, 6]]), np.array([[0.0, 0, 4]]))
    assert ratios.tolist() == [[0, 1, 1.5]]


@pytest.mark.parametrize("kernel", ["KERNEL_1D", "KERNEL_2D"])
def test_gabor_filters(filtered, noise, by_loop, weighed, kernel):
    colour = noise(9, 12, 3)
    image = colour.mean(axis=2)
    even, odd = (gabor(0.25, 1.1, 1.5, 0.6, phase, kernel == "KERNEL_1D") for phase in (0.3, 0.3 + pi / 2))
    low, high = sorted((0, 255 * sum(even.values())))

    def simple(x, y):
        response = weighed(image, even, x, y)
        return 0 if low <= response <= high else response

    def check(name, mapping, rule, *more, shape=(3, 6)):
        cycles = "3" if name == "gabor_filter" else "2, 1.5"
        call = f"{name}({cycles}, 1.1, 1.5, 0.6, 0.3, 3, {mapping}, 2, {kernel})"
        expected = by_loop(shape, rule)
        assert expected.any()
        assert_allclose(filtered(call, colour, *more, shape=shape, into=FLOAT), expected, atol=1e-3)

    def mapped(u, v, leftward=0):
        x, y = 6 + steps[0][v, u] + 3 - leftward, 4 + steps[1][v, u]
        return simple(x, y) if 0 <= x < 12 and 0 <= y < 9 else 0

    steps, shifts = log_polar_offsets(6, 3, 12, 2), np.full((3, 6), 1.7)
    check("biological_gabor_filter", "MAP_PLAN", simple)
    check("biological_gabor_filter", "MAP_PLAN", simple, shape=(9, 12))
    check("biological_gabor_filter", "MAP_LOG_POLAR", mapped)
    check("biological_gabor_filter", "MAP_LOG_POLAR", lambda u, v: mapped(u, v, 1), shifts)
    check("gabor_filter", "MAP_PLAN", lambda x, y: simple(2 * x + 3, 3 * y))
    check("biological_gabor_filter_old", "MAP_PLAN", lambda x, y: simple(2 * x + 2, 3 * y), shifts)
    check(
        "biological_energy_filter",
        "MAP_PLAN",
        lambda x, y: np.hypot(*(weighed(image, taps, 2 * x + 3, 3 * y) for taps in (even, odd))),
    )


def test_simple_cells(filtered, noise, by_loop, weighed):
    def weight(i, j):
        along, across = i * cos(1) + j * sin(1), j * cos(1) - i * sin(1)
        return exp(-(along**2 + (0.5 * across) ** 2) / 2) * cos(2 * pi * along / 4 + 0.2) / 49

    source, taps = noise(dtype=np.float32), taps_of(7, weight)
    expected = by_loop(source.shape, lambda x, y: weighed(source, taps, x, y))
    assert_allclose(filtered("simple_cells(4, 1, 0.5, 1, 0.2, KERNEL_2D)", source), expected, atol=1e-3)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("gaussian_filter(4, 1)", "must be odd"),
        ("gaussian_filter(3, 0)", "sigma must be above 0"),
        ("blur(100000)", "from 1 to 2047"),
        ("apply_kernel(1, 2, 3)", "fill a square"),
        ("gabor_filter(0, 1, 1, 0, 0, 0, MAP_PLAN, 2, KERNEL_1D)", "frequency must be above 0"),
        ("gabor_filter(3, 1, 1, 0, 0, 0, 7, 2, KERNEL_1D)", "neither MAP_PLAN nor MAP_LOG_POLAR"),
    ],
)
def test_misuse_is_named(filtered, noise, call, message):
    with pytest.raises(SourceError, match=message):
        filtered(call, noise(dtype=np.float32))


@pytest.mark.parametrize("seed", range(10))
def test_responses_at_a_few_points_are_those_of_the_whole_image(seed):
    random = np.random.default_rng(seed)
    image = random.random(random.integers(20, 40, 2), np.float32)
    shape = (2 * seed + 1,) * 2 if seed < 4 else 2 * random.integers(0, 9, 2) + 1
    kernel = random.normal(size=shape).astype(np.float32)
    sampler = Sampler(image.shape, *random.integers(-3, 42, (2, 5, 6)))
    tape, (few, of_whole) = Tape(Context(None, {})), np.empty((2, 5, 6), np.float32)
    sampler.read_correlation(image, kernel, few, tape)
    sampler.read(correlate(image, kernel, np.empty_like(image), tape), of_whole, tape)
    assert_allclose(few, of_whole, atol=1e-4)
