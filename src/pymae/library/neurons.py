"""The kinds of neuron, each composed from the engine's parts."""

from pymae.registry.catalogue import define
from pymae.registry.definitions import NeuronKind, Role

KINDS = [
    NeuronKind("default", "keyed"),
    NeuronKind("default_type", "keyed"),
    NeuronKind("rnd_mem_zrizro", "keyed", silent_on_zero=True),
    NeuronKind("rnd_mem_zrizzo", "keyed", silent_on_zero=True),
    NeuronKind("minchinton", "less_than_next"),
    NeuronKind("minchinton_center_surround", "less_than_first"),
]

for kind in KINDS:
    define(__name__, Role.NEURON, kind.name, kind)
