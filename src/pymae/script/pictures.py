"""CDL's `save` and `load`: a layer as an image file."""

import re
from pathlib import Path

import numpy as np

from pymae.engine.layers import Input, Layer
from pymae.files import naming_failures, replacing
from pymae.graph.model import CellType
from pymae.images import read_image, write_image

_PLAIN_SUFFIXES = ("", ".pgm", ".ppm", ".pnm")
_NUMBER = rb"(-?\d+\.?\d*(?:e[-+]\d+)?)"
_RANGE_COMMENT = re.compile(rb"P2\r?\n# range %b %b\r?\n" % (_NUMBER, _NUMBER))


def save(layer: Layer, path: str) -> None:
    """Floats, and ints outside 0..255, are stretched. A PNM file notes their range, so `load` can undo it."""
    if _keeps_numbers(layer, path):
        write_image(path, layer.values.astype(np.float32))
        return
    values = np.nan_to_num(layer.copy_values(), copy=False)
    low, high = values.min().item(), values.max().item()
    is_stretched = layer.type is CellType.FLOAT or low < 0 or high > 255
    if is_stretched:
        values = np.rint((values.astype(np.float64) - low) * (255 / ((high - low) or 1)))
    pixels = values.astype(np.uint8)
    if Path(path).suffix.lower() not in _PLAIN_SUFFIXES:
        write_image(path, pixels)
        return
    header = ["P3" if layer.type.is_colour else "P2", f"{layer.spec.width} {layer.spec.height}", "255"]
    if is_stretched:
        header.insert(1, f"# range {low} {high}")
    with replacing(path) as draft:
        np.savetxt(draft, pixels.reshape(len(pixels), -1), "%d", header="\n".join(header), comments="")


def load(layer: Layer, path: str) -> None:
    """An input takes an image of any size; another layer takes one of its own size."""
    image = read_image(path, stored_values=_keeps_numbers(layer, path))
    with naming_failures(path), Path(path).open("rb") as file:
        stretch = _RANGE_COMMENT.match(file.read(100))
    if stretch:
        low, high = map(float, stretch.groups())
        image = low + image * ((high - low) / 255)
        image = image if layer.type is CellType.FLOAT else np.rint(image)
    if isinstance(layer, Input):
        layer.show(image)
    else:
        layer.paint(image)


def _keeps_numbers(layer: Layer, path: str) -> bool:
    return layer.type is CellType.FLOAT and Path(path).suffix.lower() == ".pfm"
