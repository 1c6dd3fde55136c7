"""Resolving a callback's name and arguments, and checking them against its signature."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from pymae.errors import Span, did_you_mean, error_at
from pymae.graph.model import Argument, Call, InputSpec, LayerName, LayerSpec, VariableName
from pymae.graph.problems import Problems
from pymae.graph.values import Values
from pymae.language import expressions as syntax
from pymae.registry.catalogue import Registry
from pymae.registry.definitions import Callback, Homonym, Role
from pymae.registry.signature import Parameter, Takes


@dataclass(frozen=True)
class WrittenCall:
    """A call whose numbers are fixed. Its layer names wait until the whole file has been read."""

    role: Role
    name: syntax.Name
    arguments: tuple[tuple[Argument, Span], ...]


def format_letters(format: syntax.Text) -> str:
    letters = re.sub(r"[%\s]", "", format.value)
    if wrong := re.search(r"[^dfsp]", letters):
        raise error_at(format.span, f"'{wrong[0]}' is not a format letter; use %d, %f, %s or %p")
    return letters


def read_call(role: Role, call: syntax.Call, values: Values, problems: Problems) -> WrittenCall:
    """MAE's format string may come first. It converts each argument by its letter and drops any extra."""
    first, expressions = next(iter(call.arguments), None), call.arguments
    letters = "?" * len(expressions)
    if isinstance(first, syntax.Text) and (first.value.lstrip()[:1] in ("", "%")):
        letters, expressions = format_letters(first), expressions[1:]
        if len(letters) > len(expressions):
            problems.note(
                first.span, f"the format names {len(letters)} arguments, but {len(expressions)} follow"
            )
    pairs = zip(expressions, letters, strict=False)
    return WrittenCall(role, call.name, tuple((_argument(e, letter, values), e.span) for e, letter in pairs))


def _argument(expression: syntax.Expression, letter: str, values: Values) -> Argument:
    if isinstance(expression, syntax.Reference):
        name = expression.name.text
        if name in values.definitions:
            raise error_at(expression.span, f"'{name}' is a constant; `&` needs an int or float variable")
        return VariableName(name) if name in values.variables else LayerName(name)
    if isinstance(expression, syntax.Name) and letter in "p?" and not values.knows(expression.text):
        return LayerName(expression.text)
    if letter == "d":
        return values.whole(expression)
    if letter == "f":
        return float(values.number(expression))
    value = values.evaluate(expression)
    if letter == "s" and not isinstance(value, str):
        raise error_at(expression.span, f"the format asks for a string here, not the number {value}")
    return value


@dataclass(frozen=True)
class CallResolver:
    registry: Registry
    problems: Problems
    values: Values
    names_in_use: frozenset[str]
    find_layer: Callable[[syntax.Name], LayerSpec]
    is_declared: Callable[[str], bool]

    def resolve(self, written: WrittenCall, sources: Sequence[syntax.Name] = ()) -> Call:
        callback, span = self._callback(written), written.name.span
        given = [(LayerName(name.text), name.span) for name in sources] + list(written.arguments)
        try:
            parameters = callback.signature.bind(len(sources), len(written.arguments))
        except ValueError as misfit:
            usage = ", ".join(parameter.name for parameter in callback.signature.named)
            raise error_at(span, f"{written.name.text}({usage}) {misfit}") from None
        checked = [
            self._checked(value, place, parameter, written.name.text)
            for (value, place), parameter in zip(given, parameters, strict=True)
        ]
        return Call(written.role, callback, tuple(checked), tuple(parameters), span)

    def _callback(self, written: WrittenCall) -> Callback:
        name, span = written.name.text, written.name.span
        entry = self.registry.find(written.role, name)
        is_con = span.source.name.lower().endswith(".con")
        if isinstance(entry, Homonym):
            entry = self.registry.find(written.role, entry.in_con if is_con else entry.in_nadl)
        if not isinstance(entry, Callback) or not self.names_in_use.issuperset(entry.only_beside):
            raise error_at(span, self.registry.explain_missing(written.role, name))
        if is_con and entry.notice_in_con:
            self.problems.note(span, entry.notice_in_con)
        return entry

    def _checked(self, value: Argument, span: Span, parameter: Parameter, callback: str) -> Argument:
        if isinstance(value, LayerName):
            if not self.is_declared(value.name) and (hint := did_you_mean(value.name, self._value_names())):
                raise error_at(span, f"unknown name '{value.name}'{hint}")
            layer = self.find_layer(syntax.Name(value.name, span=span))
            value, given = LayerName(layer.name), f"the layer '{layer.name}'"
            fits = {Takes.ARRAY, Takes.LAYER, *([Takes.INPUT] if isinstance(layer, InputSpec) else [])}
        elif isinstance(value, VariableName):
            given, fits = f"the variable '{value.name}'", {Takes.VARIABLE, Takes.INT, Takes.FLOAT}
        elif isinstance(value, str):
            given, fits = f'the string "{value}"', {Takes.TEXT}
        else:
            given, fits = f"the number {value:g}", {Takes.INT, Takes.FLOAT}
        if parameter.takes is not Takes.ANYTHING and parameter.takes not in fits:
            raise error_at(span, f"{callback} needs {parameter.takes} for '{parameter.name}', not {given}")
        return value

    def _value_names(self) -> list[str]:
        return [*self.values.definitions, *self.values.variables]


def check_layers(
    call: Call, sources: Sequence[tuple[LayerSpec, Span]], target: LayerSpec, span: Span
) -> None:
    """What a filter has declared about the sizes and types of its layers."""
    callback = call.callback
    for source, place in sources:
        if callback.same_size and source.shape != target.shape:
            raise error_at(place, f"{callback.name} needs layers of one size, but {sizes_of(source, target)}")
        if callback.source_types and source.type not in callback.source_types:
            wanted = " or ".join(callback.source_types)
            raise error_at(
                place, f"{callback.name} reads {wanted} layers, but '{source.name}' is {source.type}"
            )
    if callback.target_types and target.type not in callback.target_types:
        wanted = " or ".join(callback.target_types)
        raise error_at(span, f"{callback.name} writes {wanted} layers, but '{target.name}' is {target.type}")


def sizes_of(first: LayerSpec, second: LayerSpec) -> str:
    return " and ".join(f"'{layer.name}' is {layer.width}x{layer.height}" for layer in (first, second))
