"""Builds a Python function from `ast` nodes. A script's text reaches it only as objects, never as code."""

import ast
import traceback
from collections.abc import Callable
from typing import Any, TypeVar

from pymae.errors import PymaeError, Span, error_at

Kind = TypeVar("Kind", bound=ast.AST)

LOAD, STORE = ast.Load(), ast.Store()
_NO_ARGUMENTS = ast.arguments([], [], None, [], [], None, [])
_FILE, _PLACES = "<CDL>", "places"


class Assembly:
    """One function in the making. Each line number stands for a place in the script.

    So a failure is located by its traceback, at no cost to code that does not fail.
    """

    def __init__(self, shared: dict[str, object]) -> None:
        """The function finds what is in `shared` by name, as it stands at that moment."""
        self._places: list[tuple[Span, str]] = []
        self._globals: dict[str, Any] = {"__builtins__": shared, _PLACES: self._places}
        self._functions: dict[object, ast.expr] = {}
        self._temporaries = 0
        self.line = 0

    def place(self, span: Span, prefix: str = "") -> int:
        """A new line, whose failures are reported at `span`, with `prefix` before their message."""
        self._places.append((span, prefix))
        return len(self._places)

    def node(self, kind: Callable[..., Kind], *fields: object) -> Kind:
        return kind(*fields, lineno=self.line, col_offset=0)

    def constant(self, value: float | None) -> ast.expr:
        return self.node(ast.Constant, value)

    def refer(self, value: object) -> ast.expr:
        """Code that gives this very object, unless it is code already."""
        if isinstance(value, ast.expr):
            return value
        name = f"k{len(self._globals)}"
        self._globals[name] = value
        return self.node(ast.Name, name, LOAD)

    def call(self, function: object, *arguments: object) -> ast.expr:
        if function not in self._functions:
            self._functions[function] = self.refer(function)
        return self.node(ast.Call, self._functions[function], list(map(self.refer, arguments)), [])

    def call_at(self, span: Span, function: object, *arguments: object) -> ast.expr:
        """A call whose own failure is reported at `span`. Those of its arguments are not."""
        call = self.call(function, *arguments)
        call.lineno = self.place(span)
        return call

    def keep(self, value: ast.expr) -> tuple[ast.expr, ast.expr]:
        """Code that evaluates `value`, and code that then gives the same result again."""
        self._temporaries += 1
        name = f"t{self._temporaries}"
        first = self.node(ast.NamedExpr, self.node(ast.Name, name, STORE), value)
        return first, self.node(ast.Name, name, LOAD)

    def finish(self, body: list[ast.stmt]) -> Callable[[], object]:
        function = self.node(ast.FunctionDef, "script", _NO_ARGUMENTS, body or [self.node(ast.Pass)], [])
        exec(compile(ast.Module([function], []), _FILE, "exec"), self._globals)
        script: Callable[[], object] = self._globals.pop("script")
        return script


def located(error: PymaeError) -> PymaeError:
    """The error at the place of the innermost assembled code that it passed through."""
    frames = traceback.walk_tb(error.__traceback__)
    *_, (frame, line) = (entry for entry in frames if entry[0].f_code.co_filename == _FILE)
    span, prefix = frame.f_globals[_PLACES][line - 1]
    return error_at(span, f"{prefix}{error}")
