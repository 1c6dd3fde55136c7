from pathlib import Path

import numpy as np
import pytest

import pymae
from pymae.files import BUNDLED
from pymae.vergence import Rig, load_scene

LEFT, RIGHT = "image_left", "image_right"
SMALL = """
include "parts/eyes.nadl";
input image_left[512][512] with greyscale outputs
    produced by left_camera() controlled by reset_y(control, FULL_MOVE);
neuronlayer control[8][8] with b&w outputs, show;
associate control with control;
connect gauss_left to control with 16 random inputs per neuron;
"""


@pytest.fixture
def small():
    """A vergence architecture that trains quickly."""
    Path("parts").mkdir()
    Path("parts/eyes.nadl").write_text((BUNDLED / "architectures/parts/eyes.nadl").read_text())
    Path("small.nadl").write_text(SMALL)
    return Path("small.nadl")


def teach(user, x, y, left_x):
    x, y = user.click_cell(RIGHT, x, y)
    assert "same spot in the left eye" in hint(user)
    left_x, _ = user.click_cell(LEFT, left_x, y)
    user.settle()
    return x, y, left_x


def hint(user):
    return user.dpg.get_value(user.window.bars.hint)


def train_it_yourself(user):
    user.settle()
    user.press(user.window.operator.afresh_button)
    user.settle()
    assert not user.network.is_trained


def assert_same_memory(one, other):
    for name, population in one.populations.items():
        ours, theirs = population.memory.to_arrays(), other.populations[name].memory.to_arrays()
        assert ours["words"].size
        for key in ("counts", "words", "values"):
            np.testing.assert_array_equal(ours[key], theirs[key])


def taught_without_a_window(architecture, clicks):
    network = pymae.load(architecture)
    Rig(network).train(clicks)
    return network


def test_a_newcomers_first_click_verges(open_window):
    with open_window("arch8") as user:
        user.settle()
        assert len(user.window.desk.views) == 10
        x, y = user.click_cell(RIGHT, 380, 260)
        user.settle()
        assert abs(x - 380) <= 1 and abs(y - 260) <= 1
        truth = load_scene().truth[y, x]
        errors = user.dpg.get_value(user.window.operator.curve)[1]
        assert len(errors) == 51
        assert errors[-1] == pytest.approx(user.session.rig.disparity - truth, abs=1e-3)
        assert abs(errors[-1]) < abs(errors[0]) / 2
        user.key("ctrl+q")
        user.until(lambda: user.window.commands.has_quit)  # The demonstration is nothing to lose.


def test_train_undo_save_and_reopen(open_window, small):
    with open_window(small) as user:
        train_it_yourself(user)
        first = teach(user, 380, 260, 410)
        teach(user, 100, 100, 300)
        user.press(user.window.operator.undo_button)
        second = teach(user, 150, 400, 170)
        expected = taught_without_a_window(small, [first, second])
        assert_same_memory(user.network, expected)

        Path("mine.pymae").write_text("precious")
        user.key("ctrl+s")
        user.choose("Save", "mine")
        user.answer("Replace", "Cancel")
        user.settle()
        assert Path("mine.pymae").read_text() == "precious"

        user.key("ctrl+q")
        user.answer("Unsaved", "Save first")
        user.choose("Save", "mine")
        user.answer("Replace", "Replace it")
        user.until(lambda: user.window.commands.has_quit)
    with open_window("mine.pymae") as user:
        user.settle()
        assert_same_memory(user.network, expected)
        assert not user.window.snapshot.is_unsaved


def test_nothing_discards_training_unasked(open_window, small):
    with open_window(small) as user:
        train_it_yourself(user)
        teach(user, 380, 260, 410)
        trained = user.network
        user.press(user.window.operator.afresh_button)
        user.answer("Unsaved", "Cancel")
        user.key("ctrl+o")
        user.choose("Open", small.name)
        user.answer("Unsaved", "Cancel")
        user.close_button()
        user.answer("Unsaved", "Save first")
        user.choose("Save", "no/such/folder")
        user.until(lambda: "cannot write" in user.window.banner.text)
        user.settle()
        assert user.network is trained and not user.window.commands.has_quit
        user.press(user.window.operator.afresh_button)
        user.answer("Unsaved", "Discard it")
        user.until(lambda: not user.window.snapshot.is_trained)


def test_saving_a_source_file_reloads_it_and_repeats_the_clicks(open_window, small):
    with open_window(small) as user:
        train_it_yourself(user)
        click = teach(user, 380, 260, 410)
        trained, part = user.network, Path("parts/eyes.nadl")
        text = part.read_text()
        part.write_text(f"const = 1;\n{text}")
        user.until(lambda: "eyes.nadl:1:7" in user.window.banner.text)
        assert user.network is trained
        part.write_text(f"{text}\nneuronlayer spare[4][4] with greyscale outputs, show;")
        user.until(lambda: "spare" in user.window.desk.layers)
        user.settle()
        assert not user.window.banner.text
        assert user.window.snapshot.is_unsaved
        assert_same_memory(user.network, taught_without_a_window(small, [click]))


def test_own_stereo_pair_plots_disparity(open_window, small):
    scene = load_scene()
    pymae.write_image("l.png", scene.left[:200, :300])
    pymae.write_image("r.png", scene.right[:200, :300])
    with open_window(small) as user:
        user.window.commands.open_pair()
        user.choose("left image", "l.png")
        user.choose("right image", "r.png")
        user.settle()
        assert user.click_cell(RIGHT, 150, 100) == (150, 100)
        user.settle()
        assert user.session.rig.right.gaze == (150, 100)
        assert user.dpg.get_value(user.window.operator.curve)[1][-1] == pytest.approx(
            user.session.rig.disparity
        )
