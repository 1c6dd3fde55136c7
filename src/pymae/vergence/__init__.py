"""Vergence: turning two eyes onto one point."""

from pymae.vergence.pairs import read_scene
from pymae.vergence.points import Points, draw_points
from pymae.vergence.rig import Rig
from pymae.vergence.scene import Scene
from pymae.vergence.world import load_scene

__all__ = ["Points", "Rig", "Scene", "draw_points", "load_scene", "read_scene"]
