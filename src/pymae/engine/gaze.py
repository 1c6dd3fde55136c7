"""How an input's window follows its gaze. Coordinates are NADL's: y grows upward."""

from collections.abc import Mapping

from pymae.engine.context import Variable
from pymae.engine.layers import Input
from pymae.graph.predefined import CONSTANTS


def window_is_centred(variables: Mapping[str, Variable]) -> bool:
    return variables["TYPE_MOVING_FRAME"].value == CONSTANTS["MOVING_CENTER"]


def follow_gaze(moved: Input, variables: Mapping[str, Variable], *, is_generated: bool) -> None:
    """Centre the window on the gaze. Under STOP, only once the gaze has left it for another visible place."""
    window, image = moved.shape[::-1], moved.source.narrow_pixels.shape[1::-1]
    visible = image if variables["TYPE_SHOW"].value == CONSTANTS["SHOW_WINDOW"] else window
    origin = list(moved.origin)
    for axis, gaze in enumerate(map(int, moved.upward_gaze)):
        has_left = not origin[axis] <= gaze < origin[axis] + window[axis]
        if window_is_centred(variables) or (has_left and 0 <= gaze < visible[axis]):
            origin[axis] = gaze - window[axis] // 2
        if not is_generated:
            origin[axis] = max(0, min(origin[axis], image[axis] - window[axis]))
    moved.origin = origin[0], origin[1]


def gaze_in_window(looking: Input, variables: Mapping[str, Variable]) -> tuple[int, int]:
    """The cell of the input's layer that log-polar filters centre on."""
    if window_is_centred(variables):
        return looking.spec.width // 2, looking.spec.height // 2
    (x, y), (left, bottom) = looking.upward_gaze, looking.origin
    return int(x) - left, int(y) - bottom
