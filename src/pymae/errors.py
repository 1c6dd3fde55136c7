"""What pymae tells its user when something is wrong: errors and notices, held as data."""

import difflib
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Literal

_EXCERPT_WIDTH = 100


@dataclass(frozen=True)
class Source:
    """A program's text. `name` is the path as the user gave it, or a label such as `<console>`."""

    name: str
    text: str = field(repr=False)


@dataclass(frozen=True)
class Span:
    """A stretch of one line of a source. Lines and columns count from 1."""

    source: Source
    line: int
    column: int
    length: int = 1

    def __str__(self) -> str:
        return f"{self.source.name}:{self.line}:{self.column}"

    def excerpt(self) -> str:
        """The line, or the part of a long one that matters, over a row of carets."""
        text = self.source.text.split("\n")[self.line - 1]
        start = max(0, self.column - _EXCERPT_WIDTH + 20) if len(text) > _EXCERPT_WIDTH else 0
        shown = "".join(c if c.isprintable() else " " for c in text[start : start + _EXCERPT_WIDTH])
        indent = self.column - 1 - start
        carets = max(1, min(self.length, len(shown) - indent))
        return f"    {shown.rstrip()}\n    {' ' * indent}{'^' * carets}"


@dataclass(frozen=True)
class Diagnostic:
    span: Span
    message: str
    severity: Literal["error", "note"] = "error"

    def __str__(self) -> str:
        label = "note: " if self.severity == "note" else ""
        return f"{self.span}: {label}{self.message}\n{self.span.excerpt()}"


class PymaeError(Exception):
    """Bad input or a failure that the user can mend. The message names the file, place and cause."""


class SourceError(PymaeError):
    """One or more problems at known places in NADL or CDL text."""

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__(*diagnostics)
        self.diagnostics = diagnostics

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))


class Notice(UserWarning):
    """Something that the user should know, though the work goes on."""


@contextmanager
def showing_notices(show: Callable[[object], None]) -> Iterator[None]:
    """Hand each warning's message to `show`, without Python's file name and line."""
    with warnings.catch_warnings():
        warnings.simplefilter("default", Notice)
        warnings.showwarning = lambda message, *_: show(message)  # type: ignore[assignment]
        yield


def error_at(span: Span, message: str) -> SourceError:
    return SourceError(Diagnostic(span, message))


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A clause to append to a message about an unknown name; empty when nothing is close."""
    by_lower_case = {candidate.lower(): candidate for candidate in known}
    close = difflib.get_close_matches(name.lower(), by_lower_case, n=1, cutoff=0.7)
    return f"; did you mean '{by_lower_case[close[0]]}'?" if close else ""
