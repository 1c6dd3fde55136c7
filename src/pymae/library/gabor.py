"""Gabor filters: MAE's models of simple cells. Angles are in radians, anticlockwise."""

import math
from typing import NamedTuple

import numpy as np

from pymae.engine.layers import Layer
from pymae.engine.tape import Tape
from pymae.errors import PymaeError
from pymae.graph.predefined import CONSTANTS
from pymae.library.common import (
    FLOAT,
    as_floats,
    cached,
    correlate,
    floats,
    kernel_steps,
    loops,
    numbers,
    require_positive,
)
from pymae.library.sampling import (
    Sampler,
    at_target_size,
    gaze_centre,
    grid,
    leftward_steps,
    log_polar_steps,
    nearest_points,
)
from pymae.registry import decorators as register

_KERNEL_2D = int(CONSTANTS["KERNEL_2D"])


class _Tuning(NamedTuple):
    cycles_per_image: float
    bandwidth: float
    aspect: float
    orientation: float
    phase: float
    kernel_type: int


class _Placing(NamedTuple):
    """Where in the source each target cell has its receptive field."""

    mapping: int
    log_factor: float
    shift: int
    shift_maps: tuple[Layer, ...] = ()
    planar_follows_gaze: bool = True


@register.filter(target_types=FLOAT)
def gabor_filter(
    source: Layer, harmonic: float, bandwidth: float, aspect: float, orientation: float, phase: float,
    shift: int, mapping: int, log_factor: float, kernel_type: int, tape: Tape,
) -> np.ndarray:  # fmt: skip
    tuning = _Tuning(harmonic, bandwidth, aspect, orientation, phase, kernel_type)
    return _simple_cell(source, tuning, _Placing(mapping, log_factor, shift), tape)


@register.filter(target_types=FLOAT)
def biological_gabor_filter(
    source: Layer, *shift_map: Layer, field_of_view: float, cycles_per_degree: float, bandwidth: float,
    aspect: float, orientation: float, phase: float, shift: int, mapping: int, log_factor: float,
    kernel_type: int = _KERNEL_2D, tape: Tape,
) -> np.ndarray:  # fmt: skip
    tuning = _Tuning(field_of_view * cycles_per_degree, bandwidth, aspect, orientation, phase, kernel_type)
    placing = _Placing(mapping, log_factor, shift, shift_map, planar_follows_gaze=False)
    return _simple_cell(source, tuning, placing, tape)


@register.filter(target_types=FLOAT)
def biological_gabor_filter_old(
    source: Layer, *shift_map: Layer, field_of_view: float, cycles_per_degree: float, bandwidth: float,
    aspect: float, orientation: float, phase: float, shift: int, mapping: int, log_factor: float,
    kernel_type: int, tape: Tape,
) -> np.ndarray:  # fmt: skip
    tuning = _Tuning(field_of_view * cycles_per_degree, bandwidth, aspect, orientation, phase, kernel_type)
    return _simple_cell(source, tuning, _Placing(mapping, log_factor, shift, shift_map), tape)


@register.filter(target_types=FLOAT)
def biological_energy_filter(
    source: Layer, field_of_view: float, cycles_per_degree: float, bandwidth: float, aspect: float,
    orientation: float, phase: float, shift: int, mapping: int, log_factor: float, kernel_type: int,
    tape: Tape,
) -> np.ndarray:  # fmt: skip
    """The amplitude of two simple cells a quarter of a cycle apart."""
    tuning = _Tuning(field_of_view * cycles_per_degree, bandwidth, aspect, orientation, phase, kernel_type)
    placing = _Placing(mapping, log_factor, shift)
    pair = cached(tape.context, _quadrature_pair, tuning, source.spec.width)
    image, shape = numbers(source, tape), tape.target.shape
    even, odd = (_responses(source, image, kernel, placing, tape.spare(shape), tape) for kernel in pair)
    return tape.fill(tape.result(shape), np.hypot, even, odd)


@register.filter(target_types=FLOAT)
def simple_cells(
    source: Layer, wavelength: int, sigma: int, aspect: float, orientation: float, phase: float,
    kernel_type: int, tape: Tape,
) -> np.ndarray:  # fmt: skip
    """The textbook Gabor function, measured in cells."""
    kernel = cached(
        tape.context, _textbook_kernel, wavelength, sigma, aspect, orientation, phase, kernel_type
    )
    image = at_target_size(floats(source, tape), tape)
    return correlate(image, kernel, tape.result(image.shape), tape)


def _simple_cell(source: Layer, tuning: _Tuning, placing: _Placing, tape: Tape) -> np.ndarray:
    """Responses that a flat image could give become 0."""
    kernel, low, high = cached(tape.context, _kernel_and_dead_zone, tuning, source.spec.width)
    responses = _responses(
        source, numbers(source, tape), kernel, placing, tape.result(tape.target.shape), tape
    )
    return tape.fill(responses, loops().silence_between, low, high)


def _responses(
    source: Layer, image: np.ndarray, kernel: np.ndarray, placing: _Placing, into: np.ndarray, tape: Tape
) -> np.ndarray:
    target = tape.target
    if [layer.shape for layer in placing.shift_maps] not in ([], [target.shape]):
        raise PymaeError("after the image there can be one shift map, of the target's size")
    shift_map = next(iter(placing.shift_maps), None)
    if _is(placing.mapping, "MAP_LOG_POLAR", otherwise="MAP_PLAN"):
        (x, y), (u, v) = gaze_centre(source, tape), log_polar_steps(source, placing.log_factor, tape)
        sampler = Sampler(source.shape, u + x + placing.shift - leftward_steps(shift_map, tape), v + y)
        return sampler.read_correlation(image, kernel, into, tape)
    if placing.planar_follows_gaze:
        (x, y), (u, v) = gaze_centre(source, tape), nearest_points(source.shape, target.shape)
        u, v = u + x - source.spec.width // 2 + placing.shift, v + y - source.spec.height // 2
        u = u - leftward_steps(shift_map, tape)
    elif source.shape == target.shape:
        return correlate(as_floats(image, tape), kernel, into, tape)
    else:
        u, v = grid(target.shape)
    # A field whose centre is off the image still sees the part that overlaps it.
    rim, (height, width) = kernel.shape[1] // 2, source.shape
    shape = height + 2 * rim, width + 2 * rim
    padded = cached(tape.context, np.zeros, shape, np.float32)
    tape.copy(padded[rim : rim + height, rim : rim + width], image)
    return Sampler(shape, u + rim, v + rim).read_correlation(padded, kernel, into, tape)


def _kernel_and_dead_zone(tuning: _Tuning, image_width: int) -> tuple[np.ndarray, float, float]:
    kernel = _kernel(tuning, image_width)
    to_white = 255 * float(kernel.sum())
    rounding = 255 * float(np.abs(kernel).sum()) * 1e-6
    return kernel, min(0, to_white) - rounding, max(0, to_white) + rounding


def _quadrature_pair(tuning: _Tuning, image_width: int) -> list[np.ndarray]:
    return [_kernel(tuning._replace(phase=tuning.phase + turn), image_width) for turn in (0, math.pi / 2)]


def _kernel(tuning: _Tuning, image_width: int) -> np.ndarray:
    """A Gabor function less its mean, cut to a disc, with the weights of MAE's integration rule."""
    require_positive(frequency=tuning.cycles_per_image, bandwidth=tuning.bandwidth, aspect=tuning.aspect)
    frequency = tuning.cycles_per_image / image_width
    a = float(np.float32(frequency) * np.float32(tuning.bandwidth))  # float32, as it decides MAE's size
    b = a / tuning.aspect
    size = int(3 / a) | 1
    x, y = _taps(size, tuning.kernel_type)
    along, across = _turned(x, y, tuning.orientation)
    u0, v0 = frequency * math.cos(tuning.orientation), frequency * math.sin(tuning.orientation)
    mean = math.exp(-math.pi * ((u0 / a) ** 2 + (v0 / b) ** 2)) * math.cos(tuning.phase)
    envelope = np.exp(-np.pi * ((a * along) ** 2 + (b * across) ** 2))
    gabor = envelope * (np.cos(2 * np.pi * frequency * along - tuning.phase) - mean)
    rim = size // 2
    weights = np.where(np.maximum(abs(x), abs(y)) == rim, 0.5, 1) * (x**2 + y**2 <= rim**2)
    return (gabor * weights / math.isqrt(gabor.size) ** 2).astype(np.float32)


def _textbook_kernel(
    wavelength: int, sigma: int, aspect: float, orientation: float, phase: float, kernel_type: int
) -> np.ndarray:
    require_positive(wavelength=wavelength, sigma=sigma)
    size = 6 * sigma + 1
    along, across = _turned(*_taps(size, kernel_type), orientation)
    envelope = np.exp(-(along**2 + (aspect * across) ** 2) / (2 * sigma**2))
    return (envelope * np.cos(2 * np.pi * along / wavelength + phase) / size**2).astype(np.float32)


def _taps(size: int, kernel_type: int) -> tuple[np.ndarray, np.ndarray]:
    x = kernel_steps(size)
    return x, x[:, None] if _is(kernel_type, "KERNEL_2D", otherwise="KERNEL_1D") else np.zeros((1, 1))


def _turned(x: np.ndarray, y: np.ndarray, angle: float) -> tuple[np.ndarray, np.ndarray]:
    return x * math.cos(angle) + y * math.sin(angle), y * math.cos(angle) - x * math.sin(angle)


def _is(choice: int, name: str, *, otherwise: str) -> bool:
    if choice not in (CONSTANTS[name], CONSTANTS[otherwise]):
        raise PymaeError(f"{choice} is neither {otherwise} nor {name}")
    return choice == CONSTANTS[name]
