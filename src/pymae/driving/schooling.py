"""The champion's fitness: drives on pymae's own tracks, in scenery and cars that differ, and one in TORCS."""

import random
from dataclasses import dataclass, field, replace
from functools import cache

from pymae.driving.driver import Driver
from pymae.driving.embedded import Chassis, Embedded, Scenery
from pymae.driving.episode import Outcome, drive
from pymae.driving.evolving import Race
from pymae.driving.kernels.records import Program
from pymae.driving.simulator import Camera
from pymae.driving.symmetry import balanced
from pymae.driving.torcs.simulator import DEFAULT_TRACK, Torcs
from pymae.driving.tracks import load_track
from pymae.evolution import Individual
from pymae.evolution.grammar import size_of

_GOOD_SPEEDS = {"circuit": 17, "serpentine": 14, "karting": 10}  # Means from a standing start, in m/s.
_TOLERABLE_JERK = 0.06
_PASS_MARK, _GRACE = 0.5, 1.0  # A driver whose marks fall this far behind the pass mark drives no more.
_COST_OF_A_NODE = 0.02
_TRIAL_SECONDS, _TRIAL_SPEED = 140, 15  # A little over a lap.
_TRIAL_SIGHT = 40.0  # Past the depth map's range, and three times as quick as the game's own.


@dataclass(frozen=True)
class School(Race):
    """The mean mark over the lessons, up to 100. The first tree is only half of the steering."""

    seconds: float = 35.0
    lessons: int = 24
    # In TORCS, what lies further off says more about hills and banking than about the walls.
    camera: Camera = field(default_factory=lambda: Camera(depth_range=25.0))

    def driver(self, individual: Individual) -> Driver:
        driver = super().driver(individual)
        return replace(driver, steering=balanced(driver.steering, self.camera.width))

    def __call__(self, individual: Individual) -> float:
        return max(super().__call__(individual), 0) - _COST_OF_A_NODE * size_of(individual)

    def score(self, program: Program) -> float:
        total = 0.0
        for number in range(self.lessons):
            simulator, good_speed = _lesson(number)
            total += mark(drive(program, simulator, self.seconds), good_speed * self.seconds)
            if total < _PASS_MARK * (number + 1) - _GRACE:
                break
        return 100 * total / self.lessons


@dataclass(frozen=True)
class Trial(School):
    """The lessons, and for a driver that qualifies in them, up to 100 more for a lap in TORCS."""

    qualifying_mark: float = 0.0

    def score(self, program: Program) -> float:
        marks = super().score(program)
        if marks < self.qualifying_mark:
            return marks
        return marks + 100 * mark(drive(program, _torcs(), _TRIAL_SECONDS), _TRIAL_SPEED * _TRIAL_SECONDS)


def mark(outcome: Outcome, far_enough: float) -> float:
    """1 for going far enough, on the road, with a steady wheel and no mishap. More speed earns nothing."""
    if not (outcome.steered_left or outcome.steered_right):
        return 0
    is_clean = outcome.ending == "time" and not outcome.damage
    progress = min(outcome.distance / far_enough, 1) * (1 if is_clean else 0.25)
    steadiness = 1 / (1 + (outcome.jerk / _TOLERABLE_JERK) ** 2)
    return progress * (1 - outcome.off_road / 2) * (1 + 2 * steadiness) / 3


@cache
def _lesson(number: int) -> tuple[Embedded, float]:
    """Each track comes first as it is. Later ones take in TORCS's low, distant walls and its pitching."""
    name, good_speed = list(_GOOD_SPEEDS.items())[number % len(_GOOD_SPEEDS)]
    track = load_track(name)
    if number < len(_GOOD_SPEEDS):
        return Embedded(track), good_speed
    between = random.Random(number).uniform
    is_low = number % 4 < 3
    scenery = Scenery(
        wall_height=between(0.7, 1.1) if is_low else between(1.5, 3),
        verge=between(2, 5 if name == "karting" else 10),
        trees=between(0, 20),
        camera_height=between(0.95, 1.25),
        horizon=between(-0.025, 0.025),
        seed=number,
    )
    chassis = Chassis(lock=between(0.31, 0.38), grip=between(10, 14), power=between(5, 9))
    return Embedded(
        track.mirrored() if number % 2 else track, scenery, chassis, between(0, track.length)
    ), good_speed


@cache
def _torcs() -> Torcs:
    return Torcs(load_track(DEFAULT_TRACK), _TRIAL_SIGHT)
