"""Built-in filters, inputs, read-outs, neuron kinds and script functions. Importing this registers them."""

from pymae.library import binocular, neurons, scripting

__all__ = ["binocular", "neurons", "scripting"]
