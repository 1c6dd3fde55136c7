"""Reading a user's own stereo pair, its true disparity, and lists of points in it."""

import numpy as np

from pymae.errors import PymaeError
from pymae.files import PathLike
from pymae.images import read_image
from pymae.tables import read_columns
from pymae.vergence.points import Points
from pymae.vergence.scene import Scene, grey

_USUAL_SCALES = (1, 2, 3, 4, 8, 16, 64, 256)


def read_scene(
    left: PathLike, right: PathLike, truth: PathLike | None = None, truth_scale: float = 1
) -> Scene:
    """`truth` holds the right view's disparity times `truth_scale`: a PFM, or an image with 0 for unknown."""
    scene = Scene(_read_view(left), _read_view(right))
    require_same_size(left, scene.left, right, scene.right)
    if truth is None:
        return scene
    stored = read_image(truth, stored_values=True)
    require_same_size(truth, stored, right, scene.right)
    if stored.ndim == 3:
        if (stored != stored[..., :1]).any():
            raise PymaeError(f"{truth}: this is a colour picture; the truth must be a grey image or a PFM")
        stored = stored[..., 0]
    is_known = np.isfinite(stored) if stored.dtype.kind == "f" else stored != 0
    if not is_known.any():
        raise PymaeError(f"{truth}: it gives no pixel's disparity")
    values = np.where(is_known, stored, np.nan).astype(np.float32)
    _require_agreement(truth, scene, values, truth_scale)
    return Scene(scene.left, scene.right, values / truth_scale)


def read_targets(path: PathLike, scene: Scene) -> Points:
    """Points of the right image, from the columns `x` and `y`."""
    x, y = _read_points(path, scene, ("x", "y"))
    return Points(x, y, np.full(len(x), np.nan))


def read_clicks(path: PathLike, scene: Scene) -> Points:
    """Points of the right image and where each lies in the left one, from the columns `x`, `y`, `left_x`."""
    x, y, left_x = _read_points(path, scene, ("x", "y", "left_x"))
    return Points(x, y, left_x - x)


def _read_points(path: PathLike, scene: Scene, names: tuple[str, ...]) -> np.ndarray:
    rows = read_columns(path, names)
    if not rows:
        raise PymaeError(f"{path}: it lists no points")
    height, width = scene.right.shape[:2]
    for line, numbers in rows:
        for name, number in zip(names, numbers, strict=True):
            if not 0 <= number <= (height if name == "y" else width) - 1:
                raise PymaeError(
                    f"{path}:{line}: {name} = {number:g} lies outside the {width}x{height} image"
                )
    return np.array([numbers for _, numbers in rows]).T


def _read_view(path: PathLike) -> np.ndarray:
    image = read_image(path, opaque=True)
    return image if image.ndim == 3 else np.dstack([image] * 3)


def require_same_size(name: PathLike, image: np.ndarray, other_name: PathLike, other: np.ndarray) -> None:
    if image.shape[:2] != other.shape[:2]:
        sizes = [f"{found.shape[1]}x{found.shape[0]}" for found in (image, other)]
        raise PymaeError(f"{name} is {sizes[0]} but {other_name} is {sizes[1]}; they must have the same size")


def _require_agreement(path: PathLike, scene: Scene, stored: np.ndarray, scale: float) -> None:
    """A forgotten scale or swapped eyes would train a network on nonsense, so try the truth on the images."""
    rows = slice(None, None, max(1, len(stored) // 128))
    left, right = (np.diff(grey(view[rows]), axis=1) for view in (scene.left, scene.right))
    y, x = np.nonzero(np.isfinite(stored[rows, :-1]))
    values = stored[rows][y, x]

    def agreement(divisor: float, own: np.ndarray = right, other: np.ndarray = left) -> float:
        other_x = np.rint(x + values / divisor).clip(0, other.shape[1] - 1).astype(int)
        return float(np.mean(np.sign(other[y, other_x]) * np.sign(own[y, x]))) if len(x) else 0

    best = max((sign * usual for usual in (*_USUAL_SCALES, scale) for sign in (1, -1)), key=agreement)
    if agreement(best) > max(0.15, 2 * agreement(scale)):
        cause = (
            "the left and right images seem swapped" if best < 0 else f"it fits with --truth-scale {best:g}"
        )
        raise PymaeError(f"{path}: divided by {scale:g}, it does not fit the images; {cause}")
    if agreement(-scale, left, right) > max(0.15, 1.1 * agreement(scale)):
        raise PymaeError(f"{path}: this fits as the left view's disparity, and the right view's is needed")
