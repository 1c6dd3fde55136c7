"""Showing where answers came from, and where they went wrong."""

import math
import warnings
from collections.abc import Iterator
from functools import cache, lru_cache, partial
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont
from PIL import Image, ImageDraw, ImageFont

from pymae.errors import Notice, PymaeError
from pymae.files import PathLike, make_folder, replacing
from pymae.images import read_image, write_figure, write_image
from pymae.recognition.classifier import Classifier, Learnt
from pymae.recognition.examples import Examples
from pymae.recognition.prediction import Prediction, Score
from pymae.recognition.samples import images_for
from pymae.tables import as_csv

_SHOWN = 5
_MOST_NAMED_CLASSES, _MOST_COUNTED_CLASSES = 60, 20
_LONGEST_TITLE = 20
_TILE, _GAP, _LINE = 160, 12, 16  # pixels
_TILES_KEPT = 1024

Evidence = list[tuple[int, float]]
Panel = tuple[Image.Image | None, list[str]]


def explain(classifier: Classifier, examples: Examples, prediction: Prediction, folder: Path) -> None:
    """Write `recalled.csv`, and for each image a picture of it beside the examples that it recalled."""
    learnt, answers = classifier.learnt, prediction.labels
    evidence = [
        sorted(prediction.evidence(sample), key=lambda pair: learnt.labels[pair[0]] != answer)[:_SHOWN]
        for sample, answer in enumerate(answers)
    ]
    make_folder(folder)
    with replacing(folder / "recalled.csv") as draft:
        draft.write_bytes(as_csv(_listed(learnt, examples, answers, evidence)))
    if classifier.is_for_tables:
        return
    recalled_tile = lru_cache(_TILES_KEPT)(partial(_recalled_tile, learnt))
    for sample, (name, confidence) in enumerate(zip(examples.names, prediction.confidences, strict=True)):
        query = examples.samples[sample]
        if not isinstance(query, Path):
            query = images_for(classifier.input, examples, slice(sample, sample + 1))[0]
        panels: list[Panel] = [(_tile(query), [Path(name).name, answers[sample], f"{confidence:.0%} sure"])]
        for place, share in evidence[sample]:
            title = [Path(learnt.names[place]).name, learnt.labels[place], f"{share:.0%} of the recall"]
            panels.append((recalled_tile(place), title))
        number = str(sample + 1).zfill(len(str(len(examples))))
        write_image(folder / f"{number}-{Path(name).stem[:50]}.png", _side_by_side(panels))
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
    write_figure(path, figure)


def _listed(
    learnt: Learnt, examples: Examples, answers: np.ndarray, evidence: list[Evidence]
) -> Iterator[list[str]]:
    yield ["item", "label", "example", "example_label", "share"]
    for item, answer, recalled in zip(examples.names, answers, evidence, strict=True):
        for place, share in recalled:
            yield [item, answer, learnt.names[place], learnt.labels[place], f"{share:.3f}"]


def _recalled_tile(learnt: Learnt, place: int) -> Image.Image | None:
    """The kept image, or else the file that it was learnt from."""
    try:
        return _tile(learnt.samples[place] if learnt.samples.size else Path(learnt.names[place]))
    except PymaeError:
        message = "some recalled examples are named but not drawn, since no image file has their name"
        warnings.warn(f"{message}; fit with --keep-images to draw them all", Notice, stacklevel=1)
        return None


def _tile(image: np.ndarray | Path) -> Image.Image:
    picture = Image.fromarray(read_image(image, enough=_TILE) if isinstance(image, Path) else image)
    method = Image.Resampling.NEAREST if max(picture.size) < _TILE else Image.Resampling.BOX
    scale = _TILE / max(picture.size)
    return picture.resize((math.ceil(picture.width * scale), math.ceil(picture.height * scale)), method)


def _side_by_side(panels: list[Panel]) -> np.ndarray:
    """Drawn with Pillow, since a matplotlib figure for each of many items would take ten times as long."""
    top = _GAP + 3 * _LINE
    sheet = Image.new("RGB", (_GAP + (_TILE + _GAP) * (_SHOWN + 1), top + _TILE + _GAP), "white")
    for column, (tile, title) in enumerate(panels):
        left = _GAP + (_TILE + _GAP) * column
        for row, line in enumerate(title):
            ink = _lettering(_shortened(line), "normal" if column else "bold")
            sheet.paste("black", (left, _GAP // 2 + _LINE * row), ink)
        if tile:
            sheet.paste(tile, (left + (_TILE - tile.width) // 2, top))
    return np.asarray(sheet)


@lru_cache(_TILES_KEPT)
def _lettering(text: str, weight: str) -> Image.Image:
    ink = Image.new("L", (_TILE, _LINE))
    ImageDraw.Draw(ink).text((_TILE / 2, 0), text, 255, _font(weight), anchor="ma")
    return ink


@cache
def _font(weight: str) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(findfont(FontProperties(family="DejaVu Sans", weight=weight)), 12)


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_TITLE else "…" + text[1 - _LONGEST_TITLE :]
