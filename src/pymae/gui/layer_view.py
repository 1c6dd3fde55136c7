"""One layer's window: its picture, which zooms and pans, and marks on top of it."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import dearpygui.dearpygui as dpg
import numpy as np

from pymae.graph.model import Graph, LayerSpec
from pymae.gui import theme
from pymae.gui.layout import Box
from pymae.gui.pictures import Textures, resized, to_rgb
from pymae.gui.widgets import Action, mouse_in

_ZOOM_PER_NOTCH = 1.3
_FEWEST_CELLS = 4
_THINNEST = 12
"""Pixels: a layer of one long row is stretched to stay visible."""
_OUTLINE = (0, 0, 0, 170)


class Mark(NamedTuple):
    shape: Literal["crosshair", "ring", "dot", "row"]
    x: float
    y: float
    colour: theme.Colour


class LayerView:
    def __init__(
        self, graph: Graph, layer: LayerSpec, title: str, textures: Textures, on_close: Action | None
    ) -> None:
        self.layer = layer
        self._may_be_labels = layer.name in (*graph.teachers, *graph.teachers.values())
        self.window = dpg.add_window(
            label=title,
            min_size=(30, 30),
            no_collapse=True,
            no_scrollbar=True,
            no_scroll_with_mouse=True,
            no_focus_on_appearing=True,
            no_close=on_close is None,
            on_close=on_close,
        )
        dpg.bind_item_theme(self.window, theme.TILE)
        self.canvas = dpg.add_drawlist(1, 1, parent=self.window)
        self._picture, self._marks = (dpg.add_draw_layer(parent=self.canvas) for _ in range(2))
        self._textures = textures
        self._texture: int | None = None
        self._values = np.zeros((1, 1), np.uint8)
        self._zoom, self._centre = 1.0, np.array([0.5, 0.5])
        self._cells = self._pixels = Box(0, 0, 1, 1)  # The cells in view, and where they are on the canvas.
        self._drawn: tuple[object, ...] = ()
        self._marked: Sequence[Mark] | None = None

    @property
    def box(self) -> Box:
        x, y = dpg.get_item_pos(self.window)
        return Box(x, y, dpg.get_item_width(self.window), dpg.get_item_height(self.window))

    def delete(self) -> None:
        dpg.delete_item(self.window)
        self._textures.retire(self._texture)

    def show(self, values: np.ndarray, marks: Sequence[Mark]) -> None:
        box = self.box
        room = max(1, int(box.width)), max(1, int(box.height) - theme.TITLE_HEIGHT)
        view = room, self._zoom, *self._centre
        if values is not self._values or view != self._drawn:
            self._values, self._drawn, self._marked = values, view, None
            self._draw_picture(*room)
        if marks != self._marked:
            self._marked = marks
            dpg.delete_item(self._marks, children_only=True)
            for mark in marks:
                self._draw_mark(mark)

    def cell_under_mouse(self) -> tuple[int, int] | None:
        mouse = mouse_in(self.canvas)
        if mouse is None or not self._pixels.holds(*mouse):
            return None
        share = Box(mouse[0] + 0.5, mouse[1] + 0.5, 0, 0).share_of(self._pixels)
        cells = self._cells
        return int(cells.x + share.x * cells.width), int(cells.y + share.y * cells.height)

    def pixel_of(self, x: float, y: float) -> tuple[float, float]:
        """The middle of a cell, on the canvas."""
        share, pixels = Box(x + 0.5, y + 0.5, 0, 0).share_of(self._cells), self._pixels
        return pixels.x + share.x * pixels.width, pixels.y + share.y * pixels.height

    def describe(self, x: int, y: int) -> str:
        value = self._values[y, x]
        shown = ", ".join(map(str, value)) if value.ndim else str(value)
        zoom = f"   zoom {self._zoom:.1f}" if self._zoom > 1 else ""
        return f"{self.layer.name} ({x}, {y}) = {shown}{zoom}"

    def zoom(self, notches: float, cell: tuple[int, int]) -> None:
        """The cell stays under the mouse."""
        size = np.array(self._values.shape[1::-1])
        zoom = float(np.clip(self._zoom * _ZOOM_PER_NOTCH**notches, 1, max(1, size.max() / _FEWEST_CELLS)))
        anchor = (np.array(cell) + 0.5) / size
        self._centre, self._zoom = anchor + (self._centre - anchor) * self._zoom / zoom, zoom

    def pan(self, right: float, down: float) -> None:
        cells = np.multiply((right, down), self._cells[2:]) / self._pixels[2:]
        self._centre = self._centre - cells / self._values.shape[1::-1]

    def _draw_picture(self, *room: int) -> None:
        size = np.array(self._values.shape[1::-1])
        scale = np.maximum((room / size).min() * self._zoom, _THINNEST / size)
        count = np.clip(np.rint(room / scale), 1, size).astype(int)
        self._centre = np.clip(self._centre, count / size / 2, 1 - count / size / 2)
        x, y = np.clip(np.rint(self._centre * size - count / 2), 0, size - count).astype(int).tolist()
        width, height = np.clip(np.rint(count * scale), 1, room).astype(int).tolist()
        left = (room[0] - width) // 2
        self._cells, self._pixels = Box(x, y, *count.tolist()), Box(left, 0, width, height)
        seen = to_rgb(self._values, may_be_labels=self._may_be_labels)[y : y + count[1], x : x + count[0]]
        self._textures.retire(self._texture)
        self._texture = self._textures.add(resized(seen, width, height))
        dpg.configure_item(self.canvas, width=room[0], height=room[1])
        dpg.delete_item(self._picture, children_only=True)
        dpg.draw_image(self._texture, (left, 0), (left + width, height), parent=self._picture)

    def _draw_mark(self, mark: Mark) -> None:
        x, y = self.pixel_of(mark.x, mark.y)
        if mark.shape == "dot":
            dpg.draw_circle((x, y), 3, color=_OUTLINE, fill=mark.colour, parent=self._marks)
            return
        if mark.shape == "row":
            left, right = self._pixels.x, self._pixels.x + self._pixels.width
            dpg.draw_line((left, y), (right, y), color=mark.colour, parent=self._marks)
            return
        arms = ((1, 0), (-1, 0), (0, 1), (0, -1)) if mark.shape == "crosshair" else ()
        for colour, thickness in ((_OUTLINE, 4), (mark.colour, 2)):
            style = {"color": colour, "thickness": thickness, "parent": self._marks}
            dpg.draw_circle((x, y), 11 if arms else 5, **style)
            for dx, dy in arms:
                dpg.draw_line((x + 4 * dx, y + 4 * dy), (x + 20 * dx, y + 20 * dy), **style)
