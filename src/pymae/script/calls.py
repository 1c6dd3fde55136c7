"""Matches a call in a script with a registered function, without calling it."""

from dataclasses import dataclass

from pymae.errors import did_you_mean, error_at
from pymae.graph.model import Graph
from pymae.language.expressions import Call, Expression, Name, NumberType, Text
from pymae.registry.definitions import Callback, Role
from pymae.registry.signature import Parameter, Takes

_BY_LETTER = {"d": Takes.INT, "f": Takes.FLOAT, "s": Takes.TEXT, "p": Takes.VARIABLE}
LAYER_KINDS = (Takes.LAYER, Takes.INPUT, Takes.ARRAY)


@dataclass(frozen=True)
class Match:
    """Arguments past the last of `parameters` are the dummies that MAE needed: evaluated, then dropped."""

    callback: Callback
    parameters: list[Parameter]
    takes: list[Takes]
    returns: NumberType | None


def match_call(call: Call, graph: Graph) -> Match:
    name = call.name.text
    callback = graph.registry.callback(Role.FUNCTION, name)
    if callback is None:
        raise error_at(call.name.span, _explain_unknown(name, graph))
    declared = graph.functions.get(name)
    count = min(len(call.arguments), len(declared.letters)) if declared else len(call.arguments)
    try:
        parameters = callback.signature.bind(0, count)
    except ValueError as misfit:
        raise error_at(call.span, f"'{name}' {misfit}") from None
    takes = [
        _BY_LETTER[declared.letters[index]] if declared and slot.takes is Takes.ANYTHING else slot.takes
        for index, slot in enumerate(parameters)
    ]
    for argument, slot, wanted in zip(call.arguments, parameters, takes, strict=False):
        if not _can_give(argument, wanted):
            what = "a variable" if wanted is Takes.VARIABLE else wanted
            raise error_at(argument.span, f"'{name}' needs {what} for its '{slot.name}'")
    returns: NumberType | None = None if declared is None else "int" if declared.returns is int else "float"
    return Match(callback, parameters, takes, returns)


def _can_give(argument: Expression, wanted: Takes) -> bool:
    if wanted is Takes.VARIABLE:
        return isinstance(argument, Name)
    if wanted in LAYER_KINDS:
        return isinstance(argument, Name | Text)
    if wanted is Takes.TEXT:
        return isinstance(argument, Name | Text | Call)
    return wanted is Takes.ANYTHING or not isinstance(argument, Text)


def _explain_unknown(name: str, graph: Graph) -> str:
    # A misspelt `print` is the one statement that parses as a call.
    if not did_you_mean(name, graph.registry.names(Role.FUNCTION)) and (
        hint := did_you_mean(name, ["print"])
    ):
        return f"unknown function '{name}'{hint}"
    return graph.registry.explain_missing(Role.FUNCTION, name)
