"""Time the embedded simulator beside TORCS, and two workers beside one: `python benchmarks/driving.py`.

The figures are wall-clock times, so run it on an idle machine. Name parts to run only those.
"""

import sys
import time
from itertools import cycle

from timing import seconds_of

from pymae.driving.compiler import compile_driver
from pymae.driving.driver import Driver
from pymae.driving.embedded import Embedded
from pymae.driving.episode import drive
from pymae.driving.evolving import Race
from pymae.driving.language import INPUTS, grammar
from pymae.driving.simulator import STEP, Camera, Simulator
from pymae.driving.torcs.simulator import Torcs
from pymae.driving.tracks import load_track
from pymae.evolution import Job, Settings, Workers, evolve_all

STEERING = "add(0.5, mult(3, add(avg(extractDepthMap(0.67, 0.35)), neg(avg(extractDepthMap(0, 0.35))))))"
SPEEDS = {
    "depth": "sqrt(avg(extractDepthMap(0.33, 0.35)))",
    "all": "mult(avg(imageGray), avg(opticalFlowX))",
}


def steps_a_second(simulator: Simulator, camera: Camera, inputs: str, *, stepwise: bool = False) -> float:
    """Over whole episodes, each with its reset, after one that starts TORCS or loads the kernels."""
    program = compile_driver(Driver(*grammar().parse([STEERING, SPEEDS[inputs]]), camera))
    watch = (lambda moment: None) if stepwise else None
    drive(program, simulator, 1, watch=watch)
    steps, start = 0.0, time.perf_counter()
    while time.perf_counter() < start + 2:
        steps += drive(program, simulator, 60, watch=watch).seconds / STEP
    return steps / (time.perf_counter() - start)


def simulators() -> None:
    track, large = load_track("g-track-1"), Camera(213, 160)
    with Torcs(track) as torcs:
        theirs = steps_a_second(torcs, large, "all")
    print(f"{'steps a second on g-track-1':<56}{'':>10}{'times TORCS':>14}")
    print(f"{'TORCS, 213x160, all inputs':<56}{theirs:>10,.0f}")
    for label, stepwise in (("", False), (", a step at a time", True)):
        ours = steps_a_second(Embedded(track), large, "all", stepwise=stepwise)
        print(f"{'embedded, 213x160, all inputs' + label:<56}{ours:>10,.0f}{ours / theirs:>14.1f}")
    for inputs, label in (("all", "all inputs"), ("depth", "depth")):
        print(f"{'embedded, 64x48, ' + label:<56}{steps_a_second(Embedded(track), Camera(), inputs):>10,.0f}")


def evolution_seconds(count: int, runs: int, generations: int) -> tuple[float, list[float]]:
    with Workers(count) as pool:
        # Another race starts the workers, and leaves no fitness in their caches.
        evolve_all([Job(grammar(), Race(seconds=59), Settings(generations=4, seed=99))], pool)
        jobs = [
            Job(grammar(inputs), Race(), Settings(generations=generations, seed=seed))
            for seed, inputs in zip(range(runs), cycle(INPUTS))
        ]
        finished = []
        seconds = seconds_of(lambda: finished.extend(evolve_all(jobs, pool)), time.perf_counter)
    return seconds, [run.best_fitness for run in finished]


def workers() -> None:
    print(f"{'seconds to evolve':<36}{'1 worker':>10}{'2 workers':>12}{'speed-up':>10}")
    # Workers take whole runs when there are enough, as in the paper's study; else they share individuals.
    for runs, generations in ((40, 8), (1, 30)):
        (one, found), (two, found_too) = (evolution_seconds(count, runs, generations) for count in (1, 2))
        assert found == found_too
        print(f"{f'{runs} x {generations} generations of 200':<36}{one:>10.1f}{two:>12.1f}{one / two:>10.2f}")


if __name__ == "__main__":
    parts = {"simulators": simulators, "workers": workers}
    for name in sys.argv[1:] or parts:
        parts[name]()
