"""The real TORCS behind the simulators' interface."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import psutil
import pytest

from pymae import PymaeError
from pymae.driving.bands import bands_of
from pymae.driving.embedded import Embedded
from pymae.driving.kernels.senses import FULL_FLOW
from pymae.driving.simulator import Camera
from pymae.driving.torcs.installation import find_installation
from pymae.driving.torcs.simulator import Torcs
from pymae.driving.tracks import load_track

CAMERA = Camera(213, 160)
pytestmark = pytest.mark.usefixtures("torcs_installed")


@pytest.fixture(scope="module")
def torcs(torcs_installed):
    with Torcs(load_track("g-track-1")) as simulator:
        yield simulator


def follow_the_middle(simulator, metres, speed=15):
    cars = [simulator.reset(CAMERA)] * 2
    while cars[-1].distance < metres and not cars[-1].has_crashed:
        before, now = cars[-2:]
        steering = -0.1 * now.offset - 0.8 * (now.offset - before.offset)
        cars.append(simulator.step(steering, np.clip((speed - now.speed) / 2, -1, 1)))
    return cars


def test_a_lap_lies_on_our_map_of_the_track(torcs):
    cars = follow_the_middle(torcs, torcs.track.length + 100)
    assert (cars[-1].damage, cars[-1].has_crashed) == (0, False)
    assert np.diff([car.distance for car in cars]).max() < 2
    along = np.array([car.distance for car in cars]) % torcs.track.length
    middle = np.column_stack([np.interp(along, torcs.track.distances, side) for side in torcs.track.centre.T])
    away = np.linalg.norm(np.array([car[:2] for car in cars]) - middle, axis=1)
    assert away == pytest.approx([abs(car.offset) for car in cars], abs=0.5)


def test_the_car_turns_as_the_embedded_one_does(torcs):
    turns = []
    for simulator in (torcs, Embedded(torcs.track)):
        before = follow_the_middle(simulator, 80)[-1]
        after = [simulator.step(0.1, 0.1) for _ in range(15)][-1]
        assert after.offset > 1
        turns.append((after.heading - before.heading) / (after.distance - before.distance))
    assert turns[0] == pytest.approx(turns[1], rel=0.1)


def test_it_changes_gear_and_brakes_to_a_stop(torcs):
    assert follow_the_middle(torcs, 250, speed=99)[-1].speed > 35  # First gear ends at 24.
    assert [torcs.step(0, -1) for _ in range(40)][-1].speed == pytest.approx(0, abs=0.1)


def test_a_crash_does_damage_and_a_reset_repeats_it_exactly(torcs):
    def crash():
        cars = [torcs.reset(CAMERA)]
        while not cars[-1].has_crashed:
            cars.append(torcs.step(0.1, 0.5))
        return cars, torcs.view()

    (cars, view), (again, second_view) = crash(), crash()
    assert 0 < cars[-1].damage < 1 and cars[-1].offset > 10
    assert cars == again and all(map(np.array_equal, view, second_view))


def test_the_view_has_sky_above_and_road_below(torcs):
    follow_the_middle(torcs, 60)
    view = torcs.view()
    red, _, blue = view.colour[:20].mean(axis=(0, 1))
    assert blue > red + 0.2 and np.isinf(view.depth[:20]).all()
    drop = (np.arange(120, 160) + 0.5 - 80) / CAMERA.focal
    assert view.depth[120:] * drop[:, None] == pytest.approx(1.04, abs=0.03)  # The camera's height.


@pytest.mark.parametrize("metres", [100, 400, 1300], ids=["straight", "banked left", "right"])
def test_flow_predicts_the_next_frames_depth(torcs, metres):
    follow_the_middle(torcs, metres, speed=8)
    torcs.step(0.2, 0.2)
    now = torcs.view()
    torcs.step(0.2, 0.2)
    following = torcs.view()
    bands = bands_of(now._replace(motion=following.motion), CAMERA)
    flow = np.array([bands[f"OpticalFlow{axis}"] * 2 - 1 for axis in "XY"])
    y, x = np.mgrid[: CAMERA.height, : CAMERA.width].astype(np.float32)
    places = np.float32([x, y] + flow * FULL_FLOW * CAMERA.width)
    nearness = cv2.remap(1 / following.depth, *places, cv2.INTER_LINEAR, borderValue=np.nan)
    counted = np.isfinite(now.depth) & np.isfinite(nearness) & (abs(flow) < 0.999).all(axis=0)
    rays = np.stack([(x + 0.5 - 106.5) / CAMERA.focal, (y + 0.5 - 80) / CAMERA.focal, np.ones_like(x)], -1)
    predicted = rays[counted] @ following.motion[2, :3] * now.depth[counted] + following.motion[2, 3]
    assert counted.sum() > 5000
    assert np.median(abs(nearness[counted] * predicted - 1)) < 0.002
    assert np.median(abs(predicted / following.depth[counted] - 1)) > 0.05


def test_it_opens_no_port_leaves_no_file_and_dies_with_its_parent(tmp_path):
    program = """
from pymae.driving.simulator import Camera
from pymae.driving.torcs.simulator import Torcs
from pymae.driving.tracks import load_track
torcs = Torcs(load_track("g-track-1"))
torcs.reset(Camera())
torcs.view()
print(flush=True)
input()
"""
    places = dict.fromkeys(["HOME", "TMPDIR", "XDG_CACHE_HOME"], str(tmp_path))
    with subprocess.Popen(
        [sys.executable, "-c", program],
        env=os.environ | places,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    ) as parent:
        parent.stdout.readline()
        family = psutil.Process(parent.pid).children(recursive=True)
        assert len(family) == 2 and not any(member.net_connections("inet") for member in family)
        parent.kill()
    _, left = psutil.wait_procs(family, timeout=10)
    assert all(member.status() == psutil.STATUS_ZOMBIE for member in left)
    assert not list(tmp_path.iterdir())


def test_a_track_outside_the_installation_needs_its_scenery(torcs, tmp_path):
    folder = Path(shutil.copytree(torcs.track.source.parent, tmp_path / "minhas pistas à parte"))
    saved_on_windows = b"\xef\xbb\xbf" + torcs.track.source.read_bytes().replace(b"\n", b"\r\n")
    (folder / "g-track-1.xml").write_bytes(saved_on_windows)
    with Torcs(load_track(folder / "g-track-1.xml")) as elsewhere:
        assert elsewhere.reset(CAMERA) == torcs.reset(CAMERA)
        assert np.array_equal(elsewhere.view().colour, torcs.view().colour)
        elsewhere.close()
        (folder / "g-track-1.acc").unlink()
        with pytest.raises(PymaeError, match=r"g-track-1\.xml: .*scenery g-track-1\.acc"):
            elsewhere.reset(CAMERA)


def test_a_banked_start_does_no_damage():
    with Torcs(load_track("michigan")) as oval:
        assert oval.reset(CAMERA).damage == 0


def test_our_own_tracks_are_refused():
    with pytest.raises(PymaeError, match="circuit: TORCS can drive only a track of its own"):
        Torcs(load_track("circuit"))


@pytest.mark.parametrize(
    ("answer", "message"), [("installed 1.3.8+dfsg-1", "only release 1.3.7"), ("", "apt install torcs")]
)
def test_another_release_or_none_is_refused(answer, message, tmp_path, monkeypatch):
    (tmp_path / "dpkg-query").write_text(f"#!/bin/sh\nprintf '{answer}'")
    (tmp_path / "dpkg-query").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    with pytest.raises(PymaeError, match=message):
        find_installation()


def test_evolution_in_torcs_gives_the_fitness_that_a_replay_shows(command):
    options = ("--torcs", "--seconds", 3, "--json")
    evolved = command(
        "drive", "evolve", "--population", 12, "--generations", 1, "--workers", 1, "-o", "run", *options
    )
    replayed = json.loads(command("drive", "replay", "run", *options).stdout)
    assert replayed["track"] == "g-track-1" and replayed["distance"] > 1
    earned = replayed["distance"] * (1 - replayed["damage"]) ** 2
    assert json.loads(evolved.stdout)["best"] in (pytest.approx(earned), pytest.approx(2 * earned))
