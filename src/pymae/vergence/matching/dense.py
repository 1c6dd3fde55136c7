"""Disparity at every pixel of both eyes, for an aligned pair whose range of disparities is known."""

from math import ceil, floor

import cv2
import numpy as np

from pymae.vergence.matching.eyes import cleaned, mirror, shrunk
from pymae.vergence.matching.paths import Choice
from pymae.vergence.matching.views import View, measure, mend

_MOST_CELLS = 120_000_000  # Pixels times disparities. Larger searches start at half the size.
_CORRECTIONS = range(-3, 4)


def match_aligned(left: np.ndarray, right: np.ndarray, disparities: range) -> tuple[View, View]:
    """The left eye's view, and the mirrored right eye's."""
    height, width = left.shape[:2]
    if height * width * len(disparities) <= _MOST_CELLS or len(disparities) <= len(_CORRECTIONS):
        eyes = _both_ways(left, right)
        return _mend_both([measure(own, other, disparities) for own, other in eyes], eyes)
    halved = range(floor(disparities.start / 2), ceil(disparities.stop / 2))
    coarse = [
        _doubled(view, width, height) for view in match_aligned(shrunk(left, 2), shrunk(right, 2), halved)
    ]
    eyes = _both_ways(left, right)
    fine = _mend_both(
        [_correct(*pair, view.disparity) for pair, view in zip(eyes, coarse, strict=True)], eyes
    )
    for view, rough in zip(fine, coarse, strict=True):
        np.minimum(view.confidence, rough.confidence, out=view.confidence)
    return fine


def _both_ways(left: np.ndarray, right: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    left, right = cleaned(left, right)
    return [(left, right), (mirror(right), mirror(left))]


def _mend_both(choices: list[Choice], eyes: list[tuple[np.ndarray, np.ndarray]]) -> tuple[View, View]:
    first, second = choices
    return mend(first, mirror(second.shift), eyes[0][0]), mend(second, mirror(first.shift), eyes[1][0])


def _doubled(view: View, width: int, height: int) -> View:
    """Disparities are interpolated within surfaces, but not across the jumps between them."""
    disparity = view.disparity * (width / view.disparity.shape[1])
    smooth = cv2.resize(disparity, (width, height))
    blocky = cv2.resize(disparity, (width, height), interpolation=cv2.INTER_NEAREST_EXACT)
    return View(
        np.where(np.abs(smooth - blocky) < 1, smooth, blocky), cv2.resize(view.confidence, (width, height))
    )


def _correct(own: np.ndarray, other: np.ndarray, disparity: np.ndarray) -> Choice:
    """Bend the other image onto this one by a rough disparity, and measure what is left over."""
    places = np.indices(disparity.shape, np.float32)
    bent = cv2.remap(
        other, places[1] - disparity, places[0], cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE
    )
    choice = measure(own, bent, _CORRECTIONS, slopes=(0.0,))
    return choice._replace(shift=choice.shift + disparity)
