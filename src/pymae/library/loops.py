"""Compiled loops for what would take numpy several passes. The arrays that they write come last.

Those are contiguous and share no memory with the others. Fractions are computed in 32-bit floats.
"""

import numpy as np

from pymae.kernels.compiling import kernel

_ON = 255
_CELLS_AT_ONCE = 256
_LARGEST = np.finfo(np.float32).max


@kernel
def mean_of_channels(colours: np.ndarray, means: np.ndarray) -> None:
    packed, out = colours.ravel(), means.ravel()
    for at in range(len(out)):
        total = (packed[at] & 0xFF) + (packed[at] >> 8 & 0xFF) + (packed[at] >> 16 & 0xFF)
        out[at] = np.float32(np.int32(total)) / np.float32(3)


@kernel
def mean_of_columns(cells: np.ndarray, left: int, right: int, mean: np.ndarray) -> None:
    """Each column is summed by itself, in 64 bits: that is quick, and the same on every CPU."""
    totals = np.zeros(right - left)
    for row in cells:
        for x in range(len(totals)):
            totals[x] += row[np.uintp(left + x)]
    mean[0] = totals.sum() / (len(cells) * len(totals))


@kernel
def channel(colours: np.ndarray, shift: int, levels: np.ndarray) -> None:
    packed, out = colours.ravel(), levels.ravel()
    for at in range(len(out)):
        out[at] = np.int32(packed[at] >> (shift & 31) & 0xFF)


@kernel
def mark_above(cells: np.ndarray, level: float, on: int, marks: np.ndarray) -> None:
    source, out = cells.ravel(), marks.ravel()
    if cells.itemsize == 1 and 0 <= np.float32(level) <= _ON:  # A vector holds four times as many bytes.
        highest_off = np.uint8(np.float32(level))
        for at in range(len(out)):
            out[at] = np.int32(on if np.uint8(source[at]) > highest_off else 0)
        return
    for at in range(len(out)):
        out[at] = np.int32(on if np.float32(source[at]) > np.float32(level) else 0)


@kernel
def mark_unequal(first: np.ndarray, second: np.ndarray, on: int, marks: np.ndarray) -> None:
    a, b, out = first.ravel(), second.ravel(), marks.ravel()
    for at in range(len(out)):
        out[at] = np.int32(on if a[at] != b[at] else 0)


@kernel
def mark_unequal_bits(first: np.ndarray, second: np.ndarray, bits: int, on: int, marks: np.ndarray) -> None:
    a, b, out = first.ravel(), second.ravel(), marks.ravel()
    for at in range(len(out)):
        out[at] = np.int32(on if np.int32((a[at] ^ b[at]) & bits) else 0)


@kernel
def add(first: np.ndarray, second: np.ndarray, sums: np.ndarray) -> None:
    a, b, out = first.ravel(), second.ravel(), sums.ravel()
    for at in range(len(out)):
        out[at] = a[at] + b[at]


@kernel
def add_to(cells: np.ndarray, sums: np.ndarray) -> None:
    source, out = cells.ravel(), sums.ravel()
    for at in range(len(out)):
        out[at] += source[at]


@kernel
def distance(first: np.ndarray, second: np.ndarray, distances: np.ndarray) -> None:
    a, b, out = first.ravel(), second.ravel(), distances.ravel()
    for at in range(len(out)):
        out[at] = max(a[at], b[at]) - min(a[at], b[at])


@kernel
def scale_and_shift(cells: np.ndarray, factor: float, offset: float, result: np.ndarray) -> None:
    source, out = cells.ravel(), result.ravel()
    for at in range(len(out)):
        out[at] = np.float32(source[at]) * np.float32(factor) + np.float32(offset)


@kernel
def clip_to_bytes(cells: np.ndarray, levels: np.ndarray) -> None:
    """NaN becomes 0."""
    source, out = cells.ravel(), levels.ravel()
    for at in range(len(out)):
        level = np.float32(source[at])
        out[at] = np.int32(min(level, np.float32(_ON)) if level > 0 else np.float32(0))


@kernel
def stretch(image: np.ndarray, darkest: float, brightest: float, result: np.ndarray) -> None:
    source, out, low = image.ravel(), result.ravel(), np.float32(darkest)
    span = np.float32(brightest) - low
    factor = np.float32(_ON) / (span if span != 0 else np.float32(1))
    for at in range(len(out)):
        out[at] = (source[at] - low) * factor


@kernel
def divide(dividends: np.ndarray, divisors: np.ndarray, quotients: np.ndarray) -> None:
    """Dividing by 0 gives the largest float, with the dividend's sign.

    A source's own NaN or infinity passes through, unless the division makes another anywhere in the layer.
    """
    above, below, out = dividends.ravel(), divisors.ravel(), quotients.ravel()
    all_finite = True
    for at in range(len(out)):
        out[at] = np.divide(np.float32(above[at]), np.float32(below[at]))
        all_finite &= abs(out[at]) <= _LARGEST
    if all_finite:
        return
    made_one = False
    for at in range(len(out)):
        a, b = abs(np.float32(above[at])), abs(np.float32(below[at]))
        came_in = (a != a) | (b != b) | ((a > _LARGEST) & (b <= _LARGEST))
        made_one |= not (came_in | (abs(out[at]) <= _LARGEST))
    if made_one:
        for at in range(len(out)):
            out[at] = max(out[at], -_LARGEST) if out[at] <= _LARGEST else _LARGEST


@kernel
def divide_where_lit(cells: np.ndarray, lighting: np.ndarray, quotients: np.ndarray) -> None:
    """Where there is no light, 1 for any cell but 0."""
    image, light, out = cells.ravel(), lighting.ravel(), quotients.ravel()
    for at in range(len(out)):
        a, b = np.float32(image[at]), np.float32(light[at])
        out[at] = np.divide(a, b) if b != 0 else np.float32(a != 0)


@kernel
def label_where_larger(
    cells: np.ndarray, before: np.ndarray, label: float, after: np.ndarray, labels: np.ndarray
) -> None:
    """One step of a running maximum, from `before` to `after`. As in numpy, a NaN stays the maximum."""
    source, old, new, out = cells.ravel(), before.ravel(), after.ravel(), labels.ravel()
    for at in range(len(out)):
        out[at] = label if source[at] > old[at] else out[at]
        new[at] = source[at] if (source[at] > old[at]) | (source[at] != source[at]) else old[at]


@kernel
def keep_minima(
    mismatch: np.ndarray, disparity: int, last: np.ndarray, last_disparity: int, falling: np.ndarray,
    depths: np.ndarray, disparities: np.ndarray, shown: np.ndarray,
) -> None:  # fmt: skip
    """Rank the last sample among the minima of the cells where it was one, and then take this as the last."""
    if not (
        mismatch.shape == last.shape == falling.shape == depths.shape[1:]
        and depths.shape == disparities.shape
    ):
        raise ValueError("the saved minima do not fit the layer")
    now, before, was_falling = mismatch.ravel(), last.ravel(), falling.ravel()
    kept = len(depths)
    ranked, found_at = depths.reshape(kept, -1), disparities.reshape(kept, -1)
    for start in range(0, len(now), _CELLS_AT_ONCE):
        block = range(np.uintp(start), np.uintp(min(start + _CELLS_AT_ONCE, len(now))))
        has_minimum = False
        for at in block:
            has_minimum |= was_falling[at] & (not now[at] < before[at])
        if not has_minimum:
            continue
        for at in block:
            if not was_falling[at] or now[at] < before[at]:
                continue
            rank = kept - 1
            while rank >= 0 and before[at] <= ranked[rank, at]:
                if rank + 1 < kept:
                    ranked[rank + 1, at], found_at[rank + 1, at] = ranked[rank, at], found_at[rank, at]
                ranked[rank, at], found_at[rank, at] = before[at], last_disparity
                rank -= 1
    for at in range(len(now)):
        before[at], was_falling[at] = now[at], now[at] < before[at]
    shown.fill(np.float32(disparity))


@kernel
def silence_between(low: float, high: float, responses: np.ndarray) -> None:
    out = responses.ravel()
    for at in range(len(out)):
        out[at] *= np.float32((out[at] < np.float32(low)) | (out[at] > np.float32(high)))


@kernel
def scale_borders(
    by_row: np.ndarray, by_column: np.ndarray, down: int, across: int, image: np.ndarray
) -> None:
    """Multiply the outer `down` rows, and then the outer `across` columns, by their gains."""
    height, width = image.shape
    inner_start = min(across, width)
    inner_end = max(inner_start, width - across)
    for y in range(height):
        if y < down or y >= height - down:
            gain = by_row[y]
            for x in range(width):
                image[y, x] *= gain
        for x in range(inner_start):
            image[y, x] *= by_column[x]
        for x in range(np.uintp(inner_end), np.uintp(width)):
            image[y, x] *= by_column[x]
