"""The log-polar map, shared by wiring and filters. It is in NADL's coordinates: y grows upward."""

import numpy as np

from pymae.errors import PymaeError
from pymae.graph.predefined import CONSTANTS, is_log_factor


def log_polar_offsets(
    width: int, height: int, image_width: int, log_factor: float, scale: float = 1.0
) -> tuple[np.ndarray, np.ndarray]:
    """For each cell [v, u] of a layer, the whole-pixel (x, y) step from the image's centre to its point.

    The layer's middle columns are the fovea, and each half of it covers that half of the image.
    """
    from_middle = np.arange(width) - (width - 1) / 2
    radius = scale * image_width / 2 * _eccentricity_law(np.abs(from_middle) / (width / 2), log_factor)
    turn = np.pi * (np.arange(height)[:, None] + 0.5) / height
    angle = 1.5 * np.pi + np.where(from_middle < 0, -turn, turn)
    return (radius * np.cos(angle)).astype(np.int64), (radius * np.sin(angle)).astype(np.int64)


def _eccentricity_law(fraction: np.ndarray, log_factor: float) -> np.ndarray:
    if log_factor == CONSTANTS["SERENO_MODEL"]:
        at_fovea = _degrees_at_cortex(np.zeros(1))
        return (_degrees_at_cortex(63.951256 * fraction) - at_fovea) / (30 - at_fovea)
    if not is_log_factor(log_factor):
        raise PymaeError(f"the log factor must be positive and not 1, or SERENO_MODEL; it is {log_factor:g}")
    return (log_factor**fraction - 1) / (log_factor - 1)


def _degrees_at_cortex(millimetres: np.ndarray) -> np.ndarray:
    return (20.05 / (0.26 * (95.77775 - millimetres))) ** (1 / 0.26) - 0.08
