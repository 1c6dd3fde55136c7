"""A kernel's response at a few points of an image."""

from typing import Any

import numpy as np

from pymae.kernels.compiling import inlined, kernel

_NARROWEST_FOR_VECTORS = 8


@inlined
def _up_to(size: int) -> range:
    return range(np.uintp(size))


@inlined
def _by_columns(image: Any, weights: Any, top: Any, left: Any, rows: range, columns: range) -> Any:
    total = np.float32(0)
    for column in columns:
        part = np.float32(0)
        for row in rows:
            part += np.float32(image[top + row, left + column]) * weights[row, column]
        total += part
    return total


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
            # With a size that it knows, the compiler unrolls the loops.
            side = rows if rows == columns and 0 <= top <= height - rows and 0 <= left <= width - rows else 0
            if side == 3:
                total = _by_columns(image, weights, down, right, _up_to(3), _up_to(3))
            elif side == 5:
                total = _by_columns(image, weights, down, right, _up_to(5), _up_to(5))
            elif side == 7:
                total = _by_columns(image, weights, down, right, _up_to(7), _up_to(7))
            elif columns < _NARROWEST_FOR_VECTORS:
                total = _by_columns(image, weights, down, right, lines, range(first, last))
            else:
                column_sums[:] = 0
                for row in lines:
                    for column in range(first, last):
                        cell = np.float32(image[down + row, right + column])
                        column_sums[column] += cell * weights[row, column]
                for column in range(first, last):
                    total += column_sums[column]
        out[point] = total
