"""What Python and the kernels hand each other. Numba compiles anew if an int stands in a float's place."""

import math
from typing import NamedTuple

import numpy as np

STEP = 0.1  # Seconds from one decision to the next.
FOCAL_PER_ROW = 0.5 / math.tan(math.radians(67.5 / 2))  # The view from the bonnet in TORCS.


class Camera(NamedTuple):
    width: int = 64
    height: int = 48
    depth_range: float = 100.0  # The metres at which the depth map reaches 1.

    @property
    def focal(self) -> float:
        """In pixels."""
        return FOCAL_PER_ROW * self.height


class Car(NamedTuple):
    """In metres, seconds and radians. Left is positive."""

    x: float
    y: float
    heading: float
    speed: float
    distance: float  # Along the track from the start, over all laps.
    offset: float  # From the centre line.
    damage: float  # From 0 to 1.
    has_crashed: bool


class Chassis(NamedTuple):
    wheelbase: float = 2.6
    lock: float = 0.366  # The front wheels' angle at full steering.
    grip: float = 12.0  # The most sideways acceleration.
    power: float = 5.0  # The acceleration at full throttle.
    brakes: float = 10.0
    drag: float = 0.0014  # The deceleration, over the square of the speed.


class Road(NamedTuple):
    """A track as the car meets it. Each array has a row for each point, and the first again at the end."""

    centre: np.ndarray
    tangents: np.ndarray
    distances: np.ndarray
    half_width: float
    wall_offset: float
    start: float


class Stage(NamedTuple):
    """A track as the camera sees it."""

    walls: np.ndarray  # Side, point, x and y.
    edges: np.ndarray  # The same for the edges of the road.
    trees: np.ndarray  # Side, point, x and y and height. A height of 0 is no tree.
    in_sight: np.ndarray  # For each piece, the first piece to draw and how many.
    colours: np.ndarray  # Sky, road, grass, wall and tree.
    wall_height: float
    camera_height: float
    horizon: float
    sight: float


class Program(NamedTuple):
    """A driver, compiled."""

    code: np.ndarray  # Operation, target, two operands, and whether it works on a window.
    numbers: np.ndarray  # The registers, with the constants in place.
    steering: int  # The registers of the two results.
    speed: int
    bands: int  # A bit for each band that it reads.
    planes: int
    camera: Camera
    top_speed: float
    steering_rate: float


class Tally(NamedTuple):
    """An episode so far."""

    steps: int = 0
    ending: int = 0
    steering: float = 0.0
    steering_range: tuple[float, float] = (0.0, 0.0)
    steering_changes: float = 0.0
    first_output_range: tuple[float, float] = (math.inf, -math.inf)
    second_output_range: tuple[float, float] = (math.inf, -math.inf)
    steps_off_road: int = 0
    furthest: float = 0.0
    milestone: float = 0.0  # The distance at the last check for a stall.
