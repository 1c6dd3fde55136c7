"""Arrays as pictures on the screen."""

from collections import deque

import cv2
import dearpygui.dearpygui as dpg
import numpy as np

_FRAMES_IN_FLIGHT = 3
_MOST_CELLS_KEPT_SHARP = 256
_LABEL_COUNT = 32
# Neighbouring labels get distant hues.
_LABEL_COLOURS = cv2.cvtColor(
    np.array([[(label * 69 % 180, 150, 230) for label in range(_LABEL_COUNT)]], np.uint8), cv2.COLOR_HSV2RGB
)[0]


def to_rgb(values: np.ndarray, *, may_be_labels: bool) -> np.ndarray:
    """Greys from 0 to 255 are shown as they are, labels in colours, and other numbers stretched to fit."""
    if values.dtype != np.uint8:
        is_whole = values.dtype.kind == "i"
        values = np.nan_to_num(values.astype(np.float64), posinf=0, neginf=0)
        low, high = min(values.min(), 0), values.max()
        if may_be_labels and is_whole and low == 0 and high < _LABEL_COUNT:
            return _LABEL_COLOURS[values.astype(int)]
        if not is_whole or low < 0 or not 1 < high <= 255:
            values = (values - low) / (high - low or 1) * 255
        values = values.clip(0, 255).astype(np.uint8)
    return np.ascontiguousarray(values) if values.ndim == 3 else cv2.cvtColor(values, cv2.COLOR_GRAY2RGB)


def resized(rgb: np.ndarray, width: int, height: int) -> np.ndarray:
    """Cells that grow stay sharp squares. Those that shrink, or a photograph's that hardly grow, blend."""
    rows, columns = rgb.shape[:2]
    is_photograph = min(rows, columns) > _MOST_CELLS_KEPT_SHARP and width < 2 * columns
    blends = width < columns or height < rows or is_photograph
    return cv2.resize(
        rgb, (width, height), interpolation=cv2.INTER_AREA if blends else cv2.INTER_NEAREST_EXACT
    )


class Textures:
    """A texture is uploaded once. Deleting one that a frame still shows would crash, so that waits."""

    def __init__(self) -> None:
        self._registry = dpg.add_texture_registry()
        self._retired: deque[tuple[int, int]] = deque()

    def add(self, rgb: np.ndarray) -> int:
        rgba = np.multiply(cv2.cvtColor(rgb, cv2.COLOR_RGB2RGBA), 1 / 255, dtype=np.float32)
        return dpg.add_static_texture(rgb.shape[1], rgb.shape[0], rgba.ravel(), parent=self._registry)

    def retire(self, texture: int | None) -> None:
        if texture is not None:
            self._retired.append((dpg.get_frame_count() + _FRAMES_IN_FLIGHT, texture))

    def sweep(self) -> None:
        while self._retired and self._retired[0][0] <= dpg.get_frame_count():
            dpg.delete_item(self._retired.popleft()[1])
