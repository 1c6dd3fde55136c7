"""Checks a script and compiles it, once, and runs it on a network."""

import warnings
from collections.abc import Mapping
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from pymae.engine.context import Variable
from pymae.errors import Notice, PymaeError, Source, SourceError
from pymae.graph.predefined import CONSTANTS
from pymae.script.assembly import located
from pymae.script.checks import check_script
from pymae.script.includes import CACHED_SCRIPTS, statements_of
from pymae.script.network_actions import Action
from pymae.script.scope import Scope
from pymae.script.statements import Quit, Setting, compile_script

if TYPE_CHECKING:
    from pymae.engine.network import Network


class Interpreter:
    """Variables last from one run to the next, and a callback may start a run inside another."""

    def __init__(self, network: "Network") -> None:
        self._network = network
        self._scope = Scope({**CONSTANTS, **network.graph.constants}, network.variables)
        self._depth = 0
        self._check_once = lru_cache(CACHED_SCRIPTS)(self._check)
        self._compiled = lru_cache(CACHED_SCRIPTS)(self._compile)

    def run(self, source: Source) -> None:
        self._check_once(source)
        self._depth += 1
        try:
            self._compiled(source)()
        except Quit:
            if self._depth > 1:
                raise
        except SourceError:
            raise
        except PymaeError as error:
            raise located(error) from error.__cause__
        except RecursionError:
            raise PymaeError(f"{source.name}: scripts and callbacks run one another too deeply") from None
        finally:
            self._depth -= 1

    def state(self) -> dict[str, Any]:
        own = self._scope.own
        return {name: held.value if isinstance(held, Variable) else held.copy() for name, held in own.items()}

    def restore(self, state: Mapping[str, Any]) -> None:
        self._scope.restore(state)

    def _compile(self, source: Source) -> Action:
        return compile_script(statements_of(source), Setting(self._network, self._scope, self._compiled))

    def _check(self, source: Source) -> None:
        found = check_script(source, self._network.graph, self._scope.own)
        if errors := [diagnostic for diagnostic in found if diagnostic.severity == "error"]:
            raise SourceError(*errors)
        for note in found:
            warnings.warn(f"{note.span}: {note.message}", Notice, stacklevel=3)
