"""Collecting an architecture's errors and notes, so that one run reports them all."""

from collections.abc import Iterator
from contextlib import contextmanager

from pymae.errors import Diagnostic, SourceError, Span

MOST_REPORTED = 20


class AlreadyReportedError(Exception):
    """A statement uses something whose own declaration failed, so there is nothing new to say."""


class PastLimitError(SourceError):
    """Ends the whole run, where other errors end one statement."""


class Problems:
    def __init__(self) -> None:
        self._found: dict[Span, Diagnostic] = {}
        self.error_count = 0

    @contextmanager
    def collecting(self) -> Iterator[None]:
        """An error in the block ends the block and is kept for later."""
        try:
            yield
        except SourceError as error:
            for diagnostic in error.diagnostics:
                self.add(diagnostic)
            if isinstance(error, PastLimitError):
                raise PastLimitError(*self.of_severity("error")[:MOST_REPORTED]) from None
        except AlreadyReportedError:
            self.error_count += 1

    def add(self, diagnostic: Diagnostic) -> None:
        """A place keeps its first error, however often a loop comes back to it."""
        self.error_count += diagnostic.severity == "error"
        earlier = self._found.get(diagnostic.span)
        if earlier is None or earlier.severity == "note":
            self._found[diagnostic.span] = diagnostic

    def note(self, span: Span, message: str) -> None:
        self.add(Diagnostic(span, message, "note"))

    def of_severity(self, severity: str) -> list[Diagnostic]:
        found = (diagnostic for diagnostic in self._found.values() if diagnostic.severity == severity)
        return sorted(found, key=lambda d: (d.span.source.name, d.span.line, d.span.column))

    def raise_errors(self) -> None:
        if errors := self.of_severity("error"):
            raise SourceError(*errors[:MOST_REPORTED])
