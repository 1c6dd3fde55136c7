"""Compiles CDL statements to closures, once, and runs them on a network."""

import warnings
from collections.abc import Callable, Mapping
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from pymae.engine.context import Variable
from pymae.errors import Notice, PymaeError, Source, SourceError, error_at
from pymae.graph.model import Value
from pymae.graph.predefined import CONSTANTS
from pymae.language import cdl_tree as tree
from pymae.language.arithmetic import convert
from pymae.language.expressions import Element, Expression, Name
from pymae.script.checks import check_script
from pymae.script.evaluation import Evaluator
from pymae.script.includes import CACHED_SCRIPTS, included_source, statements_of
from pymae.script.network_actions import Action, network_action
from pymae.script.scope import Scope

if TYPE_CHECKING:
    from pymae.engine.network import Network


class _Quit(BaseException):
    """Not an Exception, so that it passes through any callback between `quit` and the outermost script."""


class Interpreter:
    """Variables last from one run to the next, and a callback may start a run inside another."""

    def __init__(self, network: "Network") -> None:
        self._network = network
        self._scope = Scope({**CONSTANTS, **network.graph.constants}, network.variables)
        self._evaluator = Evaluator(network, self._scope)
        self._depth = 0
        self._check_once = lru_cache(CACHED_SCRIPTS)(self._check)
        self._compiled = lru_cache(CACHED_SCRIPTS)(lambda source: self._block(statements_of(source)))

    def run(self, source: Source) -> None:
        self._check_once(source)
        self._depth += 1
        try:
            self._compiled(source)()
        except _Quit:
            if self._depth > 1:
                raise
        except RecursionError:
            raise PymaeError(f"{source.name}: scripts and callbacks run one another too deeply") from None
        finally:
            self._depth -= 1

    def state(self) -> dict[str, Any]:
        own = self._scope.own
        return {name: held.value if isinstance(held, Variable) else held.copy() for name, held in own.items()}

    def restore(self, state: Mapping[str, Any]) -> None:
        self._scope.own.clear()  # Compiled code holds on to this dict.
        self._scope.own |= {
            name: held.copy() if isinstance(held, np.ndarray) else Variable(held)
            for name, held in state.items()
        }

    def _check(self, source: Source) -> None:
        found = check_script(source, self._network.graph, self._scope.own)
        if errors := [diagnostic for diagnostic in found if diagnostic.severity == "error"]:
            raise SourceError(*errors)
        for note in found:
            warnings.warn(f"{note.span}: {note.message}", Notice, stacklevel=3)

    def _block(self, statements: tree.Block) -> Action:
        steps = [(self._statement(statement), statement.span) for statement in statements]

        def run_block() -> None:
            for action, span in steps:
                try:
                    action()
                except SourceError:
                    raise
                except PymaeError as error:
                    raise error_at(span, str(error)) from error.__cause__

        return run_block

    def _statement(self, statement: tree.Statement) -> Action:
        evaluator, scope = self._evaluator, self._scope
        match statement:
            case tree.Variable(type, name, value):
                initial = evaluator.number(value) if value else lambda: None
                return lambda: scope.declare(name.text, type, initial())
            case tree.Array(type, name, length):
                count = evaluator.integer(length)
                return lambda: scope.declare_array(name.text, type, count())
            case tree.Assign(Name() as name, value):
                return self._assign(name, value)
            case tree.Assign(Element() as element, value):
                return self._assign_element(element, value)
            case tree.Evaluate(expression):
                return evaluator.value(expression)
            case tree.If(condition, then, otherwise):
                holds, yes, no = evaluator.number(condition), self._block(then), self._block(otherwise)
                return lambda: yes() if holds() else no()
            case tree.While(condition, body):
                return self._loop((), condition, body)
            case tree.For(start, condition, step, body):
                return self._loop((start,) if start else (), condition, (*body, step) if step else body)
            case tree.DoWhile(body, condition):
                return self._loop((), condition, body, tests_first=False)
            case tree.Include():
                return lambda: self._compiled(included_source(statement))()
            case tree.Print(items):
                return partial(self._print, [evaluator.value(item) for item in items])
            case tree.Pause():
                return lambda: self._network.console.pause()
            case tree.Quit():
                return _quit
        assert isinstance(statement, tree.NetworkStatement)
        return partial(self._then_pulse, network_action(statement, self._network, evaluator))

    def _assign(self, name: Name, value: Expression) -> Action:
        evaluate, scope, text = self._evaluator.number(value), self._scope, name.text

        def assign() -> None:
            number, found = evaluate(), scope.own.get(text)
            variable = found if type(found) is Variable else scope.variable(name)
            variable.value = number

        return assign

    def _assign_element(self, target: Element, value: Expression) -> Action:
        evaluate, index = self._evaluator.number(value), self._evaluator.integer(target.index)

        def assign() -> None:
            at, number = index(), evaluate()
            array = self._scope.array(target.array, at)
            array[at] = convert(number, "int" if array.dtype == np.int32 else "float")

        return assign

    def _loop(
        self, start: tree.Block, condition: Expression | None, body: tree.Block, *, tests_first: bool = True
    ) -> Action:
        begin, run_body, network = self._block(start), self._block(body), self._network
        holds = self._evaluator.number(condition) if condition else lambda: 1

        def loop() -> None:
            begin()
            goes_on = not tests_first or holds()
            while goes_on:
                run_body()
                network.console.pulse()
                goes_on = holds()

        return loop

    def _then_pulse(self, action: Action) -> None:
        action()
        self._network.console.pulse()

    def _print(self, items: list[Callable[[], Value]]) -> None:
        values = [item() for item in items]
        self._network.console.write("".join(f"{v:.6f}" if isinstance(v, float) else str(v) for v in values))


def _quit() -> None:
    raise _Quit
