"""Small sets of labelled images, made from what scikit-learn and scikit-image ship, or drawn here.

Each function gives a list of classes, and each class is a list of images. The first `TRAINING` train.
"""

from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
from skimage import data
from sklearn.datasets import load_digits, load_sample_images

from pymae import read_image
from pymae.library.datasets import read_dataset

Classes = list[list[np.ndarray]]
Random = np.random.Generator
TRAINING, EACH, MOST_READ = 5, 45, 105


def view(
    random: Random, image: np.ndarray, centre, size, shift: float, turn: float, zoom: float
) -> np.ndarray:
    """The part about `centre`, moved, turned, zoomed, relit and made noisy by random amounts."""
    matrix = cv2.getRotationMatrix2D(centre, random.uniform(-turn, turn), zoom ** random.uniform(-1, 1))
    matrix[:, 2] += np.array(size) / 2 - centre + random.uniform(-shift, shift, 2)
    seen = cv2.warpAffine(image, matrix, size, borderMode=cv2.BORDER_REFLECT)
    return relit(random, seen)


def relit(random: Random, image: np.ndarray) -> np.ndarray:
    light = random.uniform(0.7, 1.1) + random.uniform(-0.2, 0.2) * np.linspace(-1, 1, image.shape[1])
    return (
        ((image.swapaxes(1, -1) * light).swapaxes(1, -1) + random.normal(0, 4, image.shape))
        .clip(0, 255)
        .astype(np.uint8)
    )


def patches(random: Random, photos: list[np.ndarray], side: int, turn: float) -> Classes:
    """Each photograph is a class. Its left half gives the training patches, and its right the rest."""

    def patch(photo: np.ndarray, is_early: bool) -> np.ndarray:
        height, width = photo.shape[:2]
        x = random.uniform(side * 0.75, width / 2 - side * 0.75) + (0 if is_early else width / 2)
        return view(random, photo, (x, random.uniform(side / 2, height - side / 2)), (side, side), 0, turn, 1)

    return [[patch(photo, number < TRAINING) for number in range(EACH)] for photo in photos]


def colour_patches(random: Random) -> Classes:
    names = "astronaut", "chelsea", "coffee", "rocket", "immunohistochemistry", "hubble_deep_field", "retina"
    return patches(random, [getattr(data, name)() for name in names], 64, 0)


def grey_patches(random: Random) -> Classes:
    return patches(
        random, [getattr(data, name)() for name in ("coins", "moon", "text", "page", "cell")], 56, 10
    )


def altered_faces(random: Random) -> Classes:
    """Each class is one photograph of a face, altered. That is easier than several of one person."""
    faces = [cv2.resize(face * 255, (50, 50)) for face in data.lfw_subset()[:60]]
    return [[view(random, face, (25, 25), (40, 40), 5, 15, 1.2) for _ in range(15)] for face in faces]


def polygons(random: Random) -> Classes:
    def polygon(corners: int, dent: float) -> np.ndarray:
        angles = np.arange(2 * corners) * np.pi / corners
        radii = np.tile([24, 24 * np.cos(np.pi / corners) * dent], corners)
        points = 32 + radii[:, None] * np.stack([np.sin(angles), -np.cos(angles)], axis=1)
        image = np.full((64, 64, 3), random.integers(0, 100, 3), np.uint8)
        cv2.fillPoly(image, [points.astype(np.int32)], random.integers(100, 256, 3).tolist())
        return view(random, image, (32, 32), (64, 64), 7, 25, 1.25)

    return [[polygon(corners, dent) for _ in range(EACH)] for corners in (3, 4, 5, 8) for dent in (1, 0.5)]


def small_digits(random: Random) -> Classes:
    digits = load_digits()
    images = (digits.images * 15).astype(np.uint8)
    return [list(random.permutation(images[digits.target == digit])) for digit in range(10)]


def face_or_not(random: Random) -> Classes:
    return [
        list(random.permutation(half)) for half in np.split((data.lfw_subset() * 255).astype(np.uint8), 2)
    ]


def textures(random: Random) -> Classes:
    return patches(random, [data.brick(), data.grass(), data.gravel()], 64, 180)


def places(random: Random) -> Classes:
    """Each class is a spot in a photograph, seen from varying positions."""
    spots = [
        (photo, (x, y))
        for photo in load_sample_images().images
        for x in range(100, 600, 110)
        for y in (140, 290)
    ]
    return [[view(random, photo, spot, (120, 90), 30, 25, 1.4) for _ in range(20)] for photo, spot in spots]


def letters(random: Random) -> Classes:
    """In several typefaces and any colours, dark on light."""

    def letter(character: str) -> np.ndarray:
        image = np.full((60, 44, 3), random.integers(150, 256, 3), np.uint8)
        font, ink = int(random.choice([0, 2, 3, 4])), random.integers(0, 110, 3).tolist()
        cv2.putText(image, character, (7, 45), font, 1.4, ink, int(random.integers(1, 4)), cv2.LINE_AA)
        return view(random, image, (22, 30), (44, 60), 5, 15, 1.2)

    return [[letter(character) for _ in range(20)] for character in "ABCDEFGHKLMNOPRSTUVXYZ"]


def solids(random: Random) -> Classes:
    """Clumps of balls in the same four colours, on a turntable."""
    paints = random.integers(60, 256, (4, 3))

    def solid(centres: np.ndarray) -> np.ndarray:
        turned = centres @ cv2.Rodrigues(np.array([0, random.uniform(0, 2 * np.pi), 0]))[0]
        image = np.zeros((96, 96, 3), np.uint8)
        for ball in np.argsort(turned[:, 2]):
            for radius in range(13, 0, -2):
                shade = paints[ball % 4] * (1 - (radius / 16) ** 2)
                cv2.circle(image, (48 + turned[ball, :2]).astype(int).tolist(), radius, shade.tolist(), -1)
        return view(random, image, (48, 48), (96, 96), 4, 5, 1.1)

    return [[solid(centres) for _ in range(25)] for centres in random.uniform(-24, 24, (15, 7, 3))]


def from_folder(folder: Path, random: Random) -> Classes:
    """Each folder that holds images, at any depth, is a class."""
    by_folder = defaultdict(list)
    for file in read_dataset(folder).samples:
        by_folder[file.parent].append(file)
    return [list(map(read_image, random.permutation(files)[:MOST_READ])) for files in by_folder.values()]


Maker = Callable[[Random], Classes]
TUNED_ON: list[Maker] = [colour_patches, grey_patches, altered_faces, polygons]
NOT_TUNED_ON: list[Maker] = [small_digits, face_or_not, textures, places, letters, solids]
