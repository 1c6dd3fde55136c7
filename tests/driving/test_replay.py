"""`pymae drive replay`, its frames and its files."""

import json
from pathlib import Path

import cv2
import numpy as np
import pytest

from pymae.driving.driver import Driver, load_driver
from pymae.driving.embedded import Embedded
from pymae.driving.episode import drive
from pymae.driving.language import BANDS, TERMINALS, grammar
from pymae.driving.replay.film import SIZE, Film
from pymae.driving.replay.recording import Playhead, record
from pymae.driving.replay.sheet import Box
from pymae.driving.replay.tree_diagram import lay_out
from pymae.driving.simulator import Camera
from pymae.driving.tracks import load_track
from pymae.images import read_image

STADIUM = Path(__file__).parent / "formats" / "track.xml"
BOX = Box(0, 0, 600, 300)


def circuit():
    return Embedded(load_track("circuit"))


def bushy(depth):
    return f"add({bushy(depth - 1)}, {bushy(depth - 1)})" if depth else "avg(depthMap)"


def labels_of(label):
    return [label, *(found for child in label.children for found in labels_of(child))]


def test_json_tells_how_the_drive_went(command):
    facts = json.loads(
        command("drive", "replay", "champion", "--track", STADIUM, "--laps", 2, "--json").stdout
    )
    track = load_track(STADIUM)
    outcome = drive(load_driver("champion"), Embedded(track), 3600, laps=2)
    assert (facts["distance"], facts["damage"]) == (outcome.distance, 0)
    assert facts["lap_length"] == track.length == pytest.approx(facts["distance"] / 2, abs=2)


def test_with_no_display_it_prints_the_trees_and_says_how_to_see_more(command, monkeypatch):
    monkeypatch.setattr("sys.platform", "linux")
    monkeypatch.delenv("DISPLAY", raising=False)
    result = command("drive", "replay", "champion", "--seconds", 2)
    assert result.exit_code == 0 and str(load_driver("champion").steering) in result.stdout
    assert "no display; -o FILE" in result.stderr


def test_a_playhead_finds_any_moment_again_in_any_order():
    driver, seen = load_driver("champion"), []
    drive(driver, circuit(), 20, watch=lambda moment: seen.append(moment.view))
    playhead = Playhead(record(driver, circuit(), 20, 1), circuit(), driver.camera)
    for step in (150, 151, 151, 3, 0, 199):
        assert all(map(np.array_equal, playhead.view_at(step), seen[step]))


@pytest.mark.parametrize("name", ["a volta.mp4", "DRIVE.AVI"])
def test_a_video_has_a_frame_for_each_step_and_ends_on_the_picture(command, name):
    for output in (name, "last.png"):
        assert command("drive", "replay", "champion", "--seconds", 2, "-o", output).exit_code == 0
    video = cv2.VideoCapture(name)
    frames = [video.read()[1][..., ::-1] for _ in range(20)]
    assert not video.read()[0] and video.get(cv2.CAP_PROP_FPS) == 10
    differences = [cv2.absdiff(frame.copy(), read_image("last.png")).mean() for frame in frames]
    assert differences[-1] < 4 and differences[-1] < differences[0]
    assert sorted(path.name for path in Path().iterdir()) == sorted([name, "last.png"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["champion", "-o", "drive.gif"], "must end in one of .png"),
        (["champion", "-o", "nowhere/drive.png"], "does not exist"),
        (["champion", "--track", "kartin"], "did you mean 'karting'"),
        (["champoin"], "did you mean 'champion'"),
    ],
)
def test_mistakes_are_named_before_the_drive(command, arguments, message):
    result = command("drive", "replay", *arguments)
    assert (result.exit_code, result.stdout) == (1, "") and message in result.stderr


@pytest.mark.parametrize("bands", [(), BANDS], ids=["blind", "all bands"])
def test_any_driver_can_be_filmed(bands):
    steering = "0.5"
    for band in bands:
        steering = f"max(avg({TERMINALS[band]}), {steering})"
    driver = Driver(*grammar().parse([steering, "0.0"]), Camera(300, 7))
    film = Film(record(driver, circuit(), 0.1, 1), "$not \\maths$", circuit)
    assert film.frame(0).shape == (SIZE[1], SIZE[0], 3)


def test_a_small_tree_is_drawn_whole():
    tree = grammar().parse(["add(0.25, avg(depthMap))", "0"])[0]
    assert [label.text for label in labels_of(lay_out(tree, BOX, 13))] == ["add", "0.25", "avg", "depthMap"]


@pytest.mark.parametrize("text", [bushy(8), "sqrt(" * 90 + "0.5" + ")" * 90], ids=["bushy", "deep"])
def test_a_large_tree_is_folded_to_fit_and_its_nodes_add_up(text):
    tree = grammar().parse([text, "0"])[0]
    root = lay_out(tree, BOX, 10)
    labels = labels_of(root)
    assert root.rows * 10 < BOX.height and max(label.end for label in labels) <= BOX.width
    assert sum(int(label.text[1:-7]) if "nodes" in label.text else 1 for label in labels) == len(tree)
