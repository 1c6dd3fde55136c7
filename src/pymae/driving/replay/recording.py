"""A drive as its commands. Both simulators are deterministic, so any view of it can be had again."""

from dataclasses import dataclass

from pymae.driving.driver import Driver
from pymae.driving.episode import Moment, Outcome, drive
from pymae.driving.simulator import Camera, Car, Simulator, View
from pymae.driving.tracks import Track


@dataclass(frozen=True)
class Recording:
    driver: Driver
    track: Track
    outcome: Outcome
    cars: list[Car]  # Before each step.
    commands: list[tuple[float, float]]  # Steering and pedal.


def record(driver: Driver, simulator: Simulator, seconds: float, laps: float) -> Recording:
    cars, commands = [], []

    def note(moment: Moment) -> None:
        cars.append(moment.car)
        commands.append((moment.steering, moment.pedal))

    return Recording(driver, simulator.track, drive(driver, simulator, seconds, laps, note), cars, commands)


class Playhead:
    """Repeats a recording in a simulator that is its alone, to see it through any camera."""

    def __init__(self, recording: Recording, simulator: Simulator, camera: Camera) -> None:
        self._commands, self._simulator, self._camera = recording.commands, simulator, camera
        self._step: int | None = None

    def view_at(self, step: int) -> View:
        if self._step is None or step < self._step:
            self._simulator.reset(self._camera)
            self._step = 0
        for command in self._commands[self._step : step]:
            self._simulator.step(*command)
        self._step = step
        return self._simulator.view()
