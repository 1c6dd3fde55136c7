"""The thread that the engine runs on, so that the window stays alive during long work."""

import threading
import traceback
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto

from pymae.engine.context import Console
from pymae.errors import PymaeError

_KEPT_LINES = 500
_SECONDS_TO_FINISH = 10


class _Stopped(BaseException):
    """Not an Exception, so that it passes through any plug-in."""


class Kind(Enum):
    PASSING = auto()  # Gives way to the next job.
    ORDINARY = auto()
    SCRIPT = auto()  # May never end.
    PRECIOUS = auto()  # The user's own work, which `stop` spares.


@dataclass
class Job:
    title: str
    work: Callable[[], object]
    kind: Kind = Kind.ORDINARY
    is_stopped: bool = False


class Worker(Console):
    """Does jobs in turn. `publish(is_resting)` is called on its thread between steps and after each job."""

    def __init__(self, publish: Callable[[bool], None]) -> None:
        self.lines: deque[tuple[str, str]] = deque(maxlen=_KEPT_LINES)
        """(style, text) that the window has yet to show."""
        self.failures: deque[PymaeError] = deque()
        self.advance: tuple[str, int, int] | None = None
        self.is_paused = False
        self._publish = publish
        self._jobs: deque[Job] = deque()  # The first is the one being done.
        self._repeated: Job | None = None
        self._steps_allowed = 0
        self._is_closed = self._wants_snapshot = False
        self._changed = threading.Condition()
        self._thread = threading.Thread(target=self._serve, name="engine", daemon=True)
        self._thread.start()

    # What the window's thread calls.

    @property
    def jobs(self) -> list[Job]:
        with self._changed:
            return [*self._jobs] or ([self._repeated] if self._repeated else [])

    def has(self, kind: Kind) -> bool:
        return any(job.kind is kind for job in self.jobs)

    def submit(self, title: str, work: Callable[[], object], kind: Kind = Kind.ORDINARY) -> None:
        with self._changed:
            for job in self._jobs:
                job.is_stopped |= job.kind is Kind.PASSING
            self._jobs.append(Job(title, work, kind))
            self._changed.notify_all()

    def repeat(self, title: str, work: Callable[[], object]) -> None:
        """Do this whenever there is nothing else to do, until it fails or is stopped."""
        with self._changed:
            self._repeated = Job(title, work)
            self._changed.notify_all()

    def refresh(self) -> None:
        """Ask for a snapshot, even while paused or idle."""
        with self._changed:
            self._wants_snapshot = True
            self._changed.notify_all()

    def set_paused(self, is_paused: bool) -> None:
        with self._changed:
            self.is_paused, self._steps_allowed = is_paused, 0
            self._changed.notify_all()

    def step(self) -> None:
        """Pause, or if paused, go on as far as the next pulse."""
        with self._changed:
            self._steps_allowed += self.is_paused
            self.is_paused = True
            self._changed.notify_all()

    def stop(self) -> None:
        with self._changed:
            self._repeated = None
            for job in self._jobs:
                job.is_stopped |= job.kind is not Kind.PRECIOUS
            self.set_paused(False)

    def close(self) -> None:
        with self._changed:
            self._is_closed = True
            self.stop()
        self._thread.join(_SECONDS_TO_FINISH)

    # What the engine's thread calls.

    def write(self, line: str) -> None:
        self.lines.append(("plain", line))

    def note(self, notice: object) -> None:
        self.lines.append(("notice", f"note: {notice}"))

    def progress(self, task: str, done: int, total: int) -> None:
        self.advance = (task, done, total) if done < total else None

    def pause(self) -> None:
        self.set_paused(True)
        self.pulse()

    def pulse(self) -> None:
        job = self._jobs[0]
        self._publish(self.is_paused)
        self._wait_for(lambda: job.is_stopped or not self.is_paused or self._steps_allowed)
        with self._changed:
            self._steps_allowed = max(0, self._steps_allowed - 1)
        if job.is_stopped:
            raise _Stopped

    def linger(self, seconds: float) -> None:
        """Give the user time to see something, unless the job is stopped first."""
        with self._changed:
            self._changed.wait_for(lambda: self._jobs[0].is_stopped, seconds)

    def _serve(self) -> None:
        while self._jobs or not self._is_closed:
            self._wait_for(lambda: self._jobs or self._repeated or self._is_closed)
            with self._changed:
                if self._repeated and not self._jobs:
                    self._jobs.append(self._repeated)
            if self._jobs:
                self._do(self._jobs[0])

    def _do(self, job: Job) -> None:
        if not job.is_stopped:
            self._attempt(job.work)
        self.advance = None
        self._attempt(lambda: self._publish(True))
        with self._changed:
            self._jobs.popleft()

    def _wait_for(self, condition: Callable[[], object]) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._wants_snapshot or condition())
                if not self._wants_snapshot:
                    return
                self._wants_snapshot = False
            self._attempt(lambda: self._publish(True))

    def _attempt(self, work: Callable[[], object]) -> None:
        try:
            work()
        except _Stopped:
            pass
        except PymaeError as error:
            self._fail(error)
        except MemoryError:
            self._fail(PymaeError("pymae ran out of memory"))
        except (Exception, SystemExit):  # The thread must live on, or the training could not be saved.
            self._fail(PymaeError(traceback.format_exc(limit=-3)))

    def _fail(self, error: PymaeError) -> None:
        self._repeated = None
        self.failures.append(error)
