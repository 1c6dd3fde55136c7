"""The rules of an episode, and the loop that runs a whole one in the embedded simulator."""

import numpy as np

from pymae.driving.kernels.car import move
from pymae.driving.kernels.machine import evaluate
from pymae.driving.kernels.records import STEP, Car, Chassis, Program, Road, Stage, Tally
from pymae.driving.kernels.rendering import render
from pymae.driving.kernels.senses import COLOUR_BITS, METRES, derive_bands
from pymae.kernels.compiling import inlined, kernel

ENDINGS = ("", "crash", "laps", "reverse", "stall", "time")
_CRASH, _LAPS, _REVERSE, _STALL, _TIME = range(1, 6)

_FULL_PEDAL = 2.0  # The gap to the wanted speed, in m/s, that presses a pedal right down.
_STALL_STEPS, _STALL_METRES = round(3 / STEP), 1.0
_REVERSE_METRES = 5.0

Limits = tuple[float, float, float]  # Of steps, of distance, and of the offset that is still on the road.


@inlined
def _clip(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


@inlined
def _including(extent: tuple[float, float], value: float) -> tuple[float, float]:
    return min(extent[0], value), max(extent[1], value)


@kernel
def command(
    program: Program, outputs: tuple[float, float], steering: float, speed: float
) -> tuple[float, float]:
    """Steering and pedal. The first tree steers straight on with 0.5; the second gives the wanted speed."""
    wanted = _clip(1 - 2 * outputs[0], -1.0, 1.0)
    steering = _clip(wanted, steering - program.steering_rate, steering + program.steering_rate)
    return steering, _clip(
        (_clip(outputs[1], -1.0, 1.0) * program.top_speed - speed) / _FULL_PEDAL, -1.0, 1.0
    )


@kernel
def count_step(
    tally: Tally, outputs: tuple[float, float], steering: float, car: Car, limits: Limits
) -> Tally:
    steps = tally.steps + 1
    is_checked = steps % _STALL_STEPS == 0
    ending = 0
    if car.has_crashed:
        ending = _CRASH
    elif car.distance >= limits[1]:
        ending = _LAPS
    elif car.distance < tally.furthest - _REVERSE_METRES:
        ending = _REVERSE
    elif is_checked and car.distance < tally.milestone + _STALL_METRES:
        ending = _STALL
    elif steps >= limits[0]:
        ending = _TIME
    return Tally(
        steps,
        ending,
        steering,
        _including(tally.steering_range, steering),
        tally.steering_changes + abs(steering - tally.steering),
        _including(tally.first_output_range, outputs[0]),
        _including(tally.second_output_range, outputs[1]),
        tally.steps_off_road + (abs(car.offset) > limits[2]),
        max(tally.furthest, car.distance),
        car.distance if is_checked else tally.milestone,
    )


@kernel
def race(
    program: Program,
    tally: Tally,
    limits: Limits,
    car: Car,
    piece: int,
    chassis: Chassis,
    road: Road,
    stage: Stage,
    motion: np.ndarray,
    columns: np.ndarray,
    planes: np.ndarray,
) -> tuple[Tally, Car, int]:
    in_colour = program.bands & COLOUR_BITS != 0
    picture = planes, planes[METRES]
    while not tally.ending:
        render(
            stage, program.camera, car, piece, abs(car.offset) < road.half_width, in_colour, columns, picture
        )
        derive_bands(planes, program.bands, program.camera, motion)
        outputs = evaluate(program, planes)
        steering, pedal = command(program, outputs, tally.steering, car.speed)
        car, piece = move(car, piece, steering, pedal, chassis, road, motion)
        tally = count_step(tally, outputs, steering, car, limits)
    return tally, car, piece
