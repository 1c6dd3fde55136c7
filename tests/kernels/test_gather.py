import numpy as np
import pytest

from pymae.kernels import gather, reference
from pymae.kernels.bands import InBand, fastest_in_range
from pymae.kernels.batch_gather import suits_batch
from pymae.kernels.gather import AnyNonzero, InRange, LessThanFirst, LessThanNext
from pymae.kernels.patterns import pack, unpack

NEURONS = 21
WIDTHS = [1, 80, 511, 512, 2048, 4096]
COMPARISONS = [(LessThanNext, reference.less_than_next), (LessThanFirst, reference.less_than_first)]


@pytest.fixture
def random():
    return np.random.default_rng(1)


@pytest.mark.parametrize("synapses", WIDTHS)
def test_unpack_undoes_pack(random, synapses):
    bits = random.random((3, NEURONS, synapses)) < 0.5
    assert np.array_equal(unpack(pack(bits), NEURONS, synapses), bits)


@pytest.mark.parametrize("cell_count", [300, 70_000])
@pytest.mark.parametrize("synapses", WIDTHS)
def test_in_range_equals_the_reference(random, synapses, cell_count):
    cells = random.integers(256, size=(3, cell_count), dtype=np.uint8)
    offsets = random.integers(cell_count, size=(NEURONS, synapses))
    low, high = random.integers(256, size=(2, NEURONS, synapses), dtype=np.uint8)
    expected = reference.in_range(cells, offsets, low, high)
    assert np.array_equal(InRange(offsets, low, high)(cells), pack(expected))


@pytest.mark.parametrize("cell_count", [2, 300])
@pytest.mark.parametrize("synapses", WIDTHS)
def test_bands_equal_the_reference(random, synapses, cell_count):
    cells = random.integers(256, size=(3, cell_count), dtype=np.uint8)
    offsets = random.integers(cell_count, size=(NEURONS, synapses))
    low = random.integers(8, size=offsets.shape, dtype=np.uint8) * 32
    high = np.where((low > 0) & (random.random(low.shape) < 0.1), 0, low + 31)
    expected = reference.in_range(cells, offsets, low, high)
    assert np.array_equal(InBand(offsets, low, high)(cells), pack(expected))


@pytest.mark.parametrize(
    ("low", "high", "rule"), [(32, 63, InBand), (1, 0, InBand), (33, 63, InRange), (128, 255, InRange)]
)
def test_only_bands_are_turned_inside_out(low, high, rule):
    offsets = np.ones((4, 8), np.uint8)
    assert type(fastest_in_range(offsets, offsets * low, offsets * high)) is rule


@pytest.mark.parametrize(("rule", "plain"), COMPARISONS)
@pytest.mark.parametrize("dtype", [np.uint8, np.int32, np.float32])
@pytest.mark.parametrize("synapses", WIDTHS)
def test_comparisons_equal_the_reference(random, synapses, dtype, rule, plain):
    cells = random.integers(-200, 200, size=(3, 300)).astype(dtype)
    if dtype == np.float32:
        cells[:, :30] = np.nan
    offsets = random.integers(300, size=(NEURONS, synapses))
    assert np.array_equal(rule(offsets)(cells), pack(plain(cells, offsets)))


@pytest.mark.parametrize(("rule", "plain"), COMPARISONS)
@pytest.mark.parametrize("dtype", [np.uint8, np.int32, np.float32])
@pytest.mark.parametrize(("synapses", "samples"), [(16, 37), (80, 8), (511, 16)])
def test_batches_side_by_side_equal_the_reference(random, synapses, samples, dtype, rule, plain):
    cells = random.integers(-200, 200, size=(samples, 70)).astype(dtype)
    if dtype == np.float32:
        cells[:, ::9] = np.nan
    offsets = random.integers(71 - NEURONS, size=(NEURONS, synapses)) + np.arange(NEURONS)[:, None]
    assert suits_batch(cells, offsets)
    assert np.array_equal(rule(offsets)(cells), pack(plain(cells, offsets)))


@pytest.mark.parametrize(("rule", "plain"), COMPARISONS)
@pytest.mark.parametrize("synapses", WIDTHS)
def test_weighted_colours_equal_the_reference(random, synapses, rule, plain):
    cells = random.integers(2**24, size=(3, 300), dtype=np.int32)
    offsets = random.integers(300, size=(NEURONS, synapses))
    weights = random.integers(2**24, size=offsets.shape)
    assert np.array_equal(rule(offsets, weights)(cells), pack(plain(cells, offsets, weights)))


@pytest.mark.parametrize("reach", [100, 70_000])
def test_comparisons_on_a_large_layer_equal_the_reference(random, reach):
    cells = random.integers(256, size=(2, 150_000), dtype=np.uint8)
    offsets = 3000 * np.arange(NEURONS)[:, None] + random.integers(9000, 9000 + reach, (NEURONS, 40))
    assert np.array_equal(LessThanNext(offsets)(cells), pack(reference.less_than_next(cells, offsets)))


@pytest.mark.parametrize(("rule", "plain"), COMPARISONS)
@pytest.mark.parametrize(("rows", "has_windows"), [(3, True), (16, True), (17, False), (99, False)])
def test_comparisons_through_windows_equal_the_reference(random, monkeypatch, rows, has_windows, rule, plain):
    """Neurons see patches 16 cells wide, up to the last cell. A window holds 16 rows of one."""
    monkeypatch.setattr(gather, "HAS_BYTE_PERMUTE", True)  # Without the instruction, plain loads pick.
    y, x = random.integers(0, (rows, 16), (70, 1000, 2)).transpose(2, 0, 1)
    offsets = 1000 * y + x + 5 * np.arange(70)[:, None]
    cells = random.integers(256, size=(3, offsets.max() + 1), dtype=np.uint8)
    compare = rule(offsets)
    for same_cells in (cells, cells.astype(np.int32)):
        assert np.array_equal(compare(same_cells), pack(plain(cells, offsets)))
    assert (compare._windows is not None) == has_windows


def test_any_nonzero_equals_the_reference(random):
    cells = (random.random((5, 300)) < 0.1).astype(np.uint8)
    offsets = random.integers(300, size=(NEURONS, 7))
    found = AnyNonzero(offsets)(cells)
    assert np.array_equal(found, reference.any_nonzero(cells, offsets))
    assert 0 < found.mean() < 1


def test_strided_arrays_give_the_same_bits(random):
    cells = random.integers(256, size=(300, 4), dtype=np.uint8).T
    offsets = random.integers(300, size=(40, NEURONS)).T
    assert np.array_equal(LessThanNext(offsets)(cells), pack(reference.less_than_next(cells, offsets)))


def test_reading_outside_the_cells_is_refused():
    with pytest.raises(ValueError, match="at least 10 cells"):
        LessThanNext(np.array([[0, 9]]))(np.zeros((1, 9), np.uint8))
    with pytest.raises(ValueError, match="negative"):
        AnyNonzero(np.array([[-1]]))


def test_ranges_refuse_cells_wider_than_a_byte():
    zero = np.zeros((1, 1), np.uint8)
    with pytest.raises(ValueError, match="uint8"):
        InRange(zero, zero, zero)(np.zeros((1, 1), np.int32))
