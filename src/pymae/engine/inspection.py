"""Why one neuron answers as it does."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from pymae.errors import PymaeError
from pymae.kernels.patterns import bits_of, words_of

if TYPE_CHECKING:
    from pymae.engine.network import Network


@dataclass(frozen=True, eq=False)
class Neuron:
    """Places have y counted from the top. `rows` is (row, synapse), with a value and an example for each."""

    layer: str
    x: int
    y: int
    synapses: list[tuple[str, int, int] | None]
    reading: np.ndarray | None
    """The bit that each synapse reads now. None for neurons that read whole bytes."""
    rows: np.ndarray
    values: np.ndarray
    examples: np.ndarray
    winner: int | None
    """The row that answers. None if no single row does."""
    distance: int


def inspect_neuron(network: "Network", layer: str, x: int, y: int) -> Neuron:
    """Ask one neuron about the present cells. Nothing in the network changes."""
    found = network.populations_of([layer])
    if not found:
        raise PymaeError(f"'{layer}' has no synapses, so it has no neurons to inspect")
    population, spec = found[0], found[0].spec
    if not (0 <= x < spec.width and 0 <= y < spec.height):
        raise PymaeError(f"({x}, {y}) is outside '{layer}', which is {spec.width}x{spec.height}")
    index, patterns = y * spec.width + x, population.patterns(network.levels_of)
    rows, values, examples = population.memory.table(index)
    reading = None
    if spec.kind.bits != "low_byte":
        reading = bits_of(words_of(patterns, spec.size)[0, index : index + 1], rows.shape[1])[0]
    match = population.memory.search(patterns)
    winner, distance = int(match.rows[0, index]), int(match.distances[0, index])
    synapses = population.wiring.synapses_of(index)
    return Neuron(
        spec.name, x, y, synapses, reading, rows, values, examples, winner if winner >= 0 else None, distance
    )
