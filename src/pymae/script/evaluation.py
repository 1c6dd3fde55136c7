"""Compiles CDL expressions to closures. Floats are float32 at every step, as in MAE."""

import operator
import time
from collections.abc import Callable
from functools import cache, partial
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any

import numpy as np

from pymae.engine.callbacks import invoker
from pymae.engine.context import Variable
from pymae.errors import PymaeError, SourceError, Span, error_at
from pymae.graph.model import Value
from pymae.language.arithmetic import (
    BINARY,
    COMPARISONS,
    INT_MAX,
    UNARY,
    Operation,
    Scalar,
    convert,
    to_float,
    to_int,
)
from pymae.language.expressions import (
    Binary,
    Call,
    Conditional,
    Element,
    Expression,
    Name,
    Number,
    Text,
    Time,
    Unary,
)
from pymae.registry.signature import Takes
from pymae.script.calls import LAYER_KINDS, Match, match_call
from pymae.script.scope import Scope

if TYPE_CHECKING:
    from pymae.engine.network import Network

# The commonest operators cannot fail, so they take a shorter path than the rest.
_ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul}
_WHOLE_NUMBERS = int, np.bool_, Integral


class Evaluator:
    def __init__(self, network: "Network", scope: Scope) -> None:
        self._network, self._scope = network, scope
        self._clock_start: float | None = None

    def value(self, node: Expression) -> Callable[[], Value]:
        """For where a string may stand as well as a number."""
        match node:
            case Text(text):
                return lambda: text
            case Name():
                return partial(self._scope.value, node)
            case Call():
                return self._call(node)
        return self.number(node)

    def number(self, node: Expression) -> Callable[[], Scalar]:
        match node:
            case Number(value):
                literal = to_float(value) if isinstance(value, float) else value
                return lambda: literal
            case Name():
                return self._read(node)
            case Unary(sign, operand):
                apply, evaluate = UNARY[sign], self.number(operand)
                return lambda: apply(evaluate())
            case Binary():
                return self._binary(node)
            case Conditional():
                holds, then, otherwise = map(self.number, (node.condition, node.then, node.otherwise))
                return lambda: then() if holds() else otherwise()
            case Element():
                return self._element(node)
            case Time():
                return self._milliseconds
        return _only_numbers(self.value(node), node.span)

    def integer(self, node: Expression) -> Callable[[], int]:
        evaluate = self.number(node)
        return lambda: to_int(evaluate())

    def _read(self, name: Name) -> Callable[[], Scalar]:
        own, text, look_further = self._scope.own, name.text, _only_numbers(self.value(name), name.span)

        def read() -> Scalar:
            found = own.get(text)
            return found.held if type(found) is Variable else look_further()

        return read

    def _binary(self, node: Binary) -> Callable[[], Scalar]:
        left, right = self.number(node.left), self.number(node.right)
        if node.operator in _ARITHMETIC:
            return _arithmetic(_ARITHMETIC[node.operator], left, right)
        apply = BINARY[node.operator]
        is_logical = node.operator in ("&&", "||")
        narrows_operands = node.operator in ("/", *COMPARISONS)

        def evaluate() -> Scalar:
            a, b = left(), right()
            try:
                if (type(a) is int and type(b) is int) or is_logical:
                    return apply(a, b)
                return to_float(apply(to_float(a), to_float(b)) if narrows_operands else apply(a, b))
            except PymaeError as error:
                raise error_at(node.span, str(error)) from None

        return evaluate

    def _element(self, node: Element) -> Callable[[], Scalar]:
        index, array = self.integer(node.index), self._scope.array

        def evaluate() -> Scalar:
            at = index()
            return array(node.array, at).item(at)

        return evaluate

    def _milliseconds(self) -> float:
        now = time.perf_counter()
        if self._clock_start is None:
            self._clock_start = now
        return to_float(1000 * (now - self._clock_start))

    def _call(self, node: Call) -> Callable[[], Value]:
        try:
            match = match_call(node, self._network.graph)
        except SourceError as error:
            return partial(_fail, error)
        arguments = [self._argument(*pair) for pair in zip(node.arguments, match.takes, strict=False)]
        dummies = [self.value(argument) for argument in node.arguments[len(arguments) :]]
        invoke, context_key = invoker(match.callback, match.parameters), f"function {node.name.text}"

        def call() -> Value:
            try:
                values = [argument() for argument in arguments]
                for dummy in dummies:
                    dummy()
                context = self._network.context(context_key)
                context.caller = node.span.source
                return _as_value(invoke(values, context), match)
            except SourceError:
                raise
            except PymaeError as error:
                raise error_at(node.name.span, f"{node.name.text}: {error}") from error.__cause__

        return call

    def _argument(self, node: Expression, takes: Takes) -> Callable[[], object]:
        if takes is Takes.INT:
            return self.integer(node)
        if takes is Takes.FLOAT:
            number = self.number(node)
            return lambda: to_float(number())
        if takes is Takes.TEXT:
            return _only_text(self.value(node), node.span)
        if isinstance(node, Name) and takes is Takes.VARIABLE:
            return partial(self._scope.variable, node)
        if isinstance(node, Name) and takes in (Takes.LAYER, Takes.INPUT):
            return cache(partial(self._named, node, takes))  # No variable can stand for these.
        if isinstance(node, Name):
            return partial(self._named, node, takes)
        if isinstance(node, Text) and takes in LAYER_KINDS:
            return partial(self._layer, node.value, takes)
        return self.value(node)

    def _named(self, name: Name, takes: Takes) -> object:
        """A bare name can also stand for a whole array or a layer."""
        own = self._scope.own.get(name.text)
        if isinstance(own, np.ndarray) and takes in (Takes.ARRAY, Takes.ANYTHING):
            return own
        graph = self._network.graph
        if takes is Takes.ANYTHING and (name.text in self._scope or not graph.find_layer(name.text)):
            return self._scope.value(name)
        spelt_by_constant = graph.constants.get(name.text)
        return self._layer(spelt_by_constant if isinstance(spelt_by_constant, str) else name.text, takes)

    def _layer(self, name: str, takes: Takes) -> object:
        return self._network.input(name) if takes is Takes.INPUT else self._network.layer(name)


def _arithmetic(
    apply: Operation, left: Callable[[], Scalar], right: Callable[[], Scalar]
) -> Callable[[], Scalar]:
    def evaluate() -> Scalar:
        a, b = left(), right()
        result = apply(a, b)
        if type(result) is int:
            return result if abs(result) <= INT_MAX else to_int(result)
        return to_float(apply(to_float(a), to_float(b)))

    return evaluate


def _only_numbers(evaluate: Callable[[], Value], span: Span) -> Callable[[], Scalar]:
    def checked() -> Scalar:
        value = evaluate()
        if isinstance(value, str):
            raise error_at(span, "this is a string, where a number is needed")
        return value

    return checked


def _only_text(evaluate: Callable[[], Value], span: Span) -> Callable[[], str]:
    def checked() -> str:
        value = evaluate()
        if not isinstance(value, str):
            raise error_at(span, "this is a number, where a string is needed")
        return value

    return checked


def _as_value(result: Any, match: Match) -> Value:
    if isinstance(result, str):
        return result
    if result is None or isinstance(result, _WHOLE_NUMBERS):
        return convert(int(result or 0), match.returns or "int")
    if isinstance(result, Real):
        return convert(float(result), match.returns or "float")
    raise PymaeError(f"it returned a {type(result).__name__}, not a number, a string or None")


def _fail(error: SourceError) -> Value:
    raise SourceError(*error.diagnostics)
