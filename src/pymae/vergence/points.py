"""Points to train and test on."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from pymae.engine.randomness import stream
from pymae.errors import PymaeError
from pymae.vergence.scene import Scene

POINT_COUNT = 24
_MARGIN = 20


@dataclass(frozen=True, eq=False)
class Points:
    """Places in the right image, with y counted from the top, and their disparities: NaN where unknown."""

    x: np.ndarray
    y: np.ndarray
    disparity: np.ndarray

    @classmethod
    def of(cls, rows: "ArrayLike | Points") -> "Points":
        """From rows of (x, y), or of (x, y, left_x)."""
        if isinstance(rows, Points):
            return rows
        table = np.atleast_2d(np.asarray(rows, float))
        if table.ndim != 2 or table.shape[1] not in (2, 3):
            raise PymaeError(
                f"points are rows of (x, y) or (x, y, left_x), not an array of shape {table.shape}"
            )
        left_x = table[:, 2] if table.shape[1] == 3 else np.nan
        return cls(table[:, 0], table[:, 1], left_x - table[:, 0])

    def __len__(self) -> int:
        return len(self.x)

    def __iter__(self) -> Iterator[tuple[float, float, float]]:
        """Rows of (x, y, left_x)."""
        return zip(self.x.tolist(), self.y.tolist(), (self.x + self.disparity).tolist(), strict=True)

    def __getitem__(self, which: np.ndarray | slice) -> "Points":
        return Points(self.x[which], self.y[which], self.disparity[which])

    def as_clicked(self) -> "Points":
        """A mouse gives whole pixels."""
        return replace(self, disparity=np.rint(self.disparity))


def draw_points(scene: Scene, seed: int, count: int = POINT_COUNT, avoiding: Points | None = None) -> Points:
    """Random points that both eyes see, away from the frame; half lie on the scene's subject if it has one.

    Points drawn while `avoiding` others differ from them, and come from a stream of their own.
    """
    if scene.truth is None:
        raise PymaeError("this stereo pair has no true disparity to draw points from; give a truth or clicks")
    usable = seen_by_both(scene.truth)
    if avoiding is not None:
        usable[np.rint(avoiding.y).astype(int), np.rint(avoiding.x).astype(int)] = False
    random = stream(seed, "points", avoiding is None)
    shares = [(usable, count)]
    if scene.subject is not None:
        shares = [(usable & scene.subject, count // 2), (usable & ~scene.subject, count - count // 2)]
    if count < 1 or any(mask.sum() < share for mask, share in shares):
        raise PymaeError(
            f"cannot draw {count} points from the {usable.sum():,} that both eyes see, with a truth"
        )
    pixels = np.concatenate(
        [random.choice(np.flatnonzero(mask), share, replace=False) for mask, share in shares]
    )
    y, x = np.divmod(random.permutation(pixels), usable.shape[1])
    return Points(x.astype(float), y.astype(float), scene.truth[y, x].astype(float))


def seen_by_both(truth: np.ndarray) -> np.ndarray:
    """The right view's pixels that nothing hides from the left eye, and that are clear of both frames."""
    height, width = truth.shape
    y, x = np.ogrid[:height, :width]
    left_x = x + truth
    # A nearer surface further left covers everything that it overtakes on the way to the left view.
    is_hidden = np.fmax.accumulate(left_x, axis=1) > left_x + 0.5
    margin = min(_MARGIN, height // 8, width // 8)
    inside = [
        (place >= margin) & (place < size - margin)
        for place, size in ((x, width), (left_x, width), (y, height))
    ]
    return ~is_hidden & inside[0] & inside[1] & inside[2]
