import os
import subprocess
from contextlib import contextmanager
from pathlib import Path

import cv2
import pytest
from click.testing import CliRunner

import pymae
from pymae.cli import main
from pymae.vergence import Rig, draw_points, load_scene


@pytest.fixture(scope="session")
def shared_data():
    """The folder of recordings and data sets, which is kept outside the repository."""
    folder = Path(os.environ.get("PYMAE_DATA") or Path(__file__).parents[2] / "shared" / "data")
    if not folder.is_dir():
        pytest.skip("set PYMAE_DATA to the folder of recordings and data sets")
    return folder


@pytest.fixture(scope="session")
def xvfb():
    """Runs a private X server with the given options, and yields the name of its display."""

    @contextmanager
    def xvfb(*options):
        words = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", *options]
        with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
            try:
                yield f":{server.stdout.readline().strip()}"
            finally:
                server.terminate()

    return xvfb


@pytest.fixture
def command(tmp_path, monkeypatch):
    """Runs `pymae` in a scratch folder. A traceback fails the test."""
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture(scope="session")
def stereo_model(tmp_path_factory):
    """The stereo architecture after the 24 clicks of seed 0, as a saved network."""
    rig = Rig(pymae.load("stereo"))
    rig.train(draw_points(rig.scene, 0).as_clicked())
    path = tmp_path_factory.mktemp("models") / "stereo.pymae"
    rig.network.save(path)
    return path


@pytest.fixture(scope="session")
def videos(tmp_path_factory):
    """20 frames of the robot scene from (40, 100) on. Each pans by 2 px and adds 1 px of disparity."""
    scene, folder = load_scene(), tmp_path_factory.mktemp("videos")
    for name, view, speed in (("left.avi", scene.left, 1), ("right.avi", scene.right, 2)):
        writer = cv2.VideoWriter(str(folder / name), cv2.VideoWriter.fourcc(*"FFV1"), 30, (400, 300))
        for frame in range(20):
            writer.write(view[100:400, 40 + speed * frame :][:, :400, ::-1].copy())
        writer.release()
    return folder / "left.avi", folder / "right.avi"
