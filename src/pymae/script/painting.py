"""CDL's statements that write cells or shift an input's window. What they remember is in `network.state`."""

from typing import TYPE_CHECKING

import numpy as np

from pymae.engine.cells import ON, random_cells, to_values
from pymae.engine.context import Status
from pymae.errors import PymaeError

if TYPE_CHECKING:
    from pymae.engine.network import Network


def push_position(network: "Network", name: str) -> None:
    """There is one slot for all inputs, and no stack."""
    network.state["pushed_origin"] = list(network.input(name).origin)


def pop_position(network: "Network", name: str) -> None:
    restored = network.input(name)
    restored.origin = _pushed_origin(network)
    if restored.name in network.generators:
        network.generators[restored.name](Status.SET_POSITION)


def _pushed_origin(network: "Network") -> tuple[int, int]:
    x, y = network.state.get("pushed_origin", (0, 0))
    return x, y


def draw_bar(network: "Network", output: str, source: str, axis: int) -> None:
    """Show how far the window has moved since `push position`, along x (axis 0) or y (axis 1)."""
    layer, moved = network.layer(output), network.input(source)
    half_image = max(1, moved.image.shape[1 - axis] // 2)
    shift = np.clip((moved.origin[axis] - _pushed_origin(network)[axis]) / half_image, -1, 1)
    upward = np.zeros(layer.shape, np.uint8)
    lines = upward.T if axis == 0 else upward
    length = len(lines)
    half = lines[length // 2 :] if shift >= 0 else lines[: (length + 1) // 2][::-1]
    half.flat[: int(abs(shift) * upward.size / 2)] = ON
    layer.paint(upward[::-1])


def randomise(network: "Network", name: str) -> None:
    layer = network.layer(name)
    layer.paint(to_values(random_cells(network.random, layer.shape, layer.type), layer.type))


def copy(network: "Network", name: str) -> None:
    """Selects the layer; `paste` takes the cells that it has by then."""
    network.state["copied_layer"] = network.layer(name).name


def paste(network: "Network", name: str) -> None:
    if "copied_layer" not in network.state:
        raise PymaeError("there is nothing to paste; `copy` a layer first")
    source, target = network.layer(network.state["copied_layer"]), network.layer(name)
    if source.shape != target.shape:
        sizes = [f"'{layer.name}' is {layer.spec.width}x{layer.spec.height}" for layer in (source, target)]
        raise PymaeError(f"cannot paste: {sizes[0]} and {sizes[1]}")
    target.paint(to_values(source.narrow_cells, source.type))
