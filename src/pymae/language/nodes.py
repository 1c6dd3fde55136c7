"""Lark's parse tree -> typed nodes."""

import re
from collections.abc import Callable, Mapping
from types import ModuleType
from typing import Any

from lark import Token, Tree

from pymae.errors import Source, Span, error_at
from pymae.language import expressions
from pymae.language.arithmetic import INT_MAX
from pymae.language.expressions import Node, Number

MAX_DEPTH = 100
TOO_DEEP = f"nested or chained deeper than the limit of {MAX_DEPTH} levels; split it into simpler steps"
_FLOAT_MAX = 3.4028234e38

Makers = Mapping[str, Callable[..., Any]]


def make_nodes(tree: Tree, source: Source, makers: Makers, depth: int = 0) -> Any:
    """Bounding the depth here lets every later pass recurse freely."""
    meta = tree.meta
    span = Span(source, 1, 1)
    if not meta.empty:
        span = Span(source, meta.line, meta.column, meta.end_pos - meta.start_pos)
    if tree.data != "sequence":
        depth += 1
    if depth > MAX_DEPTH:
        raise error_at(span, TOO_DEEP)
    parts = []
    for child in tree.children:
        if isinstance(child, Tree):
            parts.append(make_nodes(child, source, makers, depth))
        else:
            parts.append(child.value if isinstance(child, Token) else None)
    return makers[tree.data](*parts, span=span)


def makers_for(statements: ModuleType) -> Makers:
    """The rule `do_while` makes a `DoWhile`, and so on for each node of the language."""
    classes = {
        re.sub(r"\B(?=[A-Z])", "_", name).lower(): member
        for name, member in (vars(expressions) | vars(statements)).items()
        if isinstance(member, type) and issubclass(member, Node)
    }
    return classes | {
        "number": _number,
        "sequence": lambda *items, span: items,
        "word": lambda word, span: word.lower(),
    }


def _number(digits: str, span: Span) -> Number:
    value, is_float = float(digits), "." in digits
    if is_float and value > _FLOAT_MAX:
        raise error_at(span, f"this number is larger than the limit for a float, {_FLOAT_MAX:.1e}")
    if not is_float and value > INT_MAX:
        raise error_at(span, f"this number is larger than the limit for an int, {INT_MAX}")
    return Number(value if is_float else int(value), span=span)
