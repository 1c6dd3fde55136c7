"""Replacing each `include` by the statements of its file."""

from collections.abc import Callable, Iterator
from pathlib import Path

from pymae.errors import PymaeError, Source, SourceError, error_at
from pymae.language import nadl_tree as tree
from pymae.language.nadl import parse_nadl
from pymae.language.sources import find_source, read_source

Finder = Callable[[Source, str], Source]
"""Gives the file that an including source means by a name."""

MOST_INCLUDES = 100


def find_on_disk(including: Source, name: str) -> Source:
    return read_source(find_source(name, including, "architectures"))


def expand(source: Source, find: Finder) -> tuple[list[tree.Statement], dict[tuple[str, str], Source]]:
    """The whole program, and the files that it took in. A file that is included again adds nothing."""
    included: dict[tuple[str, str], Source] = {}
    seen = {Path(source.name).resolve()}

    def statements_of(file: Source) -> Iterator[tree.Statement]:
        for statement in parse_nadl(file):
            if not isinstance(statement, tree.Include):
                yield statement
                continue
            name = statement.path
            try:
                if len(included) == MOST_INCLUDES:
                    raise PymaeError(f"more than the limit of {MOST_INCLUDES} included files")
                found = included[file.name, name.value] = find(file, name.value)
            except SourceError:
                raise
            except PymaeError as error:
                raise error_at(name.span, str(error)) from None
            if (path := Path(found.name).resolve()) not in seen:
                seen.add(path)
                yield from statements_of(found)

    return list(statements_of(source)), included


def nested(statements: tree.Block | list[tree.Statement]) -> Iterator[tree.Statement]:
    """Every statement inside these statements' loops and branches."""
    inner: tree.Block
    for statement in statements:
        match statement:
            case tree.For():
                inner = (statement.start, statement.step, *statement.body)
            case tree.While() | tree.DoWhile():
                inner = statement.body
            case tree.If():
                inner = statement.then + statement.otherwise
            case _:
                continue
        yield from inner
        yield from nested(inner)
