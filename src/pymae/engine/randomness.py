"""One seed, and a stream for each named thing, so that an unrelated edit changes nothing else."""

import hashlib

import numpy as np


def derived_seed(seed: int, *names: object) -> int:
    """A 32-bit seed that depends only on `seed` and the names."""
    return _digest(seed, names) % 2**32


def stream(seed: int, *names: object) -> np.random.Generator:
    return np.random.default_rng(_digest(seed, names))


def _digest(seed: int, names: tuple[object, ...]) -> int:
    text = "\0".join(map(str, (seed, *names)))
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:16], "little")
