"""Typed genetic programming, and the search for architectures that is built on it."""

from pymae.evolution.checkpoints import read_run
from pymae.evolution.grammar import Constant, Grammar, Individual
from pymae.evolution.runs import Generation, Job, Run
from pymae.evolution.scheduling import evolve, evolve_all
from pymae.evolution.settings import Settings
from pymae.evolution.workers import Workers

__all__ = [
    "Constant",
    "Generation",
    "Grammar",
    "Individual",
    "Job",
    "Run",
    "Settings",
    "Workers",
    "evolve",
    "evolve_all",
    "read_run",
]
