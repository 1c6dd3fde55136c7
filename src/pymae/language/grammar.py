"""What the parser needs to know about one language."""

import hashlib
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from lark import Lark

END = "$END"


@dataclass(frozen=True)
class Grammar:
    """`makers` turn a rule's children into a node. The other tables serve error messages."""

    name: str
    makers: Mapping[str, Callable[..., Any]]
    usable_as_names: frozenset[str]
    forms: Mapping[str, str]
    advice: Mapping[str, str]
    starts: tuple[str, ...] = ("start",)

    def compile(self, *, strict: bool = False, cache: Path | None = None) -> Lark:
        return Lark.open(
            str(Path(__file__).with_name(f"{self.name.lower()}.lark")),
            parser="lalr",
            lexer="basic",
            start=[*self.starts, "foreign"],
            propagate_positions=True,
            strict=strict,
            cache=str(cache) if cache else False,
        )

    @cached_property
    def lark(self) -> Lark:
        return self.compile(cache=_cache_file(self.name))

    @cached_property
    def spellings(self) -> dict[str, str]:
        """How each keyword and sign is written, by the name of its terminal."""
        return {t.name: t.pattern.value for t in self.lark.terminals if t.pattern.type == "str"}

    @cached_property
    def statement_starts(self) -> set[str]:
        """The terminals that a statement can begin with."""
        return self.lark.parse_interactive("", "start").accepts() - {END}

    @cached_property
    def statement_words(self) -> list[str]:
        return sorted(self.spellings[name] for name in self.statement_starts if name in self.spellings)


def _cache_file(language: str) -> Path | None:
    """Lark's cache is a pickle, so it belongs in the user's own folder and never in a shared one."""
    grammars = b"".join(map(Path.read_bytes, sorted(Path(__file__).parent.glob("*.lark"))))
    try:
        folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "pymae")
        folder.mkdir(0o700, parents=True, exist_ok=True)
    except (OSError, RuntimeError):  # The home folder is read-only, or there is none.
        return None
    return folder / f"{language.lower()}-{hashlib.sha256(grammars).hexdigest()[:12]}.pickle"
