"""From vergence to metres: calibration, maps, point clouds and video. Importing this loads OpenCV."""

from pymae.vergence.depth.calibration import Calibration, read_calibration
from pymae.vergence.depth.chessboard import calibrate
from pymae.vergence.depth.following import Follower
from pymae.vergence.depth.rangefinder import Rangefinder, Sighting, SwappedEyes
from pymae.vergence.depth.results import Cloud, DepthMap
from pymae.vergence.depth.video import StereoVideo

__all__ = [
    "Calibration", "Cloud", "DepthMap", "Follower", "Rangefinder", "Sighting", "StereoVideo", "SwappedEyes",
    "calibrate", "read_calibration",
]  # fmt: skip
