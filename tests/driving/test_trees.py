"""Compiled trees against the paper's definitions, written plainly with numpy and OpenCV."""

import math
import random

import cv2
import numpy as np
import pytest

from pymae.driving.bands import as_images, new_planes
from pymae.driving.compiler import compile_driver, has_fixed_output
from pymae.driving.driver import Driver
from pymae.driving.kernels.machine import evaluate
from pymae.driving.language import BANDS, FLOAT, IMAGE, INPUTS, TERMINALS, grammar
from pymae.driving.simulator import Camera

CAMERAS = [Camera(64, 48), Camera(213, 160), Camera(35, 22), Camera(6, 6)]


def blur(size, image):
    sigma = 0.3 * (min(abs(size), 2) - 1) + 0.8
    exact = cv2.GaussianBlur(image.astype(float), (5, 5), sigma, borderType=cv2.BORDER_REPLICATE)
    return exact.astype(np.float32)


def add_images(first, second):
    if first.size == 1:
        return first + second
    rows, columns = (np.arange(new) * old // new for new, old in zip(first.shape, second.shape, strict=True))
    return first + second[np.ix_(rows, columns)]


def extract(image, across, down):
    height, width = image.shape
    x = np.clip(math.floor(across * width), 0, width - width // 3)
    y = np.clip(math.floor(down * height), 0, height - height // 3)
    return image[y : y + height // 3, x : x + width // 3]


def place(image, pick, axis):
    return np.unravel_index(pick(image), image.shape)[axis] / max(image.shape[axis] - 1, 1)


def uniform(value):
    return np.full((1, 1), value, np.float32)


DEFINITIONS = {
    "abs": abs,
    "neg": lambda v: -v,
    "round": lambda v: math.copysign(math.floor(abs(v) + 0.5), v),
    "floor": math.floor,
    "ceil": math.ceil,
    "sqrt": lambda v: math.sqrt(abs(v)),
    "add": lambda a, b: a + b,
    "mult": lambda a, b: a * b,
    "min": min,
    "max": max,
    "minLocX": lambda c: place(c, np.argmin, 1),
    "minLocY": lambda c: place(c, np.argmin, 0),
    "maxLocX": lambda c: place(c, np.argmax, 1),
    "maxLocY": lambda c: place(c, np.argmax, 0),
    "avg": lambda c: float(c.mean(dtype=float)),
    "quantile": lambda c, q: float(np.quantile(c, np.clip(q, 0, 1), method="lower")),
    "absImage": np.abs,
    "sqrtImage": lambda c: np.sqrt(np.abs(c)),
    "minImage": lambda c: uniform(c.min()),
    "maxImage": lambda c: uniform(c.max()),
    "addImage": add_images,
    "constImage": uniform,
    "invert": lambda c: c.max() - c,
    "gauss": blur,
    "median": lambda v, c: cv2.medianBlur(np.ascontiguousarray(c), 3) if abs(v) >= 0.5 else c,
    "binary": lambda c, v: np.float32(c > np.float32(v)),
    "clamp": lambda c, v: np.minimum(c, np.float32(v)),
    "thresholdPass": lambda c, v: c * (c > np.float32(v)),
    "thresholdZero": lambda c, v: c * (c <= np.float32(v)),
    "avgThreshold": lambda c: np.float32(c > c.mean(dtype=float)),
    "localThreshold": lambda c: np.float32(c > blur(2, c)),
}


def by_definition(text, images):
    stack = []
    for node in reversed(grammar().parse([text, "0"])[0]):
        arguments = [stack.pop() for _ in range(node.arity)]
        if node.name.startswith("extract"):
            stack.append(extract(images[BANDS.index(node.name.removeprefix("extract"))], *arguments))
        elif arguments:
            stack.append(DEFINITIONS[node.name](*arguments))
        else:
            names = list(TERMINALS.values())
            stack.append(images[names.index(node.name)] if node.name in names else node.value)
    return stack.pop()


def compiled(steering, speed, camera=CAMERAS[0]):
    return compile_driver(Driver(*grammar().parse([steering, speed]), camera))


def outputs(steering, speed, images):
    camera = Camera(images.shape[2], images.shape[1])
    program = compiled(steering, speed, camera)
    planes = new_planes(program.planes, images[0].size)
    planes.base[:] = (
        np.nan
    )  # What lies outside an image, or in a band that was not asked for, must not count.
    for band, image in enumerate(images):
        if program.bands >> band & 1:
            as_images(planes, camera)[band] = image
    return evaluate(program, planes)


def noise(camera, seed=0):
    return np.random.default_rng(seed).random((len(BANDS), camera.height, camera.width), np.float32)


def test_the_language_is_the_papers():
    functions = grammar().functions
    assert [result for _, result in functions.values()].count(FLOAT) == 16
    assert [result for _, result in functions.values()].count(IMAGE) == 15 + 10
    assert {name for name in functions if not name.startswith("extract")} == set(DEFINITIONS)
    assert [len(grammar(inputs).terminals) for inputs in INPUTS] == [7, 1, 2, 10]
    assert set(grammar("depth").nodes) - set(DEFINITIONS) == {"depthMap", "extractDepthMap"}


ARGUMENTS = {
    FLOAT: ["0.3", "0.9", "-1.5", "2.5", "quantile(imageG, 0.2)", "mult(-1.3, quantile(imageB, 0.6))"],
    IMAGE: ["imageR", "extractM(0.4, 0.9)", "addImage(imageY, constImage(-0.5))", "maxImage(imageC)"],
}


@pytest.mark.parametrize("camera", CAMERAS, ids=str)
@pytest.mark.parametrize("name", grammar().functions)
def test_each_function_is_its_definition(name, camera):
    images, (kinds, result) = noise(camera), grammar().functions[name]
    choices = np.array(np.meshgrid(*(ARGUMENTS[kind] for kind in kinds))).reshape(len(kinds), -1).T
    for arguments in choices:
        call = f"{name}({', '.join(arguments)})"
        # Adding noise under a root makes the mean depend on where each pixel is.
        text = call if result == FLOAT else f"avg(sqrtImage(addImage({call}, imageGray)))"
        other = "0" if result == FLOAT else f"quantile({call}, 0.37)"
        expected = by_definition(text, images), by_definition(other, images)
        assert outputs(text, other, images) == pytest.approx(expected, abs=2e-6), call


def random_tree(kind, depth, chance):
    # A step after a rounded mean or blur could fall either way, so these trees keep to exact functions.
    inexact = ("avg", "gauss", "avgThreshold", "localThreshold", "constImage")
    if depth == 0 or chance.random() < 0.1:
        return chance.choice(["0.25", "0.5", "0.75"] if kind == FLOAT else ["imageR", "imageG", "depthMap"])
    functions = grammar().functions
    name = chance.choice([n for n, (_, gives) in functions.items() if gives == kind and n not in inexact])
    return f"{name}({', '.join(random_tree(k, depth - 1, chance) for k in functions[name][0])})"


def test_random_pairs_of_trees_survive_folding_sharing_and_reuse_of_planes():
    chance, images = random.Random(1), np.round(noise(CAMERAS[2]) * 50) / 64
    for _ in range(400):
        shared = random_tree(IMAGE, 3, chance)
        texts = [random_tree(FLOAT, 7, chance).replace("imageG,", f"{shared},") for _ in range(2)]
        expected = [by_definition(text, images) for text in texts]
        assert outputs(*texts, images) == pytest.approx(expected, abs=1e-5), texts


def test_no_pixel_of_a_flat_image_exceeds_its_mean_or_its_blur():
    for level in np.linspace(0.01, 0.99, 30):
        images = np.full((len(BANDS), 48, 64), level, np.float32)
        assert outputs("avg(avgThreshold(imageR))", "avg(localThreshold(imageR))", images) == (0, 0)


def test_huge_numbers_stay_finite():
    huge = "mult(mult(1e300, avg(imageR)), 1e300)"
    text = f"quantile(gauss({huge}, addImage(extractG({huge}, neg({huge})), constImage({huge}))), {huge})"
    assert outputs(text, huge, noise(CAMERAS[0])) == pytest.approx((1e9, 1e9))


def test_work_is_done_once_and_only_on_bands_in_use():
    window = "avg(extractDepthMap(add(0.1, 0.2), sqrt(0.25)))"
    program = compiled(f"add({window}, avg(gauss(avg(imageR), constImage(0.5))))", window)
    assert len(program.code) == 3
    assert program.bands == 1 << BANDS.index("DepthMap")


@pytest.mark.parametrize(
    ("text", "is_fixed"),
    [
        ("0.5", True),
        ("avg(constImage(0.2))", True),
        ("minLocX(maxImage(imageR))", True),
        ("avg(imageR)", False),
    ],
)
def test_a_blind_tree_is_known_before_driving(text, is_fixed):
    assert has_fixed_output(compiled(text, "avg(imageG)")) == is_fixed
    assert has_fixed_output(compiled("avg(imageG)", text)) == is_fixed
