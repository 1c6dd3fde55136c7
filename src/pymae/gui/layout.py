"""Where the layers' windows go: tiled at first, and then where the user left them."""

import hashlib
import json
import math
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import click

from pymae.errors import Notice, PymaeError
from pymae.files import naming_failures, replacing

GAP = 4
_LARGE_SHARE = 0.78


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    def share_of(self, area: "Box") -> "Box":
        """As fractions of `area`."""
        x, y = (self.x - area.x) / area.width, (self.y - area.y) / area.height
        return Box(x, y, self.width / area.width, self.height / area.height)

    def within(self, area: "Box") -> "Box":
        """The reverse of `share_of`, in whole pixels."""
        x, y = area.x + self.x * area.width, area.y + self.y * area.height
        return Box(*map(round, (x, y, self.width * area.width, self.height * area.height)))

    def holds(self, x: float, y: float) -> bool:
        return 0 <= x - self.x < self.width and 0 <= y - self.y < self.height


def tile(large: Sequence[str], small: Sequence[str], area: Box, title_height: int) -> dict[str, Box]:
    """The `large` windows in a row, over a grid of the `small` ones."""
    if not (large and small):
        return _grid([*large, *small], area, title_height)
    height = int(min(area.width / len(large) + title_height, area.height * _LARGE_SHARE))
    below = area._replace(y=area.y + height, height=area.height - height)
    return _grid(large, area._replace(height=height), title_height) | _grid(small, below, title_height)


def _grid(names: Sequence[str], area: Box, title_height: int) -> dict[str, Box]:
    def cell(columns: int) -> tuple[float, float]:
        return area.width / columns, area.height / math.ceil(len(names) / columns)

    if not names:
        return {}
    columns = max(range(1, len(names) + 1), key=lambda n: min(cell(n)[0], cell(n)[1] - title_height))
    width, height = cell(columns)
    return {
        name: Box(area.x + i % columns * width, area.y + i // columns * height, width - GAP, height - GAP)
        for i, name in enumerate(names)
    }


def remember(architecture: Path, shares: Mapping[str, Box]) -> None:
    """Keep each window's share of the desk. With none, the next layout is tiled."""
    path = _file_for(architecture)
    try:
        with naming_failures(path, "write"):
            path.unlink(missing_ok=True)
            if shares:
                path.parent.mkdir(parents=True, exist_ok=True)
                with replacing(path) as draft:
                    draft.write_text(json.dumps(shares))
    except PymaeError as error:
        warnings.warn(f"the layout is not remembered: {error}", Notice, stacklevel=2)


def remembered(architecture: Path) -> dict[str, Box]:
    path = _file_for(architecture)
    try:
        shares = {name: Box(*map(float, box)) for name, box in json.loads(path.read_text()).items()}
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (OSError, ValueError, TypeError, AttributeError):
        warnings.warn(f"{path}: this layout cannot be read, so the windows are tiled", Notice, stacklevel=2)
        return {}
    return {name: _on_the_desk(share) for name, share in shares.items()}


def _on_the_desk(share: Box) -> Box:
    width, height = (min(1, max(0.02, side)) for side in share[2:])
    return Box(min(1 - width, max(0, share.x)), min(1 - height, max(0, share.y)), width, height)


def _file_for(architecture: Path) -> Path:
    digest = hashlib.sha256(bytes(architecture.resolve())).hexdigest()[:12]
    return Path(click.get_app_dir("pymae"), "layouts", f"{architecture.stem}-{digest}.json")
