"""What classifiers learn from and answer about: named images or rows of a table, perhaps with labels."""

import os
import re
import unicodedata
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from pymae.errors import Notice, PymaeError, did_you_mean
from pymae.files import PathLike
from pymae.library.datasets import read_dataset
from pymae.tables import Table, column_key, read_table

TABLE_SUFFIXES = (".csv", ".tsv", ".txt")
_LABEL_COLUMNS = ("label", "class", "target")
_NAME_COLUMNS = ("item", "id", "name")
_ROW_NUMBERS = ("", "#", column_key("Unnamed: 0"))  # as pandas and spreadsheets head them


@dataclass(frozen=True)
class Examples:
    samples: np.ndarray | Sequence[Path]
    """Rows (sample, column), images, or image files."""
    names: Sequence[str]
    labels: Sequence[str] | None = None
    columns: Sequence[str] | None = None
    """The names of a table's columns, if it has any."""
    label_column: str | None = None
    source: str = "the data"
    roles: str | None = None
    """A letter for each of a table's columns: `y` for the labels, `x` if it is learnt from, or else `-`."""

    def __len__(self) -> int:
        return len(self.samples)

    @property
    def width(self) -> int | None:
        """A table's number of columns; None for images."""
        return (
            self.samples.shape[1] if isinstance(self.samples, np.ndarray) and self.samples.ndim == 2 else None
        )

    def required_labels(self) -> Sequence[str]:
        if self.labels is None:
            raise PymaeError(
                f"{self.source}: it has no labels; give each class a subfolder, "
                "add labels to the table or npz file, or name an IDX file with --labels"
            )
        return self.labels


@dataclass(frozen=True)
class Layout:
    """Which columns of a table mean what. What is left open is worked out from the table."""

    label: str | None = None
    ignored: Sequence[str] = ()
    columns: Sequence[str] | None = None
    width: int | None = None
    needs_labels: bool = True
    roles: str | None = None
    """Those of the first table, which serve for a later one that is as wide and has no header."""


def read_examples(path: PathLike, labels: PathLike | None = None, layout: Layout | None = None) -> Examples:
    """Read a CSV table, or whatever `read_dataset` reads."""
    layout = layout or Layout()
    if Path(path).suffix.lower() in TABLE_SUFFIXES and not Path(path).is_dir():
        if labels:
            raise PymaeError(f"{path}: a table's labels are one of its columns, not a file of their own")
        return _read_rows(path, layout)
    data = read_dataset(path, labels, allow_rows=True, needs_labels=layout.needs_labels)
    if isinstance(data.samples, np.ndarray):
        names = _numbered(path, len(data))
    else:
        names = [clean_name(str(file)) for file in data.samples]
    found = None if data.labels is None else list(map(cache(clean_name), map(str, data.labels.tolist())))
    return Examples(data.samples, names, found, source=str(path))


def clean_name(name: str) -> str:
    """One printable spelling, however a file system composes its accents and whatever bytes it allows."""
    return unicodedata.normalize("NFC", os.fsencode(name).decode(errors="replace"))


def in_order(labels: Iterable[str]) -> list[str]:
    """Each label once: numbers by size, then words."""
    return sorted(set(labels), key=lambda label: (0, len(label), label) if label.isdigit() else (1, 0, label))


def _numbered(path: PathLike, count: int) -> list[str]:
    file = clean_name(Path(path).name)
    return [f"{file}#{number}" for number in range(count)]


def _read_rows(path: PathLike, layout: Layout) -> Examples:
    table = read_table(path, [*_LABEL_COLUMNS, *filter(None, [layout.label, *(layout.columns or ())])])
    label, features = _places(table, layout)
    names = _numbered(path, len(table.rows))
    naming = [table.header.index(name) for name in _NAME_COLUMNS if name in table.header]
    if naming and naming[0] != label:
        names = list(map(clean_name, table.texts(naming[0])))
    return Examples(
        np.array(table.numbers(features)),
        names,
        None if label is None else list(map(_label_of, table.texts(label))),
        [table.header[place] for place in features] if table.has_header else None,
        table.header[label] if table.has_header and label is not None else None,
        str(path),
        "".join("y" if place == label else "-x"[place in features] for place in range(len(table.header))),
    )


def _places(table: Table, layout: Layout) -> tuple[int | None, list[int]]:
    """The place of the labels, and those of the columns to learn from."""
    if table.has_header and layout.columns:
        label = _label_place(table, layout) if layout.needs_labels else None
        return label, [_place_of(name, table) for name in layout.columns]
    roles = layout.roles or ""
    if not table.has_header and len(roles) == len(table.header) and layout.label not in table.header:
        label = roles.index("y") if layout.needs_labels else None
        return label, [place for place, role in enumerate(roles) if role == "x"]
    ignored = [_place_of(name, table) for name in layout.ignored]
    free = [
        place
        for place, name in enumerate(table.header)
        if name not in (*_ROW_NUMBERS, *_NAME_COLUMNS) and place not in ignored
    ]
    numeric = list(filter(table.has_numbers, free))
    if len(numeric) == layout.width and not layout.needs_labels:
        return None, numeric
    label = _label_place(table, layout)
    if words := [table.header[place] for place in free if place not in (label, *numeric)]:
        message = f"{table.path}: columns that hold no numbers are left out: {', '.join(words)}"
        warnings.warn(message, Notice, stacklevel=4)
    if not (features := [_place_of(table.header[place], table) for place in numeric if place != label]):
        raise PymaeError(f"{table.path}: it needs a column of labels and at least one of numbers")
    return (label if layout.needs_labels else None), features


def _label_of(cell: str) -> str:
    """A spreadsheet may show the class 3 as 3.0."""
    return clean_name(re.sub(r"^(-?\d+)[.,]0+$", r"\1", cell))


def _label_place(table: Table, layout: Layout) -> int:
    if layout.label and (table.has_header or layout.width is None or layout.label in table.header):
        return _place_of(layout.label, table)
    if known := next((name for name in _LABEL_COLUMNS if name in table.header), None):
        return _place_of(known, table)
    last, name = len(table.header) - 1, table.header[-1]
    if any(re.fullmatch(r"-?\d*[.,]\d+", _label_of(cell)) for cell in set(table.texts(last))):
        raise PymaeError(
            f"{table.path}: the last column, {name}, holds fractions; name the labels with --label-column"
        )
    message = f"{table.path}: the labels are taken from the last column, {name}"
    warnings.warn(f"{message}; name another with --label-column", Notice, stacklevel=4)
    return last


def _place_of(name: str, table: Table) -> int:
    key = column_key(name)
    if key not in table.header:
        raise PymaeError(f"{table.path}: it has no column named {name}{did_you_mean(key, table.header)}")
    if table.header.count(key) > 1:
        raise PymaeError(f"{table.path}: two columns are named {name}")
    return table.header.index(key)
