"""The stated limits on an architecture, and what it will cost in memory."""

from functools import cache

import psutil

from pymae.errors import PymaeError
from pymae.graph.model import CellType, Graph, LayerSpec, NeuronLayerSpec

MOST_SYNAPSES = 4096
MOST_CELLS = 2**27
MOST_CHAINED_CONSTANTS = 100
MOST_STEPS = 300_000
"""Each statement that runs is a step, and so is each operand and operator."""
MOST_OBJECTS = 5_000
"""Of layers, outputs, filters and connections, each."""

_BYTES_PER_SYNAPSE = 12


def bytes_to_build(graph: Graph, layer: LayerSpec) -> int:
    return layer.size * (4 + _BYTES_PER_SYNAPSE * graph.synapses_per_neuron(layer.name))


def bytes_per_example(graph: Graph, layer: LayerSpec) -> int:
    if not isinstance(layer, NeuronLayerSpec) or layer.name not in graph.teachers:
        return 0
    words = -(-graph.synapses_per_neuron(layer.name) // 32)
    return words and layer.size * (4 * words + (1 if layer.type is CellType.BLACK_AND_WHITE else 4))


def refuse_past_memory(needed: int, what: str) -> None:
    """Stop with a message while there is still room to save, before the system stops the program."""
    if needed > 0.8 * _machine_memory():
        raise PymaeError(
            f"{what} needs {in_units(needed)}, more than the limit of 80% of "
            f"this machine's {in_units(_machine_memory())}"
        )


def in_units(size: float) -> str:
    for unit in ("bytes", "KiB", "MiB", "GiB"):
        if size < 1024 or unit == "GiB":
            break
        size /= 1024
    return f"{size:,.0f} {unit}" if unit == "bytes" else f"{size:,.1f} {unit}"


@cache
def _machine_memory() -> int:
    return psutil.virtual_memory().total
