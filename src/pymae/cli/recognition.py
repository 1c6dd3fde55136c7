"""`pymae fit`, `forget`, `predict` and `score`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from pymae.cli.options import (
    Setup,
    computes,
    figure_file,
    refuse_overwriting,
    takes_architecture,
    writable_file,
)
from pymae.errors import PymaeError

if TYPE_CHECKING:
    from pymae.recognition.classifier import Classifier

_MOST_LISTED = 10

_labels = click.option(
    "--labels", metavar="FILE", help="An IDX file of labels.  [default: the one beside DATA]"
)
_label_column = click.option(
    "--label-column", metavar="NAME", help="A table's labels.  [default: label, class, target, or the last]"
)
_ignore = click.option("--ignore", multiple=True, metavar="NAME", help="Leave out a table's column.")


@click.command()
@click.argument("data")
@click.option("-o", "--output", metavar="MODEL", callback=writable_file, help="Where to save the model.")
@click.option(
    "--arch", metavar="ARCH", help="digits, fashion, faces or your own.  [default: images, or table]"
)
@click.option("--update", metavar="MODEL", help="Add to this model, and save it in place unless -o is given.")
@click.option("--keep-images", is_flag=True, help="Keep the training images in the model, for --explain.")
@_labels
@_label_column
@_ignore
@computes
@takes_architecture
def fit(
    data: str,
    output: str | None,
    arch: str | None,
    update: str | None,
    keep_images: bool,
    labels: str | None,
    label_column: str | None,
    ignore: tuple[str, ...],
    setup: Setup,
) -> None:
    """Train a classifier.

    DATA is a folder with a subfolder of images for each class, an IDX or npz file, or a CSV table.
    """
    if not (output := output or update):
        raise click.UsageError("name the model to write with -o, or one to add to with --update")
    if update and (arch or keep_images):
        raise click.UsageError("a model keeps the --arch and --keep-images that it was first fitted with")
    refuse_overwriting(output, data, labels, arch)

    from pymae.cli.terminal import terminal
    from pymae.images import IMAGE_SUFFIXES
    from pymae.recognition.classifier import Classifier
    from pymae.recognition.examples import Layout, read_examples

    if Path(output).suffix.lower() in IMAGE_SUFFIXES:
        raise PymaeError(f"{output}: this is an image's name; call the model something like model.pymae")
    if update:
        classifier = _open(update, setup)
        examples = classifier.read(data, labels, label_column, ignore)
    else:
        examples = read_examples(data, labels, Layout(label_column, ignore))
        classifier = Classifier.create(
            examples,
            arch,
            seed=setup.seed or 0,
            constants=setup.constants,
            plugins=setup.plugins,
            keep_images=keep_images,
        )
    with terminal() as classifier.console:
        classifier.learn(examples)
    _save(classifier, output)


@click.command()
@click.argument("model")
@click.option("--label", "labels", multiple=True, metavar="L", help="A class to take out.")
@click.option("--example", "names", multiple=True, metavar="NAME", help="An example, as --explain names it.")
@click.option("-o", "--output", metavar="MODEL", callback=writable_file, help="Save here, not in place.")
@computes
@takes_architecture
def forget(
    model: str, labels: tuple[str, ...], names: tuple[str, ...], output: str | None, setup: Setup
) -> None:
    """Take classes or examples out of a classifier, as if it had never seen them."""
    if not labels and not names:
        raise click.UsageError("say what to forget, with --label or --example")

    from pymae.recognition.examples import clean_name

    classifier = _open(model, setup)
    classifier.forget(map(clean_name, labels), map(clean_name, names))
    _save(classifier, output or model)


@click.command()
@click.argument("model")
@click.argument("data")
@click.option(
    "--explain",
    "folder",
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="List and draw the training examples that each answer came from.",
)
@_ignore
@computes
@takes_architecture
def predict(model: str, data: str, folder: Path | None, ignore: tuple[str, ...], setup: Setup) -> None:
    """Print a classifier's label and confidence for each item, as CSV.

    DATA is an image, or anything that `fit` reads, with or without labels.
    """
    from pymae.cli.terminal import terminal
    from pymae.tables import as_csv

    classifier = _open(model, setup)
    examples = classifier.read(data, ignored=ignore, needs_labels=False)
    with terminal(prints_results=True) as classifier.console:
        prediction = classifier.predict(examples)
        if folder:
            from pymae.recognition.pictures import explain

            explain(classifier, examples, prediction, folder)
    confidences = (f"{confidence:.4f}" for confidence in prediction.confidences)
    rows = zip(examples.names, prediction.labels, confidences, strict=True)
    click.echo(as_csv([("item", "label", "confidence"), *rows]), nl=False)


@click.command()
@click.argument("model")
@click.argument("data")
@click.option("--json", "as_json", is_flag=True, help="Print the figures and the confusion matrix as JSON.")
@click.option("--confusion", metavar="FILE.png", callback=figure_file, help="Draw the confusion matrix.")
@_labels
@_label_column
@_ignore
@computes
@takes_architecture
def score(
    model: str,
    data: str,
    as_json: bool,
    confusion: str | None,
    labels: str | None,
    label_column: str | None,
    ignore: tuple[str, ...],
    setup: Setup,
) -> None:
    """Measure a classifier on labelled data."""
    from pymae.cli.terminal import terminal
    from pymae.recognition.prediction import Score

    refuse_overwriting(confusion, model, data, labels)
    classifier = _open(model, setup)
    examples = classifier.read(data, labels, label_column, ignore)
    truth = examples.required_labels()
    with terminal(prints_results=True) as classifier.console:
        result = Score.of(classifier.predict(examples), truth)
    click.echo(json.dumps(asdict(result)) if as_json else result)
    if confusion:
        from pymae.recognition.pictures import draw_confusion

        draw_confusion(result, confusion)


COMMANDS = [fit, forget, predict, score]


def _open(model: str, setup: Setup) -> "Classifier":
    from pymae.recognition.classifier import Classifier

    return Classifier.open(model, seed=setup.seed, constants=setup.constants, plugins=setup.plugins)


def _save(classifier: "Classifier", path: str) -> None:
    classifier.save(path)
    count, classes = len(classifier.learnt.names), list(classifier.classes)
    listed = ", ".join(classes[:_MOST_LISTED]) + ", …" * (len(classes) > _MOST_LISTED)
    examples, kinds = "example" + "s" * (count > 1), "class" + "es" * (len(classes) > 1)
    summary = f"{path}: {count:,} {examples} of {len(classes):,} {kinds}: {listed}"
    click.echo(summary.encode(errors="replace"))  # labels may not fit the locale's encoding
