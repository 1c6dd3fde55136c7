"""Stereo matching: from two rectified images to sub-pixel disparities, each with a confidence."""

from pymae.vergence.matching.pairs import Matches, PointMatch, match_around, match_pair
from pymae.vergence.matching.survey import Survey, survey_pair
from pymae.vergence.matching.swapping import looks_swapped
from pymae.vergence.matching.views import View

__all__ = [
    "Matches",
    "PointMatch",
    "Survey",
    "View",
    "looks_swapped",
    "match_around",
    "match_pair",
    "survey_pair",
]
