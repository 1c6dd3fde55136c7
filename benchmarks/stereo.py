"""The stereo network beside its filters alone and OpenCV's SGBM: `python stereo.py MIDDLEBURY_FOLDER`.

Each scene is a folder of left.*, right.*, truth-left.* and, except for Tsukuba, truth-right.*.
A miss is an error of more than 1 px, or an unstable point. SGBM runs on 8 paths, is told the range of
disparities, has its borders padded and its holes filled, and uses the window that suits each row best.
The network is trained on the bundled scene, and is told nothing. Needs scikit-image, for its Motorcycle pair.
"""

import resource
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from skimage.data import stereo_motorcycle
from timing import seconds_of

import pymae
from pymae.images import read_image
from pymae.vergence import Rig, Scene, draw_points
from pymae.vergence.depth import DepthMap, Follower, Rangefinder, SwappedEyes
from pymae.vergence.matching import match_pair
from pymae.vergence.study import shuffle_outputs

TRUTH_SCALES = {"tsukuba": 16, "teddy": 4, "venus": 8, "cones": 4, "reindeer": 2}
MAE_BAD_PIXELS = {"tsukuba": 9.18, "venus": 7.91, "teddy": 13.6, "cones": 6.12}  # Veronese et al., 2012.
WINDOWS = (1, 3, 5, 7, 9)
POINTS = 2000
BORDER = 20


class Pair(NamedTuple):
    """The truth is the left eye's, with NaN where it is unknown. `seen` marks what the right eye sees too."""

    left: np.ndarray
    right: np.ndarray
    truth: np.ndarray
    seen: np.ndarray


def load(folder: Path, mirrored: bool) -> Pair:
    """Mirrored, the pair has the right eye in the left one's place, if the right eye's truth is known."""
    files = {path.stem: path for path in folder.iterdir()}
    images = [read_image(files[eye]) for eye in ("left", "right")]
    stored = [read_image(files[name]) for name in ("truth-left", "truth-right") if name in files]
    truths = [np.where(truth, truth / TRUTH_SCALES[folder.name], np.nan) for truth in stored]
    if mirrored and len(truths) == 2:
        images, truths = [mirror(image) for image in images[::-1]], [mirror(truth) for truth in truths[::-1]]
    return pair_of(images, truths)


def pair_of(images: list[np.ndarray], truths: list[np.ndarray]) -> Pair:
    partners = np.arange(truths[0].shape[1]) - truths[0]
    if len(truths) == 2:
        columns = np.rint(np.nan_to_num(partners)).astype(int).clip(0)
        seen = np.abs(np.take_along_axis(truths[1], columns, axis=1) - truths[0]) <= 1
    else:
        seen = partners < mirror(np.fmin.accumulate(mirror(partners), axis=1)) + 0.5
    return Pair(images[0], images[1], truths[0], seen & (partners >= 0))


def mirror(image: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(image[:, ::-1])


def as_bytes(image: np.ndarray) -> np.ndarray:
    return np.rint(image).clip(0, 255).astype(np.uint8)


def darker(pair: Pair) -> Pair:
    return pair._replace(right=as_bytes(pair.right * 0.8))


def noisy(pair: Pair) -> Pair:
    noise = np.random.default_rng(0).normal(0, 5, (2, *pair.left.shape))
    return pair._replace(left=as_bytes(pair.left + noise[0]), right=as_bytes(pair.right + noise[1]))


def one_row_apart(pair: Pair) -> Pair:
    return pair._replace(right=np.concatenate([pair.right[:1], pair.right[:-1]]))


def cropped(pair: Pair, shift: int) -> Pair:
    """Cut opposite sides off the two images, which lowers all disparities by `shift`."""
    left, truth, seen = (plane[:, shift:].copy() for plane in (pair.left, pair.truth, pair.seen))
    width = left.shape[1]
    is_in_sight = np.arange(width) - truth + shift <= width - 1
    return Pair(left, pair.right[:, :width].copy(), truth - shift, seen & is_in_sight)


def resized(pair: Pair, width: int, height: int) -> Pair:
    left, right = (cv2.resize(image, (width, height), interpolation=cv2.INTER_CUBIC) for image in pair[:2])
    nearest = partial(cv2.resize, dsize=(width, height), interpolation=cv2.INTER_NEAREST_EXACT)
    return Pair(left, right, nearest(pair.truth) * width / pair.left.shape[1], nearest(pair.seen * 1.0) > 0)


def sgbm(pair: Pair, window: int) -> cv2.StereoSGBM:
    count, area = 16 * (int(np.nanmax(pair.truth)) // 16 + 1), window**2
    options = {"uniquenessRatio": 10, "speckleWindowSize": 100, "speckleRange": 2, "disp12MaxDiff": 1}
    return cv2.StereoSGBM.create(
        0, count, window, 24 * area, 96 * area, mode=cv2.STEREO_SGBM_MODE_HH, **options
    )


def sgbm_map(pair: Pair, window: int) -> np.ndarray:
    matcher = sgbm(pair, window)
    count = matcher.getNumDisparities()
    left, right = (np.pad(image, ((0, 0), (count, 0), (0, 0)), "edge") for image in pair[:2])
    disparity = matcher.compute(left, right)[:, count:] / 16
    disparity[disparity < 0] = np.nan
    return np.nan_to_num(np.fmin(carried_right(disparity), mirror(carried_right(mirror(disparity)))))


def carried_right(disparity: np.ndarray) -> np.ndarray:
    last_known = np.maximum.accumulate(np.arange(disparity.shape[1]) * ~np.isnan(disparity), axis=1)
    return np.take_along_axis(disparity, last_known, axis=1)


def inner(pair: Pair) -> np.ndarray:
    return np.pad(pair.seen[BORDER:-BORDER, BORDER:-BORDER], BORDER)


def sample(pair: Pair) -> np.ndarray:
    chosen = np.zeros_like(pair.seen)
    chosen.flat[np.random.default_rng(0).choice(np.flatnonzero(inner(pair)), POINTS, replace=False)] = True
    return chosen


def misses(disparity: np.ndarray, pair: Pair, where: np.ndarray) -> float:
    return float(100 * np.mean(np.abs(disparity - pair.truth)[where] > 1))


def roc_area(right: np.ndarray, wrong: np.ndarray) -> float:
    """The chance that a right answer has more confidence than a wrong one, with ties counting half."""
    return float(np.sign(np.subtract.outer(right, wrong)).mean() + 1) / 2


def row(label: str, cells: list[str]) -> None:
    print(f"{label:<44}" + "".join(f"{cell:>10}" for cell in cells), flush=True)


class Trial(NamedTuple):
    """At a pair's sampled points."""

    network: np.ndarray
    confidence: np.ndarray
    is_unstable: np.ndarray
    is_outside: np.ndarray
    filters: np.ndarray
    truth: np.ndarray

    @property
    def errors(self) -> np.ndarray:
        return np.where(self.is_unstable, np.inf, np.abs(self.network - self.truth))


def trained() -> Rangefinder:
    rig = Rig(pymae.load("stereo"))
    rig.train(draw_points(rig.scene, 0).as_clicked())
    return Rangefinder(rig.network)


def trial(finder: Rangefinder, pair: Pair, where: np.ndarray) -> Trial:
    """Points are named in the right eye, so the pair is mirrored. They come in random order."""
    finder.show(Scene(mirror(pair.right), mirror(pair.left)))
    y, x = np.random.default_rng(0).permutation(np.argwhere(where)).T
    found = finder.locate(np.column_stack([pair.left.shape[1] - 1 - x, y]))
    _, _, disparity, confidence, is_unstable, _ = map(np.array, zip(*found, strict=True))
    filters = mirror(finder.pairing.whole.right.disparity)[y, x]
    is_outside = x - disparity <= 0
    return Trial(disparity, confidence, is_unstable, is_outside, filters, pair.truth[y, x])


def mapped(finder: Rangefinder, pair: Pair) -> DepthMap:
    finder.show(Scene(pair.left, pair.right))
    return finder.map()


def compare(title: str, pairs: list[Pair], masks: list[np.ndarray], ours: dict[str, list[float]]) -> None:
    theirs = {
        window: [misses(sgbm_map(pair, window), pair, mask) for pair, mask in zip(pairs, masks, strict=True)]
        for window in WINDOWS
    }
    best = min(WINDOWS, key=lambda window: sum(theirs[window]))
    for name, missed in (ours | {f"SGBM, window {best}": theirs[best]}).items():
        row(f"{title}: {name}", [f"{share:.2f}" for share in (*missed, sum(missed) / sum(theirs[best]))])


def report_points(finder: Rangefinder, title: str, pairs: list[Pair]) -> list[Trial]:
    masks = list(map(sample, pairs))
    trials = [trial(finder, pair, mask) for pair, mask in zip(pairs, masks, strict=True)]
    ours = {
        "network": [100 * np.mean(found.errors > 1) for found in trials],
        "filters": [100 * np.mean(np.abs(found.filters - found.truth) > 1) for found in trials],
    }
    compare(title, pairs, masks, ours)
    row(f"{title}: unstable points", [str(found.is_unstable.sum()) for found in trials])
    return trials


def report_maps(finder: Rangefinder, folders: list[Path]) -> None:
    pairs = [load(folder, mirrored=False) for folder in folders]
    ours: dict[str, list[float]] = {"network": [], "filters": []}
    for pair in pairs:
        ours["network"].append(misses(mapped(finder, pair).disparity, pair, pair.seen))
        ours["filters"].append(misses(finder.pairing.whole.left.disparity, pair, pair.seen))
    compare("left map", pairs, [pair.seen for pair in pairs], ours)
    row("left map: MAE, as published", [str(MAE_BAD_PIXELS.get(folder.name, "-")) for folder in folders])


def report_motorcycle(finder: Rangefinder) -> None:
    """A scene that played no part in the design."""
    *images, truth = stereo_motorcycle()
    pair = pair_of(images, [np.where(np.isfinite(truth), truth, np.nan)])
    print()
    report_points(finder, "motorcycle", [pair])


def details(finder: Rangefinder, shuffled: Rangefinder, pair: Pair, clean: Trial) -> dict[str, str]:
    negative = cropped(pair, int(np.nanmax(pair.truth)) + 5)
    below_zero = trial(finder, negative, sample(negative))
    control = trial(shuffled, pair, sample(pair))
    is_right, is_sure = clean.errors <= 1, clean.confidence >= 0.5
    return {
        "median error, px: network": f"{np.median(clean.errors):.3f}",
        "median error, px: filters": f"{np.median(np.abs(clean.filters - clean.truth)):.3f}",
        "network from filters, most px": f"{np.abs(clean.network - clean.filters).max():.3f}",
        "points that ended outside the left image": str(clean.is_outside.sum()),
        "% within 1 px, outputs shuffled": f"{100 * np.mean(abs(control.network - control.truth) <= 1):.2f}",
        "  and at rest": f"{100 * np.mean(control.errors <= 1):.2f}",
        "% missed, negative disparities": f"{100 * np.mean(below_zero.errors > 1):.2f}",
        "confidence: ROC area": f"{roc_area(clean.confidence[is_right], clean.confidence[~is_right]):.2f}",
        "confidence of 0.5 or more: % of points": f"{100 * is_sure.mean():.1f}",
        "confidence of 0.5 or more: % missed": f"{100 * np.mean(~is_right[is_sure]):.2f}",
        "swapped eyes noticed": "yes" if is_refused(finder, Scene(pair.right, pair.left)) else "no",
    }


def is_refused(finder: Rangefinder, scene: Scene) -> bool:
    try:
        finder.show(scene)
    except SwappedEyes:
        return True
    return False


def report_speed(finder: Rangefinder, teddy: Pair) -> None:
    five_paths = sgbm(teddy, 3)
    five_paths.setMode(cv2.STEREO_SGBM_MODE_SGBM)
    contenders: list[Callable[[], object]] = [
        partial(five_paths.compute, teddy.left, teddy.right),
        partial(match_pair, teddy.left, teddy.right),
        partial(sgbm(teddy, 3).compute, teddy.left, teddy.right),
        partial(mapped, finder, teddy),
    ]
    rounds = [list(map(seconds_of, contenders)) for _ in range(5)]
    quick, filters, theirs, ours = map(statistics.median, zip(*rounds, strict=True))
    print(f"\nCPU time on one thread. A 450x375 map: network {ours:.3f} s, filters {filters:.3f} s, ", end="")
    print(
        f"SGBM {theirs:.3f} s, ratio {ours / theirs:.1f}; on 5 paths {quick:.3f} s, ratio {ours / quick:.1f}"
    )
    points = np.argwhere(sample(teddy))[:, ::-1]
    print(f"{POINTS} points, after the matching: {seconds_of(partial(finder.locate, points)):.2f} s")


def report_following(finder: Rangefinder, teddy: Pair, width: int, height: int) -> None:
    """A video of cameras that pan by two pixels a frame."""
    wide, follower = resized(teddy, width + 120, height), Follower(finder)
    frames = (Scene(*(view[:, x : x + width].copy() for view in wide[:2])) for x in range(0, 120, 2))
    first, *others = (seconds_of(partial(follower.see, frame)) for frame in frames)
    assert finder.rig.task.fixations[-1].confidence >= 0.5, "the point was lost"
    rate = 1 / statistics.mean(others)
    print(f"Following at {width}x{height}: {rate:.0f} frames a second, after {first:.2f} s for the first")


def report_size(finder: Rangefinder, teddy: Pair) -> None:
    large, start = resized(teddy, 3000, 2000), time.process_time()
    errors = np.abs(mapped(finder, large).disparity - large.truth)[large.seen]
    seconds, peak = time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    missed = 100 * np.mean(errors > 3000 / teddy.left.shape[1])
    print(f"3000x2000, disparities up to {np.nanmax(large.truth):.0f}: {seconds:.1f} s; peak {peak:.2f} GiB;")
    print(f"  {missed:.2f}% wrong by more than a pixel of the Teddy that it was enlarged from")


def main(root: str) -> None:
    pymae.set_threads(1)
    cv2.setNumThreads(1)
    finder, shuffled = trained(), trained()
    shuffle_outputs(shuffled.rig.network)
    folders = [Path(root, scene) for scene in TRUTH_SCALES]
    pairs = [load(folder, mirrored=True) for folder in folders]
    row(f"% missed of {POINTS} non-occluded points", [*TRUTH_SCALES, "over SGBM"])
    clean = report_points(finder, "clean", pairs)
    for disturb in (darker, noisy, one_row_apart):
        report_points(finder, disturb.__name__.replace("_", " "), list(map(disturb, pairs)))
    report_maps(finder, folders)
    columns = list(map(partial(details, finder, shuffled), pairs, clean))
    for label in columns[0]:
        row(label, [column[label] for column in columns])
    report_motorcycle(finder)
    teddy = load(Path(root, "teddy"), mirrored=False)
    report_speed(finder, teddy)
    for size in ((640, 480), (1280, 720)):
        report_following(finder, teddy, *size)
    report_size(finder, teddy)


if __name__ == "__main__":
    main(*sys.argv[1:])
