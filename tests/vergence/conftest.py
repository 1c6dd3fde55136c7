import pytest

import pymae
from pymae.vergence import Rig, draw_points, load_scene


@pytest.fixture(scope="session")
def scene():
    return load_scene()


@pytest.fixture(scope="session")
def trained_model(scene, tmp_path_factory):
    """Architecture 8 after the 24 clicks of seed 0, as a saved network."""
    rig = Rig(pymae.load("arch8"))
    rig.train(draw_points(scene, 0).as_clicked())
    path = tmp_path_factory.mktemp("models") / "arch8.pymae"
    rig.network.save(path)
    return path
