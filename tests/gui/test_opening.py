"""The `pymae ARCH` command, in a process of its own so that an abort shows."""

import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import pymae

COMMAND = [sys.executable, "-m", "pymae", "tiny.nadl", "hello.cdl"]
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")


@pytest.fixture(autouse=True)
def sources(scratch):
    Path("tiny.nadl").write_text(
        "input page[4][4] with greyscale outputs; neuronlayer vote[2][2] with greyscale outputs, show;"
        "connect page to vote with 4 random inputs per neuron; associate vote with vote;"
    )
    Path("hello.cdl").write_text('print("hello");')


def assert_runs_without_a_window(reason):
    done = subprocess.run(COMMAND, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "hello\n")
    assert done.stderr == f"note: {reason}, so pymae runs without a window\n"


@linux_only
def test_with_no_display_it_acts_as_run(monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    assert_runs_without_a_window("there is no display")


@linux_only
def test_with_a_dead_display_it_acts_as_run(monkeypatch):
    monkeypatch.setenv("DISPLAY", "dead")
    assert_runs_without_a_window("the display dead does not answer")


def test_with_no_opengl_it_acts_as_run(x_server, xvfb, monkeypatch):
    with xvfb("-extension", "GLX") as name:
        monkeypatch.setenv("DISPLAY", name)
        assert_runs_without_a_window(f"the display {name} has no OpenGL 3")


def test_a_broken_file_ends_in_a_message(display):
    Path("tiny.nadl").write_text("neuronlayer oops[4]")
    done = subprocess.run(COMMAND, capture_output=True, text=True)
    assert done.returncode == 1
    assert done.stderr.startswith("tiny.nadl:1:")


def signalled_after(cdl, number):
    Path("hello.cdl").write_text(f'{cdl} unload to "ready.pymae";')
    with subprocess.Popen(COMMAND, stderr=subprocess.PIPE, text=True) as process:
        try:
            while process.poll() is None and not Path("ready.pymae").exists():
                time.sleep(0.05)
            process.send_signal(number)
            return process.communicate(timeout=120)[1], process.returncode
        finally:
            process.kill()


def test_ctrl_c_quits_cleanly(display):
    assert signalled_after("", signal.SIGINT) == ("", 0)


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGHUP])
def test_a_terminated_window_rescues_its_training(display, ending):
    errors, status = signalled_after("train network;", ending)
    assert status == 128 + ending
    assert "tiny-rescued.pymae" in errors
    assert pymae.load("tiny-rescued.pymae").is_trained
