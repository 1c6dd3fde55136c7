"""Arrays that start on a cache line, so that no vector of them straddles two. This loads no numba."""

import math

import numpy as np
from numpy.typing import DTypeLike

CACHE_LINE = 64  # Bytes.


def aligned_zeros(shape: tuple[int, ...], dtype: DTypeLike) -> np.ndarray:
    return _aligned(np.zeros(math.prod(shape) + CACHE_LINE, dtype), shape)


def aligned_empty(shape: tuple[int, ...], dtype: DTypeLike) -> np.ndarray:
    return _aligned(np.empty(math.prod(shape) + CACHE_LINE, dtype), shape)


def _aligned(padded: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    start = -padded.ctypes.data % CACHE_LINE // padded.itemsize
    return padded[start : start + math.prod(shape)].reshape(shape)
