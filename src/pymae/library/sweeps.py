"""Compiled loops for filters in which each cell depends on those before it. Rows run from the bottom."""

import numpy as np

from pymae.kernels.compiling import kernel


@kernel
def smooth_within_edges(image: np.ndarray, smoothness: float, least: float) -> np.ndarray:
    """One Gauss-Seidel sweep. A neighbour weighs the inverse of its Weber contrast, floored by `least`."""
    height, width = image.shape
    light = image.copy()
    for y in range(height):
        for x in range(width):
            total, weights = float(image[y, x]), 1.0
            for v, u in ((y - 1, x), (y + 1, x), (y, x - 1), (y, x + 1)):
                if 0 <= v < height and 0 <= u < width:
                    here, there = image[y, x], image[v, u]
                    weight = smoothness * max(min(here, there), least) / max(abs(here - there), least)
                    total += weight * light[v, u]
                    weights += weight
            light[y, x] = total / weights
    return light


@kernel
def agree_with_neighbours(candidates: np.ndarray, passes: int) -> None:
    """Move to the front of each cell's candidates the one nearest to its neighbours' first ones."""
    count, height, width = candidates.shape
    for _ in range(passes):
        for x in range(width):
            for y in range(height):
                best, least = 0, np.inf
                for index in range(count):
                    total, neighbours = 0.0, 0
                    for v in range(max(y - 1, 0), min(y + 2, height)):
                        for u in range(max(x - 1, 0), min(x + 2, width)):
                            if u != x or v != y:
                                total += abs(candidates[0, v, u] - candidates[index, y, x])
                                neighbours += 1
                    distance = np.floor(total / max(neighbours, 1) + 0.5)
                    if distance < least:
                        best, least = index, distance
                candidates[0, y, x], candidates[best, y, x] = candidates[best, y, x], candidates[0, y, x]
