"""A real window on a private X server, driven by real mouse and key events."""

import ctypes
import os
import shutil
import subprocess
import time
from contextlib import ExitStack, contextmanager
from functools import partial

import pytest

import pymae

SCREEN = (1366, 768)
PATIENCE = 120


@pytest.fixture(scope="session")
def x_server(xvfb):
    missing = [tool for tool in ("Xvfb", "xdotool") if not shutil.which(tool)]
    if missing and "CI" not in os.environ:
        pytest.skip(f"{' and '.join(missing)} must be installed to test the window")
    with xvfb("-noreset", "-screen", "0", "{}x{}x24".format(*SCREEN)) as name:
        yield name


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setattr("click.get_app_dir", lambda name: str(tmp_path / "config" / name))


@pytest.fixture
def display(x_server, monkeypatch):
    monkeypatch.setenv("DISPLAY", x_server)


class User:
    """Works the window through xdotool, drawing its frames while waiting for each effect."""

    def __init__(self, window):
        import dearpygui.dearpygui as dpg

        self.dpg, self.window, self.session = dpg, window, window.session

    @property
    def network(self):
        return self.session.network

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE
        self.window.frame()
        while not condition():
            assert time.monotonic() < deadline, (
                f"gave up waiting; the console says:\n{self.window.console.text}"
            )
            self.window.controls.used_at = time.monotonic()
            self.window.frame()

    def settle(self):
        worker = self.session.worker
        self.until(lambda: not worker.jobs and self.window.desk.layers <= self.window.snapshot.sights.keys())
        self.until(lambda: self.window.snapshot is self.session.snapshot and not worker.lines)
        self.window.frame()  # New items have no place until they have been drawn.

    def xdotool(self, *words):
        subprocess.run(["xdotool", *map(str, words)], check=True)

    def move_to(self, x, y):
        self.xdotool("mousemove", int(x), int(y))
        self.until(lambda: self.dpg.get_mouse_pos(local=False) == [int(x), int(y)])
        self.window.frame()

    def hold(self, is_down, button=1):
        self.xdotool("mousedown" if is_down else "mouseup", button)
        self.until(lambda: self.dpg.is_mouse_button_down({1: 0, 3: 1}[button]) == is_down)

    def click_at(self, x, y, button=1):
        self.move_to(x, y)
        self.hold(True, button)
        self.hold(False, button)

    def press(self, item):
        self.window.frame()
        (x, y), (width, height) = self.dpg.get_item_rect_min(item), self.dpg.get_item_rect_size(item)
        self.click_at(x + width / 2, y + height / 2)

    def place_of(self, name, x, y):
        view = self.window.desk.views[name]
        (left, top), (right, down) = self.dpg.get_item_rect_min(view.canvas), view.pixel_of(x, y)
        return left + right, top + down

    def click_cell(self, name, x, y, button=1):
        """Returns the cell that was hit, which may be a neighbour when the picture is shrunk."""
        self.click_at(*self.place_of(name, x, y), button)
        return self.window.desk.views[name].cell_under_mouse()

    def key(self, name):
        self.xdotool("key", name)

    def close_button(self):
        """Send WM_DELETE_WINDOW, as a window manager would. xdotool can only ask one to."""
        window = int(subprocess.check_output(["xdotool", "search", "--name", "pymae$"]))
        x11 = ctypes.CDLL("libX11.so.6")
        x11.XOpenDisplay.restype = ctypes.c_void_p
        server = ctypes.c_void_p(x11.XOpenDisplay(None))
        kind, request = (x11.XInternAtom(server, name, 0) for name in (b"WM_PROTOCOLS", b"WM_DELETE_WINDOW"))
        client_message = (ctypes.c_long * 24)(33, 0, 0, 0, window, kind, 32, request)
        x11.XSendEvent(server, ctypes.c_ulong(window), 0, ctypes.c_long(0), client_message)
        x11.XCloseDisplay(server)

    def enter(self, text):
        self.xdotool("type", text)
        self.key("Return")

    def wait_for_dialog(self, title):
        self.until(lambda: title in (self.window.dialogs.title or ""))
        for _ in range(3):  # A dialog sizes itself, and takes the keyboard, over its first frames.
            self.window.frame()

    def answer(self, title, label):
        self.wait_for_dialog(title)
        self.press(self.window.dialogs.buttons[label])

    def choose(self, title, name):
        self.wait_for_dialog(title)
        self.enter(name)
        self.until(lambda: title not in (self.window.dialogs.title or ""))

    def type_cdl(self, cdl):
        typed = self.window.console.text.count(f"> {cdl}")
        self.press(self.window.console.entry)
        self.enter(cdl)
        self.until(lambda: self.window.console.text.count(f"> {cdl}") > typed)


@pytest.fixture(scope="session")
def shared_viewport(x_server):
    from pymae.gui.window import viewport

    with ExitStack() as stack:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("DISPLAY", x_server)
            stack.enter_context(viewport(*SCREEN))
        yield


@pytest.fixture
def open_window(shared_viewport, display):
    import dearpygui.dearpygui as dpg

    from pymae.gui.session import Session
    from pymae.gui.window import opened

    @contextmanager
    def open_window(architecture, script=None, plugins=(), session=None):
        load, earlier = partial(pymae.load, plugins=plugins), set(dpg.get_windows())
        try:
            with opened(session or Session(str(architecture), load, load)) as window:
                window.commands.begin(script)
                user = User(window)
                # A pointer that is already in the corner would send no event.
                user.xdotool("mousemove", *(side - 9 for side in SCREEN))
                user.move_to(*(side - 1 for side in SCREEN))
                yield user
        finally:
            for root in set(dpg.get_windows()) - earlier:
                dpg.delete_item(root)

    return open_window
