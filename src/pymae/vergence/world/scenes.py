"""Scenes of the world: the default one from the package's files, any other from a rendering process."""

import io
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np

from pymae.errors import PymaeError
from pymae.images import read_image, write_image
from pymae.vergence.scene import Scene

_DEFAULT = Path(__file__).with_name("default")
_TRUTH_STEPS_PER_PIXEL = 256


def load_scene(pose: int = 0) -> Scene:
    """The world with the arm in a numbered pose. Pose 0 ships with pymae, so it needs no OpenGL."""
    if pose != 0:
        return render_scene(pose)
    truth_steps = read_image(_DEFAULT / "truth.png", stored_values=True)
    return Scene(
        left=read_image(_DEFAULT / "left.png"),
        right=read_image(_DEFAULT / "right.png"),
        truth=truth_steps.astype(np.float32) / _TRUTH_STEPS_PER_PIXEL,
        subject=read_image(_DEFAULT / "subject.png") > 0,
    )


def render_scene(pose: int) -> Scene:
    """Draw the world afresh, in a process of its own: GLFW wants a main thread and no other GL context."""
    if pose < 0:
        raise PymaeError(f"there is no pose {pose}: poses count from 0")
    command = [sys.executable, "-P", "-m", "pymae.vergence.world.renderer", str(pose)]
    renderer = subprocess.run(command, env=os.environ | _backend_settings(), capture_output=True)
    if renderer.returncode != 0:
        complaints = re.findall(r"^\S*Error: .*", renderer.stderr.decode(errors="replace"), re.MULTILINE)
        cause = complaints[-1].rstrip("(\r") if complaints else f"exit status {renderer.returncode}"
        raise PymaeError(
            f"cannot render pose {pose}: {cause}\n"
            "Rendering needs OpenGL 3.3; on Debian or Ubuntu, install libegl1, libgl1 and libgl1-mesa-dri."
        )
    return Scene(*np.load(io.BytesIO(renderer.stdout)).values())


def _backend_settings() -> dict[str, str]:
    has_display = sys.platform != "linux" or os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    return {} if has_display else {"PYOPENGL_PLATFORM": "egl", "EGL_PLATFORM": "surfaceless"}


def rewrite_default_scene() -> None:
    scene = render_scene(0)
    assert scene.truth is not None and scene.subject is not None
    write_image(_DEFAULT / "left.png", scene.left)
    write_image(_DEFAULT / "right.png", scene.right)
    write_image(_DEFAULT / "truth.png", np.rint(scene.truth * _TRUTH_STEPS_PER_PIXEL).astype(np.uint16))
    write_image(_DEFAULT / "subject.png", scene.subject.astype(np.uint8) * 255)
