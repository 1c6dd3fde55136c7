"""Tables of numbers, as spreadsheets and people save them."""

import csv
import math
import re
from collections.abc import Iterator, Sequence

from pymae.errors import PymaeError
from pymae.files import PathLike, read_text

MOST_CHARACTERS = 50_000_000


def read_columns(path: PathLike, names: Sequence[str]) -> list[tuple[int, list[float]]]:
    """Each row's line number and its numbers in the named columns. With no header, columns go by order.

    Titles above the header, empty rows and `# ` comments are passed over.
    """
    lines = read_text(path, MOST_CHARACTERS).split("\n")
    try:
        start, delimiter, header = _find_start(path, lines, names)
        columns = [header.index(name) for name in names]
        return [
            (line, _numbers(f"{path}:{line}", cells, header, columns))
            for line, cells in _rows(lines, start, delimiter)
        ]
    except csv.Error as error:
        raise PymaeError(f"{path}: this is not a CSV table: {error}") from None


def _find_start(path: PathLike, lines: list[str], names: Sequence[str]) -> tuple[int, str, list[str]]:
    """Where the data begins, what separates its cells, and what its columns are called."""
    for index, line in enumerate(lines[:100]):
        for delimiter in ";\t, ":
            cells = next((cells for _, cells in _rows([line], 0, delimiter)), [])
            header = [re.sub(r"[\s-]+", "_", cell.lower()) for cell in cells]
            if set(names) <= set(header) and (delimiter != " " or len(header) == len(names)):
                if repeated := [name for name in names if header.count(name) > 1]:
                    raise PymaeError(f"{path}:{index + 1}: two columns are named {repeated[0]}")
                return index + 1, delimiter, header
    for delimiter in ";\t, ":
        line_number, cells = next(_rows(lines, 0, delimiter), (1, []))
        if len(cells) == len(names) and all(
            re.fullmatch(r"[-+]?[\d.,]+(e[-+]?\d+)?", cell) for cell in cells
        ):
            return line_number - 1, delimiter, list(names)
    raise PymaeError(f"{path}:{line_number}: expected a header row with the columns {', '.join(names)}")


def _rows(lines: list[str], start: int, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True)
    for row in reader:
        cells = [cell.strip() for cell in row]
        while cells and not cells[-1]:
            cells.pop()
        if cells and not re.match(r"#(\s|$)", cells[0]):  # not a spreadsheet's #N/A
            yield start + reader.line_num, cells


def _numbers(place: str, cells: list[str], header: list[str], columns: list[int]) -> list[float]:
    if len(cells) > len(header):
        raise PymaeError(f"{place}: {len(cells)} values stand under {len(header)} columns")
    return [
        _number(place, header[column], cells[column] if column < len(cells) else "") for column in columns
    ]


def _number(place: str, name: str, text: str) -> float:
    if not text:
        raise PymaeError(f"{place}: {name} is missing")
    if re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", text):
        raise PymaeError(
            f"{place}: the comma in {name} = {text} may mark decimals or thousands; use a point or none"
        )
    try:
        number = float(text.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise PymaeError(f"{place}: {name} must be a number, not '{text[:40]}'")
    return number
