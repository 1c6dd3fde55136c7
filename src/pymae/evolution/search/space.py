"""The architectures that a search can reach, as trees.

An individual is its control layers and two pathways. A pathway is a pair of retinas, and the connections
that lead from them, through the paper's filters, to every control layer.
"""

import math
from dataclasses import dataclass

from pymae.evolution.grammar import Grammar


@dataclass(frozen=True)
class Scale:
    """Maps genes from 0 to 1 onto `low` to `high`: by ratios if those are positive, else by differences."""

    low: float
    high: float
    decimals: int = 0

    def value(self, gene: float) -> float:
        low, high = self.low, self.high
        exact = low * (high / low) ** gene if low > 0 else low + (high - low) * gene
        return round(exact, self.decimals or None)

    def gene(self, value: float) -> float:
        low, high = self.low, self.high
        return math.log(value / low, high / low) if low > 0 else (value - low) / (high - low)


SCALES = {
    "ControlSide": Scale(4, 64),
    "FullMove": Scale(2, 32, 1),
    "RetinaSide": Scale(12, 96),
    "Sigma": Scale(1, 16, 1),
    "Radius": Scale(24, 512),
    "Aspect": Scale(0.1, 1.5, 2),
    "Shift": Scale(-5, 5),
    "Synapses": Scale(4, 128),
    "Share": Scale(0.15, 1, 2),
    "Spread": Scale(1, 32, 1),
}

# Each one's kind and sensitivity in NADL.
NEURONS = {
    "default": ("default", None),
    "binary": ("default", "b&w"),
    "zrizro": ("rnd_mem_zrizro", None),
    "minchinton": ("minchinton", None),
}

GRAMMAR = Grammar(
    roots=("Control", "Pathway", "Pathway"),
    functions={
        "control": (("Neurons", "ControlSide", "ControlSide", "FullMove"), "Control"),
        "pathway": (("Retina", "Wires"), "Pathway"),
        "coarse_retina": (("RetinaSide", "RetinaSide", "Sigma", "Radius", "Aspect"), "Retina"),
        "gauss_filter": (("RetinaSide", "RetinaSide"), "Retina"),
        "both": (("Wires", "Wires"), "Wires"),
        "both_ways": (("Wires",), "Wires"),  # And again with each shift reversed.
        "connect": (("Layer", "Synapses", "Placement"), "Wires"),
        "central": (("Share", "Share"), "Placement"),
        "gaussian": (("Spread",), "Placement"),
        "te": (("Layer", "Layer", "Shift"), "Layer"),
        "minus": (("Layer", "Layer"), "Layer"),
        "tuned": (("Shift",), "Layer"),  # te(right, left, shift)
    },
    terminals={
        **dict.fromkeys(NEURONS, "Neurons"),
        **dict.fromkeys(("right", "left", "right_minus_left", "left_minus_right"), "Layer"),
        "anywhere": "Placement",
        "nothing": "Pathway",  # For an origin that has only one.
    },
    constants=tuple(SCALES),
)
