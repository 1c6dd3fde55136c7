"""Times built-in filters beside the nearest OpenCV call, on one thread. FILTERS picks some by name.

pymae's time is that of a whole filter step: the call, any conversion of cells, and writing the target.
Both are given greys and colours as bytes. pymae keeps a colour in four bytes, and a sum of greys in two.
A filter marked & has an argument that changes at every step.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from itertools import cycle
from pathlib import Path
from timeit import Timer
from typing import NamedTuple

import click
import cv2
import numpy as np
from timing import seconds_of, take_turns

import pymae

GREY, FLOAT, COLOUR = "greyscale", "greyscale_float", "color"
TARGET = 1.5
ROUNDS, SECONDS_A_ROUND = 9, 0.004
COMMAND_STEPS = 100


class Case(NamedTuple):
    call: str
    cells: str
    peer: Callable[..., object]
    sources: int = 1
    shrink: int = 1
    """How many times smaller the target's sides are."""
    target_cells: str = ""


def cases_for(width, height):
    size = width, height
    middle = half = width // 2, height // 2
    eighth = width // 8, height // 8
    turn = cv2.getRotationMatrix2D(middle, 30, 1)
    sharpen = np.float32([[0, -1, 0], [-1, 5, -1], [0, -1, 0]])
    wave = cv2.getGaborKernel((25, 25), 3, 0.5, 8, 1, ktype=cv2.CV_32F)
    gabor = f"biological_gabor_filter({width / 8}, 1, 1, 1, 0.5, 0, 0, {{}}, 2, KERNEL_2D)"  # also 25x25

    def polar(image, shape):
        return cv2.warpPolar(image, shape, middle, width / 2, cv2.INTER_NEAREST | cv2.WARP_POLAR_LOG)

    def translation(share, variable=""):
        x, y = int(share * width), int(share * height)
        shift = np.float32([[1, 0, width // 4 - x], [0, 1, height // 4 - y]])
        peer = lambda a: cv2.warpAffine(a, shift, half, flags=0)  # noqa: E731
        return Case(f"translate_nl_filter({variable or x}, {y})", COLOUR, peer, shrink=2)

    def rotation(degrees):
        call = f"rotate_and_zoom({middle[0]}, {middle[1]}, {degrees})"
        return Case(call, COLOUR, lambda a: cv2.warpAffine(a, turn, size, flags=0))

    def gradient(image):
        return cv2.magnitude(cv2.Sobel(image, -1, 1, 0, scale=0.25), cv2.Sobel(image, -1, 0, 1, scale=0.25))

    def two_blurs(image):
        return cv2.subtract(cv2.GaussianBlur(image, (7, 7), 1), cv2.GaussianBlur(image, (13, 13), 2))

    return [
        *(
            Case("gaussian_filter(7, 1)", cells, lambda a: cv2.GaussianBlur(a, (7, 7), 1))
            for cells in (FLOAT, GREY, COLOUR)
        ),
        Case("blur(2)", FLOAT, lambda a: cv2.GaussianBlur(a, (13, 13), 2)),
        Case("difference_of_gaussians(1, 2)", FLOAT, two_blurs),
        Case("edge_strength()", FLOAT, gradient),
        Case("apply_kernel(0, -1, 0, -1, 5, -1, 0, -1, 0)", FLOAT, lambda a: cv2.filter2D(a, -1, sharpen)),
        Case(gabor.format("MAP_PLAN"), FLOAT, lambda a: cv2.filter2D(a, -1, wave)),
        Case(
            gabor.format("MAP_LOG_POLAR"), FLOAT, lambda a: polar(cv2.filter2D(a, -1, wave), eighth), shrink=8
        ),
        *(
            Case("resize()", cells, lambda a: cv2.resize(a, half, interpolation=cv2.INTER_AREA), shrink=2)
            for cells in (FLOAT, GREY, COLOUR)
        ),
        Case(
            "scale_filter()", COLOUR, lambda a: cv2.resize(a, half, interpolation=cv2.INTER_NEAREST), shrink=2
        ),
        translation(0.4),
        translation(0.1),  # partly off the source
        translation(0.4, "&moving"),
        rotation(30),
        rotation("&moving"),
        Case("log_polar_filter(2)", COLOUR, lambda a: polar(a, half), shrink=2),
        Case("log_polar_filter(2)", COLOUR, lambda a: polar(a, eighth), shrink=8),
        Case("red_mask_filter()", COLOUR, lambda a: cv2.extractChannel(a, 0), target_cells=GREY),
        Case("equalize_histogram()", GREY, cv2.equalizeHist),
        Case("stretch_contrast()", FLOAT, lambda a: cv2.normalize(a, None, 0, 255, cv2.NORM_MINMAX)),
        Case("gain(2, 1)", FLOAT, lambda a: cv2.addWeighted(a, 2, a, 0, 1)),
        Case("divide_outputs()", FLOAT, cv2.divide, sources=2),
        *(
            case
            for cells in (FLOAT, GREY)
            for case in (
                Case("threshold(128)", cells, lambda a: cv2.threshold(a, 128, 255, cv2.THRESH_BINARY)),
                Case("add_filter()", cells, cv2.add, sources=2),
                Case("absolute_difference()", cells, cv2.absdiff, sources=2),
            )
        ),
    ]


def image_of(cells, width, height, seed):
    random = np.random.default_rng(seed)
    if cells == FLOAT:
        return random.random((height, width), np.float32) * 255
    return random.integers(0, 256, (height, width, 3) if cells == COLOUR else (height, width), np.uint8)


def declare(case, width, height, prefix=""):
    """The names of the case's sources, and its NADL."""
    names = [f"{prefix}source{index}" for index in range(case.sources)]
    size = f"[{width // case.shrink}][{height // case.shrink}]"
    return names, (
        "".join(f"input {name}[{width}][{height}] with {case.cells} outputs;" for name in names)
        + f"neuronlayer {prefix}result{size} with {case.target_cells or case.cells} outputs;"
        + f"filter {', '.join(names)} with {case.call} producing {prefix}result;"
    )


def loop(steps, *, moves):
    move = 'set_variable("moving", 1 + step % 50);' if moves else ""
    return f"int step; for (step = 0; step < {steps}; step = step + 1) {{ {move} forward filters; }}"


def microseconds(case, width, height, folder):
    """A step from Python, a step of a CDL loop, and OpenCV's call."""
    names, text = declare(case, width, height)
    (folder / "filter.nadl").write_text("float moving = 0;" + text)
    network = pymae.load(folder / "filter.nadl")
    images = [image_of(case.cells, width, height, seed) for seed in range(case.sources)]
    for name, image in zip(names, images, strict=True):
        network[name] = image
    moves, places = "&" in case.call, cycle(range(1, 51))

    def moved_step():
        network.variables["moving"].value = next(places)
        network.run_filters()

    ours = Timer(moved_step if moves else network.run_filters).timeit
    theirs = Timer(partial(case.peer, *images)).timeit
    steps = max(10, int(SECONDS_A_ROUND / min(ours(3) / 3 for _ in range(3))))
    contenders = (
        partial(ours, steps),
        partial(theirs, steps),
        *(partial(network.execute, loop(n, moves=moves)) for n in (steps, 0)),
    )
    python, opencv, cdl, parsing = take_turns(ROUNDS, *(lambda _, work=work: work() for work in contenders))
    return [1e6 * seconds / steps for seconds in (python, cdl - parsing, opencv)]


def command_seconds(cases, width, height, folder):
    """One `pymae run` of all the cases on random cells, by the wall clock."""
    declared = [declare(case, width, height, f"case{index}_") for index, case in enumerate(cases)]
    (folder / "all.nadl").write_text("float moving = 0;" + "\n".join(text for _, text in declared))
    filling = "".join(f"rand {name};" for names, _ in declared for name in names)
    (folder / "all.cdl").write_text(filling + loop(COMMAND_STEPS, moves=True))
    command = [sys.executable, "-m", "pymae", "run", "all.nadl", "all.cdl"]
    run = partial(
        subprocess.run, command, cwd=folder, check=True, env=os.environ | {"OPENCV_FOR_THREADS_NUM": "1"}
    )
    return min(seconds_of(run, time.perf_counter) for _ in range(3))


@click.command(help=__doc__)
@click.argument("filters", nargs=-1)
@click.option(
    "--size", "sizes", type=(int, int), multiple=True, default=[(64, 64), (512, 512)], show_default=True,
    help="A source's width and height. It may be repeated.",
)  # fmt: skip
def main(filters, sizes):
    cv2.setNumThreads(1)
    for width, height in sizes:
        cases = [case for case in cases_for(width, height) if case.call.startswith(filters or "")]
        title = f"{width}x{height} source, µs"
        print(f"{title:<42}{'target':>8}{'Python':>9}{'CDL':>9}{'OpenCV':>9}{'ratio':>7}")
        with tempfile.TemporaryDirectory() as folder:
            for case in cases:
                python, cdl, opencv = microseconds(case, width, height, Path(folder))
                name = case.call.partition("(")[0] + " &" * ("&" in case.call)
                target = f"{width // case.shrink}x{height // case.shrink}"
                figures = f"{python:9.1f}{cdl:9.1f}{opencv:9.1f}{python / opencv:7.2f}"
                verdict = "  missed" if python > TARGET * opencv else ""
                print(f"{name:<25}{case.cells:<17}{target:>8}{figures}{verdict}")
            seconds = command_seconds(cases, width, height, Path(folder))
        print(f"pymae run, {COMMAND_STEPS} steps of all these: {seconds:.2f} s\n")


if __name__ == "__main__":
    main()
