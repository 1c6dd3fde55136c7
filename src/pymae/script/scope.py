"""What a name means in a running script: its own variable, or else the architecture's."""

import time
from collections.abc import Mapping
from typing import Any

import numpy as np

from pymae.engine.context import Variable
from pymae.errors import PymaeError, Span, error_at
from pymae.graph.limits import refuse_past_memory
from pymae.graph.model import Value
from pymae.language.arithmetic import Scalar, convert, to_float
from pymae.language.expressions import Name, NumberType
from pymae.script.checks import explain_undeclared

_ELEMENTS: dict[np.dtype[Any], NumberType] = {np.dtype(np.int32): "int", np.dtype(np.float32): "float"}


class Scope:
    def __init__(self, constants: Mapping[str, Value], inherited: Mapping[str, Variable]) -> None:
        self.own: dict[str, Variable | np.ndarray] = {}
        self.shared: dict[str, object] = {}
        """What `share` has given out, by labels that state its type. A label goes once it is untrue."""
        self.lent: set[str] = set()
        """Names passed by reference. A function may have kept the Variable, which a declaration replaces."""
        self._labels: dict[str, str] = {}
        self._constants, self._inherited = constants, inherited
        self._clock_start: float | None = None

    def restore(self, state: Mapping[str, Any]) -> None:
        for table in (self.own, self.shared, self._labels):
            table.clear()  # Compiled code holds on to them.
        self.own |= {
            name: held.copy() if isinstance(held, np.ndarray) else Variable(held)
            for name, held in state.items()
        }

    def declare(self, name: str, type: NumberType, value: Scalar | None) -> None:
        """Without a value, declaring a variable again keeps the one that it has."""
        if value is None:
            earlier = self.own.get(name)
            value = earlier.value if isinstance(earlier, Variable) else 0
        self._replace(name, Variable(convert(value, type)), type)

    def declare_array(self, name: str, type: NumberType, length: int) -> None:
        if length < 0:
            raise PymaeError(f"an array cannot have {length} elements")
        refuse_past_memory(4 * length, f"the array '{name}'")
        self._replace(name, np.zeros(length, np.int32 if type == "int" else np.float32), f"{type}[]")

    def _replace(self, name: str, held: Variable | np.ndarray, kind: str) -> None:
        if name in self._labels:
            self._publish(name, held, kind)
        self.own[name] = held  # No call comes between the two stores, so Ctrl-C cannot part them.

    def _publish(self, name: str, held: Variable | np.ndarray, kind: str) -> str:
        label = f"{kind} {name}"
        if self._labels.get(name, label) != label:
            del self.shared[self._labels[name]]
        self._labels[name] = label
        self.shared[label] = held if isinstance(held, Variable) else held.data
        return label

    def share(self, name: str, *, is_array: bool, is_written: bool) -> tuple[str, NumberType] | None:
        """The label in `shared` of a Variable or an array's memory, and its type. Or None, if unfit."""
        held = self.own.get(name)
        if isinstance(held, np.ndarray):
            type = _ELEMENTS.get(held.dtype)
            return (self._publish(name, held, f"{type}[]"), type) if is_array and type else None
        if held is None and not is_written:
            held = self._outer(name)
        if held is None or is_array:
            return None
        type = "float" if isinstance(held.value, float) else "int"
        if held.value != convert(held.value, type):  # Some of the engine's variables begin as doubles.
            return None
        return self._publish(name, held, type if name in self.own else f"outer {type}"), type

    def is_array(self, name: str) -> bool:
        return isinstance(self.own.get(name), np.ndarray)

    def anything(self, name: Name, layer: object) -> object:
        """A number, a string or a whole array, or else the `layer` of that name, unless that is None."""
        found = self.own.get(name.text)
        if found is not None:
            return found.held if isinstance(found, Variable) else found
        is_known = name.text in self._inherited or name.text in self._constants
        return self.value(name) if is_known or layer is None else layer

    def number(self, name: Name) -> Scalar:
        found = self.own.get(name.text)
        return found.held if type(found) is Variable else only_number(self.value(name), name.span)

    def value(self, name: Name) -> Value:
        found = self.own.get(name.text)
        if isinstance(found, Variable):
            return found.value
        if found is None and name.text in self._inherited:
            return self._inherited[name.text].value
        if found is None and name.text in self._constants:
            return self._constant(name.text)
        return self.variable(name).value

    def assign(self, name: Name, value: Scalar) -> None:
        found = self.own.get(name.text)
        (found if type(found) is Variable else self.variable(name)).value = value

    def variable(self, name: Name) -> Variable:
        found = self._find(name)
        if not isinstance(found, Variable):
            raise error_at(name.span, f"'{name.text}' is an array, so it needs an index")
        return found

    def lend(self, name: Name) -> Variable:
        self.lent.add(name.text)
        return self.variable(name)

    def element(self, name: Name, index: int) -> Scalar:
        value: Scalar = self._array(name, index).item(index)
        return value

    def assign_element(self, name: Name, index: int, value: Scalar) -> None:
        array = self._array(name, index)
        array[index] = convert(value, _ELEMENTS.get(array.dtype, "float"))

    def milliseconds(self) -> float:
        """CDL's `time`."""
        now = time.perf_counter()
        if self._clock_start is None:
            self._clock_start = now
        return to_float(1000 * (now - self._clock_start))

    def _outer(self, name: str) -> Variable | None:
        """The architecture's number of that name."""
        if name in self._inherited or name not in self._constants:
            return self._inherited.get(name)
        constant = self._constant(name)
        return None if isinstance(constant, str) else Variable(constant)

    def _constant(self, name: str) -> Value:
        constant = self._constants[name]
        return to_float(constant) if isinstance(constant, float) else constant

    def _array(self, name: Name, index: int) -> np.ndarray:
        """The array of that name, once `index` is known to lie inside it."""
        found = self._find(name)
        if isinstance(found, Variable):
            raise error_at(name.span, f"'{name.text}' is not an array")
        if not 0 <= index < len(found):
            raise error_at(name.span, f"index {index} is outside '{name.text}', whose length is {len(found)}")
        return found

    def _find(self, name: Name) -> Variable | np.ndarray:
        if name.text not in self.own:
            architecture = [*self._inherited, *self._constants]
            raise error_at(name.span, explain_undeclared(name.text, self.own, architecture))
        return self.own[name.text]


def only_number(value: Value, span: Span) -> Scalar:
    if isinstance(value, str):
        raise error_at(span, "this is a string, where a number is needed")
    return value
