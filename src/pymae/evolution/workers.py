"""Where work runs: in this process, in joblib's worker processes, or on a Dask cluster."""

import functools
import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future
from contextlib import contextmanager
from typing import Any, Self, TypeVar

from pymae.errors import PymaeError
from pymae.kernels.threads import get_threads, set_threads

Item = TypeVar("Item")
Result = TypeVar("Result")

_THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OPENCV_FOR_THREADS_NUM")
_CLUSTER_SECONDS = 10
_one_task_at_a_time = threading.Lock()  # A Dask worker may have threads, and a fitness need not allow them.


class Workers:
    """`count` processes, by default one for each core, or the Dask cluster whose scheduler is at `cluster`.

    One worker means this process. Processes talk through pipes, and start when they are first needed.
    """

    def __init__(self, count: int | None = None, cluster: str | None = None) -> None:
        if count is not None and count < 1:
            raise PymaeError(f"the number of workers must be at least 1, not {count}")
        self._client = None if cluster is None else _connect(cluster)
        self._executor: Any = None
        self._failures: tuple[type[BaseException], ...] = (BrokenExecutor,)
        self.count: int = count or get_threads()
        if self._client is not None:
            from distributed import KilledWorker
            from distributed.client import FutureCancelledError

            self._executor, self.count = self._client.get_executor(pure=False), len(self._client.nthreads())
            self._failures = (KilledWorker, FutureCancelledError)

    @property
    def is_this_process(self) -> bool:
        return self.count == 1 and self._client is None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        if self._client is not None:
            self._client.close()
        elif self._executor is not None:
            self._executor.shutdown(kill_workers=failure is not None)
            self._executor = None

    def submit(self, function: Callable[..., Result], *arguments: Any) -> "Future[Result]":
        if self._executor is None:
            # The executor under joblib.Parallel, which itself cannot hand out tasks that wait on others.
            from joblib.externals.loky import ProcessPoolExecutor

            self._executor = ProcessPoolExecutor(
                self.count,
                initializer=_serve,
                initargs=(os.getpid(),),
                env=dict.fromkeys(_THREAD_LIMITS, "1"),
            )
        with self._naming_failures():
            return self._executor.submit(_alone, functools.partial(function, *arguments))

    def result(self, future: "Future[Result]") -> Result:
        with self._naming_failures():
            return future.result()

    @contextmanager
    def _naming_failures(self) -> Iterator[None]:
        try:
            yield
        except self._failures:
            raise PymaeError(
                "a worker crashed, ran out of memory or was cut off; run again to resume"
            ) from None

    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        """Batches shrink towards the end, so that they are few and the workers still finish together."""
        waiting = list(items)
        if self.is_this_process:
            return _apply(function, waiting)
        futures = []
        while waiting:
            size = max(1, len(waiting) // (2 * self.count))
            futures.append(self.submit(_apply, function, waiting[:size]))
            del waiting[:size]
        return [result for future in futures for result in self.result(future)]


def _apply(function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    return list(map(function, items))


def _alone(task: Callable[[], Result]) -> Result:
    with _one_task_at_a_time:
        return task()


def _serve(parent: int) -> None:
    """Set a worker up: one thread, Ctrl-C left to the parent, and no life after the parent's."""
    import psutil

    def follow_parent(process: psutil.Process) -> None:
        process.wait()
        os._exit(1)

    set_threads(1)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=follow_parent, args=(psutil.Process(parent),), daemon=True).start()


def _connect(address: str) -> Any:
    if not address.strip():  # Dask would start a cluster of its own, with a dashboard open to all.
        raise PymaeError("the cluster's address is empty; give its scheduler's, such as tcp://127.0.0.1:8786")
    try:
        from distributed import Client
    except ImportError:
        raise PymaeError("a cluster needs Dask: pip install distributed") from None
    try:
        client = Client(address, timeout=_CLUSTER_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise PymaeError(f"{address}: cannot reach a Dask scheduler there: {error}") from None
    try:
        client.wait_for_workers(1, timeout=_CLUSTER_SECONDS)
    except TimeoutError:
        client.close()
        raise PymaeError(f"{address}: the cluster has no workers") from None
    return client
