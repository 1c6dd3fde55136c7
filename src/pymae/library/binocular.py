"""Filters that compare two views: the paper's models of disparity-tuned cells."""

import numpy as np

from pymae.registry import decorators as register
from pymae.registry.catalogue import define
from pymae.registry.definitions import Homonym, Role


@register.filter(same_size=True)
def te_filter(first: np.ndarray, second: np.ndarray, dx: int = 0, dy: int = 0) -> np.ndarray:
    """The mean of `first` moved by (dx, dy) and `second` moved the opposite way; 0 where either runs out."""
    height, width = first.shape[:2]
    mean = np.zeros(first.shape, np.float32)
    if 2 * abs(dx) < width and 2 * abs(dy) < height:

        def inner(step_x: int, step_y: int) -> tuple[slice, slice]:
            return (
                slice(abs(dy) - step_y, height - abs(dy) - step_y),
                slice(abs(dx) + step_x, width - abs(dx) + step_x),
            )

        mean[inner(0, 0)] = np.add(first[inner(-dx, -dy)], second[inner(dx, dy)], dtype=np.float32) / 2
    return mean


@register.filter(same_size=True)
def rectified_difference(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """`first` minus `second`, or 0 where that is negative. This is the paper's `minus_filter`."""
    return np.maximum(first, second) - second


@register.filter(same_size=True)
def absolute_difference(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The size of the difference. This is MAE's `minus_filter`."""
    return np.maximum(first, second) - np.minimum(first, second)


define(
    __name__,
    Role.FILTER,
    "minus_filter",
    Homonym(
        in_nadl="rectified_difference",
        in_con="absolute_difference",
        notice="in a .con file minus_filter is MAE's absolute_difference; in a .nadl file it is "
        "rectified_difference. Write either name to say which you mean",
    ),
)
