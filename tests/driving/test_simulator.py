"""The embedded simulator, and the bands that come of its views."""

import math

import cv2
import numpy as np
import pytest

from pymae.driving.bands import bands_of
from pymae.driving.embedded import Chassis, Embedded, Scenery
from pymae.driving.kernels.senses import FULL_FLOW
from pymae.driving.simulator import STEP, Camera, View
from pymae.driving.tracks import load_track

LARGE = Camera(213, 160)
BARE = Scenery(trees=0)


def started(track="oval", scenery=BARE, camera=LARGE, start=0, steps=0):
    simulator = Embedded(load_track(track), scenery, start=start)
    car = simulator.reset(camera)
    for _ in range(steps):
        car = simulator.step(0, 1)
    return simulator, car


def rays(camera):
    """Each pixel's x / z and y / z."""
    y, x = np.mgrid[: camera.height, : camera.width] + 0.5
    return (x - camera.width / 2) / camera.focal, (y - camera.height / 2) / camera.focal


@pytest.mark.parametrize("camera", [Camera(), LARGE, Camera(9, 8)], ids=str)
def test_a_straight_looks_as_geometry_says(camera):
    view = started(camera=camera, start=-150)[0].view()
    across, down = rays(camera)
    with np.errstate(divide="ignore"):
        wall, ground = (7.5 + 3) / abs(across), np.where(down > 0, 1.2 / down, np.inf)
    is_wall = (wall < ground) & (1.2 - down * wall < 2) & (wall < BARE.sight)
    assert view.depth == pytest.approx(np.where(is_wall, wall, ground), rel=1e-4)
    is_ground = ~is_wall & (ground < BARE.sight)
    is_road = is_ground & (abs(across) * np.minimum(ground, 1e6) < 7.5)
    for colour, pixels in (
        (BARE.road, is_road),
        (BARE.grass, is_ground & ~is_road),
        (BARE.sky, np.isinf(view.depth)),
    ):
        assert np.allclose(view.colour[pixels], colour)


def test_left_in_the_world_is_left_in_the_picture():
    simulator, _ = started(steps=20)
    for steering in [0.3] * 5 + [-0.3] * 5:
        car = simulator.step(steering, 0)
    assert car.offset > 0.5 and car.y == pytest.approx(car.offset)
    horizon = simulator.view().depth[LARGE.height // 2]
    assert horizon[0] < horizon[-1]


def test_trees_stand_behind_the_walls():
    bare, wooded = (started("circuit", Scenery(trees=trees))[0].view() for trees in (0, 8))
    changed = wooded.depth != bare.depth
    assert changed.sum() > 100 and not changed[LARGE.height // 2 :].any()
    assert np.allclose(wooded.colour[changed], BARE.tree) and (wooded.depth <= bare.depth).all()


def test_the_bands_are_the_papers():
    view = started("circuit", Scenery(), steps=5)[0].view()
    bands = bands_of(view, LARGE)
    assert np.array_equal(np.dstack([bands[name] for name in "RGB"]), view.colour)
    assert np.allclose(np.dstack([bands[name] for name in "CMY"]), 1 - view.colour)
    assert np.allclose(bands["Gray"], view.colour.mean(axis=2))
    assert np.allclose(bands["DepthMap"], np.minimum(view.depth / 100, 1))
    assert all(0 <= band.min() < band.max() <= 1 for band in bands.values())


def flow_in_pixels(view, camera):
    bands = bands_of(view, camera)
    return [(2 * bands[name] - 1) * FULL_FLOW * camera.width for name in ("OpticalFlowX", "OpticalFlowY")]


def moved_points(view, camera):
    across, down = rays(camera)
    points = np.dstack([across, down, np.ones_like(down)]) * np.minimum(view.depth, 1e6)[..., None]
    return points @ view.motion[:, :3].T + view.motion[:, 3]


def test_flow_follows_the_papers_formula_for_any_motion():
    depth = np.random.default_rng(0).uniform(5, 50, (48, 64)).astype(np.float32)
    motion = np.column_stack([cv2.Rodrigues(np.array([0.01, -0.02, 0.03]))[0], [0.1, -0.05, -0.3]])
    view, camera = View(np.zeros((48, 64, 3)), depth, motion), Camera()
    moved = moved_points(view, camera)
    for axis, (flow, ray) in enumerate(zip(flow_in_pixels(view, camera), rays(camera), strict=True)):
        assert flow == pytest.approx((moved[..., axis] / moved[..., 2] - ray) * camera.focal, abs=1e-3)


@pytest.mark.parametrize("steering", [0.0, 0.2, -0.2])
def test_flow_predicts_the_next_frames_depth(steering):
    simulator, _ = started("circuit", Scenery(), start=40, steps=25)
    simulator.step(steering, 0.03)
    now = simulator.view()
    simulator.step(steering, 0.03)
    following = simulator.view().depth
    flow_x, flow_y = flow_in_pixels(now, LARGE)
    y, x = np.mgrid[: LARGE.height, : LARGE.width].astype(np.float32)
    nearness = cv2.remap(1 / following, x + flow_x, y + flow_y, cv2.INTER_LINEAR, borderValue=math.nan)
    on_scale = np.maximum(abs(flow_x), abs(flow_y)) < 0.999 * FULL_FLOW * LARGE.width
    counted = np.isfinite(now.depth) & np.isfinite(nearness) & on_scale
    predicted = moved_points(now, LARGE)[..., 2]
    errors = abs(nearness * predicted - 1)[counted]
    errors_without_flow = abs(predicted / following - 1)[counted]
    assert counted.sum() > 5000
    assert np.median(errors) < 0.001 and np.quantile(errors, 0.9) < 0.01
    assert np.median(errors_without_flow) > 0.05


def test_the_car_speeds_up_brakes_and_never_reverses():
    simulator, car = started(steps=10)
    assert (car.speed, car.distance) == pytest.approx((5, 2.5), rel=0.01)
    assert [simulator.step(0, -1).speed for _ in range(8)][4:] == [0] * 4


def test_grip_limits_the_turn():
    simulator, before = started(steps=50)
    car = simulator.step(1, 0)
    assert car.speed * (car.heading - before.heading) / STEP == pytest.approx(Chassis().grip, rel=0.01)


def test_a_wall_stops_and_damages_the_car():
    simulator, car = started()
    while not car.has_crashed:
        assert car.damage == 0
        car = simulator.step(0, 1)
    # The bend begins at 160 m with a radius of 90 m, and the car's centre comes to 1 m of the wall.
    assert car.x == pytest.approx(160 + math.sqrt(99.5**2 - 90**2), abs=car.speed * STEP)
    assert car.damage == pytest.approx((car.speed * math.sin(math.acos(90 / 99.5)) / 30) ** 2, rel=0.2)
