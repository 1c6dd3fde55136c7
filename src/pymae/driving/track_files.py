"""The plan of a track, from TORCS's XML. Heights, banking and scenery are left out."""

import math
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

import numpy as np

from pymae.errors import PymaeError
from pymae.files import read_text

_LONGEST_FILE = 5_000_000
_LONGEST_TRACK = 100_000  # Metres.
_MOST_STEPS = 1_000
_MOST_SEGMENTS = 20_000
_MOST_TURNING = 2_000  # Radians, left and right together.
_UNITS = {"m": 1, "km": 1000, "cm": 0.01, "mm": 0.001, "ft": 0.3048, "in": 0.0254, "deg": math.pi / 180}
_SIDES = {"lft": 1, "rgt": -1}


class Segment(NamedTuple):
    length: float
    turn: float  # Radians to the left.


def read_segments(path: Path) -> tuple[float, list[Segment]]:
    """The track's width, and its straights and arcs."""
    main = _parse(path).find("section[@name='Main Track']")
    # Version 4 of the format has the first name, version 3 the second.
    names = ("Track Segments", "segments")
    sections = (
        [] if main is None else [s for n in names for s in main.findall(f"section[@name='{n}']/section")]
    )
    if main is None or not sections:
        raise PymaeError(f"{path}: this is no TORCS track: it has no 'Main Track' with segments")
    step_length = _number(path, main, "profil steps length", 0)
    segments: list[Segment] = []
    for section in sections:
        segments += _segments(path, section, step_length)
        if len(segments) > _MOST_SEGMENTS:
            raise PymaeError(f"{path}: the track has more than the limit of {_MOST_SEGMENTS:,} segments")
    length, turning = np.abs(segments).sum(axis=0)
    if length > _LONGEST_TRACK or turning > _MOST_TURNING:
        raise PymaeError(
            f"{path}: the track is past the limit of 100 km, or of {_MOST_TURNING:,} radians of bends"
        )
    return _number(path, main, "width", 15), segments


def _parse(path: Path) -> Element:
    """Bare expat passes over the external entities that every track has, and opens none of their files."""
    builder, parser = TreeBuilder(), expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = builder.start, builder.end
    try:
        parser.Parse(read_text(path, _LONGEST_FILE).lstrip(), True)
    except expat.ExpatError as error:
        raise PymaeError(f"{path}:{error.lineno}: this is not XML: {expat.ErrorString(error.code)}") from None
    return builder.close()


def _word(section: Element, name: str, default: str) -> str:
    found = section.find(f"attstr[@name='{name}']")
    return default if found is None else found.get("val", default)


def _number(path: Path, section: Element, name: str, default: float | None = None) -> float:
    """In metres or radians."""
    place = f"{path}: section '{section.get('name')}'"
    found = section.find(f"attnum[@name='{name}']")
    if found is None:
        if default is None:
            raise PymaeError(f"{place} has no '{name}'")
        return default
    text, unit = found.get("val", ""), found.get("unit", "m")
    if unit not in _UNITS and unit != "rad":
        raise PymaeError(f"{place}: '{name}' has the unknown unit '{unit}'")
    try:
        value = float(text) * _UNITS.get(unit, 1)
    except ValueError:
        value = math.nan
    if not (1e-6 <= value <= _LONGEST_TRACK or value == default):
        raise PymaeError(f"{place}: '{name}' must be a positive number up to {_LONGEST_TRACK}, not '{text}'")
    return value


def _segments(path: Path, section: Element, step_length: float) -> list[Segment]:
    kind = _word(section, "type", "")
    if kind == "str":
        return [Segment(_number(path, section, "lg"), 0)]
    if kind not in _SIDES:
        raise PymaeError(
            f"{path}: section '{section.get('name')}': the type must be str, lft or rgt, not '{kind}'"
        )
    arc, radius = _number(path, section, "arc"), _number(path, section, "radius")
    end_radius = _number(path, section, "end radius", radius)
    length = arc * (radius + end_radius) / 2
    steps = 1
    if end_radius != radius and _word(section, "profil", "spline") == "spline":
        steps = int(_number(path, section, "profil steps", 1))
        step_length = _number(path, section, "profil steps length", step_length)
        if steps == 1 and step_length:
            steps = int(length / step_length) + 1
    if steps <= 1:
        return [Segment(length, _SIDES[kind] * arc)]
    # TORCS makes a spiral of arcs that are equally long, with evenly spaced radii.
    curvatures = 1 / np.linspace(radius, end_radius, min(steps, _MOST_STEPS))
    each = arc / curvatures.sum()
    return [Segment(each, _SIDES[kind] * each * curvature) for curvature in curvatures]
