"""Generation 0 of a search: the origin's relatives, and some strangers.

A random tree is nearly always useless, so most founders reuse the origin's own parts with other numbers.
"""

import random
from collections.abc import Iterator

from deap.gp import PrimitiveTree

from pymae.evolution.breeding import Breeder
from pymae.evolution.grammar import Constant, Individual
from pymae.evolution.search.origin import Origin, pathway
from pymae.evolution.search.space import GRAMMAR
from pymae.evolution.settings import CONSTANT_RULES, Settings

_STRANGERS = 0.25  # Their share of the candidates.
_RETINA_STEP = 0.25
_RETINA_GENES = ("RetinaSide", "Sigma", "Radius", "Aspect")


def candidates(origin: Origin, settings: Settings) -> Iterator[Individual]:
    breeder, stream = Breeder(GRAMMAR, settings, -1), settings.stream(-2)
    while True:
        if stream.random() < _STRANGERS:
            yield breeder.stranger()
            continue
        trees = GRAMMAR.parse([str(origin.individual[0]), _some_of(origin, stream), _some_of(origin, stream)])
        control, *pathways = (_shaken(tree, settings.constant_step, stream) for tree in trees)
        # The coarser retina goes first, so that blending mixes like with like.
        yield control, *sorted(pathways, key=_coarseness, reverse=True)


def _coarseness(tree: PrimitiveTree) -> float:
    return sum(node.value for node in tree if node.ret in ("Sigma", "Radius"))


def _some_of(origin: Origin, stream: random.Random) -> str:
    retina, wires = stream.choice(list(origin.pathways.items()))
    return pathway(retina, stream.sample(wires, stream.randint(1, len(wires))))


def _shaken(tree: PrimitiveTree, step: float, stream: random.Random) -> PrimitiveTree:
    """Control layers take any size, retinas change much, and the rest a little."""

    def gene(old: Constant) -> float:
        if old.ret == "ControlSide":
            return stream.random()
        noise = stream.gauss(0, _RETINA_STEP if old.ret in _RETINA_GENES else step)
        return CONSTANT_RULES["walk"](old.value, noise)

    return PrimitiveTree(Constant(gene(n), n.ret) if isinstance(n, Constant) else n for n in tree)
