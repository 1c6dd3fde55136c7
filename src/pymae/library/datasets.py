"""Reading labelled images: a folder for each class, IDX files or an npz file."""

import gzip
import math
import os
import unicodedata
import warnings
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from pymae.errors import Notice, PymaeError
from pymae.files import PathLike, naming_failures
from pymae.graph.limits import refuse_past_memory
from pymae.images import IMAGE_SUFFIXES, read_image

_SYSTEM_FILES = ("__MACOSX", "__pycache__", "@eaDir", "Thumbs.db", "desktop.ini")
_IDX_TYPES = {0x08: "u1", 0x09: "i1", 0x0B: ">i2", 0x0C: ">i4", 0x0D: ">f4", 0x0E: ">f8"}
_NPZ_IMAGES, _NPZ_LABELS = ("images", "x", "X"), ("labels", "y")


@dataclass(frozen=True)
class Dataset:
    samples: np.ndarray | Sequence[Path]
    """The images themselves, or their files, which are read when asked for."""
    labels: np.ndarray | None
    """A whole number or a class name for each sample; None if the data has no labels."""

    def __len__(self) -> int:
        return len(self.samples)

    def image(self, index: int) -> np.ndarray:
        """(height, width) or (height, width, 3). Images from files may differ in size."""
        sample = self.samples[index]
        return read_image(sample) if isinstance(sample, Path) else sample


def read_dataset(
    path: PathLike, labels: PathLike | None = None, *, allow_rows: bool = False, needs_labels: bool = True
) -> Dataset:
    """Read a folder, one image, an npz file or an IDX file. `labels` is an IDX file that replaces its own.

    With `allow_rows`, the samples may also be the rows of a table.
    Without `needs_labels`, a folder gives all its images, in subfolders or not, and no labels.
    """
    path = Path(path)
    with naming_failures(path):
        path.stat()
        is_folder = path.is_dir()
    samples: np.ndarray | Sequence[Path]
    if is_folder:
        samples, found = _read_folder(path, needs_labels)
    elif path.suffix.lower() in IMAGE_SUFFIXES:
        samples, found = [path], None
    elif path.suffix.lower() == ".npz":
        samples, found = _read_npz(path, allow_rows)
    else:
        samples, found = _as_images(_read_idx(path), path, allow_rows), None
        labels = labels or _labels_beside(path)
    if labels:
        found = _read_idx(Path(labels))
    return Dataset(samples, None if found is None else _as_labels(found, len(samples), labels or path))


def _read_folder(folder: Path, needs_labels: bool) -> tuple[list[Path], np.ndarray | None]:
    """Subfolders are classes. Images beside them are strays, unless there are no others."""
    with naming_failures(folder):
        files = list(_files_in(folder))
    images = [file for file in files if file.suffix.lower() in IMAGE_SUFFIXES]
    if not images:
        raise PymaeError(
            f"{folder}: it holds no images of a kind that pymae reads, such as PNG or JPEG; "
            "give each class a subfolder, or name an IDX or npz file"
        )
    depth = len(folder.parts)
    in_classes = [file for file in images if needs_labels and len(file.parts) > depth + 1]
    taken = in_classes or images
    if strays := set(files).difference(taken):
        what = "images in a class's subfolder" if in_classes else "images"
        message = f"files that are not {what} are left out: {len(strays):,}, such as {min(strays)}"
        warnings.warn(message, Notice, stacklevel=3)
    # macOS spells an accent as two characters, and other systems as one.
    labels = [unicodedata.normalize("NFC", file.parts[depth]) for file in in_classes]
    return taken, np.array(labels) if labels else None


def _files_in(folder: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    """All but hidden files, at any depth, in order. Links are followed, unless they lead in a circle."""
    if (real := folder.resolve()) in above:
        return
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        if not entry.name.startswith(".") and entry.name not in _SYSTEM_FILES:
            yield from (
                _files_in(folder / entry.name, (*above, real)) if entry.is_dir() else [folder / entry.name]
            )


def _read_npz(path: Path, allow_rows: bool) -> tuple[np.ndarray, np.ndarray | None]:
    with _reading(path, "an npz file of plain arrays"), path.open("rb") as file:
        arrays = np.lib.npyio.NpzFile(file)
        images, labels = (
            next((np.asarray(arrays[key]) for key in keys if key in arrays), None)
            for keys in (_NPZ_IMAGES, _NPZ_LABELS)
        )
        if images is None:
            held = ", ".join(arrays) or "nothing"
            raise PymaeError(f"{path}: it needs arrays named images and labels, or x and y; it holds {held}")
    return _as_images(images, path, allow_rows), labels


def _read_idx(path: Path) -> np.ndarray:
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    with _reading(path, "an IDX file"), opener(path, "rb") as file:
        *zeros, code, axes = file.read(4)
        if zeros != [0, 0] or code not in _IDX_TYPES:
            raise PymaeError(f"{path}: a data set is a folder of images, an IDX file or an npz file")
        shape, dtype = np.frombuffer(file.read(4 * axes), ">u4", axes).tolist(), np.dtype(_IDX_TYPES[code])
        size = math.prod(shape) * dtype.itemsize
        refuse_past_memory(size, f"{path}: by its header, this file")
        data = file.read(size + 1)
        return np.frombuffer(data, dtype).reshape(shape).astype(dtype.newbyteorder("="), copy=False)


@contextmanager
def _reading(path: Path, kind: str) -> Iterator[None]:
    try:
        with naming_failures(path):
            yield
    except (ValueError, EOFError, zlib.error, zipfile.BadZipFile):
        raise PymaeError(f"{path}: this is not {kind}, or it is damaged or cut short") from None


def _labels_beside(images: Path) -> Path | None:
    """MNIST's habit: the labels of `train-images-idx3-ubyte` are in `train-labels-idx1-ubyte`."""
    name = images.name.replace("images", "labels").replace("idx3", "idx1").removesuffix(".gz")
    candidates = (images.with_name(name + suffix) for suffix in ("", ".gz"))
    return next((found for found in candidates if "images" in images.name and found.is_file()), None)


def _as_images(array: np.ndarray, path: Path, allow_rows: bool) -> np.ndarray:
    images = array[..., 0] if array.shape[3:] == (1,) else array
    if (
        images.ndim < (2 if allow_rows else 3)
        or images.shape[3:] not in ((), (3,))
        or images.dtype.kind not in "biuf"
    ):
        raise PymaeError(
            f"{path}: images are numbers of shape (samples, height, width) or (samples, height, width, 3), "
            f"not {array.dtype.name} of shape {array.shape}"
        )
    if not images.size:
        raise PymaeError(f"{path}: it holds no images")
    return images


def _as_labels(array: np.ndarray, count: int, path: PathLike) -> np.ndarray:
    if array.shape not in ((count,), (count, 1)):
        raise PymaeError(f"{path}: {count:,} images need as many labels, not an array of shape {array.shape}")
    labels = array.ravel()
    if labels.dtype.kind in "US":
        return np.char.decode(labels, errors="replace") if labels.dtype.kind == "S" else labels
    if labels.dtype.kind not in "biuf" or not np.isfinite(labels).all() or (labels % 1).any():
        raise PymaeError(f"{path}: labels must be whole numbers or names")
    return labels.astype(np.int64)
