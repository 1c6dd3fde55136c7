"""Parses CDL, the script language."""

from pymae.errors import Source
from pymae.language import cdl_tree
from pymae.language.cdl_tree import Statement
from pymae.language.expressions import Name, Text
from pymae.language.grammar import Grammar
from pymae.language.nodes import makers_for
from pymae.language.parsing import parse


def parse_cdl(source: Source) -> tuple[Statement, ...]:
    return parse(source, CDL)


def _unquoted(text: str) -> str:
    quote = text[0]
    return text[1:].removesuffix(quote) if quote in "\"'" else text


CDL = Grammar(
    name="CDL",
    makers={
        **makers_for(cdl_tree),
        "text": lambda text, span: Text(_unquoted(text), span=span),
        "quoted_name": lambda text, span: Name(_unquoted(text), span=span),
        "nothing": lambda span: None,
    },
    usable_as_names=frozenset({"for", "include"}),
    forms={
        "int": "int NAME = VALUE;",
        "float": "float NAME = VALUE;",
        "if": "if (CONDITION) { ... } else { ... }",
        "while": "while (CONDITION) { ... }",
        "do": "do { ... } while (CONDITION);",
        "for": "for (int k = 0; k < COUNT; k = k + 1) { ... }",
        "include": 'include "FILE.cdl";',
        "print": 'print("TEXT", VALUE);',
        "run": "run STEPS;",
        "sparse_train": "sparse_train LAYER, PERCENTAGE;",
        "move": "move INPUT to X, Y;",
        "push": "push position of INPUT;",
        "pop": "pop position of INPUT;",
        "draw": "draw OUTPUT based on INPUT move;",
        "draw_x": "draw_x OUTPUT based on INPUT move;",
        "draw_y": "draw_y OUTPUT based on INPUT move;",
        "save": 'save LAYER to "FILE";',
        "load": 'load LAYER from "FILE";',
        "unload": 'unload to "FILE";',
        "reload": 'reload from "FILE";',
    },
    advice={
        "const": "define constants in the architecture",
        "return": "use 'quit'",
    },
)
