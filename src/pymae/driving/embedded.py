"""The embedded simulator: a flat track between walls, with grass and trees."""

import math
from dataclasses import dataclass

import numpy as np

from pymae.driving.bands import as_images, new_planes
from pymae.driving.kernels.car import move
from pymae.driving.kernels.racing import Limits, race
from pymae.driving.kernels.records import Chassis, Program, Road, Stage, Tally
from pymae.driving.kernels.rendering import COLUMN_ROWS, render
from pymae.driving.kernels.senses import BLUE
from pymae.driving.simulator import Camera, Car, View
from pymae.driving.tracks import Track

Colour = tuple[float, float, float]

_DRAWN_BEHIND = 50.0  # Metres of track. Drawing only a stretch lets a track cross itself, as on a bridge.
_DRAWN_AHEAD = 1.3  # Times the sight.
_TREE_BELT = (3.0, 20.0)  # Metres behind the wall.


@dataclass(frozen=True)
class Scenery:
    """Lengths are in metres."""

    wall_height: float = 2.0
    verge: float = 3.0  # From the edge of the road to the wall.
    trees: float = 2.5  # For each 100 m, on each side.
    tree_height: float = 9.0
    camera_height: float = 1.2
    horizon: float = 0.0  # How far it lies below the middle of the picture, in picture heights.
    sight: float = 150.0  # Nothing but ground is drawn beyond it.
    seed: int = 0  # Places the trees.
    sky: Colour = (0.55, 0.72, 0.95)
    road: Colour = (0.30, 0.30, 0.33)
    grass: Colour = (0.27, 0.52, 0.20)
    wall: Colour = (0.82, 0.78, 0.72)
    tree: Colour = (0.10, 0.30, 0.14)


class Embedded:
    def __init__(
        self, track: Track, scenery: Scenery | None = None, chassis: Chassis | None = None, start: float = 0.0
    ) -> None:
        """The car starts `start` metres along the track."""
        scenery = scenery or Scenery()
        self.track = track
        self._chassis = Chassis(*map(float, chassis or Chassis()))
        half = track.width / 2
        start = float(start % track.length)
        self._road = Road(track.centre, track.tangents, track.distances, half, half + scenery.verge, start)
        self._stage = _set_stage(track, scenery)
        self.reset(Camera())

    def reset(self, camera: Camera) -> Car:
        track, start = self.track, self._road.start
        self._piece = int(np.searchsorted(track.distances, start, side="right")) - 1
        (x, y), (next_x, next_y) = track.centre[self._piece : self._piece + 2].tolist()
        before, after = track.distances[self._piece : self._piece + 2].tolist()
        share = (start - before) / (after - before)
        place = x + share * (next_x - x), y + share * (next_y - y)
        self._car = Car(*place, math.atan2(next_y - y, next_x - x), 0.0, 0.0, 0.0, 0.0, False)
        self._camera, self._motion = camera, np.eye(3, 4)
        self._columns = new_planes(COLUMN_ROWS, camera.width)
        return self._car

    def step(self, steering: float, pedal: float) -> Car:
        self._car, self._piece = move(
            self._car, self._piece, float(steering), float(pedal), self._chassis, self._road, self._motion
        )
        return self._car

    def view(self) -> View:
        camera, is_on_road = self._camera, abs(self._car.offset) < self._road.half_width
        planes = new_planes(BLUE + 2, camera.width * camera.height)
        render(
            self._stage, camera, self._car, self._piece, is_on_road, True, self._columns, (planes, planes[-1])
        )
        images = as_images(planes, camera)
        return View(images[:-1].transpose(1, 2, 0), images[-1], self._motion.copy())

    def race(self, program: Program, limits: Limits, planes: np.ndarray) -> tuple[Tally, Car]:
        """Drive to the end of the episode without coming back to Python."""
        world = self._chassis, self._road, self._stage, self._motion, self._columns
        tally, self._car, self._piece = race(program, Tally(), limits, self._car, self._piece, *world, planes)
        return tally, self._car


def _set_stage(track: Track, scenery: Scenery) -> Stage:
    half, wall = track.width / 2, track.width / 2 + scenery.verge
    starts, count = track.distances[:-1], len(track.distances) - 1
    three_laps = np.concatenate([starts - track.length, starts, starts + track.length])
    first = np.maximum(np.searchsorted(three_laps, starts - _DRAWN_BEHIND) - 1, 0)
    last = np.searchsorted(three_laps, starts + _DRAWN_AHEAD * scenery.sight)
    return Stage(
        np.array([track.edge(wall), track.edge(-wall)]),
        np.array([track.edge(half), track.edge(-half)]),
        _plant_trees(track, scenery, wall),
        np.column_stack([first % count, np.minimum(last - first, count)]),
        np.array([scenery.sky, scenery.road, scenery.grass, scenery.wall, scenery.tree], np.float32),
        *map(float, (scenery.wall_height, scenery.camera_height, scenery.horizon, scenery.sight)),
    )


def _plant_trees(track: Track, scenery: Scenery, wall: float) -> np.ndarray:
    random, count = np.random.default_rng(scenery.seed), len(track.centre)
    chances = np.diff(track.distances, append=track.length) * scenery.trees / 100
    trees = np.zeros((2, count, 3))
    for side, sign in zip(trees, (1, -1), strict=True):
        side[:, :2] = track.edge(sign * (wall + random.uniform(*_TREE_BELT, (count, 1))))
        heights = scenery.tree_height * random.uniform(0.7, 1.3, count)
        for point in np.flatnonzero(random.random(count) < chances):
            is_clear = np.linalg.norm(track.centre - side[point, :2], axis=1).min() > wall + _TREE_BELT[0]
            side[point, 2] = heights[point] * is_clear
    return trees
