"""The mouse and the keyboard."""

import string
import time
from typing import TYPE_CHECKING

import dearpygui.dearpygui as dpg

from pymae.engine.context import Mouse
from pymae.gui.operator import EYE_TITLES
from pymae.registry.definitions import Role

if TYPE_CHECKING:
    from pymae.gui.window import Window

_BUTTONS = {
    dpg.mvMouseButton_Left: "left",
    dpg.mvMouseButton_Right: "right",
    dpg.mvMouseButton_Middle: "middle",
}
_CHARACTERS = {getattr(dpg, f"mvKey_{c.upper()}"): c for c in string.ascii_lowercase + string.digits}
_CHARACTERS[dpg.mvKey_Spacebar] = " "


class Controls:
    def __init__(self, window: "Window") -> None:
        self.used_at = time.monotonic()
        self._window, self._session, self._worker = window, window.session, window.session.worker
        self._mouse = (0.0, 0.0)
        with dpg.handler_registry():
            dpg.add_mouse_click_handler(callback=lambda _, button: self._click(button))
            dpg.add_mouse_wheel_handler(callback=lambda _, notches: self._zoom(notches))
            dpg.add_key_press_handler(callback=lambda _, key: self._press(key))

    def follow_mouse(self) -> None:
        (x0, y0), self._mouse = self._mouse, tuple(dpg.get_mouse_pos(local=False))
        if (x0, y0) == self._mouse:
            return
        self.used_at = time.monotonic()
        is_dragging = dpg.is_mouse_button_dragging(dpg.mvMouseButton_Right, 1)
        if is_dragging and (found := self._window.desk.under_mouse()):
            self._window.desk.views[found[0]].pan(self._mouse[0] - x0, self._mouse[1] - y0)

    def _zoom(self, notches: float) -> None:
        self.used_at = time.monotonic()
        if found := self._window.desk.under_mouse():
            self._window.desk.views[found[0]].zoom(notches, found[1])

    def _click(self, button: int) -> None:
        self.used_at = time.monotonic()
        window = self._window
        if window.dialogs.is_open or button not in _BUTTONS:
            return
        if window.diagram.is_shown:
            window.diagram.click()
        elif found := window.desk.under_mouse():
            window.banner.hide()  # The click would bury it. The console keeps its text.
            self._click_on_layer(found[0], Mouse(*found[1], _BUTTONS[button]))

    def _click_on_layer(self, name: str, mouse: Mouse) -> None:
        window, network = self._window, self._session.network
        layer = window.desk.views[name].layer.name
        if name in EYE_TITLES and window.snapshot.vergence:
            if mouse.button == "left":
                window.operator.click(name, mouse.x, mouse.y)
            return
        if mouse.button == "left" and window.snapshot.graph.connections_to(layer):
            window.inspect(layer, mouse.x, mouse.y)
        if name in network.controllers or name in network.handlers:
            self._worker.submit("Clicking", lambda: network.click(name, mouse))

    def _press(self, key: int) -> None:
        self.used_at = time.monotonic()
        window, character = self._window, _CHARACTERS.get(key)
        commands, is_typing = window.commands, dpg.is_item_active(window.console.entry)
        if window.dialogs.is_open:
            if key == dpg.mvKey_Escape:
                window.dialogs.cancel()
        elif key == dpg.mvKey_Escape:
            window.dismiss()
        elif character and dpg.is_key_down(dpg.mvKey_ModCtrl):
            shortcuts = {"o": commands.choose_and_open, "s": commands.save, "q": commands.quit}
            if character in shortcuts:
                shortcuts[character]()
            elif character == "z" and not is_typing:
                window.operator.undo()
        elif character and not is_typing and window.snapshot.graph.hook(Role.KEY):
            typed = character.upper() if dpg.is_key_down(dpg.mvKey_ModShift) else character
            self._worker.submit("Pressing a key", lambda: self._session.network.call_hook(Role.KEY, typed))
