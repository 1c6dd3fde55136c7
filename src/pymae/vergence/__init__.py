"""Vergence: turning two eyes onto one point."""

from importlib import import_module
from typing import Any

from pymae.vergence.pairs import read_scene
from pymae.vergence.points import Points, draw_points
from pymae.vergence.rig import Rig
from pymae.vergence.scene import Scene
from pymae.vergence.world import load_scene

__all__ = ["Points", "Rig", "Scene", "draw_points", "load_scene", "read_scene"]
_DEPTH = (
    "Calibration", "Cloud", "DepthMap", "Follower", "Rangefinder", "Sighting", "StereoVideo", "SwappedEyes",
    "calibrate", "read_calibration",
)  # fmt: skip


def __getattr__(name: str) -> Any:
    """`depth`'s names are offered too, but only on first use, since `pymae check` must not load OpenCV."""
    if name in _DEPTH:
        return getattr(import_module("pymae.vergence.depth"), name)
    raise AttributeError(f"module 'pymae.vergence' has no attribute '{name}'")
