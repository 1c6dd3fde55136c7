"""Image files as arrays: top row first, (height, width) or (height, width, 3) in RGB order."""

import re
import warnings
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from pymae.errors import PymaeError
from pymae.files import PathLike, naming_failures, replacing

if TYPE_CHECKING:
    from matplotlib.figure import Figure

IMAGE_SUFFIXES = (
    *(".png", ".jpg", ".jpeg", ".jfif", ".gif", ".webp", ".avif", ".bmp", ".tif", ".tiff"),
    *(".pbm", ".pgm", ".ppm", ".pnm"),
)
_LARGE_JPEG = 200_000  # bytes
_WITH_ALPHA = b"\x89PNG", b"GIF8", b"RIFF"
_EXIF = re.compile(b"eXIf|EXIF")  # as PNG and WebP name its chunk


def read_image(
    path: PathLike, *, stored_values: bool = False, opaque: bool = False, enough: int | None = None
) -> np.ndarray:
    """An 8-bit picture, turned upright; or with `stored_values`, the file's own numbers at full depth.

    What is transparent in a PNG, GIF or WebP is laid on grey, or with `opaque` keeps its own colour.
    If sides of `enough` pixels will do, a large JPEG is decoded at an eighth of its size, which is quicker.
    """
    import cv2

    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    with naming_failures(path):
        data = np.fromfile(path, np.uint8)
    # OpenCV gives either the alpha channel or the turn that EXIF asks for.
    keeps_alpha = not opaque and data[:4].tobytes() in _WITH_ALPHA and not _EXIF.search(data.data)
    flags = cv2.IMREAD_UNCHANGED if keeps_alpha else cv2.IMREAD_ANYCOLOR | cv2.IMREAD_ANYDEPTH
    shrinks = enough is not None and len(data) > _LARGE_JPEG and data[:2].tobytes() == b"\xff\xd8"
    try:
        image = cv2.imdecode(data, cv2.IMREAD_REDUCED_COLOR_8 if shrinks else flags)
    except cv2.error:
        image = None
    if image is None:
        raise PymaeError(f"{path}: this is not an image, or it is damaged or too large to decode")
    if shrinks and min(image.shape[:2]) < (enough or 0):
        return read_image(path)
    if image.shape[2:] == (4,) and not stored_values:
        image = _on_grey(image)
    if image.ndim == 3:
        image = cv2.cvtColor(image, cv2.COLOR_BGR2RGB)
    return image if stored_values else _eight_bit(image)


def _on_grey(image: np.ndarray) -> np.ndarray:
    """Grey behind what is transparent shows both black drawings and white ones."""
    white, colours, alpha = np.iinfo(image.dtype).max, image[..., :3], image[..., 3:]
    if alpha.min() == white:
        return image
    return np.rint((colours - np.float32(white / 2)) * alpha / white + white / 2).astype(image.dtype)


def _eight_bit(image: np.ndarray) -> np.ndarray:
    if image.dtype == np.uint8:
        return image
    # Cameras put 10 or 12 bits in a 16-bit file, so the brightest pixel tells the depth in use.
    brightest = float(np.nanmax(image))
    is_unit_range = image.dtype.kind == "f" and brightest <= 1
    white = 1 if is_unit_range else 2 ** max(8, 2 * -(-int(min(brightest, 2**32)).bit_length() // 2)) - 1
    return np.rint(np.nan_to_num(image * (255 / white)).clip(0, 255)).astype(np.uint8)


def write_image(path: PathLike, image: np.ndarray) -> None:
    """Write in the format that the file's extension names."""
    import cv2

    try:
        encoded, data = cv2.imencode(Path(path).suffix, image[..., ::-1] if image.ndim == 3 else image)
    except cv2.error:
        encoded = False
    if not encoded:
        raise PymaeError(f"{path}: cannot write this image as '{Path(path).suffix}'; try .png")
    with replacing(path) as draft:
        draft.write_bytes(data.tobytes())


def write_figure(path: PathLike, figure: "Figure") -> None:
    with replacing(path) as draft, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # Users' labels may be in any script.
        figure.savefig(draft)
