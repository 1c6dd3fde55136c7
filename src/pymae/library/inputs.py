"""Feeding inputs from image files and data sets, and painting a sample's label."""

import itertools
from pathlib import Path

import numpy as np

from pymae.engine.context import Context, Status
from pymae.engine.layers import Input, Layer
from pymae.errors import PymaeError
from pymae.graph.order import reads_whole_image
from pymae.images import read_image
from pymae.library.common import NUMBERS
from pymae.library.datasets import Dataset, read_dataset
from pymae.library.geometry import resized
from pymae.registry import decorators as register


@register.generator
def image_input(path: str, context: Context) -> None:
    """The input is a window onto this image, and `move` slides it."""
    if _is_starting(context):
        load_image(context.input, path, context)


@register.generator
def dataset_input(path: str, labels: str = "", *, context: Context) -> None:
    """Shows the first sample. A `move` past the right or left edge shows the next or the one before."""
    page = context.input
    if _is_starting(context):
        open_dataset(page, path, labels, context=context)
    elif context.status is Status.MOVE and not 0 <= page.upward_gaze[0] < page.spec.width:
        index = _feed(page, context).state["index"] + (-1 if page.upward_gaze[0] < 0 else 1)
        load_sample(page, index % sample_count(page, context), context)


@register.controller
@register.handler
def no_action(*ignored: object) -> None:
    """Stands where an MAE application had an empty function, or one that only served the mouse."""


@register.function
def load_image(page: Input, path: str, context: Context) -> None:
    page.show(read_image(_located(path, context)))


@register.function
def open_dataset(page: Input, path: str, labels: str = "", *, context: Context) -> int:
    """Make this the input's data set, and show its first sample. Returns the number of samples."""
    if not path:
        raise PymaeError("the data set's path is empty")
    files = [_located(name, context) for name in (path, labels) if name]
    dataset, feed = read_dataset(*files), _feed(page, context)
    feed.state["files"] = [str(file.absolute()) for file in files]
    feed.cache["dataset"] = dataset
    if dataset.labels is not None:
        _number_classes(np.unique(dataset.labels), context.network.state.setdefault("classes", {}))
    load_sample(page, 0, context)
    return len(dataset)


@register.function
def sample_count(page: Input, context: Context) -> int:
    return len(_dataset(page, context))


@register.function
def load_sample(page: Input, index: int, context: Context) -> None:
    """Show sample `index`, counted from 0, and remember its label."""
    network, dataset = context.network, _dataset(page, context)
    if not 0 <= index < len(dataset):
        raise PymaeError(f"there is no sample {index}; they run from 0 to {len(dataset) - 1}")
    image = dataset.image(index)
    if image.shape[:2] != page.shape and not reads_whole_image(network.graph, page.name):
        image = resized(image if image.dtype == np.uint8 else image.astype(np.float32), page.shape)
    network[page.name] = image
    _feed(page, context).state["index"] = index
    labels = dataset.labels
    network.state["label"] = None if labels is None else network.state["classes"][str(labels[index])]


@register.function
def sample_label(context: Context) -> int:
    """The class number of the sample that was loaded last."""
    label = context.network.state.get("label")
    if label is None:
        raise PymaeError("there is no label: no sample is loaded, or its data set has no labels")
    return int(label)


@register.function
def class_name(label: int, context: Context) -> str:
    classes = context.network.state.get("classes", {})
    return next((name for name, number in classes.items() if number == label), str(label))


@register.function
def paint_label(layer: Layer, context: Context) -> None:
    if layer.type not in NUMBERS:
        raise PymaeError(f"a label needs a greyscale layer, but '{layer.name}' is {layer.type}")
    layer.cells[...] = sample_label(context)


@register.draw(only_beside=("dataset_input",))
def draw_label(_output: str, _input: str, context: Context) -> None:
    paint_label(context.target, context)


def _is_starting(context: Context) -> bool:
    """True once. A saved network has its images already, and may be far from the files."""
    is_first_call = not context.cache
    context.cache["started"] = True
    return is_first_call and not context.network.was_saved


def _located(path: str, context: Context) -> Path:
    """A path counts from the file that spells it, or from the working folder if it came from outside."""
    graph = context.network.graph
    if path in graph.overrides.values():
        return Path(path)
    is_constant_in_script = context.layer is None and path in graph.constants.values()
    source = graph.source if is_constant_in_script or context.caller is None else context.caller
    return Path(source.name).parent / path


def _feed(page: Input, context: Context) -> Context:
    """Where an input's data set is kept, for its generator and for script functions alike."""
    return context.network.context(f"dataset {page.name}")


def _dataset(page: Input, context: Context) -> Dataset:
    feed = _feed(page, context)
    if "files" not in feed.state:
        raise PymaeError(f"'{page.name}' has no data set; call open_dataset, or produce it by dataset_input")
    if "dataset" not in feed.cache:
        feed.cache["dataset"] = read_dataset(*feed.state["files"])
    dataset: Dataset = feed.cache["dataset"]
    return dataset


def _number_classes(labels: np.ndarray, classes: dict[str, int]) -> None:
    """A class keeps its number from one data set to the next. If it is a free number, it keeps that."""
    taken = set(classes.values())
    names = [name for name in map(str, labels) if name not in classes]
    for name in names:
        if name.isdecimal() and len(name) < 8 and int(name) not in taken:
            classes[name] = int(name)
            taken.add(int(name))
    free = (number for number in itertools.count() if number not in taken)
    classes.update(zip([name for name in names if name not in classes], free, strict=False))
