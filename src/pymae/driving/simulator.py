"""What a driver needs of a simulator. The embedded one and TORCS both offer it."""

from typing import NamedTuple, Protocol

import numpy as np

from pymae.driving.kernels.records import STEP, Camera, Car
from pymae.driving.tracks import Track

__all__ = ["STEP", "Camera", "Car", "Simulator", "View"]


class View(NamedTuple):
    """What the camera has before it, top row first. In its frame x points right, y down and z ahead."""

    colour: np.ndarray  # Red, green and blue from 0 to 1, on the last axis.
    depth: np.ndarray  # z in metres. The sky is infinitely far.
    motion: np.ndarray  # [R | D], 3 by 4: over the last step, a fixed point moved from P to R P + D.


class Simulator(Protocol):
    track: Track

    def reset(self, camera: Camera) -> Car:
        """Put the car at the start, at rest."""

    def step(self, steering: float, pedal: float) -> Car:
        """Drive for `STEP` seconds. Both run from -1 to 1: left and throttle are positive."""

    def view(self) -> View: ...
