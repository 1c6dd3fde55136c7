"""Tables, as spreadsheets and people save them."""

import csv
import io
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import islice

from pymae.errors import PymaeError
from pymae.files import PathLike, read_text

MOST_CHARACTERS = 50_000_000
_DELIMITERS = ";\t, "
_OPENING_LINES = 100
_NUMBER = re.compile(r"[-+\N{MINUS SIGN}]?[.,]?\d[\d.,]*(e[-+]?\d+)?", re.IGNORECASE)
_GROUPED = {mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}(\{mark}\d{{3}})+([^\d{mark}]\d+)?") for mark in ".,"}
_PLAIN_SIGNS = str.maketrans(",\N{MINUS SIGN}", ".-", "\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}")

Row = tuple[int, list[str]]
"""A line's number and its cells."""


@dataclass(frozen=True)
class Table:
    path: PathLike
    header: list[str]
    """Each column's `column_key`."""
    rows: list[Row]
    has_header: bool = True

    def numbers(self, columns: Sequence[int]) -> list[list[float]]:
        rows = [(line, self._cells(line, cells, columns)) for line, cells in self.rows]
        with suppress(ValueError):  # Most tables hold plain numbers, which are far quicker to read.
            plain = [list(map(float, texts)) for _, texts in rows]
            if math.isfinite(sum(map(sum, plain))):
                return plain
        decimal_marks = {_decimal_mark(text) for _, texts in rows for text in texts} - {""}
        mark = decimal_marks.pop() if len(decimal_marks) == 1 else ""
        return [
            [self._number(line, column, text, mark) for column, text in zip(columns, texts, strict=True)]
            for line, texts in rows
        ]

    def has_numbers(self, column: int) -> bool:
        cells = (cells[column] for _, cells in self.rows if column < len(cells))
        return any(_NUMBER.match(cell) for cell in cells)

    def texts(self, column: int) -> list[str]:
        texts = [self._cells(line, cells, [column])[0] for line, cells in self.rows]
        for (line, _), text in zip(self.rows, texts, strict=True):
            if "\N{REPLACEMENT CHARACTER}" in text:
                raise PymaeError(f"{self.path}:{line}: '{text[:40]}' is not UTF-8; save the table as UTF-8")
        return texts

    def _cells(self, line: int, cells: list[str], columns: Sequence[int]) -> list[str]:
        if len(cells) > len(self.header):
            raise PymaeError(
                f"{self.path}:{line}: {len(cells)} values stand under {len(self.header)} columns"
            )
        texts = [cells[column] if column < len(cells) else "" for column in columns]
        if "" in texts:
            raise PymaeError(f"{self.path}:{line}: {self.header[columns[texts.index('')]]} is missing")
        return texts

    def _number(self, line: int, column: int, text: str, decimal_mark: str) -> float:
        grouping = "." if decimal_mark == "," else ","
        is_grouped = grouping in text and _GROUPED[grouping].fullmatch(text)
        if is_grouped and not decimal_mark:
            raise PymaeError(
                f"{self.path}:{line}: the comma in {self.header[column]} = {text} may mark decimals or "
                "thousands; use a point or none"
            )
        digits = text.replace(grouping, "") if is_grouped else text
        try:
            number = float(digits.translate(_PLAIN_SIGNS))
        except ValueError:
            number = math.nan
        if not math.isfinite(number):
            raise PymaeError(f"{self.path}:{line}: {self.header[column]} must be a number, not '{text[:40]}'")
        return number


def column_key(name: str) -> str:
    """What is compared when a column is looked up by name."""
    return re.sub(r"[\s-]+", "_", unicodedata.normalize("NFC", name).lower())


def read_columns(path: PathLike, names: Sequence[str]) -> list[tuple[int, list[float]]]:
    """Each row's line number and its numbers in the named columns. With no header, columns go by order.

    Titles above the header, empty rows and `# ` comments are passed over.
    """
    with _lines_of(path) as lines:
        start, delimiter, header = _find_start(path, lines, names)
        table = Table(path, header, _all_rows(path, lines, start, delimiter))
    numbers = table.numbers([header.index(name) for name in names])
    return [(line, found) for (line, _), found in zip(table.rows, numbers, strict=True)]


def read_table(path: PathLike, likely_names: Iterable[str]) -> Table:
    """A table of mostly numbers, whose columns are not known beforehand. With no header they are numbered.

    The header is the row that has one of the `likely_names`, or else the one just above the numbers.
    """
    with _lines_of(path) as lines:
        delimiter = next((mark for mark in _DELIMITERS if _usual_width(_rows(lines, 0, mark)) > 1), ";")
        rows = _all_rows(path, lines, 0, delimiter)
    width, likely = _usual_width(rows), set(map(column_key, likely_names))
    opening = [cells for _, cells in rows[:_OPENING_LINES]]
    counts = [sum(bool(_NUMBER.fullmatch(cell)) for cell in cells) for cells in opening]
    named = [len(cells) >= width and _is_header(cells, likely) for cells in opening]
    is_data = [
        2 * count > max(counts) and len(cells) >= width for count, cells in zip(counts, opening, strict=True)
    ]
    first = is_data.index(True) if any(is_data) else len(rows)
    start = named.index(True) + 1 if any(named[: first + 1]) else first
    if start == len(rows):
        raise PymaeError(f"{path}: it holds no rows of numbers")
    if start and len(opening[start - 1]) >= width:
        return Table(path, list(map(column_key, opening[start - 1])), rows[start:])
    return Table(path, [f"column_{number + 1}" for number in range(width)], rows, has_header=False)


def as_csv(rows: Iterable[Sequence[str]]) -> bytes:
    """In UTF-8. An apostrophe goes before any text that a spreadsheet would run as a formula."""

    def as_text(cell: str) -> str:
        is_formula = re.match(r"\s*(=|[-+@].)", cell, re.DOTALL) and not _NUMBER.fullmatch(cell)
        return f"'{cell}" if is_formula else cell

    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(as_text, row) for row in rows)
    return text.getvalue().encode()


@contextmanager
def _lines_of(path: PathLike) -> Iterator[list[str]]:
    try:
        yield io.StringIO(read_text(path, MOST_CHARACTERS)).readlines()
    except csv.Error as error:
        raise PymaeError(f"{path}: this is not a CSV table: {error}") from None


def _find_start(path: PathLike, lines: list[str], names: Sequence[str]) -> tuple[int, str, list[str]]:
    """Where the data begins, what separates its cells, and what its columns are called."""
    for index, line in enumerate(lines[:_OPENING_LINES]):
        for delimiter in _DELIMITERS:
            cells = next((cells for _, cells in _rows([line], 0, delimiter)), [])
            header = list(map(column_key, cells))
            if set(names) <= set(header) and (delimiter != " " or len(header) == len(names)):
                if repeated := [name for name in names if header.count(name) > 1]:
                    raise PymaeError(f"{path}:{index + 1}: two columns are named {repeated[0]}")
                return index + 1, delimiter, header
    for delimiter in _DELIMITERS:
        line_number, cells = next(_rows(lines, 0, delimiter), (1, []))
        if len(cells) == len(names) and all(map(_NUMBER.fullmatch, cells)):
            return line_number - 1, delimiter, list(names)
    raise PymaeError(f"{path}:{line_number}: expected a header row with the columns {', '.join(names)}")


def _is_header(cells: list[str], likely_names: set[str]) -> bool:
    """pandas numbers the columns that have no names."""
    numbers = list(map(str, range(len(cells))))
    counts_up = len(cells) > 3 and cells in (numbers, ["", *numbers[:-1]])
    return counts_up or not likely_names.isdisjoint(map(column_key, cells))


def _all_rows(path: PathLike, lines: list[str], start: int, delimiter: str) -> list[Row]:
    # A quote that is never closed would swallow the rows below it, and this last one too.
    rows = list(_rows([*lines, "end"], start, delimiter))
    if rows[-1:] != [(len(lines) + 1, ["end"])]:
        whole = max((line for line, _ in rows if line <= len(lines)), default=start)
        line = next(number for number, text in enumerate(lines[whole:], whole + 1) if '"' in text)
        raise PymaeError(f"{path}:{line}: a quotation mark is never closed")
    return rows[:-1]


def _rows(lines: list[str], start: int, delimiter: str) -> Iterator[Row]:
    reader = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True)
    for row in reader:
        cells = [cell.strip() for cell in row]
        while cells and not cells[-1]:
            cells.pop()
        # A spreadsheet's #N/A is no comment, nor is a column or a label that is called #.
        if cells and not re.match("#( |$)", delimiter.join(cells[:2])):
            yield start + reader.line_num, cells


def _usual_width(rows: Iterable[Row]) -> int:
    widths = Counter(len(cells) for _, cells in islice(rows, _OPENING_LINES))
    return max(widths, key=lambda width: (widths[width], width), default=0)


def _decimal_mark(text: str) -> str:
    """The number's last point or comma, unless that could as well be grouping thousands."""
    mark = "." if text.rfind(".") > text.rfind(",") else ","
    return mark if mark in text and not _GROUPED[mark].fullmatch(text) else ""
