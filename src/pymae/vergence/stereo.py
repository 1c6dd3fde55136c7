"""The filters of stereo.nadl, which put the matcher's results into layers."""

from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

import numpy as np

from pymae.engine.context import Context
from pymae.engine.layers import Input
from pymae.errors import PymaeError
from pymae.library.common import FLOAT
from pymae.registry import decorators as register

if TYPE_CHECKING:
    from pymae.engine.network import Network
    from pymae.vergence.matching import Matches, PointMatch, Survey

_HALF_SURE_MISS = 1.0
_EVEN_TUNING = 0.5  # The bank's cells are evenly spaced within this many pixels, and geometrically beyond.


class Pairing:
    """The matcher's work on the images that two eyes now see. It is done once, when first needed."""

    def __init__(self, left: Input, right: Input) -> None:
        self.survey: Survey | None = None
        """Set for a video's frame: each point is then matched from its strip, and there is no map."""
        self._sources = left.source, right.source
        self._points: dict[tuple[int, int], PointMatch] = {}

    @staticmethod
    def of(network: "Network", left: Input, right: Input) -> "Pairing":
        key = Pairing, left.name, right.name
        if key not in network.cache or network.cache[key]._sources != (left.source, right.source):
            network.cache[key] = Pairing(left, right)
        return network.cache[key]

    @cached_property
    def whole(self) -> "Matches":
        from pymae.vergence.matching import match_pair

        return match_pair(*self._images)

    def at(self, x: float, y: float) -> tuple[float, float]:
        """The disparity and the confidence of the right image's nearest pixel."""
        height, width = self._images[1].shape[:2]
        column, row = min(max(round(x), 0), width - 1), min(max(round(y), 0), height - 1)
        if self.survey is None:
            view = self.whole.right
            return view.disparity.item(row, column), view.confidence.item(row, column)
        if (column, row) not in self._points:
            from pymae.vergence.matching import match_around

            self._points[column, row] = match_around(*self._images, column, row, self.survey)
        return self._points[column, row]

    @cached_property
    def _images(self) -> tuple[np.ndarray, np.ndarray]:
        left, right = (source.pixels.clip(0, 255).astype(np.uint8, copy=False) for source in self._sources)
        return left, right


@register.filter(target_types=FLOAT)
def fovea_miss(left: Input, right: Input, context: Context) -> float:
    """How many pixels the match of the right fovea lies to the right of the left fovea."""
    return _miss_and_confidence(left, right, context)[0]


@register.filter(target_types=FLOAT)
def fovea_confidence(left: Input, right: Input, context: Context) -> float:
    """From 0 to 1: the matcher's confidence at the right fovea, lowered if the left one is off the match."""
    miss, confidence = _miss_and_confidence(left, right, context)
    return confidence / (1 + (miss / _HALF_SURE_MISS) ** 4)


@register.filter(target_types=FLOAT)
def dense_disparity(left: Input, right: Input, context: Context) -> np.ndarray:
    """The left view's disparity, centred on its fovea. It is 0 outside the image."""
    return _tile("disparity", left, right, context)


@register.filter(target_types=FLOAT)
def dense_confidence(left: Input, right: Input, context: Context) -> np.ndarray:
    """From 0 to 1, for each cell of `dense_disparity`."""
    return _tile("confidence", left, right, context)


@register.filter(source_types=FLOAT, target_types=FLOAT)
def tuned_bank(miss: np.ndarray, reach: float, context: Context) -> np.ndarray:
    """Cells that are each most active at one miss, from -`reach` to `reach` pixels, and broadly tuned."""
    if miss.size != 1 or reach <= 0:
        raise PymaeError("it needs a source of one cell, and a reach above 0")
    place = np.arcsinh(miss.item() / _EVEN_TUNING) / np.arcsinh(reach / _EVEN_TUNING)
    return np.exp(-4 * (_preferences(context.target.shape) - min(max(place, -1), 1)) ** 2)


@lru_cache(maxsize=16)
def _preferences(shape: tuple[int, int]) -> np.ndarray:
    return np.linspace(-1, 1, shape[0] * shape[1]).reshape(shape)


def _miss_and_confidence(left: Input, right: Input, context: Context) -> tuple[float, float]:
    x, y = right.gaze
    disparity, confidence = Pairing.of(context.network, left, right).at(x, y)
    return x + disparity - left.gaze[0], confidence


def _tile(plane: str, left: Input, right: Input, context: Context) -> np.ndarray:
    import cv2

    pairing, (height, width) = Pairing.of(context.network, left, right), context.target.shape
    if pairing.survey is not None:
        return np.zeros((height, width), np.float32)
    x, y = map(round, left.gaze)
    shift = np.array([[1, 0, width // 2 - x], [0, 1, height // 2 - y]], float)
    return cv2.warpAffine(getattr(pairing.whole.left, plane), shift, (width, height), flags=cv2.INTER_NEAREST)
