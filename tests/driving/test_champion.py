"""The bundled driver, and the evolution that gives it."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from pymae.driving.bands import new_planes, show
from pymae.driving.compiler import compile_driver
from pymae.driving.driver import Driver, load_driver
from pymae.driving.embedded import Embedded
from pymae.driving.episode import Outcome, drive
from pymae.driving.kernels.machine import evaluate
from pymae.driving.language import grammar
from pymae.driving.schooling import mark
from pymae.driving.simulator import Camera, View
from pymae.driving.symmetry import balanced
from pymae.driving.tracks import load_track, torcs_tracks

TINY = ("--heats", 2, "--population", 12, "--generations", 1, "--workers", 1)


def test_it_laps_its_own_track_fast_smoothly_and_on_the_road(command):
    lap = json.loads(command("drive", "replay", "champion", "--json").stdout)
    assert lap["distance"] >= lap["lap_length"] and lap["speed"] >= 15
    assert lap["damage"] == lap["off_road"] == 0 and lap["jerk"] < 0.02
    assert load_driver("champion").steering_rate == 2  # No limit does the smoothing for it.


def test_it_laps_four_in_five_of_torcs_road_tracks(torcs_installed):
    driver, tracks = load_driver("champion"), map(load_track, torcs_tracks("road"))
    laps = [drive(driver, Embedded(track), 3600, laps=1) for track in tracks]
    assert len(laps) >= 20 and np.mean([lap.ending == "laps" and not lap.damage for lap in laps]) >= 0.8


def test_it_laps_the_real_torcs_undamaged(torcs_installed, command):
    lap = json.loads(command("drive", "replay", "champion", "--torcs", "--json").stdout)
    assert (lap["simulator"], lap["damage"]) == ("torcs", 0) and lap["distance"] >= lap["lap_length"] > 2000


@pytest.mark.parametrize("camera", [Camera(), Camera(50, 31)], ids=str)
@pytest.mark.parametrize(
    "urge",
    [
        "avg(extractDepthMap(0.61, 0.4))",
        "avg(extractDepthMap(mult(0.4, avg(depthMap)), 0.1))",
        "maxLocX(gauss(1.0, extractDepthMap(minLocX(depthMap), maxLocY(depthMap))))",
    ],
)
def test_balanced_steering_answers_a_mirrored_view_with_the_opposite_turn(urge, camera):
    half, speed = grammar().parse([urge, "0.5"])
    program = compile_driver(Driver(balanced(half, camera.width), speed, camera))
    planes = new_planes(program.planes, camera.width * camera.height)

    def turn(depth):
        show(View(np.zeros((*depth.shape, 3)), depth, np.eye(3, 4)), camera, program.bands, planes)
        return evaluate(program, planes)[0] - 0.5

    views = np.random.default_rng(0).uniform(0, 99, (5, camera.height, camera.width))
    turns = [turn(depth) for depth in views]
    assert any(turns) and turns == pytest.approx([-turn(depth[:, ::-1]) for depth in views], abs=1e-6)


@pytest.mark.parametrize(
    "fault",
    [{"distance": 90}, {"ending": "stall"}, {"damage": 0.001}, {"off_road": 0.1}, {"jerk": 0.05}],
    ids=str,
)
def test_each_fault_costs_marks_and_haste_earns_none(fault):
    faultless = Outcome(100, 0, 10, "time", 0, 0, True, True, False)
    assert mark(faultless, 100) == mark(replace(faultless, distance=200), 100) == 1
    assert mark(replace(faultless, **fault), 100) < 0.96


def test_the_command_repeats_itself_and_resumes(command):
    first = command("drive", "champion", "-o", "a", *TINY)
    command("drive", "champion", "-o", "b", *TINY, "--generations", 0)
    assert command("drive", "champion", "-o", "b", *TINY).stdout == first.stdout
    assert (
        str(load_driver("b").steering).startswith("add(0.5, ") and str(load_driver("b").speed) in first.stdout
    )


def test_the_command_goes_on_in_torcs(torcs_installed, command):
    assert command("drive", "champion", "-o", "a", "--torcs", *TINY, "--population", 3).exit_code == 0
    assert load_driver("a") == load_driver("a/torcs")


def test_the_command_spares_a_driver_that_it_did_not_make(command):
    Path("driver.json").write_text("mine")
    result = command("drive", "champion", "-o", ".", *TINY)
    assert "name another folder" in result.stderr and Path("driver.json").read_text() == "mine"
