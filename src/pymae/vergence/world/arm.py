"""The robot arm. Each link grows along its own y axis and bends about its z axis."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from pymae.vergence.world.geometry import Material, Part, Pattern, box, cylinder, ellipsoid, move, turn
from pymae.vergence.world.room import BENCH_TOP

_PAINT = Material(0xEE8420)
_GRAPHITE = Material(0x4D5461)
_STEEL = Material(0xC9CED6)
_IVORY = Material(0xF2ECDF)
_LOAD = Material(0xDB3A3F)
_WARNING = Material(0xF2C230, Pattern.HAZARD)

_MOUNT = move(0.40, BENCH_TOP, -0.86)
_SHOULDER_HEIGHT, _UPPER_ARM, _FOREARM = 0.27, 0.44, 0.40


class Joints(NamedTuple):
    """Angles in degrees. With all at 0 the arm stands upright, and would bend to the viewer's left."""

    waist: float
    shoulder: float
    elbow: float
    wrist: float
    roll: float


_DEFAULT = Joints(waist=37, shoulder=11, elbow=78, wrist=44, roll=65)
# Between these the arm stays in view, above the bench and clear of the cameras.
_LEAST = Joints(waist=5, shoulder=-15, elbow=60, wrist=10, roll=0)
_MOST = Joints(waist=38, shoulder=14, elbow=100, wrist=65, roll=180)


def arm_parts(pose: int) -> list[Part]:
    joints = Joints(*np.random.default_rng(pose).uniform(_LEAST, _MOST)) if pose else _DEFAULT
    waist = _MOUNT @ turn("y", joints.waist)
    shoulder = waist @ move(y=_SHOULDER_HEIGHT) @ turn("z", joints.shoulder)
    elbow = shoulder @ move(y=_UPPER_ARM) @ turn("z", joints.elbow)
    wrist = elbow @ move(y=_FOREARM) @ turn("z", joints.wrist)
    hand = wrist @ move(y=0.075) @ turn("y", joints.roll)
    return [*_base(waist), *_upper_arm(shoulder), *_forearm(elbow), *_wrist(wrist), *_gripper(hand)]


def _base(waist: np.ndarray) -> Iterator[Part]:
    yield Part(box(0.46, 0.016, 0.46), _WARNING, _MOUNT @ move(y=0.008))
    yield Part(cylinder(0.19, 0.045), _GRAPHITE, _MOUNT)
    yield from _bolts(_MOUNT @ move(y=0.045), ring=0.168, size=0.011, count=12)
    yield Part(cylinder(0.148, 0.1, 0.132), _GRAPHITE, _MOUNT)
    yield Part(cylinder(0.125, 0.115), _STEEL, waist)
    yield Part(cylinder(0.142, 0.075, 0.125), _PAINT, waist @ move(y=0.112))
    yield Part(box(0.19, 0.16, 0.2, 0.03), _PAINT, waist @ move(y=0.215))
    yield Part(box(0.1, 0.1, 0.13, 0.012), _GRAPHITE, waist @ move(0.13, 0.235))


def _upper_arm(shoulder: np.ndarray) -> Iterator[Part]:
    yield from _joint(shoulder, radius=0.105, width=0.23)
    yield Part(box(0.14, _UPPER_ARM, 0.15, 0.035), _PAINT, shoulder @ move(y=_UPPER_ARM / 2))
    yield Part(box(0.062, 0.2, 0.162, 0.012), _IVORY, shoulder @ move(y=0.23))
    for height in 0.16, 0.18, 0.2:
        yield Part(box(0.042, 0.009, 0.168), _GRAPHITE, shoulder @ move(y=height))
    for side in -0.03, 0.03:
        piston = shoulder @ move(0.115, 0, side) @ turn("z", 6)
        yield Part(cylinder(0.021, 0.22), _GRAPHITE, piston)
        yield Part(cylinder(0.011, _UPPER_ARM), _STEEL, piston)


def _forearm(elbow: np.ndarray) -> Iterator[Part]:
    yield from _joint(elbow, radius=0.088, width=0.19)
    yield Part(box(0.135, 0.27, 0.135, 0.03), _PAINT, elbow @ move(y=0.02))
    for fin in range(5):
        yield Part(cylinder(0.052, 0.016), _GRAPHITE, elbow @ move(y=-0.13 - 0.017 * fin))
    yield Part(cylinder(0.064, 0.03), _GRAPHITE, elbow @ move(y=0.15))
    yield Part(cylinder(0.06, _FOREARM - 0.18, 0.044), _PAINT, elbow @ move(y=0.18))
    yield Part(cylinder(0.054, 0.026, 0.052), _IVORY, elbow @ move(y=0.28))
    for along in np.linspace(0, 1, 34):
        hose = move(0.06 - 0.025 * along + 0.065 * np.sin(np.pi * along), 0.06 + 0.3 * along)
        yield Part(ellipsoid(0.012, 0.012), _GRAPHITE, elbow @ hose)


def _wrist(wrist: np.ndarray) -> Iterator[Part]:
    yield from _joint(wrist, radius=0.056, width=0.11)
    yield Part(cylinder(0.044, 0.07, 0.04), _PAINT, wrist)
    yield Part(cylinder(0.047, 0.014), _STEEL, wrist @ move(y=0.066))


def _gripper(hand: np.ndarray) -> Iterator[Part]:
    yield Part(box(0.06, 0.045, 0.125, 0.011), _GRAPHITE, hand @ move(y=0.028))
    for side in 0, 180:
        knuckle = hand @ turn("y", side) @ move(0, 0.04, 0.042) @ turn("x", 24)
        fingertip = knuckle @ move(y=0.06) @ turn("x", -48)
        yield Part(box(0.034, 0.068, 0.018), _STEEL, knuckle @ move(y=0.03))
        yield Part(cylinder(0.013, 0.042), _PAINT, fingertip @ turn("z", 90) @ move(y=-0.021))
        yield Part(box(0.03, 0.066, 0.014), _STEEL, fingertip @ move(y=0.033))
    yield Part(ellipsoid(0.04, 0.04), _LOAD, hand @ move(y=0.138))


def _joint(frame: np.ndarray, radius: float, width: float) -> Iterator[Part]:
    """A drum about the z axis, with a bolted cover on each end."""
    for side in 90, -90:
        axle = frame @ turn("x", side)
        end = axle @ move(y=width / 2)
        yield Part(cylinder(radius, width / 2), _PAINT, axle)
        yield Part(cylinder(0.82 * radius, 0.1 * radius), _GRAPHITE, end)
        yield Part(cylinder(0.45 * radius, 0.2 * radius), _IVORY, end)
        yield Part(cylinder(0.2 * radius, 0.26 * radius), _GRAPHITE, end)
        yield from _bolts(end @ move(y=0.08 * radius), ring=0.64 * radius, size=0.07 * radius, count=8)


def _bolts(frame: np.ndarray, ring: float, size: float, count: int) -> Iterator[Part]:
    for angle in np.linspace(0, 360, count, endpoint=False):
        yield Part(cylinder(size, size), _STEEL, frame @ turn("y", angle) @ move(ring))
