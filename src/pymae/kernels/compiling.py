"""The decorators that turn Python functions into machine code."""

import functools
import hashlib
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba

from pymae.kernels import target


def kernel(function: Callable[..., Any]) -> Any:
    """Compile `function` on first use and cache it on disk. It runs without the GIL and checks no bounds.

    It may use functions and constants from its own folder and from this one: an edit to either renews it.
    """
    # numba watches only the function's own file, but names the cache after the function.
    function.__qualname__ += "_" + _fingerprint(Path(inspect.getfile(function)).parent)
    try:
        return numba.njit(function, nogil=True, cache=True)
    except RuntimeError:  # There is nowhere to write a cache.
        return numba.njit(function, nogil=True)


def inlined(function: Callable[..., Any]) -> Any:
    """A part of a kernel that costs nothing to call. It cannot allocate arrays or be called from Python."""
    return numba.njit(function, forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True, _nrt=False)


@functools.cache
def _fingerprint(folder: Path) -> str:
    form = target.LANES, target.HAS_WORD_POPCOUNT, target.HAS_BYTE_PERMUTE, target.HAS_AVX2
    digest = hashlib.sha256(repr(form).encode())
    for path in sorted({*folder.glob("*.py"), *Path(__file__).parent.glob("*.py")}):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:12]
