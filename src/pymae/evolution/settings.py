"""The numbers that steer a run."""

import math
import random
from collections.abc import Callable
from dataclasses import dataclass

from pymae.errors import PymaeError


def _reflected(value: float) -> float:
    return 1 - abs(1 - value % 2)


# What a constant becomes, given a normal deviate times the step.
CONSTANT_RULES: dict[str, Callable[[float, float], float]] = {
    "intended": lambda value, noise: value * math.exp(noise),
    "as-run": lambda value, noise: value * noise,
    "walk": lambda value, noise: _reflected(value + noise),
}


@dataclass(frozen=True)
class Settings:
    """The defaults are those of Hansen and Ebner (2016). A lone leaf has depth 1."""

    population: int = 200
    generations: int = 99  # Bred after generation 0.
    tournament: int = 7
    elites: int = 0
    first_depths: tuple[int, int] = (2, 6)
    max_depth: int = 17
    max_nodes: int = 500  # In each tree.
    crossover: float = 0.2
    mutation: float = 0.4
    constant_mutation: float = 0.3
    reproduction: float = 0.1
    blending: float = 0.0
    inner_node: float = 0.9  # How often an operator picks an inner node rather than a leaf.
    constant_rule: str = "intended"
    constant_step: float = 0.01
    seed: int = 0

    def __post_init__(self) -> None:
        shallowest, deepest = self.first_depths
        rules = {
            "a population and a tournament need at least one member": min(self.population, self.tournament)
            > 0,
            "the number of generations cannot be negative": self.generations >= 0,
            "the elites must be fewer than the population": 0 <= self.elites < self.population,
            "the first depths must lie from 1 to the greatest": 1 <= shallowest <= deepest <= self.max_depth,
            "the operators' chances must add up to 1": min(self.chances) >= 0
            and math.isclose(sum(self.chances), 1),
            f"the constants' rule is one of {', '.join(CONSTANT_RULES)}": self.constant_rule
            in CONSTANT_RULES,
        }
        for rule, holds in rules.items():
            if not holds:
                raise PymaeError(rule)

    @property
    def chances(self) -> tuple[float, ...]:
        return self.crossover, self.mutation, self.constant_mutation, self.reproduction, self.blending

    def stream(self, generation: int) -> random.Random:
        """Each generation draws from a stream of its own, so a checkpoint needs no random state."""
        return random.Random(f"{self.seed}/{generation}")
