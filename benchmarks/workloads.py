"""Five networks in the shapes of MAE's own applications, and random ones, each with real images."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from skimage import data

import pymae
from pymae.library.datasets import read_dataset
from pymae.vergence import load_scene

Samples = dict[str, np.ndarray]
MINCHINTON = "of minchinton neurons greyscale sensitive with greyscale outputs"
_LARGEST_DRAWN = 2**28  # Bytes of patterns.


@dataclass(frozen=True)
class Workload:
    nadl: str
    learners: tuple[str, ...]
    taught: Samples
    labels: np.ndarray
    queries: Samples

    def load(self, folder: Path) -> pymae.Network:
        (folder / "workload.nadl").write_text(self.nadl)
        return pymae.load(folder / "workload.nadl")

    def lessons(self, count: int | None = None) -> Samples:
        """The first examples with their answers, as `train_batch` takes them."""
        return part(self.taught | dict.fromkeys(self.learners, self.labels), np.s_[:count])


def part(samples: Samples, which: int | slice) -> Samples:
    return {name: batch[which] for name, batch in samples.items()}


def sample_count(samples: Samples) -> int:
    return len(next(iter(samples.values())))


def _workload(
    samples: Samples, labels: np.ndarray, cell_type: str, learners: dict[str, str], synapses: dict[str, str]
) -> Workload:
    """As many `samples` as there are `labels` are taught, and the rest are the queries."""
    lines = [
        f"input {name}[{b.shape[2]}][{b.shape[1]}] with {cell_type} outputs;" for name, b in samples.items()
    ]
    for learner, declaration in learners.items():
        lines += [f"neuronlayer {learner}{declaration};", f"associate {learner} with {learner};"]
        lines += [f"connect {source} to {learner} with {pattern};" for source, pattern in synapses.items()]
    taught, queries = part(samples, np.s_[: len(labels)]), part(samples, np.s_[len(labels) :])
    return Workload("\n".join(lines) + "\n", tuple(learners), taught, labels, queries)


def _gaussian(synapses: int, radius: float) -> str:
    return f"{synapses} random inputs per neuron and gaussian distribution with radius {radius:.1f}"


def vergence() -> Workload:
    """What architecture 8's neurons see when its eyes rest near points of the bundled scene."""
    scene, eyes = load_scene(), pymae.load("arch8")
    eyes["image_left"], eyes["image_right"] = scene.left, scene.right
    widths = {"right_minus_left": 32, "te": 16, "te1": 16, "te2": 16}
    random, views = np.random.default_rng(0), []
    for x, y, miss in random.uniform((100, 100, -20), (400, 400, 20), (24 + 256, 3)):
        eyes.input("image_right").gaze, eyes.input("image_left").gaze = (x, y), (x + miss, y)
        eyes.run_filters()
        views.append([eyes[name] for name in widths])
    return _workload(
        dict(zip(widths, np.stack(views, axis=1), strict=True)),
        np.arange(24) % 2,
        "greyscale",
        dict.fromkeys(("control_left", "control_right"), "[64][64] with b&w outputs"),
        {name: f"{width} random inputs per neuron" for name, width in widths.items()},
    )


def digits(mnist: Path, rows: int = 60_000, width: int = 28, queries: int = 256) -> Workload:
    """MNIST at three times its size, seen by 28 rows of `width` neurons."""
    train, test = (read_dataset(mnist / f"{name}-images-idx3-ubyte.gz") for name in ("train", "t10k"))
    images = np.empty((rows + queries, 84, 84), np.uint8)
    for small, large in zip([*train.samples[:rows], *test.samples[:queries]], images, strict=True):
        cv2.resize(small, (84, 84), large)
    learners = {"digit": f"[{width}][28] {MINCHINTON}"}
    return _workload(
        {"page": images}, train.labels[:rows], "greyscale", learners, {"page": _gaussian(256, 15)}
    )


def drawn(mnist: Path, random: np.random.Generator) -> Workload:
    """A network of random size and wiring, on digits or on crops of a photograph. It has 64 queries."""
    while True:
        octets, rows, neurons = np.geomspace((2, 30, 8), (256, 30_000, 4000), 1000)[
            random.integers(1000, size=3), range(3)
        ].astype(int)
        if octets * rows * neurons <= _LARGEST_DRAWN:
            break
    if random.random() < 0.5:
        digits = read_dataset(mnist / "train-images-idx3-ubyte.gz").samples
        images = digits[random.permutation(len(digits))[: rows + 64]]
    else:
        photo = data.camera()
        images = np.stack(
            [photo[y : y + 40, x : x + 40] for y, x in random.integers(472, size=(rows + 64, 2))]
        )
    synapses, radius = 8 * octets, random.choice([0, 2, 5])
    wiring = _gaussian(synapses, radius) if radius else f"{synapses} random inputs per neuron"
    learners = {"answer": f"[{neurons // 4}][4] {MINCHINTON}"}
    return _workload({"view": images}, np.arange(rows) % 10, "greyscale", learners, {"view": wiring})


def faces() -> Workload:
    """Six crops each of a hundred faces: blurred in one layer, and their upright edges in the other."""
    photos = [cv2.resize(face.astype(np.float32), (70, 70)) for face in data.lfw_subset()[:100]]
    crops = [photo[at : at + 60, at : at + 60] for at in range(0, 12, 2) for photo in photos]
    samples = {
        "blurred": np.stack([cv2.GaussianBlur(crop, (5, 5), 1) for crop in crops]),
        "edges": np.stack([cv2.Sobel(crop, -1, 1, 0) for crop in crops]),
    }
    learners = {"person": "[30][20] of minchinton neurons with greyscale outputs"}
    synapses = dict.fromkeys(samples, "256 random inputs per neuron")
    return _workload(samples, np.arange(300) % 100, "greyscale_float", learners, synapses)


def stereo() -> Workload:
    """A neuron for each pixel learns the right view at 60 shifts, and is then shown the left view."""
    left, right = (cv2.resize(view[..., 1], (450, 375)) for view in data.stereo_motorcycle()[:2])
    views = [np.roll(view, shift, 1) for view, count in ((right, 60), (left, 8)) for shift in range(count)]
    learners = {"disparity": f"[450][375] {MINCHINTON}"}
    return _workload(
        {"view": np.stack(views)}, np.arange(60), "greyscale", learners, {"view": _gaussian(256, 2)}
    )


def shared() -> Workload:
    """Visual search: 3,120 neurons put two views of a photograph into the one table that they share."""
    photo = data.astronaut()
    views = np.stack([photo[at : at + 201, 2 * at : 2 * at + 201] for at in range(0, 2 * (2 + 64), 2)])
    learners = {"activation": "[65][48] of minchinton neurons with greyscale outputs using shared memory"}
    pattern = "log_polar distribution with radius 10.0 and logfactor 2.0, same interconnection pattern"
    synapses = {"view": f"256 random inputs per neuron and {pattern}"}
    return _workload({"view": views}, np.arange(2), "color", learners, synapses)
