"""Finding and reading NADL and CDL files."""

import os
from pathlib import Path

from pymae.errors import PymaeError, Source, did_you_mean
from pymae.files import BUNDLED, PathLike, read_text

MAX_SOURCE_CHARACTERS = 250_000


def read_source(path: PathLike) -> Source:
    return Source(os.fspath(path), read_text(path, MAX_SOURCE_CHARACTERS))


def is_script(path: PathLike) -> bool:
    return Path(path).suffix.lower() in (".cdl", ".cml")


def find_source(name: str, beside: Source | None, bundled_folder: str) -> Path:
    """Look beside the naming file (or in the working folder), then among the bundled files."""
    folder = Path(beside.name).parent if beside else Path()
    for path in (folder / name, BUNDLED / bundled_folder / name):
        if os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises on a name that is too long)
            return path
    raise PymaeError(f"cannot find '{name}' in {folder.resolve()} or among the bundled files")


def find_architecture(name: PathLike) -> Path:
    """A file that exists, or else the bundled architecture of that name."""
    path = Path(name)
    if os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises on a name that is too long)
        return path
    bundled = bundled_architectures()
    if (
        path.suffix in ("", ".nadl")
        and path.parent in (Path(), Path("architectures"))
        and path.stem in bundled
    ):
        return bundled[path.stem]
    if os.path.isdir(path):  # noqa: PTH112
        raise PymaeError(f"{name}: this is a folder; name a .nadl file or a saved network")
    neighbours = [
        str(found) for found in path.parent.glob("*.*") if found.suffix in (".nadl", ".con", ".pymae")
    ]
    hint = did_you_mean(str(path), [*bundled, *neighbours]) or f"; the bundled ones are {', '.join(bundled)}"
    raise PymaeError(f"{name}: no such file or bundled architecture{hint}")


def bundled_architectures() -> dict[str, Path]:
    return {path.stem: path for path in sorted((BUNDLED / "architectures").glob("*.nadl"))}
