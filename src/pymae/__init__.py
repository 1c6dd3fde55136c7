"""Weightless (VG-RAM) neural networks and active vision."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from pymae.errors import Notice, PymaeError, SourceError
from pymae.registry.decorators import (
    controller,
    draw,
    filter,
    function,
    generator,
    handler,
    key,
    neuron,
    startup,
)

if TYPE_CHECKING:
    from pymae.engine.context import Context, Status, Variable
    from pymae.engine.layers import Input, Layer
    from pymae.engine.network import Network
    from pymae.images import read_image, write_image
    from pymae.kernels.devices import set_device
    from pymae.kernels.threads import set_threads
    from pymae.loading import load

# Imported on first use, so that `pymae --help` loads neither numpy nor numba.
_LAZY = {
    "Context": "engine.context",
    "Input": "engine.layers",
    "Layer": "engine.layers",
    "Network": "engine.network",
    "Status": "engine.context",
    "Variable": "engine.context",
    "load": "loading",
    "read_image": "images",
    "set_device": "kernels.devices",
    "set_threads": "kernels.threads",
    "write_image": "images",
}

__all__ = [
    "Context", "Input", "Layer", "Network", "Notice", "PymaeError", "SourceError", "Status", "Variable",
    "controller", "draw", "filter", "function", "generator", "handler", "key", "load", "neuron",
    "read_image", "set_device", "set_threads", "startup", "write_image",
]  # fmt: skip


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'pymae' has no attribute '{name}'")
    return getattr(import_module(f"pymae.{_LAZY[name]}"), name)
