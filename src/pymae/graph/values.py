"""An architecture's constants and variables, and the value of an expression among them."""

import math
import numbers
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from pymae.errors import Diagnostic, PymaeError, Source, SourceError, Span, did_you_mean, error_at
from pymae.graph.includes import nested
from pymae.graph.limits import MOST_CHAINED_CONSTANTS
from pymae.graph.model import Value
from pymae.graph.predefined import CONSTANTS, ENGINE_VARIABLES
from pymae.graph.problems import AlreadyReportedError, PastLimitError
from pymae.language import arithmetic
from pymae.language import expressions as syntax
from pymae.language import nadl_tree as tree
from pymae.language.nadl import parse_nadl_expression


class Values:
    """Constants hold in the whole file, the last definition winning; variables are 0 until assigned."""

    def __init__(self, statements: list[tree.Statement]) -> None:
        self.definitions = {s.name.text: s.value for s in statements if isinstance(s, tree.Const)}
        self.variables = dict(ENGINE_VARIABLES)
        for statement in (*statements, *nested(statements)):
            if isinstance(statement, tree.Variable):
                self.variables.setdefault(statement.name.text, arithmetic.convert(0, statement.type))
        self.assigned: set[str] = set()
        self.broken: set[str] = set()
        """Names whose value an error has left unknown."""
        self.evaluations = 0
        self._known: dict[str, Value] = {}
        self._in_progress: set[str] = set()

    def override(self, file: str, overrides: Mapping[str, object]) -> dict[str, Value]:
        """Replace constants. Text stays text for a string constant, and is an expression for the others."""
        for name, value in overrides.items():
            if name not in self.definitions:
                hint = (
                    did_you_mean(name, self.definitions)
                    or f"; it has {', '.join(self.definitions) or 'none'}"
                )
                raise PymaeError(f"{file}: there is no constant '{name}' to set{hint}")
            self.definitions[name] = self._as_expression(name, value)
        self._known.clear()
        return {name: _plain(value) for name, value in overrides.items()}

    def _as_expression(self, name: str, given: object) -> syntax.Expression:
        value = _plain(given)
        source = Source(f"--set {name}", str(value))
        span = Span(source, 1, 1, len(source.text))
        if isinstance(self.evaluate(self.definitions[name]), str):
            return syntax.Text(str(value), span=span)
        return syntax.Number(value, span=span) if isinstance(value, float) else parse_nadl_expression(source)

    def knows(self, name: str) -> bool:
        return name in self.definitions or name in self.variables or name in CONSTANTS

    def assign(self, name: syntax.Name, expression: syntax.Expression) -> None:
        if name.text in self.definitions:
            raise error_at(
                name.span, f"'{name.text}' is a constant; declare it with int or float to change it"
            )
        if name.text not in self.variables:
            hint = did_you_mean(name.text, self.variables) or "; declare it with int or float"
            raise error_at(name.span, f"unknown variable '{name.text}'{hint}")
        is_int = isinstance(self.variables[name.text], int)
        with self._breaking_on_error(name.text):
            self.variables[name.text] = (
                self.whole(expression) if is_int else arithmetic.to_float(self.number(expression))
            )
        self.assigned.add(name.text)
        self._known.clear()

    def number(self, expression: syntax.Expression) -> int | float:
        value = self.evaluate(expression)
        if isinstance(value, str):
            raise error_at(expression.span, f'a number is needed here, not the string "{value}"')
        if not math.isfinite(value):
            raise error_at(expression.span, "this number is too large")
        return value

    def whole(self, expression: syntax.Expression) -> int:
        value = int(self.number(expression))
        if abs(value) > arithmetic.INT_MAX:
            raise error_at(expression.span, f"this is past the limit of {arithmetic.INT_MAX:,} for an int")
        return value

    def evaluate(self, expression: syntax.Expression) -> Value:
        self.evaluations += 1
        try:
            return self._evaluate(expression)
        except SourceError:
            raise
        except PymaeError as error:
            raise error_at(expression.span, str(error)) from None

    def _evaluate(self, expression: syntax.Expression) -> Value:
        match expression:
            case syntax.Number() | syntax.Text():
                return expression.value
            case syntax.Name():
                return self._look_up(expression)
            case syntax.Unary():
                return arithmetic.UNARY[expression.operator](self.number(expression.operand))
            case syntax.Cast():
                return arithmetic.convert(self.number(expression.operand), expression.type)
            case syntax.Conditional():
                return self.evaluate(
                    expression.then if self.number(expression.condition) else expression.otherwise
                )
            case syntax.Binary(operator="==" | "!="):
                is_equal = self.evaluate(expression.left) == self.evaluate(expression.right)
                return int(is_equal == (expression.operator == "=="))
            case syntax.Binary():
                operation = arithmetic.BINARY[expression.operator]
                return operation(self.number(expression.left), self.number(expression.right))
        raise PymaeError("this can stand only as a callback's argument")

    def _look_up(self, name: syntax.Name) -> Value:
        if name.text in self.definitions:
            return self.constant(name.text, name.span)
        if name.text in self.broken:
            raise AlreadyReportedError
        if name.text in self.variables:
            return self.variables[name.text]
        if name.text in CONSTANTS:
            return CONSTANTS[name.text]
        known = [*self.definitions, *self.variables, *CONSTANTS]
        raise PymaeError(f"unknown constant or variable '{name.text}'{did_you_mean(name.text, known)}")

    def constant(self, name: str, span: Span) -> Value:
        if name in self.broken:
            raise AlreadyReportedError
        if name in self._in_progress:
            raise error_at(span, f"the constant '{name}' is defined in terms of itself")
        if len(self._in_progress) > MOST_CHAINED_CONSTANTS:
            raise _too_deep(span)
        if name not in self._known:
            self._in_progress.add(name)
            try:
                with self._breaking_on_error(name):
                    self._known[name] = self.evaluate(self.definitions[name])
            except RecursionError:
                raise _too_deep(span) from None
            finally:
                self._in_progress.remove(name)
        return self._known[name]

    @contextmanager
    def _breaking_on_error(self, name: str) -> Iterator[None]:
        try:
            yield
        except (SourceError, AlreadyReportedError):
            self.broken.add(name)
            raise


def _too_deep(span: Span) -> PastLimitError:
    limit = f"the limit of {MOST_CHAINED_CONSTANTS} constants with short expressions"
    return PastLimitError(Diagnostic(span, f"this ends a chain of definitions that is longer than {limit}"))


def _plain(value: object) -> Value:
    if isinstance(value, numbers.Integral):
        return int(value)
    return float(value) if isinstance(value, numbers.Real) else str(value)
