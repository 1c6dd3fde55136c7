"""The area that holds the layers' windows."""

import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path

import dearpygui.dearpygui as dpg

from pymae.errors import Notice
from pymae.graph.model import Graph
from pymae.gui import layout, theme
from pymae.gui.layer_view import LayerView, Mark
from pymae.gui.layout import Box
from pymae.gui.pictures import Textures
from pymae.gui.snapshot import Snapshot
from pymae.gui.widgets import place


class Desk:
    """Windows are named after inputs and outputs, and after any other layer that the user opens."""

    def __init__(
        self, graph: Graph, path: Path, large: Mapping[str, str], area: Box, textures: Textures
    ) -> None:
        """`large` gives the titles of the windows that deserve the most room."""
        self.graph = graph
        self.views: dict[str, LayerView] = {}
        self._path, self._large, self._area, self._textures = path, large, area, textures
        self._placed: dict[str, Box] = {}
        self._shares = layout.remembered(path)
        if stale := [name for name in self._shares if not graph.find_layer(name)]:
            message = f"the remembered layout has a window for {', '.join(stale)}, which no longer exists"
            warnings.warn(message, Notice, stacklevel=2)
            self._shares = {name: share for name, share in self._shares.items() if name not in stale}
        self._permanent = [*(spec.name for spec in graph.inputs), *graph.outputs]
        for name in dict.fromkeys([*self._permanent, *self._shares]):
            self._add(name)
        self._arrange()

    @property
    def layers(self) -> frozenset[str]:
        return frozenset(view.layer.name for view in self.views.values())

    def open(self, layer: str) -> None:
        if layer not in self.layers:
            self._note_moves()
            self._add(layer)
            self._arrange()

    def resize(self, area: Box) -> None:
        self._note_moves()
        self._area = area
        self._arrange()

    def tile(self) -> None:
        self._shares = {}
        self._arrange()

    def close(self) -> None:
        self._note_moves()
        layout.remember(self._path, self._shares)
        for view in self.views.values():
            view.delete()

    def show(self, snapshot: Snapshot, marks: Mapping[str, Sequence[Mark]]) -> None:
        for view in self.views.values():
            if sight := snapshot.sights.get(view.layer.name):
                gaze = [Mark("crosshair", *sight.gaze, theme.AMBER)] if sight.gaze else []
                view.show(sight.values, [*marks.get(view.layer.name, ()), *gaze])

    def under_mouse(self) -> tuple[str, tuple[int, int]] | None:
        cells = ((name, view.cell_under_mouse()) for name, view in self.views.items())
        return next(((name, cell) for name, cell in cells if cell), None)

    def _add(self, name: str) -> None:
        layer = self.graph.find_layer(name)
        assert layer is not None
        on_close = None if name in self._permanent else lambda: self._remove(name)
        title = self._large.get(name, layer.name if name == f"{layer.name}_out" else name)
        self.views[name] = LayerView(self.graph, layer, title, self._textures, on_close)

    def _remove(self, name: str) -> None:
        self.views.pop(name).delete()
        self._shares.pop(name, None)
        self._note_moves()
        self._arrange()

    def _note_moves(self) -> None:
        """Once the user has moved one window, all stay where they are."""
        if any(view.box != self._placed[name] for name, view in self.views.items()):
            self._shares = {name: view.box.share_of(self._area) for name, view in self.views.items()}

    def _arrange(self) -> None:
        small = [name for name in self.views if name not in self._large]
        tiles = layout.tile([*self._large], small, self._area, theme.TITLE_HEIGHT)
        for name, view in self.views.items():
            place(view.window, self._shares[name].within(self._area) if name in self._shares else tiles[name])
            dpg.configure_item(view.window, no_background=not self._shares)  # Tiles cannot overlap.
            self._placed[name] = view.box
