"""A study as the paper shows it: its Tables 3 and 4, and its Figure 10."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from rich import box
from rich.table import Table
from rich.text import Text

from pymae.files import PathLike
from pymae.images import write_figure
from pymae.vergence.fixation import Score
from pymae.vergence.study import Study

# Komati and De Souza's average (signed) error and unstable points of 24, for architectures 1 to 8.
_PAPER = {
    "known": [(19.20, 3), (23.59, 4), (4.48, 3), (11.64, 7), (10.02, 4), (-3.84, 7), (3.73, 0), (0.26, 0)],
    "unknown": [(28.12, 0), (3.77, 3), (43.18, 9), (1.77, 7), (9.11, 8), (8.02, 5), (14.46, 0), (-3.58, 0)],
}
_HEADINGS = (
    "signed",
    "paper's\nsigned",
    "unstable",
    "paper's\nunstable",
    "absolute",
    "median",
    "never\nmove",
    "mean\ndisp.",
)


def tables(studies: Sequence[Study]) -> list[Table]:
    return [_table(studies, 3, "known"), _table(studies, 4, "unknown")]


def empty_table(title: str, headings: Sequence[str]) -> Table:
    """A column for the architectures' names, then one for each figure."""
    table = Table(title=title, title_justify="left", box=box.SIMPLE_HEAD, padding=0, pad_edge=False)
    table.add_column("", overflow="fold")
    for heading in headings:
        table.add_column(heading, justify="right", no_wrap=True, min_width=7)
    return table


def _table(studies: Sequence[Study], number: int, points: str) -> Table:
    table = empty_table(f"Table {number}: errors on {points} points, in pixels", _HEADINGS)
    table.caption, table.caption_justify = "The paper's figures are from its own scene and points.", "left"
    paper = {f"arch{index}": figures for index, figures in enumerate(_PAPER[points], 1)}
    for study in studies:
        score = Score.of(getattr(study, points))
        paper_error, paper_unstable = paper.get(Path(study.architecture).stem, (None, None))
        absolute = (
            score.absolute_error,
            score.median_error,
            score.never_move_error,
            score.mean_disparity_error,
        )
        table.add_row(
            Text(Path(study.architecture).stem),
            in_pixels(score.signed_error),
            in_pixels(paper_error),
            f"{score.unstable}/{score.points}",
            "-" if paper_unstable is None else f"{paper_unstable}/24",
            *map(in_pixels, absolute),
        )
    return table


def in_pixels(error: float | None) -> str:
    return "-" if error is None else f"{error:.2f}"


def plot(studies: Sequence[Study], path: PathLike) -> None:
    """The error at each step: on the first unknown point, as in the paper, and over all of them."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(10, 4), dpi=110, layout="constrained")
    one, every = figure.subplots(1, 2)
    for study in studies:
        errors = [np.array(outcome.fixation.path) - outcome.true_disparity for outcome in study.unknown]
        steps = min(map(len, errors))
        one.plot(errors[0], marker=".")
        every.plot(np.abs([error[:steps] for error in errors]).mean(axis=0))
    one.axhline(0, color="grey", linewidth=0.8)
    one.set(title="Figure 10: the first unknown point", xlabel="iteration", ylabel="disparity error (px)")
    every.set(title="Mean of all unknown points", xlabel="iteration", ylabel="absolute error (px)")
    every.set_ylim(bottom=0)
    every.legend(every.lines, [study.architecture.replace("$", r"\$") for study in studies])
    write_figure(path, figure)
