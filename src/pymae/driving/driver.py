"""A driver, and its file."""

import json
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from deap.gp import PrimitiveTree

from pymae.driving.language import grammar
from pymae.driving.simulator import Camera
from pymae.driving.tracks import DEFAULT_TRACK
from pymae.errors import PymaeError, did_you_mean
from pymae.files import PathLike, from_portable, read_text, replacing, to_portable

FORMAT = 1
BEST_DRIVER = "driver.json"  # In a folder of runs.
SIDES = (6, 1024)  # The least and the most pixels, across or down.
FASTEST = 100

_BUNDLED = Path(__file__).parent / "drivers"
_LONGEST_FILE = 200_000
_DEEPEST = 100
_MOST_NODES = 2_000


@dataclass(frozen=True)
class Driver:
    steering: PrimitiveTree
    speed: PrimitiveTree
    camera: Camera = field(default_factory=Camera)
    top_speed: float = 30.0  # The metres a second that the second tree asks for with 1.
    steering_rate: float = 2.0  # The most that the steering changes in a step. It runs from -1 to 1.
    track: str = DEFAULT_TRACK  # Where it was evolved: a name, or an XML file.

    def save(self, path: PathLike) -> None:
        track = to_portable(self.track, Path(path).parent) if Path(self.track).suffix else self.track
        stored = {"format": FORMAT, "steering": str(self.steering), "speed": str(self.speed)}
        stored |= self.camera._asdict()
        stored |= {"top_speed": self.top_speed, "steering_rate": self.steering_rate, "track": track}
        with replacing(path) as draft:
            draft.write_text(json.dumps(stored, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")


def load_driver(name: PathLike) -> Driver:
    """A driver's file, the best driver of a folder of runs, or a bundled driver."""
    path, bundled = Path(name), {file.stem: file for file in _BUNDLED.glob("*.json")}
    if (path / BEST_DRIVER).is_file():
        path /= BEST_DRIVER
    elif str(name) in bundled and not path.is_file():
        path = bundled[str(name)]
    elif path.is_dir():
        raise PymaeError(f"{name}: this folder has no {BEST_DRIVER}; `pymae drive evolve` writes one")
    elif not path.exists():
        raise PymaeError(f"{name}: no such file, folder or bundled driver{did_you_mean(str(name), bundled)}")
    text = read_text(path, _LONGEST_FILE)
    try:
        driver = _from_stored(json.loads(text))
    except json.JSONDecodeError as error:
        raise PymaeError(f"{path}:{error.lineno}:{error.colno}: this is not JSON: {error.msg}") from None
    except (PymaeError, RecursionError, ValueError) as error:
        raise PymaeError(f"{path}: {error}") from None
    return (
        replace(driver, track=from_portable(driver.track, path.parent))
        if Path(driver.track).suffix
        else driver
    )


def _from_stored(stored: Any) -> Driver:
    if not isinstance(stored, dict) or not {"format", "steering", "speed"} <= stored.keys():
        raise PymaeError("this is no driver: it needs a 'format', a 'steering' and a 'speed'")
    if stored["format"] != FORMAT:
        raise PymaeError(f"it has format {stored['format']!r}, and this pymae reads format {FORMAT}")

    def number(key: str, low: float, high: float, kind: str = "number") -> Any:
        value: Any = stored.get(key)
        if type(value) not in (int, float) or not low <= value <= high or (kind != "number" and value % 1):
            raise PymaeError(f"'{key}' must be a {kind} from {low:g} to {high:g}, not {json.dumps(value)}")
        return float(value) if kind == "number" else int(value)

    for key in ("steering", "speed", "track"):
        if not isinstance(stored.get(key), str):
            raise PymaeError(f"'{key}' must be text")
    steering, speed = grammar().parse([stored["steering"], stored["speed"]])
    if any(len(tree) > _MOST_NODES or tree.height >= _DEEPEST for tree in (steering, speed)):
        raise PymaeError(f"a tree is past the limit of {_MOST_NODES:,} nodes, or of {_DEEPEST} levels")
    width, height = (number(key, *SIDES, "whole number") for key in ("width", "height"))
    camera = Camera(width, height, number("depth_range", 1, 10_000))
    controls = number("top_speed", 1, FASTEST), number("steering_rate", 0.001, 2)
    return Driver(steering, speed, camera, *controls, stored["track"])
