"""Pooling a cost over each pixel's surroundings without crossing colour edges.

This is the guided filter (He, Sun and Tang, 2010), which fits the cost in each window as a linear function
of colour. Here windows of several sizes lie on a pyramid, so all but the smallest come almost free.
"""

from typing import NamedTuple

import cv2
import numpy as np

from pymae.kernels.compiling import inlined, kernel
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
        moments = _moments(colours, colours)
        solvers = []
        for share in _SHARES:
            solvers.append(_solver(blur(moments), share))
            moments = halve(moments)
        return cls(colours, tuple(solvers))


def pool(costs: np.ndarray, pooling: Pooling) -> None:
    """Replace each plane of `costs` by its pooled values.

    This is no kernel, since numba would compile all the steps over again inside it.
    """
    moments = _moments(costs, pooling.colours)
    fits = []
    for solver in pooling.solvers:
        fits.append(_solve(solver, blur(moments)))
        moments = halve(moments)
    fit = blur(fits.pop())
    while fits:
        finer = fits.pop()
        add_doubled(finer, fit)
        fit = blur(finer)
    _evaluate(costs, fit, pooling.colours)


@kernel
def _moments(planes: np.ndarray, colours: np.ndarray) -> np.ndarray:
    """Four planes for each one: its means over 2x2 cells, times red, green, blue and 1."""
    count, height, width = planes.shape
    moments = np.empty((4 * count, (height + 1) // 2, (width + 1) // 2), np.float32)
    sums = np.empty(width, np.float32)
    for plane, y in np.ndindex(count, moments.shape[1]):
        top, bottom = 2 * y, min(2 * y + 1, height - 1)
        upper, lower = planes[plane, top], planes[plane, bottom]
        for term in range(4):
            if term < 3:
                for x in range(width):
                    sums[x] = upper[x] * colours[term, top, x] + lower[x] * colours[term, bottom, x]
            else:
                for x in range(width):
                    sums[x] = upper[x] + lower[x]
            pair_up(moments[4 * plane + term, y], sums)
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


@inlined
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
    fit = np.empty(moments.shape, np.float32)
    solvers, sheets = solver.reshape(4, 4, -1), moments.reshape(len(moments) // 4, 4, -1)
    for plane in range(len(fit)):
        s, m, terms = solvers[plane % 4], sheets[plane // 4], fit[plane].ravel()
        for i in range(len(terms)):
            terms[i] = s[0, i] * m[0, i] + s[1, i] * m[1, i] + s[2, i] * m[2, i] + s[3, i] * m[3, i]
    return fit


@kernel
def _evaluate(costs: np.ndarray, fit: np.ndarray, colours: np.ndarray) -> None:
    count, height, width = costs.shape
    wide = np.empty((4, 2 * fit.shape[2]), np.float32)
    for sheet, y in np.ndindex(count, height):
        if y % 2 == 0:
            for term in range(4):
                narrow = fit[4 * sheet + term, y // 2]
                for x in range(len(narrow)):
                    wide[term, 2 * x] = wide[term, 2 * x + 1] = narrow[x]
        cost, red, green, blue = costs[sheet, y], colours[0, y], colours[1, y], colours[2, y]
        for x in range(width):
            cost[x] = wide[0, x] * red[x] + wide[1, x] * green[x] + wide[2, x] * blue[x] + wide[3, x]
