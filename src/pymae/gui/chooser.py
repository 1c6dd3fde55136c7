"""A file chooser: a folder's listing, and a line for a name or a whole path."""

import os
from collections.abc import Callable, Collection
from pathlib import Path

import dearpygui.dearpygui as dpg

from pymae.gui import theme

_UP = "../"
_ROWS = 12


class Chooser:
    def __init__(
        self, folder: Path, suffixes: Collection[str], name: str, width: int, on_file: Callable[[Path], None]
    ) -> None:
        self._suffixes, self._on_file = suffixes, on_file
        self._heading = dpg.add_text(color=theme.FAINT, wrap=width)
        self._listing = dpg.add_listbox(
            num_items=_ROWS, width=width, callback=lambda _, entry: self._pick(entry)
        )
        self._name = dpg.add_input_text(
            default_value=name,
            hint="Pick a file above, or type a name or a path",
            width=width,
            auto_select_all=True,
            on_enter=True,
            callback=lambda: self.accept(),
        )
        self._enter(folder)

    def accept(self) -> None:
        path = self._folder / os.path.expanduser(dpg.get_value(self._name))  # noqa: PTH111 (Path's raises)
        if os.path.isdir(path):  # noqa: PTH112 (Path's raises on a name that is too long)
            dpg.set_value(self._name, "")
            self._enter(path)
        else:
            self._on_file(path)

    def _pick(self, entry: str) -> None:
        if entry.endswith("/"):
            self._enter(self._folder / entry)
        else:
            dpg.set_value(self._name, entry)

    def _enter(self, folder: Path) -> None:
        self._folder = folder.resolve()
        heading, entries = str(self._folder), []
        try:
            found = sorted(path for path in self._folder.iterdir() if _is_listed(path.name))
            entries += [f"{path.name}/" for path in found if path.is_dir()]
            entries += [path.name for path in found if path.suffix.lower() in self._suffixes]
        except OSError as error:
            heading += f": {error.strerror}"
        dpg.set_value(self._heading, heading)
        dpg.configure_item(self._listing, items=[_UP, *entries])
        dpg.focus_item(self._name)


def _is_listed(name: str) -> bool:
    return name.isprintable() and not name.startswith(".")
