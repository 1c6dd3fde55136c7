"""The two inputs of a vergence architecture, which start on the bundled scene."""

from functools import cache

from pymae.engine.context import Context
from pymae.registry import decorators as register
from pymae.vergence.scene import Scene
from pymae.vergence.world import load_scene

LEFT, RIGHT = "image_left", "image_right"
"""The inputs' names in the paper, by which scripts and commands find the eyes."""


@cache
def default_scene() -> Scene:
    return load_scene(0)


@register.generator
def left_camera(context: Context) -> None:
    """Starts on the bundled scene's left view, looking at its middle."""
    _open_once(context, "left")


@register.generator
def right_camera(context: Context) -> None:
    """Starts on the bundled scene's right view, looking at its middle."""
    _open_once(context, "right")


@register.generator(only_beside=("input_controller_left", "input_controller_right"))
def input_generator(context: Context) -> None:
    """The paper's generator, which tells the eyes apart by their controllers."""
    controller = context.network.controllers.get(context.input.name)
    is_right = controller is None or controller.call.callback.name == "input_controller_right"
    _open_once(context, "right" if is_right else "left")


@register.controller
def input_controller_right() -> None:
    """The dominant eye has nothing to decide: the operator or the script aims it."""


def _open_once(context: Context, view: str) -> None:
    if not context.cache:
        context.cache["is open"] = True
        context.input.show(getattr(default_scene(), view))
        height, width = context.input.image.shape[:2]
        context.input.gaze = width // 2, height // 2
