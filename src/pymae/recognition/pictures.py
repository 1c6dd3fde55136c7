"""Showing where answers came from, and where they went wrong."""

import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from pymae.errors import Notice, PymaeError
from pymae.files import PathLike, naming_failures, replacing
from pymae.images import read_image
from pymae.recognition.classifier import Classifier, Learnt
from pymae.recognition.examples import Examples
from pymae.recognition.prediction import Prediction, Score
from pymae.recognition.samples import images_for
from pymae.tables import as_csv

_SHOWN = 5
_MOST_NAMED_CLASSES, _MOST_COUNTED_CLASSES = 60, 20
_LONGEST_TITLE = 22

Evidence = list[tuple[int, float]]


def explain(classifier: Classifier, examples: Examples, prediction: Prediction, folder: Path) -> None:
    """Write `recalled.csv`, and for each image a picture of it beside the examples that it recalled."""
    learnt, answers, confidences = classifier.learnt, prediction.labels, prediction.confidences
    evidence = [
        sorted(prediction.evidence(sample), key=lambda pair: learnt.labels[pair[0]] != answer)[:_SHOWN]
        for sample, answer in enumerate(answers)
    ]
    with naming_failures(folder, "write in"):
        folder.mkdir(parents=True, exist_ok=True)
    with replacing(folder / "recalled.csv") as draft:
        draft.write_bytes(as_csv(_listed(learnt, examples, answers, evidence)))
    for sample in () if classifier.is_for_tables else range(len(examples)):
        query = images_for(classifier.input, examples, slice(sample, sample + 1))[0]
        panels = [
            (query, [Path(examples.names[sample]).name, answers[sample], f"{confidences[sample]:.0%} sure"])
        ]
        for place, share in evidence[sample]:
            title = [Path(learnt.names[place]).name, learnt.labels[place], f"{share:.0%} of the recall"]
            panels.append((_image_of(learnt, place), title))
        number = str(sample + 1).zfill(len(str(len(examples))))
        _save(_side_by_side(panels), folder / f"{number}-{Path(examples.names[sample]).stem[:50]}.png")
        classifier.console.progress("Drawing", sample + 1, len(examples))


def draw_confusion(score: Score, path: PathLike) -> None:
    counts, size = np.array(score.confusion), len(score.labels)
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    figure = Figure((min(3.5 + size / 3, 14),) * 2, layout="constrained")
    axes = figure.subplots()
    axes.imshow(np.sqrt(shares), cmap="Blues", vmin=0, vmax=1)  # the root lets rare mistakes show
    axes.set(
        xlabel="answer", ylabel="true label", title=f"{score.accuracy:.2%} of {score.examples:,} correct"
    )
    if size <= _MOST_NAMED_CLASSES:
        labels = list(map(_shortened, score.labels))
        axes.set_xticks(range(size), labels, parse_math=False, rotation=90 * (max(map(len, labels)) > 2))
        axes.set_yticks(range(size), labels, parse_math=False)
    for row, column in np.argwhere(counts) if size <= _MOST_COUNTED_CLASSES else ():
        colour = "white" if shares[row, column] > 0.4 else "black"
        axes.text(column, row, str(counts[row, column]), color=colour, size=8, ha="center", va="center")
    _save(figure, Path(path))


def _listed(
    learnt: Learnt, examples: Examples, answers: np.ndarray, evidence: list[Evidence]
) -> Iterator[list[str]]:
    yield ["item", "label", "example", "example_label", "share"]
    for item, answer, recalled in zip(examples.names, answers, evidence, strict=True):
        for place, share in recalled:
            yield [item, answer, learnt.names[place], learnt.labels[place], f"{share:.3f}"]


def _image_of(learnt: Learnt, place: int) -> np.ndarray | None:
    """The kept image, or else the file that it was learnt from."""
    if learnt.samples.size:
        return learnt.samples[place]
    try:
        return read_image(learnt.names[place])
    except PymaeError:
        message = "some recalled examples are named but not drawn, since no image file has their name"
        warnings.warn(f"{message}; fit with --keep-images to draw them all", Notice, stacklevel=1)
        return None


def _side_by_side(panels: list[tuple[np.ndarray | None, list[str]]]) -> Figure:
    figure = Figure((1.7 * (_SHOWN + 1), 2.3))
    grid = figure.add_gridspec(1, _SHOWN + 1, left=0.01, right=0.99, bottom=0.03, top=0.74, wspace=0.1)
    for column, (image, title) in enumerate(panels):
        axes = figure.add_subplot(grid[column], anchor="N")
        axes.set_axis_off()
        axes.set_title(
            "\n".join(map(_shortened, title)), size=9, weight=400 if column else 700, parse_math=False
        )
        if image is not None:
            axes.imshow(image, cmap="gray")
    return figure


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_TITLE else "…" + text[1 - _LONGEST_TITLE :]


def _save(figure: Figure, path: Path) -> None:
    if path.suffix[1:].lower() not in ("png", "jpg", "svg", "pdf"):
        raise PymaeError(f"{path}: name a picture that ends in .png, .jpg, .svg or .pdf")
    with replacing(path) as draft, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(draft)
