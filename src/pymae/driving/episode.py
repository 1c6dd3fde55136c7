"""One drive, in any simulator, and the paper's fitness of it."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pymae.driving.bands import new_planes, show
from pymae.driving.compiler import compile_driver
from pymae.driving.driver import Driver
from pymae.driving.embedded import Embedded
from pymae.driving.kernels.machine import evaluate
from pymae.driving.kernels.racing import ENDINGS, Limits, command, count_step
from pymae.driving.kernels.records import Program, Tally
from pymae.driving.simulator import STEP, Car, Simulator, View

DISQUALIFIED = -50.0

_CONSTANT = 1e-6  # An output that varies by less has not varied.
_STRAIGHT = 1e-3  # Less steering is none.


class Moment(NamedTuple):
    """The car and its view, and what the driver made of them."""

    car: Car
    view: View
    steering: float
    pedal: float


@dataclass(frozen=True)
class Outcome:
    distance: float
    damage: float
    seconds: float
    ending: str  # time, laps, crash, stall or reverse.
    off_road: float  # The share of steps with the car's centre off the road.
    jerk: float  # The mean change of steering in a step.
    steered_left: bool
    steered_right: bool
    is_constant: bool  # One of the trees gave one value throughout.

    @property
    def fitness(self) -> float:
        if self.is_constant or self.distance < 0:
            return DISQUALIFIED
        return self.distance * (1 - self.damage) ** 2 * (2 if self.steered_left and self.steered_right else 1)


def drive(
    driver: Driver | Program,
    simulator: Simulator,
    seconds: float = 60,
    laps: float = math.inf,
    watch: Callable[[Moment], None] | None = None,
) -> Outcome:
    """Drive from the start. To drive often, compile the driver once with `compile_driver`."""
    program = compile_driver(driver) if isinstance(driver, Driver) else driver
    limits = round(seconds / STEP, 6), laps * simulator.track.length, simulator.track.width / 2
    planes = new_planes(program.planes, program.camera.width * program.camera.height)
    car = simulator.reset(program.camera)
    if isinstance(simulator, Embedded) and watch is None:
        tally, car = simulator.race(program, limits, planes)
    else:
        tally, car = _step_through(program, simulator, car, limits, planes, watch)
    return Outcome(
        distance=car.distance,
        damage=car.damage,
        seconds=round(tally.steps * STEP, 6),
        ending=ENDINGS[tally.ending],
        off_road=tally.steps_off_road / tally.steps,
        jerk=tally.steering_changes / tally.steps,
        steered_left=tally.steering_range[1] > _STRAIGHT,
        steered_right=tally.steering_range[0] < -_STRAIGHT,
        is_constant=any(
            high - low < _CONSTANT for low, high in (tally.first_output_range, tally.second_output_range)
        ),
    )


def _step_through(
    program: Program,
    simulator: Simulator,
    car: Car,
    limits: Limits,
    planes: np.ndarray,
    watch: Callable[[Moment], None] | None,
) -> tuple[Tally, Car]:
    tally = Tally()
    while not tally.ending:
        view = simulator.view()
        show(view, program.camera, program.bands, planes)
        outputs = evaluate(program, planes)
        steering, pedal = command(program, outputs, tally.steering, float(car.speed))
        if watch:
            watch(Moment(car, view, steering, pedal))
        car = simulator.step(steering, pedal)
        tally = count_step(tally, outputs, steering, car, limits)
    return tally, car
