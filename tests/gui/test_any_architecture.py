from pathlib import Path

import numpy as np
import psutil
import pytest

from pymae.gui.layout import remember, remembered
from pymae.language.sources import read_source

ARCHITECTURE = """
input page[8][8] with greyscale outputs controlled by pointed();
input photo[6][4] with color outputs;
neuronlayer hidden[5][5] with greyscale_float outputs;
neuronlayer line[30000][1] with b&w outputs, show;
neuronlayer vote[4][4] with greyscale outputs;
output verdict[4][4] handled by judged();
outputconnect vote to verdict;
connect page to vote with 12 random inputs per neuron;
associate vote with vote;
"""
PLUGIN = """
import warnings
import pymae

@pymae.controller
def pointed(context):
    if context.mouse:
        context.network.console.write(f"controller {context.status.name} {context.mouse}")

@pymae.handler
def judged(cells, context):
    context.network.state["handled"] = context.network.state.get("handled", 0) + 1
    if context.mouse:
        context.network.console.write(f"handler {context.status.name} {context.mouse}")

@pymae.key
def pressed(key):
    warnings.warn(f"key {key}", pymae.Notice)
"""


@pytest.fixture
def open_plain(open_window):
    Path("plain.nadl").write_text(ARCHITECTURE)
    Path("plain.py").write_text(PLUGIN)
    return lambda script=None: open_window("plain.nadl", script, ["plain.py"])


def says(user, text):
    user.until(lambda: text in user.window.console.text)


def test_plugins_get_clicks_and_keys(open_plain):
    with open_plain() as user:
        user.settle()
        user.click_cell("page", 7, 0)
        says(user, "controller SET_POSITION Mouse(x=7, y=0, button='left')")
        user.click_cell("verdict", 0, 3, button=3)
        says(user, "handler CLICK Mouse(x=0, y=3, button='right')")
        user.key("shift+n")
        says(user, "note: key N")


def test_the_console_runs_cdl_and_places_its_errors(open_plain):
    with open_plain() as user:
        user.settle()
        user.type_cdl("print(6 * 7)")
        says(user, "42")
        user.type_cdl("forward pge;")
        says(user, "<console>:1:9")
        assert "note: key" not in user.window.console.text


def test_pause_step_and_stop_a_script_that_never_ends(open_plain):
    Path("spin.cdl").write_text("int n = 0; pause; while (1) { n = n + 1; print(n); }")
    with open_plain(read_source("spin.cdl")) as user:
        bars, worker = user.window.bars, user.session.worker
        user.until(lambda: worker.is_paused)
        for count in "12":
            user.press(bars.step)
            says(user, count)
        assert user.window.console.text == "1\n2"
        user.click_cell("verdict", 1, 1)
        user.until(lambda: user.window.snapshot.neuron)
        user.press(bars.pause)
        user.until(lambda: user.network.script.state()["n"] > 100)
        user.press(bars.stop)
        user.until(lambda: not worker.jobs)


def test_run_steps_an_architecture_that_has_no_script(open_plain):
    with open_plain() as user:
        user.settle()
        user.press(user.window.bars.run)
        user.until(lambda: user.network.state["handled"] > 5)
        user.click_cell("page", 2, 3)
        says(user, "Mouse(x=2, y=3")
        user.press(user.window.bars.stop)
        user.settle()


def test_zoom_keeps_the_cell_under_the_cursor_and_reads_its_value(open_plain):
    with open_plain() as user:
        user.network["photo"] = np.arange(72).reshape(4, 6, 3)
        user.session.worker.refresh()
        user.settle()
        user.move_to(*user.place_of("photo", 5, 1))
        user.until(lambda: user.dpg.get_value(user.window.bars.readout) == "photo (5, 1) = 33, 34, 35")
        view = user.window.desk.views["line_out"]
        user.move_to(*user.place_of("line_out", 20000, 0))
        before, _ = view.cell_under_mouse()
        user.xdotool("click", "--repeat", 10, "--delay", 1, 4)
        user.until(lambda: "zoom 13.8" in user.dpg.get_value(user.window.bars.readout))
        assert view.cell_under_mouse()[0] == pytest.approx(before, abs=100)


def test_the_diagram_opens_a_layer_that_has_no_output(open_plain):
    with open_plain() as user:
        user.settle()
        assert "hidden" not in user.window.desk.views
        user.press(user.window.bars.diagram)
        user.settle()
        diagram = user.window.diagram
        assert diagram.boxes["page"].x < diagram.boxes["vote"].x
        (left, top), box = user.dpg.get_item_rect_min(diagram.canvas), diagram.boxes["hidden"]
        user.click_at(left + box.x + 20, top + box.y + 20)
        user.until(lambda: "hidden" in user.window.snapshot.sights)
        assert not diagram.is_shown


def test_the_inspector_names_the_winning_row(open_plain):
    with open_plain() as user:
        user.settle()
        pages = np.random.default_rng(0).integers(0, 256, (3, 8, 8))
        user.session.worker.submit(
            "Training", lambda: user.network.train_batch({"page": pages, "vote": [5, 6, 7]})
        )
        user.settle()
        user.network["page"] = pages[1]
        user.click_cell("verdict", 2, 1)
        user.until(lambda: user.window.snapshot.neuron)
        summary, neuron = user.dpg.get_value(user.window.inspector.summary), user.window.snapshot.neuron
        assert "vote (2, 1) has 12 synapses" in summary
        assert "Row 1, from example 1, wins at distance 0 and answers 6." in summary
        np.testing.assert_array_equal(neuron.reading, neuron.rows[1])
        assert len(user.window.inspector.marks()["page"]) == 12


def test_a_reload_asks_before_losing_what_a_script_taught(open_plain):
    with open_plain() as user:
        user.settle()
        user.type_cdl("train network;")
        user.settle()
        Path("plain.nadl").write_text(ARCHITECTURE + "# edited")
        user.answer("Unsaved", "Cancel")
        user.settle()
        assert user.network.is_trained
        Path("plain.nadl").write_text(ARCHITECTURE + "# edited again")
        user.answer("Unsaved", "Discard it")
        says(user, "Reloaded plain.nadl")
        assert not user.network.is_trained


def test_a_moved_window_is_remembered(open_plain):
    with open_plain() as user:
        user.settle()
        view = user.window.desk.views["page"]
        tiled = view.box
        user.move_to(tiled.x + 60, tiled.y + 8)
        user.hold(True)
        user.move_to(tiled.x + 160, tiled.y + 58)
        user.hold(False)
        moved = view.box
        assert moved == tiled._replace(x=tiled.x + 100, y=tiled.y + 50)
    shares = remembered(Path("plain.nadl"))
    remember(Path("plain.nadl"), shares | {"gone": shares["page"]})
    with open_plain() as user:
        says(user, "a window for gone, which no longer exists")
        assert user.window.desk.views["page"].box == moved
        user.window.desk.tile()
        assert user.window.desk.views["page"].box == tiled


def test_a_hundred_reloads_of_different_sizes_leave_nothing_behind(open_window):
    def write(side):
        Path("sized.nadl").write_text(f"neuronlayer cells[{side}][{300 - side}] with color outputs, show;")

    write(1)
    with open_window("sized.nadl") as user:
        user.settle()
        items, memory = len(user.dpg.get_all_items()), psutil.Process().memory_info().rss
        for side in range(2, 102):
            write(side)
            user.window.commands.reload()
            user.until(lambda side=side: user.window.desk.graph.layers["cells"].width == side)
        user.settle()
        assert not user.window.banner.text
        lines = user.window.console.text.count("\n") + 1
        assert len(user.dpg.get_all_items()) - lines < items + 10
        assert psutil.Process().memory_info().rss - memory < 100e6
