"""The CDL console: what scripts print, and a line to type statements into."""

from collections import deque
from collections.abc import Callable

import dearpygui.dearpygui as dpg

from pymae.gui import theme

_COLOURS = {"plain": theme.TEXT, "typed": theme.BLUE, "notice": theme.AMBER, "error": theme.RED}
_KEPT_LINES = 300
_LONGEST_LINE = 2000
_FRAMES_TO_LAY_OUT = 3


class ConsolePane:
    def __init__(self, lines: deque[tuple[str, str]], execute: Callable[[str], None]) -> None:
        self._waiting, self._execute = lines, execute
        self._shown: deque[int] = deque()
        self._frames_to_scroll = 0
        self._log = dpg.add_child_window(height=-32, border=False)
        self.entry = dpg.add_input_text(
            hint="Type CDL, such as: forward network;",
            width=-1,
            on_enter=True,
            callback=lambda: self._enter(),
        )
        dpg.bind_item_theme(self._log, theme.DENSE)
        for item in (self._log, self.entry):
            dpg.bind_item_font(item, theme.MONO)

    @property
    def text(self) -> str:
        return "\n".join(dpg.get_values([*self._shown]))

    def show(self) -> None:
        for _ in range(len(self._waiting)):
            style, line = self._waiting.popleft()
            self._shown.append(
                dpg.add_text(line[:_LONGEST_LINE], color=_COLOURS[style], wrap=0, parent=self._log)
            )
            self._frames_to_scroll = _FRAMES_TO_LAY_OUT
        while len(self._shown) > _KEPT_LINES:
            dpg.delete_item(self._shown.popleft())
        if self._frames_to_scroll:
            self._frames_to_scroll -= 1
            dpg.set_y_scroll(self._log, dpg.get_y_scroll_max(self._log))

    def _enter(self) -> None:
        if cdl := dpg.get_value(self.entry).strip():
            self._waiting.append(("typed", f"> {cdl}"))
            self._execute(cdl if cdl.endswith((";", "}")) else f"{cdl};")
        dpg.set_value(self.entry, "")
        dpg.focus_item(self.entry)
