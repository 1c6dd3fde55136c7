"""A stereo pair, with what is known about it."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Scene:
    """Two rectified views as uint8 RGB (height, width, 3), top row first.

    `truth` is the right view's disparity, left x minus right x, as float32 with NaN where it is unknown.
    `subject` marks the right view's pixels that show the object of interest.
    """

    left: np.ndarray
    right: np.ndarray
    truth: np.ndarray | None = None
    subject: np.ndarray | None = None


def grey(image: np.ndarray) -> np.ndarray:
    """The mean of the channels, as float32."""
    return image.astype(np.float32) if image.ndim == 2 else image @ np.full(3, 1 / 3, np.float32)
