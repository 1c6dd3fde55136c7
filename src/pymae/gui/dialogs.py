"""Questions, file choosers, and the banner that shows an error."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path

import dearpygui.dearpygui as dpg

from pymae.gui import theme
from pymae.gui.chooser import Chooser
from pymae.gui.layout import Box
from pymae.gui.widgets import Action, add_button, set_chosen

Answers = Mapping[str, Action]

_WIDTH = 540
_BANNER_LINES = 12


class Dialogs:
    """One dialog is open at a time; the others wait their turn."""

    def __init__(self) -> None:
        self.buttons: dict[str, int] = {}
        """The answers to the question that is being asked."""
        self.title: str | None = None
        self._waiting: dict[str, Callable[[], Answers]] = {}
        self._window = 0
        self._closed_at = 0
        self._folder = Path.cwd()

    @property
    def is_open(self) -> bool:
        return bool(self.title or self._waiting)

    def show(self) -> None:
        # A modal window that opens in the frame in which another closes never appears.
        if self._waiting and not self.title and dpg.get_frame_count() > self._closed_at + 1:
            title = next(iter(self._waiting))
            self._open(title, self._waiting.pop(title))

    def ask(self, title: str, question: str, answers: Answers) -> None:
        def add_question() -> Answers:
            dpg.add_text(question, wrap=_WIDTH)
            return {label: self._closing(action) for label, action in answers.items()}

        self._queue(title, add_question)

    def choose_file(
        self, title: str, verb: str, suffixes: str, then: Callable[[Path], object], name: str = ""
    ) -> None:
        def chosen(path: Path) -> None:
            self._close()
            if os.path.isdir(path.parent):  # noqa: PTH112 (Path's raises on a name that is too long)
                self._folder = path.parent
            then(path)

        self._queue(
            title, lambda: {verb: Chooser(self._folder, suffixes.split(), name, _WIDTH, chosen).accept}
        )

    def cancel(self) -> None:
        if self.title:
            self._close()

    def _queue(self, title: str, add_contents: Callable[[], Answers]) -> None:
        if title != self.title:
            self._waiting[title] = add_contents

    def _open(self, title: str, add_contents: Callable[[], Answers]) -> None:
        self.title = title
        at = (dpg.get_viewport_client_width() - _WIDTH) // 2, dpg.get_viewport_client_height() // 4
        with dpg.window(label=title, modal=True, no_close=True, autosize=True, pos=at) as self._window:
            answers = {**add_contents(), "Cancel": self.cancel}
            dpg.add_spacer(height=6, width=_WIDTH)
            with dpg.group(horizontal=True):
                self.buttons = {label: add_button(label, action) for label, action in answers.items()}
        set_chosen(next(iter(self.buttons.values())), True)

    def _closing(self, action: Action) -> Action:
        def answer() -> None:
            self._close()
            action()

        return answer

    def _close(self) -> None:
        dpg.delete_item(self._window)
        self.title, self.buttons, self._closed_at = None, {}, dpg.get_frame_count()


class Banner:
    """An error with its line and caret, in front of the layers."""

    def __init__(self) -> None:
        with dpg.window(label="Error", show=False, no_collapse=True, autosize=True) as self._window:
            self._text = dpg.add_text()
        dpg.bind_item_theme(self._window, theme.ALARM)
        dpg.bind_item_font(self._text, theme.MONO)

    @property
    def text(self) -> str:
        return dpg.get_value(self._text) if dpg.is_item_shown(self._window) else ""

    def show(self, message: str, area: Box) -> None:
        dpg.set_value(self._text, "\n".join(message.splitlines()[:_BANNER_LINES]))
        width = int(area.width) - 80
        dpg.configure_item(self._text, wrap=width - 2 * theme.PADDING)
        dpg.configure_item(self._window, show=True, pos=(area.x + 40, area.y + 40), min_size=(width, 40))
        dpg.focus_item(self._window)

    def hide(self) -> None:
        dpg.hide_item(self._window)
