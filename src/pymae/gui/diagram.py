"""A diagram of the architecture: layers in the order that data flows, and what joins them."""

from collections.abc import Callable, Iterator

import dearpygui.dearpygui as dpg

from pymae.graph.model import FilterSpec, Graph, LayerSpec
from pymae.graph.order import flow_order, reads, writes
from pymae.graph.summary import describe
from pymae.gui import theme
from pymae.gui.layout import Box
from pymae.gui.widgets import mouse_in, place

_FILTER, _SYNAPSES, _TEACHER, _CONTROL = theme.FAINT, theme.BLUE, theme.GREEN, theme.AMBER
_LEGEND = {"filter": _FILTER, "synapses": _SYNAPSES, "teaches": _TEACHER, "controls": _CONTROL}
_LINE = theme.FONT_SIZE + 3
_MARGIN = 30


class Diagram:
    def __init__(self, on_choose: Callable[[str], None]) -> None:
        self.boxes: dict[str, Box] = {}
        self._on_choose = on_choose
        fixed = dict.fromkeys(("no_title_bar", "no_move", "no_resize", "horizontal_scrollbar"), True)
        with dpg.window(show=False, **fixed) as self._window:
            with dpg.group(horizontal=True, horizontal_spacing=24):
                for meaning, colour in _LEGEND.items():
                    dpg.add_text(f"\N{RIGHTWARDS ARROW} {meaning}", color=colour)
            self.canvas = dpg.add_drawlist(1, 1)

    @property
    def is_shown(self) -> bool:
        return dpg.is_item_shown(self._window)

    def hide(self) -> None:
        dpg.hide_item(self._window)

    def show(self, graph: Graph, area: Box) -> None:
        place(self._window, area)
        dpg.show_item(self._window)
        dpg.focus_item(self._window)
        dpg.delete_item(self.canvas, children_only=True)
        captions = {name: _caption(graph, layer) for name, layer in graph.layers.items()}
        lines = [line for caption in captions.values() for line in caption]
        width = max((dpg.get_text_size(line)[0] for line in lines), default=0) + 2 * theme.PADDING
        height = max(map(len, captions.values()), default=0) * _LINE + theme.PADDING
        self.boxes = _arrange(_columns(graph), (width, height), (area.width - 40, area.height - 70))
        right = max((box.x + box.width for box in self.boxes.values()), default=0) + _MARGIN
        bottom = max((box.y + box.height for box in self.boxes.values()), default=0) + _MARGIN
        dpg.configure_item(self.canvas, width=int(right), height=int(bottom))
        for source, target, colour in dict.fromkeys(_arrows(graph)):
            self._draw_arrow(self.boxes[source], self.boxes[target], colour, bottom - _MARGIN / 3)
        for name, box in self.boxes.items():
            self._draw_layer(box, captions[name], _SYNAPSES if graph.connections_to(name) else theme.HOVERED)

    def click(self) -> None:
        mouse = mouse_in(self.canvas)
        for name, box in self.boxes.items():
            if mouse and box.holds(*mouse):
                self.hide()
                self._on_choose(name)

    def _draw_layer(self, box: Box, caption: list[str], border: theme.Colour) -> None:
        corner = box.x + box.width, box.y + box.height
        dpg.draw_rectangle(box[:2], corner, color=border, fill=theme.RAISED, rounding=6, parent=self.canvas)
        top = box.y + (box.height - len(caption) * _LINE) // 2
        for index, line in enumerate(caption):
            at, colour = (box.x + theme.PADDING, top + index * _LINE), theme.FAINT if index else theme.TEXT
            dpg.draw_text(at, line, size=theme.FONT_SIZE, color=colour, parent=self.canvas)

    def _draw_arrow(self, source: Box, target: Box, colour: theme.Colour, floor: float) -> None:
        x0, y0 = source.x + source.width, source.y + source.height / 2
        x1, y1 = target.x, target.y + target.height / 2
        style = {"color": colour, "thickness": 1.5, "parent": self.canvas}
        if x1 > x0:
            middle = (x0 + x1) / 2
            dpg.draw_bezier_cubic((x0, y0), (middle, y0), (middle, y1), (x1 - 8, y1), **style)
        else:  # Feedback goes round, below every layer.
            out, back = x0 + _MARGIN / 2, x1 - _MARGIN * 2 / 3
            dpg.draw_polyline(
                [(x0, y0), (out, y0), (out, floor), (back, floor), (back, y1), (x1, y1)], **style
            )
        dpg.draw_triangle((x1, y1), (x1 - 8, y1 - 4), (x1 - 8, y1 + 4), fill=colour, **style)


def _caption(graph: Graph, layer: LayerSpec) -> list[str]:
    return [layer.name, f"{layer.width}x{layer.height} {layer.type}", *describe(graph, layer).split(", ")[:3]]


def _arrows(graph: Graph) -> Iterator[tuple[str, str, theme.Colour]]:
    for step in flow_order(graph):
        colour = _FILTER if isinstance(step, FilterSpec) else _SYNAPSES
        yield from ((source, writes(step), colour) for source in reads(graph, step))
    yield from ((teacher, name, _TEACHER) for name, teacher in graph.teachers.items() if teacher != name)
    for spec in graph.inputs:
        yield from (
            (name, spec.name, _CONTROL) for name in (spec.controller.layers if spec.controller else ())
        )


def _columns(graph: Graph) -> list[list[str]]:
    depths = dict.fromkeys(graph.layers, 0)
    for step in flow_order(graph):
        feeding = [depths[name] + 1 for name in reads(graph, step) if name != writes(step)]
        depths[writes(step)] = max([depths[writes(step)], *feeding])
    return [[name for name in depths if depths[name] == depth] for depth in sorted(set(depths.values()))]


def _arrange(
    columns: list[list[str]], size: tuple[float, float], room: tuple[float, float]
) -> dict[str, Box]:
    """Spread the boxes over the room, or beyond it if they need more."""
    width, height = size
    stride = max(width + 40, (room[0] - 2 * _MARGIN - width) / max(1, len(columns) - 1))
    tall = max(room[1] - _MARGIN, max(map(len, columns), default=0) * (height + 12))
    return {
        name: Box(
            round(_MARGIN + i * stride), round((j + 0.5) * tall / len(column) - height / 2), width, height
        )
        for i, column in enumerate(columns)
        for j, name in enumerate(column)
    }
