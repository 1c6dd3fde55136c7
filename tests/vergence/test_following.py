import csv
import math

import cv2
import numpy as np
import pytest

import pymae
from pymae.vergence import Follower, Rangefinder, Scene, StereoVideo, matching


def test_live_prints_each_frame_when_there_is_no_display(command, stereo_model, videos, scene, monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    result = command("vergence", "live", stereo_model, *videos, "--point", "250,200")
    rows = list(csv.DictReader(result.stdout.splitlines()))
    frame, x, disparity = (
        np.array([float(row[name]) for row in rows]) for name in ("frame", "x", "disparity")
    )
    assert list(frame) == list(range(20))
    assert x == pytest.approx(250 - 2 * frame, abs=0.3)
    assert disparity == pytest.approx(scene.truth[300, 290] + frame, abs=0.5)


def test_a_covered_point_is_lost_and_found_again_from_strips_alone(stereo_model, videos, monkeypatch):
    monkeypatch.delattr(matching, "match_pair")
    follower = Follower(Rangefinder(pymae.load(stereo_model), trust_order=True), (250, 200))
    with StereoVideo(*videos) as video:
        first, second, third, *_ = video
    before = follower.see(first)
    assert math.isnan(follower.see(Scene(second.left, np.zeros_like(second.right))).disparity)
    after = follower.see(third)
    assert (after.x, after.disparity) == pytest.approx((246, before.disparity + 2), abs=0.3)


def test_a_leap_in_depth_is_unsure_until_a_new_survey_finds_it(stereo_model):
    canvas = cv2.GaussianBlur(np.random.default_rng(0).integers(0, 256, (100, 500, 3), np.uint8), (0, 0), 1)
    follower = Follower(Rangefinder(pymae.load(stereo_model), trust_order=True))
    frames = [Scene(canvas[:, 100 - shift : 400 - shift], canvas[:, 100:400]) for shift in (5, 70)]
    first, leap, *later = map(follower.see, [frames[0], *[frames[1]] * 30])
    assert first.confidence > 0.5 > leap.confidence
    assert later[-1].disparity == pytest.approx(70, abs=0.2)


def test_bad_videos_are_named(command, stereo_model, videos, tmp_path):
    left, right = videos
    (tmp_path / "words.avi").write_text("no frames here")
    for arguments, message in [
        ((right, left), "seem swapped"),
        ((left, "words.avi"), "words.avi: this is not a video"),
        ((left, "nowhere.avi"), "nowhere.avi: cannot read it"),
        ((left.as_uri(), right), "URLs are not opened"),
        ((left, right, "--point", "900,5"), "lies outside the 400x300 image"),
    ]:
        result = command("vergence", "live", stereo_model, *arguments, "--csv")
        assert (result.exit_code, result.stdout) == (1, "")
        assert message in result.stderr


def test_numbers_are_cameras_and_one_that_stops_is_an_error(videos, monkeypatch):
    open_file = cv2.VideoCapture
    monkeypatch.setattr(cv2, "VideoCapture", lambda number: open_file(str(videos[number])))
    with StereoVideo("0", 1) as video, pytest.raises(pymae.PymaeError, match="camera 0 gives no frames"):
        list(video)
