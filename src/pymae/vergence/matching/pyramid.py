"""Pyramid steps on stacks of float32 planes, for use inside kernels, where OpenCV cannot be called."""

import numpy as np

from pymae.kernels.compiling import inlined, kernel


@inlined
def pair_up(means: np.ndarray, sums: np.ndarray) -> None:
    """Turn the sums of two rows into means of 2x2 cells. An odd last column stands alone."""
    means[-1] = sums[-1] * np.float32(0.5)
    for x in range(len(sums) // 2):
        means[x] = (sums[2 * x] + sums[2 * x + 1]) * np.float32(0.25)


@kernel
def halve(planes: np.ndarray) -> np.ndarray:
    count, height, width = planes.shape
    halved = np.empty((count, (height + 1) // 2, (width + 1) // 2), np.float32)
    sums = np.empty(width, np.float32)
    for plane, y in np.ndindex(halved.shape[:2]):
        upper, lower = 2 * y, min(2 * y + 1, height - 1)
        for x in range(width):
            sums[x] = planes[plane, upper, x] + planes[plane, lower, x]
        pair_up(halved[plane, y], sums)
    return halved


@kernel
def add_doubled(fine: np.ndarray, coarse: np.ndarray) -> None:
    count, height, width = fine.shape
    for plane, y in np.ndindex(count, height):
        row, source = fine[plane, y], coarse[plane, y // 2]
        for x in range(width // 2):
            row[2 * x] += source[x]
            row[2 * x + 1] += source[x]
        if width % 2:
            row[-1] += source[-1]


@kernel
def blur(planes: np.ndarray) -> np.ndarray:
    """Smooth by (1, 2, 1) / 4 in both directions, repeating the border."""
    count, height, width = planes.shape
    blurred = np.empty_like(planes)
    sums = np.empty(width + 2, np.float32)
    two, sixteenth = np.float32(2), np.float32(1 / 16)
    for plane, y in np.ndindex(count, height):
        above, below = max(y - 1, 0), min(y + 1, height - 1)
        for x in range(width):
            sums[x + 1] = planes[plane, above, x] + two * planes[plane, y, x] + planes[plane, below, x]
        sums[0], sums[-1] = sums[1], sums[-2]
        for x in range(width):
            blurred[plane, y, x] = (sums[x] + two * sums[x + 1] + sums[x + 2]) * sixteenth
    return blurred
