import cv2
import numpy as np
import pytest

from pymae import write_image
from pymae.recognition.examples import Examples


def draw(random, character, size):
    height, width = size
    image = random.integers(0, 40, (48, 48, 3), np.uint8)
    place = (8 + random.integers(-3, 4, 2) + [0, 30]).tolist()
    cv2.putText(image, character, place, 0, 1.3, random.integers(150, 256, 3).tolist(), 3)
    return cv2.resize(image, (width, height), interpolation=cv2.INTER_AREA)


@pytest.fixture
def letters():
    """Makes `each` pictures of each character, shuffled, as examples labelled with it."""

    def make(characters, each, seed=0):
        random = np.random.default_rng(seed)
        labels = random.permutation(list(characters) * each).tolist()
        images = np.array([draw(random, label, (32, 32)) for label in labels])
        return Examples(images, [f"{seed}-{number}" for number in range(len(labels))], labels)

    return make


@pytest.fixture
def folder(tmp_path):
    """Writes a folder for each label, with pictures of its character in mixed sizes, some of them grey."""

    def write(name, characters_by_label, each=4):
        random = np.random.default_rng(list(name.encode()))
        for label, character in characters_by_label.items():
            (tmp_path / name / label).mkdir(parents=True)
            for number in range(each):
                image = draw(random, character, random.integers(24, 90, 2))
                write_image(tmp_path / name / label / f"{number}.png", image if number % 2 else image[..., 0])
        return name

    return write
