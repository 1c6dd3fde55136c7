"""Runs on disk, as JSON."""

import json
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from pymae.errors import PymaeError
from pymae.evolution.grammar import Grammar, texts_of
from pymae.evolution.runs import Generation, Job, Run, digest
from pymae.evolution.settings import Settings
from pymae.files import PathLike, read_text, replacing

_FORMAT = 1
_KIND = "pymae evolution"
_MAX_CHARACTERS = 500_000_000
_LONGEST_QUOTE = 60


def write_run(path: PathLike, run: Run) -> None:
    contents = {
        "kind": _KIND,
        "format": _FORMAT,
        "about": run.about,
        "settings": asdict(run.settings),
        "grammar": asdict(run.grammar),
        "start": run.start_digest,
        "history": list(map(vars, run.history)),
        "population": list(map(texts_of, run.population)),
        "cache": run.cache,
    }
    with replacing(path) as draft:
        draft.write_text(json.dumps(contents) + "\n", encoding="utf-8")


def read_run(path: PathLike) -> Run:
    text = read_text(path, _MAX_CHARACTERS)
    try:
        contents = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise PymaeError(f"{path}: this is no checkpoint, or a damaged one: {error}") from None
    if not isinstance(contents, dict) or contents.get("kind") != _KIND:
        raise PymaeError(f"{path}: this is no checkpoint of an evolution")
    if contents.get("format") != _FORMAT:
        raise PymaeError(f"{path}: it has format {contents.get('format')!r}, and this pymae reads {_FORMAT}")
    try:
        return _as_run(contents)
    except (PymaeError, LookupError, TypeError, ValueError, AttributeError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise PymaeError(f"{path}: the checkpoint is damaged: {cause}") from None


def _as_run(contents: dict[str, Any]) -> Run:
    grammar = Grammar(**contents["grammar"])
    settings = Settings(**_with_tuple(contents["settings"], "first_depths"))
    history = [Generation(**_with_tuple(row, "champion")) for row in contents["history"]]
    population = list(map(grammar.parse, contents["population"]))
    if not history or len(population) != settings.population:
        raise ValueError("it holds no whole generation")
    cache = {key: float(fitness) for key, fitness in contents["cache"].items()}
    fitnesses = [cache[digest(member)] for member in population]
    run = Run(
        grammar, settings, dict(contents["about"]), contents["start"], population, fitnesses, history, cache
    )
    if cache[digest(run.best)] != run.best_fitness:
        raise ValueError("its history and its cache disagree")
    return run


def _with_tuple(fields: dict[str, Any], name: str) -> dict[str, Any]:
    return fields | {name: tuple(fields[name])}


def resume(job: Job) -> Run:
    """The job's run as it was last saved, or a new one."""
    fresh = Run.of(job)
    if job.checkpoint is None or not Path(job.checkpoint).exists():
        return fresh
    saved = read_run(job.checkpoint)
    if difference := _difference(saved, fresh):
        raise PymaeError(
            f"{job.checkpoint}: this run {difference}. "
            "To resume it, give the same settings; to start afresh, name another output or remove this file"
        )
    return replace(saved, grammar=job.grammar, settings=job.settings)


def _difference(saved: Run, wanted: Run) -> str | None:
    settings = asdict(replace(saved.settings, generations=wanted.settings.generations))
    for old, new in ((saved.about, wanted.about), (settings, asdict(wanted.settings))):
        for name in (*new, *old):
            if old.get(name) != new.get(name):
                before, now = json.dumps(old.get(name)), json.dumps(new.get(name))
                is_short = len(before + now) <= _LONGEST_QUOTE
                return (
                    f"began with {name} {before}, not {now}" if is_short else f"began with a different {name}"
                )
    if json.dumps(asdict(saved.grammar)) != json.dumps(asdict(wanted.grammar)):
        return "began with other functions or terminals"
    if saved.start_digest != wanted.start_digest:
        return "began from other individuals"
    if saved.generation > wanted.settings.generations:
        return f"has reached generation {saved.generation}, so it cannot end at {wanted.settings.generations}"
    return None
