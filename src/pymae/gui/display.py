"""Whether a window can open. Dear PyGui aborts the process if it cannot, so another process tries first."""

import os
import subprocess
import sys

_USUAL_SIZE = (1366, 768)
_PATIENCE_SECONDS = 30
_NO_ANSWER = 3
_TRIAL = f"""
import glfw
if not glfw.init(): raise SystemExit({_NO_ANSWER})
import dearpygui.dearpygui
glfw.window_hint(glfw.VISIBLE, False)
glfw.window_hint(glfw.CONTEXT_VERSION_MAJOR, 3)
if not glfw.create_window(1, 1, "", None, None): raise SystemExit(1)
if monitor := glfw.get_primary_monitor(): print(*glfw.get_monitor_workarea(monitor)[2:])
"""


class NoWindow(Exception):
    """Its message says why."""


def screen_size() -> tuple[int, int]:
    """The size at which to open the window."""
    if sys.platform != "linux":
        return _USUAL_SIZE
    display = os.environ.get("DISPLAY")
    if not display:
        raise NoWindow("there is no display")
    command, settings = [sys.executable, "-P", "-c", _TRIAL], os.environ | {"PYGLFW_LIBRARY_VARIANT": "x11"}
    try:
        trial = subprocess.run(command, env=settings, capture_output=True, timeout=_PATIENCE_SECONDS)
    except subprocess.TimeoutExpired:
        trial = subprocess.CompletedProcess(command, _NO_ANSWER)
    if trial.returncode:
        fault = "does not answer" if trial.returncode == _NO_ANSWER else "has no OpenGL 3"
        raise NoWindow(f"the display {display} {fault}")
    width, height = trial.stdout.split()[-2:] or _USUAL_SIZE
    return int(width), int(height)
