"""The embedded car: a bicycle on flat ground, whose tyres limit how sharply it turns."""

import math

import numpy as np

from pymae.driving.kernels.records import STEP, Car, Chassis, Road
from pymae.kernels.compiling import inlined, kernel

_CLEARANCE = 1.0  # The car hits a wall when its centre comes this near.
_WRECKING_SPEED = 30.0  # Straight into a wall.


@inlined
def _past(road: Road, point: int, x: float, y: float) -> float:
    """How far (x, y) lies beyond the line across the track at `point`."""
    centre, tangents = road.centre, road.tangents
    return (x - centre[point, 0]) * tangents[point, 0] + (y - centre[point, 1]) * tangents[point, 1]


@inlined
def _follow(road: Road, piece: int, x: float, y: float) -> int:
    count = len(road.centre) - 1
    for _ in range(count):
        if _past(road, piece % count + 1, x, y) > 0:
            piece += 1
        elif _past(road, piece % count, x, y) < 0:
            piece -= 1
        else:
            break
    return piece


@kernel
def move(
    car: Car, piece: int, steering: float, pedal: float, chassis: Chassis, road: Road, motion: np.ndarray
) -> tuple[Car, int]:
    """The car a step later, and its piece of track, counted over all laps. The camera's `motion` is set."""
    push = pedal * (chassis.power if pedal > 0 else chassis.brakes) - chassis.drag * car.speed * car.speed
    speed = max(car.speed + push * STEP, 0.0)
    sharpest = chassis.grip / max(speed * speed, 1e-9)
    curvature = min(max(math.tan(steering * chassis.lock) / chassis.wheelbase, -sharpest), sharpest)
    travel = (car.speed + speed) / 2 * STEP
    turn = curvature * travel
    along_x, along_y = math.cos(car.heading + turn / 2), math.sin(car.heading + turn / 2)
    x, y = car.x + travel * along_x, car.y + travel * along_y

    cos, sin = math.cos(turn / 2), math.sin(turn / 2)
    motion[0, 0] = motion[2, 2] = 1 - 2 * sin * sin
    motion[0, 2], motion[2, 0] = 2 * sin * cos, -2 * sin * cos
    motion[0, 3], motion[2, 3] = -travel * sin, -travel * cos

    piece = _follow(road, piece, x, y)
    laps, at = divmod(piece, len(road.centre) - 1)
    behind, ahead = abs(_past(road, at, x, y)), abs(_past(road, at + 1, x, y))
    within = (road.distances[at + 1] - road.distances[at]) * behind / max(behind + ahead, 1e-9)
    distance = laps * road.distances[-1] + road.distances[at] + within - road.start
    from_x, from_y = road.centre[at, 0], road.centre[at, 1]
    piece_x, piece_y = road.centre[at + 1, 0] - from_x, road.centre[at + 1, 1] - from_y
    length = math.sqrt(piece_x * piece_x + piece_y * piece_y)
    offset = (piece_x * (y - from_y) - piece_y * (x - from_x)) / length

    has_crashed = abs(offset) > road.wall_offset - _CLEARANCE
    impact = speed * (piece_x * along_y - piece_y * along_x) / length / _WRECKING_SPEED
    damage = min(impact * impact, 1.0) if has_crashed else 0.0
    return Car(x, y, car.heading + turn, speed, distance, offset, damage, has_crashed), piece
