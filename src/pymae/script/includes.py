"""A script's statements, and those of the scripts that it includes."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path

from pymae.errors import PymaeError, Source, error_at
from pymae.language.cdl import parse_cdl
from pymae.language.cdl_tree import ControlFlow, Include, Statement
from pymae.language.expressions import Node
from pymae.language.sources import find_source, read_source

MAX_INCLUDE_DEPTH = 16
CACHED_SCRIPTS = 256

statements_of = lru_cache(CACHED_SCRIPTS)(parse_cdl)


def included_source(include: Include) -> Source:
    try:
        return read_source(find_source(include.path.value, include.span.source, "cdl"))
    except PymaeError as error:
        raise error_at(include.path.span, str(error)) from None


def children(node: Node) -> list[Node]:
    found: list[Node] = []
    for value in vars(node).values():
        if isinstance(value, Node):
            found.append(value)
        elif isinstance(value, tuple):
            found += value
    return found


def with_included(statements: Sequence[Statement]) -> list[Statement]:
    """These statements, then those of each file that they include, directly or not, once."""
    found: dict[Path, Sequence[Statement]] = {}

    def follow(block: Sequence[Statement], chain: tuple[Path, ...]) -> None:
        for include in (node for node in nested(block) if isinstance(node, Include)):
            source = included_source(include)
            path = Path(source.name).resolve()
            if path in chain:
                raise error_at(include.span, f"'{include.path.value}' includes itself")
            if len(chain) == MAX_INCLUDE_DEPTH:
                raise error_at(include.span, f"includes nest deeper than the limit of {MAX_INCLUDE_DEPTH}")
            if path not in found:
                found[path] = statements_of(source)
                follow(found[path], (*chain, path))

    follow(statements, ())
    return [*statements, *(statement for block in found.values() for statement in block)]


def nested(statements: Sequence[Statement]) -> Iterator[Statement]:
    """Each statement, followed by those inside it."""
    for statement in statements:
        yield statement
        if isinstance(statement, ControlFlow):
            yield from nested([child for child in children(statement) if isinstance(child, Statement)])
