"""The workshop around the arm. The cameras stand over the origin and look along -z."""

from collections.abc import Iterator

import numpy as np

from pymae.vergence.world.geometry import Material, Part, Pattern, box, cylinder, ellipsoid, move, turn

BENCH_TOP = 0.8
_HALF_WIDTH, _HEIGHT, _DEPTH = 2.1, 2.9, 2.8

_OAK = Material(0xD2A873, Pattern.PLANKS)
_WALNUT = Material(0x8C6446, Pattern.PLANKS, grain=0.5)
_PLASTER = Material(0xF2ECE0, grain=0.5)
_BLUE_BRICK = Material(0x4C8496, Pattern.BRICKS, grain=0.5)
_PALE_BRICK = Material(0xE6DAC6, Pattern.BRICKS, grain=0.5)
_IRON = Material(0x39404A)
_ACCENTS = [Material(colour) for colour in (0xD9534A, 0xF0C04A, 0x3F8FC4, 0xEFE9DC, 0x5BAA78, 0x34507A)]


def room_parts() -> list[Part]:
    rng = np.random.default_rng(0)
    return [*_window(), *_picture(), *_shelves(rng), *_plant(rng), *_lamps(), *_bench()]


def shell_parts() -> list[Part]:
    """Floor, walls and ceiling. They cast no shadows, so that the lights can shine in from outside."""
    slab, side = box(2 * _HALF_WIDTH, 0.02, 2 * _DEPTH), box(0.02, _HEIGHT, 2 * _DEPTH)
    back = box(2 * _HALF_WIDTH, _HEIGHT, 0.02)
    return [
        Part(slab, _WALNUT, move()),
        Part(slab, _PLASTER, move(y=_HEIGHT)),
        *(
            Part(box(0.12, 0.14, 2 * _DEPTH), _WALNUT, move(x, _HEIGHT - 0.07))
            for x in (-1.5, -0.5, 0.5, 1.5)
        ),
        Part(back, _BLUE_BRICK, move(0, _HEIGHT / 2, -_DEPTH)),
        Part(side, _PALE_BRICK, move(-_HALF_WIDTH, _HEIGHT / 2)),
        Part(side, _PALE_BRICK, move(_HALF_WIDTH, _HEIGHT / 2)),
    ]


def _window() -> Iterator[Part]:
    centre = move(-1.0, 1.8, 0.02 - _DEPTH)
    yield Part(box(1.5, 1.2, 0.02), Material(0xFFFFFF, Pattern.LANDSCAPE, grain=0.5), centre)
    for x in -0.75, 0, 0.75:
        yield Part(box(0.05, 1.25, 0.08), _PLASTER, centre @ move(x))
    for y in 0.25, 0.6:
        yield Part(box(1.54, 0.045, 0.07), _PLASTER, centre @ move(y=y))
    yield Part(box(1.7, 0.06, 0.24), _PLASTER, centre @ move(y=-0.62))


def _picture() -> Iterator[Part]:
    centre = move(_HALF_WIDTH - 0.02, 1.75, -2.25) @ turn("y", -90)
    yield Part(box(0.75, 1.0, 0.04), _IRON, centre)
    yield Part(box(0.67, 0.92, 0.05), Material(0xFFFFFF, Pattern.PAINTING), centre)


def _shelves(rng: np.random.Generator) -> Iterator[Part]:
    for level in 0.75, 1.25, 1.75, 2.25:
        shelf = move(0.3, level, 0.13 - _DEPTH)
        yield Part(box(1.6, 0.04, 0.26), _OAK, shelf @ move(0.8, -0.02))
        filled = rng.uniform(0.03, 0.2)
        while filled < 1.45:
            width, height = rng.uniform((0.04, 0.18), (0.12, 0.34))
            cover = _ACCENTS[rng.integers(len(_ACCENTS))]
            yield Part(box(width, height, 0.18), cover, shelf @ move(filled + width / 2, height / 2))
            filled += width + rng.choice([0.004, 0.2], p=[0.8, 0.2])


def _plant(rng: np.random.Generator) -> Iterator[Part]:
    pot = move(-1.6, 0, -2.05)
    yield Part(cylinder(0.17, 0.45, 0.24), Material(0xC2663F), pot)
    for leaf in range(48):
        length, lean = rng.uniform((0.25, 3), (0.58, 30))
        green = Material(int(rng.choice([0x3F8A47, 0x5CA84F, 0x2F7045])))
        stalk = pot @ move(y=0.3) @ turn("y", 137.5 * leaf) @ turn("z", lean)
        yield Part(ellipsoid(0.03, length), green, stalk @ move(y=length))


def _lamps() -> Iterator[Part]:
    for x in -1.0, 1.0:
        rim = move(x, 2.32, -1.7)
        yield Part(cylinder(0.007, _HEIGHT - 2.32), _IRON, rim)
        yield Part(cylinder(0.19, 0.16, 0.045), _IRON, rim)
        yield Part(ellipsoid(0.15, 0.025), Material(0xFFEBC0, Pattern.GLOW), rim)


def _bench() -> Iterator[Part]:
    top = move(0.05, BENCH_TOP, -0.8)
    yield Part(box(1.7, 0.05, 0.86, 0.012), _OAK, top @ move(y=-0.025))
    for x in -0.75, 0.75:
        yield Part(box(0.06, BENCH_TOP - 0.05, 0.7), _IRON, top @ move(x, -0.025 - BENCH_TOP / 2))
    blocks = (-0.56, 0, -0.1, 20), (-0.44, 0, -0.14, 5), (-0.5, 1, -0.12, 35), (-0.42, 0, 0.17, 55)
    for (x, storey, z, angle), paint in zip(blocks, _ACCENTS[1:], strict=False):
        yield Part(box(0.1, 0.1, 0.1, 0.011), paint, top @ move(x, 0.05 + 0.1 * storey, z) @ turn("y", angle))
    tray = top @ move(-0.15, 0, 0.16)
    yield Part(cylinder(0.1, 0.02, 0.115), _ACCENTS[5], tray)
    for angle, paint in zip((20, 140, 260), _ACCENTS, strict=False):
        yield Part(ellipsoid(0.04, 0.04), paint, tray @ turn("y", angle) @ move(0.05, 0.06))
