"""A running network's output on a terminal: its lines on standard output, its progress on standard error."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

import rich.console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TaskID, TextColumn, TimeElapsedColumn

from pymae.engine.context import Console


class Terminal(Console):
    def __init__(self, bars: Progress, *, prints_results: bool) -> None:
        self.prefix = ""
        self._bars, self._prints_results = bars, prints_results
        self._tasks: dict[str, TaskID] = {}

    def write(self, line: str) -> None:
        print(line, file=sys.stderr if self._prints_results else sys.stdout)

    def progress(self, task: str, done: int, total: int) -> None:
        if task not in self._tasks:
            self._bars.start()
            self._tasks[task] = self._bars.add_task(self.prefix + task, total=total)
        self._bars.update(self._tasks[task], completed=done, total=total)
        if done >= total:
            if not self._bars.console.is_terminal:
                print(f"{self.prefix}{task}: {done} of {total}", file=sys.stderr)
            self._bars.remove_task(self._tasks.pop(task))


@contextmanager
def terminal(*, prints_results: bool = False) -> Iterator[Terminal]:
    """For a command that `prints_results` on standard output, what scripts print goes to standard error."""
    errors = rich.console.Console(stderr=True)
    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        TimeElapsedColumn(),
    )
    bars = Progress(
        *columns,
        console=errors,
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
        disable=not errors.is_terminal,
    )
    try:
        yield Terminal(bars, prints_results=prints_results)
    finally:
        bars.live.stop()
