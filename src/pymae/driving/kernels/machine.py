"""The interpreter of compiled trees. Numbers live in registers, images in planes."""

import math

import numpy as np

from pymae.driving.kernels import operators
from pymae.driving.kernels.lanes import WIDTH, load, magnitude, minimum, square_root, store, where
from pymae.driving.kernels.records import Program
from pymae.kernels.compiling import inlined, kernel

# From numbers to a number.
ABS, ROUND, FLOOR, CEIL, SQRT, ADD, MULT, MIN, MAX, GREATER, CORNER = range(11)
# From an image and a number to a number.
LOWEST, HIGHEST, MEAN, QUANTILE, FIND_X, FIND_Y = range(11, 17)
# From an image and a number to an image, pixel by pixel.
MAGNITUDES, ROOTS, SHIFT, SUBTRACT_FROM, BINARY, CLAMP, KEEP_OVER, ZERO_OVER = range(17, 25)
# From two images to an image, pixel by pixel.
SUM, EXCEEDS = range(25, 27)
# From an image and a number to an image, which needs a plane of its own.
EXTRACT, RESIZE, GAUSS, MEDIAN = range(27, 31)

LARGEST = 1e9  # Numbers stop here, so that no image overflows.
LEAST_MEDIAN = 0.5  # Under this the size of a median filter rounds to 1.


@kernel
def calculate(operation: int, a: float, b: float, width: int, height: int) -> float:
    if operation == ABS:
        return abs(a)
    if operation == ROUND:
        return np.copysign(np.floor(abs(a) + 0.5), a)
    if operation == FLOOR:
        return np.floor(a)
    if operation == CEIL:
        return np.ceil(a)
    if operation == SQRT:
        return math.sqrt(abs(a))
    if operation == MIN:
        return min(a, b)
    if operation == MAX:
        return max(a, b)
    if operation == GREATER:
        return 1.0 if np.float32(a) > np.float32(b) else 0.0
    if operation == CORNER:
        x = min(max(int(a * width), 0), width - width // 3)
        return float(x + width * min(max(int(b * height), 0), height - height // 3))
    return min(max(a + b if operation == ADD else a * b, -LARGEST), LARGEST)


@inlined
def _measure(operation: int, image: np.ndarray, number: float, width: int, height: int) -> float:
    count = width * height
    if operation == LOWEST:
        return operators.extremes(image, count)[0]
    if operation == HIGHEST:
        return operators.extremes(image, count)[1]
    if operation == MEAN:
        return operators.mean(image, count)
    if operation == QUANTILE:
        return operators.ranked(image, count, int(min(max(number, 0.0), 1.0) * (count - 1)))
    at = operators.find(image, number)
    return at % width / (width - 1) if operation == FIND_X else at // width / (height - 1)


@inlined
def _map_pixels(operation: int, image: np.ndarray, number: float, out: np.ndarray, count: int) -> None:
    if operation == MAGNITUDES:
        for at in range(0, count, WIDTH):
            store(out, at, magnitude(load(image, at)))
    elif operation == ROOTS:
        for at in range(0, count, WIDTH):
            store(out, at, square_root(magnitude(load(image, at))))
    elif operation == SHIFT:
        for at in range(0, count, WIDTH):
            store(out, at, load(image, at) + number)
    elif operation == SUBTRACT_FROM:
        for at in range(0, count, WIDTH):
            store(out, at, number - load(image, at))
    elif operation == BINARY:
        for at in range(0, count, WIDTH):
            store(out, at, where(load(image, at) > number, 1, 0))
    elif operation == CLAMP:
        for at in range(0, count, WIDTH):
            store(out, at, minimum(load(image, at), number))
    elif operation == KEEP_OVER:
        for at in range(0, count, WIDTH):
            store(out, at, where(load(image, at) > number, load(image, at), 0))
    else:
        for at in range(0, count, WIDTH):
            store(out, at, where(load(image, at) > number, 0, load(image, at)))


@inlined
def _combine(operation: int, image: np.ndarray, other: np.ndarray, out: np.ndarray, count: int) -> None:
    if operation == SUM:
        for at in range(0, count, WIDTH):
            store(out, at, load(image, at) + load(other, at))
    else:
        for at in range(0, count, WIDTH):
            store(out, at, where(load(image, at) > load(other, at), 1, 0))


@inlined
def _execute(program: Program, planes: np.ndarray) -> None:
    code, numbers = program.code, program.numbers
    whole = program.camera.width, program.camera.height
    window = whole[0] // 3, whole[1] // 3
    for line in range(len(code)):
        operation, target, a, b = code[line, 0], code[line, 1], code[line, 2], code[line, 3]
        width, height = window if code[line, 4] else whole
        if operation < LOWEST:
            numbers[target] = calculate(np.int64(operation), numbers[a], numbers[b], whole[0], whole[1])
        elif operation < MAGNITUDES:
            numbers[target] = _measure(operation, planes[a], numbers[b], width, height)
        elif operation < SUM:
            _map_pixels(operation, planes[a], numbers[b], planes[target], width * height)
        elif operation < EXTRACT:
            _combine(operation, planes[a], planes[b], planes[target], width * height)
        elif operation == EXTRACT:
            operators.copy_window(planes[a], int(numbers[b]), whole[0], planes[target], width, height)
        elif operation == RESIZE:
            operators.resize(planes[a], whole if code[line, 4] else window, planes[target], width, height)
        elif operation == GAUSS:
            sigma = 0.3 * (min(abs(numbers[b]), 2.0) - 1) + 0.8
            operators.blur(planes[a], sigma, planes[target], width, height)
        elif abs(numbers[b]) >= LEAST_MEDIAN:
            operators.median(planes[a], planes[target], width, height)
        else:
            operators.copy_window(planes[a], 0, width, planes[target], width, height)


@kernel
def evaluate(program: Program, planes: np.ndarray) -> tuple[float, float]:
    """The outputs of the two trees."""
    _execute(program, planes)
    return program.numbers[program.steering], program.numbers[program.speed]
