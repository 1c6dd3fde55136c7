"""Compiles CDL statements to Python functions: one for a script, and one for each of its loops."""

import ast
from collections.abc import Callable, Iterator
from functools import partial
from itertools import repeat
from typing import TYPE_CHECKING, NamedTuple

from pymae.errors import Source
from pymae.graph.model import Value
from pymae.language import cdl_tree as tree
from pymae.language.expressions import Call, Element, Expression, Name, Node
from pymae.script.assembly import LOAD, STORE, Assembly
from pymae.script.checks import operands_of
from pymae.script.evaluation import Evaluator
from pymae.script.includes import children, included_source
from pymae.script.network_actions import Action, network_action
from pymae.script.scope import Scope

if TYPE_CHECKING:
    from pymae.engine.network import Network

# Compiling a loop for its types takes about as long as this many rounds of its general form.
GENERAL_ROUNDS = 400

Code = list[ast.stmt]
LoopStatement = tree.While | tree.DoWhile | tree.For


class Quit(BaseException):
    """Not an Exception, so that it passes through any callback between `quit` and the outermost script."""


class Setting(NamedTuple):
    """What compiled code acts on. `compiled` gives the function for an included script."""

    network: "Network"
    scope: Scope
    compiled: Callable[[Source], Action]


def compile_script(statements: tree.Block, setting: Setting) -> Action:
    return _Compiler(setting, assumes=False).script(statements)


class _Loop:
    """Runs in a general form at first, then in one for the types that its variables have by then.

    As functions of their own, loops can also nest deeper than Python's limit of 20.
    """

    def __init__(self, statement: LoopStatement, setting: Setting) -> None:
        self._statement, self._setting = statement, setting
        self._general: Action | None = None
        self._fast: Action | None = None

    def run(self) -> None:
        if self._fast is None:
            self._general = self._general or self._compile(repeat(None, GENERAL_ROUNDS), assumes=False)
            if self._general():
                return
            self._fast = self._compile(repeat(None), assumes=True)
        self._fast()

    def _compile(self, rounds: Iterator[None], *, assumes: bool) -> Action:
        return _Compiler(self._setting, assumes=assumes).loop(self._statement, rounds)


class _Compiler:
    """Makes one function."""

    def __init__(self, setting: Setting, *, assumes: bool) -> None:
        self._setting, self._network, self._scope = setting, setting.network, setting.scope
        self._assembly = Assembly(setting.scope.shared)
        self._node = self._assembly.node
        parts = setting.network, setting.scope, self._assembly
        self._general = Evaluator(*parts, assumes=False)
        self._assuming = Evaluator(*parts, assumes=True) if assumes else None

    def script(self, statements: tree.Block) -> Action:
        return self._assembly.finish(self._block(statements))

    def loop(self, loop: LoopStatement, rounds: Iterator[None]) -> Action:
        """The function returns True when the loop ends, or None when `rounds` does, between two rounds."""
        assembly, node = self._assembly, self._node
        assembly.line = assembly.place(loop.span)
        step = (loop.step,) if isinstance(loop, tree.For) and loop.step else ()
        body = [*self._block(loop.body + step), self._tell_console("pulse")]
        if loop.condition:
            test = self._branch(loop.condition, [], [node(ast.Return, assembly.constant(True))])
            body = body + test if isinstance(loop, tree.DoWhile) else test + body
        return assembly.finish([node(ast.For, node(ast.Name, "_", STORE), assembly.refer(rounds), body, [])])

    def _block(self, statements: tree.Block) -> Code:
        outer, code = self._assembly.line, []
        for statement in statements:
            self._assembly.line = self._assembly.place(statement.span)
            code += self._statement(statement)
        self._assembly.line = outer
        return code

    def _statement(self, statement: tree.Statement) -> Code:
        general, do = self._general, self._do
        match statement:
            case tree.Assign(target, value):
                return [self._fastest(statement, partial(self._assign, target, value))]
            case tree.Variable():
                return [self._fastest(statement, partial(self._declare, statement))]
            case tree.Array(type, name, length):
                return [do(self._scope.declare_array, name.text, type, general.integer(length))]
            case tree.Evaluate(expression):
                return [self._node(ast.Expr, general.value(expression))]
            case tree.If(condition, then, otherwise):
                return self._branch(condition, self._block(then), self._block(otherwise))
            case tree.While() | tree.DoWhile() | tree.For():
                start = (statement.start,) if isinstance(statement, tree.For) and statement.start else ()
                return [*self._block(start), do(_Loop(statement, self._setting).run)]
            case tree.Include():
                return [do(_include, statement, self._setting)]
            case tree.Print(items):
                return [do(_print, self._network, *map(general.value, items))]
            case tree.Pause():
                return [self._tell_console("pause")]
            case tree.Quit():
                return [do(_quit)]
        operands = map(general.number, operands_of(statement))
        return [do(network_action(statement, self._network), *operands), self._tell_console("pulse")]

    def _declare(self, statement: tree.Variable, evaluator: Evaluator) -> ast.stmt:
        name, value = statement.name, statement.value
        initial = evaluator.number(value) if value else None
        declare = self._do(self._scope.declare, name.text, statement.type, initial)
        held = evaluator.in_place(name, STORE)
        if not (value and held and held.type == statement.type):
            return declare
        # The same type again is just an assignment, unless a function could tell the difference.
        text, lent = map(self._assembly.refer, (name.text, self._scope.lent))
        is_lent = self._node(ast.Compare, text, [ast.In()], [lent])
        return self._node(ast.If, is_lent, [declare], [self._assign(name, value, evaluator)])

    def _assign(self, target: Name | Element, value: Expression, evaluator: Evaluator) -> ast.stmt:
        if held := evaluator.in_place(target, STORE):
            number = evaluator.operators.converted(evaluator.typed(value), held)
            return self._node(ast.Assign, [held.code], number)
        if isinstance(target, Name):
            return self._do(self._scope.assign, target, evaluator.number(value))
        index = evaluator.integer(target.index)
        return self._do(self._scope.assign_element, target.array, index, evaluator.number(value))

    def _branch(self, condition: Expression, then: Code, otherwise: Code) -> Code:
        node = self._node

        def test(evaluator: Evaluator) -> ast.stmt:
            return node(ast.Assign, [node(ast.Name, "holds", STORE)], evaluator.number(condition))

        choice = node(ast.If, node(ast.Name, "holds", LOAD), then or [node(ast.Pass)], otherwise)
        return [self._fastest(condition, test), choice]

    def _fastest(self, source: Node, write: Callable[[Evaluator], ast.stmt]) -> ast.stmt:
        """What calls no function can be tried on assumptions, since it has no effect until it succeeds.

        After a miss the general form does it again, and gives the right result or the right error.
        """
        general = write(self._general)
        if self._assuming is None or _calls(source):
            return general
        on_miss = self._node(ast.ExceptHandler, self._assembly.refer(Evaluator.MISSES), None, [general])
        return self._node(ast.Try, [write(self._assuming)], [on_miss], [], [])

    def _do(self, function: object, *arguments: object) -> ast.stmt:
        return self._node(ast.Expr, self._assembly.call(function, *arguments))

    def _tell_console(self, method: str) -> ast.stmt:
        console = self._node(ast.Attribute, self._assembly.refer(self._network), "console", LOAD)
        return self._do(self._node(ast.Attribute, console, method, LOAD))


def _calls(node: Node) -> bool:
    return isinstance(node, Call) or any(map(_calls, children(node)))


def _include(statement: tree.Include, setting: Setting) -> None:
    setting.compiled(included_source(statement))()


def _print(network: "Network", *values: Value) -> None:
    network.console.write("".join(f"{v:.6f}" if isinstance(v, float) else str(v) for v in values))


def _quit() -> None:
    raise Quit
