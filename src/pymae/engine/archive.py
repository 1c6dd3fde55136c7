"""The container of saved files: a zip of one JSON manifest and numpy arrays. Nothing in it is pickled."""

import json
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from pymae.errors import PymaeError
from pymae.files import PathLike, naming_failures, replacing
from pymae.graph.limits import refuse_past_memory

FORMAT_VERSION = 1
_MANIFEST = "pymae.json"
_ARRAY = "$array"
_LARGEST_COMPRESSED = 2**22


def is_archive(path: PathLike) -> bool:
    with naming_failures(path), Path(path).open("rb") as file:
        return file.read(4) == b"PK\x03\x04"


def write_archive(path: PathLike, contents: dict[str, Any]) -> None:
    """`contents` is JSON data in which any value may also be an array."""
    arrays: list[np.ndarray] = []

    def set_aside(value: object) -> object:
        if isinstance(value, np.generic):
            return value.item()
        assert isinstance(value, np.ndarray)
        arrays.append(value)
        return {_ARRAY: len(arrays) - 1}

    manifest = json.dumps({"format": FORMAT_VERSION, **contents}, default=set_aside, indent=1)
    with replacing(path) as draft, zipfile.ZipFile(draft, "w") as archive:
        archive.writestr(zipfile.ZipInfo(_MANIFEST), manifest, zipfile.ZIP_DEFLATED)
        for number, array in enumerate(arrays):
            entry = zipfile.ZipInfo(f"{number}.npy")
            # The large arrays are patterns, which are slow to compress and shrink little.
            entry.compress_type = (
                zipfile.ZIP_DEFLATED if array.nbytes <= _LARGEST_COMPRESSED else zipfile.ZIP_STORED
            )
            with archive.open(entry, "w", force_zip64=True) as file:
                np.lib.format.write_array(file, array, allow_pickle=False)


def read_archive(path: PathLike) -> dict[str, Any]:
    with naming_failures(path), damage_named(path), zipfile.ZipFile(path) as archive:
        refuse_past_memory(sum(entry.file_size for entry in archive.infolist()), str(path))

        def bring_back(found: dict[str, Any]) -> object:
            if _ARRAY not in found:
                return found
            with archive.open(f"{found[_ARRAY]}.npy") as file:
                return np.lib.format.read_array(file, allow_pickle=False)

        manifest = archive.read(_MANIFEST)
        if (version := json.loads(manifest)["format"]) > FORMAT_VERSION:
            raise PymaeError(f"{path}: it has format {version}, from a newer pymae; upgrade pymae to open it")
        return json.loads(manifest, object_hook=bring_back)


@contextmanager
def damage_named(path: PathLike) -> Iterator[None]:
    try:
        yield
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        LookupError,
        TypeError,
        ValueError,
        NotImplementedError,
    ) as error:
        raise PymaeError(f"{path}: this is not a saved network, or it is damaged ({error})") from error


def is_storable(value: object) -> bool:
    if isinstance(value, dict):
        return all(
            isinstance(key, str) and key != _ARRAY and is_storable(item) for key, item in value.items()
        )
    if isinstance(value, list | tuple):
        return all(map(is_storable, value))
    if isinstance(value, np.ndarray | np.generic):
        return value.dtype.kind in "biufU"
    return value is None or isinstance(value, str | int | float)
