"""The embedded camera. Ground is flat and walls are upright, so one ray serves a whole column of pixels.

In the camera's frame x points right and z ahead. A column's ray has the slope x / z. Nearness is 1 / z.
"""

import math
from typing import Any

import numpy as np

from pymae.driving.kernels.lanes import (
    WIDTH,
    lane_numbers,
    load,
    magnitude,
    maximum,
    minimum,
    splat,
    store,
    where,
)
from pymae.driving.kernels.records import FOCAL_PER_ROW, Camera, Car, Stage
from pymae.kernels.compiling import inlined, kernel

SKY, ROAD, GRASS, WALL, TREE = range(5)

# The rows of `columns`: the ray's slope, then for walls and for road edges the nearness of the first three
# crossings and the shade of the first.
_SLOPE, _WALLS, _EDGES = 0, 1, 5
COLUMN_ROWS = 9

_DARK_PANEL = 0.8
_TREE_SPREAD = 0.25  # A tree's radius at the ground, over its height.

Pose = tuple[float, float, float, float]
Picture = tuple[np.ndarray, np.ndarray]  # The planes of red, green and blue, and the plane of metres.


@inlined
def _seen_from(pose: Pose, x: float, y: float) -> tuple[float, float]:
    eye_x, eye_y, cos, sin = pose
    return (x - eye_x) * sin - (y - eye_y) * cos, (x - eye_x) * cos + (y - eye_y) * sin


@inlined
def _cast(
    lines: np.ndarray, pieces: np.ndarray, pose: Pose, sight: float, width: int, columns: np.ndarray, row: int
) -> None:
    first, second, third, shades = columns[row], columns[row + 1], columns[row + 2], columns[row + 3]
    for x in range(0, width, WIDTH):
        store(first, x, splat(0))
        store(second, x, splat(0))
        store(third, x, splat(0))
    widest = columns[_SLOPE, width - 1]
    for side in range(2):
        point = pieces[0]
        x1, z1 = _seen_from(pose, lines[side, point, 0], lines[side, point, 1])
        for _ in range(pieces[1]):
            point = point + 1 if point + 1 < lines.shape[1] else 1
            x0, z0 = x1, z1
            x1, z1 = _seen_from(pose, lines[side, point, 0], lines[side, point, 1])
            area = x0 * z1 - x1 * z0
            is_aside = (
                min(x0 - widest * z0, x1 - widest * z1) > 0 or max(x0 + widest * z0, x1 + widest * z1) < 0
            )
            if is_aside or max(z0, z1) <= 0 or min(z0, z1) > sight or area == 0:
                continue
            rise, base = (z1 - z0) / area, (x0 - x1) / area
            shade = _DARK_PANEL if point & 1 else 1.0
            for x in range(0, width, WIDTH):
                slope = load(columns[_SLOPE], x)
                nearness = slope * rise + base
                is_hit = ((slope * z0 > x0) ^ (slope * z1 > x1)) & (nearness > 1 / sight)
                nearness = where(is_hit, nearness, 0)
                a, b = load(first, x), load(second, x)
                store(shades, x, where(nearness > a, shade, load(shades, x)))
                store(first, x, maximum(a, nearness))
                store(second, x, maximum(b, minimum(a, nearness)))
                store(third, x, maximum(load(third, x), minimum(b, nearness)))


@inlined
def _covers(wall: Any, drop: float, stage: Stage) -> Any:
    """Whether a ray that falls by `drop` for each metre meets the wall between its foot and its top."""
    return (wall * stage.camera_height > drop) & (wall * (stage.camera_height - stage.wall_height) < drop)


@inlined
def _paint(
    stage: Stage, camera: Camera, is_on_road: bool, in_colour: bool, columns: np.ndarray, picture: Picture
) -> None:
    planes, depths = picture
    width, height, colours = camera.width, camera.height, stage.colours
    per_row, horizon = 1 / (FOCAL_PER_ROW * height), (0.5 + stage.horizon) * height
    # From right to left, because the last lanes of a row spill into the start of the next.
    for x in range((width - 1) // WIDTH * WIDTH, -1, -WIDTH):
        near, far = load(columns[_WALLS], x), load(columns[_WALLS + 1], x)
        near_metres, far_metres, shade = 1 / near, 1 / far, load(columns[_WALLS + 3], x)
        for y in range(height):
            drop = (y + 0.5 - horizon) * per_row
            at = y * width + x
            is_near, is_far = _covers(near, drop, stage), _covers(far, drop, stage)
            behind = stage.camera_height / drop if drop > 0 else math.inf
            store(depths, at, where(is_near, near_metres, where(is_far, far_metres, behind)))
            if not in_colour:
                continue
            ground = max(1 / behind, 1 / stage.sight)
            has_crossed = (
                (load(columns[_EDGES], x) > ground)
                ^ (load(columns[_EDGES + 1], x) > ground)
                ^ (load(columns[_EDGES + 2], x) > ground)
            )
            here, beyond = (ROAD, GRASS) if is_on_road else (GRASS, ROAD)
            if behind > stage.sight:
                here = beyond = GRASS if drop > 0 else SKY
            for band in range(3):
                wall = colours[WALL, band]
                colour = where(is_far, wall, where(has_crossed, colours[beyond, band], colours[here, band]))
                store(planes[band], at, where(is_near, shade * wall, colour))


@inlined
def _plant(
    stage: Stage, camera: Camera, place: tuple[float, float], tall: float, in_colour: bool, picture: Picture
) -> None:
    """Draw a tree, as a triangle that faces the camera."""
    planes, depths = picture
    width, height = camera.width, camera.height
    scale = FOCAL_PER_ROW * height / place[1]
    middle = width / 2 + place[0] * scale
    foot = (0.5 + stage.horizon) * height + stage.camera_height * scale
    top, radius = foot - tall * scale, tall * scale * _TREE_SPREAD
    for x in range(max(int(middle - radius), 0), min(int(middle + radius + 1), width), WIDTH):
        away = where(lane_numbers() < width - x, magnitude(lane_numbers() + (x + 0.5 - middle)), math.inf)
        for y in range(max(int(top), 0), min(int(foot + 0.5), height)):
            at = y * width + x
            metres = load(depths, at)
            shows = (away < (y + 0.5 - top) * _TREE_SPREAD) & (metres > place[1])
            store(depths, at, where(shows, place[1], metres))
            if in_colour:
                for band in range(3):
                    store(planes[band], at, where(shows, stage.colours[TREE, band], load(planes[band], at)))


@kernel
def render(
    stage: Stage,
    camera: Camera,
    car: Car,
    piece: int,
    is_on_road: bool,
    in_colour: bool,
    columns: np.ndarray,
    picture: Picture,
) -> None:
    """Draw the depths and, if `in_colour`, the colours. `columns` is scratch."""
    width, count = camera.width, len(stage.in_sight)
    pose = car.x, car.y, math.cos(car.heading), math.sin(car.heading)
    pieces = stage.in_sight[piece % count]
    for x in range(0, width, WIDTH):
        store(columns[_SLOPE], x, (lane_numbers() + (x + 0.5 - width / 2)) / (FOCAL_PER_ROW * camera.height))
    _cast(stage.walls, pieces, pose, stage.sight, width, columns, _WALLS)
    if in_colour:
        _cast(stage.edges, pieces, pose, stage.sight, width, columns, _EDGES)
    _paint(stage, camera, is_on_road, in_colour, columns, picture)
    for point in range(pieces[0], pieces[0] + pieces[1]):
        for side in range(2):
            tree = stage.trees[side, point if point < count else point - count]
            if tree[2] > 0:
                place = _seen_from(pose, tree[0], tree[1])
                if 1 < place[1] < stage.sight:
                    _plant(stage, camera, place, tree[2], in_colour, picture)
