"""Calling registered functions: arguments in the form that they ask for, failures with their place."""

import inspect
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from pymae.engine.cells import to_values
from pymae.engine.context import Context, Status, Variable
from pymae.engine.layers import Layer, as_numbers
from pymae.errors import PymaeError, SourceError, error_at
from pymae.graph.model import Call, LayerName, VariableName
from pymae.registry.catalogue import describe_failure
from pymae.registry.definitions import Callback, Role
from pymae.registry.signature import Parameter, Takes

_NUMBER_TYPES = {Takes.INT: int, Takes.FLOAT: float}

Invoker = Callable[..., Any]
"""Takes the values (numbers, strings, Layers, Variables), the context, then any arguments to put first."""


def invoker(callback: Callback, parameters: Sequence[Parameter], function: Invoker | None = None) -> Invoker:
    """Work out once how to give the bound `parameters` to `callback`, or to a `function` like it."""
    called, count = function or callback.function, len(parameters)
    places, keyword_places = callback.signature.arrange(parameters, range(count), count)
    conversions = [
        (at, partial(_as_plain, _NUMBER_TYPES.get(slot.takes)))
        for at, slot in enumerate(parameters)
        if slot.takes not in (Takes.LAYER, Takes.INPUT)
    ]

    def invoke(values: Sequence[object], context: Context, *first: object) -> Any:
        given = [*values, context]
        for at, convert in conversions:
            given[at] = convert(given[at])
        keywords = {name: given[at] for name, at in keyword_places.items()} if keyword_places else {}
        return guarded(called, *first, *map(given.__getitem__, places), **keywords)

    return invoke


def guarded(function: Callable[..., Any], /, *positional: Any, **keywords: Any) -> Any:
    """Call a function that a user may have written; its failure becomes one line that names its place."""
    try:
        return function(*positional, **keywords)
    except (PymaeError, MemoryError, BrokenPipeError):
        raise
    except Exception as error:
        code = getattr(inspect.unwrap(function), "__code__", None)
        raise PymaeError(describe_failure(error, code.co_filename if code else repr(function))) from error


def _read_only(values: np.ndarray) -> np.ndarray:
    """An in-place edit would silently change the source layer."""
    view = values.view()
    view.flags.writeable = False
    return view


def _as_plain(number_type: type | None, value: Any) -> Any:
    if isinstance(value, Layer):
        return _read_only(value.values)
    if number_type is None:
        return value
    return number_type(value.value if isinstance(value, Variable) else value)


class BoundCall:
    """A call in the architecture, tied to one network's layers and variables."""

    def __init__(self, call: Call, context: Context) -> None:
        self.call, self.context = call, context
        self._invoke = invoker(call.callback, call.parameters)
        network = context.network
        self.values = [
            network.layers[value.name]
            if isinstance(value, LayerName)
            else network.variables[value.name]
            if isinstance(value, VariableName)
            else value
            for value in call.values
        ]

    def __call__(self, status: Status = Status.SET_POSITION) -> None:
        """Call it. What a filter returns is painted on its target; what a generator returns is shown."""
        outer_status, self.context.status = self.context.status, status
        try:
            if self.call.callback.batched:
                target = self.context.target
                target.paint(to_values(self.on_batch(self.context.network.cells_of, 1)[0], target.type))
                return
            result = self._invoke(self.values, self.context)
            if result is None:
                return
            if self.call.role is Role.FILTER:
                self.context.target.paint(result)
            elif self.call.role is Role.GENERATOR:
                shown = self.context.input
                shown.show(result)
                if shown.image.shape[:2] == shown.shape:  # A sample, not a scene for `move` to slide over.
                    shown.origin = 0, 0
        except PymaeError as error:
            raise self._located(error) from error.__cause__
        finally:
            self.context.status = outer_status

    def on_batch(self, cells_of: Callable[[str], np.ndarray], samples: int) -> np.ndarray:
        """A batched filter's (samples, height, width) cells, from those that `cells_of` gives its layers."""
        target = self.context.target
        values = [
            _read_only(to_values(cells_of(value.name), value.type)) if isinstance(value, Layer) else value
            for value in self.values
        ]
        try:
            result = self._invoke(values, self.context)
            if np.shape(result)[:1] != (samples,):
                raise PymaeError("a batched filter must return an array with one entry for each sample")
            return target.as_cells(as_numbers(result, target.name))
        except PymaeError as error:
            raise self._located(error) from error.__cause__

    def teach(self, move: float) -> None:
        """Call a controller's inverse, with the controller's own arguments."""
        callback = self.call.callback
        assert callback.teach is not None
        invoker(callback, self.call.parameters, callback.teach)(self.values, self.context, move)

    def _located(self, error: PymaeError) -> SourceError:
        if isinstance(error, SourceError):
            return error
        return error_at(self.call.span, f"{self.call.callback.name}: {error}")
