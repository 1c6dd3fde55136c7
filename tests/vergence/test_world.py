import os
import shutil
import subprocess
import sys
from ctypes import CDLL
from ctypes.util import find_library
from pathlib import Path

import cv2
import numpy as np
import pytest

from pymae.errors import PymaeError
from pymae.vergence.world import load_scene, render_scene
from pymae.vergence.world.arm import arm_parts
from pymae.vergence.world.room import BENCH_TOP


def need(present, what):
    if not present and not os.environ.get("CI"):
        pytest.skip(f"this machine lacks {what}")


def has_egl_driver():
    try:
        CDLL("libEGL.so.1")
    except OSError:
        return False
    return any(Path("/usr/share/glvnd/egl_vendor.d").glob("*.json"))


@pytest.fixture
def no_display(monkeypatch):
    need(has_egl_driver(), "an EGL driver")
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)


@pytest.fixture
def x_display(xvfb, monkeypatch):
    need(shutil.which("Xvfb") and find_library("GL"), "Xvfb or libGL")
    with xvfb() as name:
        monkeypatch.setenv("DISPLAY", name)
        monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
        yield


def warping_error(scene, shift=0.0):
    """How far each right pixel's colour is from the left pixel's that the truth, plus `shift`, points to."""
    y, x = np.indices(scene.truth.shape, np.float32)
    warped = cv2.remap(scene.left.astype(np.float32), x + scene.truth + shift, y, cv2.INTER_LINEAR)
    return np.abs(warped - scene.right).mean(axis=2)


def assert_truth_matches_views(scene):
    for region in scene.subject, ~scene.subject:
        errors = [np.median(warping_error(scene, shift)[region]) for shift in (0, -0.5, 0.5)]
        assert errors[0] < 1
        assert errors[0] < 0.8 * min(errors[1:])


def test_default_scene_has_the_papers_geometry():
    scene = load_scene()
    assert scene.left.shape == scene.right.shape == (512, 512, 3)
    assert (scene.left.dtype, scene.truth.dtype, scene.subject.dtype) == (np.uint8, np.float32, bool)
    assert 5.5 < scene.truth.min() < 7
    assert 40 < scene.truth.max() < 48
    assert scene.subject.mean() > 0.12
    assert np.median(scene.truth[-20:]) > np.median(scene.truth[:20]), "the bench belongs at the bottom"


def test_default_truth_warps_left_onto_right():
    assert_truth_matches_views(load_scene())


def test_default_scene_loads_without_opengl():
    script = (
        "import sys, pymae.vergence.world as world; world.load_scene();"
        "assert not {'OpenGL', 'glfw'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize("backend", ["no_display", "x_display"])
def test_shipped_scene_is_what_the_world_renders(backend, request):
    """After changing the world, run `python -m pymae.vergence.world`."""
    request.getfixturevalue(backend)
    fresh, shipped = render_scene(0), load_scene(0)
    assert cv2.absdiff(fresh.left, shipped.left).mean() < 1
    assert cv2.absdiff(fresh.right, shipped.right).mean() < 1
    assert np.mean(np.abs(fresh.truth - shipped.truth) < 0.02) > 0.998
    assert np.mean(fresh.subject == shipped.subject) > 0.999


def test_another_pose_moves_the_arm_and_its_truth(no_display):
    scene = load_scene(3)
    assert np.mean(scene.subject != load_scene(0).subject) > 0.02
    assert_truth_matches_views(scene)


@pytest.mark.parametrize("pose", [*range(1, 12), 2**70])
def test_arm_stays_over_the_bench_and_before_the_cameras(pose):
    x, y, z = np.concatenate([part.placed_mesh()[:, 0] for part in arm_parts(pose)]).T
    assert y.min() > BENCH_TOP - 1e-6
    assert z.max() < -0.33
    assert np.all(np.abs(x) < -1.1 * z)


def test_negative_pose_is_refused():
    with pytest.raises(PymaeError, match="no pose -1"):
        load_scene(-1)


def test_missing_driver_says_what_to_install(no_display, monkeypatch, tmp_path):
    monkeypatch.setenv("__EGL_VENDOR_LIBRARY_FILENAMES", str(tmp_path / "absent.json"))
    with pytest.raises(PymaeError, match="install libegl1") as caught:
        render_scene(1)
    assert len(str(caught.value)) < 300
