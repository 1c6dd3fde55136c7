"""Sharing large work among threads.

Kernels release the GIL and run on plain Python threads. numba's own pools are avoided: depending on
what is installed, they abort when two threads call at once, or hang after a fork.
"""

import functools
import os
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager

from pymae.errors import PymaeError

_STEPS_PER_PIECE = 4_000_000  # About half a millisecond: far more than waking a thread costs.
_PIECES_PER_THREAD = 32  # Several, so that a thread that loses its core holds up little.

_here = threading.local()
_threads = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def set_threads(count: int) -> None:
    """Use at most `count` threads. The default is one for each core; answers do not depend on it."""
    global _threads
    if count < 1:
        raise PymaeError(f"the number of threads must be at least 1, not {count}")
    _threads = count


def get_threads() -> int:
    return _threads


def run_jobs(work: Callable[..., None], *arguments: object, jobs: int, steps: int) -> None:
    """Call `work(first, stop, *arguments)` on ranges that together cover `range(jobs)` once.

    `steps` estimates the whole cost, in words compared. Work that is part of shared work is not shared again.
    """
    if jobs < 2 or steps < 2 * _STEPS_PER_PIECE or getattr(_here, "is_sharing", False):
        work(0, jobs, *arguments)
    else:
        _share(work, arguments, jobs, steps, _threads)


def _share(
    work: Callable[..., None], arguments: tuple[object, ...], jobs: int, steps: int, threads: int
) -> None:
    pieces = min(jobs, steps // _STEPS_PER_PIECE, threads * _PIECES_PER_THREAD)
    # Pieces that run together lie far apart: threads that first touch one huge page would both clear it.
    stretch = -(-pieces // threads)
    waiting = iter(sorted(range(pieces), key=lambda piece: piece % stretch))

    own, *others = (threading.Lock() for _ in range(min(threads, pieces)))

    def take_pieces(busy: AbstractContextManager[bool]) -> None:
        try:
            _here.is_sharing = True
            with busy:
                for piece in waiting:
                    work(jobs * piece // pieces, jobs * (piece + 1) // pieces, *arguments)
        finally:
            _here.is_sharing = False

    try:
        helpers = [_pool(os.getpid(), threads - 1).submit(take_pieces, busy) for busy in others]
        take_pieces(own)
        for helper in helpers:
            if not helper.cancel():
                helper.result()
    finally:  # Wherever Ctrl-C came, no thread may go on writing after this returns.
        list(waiting)
        for busy in others:
            with busy:
                pass


@functools.lru_cache(maxsize=1)
def _pool(process: int, size: int) -> ThreadPoolExecutor:
    """Keyed by process, because a forked child inherits the pool without its threads."""
    return ThreadPoolExecutor(size, thread_name_prefix="pymae")
