"""The matcher's kernels against plain numpy."""

import cv2
import numpy as np
import pytest

from pymae.vergence.matching import costs, paths, pooling, smoothing

SHAPES = [(1, 1), (2, 7), (21, 70), (70, 9)]


def picture(shape, seed):
    return np.random.default_rng(seed).uniform(100, 130, (*shape, 3)).astype(np.float32)


def halved(planes):
    even = np.pad(planes, [(0, size % 2) for size in planes.shape[:2]] + [(0, 0)] * (planes.ndim - 2), "edge")
    return (even[::2, ::2] + even[::2, 1::2] + even[1::2, ::2] + even[1::2, 1::2]) / 4


def doubled(planes, like):
    return planes.repeat(2, 0).repeat(2, 1)[: like.shape[0], : like.shape[1]]


def blurred(planes):
    flat = planes.reshape(*planes.shape[:2], -1)
    return cv2.GaussianBlur(flat, (3, 3), 0, borderType=cv2.BORDER_REPLICATE).reshape(planes.shape)


def plain_pool(cost, guide):
    terms = np.dstack([guide.astype(float) / 255 - 0.5, np.ones(cost.shape)])
    normal, moments, fits = terms[..., None] * terms[..., None, :], (terms * cost[..., None])[..., None], []
    for share in pooling._SHARES:
        normal, moments = halved(normal), halved(moments)
        ridge = np.diag([pooling._RIDGE] * 3 + [0])
        fits.append(share * np.linalg.solve(blurred(normal) + ridge, blurred(moments))[..., 0])
    fit = blurred(fits.pop())
    for finer in reversed(fits):
        fit = blurred(finer + doubled(fit, finer))
    return (doubled(fit, cost) * terms).sum(axis=2)


def plain_paths(volume, guide, step):
    """Downward paths."""
    contrast = np.abs(np.diff(guide, axis=0)).max(axis=2)
    fading = (1 - paths._LEAST_PENALTY) * np.exp(-contrast / paths._EDGE_CONTRAST)
    stiffness = costs.COST_UNIT * (paths._LEAST_PENALTY + fading)
    levels = np.arange(len(volume))
    change = np.abs(levels[:, None] - levels)[..., None]
    totals = volume.astype(int)
    for y, row in enumerate(stiffness):
        penalty = np.select(
            [change == 1, change > 1], [(step * row).astype(int), (paths._JUMP * row).astype(int)]
        )
        totals[:, y + 1] += (totals[:, y] + penalty).min(axis=1) - totals[:, y].min(axis=0)
    return totals


def plain_both_ways(volume, guide, step):
    return plain_paths(volume, guide, step) + plain_paths(volume[:, ::-1], guide[::-1], step)[:, ::-1]


@pytest.mark.parametrize("shape", SHAPES)
def test_pooling(shape):
    guide, sheets = picture(shape, 0), np.random.default_rng(1).random((2, *shape), np.float32)
    expected = [plain_pool(cost, guide) for cost in sheets]
    pooling.pool(sheets, pooling.Pooling.along(guide))
    np.testing.assert_allclose(sheets, expected, atol=1e-3)


@pytest.mark.parametrize("shift", [-4, 0, 9])
def test_costs(shift):
    own, other = picture((12, 40), 0), picture((12, 40), 1)
    (planes, census), (other_planes, other_census) = costs._describe(own), costs._describe(other)
    x = np.arange(40).clip(max(shift, 0), 39 + min(shift, 0))
    differences = np.abs(planes[..., x] - other_planes[..., x - shift])
    cost = np.minimum(differences, costs._WEIGHTS[:, None, None]).sum(axis=0)
    cost += np.bitwise_count(census[:, x] ^ other_census[:, x - shift]) * costs._CENSUS_WEIGHT
    pooled = (plain_pool(cost, own) * costs.COST_UNIT).clip(0, costs._OUTSIDE_COST)
    expected = np.where(x == np.arange(40), pooled, costs._OUTSIDE_COST)
    volume = costs.cost_volume(own, other, own, range(-4, 10), slopes=(0.0,))
    np.testing.assert_allclose(volume[shift + 4], expected, atol=2)


@pytest.mark.parametrize("shape", SHAPES)
def test_paths(shape):
    guide, volume = (
        picture(shape, 0),
        np.random.default_rng(1).integers(600, size=(9, *shape), dtype=np.int16),
    )
    totals = plain_both_ways(volume, guide, paths._STEP_ALONG_COLUMN)
    totals += plain_both_ways(volume.swapaxes(1, 2), guide.swapaxes(0, 1), paths._STEP_ALONG_ROW).swapaxes(
        1, 2
    )
    best = totals.argmin(axis=0)
    rival = np.where(np.abs(np.arange(9)[:, None, None] - best) > 1, totals, np.inf).min(axis=0)
    choice = paths.choose(volume, guide, first_shift=-2)
    assert np.abs(choice.shift + 2 - best).max() <= 0.5
    np.testing.assert_allclose(choice.lead * 4 * costs.COST_UNIT, rival - totals.min(axis=0))


def test_weighted_median():
    votes, weights = np.random.default_rng(0).random((2, 25, 40), np.float32)
    expected = np.quantile(votes, 0.5, axis=0, weights=weights, method="inverted_cdf")
    np.testing.assert_allclose(
        smoothing._weighted_median(votes, weights, weights.sum(axis=0)), expected, atol=0.003
    )
