import numpy as np
import pytest

import pymae
from pymae.engine.context import Console
from pymae.vergence import Rig, Scene, draw_points
from pymae.vergence.points import seen_by_both


def memory_of(network):
    return [found.memory.to_arrays()["words"].tobytes() for found in network.populations.values()]


def test_points_are_new_visible_and_half_on_the_arm(scene):
    known = draw_points(scene, 3)
    unknown = draw_points(scene, 3, avoiding=known)
    for points in (known, unknown):
        y, x = points.y.astype(int), points.x.astype(int)
        assert scene.subject[y, x].sum() == 12
        assert seen_by_both(scene.truth)[y, x].all()
        assert (points.disparity == scene.truth[y, x]).all()
    assert len({*zip(known.x, known.y, strict=True), *zip(unknown.x, unknown.y, strict=True)}) == 48


def test_a_near_surface_hides_the_background_on_its_right():
    truth = np.full((80, 200), 5.0)
    truth[:, 60:100] = 15
    assert np.flatnonzero(~seen_by_both(truth)[40, 10:180]).tolist() == list(range(90, 99))


def test_locate_works_on_a_pair_of_another_size_and_carries_its_disparity_on(trained_model, scene):
    rig = Rig(pymae.load(trained_model))
    rig.show(Scene(scene.right[100:400, 37:437], scene.right[100:400, 50:450]))
    first, second = rig.locate([(200, 250), (120.5, 60)])
    assert [first.disparity, second.disparity] == pytest.approx([13, 13], abs=1)
    assert second.path[0] == pytest.approx(first.path[-1])
    assert min(first.confidence, second.confidence) > 0.5


def test_confidence_is_low_between_unrelated_images(trained_model, scene):
    rig = Rig(pymae.load(trained_model))
    rig.show(Scene(np.random.default_rng(0).integers(0, 256, scene.left.shape, np.uint8), scene.right))
    assert rig.locate([(300, 400)])[0].confidence < 0.3


def test_forgetting_a_click_undoes_it():
    rig = Rig(pymae.load("arch4"))
    rig.train([(300, 200, 324)])
    before = memory_of(rig.network)
    rig.network.forget(rig.train([(100, 400, 120)]))
    assert memory_of(rig.network) == before


def test_interrupted_training_leaves_the_memory_and_the_eyes_as_they_were(scene):
    class Interrupting(Console):
        def pulse(self):
            if rig.network.example_count == 20:
                raise KeyboardInterrupt

    rig = Rig(pymae.load("arch4"))
    rig.network.console = Interrupting()
    with pytest.raises(KeyboardInterrupt):
        rig.train([(300, 200, 324)])
    assert not rig.network.is_trained
    assert np.array_equal(rig.left.image, scene.left)


def test_the_truth_is_dropped_when_the_eyes_see_something_else(scene):
    rig = Rig(pymae.load("arch4"))
    assert rig.scene.truth is not None
    rig.network["image_left"] = scene.right
    assert rig.scene.truth is None


@pytest.mark.parametrize(
    ("clicks", "message"),
    [([(600, 5, 610)], "outside the 512x512"), ([(5, 5)], "needs x, y and left_x"), ([1], "rows of")],
)
def test_bad_clicks_are_refused(clicks, message):
    with pytest.raises(pymae.PymaeError, match=message):
        Rig(pymae.load("arch4")).train(clicks)


@pytest.mark.parametrize("paper", [0, 1])
def test_the_retina_is_upright_and_densest_at_the_gaze(paper):
    network = pymae.load("arch1", constants={"PAPER": paper})
    image = np.zeros((300, 700), np.uint8)
    image[:150, 406:412] = 255
    network["image_right"] = image
    network.input("image_right").gaze = 400, 150
    network.forward()
    rows, columns = np.nonzero(network["gauss_right"] > 200)
    assert rows.max() <= 33
    assert 33 < np.median(columns) < 40


@pytest.mark.parametrize(
    ("architecture", "paper", "most"), [("arch7", 0, 8), ("arch8", 0, 8), ("arch8", 1, 102.4)]
)
@pytest.mark.parametrize("move", [-150, -3.5, 0, 6])
def test_a_read_out_makes_the_move_that_was_painted(architecture, paper, most, move):
    rig = Rig(pymae.load(architecture, constants={"PAPER": paper}))
    rig.look_at(256, 256, 0)
    rig.network.execute(f"teach_move(image_left, {move}); forward image_left;")
    assert rig.disparity == pytest.approx(np.clip(move, -most, most), abs=0.02)
