"""A kernel's response at a few points of an image."""

import numpy as np

from pymae.kernels.compiling import kernel

_NARROWEST_FOR_VECTORS = 8


@kernel
def correlate_at(image: np.ndarray, weights: np.ndarray, points: np.ndarray, responses: np.ndarray) -> None:
    """`points` are the (row, column) of the kernel's middle; one off the image gives 0, as do cells off it.

    Each column is summed from the top, and then the columns from the left: the order decides the rounding.
    """
    height, width = image.shape
    rows, columns = weights.shape
    out = responses.ravel()
    column_sums = np.empty(columns, np.float32)
    for point in range(len(out)):
        y, x = np.intp(points[point, 0]), np.intp(points[point, 1])
        total = np.float32(0)
        if y < height and x < width:
            top, left = y - rows // 2, x - columns // 2
            # Unsigned indices need no test for counting from the end, which would rule out vectors.
            lines = range(np.uintp(max(0, -top)), np.uintp(min(rows, height - top)))
            first, last = np.uintp(max(0, -left)), np.uintp(min(columns, width - left))
            down, right = np.uintp(top), np.uintp(left)
            if columns < _NARROWEST_FOR_VECTORS:
                for column in range(first, last):
                    part = np.float32(0)
                    for row in lines:
                        part += np.float32(image[down + row, right + column]) * weights[row, column]
                    total += part
            else:
                column_sums[:] = 0
                for row in lines:
                    for column in range(first, last):
                        cell = np.float32(image[down + row, right + column])
                        column_sums[column] += cell * weights[row, column]
                for column in range(first, last):
                    total += column_sums[column]
        out[point] = total
