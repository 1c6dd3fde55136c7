"""Finding and reading NADL and CDL files."""

import os
from pathlib import Path

from pymae.errors import PymaeError, Source
from pymae.files import BUNDLED, PathLike, read_text

MAX_SOURCE_CHARACTERS = 250_000


def read_source(path: PathLike) -> Source:
    return Source(os.fspath(path), read_text(path, MAX_SOURCE_CHARACTERS))


def find_source(name: str, beside: Source | None, bundled_folder: str) -> Path:
    """Look beside the naming file (or in the working folder), then among the bundled files."""
    folder = Path(beside.name).parent if beside else Path()
    for path in (folder / name, BUNDLED / bundled_folder / name):
        if os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises on a name that is too long)
            return path
    raise PymaeError(f"cannot find '{name}' in {folder.resolve()} or among the bundled files")
