"""Arrays that start on a cache line, so that no vector of them straddles two. This loads no numba."""

import math

import numpy as np
from numpy.typing import DTypeLike

CACHE_LINE = 64  # Bytes.


def aligned_zeros(shape: tuple[int, ...], dtype: DTypeLike) -> np.ndarray:
    size = math.prod(shape)
    padded = np.zeros(size + CACHE_LINE, dtype)
    start = -padded.ctypes.data % CACHE_LINE // padded.itemsize
    return padded[start : start + size].reshape(shape)
