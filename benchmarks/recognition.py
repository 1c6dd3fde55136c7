"""Accuracy, time and memory of the bundled classifiers, beside their peers: see `--help`.

A folder of data holds the four gzipped IDX files under MNIST's names.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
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
@click.option("--arch", default="images")
@click.option("--tuned-on", is_flag=True, help="Use the sets that the settings were chosen on.")
def general(arch: str, tuned_on: bool) -> None:
    """Five examples a class, beside nearest neighbour on pixels. Each figure is the mean of three draws."""
    import image_sets
    from sklearn.neighbors import KNeighborsClassifier

    from pymae.recognition import VGRAMClassifier

    print(f"{'':<16}{'shape':<14}{'classes':>8}{arch:>9}{'pixels':>9}")
    for make in image_sets.TUNED_ON if tuned_on else image_sets.NOT_TUNED_ON:
        scores = []
        for seed in range(3):
            classes = make(np.random.default_rng(seed))
            images = np.concatenate(classes)
            labels = np.concatenate([np.full(len(members), label) for label, members in enumerate(classes)])
            trains = np.concatenate([np.arange(len(members)) < image_sets.TRAINING for members in classes])
            rivals = (
                (VGRAMClassifier(arch), images),
                (KNeighborsClassifier(1), images.reshape(len(images), -1) / 255),
            )
            scores.append(
                [m.fit(x[trains], labels[trains]).score(x[~trains], labels[~trains]) for m, x in rivals]
            )
        ours, theirs = np.mean(scores, axis=0)
        shape = "x".join(map(str, images.shape[1:]))
        print(f"{make.__name__:<16}{shape:<14}{len(classes):>8}{ours:>9.1%}{theirs:>9.1%}", flush=True)


if __name__ == "__main__":
    main()
