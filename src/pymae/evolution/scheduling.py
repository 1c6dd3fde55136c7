"""Taking jobs to their end: sharing them among workers, saving them and reporting on them."""

import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from itertools import islice

from pymae.evolution.checkpoints import resume, write_run
from pymae.evolution.grammar import Individual
from pymae.evolution.runs import Brood, Fitness, Job, Run, advance
from pymae.evolution.workers import Workers

Progress = Callable[[Job, Run], None]


class _Entry:
    def __init__(self, job: Job) -> None:
        self.job = job
        self.run = self._saved = resume(job)
        self._save_due = 0.0  # At once, so that a hopeless path shows after one generation.

    def update(self, run: Run, progress: Progress) -> None:
        self.run = run
        if run.is_finished or time.monotonic() >= self._save_due:
            self.save()
        progress(self.job, run)

    def save(self) -> None:
        if self.job.checkpoint is not None and self.run is not self._saved:
            write_run(self.job.checkpoint, self.run)
            self._saved, self._save_due = self.run, time.monotonic() + self.job.seconds_between_saves


def evolve(job: Job, workers: Workers | None = None, progress: Progress | None = None) -> Run:
    """Finish a job, from its checkpoint if there is one. The result does not depend on the workers."""
    return evolve_all([job], workers, progress)[0]


def evolve_all(
    jobs: Sequence[Job], workers: Workers | None = None, progress: Progress | None = None
) -> list[Run]:
    """Finish several jobs. `progress` is called in this process, on resuming and whenever a run advances."""
    workers, report = workers or Workers(1), progress or (lambda job, run: None)
    entries = list(map(_Entry, jobs))
    for entry in entries:
        if entry.run.history:
            report(entry.job, entry.run)
    try:
        if workers.is_this_process:
            for entry in entries:
                _share_individuals([entry], workers, report)
        else:
            _share_runs(entries, workers, report)
            _share_individuals(entries, workers, report)
    finally:
        for entry in entries:
            entry.save()
    return [entry.run for entry in entries]


def _share_runs(entries: Sequence[_Entry], workers: Workers, progress: Progress) -> None:
    """While there is a run for each worker, they take turns at runs, from one save to the next."""
    waiting = deque(entry for entry in entries if not entry.run.is_finished)
    running: dict[Future[Run], _Entry] = {}
    while running or len(waiting) >= workers.count:
        # One more than there are workers, so that none idles while this process saves.
        while waiting and len(running) <= workers.count <= len(running) + len(waiting):
            entry = waiting.popleft()
            running[workers.submit(advance, entry.job, entry.run)] = entry
        for future in workers.finished(running):
            entry = running.pop(future)
            entry.update(workers.result(future), progress)
            if not entry.run.is_finished:
                waiting.append(entry)


def _share_individuals(entries: Sequence[_Entry], workers: Workers, progress: Progress) -> None:
    """This process breeds, and the workers score."""
    while entries := [entry for entry in entries if not entry.run.is_finished]:
        broods = {entry: Brood(entry.job, entry.run) for entry in entries}
        tasks = [(e.job.fitness, member) for e, brood in broods.items() for member in brood.unscored.values()]
        scores = iter(workers.map(_score, tasks))
        for entry, brood in broods.items():
            entry.update(brood.scored(list(islice(scores, len(brood.unscored)))), progress)


def _score(task: tuple[Fitness, Individual]) -> float:
    fitness, individual = task
    return fitness(individual)
