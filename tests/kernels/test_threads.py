import threading
from concurrent.futures import Future, ThreadPoolExecutor

import pytest

from pymae.errors import PymaeError
from pymae.kernels.threads import get_threads, run_jobs, set_threads

LARGE = 10**12


@pytest.fixture(autouse=True)
def restore_threads():
    before = get_threads()
    yield
    set_threads(before)


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("jobs", [0, 1, 5, 1000])
def test_every_job_runs_once(threads, jobs):
    set_threads(threads)
    done = []
    run_jobs(lambda first, stop: done.extend(range(first, stop)), jobs=jobs, steps=LARGE)
    assert sorted(done) == list(range(jobs))


def test_large_work_runs_on_all_threads_at_once():
    set_threads(3)
    meeting, arrivals = threading.Barrier(3, timeout=60), []
    run_jobs(lambda first, stop: arrivals.append(meeting.wait()), jobs=3, steps=LARGE)
    assert sorted(arrivals) == [0, 1, 2]


def test_small_work_stays_on_the_calling_thread():
    set_threads(3)
    calls = []
    run_jobs(lambda *span: calls.append((span, threading.get_ident())), jobs=100, steps=1000)
    assert calls == [((0, 100), threading.get_ident())]


def test_a_piece_of_shared_work_is_not_shared_again():
    set_threads(2)
    spans = []
    run_jobs(lambda *_: run_jobs(lambda *span: spans.append(span), jobs=9, steps=LARGE), jobs=4, steps=LARGE)
    assert spans == [(0, 9)] * 4
    run_jobs(lambda *span: spans.append(span), jobs=9, steps=LARGE)
    assert len(spans) == 4 + 9


@pytest.mark.parametrize("while_waiting", [False, True])
def test_no_thread_goes_on_working_after_ctrl_c(monkeypatch, while_waiting):
    """It comes just as the other thread is handed its work, or while the caller waits for that thread."""
    set_threads(2)
    caller, submit = threading.current_thread(), ThreadPoolExecutor.submit
    started, returned, finished = threading.Event(), threading.Event(), threading.Event()

    def work(first, stop):
        if threading.current_thread() is not caller:
            started.set()
            returned.wait(0.2)
            finished.set()

    def interrupt(*_):
        raise KeyboardInterrupt

    def hand_over(*arguments):
        future = submit(*arguments)
        started.wait(60)
        return future if while_waiting else interrupt()

    monkeypatch.setattr(ThreadPoolExecutor, "submit", hand_over)
    monkeypatch.setattr(Future, "result", interrupt)
    with pytest.raises(KeyboardInterrupt):
        run_jobs(work, jobs=2, steps=LARGE)
    assert finished.is_set()
    returned.set()


def test_no_threads_is_refused():
    with pytest.raises(PymaeError, match="at least 1"):
        set_threads(0)
