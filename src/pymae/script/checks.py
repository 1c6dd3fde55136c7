"""Finds a script's wrong names before anything runs.

MAE carried on past a wrong name, and some of its scripts hold one. So in a `.cml` file each problem is only
a note, and stops the script only if it is reached.
"""

from collections.abc import Collection, Iterable, Sequence
from functools import cached_property

from pymae.errors import Diagnostic, Source, SourceError, Span, did_you_mean
from pymae.graph.model import Graph, InputSpec
from pymae.graph.predefined import CONSTANTS
from pymae.language import cdl_tree as tree
from pymae.language.expressions import Call, Element, Expression, Name, Node, Number, Text
from pymae.language.parsing import MAX_ERRORS
from pymae.registry.definitions import Role
from pymae.registry.signature import Takes
from pymae.script.calls import LAYER_KINDS, match_call
from pymae.script.includes import children, nested, statements_of, with_included

_FORWARD_WORDS = ("network", "inputs", "filters", "neural_layers", "outputs")


def check_script(
    script: Source | Sequence[tree.Statement], graph: Graph | None, declared: Iterable[str] = ()
) -> list[Diagnostic]:
    """Without a graph, only the script's own variables are checked. `declared` ones exist already."""
    try:
        statements = with_included(statements_of(script) if isinstance(script, Source) else script)
    except SourceError as error:
        return list(error.diagnostics)
    checker = _Checker(graph, statements, set(declared))
    for statement in statements:
        checker.visit(statement)
    return list(checker.found.values())


def explain_undeclared(name: str, own: Collection[str], architecture: Collection[str]) -> str:
    if name in architecture:
        return f"'{name}' belongs to the architecture: a script can read it, or declare its own"
    if name[0].isdigit():
        return f"'{name}' is not a number; write numbers like 12 or 0.5, with no exponent or suffix"
    hint = (
        did_you_mean(name, [*own, *architecture]) or f"; write 'int {name};' or 'float {name};' before this"
    )
    return f"'{name}' is not declared{hint}"


def explain_missing_hook(role: Role) -> str:
    return f"'{role}' needs a function defined with @pymae.{role}, in a file named by --plugin"


class _Checker:
    def __init__(self, graph: Graph | None, statements: Sequence[tree.Statement], declared: set[str]) -> None:
        self.graph = graph
        self.found: dict[str, Diagnostic] = {}
        nodes = list(nested(statements))
        self.scalars = declared | {node.name.text for node in nodes if isinstance(node, tree.Variable)}
        self.arrays = declared | {node.name.text for node in nodes if isinstance(node, tree.Array)}

    @cached_property
    def architecture(self) -> set[str]:
        return {*CONSTANTS, *self.graph.constants, *self.graph.variables} if self.graph else set(CONSTANTS)

    def report(self, span: Span, message: str) -> None:
        """A problem that repeats is reported at its first place."""
        is_mae_script = span.source.name.lower().endswith(".cml")
        self.found.setdefault(message, Diagnostic(span, message, "note" if is_mae_script else "error"))

    def visit(self, node: Node) -> None:
        if len(self.found) >= MAX_ERRORS:
            return
        below: Iterable[Node] = ()
        match node:
            case Name():
                self.check_read(node)
            case Number():
                return
            case tree.Assign(Name() as target, value):
                self.check_own(target, self.scalars)
                below = [value]
            case Element(array, index):
                self.check_own(array, self.arrays)
                below = [index]
            case tree.Variable(_, _, value) | tree.Array(_, _, value):
                below = [value] if value else []
            case Call():
                below = self.check_call(node, self.graph) if self.graph else _unnamed_arguments(node)
            case _ if isinstance(node, tree.NetworkStatement):
                if self.graph:
                    self.check_objects(node, self.graph)
                below = operands_of(node)
            case _:
                below = children(node)
        for child in below:
            self.visit(child)

    def check_read(self, name: Name) -> None:
        if name.text in self.scalars:
            return
        could_be_constant = self.graph is None and not name.text[0].isdigit()
        if name.text in self.arrays or not (could_be_constant or name.text in self.architecture):
            self.check_own(name, self.scalars)

    def check_own(self, name: Name, kind: set[str]) -> None:
        if name.text in kind:
            return
        if name.text in self.arrays:
            self.report(name.span, f"'{name.text}' is an array, so it needs an index")
        elif name.text in self.scalars:
            self.report(name.span, f"'{name.text}' is not an array")
        else:
            self.report(
                name.span, explain_undeclared(name.text, self.scalars | self.arrays, self.architecture)
            )

    def check_call(self, call: Call, graph: Graph) -> list[Expression]:
        """Returns the arguments that are ordinary expressions."""
        try:
            takes = match_call(call, graph).takes
        except SourceError as error:
            self.report(error.diagnostics[0].span, error.diagnostics[0].message)
            return _unnamed_arguments(call)
        ordinary = list(call.arguments[len(takes) :])
        for argument, wanted in zip(call.arguments, takes, strict=False):
            if not isinstance(argument, Name):
                ordinary.append(argument)
            elif wanted is Takes.VARIABLE:
                self.check_own(argument, self.scalars)
            elif wanted in (Takes.ARRAY, Takes.ANYTHING) and argument.text in self.arrays:
                continue
            elif wanted in LAYER_KINDS and not isinstance(graph.constants.get(argument.text), str):
                self.check_layer(argument, graph, is_input=wanted is Takes.INPUT)
            elif not (wanted is Takes.ANYTHING and graph.find_layer(argument.text)):
                ordinary.append(argument)
        return ordinary

    def check_objects(self, statement: tree.NetworkStatement, graph: Graph) -> None:
        if isinstance(statement, tree.Draw | tree.Key):
            role = Role.DRAW if isinstance(statement, tree.Draw) else Role.KEY
            if graph.hook(role) is None:
                self.report(statement.span, explain_missing_hook(role))
        if isinstance(statement, tree.Forward):
            self.check_forwarded(statement.names, graph)
        elif not isinstance(statement, tree.Key):
            operands = operands_of(statement)
            for name in children(statement):
                if isinstance(name, Name) and not any(name is operand for operand in operands):
                    is_input = name is getattr(statement, "input", None) and not isinstance(
                        statement, tree.Draw
                    )
                    self.check_layer(name, graph, is_input=is_input)

    def check_forwarded(self, names: Iterable[Name], graph: Graph) -> None:
        known = [*graph.layers, *graph.outputs, *(spec.name for spec in graph.filters)]
        for name in names:
            if name.text not in known:
                hint = did_you_mean(name.text, [*known, *_FORWARD_WORDS])
                self.report(name.span, f"no layer, input, output or filter is named '{name.text}'{hint}")

    def check_layer(self, name: Name, graph: Graph, *, is_input: bool) -> None:
        layer = graph.find_layer(name.text)
        if layer is None:
            self.report(name.span, graph.explain_unknown_layer(name.text))
        elif is_input and not isinstance(layer, InputSpec):
            self.report(name.span, f"'{name.text}' is not an input")


def _unnamed_arguments(call: Call) -> list[Expression]:
    """While the function is unknown, a bare name might be an array or a layer, and cannot be checked."""
    return [argument for argument in call.arguments if not isinstance(argument, Name)]


def operands_of(statement: tree.NetworkStatement) -> list[Expression]:
    """The parts that are evaluated. A network statement's other names stand for its objects."""
    match statement:
        case tree.Move(_, x, y):
            return [x, y]
        case tree.Run(value) | tree.SparseTrain(_, value):
            return [value]
        case tree.Key(key) if not isinstance(key, Name | Text):
            return [key]
    return []
