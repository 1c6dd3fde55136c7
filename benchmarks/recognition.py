"""Accuracy, time and memory of the bundled classifiers, beside their peers: see `--help`.

A folder of data holds the four gzipped IDX files under MNIST's names.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import click
import numpy as np

from pymae.library.datasets import read_dataset

TRAIN, TEST = "train-images-idx3-ubyte.gz", "t10k-images-idx3-ubyte.gz"
VALIDATION = 10_000
# Grey thresholds and address bits: the most accurate of those tried on the validation split, and the usual.
WISARDS = {"wisard": (range(0, 256, 32), 44), "quick-wisard": ([0], 32)}
data_folder = click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))


@click.group(help=__doc__)
def main() -> None:
    pass


def measure(name: str, *commands: list[object]) -> None:
    """Run Python commands, of which the last prints its figures as JSON, and report them all as one."""
    start, seconds, peak = time.perf_counter(), 0.0, 0
    for command in commands:
        with subprocess.Popen([sys.executable, *map(str, command)], stdout=subprocess.PIPE) as process:
            printed = process.stdout.read()
            _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"{name} failed")
        seconds, peak = seconds + usage.ru_utime + usage.ru_stime, max(peak, usage.ru_maxrss)
    figures = json.loads(printed)
    wall, gibibytes = time.perf_counter() - start, peak / 2**20
    line = f"{name:<16}{figures['accuracy']:>9.2%}{seconds:>7.1f}{wall:>8.1f}{gibibytes:>6.2f}"
    if "majority_accuracy" in figures:
        line += f"{figures['majority_accuracy']:>10.2%}{figures['calibration_error']:>7.3f}"
    print(line, flush=True)


@main.command()
@data_folder
@click.argument("contenders", nargs=-1, required=True)
@click.option(
    "--test", "on_test_set", is_flag=True, help="Score the test set, not the last 10,000 training images."
)
@click.option("--threads", default=2)
def large(folder: Path, contenders: tuple[str, ...], on_test_set: bool, threads: int) -> None:
    """Time whole commands. A contender is an architecture, `small`, `wisard` or `quick-wisard`."""
    print(f"{'':<16}{'accuracy':>9}{'CPU s':>7}{'wall s':>8}{'GiB':>6}{'majority':>10}{'ECE':>7}")
    with tempfile.TemporaryDirectory() as scratch:
        train, test, model = folder / TRAIN, folder / TEST, Path(scratch, "model.pymae")
        if not on_test_set:
            data, train, test = read_dataset(train), Path(scratch, "train.npz"), Path(scratch, "rest.npz")
            for path, part in ((train, np.s_[:-VALIDATION]), (test, np.s_[-VALIDATION:])):
                np.savez(path, images=data.samples[part], labels=data.labels[part])
        for name in contenders:
            if name in WISARDS:
                measure(name, [__file__, "wisard", name, train, test])
                continue
            architecture = ["digits", "--set", "SMALL=1"] if name == "small" else [name]
            fit = ["-m", "pymae", "fit", train, "-o", model, "--threads", threads, "--arch", *architecture]
            measure(name, fit, ["-m", "pymae", "score", model, test, "--json", "--threads", threads])


@main.command(hidden=True)
@click.argument("name")
@click.argument("paths", nargs=2)
def wisard(name: str, paths: tuple[str, str]) -> None:
    import wisardpkg

    train, test = map(read_dataset, paths)
    thresholds, address_bits = WISARDS[name]
    known, queries = (
        np.hstack([images.reshape(len(images), -1) > level for level in thresholds]).view(np.uint8).tolist()
        for images in (train.samples, test.samples)
    )
    network = wisardpkg.Wisard(address_bits)
    network.train(known, list(map(str, train.labels)))
    print(json.dumps({"accuracy": np.mean(np.array(network.classify(queries), int) == test.labels)}))


@main.command()
@data_folder
def growth(folder: Path) -> None:
    """Training time against the number of examples, calibration included."""
    from pymae.recognition import VGRAMClassifier

    data = read_dataset(folder / TRAIN)

    def seconds(count: int) -> float:
        start = time.process_time()
        VGRAMClassifier("digits").fit(data.samples[:count], data.labels[:count]).predict(data.samples[:1])
        return time.process_time() - start

    seconds(100)
    print(f"{'examples':>9}{'CPU s':>8}{'us each':>9}")
    for count in (7_500, 15_000, 30_000, 60_000):
        taken = seconds(count)
        print(f"{count:>9,}{taken:>8.1f}{taken / count * 1e6:>9.0f}")


@main.command()
@click.argument("folders", nargs=-1, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--arch", default="images")
@click.option("--tuned-on", is_flag=True, help="Use the sets that the settings were chosen on.")
def general(folders: tuple[Path, ...], arch: str, tuned_on: bool) -> None:
    """Five examples a class, beside nearest neighbour on pixels. Each figure is the mean of three draws.

    The sets are FOLDERS of images of one size, or else those of image_sets.py.
    """
    import image_sets

    made = image_sets.TUNED_ON if tuned_on else image_sets.NOT_TUNED_ON
    sets = {folder.name: partial(image_sets.from_folder, folder) for folder in folders}
    print(f"{'':<16}{'shape':<12}{'classes':>8}{arch:>9}{'majority':>9}{'pixels':>9}{'ECE':>7}")
    for name, make in (sets or {make.__name__: make for make in made}).items():
        draws = [make(np.random.default_rng(seed)) for seed in range(3)]
        *accuracies, error = np.mean([contest(draw, image_sets.TRAINING, arch) for draw in draws], axis=0)
        shape, figures = "x".join(map(str, draws[0][0][0].shape)), (f"{each:>9.1%}" for each in accuracies)
        print(f"{name:<16}{shape:<12}{len(draws[0]):>8}{''.join(figures)}{error:>7.3f}", flush=True)


def contest(classes: list[list[np.ndarray]], training: int, architecture: str) -> list[float]:
    """The accuracies of pymae, its majority vote and nearest neighbour, and pymae's calibration error."""
    from sklearn.neighbors import KNeighborsClassifier

    from pymae.recognition.classifier import Classifier
    from pymae.recognition.examples import Examples
    from pymae.recognition.prediction import Score

    def examples(part: slice) -> Examples:
        labels = [str(label) for label, members in enumerate(classes) for _ in members[part]]
        return Examples(np.concatenate([members[part] for members in classes]), labels, labels)

    def pixels(chosen: Examples) -> tuple[np.ndarray, list[str]]:
        return chosen.samples.reshape(len(chosen), -1) / np.float32(255), chosen.labels

    known, queries = examples(np.s_[:training]), examples(np.s_[training:])
    classifier = Classifier.create(known, architecture)
    classifier.learn(known)
    score = Score.of(classifier.predict(queries), queries.labels)
    nearest = KNeighborsClassifier(1).fit(*pixels(known)).score(*pixels(queries))
    return [score.accuracy, score.majority_accuracy, nearest, score.calibration_error]


if __name__ == "__main__":
    main()
