"""The paper's Figures 5, 6 and 7."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pymae.driving.study import LETTERS
from pymae.driving.tracks import Track
from pymae.evolution import Run
from pymae.files import PathLike
from pymae.images import write_figure

Experiments = Mapping[str, Sequence[Run]]

_COLOURS = {"colour": "tab:red", "depth": "tab:blue", "flow": "tab:green", "all": "black"}


def draw_path(axes: Axes, track: Track, points: Sequence[tuple[float, float]]) -> None:
    """The track from above, an arrow at its start, and a path that ends in a cross."""
    axes.fill(*track.outline().T, color="0.8", linewidth=0)
    axes.plot(*np.transpose(points), color="tab:green", linewidth=1)
    axes.plot(*points[-1], "x", color="darkgreen", markersize=9, markeredgewidth=2)
    reach = np.ptp(track.centre, axis=0).max() / 10
    axes.annotate("", (reach, 0), (0, 0), arrowprops={"arrowstyle": "-|>", "color": "tab:red", "shrinkA": 0})
    axes.set(aspect="equal", xlabel="metres")


def plot_path(track: Track, points: Sequence[tuple[float, float]], path: PathLike) -> None:
    figure = Figure(figsize=(6, 4), layout="constrained")
    axes = figure.subplots()
    draw_path(axes, track, points)
    axes.set_title("The path of the best driver")
    write_figure(path, figure)


def plot_runs(experiments: Experiments, path: PathLike) -> None:
    figure = Figure(figsize=(2 + 2.5 * len(experiments), 3.4), layout="constrained")
    panels = figure.subplots(1, len(experiments), sharey=True, squeeze=False)[0]
    for axes, (inputs, runs) in zip(panels, experiments.items(), strict=True):
        axes.plot(_best(runs).T, color=_COLOURS[inputs], linewidth=0.9, alpha=0.6)
        axes.set(title=f"{LETTERS[inputs]}: {inputs}", xlabel="generation")
        axes.xaxis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]
    panels[0].set_ylabel("best fitness of each run")
    write_figure(path, figure)


def plot_means(experiments: Experiments, path: PathLike) -> None:
    figure = Figure(figsize=(6, 4), layout="constrained")
    axes = figure.subplots()
    for inputs, runs in experiments.items():
        axes.plot(_best(runs).mean(axis=0), color=_COLOURS[inputs], label=f"{LETTERS[inputs]}: {inputs}")
    axes.set(xlabel="generation", ylabel="best fitness, mean of the runs")
    axes.legend()
    write_figure(path, figure)


def _best(runs: Sequence[Run]) -> np.ndarray:
    return np.array([[generation.best for generation in run.history] for run in runs])
