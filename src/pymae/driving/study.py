"""The paper's four experiments, side by side: its Tables 5 and 6."""

import statistics
from collections.abc import Mapping, Sequence
from typing import Any

from rich import box
from rich.table import Table

from pymae.evolution import Run

LETTERS = {"colour": "A", "depth": "B", "flow": "C", "all": "D"}

# The best fitness of all runs, and the mean of the runs' best in the last generation.
_PAPER = {"colour": (312.8, 168.4), "depth": (1978.6, 636.2), "flow": (1129.7, 341.2), "all": (875.0, 345.4)}
# The paper concludes that all inputs together beat each alone, which takes two tests more than it reports.
_PAPER_TESTS = {
    ("colour", "depth"): 0.30,
    ("colour", "flow"): 0.65,
    ("colour", "all"): 0.02,
    ("depth", "all"): None,
    ("flow", "all"): None,
}


def summarise(runs: Sequence[Run]) -> dict[str, Any]:
    last = [run.history[-1].best for run in runs]
    return {
        "best": max(run.best_fitness for run in runs),
        "mean_last_best": statistics.fmean(last),
        "best_of_each_run": [run.best_fitness for run in runs],
        "last_best_of_each_run": last,
    }


def compare(experiments: Mapping[str, Sequence[Run]]) -> dict[str, Any]:
    """Each experiment's summary, and one-sided Mann-Whitney tests of the last generation's best."""
    from scipy.stats import mannwhitneyu

    summaries = {inputs: summarise(runs) for inputs, runs in experiments.items()}
    tests = []
    for worse, better in _PAPER_TESTS:
        samples = (summaries[inputs]["last_best_of_each_run"] for inputs in (worse, better))
        result = mannwhitneyu(*samples, alternative="less")
        tests.append(
            {"worse": worse, "better": better, "u": float(result.statistic), "p": float(result.pvalue)}
        )
    return {"experiments": summaries, "tests": tests}


def tables(comparison: Mapping[str, Any]) -> list[Table]:
    fitness = _table("Table 5: fitness", "best", "paper's", "mean best at the end", "paper's")
    for inputs, summary in comparison["experiments"].items():
        figures = summary["best"], _PAPER[inputs][0], summary["mean_last_best"], _PAPER[inputs][1]
        fitness.add_row(f"{LETTERS[inputs]}: {inputs}", *(f"{figure:.1f}" for figure in figures))
    tests = _table("Table 6: Mann-Whitney tests", "U", "p", "paper's p")
    for test in comparison["tests"]:
        paper = _PAPER_TESTS[test["worse"], test["better"]]
        hypothesis = f"{LETTERS[test['worse']]} < {LETTERS[test['better']]}"
        tests.add_row(hypothesis, f"{test['u']:g}", f"{test['p']:.2g}", f"{paper:.2f}" if paper else "-")
    return [fitness, tests]


def _table(title: str, *headings: str) -> Table:
    table = Table("", title=title, title_justify="left", box=box.SIMPLE_HEAD, pad_edge=False)
    for heading in headings:
        table.add_column(heading, justify="right")
    return table
