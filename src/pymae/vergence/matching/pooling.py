"""Pooling a cost over each pixel's surroundings without crossing colour edges.

This is the guided filter (He, Sun and Tang, 2010), which fits the cost in each window as a linear function
of colour. Here windows of several sizes lie on a pyramid, so all but the smallest come almost free.
"""

from typing import NamedTuple

import cv2
import numpy as np

from pymae.kernels.compiling import kernel
from pymae.vergence.matching.pyramid import add_doubled, blur, halve, pair_up

_SHARES = np.array([0.55, 0.15, 0.05, 0.1, 0.15])  # Of windows about 6, 12, 24, 48 and 96 pixels wide.
_RIDGE = 1e-4  # Colours, from 0 to 1, that vary by less than its root count as one.


class Pooling(NamedTuple):
    """All that depends on the guide alone. A level's solver turns a window's moments into its fit."""

    colours: np.ndarray
    solvers: tuple[np.ndarray, ...]

    @classmethod
    def along(cls, guide: np.ndarray) -> "Pooling":
        colours = np.stack(cv2.split(guide)) / 255 - 0.5
        moments = np.concatenate([_moments(colour, colours) for colour in colours])
        solvers = []
        for share in _SHARES:
            solvers.append(_solver(blur(moments), share))
            moments = halve(moments)
        return cls(colours, tuple(solvers))


@kernel
def pool(cost: np.ndarray, pooling: Pooling) -> None:
    """Replace `cost` by its pooled values."""
    moments = _moments(cost, pooling.colours)
    fits = []
    for solver in pooling.solvers:
        fits.append(_solve(solver, blur(moments)))
        moments = halve(moments)
    fit = blur(fits.pop())
    while fits:
        finer = fits.pop()
        add_doubled(finer, fit)
        fit = blur(finer)
    _evaluate(cost, fit, pooling.colours)


@kernel
def _moments(values: np.ndarray, colours: np.ndarray) -> np.ndarray:
    """Means over 2x2 cells of `values` times red, green, blue and 1."""
    height, width = values.shape
    moments = np.empty((4, (height + 1) // 2, (width + 1) // 2), np.float32)
    sums = np.empty(width, np.float32)
    for y in range(moments.shape[1]):
        upper, lower = 2 * y, min(2 * y + 1, height - 1)
        for c in range(3):
            for x in range(width):
                sums[x] = values[upper, x] * colours[c, upper, x] + values[lower, x] * colours[c, lower, x]
            pair_up(moments[c, y], sums)
        for x in range(width):
            sums[x] = values[upper, x] + values[lower, x]
        pair_up(moments[3, y], sums)
    return moments


@kernel
def _solver(moments: np.ndarray, share: float) -> np.ndarray:
    """Per window, `share` times the inverse of the 4x4 normal matrix, from the three colours' `_moments`."""
    _, height, width = moments.shape
    solver = np.empty((4, 4, height, width), np.float32)
    matrix = np.empty((4, 4))
    for y, x in np.ndindex(height, width):
        for i in range(3):
            for j in range(4):
                matrix[i, j] = matrix[j, i] = moments[4 * i + j, y, x] + _RIDGE * (i == j)
        matrix[3, 3] = 1
        _invert(matrix)
        for i, j in np.ndindex(4, 4):
            solver[i, j, y, x] = share * matrix[i, j]
    return solver


@kernel
def _invert(matrix: np.ndarray) -> None:
    """Gauss-Jordan in place, for a positive definite 4x4 matrix. LAPACK takes far longer at this size."""
    for pivot in range(4):
        scale, matrix[pivot, pivot] = 1 / matrix[pivot, pivot], 1
        for j in range(4):
            matrix[pivot, j] *= scale
        for i in range(4):
            if i != pivot:
                factor, matrix[i, pivot] = matrix[i, pivot], 0
                for j in range(4):
                    matrix[i, j] -= factor * matrix[pivot, j]


@kernel
def _solve(solver: np.ndarray, moments: np.ndarray) -> np.ndarray:
    fit = np.empty_like(moments)
    m, flat_fit = moments.reshape(4, -1), fit.reshape(4, -1)
    for term in range(4):
        s = solver[term].reshape(4, -1)
        for i in range(m.shape[1]):
            flat_fit[term, i] = s[0, i] * m[0, i] + s[1, i] * m[1, i] + s[2, i] * m[2, i] + s[3, i] * m[3, i]
    return fit


@kernel
def _evaluate(cost: np.ndarray, fit: np.ndarray, colours: np.ndarray) -> None:
    height, width = cost.shape
    wide = np.empty((4, 2 * fit.shape[2]), np.float32)
    for y in range(height):
        if y % 2 == 0:
            for term in range(4):
                for x in range(fit.shape[2]):
                    wide[term, 2 * x] = wide[term, 2 * x + 1] = fit[term, y // 2, x]
        red, green, blue = colours[0, y], colours[1, y], colours[2, y]
        for x in range(width):
            cost[y, x] = wide[0, x] * red[x] + wide[1, x] * green[x] + wide[2, x] * blue[x] + wide[3, x]
