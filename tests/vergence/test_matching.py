import cv2
import numpy as np
import pytest

from pymae.errors import PymaeError
from pymae.kernels.threads import get_threads, set_threads
from pymae.vergence.matching import dense, looks_swapped, match_around, match_pair, survey_pair
from pymae.vergence.world import load_scene

HEIGHT, WIDTH = 120, 200
INNER = np.s_[10:-10, 40:-40]


def texture(seed, height=HEIGHT, width=WIDTH, mean=128):
    noise = cv2.GaussianBlur(np.random.default_rng(seed).normal(0, 80, (height, width, 3)), (0, 0), 1)
    return (mean + noise).clip(0, 255).astype(np.uint8)


def wall(disparity, width=WIDTH, per_row=0.0):
    """A textured plane, whose disparity grows by `per_row` in each row."""
    canvas = texture(0, width=width + 800)
    shear = np.array([[1, -per_row, 400 - disparity], [0, 1, 0]], float)
    left = cv2.warpAffine(canvas, shear, (width, HEIGHT), flags=cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP)
    return left, canvas[:, 400 : 400 + width].copy()


def put_box(left, right, x, y, size, disparity):
    right[y : y + size, x : x + size] = box = texture(1, size, size, mean=(200, 80, 60))
    left[y : y + size, x + disparity : x + disparity + size] = box
    return left, right


def share_within(disparity, truth, tolerance=1):
    return np.mean(np.abs(disparity - truth) <= tolerance)


@pytest.fixture(scope="module")
def world():
    return load_scene(0)


@pytest.fixture(scope="module")
def world_view(world):
    return match_pair(world.left, world.right).right


def test_the_world_is_matched_to_a_fraction_of_a_pixel(world, world_view):
    assert share_within(world_view.disparity, world.truth) > 0.97
    assert np.median(np.abs(world_view.disparity - world.truth)) < 0.15


def test_wrong_pixels_have_little_confidence(world, world_view):
    is_wrong = np.abs(world_view.disparity - world.truth) > 1
    assert np.median(world_view.confidence[is_wrong]) < 0.3
    assert np.median(world_view.confidence[~is_wrong]) > 0.8


@pytest.mark.parametrize("disparity", [-90, -3.5, 0, 7.25, 270])
def test_both_eyes_find_the_disparity_untold(disparity):
    left, right = match_pair(*wall(disparity, width=450))
    start, stop = max(0, int(disparity)), 450 + min(0, int(disparity))
    assert share_within(left.disparity[:, start:stop], disparity, 0.2) > 0.97
    assert share_within(right.disparity[:, 450 - stop : 450 - start], disparity, 0.2) > 0.97


def test_a_small_near_object_is_found():
    matches = match_pair(*put_box(*wall(5, width=450), x=60, y=50, size=16, disparity=260))
    assert share_within(matches.right.disparity[50:66, 60:76], 260) > 0.8


def test_a_steep_floor_is_followed():
    disparity = match_pair(*wall(-40, width=300, per_row=0.8)).right.disparity
    assert share_within(disparity[:, 60:-60], -40 + 0.8 * np.arange(HEIGHT)[:, None]) > 0.9


def test_a_darker_eye_in_other_rows_is_aligned_and_keeps_its_own_pixels():
    left, right = put_box(*wall(4), x=70, y=40, size=40, disparity=14)
    left = (0.7 * np.roll(left, 3, axis=0)).astype(np.uint8)
    alignment = survey_pair(left, right).alignment
    assert np.dot(alignment.row_offset, (100, 60, 1)) == pytest.approx(3, abs=0.1)
    assert alignment.gain == pytest.approx([1 / 0.7] * 3, rel=0.02)
    matches = match_pair(left, right)
    assert list(np.flatnonzero(matches.right.disparity[:, 90] > 9)) == list(range(40, 80))
    assert list(np.flatnonzero(matches.left.disparity[:, 104] > 9)) == list(range(43, 83))


def test_what_one_eye_alone_sees_is_background_and_unsure():
    view = match_pair(*put_box(*wall(4), x=70, y=40, size=40, disparity=20)).left
    hidden = np.s_[44:76, 76:88]
    assert share_within(view.disparity[hidden], 4) > 0.9
    assert view.confidence[hidden].mean() < 0.1


def test_blank_and_unrelated_images_give_no_confidence():
    blank = np.full((HEIGHT, WIDTH), 90, np.uint8)
    assert match_pair(blank, blank).right.confidence.max() < 0.01
    assert match_pair(texture(1), texture(2)).right.confidence.mean() < 0.2


@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (9, 1), (2, 2, 3), (17, 11, 3)])
def test_tiny_images_get_answers(shape):
    left, right = np.random.default_rng(0).integers(256, size=(2, *shape), dtype=np.uint8)
    matches = match_pair(left, right)
    for disparity, confidence in matches:
        assert disparity.shape == confidence.shape == shape[:2]
        assert disparity.dtype == confidence.dtype == np.float32
        assert np.isfinite(disparity).all() and ((confidence >= 0) & (confidence <= 1)).all()
    assert np.isfinite(match_around(left, right, 0, 0, survey_pair(left, right))).all()
    assert not looks_swapped(left, right, matches)


def test_a_grey_eye_matches_a_colour_one():
    left, right = wall(6)
    assert (
        share_within(match_pair(cv2.cvtColor(left, cv2.COLOR_RGB2GRAY), right).right.disparity[INNER], 6)
        > 0.99
    )


def test_a_search_too_large_for_memory_goes_from_coarse_to_fine(monkeypatch):
    monkeypatch.setattr(dense, "_MOST_CELLS", 100_000)
    left, right = put_box(*wall(4.5, width=201), x=70, y=40, size=40, disparity=21)
    disparity = match_pair(left, right).right.disparity
    assert share_within(disparity[40:80, 70:110], 21, 0.3) > 0.9
    assert share_within(disparity[90:, :180], 4.5, 0.3) > 0.95


def test_threads_do_not_change_the_answer(world, world_view):
    before = get_threads()
    set_threads(before + 1)
    try:
        assert np.array_equal(match_pair(world.left, world.right).right, world_view)
    finally:
        set_threads(before)


def test_single_points_are_matched(world):
    survey = survey_pair(world.left, world.right)
    points = np.random.default_rng(0).integers((0, 0), (512, 460), (60, 2))
    found = [match_around(world.left, world.right, x, y, survey).disparity for y, x in points]
    assert share_within(np.array(found), world.truth[*points.T]) > 0.93


def test_a_point_needs_only_its_strip_and_an_old_survey():
    survey = survey_pair(*wall(30))
    left, right = wall(32)
    left[:30] = left[90:] = 0
    disparity, confidence = match_around(left, right, 80, 60, survey)
    assert disparity == pytest.approx(32, abs=0.1) and confidence > 0.9


@pytest.mark.parametrize("crop", [0, 15, 60])
def test_swapped_eyes_are_told_from_negative_disparities(world, crop):
    left, right = world.left[100:400, crop:], world.right[100:400, : 512 - crop]
    assert not looks_swapped(left, right, match_pair(left, right))
    assert looks_swapped(right, left, match_pair(right, left))


def test_bad_input_is_named():
    left, right = wall(3)
    with pytest.raises(PymaeError, match="200x120 and 199x120"):
        match_pair(left, right[:, 1:])
    with pytest.raises(PymaeError, match="a pair of 1000000x1000000 pixels needs"):
        match_pair(*np.broadcast_to(np.uint8(0), (2, 10**6, 10**6)))
    with pytest.raises(PymaeError, match="at most 32,000"):
        match_pair(*np.zeros((2, 1, 40_000), np.uint8))
    with pytest.raises(PymaeError, match=r"\(200, 5\) lies outside the 200x120"):
        match_around(left, right, 200, 5, survey_pair(left, right))
