"""Built-in filters, inputs, read-outs, neuron kinds and script functions. Importing this registers them."""

from pymae.library import (
    advice,
    binocular,
    cellwise,
    gabor,
    geometry,
    inputs,
    mathematics,
    neurons,
    readouts,
    scripting,
    smoothing,
)

__all__ = [
    "advice", "binocular", "cellwise", "gabor", "geometry", "inputs", "mathematics", "neurons", "readouts",
    "scripting", "smoothing",
]  # fmt: skip
