import numpy as np
import pytest

import pymae


@pytest.fixture
def network(tmp_path):
    def load(text, name="net.nadl", **options):
        (tmp_path / name).write_text(text)
        return pymae.load(tmp_path / name, **options)

    return load


@pytest.fixture
def filtered(network):
    """Run one filter. Arrays go in and come out bottom row first, so that `a[y, x]` is NADL's (x, y)."""

    def run(call, *sources, shape=None, into=None, preamble="", script="", name="net.nadl"):
        names = [f"s{index}" for index in range(len(sources))]
        height, width = shape or sources[0].shape[:2]
        inputs = "".join(
            f"input {each}[{source.shape[1]}][{source.shape[0]}] with {type_of(source)} outputs;"
            for each, source in zip(names, sources, strict=True)
        )
        net = network(
            f"{preamble} {inputs}"
            f"neuronlayer t[{width}][{height}] with {into or type_of(sources[0])} outputs;"
            f"filter {', '.join(names)} with {call} producing t;",
            name,
        )
        net.execute(script)
        for each, source in zip(names, sources, strict=True):
            net[each] = source[::-1]
        net.forward()
        return net["t"][::-1]

    return run


def type_of(array):
    return (
        "color"
        if array.ndim == 3
        else {"f": "greyscale_float", "b": "b&w"}.get(array.dtype.kind, "greyscale")
    )


@pytest.fixture
def noise():
    random = np.random.default_rng(0)

    def make(*shape, dtype=np.int32):
        return (random.random(shape or (9, 12)) * 256).astype(dtype)

    return make


@pytest.fixture
def by_loop():
    """The array whose cell (x, y) is `rule(x, y)`."""
    return lambda shape, rule: np.array([[rule(x, y) for x in range(shape[1])] for y in range(shape[0])])


@pytest.fixture
def at():
    """A cell, or 0 outside the array."""

    def read(array, x, y):
        x, y = int(x), int(y)
        return array[y, x] if 0 <= y < array.shape[0] and 0 <= x < array.shape[1] else array[0, 0] * 0

    return read
