"""The plug-in that draws the pictures. Name it with --plugin."""

import numpy as np

import pymae


@pymae.generator
def random_shape(shape: pymae.Variable, noise: float, context: pymae.Context) -> np.ndarray:
    """A noisy ring (0), cross (1) or square (2), whose size and place vary."""
    random = context.network.random  # follows --seed
    height, width = context.input.shape
    radius = random.uniform(0.25, 0.35)
    y = abs(np.linspace(-0.5, 0.5, height)[:, None] + random.uniform(-0.1, 0.1))
    x = abs(np.linspace(-0.5, 0.5, width) + random.uniform(-0.1, 0.1))

    ring = abs(np.hypot(x, y) - radius) < 0.06
    cross = (np.minimum(x, y) < 0.06) & (np.maximum(x, y) < radius)
    square = np.maximum(x, y) < radius
    shape.value = int(random.integers(3))
    picture = np.where([ring, cross, square][int(shape.value)], 190, 60)
    return random.normal(picture, noise).clip(0, 255)
