"""Filters that move cells without changing them: copying, shifting, scaling, turning and log-polar maps."""

import math
import sys
from collections.abc import Callable, Sequence

import numpy as np

from pymae.engine.context import Variable
from pymae.engine.layers import Input, Layer
from pymae.engine.tape import Tape
from pymae.errors import PymaeError
from pymae.graph.model import CellType
from pymae.library.common import Shape, are_bytes, channels, require_positive, result_like, store_rounded
from pymae.library.sampling import Sampler, gaze_reader, grid, log_polar_steps, middle_reader, picking
from pymae.registry import decorators as register

_JUST_UNDER_ZERO = -sys.float_info.min


@register.filter(name="delay_filter", same_size=True)
@register.filter(name="copy_nl_filter", same_size=True)
@register.filter(same_size=True)
def copy_filter(source: Layer, tape: Tape) -> None:
    tape.store(source.narrow_cells, source.type)


@register.filter
def offset_filter(source: Layer, x: float, y: float, tape: Tape) -> None:
    """The part of the source whose bottom left corner is (x, y)."""
    _from_corner(source, float, tape)


@register.filter
def crop_nl_filter(source: Layer, x: int, y: int, tape: Tape) -> None:
    _from_corner(source, int, tape)


@register.filter(
    notice_in_con="this translate_nl_filter takes the centre of the part to show, as in most MAE "
    "applications; if yours took its corner, write offset_filter"
)
def translate_nl_filter(source: Layer, x: float, y: float, zoom: float = 1, *, tape: Tape) -> None:
    """The part of the source whose centre is (x, y)."""
    _about_centre(source, [*tape.follow(2), Variable(0)], zoom, tape)


@register.filter
def rotate_and_zoom(
    source: Layer, x: float, y: float, degrees: float, zoom: float = 1, *, tape: Tape
) -> None:
    """The part of the source whose centre is (x, y), turned anticlockwise."""
    _about_centre(source, tape.follow(3), zoom, tape)


@register.filter
def scale_filter(source: Layer, tape: Tape) -> None:
    _resample(source, _scaling(source.shape, tape.target.shape), tape)


@register.filter
def scale_and_translate_filter(source: Layer, dx: float = 0, dy: float = 0, *, tape: Tape) -> None:
    # MAE works in float32, which decides the side of a cell's edge that a point falls on.
    u, v = (steps.astype(np.float32) for steps in grid(tape.target.shape))
    up, across = (length / new for length, new in zip(source.shape, tape.target.shape, strict=True))
    _resample(source, Sampler(source.shape, u * across + dx, v * up + dy), tape)


@register.filter
def subsample_filter(source: Layer, block: float, tape: Tape) -> None:
    """Each square of `block` cells a side takes the value of its middle cell."""
    require_positive(block=block)
    middles = (steps // block * block + block / 2 for steps in grid(tape.target.shape))
    _resample(source, Sampler(source.shape, *middles), tape)


@register.filter
def merge_filter(first: Layer, *others: Layer, unused: int = 0, tape: Tape) -> None:
    """The sources side by side, each stretched over its share of the target."""
    sources, (height, width) = (first, *others), tape.target.shape
    if any(source.type != first.type for source in others):
        raise PymaeError("the sources must all have one type")
    edges = (np.linspace(0, width, len(sources) + 1) + 0.5).astype(int).tolist()
    if (np.diff(edges) == 0).any():
        raise PymaeError(f"a target {width} wide has no room for {len(sources)} sources")
    merged = _moved_cells(max(sources, key=lambda source: source.narrow_cells.itemsize), tape)
    for source, left, right in zip(sources, edges, edges[1:], strict=False):
        _scaling(source.shape, (height, right - left)).read(source.narrow_cells, merged, tape, left)
    tape.store(merged, first.type)


@register.filter
def log_polar_filter(source: Layer, log_factor: float, tape: Tape) -> None:
    """The log-polar map about the source's gaze."""
    _map_about(source, source, log_factor, tape)


@register.filter
def map_image_v1(source: Layer, input_name: str, log_factor: float, tape: Tape) -> None:
    """The log-polar map about the named input's gaze, or about the middle if no input has that name."""
    named = tape.context.network.layers.get(input_name)
    _map_about(source, named if isinstance(named, Input) else None, log_factor, tape)


@register.filter
def resize(source: Layer, tape: Tape) -> None:
    """Smoothly stretch the source to the target's size."""
    _stretch(source.narrow_cells, source.type, tape)


@register.filter
def crop_and_resize(source: Layer, x: int, y: int, width: int, height: int, tape: Tape) -> None:
    """Stretch the box whose bottom left corner is (x, y), less what lies outside the source."""
    require_positive(width=width, height=height)
    upward = source.narrow_cells[::-1]
    box = upward[max(y, 0) : max(y + height, 0), max(x, 0) : max(x + width, 0)][::-1]
    if not box.size:
        raise PymaeError(f"the {width}x{height} box at ({x}, {y}) lies outside '{source.name}'")
    _stretch(box, source.type, tape)


def resized(image: np.ndarray, shape: Shape) -> np.ndarray:
    import cv2

    return cv2.resize(image, shape[::-1], interpolation=_interpolation(image, shape))


def _stretch(cells: np.ndarray, cell_type: CellType, tape: Tape) -> None:
    import cv2

    shape = tape.target.shape
    # Only when it halves does OpenCV round bytes as `store_rounded` does floats.
    is_halved = cells.shape == (2 * shape[0], 2 * shape[1])
    stays_bytes = is_halved and are_bytes(cells) and tape.target.type is CellType.GREY
    picture = cells if stays_bytes else channels(cells, cell_type, tape)
    result = result_like(picture, shape, tape)
    tape.run(cv2.resize, picture, shape[::-1], result, 0, 0, _interpolation(picture, shape))
    if stays_bytes:
        tape.store(result, CellType.GREY)
    else:
        store_rounded(result, tape, fits_bytes=are_bytes(cells))


def _interpolation(image: np.ndarray, shape: Shape) -> int:
    """Averages where it shrinks, and interpolates where it enlarges."""
    import cv2

    return cv2.INTER_AREA if image.shape[0] > shape[0] or image.shape[1] > shape[1] else cv2.INTER_LINEAR


def _from_corner(source: Layer, number: Callable[[float], float], tape: Tape) -> None:
    (x, y), (across, up), pick = tape.follow(2), _steps(tape.target.shape), picking().pick_shifted_grid

    def step(cells: np.ndarray, into: np.ndarray) -> None:
        pick(cells, across, up, float(number(x.held)), float(number(y.held)), _JUST_UNDER_ZERO, into)

    _move(source, step, tape)


def _about_centre(source: Layer, pose: Sequence[Variable], zoom: float, tape: Tape) -> None:
    require_positive(zoom=zoom)
    (x, y, degrees), (height, width), (u, v) = pose, tape.target.shape, _steps(tape.target.shape)
    across, up = (u - width / 2) / zoom, (v - height / 2) / zoom
    shift, turn = picking().pick_shifted_grid, picking().place_turned_grid

    def place(cells: np.ndarray, x: float, y: float, degrees: float, places: np.ndarray) -> None:
        angle = math.radians(degrees)
        turn(cells, across, up, x, y, np.cos(angle), np.sin(angle), places)

    turned = _picker(place, tape)

    def step(cells: np.ndarray, into: np.ndarray) -> None:
        if degrees.held:
            turned(cells, (x.held, y.held, degrees.held), into)
        else:
            shift(cells, across, up, float(x.held), float(y.held), -1.0, into)

    _move(source, step, tape)


def _map_about(source: Layer, looking: Layer | None, log_factor: float, tape: Tape) -> None:
    centre, place = gaze_reader(looking, tape) if looking else middle_reader(source), picking().place_steps
    across, up = (steps[::-1].astype(np.float32) for steps in log_polar_steps(source, log_factor, tape))
    pick = _picker(lambda cells, x, y, places: place(cells, across, up, x, y, places), tape)
    _move(source, lambda cells, into: pick(cells, centre(), into), tape)


def _picker(
    place: Callable[..., None], tape: Tape
) -> Callable[[np.ndarray, tuple[float, ...], np.ndarray], None]:
    """Picks the cells that `place(cells, *numbers, places)` finds. It asks again only for other numbers."""
    places, pick = np.empty(tape.target.shape, np.uint32), picking().pick_points
    placed_for = None

    def picker(cells: np.ndarray, numbers: tuple[float, ...], into: np.ndarray) -> None:
        nonlocal placed_for
        if numbers != placed_for:
            placed_for = None  # Ctrl-C must not leave new places under old numbers.
            place(cells, *map(float, numbers), places)
            placed_for = numbers
        pick(cells, places, into)

    return picker


def _steps(shape: Shape) -> tuple[np.ndarray, np.ndarray]:
    """Every x, and every y from the top row's down."""
    return np.arange(shape[1], dtype=float), np.arange(shape[0] - 1, -1, -1, dtype=float)


def _move(source: Layer, step: Callable[[np.ndarray, np.ndarray], None], tape: Tape) -> None:
    tape.store(tape.fill(_moved_cells(source, tape), step, source.narrow_cells), source.type)


def _resample(source: Layer, sampler: Sampler, tape: Tape) -> None:
    tape.store(sampler.read(source.narrow_cells, _moved_cells(source, tape), tape), source.type)


def _moved_cells(source: Layer, tape: Tape) -> np.ndarray:
    return tape.result(tape.target.shape, source.narrow_cells.dtype, (source.type,), or_wider=True)


def _scaling(source: Shape, target: Shape) -> Sampler:
    x, y = grid(target)
    return Sampler(source, x * source[1] // target[1], y * source[0] // target[0])
