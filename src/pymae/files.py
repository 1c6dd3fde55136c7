"""Reading and writing users' files, so that a failure is named and loses nothing."""

import itertools
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pymae.errors import PymaeError

PathLike = str | os.PathLike[str]

_PACKAGE = Path(__file__).parent
# A wheel holds `architectures/` and `cdl/` inside the package; a checkout holds them at its root.
BUNDLED = _PACKAGE if (_PACKAGE / "architectures").is_dir() else _PACKAGE.parents[1]
_BUNDLED_MARK = "pymae:"


@contextmanager
def naming_failures(path: PathLike, action: str = "read") -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise PymaeError(f"{path}: cannot {action} it: {error.strerror or error}") from None


def read_text(path: PathLike, limit: int) -> str:
    """Bytes that are not UTF-8, such as Latin-1 accents in a comment, become U+FFFD."""
    with naming_failures(path), Path(path).open(encoding="utf-8-sig", errors="replace") as file:
        text = file.read(limit + 1)
    if "\0" in text:
        raise PymaeError(f"{path}: this is a binary or UTF-16 file, and UTF-8 text is needed here")
    if len(text) > limit:
        raise PymaeError(f"{path}: the file is longer than the limit of {limit:,} characters")
    return text


def to_portable(path: PathLike, folder: Path) -> str:
    """A path to store in a file in `folder`. It stays true when the project moves or pymae does."""
    whole = Path(path).resolve()
    if whole.is_relative_to(BUNDLED.resolve() / "architectures"):
        return _BUNDLED_MARK + whole.relative_to(BUNDLED.resolve()).as_posix()
    return path_from(folder, whole)


def path_from(folder: Path, path: Path) -> str:
    """The way from `folder` to the resolved `path`, with slashes. To another drive, it is the whole path."""
    start = folder.resolve()
    return Path(os.path.relpath(path, start) if path.drive == start.drive else path).as_posix()


def from_portable(stored: str, folder: Path) -> str:
    is_bundled = stored.startswith(_BUNDLED_MARK)
    return str(BUNDLED / stored.removeprefix(_BUNDLED_MARK) if is_bundled else folder / stored)


def make_folder(path: PathLike) -> None:
    with naming_failures(path, "create"):
        Path(path).mkdir(parents=True, exist_ok=True)


def unused_name(name: str) -> str:
    """`name`, numbered if need be, so that a file that the user did not ask for overwrites nothing."""
    path = Path(name)
    numbered = (path.with_stem(f"{path.stem}-{number}") for number in itertools.count(2))
    return str(next(found for found in itertools.chain([path], numbered) if not found.exists()))


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a draft to write, which takes the place and the permissions of `path` only once it is whole."""
    target = Path(path).resolve()
    draft = target.with_name(f".{uuid.uuid4().hex[:12]}{target.suffix}")
    with naming_failures(path, "write"):
        if target.is_char_device() or target.is_fifo():
            raise PymaeError(f"{path}: this is a device or a pipe; name a file to write")
        try:
            yield draft
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
            if target.is_file():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
