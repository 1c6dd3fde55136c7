"""Noticing that source files have been saved."""

import time
from collections.abc import Iterable
from pathlib import Path

_SECONDS_BETWEEN_LOOKS = 0.15

_Stamps = dict[str, tuple[int, int] | None]


class Watcher:
    def __init__(self) -> None:
        self._known: _Stamps = {}
        self._last_look: _Stamps = {}
        self._looked_at = 0.0

    def watch_only(self, paths: Iterable[str]) -> None:
        self._known = {path: self._known.get(path) or _stamp(path) for path in paths}

    def watch_too(self, paths: Iterable[str]) -> None:
        self.watch_only([*self._known, *paths])

    def has_news(self) -> bool:
        """True once for each change, when the files have stopped changing: an editor may write in pieces."""
        if time.monotonic() < self._looked_at + _SECONDS_BETWEEN_LOOKS:
            return False
        before, self._last_look = self._last_look, {path: _stamp(path) for path in self._known}
        self._looked_at = time.monotonic()
        if self._known == self._last_look or before != self._last_look:
            return False
        self._known = self._last_look
        return True


def _stamp(path: str) -> tuple[int, int] | None:
    try:
        status = Path(path).stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size
