"""The window as a whole: its parts, and the loop that draws them."""

import signal
import sys
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import dearpygui.dearpygui as dpg

from pymae.errors import Notice, PymaeError, Source, SourceError, showing_notices
from pymae.files import unused_name
from pymae.gui import theme
from pymae.gui.bars import STATUS_HEIGHT, TOP_HEIGHT, Bars
from pymae.gui.commands import CONSOLE, Commands
from pymae.gui.console_pane import ConsolePane
from pymae.gui.controls import Controls
from pymae.gui.desk import Desk
from pymae.gui.diagram import Diagram
from pymae.gui.dialogs import Banner, Dialogs
from pymae.gui.inspector import Inspector
from pymae.gui.layout import GAP, Box
from pymae.gui.operator import EYE_TITLES, Operator
from pymae.gui.pictures import Textures
from pymae.gui.session import Session
from pymae.gui.watching import Watcher
from pymae.gui.widgets import add_panel, place
from pymae.gui.worker import Kind

_SMALLEST = (1100, 600)
_SIDE_SHARE = 0.26
_PLOT_SHARE = 0.3
_BUSY_FRAME_SECONDS, _IDLE_FRAME_SECONDS = 1 / 60, 1 / 20
_SECONDS_UNTIL_IDLE = 3


class Window:
    def __init__(self, session: Session) -> None:
        self.session, self.snapshot = session, session.snapshot
        self.dialogs, self.banner = Dialogs(), Banner()
        self.commands = Commands(session, self.dialogs)
        self.operator = Operator(session, self.commands.guard)
        self.diagram = Diagram(self._open_layer)
        self.bars = Bars(
            self.commands, self.operator, session.worker, self._toggle_diagram, lambda: self.desk.tile()
        )
        self._textures, self._watcher = Textures(), Watcher()
        self._add_side_panel()
        self.controls = Controls(self)
        self._size, self._title = (0, 0), ""
        self._area = self._fit_to_viewport()
        self._set_up_desk()

    def run(self) -> None:
        while dpg.is_dearpygui_running() and not self.commands.has_quit:
            self.frame()

    def frame(self) -> None:
        """Draw once and act on what the user did, at a leisurely rate while nothing happens."""
        began = time.monotonic()
        self._follow_session()
        self._show()
        dpg.render_dearpygui_frame()
        self._textures.sweep()
        self.controls.follow_mouse()
        dpg.run_callbacks(dpg.get_callback_queue())
        worker = self.session.worker
        is_busy = (
            worker.jobs and not worker.is_paused
        ) or began < self.controls.used_at + _SECONDS_UNTIL_IDLE
        time.sleep(
            max(0, began + (_BUSY_FRAME_SECONDS if is_busy else _IDLE_FRAME_SECONDS) - time.monotonic())
        )

    def inspect(self, layer: str, x: int, y: int) -> None:
        for connection in self.snapshot.graph.connections_to(layer):
            self._open_layer(connection.source)
        dpg.set_value(self._tabs, self._neuron_tab)
        self.session.inspected = self.snapshot.graph, layer, x, y
        self._refresh()

    def dismiss(self) -> None:
        self.operator.target = self.session.inspected = None
        self.banner.hide()
        self.diagram.hide()
        self._refresh()

    def _add_side_panel(self) -> None:
        self._side = add_panel()
        with dpg.group(parent=self._side) as self._plot_group:
            self.operator.add_plot()
        with dpg.tab_bar(parent=self._side) as self._tabs:
            with dpg.tab(label="Console"):
                self.console = ConsolePane(self.session.worker.lines, self.commands.execute)
            with dpg.tab(label="Neuron") as self._neuron_tab:
                self.inspector = Inspector(self._textures)

    def _fit_to_viewport(self) -> Box:
        """Place the fixed parts. Returns the area that is left for the layers."""
        width, height = self._size = _viewport_size()
        side, middle = round(width * _SIDE_SHARE), height - TOP_HEIGHT - STATUS_HEIGHT - GAP
        self.bars.resize(width, height)
        place(self._side, Box(width - side, TOP_HEIGHT + GAP, side, middle - GAP))
        dpg.configure_item(self.operator.plot, height=round(middle * _PLOT_SHARE))
        return Box(GAP, TOP_HEIGHT + GAP, width - side - GAP, middle)

    def _set_up_desk(self) -> None:
        session, graph = self.session, self.snapshot.graph
        large = EYE_TITLES if self.snapshot.vergence else {}
        self.desk = Desk(graph, session.path, large, self._area, self._textures)
        sources = [graph.source, *graph.included.values()] if session.is_source else []
        self._watcher.watch_only(source.name for source in sources)
        self._refresh()

    def _refresh(self) -> None:
        self.session.watched = self.desk.layers
        self.session.worker.refresh()

    def _open_layer(self, name: str) -> None:
        self.desk.open(name)
        self._refresh()

    def _toggle_diagram(self) -> None:
        if self.diagram.is_shown:
            self.diagram.hide()
        else:
            self._show_diagram()

    def _show_diagram(self) -> None:
        area = self._area
        self.diagram.show(
            self.snapshot.graph, area._replace(width=area.width - GAP, height=area.height - GAP)
        )

    def _follow_session(self) -> None:
        self.snapshot = self.session.snapshot
        is_new, is_resized = self.snapshot.graph is not self.desk.graph, _viewport_size() != self._size
        if is_resized:
            self._area = self._fit_to_viewport()
            self.desk.resize(self._area)
        if is_new:
            self.desk.close()
            self._set_up_desk()
            self.banner.hide()
            self.operator.target = None
        if self.diagram.is_shown and (is_new or is_resized):
            self._show_diagram()
        while self.commands.replies:
            self.commands.replies.popleft()()
        while self.session.worker.failures:
            self._report(self.session.worker.failures.popleft())
        if self._watcher.has_news():
            self.commands.reload()

    def _report(self, error: PymaeError) -> None:
        self.session.worker.lines.append(("error", str(error)))
        places = error.diagnostics if isinstance(error, SourceError) else ()
        names = {found.span.source.name for found in places}
        if CONSOLE not in names:
            self.banner.show(str(error), self._area)
        if self.session.is_source:  # The fault may be in a file that has only just been included.
            self._watcher.watch_too(name for name in names if name.endswith((".nadl", ".con")))

    def _show(self) -> None:
        snapshot, vergence = self.snapshot, self.snapshot.vergence
        self.inspector.show(snapshot.neuron, dpg.get_item_width(self._side) - 2 * theme.PADDING)
        marks = self.inspector.marks()
        dpg.configure_item(self._plot_group, show=vergence is not None)
        if vergence:
            self.operator.show(snapshot, vergence)
            marks = self.operator.marks(vergence) | marks
        self.desk.show(snapshot, marks)
        found = self.desk.under_mouse()
        readout = self.desk.views[found[0]].describe(*found[1]) if found else ""
        self.bars.show(
            self._hint(), readout, has_eyes=vergence is not None, has_diagram=self.diagram.is_shown
        )
        self.console.show()
        self.dialogs.show()
        title = f"{self.session.path.name}{' (not saved)' if snapshot.is_unsaved else ''} - pymae"
        if title != self._title:
            self._title = title
            dpg.set_viewport_title(title)

    def _hint(self) -> str:
        if self.diagram.is_shown:
            return "Click a layer to open its window. Esc goes back."
        if self.session.worker.is_paused:
            return "Paused. Step takes one step and Resume goes on; clicks wait until then."
        if self.session.worker.has(Kind.SCRIPT):
            return "A script is running, and clicks wait for it. Stop ends it."
        if self.snapshot.vergence:
            return self.operator.hint(self.snapshot)
        if not self.snapshot.is_trained and self.snapshot.graph.teachers:
            return "The memory is empty: press Run, or type in the console. A click on a neuron inspects it."
        return "Click a neuron to inspect it. The wheel zooms, and the right button drags."


@contextmanager
def opened(session: Session) -> Iterator[Window]:
    with showing_notices(session.worker.note):
        for found in session.network.graph.notices:
            session.worker.note(f"{found.span}: {found.message}")
        window = Window(session)
        dpg.set_exit_callback(lambda: window.commands.quit())
        try:
            yield window
        finally:
            session.worker.close()
            window.desk.close()


def open_window(session: Session, script: Source | None, size: tuple[int, int]) -> None:
    """Ctrl+C asks as Quit does. A process that is terminated cannot ask, so it saves to a new file."""
    try:
        with viewport(*size), opened(session) as window:
            signal.signal(signal.SIGINT, lambda *_: window.commands.replies.append(window.commands.quit))
            for ending in (found for found in signal.Signals if found.name in ("SIGTERM", "SIGHUP")):
                signal.signal(ending, lambda number, _: sys.exit(128 + number))
            window.commands.begin(script)
            window.run()
    except BaseException:
        if session.snapshot.is_unsaved:
            path = unused_name(f"{session.path.stem}-rescued.pymae")
            session.network.save(path)
            warnings.warn(f"the unsaved training is in {path}", Notice, stacklevel=2)
        raise


@contextmanager
def viewport(width: int, height: int) -> Iterator[None]:
    """A process can have only one: Dear PyGui crashes in a second context."""
    sys.setswitchinterval(0.001)  # Else each call that draws may wait 5 ms for the engine's thread.
    dpg.create_context()
    try:
        dpg.configure_app(manual_callback_management=True)  # Callbacks then run on this thread.
        theme.install()
        dpg.create_viewport(
            title="pymae",
            width=width,
            height=height,
            x_pos=0,
            y_pos=0,
            min_width=_SMALLEST[0],
            min_height=_SMALLEST[1],
            clear_color=(*theme.PANEL, 255),
            disable_close=True,
        )
        dpg.setup_dearpygui()
        dpg.show_viewport(maximized=True)
        yield
    finally:
        dpg.destroy_context()


def _viewport_size() -> tuple[int, int]:
    """A minimised window has no size."""
    width, height = dpg.get_viewport_client_width(), dpg.get_viewport_client_height()
    return max(_SMALLEST[0], width), max(_SMALLEST[1], height)
