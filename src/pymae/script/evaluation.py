"""Compiles CDL expressions to Python's."""

import ast
from collections.abc import Callable
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any

import numpy as np

from pymae.engine.callbacks import invoker
from pymae.errors import PymaeError, SourceError
from pymae.graph.model import Value
from pymae.language.arithmetic import Scalar, convert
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
from pymae.script.assembly import LOAD, Assembly
from pymae.script.calls import LAYER_KINDS, Match, match_call
from pymae.script.operators import Operators, Typed
from pymae.script.scope import Scope, only_number

if TYPE_CHECKING:
    from pymae.engine.network import Network

_WHOLE_NUMBERS = int, np.bool_, Integral
_REAL_NUMBERS = float, Real


class Evaluator:
    """One that `assumes` takes each name to keep the type that it has now.

    Its code is much faster. If it is wrong, or the script is, that code raises one of `MISSES`.
    """

    MISSES = NameError, ArithmeticError, IndexError, TypeError, ValueError, PymaeError

    def __init__(self, network: "Network", scope: Scope, assembly: Assembly, *, assumes: bool) -> None:
        self._network, self._scope, self._assembly, self._assumes = network, scope, assembly, assumes
        self.operators = Operators(assembly)

    def value(self, node: Expression) -> ast.expr:
        """For where a string may stand as well as a number."""
        match node:
            case Text(text):
                return self._assembly.refer(text)
            case Name():
                return self._assembly.call(self._scope.value, node)
            case Call():
                return self._call(node)
        return self.number(node)

    def number(self, node: Expression) -> ast.expr:
        return self.operators.exact(self.typed(node))

    def integer(self, node: Expression) -> ast.expr:
        return self.operators.as_int(self.typed(node))

    def typed(self, node: Expression) -> Typed:
        assembly, operators = self._assembly, self.operators
        match node:
            case Number(value):
                return operators.literal(value)
            case Name():
                return self.in_place(node, LOAD) or Typed(assembly.call(self._scope.number, node))
            case Binary():
                combine = operators.native if self._assumes else operators.general
                return combine(node, self.typed(node.left), self.typed(node.right))
            case Unary(sign, operand):
                return operators.unary(sign, self.typed(operand))
            case Conditional():
                return operators.conditional(*map(self.typed, (node.condition, node.then, node.otherwise)))
            case Element(array, index):
                found = self.in_place(node, LOAD)
                return found or Typed(assembly.call(self._scope.element, array, self.integer(index)))
            case Time():
                return Typed(assembly.call(self._scope.milliseconds), "float")
        return Typed(assembly.call(only_number, self.value(node), node.span))

    def in_place(self, node: Name | Element, use: ast.expr_context) -> Typed | None:
        """Where a number is held, if that can be assumed."""
        if not self._assumes:
            return None
        assembly, name = self._assembly, node if isinstance(node, Name) else node.array
        found = self._scope.share(name.text, is_array=name is not node, is_written=use is not LOAD)
        if found is None:
            return None
        label, type = found
        holder = assembly.node(ast.Name, label, LOAD)
        if isinstance(node, Name):
            return Typed(assembly.node(ast.Attribute, holder, "held", use), type)
        # Python would count a negative index from the end, but refuses None.
        first, again = assembly.keep(self.integer(node.index))
        is_natural = self.operators.compare(first, ">=", assembly.constant(0))
        index = assembly.node(ast.IfExp, is_natural, again, assembly.constant(None))
        return Typed(assembly.node(ast.Subscript, holder, index, use), type)

    def _call(self, node: Call) -> ast.expr:
        assembly = self._assembly
        try:
            match = match_call(node, self._network.graph)
        except SourceError as error:
            return assembly.call(_fail, error)
        outer, assembly.line = assembly.line, assembly.place(node.name.span, f"{node.name.text}: ")
        arguments = [self._argument(*pair) for pair in zip(node.arguments, match.takes, strict=False)]
        dummies = map(self.value, node.arguments[len(arguments) :])
        call = assembly.call(_caller(self._network, node, match), *arguments, *dummies)
        assembly.line = outer
        return call

    def _argument(self, node: Expression, takes: Takes) -> ast.expr:
        """A bare name can also stand for a whole array or a layer."""
        assembly, scope, graph = self._assembly, self._scope, self._network.graph
        match node:
            case _ if takes is Takes.INT:
                return self.integer(node)
            case _ if takes is Takes.FLOAT:
                return self.operators.as_float(self.typed(node))
            case Text(text):
                return self._layer(text, takes) if takes in LAYER_KINDS else self.value(node)
            case _ if takes is Takes.TEXT:
                return assembly.call_at(node.span, _only_text, self.value(node))
            case Name() if takes is Takes.VARIABLE:
                return assembly.call(scope.lend, node)
            case Name(text) if takes is Takes.ANYTHING:
                layer = self._network.layer(text) if graph.find_layer(text) else None
                return assembly.call(scope.anything, node, layer)
            case Name(text):
                spelt = graph.constants.get(text)
                named = self._layer(spelt if isinstance(spelt, str) else text, takes)
                if takes is not Takes.ARRAY:
                    return named
                is_array, array = assembly.call(scope.is_array, text), assembly.call(scope.own.get, text)
                return assembly.node(ast.IfExp, is_array, array, named)
        return self.value(node)

    def _layer(self, name: str, takes: Takes) -> ast.expr:
        find = self._network.input if takes is Takes.INPUT else self._network.layer
        return self._assembly.call(find, name)


def _caller(network: "Network", node: Call, match: Match) -> Callable[..., Value]:
    invoke, count = invoker(match.callback, match.parameters), len(match.parameters)
    context_key, source = f"function {node.name.text}", node.span.source

    def call(*values: object) -> Value:
        context = network.context(context_key)
        context.caller = source
        return _as_value(invoke(values[:count], context), match)

    return call


def _only_text(value: Value) -> str:
    if not isinstance(value, str):
        raise PymaeError("this is a number, where a string is needed")
    return value


def _as_value(result: Any, match: Match) -> Value:
    if result is None or type(result) is int:  # The commonest first: abstract types are slow to test for.
        return convert(result or 0, match.returns or "int")
    if isinstance(result, str):
        return result
    if not isinstance(result, float) and isinstance(result, _WHOLE_NUMBERS):
        return convert(int(result), match.returns or "int")
    if isinstance(result, _REAL_NUMBERS):
        return convert(float(result), match.returns or "float")
    raise PymaeError(f"it returned a {type(result).__name__}, not a number, a string or None")


def _fail(error: SourceError) -> Scalar:
    raise SourceError(*error.diagnostics)
