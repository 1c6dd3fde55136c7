"""Mistakes with a pair that would otherwise give numbers, only wrong ones."""

import numpy as np
import pytest

import pymae
from pymae.vergence import Rangefinder, Rig, Scene, SwappedEyes, draw_points, load_scene, read_scene


@pytest.fixture(scope="module")
def rig():
    rig = Rig(pymae.load("arch8"))
    rig.train(draw_points(rig.scene, 0))
    return rig


def test_the_left_views_truth_is_refused(tmp_path):
    scene = load_scene()
    # In a mirror the eyes change places, so the right view's truth becomes the left view's.
    for name, image in {"left.png": scene.right, "right.png": scene.left, "truth.pfm": scene.truth}.items():
        pymae.write_image(tmp_path / name, image[:, ::-1].copy())
    with pytest.raises(pymae.PymaeError, match="left view's disparity"):
        read_scene(tmp_path / "left.png", tmp_path / "right.png", tmp_path / "truth.pfm")


def test_near_misses_are_more_confident_than_far_ones(rig):
    rig.show(load_scene())
    points = draw_points(rig.scene, 5, 60)
    found = rig.locate([(x, y) for x, y, _ in points])
    errors = np.abs([fixation.disparity for fixation in found] - points.disparity)
    confidences = np.array([fixation.confidence for fixation in found])
    assert confidences[errors < 3].mean() > 0.5 > confidences[errors > 5].mean()


def test_the_papers_architecture_notices_swapped_eyes(rig):
    scene, finder = load_scene(), Rangefinder(rig.network)
    finder.show(Scene(scene.right, scene.left))
    with pytest.raises(SwappedEyes):
        finder.locate([(x, y) for x, y, _ in draw_points(scene, 1, 8)])


def test_world_replaces_its_own_scene_but_not_a_users_pair(command, tmp_path):
    assert [command("vergence", "world", "-o", "scene").exit_code for _ in range(2)] == [0, 0]
    (tmp_path / "left.png").write_bytes(b"mine")
    assert "choose another folder" in command("vergence", "world", "-o", ".").stderr
    assert (tmp_path / "left.png").read_bytes() == b"mine"
