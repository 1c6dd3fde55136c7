"""Where work runs: in this process, in joblib's worker processes, or on a Dask cluster."""

import functools
import logging
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, CancelledError, Future, wait
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from typing import Any, Self, TypeVar

from pymae.errors import PymaeError
from pymae.kernels.threads import get_threads, set_threads

Item = TypeVar("Item")
Result = TypeVar("Result")

_THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OPENCV_FOR_THREADS_NUM")
_CLUSTER_SECONDS = 10
_LOST = "a worker crashed, ran out of memory or was cut off; run again to resume"
_one_task_at_a_time = threading.Lock()  # A Dask worker may have threads, and a fitness need not allow them.
_dismissed = threading.Event()
_LAST_RESULT_SECONDS = 0.5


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
            from distributed.client import ClosedClientError, FutureCancelledError

            self._executor, self.count = self._client.get_executor(pure=False), len(self._client.nthreads())
            self._failures = (KilledWorker, FutureCancelledError, CancelledError, ClosedClientError)

    @property
    def is_this_process(self) -> bool:
        return self.count == 1 and self._client is None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        if self._client is not None:
            self._client.close()
        elif self._executor is not None:
            if failure is not None:  # The executor's own `kill_workers` trips over tasks that still wait.
                self._lifeline.close()
            self._executor.shutdown()
            self._executor = None

    def submit(self, function: Callable[..., Result], *arguments: Any) -> "Future[Result]":
        if self._executor is None:
            # The executor under joblib.Parallel, which itself cannot hand out tasks that wait on others.
            from joblib.externals.loky import ProcessPoolExecutor

            far_end, self._lifeline = multiprocessing.Pipe(duplex=False)
            self._executor = ProcessPoolExecutor(
                self.count,
                initializer=_serve,
                initargs=(far_end,),
                env=dict.fromkeys(_THREAD_LIMITS, "1"),
            )
        with self._naming_failures():
            return self._executor.submit(_alone, functools.partial(function, *arguments))

    def finished(self, futures: "Collection[Future[Result]]") -> "set[Future[Result]]":
        """Wait for at least one. Dask itself would wait for ever on a cluster that has lost its workers."""
        while not (done := wait(futures, _CLUSTER_SECONDS, FIRST_COMPLETED).done):
            if self._client is not None and not _has_workers(self._client):
                raise PymaeError(_LOST)
        return done

    def result(self, future: "Future[Result]") -> Result:
        self.finished([future])
        with self._naming_failures():
            return future.result()

    @contextmanager
    def _naming_failures(self) -> Iterator[None]:
        try:
            yield
        except self._failures:
            raise PymaeError(_LOST) from None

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
        result = task()
    if _dismissed.is_set():
        os._exit(1)
    return result


def _serve(lifeline: Connection) -> None:
    """Set a worker up: one thread, Ctrl-C left to the parent, and no life once its pipe closes."""

    def follow_parent() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv_bytes()
        _dismissed.set()
        time.sleep(_LAST_RESULT_SECONDS)  # The parent would wait for ever for the rest of a half-sent result.
        os._exit(1)

    set_threads(1)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=follow_parent, daemon=True).start()


def _connect(address: str) -> Any:
    if not address.strip():  # Dask would start a cluster of its own, with a dashboard open to all.
        raise PymaeError("the cluster's address is empty; give its scheduler's, such as tcp://127.0.0.1:8786")
    try:
        from distributed import Client
    except ImportError:
        raise PymaeError("a cluster needs Dask: pip install '.[cluster]' in a clone of pymae") from None
    logging.getLogger("distributed.client").setLevel(
        logging.CRITICAL
    )  # It logs tracebacks of a lost cluster.
    try:
        client = Client(address, timeout=_CLUSTER_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise PymaeError(f"{address}: cannot reach a Dask scheduler there: {error}") from None
    if not _has_workers(client):
        client.close()
        raise PymaeError(f"{address}: the cluster has no workers")
    return client


def _has_workers(client: Any) -> bool:
    with suppress(OSError):  # A timeout, or a scheduler that has gone.
        if client.status == "running":
            client.wait_for_workers(1, timeout=_CLUSTER_SECONDS)
            return True
    return False
