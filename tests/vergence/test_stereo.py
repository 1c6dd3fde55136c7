"""The stereo architecture, and the commands that use it on a pair of pictures."""

import csv
import json

import cv2
import numpy as np
import pytest
from PIL import ExifTags, Image

import pymae
from pymae.images import read_image, write_image
from pymae.vergence import Rangefinder, Rig, Scene, draw_points, matching
from pymae.vergence.study import shuffle_outputs

CALIB = "cam0=[500 0 200; 0 500 100; 0 0 1]\ncam1=[500 0 210; 0 500 100; 0 0 1]\ndoffs=10\nbaseline=100\n"


def wall(disparity, width=300):
    noise = cv2.GaussianBlur(np.random.default_rng(0).normal(128, 80, (80, width + 1400, 3)), (0, 0), 1)
    canvas = noise.clip(0, 255).astype(np.uint8)
    shift = np.array([[1, 0, disparity - 700], [0, 1, 0]], float)
    return Scene(cv2.warpAffine(canvas, shift, (width, 80), flags=cv2.INTER_CUBIC), canvas[:, 700:-700])


def errors(rig, points):
    return np.abs([found.disparity for found in rig.locate(points)] - points.disparity)


def read_ply(path):
    header, _, body = path.read_bytes().partition(b"end_header\n")
    vertices = np.frombuffer(body, [("place", "<f4", 3), ("colour", "u1", 3)])
    assert f"element vertex {len(vertices)}\n".encode() in header
    return vertices


@pytest.fixture
def rig(stereo_model):
    return Rig(pymae.load(stereo_model))


@pytest.fixture
def run(command, stereo_model, tmp_path):
    """Runs a command on a wall at a disparity of 15."""
    write_image("left.png", wall(15).left)
    write_image("right.png", wall(15).right)
    (tmp_path / "points.csv").write_text("x,y\n100,40\n295,40\n")
    (tmp_path / "calib.txt").write_text(CALIB)
    return lambda name, rest, model=stereo_model: command(
        "vergence", name, model, "left.png", "right.png", *rest.split()
    )


@pytest.mark.parametrize("disparity", [-70.5, 0, 12.25, 600])
def test_it_verges_on_unseen_pairs_to_a_fraction_of_a_pixel(rig, disparity):
    rig.show(wall(disparity, width=1000))
    first, second = rig.locate([(150, 30), (200.5, 50)])
    assert [first.disparity, second.disparity] == pytest.approx([disparity] * 2, abs=0.2)
    assert second.path[0] == pytest.approx(first.path[-1])
    assert first.confidence > 0.8


def test_the_neurons_make_the_moves(rig, scene):
    points = draw_points(scene, 1, 200)
    assert np.mean(errors(rig, points) <= 1) > 0.95
    shuffle_outputs(rig.network)
    assert np.mean(errors(rig, points) <= 1) < 0.1
    assert np.median([found.confidence for found in rig.task.fixations]) < 0.1


def test_a_wrong_click_is_skipped(scene, capsys):
    rig, clicks = Rig(pymae.load("stereo")), draw_points(scene, 0, 3).as_clicked()
    clicks.disparity[1] += 30
    rig.train(clicks)
    assert "Skipped click 2: it is 30 px" in capsys.readouterr().out
    assert np.median(errors(rig, draw_points(scene, 1, 50))) < 0.2


def test_a_match_outside_the_left_image_is_inferred_with_no_confidence(rig):
    rig.show(wall(40))
    _, outside, after = rig.locate([(100, 40), (290, 40), (120, 40)])
    assert outside.confidence == 0
    assert [outside.disparity, after.disparity] == pytest.approx([40, 40], abs=0.2)


def test_a_pair_is_matched_once_and_only_when_needed(stereo_model, monkeypatch):
    widths, match_pair = [], matching.match_pair
    monkeypatch.setattr(
        matching, "match_pair", lambda *pair: widths.append(pair[0].shape[1]) or match_pair(*pair)
    )
    pymae.load("stereo")
    finder = Rangefinder(pymae.load(stereo_model))
    finder.show(wall(5))
    finder.locate([(100, 40)])
    finder.map()
    assert widths == [300]


def test_the_map_is_pieced_together_from_the_layers_tiles(rig, scene):
    finder = Rangefinder(rig.network)
    finder.show(Scene(scene.left[100:401, :499], scene.right[100:401, :499]))
    found = finder.map()
    assert np.array_equal([found.disparity, found.confidence], finder.pairing.whole.left)


def test_study_takes_it(command):
    [study] = json.loads(command("vergence", "study", "stereo", "--json").stdout)
    assert study["unknown"]["unstable"] == 0 and study["unknown"]["median_error"] < 0.2


@pytest.mark.parametrize(
    ("options", "place"),
    [
        ("--calibration calib.txt", (-0.34, -0.24, 2)),
        ("--focal-length 600 --baseline 0.3", (-0.69, 0.01, 12)),
    ],
)
def test_locate_gives_metres(run, options, place):
    found, outside = csv.DictReader(run("locate", f"--points points.csv {options}").stdout.splitlines())
    assert [float(found[name]) for name in ("x_m", "y_m", "depth_m")] == pytest.approx(place, 0.01, 0.001)
    assert float(outside["confidence"]) == 0


@pytest.mark.parametrize("form", ["L", "I;16", "RGBA", "P", "turned"])
def test_pictures_work_in_all_their_forms(run, form):
    for name in ("left.png", "right.png"):
        picture, exif = Image.open(name), Image.Exif()
        if form == "turned":
            picture, exif[ExifTags.Base.Orientation] = picture.rotate(90, expand=True), 6
        elif form == "I;16":
            picture = Image.fromarray(np.array(picture.convert("L"), np.uint16) * 257)
        else:
            picture = picture.convert(form)
        picture.save(name, "JPEG" if exif else "PNG", exif=exif, quality=95)
    found, _ = csv.DictReader(run("locate", "--points points.csv").stdout.splitlines())
    assert float(found["disparity"]) == pytest.approx(15, abs=0.2)


def test_map_writes_numbers_colours_and_a_cloud(run, tmp_path):
    for name in ("map.pfm", "map.png", "map.ply"):
        assert run("map", f"-o {name} --calibration calib.txt").exit_code == 0
    assert read_image("map.pfm", stored_values=True) == pytest.approx(np.full((80, 300), 15), abs=0.5)
    assert read_image("map.png").shape == (80, 300, 3)
    cloud = read_ply(tmp_path / "map.ply")
    assert len(cloud) > 20_000 and cloud["place"][:, 2] == pytest.approx(2, abs=0.05)
    assert (cloud["colour"][-1] == wall(15).left[-1, -1]).all()
    assert "not to scale" in run("map", "-o map.ply").stderr


def test_scan_prints_its_points_and_writes_the_sure_ones(run, tmp_path):
    rows = list(
        csv.DictReader(run("scan", "-o s.ply --count 40 --calibration calib.txt").stdout.splitlines())
    )
    sure = [float(row["x_m"]) for row in rows if float(row["confidence"]) >= 0.5]
    assert len(rows) == 40 and len(sure) > 30
    assert read_ply(tmp_path / "s.ply")["place"][:, 0] == pytest.approx(sure, abs=1e-4)


def test_swapped_eyes_are_named_unless_the_order_is_trusted(run, scene):
    write_image("left.png", scene.right[100:400])
    write_image("right.png", scene.left[100:400])
    refused = run("locate", "--points points.csv")
    assert (refused.exit_code, refused.stdout) == (1, "")
    assert "seem swapped" in refused.stderr
    assert run("locate", "--points points.csv --trust-order").exit_code == 0


def test_a_map_never_replaces_one_of_its_pictures(run):
    assert "one of the inputs" in run("map", "-o ./left.png").stderr
    assert np.array_equal(read_image("left.png"), wall(15).left)


def test_a_pair_that_does_not_match_gets_a_note(run):
    assert "note" not in run("map", "-o map.pfm --calibration calib.txt").stderr
    write_image("left.png", wall(15).left[::-1, ::-1])
    assert "of the pair matches surely" in run("map", "-o map.pfm --trust-order").stderr


def test_a_scene_beyond_infinity_gets_a_note_and_no_empty_cloud(run, tmp_path):
    write_image("left.png", wall(-15).left)
    result = run("map", "-o cloud.ply --focal-length 500 --baseline 0.1")
    assert result.exit_code == 1 and "beyond infinity" in result.stderr
    assert not (tmp_path / "cloud.ply").exists()


def test_a_model_of_the_wrong_kind_gets_a_plain_error(run):
    assert "arch1 has no layers disparity_map" in run("map", "-o map.pfm", "arch1").stderr
    assert "stereo has learnt nothing yet" in run("scan", "-o s.ply", "stereo").stderr


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CALIB + "width=600\nheight=160", "the images are 300x80, but the calibration is for 600x160"),
        (CALIB.replace("=100", "=1,000"), "calib.txt:4: baseline must be a number"),
        (CALIB.replace("0 500 100", "0 400 100"), "calib.txt:1: cam0 must have one focal length"),
        (CALIB.replace("=100", "=-1"), "calib.txt:4: baseline must be above 0"),
        (CALIB.replace("; 0 0 1", ""), "calib.txt:1: cam0 must be 9 numbers"),
        (CALIB + "doffs=3", "calib.txt:5: doffs is given twice"),
        (CALIB + "format=2", "calib.txt:5: this pymae reads calibrations of format 1 only"),
        ("x,y\n1,2", "it has no line `cam0=...`"),
    ],
)
def test_a_bad_calibration_is_named(run, tmp_path, text, message):
    (tmp_path / "calib.txt").write_text(text)
    assert message in run("locate", "--points points.csv --calibration calib.txt").stderr


@pytest.mark.parametrize("options", ["-o map.jpg", "-o map.ply --baseline 0.1"])
def test_wrong_usage(run, options):
    assert run("map", options).exit_code == 2
