"""The kinds of neuron, each composed from the engine's parts."""

from pymae.registry.catalogue import define
from pymae.registry.definitions import NeuronKind, Role

_WHOLE_NUMBERS = ("greyscale", "b&w")
_EXACT = "MAE searches this kind's memory approximately and pymae exactly, so accuracy will differ"

KINDS = [
    *(NeuronKind(name, "keyed") for name in ("default", "default_type")),
    *(NeuronKind(name, "keyed", silent_on_zero=True) for name in ("rnd_mem_zrizro", "rnd_mem_zrizzo")),
    NeuronKind("rnd_mem_type", "keyed", starts_full=True),
    NeuronKind("mem_overwrite", "keyed", "replacing"),
    NeuronKind("logiredu", "keyed", "reducing", empty_answer=0),
    NeuronKind("correlate", "keyed", "weighted"),
    NeuronKind("label", "low_byte", sensitivities=_WHOLE_NUMBERS),
    NeuronKind("minchinton", "less_than_next"),
    NeuronKind("minchinton_center_surround", "less_than_first"),
    NeuronKind("minchinton_kcorrelate", "less_than_next", "weighted"),
    *(
        NeuronKind(f"minchinton_fat_fast{variant}", "less_than_next", notice=_EXACT)
        for variant in ("", "_rand", "_overwrite", "_index")
    ),
    NeuronKind("wisard", "less_than_next", "voting", empty_answer=-1, output_types=_WHOLE_NUMBERS),
]

for kind in KINDS:
    define(__name__, Role.NEURON, kind.name, kind)
