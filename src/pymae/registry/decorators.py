"""The decorators. Each works bare, as `@pymae.filter`, or with options, as `@pymae.filter(name="blur")`."""

import sys
from collections.abc import Callable
from dataclasses import fields
from typing import Any, TypeVar, overload

from pymae.errors import PymaeError, did_you_mean
from pymae.registry.catalogue import define
from pymae.registry.definitions import Callback, NeuronKind, Role

Function = TypeVar("Function", bound=Callable[..., Any])

HOOK = ""
"""An application has one `draw`, `key` and `startup` hook, so all are registered under this name."""


class Decorator:
    """Registers a function under its own name, or under `name`. Other options are those of its entry."""

    def __init__(self, role: Role) -> None:
        self._role = role

    @overload
    def __call__(self, function: Function, /, *, name: str | None = None, **options: Any) -> Function: ...
    @overload
    def __call__(self, /, *, name: str | None = None, **options: Any) -> Callable[[Function], Function]: ...

    def __call__(self, function: Any = None, /, *, name: str | None = None, **options: Any) -> Any:
        # The caller's module, not the function's: a plug-in may give an old name to a built-in.
        module = sys._getframe(1).f_globals.get("__name__", "")
        entry_type = NeuronKind if self._role is Role.NEURON else Callback
        known = [field.name for field in fields(entry_type)]
        if unknown := next((option for option in options if option not in known), None):
            raise PymaeError(f"@pymae.{self._role} has no option '{unknown}'{did_you_mean(unknown, known)}")
        if isinstance(function, str):
            raise PymaeError(f'to give it a name, write @pymae.{self._role}(name="{function}")')

        def register(decorated: Function) -> Function:
            entry = entry_type(name or decorated.__name__, decorated, **options)
            is_hook = self._role in (Role.DRAW, Role.KEY, Role.STARTUP)
            define(module, self._role, HOOK if is_hook else entry.name, entry)
            return decorated

        return register if function is None else register(function)


filter = Decorator(Role.FILTER)
generator = Decorator(Role.GENERATOR)
controller = Decorator(Role.CONTROLLER)
handler = Decorator(Role.HANDLER)
function = Decorator(Role.FUNCTION)
draw = Decorator(Role.DRAW)
key = Decorator(Role.KEY)
startup = Decorator(Role.STARTUP)
neuron = Decorator(Role.NEURON)
