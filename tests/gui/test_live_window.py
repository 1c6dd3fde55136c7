import pytest

import pymae
from pymae.vergence import load_scene
from pymae.vergence.depth import Calibration, Follower, Rangefinder, StereoVideo


def test_the_window_follows_a_point_through_a_video_and_takes_another(open_window, stereo_model, videos):
    from pymae.gui.live import LiveSession

    truth = load_scene().truth[100:, 78:] + 19  # in the last frame
    follower = Follower(Rangefinder(pymae.load(stereo_model), Calibration(500, 0.1)), (250, 200))
    with StereoVideo(*videos) as video:
        session = LiveSession(str(stereo_model), follower, video, pymae.load)
        with open_window(stereo_model, session=session) as user:
            user.until(lambda: "The video has ended." in user.window.console.text)
            user.settle()
            assert session.rig.right.gaze == pytest.approx((212, 200), abs=0.5)
            assert session.rig.disparity == pytest.approx(truth[200, 212], abs=0.5)

            x, y = user.click_cell("image_right", 100, 250)
            user.until(lambda: session.rig.right.gaze == (x, y))
            user.settle()
            metres, _, pixels, *_ = user.dpg.get_value(user.window.operator.verdict).split()
            assert float(pixels) == pytest.approx(truth[y, x], abs=0.5)
            assert float(metres) == pytest.approx(50 / truth[y, x], rel=0.03)
