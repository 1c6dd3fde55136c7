"""What the child process tells its parent about the car."""

from typing import NamedTuple


class Report(NamedTuple):
    x: float  # This and the next two count from the start line, as on our own tracks.
    y: float
    heading: float
    speed: float
    distance: float
    offset: float
    damage_points: int
    has_crashed: bool
    pose: list[float]  # 4x4, for row vectors: from the car's frame (ahead, left, up) to the world's
    eye: list[float]  # in the car's frame
    sight: float  # the far clipping plane, in metres
