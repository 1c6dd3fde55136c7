"""Times built-in filters beside the nearest OpenCV call, on one thread.

pymae's time is that of a whole filter step: the call, any conversion of 32-bit cells, and writing the target.
"""

import tempfile
import time
import timeit
from pathlib import Path

import cv2
import numpy as np

import pymae

SIDE = 512
random = np.random.default_rng(0)
IMAGES = {
    "greyscale": random.integers(0, 256, (SIDE, SIDE), np.uint8),
    "greyscale_float": random.random((SIDE, SIDE), np.float32) * 255,
    "color": random.integers(0, 256, (SIDE, SIDE, 3), np.uint8),
}
GREY, FLOAT, COLOUR = IMAGES
HALF = SIDE // 2, SIDE // 2
GABOR = cv2.getGaborKernel((25, 25), 3, 0.5, 8, 1, ktype=cv2.CV_32F)
TURN = cv2.getRotationMatrix2D(HALF, 30, 1)
SHIFT = np.float32([[1, 0, -72], [0, 1, -72]])
LOG_POLAR = cv2.INTER_NEAREST | cv2.WARP_POLAR_LOG

# call, sources, cell type, the target's side, peer
CASES = [
    ("gaussian_filter(7, 1)", 1, FLOAT, SIDE, lambda a: cv2.GaussianBlur(a, (7, 7), 1)),
    ("gaussian_filter(7, 1)", 1, GREY, SIDE, lambda a: cv2.GaussianBlur(a, (7, 7), 1)),
    ("gaussian_filter(7, 1)", 1, COLOUR, SIDE, lambda a: cv2.GaussianBlur(a, (7, 7), 1)),
    ("blur(2)", 1, FLOAT, SIDE, lambda a: cv2.GaussianBlur(a, (13, 13), 2)),
    ("resize()", 1, FLOAT, SIDE // 2, lambda a: cv2.resize(a, HALF, interpolation=cv2.INTER_AREA)),
    ("resize()", 1, COLOUR, SIDE // 2, lambda a: cv2.resize(a, HALF, interpolation=cv2.INTER_AREA)),
    ("scale_filter()", 1, COLOUR, SIDE // 2, lambda a: cv2.resize(a, HALF, interpolation=cv2.INTER_NEAREST)),
    (
        "translate_nl_filter(200, 200)",
        1,
        COLOUR,
        SIDE // 2,
        lambda a: cv2.warpAffine(a, SHIFT, HALF, flags=0),
    ),
    (
        "rotate_and_zoom(256, 256, 30)",
        1,
        COLOUR,
        SIDE,
        lambda a: cv2.warpAffine(a, TURN, (SIDE, SIDE), flags=0),
    ),
    (
        "log_polar_filter(2)",
        1,
        COLOUR,
        SIDE // 2,
        lambda a: cv2.warpPolar(a, HALF, HALF, SIDE / 2, LOG_POLAR),
    ),
    (
        "biological_gabor_filter(64, 1, 1, 1, 0.5, 0, 0, MAP_PLAN, 2, KERNEL_2D)",
        *(1, FLOAT, SIDE, lambda a: cv2.filter2D(a, -1, GABOR)),
    ),
    (
        "biological_gabor_filter(64, 1, 1, 1, 0.5, 0, 0, MAP_LOG_POLAR, 2, KERNEL_2D)",
        *(
            1,
            FLOAT,
            60,
            lambda a: cv2.warpPolar(cv2.filter2D(a, -1, GABOR), (60, 60), HALF, SIDE / 2, LOG_POLAR),
        ),
    ),
    ("log_polar_filter(2)", 1, COLOUR, 64, lambda a: cv2.warpPolar(a, (64, 64), HALF, SIDE / 2, LOG_POLAR)),
    ("threshold(128)", 1, FLOAT, SIDE, lambda a: cv2.threshold(a, 128, 255, cv2.THRESH_BINARY)),
    ("add_filter()", 2, FLOAT, SIDE, cv2.add),
    ("absolute_difference()", 2, FLOAT, SIDE, cv2.absdiff),
    ("divide_outputs()", 2, FLOAT, SIDE, cv2.divide),
]


def microseconds(action):
    action()
    return min(timeit.repeat(action, timer=time.process_time, number=10, repeat=7)) * 1e5


def network_for(call, sources, cell_type, side):
    names = ["first", "second"][:sources]
    text = "".join(f"input {name}[{SIDE}][{SIDE}] with {cell_type} outputs;" for name in names)
    text += f"neuronlayer result[{side}][{side}] with {cell_type} outputs;"
    text += f"filter {', '.join(names)} with {call} producing result;"
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "filter.nadl")
        path.write_text(text)
        network = pymae.load(path)
    for name in names:
        network[name] = IMAGES[cell_type]
    return network


def main():
    cv2.setNumThreads(1)
    print(f"{f'{SIDE}x{SIDE} source':<42}{'target':>6}{'pymae µs':>10}{'OpenCV µs':>11}{'ratio':>7}")
    for call, sources, cell_type, side, peer in CASES:
        ours = microseconds(network_for(call, sources, cell_type, side).run_filters)
        images = [IMAGES[cell_type].copy() for _ in range(sources)]
        theirs = microseconds(lambda peer=peer, images=images: peer(*images))
        name = call.partition("(")[0]
        print(f"{name:<25}{cell_type:<17}{side:>6}{ours:>10.0f}{theirs:>11.0f}{ours / theirs:>7.1f}")


if __name__ == "__main__":
    main()
