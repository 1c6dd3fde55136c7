"""Frame rate and click latency of the window on architecture 8, with all its layers showing.

    xvfb-run -s "-screen 0 1366x768x24" python benchmarks/window.py

It clicks with xdotool. Latency runs from just before xdotool starts to the end of the first frame that
shows the network's first move of the left fovea.
"""

import os
import subprocess
import tempfile
import time

import dearpygui.dearpygui as dpg
import numpy as np

import pymae
from pymae.gui.display import screen_size
from pymae.gui.session import Session
from pymae.gui.window import Window, opened, viewport
from pymae.vergence import draw_points, load_scene
from pymae.vergence.eyes import RIGHT

CLICKS = 20
SECONDS = 5


def frames_while(window: Window, goes_on) -> list[float]:
    durations = []
    while goes_on():
        began = time.perf_counter()
        window.frame()
        durations.append(time.perf_counter() - began)
    return durations


def frames_for(window: Window, seconds: float) -> list[float]:
    end = time.perf_counter() + seconds
    return frames_while(window, lambda: time.perf_counter() < end)


def click_latency(window: Window, x: float, y: float) -> float:
    view = window.desk.views[RIGHT]
    place = np.add(dpg.get_item_rect_min(view.canvas), view.pixel_of(x, y)).astype(int)
    subprocess.run(["xdotool", "mousemove", *map(str, place)], check=True)
    frames_for(window, 0.2)
    target = view.cell_under_mouse()

    def has_moved() -> bool:
        found = window.snapshot.vergence.fixation
        return found is not None and (found.x, found.y) == target and len(found.path) > 1

    began = time.perf_counter()
    with subprocess.Popen(["xdotool", "click", "1"]):
        frames_while(window, lambda: not has_moved())
        return time.perf_counter() - began


def print_rate(activity: str, durations: list[float]) -> None:
    slow = 1000 * np.percentile(durations, 95)
    print(f"{activity:28} {len(durations) / sum(durations):5.1f} frames a second; 95% within {slow:.0f} ms")


def measure(window: Window) -> None:
    worker = window.session.worker
    window.commands.begin(None)
    print_rate("training the demonstration", frames_while(window, lambda: worker.jobs))
    points, latencies, verging = draw_points(load_scene(), seed=1, count=CLICKS), [], []
    for x, y in zip(points.x, points.y, strict=True):
        latencies.append(1000 * click_latency(window, x, y))
        verging += frames_while(window, lambda: worker.jobs)
    print_rate("verging", verging)
    print(f"{'click to first movement':28} {np.median(latencies):5.0f} ms median; worst {max(latencies):.0f}")
    frames_for(window, SECONDS)
    used = time.process_time()
    frames_for(window, SECONDS)
    print(f"{'idle':28} {(time.process_time() - used) / SECONDS:5.0%} of one core")


def main() -> None:
    size = screen_size()
    print("architecture 8 at {}x{}".format(*size))
    with tempfile.TemporaryDirectory() as os.environ["XDG_CONFIG_HOME"]:  # So that no saved layout applies.
        session = Session("arch8", pymae.load, pymae.load)
        with viewport(*size), opened(session) as window:
            measure(window)


if __name__ == "__main__":
    main()
