"""The window of `pymae drive replay`, worked by real keys and clicks."""

import subprocess
import sys
import time

import pytest

from pymae.driving.driver import load_driver
from pymae.driving.embedded import Embedded
from pymae.driving.replay.film import Film
from pymae.driving.replay.recording import record
from pymae.driving.tracks import load_track

PATIENCE = 120


def xdotool(*words):
    subprocess.run(["xdotool", *map(str, words)], check=True, timeout=PATIENCE)


@pytest.fixture
def player(shared_viewport, display):
    import dearpygui.dearpygui as dpg

    from pymae.gui.replay_window import Player

    track = load_track("circuit")
    recording = record(load_driver("champion"), Embedded(track), 60, 1)
    player = Player(Film(recording, "champion", lambda: Embedded(track)))
    yield player
    dpg.set_primary_window(player.root, False)
    dpg.delete_item(player.keys)
    dpg.delete_item(player.root)


def test_it_plays_pauses_seeks_and_steps(player):
    import dearpygui.dearpygui as dpg

    def until(condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < deadline
            player.frame()

    xdotool("mousemove", 600, 400)
    until(lambda: player.seconds > 0.3)
    xdotool("key", "space")
    until(lambda: not player.is_playing)
    (left, top), (width, _) = dpg.get_item_rect_min(player.slider), dpg.get_item_rect_size(player.slider)
    xdotool("mousemove", int(left + width / 2), int(top + 8), "mousedown", 1)
    until(lambda: abs(player.seconds - 30) < 1)
    xdotool("mouseup", 1)
    until(lambda: not dpg.is_mouse_button_down(0))
    middle = player.seconds
    xdotool("key", "Left")
    until(lambda: player.seconds == pytest.approx(middle - 0.1))


@pytest.fixture
def empty_display(x_server, xvfb, monkeypatch):
    """A second window on the shared display would take the pointer from the other tests' window."""
    with xvfb("-noreset") as name:
        monkeypatch.setenv("DISPLAY", name)
        yield


def test_the_command_opens_it_and_escape_closes_it(empty_display):
    with subprocess.Popen([sys.executable, "-m", "pymae", "drive", "replay", "champion"]) as process:
        try:
            xdotool("search", "--sync", "--name", "^champion finished")
            xdotool("mousemove", 600, 400, "key", "Escape")
            assert process.wait(PATIENCE) == 0
        finally:
            process.kill()
