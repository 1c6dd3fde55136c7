"""Noticing that the left and right images were exchanged.

Negative disparities alone do not show it: converged or cropped cameras give them too. But beside each depth
edge lies a band that only one eye sees, and that band is a piece of the farther surface. Exchanging the eyes
turns depth inside out, so the bands then look like the surfaces that seem nearer.
"""

import cv2
import numpy as np

from pymae.vergence.matching.eyes import as_colour, mirror, shrinking, shrunk
from pymae.vergence.matching.pairs import Matches
from pymae.vergence.matching.views import View

_MOST_PIXELS = 300_000  # The distances below suit images of about this size.
_LEAST_JUMP = 2.5
_SURE = 0.5
_CLEARANCE = 3  # Pixels this far from an edge are clear of its blur.
_DOUBT = 60  # As if this many more rows of edges had shown nothing, so that a few cannot decide.
# Correct pairs reach 0.13 now and then. Exchanged parallel cameras give only negative disparities.
_LEAST_EVIDENCE_IF_POSITIVE, _LEAST_EVIDENCE_IF_NEGATIVE = 0.25, 0.02


def looks_swapped(left: np.ndarray, right: np.ndarray, matches: Matches) -> bool:
    """Whether the pair, matched as `matches`, makes more sense the other way round."""
    sure = matches.right.disparity[matches.right.confidence > _SURE]
    negative_share = np.mean(sure < 0) if sure.size else 0
    least = np.interp(negative_share, (0, 1), (_LEAST_EVIDENCE_IF_POSITIVE, _LEAST_EVIDENCE_IF_NEGATIVE))
    return bool(_evidence(left, right, matches) > least)


def _evidence(left: np.ndarray, right: np.ndarray, matches: Matches) -> float:
    """From -1, if all the bands look like their farther side, to 1."""
    votes = np.concatenate(
        [_band_votes(left, matches.right), _band_votes(mirror(right), View(*map(mirror, matches.left)))]
    )
    return float(votes.sum() / (len(votes) + _DOUBT))


def _band_votes(left: np.ndarray, right_view: View) -> np.ndarray:
    """Where the right eye's disparity leaps up, the left eye sees a band as wide as the leap."""
    factor = shrinking(left, _MOST_PIXELS)
    disparity, confidence = (
        shrunk(right_view.disparity, factor) / factor,
        shrunk(right_view.confidence, factor),
    )
    width = disparity.shape[1]
    y, x = np.nonzero(np.diff(disparity, axis=1) > _LEAST_JUMP / 2)
    before, after = (x - _CLEARANCE).clip(0), (x + 1 + _CLEARANCE).clip(max=width - 1)
    far, near = disparity[y, before], disparity[y, after]
    is_edge = (near - far > _LEAST_JUMP) & (np.minimum(confidence[y, before], confidence[y, after]) > _SURE)
    colours = cv2.blur(as_colour(shrunk(left, factor)), (3, 3))

    def colour_at(columns: np.ndarray) -> np.ndarray:
        return colours[y, np.rint(columns).astype(int).clip(0, width - 1)]

    start, end = x + 0.5 + far, x + 0.5 + near
    inset = np.minimum((near - far) / 2, _CLEARANCE)
    far_step = np.abs(colour_at(start - _CLEARANCE) - colour_at(start + inset)).sum(axis=1)
    near_step = np.abs(colour_at(end + _CLEARANCE) - colour_at(end - inset)).sum(axis=1)
    return ((far_step - near_step) / (far_step + near_step + 20))[is_edge]
