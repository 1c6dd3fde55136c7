"""What a name means in a running script: its own variable, or else the architecture's."""

from collections.abc import Mapping

import numpy as np

from pymae.engine.context import Variable
from pymae.errors import PymaeError, error_at
from pymae.graph.limits import refuse_past_memory
from pymae.graph.model import Value
from pymae.language.arithmetic import Scalar, convert, to_float
from pymae.language.expressions import Name, NumberType
from pymae.script.checks import explain_undeclared


class Scope:
    def __init__(self, constants: Mapping[str, Value], inherited: Mapping[str, Variable]) -> None:
        self.own: dict[str, Variable | np.ndarray] = {}
        self._constants, self._inherited = constants, inherited

    def declare(self, name: str, type: NumberType, value: Scalar | None) -> None:
        """Without a value, declaring a variable again keeps the one that it has."""
        if value is None:
            earlier = self.own.get(name)
            value = earlier.value if isinstance(earlier, Variable) else 0
        self.own[name] = Variable(convert(value, type))

    def declare_array(self, name: str, type: NumberType, length: int) -> None:
        if length < 0:
            raise PymaeError(f"an array cannot have {length} elements")
        refuse_past_memory(4 * length, f"the array '{name}'")
        self.own[name] = np.zeros(length, np.int32 if type == "int" else np.float32)

    def __contains__(self, name: str) -> bool:
        return name in self.own or name in self._inherited or name in self._constants

    def value(self, name: Name) -> Value:
        found = self.own.get(name.text)
        if isinstance(found, Variable):
            return found.value
        if found is None and name.text in self._inherited:
            return self._inherited[name.text].value
        if found is None and name.text in self._constants:
            constant = self._constants[name.text]
            return to_float(constant) if isinstance(constant, float) else constant
        return self.variable(name).value

    def variable(self, name: Name) -> Variable:
        found = self._find(name)
        if not isinstance(found, Variable):
            raise error_at(name.span, f"'{name.text}' is an array, so it needs an index")
        return found

    def array(self, name: Name, index: int) -> np.ndarray:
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
