"""The neuron inspector: one neuron's synapses, its stored rows, and the row that wins."""

import dearpygui.dearpygui as dpg
import numpy as np

from pymae.engine.inspection import Neuron
from pymae.gui import theme
from pymae.gui.layer_view import Mark
from pymae.gui.pictures import Textures, resized
from pymae.gui.widgets import counted

_ROWS_SHOWN = 40
_INVITATION = "Click a cell in a layer of neurons to see its synapses and its memory."
_BIT_COLOURS = np.array([theme.RAISED, theme.TEXT, (150, 50, 45), theme.RED], np.uint8)
"""Off and on; then off and on where the synapse now reads otherwise."""


class Inspector:
    def __init__(self, textures: Textures) -> None:
        self._textures = textures
        self._texture: int | None = None
        self._neuron: Neuron | None = None
        self._width = 0
        self.summary = dpg.add_text(_INVITATION, wrap=0)
        self._rows = dpg.add_child_window(border=False)

    def show(self, neuron: Neuron | None, width: int) -> None:
        if neuron is self._neuron and width == self._width:
            return
        self._neuron, self._width = neuron, width
        dpg.set_value(self.summary, _summarise(neuron) if neuron else _INVITATION)
        dpg.delete_item(self._rows, children_only=True)
        self._textures.retire(self._texture)
        self._texture = None
        if neuron and len(neuron.rows):
            self._add_rows(neuron)

    def marks(self) -> dict[str, list[Mark]]:
        neuron = self._neuron
        if neuron is None:
            return {}
        marks = {neuron.layer: [Mark("ring", neuron.x, neuron.y, theme.AMBER)]}
        for layer, x, y in filter(None, neuron.synapses):
            marks.setdefault(layer, []).append(Mark("dot", x, y, theme.BLUE))
        return marks

    def _add_rows(self, neuron: Neuron) -> None:
        differs = (
            np.zeros_like(neuron.rows, bool) if neuron.reading is None else neuron.rows != neuron.reading
        )
        distances = differs.sum(axis=1)
        order = np.lexsort((distances, np.arange(len(distances)) != neuron.winner))[:_ROWS_SHOWN]
        lines = _tabulate(neuron, order, distances)
        if neuron.reading is None:
            colours = np.dstack([neuron.rows[order].astype(np.uint8)] * 3)
        else:
            colours = _BIT_COLOURS[neuron.rows[order] + 2 * differs[order]]
        text_width = round(max(map(len, lines)) * theme.MONO_SIZE * 0.52)
        strips = resized(colours, max(16, self._width - text_width - 24), len(order)).repeat(
            theme.MONO_SIZE, 0
        )
        strips[:: theme.MONO_SIZE] = strips[1 :: theme.MONO_SIZE] = theme.PANEL
        self._texture = self._textures.add(strips)
        with dpg.group(horizontal=True, parent=self._rows):
            dpg.bind_item_font(dpg.add_text("\n".join(lines)), theme.MONO)
            dpg.add_image(self._texture, pos=(text_width + 8, theme.MONO_SIZE + 5))


def _tabulate(neuron: Neuron, order: np.ndarray, distances: np.ndarray) -> list[str]:
    columns = {"row": order, "differs": distances[order], "value": neuron.values[order]}
    if neuron.reading is None:
        del columns["differs"]
    texts = [[heading, *map(str, numbers)] for heading, numbers in columns.items()]
    aligned = [[text.rjust(max(map(len, column))) for text in column] for column in texts]
    return [" ".join(line) for line in zip(*aligned, strict=True)]


def _summarise(neuron: Neuron) -> str:
    place = f"{neuron.layer} ({neuron.x}, {neuron.y})"
    size = (
        f"{counted(len(neuron.synapses), 'synapse')} (the blue dots) and {counted(len(neuron.rows), 'row')}"
    )
    if neuron.winner is None:
        return f"{place} has {size}." + ("\nNo single row gives its answer." if len(neuron.rows) else "")
    row = neuron.winner
    return (
        f"{place} has {size}.\n"
        f"Row {row}, from example {neuron.examples[row]}, wins at distance {neuron.distance} "
        f"and answers {neuron.values[row]!s}. The nearest rows follow, red where they differ from the input."
    )
