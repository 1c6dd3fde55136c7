"""A kernel's response at a few points of an image."""

import numpy as np

from pymae.kernels.compiling import kernel


@kernel
def correlate_at(image: np.ndarray, weights: np.ndarray, places: np.ndarray) -> np.ndarray:
    """`places` are flat indices of the kernel's middle. Cells outside the image count as 0."""
    height, width = image.shape
    rows, columns = weights.shape
    responses = np.zeros(len(places), np.float32)
    column_sums = np.empty(columns, np.float32)
    for point, place in enumerate(places):
        top, left = place // width - rows // 2, place % width - columns // 2
        first, last = max(0, -left), min(columns, width - left)
        column_sums[:] = 0
        for row in range(max(0, -top), min(rows, height - top)):
            # Summing down the columns, over slices that count from 0, lets the compiler use vectors.
            cells, factors = image[top + row, left + first : left + last], weights[row, first:last]
            for column in range(len(cells)):
                column_sums[column] += cells[column] * factors[column]
        responses[point] = column_sums.sum()
    return responses
