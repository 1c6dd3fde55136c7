"""The menus and the toolbar along the top, and the status line along the bottom."""

import dearpygui.dearpygui as dpg

from pymae.gui import theme
from pymae.gui.commands import Commands
from pymae.gui.layout import Box
from pymae.gui.operator import Operator
from pymae.gui.widgets import Action, add_button, add_panel, place, set_chosen
from pymae.gui.worker import Worker
from pymae.language.sources import bundled_architectures

TOP_HEIGHT = 66
STATUS_HEIGHT = 38
_PROGRESS_WIDTH = 260


class Bars:
    def __init__(
        self, commands: Commands, operator: Operator, worker: Worker, toggle_diagram: Action, tile: Action
    ) -> None:
        self._worker = worker
        self._top, self._bottom = add_panel(menubar=True), add_panel()
        with dpg.menu_bar(parent=self._top):
            self._add_menus(commands, operator, tile)
        with dpg.group(horizontal=True, parent=self._top):
            with dpg.group(horizontal=True) as self._vergence_buttons:
                operator.add_buttons()
                add_button(
                    "Pose the arm", commands.pose_again, "Render the scene with the arm in a new pose."
                )
                dpg.add_spacer(width=12)
            self.run = add_button("Run", commands.run, "Run the script. With none, step until stopped.")
            self.pause = add_button("Pause", lambda: worker.set_paused(not worker.is_paused), width=76)
            self.step = add_button("Step", commands.step, "Take one step of the work, or of the network.")
            self.stop = add_button("Stop", worker.stop)
            dpg.add_spacer(width=12)
            self.diagram = add_button("Diagram", toggle_diagram, "Show how the layers are connected.")
        self._progress = dpg.add_progress_bar(width=_PROGRESS_WIDTH, parent=self._top)
        self.hint = dpg.add_text(parent=self._bottom, color=theme.AMBER)
        self.readout = dpg.add_text(parent=self._bottom, color=theme.FAINT)
        self._width = 0

    def resize(self, width: int, height: int) -> None:
        self._width = width
        place(self._top, Box(0, 0, width, TOP_HEIGHT))
        place(self._bottom, Box(0, height - STATUS_HEIGHT, width, STATUS_HEIGHT))
        dpg.set_item_pos(self._progress, (width - _PROGRESS_WIDTH - theme.PADDING, TOP_HEIGHT - 33))

    def show(self, hint: str, readout: str, *, has_eyes: bool, has_diagram: bool) -> None:
        jobs, advance = self._worker.jobs, self._worker.advance
        for item in (self._vergence_buttons, self._scene_menu):
            dpg.configure_item(item, show=has_eyes)
        dpg.configure_item(self.run, enabled=not jobs)
        dpg.configure_item(self.stop, enabled=bool(jobs))
        dpg.configure_item(self.pause, label="Resume" if self._worker.is_paused else "Pause")
        set_chosen(self.pause, self._worker.is_paused)
        set_chosen(self.diagram, has_diagram)
        task, done, total = advance or (jobs[0].title if jobs else "", 0, 0)
        dpg.configure_item(
            self._progress, show=bool(jobs), overlay=f"{task}: {done} of {total}" if total else task
        )
        dpg.set_value(self._progress, done / total if total else 0)
        dpg.set_value(self.hint, hint)
        dpg.set_value(self.readout, readout)
        if readout:
            dpg.set_item_pos(self.readout, (self._width - dpg.get_text_size(readout)[0] - theme.PADDING, 8))

    def _add_menus(self, commands: Commands, operator: Operator, tile: Action) -> None:
        with dpg.menu(label="File"):
            _add_item("Open...", commands.choose_and_open, "Ctrl+O")
            with dpg.menu(label="Open a bundled architecture"):
                for name, path in bundled_architectures().items():
                    dpg.add_menu_item(
                        label=name, user_data=path, callback=lambda _s, _a, path: commands.open(path)
                    )
            _add_item("Save the network...", commands.save, "Ctrl+S")
            dpg.add_separator()
            _add_item("Quit", commands.quit, "Ctrl+Q")
        with dpg.menu(label="Scene") as self._scene_menu:
            _add_item("Open a stereo pair...", commands.open_pair)
            _add_item("Pose the arm", commands.pose_again)
            _add_item("Back to the first pose", commands.first_pose)
            dpg.add_separator()
            _add_item("Back to the demonstration's training", lambda: operator.start_afresh(True))
        with dpg.menu(label="Run"):
            _add_item("Run a CDL file...", commands.choose_and_run)
            _add_item("Step until stopped", commands.keep_stepping)
        with dpg.menu(label="View"):
            _add_item("Tile the windows", tile)


def _add_item(label: str, action: Action, shortcut: str = "") -> None:
    dpg.add_menu_item(label=label, callback=lambda: action(), shortcut=shortcut)
