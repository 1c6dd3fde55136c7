"""Compiled loops that copy the cells under some points. The arrays that they write come last.

Points are in NADL's coordinates, with y growing upward, but listed top row first.
"""

from typing import Any

import numpy as np

from pymae.kernels.compiling import inlined, kernel

_SHORTEST_COPY = 8


@inlined
def _place(point: float, below: float, size: int, from_end: bool) -> Any:
    whole = size - 1 - np.trunc(point) if from_end else np.trunc(point)
    return np.int32(whole if (below < point) & (point < size) else float(size))


@inlined
def _flat_place(x: float, y: float, cells: Any) -> Any:
    """Past the end for a point outside. It stays in floats, which CPUs work on many at a time."""
    height, width = cells.shape
    is_inside = (x > -1) & (x < width) & (y > -1) & (y < height)
    return np.int32((height - 1 - np.trunc(y)) * width + np.trunc(x) if is_inside else float(height * width))


@kernel
def locate(points: np.ndarray, size: int, from_end: bool, places: np.ndarray) -> None:
    """Cut off the fractions. A point outside 0..size - 1, or NaN, gets the place `size`."""
    wanted, out = points.ravel(), places.ravel()
    for at in range(len(out)):
        out[at] = _place(wanted[at], -1, size, from_end)


@kernel
def longest_run(places: np.ndarray, size: int) -> tuple[int, int]:
    """The start and stop of the most places that follow one another inside 0..size - 1."""
    start = best_start = best_stop = 0
    for at in range(len(places)):
        if places[at] >= size:
            start = at + 1
        elif at > start and places[at] != places[at - 1] + 1:
            start = at
        if at + 1 - start > best_stop - best_start:
            best_start, best_stop = start, at + 1
    return best_start, best_stop


@kernel
def pick_points(cells: np.ndarray, places: np.ndarray, picked: np.ndarray) -> None:
    """`places` are unsigned flat indices; any past the end gives 0."""
    source, wanted, out = cells.ravel(), places.ravel(), picked.ravel()
    for at in range(len(out)):
        if wanted[at] < len(source):
            out[at] = source[wanted[at]]
        else:
            out[at] = 0


@kernel
def pick_grid(
    cells: np.ndarray, rows: np.ndarray, columns: np.ndarray, start: int, stop: int, left: int,
    picked: np.ndarray,
) -> None:  # fmt: skip
    """The same for every row with every column, written from column `left` of `picked`.

    Indices are unsigned, which spares the test for negative ones. Columns `start` to `stop` are neighbours.
    """
    height, width = cells.shape
    if stop - start < _SHORTEST_COPY:
        start = stop = 0
    first, length = np.uintp(left + start), np.uintp(stop - start)
    inside, outside = 0, len(columns)
    while inside < outside and columns[inside] >= width:
        inside += 1
    while outside > inside and columns[outside - 1] >= width:
        outside -= 1
    for y in range(len(rows)):
        row = rows[y]
        if row >= height:
            for x in range(len(columns)):
                picked[y, np.uintp(left + x)] = 0
            continue
        for x in range(np.uintp(left), np.uintp(left + inside)):
            picked[y, x] = 0
        for x in range(np.uintp(left + outside), np.uintp(left + len(columns))):
            picked[y, x] = 0
        for begin, end in ((inside, start), (max(inside, stop), outside)):
            for x in range(np.uintp(begin), np.uintp(end)):
                column = columns[x]
                if column < width:
                    picked[y, np.uintp(left) + x] = cells[row, column]
                else:
                    picked[y, np.uintp(left) + x] = 0
        if length:
            source = np.uintp(columns[start])
            for x in range(length):
                picked[y, first + x] = cells[row, source + x]


@kernel
def pick_shifted_grid(
    cells: np.ndarray, across: np.ndarray, up: np.ndarray, x: float, y: float, below: float,
    picked: np.ndarray,
) -> None:  # fmt: skip
    """Every `across + x` with every `up + y`, plus a half. A point at or under `below` is outside."""
    (height, width), places = cells.shape, np.empty(len(up) + len(across), np.uint32)
    rows, columns = places[: len(up)], places[len(up) :]
    for v in range(len(up)):
        rows[v] = _place(up[v] + y + 0.5, below, height, True)
    for u in range(len(across)):
        columns[u] = _place(across[u] + x + 0.5, below, width, False)
    start, stop = longest_run(columns, width)
    pick_grid(cells, rows, columns, start, stop, 0, picked)


@kernel
def place_turned_grid(
    cells: np.ndarray, across: np.ndarray, up: np.ndarray, x: float, y: float, cos: float, sin: float,
    places: np.ndarray,
) -> None:  # fmt: skip
    """For `pick_points`: the same grid, turned anticlockwise before it is shifted."""
    for v in range(len(up)):
        right, upward, row = sin * up[v], cos * up[v], places[v]
        for u in range(len(across)):
            row[u] = _flat_place(cos * across[u] + right + x + 0.5, upward - sin * across[u] + y + 0.5, cells)


@kernel
def place_steps(
    cells: np.ndarray, across: np.ndarray, up: np.ndarray, x: float, y: float, places: np.ndarray
) -> None:
    """For `pick_points`: the points at these steps from (x, y)."""
    right, upward, out = across.ravel(), up.ravel(), places.ravel()
    for at in range(len(out)):
        out[at] = _flat_place(right[at] + x, upward[at] + y, cells)
