"""Calibration, on pictures of known geometry: two unlike, distorting cameras, turned to each other."""

from functools import cache
from pathlib import Path

import cv2
import numpy as np
import pytest

import pymae
from pymae.images import write_image
from pymae.vergence import Follower, Rangefinder, Scene, calibrate, read_calibration

WIDTH, HEIGHT, SQUARE = 480, 360, 0.03
# Focal length, radial distortion, rotation vector and position.
CAMERAS = {
    "left": (450, -0.15, (0, 0, 0), (0, 0, 0)),
    "right": (465, -0.1, (0.02, 0.04, 0.01), (0.08, 0.002, 0)),
}
POSES = [
    ((0.4, 0, 0), (0.04, -0.07, 0.6)),
    ((-0.4, 0.1, 0.2), (0.04, 0.06, 0.6)),
    ((0, 0.5, 0), (-0.04, 0, 0.65)),
    ((0.1, -0.5, -0.2), (0.13, 0, 0.65)),
    ((0.3, 0.3, 1.5), (0.04, 0, 0.65)),
    ((-0.3, -0.3, 0), (0.16, 0.12, 0.8)),
    ((0.2, -0.2, 3), (-0.1, -0.12, 0.8)),
]


def rotation(vector):
    return cv2.Rodrigues(np.array(vector, float))[0]


@cache
def rays(eye):
    focal_length, bend, turn, _ = CAMERAS[eye]
    bent = (np.indices((WIDTH, HEIGHT)).T - (WIDTH / 2, HEIGHT / 2)) / focal_length
    straight = bent
    for _ in range(20):
        straight = bent / (1 + bend * (straight**2).sum(axis=-1, keepdims=True))
    return np.dstack([straight, np.ones((HEIGHT, WIDTH))]) @ rotation(turn)


def photograph(eye, texture, metres_per_cell, turn, centre):
    """Returns the picture of a textured plane, and where in space each pixel lies."""
    axes, position = rotation(turn), np.array(CAMERAS[eye][3])
    places = position + rays(eye) * ((centre - position) @ axes[:, 2] / (rays(eye) @ axes[:, 2]))[..., None]
    cells = (places - centre) @ axes[:, :2] / metres_per_cell + np.array(texture.shape[::-1]) / 2
    return cv2.remap(texture, cells.astype(np.float32), None, cv2.INTER_LINEAR, borderValue=255), places


@pytest.fixture(scope="module")
def boards(tmp_path_factory):
    folder = tmp_path_factory.mktemp("boards")
    squares = np.kron(np.indices((7, 10)).sum(axis=0) % 2 * 255, np.ones((40, 40))).astype(np.uint8)
    board = cv2.GaussianBlur(np.pad(squares, 40, constant_values=255), (0, 0), 1.5)
    for eye in CAMERAS:
        (folder / eye).mkdir()
        for number, pose in enumerate(POSES):
            write_image(folder / eye / f"{number}.png", photograph(eye, board, SQUARE / 40, *pose)[0])
    return folder / "left", folder / "right"


def test_calibrated_cameras_measure_a_slanted_wall(command, boards, stereo_model):
    result = command("vergence", "calibrate", *boards, "--corners", "9x6", "--square", SQUARE, "-o", "c.txt")
    assert "from 7 pairs" in result.stderr
    calibration = read_calibration("c.txt")
    assert calibration.baseline == pytest.approx(0.08, rel=0.01)

    noise = cv2.GaussianBlur(np.random.default_rng(0).normal(128, 200, (900, 900)), (0, 0), 1.5)
    wall = noise.clip(0, 255).astype(np.uint8), 0.003, (0.1, 0.3, 0), (0, 0, 1.2)
    (left, _), (right, places) = photograph("left", *wall), photograph("right", *wall)
    scene = Scene(np.dstack([left] * 3), np.dstack([right] * 3))
    finder = Rangefinder(pymae.load(stereo_model), calibration)
    finder.show(scene)
    *located, cut_off = finder.locate([(60, 50), (240, 180), (380, 300), (479, 0)])
    assert np.isnan(cut_off.disparity) and cut_off.confidence == 0
    scanned = [found for found in finder.scan(30)[0] if found.confidence > 0.5]
    off_the_wall = (finder.map().cloud().places - wall[3]) @ rotation(wall[2])[:, 2]
    assert len(scanned) > 20 and np.median(np.abs(off_the_wall)) < 0.01

    def error(found):
        return np.linalg.norm(found.place - places[round(found.y), round(found.x)])

    assert max(map(error, [*located, Follower(finder, (100, 250)).see(scene)])) < 0.02
    # A scan reaches the image's corners, where no board was held and the distortion is a guess.
    assert np.percentile(list(map(error, scanned)), 80) < 0.02


def test_a_file_of_format_1_still_opens():
    calibration = read_calibration(Path(__file__).parent / "formats" / "calibration-1.txt")
    assert calibration.baseline == pytest.approx(0.08, rel=0.01)
    assert [lens.raw[0, 0] for lens in calibration.lenses] == pytest.approx([450, 465], rel=0.02)


@pytest.mark.filterwarnings("ignore::pymae.Notice")
@pytest.mark.parametrize(
    ("pair_up", "corners", "message"),
    [
        (lambda lefts, rights: zip(rights, lefts, strict=True), (6, 9), "are swapped"),
        (lambda lefts, rights: zip(lefts, rights[::-1], strict=True), (9, 6), "no two cameras fit"),
        (lambda lefts, rights: [(lefts[0], rights[0])] * 5, (9, 6), "tilt it differently"),
        (lambda lefts, rights: zip(lefts, rights, strict=True), (8, 6), "0 pairs show a board of 8x6"),
    ],
)
def test_pictures_that_cannot_calibrate_are_refused(boards, pair_up, corners, message):
    with pytest.raises(pymae.PymaeError, match=message):
        calibrate(pair_up(*(sorted(folder.iterdir()) for folder in boards)), corners, SQUARE)
