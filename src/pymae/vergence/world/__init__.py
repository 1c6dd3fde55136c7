"""The paper's virtual world: a robot arm in a room, seen by two parallel cameras."""

from pymae.vergence.world.scenes import load_scene, render_scene

__all__ = ["load_scene", "render_scene"]
