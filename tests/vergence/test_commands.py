import csv
import json

import numpy as np
import pytest

from pymae.images import read_image, write_image
from pymae.vergence import draw_points

QUICK = ["arch1", "--set", "PAPER=1"]
PAIR = ["--left", "left.png", "--right", "right.png"]


@pytest.fixture
def world(command):
    assert command("vergence", "world", "-o", ".").exit_code == 0


def test_run_trains_verges_and_reports(command):
    result = command("run", *QUICK)
    assert "Trained on 24 points; verged on 24 new ones" in result.stdout
    assert "Verging: 24 of 24" in result.stderr


def test_study_prints_both_tables_beside_the_papers_and_overwrites_no_plot(command, tmp_path):
    (tmp_path / "figure10.png").write_text("mine")
    result = command("vergence", "study", *QUICK)
    assert all(text in result.stdout for text in ("Table 3", "Table 4", "19.20", "28.12"))
    assert (tmp_path / "figure10.png").read_text() == "mine"
    assert read_image(tmp_path / "figure10-2.png").std() > 0


def test_study_as_json_on_ones_own_pair(command, world):
    result = command(
        "vergence", "study", *QUICK, *PAIR, "--truth", "truth-right.pfm", "--seeds", "2", "--json"
    )
    [study] = json.loads(result.stdout)
    errors = {f"{name}_error" for name in ("signed", "absolute", "median", "never_move", "mean_disparity")}
    assert study["architecture"] == "arch1"
    assert set(study["known"]) == set(study["unknown"]) == {"points", "unstable", *errors}
    assert study["unknown"]["points"] == 48


def test_world_writes_the_scene_with_its_truth(world, scene, tmp_path):
    assert np.array_equal(read_image(tmp_path / "left.png"), scene.left)
    assert np.array_equal(read_image(tmp_path / "truth-right.pfm", stored_values=True), scene.truth)


def test_train_on_clicks_then_locate_them(command, world, scene, tmp_path):
    points = draw_points(scene, 5, 3).as_clicked()
    rows = "".join(
        f"{x:g};{y:g};{x + d:g}\r\n" for x, y, d in zip(points.x, points.y, points.disparity, strict=True)
    )
    (tmp_path / "clicks.csv").write_text("\ufeffX;Y;Left X\r\n" + rows, newline="")
    assert (
        command("vergence", "train", "arch8", *PAIR, "--clicks", "clicks.csv", "-o", "m.pymae").exit_code == 0
    )
    result = command("vergence", "locate", "m.pymae", "left.png", "right.png", "--points", "clicks.csv")
    found = list(csv.DictReader(result.stdout.splitlines()))
    assert [float(row["x"]) for row in found] == list(points.x)
    assert [float(row["disparity"]) for row in found] == pytest.approx(points.disparity, abs=1.5)
    assert all(0 <= float(row["confidence"]) <= 1 for row in found)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--left small.png --right right.png --truth x.png", "small.png is 30x20 but right.png is 512x512"),
        ("--left nowhere.png --right right.png --truth x.png", "nowhere.png: cannot read it"),
        ("--left far.csv --right right.png --truth x.png", "far.csv: this is not an image"),
        ("--left left.png --right right.png --truth times4.png", "it fits with --truth-scale 4"),
        ("--left right.png --right left.png --truth truth-right.pfm", "seem swapped"),
        ("--left left.png --right right.png --truth left.png", "this is a colour picture"),
        ("--clicks far.csv", "far.csv:3: left_x = 900 lies outside the 512x512 image"),
        ("--set PAPRE=1", "no constant 'PAPRE' to set; did you mean 'PAPER'?"),
        ("--plot nowhere/plot.png", "the folder nowhere does not exist"),
    ],
)
def test_bad_input_gets_a_short_error(command, world, scene, tmp_path, arguments, message):
    write_image(tmp_path / "small.png", scene.left[:20, :30])
    write_image(tmp_path / "times4.png", np.rint(scene.truth * 4).astype(np.uint8))
    (tmp_path / "far.csv").write_text("x,y,left_x\n1,2,3\n4,5,900\n")
    result = command("vergence", "study", "arch1", *arguments.split())
    assert (result.exit_code, result.stdout) == (1, "")
    assert message in result.stderr


@pytest.mark.parametrize("arguments", ["train arch1 -o left.png", "study arch1 --plot left.png"])
def test_an_output_may_not_replace_an_image_of_the_pair(command, world, scene, tmp_path, arguments):
    result = command("vergence", *arguments.split(), *PAIR, "--truth", "truth-right.pfm")
    assert "left.png: this is one of the inputs" in result.stderr
    assert np.array_equal(read_image(tmp_path / "left.png"), scene.left)


def test_locate_refuses_an_untrained_network(command, world, tmp_path):
    (tmp_path / "points.csv").write_text("100,100\n")
    result = command("vergence", "locate", "arch8", "left.png", "right.png", "--points", "points.csv")
    assert result.exit_code == 1
    assert "learnt nothing yet" in result.stderr


def test_half_a_pair_is_wrong_usage(command):
    assert command("vergence", "study", "arch1", "--left", "left.png").exit_code == 2
