"""The evolution engine's own cost, and how it gains from a second worker.

python benchmarks/evolution.py
"""

import tempfile
import time
from functools import partial
from pathlib import Path

import click
from timing import seconds_of

from pymae.driving.language import grammar
from pymae.evolution import Job, Settings, Workers, evolve, evolve_all


def near_thirty_nodes(individual) -> float:
    return -sum(abs(len(tree) - 30) for tree in individual)


def speed_up(jobs: list[Job]) -> float:
    seconds = []
    for count in (1, 2):
        with Workers(count) as workers:
            workers.map(time.sleep, [0.5] * count)  # Starting is not timed.
            seconds.append(seconds_of(partial(evolve_all, jobs, workers), time.perf_counter))
    return seconds[0] / seconds[1]


@click.command()
@click.option("--milliseconds", default=3.0, help="How long a fitness takes.")
def main(milliseconds: float) -> None:
    def slow(individual) -> float:
        end = time.thread_time() + milliseconds / 1000
        while time.thread_time() < end:
            pass
        return near_thirty_nodes(individual)

    trees = grammar("all")
    with tempfile.TemporaryDirectory() as folder:
        began = time.process_time()
        run = evolve(Job(trees, near_thirty_nodes, checkpoint=Path(folder, "run.json")))
    each = (time.process_time() - began) / len(run.history) / len(run.population)
    print(f"the engine: {each * 1e6:.0f} us of CPU an individual of {run.history[-1].mean_nodes:.0f} nodes")
    print(f"two workers, one run: {speed_up([Job(trees, slow, Settings(generations=19))]):.2f} times one")
    jobs = [Job(trees, slow, Settings(generations=9, seed=seed)) for seed in range(4)]
    print(f"two workers, four runs: {speed_up(jobs):.2f} times one")


if __name__ == "__main__":
    main()
