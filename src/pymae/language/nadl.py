"""Parses NADL, the architecture language."""

import re
from functools import partial
from typing import Any

from pymae.errors import Source, Span, error_at
from pymae.language import nadl_tree
from pymae.language.expressions import Expression, Text
from pymae.language.grammar import Grammar
from pymae.language.nadl_tree import Distribution, Input, Layer, Statement
from pymae.language.nodes import makers_for
from pymae.language.parsing import parse

_ESCAPES = dict(zip("abfnrtv\\\"'?\n", [*"\a\b\f\n\r\t\v\\\"'?", ""], strict=True))


def parse_nadl(source: Source) -> tuple[Statement, ...]:
    return parse(source, NADL)


def parse_nadl_expression(source: Source) -> Expression:
    return parse(source, NADL, "lone_expression")


def _text(quoted: str, span: Span) -> Text:
    def unescaped(match: re.Match[str]) -> str:
        octal, hexadecimal, letter = match.groups()
        if letter is None:
            return chr(int(octal, 8) if octal else int(hexadecimal, 16))
        if letter not in _ESCAPES:
            raise error_at(span, f"'\\{letter}' is not an escape; in a path, write '/' for each backslash")
        return _ESCAPES[letter]

    return Text(re.sub(r"(?s)\\(?:([0-7]{1,3})|x([0-9a-fA-F]{1,2})|(.))", unescaped, quoted[1:-1]), span=span)


def _distribution(kind: Any, *parameters: Expression, span: Span) -> Distribution:
    return Distribution(kind, parameters, span=span)


def _input_with_controller_first(*parts: Any, span: Span) -> Input:
    name, size, cell_type, pyramid, controller, generator, show = parts
    return Input(name, size, cell_type, pyramid, generator, controller, show, span=span)


def _layer_with_show_first(*parts: Any, span: Span) -> Layer:
    return Layer(*parts, show=True, span=span)  # type: ignore[misc]


NADL = Grammar(
    name="NADL",
    starts=("start", "lone_expression"),
    makers={
        **makers_for(nadl_tree),
        **{
            kind: partial(_distribution, kind)
            for kind in ("gaussian", "elliptical", "linear", "log_polar", "log_polar_scaled")
        },
        "text": _text,
        "flag": lambda *words, span: bool(words),
        "equal": lambda sign, span: "==",
        "unequal": lambda sign, span: "!=",
        "input_with_controller_first": _input_with_controller_first,
        "layer_with_show_first": _layer_with_show_first,
    },
    usable_as_names=frozenset({"controlled", "do", "else", "Gaussian", "if", "include"}),
    forms={
        "const": "const NAME = VALUE;",
        "set": "set NAME = VALUE;",
        "int": "int NAME = VALUE;",
        "float": "float NAME = VALUE;",
        "input": "input NAME[WIDTH][HEIGHT] with TYPE outputs produced by FUNCTION();",
        "neuronlayer": "neuronlayer NAME[WIDTH][HEIGHT] of KIND neurons with TYPE outputs;",
        "output": "output NAME[WIDTH][HEIGHT] handled by FUNCTION();",
        "filter": "filter SOURCE with FUNCTION() producing TARGET;",
        "outputconnect": "outputconnect LAYER to OUTPUT;",
        "associate": "associate TEACHER with LEARNER;",
        "connect": "connect SOURCE to TARGET with COUNT random inputs per neuron"
        " and gaussian distribution with radius RADIUS;",
        "fullconnect": "fullconnect SOURCE to TARGET;",
        "for": "for (int k = 0; k < COUNT; set k = k + 1) { ... }",
        "while": "while (CONDITION) { ... }",
        "do": "do { ... } while (CONDITION);",
        "if": "if (CONDITION) { ... } else { ... }",
        "include": 'include "FILE.nadl";',
    },
    advice={},
)
