"""Calling registered functions: arguments in the form that they ask for, failures with their place."""

import inspect
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NoReturn

import numpy as np

from pymae.engine.cells import to_values
from pymae.engine.context import Context, Status, Variable
from pymae.engine.layers import Input, Layer, as_numbers, read_only
from pymae.engine.tape import Tape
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

    def invoke(values: Sequence[object], context: Context | Tape, *first: object) -> Any:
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
    except Exception as error:
        _blame(function, error)


def _blame(function: Callable[..., Any], error: Exception) -> NoReturn:
    if isinstance(error, PymaeError | MemoryError | BrokenPipeError):
        raise error
    code = getattr(inspect.unwrap(function), "__code__", None)
    raise PymaeError(describe_failure(error, code.co_filename if code else repr(function))) from error


def _as_plain(number_type: type | None, value: Any) -> Any:
    if isinstance(value, Layer):
        return value.read_only_values()
    if number_type is None:
        return value
    return number_type(value.held if isinstance(value, Variable) else value)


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
        self._tape: Tape | None = None
        self._widenings = 0
        self._is_taped = call.callback.signature.context_name == "tape"
        self._taped_layers = [layer for layer in self.values if isinstance(layer, Layer) and self._is_taped]
        self._inputs = [layer for layer in self._taped_layers if isinstance(layer, Input)]
        if self._is_taped:
            for layer in (*self._taped_layers, context.target):
                layer.on_widening.append(self._drop_tape)

    def run(self, status: Status = Status.SET_POSITION) -> None:
        """Call it. What a filter returns is painted on its target; what a generator returns is shown."""
        # All in one function: on a small layer, each further Python call would add a tenth to the time.
        for source in self._inputs:
            if source.is_stale:
                source.cut_window()
        tape = self._tape
        if tape is None:
            return self._call(status)
        for read, value in tape.watched:
            if read() != value:
                return self._call(status)
        try:
            try:
                for step in tape.steps:
                    step()
            except Exception as error:
                _blame(self.call.callback.function, error)
        except PymaeError as error:
            raise self._located(error) from error.__cause__

    __call__ = run

    def _call(self, status: Status) -> None:
        outer_status, self.context.status = self.context.status, status
        try:
            if self._is_taped:
                self._record()
                return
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

    def _record(self) -> None:
        # Until the new tape is whole, the old one stays: it holds only for the values that it watched.
        tape, widenings = Tape(self.context, self.values), self._widenings
        values = self._with_bytes() if tape.takes_bytes(self._taped_layers) else self.values
        result = self._invoke(values, tape)
        tape.watch_arguments()
        if result is not None:
            tape.paint(result)
        if self._widenings == widenings:  # Or else its steps may hold an array that has been replaced.
            self._tape = tape

    def _drop_tape(self) -> None:
        self._tape = None
        self._widenings += 1

    def _with_bytes(self) -> list[object]:
        return [
            read_only(value.narrow_cells) if isinstance(value, Layer) and slot.takes is Takes.ARRAY else value
            for value, slot in zip(self.values, self.call.parameters, strict=True)
        ]

    def on_batch(self, cells_of: Callable[[str], np.ndarray], samples: int) -> np.ndarray:
        """A batched filter's (samples, height, width) cells, from those that `cells_of` gives its layers."""
        target = self.context.target
        values = [
            read_only(to_values(cells_of(value.name), value.type)) if isinstance(value, Layer) else value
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
